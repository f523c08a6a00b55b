"""What a finding leaves behind, `weir test`, and the compiler's sanitizers."""

import struct
import subprocess

import pytest
from support.mistakes import assert_clean, findings_of, marked


def frames_of(capture):
    data, frames = capture.read_bytes()[24:], []
    while data:
        (length,) = struct.unpack_from("<I", data, 8)
        frames.append(data[16 : 16 + length])
        data = data[16 + length :]
    return frames


def test_a_race_saves_both_packets_and_a_command_that_repeats_it(mistakes, tmp_path_factory):
    image = mistakes.build("races_handler.c", "handler")
    settings = {"image": image, "handler": "between_counters", "switch0.cpus": 2}
    run = mistakes.call("run", "parts/bench", settings={**settings, "source0.messages": "one,two,six", "sim.seed": 7})
    *_, first, second = findings_of(run)
    assert "packet 1 came from source0" in first
    assert second.endswith("with 3 bytes: " + b"two".hex())
    assert frames_of(run.out / "finding.pcap") == [b"one", b"two"]

    elsewhere = tmp_path_factory.mktemp("elsewhere")
    script = run.out / "finding.sh"
    again = subprocess.run(["bash", script], cwd=elsewhere, env={"TMPDIR": elsewhere}, capture_output=True, text=True)
    assert "sim.seed=7" in script.read_text()
    assert again.returncode == 3
    assert run.result["report"] in again.stderr

    alone = mistakes.call("run", "parts/bench", settings={**settings, "source0.pcap": run.out / "finding.pcap"})
    assert "data race" in findings_of(alone)[0]


@pytest.mark.parametrize("check", [False, True])
def test_the_checkers_that_are_always_on_name_the_packet_too(mistakes, weir, check):
    source = """
#include <weir/handler.h>
WEIR_PACKET_HANDLER(parse, volatile uint8_t* message, uint32_t length) { (void)message[message[0]], (void)length; }
"""
    weir("cc", "--target", "handler", weir.write("parse.c", source), "-o", "parse.elf").ok()
    settings = {"image": "parse.elf", "handler": "parse", "source0.messages": "hex:0100,hex:0001,hex:0200,hex:0000"}
    run = mistakes.call("run", "parts/bench", settings=settings, check=check)
    finding, packet = findings_of(run)
    assert "out of bounds" in finding
    assert "packet 3 came from source0" in packet
    assert frames_of(run.out / "finding.pcap") == [b"\x02\x00"]


def test_a_suite_checks_unless_a_case_says_not_to(mistakes, weir):
    suite = f"""
defaults:
  image: "{mistakes.build("races_handler.c", "handler")}"
  handler: plain_count
  feed: {{count: 5}}
  set: {{switch0.cpus: 2}}
cases:
  usual: {{}}
  unchecked: {{check: false}}
  expected: {{expect: {{status: fault, stderr: data race}}}}
"""
    run = weir("test", weir.write("suite.yaml", suite), "--out", "cases")
    assert run.code == 1
    assert [line.split()[1] for line in run.stderr.splitlines() if line.startswith("FAILED")] == ["usual"]
    assert "data race" in run.stderr
    assert " --check\n" in run.stderr
    assert (weir.folder / "cases/usual/finding.pcap").exists()


SANITIZED = {
    "overflow": "undefined behavior: signed integer overflow",
    "shift": "undefined behavior: a shift",
    "divide": "undefined behavior: division by zero",
    "misaligned": "misaligned for its type",
    "local": "stack overrun",
    "variable_length": "stack overrun",
    "global": "offset 13 of table",
    "heap": "heap overrun",
}
KINDS = ["handler", "host", "bare32", "bare64", "process"]


@pytest.mark.parametrize("built", [*KINDS, "handler --clang", "bare64 --clang"])
def test_sanitizers_report_through_weir_with_no_option(mistakes, built):
    kind, *flags = built.split()
    image = mistakes.build("sanitized.c", kind, *flags, "-fsanitize=address,undefined", "-fno-optimize-sibling-calls")
    mistakes.run(kind, image, "-", check=False).ok()
    mistakes.run(kind, image, "-").ok()
    for name, text in SANITIZED.items():
        run = mistakes.run(kind, image, f"+{name}", check=False)
        assert text in findings_of(run)[0]
        assert marked("sanitized.c", name) in run.stderr


@pytest.mark.parametrize("kind", KINDS)
def test_a_smashed_stack_is_a_fault(mistakes, kind):
    image = mistakes.build("sanitized.c", kind, "-fstack-protector")
    mistakes.run(kind, image, "-", check=False).ok()
    finding = findings_of(mistakes.run(kind, image, "+smash", check=False))[0]
    assert "stack smashing" in finding
    assert finding.endswith(marked("sanitized.c", "smash"))


def test_the_thread_sanitizer_is_refused_with_advice(weir):
    run = weir("mpicc", "-fsanitize=thread", "any.c")
    assert run.code == 2
    assert "--check" in run.stderr


# The handlers' suites cover mode=active.
SHIPPED = [
    "active_switch/grep mode=normal",
    "active_nic/query",
    "active_nic/operator",
    "active_nic/two_level",
    "device_cluster/grep",
    "device_cluster/vod",
    "seastar/benchmark",
    "modern/mpi",
    "modern/mpi host.args=post_combined,64,3,0",
]


@pytest.mark.parametrize("words", SHIPPED)
def test_shipped_systems_are_clean_and_take_the_same_time(mistakes, words):
    system, *settings = words.split()
    assert_clean(lambda check: mistakes.call("run", system, *(f"--set={one}" for one in settings), check=check))


def test_what_a_fortran_main_program_allocates_is_no_leak(mistakes, weir):
    source = "real, allocatable :: a(:)\nallocate(a(999))\ncall random_number(a)\nprint *, sum(a) > 0\nend\n"
    weir("mpifort", weir.write("p.f90", source), "-o", "p").ok()
    mistakes.call("exec", "p").ok()
