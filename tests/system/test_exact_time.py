"""The definition of time in docs/time.md, checked by hand and against the reference schedule."""

import json
import re

import pytest
from support.bare_metal import build_freestanding
from support.simulator import run_exactly

EXIT = "finish: slli a0, a0, 1; ori a0, a0, 1; la t0, tohost; sd a0, 0(t0)\n1: wfi; j 1b\n"
DATA = ".data; .balign 64; .globl tohost; tohost: .dword 0; .balign 64; word: .dword 0\n"


@pytest.fixture
def harts(weir):
    """Runs assembly on harts that take a cycle for each instruction, with `word` at s0. It may jump to `finish`."""

    def run(source, settings=None, cpus=2):
        path = weir.write("harts.S", f".option norvc; .globl _start; _start: la s0, word\n{source}\n{EXIT}{DATA}")
        build_freestanding(weir.folder / "harts.elf", 64, path, extensions="imafdc")
        machine = {"model": "machine", "program": "harts.elf", "cpus": cpus}
        system = weir.write("harts.yaml", json.dumps({"nodes": {"machine": machine}}))
        return weir.run(system, settings)

    return run


def returned(run):
    return int(run.stderr.split("returned ")[1].split()[0]) if run.code else 0


@pytest.mark.parametrize("loader", [0, 1])
@pytest.mark.parametrize("wait", [0, 1, 7, 29])
def test_a_load_sees_the_stores_before_its_cycle_and_no_others(harts, loader, wait):
    # One block stores 1 to 30 in every second cycle, the first in the cycle of the load after one nop.
    source = f"""
        li t0, {loader}; beq a0, t0, 2f
        .rept 30; addi t1, t1, 1; sd t1, 0(s0); .endr
     1: wfi; j 1b
     2: .rept {wait}; nop; .endr; ld a0, 0(s0); j finish"""
    # Within a cycle, hart 0 goes first.
    expected = (wait + loader) // 2
    assert returned(run_exactly(lambda settings: harts(source, settings))) == expected


def test_harts_in_step_lose_all_but_one_of_their_additions(harts):
    source = """
        li t1, 100
     1: ld t0, 0(s0); addi t0, t0, 1; sd t0, 0(s0); addi t1, t1, -1; bnez t1, 1b
        bnez a0, 2f; ld a0, 0(s0); j finish
     2: wfi; j 2b"""
    assert returned(run_exactly(lambda settings: harts(source, settings, cpus=4))) == 100


WAIT_FOR_TIMER = """
        bnez a0, 2f
        li t0, 0x2004000; li t1, {ticks}; sd t1, 0(t0); li t0, 0x80; csrw mie, t0; wfi
        sd t0, 0(s0)
     1: j 1b
     2: addi s1, s1, 0; ld t0, 0(s0); beqz t0, 2b
        li a0, 0; j finish"""


def test_a_parked_spin_is_charged_for_each_pass(harts):
    run = run_exactly(lambda settings: harts(WAIT_FOR_TIMER.format(ticks=5000), settings)).ok()
    assert run.counters["machine.cpu1.instructions"] == pytest.approx(500_000, abs=20)


def test_an_hour_of_spinning_is_skipped(harts):
    run = harts(WAIT_FOR_TIMER.format(ticks=36 * 10**9), cpus=16).ok()
    assert run.counters["machine.cpu1.instructions"] == pytest.approx(3600 * 10**9, abs=20)


SPIN = "1: ld t0, 0(s0); fence; beqz t0, 1b"


@pytest.mark.parametrize(
    "settings",
    [{}, {"machine.timing": "host"}, {"machine.timing": "embedded", "machine.cpu.dcache.model": "none"}],
    ids=["untimed", "cached", "uncached"],
)
def test_a_spin_that_nothing_can_end_is_a_deadlock(harts, settings):
    run = run_exactly(lambda more: harts(SPIN, settings | more))
    assert (run.code, run.result["status"]) == (4, "deadlock")
    assert all(f"machine.cpu{hart}  spins, and waits for a write to 0x8000" in run.stderr for hart in (0, 1))


LONG_SPINS = {
    "changes_and_restores_its_own_slot": "slli t1, a0, 3; add t1, t1, s0; li t2, 5\n"
    "1: sd t2, 64(t1); ld t0, 0(s0); sd zero, 64(t1); beqz t0, 1b",
    "stores_what_the_other_stores": "li t2, 5; 1: sd t2, 64(s0); ld t0, 0(s0); beqz t0, 1b",
    "backs_off": "1: li t1, 1000; 2: addi t1, t1, -1; bnez t1, 2b; ld t0, 0(s0); beqz t0, 1b",
}


@pytest.mark.parametrize("timing", [{}, {"machine.timing": "host", "machine.cpu.dcache.hit_cycles": 1}])
@pytest.mark.parametrize("source", LONG_SPINS.values(), ids=LONG_SPINS)
def test_a_spin_may_store_and_take_long(harts, source, timing):
    run = run_exactly(lambda more: harts(source, timing | {"sim.time_limit": "2 ms"} | more))
    assert run.result["status"] == "deadlock"
    assert run.stderr.count("spins, and waits for a write to 0x8000") == 2


def test_an_hour_of_a_long_spin_is_skipped(harts):
    wait = "li t1, 999; 3: sd t1, 64(s0); addi t1, t1, -1; bnez t1, 3b; sd zero, 64(s0)"
    run = harts(WAIT_FOR_TIMER.format(ticks=36 * 10**9).replace("addi s1, s1, 0", wait)).ok()
    assert run.counters["machine.cpu1.instructions"] == pytest.approx(3600 * 10**9, abs=4000)


@pytest.mark.parametrize("asker", [0, 1])
@pytest.mark.parametrize("delay", range(-12, 4))
def test_a_store_that_is_still_to_come_is_no_deadlock(harts, asker, delay):
    # Weir looks for a deadlock in cycle 100,000. Around then one hart asks, and goes on to wait for the answer.
    source = f"""
        li t0, {asker}; bne a0, t0, 3f
        li t1, 49990; 1: addi t1, t1, -1; bnez t1, 1b
        .rept {12 + delay}; nop; .endr; li t1, 1; sd t1, 0(s0)
     2: ld t0, 64(s0); beqz t0, 2b
        li a0, 0; j finish
     3: ld t0, 0(s0); beqz t0, 3b
        sd t0, 64(s0)
     4: wfi; j 4b"""
    run_exactly(lambda settings: harts(source, settings)).ok()


def test_a_flag_that_a_spinning_hart_flashes_can_end_the_spin_of_another(harts):
    # The flag is up for one cycle in 1,501, and is read once in 1,500. So the two meet only after many looks.
    source = """
        li t2, 1; bnez a0, 3f
     1: sd t2, 0(s0); sd zero, 0(s0); li t1, 748; 2: addi t1, t1, -1; bnez t1, 2b; ld t0, 64(s0); beqz t0, 1b
     3: li t1, 748; 4: addi t1, t1, -1; bnez t1, 4b; nop; ld t0, 0(s0); beqz t0, 3b
        li a0, 0; j finish"""
    assert run_exactly(lambda settings: harts(source, settings)).ok().metrics["time_ns"] > 2_000_000


def test_a_miss_after_a_sleep_keeps_its_interlock(harts):
    source = """
        li s1, 300
     1: lr.w zero, (s0); .word 0x01d00073  # wrs.sto
        li s2, 20
     2: addi s0, s0, 128; lw t0, 0(s0); add t2, t2, t0
        addi t1, s1, 100; 3: addi t1, t1, -1; bnez t1, 3b
        addi s2, s2, -1; bnez s2, 2b
        addi s1, s1, -1; bnez s1, 1b
        li a0, 0; j finish"""
    run_exactly(lambda settings: harts(source, {"machine.timing": "host"} | settings, cpus=1)).ok()


def test_a_handlers_hopeless_spin_is_reported_with_its_line(weir):
    source = """#include <weir/handler.h>
        volatile int ready;
        WEIR_PACKET_HANDLER(wait_for_nobody, void* message, uint32_t length) {
          while (!ready) continue;
        }"""
    weir("cc", "--target", "handler", weir.write("spin.c", source), "-o", "spin.elf").ok()
    bench = {"image": "spin.elf", "handler": "wait_for_nobody", "source0.message_count": 1}
    run = run_exactly(lambda settings: weir.run("parts/bench", bench | settings))
    assert run.code == 4
    assert re.search(r"switch0.cpu0 +spins, and waits for a write to 0x\w+ +wait_for_nobody +spin.c:4", run.stderr)


def test_a_loop_that_waits_for_the_clock_is_no_spin(harts):
    source = "li t1, 900000; 1: ld t0, 0(s0); csrr t0, mcycle; sltu t0, t0, t1; bnez t0, 1b; li a0, 0; j finish"
    assert run_exactly(lambda settings: harts(source, settings)).ok().metrics["time_ns"] == pytest.approx(
        900_000, abs=20
    )


@pytest.mark.parametrize(
    ("limit", "instructions"), [({"sim.time_limit": "77.7 us"}, 77_700), ({"sim.instruction_limit": 54_321}, 54_321)]
)
def test_a_limit_stops_a_spin_where_the_reference_does(harts, limit, instructions):
    run = run_exactly(lambda settings: harts(SPIN, limit | settings))
    assert run.result["status"] == "limit"
    assert run.counters["machine.cpu0.instructions"] == pytest.approx(instructions, abs=3)


def test_a_quantum_marks_the_result_as_inexact(weir):
    def run(quantum):
        return weir.run("active_switch/line_rate", {"sim.quantum": quantum}, frames=500).ok()

    runs = [run("0 ns"), run("1 us")]
    assert [(run.result["exact"], "approximate" in run.stderr) for run in runs] == [(True, False), (False, True)]


def of_node(run, node):
    return {name: count for name, count in run.result["counters"].items() if name.startswith(node + ".")}


def test_a_node_is_timed_alike_beside_nodes_that_it_never_meets(weir):
    def run(system):
        path = weir.write("system.yaml", json.dumps({"extend": "active_switch/md5"} | system))
        return weir.run(path, size="32 KiB", cpus=4).ok()

    source = {"model": "traffic_source", "to": "a_sink", "rate": "3 Gb/s", "message_count": 10**8, "sizes": [64, 300]}
    nodes = {"a_switch": {"model": "switch"}, "a_source": source, "a_sink": {"model": "traffic_sink"}}
    alone = run({})
    beside = run({"nodes": nodes, "links": [["a_source", "a_switch"], ["a_sink", "a_switch"], ["a_switch", "switch0"]]})
    assert beside.counters["a_source.port.packets"] > 500
    assert beside.metrics["time_ns"] == alone.metrics["time_ns"]
    for node in ("host0", "storage0", *(f"switch0.cpu{cpu}" for cpu in range(4))):
        assert of_node(beside, node) == of_node(alone, node)


def test_the_launchers_barrier_takes_the_control_latency(weir):
    weir.write("init.c", "#include <mpi.h>\nint main(void) { MPI_Init(0, 0); return 0; }")
    weir("mpicc", "init.c", "-o", "init.elf").ok()

    def end(latency):
        return weir.run("seastar/mpi", {"sim.control_latency": latency}, program="init.elf").ok().result["end_time_ns"]

    assert end("300 us") - end("100 us") == 200_000


@pytest.mark.parametrize("collectives", ["host", "switch"])
def test_ranks_that_compute_between_messages_are_timed_as_in_the_reference(weir, collectives):
    source = """
        #include <mpi.h>
        static volatile long lines[512][8];
        int main(void) {
          MPI_Init(0, 0);
          int rank, sum = 0;
          MPI_Comm_rank(MPI_COMM_WORLD, &rank);
          for (int round = 0; round < 8; ++round) {
            for (int line = 0; line < (rank + round) % 4 * 16; ++line) sum += lines[64 * round + line * 37 % 64][0];
            MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
          }
          return MPI_Finalize() + sum;
        }"""
    weir.write("rounds.c", source)
    weir("mpicc", "rounds.c", "-o", "rounds.elf").ok()
    system = {"program": "rounds.elf", "ranks": 5, "collectives": collectives}
    run_exactly(lambda settings: weir.run("modern/mpi", system | settings)).ok()


@pytest.mark.parametrize("limit", ["9.999 us", "31 us", "123.456 us"])
@pytest.mark.parametrize("system", ["active_nic/md5", "seastar/benchmark", "device_cluster/web"])
def test_a_run_that_is_cut_short_stops_where_the_reference_does(weir, system, limit):
    assert run_exactly(lambda settings: weir.run(system, {"sim.time_limit": limit} | settings)).code == 5
