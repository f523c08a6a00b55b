"""--check on races: between invocations, between harts, and between threads."""

import re

import pytest
from support.mistakes import assert_clean, findings_of, marked


@pytest.fixture
def feed(mistakes):
    """Sends a handler of races_handler.c packets whose first bytes count up. By default they are far apart."""

    def run(handler, cpus=4, rate="10 Mb/s", settings=None, check=True, compiler="-fno-ipa-icf"):
        fixed = {
            "image": mistakes.build("races_handler.c", "handler", compiler),
            "handler": handler,
            "source0.messages": ",".join(f"hex:{index:02x}{'ee' * 40}" for index in range(100)),
            "source0.rate": rate,
            "switch0.cpus": cpus,
        }
        return mistakes.call("run", "parts/bench", settings={**fixed, **(settings or {})}, check=check)

    return run


def assert_race(run, source, later, earlier=None, place=""):
    first, second, *_ = findings_of(run)
    assert "data race" in first
    assert place in first
    assert "earlier" in second
    shown = sorted(line.split()[-1] for line in (first, second))
    assert shown == sorted([marked(source, later), marked(source, earlier or later)]), run.stderr


@pytest.mark.parametrize(
    ("handler", "place"),
    [
        ("between_counters", "count"),
        ("two_locks", "count"),
        ("not_released", "offset 0 of a block of 4 bytes"),
        ("not_acquired", "offset 0 of a block of 4 bytes"),
        ("copy", "latest"),
        ("plain_scratchpad", "offset 0 of the scratchpad"),
    ],
)
def test_a_race_is_found_even_if_the_runs_never_overlap(feed, handler, place):
    assert_race(feed(handler), "races_handler.c", handler, place=place)


@pytest.mark.parametrize("rate", ["10 Mb/s", "100 Gb/s"])
def test_a_plain_count_is_a_race_on_two_cpus_but_not_on_one(feed, rate):
    assert "data race" in findings_of(feed("plain_count", 2, rate))[0]
    assert_clean(lambda check: feed("plain_count", 1, rate, check=check))


def test_a_wait_to_send_is_no_preemption(feed):
    run = feed("plain_count", 1, "100 Gb/s", {"link1.bandwidth": "10 Mb/s", "link1.credits": 1}).ok()
    assert run.total(".resumptions") > 0


def test_a_handler_that_is_preempted_races_even_on_one_cpu(feed):
    assert_race(feed("slow", 1, "1 Gb/s"), "races_handler.c", "slow")
    feed("slow", 1, "1 Gb/s", {"switch0.slice": "1 s"}).ok()


CORRECT = ["atomic", "for_each_cpu", "own_bytes", "wide_atomic", "one_lock", "compare_and_swap", "published"]
CORRECT += ["fenced_flag", "relaxed_flag", "atomic_scratchpad", "yielding_lock", "before_timer"]


@pytest.mark.parametrize("handler", CORRECT)
def test_correct_handlers_are_clean_at_any_rate(feed, handler):
    feed(handler).ok()
    assert_clean(lambda check: feed(handler, rate="100 Gb/s", check=check))


def test_clangs_atomics_are_understood_too(feed):
    for handler in CORRECT:
        feed(handler, rate="100 Gb/s", compiler="--clang").ok()
    for handler in "between_counters", "not_acquired", "not_released":
        assert "data race" in findings_of(feed(handler, compiler="--clang"))[0]


def test_what_an_earlier_run_left_in_the_send_buffer_is_not_written(feed):
    first, packet = findings_of(feed("send_buffer", 1))
    assert "sent 16 bytes, of which 1 at offset 15 was never written" in first
    assert first.endswith(marked("races_handler.c", "send_buffer"))
    assert "packet 3 came from source0" in packet


def test_a_timer_follows_only_what_came_before_its_start(feed):
    assert_race(feed("after_timer"), "races_handler.c", "tick", "after_timer")


def test_dispatch_by_flow_orders_each_flow_and_no_more(mistakes):
    def run(handler, dispatch):
        image = mistakes.build("races_handler.c", "handler")
        settings = {"image": image, "handler": handler, "source0.flows": 8, "source0.message_count": 300}
        return mistakes.call(
            "run", "parts/bench", settings={**settings, "switch0.cpus": 3, "switch0.dispatch_by": dispatch}
        )

    run("for_each_flow", "flow").ok()
    assert_race(run("for_each_flow", "load"), "races_handler.c", "for_each_flow")
    assert_race(run("between_counters", "flow"), "races_handler.c", "between_counters")


def test_payload_handlers_lie_between_the_header_and_the_completion(mistakes, weir):
    def run(payload, check=True):
        system = f"""
nodes:
  host0: {{model: host, program: "{mistakes.build("races_host.c", "host")}", args: [long]}}
  switch0:
    model: active_switch
    cpus: 4
    handlers: ["{mistakes.build("races_handler.c", "handler")}"]
    rules: [{{header: begin, handler: {payload}, completion: complete}}]
  sink0: {{model: traffic_sink}}
links: [[host0, switch0], [sink0, switch0]]
"""
        return mistakes.call("run", weir.write("system.yaml", system), check=check)

    assert_clean(lambda check: run("own_part", check))
    assert_race(run("same_part"), "races_handler.c", "same_part")


@pytest.fixture
def invoke(mistakes, weir):
    def run(trial, host="host", check=True):
        image = mistakes.build("races_handler.c", "handler")
        system = f"""
nodes:
  host0: {{model: {host}, program: "{mistakes.build("races_host.c", "host")}", args: [{trial}]}}
  switch0: {{model: active_switch, cpus: 3, handlers: ["{image}"]}}
  switch1: {{model: active_switch, cpus: 3, handlers: ["{image}"]}}
links: [[host0, switch0], [switch0, switch1]]
"""
        return mistakes.call("run", weir.write("system.yaml", system), check=check)

    return run


@pytest.mark.parametrize("host", ["host", "nic_host"])
@pytest.mark.parametrize("trial", ["awaited", "one_cpu", "bounce", "in_turns"])
def test_messages_and_turns_order_invocations(invoke, trial, host):
    assert_clean(lambda check: invoke(trial, host, check))


@pytest.mark.parametrize("trial", ["answer", "late_answer", "out_of_turn"])
def test_they_order_only_what_came_before_them(invoke, trial):
    assert_race(invoke(trial), "races_handler.c", trial)


@pytest.mark.parametrize("timing", ["none", "host"])
def test_harts_race_unless_one_tells_the_other(mistakes, timing):
    def run(how, check=True):
        image = mistakes.build("races_harts.c", "bare64", "-nostartfiles", f"-DHOW={how}")
        return mistakes.call("exec", "--timing", timing, image, settings={"cpus": 2}, check=check)

    assert_race(run("NOT_AT_ALL"), "races_harts.c", "reads", "fills", "word")
    assert_clean(lambda check: run("FLAG", check))
    assert_clean(lambda check: run("INTERRUPT", check))


@pytest.fixture(params=[1, 4], ids=["one core", "four cores"])
def threads(mistakes, request):
    def run(trial, check=True, flags=()):
        image = mistakes.build("races_process.c", "process", "-fopenmp", *flags)
        return mistakes.call("exec", image, trial, settings={"cpus": request.param}, check=check)

    return run


def test_threads_that_use_locks_barriers_and_openmp_are_clean(threads):
    assert_clean(lambda check: threads("none", check))


def test_races_of_threads_are_found(threads):
    run = threads("unlocked")
    assert_race(run, "races_process.c", "unlocked", place="count")
    assert re.search(r"thread 2 of rank 0 read count.*\n.*thread 1 of rank 0 wrote it", run.stderr)
    assert_race(threads("write_under_read_lock"), "races_process.c", "write_under_read_lock")
    assert_race(threads("no_wait"), "races_process.c", "no_wait reads", "no_wait writes", "of cells")


def test_a_thread_that_has_ended_holds_no_blocks(threads):
    (finding,) = findings_of(threads("lost_in_thread"))
    assert "40 bytes in 4 blocks" in finding
    assert finding.endswith(marked("races_process.c", "lost_in_thread"))


def test_a_program_without_source_lines_is_told_that_races_were_not_looked_for(threads):
    assert "build it with -g" in threads("unlocked", flags=["-g0"]).ok().stderr
