"""The names that a paper's formulas see, and which runs they lead to."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from weir.errors import InputError
from weir.estimates import EstimateRecord, Estimator
from weir.expressions import FUNCTIONS, Names, Record
from weir.papers import Definition, Experiment, Paper, Settings
from weir.runs import Result, Run, as_typed, in_settled_order


@dataclass(frozen=True)
class Variant:
    """How the runs differ from the paper's own."""

    quick: bool = False
    settings: tuple[tuple[str, str], ...] = ()
    plugins: tuple[str, ...] = ()


@dataclass(frozen=True)
class _RunRecord(Record):
    """Every number is NaN until the run is made."""

    run: Run
    look_up: Callable[[Run], Result | None]
    whole_run: bool = False

    def attribute(self, name: str) -> Any:
        if name == "whole_run":
            return _RunRecord(self.run, self.look_up, whole_run=True)
        result = self.look_up(self.run)
        return result.metric(name) if result else math.nan

    def subscript(self, key: str) -> float:
        result = self.look_up(self.run)
        return result.counter(key, whole_run=self.whole_run) if result else math.nan


def _setting(value: object) -> str:
    if isinstance(value, float) and not math.isfinite(value):
        raise ValueError("a run's settings cannot depend on another run's results")
    return as_typed(value)


def _call(definition: Definition, names: Names, *arguments: Any) -> Any:
    parameters = definition.parameters or ()
    if len(arguments) != len(parameters):
        raise ValueError(f"{definition.name} takes ({', '.join(parameters)})")
    return definition.formula.evaluate({**names, **dict(zip(parameters, arguments, strict=True))})


class Scope:
    """Evaluating a formula over `names` notes in `used` each run that it reads, whether or not that has a result."""

    def __init__(
        self, paper: Paper, variant: Variant, results: Mapping[Run, Result], estimator: Estimator | None = None
    ) -> None:
        self._estimator = estimator
        self._variant = variant
        self._results = results
        self.used: list[Run] = []
        names = {**FUNCTIONS, "estimate": self._estimate, **paper.cases}
        names |= {name: partial(self._run, experiment) for name, experiment in paper.experiments.items()}
        # A definition sees only those before it, so none can recur.
        for definition in paper.definitions:
            if variant.quick:
                definition = paper.quick_definitions.get(definition.name, definition)
            function = partial(_call, definition, dict(names))
            names[definition.name] = function() if definition.parameters is None else function
            if self.used:
                raise InputError(f"{definition.formula.where}: this reads a result, so call it '{definition.name}()'")
        self.names: Names = names

    def _look_up(self, run: Run) -> Result | None:
        if run not in self.used:
            self.used.append(run)
        return self._results.get(run)

    def _estimate(self, /, *sources: object, **params: object) -> EstimateRecord:
        settings: dict[str, str] = {}
        results = []
        for source in sources:
            if isinstance(source, _RunRecord):
                results.append(self._look_up(source.run))
            elif isinstance(source, Mapping):
                settings |= source
            else:
                raise ValueError("estimate takes runs and cases, and then parameters as NAME=VALUE")
        settings |= {key: as_typed(value) for key, value in params.items()}
        made = [result for result in results if result]
        if self._estimator is None or len(made) < len(results):
            return EstimateRecord(None)
        return EstimateRecord(self._estimator(made, tuple(sorted(settings.items()))))

    def _run(self, experiment: Experiment, /, *cases: Settings, **params: object) -> _RunRecord:
        settings = {**experiment.settings, **(experiment.quick if self._variant.quick else {})}
        for case in cases:
            if not isinstance(case, Mapping):
                raise ValueError("an experiment takes cases, and then params as NAME=VALUE")
            settings |= case
        settings |= {key: _setting(value) for key, value in params.items()}
        ordered = in_settled_order(settings.items())
        run = Run(experiment.system, (*ordered, *self._variant.settings), self._variant.plugins)
        return _RunRecord(run, self._look_up)
