# Adds to weir_rtl the three designs of models/rtl and Verilator's run-time, which plugins share.

include(WeirRtl)
_weir_find_verilator()
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
target_link_libraries(weir_rtl PUBLIC Threads::Threads ZLIB::ZLIB)

# The run-time is off the path of a clock cycle, so it is not worth the time to optimise.
set(runtime "${CMAKE_CURRENT_BINARY_DIR}/verilator_runtime.cpp")
file(CONFIGURE OUTPUT "${runtime}" CONTENT [[
#include <verilated.cpp>
#include <verilated_threads.cpp>
#include <verilated_fst_c.cpp>
]])
target_sources(weir_rtl PRIVATE "${runtime}")
set_source_files_properties("${runtime}" PROPERTIES SKIP_PRECOMPILE_HEADERS ON COMPILE_OPTIONS "${verilator_flags};-Og;-w")
set_source_files_properties(rtl/verilator/circuit.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON
  COMPILE_OPTIONS "${verilator_flags}")

foreach(block administrator atb dispatch)
  _weir_verilate(weir_rtl rtl rtl/design.hpp BLOCK ${block} SOURCES rtl/weir_${block}.sv)
  configure_file(rtl/weir_${block}.sv "${WEIR_SHIPPED}/rtl/weir_${block}.sv" COPYONLY)
endforeach()
file(CONFIGURE OUTPUT "${WEIR_SHIPPED}/rtl/verilator_version" CONTENT "${verilator_version}\n")
install(DIRECTORY "${WEIR_SHIPPED}/rtl" DESTINATION share/weir)
