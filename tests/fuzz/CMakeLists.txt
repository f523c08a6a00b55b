# The target `sanitized`, which is no part of `all`: the simulator again under AddressSanitizer and UBSan, and two
# drivers for the fuzzers. It is built for the least compile time: unoptimised, and a folder at a time.

# Checks of the stack give false reports under SystemC's coroutines.
set(sanitizers -fsanitize=address,undefined -fno-sanitize=vptr,null,alignment -fno-sanitize-recover=all
  --param=asan-stack=0 --param=asan-instrumentation-with-call-threshold=0)
add_library(sanitized_flags INTERFACE)
target_compile_options(sanitized_flags INTERFACE -O0 -w ${sanitizers})
target_compile_definitions(sanitized_flags INTERFACE _GLIBCXX_ASSERTIONS)
target_link_options(sanitized_flags INTERFACE ${sanitizers})

weir_precompile(sanitized_pch <systemc> <tlm> <fstream>)
target_link_libraries(sanitized_pch PRIVATE sanitized_flags)
set_target_properties(sanitized_pch PROPERTIES EXCLUDE_FROM_ALL ON EXPORT_COMPILE_COMMANDS OFF)

# These are mostly other projects' code, so their ordinary objects serve.
set(left_plain cli plugins rtl)

get_target_property(folders weir_cli WEIR_VISIBLE)
list(APPEND folders ${WEIR_APPLICATIONS})
list(REMOVE_ITEM folders ${left_plain})
foreach(folder IN LISTS folders)
  get_target_property(sources weir_${folder} SOURCES)
  add_library(sanitized_${folder} OBJECT EXCLUDE_FROM_ALL ${sources})
  target_link_libraries(sanitized_${folder} PUBLIC sanitized_flags weir_${folder} PkgConfig::SystemC)
  target_compile_definitions(sanitized_${folder} PRIVATE $<TARGET_PROPERTY:weir_${folder},COMPILE_DEFINITIONS>)
  target_precompile_headers(sanitized_${folder} REUSE_FROM sanitized_pch)
  set_target_properties(sanitized_${folder} PROPERTIES
    LINKER_LANGUAGE CXX UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0 EXPORT_COMPILE_COMMANDS OFF)
endforeach()
list(TRANSFORM folders PREPEND sanitized_)

add_executable(weir_sanitized EXCLUDE_FROM_ALL)
target_link_libraries(weir_sanitized PRIVATE ${folders} weir_cli weir_plugins weir_rtl)

add_custom_target(sanitized DEPENDS weir_sanitized)
foreach(driver read_files poke_devices)
  add_executable(${driver} EXCLUDE_FROM_ALL ${driver}/main.cpp)
  target_compile_options(${driver} PRIVATE -O0)
  target_link_libraries(${driver} PRIVATE weir_flags ${folders} weir_plugins weir_rtl)
  add_dependencies(sanitized ${driver})
endforeach()
