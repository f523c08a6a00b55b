# Each folder with a host.c is an application: handler*.c make <name>_handler.elf, host*.c make <name>_host.elf, and
# both get the other sources of the folder.
file(GLOB common CONFIGURE_DEPENDS common/*.c)
file(GLOB host_programs CONFIGURE_DEPENDS */host.c)
foreach(host_program IN LISTS host_programs)
  get_filename_component(folder "${host_program}" DIRECTORY)
  get_filename_component(name "${folder}" NAME)
  file(GLOB shared CONFIGURE_DEPENDS "${folder}/*.c")
  list(FILTER shared EXCLUDE REGEX "/(host|handler|linux)[^/]*\\.c$")
  file(GLOB host_sources CONFIGURE_DEPENDS "${folder}/host*.c")
  file(GLOB handler_sources CONFIGURE_DEPENDS "${folder}/handler*.c")
  weir_guest_image(${name}_host host SOURCES ${host_sources} ${shared} ${common})
  weir_guest_image(${name}_handler handler SOURCES ${handler_sources} ${shared})
endforeach()

weir_guest_image(md5_linux linux SOURCES md5/linux.c)

file(GLOB mpi_benchmarks CONFIGURE_DEPENDS mpi_benchmarks/*.c)
weir_guest_image(mpi_benchmarks process SOURCES ${mpi_benchmarks})

# The NAT needs no host program.
file(GLOB nat CONFIGURE_DEPENDS nat/*.c)
weir_guest_image(nat_handler handler SOURCES ${nat})

# MPI's library is their host program. The second image is for CPUs with floating point.
file(GLOB collectives CONFIGURE_DEPENDS collectives/*.c)
weir_guest_image(collectives_handler handler SOURCES ${collectives})
weir_guest_image(collectives_fpu_handler handler SOURCES ${collectives} ISA rv32imafdc)

# An application's native/ has what runs in the simulator itself: its input generator, its compiler or its clients.
file(GLOB natives CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" */native)
list(TRANSFORM natives REPLACE /native "" OUTPUT_VARIABLE applications)
foreach(name folder IN ZIP_LISTS applications natives)
  weir_library(${name} IN ${folder} USES host_io ethernet)
endforeach()
set(WEIR_APPLICATIONS ${applications} PARENT_SCOPE)
