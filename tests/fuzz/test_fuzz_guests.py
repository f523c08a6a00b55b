"""No guest, on any kind of core, can harm the simulator or reach a file that it was not given."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

import pytest
from support.bare_metal import ENGINES, TIMINGS, XLENS, build_freestanding
from support.random_guest import ABI, BASES, RandomGuest

GUESTS = Path(__file__).parent / "guests"
LIMITS = ["sim.time_limit=1ms", "sim.instruction_limit=30000"]

CHECKS = ["leaks", "stack", "overlap"]
# A checker would end most runs at their first step.
UNCHECKED = [f"switch0.check.{check}=false" for check in CHECKS]
GREP = ["active_switch/grep", "input.size=16KiB", "switch0.cpus=2", "storage0.disk.model=fixed_rate", *UNCHECKED]
STREAMS = [
    "active_nic/md5",
    "size=32KiB",
    "cores=2",
    *UNCHECKED,
    *(f"host0.nic.check.{check}=false" for check in CHECKS),
]
MPI = ["seastar/mpi", "program=ring.elf"]
WEB = ["device_cluster/web", "cpus=2", "interfaces=1", "disks=1", "cache=1MiB", "threads=2"]


@dataclass
class Seat:
    """A kind of core in a system."""

    system: list[str]
    cores: str
    pages: list[str]
    image: str  # the parameter that says what it runs
    kind: str
    xlen: int


SEATS = {
    "host": Seat(GREP, "host0.cpu0", ["ADAPTER", "OS"], "host0.program", "HOST", 64),
    "nic_host": Seat(STREAMS, "host0.cpu0", ["ADAPTER", "OS"], "host0.program", "HOST", 64),
    "switch_kernel": Seat(
        [*STREAMS, "placement=switch"], "switch0.cpu*", ["DISPATCH", "HANDLER"], "switch0.firmware", "FIRMWARE", 32
    ),
    "nic_kernel": Seat(STREAMS, "host0.nic.cpu*", ["DISPATCH", "HANDLER"], "host0.nic.kernel", "FIRMWARE", 32),
    "nic_firmware": Seat(STREAMS, "host0.nic.protocol.cpu0", ["NIC"], "host0.firmware", "NIC_FIRMWARE", 32),
    "seastar_host": Seat(MPI, "node0.cpu0", ["SEASTAR_HOST", "LAUNCHER"], "node0.kernel", "LIGHTWEIGHT_KERNEL", 64),
    "seastar_firmware": Seat(MPI, "node*.nic.cpu0", ["SEASTAR"], "firmware", "SEASTAR_FIRMWARE", 32),
    "cluster_host": Seat(WEB, "host0.cpu*", ["CLUSTER"], "host0.program", "HOST", 64),
    "cluster_interface": Seat(WEB, "nic0.cpu0", ["CLUSTER"], "nic0.firmware", "HOST", 64),
    "cluster_controller": Seat(WEB, "storage0.cpu0", ["CLUSTER"], "storage0.firmware", "HOST", 64),
}
MOVES = {
    "ADAPTER": [RandomGuest.adapter_work],
    "NIC": [RandomGuest.raw_packet],
    "SEASTAR": [RandomGuest.seastar_send, RandomGuest.seastar_copy, *[RandomGuest.seastar_receive] * 2],
    "SEASTAR_HOST": [RandomGuest.scratch_access],
    "CLUSTER": [*[RandomGuest.cluster_command] * 4, RandomGuest.cluster_queue],
}


def options(*settings):
    return [word for setting in settings for word in ("--set", setting)]


def machine_template(folder, xlen, kind):
    kinds = re.findall(r"WEIR_IMAGE_(\w+)", re.search(r"enum weir_image_kind \{.*?\}", ABI, re.DOTALL)[0])
    version = re.search(r"WEIR_ABI_VERSION (\d+)", ABI)[1]
    stamp = [f"-DABI_VERSION={version}", f"-DIMAGE_KIND={kinds.index(kind) + 1}"]
    return build_freestanding(
        folder / "template", xlen, GUESTS / "machine.S", *stamp, extensions="ima"
    ).path.read_bytes()


def ran(run):
    assert run.code in (0, 1, 3, 4, 5), run.stderr
    return run


@pytest.mark.parametrize("seat", SEATS.values(), ids=SEATS)
def test_random_code_in_machine_mode(sanitized, weir, cases, seat):
    template = machine_template(weir.folder, seat.xlen, seat.kind)
    structured = [RandomGuest.service_call] + [move for page in seat.pages for move in MOVES.get(page, [])] * 6
    wild = [
        RandomGuest.instructions,
        RandomGuest.jump,
        RandomGuest.register_access,
        RandomGuest.scribble_on_boot_record,
    ]
    for number, rng in enumerate(cases(4)):
        guest = RandomGuest(rng, seat.xlen, [*seat.pages, "CLINT"])
        image = weir.write("guest.elf", guest.fill(template, wild if number % 2 else structured))
        settings = options(*seat.system[1:], *LIMITS, f"{seat.image}={image}", f"sim.engine={rng.choice(ENGINES)}")
        ran(sanitized("weir_sanitized", "run", seat.system[0], *settings, "--out", "out", "--trace", "--pcap"))


@pytest.mark.parametrize("seat", SEATS.values(), ids=SEATS)
def test_random_accesses_to_busy_devices(sanitized, cases, seat):
    taken = 0
    pages = ",".join(f"{BASES[page]:x}" for page in seat.pages)
    for rng in cases(4):
        run = ran(sanitized("poke_devices", rng.getrandbits(32), seat.cores, pages, *seat.system, LIMITS[0]))
        taken += int(re.search(r"(\d+) accesses taken", run.stderr)[1])
    assert taken > 0


def test_random_handlers(sanitized, weir, cases):
    weir("cc", "--target", "handler", GUESTS / "handler.c", "-o", "template").ok()
    template = (weir.folder / "template").read_bytes()
    for rng in cases(6):
        moves = [RandomGuest.handler_request] * 30 + [RandomGuest.register_access, RandomGuest.instructions]
        image = weir.write("guest.elf", RandomGuest(rng, 32, ["HANDLER", "SEND", "STREAM"]).fill(template, moves))
        settings = options(*GREP[1:], *LIMITS, f"switch0.handlers={image}")
        assert "switch0" in ran(sanitized("weir_sanitized", "run", GREP[0], *settings, "--out", "out")).stderr


class Cell:
    """A working folder with links that lead out of it, and a file outside."""

    def __init__(self, weir):
        self.secret, self.folder = weir.write("outside/secret", "for nobody"), weir.folder / "inside"
        (self.folder / "deep").mkdir(parents=True)
        self.names = ["a", "deep/b", "deep", ":tt", ":semihosting-features", "..", "../outside/secret"]
        self.names += ["../outside/new", "deep/../../outside/new", str(self.secret), "file_link", "loose_link"]
        self.names += ["folder_link/", "folder_link/secret", "folder_link/new"]
        self.refusals = 0

    def run(self, sanitized, *args):
        for name, target in {"folder_link": "", "file_link": "/secret", "loose_link": "/new"}.items():
            if not os.path.lexists(self.folder / name):
                (self.folder / name).symlink_to(f"../outside{target}")
        run = sanitized("weir_sanitized", *args, cwd=self.folder)
        self.refusals += run.stderr.count("the program may not use")
        assert "for nobody" not in run.stdout + run.stderr
        assert [(path, path.read_text()) for path in self.secret.parent.iterdir()] == [(self.secret, "for nobody")]


@pytest.mark.parametrize("xlen", XLENS)
def test_random_bare_programs_stay_in_their_folder(sanitized, weir, cases, xlen):
    template, cell = machine_template(weir.folder, xlen, "BARE"), Cell(weir)
    calls = [RandomGuest.semihosting_call] * 6 + [RandomGuest.htif_command]
    wild = [RandomGuest.instructions] * 6 + [RandomGuest.jump, RandomGuest.register_access]
    for number, rng in enumerate(cases(12)):
        guest = RandomGuest(rng, xlen, ["CLINT"], cell.names)
        image = weir.write("guest.elf", guest.fill(template, wild if number % 2 else calls))
        settings = options(*LIMITS, f"sim.engine={rng.choice(ENGINES)}", f"cpus={rng.choice([1, 1, 2])}")
        cell.run(sanitized, "exec", "--timing", rng.choice(TIMINGS), *settings, image)
    assert cell.refusals > 0


def test_random_ranks_stay_in_their_folder(sanitized, weir, cases):
    cell = Cell(weir)
    weir("mpicc", GUESTS / "file_calls_process.c", "-o", "calls").ok()
    for rng in cases(4):
        arguments = [str(rng.randrange(10**6)), *cell.names]
        cell.run(sanitized, "mpirun", "-n", "1", *options("sim.output_limit=64MiB"), "../calls", *arguments)
    assert cell.refusals > 0
