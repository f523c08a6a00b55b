"""Any timing model can stand in for another with one setting: times change, and outputs do not."""

import functools
import os
import re
import subprocess
from pathlib import Path

import pytest

DOCS = Path(__file__).parents[2] / "docs"

# The blocks that each kind of model can fill in the shipped systems.
BLOCKS = {
    "pipeline": "*.cpu.pipeline",
    "predictor": "*.cpu.pipeline.predictor",
    "cache": "*.cpu.?cache",
    "replacement": "*.cpu.?cache.replacement",
    "tlb": "*.cpu.tlb",
    "memory": "*.memory.timing",
    "crossbar": "*.crossbar",
    "arbiter": "*.crossbar.arbiter",
    "disk": "*.disk",
}
SORT = ("sort", {"size": "60 KB", "prefetch": True})
JOIN = ("join", {"r_size": "8 KiB", "s_size": "32 KiB"})  # Its file sets the sizes of caches.
TAR = ("tar", {"size": "60 KB"})  # It writes to the disks.
MD5 = ("md5", {"size": "20 KB", "cpus": 4})
REDUCE = ("reduce", {"hosts": 40, "kind": "all"})  # Enough that inputs contend in every order.
APPLICATIONS = {
    "disk": [TAR, JOIN],
    "memory": [MD5, JOIN],
    "crossbar": [SORT, REDUCE, TAR, MD5],
    "arbiter": [SORT, REDUCE],
}
# These must agree here, where caches have two ways and no disk seeks.
TWINS = {"replacement": ("pseudo_lru", "lru"), "disk": ("fixed_rate", "mechanical")}


def models_of(weir, kind):
    return re.findall(rf"^(\w+) \({kind}\):", weir("models", kind).ok().stdout, re.MULTILINE)


def outputs(run):
    files = {each.name: each.read_bytes() for each in run.out.iterdir() if each.suffix != ".json"}
    return files, run.stdout, run.metrics.get("matches"), run.result["images"]


def timing(run):
    """All that has a time or depends on one, under names that do not depend on the model."""
    return tuple(
        value for name, value in sorted(run.counters.items()) if re.fullmatch(r"\w+\.(cpu|port)\d+\.\w+", name)
    )


@pytest.mark.parametrize("kind", BLOCKS)
def test_each_model_gives_the_same_outputs_in_its_own_time(weir, kind):
    models = models_of(weir, kind)
    assert len(models) >= 2
    timings = {model: () for model in models}
    for name, params in APPLICATIONS.get(kind, [MD5, JOIN]):
        expected = outputs(weir.run(f"active_switch/{name}", **params).ok())
        for model in models:
            run = weir.run(f"active_switch/{name}", {f"{BLOCKS[kind]}.model": model}, **params).ok()
            assert outputs(run) == expected, f"{name} with {model}"
            timings[model] += timing(run)
    if kind in TWINS:
        one, other = TWINS[kind]
        assert timings.pop(one) == timings[other]
    assert len(set(timings.values())) == len(timings)


@pytest.mark.parametrize("mode", ["normal", "active"])
def test_no_switch_deadlocks_with_any_arbiter_and_the_least_room(weir, mode):
    name, params = SORT
    run = functools.partial(weir.run, f"active_switch/{name}", **params, mode=mode)
    expected = outputs(run().ok())
    for crossbar in models_of(weir, "crossbar"):
        for arbiter in models_of(weir, "arbiter"):
            settings = {"*.crossbar.model": crossbar, "*.crossbar.arbiter.model": arbiter, "link*.credits": 1}
            if crossbar in ("central_queue", "store_and_forward"):
                settings["*.crossbar.queue"] = 0
            assert outputs(run(settings).ok()) == expected, settings


@pytest.mark.parametrize("kind", ["pipeline", "predictor", "cache", "replacement", "memory"])
def test_the_engines_agree_under_each_model_of_a_core(weir, kind):
    name, params = MD5
    for model in models_of(weir, kind):
        first, second = (
            weir.run(f"active_switch/{name}", {f"{BLOCKS[kind]}.model": model, "sim.engine": engine}, **params).ok()
            for engine in ("interpreter", "translator")
        )
        assert first.counters == second.counters, model


def test_a_model_is_chosen_for_one_instance(weir):
    name, params = MD5
    counters = weir.run(f"active_switch/{name}", {"switch0.cpu1.pipeline.model": "dual_issue"}, **params).ok().counters
    per_cycle = [counters[f"switch0.cpu{i}.instructions"] / counters[f"switch0.cpu{i}.busy_cycles"] for i in range(4)]
    assert [each > 1 for each in per_cycle] == [False, True, False, False]


def test_random_replacement_follows_the_seed_of_the_run(weir):
    name, params = MD5
    settings = {"input": weir.write("input", bytes(20000)), "*.cpu.?cache.replacement.model": "random"}
    first, again, other = (
        timing(weir.run(f"active_switch/{name}", settings | {"sim.seed": seed}, **params).ok()) for seed in (1, 1, 2)
    )
    assert first == again != other


def test_one_setting_replaces_a_model_whose_parameters_a_file_spells_out(weir):
    resolved = weir.write("resolved.yaml", weir("validate", "active_switch/md5").ok().stdout)
    for kind, block in BLOCKS.items():
        for model in models_of(weir, kind):
            weir("validate", resolved, "--set", f"{block}.model={model}").ok()


def test_a_name_that_kinds_share_describes_each_and_a_kind_narrows_it(weir):
    def headings(*arguments):
        return set(re.findall(r"^\w+ \(\w+\)", weir("models", *arguments).ok().stdout, re.MULTILINE))

    assert headings("ideal") >= {"ideal (cache)", "ideal (crossbar)"}
    assert headings("none") >= {"none (cache)", "none (tlb)"}
    assert headings("fifo", "--set", "entries=8") >= {"fifo (replacement)", "fifo (tlb)"}
    assert headings("crossbar/ideal") == {"ideal (crossbar)"}


def test_the_examples_run_and_the_page_names_every_model(weir):
    page = (DOCS / "swapping.md").read_text()
    (commands,), (system,) = (re.findall(rf"```{each}\n(.*?)```", page, re.DOTALL) for each in ("sh", "yaml"))
    path = f"{weir.program.parent}:{os.environ['PATH']}"
    subprocess.run(["bash", "-ec", commands], cwd=weir.folder, env=os.environ | {"PATH": path}, check=True)
    assert weir.run(weir.write("regions.yaml", system)).ok().counters["switch0.memory.timing.region0.read_bytes"] > 0
    for kind in BLOCKS.keys() - {"tlb"}:
        (row,) = re.findall(rf"^\| `{kind}` \|.*\|(.*)\|$", page, re.MULTILINE)
        assert set(re.findall(r"\w+", row)) == set(models_of(weir, kind))


def test_the_model_reference_is_up_to_date(weir):
    is_current = (DOCS / "models.md").read_text(encoding="utf-8") == weir("models", "--markdown").ok().stdout
    assert is_current, "docs/models.md is stale: run `toolchain/revalidate models`"


CHASE = """#include <stdio.h>
enum { NODES = 1 << 15, STEP = 12345 };
static _Alignas(64) struct node { long value; struct node* next; long rest[6]; } nodes[NODES];
static struct node* volatile at = nodes;
static long cycle(void) { long now; __asm__ volatile("rdcycle %0" : "=r"(now) : : "memory"); return now; }
int main(void) {
  for (long i = 0; i < NODES; ++i) nodes[i].next = &nodes[(i * 5 + STEP) % NODES];
  long sum = 0, start = cycle();
  for (long i = 0; i < NODES; ++i) sum += at->value, at = at->next;
  const long chased = cycle() - start;
  start = cycle();
  for (long i = 0; i < NODES; ++i) sum += nodes[i * STEP % NODES].value;
  printf("%ld %ld", chased / NODES, (cycle() - start) / NODES);
  return sum;
}"""


def test_the_wide_core_overlaps_misses_unless_a_pointer_leads_from_one_to_the_next(weir):
    weir("cc", "--target=bare64", weir.write("chase.c", CHASE), "-o", "chase.elf").ok()
    settings = {"cpu.pipeline.model": "out_of_order", "cpu.l2.model": "none", "cpu.tlb.model": "none"}
    settings |= {"memory.timing.model": "fixed", "memory.timing.latency": "100ns"}
    words = [word for key, value in settings.items() for word in ("--set", f"{key}={value}")]
    chased, scattered = map(int, weir("exec", "--timing", "host", *words, "chase.elf").ok().stdout.split())
    # A miss takes 200 cycles, and four can be in flight.
    assert 195 <= chased <= 210
    assert 45 <= scattered <= 60
