"""Runs `weir test` on suites that feed the handlers of tests/system/guests/bench_handler.c."""

import os
import shutil
import subprocess
from xml.etree import ElementTree


def shell(weir, script):
    path = f"{weir.program.parent}:{os.environ['PATH']}"
    done = subprocess.run(
        ["bash", "-ec", script], cwd=weir.folder, env={**os.environ, "PATH": path}, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done


class Suites:
    """The suite is in a folder with an awkward name, which is not the working directory."""

    def __init__(self, weir, guests):
        self.weir = weir
        self.folder = weir.folder / "mý, suite"
        self.folder.mkdir()
        self.defaults = "{image: handler.elf, handler: shout}"
        shutil.copy(guests / "bench_handler.elf", self.folder / "handler.elf")

    def write(self, name, content):
        return self.weir.write(self.folder / name, content)

    def suite(self, cases, more=""):
        path = self.write("suite.yaml", f"defaults: {self.defaults}\ncases:\n{cases}{more}")
        return path.relative_to(self.weir.folder)

    def test(self, cases, *options, more=""):
        return self.weir("test", self.suite(cases, more), *options)

    def junit(self, cases, *options):
        run = self.test(cases, "--junit", "junit.xml", *options)
        assert run.code != 2, run.stderr
        return run, ElementTree.parse(self.weir.folder / "junit.xml").getroot()
