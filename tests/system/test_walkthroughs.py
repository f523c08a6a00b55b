"""The manual's walks through a task work as written, against an installed Weir."""

import sys

import pytest
from support.projects import must
from support.walkthrough import follow


@pytest.mark.parametrize("page", ["tutorial.md", "architect.md", "nic.md"])
def test_the_page_can_be_followed(page, build_dir, tmp_path, monkeypatch):
    prefix = tmp_path / "prefix"
    must("cmake", "--install", build_dir, "--prefix", prefix)
    monkeypatch.setenv("WEIR_PYTHON", sys.executable)
    (tmp_path / "work").mkdir()
    follow(page, tmp_path / "work", prefix)
