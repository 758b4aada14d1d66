# Read by find_package(footfall). Gives the target footfall::api.
include(CMakeFindDependencyMacro)
find_dependency(absl)
find_dependency(fmt)
find_dependency(hwy)

include(${CMAKE_CURRENT_LIST_DIR}/footfall-targets.cmake)
