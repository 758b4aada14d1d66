# What `cmake --install` copies: the components `server` and `library`.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

install(TARGETS footfall COMPONENT server)
install(FILES config/footfall.toml DESTINATION ${CMAKE_INSTALL_DATADIR}/footfall COMPONENT server)
install(FILES README.md CHANGELOG.md DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT server)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT server)
# The manual links to them. What running them leaves behind stays out.
install(DIRECTORY examples DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT server
  REGEX "/examples/[^/]+/(bin|obj|node_modules|package-lock.json)$" EXCLUDE
  PATTERN .gitignore EXCLUDE)

# Building the server is then enough for a whole installation.
add_dependencies(footfall footfall_api)

# The library is static, so the two that it is made from go with it, though not their headers.
set_target_properties(footfall_base footfall_hll PROPERTIES
  INTERFACE_INCLUDE_DIRECTORIES $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src>)
foreach(name api base hll)
  set_target_properties(footfall_${name} PROPERTIES EXPORT_NAME ${name})
  install(TARGETS footfall_${name} EXPORT footfall-targets COMPONENT library
    INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
endforeach()
install(DIRECTORY include/footfall TYPE INCLUDE COMPONENT library)

set(find_package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/footfall)
write_basic_package_version_file(footfall-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(EXPORT footfall-targets NAMESPACE footfall:: DESTINATION ${find_package_dir}
  COMPONENT library)
install(FILES config/footfall-config.cmake ${PROJECT_BINARY_DIR}/footfall-config-version.cmake
  DESTINATION ${find_package_dir} COMPONENT library)
