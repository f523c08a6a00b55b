"""Random programs on QEMU and on both engines. For a long run, set WEIR_SEEDS to a range such as 100:1100."""

import json
import os
from random import Random

import pytest
from random_program.generator import generate
from random_program.log import first_difference
from support.bare_metal import ENGINES, TIMINGS, build_freestanding, output_of, qemu_command, weir_command

SEEDS = range(*map(int, os.environ.get("WEIR_SEEDS", "0:12").split(":")))
# They take sret for an illegal instruction.
TWO_MODES = {"cpu.supervisor": False}


def assemble(program, xlen, folder, *flags):
    source = folder / "random.S"
    source.write_text(program.source)
    extensions = "imafdc_zba_zbb_zbc_zbs_zkn_zawrs"
    return build_freestanding(folder / "random.elf", xlen, *flags, source, extensions=extensions)


def odd_settings(random, timing):
    """Small, strangely shaped caches and TLBs, which evict all the time, in any core."""
    settings = {}
    for cache in {"none": [], "embedded": ["icache", "dcache"], "host": ["icache", "dcache", "l2"]}[timing]:
        if random.random() < 0.2:
            settings[f"cpu.{cache}.model"] = random.choice(["none", "ideal"])
            continue
        line = random.choice([128, 512] if cache == "l2" else [16, 32, 128])
        ways, sets = random.choice([1, 2, 3, 8]), random.choice([1, 2, 16, 2048])
        shape = {"line": f"{line}B", "ways": ways, "size": f"{line * ways * sets}B"}
        shape |= {"outstanding": random.choice([1, 2, 4]), "hit_cycles": random.choice([0, 0, 0, 3])}
        shape["replacement.model"] = random.choice(["lru", "lru", "fifo", "random", "pseudo_lru"])
        settings |= {f"cpu.{cache}.{name}": value for name, value in shape.items()}
    if timing == "host":
        settings["cpu.tlb.entries"] = random.choice([1, 3, 64])
    if timing != "none":
        settings["cpu.clock"] = random.choice(["333MHz", "1GHz"])
        settings |= {f"cpu.pipeline.{name}": random.randint(1, 5) for name in ("load_latency", "jump_penalty")}
        settings["cpu.pipeline.model"] = random.choice(["in_order", "dual_issue"])
        settings["cpu.pipeline.predictor.model"] = random.choice(["static", "dynamic"])
        settings["cpu.pipeline.like"] = random.choice(["cv32e40p", "rocket", "vexriscv", "mips"])
        if random.random() < 0.2:
            settings = {key: value for key, value in settings.items() if "pipeline" not in key}
            settings["cpu.pipeline.model"] = "out_of_order"
        settings["memory.timing.model"] = random.choice(["rdram", "dram", "sram", "by_region"])
    return settings


@pytest.mark.parametrize("seed", SEEDS)
def test_each_engine_does_what_qemu_does(weir_program, tmp_path, xlen, seed):
    program = generate(seed, xlen, portable=True)
    expected = output_of(qemu_command(assemble(program, xlen, tmp_path, "-DSPELT_OUT")))
    elf = assemble(program, xlen, tmp_path)
    for engine in ENGINES:
        for timing in ("none", ("embedded", "host")[seed % 2]):
            settings = TWO_MODES | {"sim.engine": engine}
            actual = output_of(weir_command(weir_program, elf, timing=timing, settings=settings))
            if difference := first_difference(program, expected, actual):
                pytest.fail(f"{elf.path} on the {engine} with timing {timing}:\n{difference}", pytrace=False)


@pytest.mark.parametrize("seed", SEEDS)
def test_the_engines_agree_with_the_reference_schedule_to_the_cycle(weir_program, tmp_path, xlen, seed):
    program = generate(seed, xlen, portable=False)
    elf = assemble(program, xlen, tmp_path)

    def run_on(engine, timing, settings):
        settings = TWO_MODES | settings | {"sim.engine": engine}
        output = output_of(weir_command(weir_program, elf, timing=timing, settings=settings, out=tmp_path))
        result = json.loads((tmp_path / "result.json").read_text())
        return output, result["metrics"] | result["counters"]

    random = Random(seed)
    for timing in TIMINGS:
        settings = odd_settings(random, timing) if seed % 4 else {}
        expected, expected_counts = run_on("interpreter", timing, settings | {"sim.schedule": "reference"})
        assert expected_counts["instructions"] > 0
        for engine in ENGINES:
            actual, actual_counts = run_on(engine, timing, settings)
            case = f"{elf.path} on the {engine} with timing {timing} and {settings}"
            if difference := first_difference(program, expected, actual):
                pytest.fail(f"{case}:\n{difference}", pytrace=False)
            assert actual_counts == expected_counts, case
