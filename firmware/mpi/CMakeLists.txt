find_program(WEIR_LINUX_FC riscv64-linux-gnu-gfortran REQUIRED)
find_program(WEIR_PYTHON python3 REQUIRED)

# The bindings are made while configuring, since the table of calls decides which sources there are.
set(generator "${PROJECT_SOURCE_DIR}/toolchain/mpi_bindings")
file(GLOB statements CONFIGURE_DEPENDS interface/*.txt "${generator}/*.py")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${statements})
execute_process(COMMAND ${WEIR_PYTHON} -B "${generator}/generate.py" "${CMAKE_CURRENT_SOURCE_DIR}/interface"
                        "${CMAKE_CURRENT_BINARY_DIR}" "${WEIR_SHIPPED}/include"
  OUTPUT_VARIABLE bindings COMMAND_ERROR_IS_FATAL ANY)

# The compiler leaves a .mod file alone if it would not change, so the object stands for them.
set(module "${CMAKE_CURRENT_BINARY_DIR}/mpi.o")
add_custom_command(OUTPUT "${module}"
  BYPRODUCTS "${WEIR_SHIPPED}/include/mpi.mod" "${WEIR_SHIPPED}/include/mpi_f08.mod" "${WEIR_SHIPPED}/include/wmpi_common.mod"
  COMMAND ${WEIR_LINUX_FC} -O2 -fno-pie -ffunction-sections -ffree-line-length-none "-J${WEIR_SHIPPED}/include" -c mpi.f90
  DEPENDS "${CMAKE_CURRENT_BINARY_DIR}/mpi.f90" COMMENT "Cross-compiling MPI's Fortran modules" VERBATIM)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.[cS])
list(APPEND WEIR_process_compile "-iquote${CMAKE_CURRENT_SOURCE_DIR}" "-I${CMAKE_CURRENT_BINARY_DIR}/include")
weir_guest_library(mpi process ${sources} ${bindings} OBJECTS "${module}")

# So that genhtml can show the bindings too, under the names that the images give them.
file(MAKE_DIRECTORY "${WEIR_SHIPPED}/sources/build/firmware")
file(CREATE_LINK "${CMAKE_CURRENT_BINARY_DIR}" "${WEIR_SHIPPED}/sources/build/firmware/mpi" SYMBOLIC)
install(FILES ${bindings} DESTINATION share/weir/sources/build/firmware/mpi)
