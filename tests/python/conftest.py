import sys

import pytest


@pytest.fixture
def here(monkeypatch, tmp_path, weir_program):
    """The Python interface and the commands both use this build and this Python, in the test's own folder."""
    monkeypatch.setenv("WEIR_PROGRAM", str(weir_program))
    monkeypatch.setenv("WEIR_PYTHON", sys.executable)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def no_charts(monkeypatch):
    """Drawing would be most of the cost of a small sweep."""
    monkeypatch.setattr("weir.charts.draw", lambda plot, width: b"")
