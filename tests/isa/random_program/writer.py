"""The state of a program as it is being written."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from random import Random

# Compressed instructions reach only these.
POPULAR_REGISTERS = range(8, 16)


class Writer:
    def __init__(self, seed: int, xlen: int, portable: bool) -> None:
        self.random = Random(f"{seed}/{xlen}")
        self.xlen = xlen
        self.portable = portable
        self.lines: list[str] = []
        self._held: set[int] = set()
        self._recent = [1]
        self._labels = count()

    def emit(self, *lines: str) -> None:
        self.lines += lines

    def label(self) -> str:
        return f".L{next(self._labels)}"

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def pick(self, words: str, rv64_words: str = "") -> str:
        return self.random.choice(words.split() + (rv64_words.split() if self.xlen == 64 else []))

    def any_register(self) -> int:
        return self.random.choice(POPULAR_REGISTERS if self.chance(0.4) else range(32))

    def source(self) -> int:
        """Often a fresh result, so that wrong values spread and pipeline hazards occur."""
        return self.random.choice(self._recent) if self.chance(0.5) else self.any_register()

    def target(self) -> int:
        """A register that may be overwritten; sometimes x0."""
        while (register := self.any_register()) in self._held:
            pass
        self._recent = [*self._recent[-3:], register]
        return register

    def is_held(self, register: int) -> bool:
        return register in self._held

    @contextmanager
    def hold(self, preferred: int = 0) -> Iterator[int]:
        """A register other than x0 that nothing else overwrites for the time being."""
        register = preferred
        while register == 0 or register in self._held:
            register = self.any_register()
        self._held.add(register)
        yield register
        self._held.remove(register)

    @contextmanager
    def elsewhere(self, section: str) -> Iterator[None]:
        self.emit(f".pushsection {section}")
        yield
        self.emit(".popsection")
