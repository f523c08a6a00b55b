"""Turns a paper's claims and figures into numbers, making the runs that they need."""

import math
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Protocol

from weir.errors import RunError, WeirError
from weir.estimates import Assignments, Estimate
from weir.papers import Claim, Figure, Paper
from weir.plots import Plot
from weir.runs import Result, Run
from weir.scope import Scope, Variant

_SIGNIFICANT_DIGITS = 6


class Runner(Protocol):
    results: dict[Run, Result]

    def run(self, runs: Iterable[Run]) -> None: ...

    def estimate(self, results: Sequence[Result], settings: Assignments) -> Estimate: ...


@dataclass(frozen=True)
class Measurement:
    claim: Claim
    ours: float
    cause: str = ""  # of a miss, if one is on record

    @property
    def holds(self) -> bool:
        return self.claim.low <= self.ours <= self.claim.high


@dataclass(frozen=True)
class Findings:
    paper: Paper
    measurements: list[Measurement]
    notes: list[str]
    figures: list[tuple[Figure, list[Plot]]]
    results: list[Result]


class Study:
    """One paper's work. Making it checks every formula, so that a mistake shows before anything runs."""

    def __init__(self, paper: Paper, variant: Variant, only: Collection[str] = ()) -> None:
        self._paper = paper
        self._variant = variant
        self._only = only
        self._claims = [claim for claim in paper.claims if not only or claim.id in only]
        self._figure_runs = [self._runs_of(partial(_plots, figure)) for figure in paper.figures]
        self._cause_runs = {claim.id: self._runs_of(partial(_cause, claim)) for claim in self._claims}
        self._runs = [run for claim in self._claims for run in self._runs_of(partial(_readings, claim))]
        # Causes and notes speak of the paper's own sizes and settings.
        self._as_published = variant == Variant()
        self._notes = paper.notes if self._as_published and not only else ()
        self._runs += self._runs_of(self._filled_notes)
        if not only:
            self._runs += [run for runs in self._figure_runs for run in runs]

    def named_files(self) -> set[str]:
        """The experiments file, and every word of a run that might be a path."""
        values = {value for run in self._runs for _, value in run.settings}
        return {str(self._paper.file), *values, *(run.system for run in self._runs)}

    def _runs_of(self, read: Callable[[Scope], object]) -> list[Run]:
        scope = Scope(self._paper, self._variant, {})
        read(scope)
        return scope.used

    def _filled_notes(self, scope: Scope) -> list[str]:
        return [note.fill(scope.names) for note in self._notes]

    def carry_out(self, runner: Runner) -> Findings:
        """Of the figures, it keeps those whose runs were all made. With `only`, one that needs no run is left out."""
        runner.run(self._runs)
        scope = Scope(self._paper, self._variant, runner.results, lambda *given: runner.estimate(*given))
        measurements = [self._measure(claim, scope, runner) for claim in self._claims]
        figures = [
            (figure, _plots(figure, scope))
            for figure, runs in zip(self._paper.figures, self._figure_runs, strict=True)
            if all(run in runner.results for run in runs) and (runs or not self._only)
        ]
        notes = self._filled_notes(scope)
        return Findings(self._paper, measurements, notes, figures, [runner.results[run] for run in scope.used])

    def measured_so_far(self, runner: Runner) -> list[Measurement]:
        """The claims whose runs have all been made, without the causes of misses."""
        scope = Scope(self._paper, self._variant, runner.results, lambda *given: runner.estimate(*given))
        measurements = []
        for claim in self._claims:
            if all(run in runner.results for run in self._runs_of(partial(_readings, claim))):
                with suppress(WeirError):
                    measurements.append(_measurement(claim, scope))
        return measurements

    def _measure(self, claim: Claim, scope: Scope, runner: Runner) -> Measurement:
        measurement = _measurement(claim, scope)
        if measurement.holds or not self._as_published:
            return measurement
        runner.run(self._cause_runs[claim.id])
        return Measurement(claim, measurement.ours, _cause(claim, scope))


def _measurement(claim: Claim, scope: Scope) -> Measurement:
    value, *conditions = _readings(claim, scope)
    for formula, met in zip(claim.requires, conditions, strict=True):
        if not met:
            raise RunError(f"{claim.id} cannot be measured: its runs do not meet '{formula.text}'")
    if not math.isfinite(value):
        raise RunError(f"{claim.id} cannot be measured: '{claim.value.text}' divides by zero, or finds nothing")
    # Rounded first, so that the verdict is that of the number which is shown.
    return Measurement(claim, float(f"{value:.{_SIGNIFICANT_DIGITS}g}"))


def _readings(claim: Claim, scope: Scope) -> list[float]:
    return [formula.number(scope.names) for formula in (claim.value, *claim.requires)]


def _cause(claim: Claim, scope: Scope) -> str:
    return claim.miss.fill(scope.names)


def _plots(figure: Figure, scope: Scope) -> list[Plot]:
    names = {**scope.names, **{name: formula.evaluate(scope.names) for name, formula in figure.given.items()}}
    plots = []
    for panel in figure.panels:
        points = panel.loop.scopes(names)
        series = {label: [formula.number(point) for point in points] for label, formula in panel.series.items()}
        plots.append(Plot(panel, [point[panel.loop.variables[0]] for point in points], series))
    if not figure.shares_y_axis:
        return plots
    values = [value for plot in plots for line in plot.series.values() for value in line if math.isfinite(value)]
    return [replace(plot, y_reach=max(values, default=0)) for plot in plots]
