"""The seeded clients, and the disks that they are served from."""

import json
import random

import pytest

SMALL = {"cpus": 2, "interfaces": 2, "disks": 3}
SHORT = {
    "clients.connections": 8,
    "clients.hot_set": "128KiB",
    "clients.warmup": "128KiB",
    "clients.measure": "1600KiB",
}


def web(weir, settings=None, system="device_cluster/web", **params):
    return weir.run(system, {**SHORT, **(settings or {})}, **{**SMALL, **params})


@pytest.mark.parametrize("miss_rate", [0, 0.3])
def test_the_server_is_driven_at_the_chosen_miss_rate(weir, miss_rate):
    run = web(weir, {"clients.miss_rate": miss_rate}).ok()
    metrics = run.metrics
    seconds = metrics["time_ns"] / 1e9
    assert metrics["miss_rate"] == pytest.approx(miss_rate, rel=0.25)
    assert 0 <= metrics["served_bytes"] - 1600 * 1024 < 1460
    assert metrics["requests"] == pytest.approx(100, abs=8)
    assert metrics["throughput_bytes_per_s"] == pytest.approx(metrics["served_bytes"] / seconds, abs=1)
    assert "repeatable" not in run.result
    # Little's law: eight requests are always under way.
    assert metrics["latency_p50_ns"] / 2 < 8 * metrics["time_ns"] / metrics["requests"] < metrics["latency_p99_ns"]


def test_the_seed_alone_decides(weir):
    results = [(web(weir, {"sim.seed": seed}).ok().out / "result.json").read_bytes() for seed in (1, 1, 2)]
    assert results[0] == results[1]
    assert json.loads(results[0])["metrics"]["time_ns"] != json.loads(results[2])["metrics"]["time_ns"]


def test_one_wrong_byte_fails_the_run(weir):
    """The clients expect another folder than the one that the server has."""
    files = {"a b/%.txt": b"odd name", "empty": b"", "long": random.Random(1).randbytes(50_000)}
    for folder in ("root", "expected"):
        for name, content in files.items():
            weir.write(f"{folder}/{name}", content)
    system = weir.write(
        "two.yaml",
        "extend: device_cluster/web\nworkloads: {other: {model: site, root: expected}}\nset: {clients0.site: other}\n",
    )
    web(weir, {"clients.measure": "200KiB"}, system, root="root").ok()
    long = files["long"]
    weir.write("expected/long", long[:49_999] + bytes([long[-1] ^ 1]))
    run = web(weir, system=system, root="root")
    assert (run.code, run.result["status"]) == (1, "failed")
    assert f"GET /long is wrong: byte 49999 is {long[-1]:#04x}" in run.stderr


def test_a_site_of_empty_files_ends_and_results_inside_it_are_not_served(weir):
    weir.write("root/empty", "")
    sets = [word for key, value in {**SHORT, **SMALL, "root": "root"}.items() for word in ("--set", f"{key}={value}")]
    for _ in range(2):
        run = weir("run", "device_cluster/web", *sets, "--out", "root", out=weir.folder / "root").ok()
        assert (run.metrics["served_bytes"], run.metrics["requests"]) == (0, 200)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"root": "absent"}, "absent': No such file"),
        ({"root": "file"}, "file': it is not a folder"),
        ({"root": "bare"}, "the root has no file"),
        ({"clients.connections": 513}, "the interfaces take 512 connections at most"),
        ({"clients.site": "host0"}, "there is no workload 'host0'"),
        ({"site.files": 9, "site.file_size": "1024GiB"}, "a disk holds 2 TiB"),
    ],
)
def test_bad_input_is_named(weir, settings, cause):
    weir.write("file", "")
    (weir.folder / "bare/folder").mkdir(parents=True)
    run = web(weir, settings)
    assert (run.code, cause in run.stderr) == (2, True), run.stderr


def test_an_estimate_takes_its_figures_from_runs(weir):
    runs = [web(weir, {"clients.miss_rate": 0.3}, mode=mode).ok() for mode in ("conventional", "active")]
    found = json.loads(weir("estimate", "--json", "--from", runs[0].out, "--from", runs[1].out).ok().stdout)

    def work(run, cores):
        counters = run.result["region_counters"]
        cycles = sum(counters[f"{core}.{use}_cycles"] for core in cores for use in ("busy", "cache_stall"))
        return pytest.approx(cycles / run.metrics["served_bytes"], rel=0.02)

    given = found["parameters"]
    assert (given["hosts"], given["interfaces"], given["disks"], given["host_miss_work"]) == (2, 2, 3, 0)
    assert given["host_work"] == work(runs[0], ["host0.cpu0", "host0.cpu1"])
    assert given["interface_work"] == work(runs[1], ["nic0.cpu0", "nic1.cpu0"])
    assert given["miss_rate"] == pytest.approx(runs[1].metrics["miss_rate"])
    # A frame of 1460 bytes takes the time of 1538, and each response has a head and a short last frame.
    assert 0.9 < float(given["interface_rate"].removesuffix(" MiB/s")) / 128 < 1460 / 1538
    simulated = runs[1].metrics["throughput_bytes_per_s"]
    assert (found["run"]["mode"], found["run"]["simulated"]) == ("active", simulated)
    assert simulated <= found["run"]["estimated"] == found["active"]["throughput_bytes_per_s"]
