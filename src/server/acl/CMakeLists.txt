find_package(OpenSSL REQUIRED)

footfall_library(acl PRECOMPILED
  SOURCES catalog.cc category.cc command_rules.cc declarations.cc key_rights.cc log.cc password.cc
          patterns.cc redis_commands.cc user.cc users.cc
  PUBLIC footfall::base footfall::io
  PRIVATE OpenSSL::Crypto)
