"""The SeaStar's firmware: flow control, dead nodes, its options, and processes that misbehave."""

import subprocess

import pytest

MODES = ["nic", "host"]
STREAMS = "node*.dma.receive.streams"


@pytest.fixture
def trial(weir, guests):
    """Runs tests/system/guests/firmware_<name>_process.c, which checks itself. Nothing may leak."""

    def run(name, args="", settings=None, **params):
        settings = {**({"node*.args": ",".join(args.split())} if args else {}), **(settings or {})}
        done = weir.run("seastar/mpi", settings, program=guests / f"firmware_{name}_process.elf", **params)
        assert done.code == 0, done.stdout + done.stderr
        assert done.metrics.get("firmware_leaked", 0) == 0
        return done

    return run


def figures(run):
    return {name.removeprefix("firmware_"): value for name, value in run.metrics.items()}


# ---- Flow control


def test_a_thousand_nodes_exhaust_the_streams_of_one_and_nothing_is_lost(trial):
    run = trial("flood", "one p 2 2048 2048", ranks=1001)
    seen = figures(run)
    assert (seen["intact"], seen["failed"], seen["messages_received"]) == (2000, 0, 2000)
    assert run.total("receive.peak_streams") == 256
    assert run.total("receive.no_stream") >= seen["streams_exhausted"] > 100
    assert seen["retransmissions"] == seen["nacks"] >= seen["streams_exhausted"]
    assert run.total("receive.open_streams") == 0


@pytest.mark.parametrize(
    ("seed", "streams", "params"),
    [
        (1, 1, {"mode": "nic"}),
        (2, 1, {"mode": "host"}),
        (3, 2, {"mode": "nic", "implicit_acks": True, "rendezvous": True}),
        (4, 2, {"mode": "host", "implicit_acks": True, "backoff": True}),
        (5, 1, {"mode": "nic", "implicit_acks": True, "rendezvous": True, "backoff": True}),
    ],
)
def test_few_streams_link_errors_and_wrapping_numbers_lose_nothing(trial, seed, streams, params):
    settings = {"sim.seed": seed, STREAMS: streams, "topology.link.bit_error_rate": 1e-4, "node*.first_sequence": 65530}
    run = trial("flood", f"all ppagu {20 + seed} 0 6000", settings, ranks=6, **params)
    seen = figures(run)
    assert (seen["intact"], seen["failed"]) == (36 * (20 + seed), 0)
    assert seen["sequence_wraps"] == 36
    assert seen["retransmissions"] == seen["nacks"] > seen["streams_exhausted"] > 0  # some were out of order
    assert run.total(".retries") > 0
    # Answers came both before and after the DMA engine had finished.
    assert 0 < seen["early_nacks"] < seen["nacks"]
    assert 0 < seen["early_acks"] < seen["messages_sent"] - seen["implicit_acks"]


@pytest.mark.parametrize("mode", MODES)
def test_a_failed_crc_resends_a_header_and_fails_a_bodys_event(trial, mode):
    seen = figures(trial("flood", "all pag 40 0 400", {"topology.link.corruption_rate": 0.02}, ranks=4, mode=mode))
    assert seen["intact"] + seen["failed"] == 16 * 40
    assert 0 < seen["failed"] < seen["crc_errors"]
    assert seen["retransmissions"] >= seen["crc_errors"] - seen["failed"]


def test_nodes_that_run_out_of_pending_structures_for_each_others_gets_go_on(trial):
    seen = figures(trial("flood", "all g 90 600 600", {"node0.dma.bandwidth": "20 MB/s"}, ranks=8))
    assert (seen["intact"], seen["pendings_exhausted"] > 0) == (64 * 90, True)


def test_without_flow_control_nothing_is_answered_and_a_drop_is_final(trial, weir, guests):
    run = trial("flood", "all pag 10 0 3000", ranks=4, flow_control=False)
    assert (run.metrics["intact"], run.total("control_messages")) == (160, 0)
    settings = {"node*.args": "one,p,1,3000,3000", STREAMS: 1}
    run = weir.run("seastar/mpi", settings, program=guests / "firmware_flood_process.elf", ranks=8, flow_control=False)
    assert (run.code, "is lost" in run.stderr) == (4, True)


def test_nodes_in_different_modes_exchange_offers_and_plain_messages(trial):
    seen = figures(
        trial(
            "flood", "all pau 12 4096 9000", {"node1.mode": "host", "node1.rendezvous": False}, ranks=3, rendezvous=True
        )
    )
    assert (seen["intact"], seen["offers"]) == (9 * 12, 6 * 12)
    assert seen["nacks"] >= 2 * 12


@pytest.mark.parametrize(("mode", "length", "each"), [("host", 16, 1), ("host", 17, 2), ("nic", 17, 0)])
def test_receive_interrupts(trial, mode, length, each):
    run = trial("flood", f"one p 200 {length} {length}", mode=mode)
    assert run.total("receive_interrupts") == 200 * each


# ---- Nodes that are down. Message i leaves at (i + 1) gaps.


def story(run, is_sure=True):
    """The numbers of the messages, by what happened to them. None may arrive twice or out of order."""
    told = {word: [] for word in ("sent", "unsent", "began", "got", "broken")}
    for word, number in map(str.split, run.stdout.splitlines()):
        told[word].append(int(number))
    assert told["began"] == sorted(set(told["began"])) == sorted(told["got"] + told["broken"])
    assert set(told["sent"]) <= set(told["got"]) or not is_sure
    return told


@pytest.mark.parametrize("params", [{"mode": "nic"}, {"mode": "host"}, {"rendezvous": True}])
def test_more_sends_to_a_dead_node_than_there_are_structures_all_fail(trial, params):
    run = trial("mortal", "700 4096 1 9000", {"node1.power.off": True, "node0.ack_timeout": "700 us"}, **params)
    seen = figures(run)
    assert seen["time_outs"] == seen["failed_sends"] == seen["messages_sent"] > 650
    assert sorted(story(run)["unsent"]) == [*range(700 - seen["messages_sent"], 700)]


@pytest.mark.parametrize("mode", MODES)
def test_a_node_that_has_not_booted_fails_messages_at_once(trial, mode):
    run = trial("mortal", "6 1000 100 800", {"node1.power.boot_delay": "320 us"}, mode=mode)
    assert (story(run)["unsent"], story(run)["sent"]) == ([0, 1, 2], [3, 4, 5])
    assert [figures(run)[name] for name in ("preboot_acks", "first_postboot_acks", "time_outs")] == [3, 1, 0]


@pytest.mark.parametrize("mode", MODES)
def test_the_first_message_after_a_reboot_fails_those_that_were_lost(trial, mode):
    run = trial(
        "mortal", "6 1000 100 800", {"node1.power.down_at": "250 us", "node1.power.down_for": "170 us"}, mode=mode
    )
    assert (story(run)["unsent"], story(run)["sent"]) == ([2, 3], [0, 1, 4, 5])
    assert (figures(run)["first_postboot_acks"], figures(run)["time_outs"]) == (2, 0)


@pytest.mark.parametrize("mode", MODES)
def test_a_sender_that_dies_in_mid_message_breaks_that_one_alone(trial, mode):
    run = trial(
        "mortal", "4 100000 400 2000", {"node0.power.down_at": "850 us", "node0.power.down_for": "100 us"}, mode=mode
    )
    assert (story(run)["broken"], story(run)["got"], run.total("open_streams")) == ([1], [0, 2, 3], 0)


def test_a_rebooted_sender_is_heard_by_a_node_that_had_dropped_its_messages(trial):
    settings = {STREAMS: 1, "node0.power.down_at": "130 us", "node0.power.down_for": "25 us"}
    run = trial("mortal", "8 1000 50 800", settings, ranks=3)
    assert story(run)["got"] == [3, 4, 5, 6, 7]
    assert figures(run)["streams_exhausted"] > figures(run)["nacks"]  # the others went to its former self


def test_a_node_that_waits_for_a_message_that_was_given_up_takes_the_next(trial):
    # With slow memory, the NIC's first NACK comes from a cold cache and too late, and its later ones in time.
    settings = {STREAMS: 1, "node0.ack_timeout": "3 us", "node2.dma.bandwidth": "60 MB/s"}
    runs = [
        trial("mortal", "3 1000 4000 14000", {**settings, "node1.nic.memory.timing.latency": latency}, ranks=3)
        for latency in ("1.2 us", "1.5 us", "1.8 us", "2.2 us")
    ]
    assert [1, 2] in [story(run)["got"] for run in runs]


def test_an_offer_is_awaited_while_its_sender_lives_and_no_longer(trial):
    # Each body takes ten time-outs to send, and the next waits behind it.
    settings = {"node*.ack_timeout": "50 us", "node0.dma.bandwidth": "100 MB/s"}
    run = trial("mortal", "3 50000 50 3000", settings, rendezvous=True)
    assert story(run)["got"] == [0, 1, 2]
    settings = {"node*.ack_timeout": "200 us", "node0.power.down_at": "825 us", "topology.link.latency": "20 us"}
    run = trial("mortal", "2 5000 400 1500", settings, rendezvous=True)
    assert (story(run)["broken"], figures(run)["time_outs"]) == ([1], 1)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(
    ("fate", "end"),
    [
        ({}, "ok"),  # though the answers take five time-outs
        ({"node1.power.down_at": "12.5 ms"}, "failed"),
        ({"node1.power.down_at": "12.5 ms", "node1.power.down_for": "1 us"}, "failed"),
    ],
)
def test_what_a_node_owes_fails_when_it_is_lost_and_only_then(trial, mode, fate, end):
    run = trial(
        "debts", "requests", {"node*.ack_timeout": "1 ms", "node1.dma.bandwidth": "200 MB/s", **fate}, mode=mode
    )
    assert sorted(run.stdout.splitlines()) == [f"{request} {end}" for request in range(4)]


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("down_us", range(11000, 12000, 250))  # for one or two, the question comes while it is down
def test_a_question_that_a_node_missed_does_not_count_against_its_next_life(trial, mode, down_us):
    fate = {"node1.power.down_at": f"{down_us} us", "node1.power.down_for": "400 us"}
    settings = {"node*.ack_timeout": "1 ms", "node1.dma.bandwidth": "200 MB/s", **fate}
    run = trial("debts", f"requests {down_us + 600}", settings, mode=mode)
    assert sorted(run.stdout.splitlines()) == [f"{n} {'failed' if n < 4 else 'ok'}" for n in range(8)]


# A long reply then takes 0.3 s, by when rank 0 has made all the requests that it can.
SLOW_TARGETS = {"node*.ack_timeout": "10 ms", **{f"node{n}.dma.bandwidth": "1 MB/s" for n in (1, 2, 3)}}


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(("victims", "end"), [((), "answered"), ((1, 2, 3), "failed")])
def test_more_requests_than_there_are_records_all_end(trial, mode, victims, end):
    fate = {f"node{victim}.power.down_at": "250 ms" for victim in victims}
    seen = trial("records", "crowd", {**SLOW_TARGETS, **fate}, ranks=4, mode=mode).metrics
    assert seen[end] == seen["gets"] > 1000


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(("case", "settings"), [("exited", {}), ("reopened", SLOW_TARGETS)])
def test_requests_that_can_make_no_event_keep_no_record(trial, mode, case, settings):
    assert trial("records", case, settings, ranks=4, mode=mode).stdout == "ok\n"


def test_a_process_exits_while_its_requests_wait_for_records(trial):
    seen = figures(trial("records", "parting", SLOW_TARGETS, ranks=4))
    assert seen["messages_sent"] == 2 * seen["gets"]  # each with its reply


@pytest.mark.parametrize(("victim", "down_for"), [(0, "0 us"), (0, "150 us"), (1, "0 us"), (6, "0 us")])
def test_a_collective_fails_everywhere_when_a_node_is_lost(trial, victim, down_for):
    fate = {f"node{victim}.power.down_at": "200 us", f"node{victim}.power.down_for": down_for}
    run = trial("debts", "barrier 300", {"node*.ack_timeout": "1 ms", **fate}, ranks=7, collectives=True)
    assert sorted(run.stdout.splitlines()) == [f"{rank} failed" for rank in range(7) if rank != victim]


def test_a_collective_waits_many_time_outs_for_a_rank_that_lives(trial):
    run = trial("debts", "barrier 300", {"node*.ack_timeout": "8 us"}, ranks=7, collectives=True)
    assert sorted(run.stdout.splitlines()) == [f"{rank} ok" for rank in range(7)]


@pytest.mark.parametrize(("timeout", "death"), [("1 ms", 0.1), ("1 ms", 3500), ("1 s", 3500), ("3600 s", 40000)])
def test_a_collective_fails_soon_after_a_death_that_comes_late(trial, timeout, death):
    # The last rank is not in the barrier yet, so nothing but the watch of its parent can notice.
    settings = {"node*.ack_timeout": timeout, "node6.power.down_at": f"{death} s"}
    run = trial("debts", f"barrier {round(2e6 * death)}", settings, ranks=7, collectives=True)
    assert sorted(run.stdout.splitlines()) == [f"{rank} failed" for rank in range(6)]
    timeout_s = {"1 ms": 1e-3, "1 s": 1, "3600 s": 3600}[timeout]
    assert death < run.result["end_time_ns"] / 1e9 < 1.25 * death + 4 * timeout_s


@pytest.mark.parametrize("timeout", ["100 us", "1 s"])
def test_a_collective_that_a_rank_never_enters_is_a_deadlock_after_an_hour(weir, guests, timeout):
    settings = {"node*.args": "barrier,0", "node*.ack_timeout": timeout, "sim.instruction_limit": 2_000_000}
    run = weir.run("seastar/mpi", settings, program=guests / "firmware_debts_process.elf", ranks=7, collectives=True)
    assert (run.code, "seastar_allreduce" in run.stderr) == (4, True)
    assert 3600 < run.result["end_time_ns"] / 1e9 < 1.25 * 3600 + 4


def test_a_corrupt_message_that_cannot_be_sent_again_ends_the_run(weir, guests):
    settings = {"node*.args": "one,p,200,8,8", "topology.link.corruption_rate": 0.05}
    run = weir.run("seastar/mpi", settings, program=guests / "firmware_flood_process.elf", implicit_acks=True)
    assert (run.code, "failed its CRC, and with implicit_acks" in run.stderr) == (1, True)


def test_memory_errors_are_counted_or_end_the_run(trial, weir, guests):
    run = trial("mortal", "4 1000 100 4000", {"node1.ecc.upsets": 5})
    assert (story(run)["got"], figures(run)["ecc_corrections"]) == ([0, 1, 2, 3], 5)
    settings = {"node*.args": "4,1000,100,4000", "node1.ecc.double_upset_at": "1 ms"}
    run = weir.run("seastar/mpi", settings, program=guests / "firmware_mortal_process.elf")
    assert (run.code, "ECC cannot correct" in run.stderr) == (1, True)


# ---- The options


@pytest.mark.parametrize("mode", MODES)
def test_implicit_acknowledgments_spare_tiny_messages_their_answers(trial, mode):
    plain, implicit = (trial("flood", "one p 200 16 16", mode=mode, implicit_acks=on) for on in (False, True))
    assert (plain.total("control_messages"), implicit.total("control_messages")) == (200, 0)
    assert implicit.total("nic.cpu0.instructions") < plain.total("nic.cpu0.instructions")
    # In host mode the receiver's interrupts set the pace.
    assert mode == "host" or implicit.metrics["flood_ns"] < plain.metrics["flood_ns"]


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(
    ("first_lost", "fate"),
    [
        (10, {"node1.power.down_at": "1050 us", "node1.power.down_for": "1960 us"}),
        (0, {"node1.power.boot_delay": "3010 us"}),
    ],
)
def test_implicitly_acknowledged_sends_fail_from_when_a_node_is_missed_until_it_is_back(trial, mode, first_lost, fate):
    # It is up for message 30. A time-out is four gaps.
    run = trial("mortal", "60 8 100 7000", {"node*.ack_timeout": "400 us", **fate}, mode=mode, implicit_acks=True)
    told = story(run, is_sure=False)
    assert told["got"] == [*range(first_lost), *range(30, 60)]
    assert set(range(first_lost + 2 * 4 + 1, 30)) <= set(told["unsent"]) <= set(range(first_lost, 30))
    answered = 60 - figures(run)["implicit_acks"] - len(told["unsent"])
    assert 0 < answered <= 2 * 4


def test_back_off_spares_retransmissions(trial):
    eager, patient = (
        figures(trial("flood", "one u 2 4096 4096", {STREAMS: 4}, ranks=32, backoff=on)) for on in (False, True)
    )
    assert (eager["back_offs"], patient["back_offs"] > 0) == (0, True)
    assert patient["nacks"] < 0.75 * eager["nacks"]


def test_rendezvous_sends_no_byte_that_the_target_does_not_want(trial):
    def bytes_moved(length, settings=None):
        return trial("flood", f"one u 10 {length} {length}", settings, rendezvous=True).metrics["host_io_bytes"]

    assert (bytes_moved(4095), bytes_moved(4096)) == (10 * (48 + 4095), 10 * 48)
    assert bytes_moved(100, {"node*.rendezvous_size": 100}) == 10 * 48


@pytest.mark.parametrize(("nodes", "each", "params"), [(1, 1, {}), (23, 1, {}), (3, 3, {"implicit_acks": True})])
def test_barrier_and_allreduce_on_the_nics(trial, nodes, each, params):
    run = trial("collectives", "", {"node*.processes": each}, ranks=nodes, collectives=True, **params)
    assert run.total("receive_interrupts") == 0
    assert figures(run)["collectives"] >= 30 * nodes * each


# ---- Protection, size and speed


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_a_hostile_process_harms_neither_the_nic_nor_its_neighbour(trial, seed):
    seen = figures(trial("hostile", str(seed), {"node*.processes": 2}, collectives=True, rendezvous=seed == 2))
    assert seen["bad_commands"] > 300
    assert seen["messages_sent"] > 601 + 50  # the neighbours' own, and nonsense that was legal


def test_it_fits_when_booted_for_16000_nodes(trial, weir, guests):
    seen = figures(trial("flood", "all pag 10 0 3000", {"node*.firmware_nodes": 16000}))
    assert (seen["intact"], seen["sequence_bytes"]) == (40, 2 * 64000)
    assert seen["match_entries"] > 1500
    run = weir.run("seastar/mpi", {"node*.firmware_nodes": 60000}, program=guests / "firmware_flood_process.elf")
    assert (run.code, "do not fit in scratch memory" in run.stderr) == (1, True)


@pytest.mark.parametrize("mode", MODES)
def test_an_idle_pass_takes_under_130_ns(trial, mode):
    seen = figures(trial("mortal", "100 16 20 2100", mode=mode))
    assert 30 < seen["idle_pass_ns"] / seen["idle_passes"] < 130


def test_gdb_finds_inlined_functions_by_name(build_dir):
    names = ["portals_match", "answer_take", "peer_find", "judge", "reduce"]
    command = ["gdb-multiarch", "-nx", "-batch", *(f"-ex=break {name}" for name in names)]
    image = build_dir / "share/weir/images/seastar_firmware.elf"
    assert subprocess.check_output([*command, image], text=True).count("Breakpoint") == len(names)


def test_a_copy_from_an_installed_weir_is_changed_rebuilt_and_booted(weir, build_dir):
    subprocess.run(
        ["cmake", "--install", build_dir, "--prefix", weir.folder / "a prefix"], check=True, capture_output=True
    )
    weir.program = weir.folder / "a prefix/bin/weir"
    weir("new", "--firmware", "seastar", "my firmware").ok()
    folder = weir.folder / "my firmware"
    # One change in the firmware, and one in its Portals core.
    for name, line, added in [
        ("main.c", "memory_init();", 'weir_metric("booted", 1);'),
        ("portals/target.c", "transfer->role = NO_ROLE;", 'weir_metric("matched", 1);'),
    ]:
        text = (folder / name).read_text()
        (folder / name).write_text("#include <weir/common.h>\n" + text.replace(line, line + added, 1))
    for command in (["-S", folder, "-B", folder / "build"], ["--build", folder / "build"]):
        built = subprocess.run(["cmake", *command], check=True, capture_output=True, text=True)
        assert "warning" not in built.stderr
    weir("test", folder / "suite.yaml").ok()
    run = weir.run("seastar/mpi", program=folder / "build/gather.elf", firmware=folder / "build/firmware.elf", ranks=3)
    assert (run.ok().stdout, run.metrics["booted"]) == ("0 words are wrong\n", 3)
    assert run.metrics["matched"] >= 6
