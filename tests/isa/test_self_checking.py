"""Programs that check one behaviour each. Those that QEMU can run are run there too, to check the checks."""

import json

import pytest
from support.bare_metal import (
    ENGINES,
    TIMINGS,
    output_of,
    qemu_command,
    run,
    weir_command,
)

# Name, harts, and whether QEMU 7.2 gets it right.
CASES = [
    ("counters", 1, False),
    ("counting_bits", 1, False),
    ("execute_right_ends_in_a_block", 1, False),
    ("faulting_atomics", 1, False),
    ("instruction_across_boundaries", 1, True),
    ("instruction_at_end_of_memory", 1, False),
    ("interrupts", 1, True),
    ("misaligned_harts", 4, True),
    ("rewritten_code", 2, True),
    ("rewritten_pages", 1, True),
    ("shared_pages", 4, True),
    ("shared_counters", 4, True),
    ("store_between_lr_and_sc", 2, False),
    ("supervisor", 1, True),
    ("wait_on_reservation", 2, False),
    ("wfi_with_masked_interrupt", 1, True),
]
# In the order of the bits that extensions.c returns.
EXTENSIONS = ["m", "a", "f", "d", "zba", "zbb", "zawrs", "c"]


@pytest.mark.parametrize(("name", "harts", "on_qemu"), CASES, ids=[case[0] for case in CASES])
def test_program_passes_with_equal_counters_on_both_engines(weir_program, harnessed, tmp_path, name, harts, on_qemu):
    elf = harnessed(name)
    if on_qemu:
        output_of(qemu_command(elf, harts, supervisor=True))

    def counters(timing, settings):
        settings = settings | {"cpus": harts, "sim.time_limit": "1s"}
        output_of(weir_command(weir_program, elf, timing=timing, settings=settings, out=tmp_path))
        return json.loads((tmp_path / "result.json").read_text())["counters"]

    for timing in TIMINGS:
        reference = counters(timing, {"sim.schedule": "reference"})
        assert all(counters(timing, {"sim.engine": engine}) == reference for engine in ENGINES), timing


@pytest.mark.parametrize("timing", ["embedded", "host"])
def test_a_misaligned_access_costs_time(weir_program, harnessed, engine, timing):
    output_of(weir_command(weir_program, harnessed("misaligned_cost"), timing=timing, settings=engine))


def test_only_the_extensions_in_the_isa_string_work(weir_program, harnessed, engine, xlen):
    elf = harnessed("extensions", "i")

    def working(settings):
        result = run(weir_command(weir_program, elf, settings=engine | settings))
        assert result.stdout == b""
        return {name for bit, name in enumerate(EXTENSIONS) if result.returncode >> bit & 1}

    assert working({}) == set(EXTENSIONS)
    for isa, expected in {
        "i": "",
        "imac": "m a c",
        "if_zbb": "f zbb",
        "ia_zawrs_zba": "a zawrs zba",
        "g": "m a f d",
        "gc": "m a f d c",
    }.items():
        assert working({"cpu.isa": f"rv{xlen}{isa}"}) == set(expected.split()), isa


def test_segments_load_at_their_physical_addresses_whatever_they_hold(weir_program, harnessed, programs):
    elf = harnessed("segments", layout=f"-T{programs / 'segments.ld'}")
    headers = output_of(["riscv64-unknown-elf-readelf", "--segments", "--wide", str(elf.path)]).decode()
    loads = [line.split()[4:6] for line in headers.splitlines() if line.lstrip().startswith("LOAD")]
    sizes = [(int(in_file, 16), int(in_memory, 16)) for in_file, in_memory in loads]
    assert (0, 0) in sizes
    assert any(0 == in_file < in_memory for in_file, in_memory in sizes)
    assert any(0 < in_file < in_memory for in_file, in_memory in sizes)
    output_of(qemu_command(elf))
    output_of(weir_command(weir_program, elf))


def test_file_headers_that_the_linker_puts_just_below_ram_are_left_out(weir_program, harnessed):
    elf = harnessed("wfi_with_masked_interrupt", layout="-Wl,-Ttext=0x80000000")
    output_of(weir_command(weir_program, elf))
