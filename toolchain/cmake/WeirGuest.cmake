# How guest code is cross-compiled. CMake has one compiler for each language, so these are custom commands.

find_program(WEIR_GUEST_CC riscv64-unknown-elf-gcc REQUIRED)
find_program(WEIR_GUEST_AR riscv64-unknown-elf-ar REQUIRED)

# The build folder is laid out as an installed prefix is.
set(WEIR_SHIPPED "${PROJECT_BINARY_DIR}/share/weir")
set(WEIR_FIRMWARE "${PROJECT_SOURCE_DIR}/firmware")

# picolibc's default build is the one for size, whose memcpy moves a byte at a time.
set(WEIR_GUEST_FLAGS --specs=picolibc.specs --picolibc-buildtype=release -mcmodel=medany)
set(WEIR_GUEST_COMPILE -std=gnu11 -O2 -g -ffunction-sections -fdata-sections ${WEIR_WARNINGS}
  "-ffile-prefix-map=${PROJECT_SOURCE_DIR}/=" "-I${WEIR_FIRMWARE}/abi/include" "-I${WEIR_FIRMWARE}/runtime/include")

# The linker picks libraries by -march, and knows only the plain strings.
set(WEIR_handler_COMPILE -march=rv32imac_zicsr_zifencei_zawrs -mabi=ilp32)
set(WEIR_handler_LINK -march=rv32imac -mabi=ilp32 "-T${WEIR_FIRMWARE}/runtime/handler.ld" -Wl,--emit-relocs)
set(WEIR_firmware_COMPILE ${WEIR_handler_COMPILE})
set(WEIR_firmware_LINK -march=rv32imac -mabi=ilp32 "-T${WEIR_FIRMWARE}/runtime/machine.ld")
set(WEIR_host_COMPILE -march=rv64gc_zawrs -mabi=lp64d "-I${WEIR_FIRMWARE}/host/include")
set(WEIR_host_LINK -march=rv64gc -mabi=lp64d "-T${WEIR_FIRMWARE}/runtime/machine.ld")

# Sets <result> to the objects of these sources, built for <kind> and owned by the target <name>.
function(weir_guest_objects result name kind)
  set(objects)
  foreach(source IN LISTS ARGN)
    get_filename_component(source "${source}" ABSOLUTE)
    file(RELATIVE_PATH relative "${PROJECT_SOURCE_DIR}" "${source}")
    set(object "${PROJECT_BINARY_DIR}/guest/${name}/${relative}.o")
    get_filename_component(folder "${object}" DIRECTORY)
    file(MAKE_DIRECTORY "${folder}")
    add_custom_command(OUTPUT "${object}"
      COMMAND ${WEIR_GUEST_CC} ${WEIR_GUEST_FLAGS} ${WEIR_GUEST_COMPILE} ${WEIR_${kind}_COMPILE}
              -MMD -MF "${object}.d" -c "${source}" -o "${object}"
      DEPENDS "${source}" DEPFILE "${object}.d" COMMENT "Cross-compiling ${relative} for ${name}" VERBATIM)
    list(APPEND objects "${object}")
  endforeach()
  set(${result} ${objects} PARENT_SCOPE)
endfunction()

# The library that every image of a kind links.
function(weir_guest_runtime kind)
  set(library "${WEIR_SHIPPED}/lib/libweir_${kind}.a")
  file(MAKE_DIRECTORY "${WEIR_SHIPPED}/lib")
  weir_guest_objects(objects runtime_${kind} ${kind} ${ARGN})
  add_custom_command(OUTPUT "${library}" COMMAND ${CMAKE_COMMAND} -E rm -f "${library}"
    COMMAND ${WEIR_GUEST_AR} rcsD "${library}" ${objects} DEPENDS ${objects} VERBATIM)
  add_custom_target(runtime_${kind} DEPENDS "${library}")
endfunction()

add_custom_target(images ALL)

# weir_guest_image(<name> handler|host|firmware SOURCES <file>... [FOLDER <folder>])
#
# Makes <name>.elf, among the shipped images unless a folder is given.
function(weir_guest_image name kind)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "FOLDER" "SOURCES")
  if(NOT arg_FOLDER)
    set(arg_FOLDER "${WEIR_SHIPPED}/images")
  endif()
  set(image "${arg_FOLDER}/${name}.elf")
  set(runtime "${WEIR_SHIPPED}/lib/libweir_${kind}.a")
  file(MAKE_DIRECTORY "${arg_FOLDER}")
  file(GLOB scripts "${WEIR_FIRMWARE}/runtime/*.ld")
  weir_guest_objects(objects ${name} ${kind} ${arg_SOURCES})
  # The whole run-time comes before the C library, so that its sbrk and locks win; unused sections are dropped.
  add_custom_command(OUTPUT "${image}"
    COMMAND ${WEIR_GUEST_CC} ${WEIR_GUEST_FLAGS} ${WEIR_${kind}_LINK} -nostartfiles -Wl,--no-warn-rwx-segments
            ${objects} -Wl,--whole-archive "${runtime}" -Wl,--no-whole-archive -lm -o "${image}"
    DEPENDS ${objects} "${runtime}" ${scripts} COMMENT "Linking ${name}.elf" VERBATIM)
  add_custom_target(image_${name} DEPENDS "${image}")
  add_dependencies(image_${name} runtime_${kind})
  add_dependencies(images image_${name})
endfunction()

install(DIRECTORY "${WEIR_SHIPPED}/images" DESTINATION share/weir)
