"""`weir cc`. The handler and host targets are also used by the manual's example."""

from pathlib import Path

import pytest

HELLO = """
#include <math.h>
#include <stdio.h>
int main(int argc, char** argv) {
  unsigned long hart;
  __asm__ volatile("csrr %0, mhartid" : "=r"(hart));
  printf("%s %zu %.0f\\n", argv[argc - 1], 8 * sizeof(long), sqrt(49.0 + hart));
  return 3;
}
"""


@pytest.mark.parametrize("bits", [32, 64])
def test_a_bare_program_runs(weir, bits):
    weir.write("hello.c", HELLO)
    weir("cc", f"--target=bare{bits}", "-c", "hello.c").ok()
    assert weir("cc", "hello.o", "-o", "hello.elf", "--target", f"bare{bits}").ok().stderr == ""
    run = weir("exec", "hello.elf", "word")
    assert (run.code, run.stdout) == (3, f"word {bits} 7\n")


def test_a_users_isa_reaches_the_assembler(weir):
    weir.write("count.c", "int count(unsigned x) { return __builtin_popcount(x); }")
    weir("cc", "--target", "bare32", "-march=rv32imac_zbb", "-c", "count.c").ok()
    assert bytes.fromhex("13152560") in (weir.folder / "count.o").read_bytes()  # cpop a0, a0


@pytest.mark.parametrize(
    ("target", "isa"),
    [
        ("bare32", "rv32imac_zbb"),
        ("bare32", "rv32i2p1_m2p0_zicsr_zbb"),
        ("bare64", "rv64gc_zba_zbb"),
        ("handler", "rv32imac_zbb"),
        ("host", "rv64imafdc_zbb"),
    ],
)
def test_an_isa_with_suffixes_compiles_and_links(weir, target, isa):
    count = "#ifndef __riscv_zbb\n#error\n#endif\nint count(unsigned x) { return __builtin_popcount(x); }"
    handler = (
        '#include <stdio.h>\n#include <weir/handler.h>\nWEIR_HANDLER(run, void) { printf("%d", count(weir_mtu())); }'
    )
    weir.write("a.c", count + "\n" + (handler if target == "handler" else HELLO))
    assert weir("cc", "--target", target, f"-march={isa}", "a.c", "-Wl,-u,count", "-o", "a.elf").ok().stderr == ""
    assert bytes.fromhex("1b152560" if "64" in isa else "13152560") in (weir.folder / "a.elf").read_bytes()  # cpop
    if target.startswith("bare"):
        assert weir("exec", "a.elf", "word").stdout == f"word {target[-2:]} 7\n"


def test_a_rebuilt_kernel_boots(weir):
    kernel = Path(__file__).parents[2] / "firmware" / "kernel"
    weir("cc", "--target", "firmware", "-Os", *kernel.glob("*.[cS]"), "-o", "mine.elf").ok()
    run = weir.run("active_switch/grep", {"switch0.firmware": "mine.elf"}).ok()
    assert run.metrics["matches"] == 16
    assert "mine.elf" in run.result["images"]


def test_a_handler_with_a_constructor_does_not_link(weir):
    weir.write(
        "handler.c",
        "#include <weir/handler.h>\nvolatile int x;\n__attribute__((constructor)) void set(void) { x = 1; }\n"
        "WEIR_HANDLER(run, void) {}",
    )
    run = weir("cc", "--target", "handler", "handler.c")
    assert run.code != 0
    assert "nothing runs constructors" in run.stderr


@pytest.mark.parametrize(
    ("args", "message"), [(["a.c"], "usage"), (["--target", "host"], "usage"), (["--target=hots", "a.c"], "'host'?")]
)
def test_bad_usage_exits_2(weir, args, message):
    run = weir("cc", *args)
    assert run.code == 2
    assert message in run.stderr
