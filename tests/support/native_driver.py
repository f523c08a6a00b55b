"""Builds the portable cores of applications for this machine, with sanitizers."""

import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FLAGS = ["-O1", "-g", "-Wall", "-Wextra", "-Werror", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"]


def build_driver(application: str, directory: Path) -> Path:
    """Links APPLICATION_driver.c with the sources in handlers/APPLICATION that its host and handler share."""
    folder = ROOT / "handlers" / application
    sources = [path for path in sorted(folder.glob("*.c")) if not path.name.startswith(("host", "handler"))]
    driver = ROOT / "tests/system/drivers" / f"{application}_driver.c"
    program = directory / driver.stem
    subprocess.run(["gcc", "-std=gnu11", *FLAGS, f"-I{folder}", driver, *sources, "-o", program], check=True)
    return program
