find_package(PkgConfig REQUIRED)

# The C++ build of Lua raises errors as exceptions, so that destructors run. The pkg-config files of
# the two modules would bring in the C build beside it.
pkg_check_modules(lua REQUIRED IMPORTED_TARGET lua5.1-c++)
find_library(LUA_BITOP_LIBRARY lua5.1-bitop REQUIRED)
find_library(LUA_CJSON_LIBRARY lua5.1-cjson REQUIRED)

footfall_library(scripting PRECOMPILED
  SOURCES analysis.cc binding.cc cache.cc conversions.cc engine.cc interpreter.cc json_library.cc
          library_guards.cc pattern_library.cc pattern_matcher.cc redis_library.cc sandbox.cc
          script.cc tokens.cc
  PUBLIC footfall::base footfall::resp
  PRIVATE ${LUA_BITOP_LIBRARY} ${LUA_CJSON_LIBRARY} PkgConfig::lua footfall::sha1 absl::strings
          spdlog::spdlog)

# A script makes dozens of tiny calls into the Lua library.
target_compile_options(footfall_scripting PRIVATE -fno-plt)
