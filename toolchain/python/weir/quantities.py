"""Numbers with units, read for the axes of charts and written for people."""

import math
import re

_PREFIXES = {"": 1, "k": 1e3, "m": 1e6, "g": 1e9, "t": 1e12, "ki": 2**10, "mi": 2**20, "gi": 2**30, "ti": 2**40}
_SECONDS = {"ps": 1e-12, "ns": 1e-9, "us": 1e-6, "µs": 1e-6, "μs": 1e-6, "ms": 1e-3, "s": 1}
_NUMBER = re.compile(r"\s*([-+]?0x[\da-f_]+|[-+]?[\d_.]+(?:e[-+]?\d+)?)\s*(\S*)\s*", re.IGNORECASE)
_UNIT = re.compile(r"((?:[kmgt]i?)?)(hz|b|b/s|bps|bit/s|bits/s|)", re.IGNORECASE)


def magnitude(text: str) -> float | None:
    """In seconds, hertz, bytes or bytes a second. None for what is no quantity."""
    if (match := _NUMBER.fullmatch(text)) is None:
        return None
    digits, unit = match.groups()
    try:
        number = float(int(digits, 16) if "x" in digits.lower() else digits)
    except (ValueError, OverflowError):
        return None
    if unit.lower() in _SECONDS:
        number *= _SECONDS[unit.lower()]
    elif parts := _UNIT.fullmatch(unit):
        is_in_bits = len(parts[2]) > 2 and (parts[2][0] == "b" or "it" in parts[2].lower())
        number *= _PREFIXES[parts[1].lower()] / (8 if is_in_bits else 1)
    else:
        return None
    return number if math.isfinite(number) else None


def unit_for(metric: str, largest: float) -> tuple[str, float]:
    """The unit that suits values up to `largest`, going by the end of the metric's name, and its size."""
    if metric.endswith("_ns"):
        units = ["ns", "µs", "ms", "s"]
    elif metric.endswith("_bytes"):
        units = ["B", "KB", "MB", "GB"]
    elif metric.endswith("_bytes_per_s"):
        units = ["B/s", "KB/s", "MB/s", "GB/s"]
    else:
        units = ["", "thousands", "millions", "billions"]
    step = sum(abs(largest) >= 1000**power for power in (1, 2, 3))
    return units[step], 1000**step


def percent(share: float) -> str:
    return "<0.1%" if 0 < share < 0.0005 else f"{share:.1%}"


def measured(value: float | None, metric: str) -> str:
    if value is None:
        return ""
    if metric.endswith("utilization"):
        return percent(value)
    if metric.endswith(("_ns", "_bytes", "_bytes_per_s")):
        unit, size = unit_for(metric, value)
        return f"{value / size:,.4g} {unit}" if abs(value / size) < 1e4 else f"{value / size:,.0f} {unit}"
    return f"{value:,}" if isinstance(value, int) else f"{value:,.6g}"


def natural(name: str) -> list[tuple[int, str]]:
    """A key that sorts cpu2 before cpu10."""
    return [(len(part) if index % 2 else 0, part) for index, part in enumerate(re.split(r"(\d+)", name))]
