"""Builds bare-metal programs, and runs them on `weir exec` and on QEMU."""

import re
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

ENGINES = ("interpreter", "translator", "eager_translator")
TIMINGS = ("none", "embedded", "host")
XLENS = (32, 64)

AT_START_OF_RAM = "-Wl,-N,-Ttext=0x80000000"
PICOLIBC = (
    "--specs=picolibc.specs",
    "--oslib=semihost",
    "--crt0=semihost",
    "-Wl,--defsym=__flash=0x80000000,--defsym=__flash_size=0x200000",
    "-Wl,--defsym=__ram=0x80200000,--defsym=__ram_size=0x4000000,--defsym=__stack_size=0x100000",
)


@dataclass(frozen=True)
class Elf:
    path: Path
    xlen: int


def build(output: Path, xlen: int, extensions: str, *arguments: str | Path) -> Elf:
    """`extensions` follows `rv32` or `rv64` in -march, and `arguments` are the sources and any other flags."""
    hard_float = "d" in extensions.split("_")[0]
    abi = ("lp64" if xlen == 64 else "ilp32") + ("d" if hard_float else "")
    target = [f"-march=rv{xlen}{extensions}", f"-mabi={abi}", "-mcmodel=medany"]
    flags = ["-O2", "-g", "-Wall", "-Wextra", "-Werror"]
    subprocess.run(["riscv64-unknown-elf-gcc", *target, *flags, *arguments, "-o", output], check=True)
    return Elf(output, xlen)


def build_freestanding(
    output: Path, xlen: int, *sources: str | Path, extensions: str, layout: str = AT_START_OF_RAM
) -> Elf:
    """With no C library. The first source must begin with the entry point, since QEMU starts at the start of RAM."""
    # No start-up code sets gp, so nothing may be relaxed.
    flags = ["-nostdlib", "-ffreestanding", "-mno-relax", "-fno-reorder-functions", "-Wl,--no-warn-rwx-segments"]
    return build(output, xlen, f"{extensions}_zicsr_zifencei", *flags, layout, *sources)


def weir_command(
    weir: Path,
    elf: Elf,
    *arguments: str,
    timing: str = "none",
    settings: Mapping[str, object] | None = None,
    out: Path | None = None,
) -> list[str]:
    options = [word for key, value in (settings or {}).items() for word in ("--set", f"{key}={value}")]
    if out is not None:
        options += ["--out", str(out)]
    return [str(weir), "exec", "--timing", timing, *options, str(elf.path), *arguments]


@cache
def _extensions_left_out() -> list[str]:
    """A later QEMU has more of them, and an earlier one refuses their names."""
    version = re.findall(r"\d+", subprocess.check_output(["qemu-system-riscv64", "--version"], text=True))
    later = ["zfa", "zicbom", "zicboz", "svadu"] if int(version[0]) >= 9 else []
    return ["h", *later]


def qemu_command(elf: Elf, harts: int = 1, *, supervisor: bool = False, serial: bool = False) -> list[str]:
    """QEMU's `virt` machine, cut down to the modes and extensions that Weir has, with its console on stdout."""
    left_out = _extensions_left_out() + ([] if supervisor else ["s", "mmu", "sstc"])
    console = (
        ["-serial", "chardev:console", "-semihosting"]
        if serial
        else ["-semihosting-config", "enable=on,chardev=console"]
    )
    return [
        f"qemu-system-riscv{elf.xlen}",
        *("-machine", "virt", "-smp", str(harts), "-bios", "none", "-nodefaults", "-display", "none"),
        *("-cpu", ",".join([f"rv{elf.xlen}", "zkn=true", *(f"{name}=false" for name in left_out)])),
        *("-chardev", "stdio,id=console", *console),
        *("-kernel", str(elf.path)),
    ]


def run(command: Sequence[str], stdin: bytes = b"", cwd: Path | None = None) -> subprocess.CompletedProcess[bytes]:
    return subprocess.run(command, input=stdin, cwd=cwd, capture_output=True, timeout=120, check=False)


def output_of(command: Sequence[str], stdin: bytes = b"", cwd: Path | None = None) -> bytes:
    """The standard output of a command that must succeed."""
    result = run(command, stdin, cwd)
    if result.returncode != 0:
        printed = (result.stdout[-500:] + result.stderr).decode(errors="replace")
        raise RuntimeError(f"{' '.join(command)}\nexited with {result.returncode}:\n{printed}")
    return result.stdout
