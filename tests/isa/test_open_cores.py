"""Weir's cycles are those of open cores' RTL. Rocket's takes minutes, so it is left to tests/bench/core_timing.py."""

from statistics import median

import pytest
from support.bench_programs import SHORT_PROGRAMS, short_source_of
from support.open_cores import OPEN_CORES


@pytest.mark.parametrize("name", ["cv32e40p", "vexriscv"])
def test_a_preset_takes_the_cycles_of_its_rtl(weir_program, tmp_path, name):
    core = OPEN_CORES[name]
    simulator = core.verilate(tmp_path / "verilated")
    errors = {}
    for program in SHORT_PROGRAMS:
        elf = core.compile(tmp_path / f"{program}.elf", *short_source_of(program))
        errors[program] = abs(core.compare(simulator, weir_program, elf).error)
    assert median(errors.values()) <= core.median_error, errors
    assert max(errors.values()) <= core.worst_error, errors
