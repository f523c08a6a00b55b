"""Fixtures for every pytest suite."""

import os
from pathlib import Path

import pytest
from support.linux import Linux
from support.mistakes import Mistakes
from support.simulator import Weir

ROOT = Path(__file__).resolve().parent.parent


@pytest.fixture(scope="session")
def build_dir() -> Path:
    return Path(os.environ.get("WEIR_BUILD", ROOT / "build")).resolve()


@pytest.fixture(scope="session")
def weir_program(build_dir: Path) -> Path:
    program = build_dir / "bin" / "weir"
    assert program.is_file(), f"{program} is missing: build it, or point WEIR_BUILD at a build folder"
    return program


@pytest.fixture
def weir(weir_program: Path, tmp_path: Path) -> Weir:
    return Weir(weir_program, tmp_path)


@pytest.fixture
def guests(build_dir: Path) -> Path:
    return build_dir / "tests" / "guests"


@pytest.fixture
def trials(weir: Weir, guests: Path) -> Path:
    """A system that runs the trial of tests/system/guests which `host0.args` names, on 20 KB of text."""
    return weir.write(
        "trials.yaml",
        f"""
extend: parts/one_switch
params:
  input: {{type: path}}
nodes:
  host0: {{program: "{guests}/trials_host.elf"}}
  switch0: {{handlers: ["{guests}/trials_handler.elf", "{guests}/second_handler.elf"]}}
workloads:
  input: {{model: text, size: 20 KB, path: $input}}
""",
    )


@pytest.fixture
def linux(weir: Weir, guests: Path) -> Linux:
    return Linux(weir, guests)


@pytest.fixture
def mistakes(weir: Weir, tmp_path_factory: pytest.TempPathFactory) -> Mistakes:
    return Mistakes(weir, tmp_path_factory)
