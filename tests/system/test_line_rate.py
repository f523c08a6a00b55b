"""The per-flow counter, against tshark and against frames made by hand."""

import csv
import struct
import subprocess
from collections import Counter

import pytest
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
    fields = [f"-e{name}" for name in ("ip.src", "ip.dst", "ip.proto", "udp.srcport", "udp.dstport", "frame.len")]
    text = subprocess.run(
        ["tshark", "-r", pcap, "-Tfields", *fields], check=True, capture_output=True, text=True
    ).stdout
    frames, sizes = Counter(), Counter()
    for line in text.splitlines():
        *key, size = line.split("\t")
        frames[tuple(key)] += 1
        sizes[tuple(key)] += int(size)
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
    records = b"".join(struct.pack("<4I", 0, 0, len(data), len(data)) + data for data in frames)
    pcap = weir.write("odd.pcap", struct.pack("<IHH4I", 0xA1B2C3D4, 2, 4, 0, 0, 65535, 1) + records)

    run = weir.run(SYSTEM, input=pcap, mode=mode).ok()
    expected = {(6, 258, 80): tcp, (6, 0, 0): portless, (1, 0, 0): [frame(1)], (17, 258, 80): [frame(17)]}
    assert flows_of(run) == {
        ("1.2.3.4", "200.0.0.9", *map(str, key)): (len(group), sum(map(len, group))) for key, group in expected.items()
    }
    assert (run.metrics["other_frames"], run.metrics["received_messages"]) == (len(other), len(frames))


def gigabits(run):
    return run.metrics["throughput_bytes_per_s"] * 8 / 1e9


def test_it_keeps_up_with_large_frames_on_all_cores(weir):
    run = weir.run(SYSTEM, frames=5000).ok()
    assert 395 < gigabits(run) <= 400
    assert 400 < run.metrics["latency_p50_ns"] <= run.metrics["latency_p99_ns"] < 1000
    assert run.counters["switch0.handler.count_flows.forwarded"] == 5000


def test_with_small_frames_the_cores_set_the_pace(weir):
    for cores in (4, 16):
        run = weir.run(SYSTEM, frames=4000, sizes=64, flows=16, cpus=cores).ok()
        cycles = run.counters["switch0.handler.count_flows.cycles"] / 4000
        assert gigabits(run) == pytest.approx(cores * 2 / cycles * 64 * 8, rel=0.1)
