"""Errors that are shown to the user as they are, with no traceback."""

import difflib
from collections.abc import Iterable

INTERRUPTED = 130


class WeirError(Exception):
    exit_code = 1


class InputError(WeirError):
    """Bad usage, or a mistake in a file."""

    exit_code = 2


class RunError(WeirError):
    """A simulation did not succeed, or did not yield what was asked of it."""


def suggest(unknown: str, known: Iterable[str]) -> str:
    """The tail of an error about an unknown name: the nearest name, or else the known ones."""
    names = sorted(known)
    nearest = [name for name in names if name.endswith("." + unknown)] or difflib.get_close_matches(unknown, names, 1)
    if nearest:
        return f"; did you mean '{nearest[0]}'?"
    most = 12
    return f"; known: {', '.join(names[:most])}{', ...' if len(names) > most else ''}" if names else ""
