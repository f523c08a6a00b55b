"""Where a run's time went: its busiest resources, its cores and its handlers."""

import re
from dataclasses import dataclass

from weir.quantities import natural
from weir.records import Record

# The counters that a core's cycles split into, and their names for people.
CYCLE_USES = {
    "busy": "executing",
    "cache_stall": "waiting for memory",
    "buffer_stall": "waiting for packets",
    "polling": "polling",
    "idle": "idle",
}


@dataclass(frozen=True)
class Resource:
    name: str
    kind: str
    utilization: float


@dataclass(frozen=True)
class Core:
    name: str
    instructions: int
    shares: dict[str, float]


def node_of(path: str) -> str:
    return path.partition(".")[0]


def _kind(path: str) -> str:
    if path.endswith(".cpus"):
        return "pool of cores"
    kinds = {"cpu": "core", "disk": "disk", "bus": "bus", "scsi": "bus", "memory": "memory", "port": "port"}
    return next((kind for part in path.split(".")[1:] for word, kind in kinds.items() if word in part), "block")


def resources(record: Record) -> list[Resource]:
    """The busiest first. A link is a resource in each direction."""
    far_ends = {near: far for link in record.links for near, far in (link, link[::-1])}
    found = [
        Resource(f"{node_of(path)} → {node_of(far_ends[path])}", "link", share)
        if path in far_ends
        else Resource(path.removesuffix(".timing"), _kind(path), share)
        for path, share in record.utilization.items()
    ]
    return sorted(found, key=lambda resource: (-resource.utilization, natural(resource.name)))


def cores(record: Record) -> list[Core]:
    """Those that ever ran, over the measured region."""
    counters = record.region_counters
    found = []
    for name in (key.removesuffix(".idle_cycles") for key in counters if key.endswith(".idle_cycles")):
        cycles = {use: counters.get(f"{name}.{use}_cycles", 0) for use in CYCLE_USES}
        if record.counters.get(f"{name}.instructions") and (total := sum(cycles.values())):
            shares = {use: count / total for use, count in cycles.items()}
            found.append(Core(name, counters.get(f"{name}.instructions", 0), shares))
    return sorted(found, key=lambda core: natural(core.name))


def handlers(record: Record) -> dict[tuple[str, str], dict[str, int]]:
    """The figures of each handler that ran, by node and name. They cover the whole run, as percentiles must."""
    figures: dict[tuple[str, str], dict[str, int]] = {}
    for key in sorted(record.counters, key=natural):
        if match := re.fullmatch(r"(.+?)\.handler\.(.+)\.(\w+)", key):
            figures.setdefault((match[1], match[2]), {})[match[3]] = record.counters[key]
    return {name: found for name, found in figures.items() if found.get("invocations")}
