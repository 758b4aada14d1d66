find_package(PkgConfig REQUIRED)
pkg_check_modules(systemd REQUIRED IMPORTED_TARGET libsystemd)

footfall_library(server PRECOMPILED
  SOURCES allocator.cc housekeeper.cc log_file.cc logging.cc process.cc server.cc
          service_manager.cc shutdown.cc
  PUBLIC footfall::commands
  PRIVATE footfall::http footfall::migration footfall::net footfall::persistence PkgConfig::systemd spdlog::spdlog)

# Linking mimalloc replaces malloc and new. A sanitizer brings its own.
if(NOT FOOTFALL_SANITIZE)
  find_package(mimalloc REQUIRED)
  target_link_libraries(footfall_server PRIVATE mimalloc)
  target_compile_definitions(footfall_server PRIVATE FOOTFALL_MIMALLOC)
endif()
