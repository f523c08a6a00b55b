"""Pieces of straight-line code: integer and floating-point work, and memory accesses that succeed."""

from .values import DOUBLE, SINGLE, FloatFormat, edge_integer
from .writer import Writer

NEAR_BYTES = 8192
DATA_BYTES = 1 << 20
ACCESS_BYTES = {"b": 1, "h": 2, "w": 4, "d": 8}
CTZW, CTZW_MASK = 0x6010101B, 0xFFF0707F
CZERO, CZERO_MASK = 0x0E005033, 0xFE00507F
ZCB, ZCB_MASK = 0x9C41, 0xFC43
ROUNDING_MODES = "rne rtz rdn rup rmm dyn dyn dyn"


def constant(w: Writer) -> None:
    w.emit(f"li x{w.target()}, {edge_integer(w.random, w.xlen):#x}")


def immediate(w: Writer) -> int:
    return w.random.choice([0, 1, -1, 255, 2047, -2048, w.random.randint(-32, 31), w.random.randint(-2048, 2047)])


def integer(w: Writer) -> None:
    first, second, target = w.source(), w.source(), w.target()
    operands = f"x{target}, x{target if w.chance(0.3) else first}"
    shift = w.pick("slli srli srai rori", "slliw srliw sraiw roriw slli.uw")
    width = 32 if shift.endswith("iw") else w.xlen
    forms = {
        f"{w.pick('add sub sll slt sltu xor srl sra or and', 'addw subw sllw srlw sraw')} {operands}, x{second}": 6,
        f"{w.pick('mul mulh mulhsu mulhu div divu rem remu', 'mulw divw divuw remw remuw')} {operands}, x{second}": 3,
        f"{w.pick('sh1add sh2add sh3add', 'add.uw sh1add.uw sh2add.uw sh3add.uw')} {operands}, x{second}": 1,
        f"{w.pick('andn orn xnor max maxu min minu rol ror', 'rolw rorw')} {operands}, x{second}": 2,
        f"{w.pick('clz ctz cpop sext.b sext.h zext.h orc.b rev8 mv', 'clzw ctzw cpopw sext.w')} {operands}": 2,
        f"{w.pick('addi slti sltiu xori ori andi', 'addiw')} {operands}, {immediate(w)}": 4,
        f"{shift} {operands}, {w.random.choice([0, width - 1, width // 2, w.random.randrange(width)])}": 3,
        f"{w.pick('lui auipc')} x{target}, {edge_integer(w.random, 32) >> w.random.choice([12, 27])}": 1,
        f"addi x{target}, sp, {w.random.randrange(0, 1024, 16)}": 0.3,
    }
    instruction = w.random.choices(list(forms), list(forms.values()))[0]
    if w.portable and instruction.startswith("ctzw"):  # QEMU 7.2 counts on into the upper half
        instruction = f"sext.w {operands}; ctzw x{target}, x{target}"
    w.emit(instruction)


def bits_and_ciphers(w: Writer) -> None:
    first, second, target = w.source(), w.source(), w.target()
    operands = f"x{target}, x{target if w.chance(0.3) else first}"
    forms = [
        f"{w.pick('bclr bext binv bset clmul clmulh clmulr')} {operands}, x{second}",
        f"{w.pick('bclri bexti binvi bseti')} {operands}, {w.random.choice([31, w.random.randrange(w.xlen)])}",
        f"{w.pick('pack packh xperm4 xperm8', 'packw')} {operands}, x{second}",
        f"{w.pick('brev8 sha256sum0 sha256sum1 sha256sig0 sha256sig1')} {operands}",
    ]
    if w.xlen == 32:
        forms += [
            f"aes32{w.pick('esi esmi dsi dsmi')} {operands}, x{second}, {w.random.randrange(4)}",
            f"sha512{w.pick('sum0r sum1r sig0l sig0h sig1l sig1h')} {operands}, x{second}",
            f"{w.pick('zip unzip')} {operands}",
        ]
    else:
        forms += [
            f"aes64{w.pick('es esm ds dsm ks2')} {operands}, x{second}",
            f"{w.pick('aes64im sha512sum0 sha512sum1 sha512sig0 sha512sig1')} {operands}",
            f"aes64ks1i {operands}, {w.random.randrange(11)}",
        ]
    w.emit(w.random.choice(forms))


def or_spelt_out(w: Writer, encoding: int, *meaning: str) -> None:
    """For what QEMU 7.2 lacks. With SPELT_OUT, older instructions take its place and the same room."""
    size = 4 if encoding & 3 == 3 else 2
    padding = [".2byte 1"] * (2 * len(meaning) - size // 2)
    w.emit(".2byte 1, 1, 1")  # A trap just before logs the word that starts four bytes after it.
    w.emit("#ifdef SPELT_OUT", ".option push", ".option norvc", *meaning, ".option pop")
    w.emit("#else", f".{size}byte {encoding:#x}", *padding, "#endif")


def conditional_zero(w: Writer) -> None:
    value, condition, target, if_zero = w.source(), w.source(), w.target(), w.chance(0.5)
    encoding = (0x0E005033 if if_zero else 0x0E007033) | condition << 20 | value << 15 | target << 7
    branch = f"{'beqz' if if_zero else 'bnez'} x{condition}, . + 12"
    or_spelt_out(w, encoding, branch, f"mv x{target}, x{value}", "j . + 8", f"li x{target}, 0")


def more_compressed(w: Writer) -> None:
    """Zcb."""
    with w.hold(preferred=w.random.randrange(8, 16)) as base, w.hold(preferred=w.random.randrange(8, 16)) as data:
        if not (8 <= base < 16 and 8 <= data < 16):
            return
        byte, half = w.random.randrange(4), w.random.choice([0, 2])
        accesses = {"lbu": 0x8000, "sb": 0x8800, "lhu": 0x8400, "lh": 0x8440, "sh": 0x8C00}
        name, fields = w.random.choice(list(accesses)), (base - 8) << 7 | (data - 8) << 2
        offset = byte if "b" in name else half
        w.emit(f"la x{base}, data + {w.random.randrange(NEAR_BYTES - 4)}")
        or_spelt_out(
            w, accesses[name] | fields | (offset & 1) << 6 | (offset & 2) << 4, f"{name} x{data}, {offset}(x{base})"
        )
        or_spelt_out(w, 0x9C41 | fields, f"mul x{base}, x{base}, x{data}")
        name = w.pick("zext.b sext.b zext.h sext.h not", "zext.w")
        number = ["zext.b", "sext.b", "zext.h", "sext.h", "zext.w", "not"].index(name)
        or_spelt_out(w, 0x9C61 | (base - 8) << 7 | number << 2, f"{name} x{base}, x{base}")


def integer_run(w: Writer) -> None:
    for _ in range(w.random.choice([1, 2, 3, 5, 8, 8, 90 if w.chance(0.1) else 4])):
        w.random.choices([constant, integer, bits_and_ciphers, conditional_zero], [5, 13, 3, 0.5])[0](w)


def idiom(w: Writer) -> None:
    """Sequences that compilers emit, and that a translator may therefore fuse."""
    a, b, source = w.target(), w.target(), w.source()
    shift, word = w.random.randrange(1, 32), "w" if w.xlen == 64 else ""
    left = w.random.choice([w.xlen - 8, w.xlen - 16, w.xlen // 2])
    sequences = [
        [f"slli x{a}, x{source}, {left}", f"{w.pick('srli srai')} x{b}, x{a}, {left - w.random.randrange(4)}"],
        [f"slli x{a}, x{source}, {left}", f"srli x{a}, x{a}, {left - w.random.randrange(4)}"],
        [f"slli x{a}, x{source}, {w.random.randint(1, 3)}", f"add x{b}, x{a}, x{w.source()}"],
        [f"slli{word} x{a}, x{source}, {shift}", f"srli{word} x{b}, x{source}, {32 - shift}", f"or x{a}, x{a}, x{b}"],
    ]
    w.emit(*w.random.choice(sequences))


def access(w: Writer) -> tuple[str, int]:
    """A load or store up to its address operand, and its size."""
    name = w.pick("lb lbu lh lhu lw lw sb sh sw sw flw fld fsw fsd", "lwu ld ld sd sd")
    if name[0] == "f":
        return f"{name} f{w.any_register()}", ACCESS_BYTES[name[2]]
    return f"{name} x{w.target() if name[0] == 'l' else w.source()}", ACCESS_BYTES[name[1]]


def memory(w: Writer) -> None:
    """Accesses around a page boundary or a line, or scattered so as to miss in caches and TLBs."""
    far = w.random.randrange(4096, DATA_BYTES - 4096, w.random.choice([8, 4096]))
    start = w.random.choice([4096, 4096 - 64, w.random.randrange(2048, NEAR_BYTES - 2048, 8), far])
    with w.hold(preferred=w.random.choice([0, 0, 2])) as base:
        w.emit(f"la x{base}, data + {start}")
        for _ in range(w.random.randint(1, 8)):
            instruction, size = access(w)
            offset = w.random.choice([immediate(w), w.random.randint(-8, 8), w.random.randrange(256)])
            w.emit(f"{instruction}, {offset if w.chance(0.25) else offset & -size}(x{base})")
            if w.chance(0.4):
                integer(w)


def conflicting_lines(w: Writer) -> None:
    """Goes back and forth among a few lines that share a set in any cache, so that their order in it matters."""
    with w.hold() as first, w.hold() as second, w.hold() as third:
        bases = [first, second, third][: w.random.randint(2, 3)]
        w.emit(*(f"la x{base}, data + {4096 + w.random.randrange(4) * DATA_BYTES // 4}" for base in bases))
        for _ in range(w.random.randint(4, 10)):
            w.emit(f"{access(w)[0]}, {w.random.choice([0, 8])}(x{w.random.choice(bases)})")


def computed_address(w: Writer) -> None:
    """An access whose address changes from one pass to the next, and which may overwrite its own base."""
    with w.hold() as base, w.hold() as index:
        unused_bits = w.xlen - w.random.choice([6, 12, 19])
        w.emit(f"slli x{index}, x{w.source()}, {unused_bits}", f"srli x{index}, x{index}, {unused_bits}")
        w.emit(f"la x{base}, data + 4064", f"add x{base}, x{base}, x{index}")
    w.emit(f"{access(w)[0] if w.chance(0.7) else f'lw x{base}'}, {w.random.randint(-8, 8)}(x{base})")


def atomic_name(w: Writer, size: str) -> str:
    return f"amo{w.pick('swap add xor and or min max minu maxu')}.{size}{w.random.choice(['', '.aq', '.rl', '.aqrl'])}"


def atomic(w: Writer) -> None:
    size = w.pick("w", "d")
    with w.hold() as base:
        w.emit(f"la x{base}, data + {4096 + w.random.randint(-8, 8) * ACCESS_BYTES[size]}")
        if w.chance(0.6):
            w.emit(f"{atomic_name(w, size)} x{w.target()}, x{w.source()}, (x{base})")
            return
        w.emit(f"lr.{size} x{w.target()}, (x{base})")
        integer(w)
        if w.chance(0.2):
            w.emit(f"addi x{base}, x{base}, 1024")
        for _ in range(w.random.randint(1, 2)):
            w.emit(f"sc.{size} x{w.target()}, x{w.source()}, (x{base})")


def fence(w: Writer) -> None:
    w.emit(w.random.choice(["fence", "fence r, rw", "fence.tso", "fence.i" if w.chance(0.2) else "nop"]))


def float_instruction(w: Writer, form: FloatFormat, registers: list[int]) -> str:
    a, b, c = (f"f{w.random.choice(registers)}" for _ in range(3))
    result = f"f{w.random.choice(registers) if w.chance(0.3) else w.any_register()}"
    s, mode, whole = form.suffix, w.pick(ROUNDING_MODES), w.pick("w wu", "l lu")
    # The assembler takes no rounding mode for conversions that are always exact.
    from_whole_mode = "" if form is DOUBLE and whole[0] == "w" else f", {mode}"
    forms = {
        f"{w.pick('fadd fsub fmul fdiv')}.{s} {result}, {a}, {b}, {mode}": 8,
        f"{w.pick('fmadd fmsub fnmadd fnmsub')}.{s} {result}, {a}, {b}, {c}, {mode}": 4,
        f"fsqrt.{s} {result}, {a}, {mode}": 1,
        f"{w.pick('fmin fmax fsgnj fsgnjn fsgnjx')}.{s} {result}, {a}, {b}": 3,
        f"{w.pick('feq flt fle')}.{s} x{w.target()}, {a}, {b}": 2,
        f"{w.pick(f'fclass.{s} fmv.x.w', 'fmv.x.d')} x{w.target()}, {a}": 1,
        f"{w.pick('fmv.w.x', 'fmv.d.x')} {result}, x{w.source()}": 1,
        f"fcvt.{whole}.{s} x{w.target()}, {a}, {mode}": 3,
        f"fcvt.{s}.{whole} {result}, x{w.source()}{from_whole_mode}": 2,
        f"fcvt.s.d {result}, {a}, {mode}" if form is DOUBLE else f"fcvt.d.s {result}, {a}": 2,
    }
    return w.random.choices(list(forms), list(forms.values()))[0]


def floating_point(w: Writer) -> None:
    form = w.random.choice([SINGLE, DOUBLE])
    registers = [w.any_register() for _ in range(4)]  # the last keeps what it had, which may be badly boxed
    table = w.label()
    with w.elsewhere(".rodata"):
        w.emit(".balign 8", f"{table}: .quad " + ", ".join(hex(form.edge_value(w.random)) for _ in range(3)))
    with w.hold() as base:
        w.emit(f"la x{base}, {table}", *(f"{form.load} f{registers[i]}, {8 * i}(x{base})" for i in range(3)))
    if w.chance(0.3):
        w.emit(f"fsrmi {w.random.choice([0, 0, 0, 1, 2, 3, 4])}")
    for _ in range(w.random.randint(1, 6)):
        w.emit(float_instruction(w, form, registers))
        if w.chance(0.5):
            w.emit(f"fsflagsi x{w.target()}, {w.random.randrange(2)}")  # an accrued inexact opens fast paths


def random_encoding(w: Writer) -> None:
    """Arbitrary bits under an opcode that only computes: legal, a hint or illegal, as the decoder sees fit."""
    bits = w.random.getrandbits
    if w.chance(0.7):
        opcode = w.random.choice([0x13, 0x1B, 0x33, 0x3B, 0x43, 0x4F, 0x53, 0x53])
        funct7 = w.random.choice([0, 1, 4, 5, 0x10, 0x14, 0x20, 0x21, 0x30, 0x34, 0x35, 0x60, 0x70, 0x78, bits(7)])
        second = w.random.choice([bits(2), bits(5)])
        encoding = funct7 << 25 | second << 20 | bits(8) << 12 | w.target() << 7 | opcode
        if not w.portable or (encoding & CTZW_MASK != CTZW and encoding & CZERO_MASK != CZERO):
            w.emit(f".insn 4, {encoding:#x}")
        return
    target, low = w.target(), w.random.choice([0, bits(5)])
    # c.addi, c.li, c.lui and c.slli; then the register arithmetic of quadrant 1, and c.addi4spn.
    choices = [pattern | target << 7 for pattern in (0x0001, 0x4001, 0x6001, 0x0002)]
    encoding = w.random.choice(choices) | bits(1) << 12 | low << 2
    if 8 <= target < 16:
        arithmetic = 0x8001 | bits(3) << 10 | (target - 8) << 7 | low << 2
        encoding = w.random.choice([encoding, arithmetic, bits(2) << 5 | (target - 8) << 2])
    if not w.portable or encoding & ZCB_MASK != ZCB:
        w.emit(f".2byte {encoding:#x}")
