"""The node `outside`, between Linux guests and real programs. Those are on loopback, or in a network namespace."""

import json
import random
import re
import signal
import socket
import struct
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import psutil
import pytest
from support.captures import fields, pcap_bytes
from support.internet import TCP, UDP, fragments, frame, frames_of, ip_frame, segment
from support.simulator import Run, assert_same

PATIENCE = 120
LARGE = random.Random(1).randbytes(3_000_001)
OUTSIDE, GUEST = "10.0.0.254", "10.0.0.1"
OUTSIDE_MAC = bytes.fromhex("52550a0000fe")
NAMESPACE = ("unshare", "--map-root-user", "--net", "--mount")


@dataclass
class Live:
    process: psutil.Popen
    ports: list[int]
    out: Path

    def url(self, target):
        return f"http://127.0.0.1:{self.ports[0]}/{target}"

    def interrupt(self):
        self.process.send_signal(signal.SIGINT)
        stdout, stderr = self.process.communicate(timeout=PATIENCE)
        assert self.process.returncode == 130, stderr
        return Run(self.process.returncode, stdout, stderr, self.out)


@contextmanager
def running(weir, system, *options, forwards=1, **settings):
    sets = [word for key, value in settings.items() for word in ("--set", f"{key}={value}")]
    command = [weir.program, "run", system, *sets, *options, "--out", "live"]
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with psutil.Popen(command, cwd=weir.folder, text=True, **pipes) as process:
        try:
            lines = [process.stderr.readline() for _ in range(forwards)]
            found = [re.match(r"Forwarding (?:TCP|UDP) 127\.0\.0\.1:(\d+) to ", line) for line in lines]
            assert all(found), lines
            yield Live(process, [int(match[1]) for match in found], weir.folder / "live")
        finally:
            if process.poll() is None:
                process.kill()


def curl(*args):
    command = ["curl", "--silent", "--show-error", "--fail", "--noproxy", "*", "--max-time", str(PATIENCE), *args]
    return subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout


def scripted(linux, script):
    """Settings for hosts that run this script, and have a page, a large file and an echo server for UDP."""
    linux.bring("datagram")
    linux.weir.write("files/large", LARGE)
    linux.weir.write("files/index.html", "hello from a guest\n")
    return {"script": linux.weir.write("script.sh", script), "files": "files", "timing": "none"}


@pytest.fixture
def web_port(weir):
    """That of a real web server for the folder `files`."""
    handler = partial(SimpleHTTPRequestHandler, directory=weir.folder / "files")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server.server_port
        server.shutdown()


@contextmanager
def bound(kind):
    with socket.socket(type=kind) as real:
        real.bind(("127.0.0.1", 0))
        if kind == socket.SOCK_STREAM:
            real.listen()
        real.settimeout(PATIENCE)
        yield real, real.getsockname()[1]


def assert_untouched(real):
    real.setblocking(False)
    with pytest.raises(BlockingIOError):
        real.accept() if real.type == socket.SOCK_STREAM else real.recv(1)


def assert_echoes(port):
    with bound(socket.SOCK_DGRAM) as (one, _), bound(socket.SOCK_DGRAM) as (other, _):
        for client, message in ((one, b"first"), (other, LARGE[:5000]), (one, b"again")):
            client.sendto(message, ("127.0.0.1", port))
            assert client.recv(9000) == message


# ---- With Linux


def test_real_clients_reach_guests_and_an_idle_run_follows_the_clock(weir, linux):
    script = """
        if [ "$1" = 1 ]; then nc -ll -p 7 -e cat; fi
        ./datagram echo &
        sleep 1
        httpd -f -h /files"""
    started = time.monotonic()
    settings = scripted(linux, script) | {"forward": "0:80,udp:0:7,localhost:0:10.0.0.2:7"}
    with running(weir, "linux/net", forwards=3, **settings) as live:
        assert {each.laddr for each in live.process.net_connections()} == {("127.0.0.1", port) for port in live.ports}
        assert curl(live.url("")) == b"hello from a guest\n"  # It has come long before the server.
        assert curl(live.url("large")) == LARGE
        assert curl("--parallel", "--parallel-immediate", live.url("?[1-20]")) == b"hello from a guest\n" * 20
        assert_echoes(live.ports[1])

        with socket.create_connection(("127.0.0.1", live.ports[0]), PATIENCE) as rude:
            rude.sendall(b"GET /large HTTP/1.0\r\n\r\n")
        with socket.create_connection(("127.0.0.1", live.ports[2]), PATIENCE) as echo:
            threading.Thread(target=echo.sendall, args=[LARGE]).start()
            assert echo.makefile("rb").read(len(LARGE)) == LARGE
            before = sum(live.process.cpu_times())
            time.sleep(2)
            assert sum(live.process.cpu_times()) - before < 0.3
        run = live.interrupt()
    assert run.result["repeatable"] is False
    assert 2 < run.result["end_time_ns"] / 1e9 < time.monotonic() - started


def test_by_default_a_guest_reaches_nothing_real_and_the_run_repeats(weir, linux):
    with bound(socket.SOCK_STREAM) as (server, port):
        script = f"ping -c 1 {OUTSIDE} && ! nc {OUTSIDE} {port} && ! nslookup example.test && sleep 500"
        system = "extend: linux/host\nnodes: {outside0: {model: outside}}\nlinks: [[outside0, switch0]]"
        settings = scripted(linux, script) | {"host0.name_server": "10.0.0.253"}
        first, second = (weir.run(weir.write("system.yaml", system), settings).ok() for _ in range(2))
        assert_untouched(server)
    assert f"outside0 kept a guest from reaching {OUTSIDE}:{port}; allow={port} would let it." in first.stderr
    assert "allow=dns" in first.stderr
    assert "repeatable" not in first.result
    assert_same(first, second)


def test_curl_fetches_a_page_through_the_nat(weir, linux):
    script = "./datagram echo & httpd -f -p 8000 -h /files"
    settings = scripted(linux, script) | {"hosts": 2, "servers": "tcp:80:10.0.0.2:8000,udp:7:10.0.0.1"}
    with running(weir, "linux/nat", "--pcap", forward="0:80,udp:0:7", forwards=2, **settings) as live:
        assert curl(live.url("")) == b"hello from a guest\n"
        assert curl(live.url("large")) == LARGE
        assert_echoes(live.ports[1])
        run = live.interrupt()

    names = ("ip.src", "ip.dst", "tcp.srcport", "tcp.dstport", "ip.ttl")
    rows = fields(run.out / "packets.pcap", *names, options=("-Y", "tcp"))
    assert {(row[1], row[3]) for row in rows if row[0] == "203.0.113.254"} == {
        ("203.0.113.1", "80"),
        ("10.0.0.2", "8000"),
    }
    assert {(row[0], row[2], row[4]) for row in rows if row[1] == "203.0.113.254"} == {
        ("10.0.0.2", "8000", "64"),
        ("203.0.113.1", "80", "63"),
    }
    assert run.metrics["outbound_frames"] > len(LARGE) / 1500
    assert run.metrics["inbound_frames"] > 0
    # Beyond those, the outside has seen only ARP of the NAT's.
    assert 0 <= run.counters["outside0.received_frames"] - run.metrics["outbound_frames"] < 10


def test_a_guest_reaches_only_the_allowed_server_through_the_nat(weir, linux, web_port):
    with bound(socket.SOCK_STREAM) as (other, other_port):
        script = f"""set -e
            for address in 10.0.0.254 203.0.113.1; do ping -c 1 $address; done
            ping -c 1 -s 3000 203.0.113.254
            wget -O /out/large http://203.0.113.254:{web_port}/large
            if nc 203.0.113.254 {other_port}; then exit 1; fi"""
        run = weir.run("linux/nat", scripted(linux, script), allow=web_port).ok()
        assert_untouched(other)
    assert (run.out / "large").read_bytes() == LARGE
    assert f"allow={other_port}" in run.stderr
    assert run.result["end_time_ns"] < 10**10  # The refusal came back through the NAT, with no wait for a time-out.
    assert (run.metrics["bindings"], run.metrics["refused_frames"], run.result["repeatable"]) == (3, 0, False)


def in_namespace(weir, commands, **settings):
    """Runs shell commands in which `run_weir SYSTEM` has these settings."""
    sets = " ".join(f"--set '{key}={value}'" for key, value in settings.items())
    script = f'set -e; ip link set lo up; run_weir() {{ {weir.program} run "$@" {sets}; }}\n{commands}'
    # With its own process IDs, nothing outlives the shell.
    command = [*NAMESPACE, "--pid", "--kill-child", "sh", "-c", script]
    done = subprocess.run(command, cwd=weir.folder, capture_output=True, text=True, timeout=PATIENCE)
    return Run(done.returncode, done.stdout, done.stderr)


def test_a_tap_device_joins_a_guest_to_the_real_stack(weir, linux):
    commands = f"""
        ip tuntap add tap0 mode tap; ip address add {OUTSIDE}/24 dev tap0; ip link set tap0 up
        run_weir linux/host & run=$!
        fetch() {{ curl --silent --noproxy '*' --retry 60 --retry-all-errors --retry-delay 1 "$@"; }}
        fetch -o fetched http://{GUEST}/large
        fetch --http0.9 http://{GUEST}:81/
        wait $run"""
    script = "httpd -h /files; nc -l -p 81 -e head -n 3; sleep 0.2"
    in_namespace(weir, commands, tap="tap0", **scripted(linux, script)).ok()
    assert (weir.folder / "fetched").read_bytes() == LARGE


def test_with_all_allowed_a_guest_looks_up_a_name_and_reaches_its_address(weir, linux):
    weir.write("resolv.conf", "nameserver 127.0.0.1\n")
    weir.write(
        "servers.py",
        """import http.server, os, socket, threading
names = socket.socket(type=socket.SOCK_DGRAM)
names.bind(("127.0.0.1", 53))
web = http.server.HTTPServer(("192.0.2.7", 80), http.server.SimpleHTTPRequestHandler, False)
web.socket = socket.create_server(web.server_address)
if os.fork(): os._exit(0)
threading.Thread(target=web.serve_forever).start()
while True:
    query, asker = names.recvfrom(512)
    answer = bytes.fromhex("c00c 0001 0001 0000003c 0004 c0000207") * (query[-3] == 1)
    names.sendto(query[:2] + bytes([0x81, 0x80, 0, 1, 0, bool(answer), 0, 0, 0, 0]) + query[12:] + answer, asker)
""",
    )
    commands = f"""
        ip address add 192.0.2.7/32 dev lo; mount --bind resolv.conf /etc/resolv.conf
        {sys.executable} servers.py
        run_weir linux/nat"""
    script = "wget -q -O - http://example.test/files/index.html"
    run = in_namespace(weir, commands, allow="all", **scripted(linux, script)).ok()
    assert "hello from a guest" in run.stdout


# ---- With frames made by hand


def station(weir, frames=(), **outside):
    """A system in which a source sends these frames to the outside, and saves what comes back."""
    ask = bytes.fromhex("ffffffffffff 020000000002 0806 0001080006040001 020000000002 0a000001 000000000000 0a0000fe")
    frames = [ask, *(OUTSIDE_MAC + one[6:] for one in frames)]
    weir.write("in.pcap", pcap_bytes(frames, 1, [100_000 * index for index in range(len(frames))]))
    nodes = {
        "source0": {"model": "traffic_source", "to": "ethernet", "pcap": "in.pcap", "save_pcap": "back.pcap"},
        "switch0": {"model": "switch"},
        "outside0": {"model": "outside", **outside},
    }
    links = [["source0", "switch0"], ["outside0", "switch0"]]
    system = {"nodes": nodes, "links": links, "groups": {"ethernet": ["source0"]}}
    return weir.write("system.yaml", json.dumps(system))


def sockets_once_settled(live, expected):
    deadline = time.monotonic() + PATIENCE
    while len(live.process.net_connections()) < expected and time.monotonic() < deadline:
        time.sleep(0.05)
    time.sleep(0.5)
    return len(live.process.net_connections())


def syn(address, port):
    header = segment(TCP, to=(address, port), payload=b"", flags=2)
    return ip_frame(TCP, header, to=address)


@pytest.mark.parametrize("outside", [{}, {"forward": "udp:0:40000"}, {"allow": "0.0.0.0/0"}], ids=str)
def test_no_other_spelling_of_loopback_gets_out(weir, outside):
    with bound(socket.SOCK_STREAM) as (server, tcp_port), bound(socket.SOCK_DGRAM) as (receiver, udp_port):
        addresses = (OUTSIDE, "127.0.0.1", "0.0.0.0")
        frames = [syn(address, tcp_port) for address in addresses]
        frames += [frame(UDP, to=(address, udp_port)) for address in addresses]
        frames += fragments(UDP, to=(OUTSIDE, udp_port))
        loopback6 = bytes(15) + b"\1"
        ip6 = struct.pack("!IHBB", 6 << 28, 13, UDP, 64) + loopback6 * 2 + segment(UDP, to=(OUTSIDE, udp_port))
        frames += [bytes(12) + b"\x86\xdd" + ip6, *(frames[0][:length] for length in range(54))]
        run = weir.run(station(weir, frames, **outside), {"sim.time_limit": "100 ms"})
        assert_untouched(server)
        assert_untouched(receiver)
    assert run.counters["outside0.refused_frames"] == 7
    (back,) = run.out.glob("back.pcap*")  # A run that listens ends only at its limit.
    refusals = fields(back, "icmp.type", "icmp.code", "icmp.checksum.status", options=("-Y", "icmp"))
    assert refusals == [["3", "13", "1"]] * 7


@pytest.mark.parametrize("allow", ["{port}", "loopback"])
def test_an_allowed_datagram_gets_out_even_in_fragments(weir, allow):
    with bound(socket.SOCK_DGRAM) as (receiver, port):
        system = station(weir, fragments(UDP, to=(OUTSIDE, port)), allow=allow.format(port=port))
        run = weir.run(system, {"sim.time_limit": "100 ms"})
        assert receiver.recv(999) == bytes(range(200))
    assert run.result["repeatable"] is False


def test_a_guest_cannot_use_up_the_descriptors(weir):
    with bound(socket.SOCK_DGRAM) as (_, port):
        frames = [frame(UDP, (GUEST, source), (OUTSIDE, port)) for source in range(1000, 2500)]
        with running(weir, station(weir, frames, allow=port, forward="0:80")) as live:
            assert sockets_once_settled(live, 1 + 512) == 1 + 512


def test_a_flood_takes_no_more_memory_and_does_not_hurry_the_clock(weir):
    started = time.monotonic()
    with running(weir, station(weir, forward="udp:0:9", patience="0 s"), **{"link.bandwidth": "1 Mb/s"}) as live:
        before = live.process.memory_info().rss
        with bound(socket.SOCK_DGRAM) as (client, _):
            while time.monotonic() < started + 2:
                client.sendto(LARGE[:60_000], ("127.0.0.1", live.ports[0]))
        assert live.process.memory_info().rss - before < 8 << 20
        run = live.interrupt()
    assert len(frames_of(run.out / "back.pcap.partial")) > 10
    assert run.result["end_time_ns"] / 1e9 < time.monotonic() - started


def test_clients_beyond_the_limit_wait_in_the_backlog(weir):
    with running(weir, station(weir, forward="0:80", patience="0 s")) as live:
        clients = [socket.create_connection(("127.0.0.1", live.ports[0]), PATIENCE) for _ in range(300)]
        assert sockets_once_settled(live, 1 + 256) == 1 + 256
        for client in clients:
            client.close()
        live.interrupt()


def test_a_client_of_a_closed_port_is_turned_away_when_patience_ends(weir, linux):
    settings = scripted(linux, "sleep 1000") | {"outside0.patience": "2 s"}
    with running(weir, "linux/host", forward="0:80", **settings) as live:
        with socket.create_connection(("127.0.0.1", live.ports[0]), PATIENCE) as client, suppress(ConnectionResetError):
            assert client.recv(1) == b""
        assert 2 < live.interrupt().result["end_time_ns"] / 1e9 < 20


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        *(({"forward": text}, "as in 8080:80") for text in ("80", "udp:80", "80:", "1:2:3:4:5", "0:80,")),
        ({"forward": "70000:80"}, "needs a port from 0 to 65535"),
        ({"forward": "0:0"}, "'0' is not a port from 1 to 65535"),
        ({"forward": "0:host0:80"}, "'host0' is not an IPv4 address"),
        ({"forward": "example.test:0:80"}, "is not a numeric address"),
        ({"forward": "[::1]:0:80"}, "only IPv4"),
        ({"forward": "0:10.0.1.1:80"}, "10.0.1.1 cannot be a guest of a node at 10.0.0.254/24"),
        ({"allow": "true"}, "write a port"),
        ({"allow": "127.0.0.1:80"}, "write only the port"),
        ({"allow": "192.0.2.0/33"}, "prefix length"),
        ({"address": "10.0.0.1/24"}, "the one before it"),
        ({"tap": "tap0", "allow": "80"}, "cannot have 'forward' or 'allow'"),
        ({"tap": "t" * 16}, "at most 15 bytes"),
    ],
    ids=str,
)
def test_bad_settings_are_refused(weir, settings, cause):
    run = weir.run(station(weir), {f"outside0.{key}": value for key, value in settings.items()})
    assert (run.code, cause in run.stderr) == (2, True), run.stderr


@pytest.mark.parametrize(("kind", "prefix"), [(socket.SOCK_STREAM, ""), (socket.SOCK_DGRAM, "udp:")])
def test_a_busy_port_is_an_error_but_validating_opens_none(weir, kind, prefix):
    with bound(kind) as (_, port):
        system = station(weir, forward=f"{prefix}{port}:80")
        run = weir.run(system)
        weir("validate", system).ok()
    assert (run.code, f"cannot listen on 127.0.0.1:{port}: Address already in use" in run.stderr) == (2, True)


def test_listening_beyond_loopback_is_announced(weir):
    run = in_namespace(weir, f"run_weir {station(weir, forward='0.0.0.0:8080:80')}", **{"sim.time_limit": "1 ms"})
    assert "Forwarding TCP 0.0.0.0:8080 to 10.0.0.1:80.\nThat is not loopback" in run.stderr


@pytest.mark.parametrize(
    ("before", "cause"),
    [
        ("", "there is no device 'tap0'; make it with"),
        ("ip tuntap add tap0 mode tun;", "it is no TAP device"),
        ("ip tuntap add tap0 mode tap; (sleep 1; ip link delete tap0) &", "'tap0' has gone"),
    ],
)
def test_a_tap_device_that_cannot_be_used_is_an_error(weir, before, cause):
    run = in_namespace(weir, f"{before} run_weir {station(weir, tap='tap0')}")
    assert (run.code, cause in run.stderr) == (2, True), run.stderr
