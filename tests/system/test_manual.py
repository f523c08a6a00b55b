"""The examples in docs/ work as written."""

import re
from pathlib import Path

TESTS = Path(__file__).parent


def examples(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (TESTS.parents[1] / "docs" / page).read_text(), re.DOTALL)


def test_the_system_files_run(weir):
    systems = examples("configuration.md", "yaml")
    assert len(systems) == 2
    for system in systems:
        weir.run(weir.write("example.yaml", system)).ok()


def test_the_first_handler_counts_lines(weir, guests):
    sources = [(TESTS / "guests" / f"lines_{part}.c").read_text() for part in ("handler", "host")]
    assert examples("handlers.md", "c") == sources
    (system,) = examples("handlers.md", "yaml")
    weir.write("lines.yaml", system.replace("weir:images", str(guests)))
    assert weir.run("lines.yaml", input=weir.write("text", "a line\n" * 1234)).ok().stdout == "1234 lines\n"


def test_every_link_leads_somewhere():
    root = TESTS.parents[1]
    for page in [root / "README.md", *(root / "docs").rglob("*.md")]:
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"
