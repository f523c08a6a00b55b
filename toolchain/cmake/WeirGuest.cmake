# How guest code is cross-compiled. CMake has one compiler for each language, so these are custom commands.

find_program(WEIR_GUEST_CC riscv64-unknown-elf-gcc REQUIRED)
find_program(WEIR_LINUX_CC riscv64-linux-gnu-gcc REQUIRED)
find_program(WEIR_GUEST_AR riscv64-unknown-elf-ar REQUIRED)

# The build folder is laid out as an installed prefix is.
set(WEIR_SHIPPED "${PROJECT_BINARY_DIR}/share/weir")
set(WEIR_FIRMWARE "${PROJECT_SOURCE_DIR}/firmware")

# Debian has no libstdc++ for bare RISC-V, so C++ gets the headers of the one for Linux. They must come before
# picolibc's, and only a spec can put them there.
execute_process(COMMAND ${WEIR_LINUX_CC} -xc++ -E -v /dev/null OUTPUT_QUIET ERROR_VARIABLE folders COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "\n /[^ \n]*/c\\+\\+/[^ \n]*" folders "${folders}")
string(REGEX MATCH "c\\+\\+/([0-9]+)" version "${folders}")
set(WEIR_GUEST_LIBSTDCXX libstdc++-${CMAKE_MATCH_1}-dev-riscv64-cross)
set(search)
foreach(folder IN LISTS folders)
  string(STRIP "${folder}" folder)
  file(REAL_PATH "${folder}" folder)
  string(APPEND search " -isystem ${folder}")
endforeach()
file(CONFIGURE OUTPUT "${WEIR_SHIPPED}/lib/c++.specs" CONTENT [[
%rename cpp weir_cpp

*cpp:
%{,c++|,c++-header:@search@} %(weir_cpp)

*cc1plus:
+ %{!fexceptions:-fno-exceptions} %{!frtti:-fno-rtti}

]] @ONLY)

# The flags of each kind of image. The build uses them, and leaves them in lib/<kind>.compile and .link for `weir cc`.
# "weir:" stands for the shipped folder.
#
# - picolibc's default build is the one for size, whose memcpy moves a byte at a time.
# - GCC picks libraries by -march and knows only the plain strings, so the extensions are told to the assembler alone.
function(weir_guest_kind kind march extensions abi)
  set(WEIR_${kind}_cc ${WEIR_GUEST_CC} PARENT_SCOPE)
  set(compile --specs=picolibc.specs --picolibc-buildtype=release --specs=weir:lib/c++.specs -mcmodel=medany
    -Iweir:include/weir/net -Iweir:include/weir/c++)
  if(kind MATCHES "^(process|linux)$")
    set(WEIR_${kind}_cc ${WEIR_LINUX_CC} PARENT_SCOPE)
    set(compile -fno-pie)
  endif()
  list(APPEND compile -march=${march} -mabi=${abi}
    -mno-riscv-attribute -Wa,-march=${march}${extensions} -O2 -g -ffunction-sections -fdata-sections -Iweir:include)
  list(APPEND compile ${${kind}_options})
  # CMake's FindMPI would take a plain -lm for the shared library.
  set(link ${ARGN} -Wl,--no-warn-rwx-segments,-lm)
  foreach(step compile link)
    list(JOIN ${step} "\n" lines)
    file(CONFIGURE OUTPUT "${WEIR_SHIPPED}/lib/${kind}.${step}" CONTENT "${lines}\n")
    list(TRANSFORM ${step} REPLACE "weir:" "${WEIR_SHIPPED}/")
    set(WEIR_${kind}_${step} ${${step}} PARENT_SCOPE)
  endforeach()
endfunction()

# The whole run-time comes before the C library, so that its functions win; unused sections are dropped. `main` is asked
# for from the start, since it may be in an archive that the linker has passed by the time it reads the run-time.
function(weir_runtime_flags result name)
  set(${result} -nostartfiles -Wl,--undefined=main,--whole-archive weir:lib/libweir_${name}.a -Wl,--no-whole-archive PARENT_SCOPE)
endfunction()

# Objects of two ABIs do not link, so `weir cc` takes the kind <target>_<abi> for any ABI but the target's usual one.
set(WEIR_HANDLER_KINDS)
foreach(variant "handler rv32imac ilp32" "handler_ilp32f rv32imafc ilp32f" "handler_ilp32d rv32imafdc ilp32d"
    "handler_lp64 rv64imac lp64" "handler_lp64f rv64imafc lp64f" "handler_lp64d rv64imafdc lp64d")
  separate_arguments(variant)
  list(POP_FRONT variant kind march abi)
  list(APPEND WEIR_HANDLER_KINDS ${kind})
  weir_runtime_flags(runtime ${kind})
  weir_guest_kind(${kind} ${march} _zicsr_zifencei_zawrs ${abi} -Tweir:lib/handler.ld -Wl,--emit-relocs ${runtime})
endforeach()
foreach(kind host firmware firmware_lp64)
  weir_runtime_flags(${kind}_runtime ${kind})
endforeach()
weir_guest_kind(firmware rv32imac _zicsr_zifencei_zawrs ilp32 -Tweir:lib/machine.ld ${firmware_runtime})
weir_guest_kind(firmware_lp64 rv64imac _zicsr_zifencei_zawrs lp64 -Tweir:lib/machine.ld ${firmware_lp64_runtime})
weir_guest_kind(host rv64imafdc _zicsr_zifencei_zawrs lp64d -Tweir:lib/machine.ld -Wl,--wrap=vfprintf ${host_runtime})
# A process is a static Linux program, which gets of MPI and Portals only what it calls. Its `char` is signed, as on the
# machines that programs were written for.
set(process_options -fsigned-char)
weir_guest_kind(process rv64imafdc _zicsr_zifencei_zawrs lp64d -static -Wl,--gc-sections,-z,norelro,--undefined=weir_process
  -Wl,--wrap=dlopen,--wrap=dlerror,--wrap=feenableexcept,--wrap=fedisableexcept,--wrap=fegetexcept,--undefined=__wrap_dlopen
  weir:lib/libweir_mpi.a weir:lib/libweir_process.a)
# The same for a host that boots Linux, where <weir/host.h> works through the driver.
set(linux_options -DWEIR_ON_LINUX)
weir_guest_kind(linux rv64imafdc _zicsr_zifencei_zawrs lp64d -static -Wl,--gc-sections weir:lib/libweir_linux.a -lstdc++)

# For `weir exec`. A user's -march or -mabi may rule out the usual run-time, so each ABI has one more for its least ISA.
set(WEIR_BARE_KINDS)
set(bare_machine -Lweir:lib -Tweir:lib/bare.ld --oslib=semihost)
foreach(variant "bare32 rv32imac ilp32" "bare64 rv64imafdc lp64d" "bare_ilp32 rv32i ilp32" "bare_ilp32e rv32e ilp32e"
    "bare_ilp32f rv32if ilp32f" "bare_ilp32d rv32ifd ilp32d" "bare_lp64 rv64i lp64" "bare_lp64f rv64if lp64f"
    "bare_lp64d rv64ifd lp64d")
  separate_arguments(variant)
  list(POP_FRONT variant kind march abi)
  list(APPEND WEIR_BARE_KINDS ${kind})
  set(${kind}_options -Iweir:include/weir/posix)
  weir_runtime_flags(runtime ${kind})
  # The start-up code is apart, so that it is left out of a program with a _start of its own.
  weir_guest_kind(${kind} ${march} _zicsr_zifencei_zawrs ${abi} ${bare_machine} -Wl,--wrap=vfprintf
    -Wl,--undefined=_start weir:lib/libweir_${kind}_start.a ${runtime})
endforeach()
# For a program that turns the usual libraries down.
weir_guest_kind(bare_alone rv32i "" ilp32 ${bare_machine} --crt0=semihost)

# The tree's own guests use the headers in place, so that errors point at the originals.
file(GLOB include_folders "${WEIR_FIRMWARE}/*/include" "${WEIR_FIRMWARE}/*/*/include")
list(TRANSFORM include_folders PREPEND -I OUTPUT_VARIABLE WEIR_GUEST_COMPILE)
list(APPEND WEIR_GUEST_COMPILE ${WEIR_WARNINGS})
# No path of this build may stay in an image. The assembler heeds only the second kind of map.
foreach(map file debug)
  list(APPEND WEIR_GUEST_COMPILE "-f${map}-prefix-map=${PROJECT_SOURCE_DIR}/=" "-f${map}-prefix-map=${PROJECT_BINARY_DIR}=build")
endforeach()
foreach(folder IN LISTS include_folders)
  file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE "${folder}" "${folder}/*.h")
  foreach(header IN LISTS headers)
    configure_file("${folder}/${header}" "${WEIR_SHIPPED}/include/${header}" COPYONLY)
  endforeach()
endforeach()
foreach(script handler.ld machine.ld bare/bare.ld)
  configure_file("${WEIR_FIRMWARE}/runtime/${script}" "${WEIR_SHIPPED}/lib/" COPYONLY)
endforeach()

# GCC asks for this library after -fsanitize=undefined, but its functions are in each run-time.
file(CONFIGURE OUTPUT "${WEIR_SHIPPED}/lib/sanitizers/libubsan.a" CONTENT "!<arch>\n")

# Sets <result> to the objects of these sources, built for <kind> and owned by the target <name>.
function(weir_guest_objects result name kind)
  set(objects)
  foreach(source IN LISTS ARGN)
    get_filename_component(source "${source}" ABSOLUTE)
    file(RELATIVE_PATH relative "${PROJECT_SOURCE_DIR}" "${source}")
    set(object "${PROJECT_BINARY_DIR}/guest/${name}/${relative}.o")
    get_filename_component(folder "${object}" DIRECTORY)
    file(MAKE_DIRECTORY "${folder}")
    set(standard -std=gnu11)
    if(source MATCHES "\\.cpp$")
      set(standard -std=gnu++17)
    endif()
    add_custom_command(OUTPUT "${object}"
      COMMAND ${WEIR_${kind}_cc} ${standard} ${WEIR_GUEST_COMPILE} ${WEIR_${kind}_compile}
              -MMD -MF "${object}.d" -c "${source}" -o "${object}"
      DEPENDS "${source}" DEPFILE "${object}.d" COMMENT "Cross-compiling ${relative} for ${name}" VERBATIM)
    list(APPEND objects "${object}")
  endforeach()
  set(${result} ${objects} PARENT_SCOPE)
endfunction()

# weir_guest_library(<name> <kind> <source>... [OBJECTS <file>...])
#
# A library that every image of a kind links.
function(weir_guest_library name kind)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" OBJECTS)
  set(library "${WEIR_SHIPPED}/lib/libweir_${name}.a")
  set_property(GLOBAL APPEND PROPERTY WEIR_${kind}_libraries "${library}" runtime_${name})
  weir_guest_objects(objects runtime_${name} ${kind} ${arg_UNPARSED_ARGUMENTS})
  list(APPEND objects ${arg_OBJECTS})
  add_custom_command(OUTPUT "${library}" COMMAND ${CMAKE_COMMAND} -E rm -f "${library}"
    COMMAND ${WEIR_GUEST_AR} rcsD "${library}" ${objects} DEPENDS ${objects} VERBATIM)
  add_custom_target(runtime_${name} DEPENDS "${library}")
  add_dependencies(images runtime_${name})
endfunction()

function(weir_guest_runtime kind)
  weir_guest_library(${kind} ${kind} ${ARGN})
endfunction()

add_custom_target(images ALL)

# weir_guest_image(<name> handler|host|firmware|process|linux SOURCES <file>... [FOLDER <folder>] [OPTIONS <flag>...]
#                  [ISA <march>])
#
# Makes <name>.elf, among the shipped images unless a folder is given.
function(weir_guest_image name kind)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "FOLDER;ISA" "SOURCES;OPTIONS")
  list(APPEND WEIR_${kind}_compile ${arg_OPTIONS})
  if(NOT arg_FOLDER)
    set(arg_FOLDER "${WEIR_SHIPPED}/images")
  endif()
  set(image "${arg_FOLDER}/${name}.elf")
  get_property(libraries GLOBAL PROPERTY WEIR_${kind}_libraries)
  file(MAKE_DIRECTORY "${arg_FOLDER}")
  file(GLOB scripts "${WEIR_SHIPPED}/lib/*.ld")
  # The link keeps the usual -march, which picks the libraries.
  set(usual ${WEIR_${kind}_compile})
  if(arg_ISA)
    list(TRANSFORM WEIR_${kind}_compile REPLACE "-march=[a-z0-9]+" "-march=${arg_ISA}")
  endif()
  weir_guest_objects(objects ${name} ${kind} ${arg_SOURCES})
  add_custom_command(OUTPUT "${image}"
    COMMAND ${WEIR_${kind}_cc} ${WEIR_GUEST_COMPILE} ${usual} ${objects} ${WEIR_${kind}_link} -o "${image}"
    DEPENDS ${objects} ${libraries} ${scripts} COMMENT "Linking ${name}.elf" VERBATIM)
  add_custom_target(image_${name} DEPENDS "${image}")
  add_dependencies(images image_${name})
endfunction()

install(DIRECTORY "${WEIR_SHIPPED}/images" "${WEIR_SHIPPED}/include" "${WEIR_SHIPPED}/lib" DESTINATION share/weir)
