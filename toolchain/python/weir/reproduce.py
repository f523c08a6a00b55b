"""`weir reproduce`: measures the papers' claims, and writes claims.csv and report.html."""

import os
import sys
from collections.abc import Collection
from pathlib import Path

from weir import tables
from weir.errors import InputError, WeirError, suggest
from weir.files import prepare_folder, write_atomically
from weir.measure import Findings, Study
from weir.papers import Paper
from weir.scope import Variant


def choose(papers: list[Paper], name: str | None, only: Collection[str]) -> list[Paper]:
    """The papers that have something to measure."""
    if name is not None:
        known = [paper.id for paper in papers]
        if name not in known:
            raise InputError(f"there is no paper '{name}'{suggest(name, known)}")
        papers = [paper for paper in papers if paper.id == name]
    if not papers:
        raise InputError("no experiments are installed beside the program")
    ids = [claim.id for paper in papers for claim in paper.claims]
    for wanted in only:
        if wanted not in ids:
            raise InputError(f"there is no claim '{wanted}'{f' in {name}' if name else ''}{suggest(wanted, ids)}")
    return [paper for paper in papers if not only or any(claim.id in only for claim in paper.claims)]


def carry_out(
    program: Path, studies: list[Study], jobs: int | None = None, partial: Path | None = None
) -> list[Findings]:
    """If it is cut short, the claims that could be measured by then go to the file `partial`."""
    # Slow to import, and bad usage should be told at once.
    from weir.cluster import open_cluster
    from weir.simulator import Simulator

    with open_cluster(jobs) as cluster:
        simulator = Simulator(cluster, program)
        try:
            return [study.carry_out(simulator) for study in studies]
        except (KeyboardInterrupt, WeirError):
            if partial and (so_far := [each for study in studies for each in study.measured_so_far(simulator)]):
                write_atomically(partial, tables.claims_csv(so_far))
                print(f"Wrote the claims measured so far to {partial}", file=sys.stderr)
            raise


def _spare_inputs(studies: list[Study], out: Path) -> None:
    outputs = {os.path.realpath(out / name) for name in ("claims.csv", "claims.partial.csv", "report.html")}
    for name in sorted(name for study in studies for name in study.named_files()):
        if os.path.isfile(name) and os.path.realpath(name) in outputs:
            raise InputError(f"'{name}' is an input, and the results would replace it; choose another --out")


def reproduce(
    program: Path, papers: list[Paper], out: Path, variant: Variant, only: Collection[str], jobs: int | None
) -> None:
    studies = [Study(paper, variant, only) for paper in papers]
    _spare_inputs(studies, out)
    prepare_folder(out)
    from weir import report  # before the runs, in case matplotlib is missing

    partial = out / "claims.partial.csv"
    findings = carry_out(program, studies, jobs, partial)
    measurements = [measurement for found in findings for measurement in found.measurements]
    write_atomically(out / "report.html", report.render(findings, variant))
    write_atomically(out / "claims.csv", tables.claims_csv(measurements))
    partial.unlink(missing_ok=True)
    print(f"\n{tables.summary(measurements)}\nWrote claims.csv, report.html to {out}", file=sys.stderr)
