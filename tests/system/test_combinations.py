"""Any program on any network: MPI, handlers and traffic, over each topology and each kind of adapter."""

import json
from pathlib import Path

import pytest
from support.simulator import run_exactly

GROUPS = sorted(source.stem for source in (Path(__file__).parent / "guests/mpi").glob("*.c") if source.stem != "main")
ADAPTERS = ["host", "nic_host", "smp_host", "seastar"]
TOPOLOGIES = {
    "single": {"model": "single"},
    "tree": {"model": "tree", "fan_in": 2},
    "fat_tree": {"model": "fat_tree", "fan_in": 2, "routing": "adaptive"},
    "torus": {"model": "torus", "dimensions": [4, 2]},
    "dragonfly": {"model": "dragonfly", "routing": "adaptive"},
}
FILE = bytes(range(250)) * 40
RANKS = 4
SUM_OF_RANKS = 10_000 * (1 + 2 + 3 + 4)


@pytest.fixture
def kit(weir, guests):
    """Describes hosts of one model, beside a disk and a flow of traffic. All that can run handlers does."""
    handlers = [str(guests / "sums_handler.elf")]
    own = {
        "nic_host": {"nic.handlers": handlers},
        "seastar": {"parts": ["seastar", "handlers"], "active.handlers": handlers},
    }

    def describe(adapter, topology):
        nodes = {
            "storage0": {"model": "storage", "disk.model": "fixed_rate"},
            "node": {"model": adapter, "count": RANKS, "memory.size": "1 GiB"} | own.get(adapter, {}),
            "source0": {"model": "traffic_source", "to": "sink0", "rate": "4 Gb/s", "message_count": 300},
            "sink0": {"model": "traffic_sink"},
            "switch": {"model": "active_switch", "handlers": handlers},
        }
        (weir.folder / "input.bin").write_bytes(FILE)
        return {"nodes": nodes, "topology": topology, "workloads": {"input": {"model": "file", "path": "input.bin"}}}

    return describe


@pytest.fixture
def mpirun(weir, guests):
    def run(system, program, *args, ranks=RANKS, settings=None):
        path = system if isinstance(system, str) else weir.write("kit.yaml", json.dumps(system))
        return weir.mpirun(ranks, guests / program, *args, system=path, settings=settings)

    return run


@pytest.mark.parametrize("topology", TOPOLOGIES)
@pytest.mark.parametrize("adapter", ADAPTERS)
def test_ranks_handlers_disks_and_traffic_share_a_network(kit, mpirun, adapter, topology):
    places = ["switch0"] + (["own", "next"] if adapter in ("nic_host", "seastar") else [])
    system = kit(adapter, TOPOLOGIES[topology])
    run = run_exactly(lambda settings: mpirun(system, "sums_process.elf", "disk", *places, settings=settings)).ok()
    assert run.stdout.split() == [str(2 * RANKS * sum(FILE))] + [str(SUM_OF_RANKS)] * len(places)
    assert run.counters["sink0.received_messages"] == 300


@pytest.mark.parametrize(
    ("topology", "settings"),
    [
        ("single", {"node.processes": 2}),
        ("fat_tree", {"link.credits": 1, "switch.crossbar.model": "input_queued"}),
        ("torus", {f"link{link}.down_at": "300 us" for link in (8, 13)}),
    ],
)
@pytest.mark.parametrize("adapter", ADAPTERS)
def test_all_of_mpi_works(kit, mpirun, adapter, topology, settings):
    run = mpirun(kit(adapter, TOPOLOGIES[topology]), "mpi_checks.elf", *GROUPS, ranks=3, settings=settings)
    assert run.ok().stdout.split() == GROUPS


@pytest.mark.parametrize("processes", [1, 2])
@pytest.mark.parametrize("adapter", ADAPTERS)
def test_all_of_portals_works(kit, mpirun, adapter, processes):
    run = mpirun(kit(adapter, TOPOLOGIES["tree"]), "portals_conformance.elf", settings={"node.processes": processes})
    assert (run.ok().metrics["steps"], run.metrics["swap_balance"]) == (31, 0)


@pytest.mark.parametrize("adapter", ADAPTERS)
@pytest.mark.parametrize(("messages", "size"), [(2000, 8), (300, 3000)])
def test_a_flood_of_unexpected_messages_arrives(kit, mpirun, adapter, messages, size):
    mpirun(kit(adapter, TOPOLOGIES["single"]), "mpi_limits_process.elf", "flood", messages, size, 2, ranks=2).ok()


@pytest.mark.parametrize(
    ("topology", "settings"),
    [
        ("fat_tree", {}),
        ("dragonfly", {}),
        ("torus", {"topology.routing": "adaptive"}),
        ("torus", {"link9.down_at": "1 s"}),
    ],
)
@pytest.mark.parametrize("adapter", ADAPTERS)
def test_all_send_to_all_where_packets_may_overtake(weir, mpirun, adapter, topology, settings):
    nodes = {"node": {"model": adapter, "count": 8, "memory.size": "1 GiB"}, "switch": {"model": "switch"}}
    system = {"nodes": nodes, "topology": TOPOLOGIES[topology]}
    mpirun(system, all_to_all(weir), ranks=8, settings=settings).ok()


def all_to_all(weir):
    source = """#include <mpi.h>
        enum { EACH = 300 };
        static int out[8][EACH], in[8][EACH];
        int main(void) {
          int self, ranks, wrong = 0;
          MPI_Request requests[16];
          MPI_Init(0, 0);
          MPI_Comm_rank(MPI_COMM_WORLD, &self);
          MPI_Comm_size(MPI_COMM_WORLD, &ranks);
          for (int round = 0; round < 3; round++) {
            for (int peer = 0; peer < ranks; peer++) {
              for (int i = 0; i < EACH; i++) out[peer][i] = (i * 8 + self) * 32 + peer * 4 + round;
              MPI_Irecv(in[peer], EACH, MPI_INT, peer, 0, MPI_COMM_WORLD, &requests[peer]);
            }
            for (int peer = 0; peer < ranks; peer++)
              MPI_Isend(out[peer], EACH, MPI_INT, peer, 0, MPI_COMM_WORLD, &requests[ranks + peer]);
            MPI_Waitall(2 * ranks, requests, MPI_STATUSES_IGNORE);
            for (int peer = 0; peer < ranks; peer++)
              for (int i = 0; i < EACH; i++) wrong |= in[peer][i] != (i * 8 + peer) * 32 + self * 4 + round;
          }
          MPI_Finalize();
          return wrong;
        }"""
    weir("mpicc", weir.write("all.c", source), "-o", "all.elf").ok()
    return weir.folder / "all.elf"


def test_a_mesh_that_is_cut_for_good_names_the_link_and_one_that_mends_goes_on(weir, mpirun):
    program, cut = all_to_all(weir), {"link0.down_at": "50 us"}
    stuck = mpirun("seastar/mpi", program, ranks=2, settings=cut)
    assert (stuck.code, "link0, which is down" in stuck.stderr) == (4, True), stuck.stderr
    mpirun("seastar/mpi", program, ranks=2, settings=cut | {"link0.down_for": "1000 s"}).ok()


def test_a_host_with_a_bridge_can_have_a_disk(weir, mpirun):
    node = {"model": "smp_host", "count": 2, "parts": ["bridge", "channel_adapter", "disks"]}
    mpirun({"nodes": {"node": node}, "links": [["node0", "node1"]]}, all_to_all(weir), ranks=2).ok()


def test_ranks_skip_the_nodes_that_are_no_hosts_or_have_a_program(mpirun, guests):
    other = {"model": "host", "program": str(guests / "trials_host.elf")}
    nodes = {"a": {"model": "host"}, "disk": {"model": "storage"}, "b": {"model": "nic_host", "count": 2}}
    system = {"nodes": nodes | {"switch": {"model": "switch"}}, "topology": {"model": "single"}}
    assert mpirun(system, "mpi_checks.elf", *GROUPS, ranks=3).ok().stdout.split() == GROUPS
    system["nodes"]["b1"] = other | {"model": "nic_host"}
    assert "2 nodes have room for 2" in mpirun(system, "mpi_checks.elf", ranks=3).stderr


def on_a_mesh(system, **topology):
    """The switch, with the disk and the traffic's source, hangs on one SeaStar, and the sink on the farthest."""
    links = [["switch0", "node0"], ["storage0", "switch0"], ["source0", "switch0"], ["sink0", "node3"]]
    nodes = {name.replace("switch", "switch0"): node for name, node in system["nodes"].items()}
    return system | {"nodes": nodes, "links": links, "topology": {"model": "mesh"} | topology}


@pytest.mark.parametrize("topology", [{}, {"x": 3, "y": 2, "torus": "x"}, {"routing": "adaptive"}])
def test_ranks_handlers_disks_and_traffic_share_a_mesh(kit, mpirun, topology):
    system = on_a_mesh(kit("seastar", None), **topology)
    places = ["switch0", "own", "next"]
    run = run_exactly(lambda settings: mpirun(system, "sums_process.elf", "disk", *places, settings=settings)).ok()
    assert run.stdout.split() == [str(2 * RANKS * sum(FILE))] + [str(SUM_OF_RANKS)] * 3
    assert run.counters["sink0.received_messages"] == 300


@pytest.mark.parametrize(
    "settings",
    [
        {"topology.link.model": "serial", "node.crossbar.model": "input_queued"},
        {"link*.model": "ethernet", "*.crossbar.model": "central_queue"},
        {"*.crossbar.arbiter.model": "round_robin", "topology.link.credits": 1},
        {"topology.routing": "adaptive"},
        {"link0.down_at": "200 us", "link2.down_at": "250 us", "link2.down_for": "100 us"},
    ],
)
def test_all_of_mpi_works_on_a_mesh_with_other_models(mpirun, settings):
    shape = {"x": 3, "y": 2, "z": 1, "torus": "x"}
    run = mpirun("seastar/mpi", "mpi_checks.elf", *GROUPS, ranks=5, settings=shape | settings)
    assert run.ok().stdout.split() == GROUPS


def test_a_users_link_arbiter_and_routing_fit_a_mesh(weir, guests):
    def run(settings):
        system = {
            "extend": "seastar/mpi",
            "plugins": [str(guests.parent / "plugins/own_network.so")],
            "params": {"program": "weir:images/mpi_benchmarks.elf"},
            "set": {"node.args": ["ping_pong", 8, 3, 0]} | settings,
        }
        return weir.run(weir.write("own.yaml", json.dumps(system))).ok()

    own = run({"topology.link.model": "leisurely", "node.crossbar.arbiter.model": "last", "topology.routing": "spray"})
    # A message of one packet crosses one link, which takes 1 us where it took 25.6 ns.
    assert own.metrics["latency_ns"] - run({}).metrics["latency_ns"] == pytest.approx(974, abs=60)
    assert own.counters["node0.crossbar.arbiter.choices"] == own.counters["node0.crossbar.packets"] > 0


def test_a_mesh_needs_no_link_to_the_rest_of_its_system(weir, guests):
    system = {
        "extend": "active_switch/grep",
        "nodes": {"node": {"model": "seastar", "count": 3, "program": str(guests / "sums_process.elf")}},
        "topology": {"model": "mesh", "x": 2, "y": 2},
        "set": {"link1.bandwidth": "100 MB/s"},
    }
    run = weir.run(weir.write("apart.yaml", json.dumps(system))).ok()
    sent, busy = (run.counters[f"storage0.adapter.port.{name}"] for name in ("sent_bytes", "busy_ps"))
    assert busy == sent * 10_000
    again = weir.run(weir.write("spelled.yaml", weir("validate", "apart.yaml").ok().stdout)).ok()
    assert again.counters == run.counters


def test_a_computer_has_the_parts_that_it_lists(weir, kit, mpirun, guests):
    system = kit("computer", TOPOLOGIES["single"])
    handlers = [str(guests / "sums_handler.elf")]
    system["nodes"]["node"] |= {"parts": ["handlers", "channel_adapter"], "active.handlers": handlers}
    system["nodes"]["storage0"] = {"model": "computer", "parts": ["disks"], "runs": "firmware"}
    run = mpirun(system, "sums_process.elf", "disk", "own", "next").ok()
    assert run.stdout.split() == [str(2 * RANKS * sum(FILE))] + [str(SUM_OF_RANKS)] * 2


def test_a_host_is_a_computer_with_presets(weir):
    spelled = {"host0.model": "computer", "host0.parts": "channel_adapter", "host0.memory.size": "1 GiB"}
    assert weir.run("active_switch/grep", spelled).ok().counters == weir.run("active_switch/grep").ok().counters


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"parts": "chanel_adapter"}, "did you mean 'channel_adapter'"),
        ({"parts": "disks,disks"}, "at most once"),
        ({"parts": "active_nic,channel_adapter"}, "each is the host's adapter"),
        ({"parts": "ethernet"}, "takes its commands from a 'bridge'"),
        ({"parts": "seastar", "runs": "bare"}, "needs runs=program"),
        ({"parts": "seastar,handlers", "power.down_at": "1 ms"}, "only a SeaStar with no other part can go down"),
    ],
)
def test_parts_that_do_not_go_together_are_refused(weir, settings, cause):
    refused = weir.run("active_switch/grep", {f"host0.{key}": value for key, value in settings.items()})
    assert (refused.code, cause in refused.stderr) == (2, True), refused.stderr


def test_seastars_on_a_mesh_run_each_others_handlers(mpirun, guests):
    handlers = {"node.parts": "seastar,handlers", "node.active.handlers": guests / "sums_handler.elf"}
    assert mpirun("seastar/mpi", "sums_process.elf", "own", settings=handlers).ok().stdout == f"{SUM_OF_RANKS}\n"
    assert mpirun("seastar/mpi", "sums_process.elf", "next", settings=handlers).ok().stdout == f"{SUM_OF_RANKS}\n"
    assert "reaches only other SeaStars" in mpirun("seastar/mpi", "sums_process.elf", "own").stderr


@pytest.mark.parametrize(
    ("nodes", "topology", "cause"),
    [
        ({"a": "storage", "b": "disk_controller"}, "single", "has no host with an adapter or a SeaStar that is free"),
        ({"a": "host", "b": "host"}, "mesh", "for switches, use 'torus'"),
    ],
)
def test_what_cannot_combine_is_refused(mpirun, nodes, topology, cause):
    described = {name: {"model": model} for name, model in nodes.items()}
    switch = {"switch": {"model": "switch"}} if topology != "mesh" else {}
    refused = mpirun({"nodes": described | switch, "topology": {"model": topology}}, "mpi_checks.elf", ranks=1)
    assert (refused.code, cause in refused.stderr) == (2, True), refused.stderr


@pytest.mark.parametrize(
    ("model", "part", "cause"),
    [("machine", "channel_adapter", "has no host with an adapter"), ("host", "chanel_adapter", "did you mean")],
)
def test_mpirun_says_why_a_computer_cannot_run_ranks(mpirun, model, part, cause):
    system = {"nodes": {"node": {"model": model, "count": 2, "parts": [part]}}, "links": [["node0", "node1"]]}
    refused = mpirun(system, "mpi_checks.elf", ranks=2)
    assert (refused.code, cause in refused.stderr) == (2, True), refused.stderr


def test_a_job_keeps_to_one_kind_of_adapter(mpirun, guests):
    nodes = {"a": {"model": "host", "count": 2}, "b": {"model": "seastar", "count": 2}, "switch": {"model": "switch"}}
    system = {"nodes": nodes, "topology": {"model": "single"}}
    mpirun(system, "sums_process.elf", ranks=2).ok()
    both = mpirun(system, "sums_process.elf", ranks=2, settings={"b.program": guests / "sums_process.elf"})
    assert (both.code, "a0 and b0 cannot be in one job" in both.stderr) == (2, True), both.stderr


@pytest.mark.parametrize("adapter", ADAPTERS)
def test_two_nodes_need_no_switch(mpirun, adapter):
    system = {
        "nodes": {"node": {"model": adapter, "count": 2, "processes": 2, "memory.size": "1 GiB"}},
        "links": [["node0", "node1"]],
    }
    assert mpirun(system, "mpi_checks.elf", *GROUPS, ranks=3).ok().stdout.split() == GROUPS


def test_a_deadlock_names_the_ranks_and_not_the_kernels_receives(weir, mpirun):
    source = """#include <mpi.h>
        int main(void) { MPI_Init(0, 0); return MPI_Recv(0, 0, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE); }"""
    weir("mpicc", weir.write("wait.c", source), "-o", "wait.elf").ok()
    stuck = mpirun("modern/mpi", weir.folder / "wait.elf", ranks=2)
    assert (stuck.code, "rank 1 waits" in stuck.stderr, "on queue" in stuck.stderr) == (4, True, False)


# ---- Present-day hardware


def ping_pong(weir, size, **settings):
    return weir.run("modern/mpi", {"host.args": f"ping_pong,{size},3,0"} | settings).ok().metrics["latency_ns"]


@pytest.mark.parametrize("topology", ["single", "fat_tree", "dragonfly", "torus"])
def test_a_small_message_takes_1_to_2_us_and_a_long_one_fills_the_link(weir, topology):
    assert 1000 < ping_pong(weir, 8, topology=topology) < 2000
    assert 0.9 < (4 << 20) / ping_pong(weir, 4 << 20, topology=topology) / 50 < 1


def test_a_small_message_crosses_the_bus_twice_and_a_long_one_at_its_rate(weir):
    added = ping_pong(weir, 8, **{"host.adapter.bus.latency": "1137 ns"}) - ping_pong(weir, 8)
    assert added == pytest.approx(2000, abs=150)
    slow = ping_pong(weir, 4 << 20, **{"host.adapter.bus.bandwidth": "10 GB/s"})
    assert (4 << 20) / slow == pytest.approx(10, rel=0.02)


def test_the_presets_for_nics_and_active_switches_run_handlers(kit, mpirun):
    system = json.loads(json.dumps(kit("nic_host", TOPOLOGIES["single"])).replace('"node"', '"host"'))
    system["extend"] = ["modern/parts/nic", "modern/parts/active_switch"]
    run = mpirun(system, "sums_process.elf", "switch0", "next").ok()
    assert run.stdout.split() == [str(SUM_OF_RANKS)] * 2
