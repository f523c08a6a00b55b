from pathlib import Path

import pytest
from support.bare_metal import ENGINES, XLENS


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
