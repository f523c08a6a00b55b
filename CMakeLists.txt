cmake_minimum_required(VERSION 3.22)
project(Weir VERSION 0.1.0 LANGUAGES CXX)

option(WEIR_STRICT "Make warnings errors" OFF)
option(WEIR_TESTS "Build the unit tests, if Catch2 is there" ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/toolchain/cmake")
include(WeirDependencies)
include(WeirLibrary)
include(WeirGuest)

add_subdirectory(models)
add_subdirectory(platform)
add_subdirectory(firmware)
add_subdirectory(handlers)
add_subdirectory(vp_configs)

if(WEIR_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
