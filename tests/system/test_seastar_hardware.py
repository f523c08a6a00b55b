"""SeaStar nodes as a system: their shape, their settings, their faults and the instruments."""

import json
import subprocess
import zlib
from pathlib import Path

import pytest
from support.captures import dissected
from support.simulator import run_exactly

RING = """
#include <mpi.h>
#include <string.h>
int main(int argc, char** argv) {
  static char out[300], in[300];
  int rank, size;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  const int before = (rank + size - 1) % size;
  memset(out, 'a' + rank, sizeof out);
  MPI_Sendrecv(out, 300, MPI_CHAR, (rank + 1) % size, 0, in, 300, MPI_CHAR, before, argc - 1, MPI_COMM_WORLD,
               MPI_STATUS_IGNORE);
  MPI_Finalize();
  memset(out, 'a' + before, sizeof out);
  return memcmp(in, out, sizeof in) != 0;
}
"""


@pytest.fixture
def ring(weir, tmp_path_factory):
    """Each rank passes 300 bytes to the next. With an argument, it waits for a tag that never comes."""
    program = tmp_path_factory.getbasetemp() / "seastar_ring.elf"
    if not program.exists():
        weir("mpicc", "-O2", "-g", weir.write("ring.c", RING), "-o", program).ok()
    return lambda settings=None, **params: weir.run("seastar/mpi", settings, program=program, **params)


def test_a_torus_shortens_the_way_and_spare_places_forward(ring):
    line, closed = (ring(ranks=5, y=1, z=1, torus=torus).ok() for torus in ("none", "x"))
    assert [len(run.result["topology"]["links"]) for run in (line, closed)] == [4, 5]
    assert closed.total("router.hops") < line.total("router.hops")
    assert ring(ranks=3, x=2, y=2).ok().counters["spare_router3.router.hops"] > 0


def test_the_summary_lines_up_long_names_of_metrics(ring):
    rows = [row for row in ring(ranks=2).ok().stderr.splitlines() if row.startswith("  firmware_")]
    assert len(rows) > 10
    assert len({row.rindex(" ") for row in rows}) == 1


def test_faults_are_seeded_and_survived(ring):
    faults = {"topology.link.bit_error_rate": 0.001, "node.ecc.upsets": 3, "node.ecc.upset_interval": "1us"}
    faults["node.ecc.scrub_period"] = "10us"
    first, again, other = (ring({**faults, "sim.seed": seed}, ranks=4).ok() for seed in (1, 1, 2))
    assert first.total(".retries") > 0
    assert first.total("ecc.flipped") == 12
    assert first.total("ecc.corrected") > 0
    assert first.result == again.result
    assert first.counters != other.counters


def test_a_double_memory_error_stops_the_run(ring):
    run = ring({"node1.ecc.double_upset_at": "20us"})
    assert run.code != 0
    assert "ECC cannot correct" in run.stderr


@pytest.mark.parametrize("mode", ["host", "nic"])
def test_a_rebooted_node_starts_afresh(ring, mode):
    plain = ring(ranks=1, mode=mode).ok()
    outage = {"node0.power.down_at": "20us", "node0.power.down_for": "1ms"}
    rebooted = ring(outage, ranks=1, mode=mode).ok()
    assert rebooted.result["end_time_ns"] == pytest.approx(1_020_000 + plain.result["end_time_ns"], abs=5000)


@pytest.mark.parametrize(
    "faults",
    [
        {},
        {"topology.link.bit_error_rate": 1e-4, "topology.link.corruption_rate": 0.01},
        {"node3.power.down_at": "150 us", "node3.power.down_for": "10 us"},
    ],
)
def test_a_ring_gives_the_results_of_the_reference_schedule(ring, faults):
    assert run_exactly(lambda settings: ring(faults | settings, ranks=8)).total("router.hops") > 0


def test_a_stored_setting_of_coupling_is_accepted_and_changes_nothing(ring):
    assert ring({"node.coupling": "loose"}, ranks=8).ok().counters == ring(ranks=8).ok().counters


def test_a_deadlock_names_the_ranks_and_not_the_idle_firmware(ring):
    run = ring({"node.args": "wait"})
    assert run.result["status"] == "deadlock"
    assert "ring.c" in run.stderr
    assert "nic.cpu0" not in run.result["report"]


def test_a_deadlock_names_a_node_that_is_down(ring):
    run = ring({"node.args": "wait", "node1.power.down_at": "1ms"})
    assert (run.result["status"], "went down at 1" in run.stderr) == ("deadlock", True)


def test_nodes_take_few_of_linuxs_mappings(weir):
    """It allows 65,530 by default, so a thread for each core would end at 16,000 nodes."""
    source = weir.write("wait.c", '#include <stdio.h>\nint main(void) { puts("up"); fflush(stdout); getchar(); }')
    weir("mpicc", source, "-o", "wait.elf").ok()

    def mappings(nodes):
        command = [weir.program, "mpirun", "-n", str(nodes), "wait.elf"]
        with subprocess.Popen(command, cwd=weir.folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as running:
            assert running.stdout.readline() == b"up\n"
            count = len(Path(f"/proc/{running.pid}/maps").read_text().splitlines())
            running.kill()
        return count

    assert mappings(264) - mappings(8) < 256


def test_the_instruments_show_both_cores_and_every_packet(weir, ring, tmp_path_factory):
    plain = ring().ok()
    out = Path(weir.folder) / "watched"
    program = tmp_path_factory.getbasetemp() / "seastar_ring.elf"
    run = weir("mpirun", "-n", "2", "--trace", "--pcap", "--profile", "--out", out, program, out=out).ok()
    assert run.metrics["time_ns"] == plain.metrics["time_ns"]

    names = ["seastar.source", "seastar.kind", "seastar.meaning", "seastar.crc", "seastar.data"]
    rows = dissected(out, *names)
    assert len(rows) == run.total("dma.send.packets")
    assert {"REQUEST", "ACK"} <= {row[2] for row in rows}
    body = [row for row in rows if row[0] == "1" and row[1] != "0"]
    assert b"".join(bytes.fromhex(row[4]) for row in body) == b"b" * 300
    assert int(body[-1][3], 16) == zlib.crc32(b"b" * 300)

    events = json.loads((out / "trace.json").read_text())["traceEvents"]
    assert sum(event.get("name") == "tail" for event in events) == 2 * 2  # two engines, each way
    assert sum(event.get("name", "").startswith("SeaStar ") for event in events) == run.total("router.hops")
    stacks = (out / "profile.folded").read_text()
    assert "firmware_main" in stacks
    assert "MPI_Sendrecv" in stacks
    weir("report", out).ok()
    assert "node1" in (out / "report.html").read_text()


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"ranks": 9, "x": 2, "y": 2, "z": 2}, "2 x 2 x 2 has 8 places, too few for 9 nodes"),
        ({"x": 1000, "y": 1000}, "past the limit"),
        ({"node0.power.down_for": "1ms"}, "down_at"),
        ({"node.firmware_words": "1,2,3,4,5"}, "room for four"),
        ({"implicit_acks": True, "flow_control": False}, "needs flow_control"),
        ({"backoff": True, "flow_control": False}, "needs flow_control"),
        ({"rendezvous": True, "flow_control": False}, "needs flow_control"),
        ({"rendezvous": True, "mode": "host"}, "needs mode=nic"),
        ({"collectives": True, "mode": "host"}, "needs mode=nic"),
        ({"node.rendezvous_size": "1KiB"}, "needs rendezvous"),
        ({"node.nic.memory.size": "8KiB"}, "does not fit"),
        ({"firmware": "weir:images/nic_firmware.elf"}, "not SeaStar firmware"),
    ],
)
def test_bad_settings_name_their_cause(ring, settings, cause):
    run = ring(settings)
    assert run.code == 2
    assert cause in run.stderr
