"""Pieces that trap, or use CSRs, privilege and the CLINT. Each is safe in either mode: in user mode it traps more."""

from . import compute
from .values import edge_integer
from .writer import Writer

MSIP, MTIMECMP, MTIME = 0x2000000, 0x2004000, 0x200BFF8
UNMAPPED = 0x1800000
MIE, MPP, FS, MPRV = 0x8, 0x1800, 0x6000, 0x20000
PMP_TOR, PMP_NA4, PMP_NAPOT, PMP_LOCK = 0x08, 0x10, 0x18, 0x80


def change_status(w: Writer, instruction: str, bits: int) -> None:
    with w.hold() as register:
        w.emit(f"li x{register}, {bits:#x}", f"{instruction} mstatus, x{register}")


def csr(w: Writer) -> None:
    name = w.pick("mscratch mtval fflags frm fcsr")
    operation = w.pick("csrrw csrrs csrrc")
    if w.chance(0.5):
        w.emit(f"{operation} x{w.target()}, {name}, x{w.source()}")
    else:
        w.emit(f"{operation}i x{w.target()}, {name}, {w.random.randrange(32)}")
    if name in ("frm", "fcsr"):
        w.emit(f"fadd.d f{w.any_register()}, f{w.any_register()}, f{w.any_register()}", "csrci frm, 4")


def trap(w: Writer) -> None:
    choices = ["ecall", "ebreak", "unimp", ".4byte 0xffffffff", ".2byte 0", "sret"]
    choices += [f"csrrw x{w.target()}, mhartid, x{w.source()}", f"csrr x{w.target()}, {w.pick('mhartid 0x7ff')}"]
    w.emit(w.random.choice(choices))


def float_unit_off(w: Writer) -> None:
    change_status(w, "csrc", FS)
    w.random.choice([compute.floating_point, compute.memory, csr])(w)
    change_status(w, "csrs", FS)


def stray_access(w: Writer) -> None:
    with w.hold() as base:
        w.emit(f"li x{base}, {UNMAPPED:#x}", f"{compute.access(w)[0]}, {w.random.randrange(0, 256, 8)}(x{base})")


def enter_user_mode(w: Writer) -> None:
    """The next `ebreak` returns to machine mode."""
    resume = w.label()
    change_status(w, "csrc", MIE | MPP)
    with w.hold() as register:
        w.emit(f"la x{register}, {resume}", f"csrw mepc, x{register}", "mret", f"{resume}:")


def guarded_address(w: Writer, area: str, alignment: int) -> str:
    """Near the page boundary in the middle of `guarded_data` or `guarded_code`."""
    return f"guarded_{area} + {4096 + w.random.randrange(-48, 48, alignment)}"


def configure_pmp(w: Writer) -> None:
    """Rewrites entries 0 to 3, which cover only the guarded areas."""
    if w.chance(0.7):
        w.emit("ebreak")
    configuration = 0
    area = w.pick("data data code")
    with w.hold() as register:
        for entry in range(4):
            mode = w.random.choice([0, PMP_NA4, PMP_NAPOT, PMP_NAPOT, PMP_TOR if entry else 0, PMP_TOR if entry else 0])
            w.emit(f"la x{register}, {guarded_address(w, area, 4)}", f"srli x{register}, x{register}, 2")
            if mode == PMP_NAPOT:
                ones = w.random.choice([0, 1, 2, 3, 9, 10])
                w.emit(
                    f"ori x{register}, x{register}, {(2 << ones) - 1}", f"xori x{register}, x{register}, {1 << ones}"
                )
            w.emit(f"csrw pmpaddr{entry}, x{register}")
            lock = PMP_LOCK if w.chance(0.01) else 0
            configuration |= (lock | mode | w.random.choice([0, 1, 3, 4, 5, 7])) << 8 * entry
        w.emit(f"li x{register}, {configuration:#x}", f"csrw pmpcfg0, x{register}")


def guarded_access(w: Writer) -> None:
    as_user = w.chance(0.2)
    if as_user:
        change_status(w, "csrc", MPP)
        change_status(w, "csrs", MPRV)
    with w.hold() as base:
        w.emit(f"la x{base}, {guarded_address(w, 'data', 8)}")
        for _ in range(w.random.randint(1, 4)):
            instruction, size = compute.access(w)
            # How much of a misaligned access is done before it faults is up to the implementation.
            w.emit(f"{instruction}, {w.random.randrange(-16, 16, size if w.portable else 1)}(x{base})")
    if as_user:
        change_status(w, "csrc", MPRV)


def guarded_call(w: Writer) -> None:
    if w.is_held(1):
        return
    with w.hold() as register:
        address = f"li x{register}, {UNMAPPED:#x}"
        if w.chance(0.9):
            # QEMU 7.2 checks PMP only at the start of a block, so it gets blocks that are a lone `ret`.
            entry = f"{guarded_address(w, 'code', 16)} + 12" if w.portable else guarded_address(w, "code", 4)
            address = f"la x{register}, {entry}"
        w.emit(address, f"jalr x{register}")


def software_interrupt(w: Writer) -> None:
    """Made pending while interrupts are off, since only then is the place where it is taken fixed."""
    w.emit("ebreak", f"csrci mstatus, {MIE}")
    with w.hold() as base, w.hold() as one:
        w.emit(f"li x{base}, {MSIP:#x}", f"li x{one}, 1", f"sw x{one}, (x{base})", f"lw x{one}, (x{base})")
    compute.integer_run(w)
    w.emit(w.pick("nop wfi"), f"csrsi mstatus, {MIE}")


def timer_interrupt(w: Writer) -> None:
    """Arms the timer to go off once, somewhere in the pieces that follow."""
    w.emit("ebreak", f"csrci mstatus, {MIE}")
    with w.hold() as base, w.hold() as time:
        w.emit(f"li x{base}, {MTIME:#x}", f"lw x{time}, (x{base})", f"addi x{time}, x{time}, {w.random.randrange(12)}")
        w.emit(f"li x{base}, {MTIMECMP:#x}", f"sw x{time}, (x{base})", f"sw zero, 4(x{base})")
    w.emit(w.pick("nop nop wfi"), f"csrsi mstatus, {MIE}")


def counter(w: Writer) -> None:
    name = w.pick("mcycle minstret")
    reads = [f"csrr x{w.target()}, {w.pick('cycle instret time mcycle minstret')}"] * 4
    writes = [f"csrrw x{w.target()}, {name}, x{w.source()}", f"csrwi mcountinhibit, {w.pick('0 0 0 1 4 5')}"]
    w.emit(w.random.choice([*reads, *writes, f"csrwi mcounteren, {w.random.randrange(8)}"]))


def faulting_atomic(w: Writer) -> None:
    size = w.pick("w", "d")
    with w.hold() as base:
        w.emit(f"la x{base}, {guarded_address(w, 'data', w.random.choice([1, 8]))}")
        w.emit(f"{compute.atomic_name(w, size)} x{w.target()}, x{w.source()}, (x{base})")
        w.emit(f"lr.{size} x{w.target()}, (x{base})", w.pick("nop wrs.sto"))
        w.emit(f"sc.{size} x{w.target()}, x{w.source()}, (x{base})")


def wild_load(w: Writer) -> None:
    """A load from anywhere at all, such as an address that differs from RAM's only in its upper half."""
    with w.hold() as base:
        w.emit(f"li x{base}, {edge_integer(w.random, w.xlen) ^ w.random.choice([0, 0x80000000]):#x}")
        w.emit(f"{w.pick('lb lhu lw', 'ld')} x{w.target()}, {compute.immediate(w)}(x{base})")
