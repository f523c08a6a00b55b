"""The shipped protocols that check themselves: on hard inputs, and with planted bugs that those checks must catch."""

import shutil
from pathlib import Path

import pytest

HANDLERS = Path(__file__).parents[2] / "handlers"
SHAKEN = {"sim.jitter": "300 ns"}
FAULTY = SHAKEN | {"link.duplicate_rate": 0.2, "link.reorder_rate": 0.2}


def with_bug(weir, name, right, wrong):
    folder = shutil.copytree(HANDLERS / name, weir.folder / name)
    source = (folder / "handler.c").read_text()
    assert source.count(right) == 1
    (folder / "handler.c").write_text(source.replace(right, wrong))
    weir("cc", "--target", "handler", "-O2", folder / "handler.c", "-o", "buggy.elf").ok()
    return "buggy.elf"


@pytest.mark.parametrize(("workers", "size"), [(1, 1), (1, 200_000), (2, 1025), (7, 70_003), (64, 40_000)])
def test_aggregation_sends_nothing_twice_on_good_links(weir, workers, size):
    metrics = weir.run("modern/aggregate", workers=workers, size=size).ok().metrics
    assert (metrics["retransmissions"], metrics["checked_elements"]) == (0, workers * -(-size // 4))


@pytest.mark.parametrize(
    ("workers", "size", "loss", "seed"),
    [(1, 100_001, 0.5, 1), (2, 150_000, 0.9, 2), (5, 140_002, 0.3, 3), (33, 5000, 0.5, 4), (64, 3, 0.6, 5)],
)
def test_aggregation_survives_bad_links(weir, workers, size, loss, seed):
    metrics = (
        weir.run("modern/aggregate", FAULTY | {"sim.seed": seed}, workers=workers, size=size, loss=loss).ok().metrics
    )
    assert metrics["checked_elements"] == workers * -(-size // 4)
    assert metrics["retransmissions"] > 0


def test_a_lone_worker_sends_again_once_for_each_lost_piece_or_sum(weir):
    metrics = weir.run("modern/aggregate", workers=1, size="200 KiB", loss=0.3).ok().metrics
    # The links also lose, and themselves repeat, some of the two packets of the look-up.
    assert 100 < metrics["retransmissions"] <= metrics["dropped_packets"] <= metrics["retransmissions"] + 8


def test_aggregation_survives_stragglers_from_a_timeout_that_is_far_too_short(weir):
    settings = FAULTY | {"link.reorder_delay": "100 us", "switch0.lossless": False, "switch0.crossbar.queue": 16}
    assert (
        weir.run("modern/aggregate", settings, workers=4, size="200 KiB", timeout_us=4).ok().metrics["retransmissions"]
        > 0
    )


def test_a_piece_that_is_added_twice_is_caught(weir):
    image = with_bug(weir, "aggregate", "else if (!is_repeat)", "else")
    run = weir.run("modern/aggregate", {"switch0.handlers": image}, workers=3, size="20 KB", loss=0.2)
    assert (run.code, "the sum is wrong" in run.stderr) == (1, True), run.stderr


@pytest.mark.parametrize(("clients", "writes", "seed"), [(1, 10, 1), (3, 50, 2), (16, 20, 3), (2, 100, 4), (2, 0, 5)])
def test_the_cache_gives_no_stale_value(weir, clients, writes, seed):
    settings = {"sim.jitter": "2 us", "sim.seed": seed, "link.loss_rate": 0.05}
    metrics = (
        weir.run("modern/kv_cache", settings, clients=clients, writes=writes, requests=300, seed=seed).ok().metrics
    )
    assert (metrics["checked_replies"], metrics["cache_hits"] > 0) == (300 * clients, writes != 100)


def test_the_cache_relieves_the_server(weir):
    normal, active = (
        weir.run("modern/kv_cache", mode=mode, requests=500).ok().metrics for mode in ("normal", "active")
    )
    assert normal["cache_hits"] == 0
    assert active["time_ns"] < 0.8 * normal["time_ns"]


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("if (line->key == request->key) line->is_valid = false;", ""),
        ("line->writes == 0 && line->epoch == reply->epoch", "true"),
    ],
    ids=["no invalidation", "a fill that races with a write"],
)
def test_a_stale_read_is_caught(weir, right, wrong):
    image = with_bug(weir, "kv_cache", right, wrong)
    run = weir.run("modern/kv_cache", {"switch0.handlers": image}, clients=4, requests=500, writes=20)
    assert (run.code, "a stale read" in run.stderr) == (1, True), run.stderr


@pytest.mark.parametrize("mode", ["normal", "active"])
@pytest.mark.parametrize(
    ("size", "block", "stride", "extent"),
    [
        (1, 1, 0, 1),
        (9001, 1, 0, 18_001),
        (4096, 4096, 0, 4096),
        (4097, 4096, 0, 8193),
        (100, 5000, 0, 100),
        (30_001, 7, 10, 42_856),
        (70_000, 9000, 0, 133_000),
        (20_000, 33, 33, 20_000),
    ],
)
def test_unpacking_fills_the_blocks_and_spares_the_gaps(weir, mode, size, block, stride, extent):
    run = weir.run("modern/unpack", SHAKEN | {"sim.seed": size}, mode=mode, size=size, block=block, stride=stride).ok()
    assert run.metrics["checked_bytes"] == extent
    assert run.total("unpack_payload.invocations") == (-(-size // 4096) if mode == "active" else 0)


@pytest.mark.parametrize(
    ("wrong", "cause"),
    [("to, from, bytes - (to == 512)", "the data is wrong"), ("to, from, bytes + (to == 512)", "a gap was written")],
)
def test_one_wrong_byte_is_caught(weir, wrong, cause):
    image = with_bug(weir, "unpack", "to, from, bytes", wrong)
    run = weir.run("modern/unpack", {"host1.nic.handlers": image}, size="8 KiB")
    assert (run.code, cause in run.stderr) == (1, True), run.stderr
