"""What a chart shows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Look:
    title: str
    kind: str
    format: str
    x_label: str
    x_scale: str


@dataclass(frozen=True)
class Plot:
    panel: Look
    x: Sequence[float | str]
    series: Mapping[str, list[float]]
    x_names: Sequence[str] = ()  # for the ticks of a numeric axis
    y_reach: float = 0  # a value that the y axis takes in, whatever the series
