"""Make, CMake and autoconf, with the one-word wrappers on the PATH."""

import os
import subprocess

import pytest

PROGRAMS = {
    "sum.c": """#include <mpi.h>
#include <math.h>
#include <stdio.h>
int main(void) {
  int rank, sum = 0;
  MPI_Init(0, 0);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
#pragma omp parallel reduction(+ : sum) num_threads(2)
  sum += lround(exp2(rank));
  MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  if (rank == 0) printf("%d\\n", sum);
  return MPI_Finalize();
}
""",
    "joined.cc": """#include <iostream>
#include <mpi.h>
#include <string>
int main() {
  int rank;
  MPI_Init(nullptr, nullptr);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  std::string all(3, ' ');
  const char mine = char('a' + rank);
  MPI_Gather(&mine, 1, MPI_CHAR, &all[0], 1, MPI_CHAR, 0, MPI_COMM_WORLD);
  if (rank == 0) std::cout << all << '\\n';
  return MPI_Finalize();
}
""",
    "largest.f90": """program largest
  use mpi
  integer :: rank, most, error
  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  call MPI_Reduce(rank, most, 1, MPI_INTEGER, MPI_MAX, 0, MPI_COMM_WORLD, error)
  if (rank == 0) print '(i0)', most
  call MPI_Finalize(error)
end program
""",
}

RULES = """all: sum joined largest
sum: LDLIBS += -lm
largest: largest.f90
\t$(FC) $(FCFLAGS) $< -o $@
"""

CMAKE_LISTS = """cmake_minimum_required(VERSION 3.22)
project(three C CXX Fortran)
find_package(MPI 3.1 REQUIRED)
find_package(OpenMP REQUIRED)
find_package(Threads REQUIRED)
add_executable(sum sum.c)
target_link_libraries(sum MPI::MPI_C OpenMP::OpenMP_C m)
add_executable(joined joined.cc)
target_link_libraries(joined MPI::MPI_CXX Threads::Threads)
add_executable(largest largest.f90)
target_link_libraries(largest MPI::MPI_Fortran)
"""

CONFIGURE_AC = """AC_INIT([three], [1])
AC_PROG_CC
AC_PROG_CXX
AC_PROG_FC
AC_OPENMP
AC_CHECK_HEADER([mpi.h], [], [AC_MSG_ERROR([no header])])
AC_SEARCH_LIBS([MPI_Init], [mpi], [], [AC_MSG_ERROR([no library])])
AC_CHECK_FUNC([MPI_No_such_call], [AC_MSG_ERROR([anything links])])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
"""

WRAPPERS = "CC=weir-mpicc CXX=weir-mpicxx FC=weir-mpifort"
BUILDS = {
    "make": f"make -f rules.mk {WRAPPERS} CFLAGS='-O3 -march=native -mavx2 -fopenmp' CXXFLAGS='-Wall -Werror'",
    "cmake": f"{WRAPPERS} cmake . && cmake --build .",
    "cmake, cross": "CC=riscv64-linux-gnu-gcc CXX=riscv64-linux-gnu-g++ FC=weir-mpifort LDFLAGS=-static cmake ."
    " -DOpenMP_gomp_LIBRARY=$(weir-mpicc -print-file-name=libgomp.a)"
    " -DOpenMP_atomic_LIBRARY=$(weir-mpicc -print-file-name=libatomic.a)"
    " -DMPI_C_COMPILER=weir-mpicc -DMPI_CXX_COMPILER=weir-mpicxx && cmake --build .",
    "autoconf": f"autoconf && ./configure --host=riscv64-linux-gnu {WRAPPERS} && make",
}


@pytest.mark.parametrize("tool", BUILDS)
def test_a_usual_build_makes_programs_that_run(weir, tool):
    variables = "CC = @CC@\nCXX = @CXX@\nFC = @FC@\nCFLAGS = @CFLAGS@ @OPENMP_CFLAGS@\nLDLIBS = @LIBS@\n"
    files = {"rules.mk": RULES, "CMakeLists.txt": CMAKE_LISTS, "configure.ac": CONFIGURE_AC}
    for name, text in {**PROGRAMS, **files, "Makefile.in": variables + RULES}.items():
        weir.write(name, text)

    def shell(command):
        environment = {**os.environ, "PATH": f"{weir.program.parent}:{os.environ['PATH']}"}
        done = subprocess.run(command, shell=True, cwd=weir.folder, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    shell(BUILDS[tool])
    assert shell("for each in sum joined largest; do weir-mpirun -np 3 ./$each; done").split() == ["14", "abc", "2"]
