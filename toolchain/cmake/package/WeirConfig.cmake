# find_package(Weir) gives:
#
#   WEIR_PREFIX, Weir::weir     where Weir is, and the program
#   weir_add_handler, weir_add_host_program, weir_add_test    which need only the cross compiler
#   weir_add_linux_program, weir_add_linux_module             for a host that boots Linux
#   weir_add_rust_handler                                     which also needs Rust
#   weir_add_plugin, weir_add_rtl_model                       which need a C++ compiler and SystemC
#   Weir::models, with COMPONENTS models                      to link into an sc_main

if(CMAKE_VERSION VERSION_LESS 3.22)
  set(Weir_FOUND FALSE)
  set(Weir_NOT_FOUND_MESSAGE "Weir needs CMake 3.22 or later")
  return()
endif()
cmake_policy(VERSION 3.22)

file(REAL_PATH "${CMAKE_CURRENT_LIST_DIR}" WEIR_PREFIX)
get_filename_component(WEIR_PREFIX "${WEIR_PREFIX}/../../.." ABSOLUTE)

if(NOT TARGET Weir::weir)
  add_executable(Weir::weir IMPORTED)
  set_target_properties(Weir::weir PROPERTIES IMPORTED_LOCATION "${WEIR_PREFIX}/bin/weir")
endif()

include("${CMAKE_CURRENT_LIST_DIR}/WeirImages.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/WeirRust.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/WeirPlugins.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/WeirRtl.cmake" OPTIONAL)

foreach(_weir_component IN LISTS Weir_FIND_COMPONENTS)
  if(_weir_component STREQUAL "models")
    _weir_import_models()
    set(Weir_models_FOUND TRUE)
  elseif(Weir_FIND_REQUIRED_${_weir_component})
    set(Weir_FOUND FALSE)
    set(Weir_NOT_FOUND_MESSAGE "Weir has no component '${_weir_component}'; its only one is 'models'")
  endif()
endforeach()
