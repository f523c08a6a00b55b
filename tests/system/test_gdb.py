"""--gdb, with gdb-multiarch."""

import re
import shlex
import signal
import socket
from pathlib import Path

import pytest
from support.debugger import Debugged, printed
from support.simulator import Weir

HANDLER_SOURCE = Path(__file__).parent / "guests" / "trials_handler.c"
TEXT = "".join(f"{number:09}\n" for number in range(210))  # a little more than a handler may hold

BARE = r"""
#include <stdio.h>
volatile int total;
volatile double ratio;
__attribute__((noinline)) int add(int amount) { return total += amount; }
__attribute__((noinline)) void scale(double factor) { ratio = factor * total; }
__attribute__((noinline)) void nap(void) {
  *(volatile unsigned long long*)0x2004000 = 10000;  // mtimecmp: 1 ms
  __asm__ volatile("csrs mie, %0\n .globl dozing\n dozing: wfi\n .globl awake\n awake: nop" : : "r"(128));
}
int main(int argc, char** argv) {
  for (int i = 1; i <= 4; i++) add(i);
  scale(0.5);
  if (argv[argc - 1][0] == 'n') nap();
  if (argv[argc - 1][0] == 'f') __asm__ volatile("wfi\n .globl forever\n forever: j forever\n .globl away\n away:");
  printf("%d %.1f\n", total, ratio);
  return total;
}
"""

INTERRUPT_UNTIL_ASLEEP = """
import os, signal, threading
def press_soon(event):
    threading.Timer(0.05, os.kill, (os.getpid(), signal.SIGINT)).start()
gdb.events.cont.connect(press_soon)
while "waits" not in gdb.execute("info threads", to_string=True):
    gdb.execute("continue")
gdb.events.cont.disconnect(press_soon)
"""


@pytest.fixture(scope="module")
def bare(weir_program, tmp_path_factory):
    """BARE for each word size, in a folder whose name needs quoting."""
    weir = Weir(weir_program, tmp_path_factory.mktemp("Zoë's programs"))
    weir.write("bare.c", BARE)
    for bits in (32, 64):
        weir("cc", f"--target=bare{bits}", "bare.c", "-o", f"bare{bits}.elf").ok()
    return {bits: weir.folder / f"bare{bits}.elf" for bits in (32, 64)}


@pytest.fixture
def trial(weir, trials):
    """The arguments that run a trial on TEXT."""
    text = weir.write("text", TEXT)
    return lambda args, *more: (trials, "--set", f"host0.args={args}", "--set", f"input={text}", *more)


def line_of(text):
    return next(number for number, line in enumerate(HANDLER_SOURCE.read_text().splitlines(), 1) if text in line)


def assert_undisturbed(weir, run, command, *args):
    plain = weir(command, "--out", "plain", *args)
    assert (run.code, run.stdout) == (plain.code, plain.stdout), run.stderr
    assert (run.out / "result.json").read_bytes() == (weir.folder / "plain" / "result.json").read_bytes()


# ---- One bare core


@pytest.mark.parametrize("bits", [32, 64])
def test_stops_change_nothing(weir, bare, bits):
    args = ("--timing", "embedded" if bits == 32 else "host", bare[bits], "nap")
    with Debugged(weir, "exec", *args) as run:
        output = run.gdb(
            *("p $pc == _start", "p sizeof($a0)", "p $minstret", "stepi 3", "p $minstret", "p $priv"),
            *("break add", "continue", "continue", "p amount", "finish", "delete"),
            *("watch total", "continue", "delete", "rwatch total", "continue", "delete"),
            *("hbreak *dozing", "continue", "stepi", "p $pc == awake", "stepi", "monitor time", "continue"),
        )
        assert printed(output) == ["1", str(bits // 8), "0", "3", "3", "2", "1"], output
        assert re.search(r"Value returned is \$\d+ = 3", output)
        assert "Old value = 3\nNew value = 6" in output
        assert "Value = 6" in output
        assert re.search(r"host0.cpu0: 1000\d\d\d\.\d+ ns", output)
        assert "exited with code 012" in output
        assert_undisturbed(weir, run.finish(), "exec", *args)


@pytest.mark.parametrize("bits", [32, 64])
def test_written_registers_memory_and_code_take_effect(weir, bare, bits):
    with Debugged(weir, "exec", bare[bits], "plain") as run:
        output = run.gdb(
            *("break *add", "continue", "set $a0 = 20", "continue", "set var total = total + 10", "p add(100)"),
            *("continue", "delete", "set $mscratch = 77", "stepi", "maint flush register-cache", "p $mscratch"),
            # The fourth call finds `ret` where it has run other code.
            *("finish", "set {short} add = 0x8082", "continue"),
        )
        assert "77" in printed(output), output
        assert run.finish().stdout == "132 66.0\n", output


def test_float_registers_and_calls(weir, bare):
    with Debugged(weir, "exec", bare[64], "plain") as run:
        output = run.gdb("tbreak *scale", "continue", "p $fa0.double", "set $fa0.double = 4", "p add(5)", "continue")
        assert printed(output) == ["0.5", "15"], output
        assert run.finish().stdout == "15 60.0\n"


@pytest.mark.parametrize("bits", [32, 64])
def test_a_moved_pc_skips_code(weir, bare, bits):
    with Debugged(weir, "exec", bare[bits], "plain") as run:
        run.gdb("tbreak *add", "continue", "set $pc = $ra", "continue")
        assert run.finish().stdout == "9 4.5\n"


def test_a_core_that_sleeps_for_good_stops_as_a_deadlock(weir, bare):
    with Debugged(weir, "exec", bare[32], "forever") as run:
        output = run.gdb("continue", "p $pc == forever", "info threads", "continue")
        assert re.search(r"deadlock at .*waits for an interrupt.*SIGSTOP", output, re.DOTALL), output
        assert printed(output) == ["1"]
        assert_undisturbed(weir, run.finish(), "exec", bare[32], "forever")


# ---- Handlers


def test_a_handler_is_debugged_from_before_it_is_loaded(weir, trial):
    args = trial("call,checksum")
    with Debugged(weir, "run", *args) as run:
        assert "switch0.cpu0 (RV32, trials_handler.elf)" in run.greeting
        output = run.gdb(
            *("break checksum", "continue", "p $priv", "p *(char*)0x10000000", "delete"),
            *("awatch *(char*)0x10000208", "continue", "p *(char(*)[9])0x10000208", "monitor buffers", "delete"),
            *("monitor cores", "monitor bufers", "p *(char*)0x10000000"),
            *("finish", "next", "next", "bt", "continue"),
        )
        assert f"trials_handler.c:{line_of('WEIR_HANDLER(checksum') + 1}" in output, output
        assert printed(output) == ["0", '"000000052"'], output
        # First it has not arrived, and later it has been released.
        assert output.count("Cannot access memory at address 0x10000000") == 2
        assert "0x10000200  stream from 512: 512 bytes" in output
        assert re.search(r"host0.cpu0 +RV64 .* waits for an interrupt", output)
        assert "did you mean 'buffers'?" in output
        assert re.search(r"#\d .*checksum \(\) at", output), output
        assert "exited normally" in output
        assert_undisturbed(weir, run.finish(), "run", *args)


def test_a_data_buffer_can_be_written(weir, trial, trials):
    with Debugged(weir, "run", *trial("call,checksum")) as run:
        run.gdb("rwatch *(char*)0x10000208", "continue", "delete", "set {char} 0x10000212 = 'x'", "continue")
        changed = weir.write("changed", TEXT[:0x212] + "x" + TEXT[0x213:])
        expected = weir.run(trials, {"host0.args": "call,checksum"}, input=changed).metrics["reply"]
        assert run.finish().ok().metrics["reply"] == expected


@pytest.mark.parametrize("before", [[], ["break spin", "continue"]])
def test_kill_ends_the_run(weir, trial, before):
    with Debugged(weir, "run", *trial("call,spin")) as run:
        run.gdb(*before, "kill")
        finished = run.finish()
        assert (finished.code, finished.result["status"]) == (130, "interrupted")


def test_a_step_passes_over_a_load_that_blocks_while_other_handlers_run(weir, trial):
    args = trial("streams,3")
    with Debugged(weir, "run", *args) as run:
        script = weir.write(
            "steps.gdb",
            "set $stack = $sp\nset $steps = 0\nwhile $steps < 60 && $priv == 0 && $sp >= $stack - 64 && $sp <= $stack\n"
            "stepi\nset $steps = $steps + 1\nend\n",
        )
        output = run.gdb("tbreak checksum", "continue", "monitor time", f"source {script}", "p $steps", "monitor time")
        assert printed(output) == ["60"], output
        before, after = (float(time) for time in re.findall(r"cpu0: ([\d.]+) ns", output))
        assert after - before > 10_000  # The disks took that long.
        assert_undisturbed(weir, run.finish(), "run", *args)


def test_no_core_misses_a_breakpoint_or_reports_it_twice(weir, trial):
    args = trial("streams,3", "--set", "switch0.cpus=3")
    weir.write("text", TEXT[:1200])
    with Debugged(weir, "run", *args) as run:
        # Each of the three CPUs blocks on this load.
        script = weir.write("find.gdb", "while (*(short*)$pc & 0x707f) != 0x4003\nstepi\nend\n")
        output = run.gdb("info threads", "tbreak checksum", "continue", f"source {script}", "p/x $pc", "kill")
        assert all(f'"switch0.cpu{cpu}"' in output for cpu in range(3)), output
    with Debugged(weir, "run", *args) as run:
        output = run.gdb(f"break *{printed(output)[0]}", "ignore 1 99999", "continue", "info breakpoints")
        assert f"already hit {1200 + 1103 + 1006} times" in output, output
        assert_undisturbed(weir, run.finish(), "run", *args)


def test_both_word_sizes_in_one_session(weir, trial):
    args = trial("greet,world")
    with Debugged(weir, "run", *args, "--gdb-core", "*") as run:
        output = run.gdb(
            *("break main", "break greet", "continue", "p sizeof($a0)", "p argv[2]", "continue", "continue"),
            *("p sizeof($a0)", "p name", "info threads", "continue"),
        )
        assert [value.split()[-1] for value in printed(output)] == ["8", '"world"', "4", '"world"'], output
        assert '"host0.cpu0"' in output
        assert "exited normally" in output and "Remote co" not in output, output
        assert_undisturbed(weir, run.finish(), "run", *args)


@pytest.mark.parametrize(
    ("lines", "exits", "code"),
    [(("continue", "inferior 2", "continue"), 2, 0), (("kill", "inferior 2", "kill"), 0, 130)],
)
def test_several_inferiors_end_without_an_error(weir, trial, lines, exits, code):
    with Debugged(weir, "run", *trial("greet,world"), "--gdb-core", "host0.cpu0", "--gdb-core", "switch0.*") as run:
        output = run.gdb(*lines, "info inferiors")
        assert output.count("exited normally") == exits and "Remote co" not in output, output
        assert run.finish().code == code


@pytest.mark.parametrize("port", ["99999", "-1", ":3333"])
def test_a_bad_port_is_explained(weir, bare, port):
    run = weir("exec", f"--gdb={port}", bare[32])
    assert run.code == 2 and "from 1 to 65535" in run.stderr


def test_a_handlers_function_can_be_called(weir):
    weir.write(
        "twice.c",
        "#include <weir/handler.h>\n__attribute__((noipa)) int twice(int x) { return 2 * x; }\n"
        "WEIR_PACKET_HANDLER(pass, char* m, uint32_t n) { m[0] = twice(m[0]); weir_forward(m, n); }",
    )
    weir("cc", "--target", "handler", "twice.c", "-o", "twice.elf").ok()
    sets = ("image=twice.elf", "handler=pass", "source0.message_count=4")
    with Debugged(weir, "run", "parts/bench", *(f"--set={each}" for each in sets)) as run:
        output = run.gdb("tbreak pass", "continue", "p twice(4)", "p twice(twice(5))", "continue")
        assert printed(output) == ["8", "20"], output
        assert run.finish().ok().metrics["received_messages"] == 4


def test_a_breakpoint_comes_before_the_fault_of_its_fetch(weir, bare):
    with Debugged(weir, "exec", bare[32], "plain") as run:
        output = run.gdb("break *16", "p $mcause", "jump *16", "p $mcause", "continue")
        assert "Breakpoint 1, 0x00000010" in output and printed(output) == ["0", "0"], output
        assert "SIGSEGV" in output, output


@pytest.mark.parametrize(
    ("args", "core", "signal_name", "message", "function"),
    [
        ("call,use_released", "switch0.cpu0", "SIGSEGV", "released", "use_released"),
        ("call,store_at,16", "switch0.cpu0", "SIGSEGV", "store access fault", "store_at"),
        ("call,give_up", "switch0.cpu0", "SIGABRT", "gave up", "give_up"),
        ("call,hoard", "switch0.cpu0", "SIGSTOP", "weir_release() missing", "hoard"),
        ("crash", "host0.cpu0", "SIGABRT", "breakpoint", "crash"),
    ],
)
def test_a_run_that_goes_wrong_stops_where_it_did(weir, trial, args, core, signal_name, message, function):
    with Debugged(weir, "run", *trial(args), "--gdb-core", core) as run:
        output = run.gdb("continue", "bt", "continue")
        said, _, shown = output.partition(f"received signal {signal_name}")
        assert message in said, output
        assert re.search(rf"^#\d .*\b{function} \(", shown, re.MULTILINE), output
        assert "exited with code" in shown
        assert_undisturbed(weir, run.finish(), "run", *trial(args))


def test_ctrl_c_stops_a_sleeping_core_and_a_moved_pc_wakes_it(weir, trial):
    with Debugged(weir, "run", *trial("call,spin"), "--gdb-core", "host0.cpu0") as run:
        script = weir.write("interrupt.py", INTERRUPT_UNTIL_ASLEEP)
        output = run.gdb(f"source {script}", "info threads", "x/i $pc - 4", "set $a0 = 42", "jump *_exit")
        assert "SIGINT" in output
        assert "waits for an interrupt" in output
        assert "wfi" in output
        assert "returned 42" in run.finish().stderr, output


def test_a_plain_gdb_finds_a_handler_and_is_told_of_a_wrong_file(weir, trial, guests):
    def plain(run, image, *lines):
        return run.gdb(f"target remote :{run.port}", *lines, command=shlex.join(["gdb-multiarch", str(guests / image)]))

    with Debugged(weir, "run", *trial("greet,you")) as run:
        plain(run, "trials_host.elf")
        assert '"you"' in plain(run, "trials_handler.elf", "break greet", "continue", "p name")
        assert "Is its file for RV32?" in run.finish().ok().stderr
    with Debugged(weir, "run", *trial("greet,you")) as run:
        assert "its symbols are wrong" in plain(run, "second_handler.elf", "continue")


def test_the_manuals_session(weir):
    page = (Path(__file__).parents[2] / "docs" / "debugging.md").read_text()
    with Debugged(weir, "run", "active_switch/grep") as run:
        output = run.gdb(*re.findall(r"^\(gdb\) (.*?)(?: +#.*)?$", page, re.MULTILINE))
        assert not re.search("No symbol|not defined|Cannot|Undefined|There is no", output), output
        assert "exited normally" in output
        assert run.finish().ok().metrics["matches"] == 16


# ---- Connections


def test_malformed_packets_are_refused_and_a_dropped_connection_lets_the_run_finish(weir, bare):
    with Debugged(weir, "exec", bare[32], "plain") as run:
        run.connect().socket.close()  # Something that only looks whether the port is open.
        client = run.connect()
        client.socket.sendall(b"$?#00")
        assert client.byte() == "-"
        client.socket.sendall(b"\xff\0junk$" + b"x" * 100_000 + b"$cut short")
        assert client.ask("?").startswith("T05")
        malformed = ["m", "mzz,4", "m0,4", "M80000000,4:00", "p1042", "pffffffffffffffffff", "P1=0", "G00", "Z0", "Hg9"]
        for packet in [*malformed, "vCont;x", "vCont;c:9", "qRcmd,7", "vAttach;0", "qXfer:threads:read::ffff,1"]:
            assert client.ask(packet) == "E01", packet
        assert client.ask("") == client.ask("qUnknown") == ""
        assert len(client.ask("m80000000,ffffffffffff")) == 0x4000
        assert client.ask("Z2,80000000,10000000") == "OK"
        assert "watch" in client.ask("c")
        client.socket.close()
        assert_undisturbed(weir, run.finish(), "exec", bare[32], "plain")


def test_it_listens_on_loopback_alone_and_ends_on_ctrl_c(weir, bare):
    with Debugged(weir, "exec", bare[32], "forever") as run:
        listeners = [line.split()[1] for line in Path("/proc/net/tcp").read_text().splitlines() if " 0A " in line]
        assert [address for address in listeners if address.endswith(f":{run.port:04X}")] == [
            f"0100007F:{run.port:04X}"
        ]
        run.process.send_signal(signal.SIGINT)
        assert run.finish().code == 130


def test_a_port_in_use_and_a_glob_that_matches_nothing_are_errors(weir, bare):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        run = weir("exec", "--gdb", str(taken.getsockname()[1]), bare[32])
    assert (run.code, "Address already in use" in run.stderr) == (2, True)
    run = weir("exec", "--gdb", "0", "--gdb-core", "switch*", bare[32])
    assert (run.code, "switch*" in run.stderr) == (2, True)


def test_a_debugger_can_end_a_spin(weir):
    source = "volatile int go; int main(void) { while (!go) continue; return 0; }"
    weir("cc", "--target=bare64", weir.write("spin.c", source), "-o", "spin.elf").ok()
    script = weir.write("interrupt.py", INTERRUPT_UNTIL_ASLEEP.replace('"waits" not in', '"main" not in'))
    with Debugged(weir, "exec", "spin.elf") as session:
        session.gdb(f"source {script}", "set var go = 1", "continue")
        assert session.finish().code == 0


# ---- Ranks

RANKS = """#include <mpi.h>
#include <unistd.h>
#include <vector>
int rank;
thread_local int before = 1, own = 7;
namespace grid {
__attribute__((noipa)) int relax(const std::vector<int>& cells, int weight) { return cells[0] * weight; }
}
int main() {
  MPI_Init(nullptr, nullptr);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const int result = grid::relax({rank + 100}, (own = 2 * rank * before));
  if (getppid() == 1) MPI_Finalize();
  return result != (rank + 100) * 2 * rank;
}
"""


@pytest.mark.parametrize("system", ["seastar/mpi --set node.processes=2", "modern/mpi --set host.processes=2"])
def test_each_rank_shows_its_own_variables(weir, system):
    weir("mpicxx", weir.write("ranks.cc", RANKS), "-o", "ranks").ok()
    args = ("-n", "4", "--system", *system.split(), "ranks")
    with Debugged(weir, "mpirun", "--gdb-core", "node1.cpu0" if "node" in system else "host1.cpu0", *args) as run:
        output = run.gdb(
            *("break grid::relax if rank == 3", "continue", "p rank", "p own", "p weight", "p *cells._M_impl._M_start"),
            *(
                "delete",
                "break *serve_linux_call if $a0 == 173 && rank == 3",
                "continue",
                "backtrace",
                "delete",
                "continue",
            ),
        )
        assert printed(output) == ["3", "6", "6", "103"], output
        assert re.search(r"(?s)serve_linux_call .*in main \(\) at \S*ranks.cc:13", output), output
        assert_undisturbed(weir, run.finish(), "mpirun", *args)


def test_fortran_is_debugged_by_its_own_names(weir):
    weir("mpifort", "-O0", Path(__file__).with_name("guests") / "linux/fields.f90", "-o", "fields").ok()
    with Debugged(weir, "exec", "fields") as run:
        output = run.gdb("break relaxation::smooth", "continue", "p field(1:2)", "up", "p step")
        assert printed(output) == ["(100, 0)", "1"], output
