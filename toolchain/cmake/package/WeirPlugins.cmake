# C++ against Weir's headers. SystemC is looked for only by a project that asks for this.

# Defines Weir::headers.
function(_weir_import_headers)
  if(TARGET Weir::headers)
    return()
  endif()
  if(NOT CMAKE_CXX_COMPILER_LOADED)
    message(FATAL_ERROR "Weir's plugins and models are C++: write project(<name> LANGUAGES CXX)")
  endif()
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(WeirSystemC IMPORTED_TARGET systemc fmt)
  if(NOT WeirSystemC_FOUND)
    message(FATAL_ERROR "Weir's plugins and models need SystemC and fmt: install libsystemc-dev and libfmt-dev")
  endif()
  add_library(Weir::headers INTERFACE IMPORTED)
  target_include_directories(Weir::headers INTERFACE "${WEIR_PREFIX}/include")
  target_compile_features(Weir::headers INTERFACE cxx_std_20)
  # The packaged SystemC is built as C++17, and refuses to link with anything that admits to being newer.
  target_compile_definitions(Weir::headers INTERFACE SC_CPLUSPLUS=201703L SC_INCLUDE_DYNAMIC_PROCESSES)
  target_link_libraries(Weir::headers INTERFACE PkgConfig::WeirSystemC)
endfunction()

# Defines Weir::models.
function(_weir_import_models)
  if(TARGET Weir::models)
    return()
  endif()
  _weir_import_headers()
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(WeirLibraries IMPORTED_TARGET libelf libdw libpcap nettle yaml-cpp zlib)
  find_library(WEIR_FDT_LIBRARY fdt)
  find_library(WEIR_SLIRP_LIBRARY slirp)
  if(NOT WeirLibraries_FOUND OR NOT WEIR_FDT_LIBRARY OR NOT WEIR_SLIRP_LIBRARY)
    message(FATAL_ERROR "Weir::models needs more libraries: install libdw-dev, libfdt-dev, libpcap-dev, libslirp-dev, libyaml-cpp-dev and nettle-dev")
  endif()
  add_library(Weir::models INTERFACE IMPORTED)
  target_compile_definitions(Weir::models INTERFACE "WEIR_SHIPPED_FOLDER=\"${WEIR_PREFIX}/share/weir\"")
  # Whole, since models register themselves, and exported, since plugins link against the program.
  target_link_libraries(Weir::models INTERFACE -Wl,--whole-archive "${WEIR_PREFIX}/lib/libweir.a" -Wl,--no-whole-archive
    -rdynamic Weir::headers PkgConfig::WeirLibraries ${WEIR_FDT_LIBRARY} ${WEIR_SLIRP_LIBRARY} ${CMAKE_DL_LIBS})
endfunction()

# weir_add_plugin(<name> <source>...)
#
# Makes <name>.so in the current build folder. It is an ordinary target, and is optimised unless a build type is set.
function(weir_add_plugin name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES")
  _weir_import_headers()
  add_library(${name} MODULE ${arg_UNPARSED_ARGUMENTS} ${arg_SOURCES})
  set_target_properties(${name} PROPERTIES PREFIX "")
  target_compile_options(${name} PRIVATE $<$<CONFIG:>:-O2>)
  target_link_libraries(${name} PRIVATE Weir::headers)
endfunction()
