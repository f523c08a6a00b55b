# Guest images and their tests. `weir cc` does the compiling, so a project needs no language enabled.

function(_weir_add_image name kind)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "SOURCES;INCLUDE_DIRECTORIES;DEFINITIONS;OPTIONS;LINK_OPTIONS")
  set(sources ${arg_UNPARSED_ARGUMENTS} ${arg_SOURCES})
  list(FILTER sources EXCLUDE REGEX "\\.h$")
  if(NOT sources)
    message(FATAL_ERROR "The image '${name}' has no sources")
  endif()

  list(TRANSFORM arg_DEFINITIONS PREPEND -D OUTPUT_VARIABLE flags)
  foreach(folder IN LISTS arg_INCLUDE_DIRECTORIES)
    get_filename_component(folder "${folder}" ABSOLUTE)
    list(APPEND flags "-I${folder}")
  endforeach()
  set(cc Weir::weir cc --target ${kind})
  if(kind STREQUAL process)
    set(cc Weir::weir mpicc)
  endif()
  list(APPEND cc ${flags} ${arg_OPTIONS})
  set(shipped "${WEIR_PREFIX}/share/weir/lib")

  set(objects)
  set(prebuilt)
  file(MAKE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/${name}.objects")
  foreach(source IN LISTS sources)
    get_filename_component(source "${source}" ABSOLUTE)
    if(source MATCHES "\\.[ao]$")
      list(APPEND prebuilt "${source}")
      continue()
    endif()
    get_filename_component(file "${source}" NAME)
    list(LENGTH objects index)  # sources in two folders may share a name
    set(object "${CMAKE_CURRENT_BINARY_DIR}/${name}.objects/${index}-${file}.o")
    add_custom_command(OUTPUT "${object}" COMMAND ${cc} -MD -MF "${object}.d" -c "${source}" -o "${object}"
      DEPENDS "${source}" "${shipped}/${kind}.compile" DEPFILE "${object}.d"
      COMMENT "Cross-compiling ${file} for ${name}.elf" VERBATIM)
    list(APPEND objects "${object}")
  endforeach()

  set(image "${CMAKE_CURRENT_BINARY_DIR}/${name}.elf")
  # The linker lists all that it reads, so a change to any script or library links the image again.
  set(read "${CMAKE_CURRENT_BINARY_DIR}/${name}.objects/link.d")
  add_custom_command(OUTPUT "${image}"
    COMMAND ${cc} ${objects} ${prebuilt} ${arg_LINK_OPTIONS} -Xlinker "--dependency-file=${read}" -o "${image}"
    DEPENDS ${objects} ${prebuilt} "${shipped}/${kind}.link" DEPFILE "${read}"
    COMMENT "Linking ${name}.elf" VERBATIM)
  add_custom_target(${name} ALL DEPENDS "${image}")
endfunction()

# weir_add_handler(<name> <source>... [INCLUDE_DIRECTORIES <folder>...] [DEFINITIONS <name>[=<value>]...]
#                  [OPTIONS <flag>...] [LINK_OPTIONS <flag>...])
#
# Makes <name>.elf in the current build folder. A source may also be an object file or an archive.
function(weir_add_handler name)
  _weir_add_image(${name} handler ${ARGN})
endfunction()

# The same, for a host.
function(weir_add_host_program name)
  _weir_add_image(${name} host ${ARGN})
endfunction()

# The same, for firmware.
function(weir_add_firmware name)
  _weir_add_image(${name} firmware ${ARGN})
endfunction()

# The same, for an MPI or Portals program on SeaStar nodes.
function(weir_add_mpi_program name)
  _weir_add_image(${name} process ${ARGN})
endfunction()

# The same, for a host that boots Linux.
function(weir_add_linux_program name)
  _weir_add_image(${name} linux ${ARGN})
endfunction()

# weir_add_linux_module(<name> [KERNEL <folder>])
#
# Makes <name>.ko in the current build folder, by the Kbuild file in the current source folder. KERNEL is the tree in
# which a kernel of your own was built. Without it, the module is for the kernel of `weir setup linux`.
function(weir_add_linux_module name)
  cmake_parse_arguments(arg "" KERNEL "" ${ARGN})
  add_custom_target(${name} ALL COMMAND bash "${WEIR_PREFIX}/share/weir/linux/build_module"
    "${CMAKE_CURRENT_SOURCE_DIR}" "${CMAKE_CURRENT_BINARY_DIR}" ${arg_KERNEL} VERBATIM)
endfunction()

# weir_add_test(<name> <suite> [<argument of weir test>...])
#
# Has CTest run the suite, which leaves <name>.junit.xml in the current build folder.
function(weir_add_test name suite)
  get_filename_component(suite "${suite}" ABSOLUTE)
  # Inside a function, enable_testing() would be forgotten.
  cmake_language(DEFER CALL enable_testing)
  add_test(NAME ${name} COMMAND Weir::weir test "${suite}" --junit "${CMAKE_CURRENT_BINARY_DIR}/${name}.junit.xml" ${ARGN})
endfunction()
