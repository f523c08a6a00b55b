"""A run that ends badly says where, down to the source line."""

import random
import re
import subprocess

import pytest
from support.simulator import Weir
from support.user_project import HOST, build_system, compile_as, line_of

HANDLER = """
#include <stdlib.h>
#include <string.h>
#include <weir/handler.h>
#define APART __attribute__((noipa))
static char copy[64];
static volatile uint32_t size = 64, zero;
static inline void keep(const char* from) {
  memcpy(copy, from, size);  // memcpy
  size = copy[3];
}
APART static void parse(const char* from) {
  keep(from);  // keep
}
WEIR_HANDLER(stale, void) {
  parse(weir_stream());
  weir_release(weir_stream() + 512);
  size = 64;
  parse(weir_stream());  // stale
  size = 0;
}
APART static void poke(void) {
  *(volatile int*)zero = 1;  // poke
}
WEIR_HANDLER(trap, void) {
  poke();  // trap
  size = 0;
}
WEIR_HANDLER(tail, void) {
  poke();  // tail
}
WEIR_HANDLER(give_up, void) {
  if (size) abort();  // abort
}
WEIR_HANDLER(bad_metric, void) {
  weir_metric("time_ns", 1);  // metric
  size = 0;
}
APART static int odd(int n);
APART static int even(int n) {
  return odd(n + 1) / (int)size;  // even
}
APART static int odd(int n) {
  return even(n + 1) / (int)size;  // odd
}
WEIR_HANDLER(recurse, void) {
  size = even(0);  // recurse
}
WEIR_HANDLER(smash, void) {  // smash
  char small[8];
  memset(small, 0x42, 24 + zero);
  memcpy(copy, small, 8 + zero);
  size = copy[0];
}
APART static char peek(uint32_t at) {
  return ((volatile char*)weir_stream())[at];  // peek
}
WEIR_HANDLER(first, void) {
  size = peek(0);  // first
}
WEIR_HANDLER(second, void) {
  size = peek(1);  // second
}
WEIR_HANDLER(spin, void) {
  for (;;) size++;  // spin
}
"""

PROGRAM = """
#include <stdlib.h>
static volatile int sink;
static int compare(const void* a, const void* b) {
  if (sink == 1) abort();  // abort
  if (sink == 2) __asm__ volatile("csrw mtvec, zero");
  if (sink == 4) exit(7);
  *(volatile int*)8 = 0;  // store
  return *(const int*)a - *(const int*)b;
}
__attribute__((noipa)) static void sort(int count) {
  int numbers[count], large[3000];
  for (int i = 0; i < count; i++) numbers[i] = large[i] = sink + i;
  qsort(large, count, sizeof(int), compare);  // qsort
  qsort(numbers, count, sizeof(int), compare);
}
int main(int argc, char** argv) {
  sink = atoi(argv[argc - 1]);
  sort(3);  // main
  return sink;
}
"""


def backtraces(report):
    """The rows of each, split into their columns, by heading."""
    found = re.findall(r"^(\S.*):\n((?:  .*\n)+)", report, re.MULTILINE)
    return {heading: [re.split(r" {2,}", row.strip()) for row in rows.splitlines()] for heading, rows in found}


def own_frames(rows, file):
    return [(row[0], int(row[1].split(":")[1])) for row in rows if len(row) > 1 and row[1].startswith(file + ":")]


def marked(source, *frames):
    return [(function, line_of(source, mark)) for function, mark in frames]


@pytest.fixture(scope="module")
def system(weir_program, tmp_path_factory):
    return build_system(Weir(weir_program, tmp_path_factory.mktemp("my café")), HANDLER)


@pytest.mark.parametrize(
    ("handler", "code", "frames"),
    [
        ("stale+", 3, [("keep", "memcpy"), ("parse", "keep"), ("stale", "stale")]),
        ("trap", 3, [("poke", "poke"), ("trap", "trap")]),
        ("tail", 3, [("poke", "poke"), ("tail", "tail")]),
        ("give_up", 1, [("give_up", "abort")]),
        ("bad_metric", 3, [("bad_metric", "metric")]),
        ("smash", 3, [("smash", "smash")]),
        ("spin", 5, [("spin", "spin")]),
    ],
)
def test_a_handler_s_end_leads_with_its_own_line(weir, system, handler, code, frames):
    run = weir.run(system, {"host0.args": handler, "sim.time_limit": "2 ms"})
    assert run.code == code, run.stderr
    report = run.result["report"]
    assert report in run.stderr
    assert "/" not in report
    expected = marked(HANDLER, *frames)
    assert own_frames(backtraces(report)[f"switch0.cpu0, handler {handler.rstrip('+')}"], "handler.c") == expected
    assert re.search(r"^  switch0\S* .*  {} +handler.c:{}$".format(*expected[0]), report, re.MULTILINE)


def test_addresses_and_lines_are_those_of_addr2line(weir, system):
    (rows,) = backtraces(weir.run(system, {"host0.args": "stale+"}).stderr).values()
    assert rows[0][0] == "memcpy"
    addresses = [row[2].split()[0] for row in rows if row[2] != "inlined"]
    command = ["riscv64-unknown-elf-addr2line", "-fis", "-e", system.with_name("handler.elf"), *addresses]
    theirs = re.sub(r" \(discriminator \d+\)", "", subprocess.check_output(command, text=True)).split()
    assert theirs == [word for row in rows for word in row[:2]]


def test_a_recursion_is_folded(weir, system):
    (rows,) = backtraces(weir.run(system, {"host0.args": "recurse", "switch0.stack": "16 KiB"}).stderr).values()
    assert len(rows) <= 6
    assert own_frames(rows, "handler.c")[-1:] == marked(HANDLER, ("recurse", "recurse"))
    turns = int(re.fullmatch(r"\.\.\. the 2 lines above (\d+) more times", rows[3][0])[1])
    assert 16384 // 32 - 4 <= turns < 16384 // 32  # two frames of 16 bytes a turn


def test_a_deadlock_shows_the_handlers_that_were_put_aside(weir, system):
    run = weir.run(system, {"host0.args": "first,second"})
    traces = backtraces(run.stderr)
    assert (run.code, len(traces)) == (4, 3)
    assert own_frames(traces["host0.cpu0"], "host.c") == marked(HOST, ("main", "receive"))
    for name in ("first", "second"):
        rows = traces[f"switch0.cpu0, handler {name}"]
        assert own_frames(rows, "handler.c") == marked(HANDLER, ("peek", "peek"), (name, name))


def test_a_host_that_gives_up_says_where(weir, system):
    run = weir.run(system, {"host0.args": "missing"})
    assert (run.code, own_frames(backtraces(run.stderr)["host0.cpu0"], "host.c")) == (1, marked(HOST, ("main", "fail")))


@pytest.mark.parametrize("flag", ["-O0", "-O2", "-msave-restore"])
@pytest.mark.parametrize("target", ["bare32", "bare64"])
def test_a_program_is_unwound_through_the_c_library(weir, target, flag):
    elf = compile_as(weir, target, "sort", PROGRAM, flag)
    callers = [("sort", "qsort"), ("main", "main")]
    for how, frames in {
        "1": [("compare", "abort"), *callers],
        "2": [("compare", "store"), *callers],
        "3": [("compare", "store")],  # picolibc's trap handler gets there first
    }.items():
        assert own_frames(backtraces(weir("exec", elf, how).stderr)["host0.cpu0"], "sort.c") == marked(PROGRAM, *frames)
    assert weir("exec", elf, "4").stderr == ""


@pytest.mark.parametrize("target", ["bare32", "bare64"])
def test_without_debug_information_the_prologues_tell_the_same(weir, target):
    elf = compile_as(weir, target, "sort", PROGRAM)

    def calls():
        rows = backtraces(weir("exec", elf, "2").stderr)["host0.cpu0"]
        return [row[-1] for row in rows if row[-1] != "inlined"]

    with_dwarf = calls()
    subprocess.run(["riscv64-unknown-elf-strip", "--strip-debug", elf], check=True)
    assert calls() == with_dwarf
    subprocess.run(["riscv64-unknown-elf-strip", elf], check=True)
    assert calls() == [with_dwarf[0], "... the image has no symbols to find its callers by"]


def test_damaged_debug_information_still_gives_a_report(weir):
    elf = compile_as(weir, "bare32", "sort", PROGRAM)
    whole = elf.read_bytes()
    headers = subprocess.check_output(["riscv64-unknown-elf-readelf", "-SW", elf], text=True)
    sections = re.findall(r"\.debug_\w+ +PROGBITS +\w+ (\w+) (\w+)", headers)
    assert len(sections) > 4
    chance = random.Random(1)
    for offset, size in sections:
        damaged = bytearray(whole)
        for _ in range(int(size, 16) // 50):
            damaged[int(offset, 16) + chance.randrange(int(size, 16))] = chance.randrange(256)
        run = weir("exec", weir.write("damaged.elf", bytes(damaged)), "2")
        assert (run.code, "store access fault" in run.stderr) == (3, True)
