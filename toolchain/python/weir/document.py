"""YAML in which every value stays text as typed and knows its place, for errors."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import yaml

from weir.errors import InputError, suggest

_MOST_BYTES = 1 << 20


def _hint(source: bytes) -> str:
    """Causes of a syntax error that the parser's message hides."""
    if b"```" in source:
        return "; remove the Markdown fence"
    return "; a no-break space follows a colon, where YAML needs a plain one" if ":\u00a0".encode() in source else ""


def _expands_too_far(root: yaml.Node) -> bool:
    """An alias is the node that it names, so this walk meets that node each time, as a reader would."""
    size, waiting = 0, [root]
    while waiting and size <= _MOST_BYTES:
        node = waiting.pop()
        size += len(node.value)
        if isinstance(node, yaml.MappingNode):
            waiting += [part for pair in node.value for part in pair]
        elif isinstance(node, yaml.SequenceNode):
            waiting += node.value
    return size > _MOST_BYTES


@dataclass(frozen=True)
class Entry:
    _node: yaml.Node
    _file: Path

    @staticmethod
    def read(file: Path) -> "Entry":
        try:
            with file.open("rb") as stream:
                source = stream.read(_MOST_BYTES + 1)
            if len(source) > _MOST_BYTES:
                raise InputError(f"cannot read '{file}': it is larger than the limit of 1 MiB")
            node = yaml.compose(source, yaml.BaseLoader)
        except OSError as error:
            raise InputError(f"cannot read '{file}': {error.strerror}") from None
        except yaml.MarkedYAMLError as error:
            line = f":{error.problem_mark.line + 1}" if error.problem_mark else ""
            raise InputError(f"{file}{line}: {error.problem}{_hint(source)}") from None
        except RecursionError:
            raise InputError(f"{file}: the nesting is too deep") from None
        except yaml.YAMLError:
            raise InputError(f"{file}: this is not YAML text; save it as UTF-8") from None
        if node is None:
            raise InputError(f"{file}: the file is empty")
        if _expands_too_far(node):
            raise InputError(f"{file}: with its aliases expanded, it is larger than the limit of 1 MiB")
        return Entry(node, file)

    @property
    def where(self) -> str:
        return f"{self._file}:{self._node.start_mark.line + 1}"

    def mistake(self, cause: str) -> InputError:
        return InputError(f"{self.where}: {cause}")

    def text(self) -> str:
        if not isinstance(self._node, yaml.ScalarNode):
            raise self.mistake("expected a single value; quote it if it starts with a bracket")
        return str(self._node.value)

    def choice(self, choices: Collection[str]) -> str:
        if self.text() not in choices:
            raise self.mistake(f"'{self.text()}' is not a choice here{suggest(self.text(), choices)}")
        return self.text()

    def number(self) -> float:
        try:
            if math.isfinite(number := float(self.text())):
                return number
        except ValueError:
            pass
        raise self.mistake(f"'{self.text()}' is not a number")

    def items(self) -> list["Entry"]:
        if not isinstance(self._node, yaml.SequenceNode):
            raise self.mistake("expected a list")
        return [Entry(item, self._file) for item in self._node.value]

    def mapping(self) -> dict[str, "Entry"]:
        if not isinstance(self._node, yaml.MappingNode):
            raise self.mistake("expected keys with values")
        entries = {}
        for key_node, value in self._node.value:
            key = Entry(key_node, self._file)
            if key.text() in entries:
                raise key.mistake(f"'{key.text()}' is given twice")
            entries[key.text()] = Entry(value, self._file)
        return entries

    def fields(self, required: Collection[str], optional: Collection[str] = ()) -> "Fields":
        entries = self.mapping()
        for key, entry in entries.items():
            if key not in required and key not in optional:
                raise entry.mistake(f"unknown key '{key}'{suggest(key, [*required, *optional])}")
        for key in required:
            if key not in entries:
                raise self.mistake(f"'{key}' is missing")
        return Fields(entries)


class Fields(dict[str, Entry]):
    """An optional key that is absent reads as empty."""

    def text(self, key: str) -> str:
        return self[key].text() if key in self else ""

    def choice(self, key: str, choices: list[str]) -> str:
        """The first choice is the default."""
        return self[key].choice(choices) if key in self else choices[0]

    def listed(self, key: str) -> list[Entry]:
        return self[key].items() if key in self else []

    def mapping(self, key: str) -> dict[str, Entry]:
        return self[key].mapping() if key in self else {}
