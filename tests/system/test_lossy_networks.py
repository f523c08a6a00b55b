"""Links and queues that lose, change, repeat, delay and mark packets, and multicast."""

import collections
import math

import pytest
from support.captures import fields
from support.packets import arrivals, host, nic_host, numbered, numbers, received, sink, source, system
from support.simulator import run_exactly
from support.user_project import compile_as

COUNT = 4000
PLAIN = {"model": "switch"}


@pytest.fixture
def line(weir):
    path = system(weir, {"source0": source(messages=numbered(COUNT, 16)), "switch0": PLAIN, "sink0": sink()})
    return lambda settings: weir.run(path, settings)


def is_likely(hits, trials, chance):
    return abs(hits - trials * chance) <= 4 * math.sqrt(trials * chance * (1 - chance))


def test_nothing_is_lost_by_default(line):
    run = line({}).ok()
    assert (numbers(run), run.metrics["dropped_packets"]) == (list(range(COUNT)), 0)


def test_each_link_loses_its_share_and_counts_it(line):
    run = run_exactly(lambda settings: line({"link.loss_rate": 0.1, **settings})).ok()
    got = numbers(run)
    assert got == sorted(set(got))
    assert is_likely(len(got), COUNT, 0.81)
    assert run.metrics["dropped_packets"] == COUNT - len(got)
    assert is_likely(run.counters["source0.port.faults.dropped_packets"], COUNT, 0.1)
    assert numbers(line({"link.loss_rate": 0.1, "sim.seed": 2})) != got
    assert numbers(line({"link0.loss_rate": 1}).ok()) == []


def test_corruption_flips_one_bit(line):
    run = line({"link0.corruption_rate": 0.2}).ok()
    flips = [(int.from_bytes(data, "little") ^ number).bit_count() for number, data in enumerate(received(run))]
    assert set(flips) == {0, 1}
    assert sum(flips) == run.total("corrupted_packets")
    assert is_likely(sum(flips), COUNT, 0.2)


def test_a_duplicate_follows_its_original(line):
    run = line({"link0.duplicate_rate": 0.2}).ok()
    got = numbers(run)
    assert (got == sorted(got), set(got)) == (True, set(range(COUNT)))
    assert len(got) - COUNT == run.total("duplicated_packets")
    assert is_likely(len(got) - COUNT, COUNT, 0.2)


@pytest.mark.parametrize("rate", ["1 Gb/s", "1 Mb/s"])
def test_a_reordered_packet_changes_places_with_the_next(line, rate):
    run = line({"link0.reorder_rate": 0.1, "source0.rate": rate}).ok()
    got = numbers(run)
    assert sorted(got) == list(range(COUNT))
    assert all(abs(number - place) <= 1 for place, number in enumerate(got))
    swaps = sum(number > place for place, number in enumerate(got))
    assert swaps > 300
    assert run.total("delayed_packets") - swaps in (0, 1)  # the last has no next


def test_losses_do_not_stall_packets_that_are_put_back_in_order(weir):
    nodes = {"node": source("node*", count=16, message_count=200), "switch": PLAIN}
    path = system(weir, nodes, topology={"model": "torus", "routing": "adaptive"})
    run = weir.run(path, {"link.loss_rate": 0.05}).ok()
    assert len(arrivals(run)) + run.metrics["dropped_packets"] == 16 * 200
    assert run.metrics["dropped_packets"] > 300


FAULTS = {f"link.{kind}_rate": 0.05 for kind in ("loss", "corruption", "duplicate", "reorder")}


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("active_switch/grep", {"mode": "active"}),
        ("active_switch/grep", {"mode": "normal"}),
        ("active_nic/md5", {"size": "64 KiB"}),
        ("active_switch/reduce", {}),
    ],
)
def test_streams_survive_at_a_price(weir, name, settings):
    clean, lossy = weir.run(name, settings).ok(), weir.run(name, {**settings, **FAULTS}).ok()
    assert (lossy.stdout, lossy.result.get("written")) == (clean.stdout, clean.result.get("written"))
    assert lossy.total(".retries") > lossy.metrics["dropped_packets"] > 0
    assert lossy.metrics["time_ns"] > clean.metrics["time_ns"]


@pytest.mark.parametrize(
    ("name", "settings"), [("modern/mpi", {}), ("modern/mpi", {"collectives": "switch"}), ("seastar/mpi", {})]
)
def test_mpi_survives(weir, name, settings):
    weir.write(
        "sum.c",
        """#include <mpi.h>
        #include <stdio.h>
        int main(void) {
          static long mine[5000], all[5000];
          int rank;
          MPI_Init(0, 0);
          MPI_Comm_rank(MPI_COMM_WORLD, &rank);
          for (int i = 0; i < 5000; i++) mine[i] = rank * i;
          MPI_Allreduce(mine, all, 5000, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
          for (int i = 0; i < 5000; i++) if (all[i] != 6 * i) return 1;
          return MPI_Finalize();
        }""",
    )
    weir("mpicc", "sum.c", "-o", "sum").ok()
    # A SeaStar's link has a model of corruption of its own, which Portals reports.
    faults = {key: rate for key, rate in FAULTS.items() if name != "seastar/mpi" or "corruption" not in key}
    assert weir.mpirun(4, "sum", system=name, settings={**settings, **faults}).ok().metrics["dropped_packets"] > 0


def test_a_link_that_loses_everything_is_refused_by_a_stream(weir):
    run = weir.run("active_switch/grep", {"link.loss_rate": 1})
    assert run.code == 2
    assert "lower its loss_rate" in run.stderr


TALKERS = """
static char bytes[3000];
int main(int argc, char** argv) {
  const uint32_t length = atoi(argv[1]);
  weir_set_reliable(argc > 2);
  int whole = 0;
  struct weir_outcome got;
  if (weir_self() == 0) {
    for (int i = 0; i < 100; i++) weir_send(1, 0, memset(bytes, i, length), length);
    return 0;
  }
  while (weir_receive_until(0, 0, bytes, sizeof bytes, weir_now() + 1000000, &got))
    whole += got.length == length && bytes[0] == bytes[length - 1];
  printf("%d\\n", whole);
}
"""


@pytest.mark.parametrize("model", ["host", "nic_host"])
def test_only_a_hosts_datagrams_get_lost(weir, model):
    path = system(weir, {"host": host(count=2, model=model), "switch0": PLAIN}, program=TALKERS)
    runs = [weir.run(path, {"host.args": args, "link.loss_rate": 0.2}).ok() for args in ("512", "513", "8,reliable")]
    assert [int(run.stdout) for run in runs] == [100 - runs[0].metrics["dropped_packets"], 100, 100]
    assert int(runs[0].stdout) < 85


def test_a_deadlock_mentions_the_losses(weir):
    program = "int main(void) { char c; weir_self() ? (void)weir_receive(0, 0, &c, 1) : weir_send(1, 0, &c, 0); }"
    run = weir.run(system(weir, {"host": host(count=2), "switch0": PLAIN}, program=program), {"link.loss_rate": 1})
    assert (run.code, "lost 1 packets" in run.stderr) == (4, True)


@pytest.fixture
def incast(weir):
    sources = source(count=2, rate="7 Gb/s", sizes=[496], message_count=1000, ecn=True)
    path = system(weir, {"source": sources, "switch0": PLAIN, "sink0": sink(save_pcap="got.pcap")})
    return lambda settings: weir.run(path, settings)


def test_a_full_queue_drops_what_its_link_cannot_carry(incast):
    lossless, lossy = incast({}).ok(), incast({"switch0.lossless": False}).ok()
    assert lossless.metrics["received_messages"] == 2000
    assert lossy.metrics["received_messages"] + lossy.counters["switch0.dropped_packets"] == 2000
    assert lossy.metrics["dropped_packets"] == lossy.counters["switch0.dropped_packets"]
    # The sources take 1000 * 496 * 8 / 7 ns, a packet 512 ns on the sink's link, and 17 are queued at the end.
    assert lossy.metrics["received_messages"] == pytest.approx(1000 * 496 * 8 / 7 / 512 + 17, abs=2)
    assert lossy.metrics["max_latency_ns"] < 19 * 512 < lossless.metrics["max_latency_ns"]


def test_a_long_queue_marks_frames_that_understand_it(incast):
    check = ("-o", "ip.check_checksum:TRUE")
    run = incast({"switch0.ecn_threshold": 8}).ok()
    seen = collections.Counter(
        map(tuple, fields(run.out / "got.pcap", "ip.dsfield.ecn", "ip.checksum.status", options=check))
    )
    marked = run.counters["switch0.marked_packets"]
    assert seen == {("3", "1"): marked, ("2", "1"): 2000 - marked}
    assert 1900 < marked == run.counters["sink0.congested_messages"] < 1992
    deaf = incast({"switch0.ecn_threshold": 8, "source.ecn": False}).ok()
    assert {row[0] for row in fields(deaf.out / "got.pcap", "ip.dsfield.ecn")} == {"0"}
    assert incast({"switch0.ecn_threshold": 8, "source.rate": "3 Gb/s"}).counters["switch0.marked_packets"] == 0


@pytest.mark.parametrize("model", ["host", "nic_host"])
def test_a_host_sees_the_marks(weir, model):
    program = """int main(void) {
      static char bytes[512];
      int marks = 0;
      for (int i = 0; i < 60; i++) marks += weir_receive(WEIR_ANY_NODE, 0, bytes, sizeof bytes).congested;
      printf("%d\\n", marks);
    }"""
    sources = source("host0", count=2, rate="7 Gb/s", sizes=[496], message_count=30)
    path = system(weir, {"source": sources, "switch0": PLAIN, "host0": host(model=model)}, program=program)
    run = weir.run(path, {"switch0.ecn_threshold": 4}).ok()
    assert 0 < int(run.stdout) == run.counters["switch0.marked_packets"] < 60


def test_dropping_needs_output_queues(incast):
    run = incast({"switch0.lossless": False, "switch0.crossbar.model": "input_queued"})
    assert (run.code, "switch0.lossless" in run.stderr) == (2, True)


@pytest.mark.parametrize(
    "settings",
    [
        {"topology.model": "fat_tree", "topology.fan_in": 4},
        {"topology.model": "torus", "switch.crossbar.model": "input_queued"},
        {"topology.model": "dragonfly", "topology.routing": "adaptive"},
        {"topology.model": "torus", "link20.down_at": "5 us"},
    ],
    ids=str,
)
def test_every_member_of_a_group_gets_each_message_once(weir, settings):
    nodes = {"node": source("some", count=16, messages=numbered(50, 400), rate="8 Gb/s"), "switch": PLAIN}
    path = system(weir, nodes, topology={"model": "single"}, groups={"none": [], "some": ["node1*", "node4"]})
    run = weir.run(path, settings).ok()
    members = ["node1", "node4", *(f"node{number}" for number in range(10, 16))]
    got = collections.defaultdict(list)
    for _, sender, to, _, data in arrivals(run):
        got[sender, to].append(int.from_bytes(data, "little"))
    senders = [f"node{number}" for number in range(16)]
    assert set(got) == {(sender, to) for sender in senders for to in members if sender != to}
    arrange = sorted if "link20.down_at" in settings else list
    assert all(arrange(each) == list(range(50)) for each in got.values())


def test_a_link_carries_one_copy(weir):
    nodes = {"source0": source("all", message_count=10), "switch0": PLAIN, "switch1": PLAIN, "sink": sink(count=5)}
    links = [["source0", "switch0"], ["switch0", "switch1"], ["sink*", "switch1"]]
    run = weir.run(system(weir, nodes, links, groups={"all": "sink*"})).ok()
    assert (run.metrics["received_messages"], run.counters["switch0.port1.packets"]) == (50, 10)


def test_a_host_sends_a_long_message_to_a_group(weir):
    program = """int main(void) {
      static char bytes[2000];
      if (weir_self() == 0) return weir_send(weir_node_named("all"), 3, memset(bytes, 'x', 2000), 2000), 0;
      const struct weir_outcome got = weir_receive(0, 3, bytes, sizeof bytes);
      printf("%u %c\\n", (unsigned)got.length, bytes[1999]);
    }"""
    compile_as(weir, "handler", "handler", "#include <weir/handler.h>\nWEIR_HANDLER(idle, void) {}")
    nodes = {"host0": nic_host(), "host1": host(), "host2": nic_host(), "switch0": PLAIN}
    assert weir.run(system(weir, nodes, program=program, groups={"all": "host*"})).ok().stdout == "2000 x\n" * 2


@pytest.mark.parametrize(
    ("groups", "words"),
    [
        ({"sink0": ["sink0"]}, "also a node's name"),
        ({"all": ["*"]}, "switch0 is a switch"),
        ({"all": ["snik0"]}, "did you mean 'sink0'"),
    ],
)
def test_a_bad_group_is_refused(weir, groups, words):
    run = weir.run(system(weir, {"source0": source(), "switch0": PLAIN, "sink0": sink()}, groups=groups))
    assert (run.code, words in run.stderr) == (2, True), run.stderr
