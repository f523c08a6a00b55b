"""Static Linux programs, against the same binaries under QEMU's user mode."""

import os
import re
import resource
import subprocess
from pathlib import Path

import pytest
from support.simulator import Weir

GUESTS = Path(__file__).with_name("guests") / "linux"


@pytest.fixture(scope="module")
def plain(tmp_path_factory, weir_program):
    """Builds a program with Debian's compiler alone, or if it is Fortran with Weir's wrapper."""
    folder = tmp_path_factory.mktemp("linux")
    compilers = {
        ".c": ["riscv64-linux-gnu-gcc", "-static", "-frounding-math"],
        ".cc": ["riscv64-linux-gnu-g++", "-static"],
        ".f90": [weir_program, "mpifort", "-fopenmp"],
    }

    def build(name):
        elf = folder / Path(name).stem
        if not elf.exists():
            subprocess.run(
                [*compilers[Path(name).suffix], "-O2", "-g", GUESTS / name, "-lm", "-o", elf], cwd=folder, check=True
            )
        return elf

    return build


def compiled(weir, source, *flags):
    weir("mpicc", weir.write("a.c", source), *flags, "-o", "a").ok()
    return "a"


def outcome(command, folder):
    folder.mkdir()
    (folder / "input").write_text("the input")
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=120, check=False, umask=0o22)
    return (
        done.returncode,
        done.stdout.splitlines(),
        done.stderr,
        {path.name: path.read_bytes() for path in folder.iterdir()},
    )


@pytest.mark.parametrize(
    "start",
    [
        "exec",
        "exec --set cpus=4",
        "exec --timing host --set cpus=3",
        "mpirun -n 1",
        "mpirun -n 1 --system modern/mpi --set host.cpus=2",
    ],
)
@pytest.mark.parametrize("source", ["files.c", "memory.c", "threads.c", "objects.cc", "fields.f90"])
def test_a_program_does_what_it_does_under_qemu(weir, plain, source, start):
    expected = outcome(["qemu-riscv64", plain(source)], weir.folder / "qemu")
    assert expected[1]
    assert outcome([weir.program, *start.split(), plain(source)], weir.folder / "weir") == expected


def test_private_files_show_a_program_the_same_folders(weir, plain):
    expected = outcome(["qemu-riscv64", plain("files.c")], weir.folder / "qemu")
    command = [weir.program, "exec", "--private-files", "--out", "../out", plain("files.c")]
    assert outcome(command, weir.folder / "weir") == (*expected[:3], {"input": b"the input"})


@pytest.mark.parametrize("setting", ["sim.engine=interpreter", "sim.schedule=reference"])
def test_threads_take_the_same_cycles_with_either_engine_and_schedule(weir, plain, setting):
    def counters(*more):
        (weir.folder / "field.txt").unlink(missing_ok=True)
        command = ["exec", "--timing", "host", "--set", "cpus=3", *more, "--out", "out", plain("fields.f90")]
        return weir(*command, out=weir.folder / "out").ok().result["counters"]

    assert counters("--set", setting) == counters()


def test_a_program_with_no_library_is_known_by_where_it_lies(weir):
    source = weir.write("a.S", ".globl _start\n_start: ld a0, 0(sp)\n li a7, 93\n ecall\n")
    subprocess.run(["riscv64-linux-gnu-gcc", "-static", "-nostdlib", "-s", source, "-o", weir.folder / "a"], check=True)
    assert weir("exec", "a", "two", "three", "four").code == 4


def test_a_dynamic_program_is_told_to_be_static(weir):
    subprocess.run(["riscv64-linux-gnu-gcc", weir.write("a.c", "int main() {}"), "-o", weir.folder / "a"], check=True)
    for command in (["exec"], ["mpirun", "-n", "1"]):
        refused = weir(*command, "a")
        assert (refused.code, "link it with -static" in refused.stderr) == (2, True)


CHANCE = """#include <mpi.h>
#include <stdio.h>
#include <sys/random.h>
#include <time.h>
int main(void) {
  unsigned long first = 0, second = 0;
  MPI_Init(0, 0);
  getrandom(&first, sizeof first, 0);
  fread(&second, sizeof second, 1, fopen("/dev/urandom", "r"));
  printf("%lx %lx %s", first, second, ctime(&(time_t){time(0)}));
  return MPI_Finalize();
}"""


def test_the_date_is_fixed_and_randomness_follows_the_seed(weir):
    program = compiled(weir, CHANCE, "-s")
    first, again, other = (weir("mpirun", "-n", "2", "--set", f"sim.seed={seed}", program).ok() for seed in (1, 1, 2))
    assert first.stdout == again.stdout
    lines = (first.stdout + other.stdout).splitlines()
    assert len({word for line in lines for word in line.split()[:2]}) == 8
    assert all(line.endswith("Wed Jan  1 00:00:00 2025") for line in lines)
    assert weir("exec", program).ok().stdout.strip() in lines


MISSING = """#include <errno.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>
int main(int argc, char** argv) {
  printf("%d %d", socket(AF_INET, SOCK_STREAM, 0) == -1 && errno == ENOSYS, fork() == -1 && errno == ENOSYS);
  return argc - 1;
}"""


@pytest.mark.parametrize("start", ["exec", "mpirun -n 1"])
def test_a_missing_system_call_is_named_only_if_the_run_fails(weir, start):
    program = compiled(weir, MISSING)
    passed, failed = weir(*start.split(), program).ok(), weir(*start.split(), program, "fail")
    assert (passed.stdout, passed.stderr, failed.code) == ("1 1", "", 1)
    assert re.findall("ENOSYS: (.*)", failed.stderr) == ["clone, as for fork or system", "socket"]


def test_an_error_of_the_real_file_system_reaches_the_guest(weir):
    source = """#include <stdio.h>
    int main(void) { static char data[9000]; FILE* file = fopen("large", "w");
      if (fwrite(data, 1, sizeof data, file) < sizeof data | fclose(file)) perror("large"); }"""
    done = subprocess.run(
        [weir.program, "mpirun", "-n", "1", compiled(weir, source)],
        cwd=weir.folder,
        capture_output=True,
        text=True,
        check=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000)),
    )
    assert done.stderr == "large: File too large\n"


SHARED_FILE = """#include <fcntl.h>
#include <mpi.h>
#include <sys/mman.h>
#include <unistd.h>
int main(void) {
  int rank;
  MPI_Init(0, 0);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const int file = open("shared", O_RDWR | O_CREAT, 0666);
  ftruncate(file, 5);
  char* bytes = mmap(0, 5, PROT_WRITE, MAP_SHARED, file, 0);
  MPI_Barrier(MPI_COMM_WORLD);
  bytes[rank] = 'a' + rank;
  char count = 0;
  lockf(file, F_LOCK, 0);
  pread(file, &count, 1, 4);
  usleep(1000);
  pwrite(file, &(char){count + 1}, 1, 4);
  lockf(file, F_ULOCK, 0);
  return MPI_Finalize();
}"""


def test_ranks_can_fill_one_mapped_file_and_take_turns_by_a_lock(weir):
    weir("mpirun", "-n", "4", compiled(weir, SHARED_FILE)).ok()
    assert (weir.folder / "shared").read_bytes() == b"abcd\4"


@pytest.mark.parametrize("system", ["seastar/mpi --set mode=nic", "seastar/mpi --set mode=host", "modern/mpi"])
def test_ranks_share_out_the_cores_and_openmp_uses_them(weir, system):
    weir("mpicc", "-fopenmp", GUESTS / "cores.c", "-o", "cores").ok()
    node = "host" if system.startswith("modern") else "node"

    def ranks(cpus):
        settings = ["--set", f"{node}.cpus={cpus}", "--set", f"{node}.processes=2"]
        done = weir("mpirun", "-n", "4", "--system", *system.split(), *settings, "cores").ok()
        return sorted(line.split() for line in done.stdout.splitlines())

    total = str(sum(i * i % 7 for i in range(1200000)))
    many, few = ranks(6), ranks(2)
    assert [line[1:4] for line in many] == [["7", "5", total], ["38", "5", total]] * 2
    assert [line[1:4] for line in few] == [["1", "1", total], ["2", "1", total]] * 2
    assert 2.5 < float(few[0][4]) / float(many[0][4]) < 3.05


def test_a_deadlock_of_threads_shows_each(weir):
    source = """#include <pthread.h>
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    static void* latecomer(void* unused) { return (void*)(long)pthread_mutex_lock(&mutex); }
    int main(void) {
      pthread_t other;
      pthread_mutex_lock(&mutex), pthread_create(&other, 0, latecomer, 0);
      return pthread_join(other, 0) + 1;
    }"""
    stuck = weir("exec", compiled(weir, source))
    assert stuck.code == 4
    assert re.search(r"  rank 0 waits +main +a.c:7", stuck.stderr)
    assert re.search(r"thread 1 of rank 0 waits +latecomer +a.c:3", stuck.stderr)


def test_crashes_are_reported_at_their_lines_with_plain_names(weir, plain):
    uncaught, wild = weir("exec", plain("objects.cc"), "throw"), weir("exec", plain("fields.f90"), "store")
    assert uncaught.code == 128 + 6
    assert re.search(r"shapes::Ledger::total<int> +objects.cc:\d+", uncaught.stderr)
    assert wild.code == 3
    assert re.search(r"store page fault.* fields +fields.f90:37", wild.stderr)


@pytest.mark.parametrize(
    ("source", "name"), [("objects.cc", "shapes::Ledger::total<long>"), ("fields.f90", "relaxation::smooth")]
)
def test_a_profile_has_plain_names(weir, plain, source, name):
    weir("exec", "--profile", "--out", "out", plain(source)).ok()
    assert f";{name}" in (weir.folder / "out/profile.folded").read_text()


def test_a_rank_that_fails_after_mpi_finalize_lets_the_others_finish(weir):
    source = """#include <mpi.h>
    #include <stdio.h>
    #include <unistd.h>
    int main(void) {
      int rank;
      MPI_Init(0, 0), MPI_Comm_rank(MPI_COMM_WORLD, &rank), MPI_Finalize();
      if (rank == 0) sleep(1), puts("finished");
      return rank == 2 ? 7 : 0;
    }"""
    done = weir("mpirun", "-n", "3", compiled(weir, source))
    assert (done.code, done.stdout, "node2 returned 7" in done.stderr) == (1, "finished\n", True)


def test_a_listed_folder_is_among_the_things_that_a_result_depends_on(weir_program, tmp_path):
    weir = Weir(weir_program, tmp_path)
    source = '#include <glob.h>\nint main(void) { glob_t found; return glob("data/*", 0, 0, &found); }'
    weir.write("data/a", "")
    program = compiled(weir, source)

    def opened():
        return weir("exec", "--private-files", "--out", "out", program, out=tmp_path / "out").ok().result["opened"]

    before = opened()
    assert opened() == before
    os.rename(tmp_path / "data/a", tmp_path / "data/b")
    assert opened()["data/."] != before["data/."]


@pytest.mark.parametrize(("places", "expected"), [("cores", "4 2"), ("sockets", "1 0")])
def test_openmp_binds_threads_to_places(weir, places, expected):
    source = """#include <omp.h>
    #include <stdio.h>
    int main(void) {
    #pragma omp parallel num_threads(2) proc_bind(spread)
      if (omp_get_thread_num() == 1) printf("%d %d", omp_get_num_places(), omp_get_place_num());
    }"""
    done = weir("exec", "--set", "cpus=4", "--env", f"OMP_PLACES={places}", compiled(weir, source, "-fopenmp")).ok()
    assert (done.stdout, done.stderr) == (expected, "")


def test_a_program_of_the_wrappers_that_uses_no_mpi_has_a_large_memory(weir):
    source = "#include <stdlib.h>\nvoid* volatile block;\nint main(void) { return !(block = malloc(12UL << 30)); }"
    weir("exec", compiled(weir, source)).ok()


def test_a_users_environment_leaves_the_systems_settings_for_mpi(weir):
    source = '#include <stdlib.h>\nint main(void) { return !getenv("MINE") || !getenv("WEIR_MPI_COLLECTIVES"); }'
    weir("mpirun", "-n", "1", "--system", "modern/mpi", "--set", "host.env=MINE=1", compiled(weir, source)).ok()


def test_a_deadlock_names_a_rank_that_exited_without_mpi_finalize(weir):
    source = """#include <mpi.h>
    int main(void) {
      int rank;
      MPI_Init(0, 0), MPI_Comm_rank(MPI_COMM_WORLD, &rank);
      return rank ? 0 : MPI_Finalize();
    }"""
    stuck = weir("mpirun", "-n", "2", compiled(weir, source))
    assert (stuck.code, "rank 1 had exited" in stuck.stderr) == (4, True)
