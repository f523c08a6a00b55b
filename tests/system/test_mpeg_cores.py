"""The MPEG filter's cores and the stream generator, built natively, against FFmpeg."""

import os
import random
import subprocess

import pytest
from support.ffmpeg import assert_is_grey_version, decode, encode, run
from support.mpeg_synthesis import Synthesizer
from support.native_driver import FLAGS, ROOT, build_driver

ROUNDS = int(os.environ.get("WEIR_FUZZ_ROUNDS", "1"))
MATRIX = ",".join(str(8 + index % 23) for index in range(64))
ENCODINGS = [
    "176x144 mpeg1video -bf 2",
    "176x144 mpeg1video -q:v 1 -qmin 1",  # long escapes
    f"50x34 mpeg1video -intra_matrix {MATRIX} -inter_matrix {MATRIX}",
    "640x96 mpeg1video -ps 200 -b:v 900k -lumi_mask 0.3 -scplx_mask 0.5",  # slices within rows, changing quantisers
    "176x144 mpeg2video -bf 2 -flags +cgop -sc_threshold 1000000000",
    "176x144 mpeg2video -intra_vlc 1 -q:v 1 -qmin 1 -dc 11",
    "176x144 mpeg2video -flags +ildct+ilme -alternate_scan 1 -dc 9 -bf 1",
    "176x144 mpeg2video -pix_fmt yuv422p -intra_vlc 1 -non_linear_quant 1 -qmax 28 -dc 10",
    "640x96 mpeg2video -ps 100 -scplx_mask 0.5 -seq_disp_ext 1 -scan_offset 1",
    "64x48 mpeg2video -b:v 2M -minrate 2M -maxrate 2M -bufsize 200k",  # stuffing
    "16x2880 mpeg2video",
    "4112x16 mpeg2video",
]


@pytest.fixture(scope="module")
def driver(tmp_path_factory):
    return build_driver("mpeg", tmp_path_factory.mktemp("mpeg"))


@pytest.fixture(scope="module")
def generator(tmp_path_factory):
    program = tmp_path_factory.mktemp("generator") / "generator"
    native = ROOT / "handlers/mpeg/native"
    sources = [ROOT / "tests/system/drivers/mpeg_generator_driver.cpp", native / "mpeg_generator.cpp"]
    subprocess.run(["g++", "-std=c++20", *FLAGS, "-O0", f"-I{ROOT}/handlers", *sources, "-o", program], check=True)
    return lambda *arguments, stdin=b"": run([program, *map(str, arguments)], stdin)


@pytest.fixture
def convert(driver, tmp_path):
    """Gives each stream's output as bytes, or its error as a string."""

    def convert_all(*streams, stage="grey", largest_piece=512):
        paths = [tmp_path / str(index) for index in range(len(streams))]
        for path, stream in zip(paths, streams, strict=True):
            path.write_bytes(stream)
        verdicts = run([driver, stage, str(largest_piece), *paths]).decode().splitlines()
        return [p.with_suffix(".out").read_bytes() if v == "ok" else v for p, v in zip(paths, verdicts, strict=True)]

    return convert_all


def units(stream):
    return [b"\0\0\1" + unit for unit in stream.split(b"\0\0\1")[1:]]


def pictures(stream):
    """Each picture's temporal reference and type."""
    return [(unit[4] << 2 | unit[5] >> 6, " IPB"[unit[5] >> 3 & 7]) for unit in units(stream) if unit[3] == 0]


@pytest.mark.parametrize("encoding", ENCODINGS, ids=lambda encoding: encoding[:50])
def test_ffmpeg_streams_turn_grey(convert, encoding):
    stream = encode(encoding)
    assert_is_grey_version(*convert(stream), stream)


@pytest.mark.parametrize("seed", range(ROUNDS))
@pytest.mark.parametrize(
    ("options", "frames"),
    [
        ({"mpeg2": False}, "I I I"),
        ({}, "I P II PP IP P IP IP IP I"),
        ({"chroma_format": 2}, "IP PP IP II I IP"),
        ({"chroma_format": 3}, "IP I IP"),
        ({}, "I Pq IP PPq P I IPq I"),
    ],
    ids=["stuffing", "fields", "fields_422", "fields_444", "matrices_of_dropped_pictures"],
)
def test_rare_syntax_turns_grey(convert, options, frames, seed):
    stream = Synthesizer(seed, **options).stream(frames)
    assert_is_grey_version(*convert(stream), stream)


def test_p_field_that_refers_to_a_dropped_frame_still_decodes(convert):
    frames = decode(*convert(Synthesizer(refer_to_earlier_frame=True).stream("I" + " P IP" * 8)))
    assert [set(chroma) for _, chroma in frames] == [{128}] * 9


def test_coefficient_codes_mean_what_their_escapes_mean():
    frames = "I " * 8
    assert decode(Synthesizer().stream(frames)) == decode(Synthesizer(escape_everything=True).stream(frames))


def test_filter_keeps_headers_and_i_pictures_byte_for_byte(convert):
    stream = encode("64x48 mpeg2video -bf 2")
    expected, keeping = b"", True
    for unit in units(stream):
        keeping = unit[5] >> 3 & 7 == 1 if unit[3] == 0 else keeping or unit[3] in (0xB3, 0xB8)
        expected += unit * keeping
    expected += b"\0\0\1\xb7" * (not keeping)
    assert {kind for _, kind in pictures(stream)} == {"I", "P", "B"}
    for largest_piece in (1, 2, 5, 30, 60, 512, 65536):
        assert convert(stream, stage="filter", largest_piece=largest_piece) == [expected]


def test_output_does_not_depend_on_the_pieces(convert):
    stream = b"\0" * 5 + Synthesizer().stream("IP Pq II PP I P")
    (output,) = {convert(stream, largest_piece=size)[0] for size in (1, 3, 30, 65536)}
    assert pictures(output) == [(0, "I"), (0, "P"), (1, "I"), (1, "I"), (2, "I")]
    assert output.endswith(b"\0\0\1\xb7")


def test_joined_sequences_convert_as_they_do_apart(convert):
    first, second = Synthesizer().stream("Iq Pq"), Synthesizer(mpeg2=False).stream("I")
    joined, *apart = convert(first + Synthesizer().stream("P") + second, first, second)
    assert joined == b"".join(apart)


def test_bad_input_is_explained(convert):
    parts = units(Synthesizer().stream("II"))
    second_field = max(index for index, unit in enumerate(parts) if unit[3] == 0)
    cases = [
        (b"", "does not begin with a sequence header"),
        (b"plain text\n" * 100, "does not begin with a sequence header"),
        (encode("64x48 mpeg2video", container="vob"), "multiplex"),
        (encode("64x48 mpeg4", container="m4v"), "does not begin with a sequence header"),
        (Synthesizer().stream("P P"), "no I frame"),
        (b"".join(parts[:second_field]), "lacks its second field"),
        (b"".join(parts[:-2]), "picture is cut short"),
        (b"".join(parts[:-2]) + parts[-2][:12], "damaged or cut short"),
        (b"".join(parts[:-3] + parts[-2:]), "macroblocks are missing"),
        (b"".join([*parts[:2], b"\0\0\1\xb5\x50\x01", *parts[2:]]), "scalable"),
    ]
    for error, (_, cause) in zip(convert(*(stream for stream, _ in cases)), cases, strict=True):
        assert cause in error


@pytest.mark.parametrize("seed", range(ROUNDS))
def test_damage_never_crashes(convert, seed):
    rng = random.Random(seed)
    originals = [Synthesizer(seed, chroma_format=2).stream("IPq P"), Synthesizer(seed, mpeg2=False).stream("I")]
    streams = []
    for _ in range(400):
        stream = bytearray(rng.choice(originals))
        at = rng.randrange(rng.choice([200, len(stream)]))
        noise = rng.choice([b"", rng.randbytes(1), rng.randbytes(9), b"\0\0\1" + rng.randbytes(1), b"\xff" * 40])
        stream[at : at + rng.choice([0, 1, 20, len(stream)])] = noise
        streams.append(stream)
    results = convert(*streams)
    accepted = [result for result in results if isinstance(result, bytes)]
    assert 0 < len(accepted) < len(results) / 2
    assert convert(*accepted) == accepted


@pytest.mark.parametrize("size", [16384, 65999, 2202640])
def test_generated_stream_has_its_size_and_share_of_p_pictures(generator, convert, size):
    stream = generator(size, 1)
    assert len(stream) == size
    assert len(convert(stream, stage="filter")[0]) / size == pytest.approx(0.365, abs=0.003)
    assert_is_grey_version(*convert(stream), stream)


def test_generator_follows_its_seed(generator):
    assert generator(20000, 1) == generator(20000, 1) != generator(20000, 2)


def test_other_files_are_named(generator):
    stream = generator(20000, 1)
    assert generator(stdin=stream) == generator(stdin=b"\0" + Synthesizer().stream("I")) == b""
    for data, cause in [
        (b"", b"empty"),
        (bytes(100), b"does not begin"),
        (b"text", b"does not begin"),
        (stream[:9], b"cut short"),
        (stream[:4] + bytes(8), b"damaged"),
        (b"\0\0\0\x20ftypisom", b"MP4"),
        (encode("64x48 mpeg2video", container="vob"), b"program stream"),
        (encode("64x48 mpeg2video", container="mpegts"), b"transport stream"),
    ]:
        assert cause in generator(stdin=data)
