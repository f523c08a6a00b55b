# Sets <result> to the files of that folder.
function(files_in result folder)
  list(TRANSFORM ARGN PREPEND ${folder}/)
  set(${result} ${ARGN} PARENT_SCOPE)
endfunction()

# What adds to picolibc, or takes the place of its parts: in every image, in programs, and in programs that have files.
files_in(libc runtime/libc cxx.cpp inet.c lines.c malloc.c numerals.c rounding.c scan.c signals.c small_atomics.c)
files_in(program_libc runtime/libc environment.c print.c quick_exit.c random.c reals.c)
files_in(files_libc runtime/libc clocks.c descriptors.c open.c positions.c streams.c)
list(APPEND libc runtime/sanitizers.c)
list(PREPEND program_libc ${libc})
list(PREPEND files_libc ${program_libc})

foreach(kind IN LISTS WEIR_HANDLER_KINDS)
  weir_guest_runtime(${kind} runtime/console.c runtime/fail.c runtime/handler_atomics.c runtime/handler_globals.c
    runtime/handler_lock.c runtime/handler_send.c runtime/handler_services.c runtime/node_names.c
    runtime/handler_settings.c runtime/handler_start.S runtime/handler_system.c ${libc})
endforeach()
files_in(host_library runtime/host calls.c files.c queues.c services.c ../node_names.c)
files_in(host_start runtime/host adapter.c start.S system.c timer.c)
weir_guest_runtime(host runtime/console.c runtime/fail.c ${host_library} ${host_start} ${program_libc})
foreach(kind firmware firmware_lp64)
  weir_guest_runtime(${kind} runtime/console.c runtime/fail.c runtime/firmware_system.c runtime/handler_send.c ${libc})
endforeach()
foreach(kind IN LISTS WEIR_BARE_KINDS)
  weir_guest_runtime(${kind} runtime/bare/files.c runtime/bare/system.c runtime/bare/time.c ${files_libc})
  weir_guest_library(${kind}_start ${kind} runtime/bare/start.S)
endforeach()

file(GLOB kernel_sources CONFIGURE_DEPENDS kernels/handler/*.[cS])
weir_guest_image(switch_kernel firmware SOURCES ${kernel_sources})
weir_guest_image(switch_fpu_kernel firmware SOURCES ${kernel_sources} OPTIONS -DFLOATING_POINT)
weir_guest_image(switch_rv64_kernel firmware_lp64 SOURCES ${kernel_sources})
weir_guest_image(switch_rv64_fpu_kernel firmware_lp64 SOURCES ${kernel_sources} OPTIONS -DFLOATING_POINT)

# Compiled as one file. That inlines as -flto does, after which GDB would not find the functions by name.
file(GLOB whole CONFIGURE_DEPENDS chips/seastar/*.c portals/core/*.c)
list(TRANSFORM whole REPLACE ".+" "#include \"\\0\"\n")
list(JOIN whole "" whole)
file(CONFIGURE OUTPUT whole.c CONTENT "@whole@" @ONLY)
weir_guest_image(seastar_firmware firmware
  SOURCES "${CMAKE_CURRENT_BINARY_DIR}/whole.c" chips/seastar/start.S OPTIONS -O3 -fwhole-program)

file(GLOB nic_sources CONFIGURE_DEPENDS chips/nic/*.c chips/nic/*.S)
weir_guest_image(nic_firmware firmware SOURCES ${nic_sources})

file(GLOB process_sources CONFIGURE_DEPENDS runtime/process/*.c portals/library/*.c chips/seastar/user/*.c)
weir_guest_runtime(process ${process_sources} ${host_library} runtime/sanitizers.c)
add_subdirectory(mpi)
add_subdirectory(linux)

file(GLOB splitos_sources CONFIGURE_DEPENDS kernels/split/*.c kernels/split/*.S)
weir_guest_image(splitos host SOURCES ${splitos_sources})

# Without floating point, so that a trap need not save its registers.
weir_guest_kind(lightweight rv64imac _zicsr_zifencei_zawrs lp64 -Tweir:lib/machine.ld -nostartfiles weir:lib/libweir_lightweight.a)
file(GLOB portals_core CONFIGURE_DEPENDS portals/core/*.c)
file(GLOB lightweight CONFIGURE_DEPENDS kernels/lightweight/*.[cS])
list(FILTER lightweight EXCLUDE REGEX "/(seastar|adapter).c$")
weir_guest_runtime(lightweight ${portals_core})
weir_guest_image(lightweight_kernel lightweight SOURCES ${lightweight} kernels/lightweight/seastar.c
  OPTIONS -DFOR_SEASTAR -fno-strict-aliasing)
weir_guest_image(adapter_kernel lightweight SOURCES ${lightweight} kernels/lightweight/adapter.c
  OPTIONS -fno-strict-aliasing)

# Users' projects compile the crate.
file(GLOB_RECURSE crate CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" rust/*)
foreach(file IN LISTS crate)
  configure_file("${file}" "${WEIR_SHIPPED}/${file}" COPYONLY)
endforeach()
install(DIRECTORY "${WEIR_SHIPPED}/rust" DESTINATION share/weir)
