"""Tracepoints with formats of our own, so that tests need no tracefs.

alloc = Tracepoint("demo:alloc", "int size; char tag[8]", '"size=%d tag=%s", REC->size, REC->tag')
trace = Trace(alloc)
trace.hit(alloc, size=64, tag="a", count=3)
hotlens.report(trace.recording, "-s", "size")
"""

import re
from dataclasses import dataclass

from support.encoding import Event, Field
from support.forms import Feature
from support.scenes import LIBRARY, PID, one_process

TRACEPOINT_TYPE, FIRST_ID = 2, 700
COMMON = "u16 common_type; u8 common_flags; u8 common_preempt_count; int common_pid"
SIZES = {"char": 1, "u8": 1, "s8": 1, "short": 2, "u16": 2, "int": 4, "u32": 4, "u64": 8}
HEADER_PAGE = (
    "\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;\n"
    "\tfield: local_t commit;\toffset:8;\tsize:8;\tsigned:1;\n"
    "\tfield: char data;\toffset:16;\tsize:4080;\tsigned:0;\n"
)


@dataclass
class TraceField:
    declaration: str
    name: str
    offset: int
    size: int
    step: int  # the size of an element
    signed: bool

    def line(self):
        place = f"offset:{self.offset};\tsize:{self.size};"
        return f"\tfield:{self.declaration};\t{place}\tsigned:{self.signed:d};\n"

    def encode(self, value, order):
        if isinstance(value, str):
            return value.encode() + b"\0"
        if isinstance(value, bytes):
            return value
        values = value if isinstance(value, list) else [value]
        return b"".join(item.to_bytes(self.step, order, signed=item < 0) for item in values)


class Tracepoint:
    """`fields` are C declarations, and `shown` is what follows "print fmt:"."""

    def __init__(self, name, fields, shown, long_size=8):
        self.name, self.shown, self.fields, self.size = name, shown, [], 0
        for declaration in f"{COMMON}; {fields}".split("; "):
            kind, field, length = re.fullmatch(r"(.*?) ?(\w+)(?:\[(\d+)\])?", declaration).groups()
            step = SIZES.get(kind.removesuffix("[]").split()[-1], long_size)
            size = 4 if kind.endswith("[]") else step * int(length or 1)
            self.size += -self.size % (step if length else size)
            signed = kind in ("s8", "short", "int", "long")
            self.fields.append(TraceField(declaration, field, self.size, size, step, signed))
            self.size += size

    def text(self, number):
        common, own = ("".join(field.line() for field in part) for part in (self.fields[:4], self.fields[4:]))
        name = self.name.split(":")[1]
        return f"name: {name}\nID: {number}\nformat:\n{common}\n{own}\nprint fmt: {self.shown}\n"

    def payload(self, values, order):
        data = bytearray(self.size)
        for field in self.fields:
            content = field.encode(values.get(field.name, 0), order)
            if "_loc " in field.declaration:
                base = field.offset + 4 if field.declaration.startswith("__rel_loc") else 0
                place = len(content) << 16 | len(data) - base
                data += content
                content = place.to_bytes(4, order)
            data[field.offset : field.offset + field.size] = content[: field.size].ljust(field.size, b"\0")
        return bytes(data)


def tracing_data(formats, order="little", long_size=8, constants=None):
    """perf's container around `formats`, which are pairs of a system and a format's text."""

    def sized(text, size):
        data = text.encode(errors="surrogateescape")
        return len(data).to_bytes(size, order) + data

    def count(number):
        return number.to_bytes(4, order)

    strings = "".join(f'{address:#x} : "{text}"\n' for address, text in (constants or {}).items())
    parts = [b"\x17\x08\x44tracing0.6\0", bytes([order == "big", long_size]), count(4096)]
    parts += [b"header_page\0", sized(HEADER_PAGE, 8), b"header_event\0", sized("", 8)]
    parts += [count(0), count(len(formats))]
    parts += [system.encode() + b"\0" + count(1) + sized(text, 8) for system, text in formats]
    return b"".join([*parts, sized("", 4), sized(strings, 4), sized("", 8)])


class Trace:
    """One process's recording of Tracepoints, and of other events given by name."""

    def __init__(self, *events, order="little", **container):
        self.order, self.events = order, events
        fields = Event().fields | Field.RAW
        self.recording = one_process(
            *(
                event
                if isinstance(event, str)
                else Event(event.name, fields, code=(TRACEPOINT_TYPE, FIRST_ID + index))
                for index, event in enumerate(events)
            )
        )
        formats = [
            (event.name.split(":")[0], event.text(FIRST_ID + index))
            for index, event in enumerate(events)
            if isinstance(event, Tracepoint)
        ]
        self.recording.features[Feature.TRACING_DATA] = tracing_data(formats, order, **container)

    def hit(self, tracepoint, *, count=1, raw=None, **values):
        """Fields that are not given are 0. `raw` stands for the whole payload."""
        index = self.events.index(tracepoint)
        values = {"common_type": FIRST_ID + index, "common_pid": PID, **values}
        raw = tracepoint.payload(values, self.order) if raw is None else raw
        self.recording.sample(PID, LIBRARY, event=index, raw=raw, count=count)
