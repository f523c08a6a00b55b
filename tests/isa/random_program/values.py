"""Operand values that lean towards the edges, where simulators go wrong."""

from dataclasses import dataclass
from random import Random


def edge_integer(random: Random, bits: int) -> int:
    power = 1 << random.choice([0, 7, 8, 15, 16, 31, 31, 32, bits - 1, bits - 1, random.randrange(bits)])
    near_power = random.choice([power, -power]) + random.choice([-1, 0, 0, 1])
    sparse_bytes = int.from_bytes(bytes(random.choice([0, random.randrange(256)]) for _ in range(8)), "little")
    choices = [near_power, near_power, random.randint(-2, 2), random.randrange(70), sparse_bytes]
    return random.choice([*choices, random.getrandbits(bits), random.getrandbits(bits)]) % (1 << bits)


@dataclass(frozen=True)
class FloatFormat:
    suffix: str
    load: str
    exponent_bits: int
    fraction_bits: int

    def edge_value(self, random: Random) -> int:
        """Zeros, subnormals, infinities, NaNs, ties, and the limits of the integer and single formats."""
        top = (1 << self.exponent_bits) - 1
        one = top // 2
        places = [0, 0, top, top, one // 2, one * 3 // 2, one - 126, one + 127, one + 31, one + 63]
        near_one = one + random.choice([0, 0, 0, 1, self.fraction_bits, -self.fraction_bits])
        exponent = random.choice([random.choice(places), near_one]) + random.choice([-2, -1, 0, 0, 1])
        run = (-1 << random.randint(0, self.fraction_bits)) ^ (-1 << random.randint(0, self.fraction_bits))
        fraction = random.choice([0, 0, -1, run, ~run, random.getrandbits(64)]) % (1 << self.fraction_bits)
        head = random.getrandbits(1) << self.exponent_bits | min(max(exponent, 0), top)
        return head << self.fraction_bits | fraction


SINGLE = FloatFormat("s", "flw", 8, 23)
DOUBLE = FloatFormat("d", "fld", 11, 52)
