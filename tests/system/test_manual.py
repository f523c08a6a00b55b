"""The examples in docs/ work as written."""

import os
import re
import subprocess
from pathlib import Path

from support.walkthrough import follow

TESTS = Path(__file__).parent


def examples(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (TESTS.parents[1] / "docs" / page).read_text(), re.DOTALL)


def test_the_system_files_run(weir):
    systems = examples("configuration.md", "yaml")
    assert len(systems) == 3
    for system in systems:
        weir.run(weir.write("example.yaml", system)).ok()


def test_the_first_handler_counts_lines_with_a_moved_installation(weir, build_dir):
    prefix = weir.folder / "first"
    subprocess.run(["cmake", "--install", build_dir, "--prefix", prefix], check=True, capture_output=True)
    prefix = prefix.rename(weir.folder / "my tools")
    handler, host = examples("handlers.md", "c")[:2]
    for name, text in {"handler.c": handler, "host.c": host, "lines.yaml": examples("handlers.md", "yaml")[0]}.items():
        weir.write(name, text)
    done = subprocess.run(
        ["bash", "-ec", examples("handlers.md", "sh")[0]],
        cwd=weir.folder,
        env={**os.environ, "PATH": f"{prefix}/bin:{os.environ['PATH']}"},
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stdout) == (0, f"{len(host.splitlines())} lines\n"), done.stderr


def test_the_policer_lets_forty_frames_through(weir):
    weir.write("handler.c", examples("packets.md", "c")[0])
    weir.write("police.yaml", examples("packets.md", "yaml")[0])
    for command in examples("packets.md", "sh")[0].splitlines():
        run = weir(*command.split()[1:], out=weir.folder / "out").ok()
    assert run.metrics["received_messages"] == 40


def test_the_group_has_three_listeners(weir):
    assert (
        weir.run(weir.write("group.yaml", examples("networks.md", "yaml")[-1])).ok().metrics["received_messages"]
        == 3000
    )


def test_every_link_leads_somewhere_in_the_tree_and_in_a_prefix(build_dir, tmp_path):
    subprocess.run(["cmake", "--install", build_dir, "--prefix", tmp_path], check=True, capture_output=True)
    root = TESTS.parents[1]
    folders = [root / "docs", root / "handlers", tmp_path / "share/doc"]
    for page in [root / "README.md", *(page for folder in folders for page in folder.rglob("*.md"))]:
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"


def test_the_readme_counts_the_claims_as_the_validation_pages_do():
    root = TESTS.parents[1]
    rows = re.findall(r"\((docs/validation.*?)\).*\| (\d+ of \d+) \|", (root / "README.md").read_text())
    assert len(rows) == 4
    for page, count in rows:
        assert f"\n{count} claims hold." in (root / page).read_text(), page


def test_the_pages_on_linux_can_be_followed(linux, build_dir):
    linux.weir.write("hello.sh", examples("linux.md", "sh")[1])
    for name, text in zip(["add.c", "handler.c"], examples("linux-driver.md", "c"), strict=True):
        linux.weir.write(f"files/{name}", text)
    for page in ("linux.md", "linux-driver.md"):
        follow(page, linux.weir.folder, build_dir)
    assert "1 packets received" in (linux.weir.folder / "run/ping.txt").read_text()
