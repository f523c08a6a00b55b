"""A timing model's mistake ends the run, with a message that names its block."""

import re

import pytest

BACK = "went back in time"
# The block, what else makes it work, and what is said of its wrong answer, if it can give one.
BLOCKS = [
    ("storage0.disk0", {}, BACK),
    ("storage0.disk1", {"storage0.disk1.backwards": True}, BACK),
    ("switch0.crossbar.arbiter", {"switch0.crossbar.model": "input_queued"}, "chose request 1, but the last is 0"),
    ("switch0.cpu0.dcache.replacement", {}, "chose way 2, but the last is 1"),
    ("host0.memory.timing", {}, BACK),
    ("switch0.memory.timing.region0", {"switch0.memory.timing.model": "by_region"}, BACK),
    ("host0.cpu0.dcache", {}, BACK),
    ("host0.cpu0.l2", {}, BACK),
    ("host0.cpu0.pipeline", {}, "threw an exception: its schedule lacks some instructions"),
    ("host0.cpu0.pipeline.predictor", {}, None),
    ("link0", {}, BACK),
    ("switch0.crossbar", {}, None),
    ("switch0.dispatch", {}, "chose CPU 1, but the last is 0"),
]


@pytest.fixture
def faulty(weir, build_dir):
    plugin = build_dir / "tests/plugins/faulty_models.so"
    system = weir.write("faulty.yaml", f'extend: active_switch/md5\nplugins: ["{plugin}"]')
    return lambda block, settings: weir.run(system, {**settings, f"{block}.model": "faulty"}, size="4 KiB")


def assert_blamed(run, block, mistake):
    assert (run.code, run.result["status"]) == (3, "fault"), run.stderr
    assert re.search(rf"^  {re.escape(block)} +the model {mistake}", run.result["report"], re.MULTILINE), run.stderr


@pytest.mark.parametrize(("block", "settings", "mistake"), [each for each in BLOCKS if each[2]])
def test_an_answer_that_cannot_be_is_a_fault(faulty, block, settings, mistake):
    assert_blamed(faulty(block, settings), block, mistake)


@pytest.mark.parametrize(("block", "settings"), [each[:2] for each in BLOCKS])
def test_an_exception_is_a_fault(faulty, block, settings):
    assert_blamed(faulty(block, {**settings, f"{block}.throws": "error"}), block, "threw an exception: my bug")


@pytest.mark.parametrize("engine", ["translator", "eager_translator", "interpreter"])
def test_anything_may_be_thrown_through_either_engine(faulty, engine):
    block = "host0.cpu0.pipeline.predictor"
    run = faulty(block, {f"{block}.throws": "number", "sim.engine": engine})
    assert_blamed(run, block, "threw an exception that is no std::exception")


def test_a_constructor_that_throws_is_bad_input(faulty):
    run = faulty("storage0.disk1", {"storage0.disk1.throws": "at_once"})
    assert run.code == 2
    assert "storage0.disk1.model: 'faulty' could not be built: my bug" in run.stderr


def test_a_cache_whose_lines_are_shorter_than_an_access_is_refused(faulty):
    run = faulty("host0.cpu0.icache", {"host0.cpu0.icache.line_shift": 2})
    assert run.code == 2
    assert "host0.cpu0.icache: the lines of its skip rule must have 8 bytes or more" in run.stderr
