"""Mistakes with adapters and NICs end the run with a report that names their cause."""

import pytest
from support.user_project import compile_as

# Sends itself that many numbers, each to a queue of its own, and receives them from last to first.
SOLILOQUY = """
#include <stdlib.h>
#include <weir/host.h>
static struct weir_request sends[600];
static int numbers[600];
int main(int argc, char** argv) {
  const int count = argc > 1 ? atoi(argv[1]) : 0;
  for (int i = 0; i < count; i++) {
    numbers[i] = 7 * i;
    weir_send_start(&sends[i], weir_self(), i, &numbers[i], sizeof(int));
  }
  for (int i = count, got; i-- > 0;) {
    weir_receive(weir_self(), i, &got, sizeof got);
    if (got != 7 * i) return 1;
  }
}
"""


@pytest.fixture
def soliloquy(weir):
    program = compile_as(weir, "host", "soliloquy", SOLILOQUY)

    def run(model, peer, count, settings=None):
        image = f', program: "{program}"' if peer == "host" else ""
        system = f"""
nodes:
  host0: {{model: {model}, program: "{program}", args: [{count}]}}
  peer: {{model: {peer}{image}}}
links: [[host0, peer]]
"""
        return weir.run(weir.write("pair.yaml", system), settings)

    return run


@pytest.mark.parametrize("peer", ["host", "storage"])
def test_an_endpoint_refuses_a_packet_for_another_node(soliloquy, peer):
    run = soliloquy("host", peer, 3)
    assert run.code == 3
    assert all(words in run.stderr for words in ("peer.adapter", "from host0, which is for host0", "put a switch"))


def test_a_switch_or_a_nic_returns_a_hosts_message_to_itself(soliloquy):
    soliloquy("host", "switch", 3).ok()
    soliloquy("nic_host", "host", 3).ok()


def test_a_full_packet_memory_is_named_and_the_advice_works(soliloquy):
    run = soliloquy("nic_host", "switch", 600)
    assert run.code == 4
    assert "holds 512 packets. Post the receives earlier, or raise host0.adapter.packet_memory" in run.stderr
    soliloquy("nic_host", "switch", 600, {"host0.adapter.packet_memory": "512 KiB"}).ok()


@pytest.mark.parametrize(
    ("param", "node", "core"),
    [("caches", "host0.nic", "cpu1"), ("caches", "host0.nic", "cpu0"), ("switch_caches", "switch0", "cpu3")],
)
def test_cores_on_a_shared_cache_need_one_clock_rate(weir, param, node, core):
    def md5(clock, **params):
        return weir.run("active_nic/md5", {f"{node}.{core}.clock": clock}, size="4 KiB", **params)

    run = md5("100MHz", **{param: "shared"})
    assert run.code == 2
    assert all(words in run.stderr for words in (f"{node}.{core}.clock is 100 MHz", "200 MHz", "one clock rate"))
    md5("0.2GHz", **{param: "shared"}).ok()
    md5("100MHz").ok()


@pytest.mark.parametrize("name", ["md5", "blowfish"])
def test_the_switch_has_switch_cores_cpus(weir, name):
    def run(**params):
        return weir.run(f"active_nic/{name}", size="4 KiB", placement="switch", **params)

    def cpus(**params):
        counters = run(**params).ok().counters
        return sum(f"switch0.cpu{cpu}.instructions" in counters for cpu in range(8))

    assert [cpus(), cpus(cores=8), cpus(cores=2, switch_cores=6)] == [4, 8, 6]
    too_few = run(switch_cores=2)
    assert (too_few.code, "the switch has fewer CPUs" in too_few.stderr) == (2, True), too_few.stderr


def test_the_protocol_cpus_firmware_is_refused_as_a_kernel(weir):
    run = weir.run("active_nic/md5", {"host0.nic.kernel": "weir:images/nic_firmware.elf"})
    assert run.code == 2
    assert "is firmware for a NIC's protocol CPU, not a kernel for the cores that run handlers" in run.stderr


def test_what_firmware_learnt_of_a_packet_ends_when_the_packet_leaves_its_input(weir):
    weir("new", "mine", "--firmware", "nic").ok()
    [source] = (weir.folder / "mine").rglob("dispatch.c")
    asks = "uint32_t readers = NIC(READERS);"
    source.write_text(source.read_text().replace(asks, f"{asks} NIC(RECEIVE) = NIC(PACKET_MEMORY);"))
    weir("cc", "--target", "firmware", *source.parent.glob("*.[cS]"), "-o", "mine.elf").ok()
    run = weir.run("active_nic/md5", {"host0.firmware": "mine.elf"}, size="4 KiB")
    assert (run.code, "took a data buffer that no packet needs" in run.stderr) == (3, True), run.stderr
