"""A sweep's metrics against each of its keys."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from weir.plots import Look, Plot
from weir.quantities import magnitude, unit_for

_MOST_KEYS = 3
_MOST_METRICS = 9
_MOST_LINES = 12
_LONGEST_NAME = 48
_LOGARITHMIC_FROM = 8  # the ratio of an axis's ends

Sample = tuple[Mapping[str, str], Mapping[str, float | None]]  # a point's values and its metrics


@dataclass(frozen=True)
class Curves:
    key: str
    plots: list[Plot]
    lines_left_out: int


def _short(text: str, most: int = _LONGEST_NAME) -> str:
    text = "".join(character if character.isprintable() else " " for character in text)
    return text if len(text) <= most else f"{text[: most // 2 - 1]}…{text[-most // 2 :]}"


def _places(values: Sequence[str]) -> dict[str, float] | None:
    """Each value's place on a numeric axis, from left to right, if they all have one."""
    places = {value: place for value in values if (place := magnitude(value)) is not None}
    return dict(sorted(places.items(), key=lambda item: item[1])) if len(places) == len(values) else None


def _is_logarithmic(places: list[float]) -> bool:
    """If that spreads the points more evenly, as it does 1, 2, 4, 8."""
    if len(places) < 3 or places[0] <= 0 or places[-1] < _LOGARITHMIC_FROM * places[0]:
        return False
    middle = places[(len(places) - 1) // 2]
    return abs(middle - math.sqrt(places[0] * places[-1])) < abs(middle - (places[0] + places[-1]) / 2)


def _metrics_to_draw(samples: Sequence[Sample]) -> list[str]:
    """Time, and whatever else changes; applications' own before the simulator's."""
    names = {name for _, metrics in samples for name in metrics}
    changing = [name for name in names if name == "time_ns" or len({each.get(name) for _, each in samples}) > 1]
    last = ("host_utilization", "host_io_bytes", "instructions")
    return sorted(changing, key=lambda name: (name != "time_ns", name in last and last.index(name) + 1, name))


def _against(key: str, axes: Mapping[str, list[str]], samples: Sequence[Sample]) -> Curves:
    places = _places(axes[key])
    names = list(places or axes[key])
    others = [other for other in axes if other != key and len(axes[other]) > 1]
    lines: dict[tuple[str, ...], dict[str, Mapping[str, float | None]]] = {}
    for values, metrics in samples:
        lines.setdefault(tuple(f"{other}={values[other]}" for other in others), {})[values[key]] = metrics
    drawn: dict[str, dict[str, Mapping[str, float | None]]] = {}
    for parts, line in list(lines.items())[:_MOST_LINES]:
        label = ", ".join(map(_short, parts))
        drawn[f"{label} ({len(drawn) + 1})" if label in drawn else label] = line

    def plot(metric: str) -> Plot:
        found = {label: [line.get(name, {}).get(metric) for name in names] for label, line in drawn.items()}
        largest = max((abs(value) for values in found.values() for value in values if value is not None), default=0)
        unit, size = unit_for(metric, largest)
        series = {label: [math.nan if each is None else each / size for each in found[label]] for label in found}
        stem = metric.removesuffix("_ns").removesuffix("_per_s" if "/" in unit else "").removesuffix("_bytes")
        look = Look(
            title=_short(f"{stem}, {unit}" if unit else metric),
            kind="lines" if places else "bars",
            format="percent" if metric.endswith("utilization") else "number",
            x_label=_short(key),
            x_scale="log" if places and _is_logarithmic(list(places.values())) else "linear",
        )
        ticks = [_short(name, 20) for name in names]
        return Plot(look, list(places.values()), series, ticks) if places else Plot(look, ticks, series)

    return Curves(key, [plot(metric) for metric in _metrics_to_draw(samples)[:_MOST_METRICS]], len(lines) - len(drawn))


def curves_of(samples: Sequence[Sample]) -> list[Curves]:
    """`samples` are the points that succeeded. Keys with numbers make the axes, or else the one with most values."""
    if not samples:
        return []
    axes = {key: list(dict.fromkeys(values[key] for values, _ in samples)) for key in samples[0][0]}
    longest_first = sorted(axes, key=lambda key: -len(axes[key]))
    numeric = [key for key in longest_first if len(axes[key]) > 1 and _places(axes[key])]
    return [_against(key, axes, samples) for key in numeric[:_MOST_KEYS] or longest_first[:1]]
