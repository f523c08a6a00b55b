"""The formulas of an experiments file: a small part of Python's syntax, interpreted here and never by `eval`.

Nothing short-circuits, so one evaluation with unknown results visits every run that a formula can need.
"""

import ast
import math
import operator
import re
import statistics
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from weir.errors import InputError, suggest

Names = Mapping[str, Any]

_BISECTIONS = 24


class Record(ABC):
    """The only kind of value that has attributes and subscripts."""

    @abstractmethod
    def attribute(self, name: str) -> Any: ...

    @abstractmethod
    def subscript(self, key: str) -> Any: ...


def _divide(a: float, b: float) -> float:
    return a / b if b else math.nan


def _keeping_nan(choose: Callable[[list[float]], float]) -> Callable[..., float]:
    def function(*values: Any) -> float:
        numbers = list(values[0] if len(values) == 1 else values)
        return math.nan if any(map(math.isnan, numbers)) else choose(numbers)

    return function


def _crossover(holds: Callable[[float], bool], low: float, high: float) -> float:
    """Where a condition changes between two ends, by bisection. NaN if it is the same at both."""
    at_low = holds(low)
    if at_low == holds(high):
        return math.nan
    for _ in range(_BISECTIONS):
        middle = (low + high) / 2
        low, high = (middle, high) if holds(middle) == at_low else (low, middle)
    return (low + high) / 2


def _first(holds: Callable[[Any], bool], candidates: Iterable[Any]) -> Any:
    found = [candidate for candidate in candidates if holds(candidate)]
    return found[0] if found else math.nan


FUNCTIONS: Names = {
    "abs": abs,
    "all": all,
    "any": any,
    "crossover": _crossover,
    "first": _first,
    "max": _keeping_nan(max),
    "mean": _keeping_nan(statistics.fmean),
    "min": _keeping_nan(min),
    "sum": sum,
    "unit": lambda number, unit: f"{number} {unit}",
}

_OPERATORS: Mapping[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: lambda a, b: float(a) * float(b),
    ast.Div: _divide,
    ast.USub: operator.neg,
    ast.Not: operator.not_,
    ast.And: all,
    ast.Or: any,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
}


def _bind(loop: ast.comprehension, names: Names) -> Iterator[Names]:
    targets = loop.target.elts if isinstance(loop.target, ast.Tuple) else [loop.target]
    for item in _evaluate(loop.iter, names):
        values = item if isinstance(loop.target, ast.Tuple) else [item]
        yield {**names, **dict(zip(map(ast.unparse, targets), values, strict=True))}


def _record(node: ast.expr, names: Names) -> Record:
    value = _evaluate(node, names)
    if not isinstance(value, Record):
        raise ValueError(f"'{ast.unparse(node)}' is not a run")
    return value


def _evaluate(node: ast.expr, names: Names) -> Any:
    def each(nodes: Iterable[ast.expr]) -> list[Any]:
        return [_evaluate(inner, names) for inner in nodes]

    match node:
        case ast.Constant(int() | float() | str() as constant):
            return constant
        case ast.Name(name):
            if name not in names:
                raise ValueError(f"unknown name '{name}'{suggest(name, names)}")
            return names[name]
        case ast.List(items) | ast.Tuple(items):
            return each(items)
        case ast.Attribute(owner, name):
            return _record(owner, names).attribute(name)
        case ast.Subscript(owner, key):
            return _record(owner, names).subscript(str(_evaluate(key, names)))
        case ast.UnaryOp(sign, operand) if type(sign) in _OPERATORS:
            return _OPERATORS[type(sign)](_evaluate(operand, names))
        case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
            return _OPERATORS[type(op)](*each([left, right]))
        case ast.BoolOp(logic, operands):
            return _OPERATORS[type(logic)](each(operands))
        case ast.Compare(first, tests, others) if all(type(test) in _OPERATORS for test in tests):
            values = each([first, *others])
            return all(_OPERATORS[type(test)](*values[i : i + 2]) for i, test in enumerate(tests))
        case ast.Call(function, arguments, keywords) if all(keyword.arg for keyword in keywords):
            named = {str(keyword.arg): _evaluate(keyword.value, names) for keyword in keywords}
            return _evaluate(function, names)(*each(arguments), **named)
        case ast.GeneratorExp(item, [loop]) | ast.ListComp(item, [loop]) if not loop.ifs:
            return [_evaluate(item, inner) for inner in _bind(loop, names)]
    raise ValueError(f"'{ast.unparse(node)}' is not allowed in a formula")


class Formula:
    def __init__(self, text: str, where: str) -> None:
        self.text = " ".join(text.split())
        self.where = where
        try:
            self._tree = ast.parse(self.text, mode="eval").body
        except (SyntaxError, ValueError, RecursionError):
            raise InputError(f"{where}: cannot read the formula '{self.text}'") from None

    def evaluate(self, names: Names) -> Any:
        try:
            return _evaluate(self._tree, names)
        except (TypeError, ValueError, OverflowError, RecursionError) as error:
            raise InputError(f"{self.where}: {error}") from None

    def number(self, names: Names) -> float:
        """A condition gives 1 or 0."""
        value = self.evaluate(names)
        if not isinstance(value, int | float):
            raise InputError(f"{self.where}: '{self.text}' is not a number")
        return float(value)


class Loop:
    """`x in list` or `x, y in list`."""

    def __init__(self, text: str, where: str) -> None:
        match = re.fullmatch(r"(\w+(?:, *\w+)*) in .+", " ".join(text.split()))
        if not match:
            raise InputError(f"{where}: expected 'NAME in LIST', not '{text}'")
        self.variables = match[1].replace(",", " ").split()
        self._rows = Formula(f"[[{match[1]}] for {text}]", where)

    def scopes(self, names: Names) -> list[Names]:
        return [{**names, **dict(zip(self.variables, row, strict=True))} for row in self._rows.evaluate(names)]


class Prose:
    """Text with numbers in it that stay current: each is written `{formula:format}`, such as `{share:.1%}`."""

    _FIELD = re.compile(r"\{([^{}]+):(,?\.\d[f%])\}")

    def __init__(self, text: str, where: str) -> None:
        self._text = " ".join(text.split())
        self._formulas = {match[1]: Formula(match[1], where) for match in self._FIELD.finditer(self._text)}
        if re.search("[{}]", self._FIELD.sub("", self._text)):
            raise InputError(f"{where}: braces must hold a formula and a format, such as {{share:.1%}}")

    def fill(self, names: Names) -> str:
        return self._FIELD.sub(lambda match: format(self._formulas[match[1]].number(names), match[2]), self._text)
