"""The C library of each kind of image, against glibc, and a bare program's on QEMU too."""

import re
import subprocess
from pathlib import Path

import pytest
from support.bare_metal import Elf, qemu_command, run

GUESTS = Path(__file__).with_name("guests")
INPUT = b"41\n\xff" + bytes(range(256)) * 12 + b"\n\n" + b"long" * 1000 + b"\nlast"
ARGUMENTS = ["two words", "", '"quoted" "', "it's", "a\\b", "x" * 3000, *map(str, range(100))]
HOST = "nodes:\n  host0: {model: host, program: a.elf}\n  switch0: {model: switch}\nlinks: [[host0, switch0]]\n"


def build(weir, target, source, *flags):
    path = source if isinstance(source, Path) else weir.write("a.c", source)
    weir(*(["mpicc"] if target == "process" else ["cc", "--target", target]), path, *flags, "-o", "a.elf").ok()
    return weir.folder / "a.elf"


def outcome(command, folder):
    """The exit code, output, files and errors of a program that runs in a new folder."""
    folder.mkdir()
    done = run(command, INPUT, folder)
    files = {path.name: path.read_bytes() for path in folder.iterdir()}
    return done.returncode, done.stdout.splitlines(), files, done.stderr


def compare_with_glibc(weir, source, command, arguments=(), least_lines=301):
    subprocess.run(["gcc", source, "-lm", "-o", weir.folder / "native"], check=True)
    *expected, complaints = outcome([weir.folder / "native", *arguments], weir.folder / "glibc")
    *got, errors = outcome(command, weir.folder / "guest")
    assert len(expected[1]) >= least_lines
    assert got[1] == expected[1]
    assert got == expected
    assert errors.startswith(complaints)


@pytest.mark.parametrize("program", ["streams", "formats", "reals"])
@pytest.mark.parametrize("target", ["bare32", "bare64", "process"])
def test_a_program_does_what_it_does_with_glibc(weir, target, program):
    source = GUESTS / f"{program}_process.c"
    start = ["mpirun", "-n", "1"] if target == "process" else ["exec"]
    compare_with_glibc(weir, source, [weir.program, *start, build(weir, target, source), *ARGUMENTS], ARGUMENTS)


def test_a_host_program_scans_and_prints_as_glibc_does(weir):
    build(weir, "host", GUESTS / "formats_process.c")
    command = [weir.program, "run", weir.write("host.yaml", HOST), "--out", weir.folder / "out"]
    compare_with_glibc(weir, GUESTS / "formats_process.c", command)


@pytest.mark.parametrize("xlen", [32, 64])
def test_a_bare_program_does_the_same_on_qemu(weir, xlen):
    source = GUESTS / "streams_process.c"
    command = qemu_command(Elf(build(weir, f"bare{xlen}", source), xlen))
    console = command.index("-chardev")  # which would take standard input for itself
    command[console : console + 4] = ["-semihosting-config", "enable=on,arg=one,arg=two"]
    compare_with_glibc(weir, source, command, ["one", "two"])


def test_scanf_stops_where_the_standard_says_and_glibc_does_not(weir):
    main = """#include <stdio.h>
    int main(void) {
      double real; unsigned whole;
      printf("%d %d", sscanf("100ergs", "%lf", &real), sscanf("0xg", "%x", &whole));
    }"""
    assert weir("exec", build(weir, "bare64", main)).stdout == "0 0"


FILL_HEAP = """#include <stdio.h>
#include <stdlib.h>
int main(void) {
  unsigned long kibibytes = 0;
  for (unsigned long piece = 1 << 30; piece >= 1024; piece /= 2) {
    for (volatile char* block; (block = malloc(piece)) != NULL; kibibytes += piece >> 10) block[piece - 1] = 1;
  }
  printf("%lu", kibibytes);
}"""


@pytest.mark.parametrize("xlen", [32, 64])
def test_the_heap_follows_the_size_of_ram(weir, xlen):
    elf = build(weir, f"bare{xlen}", FILL_HEAP)
    for ram, stack in ((256, 64), (8 << 10, 1024), (1 << 20, 1024), (2 << 20, 1024), (3 << 20, 1024)):
        addressable = min(ram, 2 << 20) if xlen == 32 else ram
        heap = int(weir("exec", "--set", f"memory.size={ram}KiB", elf).ok().stdout)
        assert 0 < addressable - stack - heap < 64, ram
    assert 60 << 10 < int(run([*qemu_command(Elf(elf, xlen)), "-m", "64M"]).stdout) < 63 << 10
    refused = weir("exec", "--set", "memory.size=16KiB", elf)
    assert (refused.code, "does not fit" in refused.stderr) == (2, True)


SLOWEST_CALL = """#include <stdio.h>
#include <stdlib.h>
static void* volatile blocks[4000];
static unsigned long slowest, start, end;
#define TIMED(call) do { \\
    __asm__ volatile("rdinstret %0" : "=r"(start) : : "memory"); call; \\
    __asm__ volatile("rdinstret %0" : "=r"(end) : : "memory"); \\
    if (end - start > slowest) slowest = end - start; } while (0)
// Leaves thousands of holes, and then asks for blocks that are a little too large for them.
int main(void) {
  for (int i = 0; i < 4000; i++) TIMED(blocks[i] = malloc(i % 2 ? 8 : 1020));
  for (int i = 0; i < 4000; i += 2) TIMED(free(blocks[i]));
  for (int i = 0; i < 4000; i += 2) TIMED(blocks[i] = malloc(1100));
  for (int i = 0; i < 4000; i++) TIMED(free(blocks[i * 7 % 4000]));
  printf("%lu\\n", slowest);
  return 0;
}"""


def run_anywhere(weir, target, source, *flags):
    """What `main` prints in that kind of image."""
    if target == "handler":
        source += "\n#include <weir/handler.h>\nWEIR_PACKET_HANDLER(run, char* message, uint32_t length) { main(); }"
    elf = build(weir, target, source, *flags)
    if target == "handler":
        return (
            weir.run("parts/bench", {"source0.messages": "a", "source0.message_count": 1}, image=elf, handler="run")
            .ok()
            .stdout
        )
    if target == "host":
        return weir.run(weir.write("host.yaml", HOST)).ok().stdout
    return weir(*(["mpirun", "-n", "1"] if target == "process" else ["exec"]), elf).ok().stdout


@pytest.mark.parametrize("target", ["handler", "host", "bare32"])
def test_no_call_of_the_allocator_is_slow_in_a_heap_full_of_holes(weir, target):
    assert 20 < int(run_anywhere(weir, target, SLOWEST_CALL)) < 1000


@pytest.mark.parametrize("target", ["handler", "bare64"])
def test_blocks_keep_their_contents_under_random_use(weir, target):
    assert (
        run_anywhere(
            weir,
            target,
            '#include "heap_trial.h"\nint main(void) { random_use(); return puts("ok") < 0; }',
            f"-I{GUESTS}",
        )
        == "ok\n"
    )


def test_a_small_block_of_a_handler_costs_four_bytes_and_its_alignment(weir):
    main = """#include <stdio.h>
    #include <stdlib.h>
    #include <unistd.h>
    int main(void) {
      char* start = sbrk(0);
      for (int i = 0; i < 1000; i++) *(volatile char*)malloc(12) = *(volatile char*)malloc(44) = 0;
      return printf("%d", (int)((char*)sbrk(0) - start) / 1000) < 0;
    }"""
    assert run_anywhere(weir, "handler", main) == str(16 + 48)


@pytest.mark.parametrize(
    ("target", "isa", "abi"),
    [("bare32", "rv32i", "ilp32"), ("bare32", "rv32imafc", "ilp32f"), ("bare64", "rv64im", "lp64")],
)
def test_a_bare_program_for_a_smaller_core_uses_none_of_the_other_instructions(weir, target, isa, abi):
    main = '#include <stdio.h>\nint main(int argc) { fprintf(fopen("out", "w"), "%g", 1.5f * argc); return 0; }'
    elf = build(weir, target, main, f"-march={isa}", f"-mabi={abi}")
    weir("exec", "--set", f"cpu.isa={isa}", elf).ok()
    assert (weir.folder / "out").read_text() == "1.5"


def test_a_bare_program_may_have_a_link_script_of_its_own(weir):
    main = '#include <stdio.h>\nint data = 5, zero;\nint main(void) { printf("%d %d %p", data, zero, &data); }'
    script = weir.write("mine.ld", "__flash = 0x80000000; __ram = 0x80400000; __ram_size = 1M; INCLUDE picolibc.ld")
    assert weir("exec", build(weir, "bare32", main, "-T", script)).ok().stdout.startswith("5 0 0x8040")


def test_only_the_first_hart_runs_main(weir):
    elf = build(weir, "bare64", '#include <stdio.h>\nint main(void) { for (int i = 0; i < 999; i++) puts("a"); }')
    assert weir("exec", "--set", "cpus=3", elf).ok().stdout == "a\n" * 999


def symbols(path, *flags):
    return subprocess.check_output(["riscv64-unknown-elf-nm", "-gj", *flags, path], text=True).split()


def free_names(names):
    """Those that ISO C leaves to programs, going by glibc's headers, and that docs/exec.md does not keep."""
    headers = "ctype errno fenv inttypes locale math setjmp signal stdio stdlib string time wchar"
    source = "".join(f"#include <{header}.h>\n" for header in headers.split())
    declared = subprocess.check_output(["gcc", "-std=c11", "-E", "-P", "-"], input=source, text=True)
    standard = {*re.findall(r"(\w+) *\(", declared), "stdin", "stdout", "stderr", "errno", "main", "gets"}
    reserved = re.compile(r"_|(is|to|str|mem|wcs)[a-z]|weir_|sys_semihost")
    return {name for name in names if name.isidentifier() and name not in standard and not reserved.match(name)}


def runtime(weir, target):
    return weir.program.parents[1] / f"share/weir/lib/libweir_{target}.a"


@pytest.mark.parametrize("target", ["bare32", "bare64", "bare_ilp32e"])
def test_the_run_time_calls_no_name_that_a_program_may_define(weir, target):
    called = symbols(runtime(weir, target), "--undefined-only")
    assert "memcpy" in called
    assert free_names(called) == set()


ISO_C = r"""#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
static void caught(int number) { printf("caught %d\n", number == SIGINT); }
int main(void) {
  double real = 0;
  sscanf("2.5", "%lf", &real);
  printf("%5d|%-4.2d|%.2f\n", 7, 3, real);
  srand(5);
  const int first = rand();
  srand(5);
  printf("%d %d\n", first == rand(), aligned_alloc(64, 64) != NULL);
  signal(SIGINT, caught);
  raise(SIGINT);
#ifdef FILES
  FILE* file = fopen("out", "a+");
  fputs("xy", file);
  fseek(file, 1, SEEK_SET);
  printf("%ld ", ftell(file));
  printf("%c %d\n", getc(file), fclose(tmpfile()));
  printf("%d %d %d\n", fclose(file), remove("out"), getenv("NO_SUCH") == NULL);
  struct timespec now;
  const time_t before = time(NULL);
  printf("%d %d\n", timespec_get(&now, TIME_UTC) == TIME_UTC && now.tv_sec >= before, clock() != (clock_t)-1);
#endif
  return 0;
}
"""


@pytest.mark.parametrize("target", ["bare32", "bare64", "process", "host", "handler"])
def test_a_program_may_define_any_name_that_iso_c_leaves_free(weir, target):
    names = free_names(symbols(runtime(weir, "bare64"))) | {"itoa", "utoa", "stpcpy"}
    assert {"write", "sbrk", "kill", "random", "times", "environ"} < names
    flags = ["-std=c11", *([] if target in ("host", "handler") else ["-DFILES"])]
    subprocess.run(["gcc", *flags, weir.write("plain.c", ISO_C), "-o", weir.folder / "native"], check=True)
    expected = subprocess.check_output(weir.folder / "native", cwd=weir.folder, text=True)
    # To call one of these or to follow it as a pointer is to trap.
    own = weir.write("own.c", "".join(f"const long {name}[2] = {{-1, -1}};\n" for name in names))
    assert run_anywhere(weir, target, ISO_C, own, *flags) == expected


@pytest.mark.parametrize("target", ["bare32", "process"])
def test_gets_and_quick_exit_do_as_glibc_does(weir, target):
    main = r"""#include <stdio.h>
    #include <stdlib.h>
    #include <string.h>
    char* gets(char*);
    static void first(void) { puts("first"), fflush(stdout); }
    static void second(void) { puts("second"); }
    int main(void) {
      static char line[5000];
      while (gets(line) != NULL) printf("%zu\n", strlen(line));
      fputs("never flushed", fopen("out", "w"));
      atexit(second);
      at_quick_exit(first);
      for (int i = 1; i < 32; i++) at_quick_exit(second);
      quick_exit(1);
    }"""
    start = ["mpirun", "-n", "1"] if target == "process" else ["exec"]
    command = [weir.program, *start, build(weir, target, main)]
    compare_with_glibc(weir, weir.folder / "a.c", command, least_lines=48)


@pytest.mark.parametrize("target", ["bare32", "bare64", "host"])
@pytest.mark.parametrize(
    ("variant", "printed"), [("FLOAT", "12 1.500000 x"), ("DOUBLE", "12 1.500000 x"), ("INTEGER", "12 *float* x")]
)
def test_a_program_may_choose_a_variant_of_picolibcs_printf(weir, target, variant, printed):
    main = r"""#include <stdio.h>
    int main(void) {
      int whole = 0; char letter = 0;
      sscanf("12x", "%d%c", &whole, &letter);
      printf("%d %f %c\n", whole, printf_float(1.5f), letter);
    }"""
    assert run_anywhere(weir, target, main, f"-DPICOLIBC_{variant}_PRINTF_SCANF") == printed + "\n"


OWN_START = """.globl _start, tohost, fromhost
_start: la t0, tohost
  li t1, 2 * 9 + 1
  sw t1, 0(t0)
  sw zero, 4(t0)
1: j 1b
.data
.balign 8
tohost: .dword 0
fromhost: .dword 0
"""


@pytest.mark.parametrize("target", ["bare32", "bare64"])
@pytest.mark.parametrize("flags", ["-nostdlib", "-nostartfiles -nodefaultlibs", "-nostartfiles", ""])
def test_a_bare_program_may_start_itself_and_never_set_gp(weir, target, flags):
    elf = build(weir, target, weir.write("start.S", OWN_START), *flags.split())
    assert weir("exec", elf).code == 9


def test_a_bare_program_may_name_its_libraries_itself(weir):
    main = '#include <stdio.h>\nint data = 5;\nint main(void) { printf("%d", data); return 0; }'
    libraries = "-Wl,--start-group,-lc,-lsemihost,-lgcc,--end-group"
    assert weir("exec", build(weir, "bare64", main, "-nodefaultlibs", libraries)).ok().stdout == "5"
