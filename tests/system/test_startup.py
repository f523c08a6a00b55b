"""Constructors and start-up hooks, and handlers on RV64 cores."""

import hashlib
import json
from pathlib import Path

import pytest
from support.simulator import run_exactly
from support.user_project import compile_as, line_of

HANDLERS = Path(__file__).parents[2] / "handlers"

# Each kind of node: its system, the name of the node, and the key of its handlers' settings.
PLACES = {
    "switch": (
        "nodes: {host0: {model: host}, switch0: {model: active_switch}}\nlinks: [[host0, switch0]]",
        "switch0",
        "switch0",
    ),
    "nic": (
        "nodes: {host0: {model: nic_host}, switch0: {model: switch}}\nlinks: [[host0, switch0]]",
        "host0",
        "host0.nic",
    ),
    "controller": (
        "extend: device_cluster/parts/fabric\nparams: {fabric: pci, cpus: 1}\n"
        "nodes: {storage0: {model: active_disk_controller}}\nlinks: [[storage0, fabric0]]",
        "storage0",
        "storage0.active",
    ),
}

# Invokes handler 1 without waiting for the node to boot, and prints the two messages that it expects.
EAGER_HOST = """
#include <stdio.h>
#include <weir/host.h>
int main(int argc, char** argv) {
  struct weir_call call = {.handler = {weir_node_named(argv[argc - 1]), 1, 1}, .placement = WEIR_ON_CPU, .cpu = 1};
  weir_invoke(&call, NULL, 0);
  for (int queue = 0; queue < 2; queue++) {
    char text[64] = "";
    weir_receive(WEIR_ANY_NODE, queue, text, sizeof text - 1);
    puts(text);
  }
}
"""

FIRST = """
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <weir/handler.h>
static char* order;
WEIR_STARTUP(greet) {
  for (volatile int i = 0; i < 20000; i++) continue;
  strcat(order, " hook");
  printf("first on CPU %u\\n", (unsigned)weir_cpu());
  weir_send(0, 1, "hello", 5);
}
__attribute__((constructor)) static void plain(void) { strcat(order, " plain"); }
__attribute__((constructor(200))) static void late(void) { strcat(order, " 200"); }
__attribute__((constructor(101))) static void early(void) { order = strcpy(malloc(64), "101"); }
__attribute__((destructor)) static void never(void) { abort(); }
WEIR_HANDLER(tell, void) {
  sprintf(order + strlen(order), " %u %zu", (unsigned)*(uint32_t*)weir_scratchpad(), 8 * sizeof(void*));
  weir_reply(order, strlen(order));
}
"""

SECOND = """
#include <stdio.h>
#include <weir/handler.h>
WEIR_STARTUP(count) {
  puts("second");
  ++*(uint32_t*)weir_scratchpad();
}
"""


def system_for(weir, place, bits, *sources):
    text, node, key = PLACES[place]
    images = [compile_as(weir, "handler", f"image{n}", each, f"-march=rv{bits}imac") for n, each in enumerate(sources)]
    settings = {
        "host0.program": compile_as(weir, "host", "host", EAGER_HOST),
        "host0.args": [node],
        f"{key}.handlers": images,
        f"{key}.cpus": 2,
        f"{key}.cpu.isa": f"rv{bits}imac_zawrs",
    }
    system = weir.write("system.yaml", f"{text}\nset: {json.dumps(settings, default=str)}")
    return lambda more=None: weir.run(system, more)


@pytest.mark.parametrize("bits", [32, 64])
@pytest.mark.parametrize("place", PLACES)
def test_start_up_code_runs_once_in_order_and_before_any_handler(weir, place, bits):
    run = run_exactly(system_for(weir, place, bits, FIRST, SECOND)).ok()
    assert run.stdout.splitlines()[:4] == ["first on CPU 0", "second", f"101 200 plain hook 1 {bits}", "hello"]
    assert run.total(".weir_startup0.invocations") == 4
    assert run.total(".weir_startup0.cycles") > 20000


def test_start_up_code_runs_on_the_verilog_blocks(weir):
    blocks = {f"switch0.{block}.model": "rtl" for block in ("dispatch", "atb", "administrator")}
    assert "101 200 plain hook 1 32" in system_for(weir, "switch", 32, FIRST, SECOND)(blocks).ok().stdout


def test_only_a_budget_that_names_the_start_up_code_applies_to_it(weir):
    system_for(weir, "switch", 32, FIRST)
    for name, code in (("*", 0), ("weir_startup*", 1)):
        case = {"system": "system.yaml", "budgets": {name: {"cycles": 15000}}}
        assert weir("test", weir.write("suite.yaml", json.dumps({"cases": {"one": case}}))).code == code


def test_a_handlers_cycle_limit_spares_the_start_up_code(weir):
    system_for(weir, "switch", 32, FIRST)({"switch0.check.cycle_limit": 15000}).ok()


@pytest.mark.parametrize(
    ("bits", "mistake", "report"),
    [
        (32, "*(volatile int*)0x80000000 = 1;", "tval 0x80000000"),
        (64, "*(volatile int*)0x80000000 = 1;", "tval 0x80000000"),
        (64, "*(volatile int*)0x1280000000 = 1;", "tval 0x1280000000"),
        (32, "for (;;) continue;", "endless loop"),
        (64, "volatile char large[20000]; large[0] = 1; weir_send(0, 1, (char*)large, 1);", "stack overflow"),
    ],
)
def test_start_up_code_is_checked_like_a_handler(weir, bits, mistake, report):
    source = f"#include <weir/handler.h>\nWEIR_STARTUP(prepare) {{ {mistake} }}  // here\nWEIR_HANDLER(run, void) {{}}"
    run = system_for(weir, "switch", bits, source)({"switch0.check.progress_limit": 100000})
    assert run.code == 3
    for words in (report, "the start-up code of image0.elf", f"image0.c:{line_of(source, 'here')}"):
        assert words in run.stderr


@pytest.mark.parametrize(("image", "core"), [(32, 64), (64, 32)])
def test_an_image_of_the_wrong_width_is_refused_with_advice(weir, image, core):
    run = system_for(weir, "switch", image, SECOND)({"switch0.cpu.isa": f"rv{core}imac_zawrs"})
    assert run.code == 2
    assert f"is RV{core}; rebuild it with `weir cc --target handler -march=rv{core}imac`" in run.stderr


@pytest.mark.parametrize(
    ("system", "key", "one_chain"),
    [("active_switch/md5", "switch0", {}), ("active_nic/md5", "host0.nic", {"cores": 1})],
)
def test_md5_runs_on_rv64_cores(weir, system, key, one_chain):
    sources = [path for path in (HANDLERS / "md5").glob("*.c") if path.name not in ("host.c", "linux.c")]
    weir("cc", "--target", "handler", "-march=rv64gc", f"-I{HANDLERS}", *sources, "-o", "md5.elf").ok()
    data = weir.write("input", bytes(range(251)) * 200)
    settings = {f"{key}.handlers": "md5.elf", f"{key}.cpu.isa": "rv64gc_zawrs"}
    run = weir.run(system, settings, input=data, **one_chain).ok()
    assert hashlib.md5(data.read_bytes()).hexdigest() in (run.out / "digest.txt").read_text()
