"""Tar, against GNU tar."""

import os
import random
import stat
import subprocess

import pytest
from support.simulator import FOUR_CASES, case_name

TAR = "active_switch/tar"
four_cases = pytest.mark.parametrize("case", FOUR_CASES, ids=case_name)
both_modes = pytest.mark.parametrize("mode", ["normal", "active"])


def describe(root):
    """All that an archive must keep, by path."""
    found = {}
    for folder, folders, files in os.walk(os.fsencode(root)):
        for name in folders + files:
            path = os.path.join(folder, name)
            status = os.lstat(path)
            content = os.readlink(path) if stat.S_ISLNK(status.st_mode) else None
            if stat.S_ISREG(status.st_mode):
                with open(path, "rb") as file:
                    content = file.read()
            found[os.path.relpath(path, os.fsencode(root))] = (status.st_mode, status.st_mtime_ns // 10**9, content)
    return found


def extract(run):
    folder = run.out.parent / f"{run.out.name}-extracted"
    folder.mkdir()
    command = ["tar", "--warning=no-timestamp", "-xpf", run.out / "archive.tar", "-C", folder]
    done = subprocess.run(command, capture_output=True, check=False)
    assert (done.returncode, done.stderr) == (0, b"")
    return describe(folder)


def check(weir, tree, settings=None, **params):
    run = weir.run(TAR, settings, input=tree, **params).ok()
    expected = describe(tree)
    assert extract(run) == expected
    assert run.metrics["files"] == len(expected)
    return run


def files_of_sizes(weir, sizes):
    for index, size in enumerate(sizes):
        weir.write(f"tree/{index:04}", random.Random(index).randbytes(size))
    return weir.folder / "tree"


@pytest.fixture
def awkward_tree(weir):
    tree = files_of_sizes(weir, [0, 700, 0])
    for length in (99, 100, 101, 255):
        weir.write("tree/" + "f" * length, f"{length}")
        (tree / ("d" * length)).mkdir()
    for length in (1, 100, 101, 511, 512, 4095):
        (tree / f"dangling{length}").symlink_to("t" * length)
    deep = weir.write("tree/" + "/".join(["deep" * 50] * 12) + "/leaf", "at the bottom")
    deep.with_name("long link with a long name").symlink_to("../" * 200)
    for name in (b"new\nline", b"\xff\xfe not utf-8", b"-rf", b" back\\slash ", "naïve".encode(), b".hidden"):
        weir.write("tree/" + os.fsdecode(name), name)
    (tree / "loop").symlink_to(".")
    (tree / "to a file").symlink_to("0001")
    os.link(tree / "0001", tree / "hard link")
    weir.write("tree/program", "#!/bin/sh\n").chmod(0o4751)
    os.utime(tree / "0000", (0, -86400))
    os.utime(tree / "0002", (0, 2**33 + 5))
    return tree


@four_cases
def test_long_and_odd_names_links_and_empty_things_survive(weir, awkward_tree, case):
    check(weir, awkward_tree, **case)


@four_cases
def test_sizes_around_packets_and_requests(weir, case):
    sizes = [edge + step for edge in (1, 512, 1024, 65536 - 512, 65536, 131072) for step in (-1, 0, 1)]
    check(weir, files_of_sizes(weir, sizes), **case)


@four_cases
def test_an_empty_folder_gives_only_the_trailer(weir, case):
    (weir.folder / "tree").mkdir()
    run = check(weir, weir.folder / "tree", **case)
    assert (run.out / "archive.tar").read_bytes() == bytes(1024)


def test_thousands_of_files_give_the_same_archive_in_all_cases(weir):
    tree = files_of_sizes(weir, [0] * 700 + [index % 900 for index in range(1400)])
    runs = [check(weir, tree, **FOUR_CASES[0])] + [weir.run(TAR, input=tree, **case).ok() for case in FOUR_CASES[1:]]
    assert len({(run.out / "archive.tar").read_bytes() for run in runs}) == 1


@both_modes
def test_a_file_that_is_longer_than_one_invocation_takes(weir, mode):
    check(weir, files_of_sizes(weir, [100, 4096 * 513 + 1000, 100]), mode=mode, prefetch=True, request="513B")


@both_modes
@pytest.mark.parametrize(
    "settings",
    [
        {"switch0.mtu": "64B", "switch0.buffers": 3},
        {"switch0.mtu": "96B", "switch0.cpus": 4},
        {"switch0.mtu": "9KiB", "storage1.adapter.write_cache": 1},
    ],
    ids=str,
)
def test_other_switches(weir, mode, settings):
    check(weir, files_of_sizes(weir, [5000, 0, 70000, 1]), settings, mode=mode, prefetch=True)


def test_an_output_folder_inside_the_input_does_not_archive_its_own_results(weir):
    tree = files_of_sizes(weir, [10])
    weir.write("tree/out/notes", "the user's own")
    for _ in range(2):
        run = weir("run", TAR, "--set", "input=tree", "--out", "tree/out", out=tree / "out").ok()
    assert set(extract(run)) == {b"0000", b"out", b"out/notes"}


@four_cases
def test_generated_files_and_the_hosts_traffic(weir, case):
    run = weir.run(TAR, size="1MB", **case).ok()
    files = extract(run)
    assert sum(len(content) for _, _, content in files.values()) == 1_000_000
    assert run.metrics["files"] == len(files)
    if case["mode"] == "active":
        assert 512 <= run.metrics["host_io_bytes"] / len(files) <= 640
    else:
        assert run.metrics["host_io_bytes"] > 2_000_000
    # The disks take 10 ms, and a seek would add 8.
    assert 10e6 < run.metrics["time_ns"] < 18e6


@pytest.mark.parametrize(
    ("name", "cause"),
    [("tree", "pipe': it is a named pipe"), ("tree/0000", "it is not a folder"), ("absent", "No such file")],
)
def test_bad_input_is_refused(weir, name, cause):
    os.mkfifo(files_of_sizes(weir, [1]) / "pipe")
    run = weir.run(TAR, input=name)
    assert run.code == 2
    assert cause in run.stderr


@pytest.mark.parametrize("name", ["archive.tar", "result.json"])
def test_a_users_file_that_an_output_would_replace_is_refused(weir, name):
    mine = weir.write(f"tree/{name}", "mine")
    run = weir("run", TAR, "--set", "input=tree", "--out", "tree")
    assert (run.code, mine.read_text()) == (2, "mine")
    assert "choose another --out" in run.stderr
