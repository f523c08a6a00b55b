"""Fixtures for every pytest suite."""

import os
from pathlib import Path

import pytest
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
