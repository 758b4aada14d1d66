footfall_library(command_arguments PRECOMPILED SOURCES arguments.cc PUBLIC footfall::dispatch)
