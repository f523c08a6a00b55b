"""Handlers that run once for each message."""

import pytest


@pytest.fixture
def send(weir, guests):
    system = weir.write(
        "packets.yaml",
        f"""
nodes:
  switch0: {{model: active_switch, handlers: ["{guests}/packets_handler.elf"]}}
  host0: {{model: host, program: "{guests}/packets_host.elf"}}
links: [[host0, switch0]]
""",
    )
    return lambda words, settings=None: weir.run(system, {"host0.args": words, **(settings or {})})


def test_a_message_is_forwarded_rewritten_or_dropped(send):
    whole_mtu = "l" * 512
    run = send(f"forward,drop,upper,shorter,longer,redirect,drop,{whole_mtu}").ok()
    assert run.stdout.split() == ["forward", "UPPER", "horte", "<<longer>>", "redirect", f"<<{whole_mtu}>>"]
    figures = [run.counters[f"switch0.handler.edit.{name}"] for name in ("invocations", "forwarded", "dropped")]
    assert figures == [8, 6, 2]


def test_a_handler_sends_through_another(send):
    run = send("chain").ok()
    assert run.stdout == "UPON\n"
    assert run.counters["switch0.handler.pass_on.forwarded"] == 1


@pytest.mark.parametrize("settings", [{"switch0.cpus": 8}, {"switch0.cpus": 2, "switch0.slice": "1 us"}], ids=str)
def test_counts_of_64_bits_are_shared_atomically(send, settings):
    run = send("add", {"host0.adapter.message_gap": "10 ns", **settings}).ok()
    assert run.stdout.split() == [str(100 * 20 * 0xF0000001)] * 3
    assert all(run.counters[f"switch0.cpu{cpu}.instructions"] > 5000 for cpu in range(settings["switch0.cpus"]))


def test_an_endless_packet_handler_is_caught_by_default(send):
    run = send("endless")
    assert run.code == 3
    assert "more than 20000000 cycles for one packet" in run.stderr
    assert "switch0.check.packet_limit" in run.stderr


def test_a_message_must_fit_the_mtu(send):
    run = send("f" * 513)
    assert run.code == 3
    assert "MTU" in run.stderr


def test_levels_are_not_differenced_over_the_region(send):
    region = send("forward,forward").ok().result["region_counters"]
    names = {key.rpartition(".")[2] for key in region if key.startswith("switch0.handler.edit.")}
    assert names == {"invocations", "cycles", "forwarded", "dropped"}
