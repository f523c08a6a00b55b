"""Keeps what is committed in step with the models: the quick baseline, docs/validation*.md and docs/models.md."""

import argparse
import re
import subprocess
import sys
import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from weir import tables
from weir.errors import InputError, RunError, WeirError
from weir.files import write_atomically
from weir.measure import Findings, Study
from weir.papers import Paper, shipped_papers
from weir.reproduce import carry_out, choose
from weir.scope import Variant

BASELINE = Path("tests/system/quick_claims.csv")
PAGES = "docs/validation*.md"
REFERENCE = Path("docs/models.md")

# A parameter as `weir models NAME` prints it.
_DECLARATION = re.compile(r"^  (\S+) = (.*)  \[.*\]\n      .*? \((assumed|measured|fitted): (.*)\)$", re.MULTILINE)


@dataclass(frozen=True)
class _Parameter:
    name: str
    default: str
    origin: str
    note: str


def _table(head: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [head, ["---"] * len(head), *rows]
    return "".join("| " + " | ".join(cell.replace("|", r"\|") for cell in line) + " |\n" for line in lines)


def _wrapped(text: str) -> str:
    return textwrap.fill(text, 120, break_long_words=False, break_on_hyphens=False)


def _listing(program: Path, argument: str) -> str:
    """Settings may follow the name."""
    name, *settings = argument.split()
    command = [str(program), "models", name, *(f"--set={setting}" for setting in settings)]
    listing = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
    if listing.returncode != 0:
        raise RunError(listing.stderr.strip())
    return listing.stdout


def _declared(program: Path, model: str) -> Iterator[_Parameter]:
    """Numbered blocks are alike, so the first stands for all."""
    for name, default, origin, note in _DECLARATION.findall(_listing(program, model)):
        if not re.search(r"(^|\.)[a-z]{2,}[1-9]\d*\.", name):
            yield _Parameter(name, default, origin, note)


def parameter_table(program: Path, paper: Paper) -> str:
    """Those that are not merely assumed come first. Those of one model that share a reason share a row."""
    rows: dict[tuple[str, str, str], list[str]] = {}
    for model in paper.models:
        for each in _declared(program, model):
            rows.setdefault((model.split()[0], each.origin, each.note), []).append(f"`{each.name}` = {each.default}")
    return _table(
        ["model", "default", "origin", "reason"],
        [
            [f"`{model}`", "<br>".join(defaults), origin, note]
            for (model, origin, note), defaults in sorted(rows.items(), key=lambda row: row[0][1] == "assumed")
        ],
    )


def claim_table(findings: Findings) -> str:
    def name(claim_id: str) -> str:
        return f"`{claim_id.removeprefix(findings.paper.id + '.')}`"

    measurements = findings.measurements
    table = _table(
        ["claim", "kind", "paper", "ours", "band", "holds", "basis"],
        [
            [
                name(each.claim.id),
                each.claim.kind,
                tables.plain(each.claim.paper),
                tables.ours(each),
                tables.band(each),
                "yes" if each.holds else "**no**",
                "fitted" if each.claim.fitted else "predicted",
            ]
            for each in measurements
        ],
    )
    misses = [each for each in measurements if not each.holds]
    causes = [f"**{name(each.claim.id)}.** {each.cause or 'No cause is on record.'}" for each in misses]
    prose = "".join(f"\n{_wrapped(text)}\n" for text in causes + findings.notes)
    return f"{len(measurements) - len(misses)} of {len(measurements)} claims hold.\n\n{table}{prose}"


def with_sections(page: str, sections: Mapping[str, str]) -> str:
    """Replaces what stands between `<!-- NAME -->` and `<!-- end -->`."""
    for name, text in sections.items():
        before, opening, rest = page.partition(f"<!-- {name} -->\n")
        _, closing, after = rest.partition("<!-- end -->\n")
        if not closing:
            raise InputError(f"a page of {PAGES} needs the lines '<!-- {name} -->' and '<!-- end -->'")
        page = before + opening + text + closing + after
    return page


def page_of(root: Path, paper: Paper) -> Path:
    """The one that has a place for the paper's claims."""
    opening = f"<!-- claims of {paper.id} -->"
    for page in sorted(root.glob(PAGES)):
        if opening in page.read_text(encoding="utf-8"):
            return page
    raise InputError(f"a page of {PAGES} needs the line '{opening}'")


def _rewrite(root: Path, paper: Paper, section: str, text: str) -> None:
    page = page_of(root, paper)
    write_atomically(page, with_sections(page.read_text(encoding="utf-8"), {f"{section} of {paper.id}": text}))


def with_rows(baseline: str, fresh: str, order: Sequence[str]) -> str:
    """Replaces the rows of the papers in `fresh`, and keeps those of the others. `order` is that of the papers."""

    def paper_of(row: str) -> str:
        return row.partition(".")[0]

    head, *rows = fresh.splitlines(keepends=True)
    renewed = set(map(paper_of, rows))
    rows += [row for row in baseline.splitlines(keepends=True)[1:] if paper_of(row) not in renewed]
    return head + "".join(row for paper in order for row in rows if paper_of(row) == paper)


def _update(program: Path, root: Path, parts: Sequence[str], only_paper: str | None) -> None:
    if "models" in parts:
        write_atomically(root / REFERENCE, _listing(program, "--markdown"))
    shipped = shipped_papers(program)
    papers = choose(shipped, only_paper, ())
    if "baseline" in parts:
        quick = carry_out(program, [Study(paper, Variant(quick=True)) for paper in papers])
        fresh = tables.claims_csv(each for found in quick for each in found.measurements)
        before = (root / BASELINE).read_text(encoding="utf-8") if only_paper else ""
        write_atomically(root / BASELINE, with_rows(before, fresh, [paper.id for paper in shipped]))
    if "parameters" in parts:
        for paper in papers:
            _rewrite(root, paper, "parameters", parameter_table(program, paper))
    if "claims" in parts:
        for found in carry_out(program, [Study(paper, Variant()) for paper in papers]):
            _rewrite(root, found.paper, "claims", claim_table(found))
            print(tables.summary(found.measurements), file=sys.stderr)


def main() -> int:
    parts = ["baseline", "parameters", "claims", "models"]
    parser = argparse.ArgumentParser(prog="toolchain/revalidate", description=__doc__)
    parser.add_argument("part", nargs="?", choices=parts, help="what to update; all by default")
    parser.add_argument("--paper", help="update this paper's rows and tables alone, such as active-nic")
    arguments = parser.parse_args()
    if arguments.paper:
        parts.remove("models")
    try:
        _update(
            Path("build/bin/weir").absolute(),
            Path.cwd(),
            [arguments.part] if arguments.part else parts,
            arguments.paper,
        )
    except WeirError as error:
        print(error, file=sys.stderr)
        return error.exit_code
    return 0


if __name__ == "__main__":
    sys.exit(main())
