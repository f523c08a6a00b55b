"""The profile, GDB, coverage, traces and the checker know a Linux host's kernel, modules, processes and handlers."""

import bisect
import re
import shlex
import shutil
import subprocess
from pathlib import Path

from support.debugger import Debugged, printed
from support.packets import HANDLER_PRELUDE
from support.profiles import folded
from support.projects import build_project, must
from support.simulator import assert_same
from support.user_project import compile_as, line_of

ROOT = Path(__file__).parents[2]

# Between its spells of work it sleeps, and moves to the other core.
WORKER = """
#define _GNU_SOURCE
#include <sched.h>
#include <unistd.h>
__attribute__((noipa)) void WORK(void) {
  for (volatile int i = 0; i < 2048 * SPELL; i++) continue;  // loop
}
__attribute__((noipa)) void take_turn(int core) {
  cpu_set_t cores = {{1 << core}};
  sched_setaffinity(0, sizeof cores, &cores);
  usleep(100);
  WORK();
  getppid();
}
int main(void) {
  for (int turn = 0; turn < 20; turn++) take_turn(turn % 2);
}
"""

MISTAKES = """
#include <stdlib.h>
static volatile uint32_t count;
WEIR_HANDLER(fill, const uint32_t* length) {
  volatile char* block = malloc(8);  // allocate
  for (uint32_t i = 0; i < *length; i++) block[i] = 1;  // overflow
  free((void*)block);
  weir_reply(length, sizeof *length);
}
WEIR_HANDLER(tally, const uint32_t* amount) {
  count += *amount;  // race
}
WEIR_HANDLER(pick, const uint32_t* index) {
  volatile char array[8] = {0};
  array[*index] = 1;  // local
  weir_reply(index, sizeof *index);
}
"""

# It has two invocations under way at once.
RACER = """
#include <unistd.h>
#include <weir/linux.h>
int main(void) {
  struct weir_call call = {.placement = WEIR_ON_CPU};
  uint32_t word = 1;
  weir_find_handler(&call.handler, weir_self(), "tally");
  for (call.cpu = 0; call.cpu < 2; call.cpu++) weir_invoke(&call, &word, sizeof word);
  usleep(1000);
}
"""


def add_file(linux, target, name, source, *flags):
    return Path(shutil.copy(compile_as(linux.weir, target, name, source, *flags), linux.files / name))


def symbols_of(image):
    listing = subprocess.run(["riscv64-linux-gnu-nm", image], capture_output=True, text=True, check=True).stdout
    return {(words[0], words[2]) for words in map(str.split, listing.splitlines()) if len(words) == 3}


def debug(linux, script, *settings, system="linux/host"):
    sets = [f"script={linux.weir.write('script.sh', script)}", f"files={linux.files}", "timing=none", *settings]
    return Debugged(linux.weir, "run", system, *(f"--set={setting}" for setting in sets))


def stops(output):
    """What GDB printed from each stop at a breakpoint up to the next."""
    return re.split(r"^Thread .* hit (?:Temporary b|B)reakpoint [\d.]+, ", output, flags=re.MULTILINE)[1:]


def frames(text):
    return re.findall(r"^#\d+ +(?:0x\w+ in )?(\w+) \(", text, re.MULTILINE)


def test_the_profile_covers_kernel_driver_processes_and_handlers(linux):
    short = add_file(linux, "linux", "short", WORKER, "-DWORK=work_a", "-DSPELL=2")
    long = add_file(linux, "linux", "long", WORKER, "-DWORK=work_b", "-DSPELL=6")
    (address,) = [address for address, name in symbols_of(short) if name == "work_a"]
    assert (address, "work_b") in symbols_of(long)
    script = "./short & ./long; wait; nic-md5sum short; gzip <short >/dev/null; arping -c 1 -w 1 10.0.0.9; true"
    run = linux.run(script, options=["--profile"], cpus=2).ok()
    assert_same(run, linux.run(script, cpus=2))

    stacks = folded(run.out)
    for core in ("host0.cpu0", "host0.cpu1", "host0.nic.cpu0"):
        cycles = sum(count for stack, count in stacks.items() if stack.startswith(core + ";"))
        assert cycles == run.counters[f"{core}.cycles"] - run.counters[f"{core}.idle_cycles"]

    def through(function):
        found = {stack.split(f";{function}")[0] for stack in stacks if function in stack.split(";")}
        assert found, function
        return found

    for program, work in (("short", "work_a"), ("long", "work_b")):
        callers = f"({program});_start;__libc_start_main;__libc_start_call_main;main;take_turn"
        assert through(work) == {f"host0.cpu0;{callers}", f"host0.cpu1;{callers}"}
    spent = [sum(count for stack, count in stacks.items() if stack.endswith(work)) for work in ("work_a", "work_b")]
    assert 2.99 < spent[1] / spent[0] < 3.01

    # This runs just after a switch, and here on another core than the one on which the system call began.
    moved = [stack for stack in stacks if re.search(r"\(long\).*;finish_task_switch[^;]*$", stack)]
    assert any(";__riscv_sys_sched_setaffinity;" in stack for stack in moved)
    assert all(re.match(r"host0.cpu.;\(long\);(handle_exception|ret_from_\w+);", stack) for stack in moved)
    assert all(stack.endswith("dev_hard_start_xmit") for stack in through("weir_send_frame"))
    assert all(";do_init_module;" in stack for stack in through("weir_probe"))
    assert any(stack.endswith(";(gzip);[busybox]") for stack in stacks)
    assert any(stack.endswith(";[OpenSBI]") for stack in stacks)
    assert through("hash_blocks") >= {"host0.nic.cpu0;md5_chain;md5_feed"}
    assert not any("[unknown]" in stack for stack in stacks)

    table = (run.out / "profile.txt").read_text()
    assert re.search(rf" long\.c:{line_of(WORKER, 'loop')} +work_b\n", table)
    source = (ROOT / "firmware/linux/driver/net.c").read_text().splitlines()
    lines = [source[int(number) - 1] for number in re.findall(r" net\.c:(\d+) +weir_send_frame\n", table)]
    assert any("dma_map_single" in line for line in lines)


def test_gdb_stops_in_kernel_driver_firmware_and_handler(linux):
    script = "cat /proc/kallsyms >/out/kallsyms; arping -c 1 -w 1 10.0.0.9; printf abc >f; nic-md5sum f"
    with debug(linux, script, "cpus=2", "timing=host") as debugged:
        kernel = symbols_of(shlex.split(debugged.command)[1])
        session = re.findall(r"^\(gdb\) (.*?)(?: +#.*)?$", (ROOT / "docs/linux-driver.md").read_text(), re.MULTILINE)
        output = debugged.gdb(f"directory {ROOT}", *session, "continue")
        run = debugged.finish().ok()
    assert not Path(shlex.split(debugged.command)[1]).exists()
    assert_same(run, linux.run(script, cpus=2, timing="host"))

    in_probe, in_kernel, in_driver, in_firmware, in_handler = stops(output)
    assert "static int weir_probe(" in in_probe or "&platform->dev" in in_probe
    assert "in packet_sendmsg ()" in in_kernel
    assert re.match(r"weir_send_frame \(skb=0xffff\w+, net=0xffff\w+\) at \S*net\.c:\d+", in_driver), output
    assert frames(in_driver)[:2] == ["weir_send_frame", "dev_hard_start_xmit"]
    assert {"packet_sendmsg", "do_trap_ecall_u"} < set(frames(in_driver))
    assert re.match(r"post_send \(send=0x\w+\) at \S*send\.c:\d+", in_firmware)
    assert frames(in_handler)[:2] == ["md5_feed", "md5_chain"] and "count=3" in in_handler
    # An ARP request has 42 bytes, which the driver pads to Ethernet's least.
    assert printed(output) == ["42", "60"]

    own = [line.split() for line in (run.out / "kallsyms").read_text().splitlines()]
    assert kernel == {(words[0], words[2]) for words in own if len(words) == 3 and words[0] >= "ffffffff8"}


def test_gdb_follows_a_driver_of_one_s_own_from_its_probe_to_its_oops(linux):
    project = linux.weir.folder / "mine"
    linux.weir("new", "--driver", project).ok()
    padding = "  if (eth_skb_pad(skb) != 0) {\n"
    source = (project / "net.c").read_text().replace(padding, f"  *(volatile int*)16 = skb->len;  // oops\n{padding}")
    (project / "net.c").write_text(source)
    build_project(project)
    # Debian's module takes the place of the driver's start-up code.
    modules = f"modules={project}/build/weir.ko,{linux.cache}/modules/drivers/net/dummy.ko.xz"
    with debug(linux, "arping -c 1 10.0.0.9", modules) as debugged:
        output = debugged.gdb(
            *("break weir_probe", "break dummy_init_module", "continue", "backtrace", "print platform->name"),
            *("continue", "backtrace", "continue", "backtrace", "print skb->dev->name", "continue"),
        )
        run = debugged.finish()
    in_probe, rest = stops(output)
    assert f"at {project}/adapter.c:" in in_probe and frames(in_probe)[:2] == ["weir_probe", "platform_probe"]
    in_other_module, at_oops = rest.split("SIGSEGV")
    assert frames(in_other_module)[:2] in (["dummy_init_module", "do_one_initcall"], ["init_module", "do_one_initcall"])
    assert frames(at_oops)[:2] == ["weir_send_frame", "dev_hard_start_xmit"]
    assert f"net.c:{line_of(source, 'oops')}\n" in at_oops and printed(at_oops)[0].startswith('"eth0')
    assert run.result["status"] == "fault"


def test_gdb_steps_and_watches_in_a_process_and_stops_at_a_panic(linux):
    program = add_file(
        linux, "linux", "worker", WORKER, "-DWORK=work", "-DSPELL=1", "-O0", "-Wl,-Ttext-segment=0x4000000"
    )
    settings = ("hosts=1", "handlers=weir:images/md5_handler.elf")
    with debug(linux, "./worker; echo c >/proc/sysrq-trigger", *settings, system="linux/net") as debugged:
        assert re.search(r"host0\.cpu0 .* switch0\.cpu0 .* host0\.nic\.cpu0 ", debugged.greeting)
        output = debugged.gdb(
            *(f"add-symbol-file {program}", "break work", "continue", "backtrace 3", "delete", "finish", "next"),
            *("up", "watch -location turn", "continue", "delete", "continue", "backtrace", "continue"),
        )
        debugged.finish()
    assert frames(stops(output)[0])[:3] == ["work", "take_turn", "main"]
    assert "getppid();" in output and "Old value = 0\nNew value = 1\n" in output
    at_panic = output.split("SIGABRT")[1]
    assert frames(at_panic)[:2] == ["panic", "sysrq_handle_crash"] and "ksys_write" in frames(at_panic)


def test_handlers_that_a_process_loads_are_checked_covered_and_traced(linux):
    linux.bring("requests")
    source = HANDLER_PRELUDE + MISTAKES
    add_file(linux, "handler", "image", source)
    add_file(linux, "linux", "racer", RACER)

    def place(mark):
        return f"image.c:{line_of(source, mark)}"

    clean = linux.run("weir load image; ./requests call host0 fill 8", options=["--check", "--coverage", "--trace"])
    assert_same(clean.ok(), linux.run("weir load image; ./requests call host0 fill 8"))
    records = {
        Path(re.search(r"^SF:(.*)", record, re.MULTILINE)[1]).name: record
        for record in (clean.out / "coverage.info").read_text().split("end_of_record")[:-1]
    }
    assert "FNDA:1,fill\n" in records["image.c"] and f"DA:{line_of(source, 'race')},0\n" in records["image.c"]
    assert "FNDA:1,weir_probe\n" in records["adapter.c"] and "FNDA:0,weir_remove\n" in records["adapter.c"]
    (trace,) = clean.out.glob("trace*")
    assert b"fill" in trace.read_bytes()

    overflow = linux.run("weir load image; ./requests call host0 fill 9", options=["--check"])
    assert overflow.result["status"] == "fault" and "a block of 8 bytes" in overflow.stderr
    assert place("overflow") in overflow.stderr and place("allocate") in overflow.stderr

    race = linux.run("weir load image; ./racer", options=["--check"])
    assert re.search(rf"data race: \w+ count +tally +{place('race')}", race.stderr), race.stderr

    add_file(linux, "handler", "image", source, "-fsanitize=address")
    script = "weir load image; ./requests call host0 pick 7; ./requests call host0 pick 8"
    overrun = linux.run(script, options=["--check"])
    assert (overrun.stdout, overrun.result["status"]) == ("7\n", "fault") and place("local") in overrun.stderr
    assert "so it needs --check" in linux.run(script).stderr


def test_the_instruction_trace_names_the_functions_of_a_flat_kernel_and_of_a_vmlinux(linux):
    listing = linux.run("cat /proc/kallsyms").ok().stdout
    symbols = sorted((int(words[0], 16), words[2]) for words in map(str.split, listing.splitlines()))

    def traced(**params):
        window = ["--trace-instructions", "host0.cpu0", "--trace-from", "19.98ms"]
        run = linux.run("", settings={"sim.time_limit": "20ms"}, options=window, **params)
        lines = [line.split() for line in (run.out / "instructions.txt").read_text().splitlines()]
        return {(int(words[2], 16), words[-1]) for words in lines if words[2].startswith("ffff")}

    places = traced()
    assert len({name for _, name in places}) > 1
    for pc, name in places:
        start = symbols[bisect.bisect(symbols, (pc + 1, "")) - 1][0]
        assert symbols[bisect.bisect_left(symbols, (start, name))] == (start, name)

    linux.weir.write("image.S", f'all_of_it: .incbin "{linux.cache}/Image"')
    link = ["-nostdlib", "-Wl,-N,-Ttext=0xffffffff80000000,--entry=0", "-march=rv64gc", "-mabi=lp64d"]
    must("riscv64-unknown-elf-gcc", *link, "image.S", "-o", "vmlinux", cwd=linux.weir.folder)
    assert {name for _, name in traced(kernel="vmlinux")} == {"all_of_it"}
