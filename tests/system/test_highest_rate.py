"""`weir test` with `rate: highest`, on a handler whose time for a packet is known."""

import json
import re

import pytest
from support.suites import Suites

# A round is an addi and a taken branch, which on CV32E40P take 1 and 3 cycles. The switch's CPUs run at 500 MHz.
HANDLER = r"""
#include <weir/handler.h>

WEIR_STARTUP(nothing) {}

WEIR_PACKET_HANDLER(delay, const uint8_t* frame, uint32_t length) {
  uint32_t rounds = ROUNDS;
  __asm__ volatile(".balign 4; 1: addi %0, %0, -1; bnez %0, 1b" : "+r"(rounds));
  if (FORWARDS) weir_forward(frame, length);
}
"""


@pytest.fixture
def suites(weir, guests):
    suites = Suites(weir, guests)
    suites.defaults = "{image: delay.elf}"
    return suites


def compile_delay(suites, rounds, forwards=1):
    source = suites.write("delay.c", HANDLER)
    defines = (f"-DROUNDS={rounds}", f"-DFORWARDS={forwards}")
    suites.weir("cc", "--target", "handler", *defines, source, "-o", suites.folder / "delay.elf").ok()


@pytest.mark.parametrize(
    ("count", "cpus", "queue", "forwards"),
    [(5000, 1, 16, 1), (10, 1, 16, 0), (1000, 2, 100, 1)],
    ids=["a long feed", "a feed that fits the queues", "deep queues"],
)
def test_the_rate_is_that_of_the_cpus(suites, count, cpus, queue, forwards):
    compile_delay(suites, 500, forwards)
    run = suites.test(f"""
  rate:
    feed: {{count: {count}, sizes: 100, rate: highest}}
    set: {{switch0: {{cpus: {cpus}, crossbar.queue: {queue}}}}}
    expect: {{forwards: {{count: {count * forwards}}}}}
""").ok()
    gigabits, messages = re.search(r"no loss is (\S+) Gb/s, or (\d+) messages a second;", run.stderr).groups()
    # Entering and leaving add fewer than 60 cycles to the loop's 2,000, and the queues add at most 1%.
    assert cpus * 500e6 / 2060 <= int(messages) <= cpus * 500e6 / 2000 * 1.01
    assert float(gigabits) == pytest.approx(int(messages) * 800e-9, rel=0.001)


def test_expectations_and_the_baseline_gate_the_rate(suites):
    case = """
  rate:
    feed: {count: 5000, sizes: 100, rate: highest}
    expect: {metrics: {highest_rate_bytes_per_s: {min: 750 Mb/s}, highest_rate_messages_per_s: {max: 1250000}}}
"""
    compile_delay(suites, 100)
    suites.test(case, "--update-baseline").ok()
    assert "highest_rate" in json.dumps(json.loads((suites.folder / "suite.baseline.json").read_text()))
    compile_delay(suites, 150)
    run = suites.test(case)
    assert run.code == 1
    assert re.search(r"highest_rate_bytes_per_s is \d+, expected at least 93750000", run.stderr), run.stderr
    assert re.search(r"highest_rate was \d+ B/s, and is now \d+ B/s \(-3\d", run.stderr), run.stderr


def test_a_handler_that_keeps_up_gets_the_rate_of_the_link(suites):
    compile_delay(suites, 1, forwards=0)
    run = suites.test("  rate: {feed: {sizes: 64, rate: highest}, set: {link0.bandwidth: 1 Gb/s}}").ok()
    # Each packet has 16 bytes of header.
    messages = re.search(r"(\d+) messages a second, which is all that the source's link carries", run.stderr).group(1)
    assert int(messages) == pytest.approx(1e9 / 8 / 80, rel=0.001)


@pytest.mark.parametrize(
    ("case", "cause"),
    [
        ("{feed: {file: delay.c, rate: highest}}", "has no highest rate"),
        ('{feed: {messages: [""], rate: highest}}', "the feed has no bytes"),
        ("{feed: {rate: highest}, set: {switch0.crossbar.model: ideal}}", "would hide any overload"),
        ("{feed: {rate: highest}, set: {link0.loss_rate: 0.1}}", "a link loses packets at any rate"),
        ("{feed: {rate: highest}, matrix: {source0.rate: [1 Gb/s]}}", "sets source0.rate itself"),
        ("{feed: {rate: highest}, set: {sim.instruction_limit: 20000}}", "has the status limit"),
    ],
)
def test_what_has_no_highest_rate_fails(suites, case, cause):
    compile_delay(suites, 10)
    run = suites.test(f"  rate: {case}")
    assert (run.code != 0, cause in run.stderr) == (True, True), run.stderr


def test_rules_bind_the_handlers_of_a_case_with_no_host(suites):
    suites.test("""
  rules:
    image: handler.elf
    feed: {messages: [short, a longer one]}
    set: {switch0.rules: [{handler: shout, filter: "len > 6"}]}
    expect: {forwards: [short, A LONGER ONE]}
""").ok()


def test_start_up_code_alone_does_not_count_as_a_run(suites):
    compile_delay(suites, 1)
    run = suites.test("  rules: {feed: {count: 5}, set: {switch0.rules: [{handler: delay, filter: tcp}]}}")
    assert (run.code, "the handler never ran" in run.stderr) == (1, True), run.stderr
