"""FFmpeg, as the maker of MPEG streams and the judge of filtered ones."""

import re
import subprocess


def run(command, stdin=b""):
    done = subprocess.run(command, input=stdin, capture_output=True, check=False)
    assert (done.returncode, done.stderr.decode()) == (0, "")
    return done.stdout


def encode(encoding, container="mpeg2video"):
    size, codec, *options = encoding.split()
    source = ["-f", "lavfi", "-i", f"testsrc2=s=176x144:d=0.56,noise=alls=20:allf=t,scale={size}"]
    container = codec if container == "mpeg2video" else container
    return run(["ffmpeg", "-v", "error", *source, "-c:v", codec, "-g", "5", *options, "-f", container, "-"])


def decode(stream, only_i_frames=False):
    """Each frame's luma and chroma. Any complaint from FFmpeg fails the test."""
    command = ["ffmpeg", "-v", "error", "-f", "mpegvideo", "-i", "-"]
    command += ["-vf", r"select=eq(pict_type\,I)"] * only_i_frames
    header, data = run([*command, "-fps_mode", "passthrough", "-f", "yuv4mpegpipe", "-"], stream).split(b"\n", 1)
    width, height, chroma = map(int, re.search(rb"W(\d+) H(\d+) .* C(\d+)", header).groups())
    luma_end = len(b"FRAME\n") + width * height
    step = luma_end + width * height * {420: 1, 422: 2, 444: 4}[chroma] // 2
    return [(data[at : at + luma_end], data[at + luma_end : at + step]) for at in range(0, len(data), step)]


def assert_is_grey_version(output, stream):
    assert isinstance(output, bytes), output
    before, after = decode(stream, only_i_frames=True), decode(output)
    assert len(after) == len(before) > 0
    assert [index for index in range(len(after)) if after[index][0] != before[index][0]] == []
    assert set(before[0][1]) != {128}
    assert set(b"".join(chroma for _, chroma in after)) == {128}
