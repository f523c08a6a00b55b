"""The commands that the weir program hands over to Python."""

import argparse
import logging
import re
import signal
import sys
from collections.abc import Callable
from pathlib import Path

from weir import sweeps
from weir.errors import INTERRUPTED, InputError, WeirError
from weir.files import find_program
from weir.runs import Run


def _assignment(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not key or not equals:
        raise argparse.ArgumentTypeError(f"expected KEY=VALUE, not '{text}'")
    return key, value


def _jobs(text: str) -> int:
    if not text.isdecimal() or not 1 <= int(text) <= 1024:
        raise argparse.ArgumentTypeError(f"expected a number from 1 to 1024, not '{text}'")
    return int(text)


def _folder(text: str) -> Path:
    if not text:
        raise argparse.ArgumentTypeError("expected the name of a folder")
    return Path(text)


def _axis(text: str) -> tuple[str, list[str]]:
    key, values = _assignment(text)
    if not values:
        raise argparse.ArgumentTypeError(f"expected KEY=A,B,C, with at least one value, not '{text}'")
    return key, [value.replace("\\,", ",") for value in re.split(r"(?<!\\),", values)]


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="weir")
    commands = parser.add_subparsers(dest="command", required=True)

    def command(name: str, action: Callable[[argparse.Namespace], int], description: str) -> Callable[..., object]:
        parser = commands.add_parser(name, description=description, allow_abbrev=False)
        parser.set_defaults(action=action)
        return parser.add_argument

    def add_run_options(add: Callable[..., object], writes: str) -> None:
        add("--out", required=True, type=_folder, metavar="DIR", help=f"write {writes} and report.html here")
        add("--set", action="append", default=[], type=_assignment, metavar="KEY=VALUE", help="change every run")
        add("--plugin", action="append", default=[], metavar="FILE.so", help="load these models in every run")
        add("-j", "--jobs", type=_jobs, metavar="N", help="simulations at once; one for each CPU by default")

    add = command("reproduce", _reproduce, "Measure the papers' claims.")
    add("paper", nargs="?", metavar="PAPER", help="an id's first part, such as active-switch; all papers by default")
    add_run_options(add, "claims.csv")
    add("--quick", action="store_true", help="use smaller runs")
    add("--only", action="extend", nargs="+", default=[], metavar="ID", help="measure only this claim")
    add("--experiments", type=Path, metavar="FILE", help="your own experiments, in place of the shipped ones")

    add = command("sweep", _sweep, "Simulate every combination of some settings. Run it again to resume.")
    add("config", metavar="CONFIG", help="a system file, or a shipped system such as active_switch/md5")
    vary = "a key and its values, in which \\, is a comma; give it once for each key"
    add("--vary", action="append", required=True, type=_axis, metavar="KEY=A,B,C", help=vary)
    add_run_options(add, "sweep.csv")
    add("--scheduler", metavar="ADDRESS", help="use this Dask scheduler's workers, which need share no folder with us")

    add = command("report", _report, "Write report.html, which compares runs and sweeps, in the first DIR.")
    add("folders", nargs="+", type=_folder, metavar="DIR", help="the --out folder of a run or a sweep")
    return parser


# Each command imports what it needs, so that a missing library is reported with the way to install it.


def _reproduce(options: argparse.Namespace) -> int:
    from weir.papers import read_paper, shipped_papers
    from weir.reproduce import choose, reproduce
    from weir.scope import Variant

    program = find_program()
    papers = [read_paper(options.experiments)] if options.experiments else shipped_papers(program)
    variant = Variant(options.quick, tuple(options.set), tuple(options.plugin))
    reproduce(program, choose(papers, options.paper, options.only), options.out, variant, options.only, options.jobs)
    return 0


def _sweep(options: argparse.Namespace) -> int:
    axes: dict[str, list[str]] = {}
    for key, values in options.vary:
        if axes.setdefault(key, values) is not values:
            raise InputError(f"'{key}' is varied twice; give all its values at once, as --vary {key}=A,B,C")
    base = Run(options.config, tuple(options.set), tuple(options.plugin))
    result, _ = sweeps.carry_out(base, axes, options.out, options.jobs, options.scheduler)
    print(f"\n{sweeps.summary(result)}\nWrote sweep.csv, report.html to {options.out}", file=sys.stderr)
    return 0 if all(point.status == "ok" for point in result.points) else 1


def _report(options: argparse.Namespace) -> int:
    from weir.comparison import write_report

    write_report(options.folders)
    print(f"Wrote report.html to {options.folders[0]}", file=sys.stderr)
    return 0


def _how_to_install(module: str | None) -> str:
    # Not in the prefix, which a system's package may own.
    return (
        f"{sys.executable} lacks the module '{module}'. This command needs Dask distributed, matplotlib, PyYAML and "
        "Jinja2. To install them:\n"
        "  python3 -m venv ~/weir-python\n"
        "  ~/weir-python/bin/pip install dask distributed jinja2 matplotlib pyyaml\n"
        "  export WEIR_PYTHON=~/weir-python/bin/python"
    )


def _interrupt(_number: int, _frame: object) -> None:
    # A second Ctrl-C must not cut short the stopping of the simulations.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    raise KeyboardInterrupt


def main() -> int:
    options = _parser().parse_args()
    logging.disable(logging.ERROR)  # Dask logs tracebacks of what the commands report in a line
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup
            signal.signal(number, _interrupt)
    try:
        try:
            code: int = options.action(options)
        except ModuleNotFoundError as error:
            raise InputError(_how_to_install(error.name)) from None
    except WeirError as error:
        print(f"weir {options.command}: {error}", file=sys.stderr)
        return error.exit_code
    except KeyboardInterrupt:
        print(f"weir {options.command}: interrupted", file=sys.stderr)
        return INTERRUPTED
    return code


if __name__ == "__main__":
    sys.exit(main())
