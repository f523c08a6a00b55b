"""Makes MPI's headers, entry points and Fortran bindings from the statements of its calls and constants.

Usage: generate.py STATEMENTS OUT INCLUDE. What programs include goes into the last folder, and the rest into OUT.
"""

import sys
from pathlib import Path

import c_binding
import fortran_binding
import fortran_declarations
from statements import read_calls, read_constants

NOTICE = "Made from firmware/mpi/interface by toolchain/mpi_bindings."


def write(path: Path, lines: list[str]) -> None:
    """Leaves a file alone if it would not change, so that nothing is rebuilt."""
    is_fortran = path.name in ("mpif.h", "mpi.f90")
    text = "\n".join([f"! {NOTICE}" if is_fortran else f"/* {NOTICE} */", *lines, ""])
    if not path.exists() or path.read_text() != text:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)


def main(statements: Path, out: Path, include: Path) -> None:
    constants = read_constants(statements / "constants.txt")
    sections = read_calls(statements / "calls.txt")
    calls = [call for section in sections.values() for call in section]
    write(include / "weir/mpi_calls.h", c_binding.public_header(constants, calls))
    write(include / "mpif.h", fortran_declarations.include_file(constants, calls))
    write(out / "include/weir/mpi_library.h", c_binding.library_header(constants, calls))
    write(out / "mpi.f90", fortran_declarations.module_source(constants, calls))
    # A source for each section, so that a program's link reads only those that it needs.
    sources = {"handles.c": c_binding.handle_source(constants)}
    for name, section in sections.items():
        sources[f"{name}_entries.c"] = c_binding.entry_source(section)
        sources[f"{name}_fortran.c"] = fortran_binding.binding_source(section)
    for name, lines in sources.items():
        write(out / name, lines)
    print(";".join(str(out / name) for name in sources), end="")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
