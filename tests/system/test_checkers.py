"""The checkers and the handlers' figures, through guests/faulty_handler.c."""

import pytest


@pytest.fixture
def call(weir, trials, guests):
    """Runs a handler with its number, on a stream of these bytes."""

    def run(args, data=b"abcdefg", settings=None):
        fixed = {"host0.args": f"call,{args}", "switch0.handlers": guests / "faulty_handler.elf"}
        return weir.run(trials, {**fixed, **(settings or {})}, input=weir.write("data", data))

    return run


def assert_finding(run, *words):
    assert (run.code, run.result["status"]) == (3, "fault"), run.stderr
    for word in words:
        assert word in run.result["report"]


def figures(run, handler):
    prefix = f"switch0.handler.{handler}."
    return {key.removeprefix(prefix): value for key, value in run.counters.items() if key.startswith(prefix)}


MISTAKES = [
    ("send_released", "use_after_release", "use after release: sent offset 0"),
    ("write_released", "use_after_release", "use after release: wrote offset 0"),
    ("message_byte,4", "bounds", "read offset 4, outside a message of 4 bytes"),
    ("write_message,4", "bounds", "wrote offset 4, outside a message of 4 bytes"),
    ("send_message,5", "bounds", "sent offset 4, outside a message of 4 bytes"),
    ("stream_byte,7", "bounds", "read offset 7, outside a stream of 7 bytes"),
    ("stream_byte,-1", "bounds", "read offset -1, outside a stream of 7 bytes"),
    ("stream_word,4", "bounds", "read offset 7, outside a stream of 7 bytes"),
    ("stream_word,5", "bounds", "read offset 7, outside a stream of 7 bytes"),
    ("copy_stream,8", "bounds", "read offset 7, outside a stream of 7 bytes"),
    ("measure_string", "bounds", "end of a string at offset 7, outside a stream of 7 bytes"),
    ("never_release", "leaks", "buffer leak: never_release returned with only 0 of its stream's 7 bytes released"),
]


@pytest.mark.parametrize(("args", "checker", "finding"), MISTAKES, ids=[mistake[0] for mistake in MISTAKES])
def test_a_mistake_is_a_finding_unless_its_checker_is_off(call, args, checker, finding):
    assert_finding(call(args), "switch0.cpu0", finding, args.partition(",")[0])
    call(args, settings={f"switch0.check.{checker}": False}).ok()


@pytest.mark.parametrize(
    ("args", "data", "reply"),
    [
        ("stream_byte,6", b"abcdefg", ord("g")),
        ("stream_word,3", b"abcdefg", int.from_bytes(b"defg", "little")),
        ("copy_stream,7", b"abcdefg", ord("a")),
        ("measure_string", b"abcde\0", 5),
        ("stream_byte,0", bytes(50_000), 0),
        ("large_frame,16000", b"a", 0),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_correct_handler_may_go_to_the_edge(call, args, data, reply):
    assert call(args, data).ok().metrics["reply"] == reply


def test_a_read_before_the_message_is_out_of_bounds(call):
    assert_finding(call("message_byte,-1"), "offset -1, outside a message of 4 bytes", "message_byte")


@pytest.mark.parametrize("size", [1, 512, 2048, 2049, 100_000])
def test_a_misplaced_release_is_reported_at_any_size(call, size):
    data = bytes(size)
    assert_finding(call("release_too_soon", data), "use after release: read offset 0", "release_too_soon")
    missing = call("never_release", data)
    assert missing.code == (3 if size <= 4 * 512 else 4)
    assert "weir_release()" in missing.stderr
    assert "never_release" in missing.stderr


def test_overlapping_streams(call):
    data = bytes(20_000)
    assert_finding(call("read_again,2", data), "overlapping streams in read_again", "storage0 sends offsets 0 to")
    unchecked = call("read_again,2", data, {"switch0.check.overlap": False})
    assert unchecked.code == 4


@pytest.mark.parametrize("args", ["recurse", "large_frame,16400", "large_frame,100000", "large_frame,50000000"])
def test_a_stack_overflow_is_found_however_far_it_jumps(call, args):
    assert_finding(call(args), "stack overflow", "has 16384", "raise switch0.stack")
    unchecked = call(args, settings={"switch0.check.stack": False})
    assert unchecked.code == 3
    assert "stack overflow" not in unchecked.stderr


def test_an_endless_loop_is_caught_but_a_long_stream_is_not(call):
    limit = {"switch0.check.progress_limit": 20_000}
    assert_finding(
        call("endless", settings=limit), "without releasing a buffer", "switch0.check.progress_limit", "endless"
    )
    assert figures(call("release_rightly", bytes(100_000), limit).ok(), "release_rightly")["cycles"] > 400_000


def test_the_default_limit_ends_a_loop_within_a_simulated_second(weir, trials):
    run = weir.run(trials, {"host0.args": "call,spin"})
    assert_finding(run, "over the cycle limit", "spin")
    assert run.result["end_time_ns"] == pytest.approx(1e9, rel=0.001)


def test_a_loop_around_a_register_is_found_sooner(call):
    run = call("endless", settings={"switch0.check.progress_limit": 10_000_000})
    assert_finding(run, "over the cycle limit", "endless")
    assert 10_000_000 / 100 < figures(run, "endless")["cycles"] < 5 * 10_000_000 / 100


def test_the_strict_limit_is_exact_and_checking_takes_no_time(call):
    free = call("count_down,10000").ok()
    needed = figures(free, "count_down")["max_cycles"]
    allowed = call("count_down,10000", settings={"switch0.check.cycle_limit": needed}).ok()
    assert allowed.counters == free.counters
    for limit in (needed - 1, 1000):
        run = call("count_down,10000", settings={"switch0.check.cycle_limit": limit})
        assert_finding(run, f"more than {limit} cycles", "switch0.check.cycle_limit", "count_down")


def test_cycles_and_latency_follow_the_work(call):
    short, long = (figures(call(f"count_down,{turns}").ok(), "count_down") for turns in (1000, 11_000))
    assert long["invocations"] == 1
    assert long["cycles"] == long["max_cycles"] == pytest.approx(short["cycles"] + 2 * 10_000, abs=30)
    assert long["max_latency_ns"] == pytest.approx(2 * long["cycles"], rel=0.01)
    assert long["latency_p50_ns"] == long["latency_p99_ns"] == pytest.approx(long["max_latency_ns"], rel=0.02)


def test_waiting_for_a_stream_is_latency_and_not_cycles(call):
    slow = {"storage0.disk.bandwidth": "1 MB/s"}
    fast, waiting = (figures(call("release_rightly", bytes(20_000), s).ok(), "release_rightly") for s in ({}, slow))
    assert waiting["max_latency_ns"] > 5 * fast["max_latency_ns"]
    assert waiting["cycles"] == pytest.approx(fast["cycles"], rel=0.01)


def test_the_buffers_that_hold_data_are_counted(call):
    for size, buffers in {1: 1 + 1, 513: 1 + 2, 20_000: 1 + 4}.items():
        assert figures(call("count_down,100000", bytes(size)).ok(), "count_down")["max_buffers"] == buffers


def test_the_stack_and_the_code_are_measured(call):
    small, large = (call(f"large_frame,{size}").ok() for size in (1024, 9216))
    assert 1024 < figures(small, "large_frame")["max_stack_bytes"] < 1024 + 128
    assert figures(large, "large_frame")["max_stack_bytes"] == figures(small, "large_frame")["max_stack_bytes"] + 8192
    assert figures(small, "recurse")["max_stack_bytes"] == 0
    assert 1000 < figures(small, "recurse")["code_bytes"] == figures(small, "endless")["code_bytes"] < 10_000


def test_a_handler_that_outlives_the_program_is_checked_and_measured(call):
    assert_finding(call("linger,1"), "use after release", "linger")
    cost = figures(call("linger,0").ok(), "linger")
    assert cost["max_latency_ns"] >= 2 * cost["cycles"] > 2 * 400_000  # 500 MHz, and four instructions a turn or more


def test_an_overlap_after_the_return_is_named_in_the_deadlock(call):
    run = call("read_at_the_end,2")
    assert run.code == 4
    assert "storage0 sends offsets 0 to 5 of a stream of read_at_the_end that is not open" in run.stderr
