"""The commands that the weir program hands over to Python."""

import argparse
import os
import shlex
import shutil
import signal
import sys
from pathlib import Path

from weir.errors import InputError, WeirError

_INTERRUPTED = 130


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


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="weir")
    commands = parser.add_subparsers(dest="command", required=True)
    add = commands.add_parser("reproduce", description="Measure the papers' claims.", allow_abbrev=False).add_argument
    add("paper", nargs="?", metavar="PAPER", help="an id's first part, such as active-switch; all papers by default")
    add("--out", required=True, type=_folder, metavar="DIR", help="write claims.csv and report.html here")
    add("--quick", action="store_true", help="use smaller runs")
    add("--only", action="extend", nargs="+", default=[], metavar="ID", help="measure only this claim")
    add("--set", action="append", default=[], type=_assignment, metavar="KEY=VALUE", help="change every run")
    add("--experiments", type=Path, metavar="FILE", help="your own experiments, in place of the shipped ones")
    add("-j", "--jobs", type=_jobs, metavar="N", help="simulations at once; one for each CPU by default")
    return parser


def _program() -> Path:
    program = os.environ.get("WEIR_PROGRAM") or shutil.which("weir")
    if program is None:
        raise InputError("cannot find the weir program; put it on PATH, or set WEIR_PROGRAM")
    return Path(program)


def _reproduce(options: argparse.Namespace) -> None:
    # Imported here, so that a missing library is reported with the way to install it.
    from weir.papers import read_paper, shipped_papers
    from weir.reproduce import choose, reproduce
    from weir.scope import Variant

    papers = [read_paper(options.experiments)] if options.experiments else shipped_papers(_program())
    variant = Variant(options.quick, tuple(options.set))
    reproduce(_program(), choose(papers, options.paper, options.only), options.out, variant, options.only, options.jobs)


def _how_to_install(module: str | None) -> str:
    prefix = _program().resolve().parent.parent
    venv, package = shlex.quote(str(prefix / "venv")), shlex.quote(str(prefix / "share/weir/python"))
    return (
        f"{sys.executable} lacks the module '{module}'. This command needs Dask distributed, matplotlib, PyYAML and "
        f"Jinja2. To install them:\n  python3 -m venv {venv} && {venv}/bin/pip install {package}"
    )


def _interrupt(_number: int, _frame: object) -> None:
    # A second Ctrl-C must not cut short the stopping of the simulations.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    raise KeyboardInterrupt


def main() -> int:
    options = _parser().parse_args()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup
            signal.signal(number, _interrupt)
    try:
        try:
            _reproduce(options)
        except ModuleNotFoundError as error:
            raise InputError(_how_to_install(error.name)) from None
    except WeirError as error:
        print(f"weir {options.command}: {error}", file=sys.stderr)
        return error.exit_code
    except KeyboardInterrupt:
        print(f"weir {options.command}: interrupted", file=sys.stderr)
        return _INTERRUPTED
    return 0


if __name__ == "__main__":
    sys.exit(main())
