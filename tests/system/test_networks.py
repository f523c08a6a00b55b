"""Topologies, routing, failing links and traffic patterns, against theory."""

import json
import math
from collections import Counter, defaultdict
from random import Random

import pytest
from support.simulator import run_exactly

# A link carries a byte a nanosecond, of which the header takes 16 in each packet.
PAYLOAD = 496
PACKET_NS = 512
LINK_RATE = PAYLOAD / PACKET_NS * 1e9
FLOOD = {"model": "traffic_source", "to": "node*", "sizes": [PAYLOAD], "rate": "1 GB/s", "message_count": 200}
TOPOLOGIES = {
    "torus": {"model": "torus", "dimensions": [5, 4, 3]},
    "mesh": {"model": "torus", "dimensions": [4, 4], "wrap": False, "nodes_per_switch": 4},
    "dragonfly": {"model": "dragonfly"},
    "fat_tree": {"model": "fat_tree", "levels": 3},
}


def network(count, topology, switch=None, **traffic):
    nodes = {"node": FLOOD | {"count": count} | traffic, "switch": {"model": "switch", "ports": 64} | (switch or {})}
    return {"nodes": nodes, "topology": topology}


@pytest.fixture
def run(weir):
    return lambda system, settings=None: weir.run(weir.write("net.yaml", json.dumps(system)), settings)


def steady_share(run, system, count):
    """The share of its link's rate that each node gets, while all sources are still sending."""

    def received(microseconds):
        cut = run(system, {"sim.time_limit": f"{microseconds} us", "node.message_count": 10**7})
        assert cut.result["status"] == "limit", cut.stderr
        return cut.total(".received_messages")

    return (received(700) - received(200)) * PACKET_NS / 500_000 / count


def arrivals(run):
    """The IP identifications, which count each source's frames, in the order in which each node got them."""
    flows = defaultdict(list)
    for line in (run.out / "got.txt").read_text().splitlines()[1:]:
        _, source, destination, _, data = line.split()
        flows[source, destination].append(int.from_bytes(bytes.fromhex(data.removeprefix("hex:"))[18:20]))
    return flows


def assert_all_arrived_in_order(run):
    flows = arrivals(run.ok())
    assert all(numbers == sorted(set(numbers)) for numbers in flows.values())
    assert sum(map(len, flows.values())) == run.total(".sent_messages") > 0


# ---- Theory


@pytest.mark.parametrize("load", [0.5, 0.8])
def test_poisson_arrivals_wait_as_in_an_m_d_1_queue(run, load):
    source = FLOOD | {
        "to": "sink",
        "arrivals": "poisson",
        "rate": f"{load * LINK_RATE:.0f} B/s",
        "message_count": 10**6,
    }
    system = {"nodes": {"source": source, "sink": {"model": "traffic_sink"}}, "links": [["source", "sink"]]}

    def share_within(wait):  # Erlang's formula, in packet times
        terms = (
            (load * (k - wait)) ** k / math.factorial(k) * math.exp(load * (wait - k)) for k in range(int(wait) + 1)
        )
        return (1 - load) * sum(terms)

    metrics = run(system).ok().metrics
    for percent in (90, 99):
        wait = (metrics[f"latency_p{percent}_ns"] - PACKET_NS - 25) / PACKET_NS
        assert 1 - share_within(wait) == pytest.approx(1 - percent / 100, rel=0.2)


def test_input_queues_reach_the_head_of_line_limit(run):
    system = network(32, {"model": "single"}, {"crossbar": {"model": "input_queued", "latency": "0 ns"}})
    assert steady_share(run, system, 32) == pytest.approx(0.593, abs=0.02)  # 2 - sqrt(2) as the ports grow


@pytest.mark.parametrize(
    ("topology", "shift", "share"),
    [
        ({"model": "fat_tree", "fan_in": 4}, 16, 1),
        ({"model": "fat_tree", "fan_in": 4, "levels": 3}, 16, 1),
        ({"model": "fat_tree", "fan_in": 8, "oversubscription": 4}, 16, 1 / 4),
        ({"model": "tree", "fan_in": 16}, 16, 1 / 16),
        # Each half has 16 nodes, and 4 links to the other, or 8 where they wrap.
        ({"model": "torus", "dimensions": [4, 8], "wrap": False}, 16, 4 / 16),
        ({"model": "torus", "dimensions": [4, 8]}, 16, 8 / 16),
    ],
)
def test_halves_exchange_at_the_bisection_bandwidth(run, topology, shift, share):
    system = network(32, topology, pattern="shift", shift=shift)
    assert steady_share(run, system, 32) == pytest.approx(share, rel=0.05)


def test_a_dragonfly_needs_adaptive_routing_for_its_worst_pattern(run):
    # Each group's 8 nodes send to the next group, over one link. With detours, a packet takes two of 8 global links.
    def share(routing):
        system = network(72, {"model": "dragonfly", "routing": routing}, pattern="shift", shift=8)
        return steady_share(run, system, 72)

    assert share("minimal") == pytest.approx(1 / 8, rel=0.02)
    assert 0.35 < share("adaptive") < 9 / 16


def test_a_fast_link_is_full_by_default_and_a_lack_of_credit_is_counted(run):
    source = FLOOD | {"to": "sink", "sizes": [64], "rate": "400 Gb/s", "message_count": 50_000}
    nodes = {"source": source, "sink": {"model": "traffic_sink"}, "switch": {"model": "switch"}}
    system = {"nodes": nodes, "topology": {"model": "single"}, "set": {"link.bandwidth": "400 Gb/s"}}
    for latency in ("25 ns", "500 ns"):
        full = run(system, {"link.latency": latency}).ok()
        assert full.metrics["throughput_bytes_per_s"] == pytest.approx(50e9 * 64 / 80, rel=0.02)
        assert full.total("credit_wait_ps") == 0
    # Four packets take 6.4 ns, and the first credit is back 51.6 ns after they began.
    starved = run(system, {"link0.credits": 4}).ok()
    assert starved.counters["source.port.credit_wait_ps"] == pytest.approx(50_000 / 4 * 45_200, rel=0.001)


# ---- No deadlock, loss or disorder


@pytest.mark.parametrize("crossbar", ["central_queue", "input_queued"])
@pytest.mark.parametrize("routing", ["minimal", "adaptive"])
@pytest.mark.parametrize("name", TOPOLOGIES)
def test_a_flood_with_the_least_room_arrives_in_order(run, name, routing, crossbar):
    switch = {"crossbar": {"model": crossbar} | ({"queue": 0} if crossbar == "central_queue" else {})}
    system = network(60, TOPOLOGIES[name] | {"routing": routing}, switch, save_messages="got.txt", message_count=100)
    flood = run_exactly(lambda settings: run(system, {"link.credits": 1} | settings))
    assert_all_arrived_in_order(flood)
    assert (flood.total(".reordered") > 0) == (routing == "adaptive")


@pytest.mark.parametrize("count", [9, 11, 13, 16])
def test_adaptive_routing_arrives_in_a_dragonfly_of_two_groups(run, count):
    shape = {"model": "dragonfly", "routing": "adaptive"}
    assert_all_arrived_in_order(run(network(count, shape, pattern="hotspot", save_messages="got.txt")))


def random_graph(random, switches):
    links = [[f"switch{random.randrange(n)}", f"switch{n}"] for n in range(1, switches)]
    links += [[f"switch{n}" for n in random.sample(range(switches), 2)] for _ in range(random.randint(1, switches))]
    links += [[f"node{n}", f"switch{n % switches}"] for n in range(2 * switches)]
    system = network(
        2 * switches, {"model": "wired"}, {"count": switches, "crossbar.queue": 0}, save_messages="got.txt"
    )
    return system | {"links": links}


@pytest.mark.parametrize("seed", range(12))
def test_no_hand_wired_graph_deadlocks(run, seed):
    random = Random(seed)
    assert_all_arrived_in_order(run(random_graph(random, random.randint(4, 24)), {"link.credits": 1}))


@pytest.mark.parametrize("seed", range(12))
def test_links_that_fail_and_come_back_lose_nothing(run, seed):
    random = Random(seed)
    system = random_graph(random, random.randint(4, 12))
    settings = {"link.credits": random.choice([1, 4]), "topology.routing": random.choice(["minimal", "adaptive"])}
    settings["switch*.crossbar.arbiter.model"] = random.choice(["oldest_first", "round_robin"])
    for link in random.sample(range(len(system["links"])), 5):
        settings |= {
            f"link{link}.down_at": f"{random.randrange(60)} us",
            f"link{link}.down_for": f"{random.randint(1, 90_000)} ns",
        }
    assert_all_arrived_in_order(run_exactly(lambda more: run(system, settings | more)))


@pytest.mark.parametrize("routing", ["minimal", "adaptive"])
@pytest.mark.parametrize("name", TOPOLOGIES)
def test_routes_go_round_a_link_that_stays_down(run, name, routing):
    system = network(60, TOPOLOGIES[name] | {"routing": routing}, save_messages="got.txt")
    failed = run(system, {f"link{link}.down_at": "20 us" for link in (61, 70, 77)})
    assert_all_arrived_in_order(failed)


def test_what_is_on_a_failing_link_is_sent_again_or_reported(run):
    nodes = {"source": FLOOD | {"to": "sink", "message_count": 3}, "sink": {"model": "traffic_sink"}}
    system = {"nodes": nodes, "links": [{"between": ["source", "sink"], "down_at": "600 ns"}]}
    back = run(system, {"link0.down_for": "10 us"}).ok()
    assert back.counters["source.port.retries"] == 1
    assert back.metrics["time_ns"] == 10_600 + 2 * PACKET_NS + 25
    gone = run(system)
    assert (gone.code, "waits for link0, which is down, to send a plain message" in gone.stderr) == (4, True)


def test_the_order_of_declaration_costs_no_bandwidth(run):
    pairs = [(f"source{n}", FLOOD | {"to": f"sink{n}"}) for n in range(8)]
    pairs += [(f"sink{n}", {"model": "traffic_sink"}) for n in range(8)]
    topology = {"model": "fat_tree", "fan_in": 4, "nodes": [name for name, _ in pairs]}
    times = set()
    for seed in range(4):
        Random(seed).shuffle(pairs)
        times.add(
            run({"nodes": dict(pairs) | {"switch": {"model": "switch"}}, "topology": topology}).ok().metrics["time_ns"]
        )
    assert len(times) == 1
    assert times.pop() < 202 * PACKET_NS


@pytest.mark.parametrize("more", [{}, {"links": [["switch0", "switch5"]]}, {"unlink": [["switch0", "switch1"]]}])
@pytest.mark.parametrize("name", ["torus", "dragonfly"])
def test_a_validated_network_is_the_same_network(weir, run, name, more):
    system = network(20, TOPOLOGIES[name] | {"routing": "adaptive"}) | {"set": {"link21.down_at": "0 ns"}}
    first = run(system | more).ok()
    again = weir.run(weir.write("resolved.yaml", weir("validate", "net.yaml").ok().stdout)).ok()
    assert again.counters == first.counters


def test_a_validated_mesh_of_seastars_is_the_same_system(weir):
    again = weir.run(weir.write("resolved.yaml", weir("validate", "seastar/benchmark").ok().stdout)).ok()
    assert again.counters == weir.run("seastar/benchmark").ok().counters


# ---- Patterns


def test_each_pattern_picks_its_destinations(run):
    def flows(**pattern):
        system = network(10, {"model": "single"}, save_messages="got.txt", message_count=900, sizes=[64], **pattern)
        return {(int(a[4:]), int(b[4:])): len(numbers) for (a, b), numbers in arrivals(run(system).ok()).items()}

    uniform = flows()
    assert set(uniform) == {(a, b) for a in range(10) for b in range(10) if a != b}
    assert all(60 < count < 140 for count in uniform.values())
    assert set(flows(pattern="shift", shift=3)) == {(a, (a + 3) % 10) for a in range(10)}
    permutation = flows(pattern="permutation")
    assert Counter(b for _, b in permutation) == Counter(range(10))
    assert all(a != b for a, b in permutation)
    assert flows(pattern="hotspot", hotspot_share=0.4)[5, 0] == pytest.approx(900 * (0.4 + 0.6 / 9), rel=0.12)


@pytest.mark.parametrize(
    ("topology", "cause"),
    [
        ({"model": "torus", "dimensions": [3, 3]}, "3 x 3 has room for 9 nodes, too few for 10"),
        ({"model": "torus", "dimensions": [3, 0]}, "it must make 1 to 32768 switches"),
        (
            {"model": "dragonfly", "groups": 9, "group_size": 2, "global_links": 1},
            "no dragonfly of these sizes holds 10",
        ),
        ({"model": "fat_tree", "oversubscription": 3}, "it must divide the fan-in, which is 8"),
        ({"model": "torus", "routing": "adaptiv"}, "adaptive"),
    ],
)
def test_a_shape_that_cannot_be_is_refused(run, topology, cause):
    refused = run(network(10, topology))
    assert (refused.code, cause in refused.stderr) == (2, True), refused.stderr


# ---- Plugins


@pytest.fixture
def hypercube(build_dir):
    def system(**routing):
        shape = {"model": "hypercube", "routing": {"model": "spray"} | routing}
        return network(16, shape, save_messages="got.txt") | {
            "plugins": [str(build_dir / "tests/plugins/own_network.so")]
        }

    return system


def test_a_plugin_gives_a_shape_and_a_routing(run, hypercube):
    result = run(hypercube()).ok()
    flows = arrivals(result)
    assert sum(map(len, flows.values())) == 16 * 200
    assert all(numbers == sorted(numbers) for numbers in flows.values())
    assert result.total(".reordered") > 0


def test_a_routing_that_strays_is_named(run, hypercube):
    stray = run(hypercube(strays=True))
    assert stray.result["status"] == "fault"
    assert "chose port 0, which leads to no other switch" in stray.stderr
