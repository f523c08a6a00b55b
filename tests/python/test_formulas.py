"""The formulas of an experiments file."""

import math

import pytest
from weir import InputError
from weir.expressions import FUNCTIONS, Formula, Loop, Prose

NAMES = {**FUNCTIONS, "x": 6, "pairs": [["a", 1], ["b", 2]], "unknown": math.nan}


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("1 + x * 2 / 4 - -1", 5),
        ("1 < x <= 6", 1),
        ("1 < x < 6", 0),
        ("x == 6 and not x != 6", 1),
        ("x > 7 or x >= 7", 0),
        ("max(n * x for name, n in pairs)", 12),
        ("min(3, x) + abs(-2) + mean(1, 2, x) + sum([n for n in [1, 2]])", 11),
        ("all(n > 1 for n in [1, 2])", 0),
        ("any(n > 1\n for n in [1, 2])", 1),
    ],
)
def test_a_formula_gives_its_value(text, value):
    assert Formula(text, "here").number(NAMES) == value


@pytest.mark.parametrize("text", ["x / 0", "max(1, x / 0)", "min(1, unknown)", "mean([1, unknown])"])
def test_an_undefined_number_is_not_lost(text):
    assert math.isnan(Formula(text, "here").number(NAMES))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("__import__('os')", "unknown name '__import__'"),
        ("x.__class__", "'x' is not a run"),
        ("max.__globals__", "'max' is not a run"),
        ("pairs[0]", "'pairs' is not a run"),
        ("(lambda: 1)()", "is not allowed"),
        ("9 ** 9", "is not allowed"),
        ("max(**pairs)", "is not allowed"),
        ("1 if x else 2", "is not allowed"),
        ("sum(n for n in [1] if x)", "is not allowed"),
        ("mxa(1, 2)", "unknown name 'mxa'"),
        ("pears", "did you mean 'pairs'"),
        ("pairs", "is not a number"),
        ("1 +", "cannot read"),
        ("x + 'a'", "unsupported operand"),
    ],
)
def test_anything_else_is_refused_with_its_place(text, cause):
    with pytest.raises(InputError, match=f"^file:3: .*{cause}"):
        Formula(text, "file:3").number(NAMES)


def test_a_loop_binds_its_variables():
    assert [(each["name"], each["n"]) for each in Loop("name, n in pairs", "").scopes(NAMES)] == [("a", 1), ("b", 2)]


def test_prose_gets_its_numbers():
    prose = Prose("Of {x * 1000:,.0f} cycles,\n {x / 16:.1%} stall: 63.5%.", "")
    assert prose.fill(NAMES) == "Of 6,000 cycles, 37.5% stall: 63.5%."


def test_a_number_in_prose_needs_a_format():
    with pytest.raises(InputError, match="a formula and a format"):
        Prose("It takes {x} ms", "")
