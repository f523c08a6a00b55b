"""Parallel sort, against Python's sorted() and GNU sort."""

import os
import random
import subprocess

import pytest
from support.simulator import FOUR_CASES, case_name

SORT = "active_switch/sort"
CHUNK = 655  # records in a request, and in a message between hosts
four_cases = pytest.mark.parametrize("case", FOUR_CASES, ids=case_name)
both_modes = pytest.mark.parametrize("mode", ["normal", "active"])


def random_records(count, key=b""):
    generator = random.Random(count)
    return [key + generator.randbytes(100 - len(key)) for _ in range(count)]


def parts_of(run, hosts):
    assert len(list(run.out.glob("part-*.dat"))) == hosts
    return [(run.ok().out / f"part-{rank}.dat").read_bytes() for rank in range(hosts)]


def check(weir, records, settings=None, *, hosts, **params):
    run = weir.run(SORT, settings, input=weir.write("records", b"".join(records)), hosts=hosts, **params).ok()
    parts = parts_of(run, hosts)
    assert b"".join(parts) == b"".join(sorted(records))
    assert run.metrics["records"] == len(records)
    return parts


@four_cases
@pytest.mark.parametrize(("hosts", "count"), [(4, 0), (4, 3), (2, 2 * 128), (3, 3 * CHUNK + 1), (4, 8 * CHUNK - 1)])
def test_sizes_around_packets_and_requests(weir, case, hosts, count):
    check(weir, random_records(count), hosts=hosts, **case)


@both_modes
@pytest.mark.parametrize(("hosts", "count"), [(1, CHUNK), (1, 3000), (9, 5000), (20, 7001)])
def test_any_number_of_hosts(weir, mode, hosts, count):
    check(weir, random_records(count), hosts=hosts, mode=mode, prefetch=True)


@four_cases
def test_equal_keys_flood_one_host_and_sort_by_the_rest_of_the_record(weir, case):
    records = random_records(4 * 2 * CHUNK, key=b"\xff" * 10)
    check(weir, records, {"host*.adapter.backlog": "1KiB"}, hosts=4, **case)


@both_modes
def test_skewed_reversed_and_repeated_records(weir, mode):
    records = random_records(2000, key=bytes(7)) + random_records(300) * 3 + [bytes(100), b"\xff" * 100] * 50
    check(weir, sorted(records, reverse=True), hosts=3, mode=mode)


@both_modes
def test_text_keys_spread_evenly_and_match_gnu_sort(weir, mode):
    generator = random.Random(1)
    records = [bytes(generator.choices(range(32, 127), k=10)) + b"%088d\r\n" % index for index in range(6000)]
    parts = check(weir, records, hosts=5, mode=mode)
    environment = {**os.environ, "LC_ALL": "C"}
    assert b"".join(parts) == subprocess.check_output(["sort", weir.folder / "records"], env=environment)
    assert max(map(len, parts)) < 1.2 * 6000 * 100 / 5


@both_modes
@pytest.mark.parametrize(
    "settings",
    [
        {"switch*.mtu": "64B", "switch*.buffers": 3},
        {"switch*.mtu": "800B", "switch*.cpus": 4, "request": "512B"},
        {"switch*.mtu": "9KiB", "request": "1MiB"},
        {"topology.model": "tree", "topology.fan_in": 2},
    ],
    ids=str,
)
def test_other_switches_and_requests(weir, mode, settings):
    check(weir, random_records(2500), settings, hosts=3, mode=mode, prefetch=True)


@pytest.mark.parametrize("hosts", [2, 4])
def test_generated_records_and_the_hosts_traffic(weir, hosts):
    normal, active = (weir.run(SORT, size="2MB", hosts=hosts, mode=mode).ok() for mode in ("normal", "active"))
    output = b"".join(parts_of(active, hosts))
    records = [output[at : at + 100] for at in range(0, len(output), 100)]
    assert records == sorted(set(records))
    assert len(records) == 20_000
    assert parts_of(normal, hosts) == parts_of(active, hosts)
    traffic = active.metrics["host_io_bytes"] / normal.metrics["host_io_bytes"]
    assert traffic == pytest.approx(hosts / (3 * hosts - 2), abs=0.01)
    # Reading the sample must not leave a seek of 8 ms in the region.
    assert 0 < active.metrics["time_ns"] - 20e6 / hosts < 2e6


@pytest.mark.parametrize(
    ("params", "cause"),
    [
        ({"input": "ragged"}, "not whole records of 100 bytes: it has 150 bytes"),
        ({"input": "absent"}, "No such file"),
        ({"size": "2GB"}, "the limit is 1800000000"),
        ({"hosts": 0}, "at least 1"),
    ],
)
def test_bad_input_is_refused(weir, params, cause):
    weir.write("ragged", bytes(150))
    run = weir.run(SORT, **params)
    assert run.code == 2
    assert cause in run.stderr


def test_a_reused_folder_keeps_no_part_of_an_earlier_run(weir):
    weir.write("out/part-9.dat", "the user's own")
    for hosts in (4, 2):
        weir("run", "active_switch/sort", "--set", f"hosts={hosts}", "--set", "size=10KB", "--out", "out").ok()
    assert {path.name for path in weir.folder.glob("out/part-*")} == {"part-0.dat", "part-1.dat", "part-9.dat"}
