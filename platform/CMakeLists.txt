weir_library(config USES base LINK yaml-cpp PkgConfig::Nettle)
weir_library(plugins USES config LINK PkgConfig::Elf ${CMAKE_DL_LIBS})
target_compile_definitions(weir_plugins PRIVATE WEIR_VERSION="${PROJECT_VERSION}" WEIR_HEADERS_HASH="${WEIR_HEADERS_HASH}")
weir_library(results FLAT USES config kernel LINK nlohmann_json::nlohmann_json)
weir_library(estimate IN results/estimate USES config LINK nlohmann_json::nlohmann_json)
weir_library(workloads USES results storage LINK PkgConfig::Pcap)
weir_library(system FLAT USES plugins workloads cpu rtl LINK PkgConfig::Elf)
weir_library(host_io USES system)
weir_library(computer IN system/computer USES host_io clint virt nic seastar ethernet)
# Linux has these numbers on RISC-V.
find_file(WEIR_SYSTEM_CALLS asm-generic/unistd.h REQUIRED)
file(STRINGS "${WEIR_SYSTEM_CALLS}" calls REGEX "^#define __NR(3264)?_[a-z0-9_]+[ \t]+[0-9]+$")
list(TRANSFORM calls REPLACE "^#define __NR(3264)?_([a-z0-9_]+)[ \t]+([0-9]+)$" "\\3:\\2")
list(JOIN calls , calls)
set_source_files_properties(system/computer/loader/launcher_reports.cpp PROPERTIES
  COMPILE_DEFINITIONS WEIR_SYSTEM_CALL_NAMES=",${calls},")
weir_library(nodes IN system/nodes USES computer)
weir_library(embedding IN system/embedding USES nodes)
weir_library(debug USES nodes)
weir_library(suite USES nodes)
weir_library(cli USES suite debug estimate LINK CLI11::CLI11)
# Parsing a command line is not worth the minute that it takes to optimise.
set_source_files_properties(cli/main.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON COMPILE_OPTIONS -O0
  COMPILE_DEFINITIONS WEIR_VERSION="${PROJECT_VERSION}")
