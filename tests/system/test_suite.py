"""`weir test`: what passes, what fails, and what a failure says."""

import hashlib
import re

import pytest
from support.captures import write_capture
from support.suites import Suites, shell


@pytest.fixture
def suites(weir, guests):
    return Suites(weir, guests)


def test_expectations_that_hold_pass(suites):
    suites.write("joined", "ONE?twoSLOW")
    write_capture(suites.folder / "in.pcap", [b"slow " * 12, b"fast " * 12], "pcapng")
    write_capture(suites.folder / "out.pcap", [b"SLOW " * 12, b"FAST " * 12])
    run = suites.test(f"""
  messages:
    feed: {{messages: [one, "?two", "-no", slow]}}
    expect:
      sends: joined
      forwards: [ONE, "hex:534c4f57"]
      replies: {{count: 1, contains: two, lacks: [one, ONE], matches: "^[?]t.o$"}}
      metrics: {{received_messages: 2, time_ns: {{min: 1 us, max: 1 ms}}, received_bytes: {{equals: 8, within: 13%}}}}
      counters: {{"s*.received_messages": 3}}
    budgets:
      sh*: {{cycles: 100000, max_cycles: 100000, latency: 1 ms, latency_p99: 1 ms, stack: 1 KiB, buffers: 1}}
  odd bytes:
    feed: {{messages: ["a,b", "", "\\n'$x"]}}
    expect: {{sends: ["A,B", "", "\\n'$X"]}}
  capture:
    feed: {{pcap: in.pcap, rate: 10 Gb/s}}
    set: {{switch0: {{cpus: 2}}, sink0.save_pcap: got.pcap}}
    expect:
      sends: {{pcap: out.pcap, order: any}}
      files: {{got.pcap: {{pcap: out.pcap, order: any}}}}
  capture as a single value:
    feed: {{pcap: in.pcap}}
    expect: {{sends: out.pcap}}
  a capture's own bytes:
    handler: echo
    feed: {{file: out.pcap}}
    expect: {{sends: out.pcap}}
  saved elsewhere:
    feed: {{messages: [one, "?two", three], rate: 1 Mb/s}}
    set: {{source0.save_messages: mine.txt}}
    expect: {{sends: [ONE, "?two", THREE], replies: ["?two"], files: {{mine.txt: {{contains: source0}}}}}}
  pieces in any order:
    feed: {{messages: [slow, aba, a, ab, b]}}
    expect: {{sends: {{equals: ABABABASLOW, order: any}}}}
  stream:
    handler: echo
    feed: {{file: joined, args: ["u8:65", B]}}
    expect: {{replies: {{equals: "ABONE?twoSLOW", sha256: {hashlib.sha256(b"ABONE?twoSLOW").hexdigest()}}}}}
  console:
    handler: print
    feed: {{messages: ["b\\n", "a\\n"]}}
    expect: {{stdout: {{equals: "a\\nb\\n", order: any}}, sends: []}}
  stuck:
    handler: never_ends
    feed: {{count: 1}}
    expect: {{status: deadlock, stderr: the rest of a message}}
  system:
    system: active_switch/md5
    set: {{input: joined}}
    expect: {{files: {{digest.txt: {{contains: {hashlib.md5(b"ONE?twoSLOW").hexdigest()}}}}}}}
""").ok()
    assert "11 passed, 0 failed" in run.stderr


# What is added to a case that sends SLOW and then ONE, and what its failure says.
FAILURES = {
    "expect: {status: fault}": "the status is ok, expected fault",
    "expect: {sends: [SLOW, ONF]}": 'message 2 differs at byte 2\n  expected  "ONF"\n  got       "ONE"',
    "expect: {sends: [SLOW]}": 'expected 1 message, got 2; message 2 is not expected: "ONE"',
    "expect: {sends: [SLOW, ONE, 'hex:00']}": "message 3 is missing: hex:00",
    "expect: {sends: [ONE, SLOW]}": "Only the order differs",
    "expect: {sends: {messages: [ONE, ONE], order: any}}": "expected message 2 is missing, and message 1 is not",
    "expect: {sends: {equals: ONESLOV, order: any}}": 'no message has what is expected at byte 3: "SLOV"',
    "expect: {sends: {equals: ONE, order: any}}": 'message 1 is not expected: "SLOW"',
    "expect: {sends: {equals: SLOWON}}": "differs at byte 6, and has 7 bytes, not 6",
    "expect: {sends: absent}": "absent': No such file",
    "expect: {sends: {sha256: 00}}": "has the SHA-256",
    "expect: {replies: {count: 2}}": "expected 2 messages, got 0",
    "expect: {forwards: {lacks: ONE}}": 'contains "ONE" at byte 4',
    "expect: {stdout: hello}": 'does not contain "hello"',
    "expect: {stderr: {matches: ^fault}}": "does not match",
    "expect: {files: {sent.text: x}}": "wrote no file 'sent.text'; did you mean 'sent.txt'?",
    "expect: {metrics: {received_bytes: 8}}": "received_bytes is 7, expected 8",
    "expect: {metrics: {received_bytes: {equals: 8, within: 12%}}}": "expected 8 within 12%",
    "expect: {metrics: {time_ns: {max: 1 us}}}": "expected at most 1000",
    "expect: {metrics: {time_sn: {min: 0}}}": "no metric 'time_sn'; did you mean 'time_ns'?",
    "expect: {counters: {'host*.x': {max: 1}}}": "no counter 'host*.x'",
    "expect: {counters: {sink0.received_messages: {min: 3}}}": "is 2, expected at least 3",
    "budgets: {shout: {cycles: 10}}": "over its budget of 10\nfunctions with the most cycles:\n  dawdle",
    "budgets: {shout: {max_cycles: 10}}": "shout.max_cycles is",
    "budgets: {shout: {latency: 1 us}}": "over its budget of 1000 ns",
    "budgets: {shout: {stack: 0 B}}": "shout.stack is",
    "budgets: {shout: {buffers: 0}}": "shout.buffers is 1, over",
    "budgets: {shout: {code_size: 100 B}}": "shout.code_size is",
    "budgets: {shuot: {cycles: 1000000}}": "no handler of that name ran; did you mean 'shout'?",
    "budgets: {echo: {cycles: 1000000}}": "'echo' has a budget, but no handler of that name ran",
    "expect: {counters: {source0.max_latency_ns: {max: 1 s}}}": "source0.max_latency_ns was never measured",
    "set: {sink0.save_messages: mine}, expect: {forwards: []}": "expected 0 messages, got 2",
    "set: {sink0.save_messages: ''}, expect: {forwards: []}": "the messages that reached sink0 were not saved",
    "set: {source0.handler: ''}": "the handler never ran",
    "handler: shuot": "switch0 has no handler 'shuot'; did you mean 'shout'?",
    "matrix: {cpsu: [1]}": "cpsu",
    "set: {switch0.cpsu: 2}": "did you mean 'cpus'?",
    "set: {sim.time_limit: 1 us}": "the status is limit, expected ok",
    "image: absent.elf": "absent.elf': No such file",
}


def test_each_check_can_fail_and_says_why(suites):
    cases = "".join(f"  case{n}: {{feed: {{messages: [slow, one]}}, {text}}}\n" for n, text in enumerate(FAILURES))
    run, report = suites.junit(cases)
    assert run.code == 1 and f"0 passed, {len(FAILURES)} failed" in run.stderr
    for case, expected in zip(report.iter("testcase"), FAILURES.values(), strict=True):
        assert expected in case[0].text
    assert (report.get("failures"), report.get("errors")) == (str(len(FAILURES) - 6), "6")


@pytest.mark.parametrize(
    ("case", "cause"),
    [
        ("{feed: {count: 1}, expct: {}}", "suite.yaml:3:27: the case 'one' has no key 'expct'; did you mean 'expect'?"),
        ("{feed: {pacp: x}}", "did you mean 'pcap'?"),
        ("{feed: {messages: []}}", "'messages' is empty"),
        ("{feed: {count: 0}}", "'count' must be above zero"),
        ("{feed: {count: 1}, expect: {sends: {lacks: '${x}'}}}", "matrix has no key 'x'"),
        ("{feed: {messages: '${wrod}'}, matrix: {word: [a]}}", "did you mean 'word'?"),
        ("{feed: {messages: '${word'}, matrix: {word: [a]}}", "lacks its '}'"),
        ("{feed: {pcap: }}", "'pcap' is empty"),
        ("{feed: {count: 1}, expect: {status: okay}}", "did you mean 'ok'?"),
        ("{feed: {count: 1}, expect: {stdout: }}", "'stdout' is empty"),
        ("{feed: {count: 1}, expect: {sends: }}", "'sends' is empty"),
        ("{feed: {count: 1}, expect: {sends: {order: any}}}", "expects nothing"),
        ("{feed: {count: 1}, expect: {stdout: {matches: '('}}}", "not a regular expression"),
        ("{feed: {count: 1}, expect: {metrics: {time_ns: {}}}}", "'time_ns' is empty"),
        ("{feed: {count: 1}, budgets: {shout: {cylces: 1}}}", "did you mean 'cycles'?"),
        ("{feed: {count: 1}, budgets: {shout: {latency: 5}}}", "suite.yaml:3:54: latency: "),
        ("{feed: {count: 1}, tolerance: 2}", "takes a percentage"),
        ("{feed: {count: 1}, matrix: {switch0.cpus: []}}", "is empty"),
        ("{feed: {count: 1}, matrix: {switch0.cpus: [1, 1]}}", "two cases are called"),
        ("{system: x, expect: {sends: []}}", "only a case with 'feed'"),
        ("{timeout: 1 s}", "needs a 'system'"),
    ],
)
def test_a_mistake_in_the_suite_stops_it(suites, case, cause):
    run = suites.test(f"  one: {case}\n")
    assert run.code == 2 and cause in run.stderr, run.stderr


MATRIX = """
  m:
    feed: {messages: ["n${switch0.cpus}"]}
    matrix: {switch0.cpus: [1, 2], source0.rate: [1 Gb/s, 2 Gb/s]}
    expect: {sends: ["N${switch0.cpus}"]}
  other: {feed: {count: 1}}
"""


def test_a_matrix_makes_a_case_of_each_combination(suites):
    run = suites.test(MATRIX, "--out", "out", "-j", "3").ok()
    names = [f"m/switch0.cpus={cpus},source0.rate={rate} Gb/s" for cpus in (1, 2) for rate in (1, 2)]
    assert re.findall(r"^ok +(.*)  \(", run.stderr, re.MULTILINE) == [*names, "other"]
    result = (suites.weir.folder / "out/m_switch0_cpus=2,source0_rate=1_Gb_s/result.json").read_text()
    assert '"switch0.cpus": "2"' in result
    assert "| other | ok |" in (suites.weir.folder / "out/summary.md").read_text()
    for filters, count in [(["m"], 4), (["*cpus=2*"], 2), ([names[0], "oth*"], 2)]:
        assert f"{count} passed" in suites.test(MATRIX, *[f"--filter={each}" for each in filters]).ok().stderr


def test_a_matrix_varies_images_handlers_and_free_names(suites):
    suites.defaults = "{}"
    suites.write("text", "a\nb\nb\n")
    run = suites.test("""
  bench:
    feed: {messages: ["${word}", "$${word}"]}
    matrix: {image: [handler.elf], handler: [shout, print], word: [A, B]}
    expect: {counters: {"switch0.handler.${handler}.invocations": 2, source0.sent_bytes: 8}}
  system:
    system: active_switch/grep
    matrix: {name: [text], pattern: [b]}
    set: {input: "${name}"}
    expect: {files: {matches.txt: {equals: "${pattern}\\n${pattern}\\n"}}}
""").ok()
    assert "5 passed" in run.stderr


def test_an_empty_feed_or_a_wrong_frame_fails(suites):
    write_capture(suites.folder / "empty.pcap", [])
    write_capture(suites.folder / "in.pcap", [b"frame"])
    run = suites.test("""
  empty: {feed: {pcap: empty.pcap}, expect: {sends: {lacks: x}}}
  changed: {feed: {pcap: in.pcap}, expect: {sends: in.pcap}}
""")
    assert "0 passed, 2 failed" in run.stderr and "the handler never ran" in run.stderr
    assert "against in.pcap, message 1 differs at byte 0" in run.stderr


def test_a_suite_that_runs_no_case_fails(suites):
    for cases, options, cause in [
        ("", [], "has no case"),
        (MATRIX, ["--filter", "ohter"], "did you mean 'other'?"),
        (MATRIX, ["--filter", "other", "--filter", "typo"], "no case matches 'typo'"),
    ]:
        run, report = suites.junit(cases, *options)
        assert run.code == 1 and cause in run.stderr and report.get("failures") == "1"


def test_one_of_several_handlers_must_be_named(suites):
    suites.defaults = "{}"
    run = suites.test("  one: {image: handler.elf, feed: {count: 1}}\n")
    assert run.code == 1 and "has several handlers; name one with 'handler'" in run.stderr


def test_the_printed_command_repeats_the_run(suites):
    suites.write("it's $x.txt", "a\nb 'c\" $HOME `d`\\\ne\n")
    run = suites.test("""
  grep:
    system: active_switch/grep
    set: {input: it's $x.txt, pattern: "'c\\" [$]HOME `d`[\\\\]|\\x01"}
    expect: {status: failed}
""")
    (command,) = re.findall(r"^ +(weir run .*)", run.stderr, re.MULTILINE)
    shell(suites.weir, command + " --out again")
    assert (suites.weir.folder / "again/matches.txt").read_text() == "b 'c\" $HOME `d`\\\n"


def test_reports_survive_any_bytes_and_names(suites):
    every_byte = bytes(range(256)) + "]]>é\uffff".encode() + b"\xed\xa0\x80\xc0\x80\n```\n"
    case = f"{{handler: print, feed: {{messages: ['hex:{every_byte.hex()}']}}, expect: {{stdout: {{equals: x}}}}}}"
    run, report = suites.junit(f"  '<a \"b\">&|*c*': {case}\n", "--markdown", "new folder/summary.md")
    assert run.code == 1 and report.find(".//testcase").get("name") == '<a "b">&|*c*'
    assert r"\xfe\xff]]>é\xef\xbf\xbf\xed\xa0\x80\xc0\x80" in report.find(".//system-out").text
    row = (suites.weir.folder / "new folder/summary.md").read_text().splitlines()[4]
    assert row.count("|") == 5 and not set("<*") & set(row) and "FAILED" in row


def test_an_earlier_runs_files_prove_nothing(suites):
    case = "  one: {feed: {messages: [a]}, set: {sink0.save: %s}, expect: {files: {got: %s}}}\n"
    suites.test(case % ("got", "{equals: A}"), "--out", "out").ok()
    assert "wrote no file 'got'" in suites.test(case % ("other", "{equals: A}"), "--out", "out").stderr
    assert "could write over" in suites.test(case % ("got", "../out/one/got"), "--out", "out").stderr


def test_a_report_never_replaces_the_suite(suites):
    run = suites.test(MATRIX, "--junit", suites.folder / "suite.yaml")
    assert run.code == 2 and "cases:" in (suites.folder / "suite.yaml").read_text()


@pytest.mark.parametrize("name", ["system.yaml", "base.yaml", "text.txt", "other.txt"])
def test_a_report_never_replaces_what_a_case_reads(suites, name):
    suites.write("text.txt", "some text")
    suites.write("other.txt", "more text")
    suites.write("base.yaml", "extend: active_switch/md5\nparams: {input: text.txt}")
    suites.write("system.yaml", "extend: base.yaml")
    cases = "  one: {system: system.yaml}\n  two: {system: system.yaml, set: {input: other.txt}}\n"
    before = (suites.folder / name).read_text()
    run = suites.test(cases, "--markdown", suites.folder / name)
    assert (run.code, "which the suite uses" in run.stderr, (suites.folder / name).read_text()) == (2, True, before)
    suites.test(cases, "--markdown", suites.write("old.md", "an earlier summary")).ok()


def test_a_summary_on_standard_output_is_added_to_what_is_there(suites):
    suites.suite(MATRIX)
    shell(suites.weir, "echo before > log; weir test */suite.yaml --filter other --markdown /dev/stdout >> log")
    assert (suites.weir.folder / "log").read_text().startswith("before\n## ")
