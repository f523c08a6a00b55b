"""Handlers on CPUs that have floating point."""

import pytest

# The sums are exact, and live in registers while other invocations have the CPU.
HANDLER = """
#include <weir/handler.h>
static atomic_uint started;
WEIR_HANDLER(add_up, const void* message) {
  (void)message;
  const uint32_t step = ++started;
  volatile uint32_t count = 3000;
  REAL sum = 0;
  for (uint32_t i = 0; i < count; i++) sum += (REAL)step;
  weir_metric("right", sum == (REAL)(step * count));
}
"""


@pytest.mark.parametrize(("isa", "real"), [("rv32imafc", "float"), ("rv32imafdc", "double"), ("rv64gc", "double")])
def test_an_invocation_keeps_its_registers_when_it_is_put_aside(weir, isa, real):
    weir.write("handler.c", HANDLER)
    weir("cc", "--target", "handler", f"-march={isa}", f"-DREAL={real}", "handler.c", "-o", "handler.elf").ok()
    settings = {"switch0.cpu.isa": f"{isa}_zawrs", "switch0.slice": "2 us", "source0.message_count": 6}
    run = weir.run("weir:systems/parts/bench.yaml", settings, image="handler.elf", handler="add_up").ok()
    assert run.total(".resumptions") > 20
    assert run.metrics["right"] == 6
