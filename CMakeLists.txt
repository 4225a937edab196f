cmake_minimum_required(VERSION 3.25)
include(cmake/PinnedToolchain.cmake)
project(TorchClinic VERSION 0.1.0 LANGUAGES CXX)

include(cmake/Flags.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Lab.cmake)
enable_testing()

add_subdirectory(platform)
add_subdirectory(datasets)
add_subdirectory(harness)
clinic_add_labs()
add_subdirectory(tests)
