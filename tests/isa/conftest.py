from collections.abc import Callable, Sequence
from pathlib import Path

import pytest
from support.bare_metal import AT_START_OF_RAM, ENGINES, XLENS, Elf, build_freestanding


@pytest.fixture(params=XLENS, ids=lambda xlen: f"rv{xlen}", scope="session")
def xlen(request: pytest.FixtureRequest) -> int:
    return int(request.param)


@pytest.fixture(params=ENGINES)
def engine(request: pytest.FixtureRequest) -> dict[str, object]:
    """The setting that picks each engine in turn."""
    return {"sim.engine": request.param}


@pytest.fixture(scope="session")
def programs() -> Path:
    return Path(__file__).with_name("programs")


@pytest.fixture
def harnessed(programs: Path, tmp_path: Path, xlen: int) -> Callable[..., Elf]:
    """Builds one of the programs with the harness."""

    def build_program(
        name: str, extensions: str = "imac_zbb_zawrs", layout: str = AT_START_OF_RAM, flags: Sequence[str] = ()
    ) -> Elf:
        sources = [programs / file for file in ("start.S", "harness.c", f"{name}.c")]
        return build_freestanding(
            tmp_path / f"{name}.elf", xlen, *flags, *sources, extensions=extensions, layout=layout
        )

    return build_program
