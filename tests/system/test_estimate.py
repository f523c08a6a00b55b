"""`weir estimate`, against figures that are worked out by hand."""

import csv
import json
import sys

import pytest

MIB = 2**20


def estimate(weir, *args, **settings):
    sets = [word for key, value in settings.items() for word in ("--set", f"{key}={value}")]
    return json.loads(weir("estimate", "--json", *args, *sets).ok().stdout)


def outcomes(found):
    systems = [found[name] for name in ("conventional", "active", "direct")]
    return [(pytest.approx(each["throughput_bytes_per_s"]), each["bottleneck"]) for each in systems]


def test_the_web_servers_defaults(weir):
    found = estimate(weir)
    assert outcomes(found) == [(1.5e9 / 8.65, "hosts"), (268 * MIB, "disks"), (268 * MIB, "disks")]
    assert found["active"]["limits"] == pytest.approx(
        {
            "hosts": 1e10,
            "fabric": 2048 * MIB / 1.1,
            "links": 464 * MIB,
            "interface_cpus": 1.2e9 / 3.8,
            "disks": 268 * MIB,
            "disk_cpus": 8e9,
        }
    )
    assert found["direct"]["limits"]["fabric"] == pytest.approx(2048 * MIB)
    assert found["conventional"]["limits"]["interface_cpus"] is None
    assert found["active"]["time_ns"] == pytest.approx(1024 / 268 * 1e9)
    assert weir("estimate").ok().stdout.splitlines()[1].split() == ["throughput", "165.4", "268.0", "268.0"]


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"miss_rate": 0}, [(1.5e9 / 8.5, "hosts"), *[(1.2e9 / 3.8, "interface_cpus")] * 2]),
        ({"fabric_rate": "110MB/s"}, [(100e6, "fabric"), (100e6, "fabric"), (110e6, "fabric")]),
        ({"interfaces": 2, "interface_rate": "0.1 Gb/s"}, [(25e6, "links")] * 3),
        ({"disk_clock": "3MHz"}, [(1.5e9 / 8.65, "hosts"), *[(80e6, "disk_cpus")] * 2]),
        ({"hosts": 2, "host_clock": "1.5MHz"}, [(3e6 / 8.65, "hosts"), *[(20e6, "hosts")] * 2]),
        ({"miss_rate": 1, "disk_rate": "1.3MiB/s"}, [(5.2 * MIB, "disks")] * 3),
    ],
)
def test_each_stage_can_be_the_bottleneck(weir, settings, expected):
    assert outcomes(estimate(weir, **settings)) == expected


def test_the_general_form(weir):
    """Uploads, of which the interfaces pass on a half. Directly, most of that half goes straight to the disks."""
    job = {"from_network": 1, "to_network": 0.25, "from_disks": 0.125, "to_disks": 0.375, "at_hosts": 0.5}
    flows = {"active.interfaces_to_hosts": 0.5, "active.hosts_to_interfaces": 0.0625, "disks_to_interfaces": 0}
    found = estimate(weir, **{f"bytes.{key}": value for key, value in job.items()}, **flows, miss_rate=0)
    fabric = [2048 * MIB / found[system]["limits"]["fabric"] for system in ("conventional", "active", "direct")]
    assert fabric == pytest.approx([1.75, 0.5 + 0.0625 + 0.375 + 0.125, 0.125 + 0.0625 + 0.125 + 0.375])
    assert found["conventional"]["limits"]["hosts"] == pytest.approx(1.5e9 / 4.25)
    limits = [found["active"]["limits"][stage] for stage in ("links", "interface_cpus", "disks", "disk_cpus")]
    assert limits == pytest.approx([464 * MIB, 1.2e9 / (3.8 * 1.25), 53.6 * MIB, 1.6e9])


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["--set", "host=2"], "did you mean 'hosts'?"),
        (["--set", "hosts"], "write KEY=VALUE"),
        (["--set", "disks=0"], "out of range"),
        (["--set", "miss_rate=10"], "it must be 0 to 1"),
        (["--set", "disk_rate=6.7"], "'6.7' has the wrong unit"),
        (["--set", "disk_rate=-6.7MB/s"], "out of range"),
        (["--set", "host_work=nan"], "is not a number"),
        (["--set", "miss_rate=0", "--set", "bytes.to_network=0", "--set", "bytes.at_hosts=0"], "nothing limits"),
        (["--from", "absent"], "cannot read 'absent/result.json'"),
        (["--from", "other"], "is not the result of a device cluster"),
    ],
)
def test_bad_input_is_named(weir, args, cause):
    weir.write("other/result.json", '{"status": "ok", "metrics": {}}')
    done = weir("estimate", *args)
    assert (done.code, done.stdout) == (2, "")
    assert cause in done.stderr


def test_experiments_search_the_model_and_compare_it_with_a_run(weir, monkeypatch):
    monkeypatch.setenv("WEIR_PYTHON", sys.executable)
    small = {"cpus": 1, "interfaces": 1, "disks": 1, "miss_rate": 0}
    small |= {f"clients.{part}": "256KiB" for part in ("hot_set", "warmup", "measure")}
    values = {
        "crossover": "crossover(disk_bound, 0, 1)",
        "first": "first(disk_bound, [0.1, 0.2, 0.3])",
        "simulated": "estimate(web()).simulated / web().throughput_bytes_per_s",
        "slower": 'estimate(web(), interface_rate=unit(1.5, "MB/s")).estimated',
    }
    paper = {"paper": "mine", "title": "Mine", "experiments": {"web": {"system": "device_cluster/web", "set": small}}}
    paper["define"] = {"disk_bound(m)": 'estimate(miss_rate=m)["conventional.bottleneck"] == "disks"'}
    claim = {"what": "", "kind": "timing", "paper": 1, "band": [1, 1]}
    paper["claims"] = {name: {**claim, "value": value} for name, value in values.items()}
    weir("reproduce", "--experiments", weir.write("mine.yaml", json.dumps(paper)), "--out", ".").ok()
    ours = [float(row["ours"]) for row in csv.DictReader((weir.folder / "claims.csv").read_text().splitlines())]
    # 26.8 MiB/s / m = 1.5 GHz / (8.5 + 1.5 m)
    assert ours == pytest.approx([8.5 / (1.5e9 / (26.8 * MIB) - 1.5), 0.2, 1, 1.5e6], rel=1e-5)


def test_a_damaged_figure_in_a_result_names_its_file(weir):
    small = {f"clients.{part}": "256KiB" for part in ("hot_set", "warmup", "measure")}
    run = weir.run("device_cluster/web", small, cpus=1, interfaces=1, disks=1, miss_rate=0).ok()
    run.result["config"]["host0.cpu0.clock"] = "5"
    done = weir("estimate", "--from", weir.write("damaged/result.json", json.dumps(run.result)).parent)
    assert (done.code, "result.json' is damaged: '5' has no unit" in done.stderr) == (2, True), done.stderr
