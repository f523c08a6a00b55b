import errno
import json
from random import Random

import pytest
from support.bare_metal import PICOLIBC, build, run, weir_command

NOISE = Random(1).randbytes(100_000)


@pytest.fixture(scope="module")
def elf(programs, xlen, tmp_path_factory):
    return build(tmp_path_factory.mktemp("guest") / "guest.elf", xlen, "imac", *PICOLIBC, programs / "semihosted.c")


@pytest.fixture
def work(tmp_path):
    """The working directory, beside a folder whose name starts the same."""
    for name in ("work", "work2"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "file").write_text(name)
    return tmp_path / "work"


@pytest.fixture
def guest(weir_program, elf, work):
    def run_guest(*arguments, stdin=b"", **options):
        return run(weir_command(weir_program, elf, *arguments, **options), stdin, cwd=work)

    return run_guest


def test_arguments_reach_main_even_if_they_look_like_options(guest):
    assert guest().stdout == b"no arguments"
    assert guest("echo", "one", "--timing", "-h", "a=b").stdout == b"[one][--timing][-h][a=b]"


@pytest.mark.parametrize(("code", "ours"), [(0, 0), (1, 1), (42, 42), (255, 255), (-1, 255), (256, 1)])
def test_the_exit_code_is_the_guests_and_a_failure_never_becomes_zero(guest, tmp_path, code, ours):
    assert guest("exit", str(code), out=tmp_path).returncode == ours
    assert json.loads((tmp_path / "result.json").read_text())["status"] == ("failed" if code else "ok")


def test_standard_input_arrives_by_character_and_by_block(guest):
    assert guest("line", stdin=b"first\nsecond\n").stdout == b"<first\n>"
    assert guest("cat", stdin=NOISE).stdout == NOISE


def test_the_console_has_an_error_stream(guest):
    result = guest("console")
    assert (result.returncode, result.stdout) == (0, b"plain\n")
    assert b"complaint\n" in result.stderr


def test_files_can_be_copied_extended_renamed_and_removed(guest, work):
    (work / "noise").write_bytes(NOISE)
    assert guest("copy", "noise", str(work / "copy")).returncode == 0
    assert (work / "copy").read_bytes() == NOISE
    assert guest("append", "file").stdout == b"orkappended\n"
    assert guest("rename", "file", "moved").returncode == 0
    assert guest("remove", "noise").returncode == 0
    assert sorted(path.name for path in work.iterdir()) == ["copy", "moved"]
    assert guest("copy", "noise", "copy").returncode == errno.ENOENT
    assert guest("remove", "noise").returncode == errno.ENOENT


def test_files_outside_the_working_directory_are_out_of_reach(guest, work):
    outside = work.with_name("work2")
    (work / "to_folder").symlink_to(outside)
    (work / "to_file").symlink_to(outside / "file")
    (work / "to_nothing").symlink_to(outside / "new")
    for name in ("../work2/file", str(outside / "file"), "to_folder/file", "to_file"):
        result = guest("copy", name, "copy")
        assert result.returncode == errno.EACCES, name
        assert b"host0.folders" in result.stderr
        assert guest("copy", "file", name).returncode == errno.EACCES, name
    for name in ("to_nothing", "missing/../to_folder/new"):
        assert guest("copy", "file", name).returncode == errno.ENOENT, name
    assert guest("remove", "to_folder/file").returncode == errno.EACCES
    assert guest("rename", "file", "to_folder/new").returncode == errno.EACCES
    assert guest("rename", "to_folder/file", "new").returncode == errno.EACCES
    assert guest("remove", "to_file").returncode == 0
    assert guest("system").returncode == errno.EPERM
    assert {path.name: path.read_text() for path in outside.iterdir()} == {"file": "work2"}


def test_a_setting_opens_more_folders(guest, work):
    assert guest("copy", "../work2/file", "copy", settings={"folders": "../work2"}).returncode == 0
    assert (work / "copy").read_text() == "work2"
    result = guest(settings={"folders": "../missing"})
    assert result.returncode == 2
    assert b"missing" in result.stderr


def test_every_clock_shows_simulated_time(guest):
    assert guest("times").stdout == b"2 250 25"


def test_the_heap_runs_from_the_program_to_the_end_of_ram(guest):
    assert guest("heap").stdout == b"1 88000000"


@pytest.mark.parametrize(
    ("operation", "parameter", "complaint"),
    [("0x04", "0x1234", b"0x1234"), ("0x05", "0x87fffffc", b"outside"), ("0x77", "0", b"no such call")],
)
def test_a_senseless_call_is_a_fault(guest, operation, parameter, complaint):
    result = guest("call", operation, parameter)
    assert result.returncode == 3
    assert b"semihosting call" in result.stderr
    assert complaint in result.stderr
