"""From an experiments file to measurements and reports, with made-up results in place of simulations."""

import re

import pytest
from support.pages import Page
from weir import report, tables
from weir.errors import InputError, RunError
from weir.files import write_atomically
from weir.measure import Study
from weir.papers import read_paper
from weir.runs import Result
from weir.scope import Variant
from weir.validation import claim_table, with_rows, with_sections

PAPER = """\
paper: toy
title: A toy
cases:
  slow: {cores: 1}
experiments:
  job: {system: toy/job, set: {size: 800, key: 007}, quick: {size: 80}}
define:
  counts: "[2, 4]"
  gain(n): job(slow).time_ns / job(cores=n).time_ns
quick:
  counts: "[2]"
claims:
  gain: {what: Gain, kind: timing, paper: 4, band: [3, 5], value: max(gain(n) for n in counts)}
  order: {what: Order, kind: trend, paper: 1, band: [1, 1], value: gain(2) > 9 and gain(3) > 1}
  busy:
    what: Busy cycles
    kind: calibrated
    fitted: the clock
    paper: 9
    band: [8, 10]
    value: job(slow)["cpu*.busy"]
    miss: Eight cores gain {gain(8):.1f}.
figures:
  - title: Scaling
    panels:
      - {title: Gain, kind: lines, for: n in counts, series: {gain: gain(n)}}
notes:
  - Ten cores gain {gain(10):.0f}.
"""


class Toy:
    """A job takes size / cores."""

    def __init__(self):
        self.results = {}

    def run(self, runs):
        for run in runs:
            settings = dict(run.settings)
            time = int(settings["size"]) / int(settings["cores"])
            metrics = {"time_ns": time, "host_utilization": 0, "host_io_bytes": 0}
            self.results[run] = Result(run, metrics, {"cpu0.busy": 1, "cpu1.busy": 2}, {"cpu0.busy": 9}, 0)

    def cores(self):
        return sorted(int(dict(run.settings)["cores"]) for run in self.results)


@pytest.fixture
def toy():
    return Toy()


@pytest.fixture
def study(tmp_path, toy):
    def carry_out(old="", new="", only=(), quick=False):
        assert old in PAPER
        (tmp_path / "toy.yaml").write_text(PAPER.replace(old, new, 1))
        return Study(read_paper(tmp_path / "toy.yaml"), Variant(quick), only).carry_out(toy)

    return carry_out


def test_claims_become_rows(study):
    assert tables.claims_csv(study().measurements).splitlines() == [
        "id,paper,ours,low,high,holds,fitted",
        "toy.gain,4,4,3,5,true,false",
        "toy.order,1,0,1,1,false,false",
        "toy.busy,9,3,8,10,false,true",
    ]


def test_a_run_is_shared_however_it_is_spelled(study, toy):
    study("max(gain(n) for n in counts)", "'gain(1) + job(cores=4 / 4, size=800).time_ns'", only=["toy.gain"])
    assert [str(run) for run in toy.results] == ["weir run toy/job --set cores=1 --set key=007 --set size=800"]


def test_panels_may_share_their_y_axis(study):
    second = "    y_axis: shared\n    panels:\n      - {title: Flat, for: n in counts, series: {one: 1}}\n"
    [(_, [flat, gain])] = study("    panels:\n", second).figures
    assert (flat.y_reach, gain.y_reach) == (4, 4)
    assert study().figures[0][1][0].y_reach == 0


def test_only_runs_what_the_claim_needs_and_draws_what_it_can(study, toy):
    assert study(only=["toy.order"]).figures == []
    assert toy.cores() == [1, 2, 3]
    [(_, [plot])] = study(only=["toy.gain"]).figures
    assert (plot.x, plot.series) == ([2, 4], {"gain": [2, 4]})


def test_quick_changes_settings_and_lists(study, toy):
    assert study(only=["toy.gain"], quick=True).measurements[0].ours == 2
    assert {dict(run.settings)["size"] for run in toy.results} == {"80"}


def test_notes_belong_to_a_whole_full_run(study):
    assert study(quick=True).notes == study(only=["toy.gain"]).notes == []
    assert claim_table(study()).endswith("\n\nTen cores gain 10.\n")


def test_a_cause_is_worked_out_only_for_a_miss(study, toy):
    [whole] = study("job(slow)[", "job(slow).whole_run[", only=["toy.busy"]).measurements
    assert (whole.ours, whole.cause, toy.cores()) == (9, "", [1])
    findings = study(only=["toy.busy"])
    assert findings.measurements[0].cause == "Eight cores gain 8.0."
    assert claim_table(findings).endswith(
        "| `busy` | calibrated | 9 | 3 | 8 to 10 | **no** | fitted |\n\n**`busy`.** Eight cores gain 8.0.\n"
    )


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("job(slow).time_ns", "job(slow).time", "has no metric 'time'; did you mean 'time_ns'"),
        ("cpu*.busy", "gpu*.busy", "has no counter 'gpu"),
        ("max(gain(n) for n in counts)", "1 / job(slow).host_io_bytes", "toy.gain cannot be measured"),
        ("    fitted:", "    requires: [gain(2) > 2]\n    fitted:", "do not meet 'gain(2) > 2'"),
    ],
)
def test_a_claim_that_cannot_be_measured_is_an_error_and_not_a_miss(study, old, new, cause):
    with pytest.raises(RunError, match=re.escape(cause)):
        study(old, new)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("kind: timing", "kind: timeing", ":13: 'timeing' is not a choice here; did you mean 'timing'?"),
        ("band: [3, 5]", "band: [5, 3]", ":13: a band is"),
        ("paper: 4", "paper: four", ":13: 'four' is not a number"),
        ("what: Order, ", "", ":14: 'what' is missing"),
        ("  order:", "  gain:", ":14: 'gain' is given twice"),
        ("    miss:", "    mis:", ":22: unknown key 'mis'; did you mean 'miss'?"),
        ("    fitted: the clock\n", "", "must say under 'fitted'"),
        ("{gain(8)", "{gian(8)", ":22: unknown name 'gian'"),
        ("gain(3)", "gain()", ":14: gain takes (n)"),
        ("job(slow).time_ns", "gain(n)", ":9: unknown name 'gain'"),
        ("gain(3)", "gain(gain(2))", "cannot depend on another run's results"),
        ('"[2, 4]"', "job(slow).time_ns", "call it 'counts()'"),
        ('"[2, 4]"', "[2, 4]", ":8: expected a single value"),
        ("for: n in counts", "for: counts", ":26: expected 'NAME in LIST'"),
        ("title: A toy", "title: A: toy", ":2: mapping values"),
        ("title: A toy", "title: A\0", "this is not YAML text; save it as UTF-8"),
    ],
)
def test_a_mistake_is_named_before_anything_runs(study, toy, old, new, cause):
    with pytest.raises(InputError, match=re.escape(cause)):
        study(old, new)
    assert not toy.results


def test_numbers_are_plain_and_never_rounded_into_their_band(study):
    [tiny] = study("max(gain(n) for n in counts)", "1 / 3e7", only=["toy.gain"]).measurements
    assert ",0.0000000333333," in tables.claims_csv([tiny])
    [close] = study("max(gain(n) for n in counts)", "5.00123", only=["toy.gain"]).measurements
    assert tables.ours(close) == "5.001"


@pytest.mark.parametrize("old", ["A toy", "Busy cycles", "Scaling", "Eight cores", "Ten cores", "the clock", "toy/job"])
def test_text_stays_text_in_the_report(study, old):
    markup = 'x"><script>$_$&lt;</script>'
    page = Page(report.render([study(old, markup)], Variant()))
    assert markup in page.text
    assert "script" not in dict(page.tags)


def test_the_report_refers_to_nothing_outside_itself(study):
    html = report.render([study()], Variant())
    assert [link.partition(",")[0] for link in Page(html).links()] == ["data:image/svg+xml;base64"]
    assert not re.search(r"url\(|@import", html)
    assert html == report.render([study()], Variant())


def test_a_failed_write_leaves_no_partial_file(tmp_path):
    (tmp_path / "claims.csv").mkdir()
    with pytest.raises(InputError, match="cannot write"):
        write_atomically(tmp_path / "claims.csv", "text")
    assert [path.name for path in tmp_path.iterdir()] == ["claims.csv"]


def test_only_a_marked_section_of_a_page_is_replaced():
    page = "a\n<!-- one -->\nold\n<!-- end -->\n<!-- two -->\nkept\n<!-- end -->\n"
    assert with_sections(page, {"one": "new\n"}) == page.replace("old", "new")
    with pytest.raises(InputError, match="three"):
        with_sections(page, {"three": ""})


def test_one_papers_rows_replace_its_own_and_keep_the_order():
    before = "id,ours\na.x,1\nb.gone,2\nc.x,3\n"
    assert with_rows(before, "id,ours\nb.x,5\nb.y,6\n", "abc") == "id,ours\na.x,1\nb.x,5\nb.y,6\nc.x,3\n"
    assert with_rows(before, "id,ours\nd.x,7\n", "adc") == "id,ours\na.x,1\nd.x,7\nc.x,3\n"
