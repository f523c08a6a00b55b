"""What a release built and wrote works in this one. Times are not compared, since a correction may move them."""

import hashlib
import json
import shutil
from pathlib import Path

import pytest
from support.digests import chained_md5

RELEASES = sorted((Path(__file__).parent.parent / "fixtures").iterdir())


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name, autouse=True)
def _release(request, tmp_path):
    shutil.copytree(request.param, tmp_path, dirs_exist_ok=True)


def test_its_images_pass_its_suite_and_its_baseline_still_counts(weir):
    assert "3 passed, 0 failed" in weir("test", "suite.yaml").ok().stderr
    baseline = json.loads((weir.folder / "suite.baseline.json").read_text())
    baseline["cases"]["packets"]["costs"]["shout.cycles"] = 1
    weir.write("suite.baseline.json", json.dumps(baseline).encode("utf-16"))
    run = weir("test", "suite.yaml", "--filter", "packets")
    assert (run.code, "shout.cycles was 1," in run.stderr) == (1, True)


def test_its_sources_still_build_and_run(weir):
    for kind in ("handler", "host"):
        weir("cc", "--target", kind, "-Werror", f"{kind}.c", "-o", f"{kind}.elf").ok()
    run = weir.run("system.yaml").ok()
    assert (run.stdout, run.metrics["found"]) == ("ab\n", (weir.folder / "handler.c").read_text().count("e"))


def test_its_result_can_be_reported_and_a_new_one_has_all_its_names(weir):
    old, run = json.loads((weir.folder / "result/result.json").read_text()), weir.run("system.yaml").ok()
    new = run.result
    assert {key: type(new.get(key)) for key in old if key != "end_time_ns"}.items() <= {
        key: type(value) for key, value in old.items()
    }.items()
    for section in ("metrics", "counters", "region_counters", "config", "images", "utilization"):
        assert old[section].keys() - new[section].keys() == set(), section
    for key in ("format", "status", "outputs"):
        assert new[key] == old[key]
    assert (new["metrics"]["found"], "end_time_ns" in new) == (old["metrics"]["found"], True)
    weir("report", "result", run.out).ok()
    assert "streamed_bytes" in (weir.folder / "result/report.html").read_text()


@pytest.mark.parametrize("params", [{"mode": "host"}, {"collectives": True, "rendezvous": True}])
def test_its_mpi_program_runs_as_built_and_rebuilt(weir, params):
    assert weir.run("seastar.yaml", **params).ok().stdout == "sum 21\n"
    assert (weir.folder / "sum.txt").read_text() == "21\n"
    weir("mpicc", "-Werror", "ranks.c", "-o", "ranks.elf").ok()
    assert weir("mpirun", "-n", "3", "ranks.elf", "total").ok().stdout == "total 6\n"


def was_booted(run, image):
    return hashlib.sha256(image.read_bytes()).hexdigest() in run.result["images"].values()


@pytest.mark.parametrize(
    "params", [{"mode": "host"}, {"mode": "nic"}, {"collectives": True, "rendezvous": True, "implicit_acks": True}]
)
def test_its_seastar_firmware_carries_its_mpi_program_and_a_rebuilt_one(weir, params):
    image = weir.folder / "seastar_firmware.elf"
    as_built = weir.run("seastar.yaml", firmware=image, **params).ok()
    weir("mpicc", "ranks.c", "-o", "ranks.elf").ok()
    for run in (as_built, weir.run("seastar.yaml", firmware=image, **params).ok()):
        assert (run.stdout, run.metrics["firmware_leaked"], was_booted(run, image)) == ("sum 21\n", 0, True)


@pytest.mark.parametrize("placement", ["nic", "host"])
def test_its_nic_firmware_serves_handlers_and_the_host(weir, placement):
    image, data = weir.folder / "nic_firmware.elf", weir.folder / "host.elf"
    run = weir.run("active_nic/md5", {"host0.firmware": image}, input=data, placement=placement, cores=4).ok()
    assert (run.out / "digest.txt").read_text() == chained_md5(data.read_bytes(), 4) + "\n"
    assert was_booted(run, image)


def test_its_cluster_serves(weir):
    run = weir.run("cluster.yaml", mode="direct", fabric="rapidio", cpus=2, interfaces=2, disks=2).ok()
    assert run.metrics["throughput_bytes_per_s"] > 0
