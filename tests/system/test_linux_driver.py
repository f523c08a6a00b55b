"""Processes use their adapter through the driver's device file, and users build a driver of their own."""

import hashlib
import random

from support.packets import HANDLER_PRELUDE
from support.projects import build_project
from support.user_project import compile_as

# It has all that a loader must get right: addresses in data, start-up code, a heap, and thread-local variables.
HANDLERS = """
#include <ctype.h>
#include <stdlib.h>
static uint32_t* factor;
static _Thread_local uint32_t offset = VERSION;
static uint32_t triple(uint32_t value) { return value * *factor; }
static uint32_t (*volatile const steps[])(uint32_t) = {triple};

WEIR_STARTUP(prepare) {
  factor = calloc(1, sizeof *factor);
  *factor += 3;
}

WEIR_HANDLER(scale, const uint32_t* value) {
  const uint32_t result = steps[0](*value) + 1000 * offset++;
  weir_reply(&result, sizeof result);
}

WEIR_HANDLER(slow, const void* nothing) {
  for (const uint64_t start = weir_now(); weir_now() < start + 20000000;) continue;
  if (weir_source() == weir_self()) weir_host_write(7, 0, "late", 4);
  for (uint32_t wrong = 0; wrong < 1000; wrong++) weir_reply(&wrong, sizeof wrong);
}

WEIR_HANDLER(sum, const void* nothing) {
  const uint8_t* stream = weir_stream();
  uint32_t sum = 0;
  for (uint32_t at = 0; at < weir_stream_length(); weir_release(stream + at)) {
    sum += stream[at];
    weir_reply(&sum, sizeof sum);
    at = weir_min(at + weir_mtu(), weir_stream_length());
  }
}

WEIR_HANDLER(capitalize, const uint32_t* offset) {
  char text[3];
  weir_host_read(7, *offset, text, sizeof text);
  for (int i = 0; i < 3; i++) text[i] = toupper(text[i]);
  weir_host_write(7, *offset, text, sizeof text);
  weir_reply(offset, sizeof *offset);
}
"""


def build_handlers(linux, version, *flags):
    compile_as(linux.weir, "handler", "image", HANDLER_PRELUDE + HANDLERS, f"-DVERSION={version}", *flags)
    (linux.weir.folder / "image.elf").rename(linux.files / f"v{version}.elf")


def test_the_shipped_program_hashes_files_on_the_nic(linux):
    contents = {f"f{size}": random.Random(size).randbytes(size) for size in (0, 1, 1536, 65_536, 200_003)}
    for name, content in contents.items():
        linux.weir.write(f"files/{name}", content)
    run = linux.run("for file in f*; do nic-md5sum $file & done; wait; nic-md5sum absent", options=["--check"], cpus=2)
    assert run.code == 1 and "absent: No such file" in run.stderr
    wanted = [f"{hashlib.md5(content).hexdigest()}  {name}" for name, content in contents.items()]
    assert sorted(run.stdout.splitlines()) == sorted(wanted)
    assert run.counters["host0.nic.handler.md5_chain.invocations"] == len(contents)


def test_a_process_that_is_killed_leaves_nothing_for_the_next(linux):
    linux.bring("requests")
    build_handlers(linux, 1)
    script = """weir load v1.elf
        for node in host0 switch0; do
          for work in slow sum "sum part" "sum hole" "sum pair" "sum told"; do ./requests die $node $work; done
          ./requests call $node scale 7
        done 2>/dev/null
        head -c 2000000 /dev/zero >zeros
        nic-md5sum zeros & sleep 0.01; kill $!
    """
    run = linux.run(script, "linux/net", options=["--check"], hosts=1, handlers="files/v1.elf").ok()
    assert run.stdout == "1021\n1021\n"
    assert run.counters["host0.nic.handler.md5_chain.invocations"] == 1


def test_a_process_loads_and_invokes_handlers(linux):
    linux.bring("requests")
    for version in range(1, 5):
        build_handlers(linux, version, *["-fPIC"] * (version == 2))
    build_handlers(linux, 5, "-march=rv64imac")
    script = """exec 2>&1
        ./requests call switch0 scale 5
        for image in v1.elf v1.elf v2.elf v5.elf requests absent v3.elf v4.elf; do
          weir load $image && ./requests call host0 scale 7
        done
        for trial in threads memory deadline memory large stack; do ./requests $trial; done
        rmmod weir && insmod /weir/weir.ko && ./requests memory
    """
    run = linux.run(script, "linux/net", {"host0.nic.spare_images": 3}, ["--check"], hosts=1, handlers="files/v4.elf")
    lines = run.ok().stdout.splitlines()
    assert "v5.elf" in lines[4] and "RV64" in lines.pop(4)
    assert lines == [
        "4015",
        "1021",
        "1021",
        "2021",
        "'requests' is no handler image, or is stripped or damaged",
        "cannot read 'absent': No such file or directory",
        "3021",
        "the NIC has no room for another image; raise nic.spare_images",
        "threads agree",
        "ABC",
        "came 0 after 5 ms",
        "ready 0 then 1 with x",
        "ABC",
        "/dev/weir: one request moves at most 4 MiB under Linux",
        "/dev/weir: only memory from weir_shared_memory() can be registered under Linux",
        "ABC",
    ]


def test_a_plain_adapter_reaches_switches_and_disks_but_loads_nothing(linux):
    linux.bring("requests")
    build_handlers(linux, 1)
    data = random.Random(2).randbytes(100_000)
    system = """
extend: linux/host
nodes: {storage0: {model: storage}, switch0: {handlers: [files/v1.elf]}}
links: [[storage0, switch0]]
workloads: {input: {model: text, path: data}}
"""
    linux.weir.write("data", data)
    script = """./requests die storage0 read; ./requests read storage0
        ./requests call switch0 scale 2; weir load v1.elf 2>&1"""
    run = linux.run(script, linux.weir.write("system.yaml", system), adapter="plain")
    assert (run.code, run.stdout) == (1, "1006\nthis host has no NIC that runs handlers\n"), run.stderr
    assert (run.out / "copy.partial").read_bytes() == data


def test_a_copy_of_the_driver_builds_passes_its_suite_and_is_the_one_that_runs(linux):
    project = linux.weir.folder / "my driver"
    linux.weir("new", "--driver", project).ok()
    build_project(project)
    linux.weir.write("my driver/suite.yaml", (project / "suite.yaml").read_text() + "    set: {timing: none}\n")
    linux.weir("test", project / "suite.yaml", "-j", "1").ok()

    source = project / "net.c"
    source.write_text(source.read_text().replace("ETH_DATA_LEN", "1400"))
    build_project(project)
    assert linux.run("cat /sys/class/net/eth0/mtu", modules=project / "build/weir.ko").ok().stdout == "1400\n"
