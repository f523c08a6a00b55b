"""The report of `weir reproduce`: one HTML file that needs nothing else."""

import base64

import jinja2

from weir import charts, tables
from weir.measure import Findings, Measurement, Plot
from weir.papers import KINDS
from weir.scope import Variant

_PAGE_INCHES = 10.5


def _image(plot: Plot, panels: int) -> str:
    svg = charts.draw(plot, _PAGE_INCHES / min(panels, 3))
    return "data:image/svg+xml;base64," + base64.b64encode(svg).decode()


def _gauge(measurement: Measurement) -> dict[str, float]:
    """Places from 0 to 100, on a scale whose middle half is the band."""
    claim = measurement.claim
    span = claim.high - claim.low or abs(claim.high) or 1
    middle = (claim.low + claim.high) / 2
    marks = {"low": claim.low, "high": claim.high, "paper": claim.paper, "ours": measurement.ours}
    return {name: round(min(max(50 + 50 * (value - middle) / span, 4), 96), 1) for name, value in marks.items()}


def render(findings: list[Findings], variant: Variant) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("weir"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        plain=tables.plain, ours=tables.ours, band=tables.band, gauge=_gauge, image=_image, shown=charts.shown
    )
    return environment.get_template("reproduce.html").render(papers=findings, variant=variant, kinds=KINDS)
