"""System files, --set, `weir validate` and `weir models`."""

import re
import shutil
import struct
import subprocess

import pytest

GREP = "active_switch/grep"
PAIR = "nodes:\n  a: {model: host}\n  b: {model: host}\n"


def refusal(run):
    assert run.code == 2, run.stderr
    assert run.out is None or not run.out.exists()
    return run.stderr


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            f"extend: {GREP}\nnodes:\n  switch0:\n    cpu: {{clok: 1 GHz}}",
            r"4:11: switch0.cpu0 has no parameter 'clok'; did you mean 'clock'\?",
        ),
        (f"extend: {GREP}\nparams: {{patern: x}}", r"2:10: nothing uses the param 'patern'; did you mean 'pattern'\?"),
        (f"extend: {GREP}\nnodes: {{swich0: {{cpus: 2}}}}", r"2:9: swich0 has no 'model'.*did you mean 'switch0'\?"),
        (f"extend: {GREP}\ntopology: {{model: tree}}", r"2:1: the topology needs an entry 'switch'"),
        (f"extend: {GREP}\nset: {{switch0.memory.size: 64 KiB}}", r"2:28: .*does not fit"),
        (f"extend: {GREP}\nset: {{switch0.cpu.isa: rv64gc}}", r"2:7: .*is RV32 code"),
        ("nodse: {}", r"1:1: .*no key 'nodse'; did you mean 'nodes'\?"),
        (f"extend: {GREP}\nset:\n  switch0.cpu.clock: 5 ns", r"3:22: switch0.cpu0.clock: '5 ns' has the wrong unit"),
        (f"extend: {GREP}\nset:\n  switch0.cpus: 65", r"3:17: switch0.cpus: 65 is out of range: it must be 1 to 64"),
        (f"extend: {GREP}\nset:\n  switch0.cpus: [1]", r"3:3: switch0.cpus: takes one value"),
        (f"extend: {GREP}\nset:\n  switch0.mtu: 9300", r"3:16: switch0.mtu: 9300 B is out of range"),
        (f"extend: {GREP}\nset:\n  link0.latency: 0 ns", r"3:18: link0.latency: 0 ns is out of range"),
        (f"extend: {GREP}\nparams:\n  mode: fast", r"3:9: mode: 'fast' is not allowed; the choices are normal, active"),
        (f"extend: {GREP}\nset: {{host0.args: [$patern]}}", r"2:20: .*no param 'patern'; did you mean 'pattern'\?"),
        (PAIR + "  a: {model: switch}", r"4:3: duplicate key 'a'; it is also at system.yaml:2:3"),
        ("nodes:\n  a:\n    cpu.clock: 1 GHz\n    cpu: {clock: 2 GHz}", r"4:11: duplicate key 'a.cpu.clock'"),
        ("extend: system.yaml", r"1:9: 'extend' makes a cycle: system.yaml -> system.yaml"),
        ("extend: nowhere.yaml", r"1:9: 'nowhere.yaml' is neither a file nor a shipped system"),
        ("nodes:\n  a: {model: hots}", r"2:14: a.model: 'hots' is unknown; did you mean 'host'\?"),
        ("nodes:\n  a: {}", r"2:3: a has no 'model', such as .*host"),
        (PAIR + "  c: {model: host}\nlinks: [[a, b]]", r"4:3: c is not connected"),
        (
            PAIR + "  c: {model: host}\n  d: {model: host}\nlinks: [[a, b], [c, d]]",
            r"4:3: there is no route from a to c",
        ),
        (PAIR + "links: [[a, b], [b, a]]", r"4:18: b has more links than its 1 port"),
        (PAIR + "links: [[a, bb]]", r"4:13: the system has no node 'bb'; did you mean 'b'\?"),
        (PAIR + "links: [[a, b, a]]", r"4:9: a link is \[a, b\]"),
        (PAIR + "links: [{between: [a, b], bandwith: 1 GB/s}]", r"4:27: link0 has no parameter 'bandwith'"),
        ("nodes:\n  a: {model: switch, mtu: 64}\n  b: {model: switch}\nlinks: [[a, b]]", r"2:27: .*one MTU"),
        ("nodes:\n  a: {model: host, count: 99999}", r"2:27: a.count: .*limit of 32768 nodes"),
        ("nodes: [a\nlinks: {", r"\d+:\d+: this is not valid YAML"),
        ("nodes:\n  b: {}\n  a: x\u00a0y: z", r"3:\d+: this is not valid YAML.*no-break space"),
        ("set:\n  a.args: [x=${y}]", r"2:\d+: this is not valid YAML.*in quotes"),
        ("nodes: " + "[" * 100, r"1:\d+: the nesting is deeper"),
        (
            "a: &a [x, x]\n"
            + "".join(f"{chr(98 + i)}: &{chr(98 + i)} [{f'*{chr(97 + i)}, ' * 9}]\n" for i in range(20)),
            r"\d+:\d+: the file is too large once",
        ),
        ("", r"1:1: the system has no nodes"),
        ("params: {x: {type: number, default: 1e400}}\nplugins: [$x]", r"1:37: x: '1e400' is too large"),
        ("nodes: {a:\u00a0host}", r"1:9: a no-break space follows the colon"),
        ("description:\u00a0x\nnodes: {}", r"2:\d+: this is not valid YAML.*no-break space"),
        (f"extend: {GREP}\nwhen:\n  mode=normal: {{set: {{host0.args: $patern}}}}", r"3:\d+: .*no param 'patern'"),
        (f"extend: {GREP}\nwhen:\n  mode=normal: {{links: [[a]]}}", r"3:\d+: a link is"),
    ],
    ids=lambda text: text[-30:],
)
def test_a_bad_file_is_refused_with_its_line_and_cause(weir, text, message):
    weir.write("system.yaml", text)
    assert re.match("system.yaml:" + message, refusal(weir.run("system.yaml")))


def test_validate_checks_the_branches_whose_conditions_do_not_hold(weir):
    # The first is right only with its own condition, and the last fails for a cause outside its branch.
    branches = ["rtl=true: {set: {switch0.dispatch.clock: 1 GHz}}", "input=absent: {sim: {seed: 2}}"]
    system = f"extend: {GREP}\nwhen:\n" + "".join(f"  {branch}\n" for branch in branches)
    weir("validate", weir.write("good.yaml", system)).ok()
    weir.write("bad.yaml", system + "  mode = normal: {set: {host0.cpu.clok: 1 GHz}}")
    message = r"bad.yaml:5:25: host0.cpu0 has no parameter 'clok'; did you mean 'clock'\? \(when mode = normal\)\n"
    assert re.fullmatch(message, refusal(weir("validate", "bad.yaml")))


def test_a_condition_can_be_negated_and_name_several_params(weir):
    weir.write("system.yaml", f"extend: {GREP}\nparams: {{a: '', b: ''}}\nwhen:\n  a | b !=: {{sim: {{seed: 7177}}}}")
    printed = [weir("validate", "system.yaml", "--set", setting).ok().stdout for setting in ("a=", "a=1", "b=1")]
    assert ["7177" in text for text in printed] == [False, True, True]


def test_a_cycle_through_several_files_is_named(weir):
    weir.write("a.yaml", "extend: parts/b.yaml")
    weir.write("parts/b.yaml", "extend: [../a.yaml]")
    assert "parts/b.yaml:1:10: 'extend' makes a cycle: a.yaml -> b.yaml -> a.yaml" in refusal(
        weir("validate", "a.yaml")
    )


@pytest.mark.parametrize(
    ("assignment", "message"),
    [
        ("mdoe=active", "no param 'mdoe'; did you mean 'mode'?"),
        ("swtich0.cpus=2", "no node 'swtich0'; did you mean 'switch0'?"),
        ("switch0.cpu1.clock=1GHz", "switch0 has no block 'cpu1'"),
        ("sim.engine=jit", "the choices are translator, interpreter"),
        ("link0.bandwidth=1 gb/s", "bytes or bits"),
        ("switch0.mtu=0x20B", "a hex digit or the unit"),
        ("switch0.stream_window=15", "allow at most 14"),
        ("prefetch=maybe", "not true or false"),
        ("input=absent.txt", "cannot read 'absent.txt': No such file"),
        ("input=/proc/version", "size is not known"),
        ("input=.", "it is a folder"),
        ("prefetch", "write KEY=VALUE"),
        ("host0.memory.size=64KiB", "does not fit"),
        ("switch0.memory.size=64KiB", "does not fit"),
        ("switch0.memory.size=300KiB", "grep_handler.elf' does not fit"),
        ("host0.program=weir:images/grep_handler.elf", "is a handler image, not a host program"),
        ("switch0.cpu.isa=rv64gc", "is RV32 code, but switch0.cpu0 is RV64"),
        ("switch0.handlers=weir:images/grep_handler.elf,weir:images/grep_handler.elf", "two handlers are called"),
    ],
)
def test_a_bad_assignment_is_refused(weir, assignment, message):
    assert message in refusal(weir("validate", GREP, "--set", assignment))


def test_too_few_buffers_for_the_cpus_are_refused(weir):
    assert "too few for 15 CPUs" in refusal(weir.run(GREP, {"switch0.cpus": 15, "switch0.buffers": 16}))


def test_bad_images_are_refused(weir, guests):
    good = (guests / "trials_host.elf").read_bytes()
    symbols = subprocess.run(["nm", guests / "trials_host.elf"], capture_output=True, text=True, check=True).stdout
    stamp = 0x1000 + int(re.search(r"(\w+) \w weir_image_stamp", symbols)[1], 16) - 0x8000_0000
    weir.write("old.elf", good[:stamp] + struct.pack("<I", 99) + good[stamp + 4 :])
    weir.write("short.elf", good[:6000])
    weir.write("stub.elf", good[:20])
    weir.write("text.elf", "#!/bin/sh\n")
    shutil.copy(shutil.which("true"), weir.folder / "native.elf")
    for name, message in {
        "absent.elf": "No such file",
        "old.elf": "built for ABI version 99",
        "short.elf": "is truncated",
        "stub.elf": "is truncated",
        "text.elf": "is not an ELF file",
        "native.elf": "not RISC-V",
    }.items():
        weir.write("system.yaml", f"extend: {GREP}\nset:\n  host0.program: {name}")
        assert re.match(f"system.yaml:3:18: .*{name}.*{message}", refusal(weir.run("system.yaml")))


@pytest.mark.parametrize("args", [[], ["fly"], ["run"], ["run", GREP, "--fast"], ["run", "active_switch/grpe"]])
def test_bad_usage_exits_2(weir, args):
    assert refusal(weir(*args))


def test_a_mistyped_command_gets_the_nearest(weir):
    assert "did you mean 'run'?" in refusal(weir("rn", GREP))


def test_an_unwritable_folder_is_named(weir):
    weir.write("file", "")
    assert "file/out" in refusal(weir("run", GREP, "--out", "file/out"))


def test_paths_are_relative_to_where_they_were_typed(weir):
    weir.write("project/text", "in the file's folder\n")
    weir.write("text", "in the working folder\n")
    weir.write("project/system.yaml", f"extend: {GREP}\nparams: {{input: text, pattern: in}}")
    assert (weir.run("project/system.yaml").ok().out / "matches.txt").read_text() == "in the file's folder\n"
    assert (
        (weir.run("project/system.yaml", input="text").ok().out / "matches.txt")
        .read_text()
        .endswith("working folder\n")
    )


def test_later_settings_win_and_globs_reach_many(weir):
    weir.write("base.yaml", f"extend: {GREP}\nset: {{'*.cpu.clock': 1 GHz, switch0.cpu.dcache.size: 2 KiB}}")
    weir.write("top.yaml", "extend: base.yaml\nnodes: {switch0: {cpus: 3, cpu1.clock: 2 GHz}}")
    settings = {"switch0.cpu2.clock": "250mhz", "switch0.cpu.dcache.model": "none"}
    config = weir.run("top.yaml", settings).ok().result["config"]
    assert [config[f"switch0.cpu{cpu}.clock"] for cpu in range(3)] == ["1 GHz", "2 GHz", "250 MHz"]
    assert config["host0.cpu0.clock"] == "1 GHz"


@pytest.mark.parametrize(("encoding", "line_end"), [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-8", "\r")])
def test_a_file_reads_the_same_however_it_was_saved(weir, encoding, line_end):
    text = f"extend: {GREP}\nparams:\n  pattern: null\nset:\n  link0.latency: 0.5 µs\n"
    clean = weir("validate", weir.write("clean.yaml", text)).ok()
    assert "latency: 500 ns" in clean.stdout
    assert "pattern=null" in clean.stdout
    assert (
        weir("validate", weir.write("saved.yaml", text.replace("\n", line_end).encode(encoding))).stdout == clean.stdout
    )


def test_validate_prints_a_system_that_gives_the_same_run(weir):
    params = {"pattern": "Bear$|${x}", "switch0.cpus": 2, "link1.latency": "3 us"}
    sets = [word for key, value in params.items() for word in ("--set", f"{key}={value}")]
    resolved = weir.write("resolved.yaml", weir("validate", GREP, *sets).ok().stdout)
    again, first = weir.run(resolved).ok().result, weir.run(GREP, params).ok().result
    assert again.pop("config").items() < first.pop("config").items()
    assert again == first
    assert "no param 'mode'" in refusal(weir.run(resolved, mode="normal"))


def test_a_merge_key_brings_in_what_a_map_lacks(weir):
    nodes = "nodes:\n  a: &a {model: host, cpus: 2, stack: 8 KiB}\n  b: {cpus: 3, <<: *a}\nlinks: [[a, b]]"
    config = weir.run(weir.write("system.yaml", nodes)).ok().result["config"]
    assert (config["b.cpus"], config["b.stack"]) == ("3", "8 KiB")


def test_every_model_describes_itself(weir):
    kinds = [line for line in weir("models").ok().stdout.splitlines() if re.fullmatch(r"\w+", line)]
    assert {"node", "cache", "disk", "link", "workload"} <= set(kinds)
    for kind in kinds:
        assert f"({kind})" in weir("models", kind).ok().stdout
    switch = weir("models", "active_switch").ok().stdout
    assert "cpu0.clock = 500 MHz  [frequency" in switch
    assert "cpu0.buffer_stall_cycles  [cycles]" in switch
    assert "pattern = Big Red Bear" in weir("models", GREP).ok().stdout
    assert "did you mean 'storage'?" in refusal(weir("models", "storag"))
