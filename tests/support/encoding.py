"""The kernel's structures as bytes, after perf_event_open(2): attributes and the fields of a sample."""

import struct
from dataclasses import dataclass
from enum import IntEnum, IntFlag

Field = IntFlag(
    "Field",
    "IP TID TIME ADDR READ CALLCHAIN ID CPU PERIOD STREAM_ID RAW BRANCH_STACK REGS_USER STACK_USER WEIGHT "
    "DATA_SRC IDENTIFIER TRANSACTION REGS_INTR PHYS_ADDR AUX CGROUP DATA_PAGE_SIZE CODE_PAGE_SIZE "
    "WEIGHT_STRUCT",
)
Read = IntFlag("Read", "TIME_ENABLED TIME_RUNNING ID GROUP LOST")
Mode = IntEnum("Mode", "KERNEL USER HYPERVISOR GUEST_KERNEL GUEST_USER")

BRANCH_ANY, BRANCH_HARDWARE_INDEX, BRANCH_COUNTERS = 1 << 3, 1 << 17, 1 << 19

# perf's numbers for the x86-64 registers that `--call-graph dwarf` records.
X86_REGISTERS = {
    **{name: number for number, name in enumerate("ax bx cx dx si di bp sp ip flags cs ss".split())},
    **{f"r{number}": number + 8 for number in range(8, 16)},
}

EVENT_CODES = {
    "cycles": (0, 0),
    "instructions": (0, 1),
    "cache-references": (0, 2),
    "cache-misses": (0, 3),
    "branches": (0, 4),
    "branch-misses": (0, 5),
    "cpu-clock": (1, 0),
    "task-clock": (1, 1),
    "page-faults": (1, 2),
    "context-switches": (1, 3),
    "minor-faults": (1, 5),
    "dummy": (1, 9),
}


class Packer:
    """Packs values as a machine of the given byte order ("little" or "big") would."""

    def __init__(self, order):
        self.order = order

    def __call__(self, layout, *values):
        return struct.pack(("<" if self.order == "little" else ">") + layout, *values)

    def words(self, values):
        return self(f"{len(values)}Q", *values)

    def bit_fields(self, *fields):
        """One word of (offset, width, value) fields. Big-endian compilers start at the top bit."""
        little = self.order == "little"
        return self(
            "Q", sum(int(value) << (at if little else 64 - at - width) for at, width, value in fields)
        )

    def record(self, kind, misc, body):
        return self("IHH", kind, misc, 8 + len(body)) + body

    def string(self, text):
        """As the header's features hold one: with its length first."""
        data = padded(text, 64)
        return self("I", len(data)) + data


def padded(text, alignment=8):
    data = (text if isinstance(text, bytes) else text.encode()) + b"\0"
    return data + bytes(-len(data) % alignment)


@dataclass(frozen=True)
class Branch:
    source: int
    target: int
    cycles: int = 0
    mispredicted: bool = False
    kind: int = 0
    in_transaction: bool = False
    aborts: bool = False

    def encode(self, pack):
        flags = (0, 1, self.mispredicted), (1, 1, not self.mispredicted), (4, 16, self.cycles)
        flags += (2, 1, self.in_transaction), (3, 1, self.aborts)
        return pack("QQ", self.source, self.target) + pack.bit_fields(*flags, (20, 4, self.kind))


@dataclass(eq=False)
class Event:
    """One attribute. `fields` grows to hold whatever this event's samples are given."""

    name: str = "cpu-clock"
    fields: Field = Field.IP | Field.TID | Field.TIME | Field.PERIOD
    period: int = 1  # of a sample without Field.PERIOD, and the default of the others
    frequency: int = 0
    code: tuple = None  # (type, config); known from the name, or else a raw event
    ids: list = None  # one for each CPU or thread that it was opened on
    read_format: Read = Read.ID
    branch_type: int = BRANCH_ANY
    registers: tuple = tuple(X86_REGISTERS.values())
    stack_size: int = 8192
    inherit: bool = False
    exclude_kernel: bool = False
    exclude_user_callchain: bool = None  # by default, when there are stack dumps
    precise: int = 0
    sample_id_all: bool = True
    clock: int = None  # as given to `perf record -k`

    def encode(self, pack, size):
        def when(field, value):
            return value if self.fields & field else 0

        kind, config = self.code or EVENT_CODES.get(self.name.split(":")[0], (4, 0x1234))
        dumps = bool(self.fields & Field.STACK_USER)
        mask = sum(1 << number for number in self.registers)
        flags = pack.bit_fields(
            (1, 1, self.inherit),
            (5, 1, self.exclude_kernel),
            (8, 2, 3),  # mmap, comm
            (10, 1, self.frequency > 0),
            (15, 2, self.precise),
            (18, 1, self.sample_id_all),
            (20, 1, True),  # exclude_guest
            (22, 1, dumps if self.exclude_user_callchain is None else self.exclude_user_callchain),
            (25, 1, self.clock is not None),
        )
        whole = (
            pack("IIQQ", kind, size, config, self.frequency or self.period)
            + pack("QQ", self.fields, self.read_format)
            + flags
            + bytes(24)
            + pack("QQ", when(Field.BRANCH_STACK, self.branch_type), when(Field.REGS_USER, mask))
            + pack(
                "IiQ", when(Field.STACK_USER, self.stack_size), self.clock or 0, when(Field.REGS_INTR, mask)
            )
        )
        return whole.ljust(size, b"\0")[:size]


def _word(pack, _event, value):
    return pack("Q", value or 0)


def _read(pack, event, counters):
    """`counters` is a list of (id, value)."""
    form, counters = event.read_format, counters or [(event.ids[0], 0)]
    times = [1000] * (bool(form & Read.TIME_ENABLED) + bool(form & Read.TIME_RUNNING))
    entries = [
        [value] + [key] * bool(form & Read.ID) + [0] * bool(form & Read.LOST) for key, value in counters
    ]
    if form & Read.GROUP:
        return pack.words([len(entries), *times, *(word for entry in entries for word in entry)])
    return pack.words([entries[0][0], *times, *entries[0][1:]])


def _callchain(pack, _event, chain):
    return pack.words([len(chain or ()), *(chain or ())])


def _raw(pack, _event, data):
    data = data or b""
    data += bytes(-(len(data) + 4) % 8)
    return pack("I", len(data)) + data


def _branches(pack, event, branches):
    branches = branches or []
    head = [len(branches)] + [0] * bool(event.branch_type & BRANCH_HARDWARE_INDEX)
    counters = [1] * len(branches) if event.branch_type & BRANCH_COUNTERS else []
    return pack.words(head) + b"".join(branch.encode(pack) for branch in branches) + pack.words(counters)


def _registers(pack, event, values):
    """`values` maps register numbers, or x86 names, to values. "abi" is 1 for a 32-bit process."""
    if not values:
        return pack("Q", 0)
    by_number = {X86_REGISTERS.get(key, key): value for key, value in values.items()}
    return pack.words([values.get("abi", 2), *(by_number.get(key, 0) for key in sorted(event.registers))])


def _stack(pack, event, data):
    if not data:
        return pack("Q", 0)
    data = data[: event.stack_size]
    return pack("Q", event.stack_size) + data.ljust(event.stack_size, b"\0") + pack("Q", len(data))


def _weights(pack, _event, weights):
    first, second, third = weights or (0, 0, 0)
    return pack("Q", first | second << 32 | third << 48)


def _aux(pack, _event, data):
    data = data or b""
    data += bytes(-len(data) % 8)
    return pack("Q", len(data)) + data


# In the order of a sample's bytes. A value is passed under its field's name in lower case.
SAMPLE_LAYOUT = {
    Field.IDENTIFIER: _word,
    Field.IP: _word,
    Field.TID: lambda pack, _event, ids: pack("ii", *ids),
    Field.TIME: _word,
    Field.ADDR: _word,
    Field.ID: _word,
    Field.STREAM_ID: _word,
    Field.CPU: lambda pack, _event, cpu: pack("II", cpu or 0, 0),
    Field.PERIOD: _word,
    Field.READ: _read,
    Field.CALLCHAIN: _callchain,
    Field.RAW: _raw,
    Field.BRANCH_STACK: _branches,
    Field.REGS_USER: _registers,
    Field.STACK_USER: _stack,
    Field.WEIGHT: _word,
    Field.WEIGHT_STRUCT: _weights,
    Field.DATA_SRC: _word,
    Field.TRANSACTION: _word,
    Field.REGS_INTR: _registers,
    Field.PHYS_ADDR: _word,
    Field.CGROUP: _word,
    Field.DATA_PAGE_SIZE: _word,
    Field.CODE_PAGE_SIZE: _word,
    Field.AUX: _aux,
}

# What follows the kernel's other records under `sample_id_all`.
TRAILER_LAYOUT = (Field.TID, Field.TIME, Field.ID, Field.STREAM_ID, Field.CPU, Field.IDENTIFIER)


def encode_fields(pack, event, values, layout=SAMPLE_LAYOUT):
    present = int(event.fields)
    return b"".join(
        SAMPLE_LAYOUT[field](pack, event, values.get(field)) for field in layout if present & field.value
    )
