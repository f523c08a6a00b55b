"""Measurements as text."""

import csv
import io
import itertools
from collections.abc import Iterable
from decimal import Decimal

from weir.measure import Measurement


def plain(number: float) -> str:
    """With no exponent and no trailing zeros."""
    return format(Decimal(f"{number + 0.0:.12g}"), "f")


def ours(measurement: Measurement) -> str:
    """Three digits, or more if rounding would carry it across the edge of its band."""
    claim, value = measurement.claim, measurement.ours
    if value.is_integer():
        return plain(value)
    texts = (f"{value:.{places}f}" for places in itertools.count(max(0, 2 - Decimal(str(value)).adjusted())))
    return next(text for text in texts if (claim.low <= float(text) <= claim.high) == measurement.holds)


def band(measurement: Measurement) -> str:
    claim = measurement.claim
    return plain(claim.low) if claim.low == claim.high else f"{plain(claim.low)} to {plain(claim.high)}"


def claims_csv(measurements: Iterable[Measurement]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["id", "paper", "ours", "low", "high", "holds", "fitted"])
    for measurement in measurements:
        claim = measurement.claim
        numbers = map(plain, [claim.paper, measurement.ours, claim.low, claim.high])
        writer.writerow([claim.id, *numbers, str(measurement.holds).lower(), str(bool(claim.fitted)).lower()])
    return text.getvalue()


def summary(measurements: list[Measurement]) -> str:
    width = max((len(measurement.claim.id) for measurement in measurements), default=0)
    lines = [f"{'claim':<{width}}{'paper':>8}{'ours':>10}  band"]
    for each in measurements:
        remarks = ("" if each.holds else "MISS ") + ("fitted" if each.claim.fitted else "")
        line = f"{each.claim.id:<{width}}{plain(each.claim.paper):>8}{ours(each):>10}  {band(each):<16}{remarks}"
        lines.append(line.rstrip())
    lines.append(f"\n{sum(each.holds for each in measurements)} of {len(measurements)} claims hold.")
    return "\n".join(lines)
