#!/usr/bin/env python3
"""Compares how many packets a forwarding handler simulates in a CPU second with the first release's figure."""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

from cost import BUILT_WEIR, in_turn, measure

LEAST_GAIN = 4
HANDLER = """#include <weir/handler.h>
WEIR_PACKET_HANDLER(pass, uint8_t* frame, uint32_t length) { weir_forward(frame, length); }
"""
LOADS = {
    "one CPU that keeps up": {"source0.rate": "1 Gb/s"},
    "one CPU that does not": {"source0.rate": "100 Gb/s"},
    "16 CPUs, 512 bytes": {"source0.rate": "20 Gb/s", "source0.sizes": "512", "switch0.cpus": "16"},
}


def command(weir: Path, image: Path, settings: dict[str, str]) -> list[str | Path]:
    unsaved = {"source0.save_messages": "", "sink0.save_messages": ""}
    chosen = {"image": str(image), "handler": "pass", **unsaved, **settings}
    return [
        weir,
        "run",
        "parts/bench",
        *(word for key, value in chosen.items() for word in ("--set", f"{key}={value}")),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("first_release", type=Path, help="its weir program")
    parser.add_argument("--weir", type=Path, default=BUILT_WEIR)
    parser.add_argument("--packets", type=int, default=300_000)
    parser.add_argument("--repeat", type=int, default=3)
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        source = Path(folder) / "pass.c"
        source.write_text(HANDLER)
        images = {options.first_release: source.with_name("before.elf"), options.weir: source.with_name("now.elf")}
        for weir, image in images.items():
            measure([weir, "cc", "--target", "handler", source, "-o", image])
        for name, load in LOADS.items():
            settings = {**load, "source0.message_count": str(options.packets)}
            costs = in_turn([command(weir, image, settings) for weir, image in images.items()], options.repeat)
            before, now = (options.packets / cost.seconds for cost in costs)
            print(f"{name}: {now:,.0f} packets a second, {now / before:.1f} times {before:,.0f}; at least {LEAST_GAIN}")


if __name__ == "__main__":
    main()
