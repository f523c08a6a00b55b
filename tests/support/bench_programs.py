"""The C programs of tests/bench, which the benchmarks of a core's speed and of its timing both run."""

from pathlib import Path

FOLDER = Path(__file__).resolve().parents[1] / "bench"
MIX_KERNELS = ("search", "md5", "crc32", "hash", "list", "sort")

# With these, each takes a few million cycles, which RTL can afford. Most still miss a 16 KiB cache.
_SHRINK = {
    "search": 5,
    "md5": 4,
    "crc32": 5,
    "hash": 5,
    "list": 4,
    "sort": 4,
    "bytecode": 3,
    "floating": 6,
    "library": 5,
    "large_code": 5,
    "arithmetic": 4,
}
SHORT_PROGRAMS = tuple(_SHRINK)


def source_of(name: str, scale: int) -> list[str]:
    """The compiler's arguments."""
    if name in MIX_KERNELS:
        return [str(FOLDER / "mix.c"), f"-DKERNEL={MIX_KERNELS.index(name) + 1}", f"-DSCALE={scale}"]
    return [str(FOLDER / f"{name}.c"), f"-DSCALE={scale}"]


def short_source_of(name: str) -> list[str]:
    return [*source_of(name, 1), f"-DSHRINK={_SHRINK[name]}"]
