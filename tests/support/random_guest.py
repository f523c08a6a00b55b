"""Machine code that uses devices, the simulator's services and the instruction set at random."""

import re
import struct
from pathlib import Path

from support.fuzzing import EDGES

ABI = "".join(path.read_text() for path in sorted(Path(__file__).parents[2].glob("firmware/abi/include/weir/abi/*.h")))
BASES = {name: int(value, 16) for name, value in re.findall(r"#define WEIR_(\w+)_BASE (0x\w+)", ABI)}

# These agree with tests/fuzz/guests.
MARK = b"WEIRFUZZ"
CODE_BYTES, DATA_BYTES = 0x1000, 0x1000
DATA, TOHOST = 0x8000_2000, 0x8000_3000

MESSAGE, MESSAGE_END, DISK_REQUEST, DISK_WRITE, INVOKE, STREAM, STREAM_ASK, STREAM_CREDIT, PACKET = range(1, 10)
T0, T1, A0, A1 = 5, 6, 10, 11
SEMIHOSTING_CALL = [0x01F01013, 0x00100073, 0x40705013]
SEMIHOSTING_OPERATIONS = [1, 1, 1, 2, 5, 6, 7, 8, 9, 10, 12, 13, 14, 14, 15, 15, 16, 18, 19, 21, 22, 48]
# Loads, stores, atomics, arithmetic, floating point and CSRs.
OPCODES = [0x03, 0x07, 0x0F, 0x13, 0x17, 0x1B, 0x23, 0x27, 0x2F, 0x33, 0x37, 0x3B, 0x43, 0x4F, 0x53, 0x73]


class RandomGuest:
    """Most of what it asks is nearly right, since the first request that is refused ends a run."""

    def __init__(self, rng, xlen, pages=(), file_names=()):
        self.rng, self.xlen, self.file_names = rng, xlen, file_names
        self.pages = [BASES[page] for page in pages]
        self.code, self.data = [], bytearray()
        self.share_of_mistakes = rng.choice([0.0005, 0.002, 0.01])

    def fill(self, template, moves):
        """The template's ELF file with a program of these moves, which are this class's methods."""
        while len(self.code) < CODE_BYTES // 4 - 32 and len(self.data) < DATA_BYTES - 1024:
            self.rng.choice(moves)(self)
        code = struct.pack(f"<{len(self.code)}I", *self.code)
        code += struct.pack("<I", 0x13) * (CODE_BYTES // 4 - len(self.code))
        at = template.index(MARK)
        return template[:at] + code + self.data + template[at + len(code) + len(self.data) :]

    # ---- Values

    def value(self):
        rng = self.rng
        near = rng.choice([*BASES.values(), DATA, DATA]) + rng.randrange(-8, 600)
        return rng.choice([rng.randrange(4), rng.randrange(600), rng.choice(EDGES), rng.getrandbits(32), near])

    def mostly(self, *likely):
        return self.rng.choice(likely) if self.rng.random() > self.share_of_mistakes else self.value()

    def place(self, layout, *fields):
        """Puts a struct, whose fields are cut to size, in the data. Gives its address."""
        cut = [field % 256 ** struct.calcsize(code) for code, field in zip(layout, fields, strict=True)]
        return self.place_bytes(struct.pack(f"<{layout}", *cut))

    def place_bytes(self, content):
        address = DATA + len(self.data)
        self.data += content + bytes(8 - len(content) % 8)
        return address

    def header(self, *routes):
        """Fields for the layout HHHBBIHBB. A route is a node and a kind of packet that it takes."""
        mostly, stream = self.mostly, BASES["STREAM"]
        node, kind = self.rng.choice(routes)
        addresses = {INVOKE: [0, stream + 8, stream + 700], PACKET: [0], DISK_WRITE: [0, 5000]}
        address = mostly(*addresses.get(kind, [stream, stream, stream + 8, stream + 512]))
        ends = [mostly(node), mostly(0, 1, 0xFFFF), mostly(0, 4, 8, 8)]
        return [
            *ends,
            mostly(kind),
            mostly(0, 0, 1),
            address,
            mostly(0),
            mostly(0, 1, 1, 1),
            mostly(0, 0, 1, 0x82, 0xFF),
        ]

    def store_header(self, address, fields):
        """The word with the length comes last, since it may be the one that sends."""
        at = self.place("HHHBBIHBB", *fields) - DATA
        for offset in (0, 8, 12, 4):
            self.store(address + offset, struct.unpack_from("<I", self.data, at + offset)[0])
        del self.data[at:]

    # ---- Instructions

    def load_constant(self, register, value):
        value %= 2**32
        self.code += [(value + 0x800) & 0xFFFFF000 | register << 7 | 0x37]
        self.code += [(value & 0xFFF) << 20 | register << 15 | register << 7 | 0x13]
        if self.xlen == 64:  # slli and srli
            self.code += [shift | register << 15 | register << 7 for shift in (0x02001013, 0x02005013)]

    def store(self, address, value, width=2):
        self.load_constant(T0, address)
        self.load_constant(T1, value)
        self.code.append(T1 << 20 | T0 << 15 | width << 12 | 0x23)

    # ---- Moves

    def instructions(self):
        rng = self.rng
        for _ in range(8):
            word = rng.getrandbits(32) & ~0x7F | rng.choice(OPCODES)
            plain = word & 0x03FFFFFF  # more often legal
            compressed = rng.getrandbits(32) & ~0x80028002
            self.code.append(rng.choice([word, plain, plain, compressed]))

    def jump(self):
        self.code.append(self.rng.getrandbits(32) & 0x01FFFE00 | self.rng.choice([0x63, 0x63, 0x63, 0x6F, 0x67]))

    def register_access(self):
        rng = self.rng
        address = rng.choice(self.pages) + 4 * rng.randrange(rng.choice([4, 24, 96]))
        if address - BASES["CLINT"] in range(0x1000):
            address += rng.choice([0, 0x4000, 0xBFF0])
        self.store(address + self.mostly(0), self.value(), self.mostly(2) % 4)
        # Or a load, or an atomic swap.
        self.code[-1] = rng.choice([self.code[-1], self.code[-1], 0x0002A303, 0x0862A32F])

    def service_call(self):
        name = self.place_bytes(self.rng.choice([b"a", b"b.txt", b"host0", b"\xff\n"]))
        fields = self.mostly(3, 5, 6, 7, 7, 8, 9), self.mostly(name), self.mostly(DATA), self.mostly(0, 1, 100)
        self.store(BASES["SERVICES"], self.place("IIIIQ", *fields, self.value()))

    def adapter_work(self):
        """A message, or an invocation, stream or disk request for the node that takes it."""
        mostly = self.mostly
        header = self.header((0, MESSAGE), (1, INVOKE), (1, STREAM), (2, DISK_REQUEST), (2, DISK_WRITE))
        request = [*self.header((0, MESSAGE)), mostly(1, 2, 3, 3, 4), mostly(0), self.value(), self.value(), 0, 0]
        payload = self.place("HHHBBIHBBIIQIII", *request)
        work = [*header, mostly(1, 1, 2), mostly(payload), mostly(64), 0, 0, 0]
        self.store(BASES["ADAPTER"], self.place("HHHBBIHBBIIIIII", *work))

    def handler_request(self):
        """What a handler may do in user mode, where any trap ends the run."""
        mostly, registers = self.mostly, BASES["HANDLER"]
        buffer = mostly(BASES["ARGS"], BASES["SEND"], BASES["SEND"] + 100)
        move = self.rng.randrange(4)
        if move == 0:
            self.store(mostly(BASES["SEND"], BASES["SCRATCHPAD"], BASES["TEAM"]) + mostly(0, 4, 60), self.value())
        elif move == 1:
            self.store(registers + mostly(0x30, 0x34), BASES["STREAM"] + mostly(0, 1, 8))
        else:
            self.store(registers + 0x50, buffer)
            routes = (0, MESSAGE), (0, MESSAGE_END), (1, INVOKE), (1, PACKET), (1, STREAM), (2, DISK_WRITE)
            self.store_header(registers + 0x40, self.header(*routes))

    def raw_packet(self):
        """A NIC's firmware may put anything on the wire."""
        routes = [(1, kind) for kind in (INVOKE, INVOKE, STREAM, STREAM_ASK, STREAM_ASK, STREAM_CREDIT, PACKET)]
        self.store_header(BASES["NIC"] + 0x70, self.header(*routes, (2, STREAM_CREDIT), (2, DISK_WRITE)))
        self.load_constant(T0, BASES["NIC"])
        self.load_constant(A0, self.mostly(*(BASES["STREAM"] + end for end in (0, 8, 512, 700))))
        # Puts a0 at the start of the packet memory, and sends from there.
        self.code += [0x0102A303, 0x00A32023, 0x0862A023]

    def scribble_on_boot_record(self):
        """The simulator reads what is near it, for its reports and for the launcher."""
        self.load_constant(T0, BASES["SERVICES"])
        self.load_constant(T1, self.value())
        offset = 4 * self.rng.randrange(self.rng.choice([32, 200]))
        load = 0x0082E283 if self.xlen == 64 else 0x0082A283
        self.code += [load, offset >> 5 << 25 | T1 << 20 | T0 << 15 | offset % 32 << 7 | 0x2023]

    def pieces(self):
        """A struct weir_seastar_dma."""
        mostly, fields = self.mostly, [self.mostly(0, 1, 1, 2, 4), self.mostly(0x8100_0000), self.mostly(0, 0, 3)]
        for _ in range(4):
            fields += [mostly(0x8100_1000, 0x8100_2003), mostly(0, 1, 48, 64, 65, 3000)]
        return fields

    def seastar_send(self):
        mostly = self.mostly
        fields = mostly(0, 1), mostly(0, 1, 1), mostly(0, 48, 64), self.value(), self.value()
        self.store(BASES["SEASTAR"] + 0x04, self.place("HBBII" + "I" * 11, *fields, *self.pieces()))

    def seastar_copy(self):
        copy = self.place("III", self.mostly(0x8100_0000), self.mostly(DATA + DATA_BYTES - 512), self.mostly(0, 1, 300))
        self.store(BASES["SEASTAR"] + self.rng.choice([0x14, 0x18]), copy)

    def seastar_receive(self):
        """Takes a header if one waits, and directs its stream if it has one."""
        header = self.place_bytes(bytes(80))
        command = self.place("I" * 14, 0, self.mostly(0, 1, 100), self.value(), *self.pieces())
        self.load_constant(T0, BASES["SEASTAR"])
        self.load_constant(A0, header)
        self.load_constant(A1, command)
        self.code += [
            *(0x0002A303, 0x00137313, 0x00030E63),  # lw t1, 0(t0); andi t1, t1, 1; beqz t1, end
            *(0x00A2A423, 0x00251303, 0x00034863),  # sw a0, 8(t0); lh t1, 2(a0); bltz t1, end
            *(0x0065A023, 0x00B2A623, 0x00000013),  # sw t1, 0(a1); sw a1, 12(t0); nop
        ]

    def scratch_access(self):
        self.store(BASES["SEASTAR_SCRATCH"] + self.rng.randrange(385 << 10), self.value(), self.rng.randrange(4))

    def cluster_command(self):
        """Nodes 0, 2 and 3 are the host, an interface and a controller."""
        mostly, operation = self.mostly, self.rng.randint(1, 5)
        device = mostly(2 if operation in (2, 3) else 3)
        lengths = {2: [14, 60, 1000], 3: [1514, 4000]}.get(operation, [0, 1, 512, 700, 70_000])
        places = [field for _ in range(3) for field in (mostly(0, 2, 3), mostly(0x8100_0000, 0x8100_1001))]
        signals = [field for _ in range(2) for field in (mostly(0, 2, 3), mostly(0, 1, 63), self.value())]
        fields = [mostly(operation), device, mostly(*lengths), *places, mostly(0, 1, 500), mostly(0, 1, 9000), *signals]
        self.store(BASES["CLUSTER"], self.place("HH" + "I" * 9 + "HHI" * 2, *fields))

    def cluster_queue(self):
        mostly = self.mostly
        queue = self.place("IIII", mostly(1, 63), mostly(0x8120_0000, 0x8130_0000), mostly(200), mostly(0, 1))
        self.store(BASES["CLUSTER"] + 0x08, queue)

    def semihosting_call(self):
        mostly, operation = self.mostly, self.mostly(*SEMIHOSTING_OPERATIONS)
        names = [self.rng.choice(self.file_names).encode() for _ in range(2)]
        first, second = ((mostly(self.place_bytes(name)), mostly(len(name))) for name in names)
        fields = {
            1: [first[0], self.rng.randrange(13), first[1]],
            13: [DATA + DATA_BYTES - 512, self.value(), mostly(0, 200)],
            14: first,
            15: [*first, *second],
            21: [DATA + DATA_BYTES - 512, mostly(0, 200)],
            22: [DATA + DATA_BYTES - 512],
        }.get(operation, [self.rng.randrange(8), mostly(DATA + DATA_BYTES - 512), mostly(0, 1, 200)])
        self.load_constant(A0, operation)
        self.load_constant(A1, mostly(self.place(("Q" if self.xlen == 64 else "I") * len(fields), *fields)))
        self.code += SEMIHOSTING_CALL

    def htif_command(self):
        mostly = self.mostly
        block = self.place("QQQQ", mostly(63, 64, 57), self.rng.randrange(5), mostly(DATA), mostly(0, 3))
        low, high = self.rng.choice([(block, 0), (self.value(), 0x01010000), (0, 0x01000000)])
        self.store(TOHOST, mostly(low))
        self.store(TOHOST + 4, mostly(high))
