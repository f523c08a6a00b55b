"""Clocks, timers, locks, kept buffers, message handlers and the host's memory."""

import hashlib

import pytest
from support.packets import arrivals, host, nic_host, numbered, numbers, received, sink, source, switch, system
from support.simulator import run_exactly


@pytest.fixture
def bench(weir):
    """Builds a switch on which the handler `on` gets these messages, and returns a way to run it."""

    def build(handler, messages, **more):
        nodes = {"source0": source(messages=messages), "switch0": switch({"handler": "on"}, **more), "sink0": sink()}
        path = system(weir, nodes, handler=handler)
        return lambda settings=None: weir.run(path, settings)

    return build


def test_the_clock_is_the_simulations(bench):
    handler = """
    WEIR_TIMER_HANDLER(late, uint32_t key) {
      uint64_t now = weir_now();
      weir_send(weir_node_named("sink0"), 0, &now, 8);
    }
    WEIR_PACKET_HANDLER(on, void* message, uint32_t length) {
      uint64_t now = weir_now();
      weir_forward(&now, 8);
      weir_timer_start(late, 0, 10000000000);
    }"""
    got = arrivals(bench(handler, ["m"])().ok())
    stamps = [int.from_bytes(row[4], "little") for row in got]
    assert all(0 < row[0] - stamp < 10_000 for row, stamp in zip(got, stamps, strict=True))
    assert 0 < stamps[1] - stamps[0] - 10**10 < 10_000


TIMERS = """
static weir_node sink;
WEIR_STARTUP(find_sink) { sink = weir_node_named("sink0"); }
WEIR_TIMER_HANDLER(ring, uint32_t key) { weir_send(sink, 0, &key, 4); }
WEIR_PACKET_HANDLER(on, void* message, uint32_t length) {
  int running = 0;
  for (uint32_t key = 1; key <= 4; key++) running += weir_timer_start(ring, key, key * 100000);
  running += 10 * weir_timer_start(ring, 1, 350000);
  running += 100 * weir_timer_cancel(ring, 2) + 1000 * weir_timer_cancel(ring, 9);
  weir_timer_start(ring, 5, 60000000000);
  weir_timer_cancel(ring, 5);
  printf("%d\\n", running);
}
"""


def test_timers_fire_in_order_and_can_be_moved_and_cancelled(bench):
    run = run_exactly(bench(TIMERS, ["m"])).ok()
    assert (run.stdout, numbers(run)) == ("110\n", [3, 1, 4])
    times = [row[0] for row in arrivals(run)]
    assert [times[1] - times[0], times[2] - times[0]] == pytest.approx([50_000, 100_000], abs=2000)
    assert run.result["end_time_ns"] < 1e6


def test_too_many_timers_are_a_fault(bench):
    run = bench(TIMERS, ["m"])({"switch0.timers.count": 3})
    assert (run.code, "raise switch0.timers.count" in run.stderr) == (3, True)


def test_a_repeating_timer_does_not_drift_and_lets_the_run_end(bench):
    handler = """
    static uint32_t ticks;
    WEIR_TIMER_HANDLER(tick, uint32_t key) { ticks++; }
    WEIR_STARTUP(wind) { weir_timer_repeat(tick, 0, 10000); }
    WEIR_PACKET_HANDLER(on, void* message, uint32_t length) { weir_forward(&ticks, 4); }"""
    run = run_exactly(lambda settings: bench(handler, numbered(3))({"source0.rate": "1 kB/s", **settings})).ok()
    assert numbers(run) == [0, 400, 800]  # four bytes take 4 ms
    assert 900 <= run.counters["switch0.timers.fired"] <= 902
    assert "stopped timers" in run.stderr


LOCKED = """
static struct weir_mutex mutex;
static uint32_t count;
WEIR_PACKET_HANDLER(on, void* message, uint32_t length) {
  weir_lock(&mutex);
  const uint32_t seen = count;
  for (volatile int spin = 0; spin < 300; spin++) continue;
  count = seen + 1;
  if (length == 4) weir_unlock(&mutex);
  weir_forward(&seen, 4);
}
"""


@pytest.mark.parametrize("cpus", [1, 4])
def test_a_lock_excludes_and_its_waiters_use_no_cycles(bench, cpus):
    run_with = bench(LOCKED, numbered(60), cpus=cpus, slice="1 us")
    run = run_exactly(run_with).ok()
    assert sorted(numbers(run)) == list(range(60))
    alone = run_with({"source0.rate": "1 Mb/s"}).ok()
    assert run.counters["switch0.handler.on.cycles"] < 2.5 * alone.counters["switch0.handler.on.cycles"]
    assert run.total("resumptions") > 0 or cpus > 1


def test_a_lock_that_is_never_unlocked_is_named(bench):
    run = bench(LOCKED, ["x", "x"])()
    assert (run.code, "waits for the lock" in run.stderr) == (4, True)


KEEPER = """
static struct weir_mutex mutex;
static uint32_t* kept[4];
static int count;
WEIR_PACKET_HANDLER(on, uint32_t* message, uint32_t length) {
  weir_lock(&mutex);
  kept[count++] = weir_keep();
  if (count == 4) {
    const uint32_t sum = *kept[0] + *kept[1] + *kept[2] + *message;
    while (count > 0) {
      uint32_t* last = kept[--count];
      last[1] = sum;
      weir_forward_kept(last, weir_kept_length(last));
    }
  }
  weir_unlock(&mutex);
}
"""


@pytest.mark.parametrize("cpus", [1, 4])
def test_kept_buffers_are_read_together_and_forwarded_later(bench, cpus):
    run = run_exactly(bench(KEEPER, numbered(4000, 8) if cpus == 1 else numbered(40, 8), cpus=cpus)).ok()
    got = [(int.from_bytes(data[:4], "little"), int.from_bytes(data[4:], "little")) for data in received(run)]
    assert sorted(number for number, _ in got) == list(range(len(got)))
    for first in range(0, len(got), 4):
        assert {total for _, total in got[first : first + 4]} == {sum(number for number, _ in got[first : first + 4])}
    assert {row[1] for row in arrivals(run)} == {"source0"}
    assert run.counters["switch0.active_side.kept_buffers"] == 0


def test_a_kept_message_follows_a_redirection(bench):
    handler = """static void* kept[2];
    WEIR_PACKET_HANDLER(on, uint8_t* message, uint32_t length) {
      if (message[0] < 2) kept[message[0]] = weir_keep();
      if (message[0] == 0) weir_redirect(weir_node_named("sink0"), 5);
      if (message[0] < 2) return;
      weir_forward_kept(kept[0], 4);
      weir_set_egress(weir_ingress());
      weir_forward_kept(kept[1], 4);
    }"""
    got = {(to, queue, data[0]) for _, _, to, queue, data in arrivals(bench(handler, numbered(3))().ok())}
    assert got == {("sink0", 5, 0), ("source0", 0, 1)}


def test_an_endless_timer_is_named_when_the_run_is_cut_off(bench):
    handler = """WEIR_TIMER_HANDLER(again, uint32_t key) { weir_timer_start(again, 0, 1000); }
    WEIR_PACKET_HANDLER(on, void* message, uint32_t length) { weir_timer_start(again, 0, 0); }"""
    run = bench(handler, ["m"])({"sim.time_limit": "20 ms"})
    assert (run.code, "the timers of switch0 went on" in run.stderr) == (5, True)


def test_keeping_fails_before_the_node_runs_out_of_buffers(bench):
    handler = """WEIR_PACKET_HANDLER(on, void* message, uint32_t length) {
      if (weir_keep() == NULL) weir_forward(message, length);
    }"""
    # Of 16 buffers, one is for sending and five for a handler with a stream.
    assert numbers(bench(handler, numbered(30))().ok()) == list(range(10, 30))


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        ("kept[0]; weir_discard((void*)kept); kept[0];", "use after release"),
        ("weir_discard((void*)kept); weir_discard((void*)kept);", "already discarded"),
        ("kept[length];", "outside a kept buffer of 4 bytes"),
        ("weir_discard(message);", "did not come from weir_keep()"),
    ],
)
def test_a_kept_buffers_misuse_is_a_fault(bench, mistake, words):
    handler = f"""static volatile char* kept;
    WEIR_PACKET_HANDLER(on, void* message, uint32_t length) {{
      if (kept == NULL) kept = weir_keep(); else {{ {mistake} }}
    }}"""
    run = bench(handler, numbered(2))()
    assert (run.code, words in run.stderr) == (3, True), run.stderr


@pytest.mark.parametrize("model", ["host", "nic_host"])
def test_a_host_waits_until_a_deadline_and_cancels(weir, model):
    program = """int main(void) {
      char text[4][8] = {"", "", "", ""};
      struct weir_request requests[4];
      for (int i = 0; i < 3; i++) weir_receive_start(&requests[i], WEIR_ANY_NODE, 0, text[i], 8);
      if (weir_wait_until(&requests[0], 300000)) return 1;
      printf("%u\\n", (unsigned)weir_now());
      if (!weir_cancel(&requests[2]) || !weir_cancel(&requests[0]) || !weir_wait(&requests[0]).cancelled) return 2;
      weir_receive_start(&requests[3], WEIR_ANY_NODE, 0, text[3], 8);
      weir_send(weir_self(), 0, "one", 4);
      weir_send(weir_self(), 0, "two", 4);
      if (!weir_wait_until(&requests[3], UINT64_MAX) || weir_cancel(&requests[1])) return 3;
      printf("%s,%s,%s,%s\\n", text[0], text[1], text[2], text[3]);
    }"""
    path = system(weir, {"host0": host(model=model), "switch0": {"model": "switch"}}, program=program)
    run = run_exactly(lambda settings: weir.run(path, settings)).ok()
    woken, texts = run.stdout.split()
    assert (300_000 <= int(woken) < 302_000, texts) == (True, ",one,,two")
    assert run.counters["host0.cpu0.idle_cycles"] > 500_000


MESSAGE_HANDLERS = """
struct state { uint32_t base; _Atomic uint32_t bytes; };
WEIR_HEADER_HANDLER(begin, const uint32_t* first, uint32_t length) {
  for (volatile int spin = 0; spin < 500; spin++) continue;
  ((struct state*)weir_message_state())->base = first[0];
}
WEIR_PAYLOAD_HANDLER(place, uint8_t* bytes, uint32_t length) {
  struct state* state = weir_message_state();
  uint8_t key;
  weir_host_read(1, 0, &key, 1);
  for (uint32_t i = 0; i < length; i++) bytes[i] ^= key;
  weir_host_write(0, state->base + weir_message_offset(), bytes, length);
  state->bytes += length;
}
WEIR_COMPLETION_HANDLER(end) {
  const uint32_t report[2] = {((struct state*)weir_message_state())->bytes, weir_message_offset()};
  weir_send(weir_self(), 1, report, sizeof report);
}
"""

PLACER = """
static uint8_t memory[24000], bytes[9000], key = 0x5a;
int main(int argc, char** argv) {
  const uint32_t lengths[3] = {0, 9000, 100}, self = weir_self();
  if (self != 0) {
    weir_receive(0, 2, NULL, 0);
    memset(bytes, self, sizeof bytes);
    *(uint32_t*)bytes = 10000 * self;
    return weir_send(0, 0, bytes, lengths[self]), 0;
  }
  weir_register_memory(0, memory, atoi(argv[1]), atoi(argv[2]));
  weir_register_memory(1, &key, 1, WEIR_MAY_READ);
  for (int peer = 1; peer <= 2; peer++) weir_send(peer, 2, NULL, 0);
  for (int peer = 1; peer <= 2; peer++) {
    uint32_t report[2];
    weir_receive(0, 1, report, sizeof report);
    printf("%u %u\\n", (unsigned)report[0], (unsigned)report[1]);
  }
  weir_output("memory", memory, sizeof memory);
}
"""


@pytest.fixture
def placer(weir):
    rule = {"header": "begin", "handler": "place", "completion": "end", "queue": 0}
    nodes = {"host0": nic_host(rule), "host1": host(), "host2": host(), "switch0": {"model": "switch"}}
    path = system(weir, nodes, handler=MESSAGE_HANDLERS, program=PLACER)
    return lambda settings: weir.run(path, {"host0.args": "24000,2", **settings})


MANY_CORES = {"host0.nic.cpus": 64, "host0.nic.buffers": 128, "host0.nic.memory.size": "8 MiB"}


@pytest.mark.parametrize(
    "settings", [{}, {"host0.adapter.dispatch": "hardware"}, MANY_CORES, {"sim.jitter": "5 us"}], ids=str
)
def test_message_handlers_put_each_packet_in_its_place(placer, settings):
    run = run_exactly(lambda more: placer({**settings, **more})).ok()
    assert sorted(run.stdout.splitlines()) == ["100 100", "9000 9000"]
    memory = bytearray(24000)
    for sender, length in ((1, 9000), (2, 100)):
        message = (10000 * sender).to_bytes(4, "little") + bytes([sender]) * (length - 4)
        memory[10000 * sender : 10000 * sender + length] = bytes(byte ^ 0x5A for byte in message)
    assert (run.out / "memory").read_bytes() == memory
    assert [run.counters[f"host0.nic.handler.{name}.invocations"] for name in ("begin", "place", "end")] == [2, 19, 2]


@pytest.mark.parametrize(
    ("args", "words"),
    [("20099,2", "at offset 20000 of region 0"), ("24000,1", "without WEIR_MAY_WRITE"), ("0,2", "not registered")],
)
def test_a_handler_reaches_only_what_was_registered(placer, args, words):
    run = placer({"host0.args": args})
    assert (run.code, words in run.stderr) == (3, True), run.stderr


def test_only_a_nic_has_a_host(weir, bench):
    handler = "WEIR_PACKET_HANDLER(on, void* message, uint32_t length) { weir_host_write(0, 0, message, length); }"
    assert "only a NIC's handlers have a host" in bench(handler, ["m"])().stderr
    program = "int main(void) { char c; weir_register_memory(0, &c, 1, WEIR_MAY_READ); }"
    assert "has no NIC" in weir.run(system(weir, {"host0": host(), "switch0": switch()}, program=program)).stderr


@pytest.mark.parametrize("settings", [{"host0.adapter.dispatch": "hardware"}, MANY_CORES], ids=str)
def test_streams_are_dispatched_in_hardware_too(weir, settings):
    data = bytes(range(256)) * 100
    run = weir.run("active_nic/md5", {**settings}, input=weir.write("input", data), cores=1).ok()
    if "host0.nic.cpus" not in settings:
        assert hashlib.md5(data).hexdigest() in (run.out / "digest.txt").read_text()
    by_firmware = weir.run("active_nic/md5", input="input", cores=1).ok()
    key = "host0.nic.protocol.cpu0.instructions"
    assert run.counters[key] < by_firmware.counters[key] / 2
