"""The manual's walks through a task work as written, against an installed Weir."""

import csv
import re
import sys

import pytest
from support.projects import must
from support.walkthrough import DOCS, follow


@pytest.fixture
def walk(build_dir, tmp_path, monkeypatch):
    """Follows a page, and gives the folder in which it did that."""

    def through(page):
        prefix, work = tmp_path / "prefix", tmp_path / "work"
        must("cmake", "--install", build_dir, "--prefix", prefix)
        monkeypatch.setenv("WEIR_PYTHON", sys.executable)
        work.mkdir()
        follow(page, work, prefix)
        return work

    return through


@pytest.mark.parametrize("page", ["tutorial.md", "architect.md", "nic.md"])
def test_the_page_can_be_followed(page, walk):
    walk(page)


def test_the_guide_to_collectives_shows_what_its_sweeps_give(walk):
    work = walk("collectives.md")
    tables = re.findall(
        r"^(?:\| `topology` )?\| `collectives` .*?\n\n", (DOCS / "collectives.md").read_text(), re.M | re.S
    )
    for table, sweep in zip(tables, ["sweep", "single"], strict=True):
        names, _, *rows = (re.findall(r"[\w.]+", line) for line in table.strip().splitlines())
        points = csv.DictReader((work / sweep / "sweep.csv").read_text().splitlines())
        for row, point in zip(rows, points, strict=True):
            for name, shown in zip(names, row, strict=True):
                # The times move a little with the compiler and the C library.
                is_close = shown.isdigit() and float(point[name]) == pytest.approx(int(shown), rel=0.2)
                assert is_close or point[name] == shown, f"{row} has {name} {point[name]}"
