"""Writes small random streams with the syntax that FFmpeg decodes but never encodes."""

import random
import re
from dataclasses import dataclass

from support.native_driver import ROOT

COLUMNS, FRAME_ROWS = 6, 6
INTRA, MOTION, PATTERN, QUANTISER = "is_intra", "has_motion", "has_pattern", "has_quantiser"
HEADER = (ROOT / "handlers/mpeg/vlc_codes.h").read_text()


def code_list(name: str) -> list[str]:
    return re.findall(r'"([01]+)"', HEADER.split(name + "[")[1].split("};")[0])


ADDRESSES, PATTERNS, MOTIONS = code_list("kAddressCodes"), code_list("kPatternCodes"), code_list("kMotionCodes")
DC_SIZES, BLOCK_ENDS = (code_list("kLumaDcCodes"), code_list("kChromaDcCodes")), code_list("kEndOfBlockCodes")
TYPES: list[tuple[str, ...]] = re.findall(r'\{([a-z_| ]+), \{"([01]*)", "([01]+)"', HEADER)
RUN_LEVELS = re.findall(r'\{(\d+), (\d+), \{"([01]+)", "([01]+)"', HEADER)


def bits(value: int, count: int) -> str:
    return format(value % (1 << count), f"0{count:d}b") if count else ""


@dataclass
class Synthesizer:
    seed: int = 0
    mpeg2: bool = True
    chroma_format: int = 1
    escape_everything: bool = False  # the same pictures, without Tables B.14 and B.15
    refer_to_earlier_frame: bool = False  # in the P field of an I frame, against the standard

    def stream(self, frames: str) -> bytes:
        """Takes words such as "I P IP": one letter for a frame picture, two for fields, and a final q for matrices."""
        self.rng: random.Random = random.Random(self.seed)
        self.bytes = bytearray()
        self.unit(0xB3, bits(16 * COLUMNS, 12), bits(16 * FRAME_ROWS, 12), "00010011", "1" * 19, bits(20, 10), "000")
        if self.mpeg2:
            self.unit(0xB5, "0001", bits(0x48, 8), "0", bits(self.chroma_format, 2), "0" * 16, "1", "0" * 16)
        self.unit(0xB8, "0" * 12, "1", "0" * 12, "10")
        for number, frame in enumerate(frames.split()):
            types = frame.rstrip("q")
            structures = [3] if len(types) == 1 else self.rng.sample([1, 2], 2)
            for kind, structure in zip(types, structures, strict=True):
                self.structure: int = structure
                self.picture(number, kind == "P", frame.endswith("q"))
        self.unit(0xB7)
        return bytes(self.bytes)

    def unit(self, code: int, *fields: str) -> None:
        text = "".join(fields)
        text += "0" * (-len(text) % 8)
        self.bytes += b"\0\0\1" + bytes([code]) + int("0" + text, 2).to_bytes(len(text) // 8, "big")
        self.bytes += bytes(self.rng.choice([0, 0, 1, 30]) if code != 0xB7 else 0)

    def random_bits(self, count: int) -> str:
        return bits(self.rng.getrandbits(count), count)

    def picture(self, number: int, predicted: bool, load_matrices: bool) -> None:
        rng = self.rng
        self.predicted = predicted
        self.precision, self.conceals, self.table, self.has_dct_type = 0, 0, 0, False
        self.f_codes = [rng.randint(1, 3), rng.randint(1, 3)]
        self.unit(0, bits(number, 10), bits(1 + predicted, 3), "1" * 16, "0111" * predicted, "0")
        if self.mpeg2:
            self.precision, self.conceals, self.table = rng.randrange(4), rng.randrange(2), rng.randrange(2)
            self.has_dct_type = self.structure == 3 and not predicted
            frame_dct_only = self.structure == 3 and predicted
            coding = [
                bits(self.precision, 2),
                bits(self.structure, 2),
                "0",
                bits(frame_dct_only, 1),
                str(self.conceals),
            ]
            coding += [self.random_bits(1), str(self.table), self.random_bits(1), "0000"]
            self.unit(0xB5, "1000", *(bits(code, 4) for code in self.f_codes), "1" * 8, *coding)
        if load_matrices:
            matrices = ["1" + bits(8, 8) + "".join(bits(rng.randint(8, 24), 8) for _ in range(63)) for _ in range(2)]
            self.unit(0xB5, "0011", *matrices, "00")
        self.unit(0xB2, bits(0x5555, 16))
        for row in range(FRAME_ROWS if self.structure == 3 else FRAME_ROWS // 2):
            cut = rng.randrange(COLUMNS)
            for columns in filter(None, [range(cut), range(cut, COLUMNS)]):
                self.slice(row, columns)

    def slice(self, row: int, columns: range) -> None:
        fields = [bits(self.rng.randint(1, 4), 5), self.rng.choice(["0", "1000000000"])]
        self.dc = [0, 0, 0]
        previous = -1
        for column in columns:
            if self.predicted and self.refer_to_earlier_frame and column in columns[1:-1] and self.rng.random() < 0.2:
                self.dc = [0, 0, 0]
                continue
            stuffing = 0 if self.mpeg2 else self.rng.randrange(3)
            fields += [ADDRESSES[34] * stuffing, ADDRESSES[column - previous - 1], self.macroblock()]
            previous = column
        self.unit(row + 1, *fields)

    def macroblock(self) -> str:
        rng = self.rng
        choices = [(flags, codes[self.predicted]) for flags, *codes in TYPES if codes[self.predicted]]
        flags, text = rng.choice([c for c in choices if self.refer_to_earlier_frame or not c[0].startswith(PATTERN)])
        motion = 1
        if MOTION in flags and self.structure != 3:
            motion = rng.randint(1, 2 + self.refer_to_earlier_frame)
            text += bits(motion, 2)
        text += self.random_bits(self.has_dct_type)
        text += bits(rng.randint(1, 4), 5) if QUANTISER in flags else ""
        if MOTION in flags or (INTRA in flags and self.conceals):
            text += self.vectors(motion) + "1" * (INTRA in flags)
        chroma_blocks = 1 << self.chroma_format
        if INTRA in flags:
            components = [0] * 4 + [1, 2] * (chroma_blocks // 2)
            return text + "".join(self.dc_difference(c) + self.coefficients(1, self.table) for c in components)
        self.dc = [0, 0, 0]
        if PATTERN not in flags:
            return text
        pattern, more = rng.randint(1, rng.choice([3, 63])), self.random_bits(chroma_blocks - 2)
        blocks = pattern.bit_count() + more.count("1")
        return text + PATTERNS[pattern] + more + "".join(self.coefficients(0, 0) for _ in range(blocks))

    def vectors(self, motion: int) -> str:
        """Only an I picture's vectors move, since those of a P picture would have to stay inside it."""
        text = ""
        for _ in range(2 if motion == 2 else 1):
            text += str(self.structure % 2) if self.structure != 3 and motion != 3 else ""  # the other field
            for f_code in self.f_codes:
                magnitude = 0 if self.predicted else self.rng.randrange(17)
                text += MOTIONS[magnitude] + self.random_bits(f_code if magnitude else 0)
                text += self.rng.choice(["0", "10", "11"]) if motion == 3 else ""
        return text

    def dc_difference(self, component: int) -> str:
        reach = 1 << self.rng.randrange(8 + self.precision)
        difference = self.rng.randrange(-reach, reach) - self.dc[component]
        self.dc[component] += difference
        size = difference.bit_length()
        return DC_SIZES[component > 0][size] + bits(difference - (difference < 0), size)

    def coefficients(self, filled: int, table: int) -> str:
        text = ""
        for _ in range(self.rng.randint(1 - filled, 4)):
            run, level, *codes = self.rng.choice(RUN_LEVELS if self.rng.random() < 0.8 else RUN_LEVELS[:1])
            sign, large = self.rng.choice([1, -1]), self.rng.choice([0] * 20 + [100, 127, 200])
            if filled + int(run) >= 64:
                break
            if large or self.escape_everything:
                text += "000001" + bits(int(run), 6) + self.escaped_level(sign * (int(level) + large))
            else:
                text += ("1" if filled == 0 and codes[0] == "11" else codes[table]) + bits(sign < 0, 1)
            filled += int(run) + 1
        return text + BLOCK_ENDS[table]

    def escaped_level(self, level: int) -> str:
        if self.mpeg2:
            return bits(level, 12)
        return bits(level, 8) if abs(level) < 128 else bits(128 * (level < 0), 8) + bits(level, 8)
