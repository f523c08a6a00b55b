#!/usr/bin/env python3
"""Boots Linux on QEMU and on Weir in turn, and prints Weir's CPU time as a multiple of QEMU's.

Both get the same firmware, kernel and initramfs, and each run lasts from power-on to power-off. Run `weir setup linux`
first.
"""

import argparse
import os
import re
import stat
import sys
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from cost import BUILT_WEIR, in_turn, measure

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "weir/linux"
# The one that Weir gives its hosts.
COMMAND_LINE = "console=ttyS0 earlycon panic=-1 oops=panic cryptomgr.notests initcall_blacklist=jent_mod_init"
TARGETS = {"none": 1, "host": 2}
MOST_BYTES_FOR_64_HOSTS = 8 << 30

INIT = """#!/bin/busybox sh
/bin/busybox --install -s /bin
export PATH=/bin
mkdir -p /proc /dev /tmp
mount -t proc proc /proc
mount -t devtmpfs devtmpfs /dev
mount -t tmpfs tmpfs /tmp
cd /tmp
echo "digest $(sh -e /work | sort | md5sum) $(cat status)"
poweroff -f
"""
FORK = "for i in $(seq 400); do /bin/true; echo $i | /bin/cat; done"
COMPRESS = "cat /bin/busybox /bin/busybox | gzip | gunzip | md5sum; bzip2 </bin/busybox | bunzip2 | md5sum"
COPY = "dd if=/dev/zero of=a bs=64k count=512 2>&1; for i in 1 2 3 4; do cp a b; cat b | wc -c; rm b; done"
WORK = {
    "boot": "true",
    "fork": FORK,
    "compress": COMPRESS,
    "copy": COPY,
    "all three": f"{FORK}\n{COMPRESS}\n{COPY}",
    "text": "seq 60000 | sed 's/\\(.\\)\\(.*\\)/\\2 \\1/' | sort |\n"
    "awk '{ n[$2] += $1 } END { for (k in n) print n[k] }'",
    "files": "for d in $(seq 30); do mkdir -p t/$d; for f in $(seq 100); do echo $f >t/$d/$f; done; done\n"
    "tar cf t.tar t; rm -r t; tar xf t.tar; grep -r 7 t; find t | wc -l",
    "four jobs": "job() { for i in $(seq 30); do echo $i | /bin/cat; done\n"
    "head -c 600000 /bin/busybox | gzip | wc -c; }\n"
    "for j in 1 2 3 4; do job >$j & done; wait; cat 1 2 3 4",
}
# Each starts with its neighbour: BusyBox's ping hears all requests to its host, and 63 at once overflow its socket.
PING_ALL = "for step in $(seq 64); do ping -c 1 10.0.0.$((($1 + step) % 64 + 1)) || exit 1; done >/dev/null"


def cpio(entries: Sequence[tuple[str, int, bytes]]) -> bytes:
    """In the `newc` format, from each entry's name, mode and content."""
    archive = b""
    for name, mode, content in [*entries, ("TRAILER!!!", 0, b"")]:
        fields = [0, mode, 0, 0, 1, 0, len(content), 0, 0, 0, 0, len(name) + 1, 0]
        for part in (f"070701{''.join(f'{field:08x}' for field in fields)}{name}\0".encode(), content):
            archive += part + bytes(-len(part) % 4)
    return archive


def write_initramfs(folder: Path, work: str) -> Path:
    program = stat.S_IFREG | 0o755
    entries = [
        ("bin", stat.S_IFDIR | 0o755, b""),
        ("bin/busybox", program, (CACHE / "busybox").read_bytes()),
        ("init", program, INIT.encode()),
        ("work", program, f"{work}\necho finished >status\n".encode()),
    ]
    (folder / "initramfs").write_bytes(cpio(entries))
    return folder / "initramfs"


def on_qemu(initramfs: Path, cpus: int) -> list[str | Path]:
    return [
        *("qemu-system-riscv64", "-machine", "virt", "-m", "512M", "-smp", str(cpus)),
        *("-nodefaults", "-display", "none", "-serial", "stdio"),
        *("-bios", CACHE / "fw_dynamic.bin", "-kernel", CACHE / "Image", "-initrd", initramfs),
        *("-append", COMMAND_LINE, "-no-reboot"),
    ]


def on_weir(weir: Path, system: str, **settings: object) -> list[str | Path]:
    return [weir, "run", system, *(word for key, value in settings.items() for word in ("--set", f"{key}={value}"))]


def compare(weir: Path, folder: Path, name: str, cpus: int, repeat: int) -> None:
    initramfs = write_initramfs(folder, WORK[name])
    commands = [on_weir(weir, "linux/host", initrd=initramfs, cpus=cpus, timing=timing) for timing in TARGETS]
    qemu, *costs = in_turn([on_qemu(initramfs, cpus), *commands], repeat)
    digests = [re.findall(rb"digest (\w+) +- finished", cost.output) for cost in (qemu, *costs)]
    if not digests[0] or digests.count(digests[0]) != len(digests):
        sys.exit(f"{name} did not finish with one result: {digests}")
    ratios = "".join(f"{cost.seconds / qemu.seconds:8.2f}" for cost in costs)
    print(f"{name:<12}{cpus:6}{qemu.seconds:10.2f}{ratios}", flush=True)


def report_idle_hour(weir: Path, folder: Path, repeat: int) -> None:
    scripts = [folder / "awake.sh", folder / "asleep.sh"]
    for script, seconds in zip(scripts, (0, 3600), strict=True):
        script.write_text(f"sleep {seconds}\n")
    for timing in TARGETS:
        awake, asleep = in_turn([on_weir(weir, "linux/host", script=path, timing=timing) for path in scripts], repeat)
        print(f"An idle hour with timing={timing} takes {asleep.seconds - awake.seconds:.2f} s.", flush=True)


def report_many_hosts(weir: Path, folder: Path) -> None:
    (folder / "ping.sh").write_text(PING_ALL)
    for timing in TARGETS:
        cost = measure(on_weir(weir, "linux/net", script=folder / "ping.sh", hosts=64, timing=timing))
        share = f"{cost.peak_bytes / 2**30:.1f} GiB of {MOST_BYTES_FOR_64_HOSTS >> 30}"
        print(f"64 hosts that ping one another with timing={timing} take {cost.seconds:.0f} s and {share}.", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--weir", type=Path, default=BUILT_WEIR)
    parser.add_argument("--work", nargs="*", choices=list(WORK), default=list(WORK))
    parser.add_argument("--cpus", type=int, nargs="+", default=[1])
    parser.add_argument("--repeat", type=int, default=1, help="runs of each, of which the fastest counts")
    parser.add_argument("--idle", action="store_true", help="also measure an hour of sleep")
    parser.add_argument("--hosts", action="store_true", help="also measure 64 hosts, which takes some minutes")
    options = parser.parse_args()
    if options.repeat < 1:
        parser.error("--repeat must be at least 1")
    if not options.weir.is_file():
        parser.error(f"{options.weir} is missing: build it, or name it with --weir")
    if not (CACHE / "Image").is_file():
        parser.error("Linux is missing: run weir setup linux")

    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        print(f"{'work':<12}{'cores':>6}{'QEMU, s':>10}" + "".join(f"{timing:>8}" for timing in TARGETS))
        for cpus in options.cpus:
            for name in options.work:
                compare(options.weir, folder, name, cpus, options.repeat)
        print(f"{'at most':<28}" + "".join(f"{target:8.2f}" for target in TARGETS.values()))
        if options.idle:
            report_idle_hour(options.weir, folder, options.repeat)
        if options.hosts:
            report_many_hosts(options.weir, folder)


if __name__ == "__main__":
    main()
