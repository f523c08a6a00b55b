"""Switches deliver frames for the group `ethernet` by their addresses. Test equipment stands in for the stations."""

import pytest
from support.packets import arrivals, sink, source, switch, system

EVERYONE = "ff" * 6
NAMES = ["a", "b", "c", "d"]


def address(name):
    return "0a00000000" + name.encode().hex()


def frame(to, sender, number):
    return f"hex:{to}{address(sender)}88b5{number:02x}"


def station(name, *destinations):
    """It sends a frame every 120 us."""
    messages = [frame(to, name, number) for number, to in enumerate(destinations)]
    return source("ethernet", messages=messages, rate="1 Mb/s")


def heard(run, sender):
    """Who got each frame of that sender, by its number."""
    frames = {}
    for _, by, to, _, data in arrivals(run):
        if by == sender:
            frames[data[14]] = "".join(sorted(frames.get(data[14], "") + to))
    return frames


@pytest.mark.parametrize(
    "topology",
    [
        {"model": "single"},
        {"model": "fat_tree", "fan_in": 2},
        {"model": "torus", "dimensions": [2, 2], "nodes_per_switch": 1, "routing": "adaptive"},
    ],
)
def test_a_frame_is_flooded_unless_its_destination_has_spoken(weir, topology):
    nodes = {
        "a": station("a", EVERYONE, address("d"), EVERYONE, "010000000001", address("x"), address("a")),
        "b": sink(),
        "c": sink(),
        "d": station("d", address("a"), address("a")),
        "switch": {"model": "switch"},
    }
    run = weir.run(system(weir, nodes, topology=topology, groups={"ethernet": NAMES})).ok()
    assert heard(run, "a") == {0: "bcd", 1: "d", 2: "bcd", 3: "bcd", 4: "bcd"}
    assert heard(run, "d")[1] == "a"


def test_a_handler_can_turn_a_frame_round(weir):
    handler = """WEIR_PACKET_HANDLER(swap, uint8_t* f, uint32_t n) {
      if (f[14] == 1) f[5] = 'a', f[11] = 'b';
      weir_forward(f, n);
    }"""
    nodes = {
        "a": station("a", EVERYONE, address("b"), address("b"), address("a")),
        "b": station("b", EVERYONE),
        "switch0": switch({"handler": "swap", "port": "a"}),
    }
    run = weir.run(system(weir, nodes, handler=handler, groups={"ethernet": ["a", "b"]})).ok()
    assert (heard(run, "a"), heard(run, "switch0")) == ({0: "b", 2: "b"}, {1: "a"})


def test_a_handler_that_rewrites_the_address_changes_the_way(weir):
    handler = "WEIR_PACKET_HANDLER(swap, uint8_t* f, uint32_t n) { f[5] = f[14] == 1 ? 'c' : 'x'; weir_forward(f, n); }"
    nodes = {
        "a": station("a", *[address("b")] * 3),
        "b": station("b", EVERYONE),
        "c": station("c", EVERYONE),
        "switch0": switch({"handler": "swap", "port": "a"}),
    }
    run = weir.run(system(weir, nodes, handler=handler, groups={"ethernet": NAMES[:3]})).ok()
    assert heard(run, "a") == {0: "bc", 1: "c", 2: "bc"}


def test_frames_are_lost_while_a_link_is_down(weir):
    nodes = {"a": station("a", *[EVERYONE] * 5), "b": sink(), "c": sink(), "switch0": {"model": "switch"}}
    path = system(weir, nodes, groups={"ethernet": NAMES[:3]})
    run = weir.run(path, {"link1.down_at": "60us", "link1.down_for": "240us"}).ok()
    assert heard(run, "a") == {0: "bc", 1: "c", 2: "c", 3: "bc", 4: "bc"}
    assert run.metrics["dropped_packets"] == 2


def test_other_groups_keep_their_members_beside_it(weir):
    nodes = {"a": source("late", message_count=1), "b": sink(), "c": sink(), "switch0": {"model": "switch"}}
    run = weir.run(system(weir, nodes, groups={"early": ["b"], "ethernet": ["b"], "late": ["c"]})).ok()
    assert [to for _, _, to, _, _ in arrivals(run)] == ["c"]
