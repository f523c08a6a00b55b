"""Prints the demo's runs side by side. The arguments are their folders, the baseline first."""

import filecmp
import json
import os
import sys
from pathlib import Path


def main(folders: list[Path]) -> int:
    results = [json.loads((folder / "result.json").read_text()) for folder in folders]
    baseline = results[0]["metrics"]
    print(f"\n{'':16}{'time':>12}{'speedup':>10}{'host utilization':>19}{'host traffic':>18}")
    for folder, result in zip(folders, results, strict=True):
        metrics = result["metrics"]
        print(
            f"{folder.name:16}{metrics['time_ns'] / 1e6:9.3f} ms{baseline['time_ns'] / metrics['time_ns']:10.2f}"
            f"{metrics['host_utilization']:19.1%}{metrics['host_io_bytes']:16,} B"
        )
    outputs = [folder / "matches.txt" for folder in folders]
    if not all(filecmp.cmp(outputs[0], other, shallow=False) for other in outputs[1:]):
        print("\nThe runs found different lines, which is a fault in Weir.", file=sys.stderr)
        return 1
    engine = results[0]["config"]["sim.engine"]
    print(f"\nAll ran on the {engine} and found the same {baseline['matches']} lines: {os.path.relpath(outputs[-1])}")
    return 0


if __name__ == "__main__":
    sys.exit(main([Path(arg) for arg in sys.argv[1:]]))
