cmake_minimum_required(VERSION 3.22)
project(Weir VERSION 0.1.0 LANGUAGES CXX)

option(WEIR_STRICT "Make warnings errors" OFF)
option(WEIR_TESTS "Build the unit tests, if Catch2 is there" ON)
option(WEIR_UNITY "Compile sources in batches: a faster first build, and slower ones after an edit" ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/toolchain/cmake")
include(WeirDependencies)
include(WeirLibrary)
include(WeirGuest)
include(WeirHeaders)

add_subdirectory(models)
add_subdirectory(platform)
add_subdirectory(firmware)
add_subdirectory(handlers)
add_subdirectory(vp_configs)
add_subdirectory(toolchain/python)
add_subdirectory(toolchain/templates)
add_subdirectory(toolchain/wireshark)

add_executable(weir)
set_target_properties(weir PROPERTIES ENABLE_EXPORTS ON)  # plugins link against the program
weir_link(weir cli ${WEIR_APPLICATIONS})

# Build systems want a compiler's name to be one word.
file(MAKE_DIRECTORY "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
foreach(command mpicc mpicxx mpifort mpirun)
  file(CREATE_LINK weir "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/weir-${command}" SYMBOLIC)
  install(FILES "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/weir-${command}" DESTINATION bin)
endforeach()

# The same objects, for a user's own sc_main.
add_library(weir_models STATIC)
set_target_properties(weir_models PROPERTIES OUTPUT_NAME weir ARCHIVE_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
weir_link(weir_models embedding ${WEIR_APPLICATIONS})
add_dependencies(weir weir_models)
install(TARGETS weir weir_models RUNTIME DESTINATION bin ARCHIVE DESTINATION lib)

include(WeirPackage)
include(WeirDeb)

if(WEIR_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
