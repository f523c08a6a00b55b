"""Builds the RTL of open cores with Verilator, and runs one binary on such a core and on Weir's preset for it."""

import importlib
import subprocess
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from support.bare_metal import Elf, build, output_of, weir_command

BOARDS = Path(__file__).resolve().parents[1] / "open_cores"


def _cv32e40p_sources(folder: Path) -> list[str | Path]:
    rtl = folder / "rtl"
    unlike_their_modules = [rtl / "cv32e40p_register_file_ff.sv", folder / "bhv/cv32e40p_sim_clock_gate.sv"]
    packages = sorted(rtl.glob("include/*_pkg.sv"))
    return ["-Wno-BLKANDNBLK", "-y", rtl, *packages, *unlike_their_modules, rtl / "cv32e40p_core.sv"]


def _rocket_sources(folder: Path) -> list[str | Path]:
    stem = folder / "generated-src/freechips.rocketchip.system.LitexFullConfig"
    return ["-DSYNTHESIS", "-y", folder / "vsrc", f"{stem}.v", f"{stem}.behav_srams.v"]


@dataclass(frozen=True)
class Comparison:
    rtl_cycles: int
    weir_cycles: int

    @property
    def error(self) -> float:
        return self.weir_cycles / self.rtl_cycles - 1


@dataclass(frozen=True)
class OpenCore:
    name: str
    top: str
    sources: Callable[[Path], list[str | Path]]
    xlen: int
    extensions: str
    median_error: float = 0.03
    worst_error: float = 0.10
    ram: int = 0x80000000
    flags: Sequence[str] = ()

    def verilate(self, folder: Path) -> Path:
        """The simulator of the core on its board. Verilator builds it again only if something has changed."""
        package = importlib.import_module(f"pythondata_cpu_{self.name}")
        folder.mkdir(parents=True, exist_ok=True)
        quiet = ["-Wno-fatal", "-Wno-lint", "-Wno-style"]
        fast = ["-O3", "--x-assign", "fast", "--x-initial", "fast", "--no-timing", "-MAKEFLAGS", "OPT_FAST=-O1"]
        command = ["verilator", "--cc", "--exe", "--build", "-j", "0", "--prefix", "Vcore", *quiet, *fast]
        design: list[str | Path] = ["--top-module", self.top, *self.sources(Path(package.data_location))]
        board = ["-CFLAGS", f"-std=c++20 -DRAM_BASE={self.ram:#x}", str(BOARDS / f"{self.name}.cpp")]
        built = subprocess.run(
            [*command, "--Mdir", folder, *design, *board], capture_output=True, text=True, check=False
        )
        if built.returncode != 0:
            raise RuntimeError(f"Verilator could not build {self.name}:\n{built.stderr[-2000:]}")
        return folder / "Vcore"

    def compile(self, output: Path, *arguments: str | Path) -> Elf:
        """`arguments` are a C program's sources and flags. What its main() takes is what counts."""
        code = f"-Wl,--defsym=__flash={self.ram:#x},--defsym=__flash_size=0x200000"
        data = f"-Wl,--defsym=__ram={self.ram + 0x200000:#x},--defsym=__ram_size=0x4000000"
        harness = ["--specs=picolibc.specs", "-Wl,--wrap=main", code, data, "-Wl,--defsym=__stack_size=0x100000"]
        return build(output, self.xlen, self.extensions, *harness, *self.flags, *arguments, BOARDS / "measure.c")

    def compare(self, simulator: Path, weir: Path, elf: Elf) -> Comparison:
        image = elf.path.with_suffix(".bin")
        subprocess.run(["riscv64-unknown-elf-objcopy", "-O", "binary", elf.path, image], check=True)
        ours = output_of(weir_command(weir, elf, timing=self.name, settings={"memory.base": hex(self.ram)})).rstrip(
            b"\0"
        )
        theirs = subprocess.run([simulator, image], stdout=subprocess.PIPE, timeout=3600, check=True).stdout
        (our_output, our_cycles), (their_output, their_cycles) = (each.rsplit(b"cycles ", 1) for each in (ours, theirs))
        if our_output != their_output:
            raise RuntimeError(f"{elf.path.name} printed {our_output!r} on Weir, and {their_output!r} on {self.name}")
        return Comparison(int(their_cycles), int(our_cycles))


OPEN_CORES = {
    core.name: core
    for core in (
        OpenCore(
            "cv32e40p", "cv32e40p_core", _cv32e40p_sources, 32, "imc", 0.01, 0.03, flags=["-DCOUNTERS_START_STOPPED"]
        ),
        # It takes the upper half of its addresses for devices, and caches none of that.
        OpenCore("vexriscv", "VexRiscv", lambda folder: [folder / "VexRiscv_Full.v"], 32, "im", ram=0x40000000),
        OpenCore("rocket", "ExampleRocketSystem", _rocket_sources, 64, "imafdc"),
    )
}
