cmake_minimum_required(VERSION 3.22)
project(handlers LANGUAGES NONE)

# Unless CMAKE_PREFIX_PATH names one, this uses the Weir that wrote the project, or else the one on PATH.
if(EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/.weir-prefix")
  file(READ .weir-prefix weir_hints)
endif()
find_program(weir_on_path weir NO_CACHE)
if(weir_on_path)
  file(REAL_PATH "${weir_on_path}" weir_on_path)
  get_filename_component(weir_on_path "${weir_on_path}/../.." ABSOLUTE)
  list(APPEND weir_hints "${weir_on_path}")
endif()
find_package(Weir REQUIRED HINTS ${weir_hints})

@images@
weir_add_test(suite suite.yaml)
