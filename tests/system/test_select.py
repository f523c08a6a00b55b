"""active_switch/select against SQLite."""

import random

import pytest
from support.scans import (
    INT32_MAX,
    INT32_MIN,
    RECORD,
    ask_sqlite,
    assert_refused,
    in_four_cases,
    on_other_switches,
    records,
)

SELECT = "active_switch/select"


def random_keys(count):
    return random.Random(count).choices(range(-300, 300), k=count)


def check_select(weir, keys, low=-100, high=260, settings=None, **params):
    run = weir.run(SELECT, settings, input=weir.write("table", records(keys)), low=low, high=high, **params).ok()
    expected = ask_sqlite(f"SELECT count(*) FROM t WHERE key >= {low} AND key < {high}", t=keys)
    assert run.metrics["matches"] == expected, f"{len(keys)} records, from {low} to {high}"
    return run


@in_four_cases
def test_tables_that_end_around_packets_and_requests(weir, case):
    for count in (0, 1, 4, 5, 511, 512, 513, 1537):
        check_select(weir, random_keys(count), **case)


@pytest.mark.parametrize("mode", ["normal", "active"])
def test_bounds_may_be_any_integers(weir, mode):
    keys = [INT32_MIN, INT32_MIN + 1, -1, 0, 0, 1, INT32_MAX - 1, INT32_MAX] * 70
    for low, high in [
        (-(2**63), 2**63 - 1),
        (INT32_MIN, INT32_MAX),
        (INT32_MAX, INT32_MAX + 1),
        (-(2**40), INT32_MIN + 1),
        (-(2**40), INT32_MIN),
        (2**32 - 1, 2**32 + 1),
        (0, 0),
        (1, -1),
    ]:
        check_select(weir, keys, low, high, mode=mode)


@on_other_switches
def test_records_may_straddle_buffers_and_requests(weir, switch):
    run = check_select(weir, random_keys(300), settings=switch, request=1000, prefetch=True)
    assert run.result["region_counters"]["host0.adapter.received_bytes"] == run.metrics["matches"] * RECORD


def test_a_quarter_of_the_generated_table_reaches_the_host(weir):
    normal, active = (weir.run(SELECT, size="4MiB", mode=mode).ok().metrics for mode in ("normal", "active"))
    assert normal["matches"] == active["matches"]
    assert active["host_io_bytes"] / normal["host_io_bytes"] == pytest.approx(0.25, abs=0.01)


def test_partial_records_are_refused(weir):
    assert_refused(weir.run(SELECT, input=weir.write("short.dat", bytes(200))), "short.dat", "200 bytes", "128-byte")
    assert_refused(weir.run(SELECT, size=1000), "1000 bytes", "128-byte")
