"""--trace-instructions, against objdump."""

import re
import shlex
import subprocess
from collections import namedtuple
from pathlib import Path

import pytest
from support import bare_metal
from support.simulator import Run

Line = namedtuple("Line", "time core pc bits text effect function")

PROGRAM = r"""
#include <stdatomic.h>
#include <stdio.h>
atomic_int count;
int main(int argc, char** argv) {
  atomic_fetch_add(&count, argc);
  printf("%s %d %.2f\n", argv[0], atomic_load(&count), 1.0 / count);
}
"""

STEPS = """
  .option norvc
  .globl _start
  .type _start, @function
_start:
  la t0, handler
  csrw mtvec, t0
  li a0, -2
  ecall
  .size _start, . - _start
  .type handler, @function
handler:
  wfi
  .size handler, . - handler
"""


def parse(text):
    pattern = r"^ *([\d.]+)  (\S+) +([0-9a-f]+)  ([0-9a-f-]+) +(\S+(?: \S+)?) +(-|\w+=\w+|trap: .*?)  +(\S+)$"
    lines = [Line(*re.match(pattern, line).groups()) for line in text.splitlines()]
    return [line._replace(time=float(line.time), pc=int(line.pc, 16)) for line in lines]


def objdump(elf):
    """Bits, text and function by address."""
    listing = subprocess.check_output(["riscv64-unknown-elf-objdump", "-d", "-Mno-aliases", elf], text=True)
    found = {}
    for function, body in re.findall(r"^\w+ <(\S+)>:\n(.*?)(?=\n\n|\Z)", listing, re.MULTILINE | re.DOTALL):
        for address, bits, text in re.findall(r"^ *(\w+):\t(\w+) +\t([^#\n]*)", body, re.MULTILINE):
            found[int(address, 16)] = (bits, " ".join(re.sub(r"(\w+) <.*>", r"0x\1", text).split()), function)
    return found


@pytest.mark.parametrize("bits", [32, 64])
def test_every_instruction_is_listed_as_objdump_has_it(weir, bits):
    weir.write("program.c", PROGRAM)
    weir("cc", f"--target=bare{bits}", "program.c", "-o", "program.elf").ok()
    run = weir("exec", "--trace-instructions", "*", "--out", "out", "program.elf", out=weir.folder / "out").ok()
    lines = parse((run.out / "instructions.txt").read_text())
    listing = objdump(weir.folder / "program.elf")

    assert len(lines) == run.metrics["instructions"]
    assert [line.bits for line in lines] == [listing[line.pc][0] for line in lines]
    full_size = [line for line in lines if len(line.bits) == 8]
    assert {(line.pc, line.text) for line in full_size} == {(line.pc, listing[line.pc][1]) for line in full_size}
    assert any(line.text.startswith("amoadd") for line in full_size)
    assert {line.function for line in lines if listing[line.pc][2] == "main"} == {"main"}


def test_a_window_shows_times_results_and_traps(weir):
    elf = bare_metal.build_freestanding(weir.folder / "steps.elf", 32, weir.write("steps.S", STEPS), extensions="ima")
    window = ("--trace-from", "3ns", "--trace-until", "5ns")
    stderr = weir("exec", "--timing", "none", "--trace-instructions", "host0.cpu0", *window, elf.path).stderr
    assert parse(stderr[: stderr.index("deadlock")]) == [
        (3, "host0.cpu0", 0x8000000C, "ffe00513", "addi a0,zero,-2", "a0=0xfffffffe", "_start"),
        (4, "host0.cpu0", 0x80000010, "00000073", "ecall", "trap: environment call from machine mode", "_start"),
    ]


def test_the_manuals_trace_follows_a_relocated_handler_and_changes_nothing(weir):
    page = (Path(__file__).parents[2] / "docs" / "debugging.md").read_text()
    weir(*shlex.split(re.search(r"^weir (run .*--trace-instructions.*)$", page, re.MULTILINE)[1])).ok()
    lines = parse((weir.folder / "traced" / "instructions.txt").read_text())
    assert {line.core for line in lines} == {"switch0.cpu0"}
    assert {"grep", "enter_handler"} <= {line.function for line in lines}
    traced, plain = Run(0, "", "", weir.folder / "traced"), weir.run("active_switch/grep")
    assert (traced.metrics, traced.counters) == (plain.metrics, plain.counters)


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["--trace-instructions", "swich0.cpu0"], "swich0.cpu0"),
        (["--trace-instructions", "*", "--trace-from", "5"], "--trace-from"),
        (["--trace-instructions", "*", "--trace-from", "2us", "--trace-until", "1us"], "--trace-until"),
    ],
)
def test_bad_usage_exits_2(weir, args, message):
    run = weir("run", "active_switch/grep", *args)
    assert (run.code, message in run.stderr) == (2, True), run.stderr
