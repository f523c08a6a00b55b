"""`weir cc`. The handler and host targets are also used by the manual's example."""

from pathlib import Path

import pytest
from support.projects import build_project, must, with_path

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
    kernel = Path(__file__).parents[2] / "firmware/kernels/handler"
    weir("cc", "--target", "firmware", "-Os", *kernel.glob("*.[cS]"), "-o", "mine.elf").ok()
    run = weir.run("active_switch/grep", {"switch0.firmware": "mine.elf"}).ok()
    assert run.metrics["matches"] == 16
    assert "mine.elf" in run.result["images"]


@pytest.mark.parametrize(
    ("args", "message"), [(["a.c"], "usage"), (["--target", "host"], "usage"), (["--target=hots", "a.c"], "'host'?")]
)
def test_bad_usage_exits_2(weir, args, message):
    run = weir("cc", *args)
    assert run.code == 2
    assert message in run.stderr


def compiler(target):
    return ["mpicc"] if target == "process" else ["cc", "--target", target]


def archive(weir, target, name, sources, how="rcs"):
    for file, source in sources.items():
        weir(*compiler(target), "-c", weir.write(f"{file}.c", source)).ok()
    (weir.folder / name).parent.mkdir(exist_ok=True)
    must("riscv64-unknown-elf-ar", how, name, *(f"{file}.o" for file in sources), cwd=weir.folder)


@pytest.mark.parametrize("names", [["lib/libapp.a"], ["-Llib", "-lapp"]], ids=["path", "option"])
@pytest.mark.parametrize("target", ["host", "bare32", "bare64", "process"])
def test_main_may_be_in_an_archive(weir, target, names):
    main = '#include <stdio.h>\nint part(void);\nint main(void) { printf("%d\\n", part()); }'
    archive(weir, target, "lib/libapp.a", {"part": "int part(void) { return 42; }", "main": main})
    weir(*compiler(target), *names, "-o", "a.elf").ok()
    host = ["run", "active_switch/grep", "--set", "host0.program=a.elf"]
    command = {"host": host, "process": ["mpirun", "-n", "1", "a.elf"]}.get(target, ["exec", "a.elf"])
    assert weir(*command).ok().stdout == "42\n"


def test_firmware_may_be_all_in_an_archive(weir):
    nic = Path(__file__).parents[2] / "firmware/chips/nic"
    weir("cc", "--target", "firmware", "-c", *nic.glob("*.[cS]")).ok()
    must("riscv64-unknown-elf-ar", "rcs", "libnic.a", *weir.folder.glob("*.o"), cwd=weir.folder)
    weir("cc", "--target", "firmware", "libnic.a", "-o", "mine.elf").ok()
    assert "mine.elf" in weir.run("active_nic/md5", {"host0.firmware": "mine.elf"}).ok().result["images"]


def saying(name, text):
    return f'#include <stdio.h>\n#include <weir/handler.h>\nWEIR_HANDLER({name}, void) {{ puts("{text}"); }}'


def said_by(weir, image, handler):
    once = {"source0.messages": "a", "source0.message_count": 1}
    return weir.run("parts/bench", once, image=image, handler=handler).ok().stdout


@pytest.mark.parametrize(
    ("how", "names"),
    [("rcs", ["lib/libapp.a"] * 2), ("rcs", ["-L", "lib", "-lapp"]), ("rcsT", ["-Llib", "-l:libapp.a"])],
)
def test_the_handlers_of_an_archive_are_linked_and_its_unused_members_are_not(weir, how, names):
    unused = "volatile int x;\n__attribute__((constructor)) void set(void) { x = 1; }"
    archive(weir, "handler", "lib/libapp.a", {"a": saying("one", 1), "b": saying("two", 2), "unused": unused}, how)
    weir("cc", "--target", "handler", weir.write("own.c", saying("three", 3)), *names, "-o", "a.elf").ok()
    assert [said_by(weir, "a.elf", name) for name in ("one", "two", "three")] == ["1\n", "2\n", "3\n"]


def test_cmake_links_an_image_again_when_its_archive_changes(weir, weir_program):
    weir.write("own.c", saying("own", 0))
    weir.write(
        "CMakeLists.txt",
        """cmake_minimum_required(VERSION 3.22)
        project(Mine LANGUAGES NONE)
        find_package(Weir REQUIRED)
        weir_add_handler(as_source libapp.a)
        weir_add_handler(as_option own.c LINK_OPTIONS -L${CMAKE_SOURCE_DIR} -lapp)""",
    )
    for text in ("old", "new"):
        archive(weir, "handler", "libapp.a", {"a": saying("one", text)})
        build_project(weir.folder, env=with_path(weir_program.parent))
        assert [said_by(weir, f"build/as_{way}.elf", "one") for way in ("source", "option")] == [f"{text}\n"] * 2


@pytest.mark.parametrize(
    ("shipped", "command"),
    [
        ("grep_host", "run active_switch/grep --set host0.program={}"),
        ("grep_handler", "run active_switch/grep --set switch0.handlers={}"),
        ("switch_kernel", "run active_switch/grep --set switch0.firmware={}"),
        ("nic_firmware", "run active_nic/md5 --set host0.firmware={}"),
        ("splitos", "run device_cluster/web --set nic0.firmware={}"),
        ("seastar_firmware", "mpirun -n 2 --set firmware={} weir:images/mpi_benchmarks.elf"),
        ("lightweight_kernel", "mpirun -n 2 --set node*.kernel={} weir:images/mpi_benchmarks.elf"),
        ("mpi_benchmarks", "mpirun -n 2 {}"),
        (None, "exec {}"),
    ],
)
def test_an_image_of_another_abi_is_refused_until_it_is_rebuilt(weir, build_dir, shipped, command):
    image = build_dir / f"share/weir/images/{shipped}.elf"
    if shipped is None:
        image = weir.folder / "a.elf"
        weir("cc", "--target", "bare64", weir.write("a.c", HELLO), "-o", image).ok()
    symbols = [line.split() for line in must("riscv64-unknown-elf-nm", image).splitlines()]
    places = {"weir_image_stamp": 0, "note": 20}  # A process has its stamp in a note, after the header and the owner.
    (address,) = [int(words[0], 16) + places[words[-1]] for words in symbols if words[-1] in places]
    segments = [line.split() for line in must("riscv64-unknown-elf-readelf", "-lW", image).splitlines()]
    offset, start = next((int(words[1], 16), int(words[2], 16)) for words in segments if words[:1] == ["LOAD"])
    content = bytearray(image.read_bytes())
    content[offset + address - start] = 1  # the first release's version
    run = weir(*command.format(weir.write("old.elf", bytes(content))).split())
    assert run.code == 2
    assert "old.elf' was built for ABI version 1" in run.stderr
    assert "rebuild it" in run.stderr
