"""active_switch/mpeg against FFmpeg. test_mpeg_cores.py covers the syntax of streams."""

import pytest
from support.ffmpeg import assert_is_grey_version, decode, encode
from support.mpeg_synthesis import Synthesizer
from support.scans import assert_refused, on_other_switches
from support.simulator import FOUR_CASES

MPEG = "active_switch/mpeg"


def filtered(weir, stream, settings=None, **params):
    run = weir.run(MPEG, settings, input=weir.write("input.mpv", stream), **params).ok()
    return (run.out / "filtered.mpv").read_bytes()


@pytest.mark.parametrize("encoding", ["352x288 mpeg1video -bf 2 -q:v 3", "352x288 mpeg2video -flags +ildct -q:v 3"])
def test_the_four_cases_write_the_same_grey_i_frames(weir, encoding):
    stream = encode(encoding)
    assert len(stream) > 2 * 65536
    (output,) = {filtered(weir, stream, **case) for case in FOUR_CASES}
    assert_is_grey_version(output, stream)


@on_other_switches
def test_headers_may_straddle_buffers_and_requests(weir, switch):
    stream = Synthesizer().stream("I Pq IP PP II P " * 2)
    assert filtered(weir, stream, switch, request=513, prefetch=True) == filtered(weir, stream, mode="normal")


def test_a_reply_may_be_longer_than_its_request(weir):
    """Bytes that were held back from one request come with the next, when every picture is kept."""
    stream = Synthesizer().stream("I I I")
    second_picture = stream.index(b"\0\0\1\0", 600)
    run = weir.run(MPEG, input=weir.write("input.mpv", stream), request=second_picture + 5).ok()
    counters = run.result["region_counters"]
    assert counters["host0.adapter.receives"] > counters["storage0.adapter.reads"]
    assert_is_grey_version((run.out / "filtered.mpv").read_bytes(), stream)


def test_streams_that_end_around_a_request(weir):
    stream = Synthesizer().stream("I P")
    (output,) = {filtered(weir, stream, request=len(stream) + more, prefetch=True) for more in (-1, 0, 1)}
    assert_is_grey_version(output, stream)


def test_the_generated_stream_loses_its_p_frames_in_the_switch(weir):
    normal, active = (weir.run(MPEG, size="256KiB", mode=mode).ok() for mode in ("normal", "active"))
    assert active.metrics["host_io_bytes"] / normal.metrics["host_io_bytes"] == pytest.approx(0.365, abs=0.005)
    assert len(decode((active.out / "filtered.mpv").read_bytes())) == active.metrics["frames"] > 0


def test_other_files_are_refused(weir):
    for data, cause in [(b"", "empty"), (b"text\n", "sequence header"), (encode("64x48 mpeg2video", "vob"), "program")]:
        assert_refused(weir.run(MPEG, input=weir.write("film", data)), "film is not MPEG video", cause)


@pytest.mark.parametrize("mode", ["normal", "active"])
def test_damage_further_on_fails_the_run_and_says_where(weir, mode):
    stream = Synthesizer().stream("I I I")
    run = weir.run(MPEG, input=weir.write("cut.mpv", stream[: stream.rindex(b"\0\0\1\1") + 12]), mode=mode)
    assert run.code == 1
    assert "after 2 I frames" in run.stderr
