"""C++, Clang and hard float."""

import math
import re
from pathlib import Path

import pytest
from support.projects import must
from support.user_project import HOST, SYSTEM, compile_as, line_of

MANUAL = Path(__file__).parents[2] / "docs/languages.md"
STRICT = ["-Wall", "-Wextra", "-pedantic", "-Werror", "-fsyntax-only"]
COMPILERS = {"gcc": [], "clang": ["--clang"]}

USES = {
    "handler": """
#include <weir/handler.h>
static struct weir_counter frames;
WEIR_STARTUP(prepare) { weir_counter_add(&frames, 1); }
WEIR_HANDLER(entry, void) { weir_turn_wait(weir_min(weir_cpu(), 3U)); }
WEIR_PACKET_HANDLER(text, uint8_t* frame, uint32_t length) { weir_forward(frame, length); }
""",
    "host": "#include <weir/host.h>\n#include <weir/device.h>\nstruct weir_request request;\n",
}


@pytest.mark.parametrize("standard", ["c11", "c++17", "c++20"])
@pytest.mark.parametrize("target", USES)
def test_the_headers_compile_without_warnings(weir, build_dir, target, standard):
    include = build_dir / "share/weir/include"
    names = {path.name for path in include.glob("weir/abi/*.h")} - {"device_file.h"}  # which is only for Linux
    abi = "".join(f"#include <weir/abi/{name}>\n" for name in sorted(names))
    source = weir.write("all.cpp" if "++" in standard else "all.c", USES[target] + abi)
    for flags in COMPILERS.values():
        weir("cc", "--target", target, *flags, f"-std={standard}", *STRICT, source).ok()


LIBRARY = """
algorithm array atomic bit bitset cassert cctype cerrno cfloat charconv chrono cinttypes climits cmath compare
concepts cstdarg cstddef cstdint cstdio cstdlib cstring ctime deque functional initializer_list iterator limits
memory new numbers numeric optional queue ranges ratio span stack string string_view tuple type_traits utility
variant vector
"""


@pytest.mark.parametrize(("compiler", "target"), [("gcc", "handler"), ("clang", "host")])
def test_the_standard_headers_compile(weir, compiler, target):
    source = weir.write("all.cpp", "".join(f"#include <{name}>\n" for name in LIBRARY.split()))
    weir("cc", "--target", target, *COMPILERS[compiler], "-std=c++20", *STRICT, source).ok()


# It prints the same wherever it runs, so the native compiler and its libstdc++ give the answer.
TOUR = r"""
#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <cstdio>
#include <functional>
#include <memory>
#include <numeric>
#include <optional>
#include <string>
#include <variant>
#include <vector>

struct Shape {
  virtual ~Shape() { std::puts("gone"); }
  virtual int area() const = 0;
};
struct Square : Shape {
  explicit Square(int side) : side(side) {}
  int area() const override { return side * side; }
  int side;
};
struct alignas(128) Wide { char byte; };

static std::vector<int> numbers{5, 3, 9, 1};
static std::string name = std::string("a name that is too long to be kept in place, ") + std::to_string(42);

static int first_call(int value) {
  static const int first = value;
  return first;
}

static void tour() {
  for (int i = 0; i < 50; i++) numbers.push_back(i * 37 % 11);
  std::stable_sort(numbers.begin(), numbers.end(), std::greater<>());
  std::printf("%d %d %s\n", numbers[1], std::accumulate(numbers.begin(), numbers.end(), 0), name.c_str());
  std::shared_ptr<Shape> shape = std::make_shared<Square>(7);
  const std::function<int()> area = [shape] { return shape->area(); };
  std::printf("%d %ld\n", area(), shape.use_count());
  const auto wide = std::make_unique<Wide[]>(3);
  first_call(8);
  std::printf("%d %d\n", int(reinterpret_cast<std::uintptr_t>(&wide[1]) % 128), first_call(9));
  static std::array<std::atomic<std::int8_t>, 4> bytes;
  static std::atomic<std::uint16_t> half{65535};
  static std::atomic<std::uint64_t> whole{1};
  bytes[1] -= 3;
  bytes[2] |= 0x55;
  std::int8_t expected = 0;
  const bool swapped = bytes[1].compare_exchange_strong(expected, 1);
  std::printf("%d %d %d %d %d", swapped, expected, bytes[0].load(), bytes[2].exchange(1), bytes[3].load());
  std::printf(" %d %d\n", half += 2, int((whole += 1ULL << 40) >> 38));
  const std::variant<int, std::optional<char>> either = std::optional<char>('x');
  std::printf("%c\n", std::get<1>(either).value());
}

#ifdef HANDLER
#include <weir/handler.h>
namespace mine {
WEIR_HANDLER(run, void) {
  tour();
  weir_release_all();
  weir_reply(nullptr, 0);
}
}
#else
static Square last(1);
int main() { tour(); }
#endif
"""


@pytest.fixture(scope="module")
def native_tour(tmp_path_factory):
    program = tmp_path_factory.mktemp("tour") / "tour"
    must("g++", "-xc++", "-", "-o", program, input=TOUR)
    return must(program)


def run_handler(weir, name, source, flags, settings=None):
    compile_as(weir, "host", "host", HOST)
    weir("cc", "--target", "handler", weir.write(name, source), *flags, "-o", "handler.elf").ok()
    return weir.run(weir.write("system.yaml", SYSTEM), {"host0.args": "run"} | (settings or {}))


@pytest.mark.parametrize("compiler", COMPILERS)
@pytest.mark.parametrize("isa", ["rv32imac", "rv64gc"])
def test_a_handler_in_cpp_does_what_native_code_does(weir, native_tour, compiler, isa):
    flags = ["-DHANDLER", f"-march={isa}", *COMPILERS[compiler]]
    run = run_handler(weir, "tour.cpp", TOUR, flags, {"switch0.cpu.isa": f"{isa}_zawrs"}).ok()
    assert run.stdout + "gone\n" == native_tour


@pytest.mark.parametrize("compiler", COMPILERS)
def test_a_program_in_cpp_does_what_native_code_does(weir, native_tour, compiler):
    source = weir.write("tour.cpp", TOUR)
    weir("cc", "--target", "host", *COMPILERS[compiler], "-c", source).ok()
    weir("cc", "--target", "host", "tour.o", "-o", "host.elf").ok()
    system = weir.write("system.yaml", SYSTEM.replace("handler.elf", ""))
    assert weir.run(system).ok().stdout == native_tour


def test_clang_builds_a_bare_program_that_it_has_vectorised_only_if_asked(weir):
    source = "#include <stdio.h>\nint a[64];\nint main(int n, char** v) {\nfor (int i = 0; i < 64; i++) a[i] = i * n;\n"
    source += 'printf("%d %s", a[63], __clang_version__); }'
    compile_as(weir, "bare64", "sum", source, "--clang=clang-19")
    assert weir("exec", "sum.elf", "one").ok().stdout.startswith("126 19.")
    compile_as(weir, "bare64", "sum", source, "--clang", "-march=rv64gcv")
    assert "needs the extension V" in weir("exec", "sum.elf").stderr


def test_a_missing_clang_is_named(weir):
    run = weir("cc", "--target", "host", "--clang=no-such-clang", "-c", weir.write("a.c", ""))
    assert run.code == 2
    assert "cannot start 'no-such-clang'" in run.stderr


SHARED = """
#include <atomic>
#include <memory>
#include <weir/handler.h>
struct Slow {
  Slow() {
    weir_metric("constructions", 1);
    for (volatile int i = 0; i < 5000; i++) continue;
    value = 7;
  }
  volatile int value = 0;
};
static std::atomic<uint8_t> bytes[2];
static const auto shared = std::make_shared<int>();
static std::atomic<int> done;
WEIR_PACKET_HANDLER(run, uint8_t*, uint32_t) {
  static Slow slow;
  weir_metric("values", slow.value);
  for (int i = 0; i < 10; i++) {
    bytes[i % 2]++;
    const std::shared_ptr<int> copy = shared;
    asm volatile("" : : "r"(&copy) : "memory");
  }
  if (++done != 40) return;
  weir_metric("bytes", bytes[0] + bytes[1]);
  weir_metric("references", shared.use_count());
}
"""


@pytest.mark.parametrize("cpus", [1, 4])
def test_statics_small_atomics_and_shared_pointers_are_safe_among_invocations(weir, cpus):
    weir("cc", "--target", "handler", weir.write("shared.cpp", SHARED), "-o", "shared.elf").ok()
    settings = {"switch0.cpus": cpus, "switch0.slice": "1 us", "source0.message_count": 40}
    run = weir.run("weir:systems/parts/bench.yaml", settings, image="shared.elf", handler="run").ok()
    assert [run.metrics[name] for name in ("constructions", "values", "bytes", "references")] == [1, 280, 400, 1]


@pytest.mark.parametrize(
    ("mistake", "report"),
    [
        ("struct D : Base { void act() {} } d;", "a pure virtual function was called"),
        ("kept = new char[weir_mtu() << 21];", "std::bad_alloc: the heap is full"),
        ("std::array<int, 3>().at(weir_mtu());", "std::out_of_range"),
    ],
)
def test_what_would_throw_ends_the_run_with_its_place(weir, mistake, report):
    source = f"""#include <array>
#include <weir/handler.h>
void* volatile kept;
struct Base {{
  Base() {{ kept = this; static_cast<Base*>(kept)->act(); }}
  virtual void act() = 0;
}};
WEIR_HANDLER(run, void) {{ {mistake} kept = nullptr; }}  // here
"""
    run = run_handler(weir, "wrong.cpp", source, [])
    assert run.code == 1
    assert report in run.stderr
    assert f"wrong.cpp:{line_of(source, 'here')}" in run.stderr


@pytest.mark.parametrize("compiler", COMPILERS)
def test_position_independent_code_finds_its_globals(weir, compiler):
    source = """#include <weir/handler.h>
int answer = 42;
WEIR_HANDLER(run, void) { weir_metric("answer", answer); weir_release_all(); weir_reply(0, 0); }"""
    assert run_handler(weir, "pic.c", source, ["-fPIC", *COMPILERS[compiler]]).ok().metrics["answer"] == 42


MATHS = """
#include <math.h>
#include <stdio.h>
#include <weir/handler.h>
WEIR_HANDLER(run, void) {
  float sum = 0;
  for (uint32_t i = 0; i < weir_mtu(); i++) sum += sinf(i);
  printf("%.3f %.9f\\n", sum, log(weir_mtu()));
  weir_release_all();
  weir_reply(0, 0);
}
"""


@pytest.mark.parametrize(("isa", "abis"), [("rv32imafdc", "ilp32 ilp32f ilp32d"), ("rv64imafdc", "lp64 lp64f lp64d")])
def test_a_hard_float_abi_links_the_maths_library_that_uses_the_fpu(weir, isa, abis):
    cycles = []
    for abi in abis.split():
        flags = [f"-march={isa}", f"-mabi={abi}"]
        run = run_handler(weir, "maths.c", MATHS, flags, {"switch0.cpu.isa": f"{isa}_zawrs"}).ok()
        assert run.stdout == f"{sum(map(math.sin, range(512))):.3f} {math.log(512):.9f}\n"
        cycles.append(run.counters["switch0.handler.run.cycles"])
    assert max(cycles[1:]) < cycles[0] / 4


@pytest.mark.parametrize("language", ["c", "cpp"])
def test_the_manuals_examples_build(weir, language):
    examples = re.findall(rf"```{language}\n(.*?)```", MANUAL.read_text(), re.DOTALL)
    assert examples
    for example in examples:
        weir("cc", "--target", "handler", "-Wall", "-Wextra", "-Werror", weir.write(f"a.{language}", example)).ok()
