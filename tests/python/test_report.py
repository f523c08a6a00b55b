"""`weir report`, and the topology and utilization in result.json that it draws."""

import base64
import itertools
import json
import math
import re
import shlex
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest
from support.pages import Page
from support.user_project import compile_as
from weir import InputError, sweep
from weir.comparison import write_report
from weir.curves import curves_of
from weir.drawing import BOX, draw_topology, heat
from weir.quantities import magnitude
from weir.records import read_record
from weir.resources import resources

pytestmark = pytest.mark.usefixtures("here")


def report_on(*folders):
    write_report([Path(folder) for folder in folders])
    return Page(Path(folders[0], "report.html").read_text())


def test_the_manuals_example_compares_two_runs(weir):
    manual = (Path(__file__).resolve().parents[2] / "docs/reports.md").read_text()
    for line in manual.split("```sh\n")[1].split("```")[0].splitlines():
        weir(*shlex.split(line)[1:]).ok()
    html = Path("normal/report.html").read_text()
    page = Page(html)
    normal, active = (read_record(Path(name)) for name in ("normal", "active"))
    speedup = normal.metrics["time_ns"] / active.metrics["time_ns"]
    assert any(row.startswith("active ok") and f"{speedup:.2f}" in row for row in page.rows)
    assert {"mode normal active", "switch0.active false true"} <= set(page.rows)
    assert not any(row.startswith("pattern") for row in page.rows)
    assert any(re.fullmatch(r"switch0\.cpu0 (\d+% ?)+ [\d,]+", row) for row in page.rows)
    assert all(link.startswith("#") for link in page.links())
    assert not re.search(r"url\(|@import|<script", html)


def test_differences_show_only_the_items_and_blocks_that_differ(weir):
    runs = [weir.run("active_switch/md5", {"switch0.cpu.clock": f"{n}GHz"}, cpus=n, size=512).ok() for n in (2, 3)]
    rows = report_on(*(run.out for run in runs)).rows
    assert {"host0.args … cpus=2 … cpus=3", "switch0.cpu*.clock 2 GHz 3 GHz"} <= set(rows)


def test_utilization_is_busy_time_over_the_measured_region(weir, trials):
    run = weir.run(trials, {"host0.args": "one_read", "link*.bandwidth": "1 MB/s"}).ok()
    assert run.result["topology"] == {
        "nodes": [
            {"name": "host0", "model": "host"},
            {"name": "switch0", "model": "active_switch"},
            {"name": "storage0", "model": "storage"},
        ],
        "links": [["host0.adapter.port", "switch0.port0"], ["storage0.adapter.port", "switch0.port1"]],
    }
    # A byte takes a microsecond.
    sent = run.result["region_counters"]["switch0.port0.sent_bytes"]
    assert run.result["utilization"]["switch0.port0"] == pytest.approx(sent * 1000 / run.metrics["time_ns"], abs=1e-6)


@pytest.mark.parametrize(
    ("slowed", "name", "kind"),
    [
        ({"switch0.cpu.clock": "10 MHz"}, "switch0.cpu0", "core"),
        ({"link1.bandwidth": "1 MB/s"}, "storage0 → switch0", "link"),
        ({"storage0.disks": 1, "storage0.disk.bandwidth": "1 MB/s"}, "storage0.disk0", "disk"),
        ({"storage0.bus.bandwidth": "1 MB/s"}, "storage0.bus", "bus"),
        ({"mode": "normal", "host0.memory.timing.bandwidth": "1 MB/s"}, "host0.memory", "memory"),
    ],
)
def test_the_resource_that_is_slowed_is_named_as_the_busiest(weir, slowed, name, kind):
    run = weir.run("active_switch/md5", slowed, size="32 KiB").ok()
    assert f"{name}the busiest resource: a {kind}," in report_on(run.out).text


LINE_RATE = {"frames": 2000}


@pytest.mark.parametrize(
    ("system", "settings", "name"),
    [
        ("line_rate", {**LINE_RATE, "switch0.send_unit.bandwidth": "1 GB/s"}, "switch0.send_unit"),
        ("line_rate", {**LINE_RATE, "switch0.dispatch.cycles": 1000}, "switch0.dispatch"),
        ("line_rate", {**LINE_RATE, "rtl": True, "switch0.atb.clock": "20 MHz"}, "switch0.atb"),
        ("line_rate", {**LINE_RATE, "rtl": True, "switch0.administrator.clock": "20 MHz"}, "switch0.administrator"),
        ("line_rate", {"frames": 300, "mode": "normal", "host0.adapter.message_gap": "20 us"}, "host0.adapter"),
        ("line_rate", {**LINE_RATE, "cpus": 4}, "switch0.cpus"),
        ("line_rate", {"frames": 10_000, "cpus": 64}, None),
        ("md5", {"size": "32 KiB", "switch0.cpus": 8, "switch0.cpu.clock": "10 MHz"}, "switch0.cpu0"),
    ],
)
def test_the_limit_is_named_and_headroom_is_not_taken_for_one(weir, system, settings, name):
    record = read_record(weir.run(f"active_switch/{system}", settings).ok().out)
    busiest = resources(record)[0]
    if name:
        assert busiest.name.startswith(name)
        # The ATBs take turns.
        assert busiest.utilization > (0.25 if "atb" in name else 0.7)
    else:
        # 400 Gb/s on links of 800.
        assert (busiest.kind, busiest.utilization) == ("link", pytest.approx(0.5, abs=0.02))
        assert record.utilization["switch0.cpus"] < 0.2
        assert max(spot.utilization for spot in draw_topology(record).spots) < 0.5


def test_a_flash_disk_is_at_work_while_it_programs(weir):
    flash = {"storage*.disk.model": "flash", "storage*.disk.program_time": "5 ms"}
    run = weir.run("active_switch/tar", flash, size="2 MB", prefetch=True).ok()
    busiest = resources(read_record(run.out))[0]
    by_hand = run.result["region_counters"][f"{busiest.name}.pages_programmed"] * 5e6 / 8 / run.metrics["time_ns"]
    assert by_hand > 0.9
    assert (busiest.kind, busiest.utilization) == ("disk", pytest.approx(by_hand, abs=0.04))


@pytest.mark.parametrize(
    ("memory", "counter", "picos"),
    [({"model": "sram", "width": "4 KiB"}, "words", 1000), ({"model": "dram", "banks": 1}, "row_misses", 28_000)],
)
def test_a_memory_is_as_busy_as_its_busiest_bank(weir, memory, counter, picos):
    settings = {f"switch0.memory.timing.{name}": value for name, value in memory.items()}
    run = weir.run("active_switch/line_rate", settings, frames=500, flows=1).ok()
    counters = {name.removeprefix("switch0.memory.timing."): n for name, n in run.result["region_counters"].items()}
    assert counters["busy_ps"] < counters["bank_busy_ps"] <= counters[counter] * picos + counters["busy_ps"]
    share = counters["bank_busy_ps"] / 1000 / run.metrics["time_ns"]
    assert run.result["utilization"]["switch0.memory.timing"] == pytest.approx(min(share, 1), abs=1e-5)


def test_failed_and_bare_runs_are_shown_for_what_they_are(weir, trials):
    stuck = weir.run(trials, {"host0.args": "listen"})
    failing = compile_as(weir, "bare64", "failing", "int main(void) { return 1; }")
    weir("exec", "--timing", "embedded", "--out", "bare", failing)
    page = report_on(stuck.out, "bare")
    assert stuck.result["report"].strip() in page.text
    assert "0 of 2runs succeeded" in page.text
    assert [spot.node.model for spot in draw_topology(read_record(Path("bare"))).spots] == ["machine"]


def test_a_folder_without_a_sound_result_is_refused(weir):
    good = weir.run("active_switch/md5", size=512).ok()
    damaged = [{"metrics": {"time_ns": "soon"}}, {"counters": []}, {"topology": {"nodes": [], "links": [["a", "b"]]}}]
    texts = ["", "[]", "{", "\0", *(json.dumps(good.result | change) for change in damaged)]
    for text in texts:
        weir.write("bad/result.json", text)
        with pytest.raises(InputError, match="'bad/result.json' is damaged"):
            report_on(good.out, "bad")
    weir.write("bad/result.json", json.dumps(good.result | {"format": 2}))
    Path("empty").mkdir()
    for folder, cause in {"bad": "has format 2", "empty": "holds no", "bad/result.json": "is not a folder"}.items():
        with pytest.raises(InputError, match=cause):
            report_on(good.out, folder)
    done = weir("report", good.out, "absent")
    assert (done.code, done.stderr) == (2, "weir report: 'absent' does not exist\n")
    assert not (good.out / "report.html").exists()


def test_users_text_stays_text_and_a_lost_point_is_named():
    markup = '"><script>$_$&lt;</script>漢\x01'
    rows = sweep("active_switch/grep", {"pattern": [markup, "$x$", "b"]}, settings={"input.size": 512}, out="<b>")
    shutil.rmtree(Path("<b>", rows[2]["run"]))
    shutil.copytree(Path("<b>", rows[0]["run"]), "<u>")
    page = report_on("<b>", "<u>")
    assert markup in page.text
    assert not {"script", "u"} & set(dict(page.tags))
    assert any(row.startswith("b missing") for row in page.rows)
    chart = next(link for link in page.links() if link.startswith("data:"))
    assert "$x$" in ElementTree.fromstring(base64.b64decode(chart.partition(",")[2])).itertext()


def test_handlers_have_their_percentiles(weir):
    run = weir.run("active_switch/md5", size=512).ok()
    figures = {"invocations": 4, "cycles": 4800, "latency_p50_ns": 900, "latency_p90_ns": 1500}
    figures |= {"latency_p99_ns": 20_000, "max_latency_ns": 3_000_000}
    counters = run.counters | {f"nic1.handler.count.{name}": value for name, value in figures.items()}
    (run.out / "result.json").write_text(json.dumps(run.result | {"counters": counters}))
    assert "count nic1 4 1,200 900 ns 1.5 µs 20 µs 3 ms" in report_on(run.out).rows


@pytest.mark.parametrize(("hosts", "model"), [(2, "tree"), (16, "fat_tree"), (40, "fat_tree"), (300, "tree")])
def test_no_two_nodes_are_drawn_on_each_other(weir, hosts, model):
    system = (
        f"nodes: {{host: {{model: host, count: {hosts}}}, switch: {{model: switch}}}}\ntopology: {{model: {model}}}"
    )
    record = read_record(weir.run(weir.write("tree.yaml", system)).ok().out)
    drawing = draw_topology(record)
    assert (len(drawing.spots), len(drawing.wires)) == (len(record.nodes), len(record.links))
    assert (len(drawing.spots) > hosts, drawing.has_boxes) == (True, hosts <= 16)
    least = BOX[1] if drawing.has_boxes else 2 * drawing.radius
    assert min(math.dist(a.at, b.at) for a, b in itertools.combinations(drawing.spots, 2)) >= least
    assert all(0 < at < size for spot in drawing.spots for at, size in zip(spot.at, drawing.size, strict=True))


def test_a_very_large_system_is_drawn_by_groups(weir):
    system = "nodes: {storage: {model: storage, count: 1000}, switch: {model: switch}}\ntopology: {model: tree}"
    run = weir.run(weir.write("tree.yaml", system)).ok()
    assert "storage* \N{MULTIPLICATION SIGN} 1,000" in report_on(run.out).text
    assert len(run.result["utilization"]) < 50


def test_nodes_and_links_have_the_colour_of_their_load(weir):
    record = read_record(weir.run("active_switch/md5", {"switch0.cpu.clock": "10 MHz"}, size="32 KiB").ok().out)
    [switch] = [spot for spot in draw_topology(record).spots if spot.node.name == "switch0"]
    assert (switch.part, switch.utilization) == ("cpu0", resources(record)[0].utilization)
    fills = [attributes["fill"] for tag, attributes in report_on("out1").tags if tag == "rect"]
    assert fills[1] == heat(switch.utilization) != heat(0)


def test_quantities_make_a_numeric_axis_and_other_keys_make_lines():
    clocks = {"1GHz": 1, "250 MHz": 4, "0.5ghz": 2}
    samples = [
        ({"mode": mode, "clock": clock}, {"time_ns": 1000 * time * factor, "same": 1})
        for mode, factor in (("a", 1), ("b", 10))
        for clock, time in clocks.items()
    ]
    [curves] = curves_of(samples[:-1])
    [plot] = curves.plots
    assert (plot.x, plot.x_names, plot.panel.title) == ([25e7, 5e8, 1e9], ["250 MHz", "0.5ghz", "1GHz"], "time, µs")
    assert plot.series == {"mode=a": [4, 2, 1], "mode=b": pytest.approx([40, math.nan, 10], nan_ok=True)}
    quantities = {"8 Gb/s": 1e9, "1GB/s": 1e9, "2KiB": 2048, "0x10": 16, "1_000": 1000, "2 ms": 2e-3, "-1e3": -1000}
    assert {text: magnitude(text) for text in quantities} == quantities
    assert {magnitude(text) for text in ("", "nan", "1e999", "1.2.3", "3 cats", "lru")} == {None}
