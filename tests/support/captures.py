"""Makes and reads captures with Wireshark's tools."""

import subprocess


def wireshark(*args, text=None):
    return subprocess.run(args, input=text, capture_output=True, text=True, check=True).stdout


def write_capture(path, frames, kind="pcap"):
    dump = "".join(f"000000 {frame.hex(' ')}\n" for frame in frames)
    wireshark("text2pcap", "-q", "-F", kind, "-", path, text=dump)
    return path


def fields(path, *names, options=()):
    """A row of these fields for each frame."""
    picks = [word for name in names for word in ("-e", name)]
    return [line.split("\t") for line in wireshark("tshark", "-r", path, *options, "-T", "fields", *picks).splitlines()]
