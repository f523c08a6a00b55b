"""Runs weir with --gdb, and connects gdb-multiarch or a bare socket to it."""

import re
import shlex
import socket
import subprocess

from support.simulator import Run

PATIENCE = 120


class Debugged:
    """A run that waits for its debugger. Leaving the `with` block ends it."""

    def __init__(self, weir, command, *args, port=0):
        self.folder = weir.folder
        weir.runs += 1
        self.out = weir.folder / f"out{weir.runs}"
        self.process = subprocess.Popen(
            [weir.program, command, "--gdb", str(port), "--out", self.out, *args],
            cwd=weir.folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        self.greeting = self.process.stderr.readline()
        found = re.search(r"127\.0\.0\.1:(\d+)", self.greeting)
        assert found, self.greeting
        self.port = int(found[1])
        self.command = self.process.stderr.readline().strip()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.communicate()

    def gdb(self, *lines, command=None):
        """The output of the printed command, as a shell reads it, with those lines after it."""
        script = shlex.join(word for line in lines for word in ("-ex", line))
        return subprocess.run(
            f"exec {command or self.command} -nx -batch {script}",
            shell=True,
            cwd=self.folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=PATIENCE,
        ).stdout

    def finish(self):
        stdout, stderr = self.process.communicate(timeout=PATIENCE)
        return Run(self.process.returncode, stdout, stderr, self.out)

    def connect(self):
        return Client(self.port)


class Client:
    """Speaks the remote protocol, or fails to."""

    def __init__(self, port):
        self.socket = socket.create_connection(("127.0.0.1", port), timeout=PATIENCE)

    def send(self, packet):
        self.socket.sendall(f"${packet}#{sum(packet.encode()) % 256:02x}".encode())

    def byte(self):
        byte = self.socket.recv(1)
        assert byte, "the connection has closed"
        return byte.decode()

    def reply(self):
        text = ""
        while not re.search(r"#..$", text):
            text += self.byte()
        return text[text.index("$") + 1 : -3]

    def ask(self, packet):
        self.send(packet)
        return self.reply()


def printed(output):
    """The values of GDB's `print` commands, in order."""
    return re.findall(r"^\$\d+ = (.*)$", output, re.MULTILINE)
