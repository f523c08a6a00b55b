# `cpack --config build/CPackConfig.cmake` makes the Debian package.

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME weir)
set(CPACK_PACKAGE_CONTACT "The Weir project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Virtual platform for computing inside the network")
set(CPACK_PACKAGE_DESCRIPTION "Simulated RISC-V hosts and switch CPUs run cross-compiled programs and
handlers, with timing, in a whole system of links, switches and disks.")
set(CPACK_PACKAGE_DIRECTORY "${PROJECT_BINARY_DIR}")
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION electronics)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Besides shared libraries, what a project from `weir new` needs.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "gcc-riscv64-unknown-elf, picolibc-riscv64-unknown-elf, gcc-riscv64-linux-gnu, \
libc6-dev-riscv64-cross, ${WEIR_GUEST_LIBSTDCXX}, cmake (>= 3.22), make")
# For MPI in C++ and Fortran, and for sweeps and reports.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "g++-riscv64-linux-gnu, gfortran-riscv64-linux-gnu, python3 (>= 3.11), python3-venv, ca-certificates")
# For plugins, Verilog, an sc_main of one's own, and debugging.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS
  "g++, pkg-config, libsystemc-dev, libfmt-dev, verilator, libdw-dev, libfdt-dev, libpcap-dev, libslirp-dev, libyaml-cpp-dev, nettle-dev, gdb-multiarch")

include(CPack)
