"""The ways in which a bare program ends: through HTIF, by a trap that nothing handles, or not at all."""

import json

import pytest
from support.bare_metal import build_freestanding, run, weir_command

TEMPLATE = """
// Sends a command in two halves, as RV32 must, and waits until the host has taken it.
.macro send high, low
  li t1, \\high
  sw \\low, (s0)
  sw t1, 4(s0)
9:lw t1, (s0)
  bnez t1, 9b
.endm

.macro await_reply register
9:lw \\register, (s1)
  beqz \\register, 9b
  sw zero, (s1)
  sw zero, 4(s1)
.endm

.macro exit_with register
  slli \\register, \\register, 1
  ori \\register, \\register, 1
  send 0, \\register
.endm

.option norvc
.globl _start, tohost, fromhost
.type _start, @function
_start:
  la s0, tohost
  la s1, fromhost
  {code}
  j .
.size _start, . - _start

.data
.balign 64
tohost: .quad 0
fromhost: .quad 0
text: .ascii "hello\\n"
.balign 8
block: {block}
"""


@pytest.fixture
def execute(weir_program, tmp_path, xlen, engine):
    def build_and_run(code, block="", stdin=b"", settings=None):
        source = tmp_path / "program.S"
        source.write_text(TEMPLATE.format(code=code, block=block))
        elf = build_freestanding(tmp_path / "program.elf", xlen, source, extensions="imac")
        settings = engine | {"sim.time_limit": "10ms"} | (settings or {})
        result = run(weir_command(weir_program, elf, settings=settings, out=tmp_path), stdin)
        result.status = json.loads((tmp_path / "result.json").read_text())["status"]
        return result

    return build_and_run


@pytest.mark.parametrize(
    ("code", "exit_code"),
    [
        ("li a0, 0; exit_with a0", 0),
        ("li a0, 21; exit_with a0", 21),
        ("li a0, 11; sw a0, (s0)", 5),
        ("li a0, 11; 1: sw a0, (s0); j 1b", 5),
        ("li a0, 11; sw zero, 4(s0); sw a0, (s0); unimp", 5),
        ("li a0, 11; sw a0, (s0); wfi", 5),
    ],
)
def test_tohost_ends_the_program_however_it_is_written(execute, code, exit_code):
    result = execute(code)
    assert (result.returncode, result.status) == (exit_code, "failed" if exit_code else "ok")


def test_the_htif_console_reads_and_writes(execute):
    # An odd character in the low half alone would mean exit.
    echo = "send 0x01000000, zero; await_reply a0; andi a0, a0, 0xff; send 0x01010000, a0; await_reply a0;"
    result = execute(3 * echo + "li a0, 0; exit_with a0", stdin=b"abcd")
    assert (result.returncode, result.stdout) == (0, b"abc")


@pytest.mark.parametrize(
    ("block", "exit_code", "printed"),
    [
        (".quad 64, 1; .4byte text, 0; .quad 6", 6, b"hello\n"),
        (".quad 64, 7; .4byte text, 0; .quad 6", 256 - 9, b""),
        (".quad 63, 0; .4byte text, 0; .quad 6", 3, b""),
        (".quad 93, 17", 17, b""),
        (".quad 9999", 256 - 38, b""),
    ],
)
def test_htif_proxies_system_calls(execute, block, exit_code, printed):
    code = "la a1, block; send 0, a1; await_reply a0; lbu a0, (a1); exit_with a0"
    result = execute(code, block, stdin=b"in\nmore")
    assert (result.returncode, result.stdout) == (exit_code, printed)


@pytest.mark.parametrize(
    ("code", "complaints"),
    [
        ("unimp", ["host0.cpu0", "illegal instruction", "0x80000010", "_start"]),
        ("ebreak", ["breakpoint", "0x80000010", "_start"]),
        ("nop; sw zero, 8(zero)", ["store", "0x80000014", "_start"]),
        ("li a0, 0x1000; csrw mtvec, a0; ecall", ["environment call", "0x80000018"]),
        ("li a0, 0x1000; send 0, a0", ["HTIF", "0x1000"]),
        ("send 0x07000000, zero", ["HTIF", "no such device"]),
    ],
)
def test_a_fault_says_what_happened_and_where(execute, code, complaints):
    result = execute(code)
    assert (result.returncode, result.status) == (3, "fault")
    for complaint in complaints:
        assert complaint in result.stderr.decode()


def test_wfi_with_only_a_masked_interrupt_pending_is_a_deadlock_and_no_trap(execute):
    result = execute("li a0, 0x2000000; li a1, 1; sw a1, (a0); csrsi mstatus, 8; wfi; unimp")
    assert (result.returncode, result.status) == (4, "deadlock")
    assert b"host0.cpu0" in result.stderr


@pytest.mark.parametrize("settings", [{}, {"sim.time_limit": "0ns", "sim.instruction_limit": 1000}])
def test_an_endless_loop_ends_at_a_limit(execute, settings):
    result = execute("", settings=settings)
    assert (result.returncode, result.status) == (5, "limit")
