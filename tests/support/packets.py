"""Small systems of sources, sinks and a test's own handlers."""

import json

from support.user_project import compile_as

HANDLER_PRELUDE = """#include <stdio.h>
#include <string.h>
#include <weir/handler.h>
WEIR_PACKET_HANDLER(pass, uint8_t* message, uint32_t length) { weir_forward(message, length); }
"""
HOST_PRELUDE = "#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n#include <weir/host.h>\n"


def source(to="sink0", **more):
    return {"model": "traffic_source", "to": to, "save_messages": "got.txt", **more}


def sink(**more):
    return {"model": "traffic_sink", "save_messages": "got.txt", **more}


def switch(*rules, **more):
    return {"model": "active_switch", "handlers": ["handler.elf"], "rules": list(rules), **more}


def host(**more):
    return {"model": "host", "program": "host.elf", **more}


def nic_host(*rules, program="host.elf", **more):
    return {"model": "nic_host", "program": program, "nic": {"handlers": ["handler.elf"], "rules": list(rules), **more}}


def numbered(count, size=4):
    return ["hex:" + number.to_bytes(size, "little").hex() for number in range(count)]


def system(weir, nodes, links=None, handler=None, program=None, **sections):
    """Without `links`, every other node hangs on switch0, in order."""
    if handler is not None:
        compile_as(weir, "handler", "handler", HANDLER_PRELUDE + handler)
    if program is not None:
        compile_as(weir, "host", "host", HOST_PRELUDE + program)
    if links is None and "topology" not in sections:
        links = [[name, "switch0"] for name in nodes if name != "switch0"]
    return weir.write("system.yaml", json.dumps({"nodes": nodes, "links": links or [], **sections}))


def arrivals(run):
    """Each message that a source or sink got: its time in ns, its sender, its receiver, its queue and its bytes."""
    rows = [line.split() for line in (run.out / "got.txt").read_text().splitlines() if not line.startswith("#")]
    return [(int(time), sender, to, int(queue), bytes.fromhex(data[4:])) for time, sender, to, queue, data in rows]


def received(run, node="sink0"):
    return [data for _, _, to, _, data in arrivals(run) if to == node]


def numbers(run, node="sink0"):
    return [int.from_bytes(data[:4], "little") for data in received(run, node)]
