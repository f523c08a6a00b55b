"""Damages files at random, and tells a clean refusal from harm."""

import re
import shlex
import struct

SANITIZER_OPTIONS = {
    # Suspended coroutines own memory that looks leaked.
    "ASAN_OPTIONS": "detect_leaks=0:handle_abort=1:max_allocation_size_mb=2048:hard_rss_limit_mb=3072",
    "UBSAN_OPTIONS": "print_stacktrace=1",
}
# The last two are how an exception shows that nobody expected.
HARM = re.compile(r"Sanitizer|runtime error:|a model reported an error|^weir: (?!waiting)", re.MULTILINE)

EDGES = [0, 1, 2, 0x7F, 0x80, 0xFF, 0x7FFF, 0xFFFF, 0x10000, 2**31 - 1, 2**31, 2**32 - 1, 2**32, 2**63, 2**64 - 1]
NUMBERS = [*map(str, EDGES), "-1", str(2**63 - 1), str(-(2**63)), "1e400", "1e-400", "0x", "nan", "-0.0", "1_0", ".5"]
MARKS = [
    *"\0\t\r\n \"'#$%&()*+,-./:;<=>?[\\]^_`{|}~\ufeff\u00a0µ",
    *("${", "<<: ", "&a ", "*a", "---\n", "null", "!!", "(" * 300, "-" * 300, "x" * 300),
]


def check_survived(run, command):
    harmed = run.code < 0 or HARM.search(run.stderr)
    done = len(run.stdout.splitlines())
    assert not harmed, f"{shlex.join(command[:24])}\nended with {run.code} after {done} lines\n{run.stderr[:5000]}"


def damaged_text(rng, text):
    """Changes a few words, numbers or lines, so that much of the text stays valid."""
    for _ in range(rng.choice([1, 1, 2, 5])):
        pattern = rng.choice([r"\d+", r"\d+", r"[\w.]+", r"[\w.]+", r".*\n", r"[^\w\s]", r"(?s)."])
        places = list(re.finditer(pattern, text)) or [re.match("", text)]
        place = rng.choice(places)
        other = rng.choice(places)[0]
        new = rng.choice([other, other, place[0] + other, "", rng.choice(MARKS), place[0] + rng.choice(MARKS)])
        text = text[: place.start()] + (rng.choice(NUMBERS) if pattern == r"\d+" else new) + text[place.end() :]
    return text


def damaged_bytes(rng, data, parts=None):
    """Overwrites a few fields, each within one of `parts`, which are ranges."""
    data = bytearray(data)
    for _ in range(rng.choice([1, 1, 2, 8])):
        width = rng.choice([1, 1, 2, 4, 4, 8])
        at = min(rng.choice(rng.choice(parts or [range(len(data))])) // width * width, len(data) - width)
        old = int.from_bytes(data[at : at + width], "little")
        new = rng.choice(
            [rng.choice(EDGES), rng.getrandbits(64), old + rng.randint(-8, 8), old ^ 1 << rng.randrange(8)]
        )
        data[at : at + width] = (new % 256**width).to_bytes(width, "little")
    return data[: rng.randrange(len(data))] if rng.random() < 0.03 else data


def parts_of_elf(data):
    """Its headers and each section, so that the small tables are hit as often as the code."""
    wide = data[4] == 2
    programs, sections, _, _, program_bytes, program_count, section_bytes, section_count = struct.unpack_from(
        "<QQIHHHHH" if wide else "<IIIHHHHH", data, 32 if wide else 28
    )
    table = range(sections, sections + section_bytes * section_count)
    parts = [range(programs), range(programs, programs + program_bytes * program_count), table, table]
    for header in table[::section_bytes]:
        start, size = struct.unpack_from("<QQ" if wide else "<II", data, header + (24 if wide else 16))
        parts += [range(start, start + size)] if size != 0 and start + size <= len(data) else []
    return parts
