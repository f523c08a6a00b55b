# How the simulator's own C++ is compiled.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
# Vectorizing straight code loads pairs of words that have just been stored singly, which stalls the processor.
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG -fno-tree-slp-vectorize")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

set(WEIR_WARNINGS -Wall -Wextra)
if(WEIR_STRICT)
  list(APPEND WEIR_WARNINGS -Werror)
endif()

# Every target has the same flags, so that they can share precompiled headers.
add_library(weir_flags INTERFACE)
target_compile_options(weir_flags INTERFACE ${WEIR_WARNINGS} $<$<CXX_COMPILER_ID:GNU>:-fpch-preprocess>)
# The packaged SystemC is built as C++17, and refuses to link with anything that admits to being newer.
target_compile_definitions(weir_flags INTERFACE SC_CPLUSPLUS=201703L SC_INCLUDE_DYNAMIC_PROCESSES)
target_include_directories(weir_flags INTERFACE
  "${PROJECT_SOURCE_DIR}/models" "${PROJECT_SOURCE_DIR}/platform" "${PROJECT_SOURCE_DIR}/handlers"
  "${PROJECT_SOURCE_DIR}/firmware/abi/include")
target_link_libraries(weir_flags INTERFACE fmt::fmt)

# Compiling a folder's sources in batches takes half the time. Names in anonymous namespaces must then differ.
function(weir_compile_in_batches target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${WEIR_UNITY} UNITY_BUILD_BATCH_SIZE 10)
endfunction()

function(weir_precompile target)
  file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/pch/${target}.cpp" CONTENT "")
  add_library(${target} OBJECT "${PROJECT_BINARY_DIR}/pch/${target}.cpp")
  target_link_libraries(${target} PRIVATE weir_flags)
  target_precompile_headers(${target} PRIVATE <algorithm> <chrono> <deque> <filesystem> <functional> <map> <memory>
    <optional> <set> <span> <string> <unordered_map> <vector> <fmt/format.h> ${ARGN})
endfunction()
weir_precompile(weir_pch_plain)
weir_precompile(weir_pch_systemc <systemc> <tlm>)

# weir_library(<name> [IN <folder>] [FLAT] [USES <name>...] [LINK <library>...])
#
# Makes weir_<name> from all the sources below the folder, which is <name> unless it is given. FLAT leaves out its
# subfolders. Including a header of a library that it does not use, directly or through another, is an error: this keeps
# dependencies pointing one way.
function(weir_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "FLAT" "IN" "USES;LINK")
  set(target weir_${name})
  if(NOT arg_IN)
    set(arg_IN ${name})
  endif()
  set(search GLOB_RECURSE)
  if(arg_FLAT)
    set(search GLOB)
  endif()
  file(${search} sources CONFIGURE_DEPENDS "${arg_IN}/*.cpp" "${arg_IN}/*.hpp")
  add_library(${target} OBJECT ${sources})
  set_target_properties(${target} PROPERTIES LINKER_LANGUAGE CXX)
  target_link_libraries(${target} PUBLIC weir_flags ${arg_LINK})
  if(NOT name STREQUAL iss)  # In one file, its thousands of small functions take far longer.
    weir_compile_in_batches(${target})
  endif()

  set(visible ${name})
  foreach(used IN LISTS arg_USES)
    target_link_libraries(${target} PUBLIC weir_${used})
    get_target_property(inherited weir_${used} WEIR_VISIBLE)
    list(APPEND visible ${inherited})
  endforeach()
  list(REMOVE_DUPLICATES visible)
  string(REPLACE "${CMAKE_CURRENT_SOURCE_DIR}/" "" files "${sources}")
  set_target_properties(${target} PROPERTIES WEIR_VISIBLE "${visible}" WEIR_FILES "${files}")

  foreach(used IN LISTS visible)
    get_target_property(more weir_${used} WEIR_FILES)
    list(APPEND files ${more})
  endforeach()
  foreach(source IN LISTS sources)
    file(STRINGS "${source}" includes REGEX "^#include \"[a-z_/]+/[a-z_0-9]+\\.hpp")
    list(TRANSFORM includes REPLACE "^#include \"([^\"]+).*" "\\1")
    list(REMOVE_ITEM includes ${files})
    if(includes)
      message(FATAL_ERROR "${source} includes ${includes}, whose library ${name} does not use")
    endif()
  endforeach()

  if("kernel" IN_LIST visible)
    target_precompile_headers(${target} REUSE_FROM weir_pch_systemc)
  elseif(sources MATCHES "\\.cpp")
    target_precompile_headers(${target} REUSE_FROM weir_pch_plain)
  endif()
endfunction()

# Links folders, with all that they use, whole: models register themselves, and nothing else refers to them.
function(weir_link target)
  foreach(name IN LISTS ARGN)
    get_target_property(visible weir_${name} WEIR_VISIBLE)
    list(TRANSFORM visible PREPEND weir_)
    target_link_libraries(${target} PRIVATE ${visible})
  endforeach()
endfunction()
