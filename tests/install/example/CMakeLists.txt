cmake_minimum_required(VERSION 3.25)
project(example LANGUAGES CXX)

find_package(footfall 0.1 REQUIRED)

add_executable(example main.cc)
target_link_libraries(example PRIVATE footfall::api)
