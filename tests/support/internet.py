"""Makes frames of IPv4 by hand."""

import struct
from ipaddress import IPv4Address

SERVER, PRIVATE = "198.51.100.7", "10.0.0.1"
ICMP, TCP, UDP = 1, 6, 17


def checksum(data):
    return 0xFFFF - (int.from_bytes(data + bytes(len(data) % 2), "big") % 0xFFFF or 0xFFFF)


def segment(protocol, source=(PRIVATE, 40000), to=(SERVER, 40001), payload=b"hello", check=None, flags=0x10):
    if protocol == UDP:
        at, data = 6, struct.pack("!4H", source[1], to[1], 8 + len(payload), 0) + payload
    else:
        at, data = 16, struct.pack("!HHIIBB3H", source[1], to[1], 1, 1, 0x50, flags, 999, 0, 0) + payload
    pseudo = IPv4Address(source[0]).packed + IPv4Address(to[0]).packed + struct.pack("!HH", protocol, len(data))
    return data[:at] + struct.pack("!H", checksum(pseudo + data) if check is None else check) + data[at + 2 :]


def ip_frame(
    protocol, data, source=PRIVATE, to=SERVER, *, tags=b"", options=b"", fragment=0, length=None, check=None, ttl=64
):
    length = 20 + len(options) + len(data) if length is None else length
    start = struct.pack("!BBHHHBB", 0x45 + len(options) // 4, 0, length, 77, fragment, ttl, protocol)
    rest = IPv4Address(source).packed + IPv4Address(to).packed + options
    header = start + struct.pack("!H", checksum(start + rest) if check is None else check) + rest
    return bytes.fromhex("020000000001020000000002") + tags + b"\x08\x00" + header + data


def frame(protocol, source=(PRIVATE, 40000), to=(SERVER, 40001), ttl=64, **more):
    return ip_frame(protocol, segment(protocol, source, to, **more), source[0], to[0], ttl=ttl)


def fragments(protocol, source=(PRIVATE, 40000), to=(SERVER, 40001)):
    data = segment(protocol, source, to, payload=bytes(range(200)))
    parts = [(data[:64], 0x2000), (data[64:128], 0x2008), (data[128:], 16)]
    return [ip_frame(protocol, part, source[0], to[0], fragment=word) for part, word in parts]


def frames_of(path):
    data, at, frames = path.read_bytes(), 24, []
    while at < len(data):
        frames.append(data[at + 16 : at + 16 + struct.unpack_from("<I", data, at + 8)[0]])
        at += 16 + len(frames[-1])
    return frames
