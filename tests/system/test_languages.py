"""C++ and Clang."""

import subprocess

import pytest

STRICT = ["-Wall", "-Wextra", "-pedantic", "-Werror", "-fsyntax-only"]
PICOLIBC = "/usr/lib/picolibc/riscv64-unknown-elf/include"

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
    abi = "".join(f"#include <weir/abi/{path.name}>\n" for path in sorted(include.glob("weir/abi/*.h")))
    source = weir.write("all.cpp" if "++" in standard else "all.c", USES[target] + abi)
    weir("cc", "--target", target, f"-std={standard}", *STRICT, source).ok()
    triple = f"--target=riscv{32 if target == 'handler' else 64}-unknown-elf"
    clang = ["clang-19", triple, f"-I{include}", f"-isystem{PICOLIBC}", f"-std={standard}", *STRICT, source]
    subprocess.run(clang, check=True)
