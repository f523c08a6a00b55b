"""Portals and the lightweight kernel, through the programs in guests/portals."""

import re
from pathlib import Path

import pytest
from support.debugger import Debugged, printed

GUESTS = Path(__file__).parent / "guests" / "portals"
MODES = pytest.mark.parametrize("mode", ["host", "nic"])


@pytest.fixture
def trial(weir, guests):
    def run(*args, settings=None, **params):
        words = ",".join(map(str, args))
        settings = {"node*.args": words, "sim.time_limit": "10s", **(settings or {})}
        return weir.run("seastar/mpi", settings, program=guests / "portals_trials.elf", **params)

    return run


def place_of(text):
    lines = (GUESTS / "trials.c").read_text().splitlines()
    (number,) = [number for number, line in enumerate(lines, 1) if text in line]
    return f"trials.c:{number}"


@MODES
@pytest.mark.parametrize(
    ("nodes", "processes", "options"),
    [(1, 1, {}), (3, 1, {}), (2, 2, {}), (2, 1, {"flow_control": False}), (2, 1, {"implicit_acks": True})],
)
def test_conformance(weir, guests, mode, nodes, processes, options):
    settings = {"node*.processes": processes, "sim.time_limit": "1s"}
    program = guests / "portals_conformance.elf"
    run = weir.run("seastar/mpi", settings, program=program, ranks=nodes, mode=mode, **options).ok()
    assert run.metrics["steps"] == 31
    assert run.metrics["swap_balance"] == 0
    assert run.metrics["max_mes"] * processes >= 2000


@pytest.mark.parametrize(("mode", "trips"), [("nic", [0, 1, 3]), ("host", [0, 0, 0])])
def test_round_trips_of_a_put_a_post_and_the_three_separate_calls(trial, mode, trips):
    near, far = (
        trial("call_times", ranks=1, mode=mode, settings={"node0.hypertransport.latency": latency}).ok().metrics
        for latency in ("1us", "3us")
    )
    added = [far[call] - near[call] for call in ("put_ns", "post_ns", "three_calls_ns")]
    assert added == pytest.approx([4000 * count for count in trips], abs=300)


def test_a_system_call_costs_what_its_parameter_says(trial):
    usual, slow = (
        trial("call_times", ranks=1, mode="host", settings={"node0.os.system_call_time": time}).ok().metrics
        for time in ("65ns", "1065ns")
    )
    assert slow["three_calls_ns"] - usual["three_calls_ns"] == pytest.approx(3000, abs=20)


@pytest.mark.parametrize(("mode", "size", "each"), [("host", 16, 1), ("host", 17, 2), ("nic", 17, 0)])
def test_interrupts_for_each_message_received(trial, mode, size, each):
    assert trial("latency", size, mode=mode).ok().counters["node0.hypertransport.receive_interrupts"] == 101 * each


def test_the_nic_walks_a_list_more_slowly_than_the_host(trial):
    def each_entry(mode):
        short, long = (trial("long_list", entries, mode=mode).ok().metrics["latency_ns"] for entries in (0, 200))
        return (long - short) / 200

    assert 0 < 3 * each_entry("host") < each_entry("nic") < 45


@MODES
def test_operations_on_a_dead_node_fail_and_free_their_descriptors(trial, mode):
    run = trial("unreachable", mode=mode, settings={"node1.power.off": True, "node*.ack_timeout": "1ms"}).ok()
    assert (run.metrics["failed_sends"], run.metrics["failed_replies"]) == (2, 2)


@MODES
def test_corrupt_data_fails_at_both_ends(trial, mode):
    metrics = trial("corruption", mode=mode, settings={"topology.link.corruption_rate": 0.01}).ok().metrics
    assert 0 < metrics["failed_puts"] == metrics["failed_acks"] < 40
    assert 0 < metrics["failed_replies"] < 40


@MODES
def test_a_rebooted_node_starts_its_processes_again(trial, mode):
    power = {"node1.power.down_at": "2ms", "node1.power.down_for": "1ms", "node*.processes": 2}
    assert trial("reboot", mode=mode, settings=power).ok().metrics["boots"] == 2


@pytest.mark.parametrize(("mode", "processes", "ranks"), [("nic", 4, 7), ("host", 20, 21)])
def test_processes_that_never_wait_share_a_core(trial, mode, processes, ranks):
    run = trial("slices", mode=mode, settings={"node*.processes": processes, "node*.ranks": ranks}).ok()
    assert run.metrics["ranks"] == ranks


def test_large_arrays_cost_nothing_until_touched(weir, guests):
    run = weir.run("seastar/mpi", {"node0.memory.size": "1GiB"}, program=guests / "memory_process.elf", ranks=1).ok()
    assert run.metrics["instructions"] < 10_000_000  # clearing the heap would take 50 million stores


def test_the_environment_reaches_a_process(trial):
    assert trial("environment", ranks=1, settings={"node0.env": "A=b,NUMBER=42"}).ok().metrics["variable"] == 42


@pytest.mark.parametrize("address", range(6))
def test_a_process_cannot_write_what_is_not_its_own(trial, address):
    run = trial("trespass", address, ranks=1, settings={"node0.processes": 2})
    assert run.code == 3
    assert re.search(rf"rank 1 had an unhandled trap: store.*page fault.* touch .*{place_of('void touch')}", run.stderr)
    assert re.search(rf"trespass .*{place_of('touch(addresses')}", run.stderr)


def test_a_stack_overflow_is_named(trial):
    run = trial("overflow", ranks=1, settings={"node0.stack": "64KiB"})
    assert run.code == 3
    assert "rank 0 overflowed its stack; raise node0.stack" in run.stderr
    assert "recurse" in run.stderr


@MODES
@pytest.mark.parametrize(("nodes", "processes"), [(2, 1), (1, 2)])
def test_a_deadlock_says_where_each_rank_waits(trial, mode, nodes, processes):
    run = trial("deadlock", mode=mode, ranks=nodes, settings={"node*.processes": processes})
    assert run.code == 4
    assert "rank 0 waits  " in run.stderr
    assert "rank 1 waits in the launcher's barrier" in run.stderr
    assert re.search(rf"wait_for_nothing .*{place_of('void wait_for_nothing')}", run.stderr)
    assert re.search(rf"deadlock .*{place_of('RANK == 1) weir_job_barrier')}", run.stderr)


def test_one_rank_that_fails_ends_the_job(trial):
    run = trial("give_up")
    assert run.code == 1
    assert "the program on node1 returned 7" in run.stderr
    assert place_of("exit(7)") in run.stderr


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"node*.processes": 5}, "the NIC has mailboxes for 4"),
        ({"node1.processes": 2}, "must be the same on all nodes"),
        ({"node*.ranks": 3}, "2 nodes have room for 2"),
        ({"node0.memory.size": "64MiB", "node0.stack": "63MiB"}, "does not fit"),
        ({"node0.env": "NAME"}, "'NAME' is not NAME=VALUE"),
        ({"node0.program": "weir:images/lightweight_kernel.elf"}, "not a static Linux program"),
    ],
)
def test_bad_settings_are_refused(trial, settings, message):
    run = trial("slices", settings=settings)
    assert run.code == 2
    assert message in run.stderr


def test_the_manuals_program_runs_under_gdb_with_a_profile_and_coverage(weir):
    page = (Path(__file__).parents[2] / "docs" / "portals.md").read_text()
    weir.write("hello.c", re.findall(r"```c\n(.*?)```", page, re.DOTALL)[0])
    weir("mpicc", "-O0", "-Wall", "-Werror", "hello.c", "-o", "hello.elf").ok()
    with Debugged(weir, "mpirun", "-n", "2", "--profile", "--coverage", "hello.elf") as debugged:
        output = debugged.gdb("break PtlPut", "continue", "p match_bits", "up", "p text", "delete", "continue")
        run = debugged.finish().ok()
    assert printed(output) == ["42", '"hello\\000\\000"'], output
    assert sorted(run.stdout.splitlines()) == ["rank 0: PTL_EVENT_SEND_END", "rank 1: PTL_EVENT_PUT_END"]
    assert ";main;PtlEQWait" in (run.out / "profile.folded").read_text()
    assert re.search(r"SF:.*hello\.c", (run.out / "coverage.info").read_text())
