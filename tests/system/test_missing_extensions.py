"""An instruction outside a core's ISA is named. Clang's assembler gives the encodings."""

import re

import pytest
from support.user_project import SYSTEM, build_system, compile_as

# By extension. "32:" and "64:" mark those of one width, and "=" comes before a name that is not the mnemonic.
OPTIONAL = {
    "Zbs": "bclr R; bext R; binv R; bset R; bclri U,3; bexti U,3; binvi U,3; bseti U,3",
    "Zbc": "clmulr R",
    "Zbkc": "clmul R; clmulh R",
    "Zbkb": "pack R; packh R; 64:packw R; brev8 U; 32:zip U; 32:unzip U",
    "Zbkx": "xperm4 R; xperm8 R",
    "Zknh": "sha256sum0 U; sha256sum1 U; sha256sig0 U; sha256sig1 U; 64:sha512sum0 U; 64:sha512sum1 U; 64:sha512sig0 U;"
    "64:sha512sig1 U; 32:sha512sum0r R; 32:sha512sum1r R; 32:sha512sig0l R; 32:sha512sig1l R; 32:sha512sig0h R;"
    "32:sha512sig1h R",
    "Zkne": "32:aes32esi R,2; 32:aes32esmi R,3; 64:aes64es R; 64:aes64esm R; 64:aes64ks1i U,9; 64:aes64ks2 R",
    "Zknd": "32:aes32dsi R,1; 32:aes32dsmi R,0; 64:aes64ds R; 64:aes64dsm R; 64:aes64im U",
    "Zicond": "czero.eqz R; czero.nez R",
    "Zcb": "c.lbu a0,1(a1)=`lbu a0,1; c.lhu a0,2(a1)=`lhu a0,2; c.lh a0,2(a1)=`lh a0,2; c.sb a0,3(a1)=`sb a0,3;"
    "c.sh a0,2(a1)=`sh a0,2; c.zext.b a0=`andi a0,a0,255; c.sext.b a0=`sext.b; c.zext.h a0=`zext.h;"
    "c.sext.h a0=`sext.h; 64:c.zext.w a0=`add.uw a0,a0,zero; c.not a0=`xori a0,a0,-1; c.mul U=`mul a0,a0,a1",
}
UNMODELLED = {
    "Zksed": "sm4ed R,1; sm4ks R,2",
    "Zksh": "sm3p0 U; sm3p1 U",
    "Zicbom": "cbo.inval (a0); cbo.clean (a0); cbo.flush (a0)",
    "Zicboz": "cbo.zero (a0)",
    "Zacas": "amocas.w U,(a2)=amocas",
    "Zabha": "amoadd.b U,(a2)=1 or 2 bytes; amoswap.h U,(a2)=1 or 2 bytes",
    "Zfa": "fli.s fa0,1.0=fli; fminm.d F=fminm; fmaxm.s F=fmaxm; fround.d fa0,fa1=fround; froundnx.s fa0,fa1=froundnx;"
    "fleq.d a0,fa0,fa1=fleq; fltq.s a0,fa0,fa1=fltq; fcvtmod.w.d a0,fa0,rtz; 32:fmvh.x.d a0,fa0; 32:fmvp.d.x fa0,U",
    "Zfh": "flh fa0,(a0); fsh fa0,(a0); fcvt.d.h fa0,fa1=fcvt; fadd.h F=half-precision; fnmsub.h F,fa3=multiply-add",
    "V": "vsetvli U,e8,m1,ta,ma; vsetivli a0,4,e8,m1,ta,ma; vsetvl R; vadd.vv v1,v2,v3=vector operation;"
    "vle32.v v1,(a0)=vector load; vse8.v v1,(a0)=vector store; csrr a0,vlenb=vector CSR; csrw vxrm,a0=vector CSR",
    "H": "hfence.vvma U; hfence.gvma U; hlv.w a0,(a1)=hypervisor",
}
OPERANDS = {"R": "a0,a1,a2", "U": "a0,a1", "F": "fa0,fa1,fa2"}


def program_that_runs(weir, bits, isa, instructions):
    """It runs the one that its argument counts to."""
    cases = "".join(f'case {n}: __asm__ volatile("{text}"); break;\n' for n, text in enumerate(instructions))
    source = f"#include <stdlib.h>\nint main(int argc, char** argv) {{ switch (atoi(argv[1])) {{ {cases} }} }}"
    flags = ["--clang", "-O0", "-menable-experimental-extensions", f"-march={isa}"]
    weir("cc", f"--target=bare{bits}", *flags, "-c", weir.write("one.c", source)).ok()
    weir("cc", f"--target=bare{bits}", "one.o", "-o", "one.elf").ok()


@pytest.mark.parametrize("bits", [32, 64])
@pytest.mark.parametrize(("table", "who"), [(OPTIONAL, "the core lacks"), (UNMODELLED, "Weir does not model")])
def test_the_extension_of_an_instruction_is_named(weir, bits, table, who):
    cases = []
    for extension, texts in table.items():
        for text in map(str.strip, texts.split(";")):
            width, text, name = re.fullmatch(r"(?:(\d+):)?([^=]*)(?:=(.*))?", text).groups()
            if int(width or 64) == bits:
                spelled = re.sub("[RUF]", lambda letter: OPERANDS[letter[0]], text)
                cases.append((extension, name or f"`{text.split()[0]}[ `]", spelled))
    others = "_".join(name.lower() for name in table if len(name) > 1).replace("zacas", "zacas1p0")
    program_that_runs(weir, bits, f"rv{bits}gcvh_zba_zbb_{others}", [text for _, _, text in cases])
    for number, (extension, name, text) in enumerate(cases):
        report = weir("exec", "--set", f"cpu.isa=rv{bits}gc_zba_zbb", "one.elf", str(number)).stderr
        assert re.search(f"{name}.* needs the extension {extension}, which {who}", report), text


@pytest.mark.parametrize(
    ("instruction", "needs", "isa"),
    [
        ("cpop a0,a1", "the extension Zbb", "rv32imac_zbb"),
        ("sh1add a0,a1,a2", "the extension Zba", "rv32imac_zba"),
        ("fadd.s fa0,fa1,fa2", "the extension F", "rv32imafc"),
        ("fld fa0,0(sp)", "the extension D", "rv32imafdc"),
        ("csrrs a0,frm,zero", "the extension F", "rv32imafc"),
    ],
)
def test_the_advice_makes_a_bare_program_run(weir, instruction, needs, isa):
    program_that_runs(weir, 32, "rv32gc_zba_zbb", [instruction])
    run = weir("exec", "--set", "cpu.isa=rv32imac", "one.elf", "0")
    assert f"`{instruction}` needs {needs}, which the core lacks" in run.stderr
    key = re.search(rf"set (\S+) to {isa},", run.stderr)[1]
    weir("exec", "--set", f"{key}={isa}", "one.elf", "0").ok()


def test_an_encoding_that_two_extensions_share_gets_both_names(weir):
    program_that_runs(weir, 32, "rv32imac", [".option push; .option arch, +zcmp; cm.push {ra}, -16; .option pop"])
    assert "It may also be `cm.push` of Zcmp" in weir("exec", "--set", "cpu.isa=rv32imac", "one.elf", "0").stderr


@pytest.mark.parametrize("instruction", ["unimp", ".word 0x0000000b", "csrw mhartid, a0"])
def test_other_illegal_instructions_blame_no_extension(weir, instruction):
    program_that_runs(weir, 64, "rv64gc", [instruction])
    run = weir("exec", "one.elf", "0")
    assert run.code == 1
    assert "extension" not in run.stderr


def test_a_handler_is_told(weir):
    source = (
        '#include <weir/handler.h>\nWEIR_HANDLER(run, void) { weir_metric("bits", __builtin_popcount(weir_mtu())); }'
    )
    system = build_system(weir, source)
    compile_as(weir, "handler", "handler", source, "-march=rv32imac_zbb")
    run = weir.run(system, {"host0.args": "run"})
    assert run.code == 3
    assert re.search(r"`cpop .*Zbb.* set switch0.cpu.isa to rv32imac_zawrs_zbb", run.stderr)


COUNT = "int main(int argc, char** argv) { volatile int zeros = __builtin_clz(argc); return zeros != 31; }"


def test_a_host_program_is_told(weir):
    compile_as(weir, "host", "host", COUNT, "-march=rv64gc_zbb")
    run = weir.run(weir.write("system.yaml", SYSTEM.replace("handler.elf", "")))
    assert run.code == 3
    assert re.search(r"`clzw .*Zbb.* set host0.cpu.isa to rv64imafdc_zawrs_zbb", run.stderr)


def test_a_linux_program_is_told(weir):
    weir("mpicc", "-march=rv64gc_zbb", weir.write("count.c", COUNT), "-o", "count.elf").ok()
    key, isa = re.search(
        r"`clzw .*Zbb.* set (\S+) to (\w+),", weir("exec", "--set", "cpu.isa=rv64gc_zawrs", "count.elf").stderr
    ).groups()
    weir("exec", "--set", f"{key}={isa}", "count.elf").ok()
