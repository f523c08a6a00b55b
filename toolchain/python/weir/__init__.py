"""Experiments and reports for the Weir virtual platform."""

from weir.errors import InputError, RunError, WeirError
from weir.runs import Result, Run

__all__ = ["InputError", "Result", "Run", "RunError", "WeirError"]
