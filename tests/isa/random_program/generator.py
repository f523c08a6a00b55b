"""Nests pieces in loops, branches and calls. Every program ends, whatever its pieces compute."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from . import compute, system
from .values import edge_integer
from .writer import Writer

Piece = Callable[[Writer], None]

QUIET_PIECES: dict[Piece, float] = {
    compute.integer_run: 10,
    compute.idiom: 1,
    compute.more_compressed: 1,
    compute.memory: 4,
    compute.conflicting_lines: 1,
    compute.computed_address: 2,
    compute.floating_point: 5,
    compute.atomic: 1.5,
    compute.fence: 0.3,
}
TRAPPING_PIECES: dict[Piece, float] = {
    compute.random_encoding: 3,
    system.csr: 1,
    system.trap: 0.7,
    system.float_unit_off: 0.3,
    system.stray_access: 0.3,
    system.enter_user_mode: 1,
    system.configure_pmp: 0.7,
    system.guarded_access: 2,
    system.guarded_call: 0.7,
    system.software_interrupt: 0.3,
}
# These depend on time, or on what QEMU 7.2 lacks or gets wrong (it reports a faulting AMO as a load).
UNPORTABLE_PIECES: dict[Piece, float] = {
    system.timer_interrupt: 1,
    system.counter: 2,
    system.faulting_atomic: 0.5,
    system.wild_load: 0.5,
}
DEEPEST = 3


@dataclass(frozen=True)
class Program:
    source: str
    # The code before each checkpoint, to show when a comparison fails there.
    sections: list[str]


class Generator:
    def __init__(self, writer: Writer) -> None:
        self.w = writer
        self.pieces = QUIET_PIECES | TRAPPING_PIECES | ({} if writer.portable else UNPORTABLE_PIECES)
        self.depth = 0

    def body(self) -> None:
        w = self.w
        structures = [self.loop, self.branch, self.branch, self.call, self.switch, self.recursion, self.patch]
        self.depth += 1
        for _ in range(w.random.randint(1, 4)):
            if self.depth < DEEPEST and w.chance(0.3):
                w.random.choice(structures)()
            else:
                w.random.choices(list(self.pieces), list(self.pieces.values()))[0](w)
        self.depth -= 1

    def loop(self) -> None:
        w, top, pieces = self.w, self.w.label(), self.pieces
        hot = self.depth == 1 and w.chance(0.5)
        if hot:
            self.pieces = QUIET_PIECES
        with w.hold() as counter:
            w.emit(f"li x{counter}, {w.random.randint(1, 200 if hot else 4)}", f"{top}:")
            self.body()
            w.emit(f"addi x{counter}, x{counter}, -1", f"{w.pick('bnez bgtz')} x{counter}, {top}")
        self.pieces = pieces

    def branch(self) -> None:
        w, skip, join = self.w, self.w.label(), self.w.label()
        w.emit(f"{w.pick('beq bne blt bge bltu bgeu')} x{w.source()}, x{w.random.choice([0, w.source()])}, {skip}")
        if w.chance(0.3):
            compute.integer(w)
        else:
            self.body()
        if w.chance(0.5):
            w.emit(f"j {join}", f"{skip}:")
            self.body()
            skip = join
        w.emit(f"{skip}:")

    def call(self) -> None:
        """One function called from several places; some return past the call, which defeats a return stack."""
        w, function = self.w, self.w.label()
        overshoot = w.random.choice([0, 0, 0, 1, 4])
        with w.hold(preferred=w.random.choice([1, 1, 5, 0])) as link:
            with w.elsewhere(f".text, {self.depth}"):
                w.emit(f"{function}:")
                self.body()
                w.emit(f"jalr x0, {overshoot}(x{link})")
            for _ in range(w.random.randint(1, 3)):
                if w.chance(0.5):
                    w.emit(f"jal x{link}, {function}")
                else:
                    w.emit(f"la x{link}, {function} + 8", f"jalr x{link}, -8(x{link})")
                if overshoot == 4:
                    w.emit(".4byte 0")
                compute.integer(w)

    def switch(self) -> None:
        w, table, join = self.w, self.w.label(), self.w.label()
        cases = [w.label() for _ in range(4)]
        with w.hold() as index, w.hold() as base:
            w.emit(f"andi x{index}, x{w.source()}, 3", f"la x{base}, {table}", f"sh2add x{base}, x{index}, x{base}")
            w.emit(f"{'lwu' if w.xlen == 64 else 'lw'} x{base}, (x{base})", f"jr x{base}")
        with w.elsewhere(".rodata"):
            w.emit(".balign 4", f"{table}: .4byte {', '.join(cases)}")
        for case in cases:
            w.emit(f"{case}:")
            compute.integer_run(w)
            w.emit(w.random.choice([f"j {join}", "nop"]))
        w.emit(f"{join}:")

    def recursion(self) -> None:
        w, function, bottom = self.w, self.w.label(), self.w.label()
        with w.hold(preferred=1) as link, w.hold(preferred=2) as stack, w.hold() as depth:
            w.emit(f"la x{stack}, stack_top", f"li x{depth}, {w.random.choice([2, 5, 80])}", f"jal x{link}, {function}")
            with w.elsewhere(f".text, {self.depth}"):
                w.emit(f"{function}: addi x{stack}, x{stack}, -16", f"STORE x{link}, (x{stack})")
                w.emit(f"addi x{depth}, x{depth}, -1", f"beqz x{depth}, {bottom}", f"jal x{link}, {function}")
                w.emit(f"{bottom}:")
                compute.integer(w)
                w.emit(f"LOAD x{link}, (x{stack})", f"addi x{stack}, x{stack}, 16", f"jr x{link}")

    def patch(self) -> None:
        """Rewrites the immediate of an instruction that lies just ahead, and may have run before."""
        w, site = self.w, self.w.label()
        with w.hold() as base, w.hold() as half:
            w.emit(f"slli x{half}, x{w.source()}, 4", f"la x{base}, {site}", f"sh x{half}, 2(x{base})", "fence.i")
        w.emit(f"{site}: .insn 4, {w.target() << 7 | 0x13:#x}")  # addi rd, x0, 0


def generate(seed: int, xlen: int, *, portable: bool, sections: int = 150) -> Program:
    """A portable program does the same on every correct RISC-V machine; the others also watch the clock."""
    w = Writer(seed, xlen, portable)
    generator = Generator(w)
    w.emit(f'#include "{Path(__file__).with_name("runtime.S")}"')
    with w.elsewhere(".data"):
        w.emit(".balign 4096", "data:")
        w.emit(*(f".quad {edge_integer(w.random, 64):#x}" for _ in range(compute.NEAR_BYTES // 8)))
        w.emit(f".zero {compute.DATA_BYTES - compute.NEAR_BYTES}", "data_end:")
    w.emit("random_code:")
    texts = []
    for index in range(sections):
        start = len(w.lines)
        w.emit(f".option {'rvc' if w.chance(0.7) else 'norvc'}")
        generator.body()
        w.emit(f"CHECKPOINT {index}")
        texts.append("\n".join(w.lines[start:]))
    w.emit("ebreak", "j finish", "")
    return Program("\n".join(w.lines), texts)
