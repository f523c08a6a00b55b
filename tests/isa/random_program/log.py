"""Reads what a random program prints, and explains where two runs of it part."""

import struct
from collections.abc import Iterator
from itertools import zip_longest

from .compute import DATA_BYTES
from .generator import Program

FIELDS = [f"{bank}{number}" for bank in "xf" for number in range(32)]
FIELDS += ["fcsr", "mstatus", "mcause", "mepc", "mtval", "next_instruction"]
RECORD = struct.Struct(f"<{len(FIELDS)}Q")
# MIE, MPIE, MPP, FS and MPRV; the rest describe modes that a machine may or may not have.
COMMON_STATUS_BITS = 0x27888
ECALL_CAUSES = (8, 11)
LUI_X0 = 0x037

Record = dict[str, int]


def records(output: bytes) -> Iterator[Record]:
    for values in RECORD.iter_unpack(output[DATA_BYTES:]):
        record = dict(zip(FIELDS, values, strict=True))
        record["mstatus"] &= COMMON_STATUS_BITS
        yield record


def checkpoint(record: Record) -> int | None:
    marked = record["mcause"] in ECALL_CAUSES and record["next_instruction"] & 0xFFF == LUI_X0
    return record["next_instruction"] >> 12 if marked else None


def first_difference(program: Program, expected: bytes, actual: bytes) -> str | None:
    section = 0
    empty = dict.fromkeys(FIELDS, 0)
    for good, bad in zip_longest(records(expected), records(actual), fillvalue=empty):
        if good != bad:
            wrong = [f"{name} is {bad[name]:#x}, not {good[name]:#x}" for name in FIELDS if good[name] != bad[name]]
            place = f"at the trap with cause {good['mcause']:#x} at {good['mepc']:#x}, in this code:"
            return "\n".join([*wrong, place, *program.sections[section : section + 1]])
        if (passed := checkpoint(good)) is not None:
            section = passed + 1
    if section != len(program.sections):
        return f"both runs stopped after {section} of {len(program.sections)} checkpoints"
    if expected[:DATA_BYTES] != actual[:DATA_BYTES]:
        offset = next(at for at in range(DATA_BYTES) if expected[at] != actual[at])
        return f"data + {offset} is {actual[offset]:#x}, not {expected[offset]:#x}"
    return None
