"""The per-flow counter, against tshark and against frames made by hand."""

import csv
import ipaddress
import struct
from collections import Counter

import pytest
from support.captures import fields, pcap_bytes, wireshark
from support.simulator import FOUR_CASES, case_name

SYSTEM = "active_switch/line_rate"


def flows_of(run):
    with (run.out / "flows.csv").open() as file:
        rows = list(csv.reader(file))
    assert rows[0] == ["source", "destination", "protocol", "source_port", "destination_port", "frames", "bytes"]
    flows = {tuple(row[:5]): (int(row[5]), int(row[6])) for row in rows[1:]}
    assert len(flows) == len(rows) - 1 == run.metrics["flows"]
    return flows


def flows_by_tshark(pcap):
    names = ["ip.src", "ipv6.src", "ip.dst", "ipv6.dst", "tcp.srcport", "udp.srcport", "tcp.dstport", "udp.dstport"]
    protocols = ["ip.proto", "ipv6.nxt", "ipv6.hopopts.nxt", "ipv6.routing.nxt", "ipv6.fraghdr.nxt", "ipv6.dstopts.nxt"]
    protocols += ["shim6.nxt", "ah.next_header"]
    options = ["-o", "ip.defragment:FALSE", "-o", "ipv6.defragment:FALSE", "-Y", "ip or ipv6"]
    frames, sizes = Counter(), Counter()
    for row in fields(pcap, "frame.len", *names, *protocols, options=options):
        source, destination, *ports = (row[i] or row[i + 1] or "0" for i in (1, 3, 5, 7))
        key = (source, destination, [protocol for protocol in row[9:] if protocol][-1], *ports)
        frames[key] += 1
        sizes[key] += int(row[0])
    return {key: (frames[key], sizes[key]) for key in frames}


def test_the_counts_are_those_of_tshark_in_every_case(weir):
    traffic = {"frames": 1500, "flows": 300, "sizes": "42..1500"}
    captured = weir.run(SYSTEM, {"sink0.save_pcap": "sink.pcap"}, **traffic).ok()
    expected = flows_by_tshark(captured.out / "sink.pcap")
    assert sum(frames for frames, _ in expected.values()) == 1500
    assert flows_of(captured) == expected
    for case in FOUR_CASES[:2] + FOUR_CASES[3:]:
        run = weir.run(SYSTEM, **traffic, **case).ok()
        assert (flows_of(run), run.metrics["received_messages"]) == (expected, 1500), case_name(case)


def frame(protocol, *, tags=b"", options=b"", fragment=0, version=4):
    header = struct.pack("!BBHHHBBH", version << 4 | 5 + len(options) // 4, 0, 40, 0, fragment, 64, protocol, 0)
    addresses = bytes([1, 2, 3, 4, 200, 0, 0, 9])
    return bytes(12) + tags + b"\x08\x00" + header + addresses + options + struct.pack("!HH", 258, 80) + bytes(16)


@pytest.mark.parametrize("mode", ["normal", "active"])
def test_odd_frames_are_counted_where_they_belong(weir, mode):
    tcp = [frame(6), frame(6, tags=b"\x88\xa8\0\1\x81\0\0\2"), frame(6, options=bytes(8)), frame(6, fragment=0x2000)]
    tcp += [frame(6)[:38]]
    portless = [frame(6, fragment=5), frame(6)[:34], frame(6)[:37], frame(6, options=bytes(40))[:60]]
    other = [frame(6)[:length] for length in range(34)] + [frame(6, version=6), bytes(12) + b"\x81\0\0\1" * 20]
    other += [bytes(12) + b"\x86\xdd" + bytes(60)]
    frames = [*tcp, *portless, *other, frame(1), frame(17)]
    pcap = weir.write("odd.pcap", pcap_bytes(frames))

    run = weir.run(SYSTEM, input=pcap, mode=mode).ok()
    expected = {(6, 258, 80): tcp, (6, 0, 0): portless, (1, 0, 0): [frame(1)], (17, 258, 80): [frame(17)]}
    assert flows_of(run) == {
        ("1.2.3.4", "200.0.0.9", *map(str, key)): (len(group), sum(map(len, group))) for key, group in expected.items()
    }
    assert (run.metrics["other_frames"], run.metrics["received_messages"]) == (len(other), len(frames))


def segment(protocol, port, size):
    if protocol == 6:
        return struct.pack("!HHIIBBHHH", port, 50000, 1, 0, 0x50, 0x10, 100, 0, 0) + bytes(size)
    return struct.pack("!HHHH", port, 50000, 8 + size, 0) + bytes(size)


AUTHENTICATION = (51, b"\4" + bytes(range(22)))


def ipv4(protocol, port, size=30, fragment=0, authenticated=False):
    body = segment(protocol, port, size)
    if authenticated:
        protocol, body = AUTHENTICATION[0], bytes([protocol]) + AUTHENTICATION[1] + body
    header = struct.pack("!BBHHHBBH", 0x45, 0, 20 + len(body), 7, fragment, 64, protocol, 0)
    return header + bytes([192, 0, 2, 1, 198, 51, 100, 7]) + body


def ipv6(protocol, source, size=30, extensions=()):
    """Each extension is its type, and all its bytes but the first."""
    types = [kind for kind, _ in extensions] + [protocol]
    body = b"".join(bytes([after]) + rest for (_, rest), after in zip(extensions, types[1:], strict=True))
    body += segment(protocol, 40000, size)
    addresses = ipaddress.IPv6Address(source).packed + ipaddress.IPv6Address("2001:db8::1:0:0:9").packed
    return struct.pack("!IHBB", 6 << 28, len(body), types[0], 64) + addresses + body


SOURCES = ["::", "::1", "fe80::", "2001:db8::1", "2001:db8::2", "2001:0:0:1::", "1:0:2:3:4:5:6:7", "::ffff:1.2.3.4"]
PADDED = (0, b"\1\1\x0c" + bytes(12))
VERSION_4 = [ipv4(6, 40000), ipv4(6, 40000, 1460), ipv4(17, 40001), ipv4(17, 40001, 8972), ipv4(17, 40002, fragment=9)]
VERSION_4 += [ipv4(6, 40003, authenticated=True), ipv4(17, 40004, fragment=9, authenticated=True)]
VERSION_6 = [ipv6(17, source) for source in SOURCES] + [
    ipv6(6, "::1", 1440),
    ipv6(6, "::1", extensions=[PADDED, (60, PADDED[1])]),
    ipv6(17, "::1", extensions=[(44, b"\0\0\1\0\0\0\5")]),
    ipv6(17, "::1", extensions=[(44, b"\0\0\x40\0\0\0\5")]),
    ipv6(6, "::2", extensions=[AUTHENTICATION]),
    ipv6(17, "::3", extensions=[PADDED, AUTHENTICATION]),
    ipv6(17, "::4", extensions=[(140, b"\0\x80\0\0\0\0\1")]),
]
PACKETS = VERSION_4 + VERSION_6


def ether_type(packet):
    return b"\x08\x00" if packet[0] >> 4 == 4 else b"\x86\xdd"


def family(packet, order, of_ipv6):
    return struct.pack(order + "I", 2 if packet[0] >> 4 == 4 else of_ipv6)


def pppoe(packet):
    return b"\x88\x64\x11\0\0\1" + struct.pack("!HH", len(packet) + 2, 0x21 if packet[0] >> 4 == 4 else 0x57)


MACS = bytes([2, 0, 0, 0, 0, 1] * 2)
LINKS = {
    "ethernet": (1, lambda p: MACS + ether_type(p), PACKETS),
    "vlans": (1, lambda p: MACS + b"\x91\0\0\1\x81\0\0\2" + ether_type(p), PACKETS),
    "vn-tag": (1, lambda p: MACS + b"\x89\x26\0\1\0\2" + ether_type(p), PACKETS),
    "e-tag": (1, lambda p: MACS + b"\x89\x3f\0\1\0\2\0\0" + ether_type(p), PACKETS),
    "backbone bridge": (1, lambda p: MACS + b"\x88\xe7\0\0\0\1" + MACS + ether_type(p), PACKETS),
    "mpls": (1, lambda p: MACS + b"\x88\x47\0\1\x40\x40\0\1\x51\x40", PACKETS),
    "pppoe": (1, lambda p: MACS + pppoe(p), PACKETS),
    "snap": (1, lambda p: MACS + struct.pack("!H", len(p) + 8) + b"\xaa\xaa\3\0\0\0" + ether_type(p), PACKETS[::2]),
    "sll": (113, lambda p: struct.pack("!HHH8x", 0, 1, 6) + ether_type(p), PACKETS),
    "sll with a vlan": (113, lambda p: struct.pack("!HHH8x", 0, 1, 6) + b"\x81\0\0\2" + ether_type(p), PACKETS),
    "sll with ethernet": (113, lambda p: struct.pack("!HHH8xH", 0, 1, 6, 3) + MACS + ether_type(p), PACKETS),
    "sll2 with ethernet": (276, lambda p: struct.pack("!HHIHBB8x", 3, 0, 2, 1, 0, 6) + MACS + ether_type(p), PACKETS),
    "sll2": (276, lambda p: ether_type(p) + struct.pack("!HIHBB8x", 0, 2, 1, 0, 6), PACKETS),
    **{f"raw {number}": (number, lambda p: b"", PACKETS) for number in (12, 14, 101)},
    "ipv4": (228, lambda p: b"", VERSION_4),
    "ipv6": (229, lambda p: b"", VERSION_6),
    "null": (0, lambda p: family(p, "<", 30), PACKETS),
    "null, big-endian": (0, lambda p: family(p, ">", 28), PACKETS),
    "null with 16 bits": (0, lambda p: family(p, ">", 28)[2:] + bytes(2), VERSION_4),
    "null with an ethertype": (0, lambda p: ether_type(p)[::-1] + bytes(2), PACKETS),
    "null with an ethertype, big-endian": (0, lambda p: bytes(2) + ether_type(p), PACKETS),
    "null with ppp": (0, lambda p: b"\xff\3" + pppoe(p)[-2:], PACKETS),
    "loop": (108, lambda p: family(p, ">", 24), PACKETS),
}


def capture_on(weir, link):
    link_type, header, packets = LINKS[link]
    stamps = [i * 10**9 for i in range(len(packets))]
    return weir.write("link.pcap", pcap_bytes([header(p) + p for p in packets], link_type, stamps)), len(packets)


@pytest.mark.parametrize("link", LINKS)
def test_a_capture_of_any_link_gives_the_flows_that_tshark_finds(weir, link):
    pcap, count = capture_on(weir, link)
    expected = flows_by_tshark(pcap)
    assert sum(frames for frames, _ in expected.values()) == count
    assert flows_of(weir.run(SYSTEM, input=pcap).ok()) == expected


@pytest.mark.parametrize("mode", ["normal", "active"])
def test_a_cut_capture_is_counted_at_its_lengths_and_replayed_at_its_times(weir, mode):
    pcap, count = capture_on(weir, "sll")
    wireshark("editcap", "-s", "100", pcap, weir.folder / "cut.pcapng")
    run = weir.run(SYSTEM, input="cut.pcapng", mode=mode, mtu=9000).ok()
    assert flows_of(run) == flows_by_tshark(pcap)
    assert run.metrics["time_ns"] == pytest.approx((count - 1) * 1e9, abs=1e6)
    assert weir.run(SYSTEM, input="cut.pcapng", mode=mode, rate="10 Gb/s").ok().metrics["time_ns"] < 1e6


@pytest.mark.parametrize("link", ["ethernet", "vlans", "mpls", "sll with ethernet", "raw 101"])
def test_no_snap_length_makes_up_an_address_or_a_port(weir, link):
    link_type, header, _ = LINKS[link]
    v4, v6 = ("192.0.2.1", "198.51.100.7"), ("2001:db8::1", "2001:db8::1:0:0:9")
    # For each packet: from how many captured bytes on it has which protocol, and from how many its ports.
    packets = [
        (ipv4(17, 40000), v4, {20: 17}, 24),
        (ipv4(6, 40000, authenticated=True), v4, {20: 51, 21: 6}, 48),
        (ipv6(6, v6[0]), v6, {40: 6}, 44),
        (ipv6(17, v6[0], extensions=[PADDED, (60, PADDED[1])]), v6, {40: 0, 41: 60, 57: 17}, 76),
    ]
    capture, frames, sizes = pcap_bytes([], link_type), Counter(), Counter()
    for packet, addresses, protocols, ports_end in packets:
        whole = header(packet) + packet
        for snap in range(1, len(whole)):
            capture += struct.pack("<4I", 0, 0, snap, len(whole)) + whole[:snap]
            captured = snap - len(header(packet))
            known = [protocol for least, protocol in protocols.items() if captured >= least]
            ports = ("40000", "50000") if captured >= ports_end else ("0", "0")
            key = (*addresses, str(known[-1]), *ports) if known else "other"
            frames[key] += 1
            sizes[key] += len(whole)
    run = weir.run(SYSTEM, input=weir.write("cut.pcap", capture)).ok()
    assert run.metrics["other_frames"] == frames.pop("other")
    assert flows_of(run) == {key: (frames[key], sizes[key]) for key in frames}


def test_more_flows_than_the_table_holds_are_refused(weir):
    packet = ipv4(17, 40000, 0)
    packets = [packet[:12] + struct.pack("!I", n) + packet[16:] for n in range(2**17 + 1)]
    run = weir.run(SYSTEM, input=weir.write("many.pcap", pcap_bytes(packets, 101)))
    assert (run.code, "limit of 131072 flows" in run.stderr) == (2, True), run.stderr


def gigabits(run):
    return run.metrics["throughput_bytes_per_s"] * 8 / 1e9


def test_it_keeps_up_with_large_frames_on_all_cores(weir):
    run = weir.run(SYSTEM, frames=5000).ok()
    assert 395 < gigabits(run) <= 400
    assert 250 < run.metrics["latency_p50_ns"] <= run.metrics["latency_p99_ns"] < 1000
    assert run.counters["switch0.handler.count_flows.forwarded"] == 5000


def test_with_small_frames_the_cores_set_the_pace(weir):
    for cores in (4, 16):
        run = weir.run(SYSTEM, frames=4000, sizes=64, flows=16, cpus=cores).ok()
        cycles = run.counters["switch0.handler.count_flows.cycles"] / 4000
        assert gigabits(run) == pytest.approx(cores * 2 / cycles * 64 * 8, rel=0.1)
