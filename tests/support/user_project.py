"""Compiles a test's own sources as a user would, and names their lines by the comments that end them."""

from support.simulator import Weir

SYSTEM = """
nodes:
  host0: {model: host, program: host.elf}
  switch0: {model: active_switch, handlers: [handler.elf]}
links:
  - [host0, switch0]
"""

# Starts the handler that each argument names, and then waits for their replies. "name+" has its stream filled.
HOST = """
#include <string.h>
#include <weir/host.h>
static char data[1024];
int main(int argc, char** argv) {
  struct weir_call calls[4] = {0};
  for (int i = 1; i < argc; i++) {
    char* plus = strchr(argv[i], '+');
    if (plus) *plus = 0;
    if (!weir_find_handler(&calls[i].handler, weir_node_named("switch0"), argv[i]))
      weir_fail("no such handler");  // fail
    calls[i].stream_length = sizeof data;
    weir_invoke(&calls[i], NULL, 0);
    if (plus) weir_stream_write(&calls[i], 0, data, sizeof data);
  }
  for (int i = 1; i < argc; i++)
    weir_receive(WEIR_ANY_NODE, 0, data, sizeof data);  // receive
}
"""


def line_of(source, mark):
    (number,) = [n for n, line in enumerate(source.splitlines(), 1) if line.endswith(f"// {mark}")]
    return number


def compile_as(weir: Weir, target, name, source, *flags):
    weir("cc", "--target", target, weir.write(f"{name}.c", source).name, *flags, "-o", f"{name}.elf").ok()
    return weir.folder / f"{name}.elf"


def build_system(weir: Weir, handler):
    compile_as(weir, "host", "host", HOST)
    compile_as(weir, "handler", "handler", handler)
    return weir.write("system.yaml", SYSTEM)
