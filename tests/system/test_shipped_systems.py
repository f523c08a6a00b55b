"""What must hold for every shipped system, on small inputs."""

import pytest
from support.simulator import FOUR_CASES, case_name

SMALL = {
    "grep": {},
    "select": {"size": "512 KiB"},
    "join": {"r_size": "64 KiB", "s_size": "256 KiB"},
    "mpeg": {"size": "100 KB"},
    "tar": {"size": "300 KB"},
    "sort": {"size": "400 KB"},
    "md5": {"cpus": 4},
    "reduce": {"hosts": 20, "kind": "all"},
    "line_rate": {"frames": 1000, "flows": 20},
}


@pytest.mark.parametrize("case", FOUR_CASES, ids=case_name)
@pytest.mark.parametrize("name", SMALL)
def test_runs_repeat_engines_agree_and_the_quantum_costs_under_one_percent(weir, name, case):
    def run(settings=None):
        return weir.run(f"active_switch/{name}", settings, **SMALL[name], **case).ok()

    first = run()
    assert (run().out / "result.json").read_bytes() == (first.out / "result.json").read_bytes()

    interpreted = run({"sim.engine": "interpreter"})
    assert interpreted.result["config"]["sim.engine"] == "interpreter"
    for part in ("metrics", "counters", "region_counters", "end_time_ns"):
        assert interpreted.result[part] == first.result[part]

    assert first.metrics["time_ns"] == pytest.approx(run({"sim.quantum": "0ns"}).metrics["time_ns"], rel=0.01)
