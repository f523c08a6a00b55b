"""Runs clang-tidy on the files given, and skips what has passed before with the same content.

Nearly all of clang-tidy's time goes into the headers of SystemC and the standard library, so each folder of C++ is
checked as one translation unit. Guest code is checked a file at a time, for RISC-V.
"""

import hashlib
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from itertools import product
from pathlib import Path

TIDY = "clang-tidy-19"
INCLUDE_FOLDERS = ["models", "platform", "platform/include", "handlers", "tests"]
INCLUDE_FOLDERS += sorted(map(str, Path("firmware").glob("**/include")))
INCLUDE_FOLDERS += ["build/share/weir/include", "build/firmware/mpi/include"]  # for MPI's generated headers
INCLUDE_FLAGS = [f"-I{folder}" for folder in INCLUDE_FOLDERS]
CPP_FLAGS = ["-std=c++20", "-DSC_CPLUSPLUS=201703L", "-DSC_INCLUDE_DYNAMIC_PROCESSES", '-DWEIR_VERSION="0"']
CPP_FLAGS += ['-DWEIR_HEADERS_HASH="0"', '-DWEIR_SYSTEM_CALL_NAMES=""']
CPP_FLAGS += ["-isystem", "/usr/share/verilator/include"]
CACHES = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
PASSED = CACHES / "weir-tidy"


@dataclass(frozen=True)
class Unit:
    name: str
    sources: list[Path]
    flags: list[str]


@cache
def included_by(source: Path) -> list[Path]:
    found = []
    for name in re.findall(r'^\s*#\s*include\s*["<](.+)[">]', source.read_text(), re.MULTILINE):
        candidates = (Path(os.path.normpath(Path(folder, name))) for folder in [str(source.parent), *INCLUDE_FOLDERS])
        found += [path for path in candidates if path.is_file()][:1]
    return found


def with_includes(sources: list[Path]) -> set[Path]:
    seen: set[Path] = set()
    pending = list(sources)
    while pending:
        source = pending.pop()
        if source not in seen:
            seen.add(source)
            pending += included_by(source)
    return seen


@cache
def picolibc_headers() -> str:
    command = ["riscv64-unknown-elf-gcc", "--specs=picolibc.specs", "-xc", "-M", "-"]
    listed = subprocess.run(command, input="#include <stdio.h>", capture_output=True, text=True, check=True).stdout
    return str(next(Path(word).parent for word in listed.split() if word.endswith("/stdio.h")))


def is_guest_cpp(source: Path) -> bool:
    return source.suffix == ".cpp" and bool({"firmware", "templates", "guests"} & set(source.parts))


def guest_cpp_unit(source: Path) -> Unit:
    """The last step of the dry run has the folders of the C++ headers."""
    command = ["build/bin/weir", "cc", "--target", "host", "--clang", "-###", "-c", str(source)]
    step = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    folders = re.findall(r'"-(I|internal-isystem|idirafter)" "(.*?)"', step)
    flags = ["-std=gnu++20", "--target=riscv64", "-fno-exceptions", "-nostdinc"]
    return Unit(
        str(source), [source], flags + ["-" + kind.removeprefix("internal-") + folder for kind, folder in folders]
    )


def module_unit(source: Path) -> Unit:
    """With the kernel's headers, which `weir setup linux` gets."""
    built = (CACHES / "weir/linux/headers").resolve(strict=True)
    common = built.with_name(built.name.replace("riscv64", "common"))
    folders = [
        tree / folder / kind
        for kind in ("", "uapi")
        for tree, folder in product((common, built), ("arch/riscv/include", "arch/riscv/include/generated", "include"))
    ]
    flags = ["-std=gnu11", "--target=riscv64-linux-gnu", "-nostdinc", "-D__KERNEL__", "-DMODULE", "-w"]
    flags += ['-DKBUILD_MODNAME="weir"', f"-I{source.parent}/shim", f"-isystem{built}/include/generated/uapi"]
    flags += [f"-isystem{folder}" for folder in folders]
    flags += ["-include", "linux/kconfig.h", "-include", "linux/compiler_types.h"]
    return Unit(str(source), [source], flags)


def c_unit(source: Path) -> Unit:
    if source.with_name("Kbuild").exists():
        return module_unit(source)
    if "drivers" in source.parts:  # a test's native program around an application's code
        return Unit(str(source), [source], [f"-I{folder}" for folder in sorted(Path("handlers").glob("*/"))])
    headers = {path.name for path in with_includes([source])}
    is_process = source.stem.endswith("_process") or bool({"mpi.h", "process.h"} & headers)
    if is_process or "linux.h" in headers or {"process", "linux"} & set(source.parts):
        for_driver = ["-DWEIR_ON_LINUX"] if "linux/library" in str(source) else []
        return Unit(str(source), [source], ["-std=gnu11", "--target=riscv64-linux-gnu", *for_driver])
    is_bare = bool({"libc", "bare"} & set(source.parts))
    xlen = 64 if is_bare or {"host.h", "job.h"} & headers else 32
    flags = ["-std=gnu11", f"--target=riscv{xlen}", "-nostdlibinc", "-isystem", picolibc_headers()]
    flags += ["-Ifirmware/runtime/libc/include/weir/net"]
    if is_bare:
        flags += ["-Ifirmware/runtime/libc/include/weir/posix"]
    if "bench" in source.parts:
        flags += ["-isystem", "/usr/share/duktape", "-isystem", "/usr/include/stb"]
    return Unit(str(source), [source], flags)


def cpp_units(folder: Path) -> list[Unit]:
    if folder.name == "sc_main":  # Each source is a program.
        return [Unit(str(source), [source], CPP_FLAGS) for source in sorted(folder.glob("*.cpp"))]
    if folder.name == "open_cores":  # Each source includes a header that Verilator makes from an outside core's RTL.
        return [Unit(str(folder), sorted(folder.glob("*.hpp")), CPP_FLAGS)]
    precompiled = [Path("tests/support/catch.hpp")] if folder.is_relative_to("tests/unit") else []
    return [Unit(str(folder), precompiled + sorted(folder.glob("*.cpp")) + sorted(folder.glob("*.hpp")), CPP_FLAGS)]


def units_for(files: list[Path]) -> list[Unit]:
    folders = sorted({file.parent for file in files if file.suffix in (".cpp", ".hpp") and not is_guest_cpp(file)})
    units = [unit for folder in folders for unit in cpp_units(folder)]
    units += [guest_cpp_unit(file) for file in files if is_guest_cpp(file)]
    return units + [c_unit(file) for file in files if file.suffix == ".c"]


def fingerprint(unit: Unit, version: str) -> str:
    digest = hashlib.sha256(repr((version, unit)).encode())
    for path in [Path(".clang-tidy"), *sorted(with_includes(unit.sources))]:
        digest.update(path.read_bytes())
    return digest.hexdigest()


def passes(unit: Unit, version: str) -> bool:
    stamp = PASSED / fingerprint(unit, version)
    if stamp.exists():
        return True
    with tempfile.NamedTemporaryFile("w", suffix=".cpp") as joined:
        joined.writelines(f'#include "{source.resolve()}"\n' for source in unit.sources)
        joined.flush()
        main = unit.name if unit.name.endswith(".c") or is_guest_cpp(Path(unit.name)) else joined.name
        command = [TIDY, "--quiet", "--config-file=.clang-tidy", main, "--", *unit.flags, *INCLUDE_FLAGS]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        print(f"clang-tidy: {unit.name}\n{done.stdout or done.stderr}", flush=True)
        return False
    stamp.touch()
    return True


def main(files: list[Path]) -> int:
    version = subprocess.run([TIDY, "--version"], capture_output=True, text=True, check=True).stdout
    PASSED.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(lambda unit: passes(unit, version), units_for(files)))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main([Path(arg) for arg in sys.argv[1:]]))
