"""The projects of `weir new --template`, and the Rust crate."""

import random
import re
import shutil
import struct
from collections import Counter
from pathlib import Path

import pytest
from support.projects import build_project, made_once, must, with_path
from support.user_project import line_of

TRIALS = Path(__file__).parent / "guests/rust_trials.rs"
MANUAL = Path(__file__).parents[2] / "docs/languages.md"
BENCH = "weir:systems/parts/bench.yaml"


def build_template(weir_program, folder, template):
    must(weir_program, "new", folder, "--template", template)
    build_project(folder)
    return folder


@pytest.fixture(scope="module")
def rust(tmp_path_factory, weir_program):
    """The template's project. It also has trials.elf, so that Rust's library is compiled once."""

    def make(folder):
        project = build_template(weir_program, folder / "my project", "rust")
        source = project / "src/lib.rs"
        [example] = re.findall(r"```rust\n#!\[no_std\](.*?)```", MANUAL.read_text(), re.DOTALL)
        original = source.read_text()
        source.write_text(TRIALS.read_text() + example)
        build_project(project)
        shutil.copy(project / "build/handler.elf", project / "trials.elf")
        source.write_text(original)
        build_project(project)

    return made_once(tmp_path_factory, "rust", make) / "my project"


def test_the_cpp_project_passes_and_counts_as_python_does(weir):
    project = build_template(weir.program, weir.folder / "words", "cpp")
    weir("test", project / "suite.yaml").ok()
    assert weir.run(project / "system.yaml", input=MANUAL).ok().metrics["words"] == len(MANUAL.read_bytes().split())


def ipv4_frame(ttl, identification):
    header = struct.pack(">BxHHxxBB", 0x45, 20, identification, ttl, 253), bytes([10, 0, 0, 1, 192, 0, 2, 1])
    checksum = -int.from_bytes(b"".join(header), "big") % 0xFFFF
    return bytes(12) + b"\x08\x00" + checksum.to_bytes(2, "big").join(header)


@pytest.mark.parametrize("template", ["packet", "rust"])
def test_a_packet_project_passes_and_keeps_checksums_right(weir, request, template):
    is_rust = template == "rust"
    project = (
        request.getfixturevalue("rust") if is_rust else build_template(weir.program, weir.folder / "hop", template)
    )
    weir("test", project / "suite.yaml").ok()

    # The checksums of these go through the place where the sum wraps round.
    cases = [(2, identification) for identification in range(0xEC00, 0xED00)] + [(0, 0), (1, 0), (255, 1)]
    records = [struct.pack("<4I", 0, 0, 34, 34) + ipv4_frame(*case) for case in cases]
    capture = weir.write("in.pcap", struct.pack("<I2H4I", 0xA1B2C3D4, 2, 4, 0, 0, 65535, 1) + b"".join(records))
    run = weir.run(project / "system.yaml", {"source0.rate": "1 Gb/s"}, input=capture).ok()
    saved = (run.out / "out.pcap").read_bytes()[24:]
    frames = sorted(saved[at + 16 : at + 50] for at in range(0, len(saved), 50))
    assert frames == sorted(ipv4_frame(ttl - 1, identification) for ttl, identification in cases if ttl > 1)


def test_an_unknown_template_gets_the_choices(weir):
    run = weir("new", "here", "--template", "go")
    assert run.code == 2
    assert "the choices are cpp, packet, rust, stream" in run.stderr
    assert not (weir.folder / "here").exists()


def test_rust_starts_up_keeps_messages_locks_and_sets_timers(weir, rust):
    settings = {"switch0.cpus": 2, "source0.messages": "-pear,-drop,-apple,-fig"}
    run = weir.run(BENCH, settings, image=rust / "trials.elf", handler="hold").ok()
    assert run.stdout == "2 CPUs, true, None\nkey 7, 20 bytes in 4\n"
    sent = [bytes.fromhex(text) for text in re.findall(r"hex:(\w+)", (run.out / "sent.txt").read_text())]
    assert sent == [b"APPLE", b"FIG", b"PEAR"]


def test_rust_reads_a_stream(weir, rust):
    data = random.Random(20).randbytes(3001) + b"x" * 99
    run = weir.run(
        BENCH, {"source0.file": weir.write("data", data)}, image=rust / "trials.elf", handler="commonest"
    ).ok()
    [(byte, count)] = Counter(data).most_common(1)
    assert run.stdout.endswith(f"\n{byte} {count / len(data):.4f}\n")


def test_a_panic_ends_the_run_with_its_message_and_line(weir, rust):
    run = weir.run(BENCH, {"source0.messages": "short"}, image=rust / "trials.elf", handler="overrun")
    assert run.code == 1
    assert "the len is 5 but the index is 100" in run.stderr
    assert re.search(rf"handler::overrun +lib.rs:{line_of(TRIALS.read_text(), 'overrun')}\b", run.stderr)


def test_the_crate_has_every_function_and_the_right_constants(weir, build_dir):
    shipped = build_dir / "share/weir"
    crate = (shipped / "rust/src/sys.rs").read_text()
    weir("cc", "--target=handler", "-fsyntax-only", "-aux-info", "all", shipped / "rust/exports.c").ok()
    declared = re.findall(r"weir/(?:handler|common|device)\.h:.*?(weir_\w+) \(", (weir.folder / "all").read_text())
    assert set(re.findall(r"fn (weir_\w+)", crate)) == set(declared)
    constants = re.findall(r"pub const (\w+): \w+ = (\w+);", crate)
    checks = "".join(f'_Static_assert(WEIR_{name} == {value}, "");\n' for name, value in constants)
    weir("cc", "--target=handler", "-c", weir.write("check.c", "#include <weir/handler.h>\n" + checks)).ok()


def test_without_a_rust_for_riscv_cmake_says_what_to_install(weir):
    weir("new", "hop", "--template", "rust").ok()
    tools = weir.folder / "tools"
    tools.mkdir()
    for name in ("cmake", "make"):
        (tools / name).symlink_to(shutil.which(name))
    with pytest.raises(AssertionError, match="rustup"):
        build_project(weir.folder / "hop", env={**with_path(), "PATH": str(tools)})
