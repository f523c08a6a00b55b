"""The report of `weir reproduce`: one HTML file that needs nothing else."""

from weir import charts, pages, tables
from weir.measure import Findings, Measurement
from weir.papers import KINDS
from weir.scope import Variant


def _gauge(measurement: Measurement) -> dict[str, float]:
    """Places from 0 to 100, on a scale whose middle half is the band."""
    claim = measurement.claim
    span = claim.high - claim.low or abs(claim.high) or 1
    middle = (claim.low + claim.high) / 2
    marks = {"low": claim.low, "high": claim.high, "paper": claim.paper, "ours": measurement.ours}
    return {name: round(min(max(50 + 50 * (value - middle) / span, 4), 96), 1) for name, value in marks.items()}


def render(findings: list[Findings], variant: Variant) -> str:
    filters = {"plain": tables.plain, "ours": tables.ours, "band": tables.band, "gauge": _gauge, "shown": charts.shown}
    return pages.render("reproduce.html", filters, papers=findings, variant=variant, kinds=KINDS)
