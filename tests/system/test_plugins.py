"""Plugins and an sc_main, built outside the tree against an installed Weir."""

import hashlib
import json
import math
import random
import re
import shutil
import subprocess
import zlib
from pathlib import Path

import pytest
from support.projects import made_once, must, with_path
from support.simulator import run_exactly

MANUAL = (Path(__file__).parents[2] / "docs/plugins.md").read_text()

# Prints the cycles of a blocking access, of a four-phase one, and until an interrupt reaches a core that is busy.
TIMES = r"""
#include <stdio.h>
#include <weir/device.h>
int main(void) {
  unsigned long blocking, phases, interrupt, start;
  __asm__ volatile("rdcycle %1; sw zero, 0(%2); rdcycle %0; sub %0, %0, %1"
                   : "=&r"(blocking), "=&r"(start) : "r"(WEIR_DEVICES_BASE));
  __asm__ volatile("rdcycle %1; lw %0, 0(%2); rdcycle %0; sub %0, %0, %1"
                   : "=&r"(phases), "=&r"(start) : "r"(0x10000000));
  __asm__ volatile("csrr t1, mtvec; la %0, 2f; csrw mtvec, %0; csrs mie, %3; csrsi mstatus, 8;"
                   "rdcycle %1; sw zero, 4(%2); 1: j 1b; .align 2; 2: rdcycle %0; sub %0, %0, %1; csrw mtvec, t1"
                   : "=&r"(interrupt), "=&r"(start) : "r"(WEIR_DEVICES_BASE), "r"(1 << 11) : "t1");
  printf("%lu %lu %lu", blocking, phases, interrupt);
}
"""


@pytest.fixture(scope="module")
def kit(tmp_path_factory, build_dir):
    """A folder in which the manual's commands have built the installed examples, and what they printed."""

    def follow_the_manual(folder):
        must("cmake", "--install", build_dir, "--prefix", folder / "first")
        prefix = (folder / "first").rename(folder / "my tools")
        shutil.copytree(prefix / "share/weir/examples", folder, dirs_exist_ok=True)
        env = {**with_path(prefix / "bin"), "CMAKE_BUILD_TYPE": "None"}  # compiles twice as fast
        for example, script in zip(("plugins", "sc_main"), re.findall(r"```sh\n(.*?)```", MANUAL, re.S), strict=True):
            (folder / f"{example}.txt").write_text(must("bash", "-ec", script, cwd=folder / example, env=env))

    return made_once(tmp_path_factory, "plugin kit", follow_the_manual)


@pytest.fixture
def memory(kit):
    return kit / "plugins/build/refreshed_memory.so"


@pytest.fixture
def accelerators(kit):
    return kit / "plugins/build/accelerators.so"


def compile_library(weir, kit, source):
    weir.write("mine.cpp", source)
    must("g++", "-shared", "-fPIC", f"-I{kit}/my tools/include", "mine.cpp", "-o", "mine.so", cwd=weir.folder)
    return weir.folder / "mine.so"


def refusal(run):
    assert run.code == 2, run.stderr
    return run.stderr


def test_the_manuals_commands_print_the_right_answers(kit):
    assert "crc cbf43926\n" in (kit / "plugins.txt").read_text()  # the check value of CRC-32
    assert (kit / "sc_main.txt").read_text().endswith("hello, in 5000000 ps\n")


def test_a_module_in_a_link_sees_each_packet_and_changes_no_time(weir, kit):
    out = weir.folder / "watched"
    done = subprocess.run([kit / "sc_main/build/monitor", out], capture_output=True, text=True, check=True)
    plain = weir.run("active_switch/grep").ok()
    assert done.stdout.endswith(f"{plain.counters['storage0.adapter.port.packets']} packets\n")
    assert json.loads((out / "result.json").read_text())["counters"] == plain.counters


def test_an_sc_main_reports_bad_settings(kit):
    done = subprocess.run(["build/testbench", "host0.cpu.clok=1GHz"], cwd=kit / "sc_main", capture_output=True)
    assert done.returncode == 2
    assert b"did you mean 'clock'" in done.stderr


@pytest.mark.parametrize("cpus", [1, 3])
def test_a_handler_and_a_host_use_their_accelerators(weir, kit, cpus):
    data = random.Random(1).randbytes(10_003)
    settings = {"switch0.cpus": cpus, "input": weir.write("data", data)}
    run = run_exactly(lambda more: weir.run(kit / "plugins/system.yaml", settings | more)).ok()
    assert run.stdout == f"crc {zlib.crc32(data):08x}, root of size {math.isqrt(len(data))}\n"
    assert run.counters["switch0.crc.access_ps"] == 1000 * len(data)
    assert run.counters["switch0.crc.interrupts"] == 1
    assert run.counters["switch0.crc.reads"] == 3  # before the interrupt, after it, and the result
    assert run.counters["host0.root.access_ps"] == 2 * (10_000 + 25_000)


@pytest.mark.parametrize("engine", ["translator", "eager_translator", "interpreter"])
def test_targets_take_their_time_and_interrupt_on_time(weir, accelerators, engine):
    weir("cc", "--target", "bare64", weir.write("times.c", TIMES), "-o", "times.elf").ok()
    sets = ["devices=crc,unit", "unit.model=root", "unit.base=0x10000000", f"sim.engine={engine}"]
    run = weir("exec", "--plugin", accelerators, *(f"--set={setting}" for setting in sets), "times.elf").ok()
    blocking, phases, interrupt = map(int, run.stdout.split())
    assert (blocking, phases) == (2 + 4, 2 + 10 + 40)  # at 1 GHz, with two instructions
    assert 200 <= interrupt <= 204


def test_a_timing_model_replaces_a_built_in_one(weir, memory):
    def grep(model, *settings):
        sets = [f"--set=host0.memory.timing.{setting}" for setting in (f"model={model}", *settings)]
        out = weir.folder / f"{model}{len(settings)}"
        small = "--set=mode=normal", f"--set=input={__file__}", "--set=pattern=def"
        return weir("run", "active_switch/grep", "--plugin", memory, *small, *sets, "--out", out, out=out).ok()

    fixed, never, often = (
        grep("fixed"),
        grep("refreshed", "refresh=0ns"),
        grep("refreshed", "period=1us", "refresh=1us"),
    )
    assert never.metrics == fixed.metrics
    assert often.metrics["time_ns"] > fixed.metrics["time_ns"]
    assert often.metrics["matches"] == fixed.metrics["matches"] > 0
    assert often.result["images"][memory.name] == hashlib.sha256(memory.read_bytes()).hexdigest()


def test_a_suite_loads_plugins_from_its_own_folder(weir, memory):
    (weir.folder / "tests").mkdir()
    shutil.copy(memory, weir.folder / "tests/memory.so")
    weir.write("tests/text", "abc")
    suite = """
defaults: {system: active_switch/md5, set: {input: text, host0.memory.timing.model: refreshed}}
cases: {with: {plugins: memory.so}, without: {}}
"""
    run = weir("test", weir.write("tests/suite.yaml", suite))
    assert re.findall(r"^(ok|FAILED) +(\w+)", run.stderr, re.M) == [("ok", "with"), ("FAILED", "without")], run.stderr


def test_the_header_has_the_interface_of_every_slot(weir, kit):
    kinds = set(re.findall(r"^\w+$", weir("models").ok().stdout, re.M)) - {"node", "workload"}
    include = kit / "my tools/include"
    headers = re.findall(r"#include <(.*)>", (include / "weir/model.hpp").read_text())
    assert "cache" in kinds
    assert kinds <= set(re.findall(r'kKind = "(\w+)"', "".join((include / name).read_text() for name in headers)))


def test_models_describes_a_plugins_models(weir, accelerators):
    assert "Computes a CRC-32" in weir("models", "--plugin", accelerators).ok().stdout
    assert "latency = 40 ns" in weir("models", "root", "--plugin", accelerators).ok().stdout


def test_a_resolved_system_keeps_its_plugins(weir, kit, memory):
    system = kit / "plugins/system.yaml"
    resolved = weir("validate", system, "--plugin", shutil.copy(memory, weir.folder)).ok().stdout
    assert resolved.count(hashlib.sha256(memory.read_bytes()).hexdigest()) == 1
    again, first = weir.run(weir.write("resolved.yaml", resolved)).ok(), weir.run(system).ok()
    assert (again.counters, again.result["images"]) == (first.counters, first.result["images"])


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"host0.root.base": "0x80000000"}, "overlaps the node's memory"),
        ({"host0.devices": "root,crc"}, "overlaps host0.root"),
        ({"host0.devices": "root,root"}, "already has a block called 'root'"),
        ({"host0.devices": "root,memory"}, "already has a block called 'memory'"),
        ({"host0.devices": "root,crx"}, "did you mean 'crc'"),
        ({"host0.root.interrupt_cpu": 1}, "the last core of host0 is number 0"),
        ({"switch0.crc.base": "0x10000000"}, "outside what handlers have"),
    ],
)
def test_a_bad_mapping_is_refused(weir, kit, settings, message):
    assert message in refusal(weir.run(kit / "plugins/system.yaml", settings))


def test_a_plugin_for_another_version_is_refused_before_its_code_runs(weir, kit):
    crashes = "#include <weir/detail/plugins/stamp.hpp>\nint crash = (__builtin_trap(), 0);"
    library = compile_library(weir, kit, crashes)
    ours = library.read_bytes()
    for part in (rb"(?<=Weir )\d", rb"(?<=\(headers )\w"):
        library.write_bytes(re.sub(part, b"x", ours))
        assert "was built for another version" in refusal(weir("models", "--plugin", library))


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("int crash = (__builtin_trap(), 0);", "is not a Weir plugin"),
        ("#include <weir/detail/plugins/stamp.hpp>", "registers no model"),
        ("#include <weir/detail/plugins/stamp.hpp>\nint missing(); int x = missing();", "undefined symbol"),
        ('#include <weir/detail/plugins/stamp.hpp>\nint x = std::stoi("?");', "failed as it was loaded: stoi"),
    ],
)
def test_a_library_that_is_no_working_plugin_is_refused(weir, kit, source, message):
    assert message in refusal(weir("models", "--plugin", compile_library(weir, kit, source)))


def test_other_files_are_refused(weir, kit, memory):
    whole = memory.read_bytes()
    guest = (kit / "plugins/build/host.elf").read_bytes()
    for content, message in [
        (b"", "not a shared"),
        (guest, "not a shared"),
        (whole[:20], "truncated"),
        (whole[:9000], "truncated"),
    ]:
        assert message in refusal(weir("models", "--plugin", weir.write("bad.so", content)))
    system = weir.write("system.yaml", "extend: parts/one_switch\nplugins: [gone.so]\n")
    assert re.search(r"system.yaml:2:11: cannot read '.*gone.so'", refusal(weir.run(system)))


def test_a_name_that_is_taken_is_refused(weir, memory):
    rival = weir.write("rival.so", memory.read_bytes() + b"\0")
    message = refusal(weir("models", "--plugin", memory, "--plugin", rival))
    assert "rival.so' registers a memory model called 'refreshed', but that name is taken" in message
