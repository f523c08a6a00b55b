"""A model takes an extreme value of a parameter, or refuses it."""

import re

import pytest
import yaml

SYSTEMS = {
    "active_switch/grep": ["input.size=4KiB", "storage0.disk.model=fixed_rate"],
    "active_nic/md5": ["size=4KiB", "cores=1", "caches=shared"],
    "active_switch/line_rate": ["frames=20", "cpus=2"],
    "seastar/mpi": ["program=ring.elf"],
    "device_cluster/web": ["cpus=2", "interfaces=1", "disks=1", "cache=1MiB", "threads=2"],
}
AMOUNTS = [0, 0, 1, 1, 2, 3, 33, 1000, 1024, 65536, 2**31, 2**32 - 1, 2**40, 2**63 - 1]
SMALLEST_UNITS = {r"\d+ .?s": " ps", r"\d+ .?Hz": " Hz", r"\d+ .?i?B": " B", r"\d+ .*/s": " bit/s", r"[\d.]+": ""}


def numeric_parameters(resolved):
    """Each one's path and smallest unit."""
    system = yaml.load(resolved, yaml.CBaseLoader)
    blocks = {**system["nodes"], **{f"link{number}": link for number, link in enumerate(system["links"])}}
    return [
        (f"{name}.{key}", unit)
        for name, block in blocks.items()
        for key, value in block.items()
        for pattern, unit in SMALLEST_UNITS.items()
        if re.fullmatch(pattern, str(value))
    ]


def taken_setting(run_program, rng, arguments, key, value):
    """Options for the value, or for an end of the range that its refusal names, or none. The plain build is quicker."""
    setting = ["--set", f"{key}={value}"]
    run = run_program("weir", "validate", "--files", *arguments, *setting)
    if ends := re.search(rf"{re.escape(key)}: .* it must be (\d.*) to (\d.*)", run.stderr):
        return taken_setting(run_program, rng, arguments, key, rng.choice(ends.groups()))
    return setting if run.code == 0 else []


@pytest.mark.parametrize("system", SYSTEMS)
def test_extreme_values(sanitized, weir, cases, system):
    fixed = [*SYSTEMS[system], "sim.time_limit=500us", "sim.instruction_limit=100000"]
    options = [word for setting in fixed for word in ("--set", setting)]
    parameters = numeric_parameters(weir("validate", system, *options).ok().stdout)
    for rng in cases(2):
        taken = list(options)
        for key, unit in rng.sample(parameters, 8):
            taken += taken_setting(sanitized, rng, [system, *taken], key, f"{rng.choice(AMOUNTS)}{unit}")
        run = sanitized("weir_sanitized", "run", system, *taken, "--out", "out")
        # What is valid runs. Only a server's firmware can tell whether its cache fits.
        assert run.code in (0, 1, 3, 4, 5) or "too little memory for the cache" in run.stderr
