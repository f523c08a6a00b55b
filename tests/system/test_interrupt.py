"""Ctrl-C ends a run, whatever the guest is doing."""

import signal
import subprocess
import time

import pytest


@pytest.mark.parametrize(
    "loop", ["", "(void)*(volatile unsigned*)0x200bff8", "__atomic_fetch_add(&word, 1, __ATOMIC_SEQ_CST)"]
)
def test_an_endless_loop_can_be_interrupted(weir, loop):
    main = f'int main(void) {{ fclose(fopen("started", "w")); for (;;) {loop}; }}'
    weir("cc", "--target", "bare64", weir.write("loop.c", f"#include <stdio.h>\nint word;\n{main}"), "-o", "loop").ok()
    process = subprocess.Popen([weir.program, "exec", "loop"], cwd=weir.folder)
    try:
        while not (weir.folder / "started").exists() and process.poll() is None:
            time.sleep(0.01)
        time.sleep(0.05)  # lets it reach the loop
        process.send_signal(signal.SIGINT)
        assert process.wait(timeout=60) == 130
    finally:
        process.kill()
