"""`weir test`: the baseline, limits on time, and the manual's examples."""

import json
import re
import signal
import subprocess
import time
from pathlib import Path
from xml.etree import ElementTree

import pytest
from support.suites import Suites, shell

ROOT = Path(__file__).resolve().parents[2]
CASES = "  one: {feed: {messages: [a, b]}}\n  two: {feed: {messages: [c]}}\n"


@pytest.fixture
def suites(weir, guests):
    return Suites(weir, guests)


def baseline(suites):
    return json.loads((suites.folder / "suite.baseline.json").read_text())


def test_a_slowdown_shows_old_new_and_the_function_that_grew(suites):
    suites.test(CASES, "--update-baseline").ok()
    first = (suites.folder / "suite.baseline.json").read_bytes()
    suites.test(CASES, "--update-baseline", "-j", "1").ok()
    assert (suites.folder / "suite.baseline.json").read_bytes() == first
    suites.test(CASES, more="tolerance: 0%\n").ok()
    old = baseline(suites)["cases"]["one"]

    source = ROOT / "tests/system/guests/bench_handler.c"
    suites.weir("cc", "--target", "handler", "-DEXTRA_ROUNDS=50", source, "-o", suites.folder / "handler.elf").ok()
    run = suites.test(CASES, "--filter", "one", "--out", "out")
    now = json.loads((suites.weir.folder / "out/one/result.json").read_text())["counters"]
    assert run.code == 1 and "differ" not in run.stderr
    assert (
        f"shout.cycles was {old['costs']['shout.cycles']}, and is now {now['switch0.handler.shout.cycles']} (+"
        in run.stderr
    )
    assert re.search(r"grew, in cycles:\n +dawdle +0 -> \d+", run.stderr)

    suites.test(CASES, more="tolerance: 2000%\n").ok()
    run = suites.test(CASES, more="tolerance: {default: 2000%, max_cycles: 1%}\n")
    assert run.code == 1 and "shout.max_cycles was" in run.stderr and "shout.cycles was" not in run.stderr

    suites.test(CASES, "--update-baseline", "--filter", "two").ok()
    assert baseline(suites)["cases"]["one"] == old
    assert "1 passed, 1 failed" in suites.test(CASES).stderr


def test_a_suite_may_allow_more_for_another_compiler(suites):
    suites.test(CASES, "--update-baseline").ok()
    stored = baseline(suites)
    entry = stored["cases"]["one"]
    entry["costs"]["shout.cycles"] /= 1.1

    def code(allowed):
        suites.write("suite.baseline.json", json.dumps(stored))
        return suites.test(CASES, more=f"tolerance: {{other_compiler: {allowed}}}\n").code

    assert code("15%") == 1
    entry["compilers"] = ["GCC 3"]
    assert (code("15%"), code("5%")) == (0, 1)


def test_the_tolerance_is_exact_and_a_failure_says_when_versions_differ(suites):
    suites.test(CASES, "--update-baseline").ok()
    stored = baseline(suites)
    entry = stored["cases"]["one"]
    compiler = subprocess.check_output(["riscv64-unknown-elf-gcc", "-dumpversion"], text=True).strip()
    assert stored["format"] == 1 and any(compiler in name for name in entry["compilers"])
    assert {"shout", "weir_forward"} <= entry["function_cycles"].keys() and "kernel_main" not in str(entry)
    assert entry["function_bytes"]["dawdle"] > 0
    assert suites.weir("--version").stdout.split() == ["weir", entry["weir"]]
    cycles = entry["costs"]["shout.cycles"]

    def against(costs, **more):
        changed = entry | {"costs": entry["costs"] | costs} | more
        suites.write("suite.baseline.json", json.dumps(stored | {"cases": {"one": changed}}))
        return suites.test(CASES, "--filter", "one", more="tolerance: 100%\n")

    assert "differ" not in against({"shout.cycles": cycles / 2}, weir="0.0.1").ok().stderr
    run = against({"shout.cycles": cycles / 2 - 1}, weir="0.0.1", compilers=["GCC 3"])
    assert run.code == 1 and "from Weir 0.0.1" in run.stderr and "the baseline is from 'GCC 3'" in run.stderr
    for failure in ("expect: {sends: []}", "expect: {status: ok}, set: {sim.time_limit: 1 us}"):
        run = suites.test(f"  one: {{feed: {{messages: [a, b]}}, {failure}}}\n", more="tolerance: 2000%\n")
        assert run.code == 1 and run.stderr.count("from Weir 0.0.1") == run.stderr.count("from 'GCC 3'") == 1
    assert "better: throughput was 1 B/s" in against({"throughput": 1}).ok().stderr
    assert "echo.cycles was 5 in the baseline, but this run has none" in against({"echo.cycles": 5}).stderr


WAITER = """
#include <weir/handler.h>
WEIR_HANDLER(sum, void) {
  const volatile char* text = weir_stream();
  for (uint32_t at = 0, length = weir_stream_length(); at < length; weir_release(weir_stream() + at)) {
    for (const uint32_t end = weir_min(at + weir_mtu(), length); at < end; at++) {
      (void)text[at];
      __asm__ volatile(EXTRA);
    }
  }
  weir_reply(NULL, 0);
}
"""


def test_the_functions_explain_a_slowdown_that_waits_for_data_hide(suites):
    def test(extra, *options):
        source = suites.write("sum.c", WAITER)
        suites.weir("cc", "--target", "handler", f'-DEXTRA="{extra}"', source, "-o", suites.folder / "handler.elf").ok()
        return suites.test("  one: {handler: sum, feed: {file: data, rate: 50 Mb/s}}\n", *options)

    suites.write("data", "x" * 20_000)
    test("nop", "--update-baseline").ok()
    run = test("nop; nop; nop")
    gain = re.search(r"grew, in cycles:\n +sum +\d+ -> \d+  \(\+(\d+)\)", run.stderr)
    assert gain and int(gain[1]) == pytest.approx(2 * 20_000, rel=0.01), run.stderr


# It announces a stream of LENGTH bytes, and sends none.
CALLER = """
#include <weir/host.h>
int main(void) {
  struct weir_call call = {.stream_length = LENGTH};
  weir_find_handler(&call.handler, weir_node_named("switch0"), "late");
  weir_invoke(&call, NULL, 0);
  weir_receive(call.handler.node, call.reply_queue, NULL, 0);
  for (volatile int rounds = 0; rounds < 10000; rounds++) continue;
}
"""


def test_a_latency_that_was_never_measured_is_no_good_one(suites):
    def build(target, source, *flags):
        path = suites.write(f"{target}.c", source)
        suites.weir("cc", "--target", target, *flags, path, "-o", path.with_suffix(".elf")).ok()

    body = "weir_reply(NULL, 0); if (weir_stream_length() != 0) (void)*(const volatile char*)weir_stream();"
    build("handler", f"#include <weir/handler.h>\nWEIR_HANDLER(late, void) {{ {body} }}")
    nodes = "{host0: {program: host.elf}, switch0: {handlers: [handler.elf]}}"
    suites.write("system.yaml", f"extend: parts/one_switch\nnodes: {nodes}")
    case = "  one: {system: system.yaml, budgets: {late: {latency_p99: 1 ms}}}\n"
    build("host", CALLER, "-DLENGTH=0")
    suites.test(case, "--update-baseline").ok()
    build("host", CALLER, "-DLENGTH=1")
    run = suites.test(case)
    assert run.code == 1 and "the status is deadlock, expected ok" in run.stderr
    run = suites.test(case.replace("budgets", "expect: {status: deadlock}, budgets"))
    assert run.code == 1 and "late.latency_p99 has a budget, but it was never measured" in run.stderr


def test_only_cases_that_pass_enter_the_baseline_and_none_escapes_it(suites):
    suites.test(CASES, "--update-baseline").ok()
    old = baseline(suites)["cases"]["one"]
    changed = """
  one: {feed: {messages: [slow]}, budgets: {shout: {cycles: 1}}}
  three: {feed: {count: 1}}
  four: {feed: {count: 1}, expect: {sends: []}}
"""
    run = suites.test(changed, "--filter", "three")
    assert run.code == 1 and "the baseline lacks this case" in run.stderr
    assert suites.test(changed, "--update-baseline").code == 1
    assert list(baseline(suites)["cases"]) == ["one", "three"] and baseline(suites)["cases"]["one"] == old


@pytest.mark.parametrize(
    "content", ["", "<<<<<<< HEAD", "[]", '{"format": 2, "cases": {}}', '{"format": 1, "cases": {"a": 1}}']
)
def test_a_baseline_that_cannot_be_read_is_left_alone(suites, content):
    path = suites.write("suite.baseline.json", content)
    run = suites.test(CASES, "--update-baseline")
    assert run.code == 2 and "cannot use the baseline" in run.stderr and path.read_text() == content


def test_a_named_baseline_must_exist(suites):
    more = "baseline: gate/costs.json\n"
    assert suites.test(CASES, more=more).code == 2
    suites.test(CASES, "--update-baseline", more=more).ok()
    suites.test(CASES, more=more).ok()


def test_a_case_that_never_ends_times_out_and_the_rest_go_on(suites):
    run = suites.test("  endless: {handler: spins, feed: {count: 1}, timeout: 0.2 s}\n" + CASES, "-j", "1")
    assert run.code == 1 and "timed out after 200 ms" in run.stderr and "2 passed, 1 failed" in run.stderr


def test_cases_run_side_by_side_and_ctrl_c_stops_them_all(suites):
    suite = suites.suite("  endless: {handler: spins, feed: {count: 1}, matrix: {sim.seed: [1, 2, 3]}}\n")
    command = [suites.weir.program, "test", suite, "-j2", "--out", "out", "--junit", "junit.xml", "--update-baseline"]
    with subprocess.Popen(command, cwd=suites.weir.folder, stderr=subprocess.PIPE, text=True) as process:
        deadline = time.monotonic() + 120
        while len(list(suites.weir.folder.glob("out/*/"))) < 2 and time.monotonic() < deadline:
            time.sleep(0.02)
        process.send_signal(signal.SIGINT)
        assert "Interrupted: 0 passed, 0 failed, 3 not run" in process.communicate(timeout=120)[1]
    assert process.returncode == 130 and len(list(suites.weir.folder.glob("out/*/"))) == 2
    assert len(ElementTree.parse(suites.weir.folder / "junit.xml").findall(".//skipped")) == 3
    assert not (suites.folder / "suite.baseline.json").exists()


def test_the_manuals_examples_work(weir):
    def examples(page, language):
        return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)

    assert (
        weir.run(weir.write("system.yaml", examples("traffic.md", "yaml")[0])).ok().metrics["received_messages"] == 1000
    )
    first, second, third = examples("testing.md", "yaml")
    weir.write("handler.c", examples("testing.md", "c")[0])
    weir.write("suite.yaml", first)
    assert shell(weir, examples("testing.md", "sh")[0]).stderr.count("3 passed, 0 failed") == 2

    weir.write("second.yaml", second)
    weir.write(
        "pass.c", "#include <weir/handler.h>\nWEIR_PACKET_HANDLER(pass, void* m, uint32_t n) { weir_forward(m, n); }"
    )
    shell(weir, "weir run system.yaml --set 'source*.message_count=20' --out . && mv received.pcap input.pcap")
    shell(weir, "mkdir build && weir cc --target handler pass.c -o build/handler.elf")
    shell(weir, "cp input.pcap expected.pcap && weir test second.yaml")

    weir.write("third.yaml", third)
    assert "the highest rate with no loss" in shell(weir, "cp build/handler.elf . && weir test third.yaml").stderr
