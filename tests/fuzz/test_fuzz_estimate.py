"""`weir estimate --from` gives real figures for a damaged result, or refuses it in a line."""

import json
import re

from support.fuzzing import EDGES, damaged_text

SMALL = {"cpus": 1, "interfaces": 1, "disks": 1, "miss_rate": 0.3, "clients.connections": 4}
SMALL |= {f"clients.{part}": "128KiB" for part in ("hot_set", "warmup", "measure")}
# What the estimate reads is a small part of a result, so the damage is aimed at it.
READ = {
    "config": r"mode|\w+\.(model|cpus|cpu0\.clock)",
    "region_counters": r".*(engine\.read_bytes|(engine|port|ethernet\..*)\.busy_ps|cpu0\.busy_cycles)",
    "metrics": r"served_bytes|throughput_bytes_per_s",
}
VALUES = [*EDGES, *map(str, EDGES), -1, 1e308, -1e308, 5e-324, "0 Hz", "1 Hz", "", None, True, [], {}]


def damaged_result(rng, result):
    parts = {
        name: {key: value for key, value in result[name].items() if re.fullmatch(pattern, key)}
        for name, pattern in READ.items()
    }
    for part in rng.choices(list(parts.values()), k=rng.choice([0, 1, 1, 3])):
        key = rng.choice(list(part))
        part[key] = rng.choice(VALUES)
    text = json.dumps({"status": "ok", **parts}, indent=1)
    return damaged_text(rng, text) if rng.random() < 0.4 else text


def test_damaged_results(sanitized, weir, cases):
    results = [weir.run("device_cluster/web", SMALL, mode=mode).ok().result for mode in ("conventional", "direct")]
    codes = set()
    for number, rng in enumerate(cases(30)):
        weir.write(f"{number}/result.json", damaged_result(rng, rng.choice(results)))
        done = sanitized("weir_sanitized", "estimate", "--json", "--from", number)
        codes.add(done.code)
        if done.code == 0:
            assert json.loads(done.stdout)["run"]["estimated"] > 0, number
        else:
            assert (done.stdout, done.stderr.count("\n")) == ("", 1), done.stderr
    assert codes == {0, 2}
