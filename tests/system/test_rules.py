"""Rules, ports, chains and flows."""

import collections
import json

import pytest
from support.captures import fields, wireshark
from support.packets import arrivals, host, nic_host, numbered, numbers, received, sink, source, switch, system
from support.simulator import run_exactly

TAGS = """
static void tag(uint8_t* message, uint32_t length, char letter) {
  weir_forward_part(message, length);
  weir_forward(&letter, 1);
}
WEIR_PACKET_HANDLER(a, uint8_t* message, uint32_t length) { tag(message, length, 'a'); }
WEIR_PACKET_HANDLER(b, uint8_t* message, uint32_t length) { tag(message, length, 'b'); }
WEIR_PACKET_HANDLER(drop, uint8_t* message, uint32_t length) {}
WEIR_PACKET_HANDLER(where, uint8_t* message, uint32_t length) { tag(message, length, '0' + weir_ingress()); }
WEIR_PACKET_HANDLER(steer, uint8_t* message, uint32_t length) {
  weir_set_egress(message[0] - '0');
  weir_forward(message, length);
}
WEIR_PACKET_HANDLER(by_name, uint8_t* message, uint32_t length) {
  weir_send_through(weir_handler_named("b"), weir_node_named("sink0"), 0, message, length);
}
"""


def place_of(kind, *rules, **more):
    """A node with that many ports, which is called switch0 either way."""
    return switch(*rules, **more) if kind == "switch" else nic_host(*rules, program="", ports=8, **more)


@pytest.mark.parametrize("kind", ["switch", "nic"])
@pytest.mark.parametrize("expression", ["udp and src port 49155", "len > 200 and not src net 10.0.0.0/30", "tcp"])
def test_a_filter_picks_what_tcpdump_picks(weir, kind, expression):
    nodes = {
        "source0": source(sizes=["64..400"], flows=8, message_count=300),
        "switch0": place_of(kind, {"handler": "drop", "filter": expression}),
        "sink0": sink(save_pcap="got.pcap"),
    }
    path = system(weir, nodes, handler=TAGS)
    sent = weir.run(path, {"switch0.rules" if kind == "switch" else "switch0.nic.rules": ""}).ok().out / "got.pcap"
    wanted = {
        "udp and src port 49155": "udp.srcport != 49155",
        "len > 200 and not src net 10.0.0.0/30": "frame.len <= 200 or ip.src == 10.0.0.0/30",
        "tcp": "udp",
    }[expression]
    wireshark("tshark", "-r", sent, "-Y", wanted, "-w", weir.folder / "wanted.pcap")
    assert fields(weir.run(path).ok().out / "got.pcap", "ip.id") == fields(weir.folder / "wanted.pcap", "ip.id")


@pytest.mark.parametrize("kind", ["switch", "nic"])
def test_rules_choose_by_port_and_queue_and_run_in_their_order(weir, kind):
    rules = [
        {"handler": "where"},
        {"handler": "b", "port": 1, "last": True},
        {"handler": "a", "queue": 7},
        {"handler": "b", "port": "source2"},
    ]
    nodes = {f"source{number}": source(messages=["m"], queue=7 if number else 0) for number in range(3)}
    path = system(weir, {**nodes, "switch0": place_of(kind, *rules), "sink0": sink()}, handler=TAGS)
    run = run_exactly(lambda settings: weir.run(path, settings)).ok()
    got = {(sender, queue, data) for _, sender, _, queue, data in arrivals(run)}
    assert got == {("source0", 0, b"m0"), ("source1", 7, b"m1b"), ("source2", 7, b"m2ab")}


def test_handlers_chain_across_nodes_and_by_name(weir):
    nodes = {
        "source0": source(messages=["m"]),
        "switch0": switch({"handler": "a"}),
        "switch1": switch({"handler": "where"}, {"handler": "by_name"}),
        "sink0": sink(),
    }
    links = [["source0", "switch0"], ["sink0", "switch1"], ["switch0", "switch1"]]
    assert received(weir.run(system(weir, nodes, links, TAGS)).ok()) == [b"ma1b"]


@pytest.mark.parametrize("kind", ["switch", "nic"])
def test_a_handler_picks_its_egress(weir, kind):
    nodes = {
        "source0": source(messages=list("0123")),
        "switch0": place_of(kind, {"handler": "steer"}),
        "sink": sink(count=2),
    }
    nodes |= {"detour": {"model": "switch"}}
    links = [[name, "switch0"] for name in ("source0", "sink0", "sink1", "detour")] + [["detour", "far"]]
    nodes |= {"far": sink()}
    path = system(weir, nodes, links, TAGS)
    run = weir.run(path, {"source0.to": "far"}).ok()
    assert {(to, data) for _, _, to, _, data in arrivals(run)} == {
        ("source0", b"0"),
        ("sink0", b"1"),
        ("sink1", b"2"),
        ("far", b"3"),
    }
    bad = weir.run(path, {"source0.messages": "4"})
    assert (bad.code, "only ports 0 to 3" in bad.stderr) == (3, True)


@pytest.mark.parametrize("topology", ["line", "ring"])
def test_overloaded_chains_in_both_directions_do_not_deadlock(weir, topology):
    count = 2 if topology == "line" else 6
    traffic = source(
        "node*", count=count, pattern="shift", shift=count // 2, rate="8 Gb/s", sizes=[400], message_count=400
    )
    nodes = {"node": traffic, "switch": switch({"handler": "pass"}, {"handler": "pass"}, buffers=6)}
    path = system(weir, nodes, handler="", topology={"model": "torus", "dimensions": [count]})
    assert len(arrivals(weir.run(path).ok())) == count * 400


STORM = """
static void* kept[64];
WEIR_TIMER_HANDLER(release, uint32_t slot) { weir_forward_kept(kept[slot], weir_kept_length(kept[slot])); }
WEIR_PACKET_HANDLER(delay, uint8_t* frame, uint32_t length) {
  static atomic_uint next;
  void* buffer = weir_keep();
  if (buffer == NULL) return weir_forward(frame, length);
  const uint32_t slot = next++ % 64;
  kept[slot] = buffer;
  weir_timer_start(release, slot, 100);
}
WEIR_PACKET_HANDLER(cross, uint8_t* frame, uint32_t length) {
  weir_set_egress(1 - weir_ingress());
  weir_forward(frame, length);
}
"""


@pytest.mark.parametrize("kind", ["switch", "nic"])
@pytest.mark.parametrize(("handler", "to"), [("pass", "both"), ("delay", None), ("cross", None)])
def test_neither_do_groups_kept_buffers_or_chosen_ports(weir, kind, handler, to):
    nodes = {f"end{n}": source(to or f"end{1 - n}", rate="8 Gb/s", sizes=[400], message_count=500) for n in (0, 1)}
    nodes |= {f"box{n}": place_of(kind, {"handler": handler}, cpus=4, buffers=32) for n in (0, 1)}
    links = [["end0", "box0"], ["end1", "box1"], {"between": ["box0", "box1"], "bandwidth": "1 Gb/s"}]
    run = weir.run(system(weir, nodes, links, STORM, groups={"both": "end*"})).ok()
    assert len(arrivals(run)) == 1000
    assert run.counters["end0.max_latency_ns"] > 1e6


@pytest.mark.parametrize("settings", [{}, {"host*.adapter.dispatch": "hardware"}, {"host*.nic.ports": 2}], ids=str)
def test_nor_do_nics_that_handle_both_directions(weir, settings):
    program = """static char in[300000], out[300000];
    int main(void) {
      struct weir_request receive;
      weir_receive_start(&receive, WEIR_ANY_NODE, 0, in, sizeof in);
      weir_send(1 - weir_self(), 0, memset(out, 7, sizeof out), sizeof out);
      return weir_wait(&receive).length != sizeof in || memcmp(in, out, sizeof in) != 0;
    }"""
    nodes = {"host": {**nic_host({"handler": "pass", "port": "host"}, {"handler": "pass"}), "count": 2}}
    path = system(weir, {**nodes, "switch0": {"model": "switch"}}, handler="", program=program)
    weir.run(path, {"link.bandwidth": "200 Mb/s", **settings}).ok()


EXCHANGE = """
static unsigned char bytes[3000];
int main(void) {
  for (int round = 0; round < 20; round++) {
    const uint32_t length = round % 2 ? 10 : 3000 - round;
    if (weir_self() == 0) {
      for (uint32_t i = 0; i < length; i++) bytes[i] = i + round;
      weir_send(1, round % 2, bytes, length);
      continue;
    }
    if (weir_receive(0, round % 2, bytes, sizeof bytes).length != length) return 1;
    for (uint32_t i = 0; i < length; i++) if (bytes[i] != (unsigned char)~(i + round)) return 1;
  }
}
"""
INVERT = """
WEIR_PACKET_HANDLER(invert, uint8_t* bytes, uint32_t length) {
  for (uint32_t i = 0; i < length; i++) bytes[i] = ~bytes[i];
  weir_forward(bytes, length);
}
"""


@pytest.mark.parametrize("dispatch", ["firmware", "hardware"])
@pytest.mark.parametrize("where", ["sender", "switch", "receiver"])
def test_hosts_need_not_know_of_a_handler_between_them(weir, where, dispatch):
    def rules(place, **more):
        return [{"handler": "invert", **more}] if where == place else []

    nodes = {
        "host0": nic_host(*rules("sender", port="host")),
        "host1": nic_host(*rules("receiver")),
        "switch0": switch(*rules("switch"), cpus=4),
    }
    run = weir.run(system(weir, nodes, handler=INVERT, program=EXCHANGE), {"host*.adapter.dispatch": dispatch}).ok()
    assert run.total("invert.invocations") == 10 * 6 + 10


UNEVEN = """
WEIR_PACKET_HANDLER(uneven, uint8_t* frame, uint32_t length) {
  for (volatile int spin = 8 * frame[42]; spin > 0; spin--) continue;
  frame[0] = weir_cpu();
  weir_forward(frame, length);
}
"""


@pytest.mark.parametrize("kind", ["switch", "nic"])
def test_a_flow_keeps_its_order_and_its_cpu(weir, kind):
    place = place_of(kind, {"handler": "uneven"}, cpus=4, slice="1 us", dispatch_by="flow")
    nodes = {"source0": source(flows=32, message_count=400, rate="4 Gb/s"), "switch0": place, "sink0": sink()}
    path = system(weir, nodes, handler=UNEVEN)

    def flows(settings):
        by_flow = collections.defaultdict(list)
        for frame in received(weir.run(path, settings).ok()):
            by_flow[frame[26:30]].append((int.from_bytes(frame[18:20], "big"), frame[0]))
        return by_flow.values()

    for settings in ({}, {"sim.jitter": "3 us"}):
        kept = flows(settings)
        assert all(flow == sorted(flow) and len({cpu for _, cpu in flow}) == 1 for flow in kept)
        assert {flow[0][1] for flow in kept} == {0, 1, 2, 3}
    key = "switch0.dispatch_by" if kind == "switch" else "switch0.nic.dispatch_by"
    assert any(flow != sorted(flow) for flow in flows({key: "load"}))


def test_jitter_shakes_out_orders_by_the_seed(weir):
    nodes = {"source0": source(messages=numbered(40), rate="50 Mb/s"), "switch0": switch({"handler": "pass"}, cpus=4)}
    path = system(weir, {**nodes, "sink0": sink()}, handler="")
    shaken = [numbers(weir.run(path, {"sim.jitter": "2 us", "sim.seed": seed}).ok()) for seed in (1, 1, 2)]
    assert shaken[0] == shaken[1] != shaken[2]
    assert all(sorted(order) == list(range(40)) != order for order in shaken)
    run_exactly(lambda settings: weir.run(path, {"sim.jitter": "2 us", **settings}))


def test_a_slow_handler_drops_only_what_it_cannot_take(weir):
    nodes = {
        "source0": source(message_count=500),
        "switch0": switch({"handler": "uneven"}, lossless=False),
        "sink0": sink(),
    }
    path = system(weir, nodes, handler=UNEVEN)
    assert weir.run(path, {"source0.rate": "10 Mb/s"}).ok().metrics["dropped_packets"] == 0
    run = weir.run(path, {"source0.rate": "1 Gb/s"}).ok()
    assert 300 < run.metrics["dropped_packets"] == 500 - run.metrics["received_messages"]


def test_a_rule_on_the_way_to_a_group_adds_no_copies(weir):
    nodes = {"source0": source("all", messages=["m"]), "switch0": switch(), "switch1": switch({"handler": "a"})}
    links = [["source0", "switch0"], ["switch0", "switch1"], ["sink0", "switch0"]]
    links += [["sink1", "switch1"], ["sink2", "switch1"]]
    run = weir.run(system(weir, {**nodes, "sink": sink(count=3)}, links, TAGS, groups={"all": "sink*"})).ok()
    assert [received(run, f"sink{number}") for number in range(3)] == [[b"m"], [b"ma"], [b"ma"]]


def test_a_host_reaches_a_switchs_rule_by_sending_to_it(weir):
    handler = 'WEIR_PACKET_HANDLER(answer, char* text, uint32_t length) { weir_reply("pong", 5); }'
    program = """int main(void) {
      char text[8];
      weir_send(weir_node_named("switch0"), 4, "ping", 4);
      weir_receive(WEIR_ANY_NODE, 4, text, sizeof text);
      puts(text);
    }"""
    path = system(weir, {"host0": host(), "switch0": switch({"handler": "answer", "queue": 4})}, None, handler, program)
    assert weir.run(path).ok().stdout == "pong\n"
    missed = weir.run(path, {"switch0.rules": "[{handler: answer, queue: 5}]"})
    assert (missed.code, "no further rule matches" in missed.stderr) == (3, True)


@pytest.mark.parametrize(
    ("rules", "words"),
    [
        ("[{handler: pas}]", "rule 1: there is no handler 'pas'; did you mean 'pass'?"),
        ("[{handler: pass}, {port: 0}]", "rule 2: it needs a 'handler'"),
        ("[{handler: pass, port: 2}]", "the ports are 0 to source0, 1 to sink0"),
        ("[{handler: pass, filter: udp prot 53}]", "the filter 'udp prot 53' is not one of tcpdump's"),
        ("[{handler: pass, filtre: udp}]", "did you mean 'filter'?"),
        ("[{handler: pass, queue: 40000}]", "a queue must be below 32768"),
        ("[{handler: pass, filter: inbound}]", "the filter 'inbound'"),
        ("[pass]", "rule 1: it must be a map"),
        ("[{handler: pass", "not valid YAML"),
    ],
)
def test_a_bad_rule_is_refused(weir, rules, words):
    path = system(weir, {"source0": source(), "switch0": switch(), "sink0": sink()}, handler="")
    run = weir.run(path, {"switch0.rules": rules})
    assert (run.code, "switch0.rules" in run.stderr, words in run.stderr) == (2, True, True), run.stderr


def test_validate_prints_rules_and_groups_that_run_the_same(weir):
    rules = [{"handler": "a", "filter": "not (udp and port 53)", "port": "$port"}]
    nodes = {"source0": source("all", messages=["m" * 60]), "switch0": switch(*rules), "sink": sink(count=2)}
    path = system(weir, nodes, handler=TAGS, groups={"all": ["sink*"]}, params={"port": 0})
    again = weir.write("again.yaml", weir("validate", path).ok().stdout)
    assert arrivals(weir.run(again).ok()) == arrivals(weir.run(path).ok())
    assert received(weir.run(again), "sink1") == [b"m" * 60 + b"a"]


def test_a_suite_sets_rules(weir):
    system(weir, {"source0": source(), "switch0": switch(), "sink0": sink()}, handler=TAGS)
    case = {
        "system": "system.yaml",
        "set": {"switch0.rules": [{"handler": "drop", "filter": "udp"}]},
        "expect": {"metrics": {"received_messages": 0}},
    }
    weir("test", weir.write("suite.yaml", json.dumps({"cases": {"drops": case}}))).ok()


@pytest.mark.parametrize("kind", ["switch", "nic"])
def test_forwarding_on_present_day_hardware_is_as_quick_as_pspins(weir, kind):
    name, key = ("switch0", "switch0.rules") if kind == "switch" else ("host0", "host0.nic.rules")
    place = switch({"handler": "pass"}) if kind == "switch" else nic_host({"handler": "pass"}, program="", ports=2)
    nodes = {"source0": source(save_messages=""), name: place, "sink0": sink(save_messages="")}
    links = [{"between": [end, name], "bandwidth": "400 Gb/s"} for end in ("source0", "sink0")]
    preset = "modern/parts/" + ("active_switch" if kind == "switch" else "nic")
    path = system(weir, nodes, links, handler="", extend=preset)
    latencies = [weir.run(path, settings).ok().metrics["latency_p50_ns"] for settings in ({key: ""}, {})]
    assert 10 < latencies[1] - latencies[0] <= 26

    full = {"source0.rate": "400 Gb/s", "source0.sizes": 512, "source0.message_count": 20000}
    assert weir.run(path, full).ok().metrics["throughput_bytes_per_s"] > 0.99 * 50e9 * 512 / 528
