"""MPI's collectives in the handlers of switches. The trials check their own results, and run on MPICH too."""

import subprocess
from pathlib import Path

import pytest
from support.simulator import run_exactly

HERE = Path(__file__).parent
TOPOLOGIES = ["single", "fat_tree", "dragonfly", "torus"]
CALLS_PER_LENGTH = 6
# In doubles: nothing, both sides of a short chunk, both sides of a short vector, and more than a window of long chunks.
LENGTHS = [0, 1, 30, 31, 240, 241, 1021, 66001]


@pytest.fixture
def trial(weir, guests):
    def run(ranks, *args, settings=None, system="modern/mpi", **params):
        usual = {"collectives": "switch"} if system == "modern/mpi" else {}
        settings = {**usual, **params, **(settings or {})}
        return weir.mpirun(ranks, guests / "collectives_process.elf", *args, system=system, settings=settings)

    return run


@pytest.fixture
def own_system(weir):
    """Of the papers' hardware: a CPU with no floating point and 16 buffers of 512 bytes in each switch."""

    def write(hosts=11, model="host", topology="{model: tree, fan_in: 3}"):
        return weir.write(
            "own.yaml",
            f"""
nodes:
  host: {{model: {model}, count: {hosts}, env: [WEIR_MPI_COLLECTIVES=switch]}}
  switch: {{model: active_switch, handlers: ["weir:images/collectives_handler.elf"]}}
topology: {topology}
""",
        )

    return write


def places(run):
    """How many calls the switches did, and how many the hosts."""
    return tuple(run.ok().metrics.get(f"collectives_{where}", 0) for where in ("in_switches", "on_hosts"))


def test_the_trials_pass_on_mpich(tmp_path):
    # The vectors are short, since MPICH 4.0 crashes in a long Reduce that is in place at any root but the first.
    subprocess.run(["mpicc.mpich", "-O1", HERE / "guests/collectives_process.c", "-o", tmp_path / "trials"], check=True)
    for words in ("lengths 0 1 241", "types", "unusual", "layouts", "overlap", "communicators 2 3 10"):
        subprocess.run(["mpirun.mpich", "-n", "2", tmp_path / "trials", *words.split()], check=True, timeout=120)


@pytest.mark.parametrize(
    ("topology", "ranks", "routing"),
    [("single", 2, "minimal"), ("single", 7, "minimal"), ("dragonfly", 13, "adaptive"), ("torus", 11, "adaptive")],
)
def test_vectors_of_any_length_come_out_right(trial, topology, ranks, routing):
    run = trial(ranks, "lengths", *LENGTHS, topology=topology, routing=routing)
    assert places(run) == (CALLS_PER_LENGTH * len(LENGTHS), 0)
    assert run.total("handler.collectives.invocations") > ranks * 66001 * 8 // 4096


@pytest.mark.parametrize("topology", TOPOLOGIES[1:])
def test_trees_of_several_levels_come_out_right(trial, topology):
    assert places(trial(67, "lengths", 3, 300, topology=topology)) == (2 * CALLS_PER_LENGTH, 0)


@pytest.mark.parametrize("cores", [1, 3])
def test_hosts_may_have_several_ranks(trial, cores):
    crowded = {"host.processes": 3, "host.cpus": cores, "topology": "dragonfly"}
    assert places(trial(8, "lengths", 1, 5000, settings=crowded)) == (2 * CALLS_PER_LENGTH, 0)
    assert places(trial(8, "traffic", settings=crowded)) == (37, 0)


@pytest.mark.parametrize("image", ["collectives_fpu_handler.elf", "collectives_handler.elf"])
def test_the_switches_have_the_usual_types_and_operations(trial, image):
    assert places(trial(5, "types", handlers=f"weir:images/{image}")) == (70, 0)
    assert places(trial(5, "unsigned_types", handlers=f"weir:images/{image}")) == (44, 0)


def test_the_hosts_do_what_the_switches_cannot(trial):
    assert places(trial(5, "unusual")) == (0, 3)
    assert places(trial(1, "lengths", 5)) == (0, CALLS_PER_LENGTH)


def test_the_checks_of_all_of_mpi_pass(weir, guests):
    groups = [source.stem for source in sorted((HERE / "guests/mpi").glob("*.c")) if source.stem != "main"]
    settings = {"collectives": "switch", "topology": "torus"}
    run = weir.mpirun(5, guests / "mpi_checks.elf", *groups, system="modern/mpi", settings=settings)
    in_switches, on_hosts = places(run)
    assert run.stdout.split() == groups
    assert in_switches > on_hosts > 0


def test_by_default_the_hosts_do_everything(trial):
    run = trial(5, "lengths", 5, collectives="host")
    assert places(run) == (0, 0)
    assert not [path for path in run.counters if path.startswith("switch0.cpu")]


def test_ranks_may_broadcast_with_different_datatypes(trial):
    assert places(trial(6, "layouts", topology="torus")) == (6, 0)


@pytest.mark.parametrize("count", [9, 1200])
def test_a_sum_has_the_same_bits_whatever_the_timing(trial, count):
    slower = {"handlers": "weir:images/collectives_handler.elf", "routing": "adaptive", "switch.cpus": 3}
    usual, other = (trial(13, "rounding", count, topology="dragonfly", settings=each).ok() for each in ({}, slower))
    sums = [[line for line in run.stdout.splitlines() if "0x" in line] for run in (usual, other)]
    assert len(sums[0]) == 8
    assert sums[0] == sums[1]


def test_a_link_may_fail_during_a_call(trial):
    run = trial(13, "lengths", 20000, topology="torus", settings={"link13.down_at": "200 us"})
    assert places(run) == (CALLS_PER_LENGTH, 0)


def test_ranks_may_be_late_and_run_ahead(trial):
    assert places(trial(5, "lateness", topology="dragonfly")) == (406, 0)


@pytest.mark.parametrize("eager_limit", [0, "128 KiB"])
def test_messages_go_on_during_a_collective(trial, eager_limit):
    assert places(trial(5, "traffic", topology="dragonfly", eager_limit=eager_limit)) == (37, 0)


def test_messages_go_on_while_a_rank_waits_on_another_core(trial):
    assert places(trial(5, "traffic_on_second_core", settings={"host.cpus": 2})) == (37, 0)


def test_a_non_blocking_collective_goes_on_during_a_blocking_one(trial):
    assert places(trial(7, "overlap", topology="torus")) == (3 * CALLS_PER_LENGTH, 0)


def test_the_hosts_take_over_if_one_rank_has_many_threads(trial, own_system):
    threaded = {"host3.env": "WEIR_MPI_COLLECTIVES=switch,MANY_THREADS=1"}
    assert places(trial(11, "lengths", 1, 300, system=own_system(), settings=threaded)) == (0, 2 * CALLS_PER_LENGTH)


def test_freed_communicators_give_their_memory_back(trial):
    # A long tree of five ranks takes 3 MiB, so 20 of them cannot be there at once.
    run = trial(5, "communicators", 10, 2, 300, settings={"switch.memory.size": "12 MiB"})
    assert places(run)[1] == 0


@pytest.mark.parametrize("topology", ["single", "torus"])
def test_the_hosts_take_over_from_a_switch_that_is_out_of_memory(trial, topology):
    run = trial(9, "communicators", 2, 6, 300, topology=topology, settings={"switch.memory.size": "8 MiB"})
    in_switches, on_hosts = places(run)
    assert in_switches > on_hosts / 2 > 0


@pytest.mark.parametrize("model", ["host", "nic_host"])
def test_a_system_of_ones_own_can_load_the_handler(trial, own_system, model):
    assert places(trial(11, "lengths", 1, 700, system=own_system(model=model))) == (2 * CALLS_PER_LENGTH, 0)


def test_switches_without_the_handler_are_passed_over(trial, own_system):
    some = {"switch0.active": False, "switch6.active": False, "switch1.handlers": "weir:images/grep_handler.elf"}
    some["switch2.handlers"] = "weir:images/grep_handler.elf,weir:images/collectives_handler.elf"
    assert places(trial(11, "lengths", 1, 300, system=own_system(), settings=some)) == (2 * CALLS_PER_LENGTH, 0)
    none = {"switch.active": False}
    assert places(trial(11, "lengths", 1, system=own_system(), settings=none)) == (0, CALLS_PER_LENGTH)


def test_switches_with_the_fewest_buffers_do_not_deadlock(trial, own_system):
    least = {"switch.buffers": 3, "switch.mtu": 64, "switch.crossbar.queue": 0, "link.credits": 1}
    least |= {"switch.local_link.credits": 1, "host.adapter.message_time": "10 ns", "link.bandwidth": "20 MB/s"}
    run = trial(11, "lengths", 600, system=own_system(), settings=least)
    assert places(run) == (CALLS_PER_LENGTH, 0)


def test_ranks_that_disagree_are_told_so(trial):
    run = trial(3, "disagreement")
    assert run.code == 1
    assert "the ranks of a communicator disagree" in run.stderr


def test_a_wrong_setting_is_refused(weir, guests):
    for setting, message in (("nic", "must be host or switch"), ("switch", "need hosts with channel adapters")):
        program = [guests / "collectives_process.elf", "lengths", "1"]
        run = weir("mpirun", "-n", "2", "--env", f"WEIR_MPI_COLLECTIVES={setting}", *program)
        assert run.code == 1
        assert message in run.stderr


def test_the_schedules_and_engines_agree(trial):
    run_exactly(lambda settings: trial(3, "lengths", 1, 300, settings={"switch.cpus": 4, **settings}).ok())
