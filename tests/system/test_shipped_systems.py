"""What must hold for every shipped system, on small inputs."""

from pathlib import Path

import pytest
from support.simulator import FOUR_CASES, run_exactly

CONFIGS = Path(__file__).parents[2] / "vp_configs"
SWITCH = {
    "grep": {},
    "select": {"size": "512 KiB"},
    "join": {"r_size": "64 KiB", "s_size": "256 KiB"},
    "mpeg": {"size": "100 KB"},
    "tar": {"size": "300 KB"},
    "sort": {"size": "400 KB"},
    "md5": {"cpus": 4},
    "reduce": {"hosts": 20, "kind": "all"},
    "line_rate": {"frames": 1000, "flows": 20},
}
NIC = {"md5": {"size": "32 KiB"}, "blowfish": {"size": "8 KiB"}, "grep": {}}
NIC_CASES = [{"caches": caches} for caches in ("none", "both", "shared")] + [
    {"placement": "switch", "switch_caches": "shared"},
    {"placement": "host"},
    {"rtl": True},
]
SERVED = {"clients0.connections": 16, "clients0.warmup": "256 KiB", "clients0.measure": "1 MiB"}
SERVER_CASES = [
    {"mode": "conventional", "fabric": "pci"},
    {"mode": "active", "fabric": "rapidio"},
    {"mode": "direct", "fabric": "infiniband"},
]
OPERATORS = ["filter", "map", "bsort", "aggregate", "join", "resample", "mixed"]
BENCHMARKS = [
    {"benchmark": "ping_pong"},
    {"benchmark": "stream_both_ways", "size": 20_000, "repeats": 2},
    {"benchmark": "incast", "ranks": 12},
    {"benchmark": "post_separately"},
    {"benchmark": "allreduce", "ranks": 64, "repeats": 2},
]
ALLREDUCE = {"program": "weir:images/mpi_benchmarks.elf", "node*.args": "allreduce,16,1,0"}

RUNS = [
    *((f"active_switch/{name}", small | case) for name, small in SWITCH.items() for case in FOUR_CASES),
    ("active_switch/line_rate", {"frames": 2000, "sizes": 64, "switch0.memory.timing.model": "dram"}),
    ("active_switch/bystander", {"trips": 20}),
    *((f"active_nic/{name}", small | case) for name, small in NIC.items() for case in NIC_CASES),
    *(("active_nic/operator", {"tuples": 300, "operator": operator}) for operator in OPERATORS),
    ("active_nic/query", {"tuples": 600}),
    ("active_nic/two_level", {"tuples": 600}),
    *(("device_cluster/grep", {"mode": mode}) for mode in ("normal", "active")),
    *(("device_cluster/web", SERVED | {"clients0.hot_set": "256 KiB"} | case) for case in SERVER_CASES),
    *(("device_cluster/vod", SERVED | case) for case in SERVER_CASES),
    *(("seastar/benchmark", case | {"mode": mode}) for case in BENCHMARKS for mode in ("host", "nic")),
    ("seastar/mpi", ALLREDUCE | {"ranks": 18}),
    ("modern/nat", {"inside.message_count": 100, "cpus": 4}),
    ("modern/aggregate", {"workers": 3, "size": 40_001, "loss": 0.1}),
    *(("modern/kv_cache", {"clients": 2, "requests": 100, "mode": mode}) for mode in ("normal", "active")),
    *(("modern/unpack", {"size": 20_001, "block": 100, "mode": mode}) for mode in ("normal", "active")),
    ("modern/mpi", {"ranks": 2}),
    ("modern/mpi", {"ranks": 18, "topology": "dragonfly", "routing": "adaptive", "host.args": "allreduce,8000,1,0"}),
]


def name_of(value):
    return value if isinstance(value, str) else ",".join(map(str, value.values()))


@pytest.mark.parametrize(("system", "settings"), RUNS, ids=name_of)
def test_runs_repeat_and_give_the_results_of_the_reference_schedule(weir, system, settings):
    first = run_exactly(lambda more: weir.run(system, settings | more).ok())
    assert first.result["exact"] is True
    assert (weir.run(system, settings).out / "result.json").read_bytes() == (first.out / "result.json").read_bytes()


# The reference schedule takes 20 s for a boot, so test_linux.py and test_linux_network.py each use it once.
LINUX = {"linux/host", "linux/net", "linux/nat"}


@pytest.mark.parametrize("system", sorted(LINUX))
def test_linux_systems_run_as_they_are_and_repeat(linux, system):
    first, second = (linux.weir.run(system).ok() for _ in range(2))
    assert first.result["exact"] is True and "repeatable" not in first.result
    assert (first.out / "result.json").read_bytes() == (second.out / "result.json").read_bytes()


def test_no_system_is_left_out():
    shipped = {str(path.relative_to(CONFIGS).with_suffix("")) for path in CONFIGS.glob("*/*.yaml")}
    assert {name for name in shipped if "parts/" not in name and "experiments" not in name} == set(dict(RUNS)) | LINUX


def test_no_shipped_file_sets_a_quantum():
    assert [path for path in CONFIGS.rglob("*.yaml") if "quantum" in path.read_text(encoding="utf-8")] == []
