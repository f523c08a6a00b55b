"""Linux boots on a host, runs a script or a shell, and ends the run in the right way."""

import hashlib
import os
import pty
import random
import re
import select
import shutil
import subprocess
import termios
from pathlib import Path

import pytest
from support.processes import started
from support.projects import must
from support.simulator import assert_same, run_exactly

CRASH = Path(__file__).parent / "guests/linux/host/crash"


def test_a_script_gets_its_files_and_leaves_its_outputs(linux):
    data = random.Random(1).randbytes(300_001)
    linux.weir.write("files/a folder/dätä", data)
    linux.weir.write("files/tool", "#!/bin/sh\necho tool $1\n").chmod(0o755)
    (linux.files / "inside").symlink_to("a folder/dätä")
    (linux.files / "outside").symlink_to(linux.weir.write("elsewhere", "far away\n"))
    script = """set -e
        echo $# $1 $2 $(hostname) $PWD
        ./tool ran; cat outside; readlink inside
        printf 'a\\r\\nb\\0c\\n' | od -An -tx1 >/out/dump
        echo complaint >&2
        sha256sum <inside; cat
        mkdir -p /out/deep/er; cp inside /out/deep/er/copy; : >/out/empty; echo mine >/out/result.json
        echo changed >tool
        weir metric whole 3; weir metric whole 4; weir metric real 2.5
        weir begin; sleep 7; weir end
        printf 'no newline'
        poweroff -f
        echo unreached
    """
    run = linux.run(script, settings={"host0.args": "it's"}).ok()
    digest = hashlib.sha256(data).hexdigest()
    assert run.stdout == f"2 0 it's host0 /files\ntool ran\nfar away\na folder/dätä\n{digest}  -\nno newline"
    assert run.stderr.startswith("complaint\n")
    assert (run.out / "deep/er/copy").read_bytes() == data
    assert (run.out / "dump").read_text().split() == ["61", "0d", "0a", "62", "00", "63", "0a"]
    assert [(run.out / name).read_text() for name in ("empty", "result.json.guest")] == ["", "mine\n"]
    assert "echo tool" in (linux.files / "tool").read_text()
    assert (run.metrics["whole"], run.metrics["real"]) == (7, 2.5)
    assert run.metrics["time_ns"] == pytest.approx(7e9, rel=0.001)
    assert "Linux version" in (run.out / "kernel.log").read_text()


def test_a_failing_script_fails_the_run_though_windows_saved_it(linux):
    run = linux.run("echo one\r\necho kept >/out/file\r\nexit 7\r\n".encode("utf-16"))
    assert (run.code, run.stdout) == (1, "one\n")
    assert "returned 7" in run.stderr
    assert (run.out / "file.partial").read_text() == "kept\n"


@pytest.mark.parametrize(
    ("script", "code", "printed"),
    [
        ("#!/bin/bash -e\necho $1; false; echo after", 1, "0\n"),
        ("#! /usr/bin/env -S bash -euo pipefail\nfalse | true; echo after", 1, ""),
        ("#!/bin/sh -\nfalse; echo after", 0, "after\n"),
        ("#!/usr/bin/awk -f\nBEGIN { print 6 * 7 }", 0, "42\n"),
    ],
)
def test_a_scripts_first_line_counts(linux, script, code, printed):
    run = linux.run(script, "linux/net", hosts=1)
    assert (run.code, run.stdout) == (code, printed)


def test_when_one_script_fails_the_others_still_leave_their_outputs(linux):
    script = "echo $1 >/out/log$1; if [ $1 = 1 ]; then sleep 1; exit 3; fi; sleep 2; echo went on"
    run = linux.run(script, "linux/net", hosts=3)
    assert (run.code, run.stdout) == (1, "") and "host1 returned 3" in run.stderr
    assert [(run.out / f"log{host}.partial").read_text() for host in range(3)] == ["0\n", "1\n", "2\n"]


def test_a_damaged_initramfs_is_not_passed_over(linux):
    initrd = linux.initramfs("true")
    initrd.write_bytes(initrd.read_bytes()[:100_000])
    run = linux.run("echo ran", initrd=initrd)
    assert (run.code, run.stdout) == (3, "") and "`initrd` is damaged" in run.stderr


@pytest.mark.parametrize("cpus", [3, 8])
def test_every_core_comes_up_and_works(linux, cpus):
    script = (
        "nproc; for n in $(seq 0 $(($(nproc) - 1))); do taskset -c $n awk '{print $39}' /proc/self/stat & done; wait"
    )
    first, *others = linux.run(script, cpus=cpus, adapter="plain").ok().stdout.split()
    assert (int(first), sorted(map(int, others))) == (cpus, list(range(cpus)))


@pytest.mark.parametrize("timing", ["rocket", "opteron"])
def test_every_kind_of_core_boots(linux, timing):
    assert linux.run("uname -m", timing=timing).ok().stdout == "riscv64\n"


def test_a_panic_is_a_fault_with_its_message(linux):
    script = "echo 'Kernel panic - not syncing: only words' >/dev/kmsg; echo before; echo c >/proc/sysrq-trigger"
    run = linux.run(script)
    assert (run.code, run.stdout, run.result["status"]) == (3, "before\n", "fault")
    assert "Kernel panic - not syncing: sysrq triggered crash" in run.stderr
    assert "write_sysrq_trigger" in run.stderr
    assert "only words" not in run.stderr


def test_an_oops_in_a_users_module_is_a_fault_too(linux, build_dir):
    must("bash", build_dir / "share/weir/linux/build_module", CRASH, linux.weir.folder)
    run = linux.run("echo unreached", modules="crash.ko", append="panic=0")
    assert (run.code, run.stdout) == (3, "")
    assert "Unable to handle kernel" in run.stderr
    assert re.search(r"follow_nothing\+\S+ \[crash\]", run.stderr)


def test_debians_modules_load_and_a_bad_one_is_named(linux):
    bbr = linux.cache / "modules/net/ipv4/tcp_bbr.ko.xz"
    assert "bbr" in linux.run("cat /proc/sys/net/ipv4/tcp_available_congestion_control", modules=bbr).ok().stdout
    run = linux.run("echo unreached", modules=f"{bbr},{linux.weir.write('bad.ko', 'no module')}")
    assert (run.code, run.stdout) == (1, "")
    assert "cannot load the module bad.ko" in run.stderr


def test_waiting_for_ever_is_a_deadlock_but_a_long_sleep_is_not(linux):
    run = linux.run("[ $1 = 1 ] || exit 0; weir begin; sleep 3600; weir end; echo woke; nc -l -p 99", "linux/net")
    assert (run.code, run.stdout) == (4, "woke\n")
    assert re.search(r"host1 +process \d+ waits in inet_csk_accept", run.stderr)
    # An hour of idling takes fewer instructions than a second of work.
    assert run.result["region_counters"]["host1.cpu0.instructions"] < 1e9


def test_an_initramfs_of_ones_own_prints_what_it_does_on_qemu(linux):
    init = "/busybox uname -srm; /busybox sha1sum /busybox; /busybox poweroff -f"
    initrd, kernel = linux.initramfs(init), linux.cache / "Image"
    ours = linux.run("", settings={"script": ""}, initrd=initrd, kernel=kernel, append="quiet").ok().stdout
    machine = ["-M", "virt", "-m", "256", "-nographic", "-nic", "none", "-bios", linux.cache / "fw_dynamic.bin"]
    theirs = must(
        "qemu-system-riscv64",
        *machine,
        "-kernel",
        kernel,
        "-initrd",
        initrd,
        "-append",
        "quiet",
        stdin=subprocess.DEVNULL,
    )
    lines = [re.findall(r"^(?:Linux .* riscv64|\w{40}  /busybox)$", text, re.M) for text in (ours, theirs)]
    assert len(lines[0]) == 2 and lines[0] == lines[1]
    # With a script, it only adds its files.
    assert linux.run("head -n 1 /init", initrd=initrd).ok().stdout == "#!/busybox sh\n"


def test_each_host_runs_an_initramfs_and_the_first_gets_all_that_is_typed(linux):
    initrd = linux.initramfs('read -t 1 line; echo "got <$line>"; /busybox poweroff -f')
    command = [linux.weir.program, "run", "linux/net", "--set=timing=none", f"--set=initrd={initrd}"]
    assert re.findall(r"got <.*>", must(*command, input="every letter\n")) == ["got <every letter>", "got <>"]
    # With no /init of its own, there is a shell.
    linux.weir.write("initrd.gz", "")
    assert "\n42\n" in must(*command, input="echo $((6 * 7))")


def test_a_kernel_may_be_an_elf_file_and_may_not_fit_the_driver(linux):
    image = (linux.cache / "Image").read_bytes()
    linux.weir.write("Image", image.replace(b" SMP mod_unload ", b" SMP own_unload "))
    linux.weir.write("image.S", '.incbin "Image"')
    link = ["-nostdlib", "-Wl,-N,-Ttext=0xffffffff80000000,--entry=0", "-march=rv64gc", "-mabi=lp64d"]
    must("riscv64-unknown-elf-gcc", *link, "image.S", "-o", "vmlinux", cwd=linux.weir.folder)
    run = linux.run("ls /sys/class/net", kernel="vmlinux").ok()
    assert run.stdout == "lo\n"
    assert "the driver was built for another kernel" in run.stderr


def shell_command(linux):
    return [linux.weir.program, "run", "linux/host", "--set", "timing=none"]


def test_without_a_script_a_shell_answers_each_line_of_a_pipe(linux):
    with started(shell_command(linux), stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1) as run:
        for number in (6, 7):
            print(f"cat /dev/null; echo $(({number} * 7))", file=run.stdin, flush=True)
            assert run.stdout.readline() == f"{number * 7}\n"
        assert (run.communicate("false\n")[0], run.returncode) == ("", 1)
    assert must(*shell_command(linux), stdin=subprocess.DEVNULL) == ""


@pytest.mark.parametrize(("keys", "code"), [("exit 0\r", 0), ("\x1d", 130)])
def test_a_terminal_is_the_console_and_is_left_as_it_was(linux, keys, code):
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (31, 97))
    before = termios.tcgetattr(theirs)

    def type_and_await(text, answer):
        os.write(ours, text.encode())
        seen = b""
        while answer.encode() not in seen:
            assert select.select([ours], [], [], 120)[0], seen
            seen += os.read(ours, 4096)

    with started(shell_command(linux), preexec_fn=lambda: os.login_tty(theirs)) as run:
        type_and_await("", "host0:/files# ")
        type_and_await("stty size\r", "31 97")
        type_and_await("(echo $((40 + 2)); sleep 1000)\r", "\n42")
        type_and_await("\x03", "host0:/files# ")
        os.write(ours, keys.encode())
        assert run.wait(60) == code
    assert termios.tcgetattr(theirs) == before


def test_runs_repeat_to_the_byte_and_only_the_seed_changes_their_randomness(linux):
    script = "head -c 16 /dev/urandom | od -An -tx1; ping -c 1 10.0.0.$((2 - $1))"
    one, two = (linux.run(script, "linux/net", options=["--pcap"]).ok() for _ in range(2))
    for name in ("result.json", "packets.pcap", "kernel.log"):
        assert (one.out / name).read_bytes() == (two.out / name).read_bytes()
    assert one.stdout == two.stdout
    other = linux.run(script, "linux/net", {"sim.seed": 2}).ok()
    assert len(set(re.findall(r"^(?: \w\w){16}$", one.stdout + other.stdout, re.M))) == 4


def test_both_engines_and_both_schedules_agree(linux):
    script = "seq 300 | gzip | nic-md5sum /weir/start; ping -c 1 127.0.0.1"
    run_exactly(lambda settings: linux.run(script, settings=settings, timing="host", cpus=2, memory="128MiB").ok())


def test_a_suite_gates_on_a_script(linux):
    linux.weir.write("job.sh", "weir begin; sleep $2; weir end; echo done >/out/log")
    case = "{system: linux/host, set: {script: job.sh, timing: none, host0.args: %d}, expect: %s}"
    expect = "{files: {log: {contains: done}}, metrics: {time_ns: {max: 1.5 s}}}"
    linux.weir.write("suite.yaml", f"cases:\n  quick: {case % (1, expect)}\n  slow: {case % (2, expect)}\n")
    run = linux.weir("test", "suite.yaml", "-j", "1")
    assert run.code == 1
    assert re.findall(r"^FAILED +(\w+)", run.stderr, re.M) == ["slow"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"kernel": "script.sh"}, "is no Linux kernel for RISC-V"),
        ({"kernel": "weir:images/grep_host.elf"}, "is no Linux kernel for RISC-V"),
        ({"initrd": "absent"}, "cannot read"),
        ({"script": "weir:images/linux_agent.elf"}, "is not a shell script"),
        ({"files": "script.sh"}, "it is not a folder"),
        ({"files": "large"}, "is too large for a host with 512 MiB"),
        ({"files": "circle"}, "it leads back to a folder that holds it"),
        ({"memory": "16MiB"}, "the kernel does not fit"),
        ({"memory": "64MiB", "files": ""}, "need at least"),
        ({"memory": "4GiB"}, "out of range"),
        ({"cpus": 9}, "cpus"),
        ({"append": "x" * 1000}, "at most 1023 bytes"),
        ({"host0.address": "10.0.0.1; reboot"}, "is not an IPv4 address"),
        ({"host0.cpu.isa": "rv32gc"}, "cannot run Linux"),
    ],
)
def test_bad_input_is_refused_before_the_boot(linux, settings, message):
    os.truncate(linux.weir.write("large/hole", ""), 1 << 30)
    (linux.weir.write("circle/file", "").parent / "link").symlink_to(linux.weir.folder / "circle")
    run = linux.run("true", settings=settings)
    assert run.code == 2
    assert message in run.stderr


def test_no_output_replaces_one_of_the_files(linux):
    original = linux.weir.write("files/data", "mine")
    script = linux.weir.write("script.sh", "mkdir /out/files; echo new >/out/files/data")
    for out in ("files", "."):
        run = linux.weir(
            "run", "linux/host", f"--set=script={script}", "--set=files=files", "--set=timing=none", "--out", out
        )
        assert run.code == 2 and "--out" in run.stderr
        assert original.read_text() == "mine"


def test_without_the_cache_or_a_mirror_the_errors_say_what_to_do(weir, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(weir.folder / "cache"))
    monkeypatch.setenv("WEIR_DEBIAN_MIRROR", f"file://{weir.folder}/nowhere")
    setup = weir("setup", "linux")
    assert setup.code == 2
    assert "Try again with a network" in setup.stderr
    run = weir.run("linux/host")
    assert run.code == 2
    assert "Run: weir setup linux" in run.stderr


def test_with_the_cache_setup_needs_no_mirror_and_may_lie_anywhere(linux, monkeypatch):
    before = linux.run("weir now").ok()
    moved = linux.weir.folder / "my caches/weir"
    shutil.copytree(linux.cache, moved / "linux", symlinks=True, ignore=shutil.ignore_patterns("driver-*", "*.ko.xz"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(moved.parent))
    monkeypatch.setenv("WEIR_DEBIAN_MIRROR", f"file://{linux.weir.folder}/nowhere")
    linux.weir("setup", "linux").ok()
    assert_same(before, linux.run("weir now"))
