"""modern/nat on frames made by hand, with tshark as the judge of what comes out."""

import struct
from ipaddress import IPv4Address

import pytest
from support.captures import fields, pcap_bytes, wireshark
from support.internet import ICMP, PRIVATE, SERVER, TCP, UDP, checksum, fragments, frame, frames_of, ip_frame, segment

PUBLIC = "203.0.113.1"
GOOD, BAD, ABSENT = "1", "0", "3"
SECOND = 10**9


def judged(path):
    """For each frame: its source, its destination, and what tshark thinks of its two checksums."""
    options = [word for layer in ("ip", "tcp", "udp") for word in ("-o", f"{layer}.check_checksum:TRUE")]
    names = [f"{layer}.{name}" for name in ("srcport", "dstport", "checksum.status") for layer in ("tcp", "udp")]
    return [
        ((row[0], int(row[3] or row[4] or 0)), (row[1], int(row[5] or row[6] or 0)), (row[2], row[7] or row[8]))
        for row in fields(path, "ip.src", "ip.dst", "ip.checksum.status", *names, options=options)
    ]


def translate(weir, frames, stamps_ns=None, link_type=1, settings=None, **params):
    capture = weir.write("in.pcap", pcap_bytes(frames, link_type, stamps_ns))
    return weir.run("modern/nat", settings, input=capture, **params).ok()


def sources_of(run):
    return [source for source, _, _ in judged(run.out / "out.pcap")]


def test_every_shape_of_frame_gets_a_new_source_and_valid_checksums_and_keeps_the_rest(weir):
    route = b"\x01\x83\x0b\x04" + bytes([192, 0, 2, 9]) + IPv4Address(SERVER).packed
    cases = []
    for protocol in (TCP, UDP):
        data = segment(protocol)
        cases += [
            (protocol, 14, 20, frame(protocol, payload=b"")),
            (protocol, 14, 20, frame(protocol, payload=bytes(range(256)) * 35 + b"odd")),
            (protocol, 22, 20, ip_frame(protocol, data, tags=b"\x88\xa8\0\1\x81\0\0\2")),
            (protocol, 14, 24, ip_frame(protocol, data, options=b"\x94\x04\0\0")),
            (protocol, 14, 32, ip_frame(protocol, data, to="192.0.2.8", options=route)),
            (protocol, 14, 20, ip_frame(protocol, segment(protocol, check=0x1234), check=0)),
            (protocol, 14, 20, frame(protocol, check=0)),
            (protocol, 14, 20, frame(protocol) + b"\xaa" * 9),
            (protocol, 14, 20, ip_frame(protocol, data, length=0)),
            (protocol, 14, 20, ip_frame(protocol, data, length=500)),
        ]
    cases += [(UDP, 14, 20, ip_frame(UDP, segment(UDP) + b"surplus"))]
    run = translate(weir, [case[-1] for case in cases])

    rows = judged(run.out / "out.pcap")
    assert [(source[0], sums) for source, _, sums in rows] == [(PUBLIC, (GOOD, GOOD))] * len(cases)
    assert len({source for source, _, _ in rows}) == run.metrics["bindings"] == 2
    for (protocol, ip, header, before), after in zip(cases, frames_of(run.out / "out.pcap"), strict=True):
        ports, check = ip + header, ip + header + (16 if protocol == TCP else 6)
        changed = {at for at, (old, new) in enumerate(zip(before, after, strict=True)) if old != new}
        assert changed <= {*range(ip + 10, ip + 16), ports, ports + 1, check, check + 1}


def test_other_frames_pass_unchanged_and_in_order(weir):
    good = frame(TCP)
    others = [
        ip_frame(1, b"\x03\x03\0\0\0\0\0\0" + frame(UDP)[14:]),
        ip_frame(4, good[14:]),
        good[:12] + b"\x08\x06" + bytes(46),
        good[:12] + b"\x86\xdd" + struct.pack("!IHBB", 6 << 28, 13, UDP, 64) + bytes(32) + segment(UDP),
        good[:12] + b"\x81\0\0\1" * 20,
        ip_frame(TCP, segment(TCP), length=19),
        *(good[:14] + bytes([first]) + good[15:] for first in (0x44, 0x4F, 0x65)),
        *(good[:length] for length in range(34)),
    ]
    long = frame(UDP, payload=bytes(9000))
    run = translate(weir, [one for other in others for one in (long, other)], settings={"sim.jitter": "500 ns"})
    assert frames_of(run.out / "out.pcap")[1::2] == others


def test_a_cut_transport_header_is_rewritten_as_far_as_it_goes(weir):
    frames = [frame(protocol)[:length] for protocol in (TCP, UDP) for length in range(34, 55)]
    out = translate(weir, frames).out / "out.pcap"
    assert {(source[0], sums[0]) for source, _, sums in judged(out)} == {(PUBLIC, GOOD)}
    assert [len(one) for one in frames_of(out)] == [len(one) for one in frames]


@pytest.mark.parametrize("protocol", [TCP, UDP])
@pytest.mark.parametrize("order", [1, -1])
def test_fragments_join_into_a_valid_datagram(weir, protocol, order):
    rows = judged(translate(weir, fragments(protocol)[::order]).out / "out.pcap")
    assert [(source[0], sums) for source, _, sums in rows] == [(PUBLIC, (GOOD, ""))] * 2 + [(PUBLIC, (GOOD, GOOD))]


def test_adjusting_leaves_wrong_checksums_wrong(weir):
    frames = [frame(TCP), frame(UDP), frame(UDP, check=0), ip_frame(TCP, segment(TCP, check=5), check=5)]
    rows = judged(translate(weir, frames, checksums="adjust").out / "out.pcap")
    assert [sums for _, _, sums in rows] == [(GOOD, GOOD), (GOOD, GOOD), (GOOD, ABSENT), (BAD, BAD)]


def test_a_cut_capture_of_raw_ip_comes_out_whole_and_valid(weir):
    whole = weir.write("whole.pcap", pcap_bytes([frame(one, payload=b"x" * 900)[14:] for one in (TCP, UDP)], 101))
    wireshark("editcap", "-s", "48", whole, weir.folder / "cut.pcapng")
    rows = judged(weir.run("modern/nat", input="cut.pcapng").ok().out / "out.pcap")
    assert [(source[0], sums) for source, _, sums in rows] == [(PUBLIC, (GOOD, GOOD))] * 2


@pytest.mark.parametrize(("cpus", "seed"), [(1, 1), (8, 1), (8, 2), (32, 3)])
def test_more_flows_than_ports_spill_to_further_addresses_with_no_collision(weir, cpus, seed):
    # The destination tells which source a frame had. Each source talks to three, on different CPUs.
    flows = [((f"10.0.0.{n % 7}", 40000 + n // 7), (f"198.51.100.{k}", 50000 + n)) for n in range(50) for k in range(3)]
    settings = {"sim.seed": seed, "sim.jitter": "300 ns"}
    run = translate(weir, [frame(UDP, *flow) for flow in flows * 2], settings=settings, cpus=cpus, ports=20)
    rows = judged(run.out / "out.pcap")
    assert (len(rows), {sums for _, _, sums in rows}) == (300, {(GOOD, GOOD)})
    assert len({(source, to[1]) for source, to, _ in rows}) == len({source for source, _, _ in rows}) == 50
    assert {source[0] for source, _, _ in rows} == {PUBLIC, "203.0.113.2", "203.0.113.3"}


def test_a_port_is_used_again_only_once_its_binding_has_expired(weir):
    a, b, c, d = (frame(UDP, (PRIVATE, port)) for port in range(40000, 40004))
    # At 299 s all ports are taken. `a` then lives until 500 s, so `c` gets the port of `b`. Years later, `a` is back.
    timed = [(0, a), (1, b), (200, a), (299, c), (302, c), (303, d), (10**8, a)]
    run = translate(weir, [one for _, one in timed], [time * SECOND for time, _ in timed], addresses=1, ports=2)
    assert [port for _, port in sources_of(run)] == [65535, 65534, 65535, 65534, 65535]
    assert [run.metrics[name] for name in ("bindings", "expired_bindings", "refused_frames")] == [4, 4, 2]


def test_replies_get_in_only_through_a_live_binding(weir):
    public, server, other = "192.0.2.33", (SERVER, 40001), ("10.0.0.2", 40000)
    tcp, udp = (public, 65535), (public, 65534)
    timed = [(0, frame(TCP, server, (public, 40000))), (1, frame(TCP, server, tcp)), (1, frame(UDP, server, udp))]
    timed += [(2, one) for one in fragments(UDP, server, udp)]
    timed += [(3, frame(UDP, server, tcp)), (3, frame(UDP, server, other)), (3, fragments(TCP, server, tcp)[1])]
    timed += [(301, frame(UDP, server, udp)), (7000, frame(TCP, server, tcp)), (15_000, frame(TCP, server, tcp))]
    replies = weir.write("replies.pcap", pcap_bytes([one for _, one in timed], 1, [time * SECOND for time, _ in timed]))
    run = translate(weir, [frame(TCP), frame(UDP, other)], replies=replies, public=public)

    assert sources_of(run) == [tcp, udp]
    valid = [(to, sums) for _, to, sums in judged(run.out / "back.pcap") if sums[1] != ""]
    assert valid == [(to, (GOOD, GOOD)) for to in ((PRIVATE, 40000), other, other, (PRIVATE, 40000))]
    assert run.metrics["refused_frames"] == 6


def exchange(weir, timed, settings=None, **params):
    """Sends each frame from the outside if it is for the public address, and else from the inside, 1 ms apart."""
    sides = {"input": [], "replies": []}
    for index, one in enumerate(timed):
        sides["replies" if IPv4Address(PUBLIC).packed == one[30:34] else "input"].append((index * 10**6, one))
    for name, frames in sides.items():
        frames.insert(0, (0, bytes(60)))  # A capture's times count from its first frame.
        params[name] = weir.write(f"{name}.pcap", pcap_bytes([one for _, one in frames], 1, [at for at, _ in frames]))
    run = weir.run("modern/nat", settings, **params).ok()
    return run, *([one for one in frames_of(run.out / name) if any(one)] for name in ("out.pcap", "back.pcap"))


def icmp(kind, rest, source, to):
    message = bytes([kind, 0, 0, 0]) + rest
    return ip_frame(ICMP, message[:2] + struct.pack("!H", checksum(message)) + message[4:], source, to)


def test_the_ports_of_servers_are_always_open(weir):
    client = (SERVER, 40001)
    pairs = [(TCP, 80, ("10.0.0.2", 8000)), (UDP, 80, ("10.0.0.3", 80)), (UDP, 102, (PRIVATE, 202))]
    frames = [frame(protocol, client, (PUBLIC, port)) for protocol, port, _ in [*pairs, (TCP, 103, None)]]
    frames += [frame(protocol, server, client) for protocol, _, server in pairs]
    run, out, back = exchange(weir, frames, servers="tcp:80:10.0.0.2:8000,udp:80:10.0.0.3,100-102:10.0.0.1:200")
    assert back == [frame(protocol, client, server) for protocol, _, server in pairs]
    assert out == [frame(protocol, (PUBLIC, port), client) for protocol, port, _ in pairs]
    assert (run.metrics["bindings"], run.metrics["refused_frames"]) == (0, 1)


@pytest.mark.parametrize("checksums", ["recompute", "adjust"])
def test_icmp_echoes_and_errors_are_translated_on_request(weir, checksums):
    def traffic(address, identifier, port):
        """What leaves and what comes in, as a side sees it on which the inside host has these numbers."""
        echo, own, far = struct.pack("!HH", identifier, 1) + b"odd", (address, port), (SERVER, 40001)
        leaving = [icmp(8, echo, address, SERVER), frame(UDP, own, far)]
        coming = [icmp(0, echo, SERVER, address)]
        coming += [icmp(11, bytes(4) + one[14:], "192.0.2.9", address) for one in (*leaving, leaving[1][:42])]
        return [*leaving, icmp(3, bytes(4) + frame(UDP, far, own)[14:], address, SERVER)], coming

    sent, delivered = traffic(PRIVATE, 77, 40000)
    translated, replies = traffic(PUBLIC, 65535, 65534)
    strays = [*traffic(PUBLIC, 65000, 65001)[1], icmp(8, b"\xff\xff\0\1", SERVER, PUBLIC)]
    strays += [replies[1][:length] for length in range(34, 70)]
    run, out, back = exchange(weir, sent + replies + strays, icmp="translate", checksums=checksums)
    assert (out, back) == (translated, delivered)
    assert run.metrics["refused_frames"] == len(strays)


def test_a_router_speaks_arp_and_keeps_its_sides_apart(weir):
    own, host, router = bytes.fromhex("020000000002"), bytes.fromhex("02000000000a"), bytes.fromhex("02000000000b")
    gateway, next_hop, everyone = "10.0.0.254", "203.0.113.254", b"\xff" * 6

    def arp(operation, to_mac, mac, address, wanted):
        fixed = to_mac + mac + bytes.fromhex("0806 0001 0800 06 04 00") + bytes([operation]) + mac
        known = to_mac if operation == 2 else bytes(6)
        return fixed + IPv4Address(address).packed + known + IPv4Address(wanted).packed

    def between(mac, to_mac, one):
        return to_mac + mac + one[12:]

    inside = [arp(1, everyone, host, PRIVATE, wanted) for wanted in ("10.0.0.2", gateway)]
    inside += [between(host, own, frame(UDP)), between(host, router, frame(UDP)), between(host, own, frame(UDP, ttl=1))]
    inside += [between(host, own, ip_frame(4, frame(UDP)[14:]))]
    outside = [bytes(60), arp(2, own, router, next_hop, PUBLIC)]
    outside += [between(router, own, frame(UDP, (SERVER, 1), to)) for to in ((PRIVATE, 40000), (PUBLIC, 65535))]
    settings = {f"{side}.to": "ethernet" for side in ("inside", "outside")}
    settings |= {"switch0.settings": f"gateway={gateway},next_hop={next_hop}"}
    weir.write("system.yaml", "extend: modern/nat\ngroups: {ethernet: [inside, outside]}")
    weir.write("in.pcap", pcap_bytes(inside))
    weir.write("replies.pcap", pcap_bytes(outside, 1, [index * 10**6 for index in range(4)]))
    run = weir.run("system.yaml", settings, input="in.pcap", replies="replies.pcap").ok()

    assert frames_of(run.out / "out.pcap") == [
        arp(1, everyone, own, PUBLIC, next_hop),
        between(own, router, frame(UDP, (PUBLIC, 65535), ttl=63)),
    ]
    assert frames_of(run.out / "back.pcap") == [
        arp(2, host, own, gateway, PRIVATE),
        between(own, host, frame(UDP, (SERVER, 1), (PRIVATE, 40000), ttl=63)),
    ]
    assert [run.metrics[f"{name}_frames"] for name in ("outbound", "inbound", "refused")] == [1, 1, 3]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"public": "203.0.113"}, "must be an IPv4 address"),
        ({"public": "255.255.255.250"}, "do not pass 255.255.255.255"),
        *(
            ({"servers": text}, "must be [tcp:")
            for text in ("80", "0:10.0.0.1", "9-8:10.0.0.1", "80:x", "8:10.0.0.1:8x")
        ),
        ({"servers": "8080:10.0.0.1"}, "lies in its pool"),
        ({"servers": "1-99:10.0.0.1,tcp:80:10.0.0.2"}, "the same public port"),
        ({"switch0.settings": "gateway=10.0.0.254"}, "'next_hop' must be an IPv4 address"),
        ({"switch0.settings": "public"}, "must have the form NAME=VALUE"),
        ({"switch0.settings": "a=" + "x" * 1022}, "has room for 1023"),
        ({"switch0.handlers": "weir:images/flows_handler.elf"}, "calls weir_setting()"),
    ],
)
def test_bad_settings_are_refused(weir, settings, cause):
    run = weir.run("modern/nat", settings)
    assert (run.code, cause in run.stderr) == (2, True), run.stderr
