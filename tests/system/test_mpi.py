"""MPI and the C library on SeaStar nodes. The checks in guests/mpi run on MPICH too, which shows that they test MPI."""

import os
import re
import subprocess
from pathlib import Path

import pytest
from support.simulator import Weir

HERE = Path(__file__).parent
EXAMPLES = Path("/usr/share/doc/mpich/examples")
CHECKS = sorted((HERE / "guests/mpi").glob("*.c"))
GROUPS = [source.stem for source in CHECKS if source.stem != "main"]
FORTRAN = HERE / "guests/mpi_bindings.F90"
MODES = ["host", "nic"]


@pytest.fixture(scope="module")
def examples(weir_program, tmp_path_factory):
    folder = tmp_path_factory.mktemp("examples")
    for name in ("hellow", "cpi", "srtest"):
        Weir(weir_program, folder)("mpicc", EXAMPLES / f"{name}.c", "-o", name, "-lm").ok()
    return folder


@pytest.fixture(scope="module")
def fortran_on_mpich(tmp_path_factory):
    """It uses the module `mpi`, since MPICH 4.0's `mpi_f08` counts the index of MPI_Waitany from 0."""
    folder = tmp_path_factory.mktemp("fortran")
    subprocess.run(
        ["mpifort.mpich", "-fallow-argument-mismatch", "-w", "-DMODULE=mpi", FORTRAN], cwd=folder, check=True
    )
    command = ["mpirun.mpich", "-n", "3", "./a.out"]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=60, check=True).stdout


@pytest.fixture
def mpirun(weir):
    def run(ranks, *program, options=(), **settings):
        sets = [word for key, value in settings.items() for word in ("--set", f"{key}={value}")]
        return weir("mpirun", "-n", str(ranks), *sets, *options, *program)

    return run


@pytest.fixture
def limits(mpirun, guests):
    return lambda *args, **settings: mpirun(2, guests / "mpi_limits_process.elf", *map(str, args), **settings)


@pytest.fixture
def libc(guests):
    return guests / "libc_process.elf"


def test_the_checks_pass_on_mpich(tmp_path):
    subprocess.run(["mpicc.mpich", "-O1", *CHECKS, "-o", tmp_path / "checks"], check=True)
    done = subprocess.run(
        ["mpirun.mpich", "-n", "3", "./checks", *GROUPS], cwd=tmp_path, capture_output=True, text=True, timeout=300
    )
    assert (done.returncode, done.stdout.split()) == (0, GROUPS), done.stderr


@pytest.mark.parametrize(
    ("ranks", "settings"),
    [
        (1, {}),
        (2, {"eager_limit": 0, "flow_control": "false"}),
        (3, {"mode": "host"}),
        (6, {}),
        (5, {"implicit_acks": "true", "backoff": "true", "rendezvous": "true", "collectives": "true"}),
        (4, {"mode": "host", "node*.dma.receive.streams": 1, "topology.link.bit_error_rate": 1e-5}),
        (5, {"node*.processes": 2}),
    ],
    ids=["alone", "all_long", "host", "nic", "options", "one_stream_and_errors", "shared_nodes"],
)
def test_the_checks_pass(mpirun, guests, ranks, settings):
    assert mpirun(ranks, guests / "mpi_checks.elf", *GROUPS, **settings).ok().stdout.split() == GROUPS


@pytest.mark.parametrize(
    ("ranks", "algorithms"),
    [
        (7, "bcast=binomial,reduce=binomial,allreduce=doubling,reduce_scatter=binomial,allgather=bruck,alltoall=bruck"),
        (6, "bcast=binary_tree,reduce=halving,allreduce=halving,reduce_scatter=halving,alltoall=overlapped"),
        (5, "bcast=chain,reduce=ring,allreduce=ring,reduce_scatter=ring,allgather=ring,alltoall=pairwise"),
        (2, "bcast=chain,reduce=halving,allreduce=ring,reduce_scatter=halving,allgather=ring,alltoall=bruck"),
    ],
)
def test_each_algorithm_serves_every_length(mpirun, guests, ranks, algorithms):
    done = mpirun(ranks, guests / "mpi_checks.elf", "algorithms", algorithms=algorithms, eager_limit="8KiB")
    assert done.ok().stdout == "algorithms\n"


def test_a_long_allreduce_moves_little_unless_the_user_chooses_otherwise(weir):
    chosen, doubling = (
        weir.run("seastar/benchmark", benchmark="allreduce", ranks=8, size="128KiB", repeats=2, algorithms=algorithms)
        for algorithms in ("", "allreduce=doubling")
    )
    # A rank sends 7/8 of the vector twice in a ring, and all of it three times when doubling.
    ratio = chosen.ok().metrics["host_io_bytes"] / doubling.ok().metrics["host_io_bytes"]
    assert ratio == pytest.approx(2 * 7 / 8 / 3, rel=0.05)


@pytest.mark.parametrize(
    ("algorithms", "cause"),
    [("allreduce=chain", "allreduce may be auto, doubling, halving or ring"), ("scan=ring", "'scan=ring' does not")],
)
def test_an_unknown_algorithm_is_named(mpirun, examples, algorithms, cause):
    done = mpirun(2, examples / "cpi", algorithms=algorithms)
    assert (done.code, cause in done.stderr) == (1, True), done.stderr


@pytest.mark.parametrize(
    "form", [[], ["-DMODULE=mpi"], ["-DMODULE=mpi_f08", "-DTYPED"]], ids=["mpif.h", "mpi", "mpi_f08"]
)
def test_fortran_prints_what_it_prints_on_mpich(weir, mpirun, fortran_on_mpich, form):
    weir("mpifort", *form, FORTRAN, "-o", "bindings").ok()
    assert mpirun(3, "bindings").ok().stdout == fortran_on_mpich
    assert " 123 " in fortran_on_mpich  # the reduction that appends the ranks' digits


def test_mpif_h_suits_fixed_form(weir, mpirun):
    lines = ["implicit none", "include 'mpif.h'", "integer n, e", "call MPI_INIT(e)"]
    lines += ["call MPI_COMM_SIZE(MPI_COMM_SELF, n, e)", "print *, n, MPI_VERSION", "call MPI_FINALIZE(e)", "end"]
    weir("mpifort", "-Werror", weir.write("old.f", "".join(f"      {line}\n" for line in lines)), "-o", "old").ok()
    assert mpirun(1, "old").ok().stdout.split() == ["1", "3"]


def test_the_module_checks_a_calls_arguments(weir):
    done = weir("mpifort", weir.write("short.f90", "use mpi\ncall MPI_Barrier(MPI_COMM_WORLD)\nend\n"))
    assert (done.code, "ierror" in done.stderr) == (1, True), done.stderr


@pytest.mark.parametrize("mode", MODES)
def test_mpichs_examples_run(mpirun, examples, mode):
    hello = mpirun(7, examples / "hellow", mode=mode).ok()
    assert sorted(hello.stdout.splitlines()) == [f"Hello world from process {rank} of 7" for rank in range(7)]

    *places, pi, time = mpirun(4, examples / "cpi", mode=mode).ok().stdout.splitlines()
    assert sorted(places) == [f"Process {rank} of 4 is on node{rank}" for rank in range(4)]
    # The midpoint rule with n steps is too high by 1 / (12 n^2).
    assert float(pi.split()[3].rstrip(",")) == pytest.approx(3.141592653589793 + 1 / 12e8, abs=1e-13)
    assert 0 < float(time.split()[-1]) < 1e-3

    ring = mpirun(3, examples / "srtest", mode=mode).ok()
    assert all(f"{rank} received 'hello there'" in ring.stdout for rank in range(3))
    assert "Process 2 on node2" in ring.stderr


def test_n_counts_ranks_when_they_share_nodes(mpirun, examples):
    *places, _, _ = mpirun(5, examples / "cpi", **{"node*.processes": 3}).ok().stdout.splitlines()
    assert sorted(places) == [f"Process {rank} of 5 is on node{rank // 3}" for rank in range(5)]


def test_a_run_repeats_to_the_byte_wherever_it_is(weir, examples):
    for out in ("a", "b"):
        weir("mpirun", "-np", "5", "--out", out, examples / "cpi").ok()
    assert (weir.folder / "a/result.json").read_bytes() == (weir.folder / "b/result.json").read_bytes()


@pytest.mark.parametrize("mode", MODES)
def test_a_rank_holds_4096_unexpected_messages_of_1_kib(limits, mode):
    limits("flood", 4096, 1024, 1, mode=mode).ok()


def test_the_limits_hold_while_blocks_fill_and_an_old_message_stays(limits):
    # Beside the 30 there are the old message and a barrier's.
    limits("flood", 30, 4096, 12, eager_limit="4KiB", unexpected_messages=32, unexpected_bytes="121KiB").ok()


@pytest.mark.parametrize(("messages", "size"), [(101, 8), (300, 8), (20, 60_000), (60, 60_000)])
def test_past_a_limit_the_senders_wait(limits, messages, size):
    limits("flood", messages, size, 2, unexpected_messages=100, unexpected_bytes="1MB").ok()


@pytest.mark.parametrize("system", ["seastar/mpi", "modern/mpi"])
def test_a_rank_may_take_its_senders_one_after_another(weir, guests, system):
    # The last three senders have 4.8 MB between them, while rank 0 is busy with the first.
    program = [guests / "mpi_limits_process.elf", "collect", 100, 16_000]
    weir.mpirun(5, *program, system=system, settings={"unexpected_bytes": "1MB"}).ok()


@pytest.mark.parametrize(
    "settings", [{}, {"collectives": "true"}, {"collectives": "true", "node*.processes": 2}], ids=str
)
def test_a_rank_in_a_barrier_still_gives_credit(limits, settings):
    limits("into_barrier", 300, unexpected_messages=100, **settings).ok()


@pytest.mark.parametrize(
    ("system", "settings"),
    [
        ("seastar/mpi", {"collectives": True}),
        ("seastar/mpi", {"node*.cpus": 2}),
        ("seastar/mpi", {"mode": "host", "node*.processes": 2}),
        ("modern/mpi", {}),
        ("modern/mpi", {"host.cpus": 3}),
    ],
    ids=str,
)
def test_threads_call_mpi_at_once_and_wake_each_other(weir, guests, system, settings):
    weir.mpirun(2, guests / "mpi_limits_process.elf", "threads", system=system, settings=settings).ok()


def test_more_receives_than_the_nic_can_hold_match_in_order(limits):
    limits("post", 4500).ok()


@pytest.mark.parametrize("mode", MODES)
def test_a_plain_ping_pong_sends_long_messages_only_once(weir, mode):
    size, repeats = 200_000, 4
    run = weir.run("seastar/benchmark", size=size, repeats=repeats, mode=mode).ok()
    assert run.metrics["host_io_bytes"] == pytest.approx(2 * repeats * 2 * size, rel=0.01)


def test_a_loop_of_broadcasts_does_not_flood_a_late_rank(limits):
    limits("run_ahead", 100, 20_000, unexpected_bytes="300KB").ok()


@pytest.mark.parametrize(
    ("mistake", "code", "causes"),
    [
        ("early", 1, ["MPI_Barrier: called before MPI_Init"]),
        ("bad_rank", 1, ["rank 1: MPI_Send: invalid rank", "mpi_limits_process.c"]),
        ("abort", 1, ["rank 1: MPI_Abort with code 0"]),
        ("return", 1, ["returned 7"]),
        ("crash", 3, ["mpi_limits_process.c"]),
        ("deadlock", 4, ["MPI_Recv", "mpi_limits_process.c"]),
    ],
)
def test_a_mistake_is_named(limits, mistake, code, causes):
    done = limits(mistake)
    assert done.code == code
    assert all(cause in done.stderr for cause in causes), done.stderr


def test_a_send_to_a_node_that_is_down_fails(limits):
    done = limits("run_ahead", 1, 8, **{"node1.power.down_at": "1ms"})
    assert (done.code, "failed to deliver" in done.stderr) == (1, True), done.stderr


def test_a_short_send_returns_its_own_failure_if_errors_return(limits):
    done = limits("returned", **{"node1.power.down_at": "1ms"})
    assert (done.code, done.stdout) == (0, ""), done.stderr


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["program"], "--np is required"),
        (["-n", "2"], "ELF is required"),
        (["-n", "0", "program"], "ranks"),
        (["-n", "2", "absent"], "absent"),
        (["-n", "2", "--env", "A", "program"], "NAME=VALUE"),
        (["-n", "2", "--set", "mode=both", "program"], "mode"),
    ],
)
def test_bad_usage_runs_nothing(weir, args, cause):
    done = weir("mpirun", *args)
    assert (done.code, done.stdout, cause in done.stderr) == (2, "", True), done.stderr


def test_mpicc_serves_make_and_what_is_missing_fails_to_link(weir, weir_program):
    weir.write(
        "main.c",
        "#include <mpi.h>\nint half(void);\nint main(void) { MPI_Init(0, 0); return half() + MPI_Finalize(); }\n",
    )
    weir.write("half.c", "#include <math.h>\nvolatile double x = 4;\nint half(void) { return sqrt(x) != 2; }\n")
    weir.write(
        "Makefile", "CFLAGS = -std=c99 -pedantic -Wall -Werror\nLDLIBS = -lm -lrt -pthread\nmain: main.o half.o\n"
    )
    subprocess.run(["make", f"CC={weir_program} mpicc"], cwd=weir.folder, check=True, capture_output=True)
    weir("mpirun", "-n", "1", "main").ok()
    subprocess.run(
        weir("mpicc", "-show", "main.o", "half.o", "-lm", "-pthread").ok().stdout,
        shell=True,
        cwd=weir.folder,
        check=True,
    )
    assert (weir.folder / "a.out").read_bytes() == (weir.folder / "main").read_bytes()

    weir.write("spawn.c", "int MPI_Comm_spawn();\nint main(void) { return MPI_Comm_spawn(); }\n")
    done = weir("mpicc", "spawn.c")
    assert (done.code, "undefined reference to `MPI_Comm_spawn'" in done.stderr) == (1, True)


def test_a_c89_program_may_replace_every_call(weir, build_dir):
    calls = re.findall(r" (MPI_\w+)\(", (build_dir / "share/weir/include/weir/mpi_calls.h").read_text())
    assert len(calls) > 370
    weir.write("wrappers.c", "".join(f"int P{call}(); int {call}() {{ return P{call}(); }}\n" for call in calls))
    headers = "".join(f"#include <{name}.h>\n" for name in ("math", "mpi", "stdio", "stdlib", "string", "time"))
    weir.write("main.c", headers + "int main(void) { return MPI_Init(0, 0) + MPI_Finalize(); }\n")
    weir("mpicc", "-ansi", "-pedantic", "-Werror", "main.c", "wrappers.c", "-Wl,--no-gc-sections").ok()


def test_files_behave_as_on_linux(weir, mpirun, libc):
    native = weir.folder / "native"
    for name in ("input.txt", "native/input.txt"):
        weir.write(name, "12 2.5e3\n" + "long " * 200 + "\nlast")
    subprocess.run(["gcc", HERE / "guests/libc_process.c", "-o", native / "libc"], check=True)
    expected = subprocess.run([native / "libc", "--files"], cwd=native, capture_output=True, text=True, check=True)
    assert mpirun(1, libc, "--files").ok().stdout == expected.stdout
    assert sorted(os.listdir(weir.folder)) == ["native", "second", "unclosed"]
    for name in ("second", "unclosed"):
        assert (weir.folder / name).read_bytes() == (native / name).read_bytes() != b""


def test_files_outside_the_working_directory_are_refused(weir_program, tmp_path, libc):
    inside = tmp_path / "inside"
    inside.mkdir()
    (tmp_path / "kept").write_text("kept")
    (inside / "link").symlink_to(tmp_path / "kept")
    names = ["../kept", tmp_path / "new", "link", "new"]
    done = Weir(weir_program, inside)("mpirun", "-n", "1", libc, *(f"--write={name}" for name in names)).ok()
    assert done.stdout.split() == ["refused", "refused", "refused", "opened"]
    assert "--set node0.folders=" in done.stderr
    assert (sorted(os.listdir(tmp_path)), (tmp_path / "kept").read_text()) == (["inside", "kept"], "kept")


def test_arguments_environment_identity_and_time(mpirun, libc):
    done = mpirun(2, libc, "-n", "a, $b", "--self", "--time", options=["--env", "GREETING=hi,there"]).ok()
    selves = [f"node{rank} node{rank} riscv64 {100 + rank} 0 hi,there" for rank in range(2)]
    assert sorted(done.stdout.splitlines()) == sorted(["[a, $b]", "1735689602 1735689602.5 2.5 0 0"] * 2 + selves)


def test_lines_do_not_mix_and_only_rank_0_reads_the_input(weir_program, libc):
    command = [weir_program, "mpirun", "-n", "4", "--set", "node*.processes=2", libc, "--stutter", "--cat"]
    done = subprocess.run(command, input="one\ntwo", capture_output=True, text=True, timeout=60, check=True)
    assert sorted(done.stdout.splitlines()) == [f"{100 + rank} " * 5 for rank in range(4)] + ["one", "two"]
    assert done.stderr.startswith("eeeee\n" * 4)
