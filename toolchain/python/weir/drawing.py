"""Lays out a topology: as boxes in columns while they fit, and otherwise as dots on rings."""

import itertools
import math
from collections import Counter
from dataclasses import dataclass
from statistics import fmean

from weir.records import Node, Record
from weir.resources import node_of

BOX = (150, 46)
_COLUMN, _ROW = 270, 58
_MOST_ROWS, _MOST_COLUMNS = 16, 5
_RING_RADIUS, _RING_MARGIN = 330, 110
_MOST_RING_LABELS = 96
# From idle to saturated, ever darker, so that it reads without colour vision too.
HEAT = [(0xCF, 0xDA, 0xE3), (0xF3, 0xD5, 0x8A), (0xF0, 0xA2, 0x4B), (0xD2, 0x55, 0x33), (0x8C, 0x1D, 0x2B)]

Place = tuple[float, float]
Neighbours = dict[str, list[str]]


@dataclass(frozen=True)
class Spot:
    node: Node
    at: Place
    part: str  # its busiest, if it has any but ports
    utilization: float
    is_leaf: bool
    angle: float | None  # in degrees on its ring, if there is room for its name


@dataclass(frozen=True)
class Wire:
    ends: tuple[str, str]
    path: str
    middle: Place
    utilization: tuple[float, float]  # from each end


@dataclass(frozen=True)
class Drawing:
    has_boxes: bool
    size: Place
    radius: float  # of a dot
    spots: list[Spot]
    wires: list[Wire]


def heat(utilization: float) -> str:
    at = min(max(utilization, 0), 1) * (len(HEAT) - 1)
    low = min(int(at), len(HEAT) - 2)
    return "#" + "".join(f"{round(a + (b - a) * (at - low)):02x}" for a, b in zip(*HEAT[low : low + 2], strict=True))


def _levels(nodes: list[Node], neighbours: Neighbours) -> dict[str, int]:
    """Hops from the commonest kind of leaf, which in a tree are the hosts."""
    leaves = [node for node in nodes if len(neighbours[node.name]) <= 1] or nodes[:1]
    [(model, _)] = Counter(leaf.model for leaf in leaves).most_common(1)
    frontier = [leaf.name for leaf in leaves if leaf.model == model]
    levels: dict[str, int] = {}
    level = 0
    while frontier:
        levels |= dict.fromkeys(frontier, level)
        frontier = list(dict.fromkeys(far for name in frontier for far in neighbours[name] if far not in levels))
        level += 1
    return {node.name: levels.get(node.name, 0) for node in nodes}


def _spread(levels: dict[str, int], neighbours: Neighbours) -> dict[str, float]:
    """Places from 0 to 1 along each level. A node lies amid those below it, unless that would crowd its level."""
    order: dict[str, None] = {}
    stack = sorted(reversed(levels), key=levels.__getitem__)
    while stack:
        if (name := stack.pop()) not in order:
            order[name] = None
            stack += [far for far in reversed(neighbours[name]) if levels[far] < levels[name]]
    least_gap = 0.999 / max(Counter(levels.values()).values())
    places: dict[str, float] = {}
    for _, group in itertools.groupby(sorted(order, key=levels.__getitem__), levels.__getitem__):
        wish = {name: fmean([places[far] for far in neighbours[name] if far in places] or [0.5]) for name in group}
        names = sorted(wish, key=wish.__getitem__)
        if any(wish[second] - wish[first] < least_gap for first, second in itertools.pairwise(names)):
            wish = {name: (index + 0.5) / len(names) for index, name in enumerate(names)}
        places |= wish
    return places


def _on_rings(levels: dict[str, int], along: dict[str, float]) -> dict[str, Place]:
    top = max(levels.values())
    has_hub = top > 0 and list(levels.values()).count(top) == 1
    middle = _RING_RADIUS + _RING_MARGIN
    places = {}
    for name, level in levels.items():
        radius, angle = _RING_RADIUS * (1 - level / (top if has_hub else top + 1)), math.tau * along[name]
        places[name] = (round(middle + radius * math.sin(angle), 1), round(middle - radius * math.cos(angle), 1))
    return places


def _wire(ends: tuple[str, str], places: dict[str, Place], shares: tuple[float, float], has_boxes: bool) -> Wire:
    (x1, y1), (x2, y2) = sorted(places[end] for end in ends)
    if not has_boxes:
        return Wire(ends, f"M{x1} {y1}L{x2} {y2}", (0, 0), shares)
    x1, half = x1 + BOX[0] / 2, (_COLUMN - BOX[0]) / 2
    if x2 < x1:  # in one column
        bend = x1 + half * 0.8
        return Wire(ends, f"M{x1} {y1}C{bend} {y1} {bend} {y2} {x1} {y2}", (bend - 10, (y1 + y2) / 2), shares)
    x2 -= BOX[0] / 2
    path = f"M{x1} {y1}C{x1 + half} {y1} {x2 - half} {y2} {x2} {y2}"
    return Wire(ends, path, ((x1 + x2) / 2, (y1 + y2) / 2), shares)


def _link_loads(record: Record) -> dict[tuple[str, str], tuple[float, float]]:
    """Links between the same two nodes are drawn as one, with the load of the busiest."""
    loads: dict[tuple[str, str], tuple[float, float]] = {}
    for link in record.links:
        first, second = sorted(link, key=node_of)
        there, back = loads.get(ends := (node_of(first), node_of(second)), (0, 0))
        loads[ends] = (max(there, record.utilization.get(first, 0)), max(back, record.utilization.get(second, 0)))
    return {ends: shares for ends, shares in loads.items() if ends[0] != ends[1]}


def draw_topology(record: Record) -> Drawing | None:
    if not record.nodes:
        return None
    loads = _link_loads(record)
    neighbours: Neighbours = {node.name: [] for node in record.nodes}
    for first, second in loads:
        neighbours[first].append(second)
        neighbours[second].append(first)
    levels = _levels(record.nodes, neighbours)
    rows, columns = max(Counter(levels.values()).values()), max(levels.values()) + 1
    has_boxes = rows <= _MOST_ROWS and columns <= _MOST_COLUMNS
    if not has_boxes:
        levels |= {name: 0 for name, near in neighbours.items() if len(near) == 1}
    along = _spread(levels, neighbours)
    if has_boxes:
        size = (columns * _COLUMN - 60.0, rows * _ROW + 0.0)
        places = {
            name: (BOX[0] / 2 + 30 + at * _COLUMN, round(along[name] * size[1], 1)) for name, at in levels.items()
        }
    else:
        size = (2.0 * (_RING_RADIUS + _RING_MARGIN),) * 2
        places = _on_rings(levels, along)

    ports = {port for link in record.links for port in link}
    parts = [path for path, share in record.utilization.items() if share > 0 and path not in ports]
    busiest = {node_of(path): path for path in sorted(reversed(parts), key=record.utilization.__getitem__)}
    outer = [name for name, level in levels.items() if level == 0]
    labelled = set(outer[:: math.ceil(len(outer) / _MOST_RING_LABELS)])
    sizes = Counter(levels.values())
    labelled |= {name for name, level in levels.items() if sizes[level] <= _MOST_ROWS}
    spots = []
    for node in record.nodes:
        part = busiest.get(node.name, "")
        share = record.utilization.get(part, 0)
        angle = round(360 * along[node.name] - 90, 1) if node.name in labelled else None
        spots.append(
            Spot(
                node,
                places[node.name],
                part.removesuffix(".timing").partition(".")[2],
                share,
                node.name in outer,
                angle,
            )
        )
    wires = [_wire(ends, places, shares, has_boxes) for ends, shares in loads.items()]
    radius = round(min(max(0.45 * math.tau * _RING_RADIUS / len(outer), 1.5), 9), 1)
    return Drawing(has_boxes, size, radius, spots, sorted(wires, key=lambda wire: max(wire.utilization)))
