"""Sweeps on this machine, by the command and by the Python interface."""

import csv
import os
import re
import shlex
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from support.pages import Page
from support.processes import children_with, is_gone, started, wait_for
from weir import InputError, sweep
from weir.records import Point, Sweep
from weir.rows import as_csv, rows_of

pytestmark = pytest.mark.usefixtures("here", "no_charts")

MANUAL = (Path(__file__).resolve().parents[2] / "docs/sweeps.md").read_text()


def table(folder):
    with open(Path(folder, "sweep.csv"), newline="") as file:
        return list(csv.DictReader(file))


def made_at(folder):
    return {path.parent.name: path.stat().st_mtime_ns for path in Path(folder).glob("runs/[!.]*/speed.json")}


def test_the_manuals_command_gives_what_single_runs_give_and_its_script_runs(weir, capsys):
    done = weir(*shlex.split(re.search(r"```sh\nweir (.*)", MANUAL)[1])).ok()
    rows = table("md5")
    assert [(row["cpus"], row["switch0.cpu.clock"]) for row in rows] == [
        (cpus, clock) for cpus in "124" for clock in ("250MHz", "1GHz")
    ]
    alone = weir.run("active_switch/md5", {"switch0.cpu.clock": "1GHz"}, cpus=2, size="64KiB").ok()
    assert {name: float(rows[3][name]) for name in alone.metrics} == alone.metrics
    for name in ("result.json", "digest.txt"):
        assert Path("md5", rows[3]["run"], name).read_bytes() == (alone.out / name).read_bytes()
    assert (done.stdout, re.findall(r"\[(\d)/6\] ok", done.stderr)) == ("", list("123456"))
    page = Path("md5/report.html").read_text()
    assert ("Against cpus" in page, "Against switch0.cpu.clock" in page) == (True, True)

    exec(MANUAL.split("```python\n")[-1].split("```")[0], {})
    assert capsys.readouterr().out == "4\n"


def test_commas_and_failures_on_the_command_line(weir):
    weir.write("in.txt", "aa\na,b\n1.5\n125\n")
    patterns = r"pattern=a{2\,},1\.5,("
    done = weir("sweep", "active_switch/grep", "--vary", patterns, "--set", "input=in.txt", "--out", "my sweep é")
    rows = table("my sweep é")
    assert (done.code, "2 of 3 points succeeded" in done.stderr) == (1, True)
    assert [(row["pattern"], row["status"]) for row in rows] == [("a{2,}", "ok"), (r"1\.5", "ok"), ("(", "invalid")]
    assert [Path("my sweep é", row["run"], "matches.txt").read_text() for row in rows[:2]] == ["aa\n", "1.5\n"]


def test_the_guests_own_reason_leads_the_cause_also_after_resuming(weir):
    first, again = (sweep("active_switch/grep", {"host0.args": ["mode=active"]}, out="out") for _ in range(2))
    assert first[0]["cause"].startswith("the program needs an argument NAME=VALUE for prefetch\nfailed at ")
    assert again == first
    assert first[0]["cause"] in Page(Path("out/report.html").read_text()).text


def test_each_kind_of_failure_is_a_row_with_its_cause(trials):
    vary = {"switch0.cpus": [1, 999], "host0.args": ["one_read", "quit,7", "crash", "listen", "loop"]}
    rows = sweep(trials, vary, settings={"sim.time_limit": "20 ms", "host0.cpu.clock": "50 MHz"}, out="out")
    assert [row["status"] for row in rows] == ["ok", "failed", "fault", "deadlock", "limit", *["invalid"] * 5]
    assert [row["time_ns"] is None for row in rows] == [False, *[True] * 9]
    assert (rows[0]["switch0.cpus"], rows[0]["cause"], len({tuple(row) for row in rows})) == (1, "", 1)
    assert "returned 7" in rows[1]["cause"]
    assert "999 is out of range" in rows[5]["cause"]
    assert [row["cause"] for row in table("out")] == [row["cause"] for row in rows]
    assert "looping" in Path("out", rows[4]["run"] + ".log").read_text()
    assert "999 is out of range" in Page(Path("out/report.html").read_text()).text


def test_a_crash_is_a_row_and_is_tried_again(weir, weir_program, monkeypatch):
    crash = 'case "$*" in run*cpus=2*) [ -e mended ] || kill -SEGV $$;; esac'
    weir.write("fragile", f'#!/bin/sh\nulimit -c 0\n{crash}\nexec "{weir_program}" "$@"\n').chmod(0o755)
    monkeypatch.setenv("WEIR_PROGRAM", "./fragile")

    def once():
        return sweep("active_switch/md5", {"cpus": [1, 2]}, settings={"size": 512}, out="out")

    good, bad = once()
    assert (good["status"], bad["status"], "Segmentation fault" in bad["cause"]) == ("ok", "crashed", True)
    weir.write("mended", "")
    assert [row["status"] for row in once()] == ["ok", "ok"]


def test_a_point_reruns_only_if_something_that_it_reads_has_changed(weir, weir_program, build_dir, monkeypatch):
    shutil.copy(build_dir / "share/weir/images/md5_handler.elf", "handler.elf")
    weir.write("base/base.yaml", "extend: active_switch/md5\nnodes: {switch0: {handlers: [../handler.elf]}}\n")
    weir.write("system.yaml", "extend: base/base.yaml\n")
    weir.write("a", "one")
    weir.write("b", "two")
    weir.write("program", f'#!/bin/sh\nexec "{weir_program}" "$@"\n').chmod(0o755)
    monkeypatch.setenv("WEIR_PROGRAM", "./program")

    def runs_made(changed=None):
        if changed:
            with open(changed, "ab") as file:
                file.write(b"\n")
        before = made_at("out")
        rows = sweep("system.yaml", {"input": ["a", "b", "a"]}, out="out")
        assert [row["status"] for row in rows] == ["ok"] * 3
        return len(made_at("out").items() - before.items())

    assert runs_made() == 2
    os.utime("a", (0, 0))
    assert runs_made() == 0
    assert [runs_made(file) for file in ("b", "base/base.yaml", "handler.elf", "program")] == [1, 2, 2, 2]
    Path("out", table("out")[0]["run"], "result.json").write_text("{")
    assert runs_made() == 1
    Path("out", table("out")[1]["run"], "digest.txt").unlink()
    assert runs_made() == 1


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_sweep_leaves_nothing_running_and_resumes(weir_program, trials, tmp_path, number):
    command = [weir_program, "sweep", trials, "--vary", "host0.args=one_read,loop", "--out", "out", "-j", "2"]
    with started(command, stderr=subprocess.PIPE, env={**os.environ, "TMPDIR": str(tmp_path)}) as process:
        before = wait_for(lambda: made_at("out"))
        [simulation] = wait_for(lambda: children_with(process, "run", "host0.args=loop"))
        with pytest.raises(InputError, match="another sweep is writing"):
            sweep(trials, {"host0.args": ["one_read"]}, out="out")
        process.send_signal(number)
        assert process.wait() == (130 if number == signal.SIGINT else -number)
        wait_for(lambda: is_gone(simulation), 0 if number == signal.SIGINT else 60)
    rows = sweep(trials, {"host0.args": ["one_read", "quit,0"]}, out="out")
    assert [row["status"] for row in rows] == ["ok", "ok"]
    assert before.items() < made_at("out").items()


@pytest.mark.parametrize(
    ("vary", "settings", "cause"),
    [
        ({"cpu": [1, 2]}, {}, "did you mean 'cpus'?"),
        ({"cpus": [0, 1], "switch0.cpu.clok": ["1GHz"]}, {}, "did you mean 'clock'?"),
        ({"cpus": [1]}, {"sise": 1}, "did you mean 'size'?"),
        ({"cpus": []}, {}, "a value for each key"),
        ({"cpus": "124"}, {}, "needs a list"),
        ({"cpus": range(400), "size": range(400)}, {}, "160,000 points"),
    ],
)
def test_a_mistake_runs_nothing(vary, settings, cause):
    with pytest.raises(InputError, match=re.escape(cause)):
        sweep("active_switch/md5", vary, settings=settings, out="out")
    assert os.listdir() == []


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["--vary", "cpus="], "at least one value"),
        (["--vary", "cpus=1", "--vary", "cpus=2"], "varied twice"),
        (["--vary", "cpu=1"], "no point can run"),
    ],
)
def test_bad_usage_exits_with_2(weir, args, cause):
    done = weir("sweep", "active_switch/md5", *args, "--out", "out")
    assert (done.code, cause in done.stderr, os.listdir()) == (2, True, [])


def test_a_sweep_never_writes_over_or_into_an_input(weir):
    mine = weir.write("out/sweep.csv", "mine")
    with pytest.raises(InputError, match="would replace it"):
        sweep("active_switch/md5", {"input": [mine]}, out="out")
    with pytest.raises(InputError, match="lies in the input"):
        sweep("active_switch/tar", {"input": ["."]}, out="out")
    assert (os.listdir("out"), mine.read_text()) == (["sweep.csv"], "mine")


def test_cells_are_as_typed_unless_a_spreadsheet_would_run_them():
    safe = ["007", "-5", "+1.5e-3", "-2 ns", "a=b", 'say "a,b"', "two\nlines", "cr\rhere", "é", "", "-"]
    formulas = ["=1+1", "+SUM(A1)", "-1+cmd|'x'!A1", "@A1", "\t=1", " =1"]
    points = [Point({"status": text, "matches": "1"}, "ok") for text in safe + formulas]
    text = as_csv(rows_of(Sweep("system", {}, points), [{"matches": -3, "=x": 1}] * len(points)))
    header, *rows = csv.reader(re.split(r"(?<=\n)", text)[:-1])
    assert header == ["status", "matches", "sweep.status", "'=x", "metrics.matches", "cause", "run"]
    assert [row[0] for row in rows] == safe + ["'" + formula for formula in formulas]
    assert rows[0][1:5] == ["1", "ok", "1", "-3"]
