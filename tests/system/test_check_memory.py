"""--check on the heap and on what is sent, in each kind of program."""

import re

import pytest
from support.mistakes import assert_clean, findings_of, marked

KINDS = ["handler", "host", "bare32", "bare64", "process", "rank"]
SENDERS = ["handler", "host", "rank"]

# The first line of the report, and the marks of the lines that follow it.
HEAP = {
    "one_past": ("heap overrun: .*wrote 1 byte, reaching offset 10 of a block of 10 bytes", ["allocates"]),
    "full_chunk": (r"heap overrun: .*read 1 byte, reaching offset (4[04]) of a block of \1 bytes", []),
    "before_start": ("heap overrun: .*read 4 bytes, reaching offset -4 of a block of 16 bytes", []),
    "half_outside": ("heap overrun: .*read 4 bytes, reaching offset 6 of a block of 6 bytes", []),
    "long_copy": ("heap overrun: .*wrote 101 bytes, reaching offset 100 of a block of 100 bytes", []),
    "open_string": ("heap overrun: .*read .* offset 24 of a block of 24 bytes", []),
    "shrunk": ("heap overrun: .* offset 50 of a block of 50 bytes", []),
    "aligned": ("heap overrun: .* offset 512 of a block of 512 bytes", []),
    "usable": ("heap overrun: .* offset 5 of a block of 5 bytes", []),
    "after_free": ("use after free: .*read 4 bytes, reaching offset 32 of a block of 64", ["frees", "allocates"]),
    "after_move": ("use after free: .* offset 20 of a block of 32 bytes", ["frees"]),
    "twice": ("double free: .* a block of 24 bytes", ["frees", "allocates"]),
    "middle": ("invalid free: .* offset 16 of a block of 64 bytes", []),
    "lost": ("memory leak: .*allocated 40 bytes in 1 block", []),
    "lost_ring": ("memory leak: .*allocated 32 bytes in 1 block", []),
}
SENT = {
    "padding": "sent 8 bytes, of which 3 at offset 1 were never written",
    "half_filled": "sent 64 bytes, of which 4 at offset 60 were never written",
    "copied": "sent 16 bytes, of which 4 at offset 8 were never written",
}


@pytest.mark.parametrize("kind", KINDS)
def test_each_mistake_with_the_heap_is_found_at_its_lines(mistakes, kind):
    image = mistakes.build("memory.c", kind)
    for name, (text, others) in HEAP.items():
        findings = findings_of(mistakes.run(kind, image, f"+{name}"))
        assert re.search(text, findings[0]), findings
        for finding, mark in zip(findings, [name, *(f"{name} {other}" for other in others)], strict=False):
            assert finding.endswith(marked("memory.h", mark)), findings
        assert len(findings) > len(others)


@pytest.mark.parametrize("kind", SENDERS)
def test_a_send_of_bytes_that_were_never_written_is_found(mistakes, kind):
    image = mistakes.build("memory.c", kind)
    for name, text in SENT.items():
        run = mistakes.run(kind, image, f"+{name}")
        assert text in findings_of(run)[0]
        assert re.search(rf"\n  {name} +memory.h:", run.stderr)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_the_correct_twins_are_clean_and_take_the_same_time(mistakes, kind, level):
    image = mistakes.build("memory.c", kind, *[level] * (level != "-O2"))
    assert_clean(lambda check: mistakes.run(kind, image, "-", check=check))


@pytest.mark.parametrize("settings", [{"sim.engine": "interpreter"}, {"sim.schedule": "reference"}], ids=str)
def test_each_engine_and_schedule_finds_the_same(mistakes, settings):
    image = mistakes.build("memory.c", "handler")
    for request in "+after_free", "+lost", "+copied":
        usual, other = (findings_of(mistakes.run("handler", image, request, way)) for way in ({}, settings))
        assert usual == other


def test_a_handler_on_an_rv64_core_is_checked(mistakes):
    image = mistakes.build("memory.c", "handler", "-march=rv64imac")
    wide = {"switch0.cpu.isa": "rv64imac_zawrs"}
    assert_clean(lambda check: mistakes.run("handler", image, "-", wide, check))
    for name in "one_past", "lost":
        assert findings_of(mistakes.run("handler", image, f"+{name}", wide))[0].endswith(marked("memory.h", name))


def test_nothing_is_looked_for_without_the_option(mistakes):
    mistakes.run("handler", mistakes.build("memory.c", "handler"), "+lost", check=False).ok()


def test_a_programs_own_allocator_is_left_alone(mistakes, weir):
    source = """
#include <stddef.h>
static _Alignas(16) char pool[256];
static size_t used;
__attribute__((noipa)) void* malloc(size_t bytes) { return pool + (used += bytes) - bytes; }
__attribute__((noipa)) void free(void* block) { (void)block; }
int main(void) { volatile char *first = malloc(16), *second = malloc(16); return first[15] + second[0]; }
"""
    weir("cc", "--target", "bare64", "-fno-builtin", weir.write("own.c", source), "-o", "own.elf").ok()
    mistakes.call("exec", "own.elf").ok()
