"""Reads an experiments file: a paper's systems, claims and figures. docs/experiments.md gives the format."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from weir.document import Entry, Fields
from weir.expressions import Formula, Loop, Prose
from weir.plots import Look

Settings = Mapping[str, str]

KINDS = {
    "structural": "follows from data flow or arithmetic alone",
    "timing": "follows from hardware parameters that the paper states",
    "calibrated": "rests on a cost that the paper does not state, which is fitted to this claim",
    "trend": "an ordering; 1 means that it holds",
    "code": "rests on application code that was never published",
}


@dataclass(frozen=True)
class Experiment:
    system: str
    settings: Settings
    quick: Settings


@dataclass(frozen=True)
class Definition:
    name: str
    parameters: tuple[str, ...] | None  # None for a plain value
    formula: Formula


@dataclass(frozen=True)
class Claim:
    id: str
    kind: str
    what: str
    paper: float
    low: float
    high: float
    value: Formula
    requires: tuple[Formula, ...]
    fitted: str  # what was fitted to it; empty for a prediction
    miss: Prose


@dataclass(frozen=True)
class Panel(Look):
    loop: Loop
    series: Mapping[str, Formula]


@dataclass(frozen=True)
class Figure:
    label: str
    title: str
    caption: str
    given: Mapping[str, Formula]
    panels: tuple[Panel, ...]
    shares_y_axis: bool


@dataclass(frozen=True)
class Paper:
    file: Path
    id: str
    title: str
    source: str
    caveat: str
    models: tuple[str, ...]
    cases: Mapping[str, Settings]
    experiments: Mapping[str, Experiment]
    definitions: tuple[Definition, ...]
    quick_definitions: Mapping[str, Definition]
    claims: tuple[Claim, ...]
    notes: tuple[Prose, ...]
    figures: tuple[Figure, ...]


def shipped_papers(program: Path) -> list[Paper]:
    systems = program.resolve().parent.parent / "share/weir/systems"
    return [read_paper(file) for file in sorted(systems.glob("*/experiments.yaml"))]


def read_paper(file: Path) -> Paper:
    top = Entry.read(file).fields(
        ["paper", "title", "experiments", "claims"],
        ["source", "caveat", "models", "cases", "define", "quick", "notes", "figures"],
    )
    definitions = [_definition(head, entry) for head, entry in top.mapping("define").items()]
    quick = {}
    for head, entry in top.mapping("quick").items():
        definition = _definition(head, entry)
        if all(definition.name != full.name for full in definitions):
            raise entry.mistake(f"'{definition.name}' is not under 'define'")
        quick[definition.name] = definition
    return Paper(
        file=file,
        id=top.text("paper"),
        title=top.text("title"),
        source=top.text("source"),
        caveat=top.text("caveat"),
        models=tuple(entry.text() for entry in top.listed("models")),
        cases={name: _settings(entry.mapping()) for name, entry in top.mapping("cases").items()},
        experiments={name: _experiment(entry, file.parent) for name, entry in top.mapping("experiments").items()},
        definitions=tuple(definitions),
        quick_definitions=quick,
        claims=tuple(_claim(f"{top.text('paper')}.{name}", entry) for name, entry in top.mapping("claims").items()),
        notes=tuple(Prose(entry.text(), entry.where) for entry in top.listed("notes")),
        figures=tuple(map(_figure, top.listed("figures"))),
    )


def _formula(entry: Entry) -> Formula:
    return Formula(entry.text(), entry.where)


def _formulas(fields: Fields, key: str) -> dict[str, Formula]:
    return {name: _formula(entry) for name, entry in fields.mapping(key).items()}


def _settings(entries: Mapping[str, Entry]) -> Settings:
    return {key: entry.text() for key, entry in entries.items()}


def _experiment(entry: Entry, folder: Path) -> Experiment:
    fields = entry.fields(["system"], ["set", "quick"])
    system = fields.text("system")
    if system.endswith(".yaml"):
        system = str(folder.absolute() / system)
    return Experiment(system, _settings(fields.mapping("set")), _settings(fields.mapping("quick")))


def _definition(head: str, entry: Entry) -> Definition:
    match = re.fullmatch(r"(\w+)(?:\(([\w, ]*)\))?", head)
    if not match:
        raise entry.mistake(f"expected NAME or NAME(A, B), not '{head}'")
    parameters = None if match[2] is None else tuple(match[2].replace(",", " ").split())
    return Definition(match[1], parameters, _formula(entry))


def _claim(claim_id: str, entry: Entry) -> Claim:
    fields = entry.fields(["what", "kind", "paper", "band", "value"], ["requires", "fitted", "miss"])
    band = [end.number() for end in fields.listed("band")]
    if len(band) != 2 or band[0] > band[1]:
        raise fields["band"].mistake("a band is [LOW, HIGH]")
    kind = fields["kind"].choice(KINDS)
    if kind == "calibrated" and not fields.text("fitted"):
        raise entry.mistake("a calibrated claim must say under 'fitted' what was fitted to it")
    return Claim(
        id=claim_id,
        kind=kind,
        what=fields.text("what"),
        paper=fields["paper"].number(),
        low=band[0],
        high=band[1],
        value=_formula(fields["value"]),
        requires=tuple(map(_formula, fields.listed("requires"))),
        fitted=fields.text("fitted"),
        miss=Prose(fields.text("miss"), fields.get("miss", entry).where),
    )


def _panel(entry: Entry) -> Panel:
    fields = entry.fields(["title", "for", "series"], ["kind", "format", "x_label", "x_scale"])
    return Panel(
        title=fields.text("title"),
        kind=fields.choice("kind", ["bars", "stacked", "lines"]),
        loop=Loop(fields.text("for"), fields["for"].where),
        series=_formulas(fields, "series"),
        format=fields.choice("format", ["number", "percent"]),
        x_label=fields.text("x_label"),
        x_scale=fields.choice("x_scale", ["linear", "log"]),
    )


def _figure(entry: Entry) -> Figure:
    fields = entry.fields(["title", "panels"], ["label", "caption", "given", "y_axis"])
    panels = tuple(map(_panel, fields.listed("panels")))
    if not panels:
        raise entry.mistake("a figure needs a panel")
    return Figure(
        fields.text("label"),
        fields.text("title"),
        fields.text("caption"),
        _formulas(fields, "given"),
        panels,
        fields.choice("y_axis", ["own", "shared"]) == "shared",
    )
