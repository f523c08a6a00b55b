"""Paging, the devices of QEMU's virt machine, and the tools that must follow virtual addresses."""

import json
import subprocess
import time
from collections import Counter
from random import Random

import pytest
from support.bare_metal import ENGINES, TIMINGS, output_of, qemu_command, run, weir_command
from support.debugger import Debugged
from test_random_programs import SEEDS, odd_settings

CALLS, PAGE_FAULTS = {8, 9}, {12, 13, 15}


def counters_of(weir_program, elf, folder, timing, settings):
    output = output_of(weir_command(weir_program, elf, timing=timing, settings=settings, out=folder))
    return output, json.loads((folder / "result.json").read_text())["counters"]


@pytest.mark.parametrize("seed", SEEDS)
def test_random_page_tables_do_what_they_do_on_qemu_in_equal_cycles(weir_program, harnessed, tmp_path, seed):
    elf = harnessed("random_pages", flags=[f"-DSEED={seed}"])
    expected = output_of(qemu_command(elf, supervisor=True)).splitlines()
    causes = Counter(int(line.split()[0], 16) for line in expected if b" " in line)
    assert set(causes) >= CALLS | PAGE_FAULTS
    random = Random(seed)
    for timing in TIMINGS:
        shape = odd_settings(random, timing) if seed % 4 else {}
        ways = [{"sim.schedule": "reference"}, *({"sim.engine": engine} for engine in ENGINES)]
        runs = [counters_of(weir_program, elf, tmp_path, timing, shape | way) for way in ways]
        for way, (output, counters) in zip(ways, runs, strict=True):
            for number, pair in enumerate(zip(output.splitlines(), expected, strict=True)):
                assert pair[0] == pair[1], (number, timing, shape, way)
            assert counters == runs[0][1], (timing, shape, way)


@pytest.mark.parametrize("timing", ["none", "host"])
def test_the_supervisors_timer_interrupts_a_busy_hart_on_time(weir_program, harnessed, tmp_path, timing):
    ways = [{"sim.schedule": "reference"}, *({"sim.engine": engine} for engine in ENGINES)]
    runs = [counters_of(weir_program, harnessed("busy_ticks"), tmp_path, timing, way) for way in ways]
    assert runs == [runs[0]] * len(ways)


@pytest.fixture
def high_kernel(harnessed, programs, xlen):
    def build_kernel(pages=4, faults=0):
        linked_at = (1 << xlen) - (1 << 30)
        flags = [f"-DPAGES={pages}", f"-DFAULTS={faults}", f"-Wl,--defsym=LINKED_AT={linked_at:#x}"]
        return harnessed("high_kernel", layout=f"-T{programs / 'high_kernel.ld'}", flags=flags)

    return build_kernel


def test_a_tlb_miss_reads_each_level_through_the_second_level_cache(weir_program, high_kernel, tmp_path, xlen):
    elf = high_kernel(pages=100)

    def counters(entries):
        output, found = counters_of(weir_program, elf, tmp_path, "host", {"cpu.tlb.entries": entries})
        assert output == b"done\n"
        return found

    roomy, tight = counters(1000), counters(50)
    more = {name.removeprefix("host0.cpu0."): tight[name] - roomy[name] for name in tight}
    # The hundred pages miss again in nine rounds, and the page of `total` is pushed out once in fifty misses.
    assert 900 <= more["tlb.data_misses"] <= 900 + 1000 // 50 + 3
    # One miss is for the stack, whose large page is a leaf of the root.
    assert more["l2.hits"] + more["l2.misses"] == (more["tlb.data_misses"] - 1) * (3 if xlen == 64 else 2) + 1


# The host's data cache has two ways of four pages. Three pages of one colour push each other out, and eight of all
# colours fit.
@pytest.mark.parametrize(("pages", "step", "physical_step", "misses"), [(3, 1, 4, 3 * 64), (8, 4, 1, 0), (8, 3, 1, 0)])
def test_a_lines_physical_address_picks_its_set(
    weir_program, harnessed, tmp_path, engine, pages, step, physical_step, misses
):
    def misses_in(rounds):
        sizes = {"PAGES": pages, "STEP": step, "PHYSICAL_STEP": physical_step, "ROUNDS": rounds}
        elf = harnessed("coloured_pages", flags=[f"-D{name}={value}" for name, value in sizes.items()])
        return counters_of(weir_program, elf, tmp_path, "host", engine)[1]["host0.cpu0.dcache.misses"]

    assert misses_in(40) - misses_in(10) == 30 * misses


def test_a_backtrace_follows_the_page_table(weir_program, high_kernel):
    result = run(weir_command(weir_program, high_kernel(faults=1)))
    report = result.stderr.decode()
    assert (result.returncode, "store page fault" in report, "0x1234" in report) == (3, True, True), report
    assert report.rindex(" touch ") < report.rindex(" work ") < report.rindex(" main "), report


def test_a_profile_names_code_at_both_of_its_addresses(weir_program, high_kernel, tmp_path):
    command = weir_command(weir_program, high_kernel(), out=tmp_path)
    output_of([*command[:2], "--profile", *command[2:]])
    stacks = "".join(path.read_text() for path in tmp_path.rglob("*.folded"))
    assert "main;work;sum_pages " in stacks
    assert "?" not in stacks


def test_gdb_stops_at_a_virtual_address_and_reads_and_writes_there(weir, high_kernel):
    with Debugged(weir, "exec", high_kernel().path) as debugged:
        output = debugged.gdb("break sum_pages", "continue", "p $priv", "p total", "set var total = 8", "continue")
    assert ("$1 = 1" in output, "$2 = 7" in output, "host0 returned 1" in output) == (True, True, True), output


def test_the_uart_and_the_plic_behave_as_on_qemu(weir_program, harnessed):
    elf = harnessed("serial_echo")
    for command in (qemu_command(elf, supervisor=True, serial=True), weir_command(weir_program, elf, timing="host")):
        for line, code in ((b"a line that is longer than the fifo\n", 0), (b"code 7\n", 7)):
            # On QEMU, input that comes during the guest's checks raises the interrupt again.
            with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as guest:
                assert guest.stdout.read(1) == b">"
                assert (guest.communicate(line, timeout=60)[0], guest.returncode) == (line.upper(), code)


def test_input_wakes_a_sleeping_hart_and_its_end_is_a_deadlock(weir_program, harnessed):
    command = weir_command(weir_program, harnessed("serial_echo"))
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as guest:
        assert guest.stdout.read(1) == b">"
        time.sleep(0.05)
        assert guest.communicate(b"late\n", timeout=60)[0] == b"LATE\n"
    assert run(command, stdin=b"no end of line").returncode == 4


def test_memory_can_move(weir_program, harnessed):
    elf = harnessed("counting_bits", layout="-Wl,-N,-Ttext=0x10000000")
    for timing in TIMINGS:
        output_of(weir_command(weir_program, elf, timing=timing, settings={"memory.base": "0x10000000"}))
    for base, cause in (("0x80000000", "does not fit"), ("0", "would cover the CLINT"), ("0x10000800", "4 KiB")):
        refused = run(weir_command(weir_program, elf, settings={"memory.base": base}))
        assert (refused.returncode, cause in refused.stderr.decode()) == (2, True), refused.stderr
