# The Debian package: the component `server`, and what makes it a service. The latter has fixed
# paths, so a plain `cmake --install` leaves it out.
set(debian_only COMPONENT debian EXCLUDE_FROM_ALL)

# The service's settings are those of scripts/run, with another directory.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS config/footfall.toml)
file(READ config/footfall.toml settings)
string(REPLACE "that scripts/run starts with. docs/" "of the service. /usr/share/doc/footfall/docs/"
  settings "${settings}")
string(REGEX REPLACE ", relative to [^\n]*\ndir = \"data\""
  ". The unit lets the server keep data nowhere else.\ndir = \"/var/lib/footfall\""
  settings "${settings}")
file(WRITE ${PROJECT_BINARY_DIR}/debian/footfall.toml "${settings}")
install(FILES ${PROJECT_BINARY_DIR}/debian/footfall.toml DESTINATION /etc/footfall
  PERMISSIONS OWNER_READ OWNER_WRITE GROUP_READ ${debian_only})
install(FILES config/debian/footfall.service config/debian/footfall-follow@.service
  DESTINATION /lib/systemd/system ${debian_only})

# These are compiled into the program, so their notices go with it. Debian's slim images keep no
# document by another name than "copyright".
foreach(package libasio-dev libcli11-dev libjs-chart.js libtoml11-dev libxxhash-dev
                nlohmann-json3-dev uap-core)
  install(FILES /usr/share/doc/${package}/copyright
    DESTINATION ${CMAKE_INSTALL_DOCDIR}/notices/${package} ${debian_only})
endforeach()

set(CPACK_GENERATOR DEB)
set(CPACK_INSTALL_CMAKE_PROJECTS
  ${PROJECT_BINARY_DIR} footfall server /
  ${PROJECT_BINARY_DIR} footfall debian /)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_PACKAGE_CONTACT "Footfall maintainers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Redis-compatible server that counts unique visitors")
set(CPACK_PACKAGE_DESCRIPTION
  "Footfall serves HyperLogLog traffic from any Redis client, with the same\n\
counts and the same bytes, and understands days, weeks and months.")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION database)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "passwd, tzdata") # The first has postinst's useradd.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS redis-tools)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA conffiles postinst prerm postrm)
list(TRANSFORM CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA PREPEND ${CMAKE_CURRENT_LIST_DIR}/)
include(CPack)
