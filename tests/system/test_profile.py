"""--profile and --coverage, against counts by hand, the cores' counters and gcov."""

import os
import re
import subprocess
from collections import Counter
from pathlib import Path

import pytest
from support.profiles import folded
from support.simulator import Weir
from support.user_project import build_system, compile_as, line_of

# With no timing, each instruction takes a cycle.
COUNTED = """
#include <setjmp.h>
__asm__(".text; .globl leaf, middle, hop; .type leaf, @function; .type middle, @function; .type hop, @function\\n"
        "leaf: li t1, 10; 1: addi t1, t1, -1; bnez t1, 1b; ret; .size leaf, . - leaf\\n"
        "hop: nop; j leaf; .size hop, . - hop\\n"
        "middle: addi sp, sp, -16; sw ra, 0(sp); jal leaf; jal hop; jal hop; lw ra, 0(sp); addi sp, sp, 16; ret\\n"
        ".size middle, . - middle");
void leaf(void), middle(void);
static jmp_buf back;
__attribute__((noipa)) static void escape(int depth) {
  if (depth == 0) longjmp(back, 1);
  escape(depth - 1);
  leaf();
}
static inline void inlined(void) { middle(); }
int main(void) {
  if (setjmp(back) == 0) escape(1000);
  inlined();
  leaf();
  return 0;
}
"""

HANDLER = """
#include <stdio.h>
#include <weir/handler.h>
static volatile uint32_t total;
__attribute__((noipa)) static void work_a(void) { for (int i = 0; i < 100000; i++) total++; }
__attribute__((noipa)) static void work_b(void) { for (int i = 0; i < 100000; i++) total++; }
WEIR_HANDLER(a, void) {
  putchar('a');
  work_a();  // a
  weir_release_all();
  weir_reply(NULL, 0);
}
WEIR_HANDLER(b, void) {
  total = weir_stream()[1000];  // wait
  work_b();
  weir_release_all();
  weir_reply(NULL, 0);
}
WEIR_HANDLER(never, void) {
  total = 1;  // never
}
"""

COLLATZ = """
int unused(int n) {
  return n * 3;
}
static int step(int n) {
  if (n % 2 == 0)  // even
    return n / 2;
  return 3 * n + 1;
}
int main(int argc, char** argv) {
  int steps = 0;
  for (int n = 27; n != 1; n = step(n))
    steps++;
  if (argc > 5)
    steps = argv[1][0];
  return steps - 111;
}
"""


def records(text, kind):
    return [line.split(",") for line in re.findall(rf"^{kind}:(.*)", text, re.MULTILINE)]


def source_record(out, name):
    (record,) = [text for text in (out / "coverage.info").read_text().split("end_of_record") if f"/{name}\n" in text]
    return record


@pytest.fixture(scope="module")
def watched(weir_program, tmp_path_factory):
    """Two handlers that take turns on one CPU, run without and with the instruments."""
    weir = Weir(weir_program, tmp_path_factory.mktemp("my café"))
    command = ["run", build_system(weir, HANDLER), "--set", "host0.args=a,b+", "--out"]
    plain = weir(*command, "plain", out=weir.folder / "plain").ok()
    return plain, weir(*command, "out", "--profile", "--coverage", out=weir.folder / "out").ok()


def test_stacks_follow_calls_tail_calls_and_longjmp(weir):
    weir("exec", "--profile", "--out", "out", compile_as(weir, "bare32", "counted", COUNTED)).ok()
    stacks = {stack.split(";main;")[-1]: cycles for stack, cycles in folded(weir.folder / "out").items()}
    leaf = 1 + 2 * 10 + 1
    assert {stack: cycles for stack, cycles in stacks.items() if "middle" in stack or "leaf" in stack} == {
        "inlined;middle": 8,
        "inlined;middle;leaf": leaf,
        "inlined;middle;hop": 2 * 2,
        "inlined;middle;hop;leaf": 2 * leaf,
        "leaf": leaf,
    }
    assert max(stack.count(";") for stack in stacks) < 140
    table = (weir.folder / "out" / "profile.txt").read_text()
    assert re.search(rf"^ +8 +[\d.]+% +8 +0 +0 +0 +{8 + 4 + 3 * leaf}  middle$", table, re.MULTILINE)


# A kernel that runs two processes in turn, each of which has one page of its own at address 0.
TWO_PROCESSES = r"""
#include <stdint.h>
#include <stdlib.h>
#define WRITE(csr, value) __asm__ volatile("csrw " #csr ", %0" : : "r"(value))
#define PROCESS(name, turns) __attribute__((naked, aligned(4096))) void name(void) { \
  __asm__("li a0, " #turns "; 1: addi a0, a0, -1; bnez a0, 1b; ecall"); }
PROCESS(first, 10)
PROCESS(second, 20)
_Alignas(4096) uint32_t tables[2][2][1024];
int runs;

__attribute__((aligned(4), noreturn)) void run_next(void) {
  if (runs == 4) exit(0);
  uint32_t (*table)[1024] = tables[runs % 2];
  table[0][0] = (uintptr_t)table[1] >> 2 | 1;
  table[1][0] = (uintptr_t)(runs++ % 2 == 0 ? first : second) >> 2 | 0x5b;
  WRITE(satp, 1u << 31 | (uintptr_t)table >> 12);
  WRITE(mepc, 0);
  WRITE(mstatus, 0);
  __asm__ volatile("sfence.vma; mret" : : : "memory");
  __builtin_unreachable();
}

int main(void) {
  WRITE(pmpaddr0, -1);
  WRITE(pmpcfg0, 0x1f);
  WRITE(mtvec, run_next);
  run_next();
}
"""


def test_processes_with_different_code_at_one_address_are_told_apart(weir):
    image = compile_as(weir, "bare32", "kernel", TWO_PROCESSES, "-march=rv32imac_zicsr")
    weir("exec", "--profile", "--out", "out", image).ok()
    stacks = {stack.split(";", 1)[1]: cycles for stack, cycles in folded(weir.folder / "out").items()}
    assert (stacks["first"], stacks["second"]) == (2 * (1 + 2 * 10 + 1), 2 * (1 + 2 * 20 + 1))


def test_watching_changes_no_result(watched):
    plain, run = watched
    assert plain.result == run.result


def test_each_core_s_stacks_add_up_to_its_cycles(watched):
    _, run = watched
    totals = Counter()
    for stack, cycles in folded(run.out).items():
        totals[stack.split(";")[0]] += cycles
    cores = ("host0.cpu0", "switch0.cpu0")
    assert totals == {core: run.counters[f"{core}.cycles"] - run.counters[f"{core}.idle_cycles"] for core in cores}


def test_handlers_keep_their_stacks_when_the_kernel_switches(watched):
    stacks = folded(watched[1].out)
    assert any("switch_handler" in stack for stack in stacks)
    assert {stack for stack in stacks if "work_" in stack} == {"switch0.cpu0;a;work_a", "switch0.cpu0;b;work_b"}
    assert stacks["switch0.cpu0;a;work_a"] == pytest.approx(stacks["switch0.cpu0;b;work_b"], rel=0.01)


def test_a_stall_is_charged_to_its_line(weir, watched):
    run = weir("run", watched[1].out.with_name("system.yaml"), "--set", "host0.args=b+", "--profile").ok()
    row = re.search(rf"^(.*)  handler.c:{line_of(HANDLER, 'wait')} +b$", run.stderr, re.MULTILINE)[1].split()
    assert int(row[4]) > 2900 * 0.9  # the host's next send takes 5.8 us, at 500 MHz
    assert list(weir.folder.iterdir()) == []


def test_coverage_is_that_of_gcov(weir):
    weir("exec", "--coverage", "--out", "out", compile_as(weir, "bare64", "collatz", COLLATZ, "-O0")).ok()
    script = "gcc --coverage collatz.c -o collatz && ./collatz && gcov -t collatz.c"
    native = subprocess.check_output(script, shell=True, cwd=weir.folder, text=True).replace("#####", "0")
    theirs = {line: count for count, line in re.findall(r"^ *(\d+): *(\d+):", native, re.MULTILINE)}
    record = source_record(weir.folder / "out", "collatz.c")
    ours = dict(records(record, "DA"))
    assert len(theirs) == 13
    assert {line: ours[line] for line in theirs} == theirs
    assert {COLLATZ.splitlines()[int(line) - 1] for line in ours.keys() - theirs} == {"}"}
    assert records(record, "FNDA") == [["0", "unused"], ["111", "step"], ["1", "main"]]
    even = [count for line, _, _, count in records(record, "BRDA") if int(line) == line_of(COLLATZ, "even")]
    assert sorted(even) == ["41", "70"]


def test_genhtml_reads_the_coverage_of_optimised_handlers(watched):
    out = watched[1].out
    record = source_record(out, "handler.c")
    lines = {int(line): int(count) for line, count in records(record, "DA")}
    assert [lines[line_of(HANDLER, mark)] for mark in ("a", "wait", "never")] == [1, 1, 0]
    calls = {name: int(count) for count, name in records(record, "FNDA")}
    assert calls == {"work_a": 1, "work_b": 1, "a": 1, "b": 1, "never": 0}
    sources = [path for (path,) in records((out / "coverage.info").read_text(), "SF")]
    assert sources == [str(out.with_name(name)) for name in ("handler.c", "host.c")]
    done = subprocess.run(["genhtml", "--branch-coverage", "coverage.info"], cwd=out, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "Coverage: " + ", ".join(re.findall(r"\((\d+ of \d+ \w+)\)", done.stdout)) in watched[1].stderr


@pytest.mark.parametrize(
    "run",
    [
        "active_switch/grep",
        "active_switch/mpeg --set size=40KB",
        "active_switch/sort --set size=50KB --set sim.time_limit=200us",
        "active_nic/query",
        "active_nic/operator",
        "seastar/benchmark --set repeats=1",
        "device_cluster/web --set sim.time_limit=2ms",
    ],
)
def test_genhtml_accepts_the_coverage_of_shipped_systems(weir, run):
    assert weir("run", *run.split(), "--coverage", "--out", "out").code in (0, 5)
    command = ["genhtml", "--branch-coverage", "--quiet", "coverage.info"]
    done = subprocess.run(command, cwd=weir.folder / "out", capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_the_manual_s_commands_work(weir):
    root = Path(__file__).parents[2]
    script = "".join(re.findall(r"```sh\n(.*?)```", (root / "docs/profiling.md").read_text(), re.DOTALL))
    path = f"{weir.program.parent}:{os.environ['PATH']}"
    subprocess.run(["bash", "-ec", script], cwd=weir.folder, env={**os.environ, "PATH": path}, check=True)
    assert (weir.folder / "out/html/index.html").is_file()
