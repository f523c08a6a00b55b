"""Linux's own network stack works over the driver, and its TCP behaves as theory says."""

import json
import re
from itertools import pairwise

import pytest
from support.captures import fields
from support.packets import HANDLER_PRELUDE
from support.simulator import run_exactly
from support.user_project import compile_as

PROTOCOLS = """set -e
if [ $1 != 0 ]; then
  ./datagram echo &
  httpd -h /files
  [ $1 = 1 ] || ip link set eth0 address 0a:00:00:00:00:77
  ip -6 address add fd00::$1/64 dev eth0
  exit
fi
ip -6 address add fd00::10/64 dev eth0
sleep 3
arping -c 1 -I eth0 10.0.0.3 | grep -o 'reply from [^]]*]'
ping -c 1 -s 20000 10.0.0.2 | grep -o '^20008 bytes from [0-9.]*'
ping -c 1 fd00::2 | grep -o 'bytes from fd00::2'
./datagram 10.0.0.3 50000 1
./datagram 10.0.0.255 100 2 | sort
wget -q -O - http://host2/bulk | cmp - bulk
echo fetched
"""


@pytest.mark.parametrize("adapter", ["active", "plain"])
def test_the_usual_protocols_work_and_wireshark_reads_them(linux, adapter):
    linux.bring("bulk", "datagram")
    run = linux.run(PROTOCOLS, "linux/net", options=["--pcap"], hosts=3, adapter=adapter).ok()
    assert run.stdout.splitlines() == [
        "reply from 10.0.0.3 [0a:00:00:00:00:77]",
        "20008 bytes from 10.0.0.2",
        "bytes from fd00::2",
        "50000 bytes from 10.0.0.3",
        "100 bytes from 10.0.0.2",
        "100 bytes from 10.0.0.3",
        "fetched",
    ]
    checks = [word for name in ("ip", "tcp", "udp") for word in ("-o", f"{name}.check_checksum:TRUE")]
    rows = fields(
        run.out / "packets.pcap", "frame.protocols", "ip.checksum.status", "tcp.checksum.status", options=checks
    )
    assert {"arp", "icmp", "icmpv6", "udp", "tcp", "http"} <= {name for row in rows for name in row[0].split(":")}
    assert all(row[0].startswith(("eth:ethertype:arp", "eth:ethertype:ip")) for row in rows)
    assert {status for row in rows for status in row[1:]} == {"", "1"}
    # The page is several hundred frames, none of which is for host1.
    assert run.counters["host1.adapter.received_bytes"] < 30_000


def own_system(linux, nodes, **sections):
    for node in nodes.values():
        if node["model"] in ("host", "nic_host"):
            node.update(runs="linux", script="$script", files="$files", timing="$timing")
    params = {"script": {"type": "path"}, "files": {"type": "path"}, "timing": "none"}
    return linux.weir.write("system.yaml", json.dumps({"params": params, "nodes": nodes, **sections}))


def test_jumbo_frames_cross_a_cable_with_no_switch_and_outputs_that_clash_are_kept_apart(linux):
    nodes = {"left": {"model": "nic_host", "nic.mtu": 9000}, "right": {"model": "host"}}
    script = """ip link set eth0 mtu 9000; sleep 1; hostname >/out/name; : >/out/only$1
        ping -c 1 -s 8972 10.0.0.$((2 - $1))"""
    run = linux.run(script, own_system(linux, nodes, links=[["left", "right"]]), options=["--pcap"]).ok()
    assert [length for (length,) in fields(run.out / "packets.pcap", "frame.len") if int(length) > 200] == ["9014"] * 4
    assert [(run.out / name / "name").read_text() for name in nodes] == ["left\n", "right\n"]
    assert (run.out / "only0").exists() and (run.out / "only1").exists()


def test_a_host_that_does_not_listen_holds_up_no_other(linux):
    nodes = {"host": {"model": "nic_host", "count": 4}, "switch": {"model": "switch"}}
    script = """case $1 in
          0) sleep 1; ping -q -c 300 -i 0.001 -w 1 -s 1400 10.0.0.255 >/dev/null; ping -c 1 10.0.0.4 ;;
          1) ip link set eth0 down ;;
          2) (sleep 0.5; /bin/poweroff -f) & ;;
        esac"""
    run = linux.run(script, own_system(linux, nodes, topology={"model": "fat_tree", "fan_in": 2})).ok()
    assert "1 packets received" in run.stdout
    assert run.counters["host3.adapter.received_bytes"] > 300_000


@pytest.mark.parametrize("place", ["switch0", "host1.nic", "host0.nic"])
def test_tcp_goes_through_a_handler_that_changes_and_drops_its_segments(linux, place):
    # Swapping two words keeps the checksum right.
    handler = """
        #include <string.h>
        WEIR_PACKET_HANDLER(meddle, uint8_t* frame, uint32_t length) {
          static atomic_uint seen;
          if (seen++ % 50 == 49) return;
          if (length > 70 && memcmp(frame + 66, "abcd", 4) == 0) memcpy(frame + 66, "cdab", 4);
          weir_forward(frame, length);
        }"""
    compile_as(linux.weir, "handler", "handler", HANDLER_PRELUDE + handler)
    linux.bring("bulk")
    script = """if [ $1 = 0 ]; then sleep 1; (echo abcdef; cat bulk) | nc host1 5000
        else nc -l -p 5000 -e sh -c 'cat >/out/got'; fi"""
    images = "handlers" if place == "switch0" else f"{place}.handlers"
    port = ", port: host" if place == "host0.nic" else ""
    settings = {images: "handler.elf", f"{place}.rules": f"[{{handler: meddle, filter: tcp dst port 5000{port}}}]"}
    run = linux.run(script, "linux/net", settings, options=["--check"]).ok()
    assert (run.out / "got").read_bytes() == b"cdabef\n" + (linux.files / "bulk").read_bytes()
    assert run.counters[f"{place}.handler.meddle.dropped"] >= 5


def test_test_equipment_talks_to_a_host(linux):
    request = "ffffffffffff 0a0000000009 0806 0001 0800 0604 0001 0a0000000009 0a000009 000000000000 0a000001"
    source = {"model": "traffic_source", "to": "host0", "messages": [f"hex:{request}"], "message_count": 40}
    nodes = {"host0": {"model": "nic_host"}, "source0": {**source, "rate": "1 kB/s", "save_pcap": "got.pcap"}}
    system = own_system(linux, nodes, links=[["host0", "source0"]], groups={"ethernet": ["source0"]})
    run = linux.run("sleep 1", system).ok()
    assert ["2", "10.0.0.1"] in fields(run.out / "got.pcap", "arp.opcode", "arp.src.proto_ipv4")


def test_both_engines_and_both_schedules_agree_on_a_transfer(linux):
    script = """if [ $1 = 0 ]; then sleep 0.1; seq 5000 | nc host1 5000
        else nc -l -p 5000 -e sh -c 'cat >/out/got'; fi"""
    faulty = {"link1.loss_rate": 0.05, "memory": "128MiB"}
    run = run_exactly(lambda settings: linux.run(script, "linux/net", faulty | settings).ok())
    assert (run.out / "got").read_text().split() == [str(number) for number in range(1, 5001)]


def progress(run, host):
    """Seconds, and the bytes received by then."""
    rows = [line.split() for line in (run.out / f"progress{host}").read_text().splitlines()]
    return [(int(time) / 1e9, int(count)) for time, count in rows]


def rate_between(points, start, end):
    (first_time, first), *_, (last_time, last) = [point for point in points if start <= point[0] <= end]
    return (last - first) / (last_time - first_time)


def test_throughput_falls_with_the_root_of_the_loss_rate(linux):
    # Mathis, Semke, Mahdavi and Ott (1997): Reno moves sqrt(3 / 2p) segments in a round trip.
    rates, round_trip, segment = {1: 0.001, 2: 0.004, 3: 0.016}, 0.04, 1448
    linux.bring("bulk")
    script = """if [ $1 != 0 ]; then ./bulk receive >/out/progress$1; exit; fi
        sleep 1; for n in 2 3 4; do ./bulk send 10.0.0.$n 40 & done; wait"""
    settings = {f"link{host}.loss_rate": rate for host, rate in rates.items()}
    settings |= {"link0.latency": "20ms", "rate": "1Gb/s"}
    run = linux.run(script, "linux/net", settings, hosts=4, adapter="plain").ok()
    for host, loss in rates.items():
        theory = segment / round_trip * (1.5 / loss) ** 0.5
        assert rate_between(progress(run, host), 7, 41) == pytest.approx(theory, rel=0.2)


def test_tcp_recovers_after_a_link_was_down(linux):
    linux.bring("bulk")
    script = "if [ $1 = 0 ]; then sleep 0.1; ./bulk send 10.0.0.2 5; else ./bulk receive >/out/progress1; fi"
    settings = {"link1.down_at": "2s", "link1.down_for": "1s", "rate": "20Mb/s", "switch0.crossbar.queue": 32}
    run = linux.run(script, "linux/net", settings).ok()
    points = progress(run, 1)
    stop, restart = max(pairwise(time for time, _ in points), key=lambda gap: gap[1] - gap[0])
    # The time-out starts at about 0.2 s and doubles, so the first try after the second is at 0.2 + 0.4 + 0.8 s.
    assert 1.9 < stop < 2.01 and 3.35 < restart < 3.8
    payload_rate = 20e6 / 8 * 1448 / (1514 + 16)
    for start, end in [(1, 2), (4.2, 5.3)]:
        assert rate_between(points, start, end) == pytest.approx(payload_rate, rel=0.05)
    assert run.metrics["dropped_packets"] > 0


def test_checksums_catch_what_a_faulty_link_does(linux):
    linux.bring("bulk")
    script = """if [ $1 = 0 ]; then sleep 0.1; ./bulk send 10.0.0.2 0.5; exit; fi
        ./bulk receive >/out/progress1 && awk '/^Tcp: [0-9]/ {print $NF}' /proc/net/snmp"""
    settings = {f"link1.{fault}_rate": 0.01 for fault in ("corruption", "duplicate", "reorder")}
    run = linux.run(script, "linux/net", {**settings, "rate": "100Mb/s"}).ok()
    assert progress(run, 1)[-1][1] > 1e6
    assert int(run.stdout) > 5
    assert not re.search("hw csum failure", (run.out / "kernel.log").read_text())
