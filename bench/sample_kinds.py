"""Inputs for the keys that plain samples lack. Those that need special hardware are generated."""

import random
import re
import struct
from collections.abc import Iterator
from itertools import islice
from typing import Any

from ordinary import compile_loop
from workshop import Workshop, support

PID, SAMPLE, ROUND = 100, 9, 2000
HEAP, HEAP_SIZE, PAGE = 0x7F0000000000, 1 << 24, 4096
BRANCHES_IN_SAMPLE = 16

# Loads that hit in L1, the fill buffer, L2, L3 and memory, as `union perf_mem_data_src` has them.
DATA_SOURCES = [0x2 | (level | 0x2) << 5 | 0x2 << 19 | 0x1A << 26 for level in (0x8, 0x10, 0x20, 0x40, 0x80)]

# An instruction's address and mnemonic, and its target if it has a fixed one.
Instruction = tuple[int, str, int]


def tracepoints(shop: Workshop) -> None:
    events = "kmem:kmalloc,kmem:kfree,kmem:mm_page_alloc,sched:sched_switch"
    shop.record("", *compile_loop(shop), event=events)


def many_events(shop: Workshop) -> None:
    """Hundreds of tracepoints, each with a few of the stacks."""
    shop.record("-g -m 4096", *compile_loop(shop), event="syscalls:sys_enter_*,kmem:*")


def waits(shop: Workshop) -> None:
    pipeline = f"dd if=/dev/zero bs=64k count={20000 * shop.scale} | cat | cksum"
    shop.record("-F 5000 -g --switch-events", "sh", "-c", pipeline, event="cpu-clock,cs/period=1/")


def start_recording(shop: Workshop, fields: str) -> tuple[Any, list[Instruction]]:
    """A recording of a real program with no samples yet, and that program's instructions."""
    program = support.Program(shop.compile("containers.cc"))
    event = support.Event("cycles")
    for name in fields.split():
        event.fields |= support.Field[name]
    recording = support.Recording(event)
    recording.comm(PID, "containers")
    program.map_into(recording, PID)
    recording.mmap(PID, HEAP, HEAP_SIZE, "[heap]", executable=False)
    listing = shop.run(["objdump", "-d", "-j", ".text", "--no-show-raw-insn", str(program.path)])
    lines = re.findall(r"^ *(\w+):\t(\S+)(?:\s+([0-9a-f]+) <)?", listing, re.MULTILINE)
    bias = program.bias
    return recording, [(bias + int(at, 16), name, bias + int(to or "0", 16)) for at, name, to in lines]


def write_samples(shop: Workshop, recording: Any, samples: Iterator[tuple[int, bytes]], count: int) -> None:
    """A sample is its address and what follows its time. Packing them here is many times faster."""
    for number, (address, rest) in enumerate(islice(samples, count * shop.scale)):
        head = struct.pack("<QiiQ", address, PID, PID, recording.now + 20000 * (number + 1))
        recording.add(SAMPLE, head + rest, support.Mode.USER)
        if number % ROUND == 0:
            recording.round()
    recording.write(shop.output)


def walk(code: list[Instruction], dice: random.Random) -> Iterator[tuple[int, int]]:
    """The branches that a run through the code takes. It skips the calls that leave the program."""
    index_of = {address: index for index, (address, _, _) in enumerate(code)}
    functions = sorted({target for _, name, target in code if name == "call" and target in index_of})
    returns: list[int] = []
    index = 0
    while True:
        address, name, target = code[index]
        if name == "ret" or index + 1 == len(code) or dice.random() < 0.001:
            target = returns.pop() if returns else dice.choice(functions)
        elif target not in index_of or (name not in ("call", "jmp") and dice.random() < 0.5):
            index += 1
            continue
        elif name == "call":
            returns = [*returns[-3:], code[index + 1][0]]
        yield address, target
        index = index_of[target]


def branches(shop: Workshop) -> None:
    recording, code = start_recording(shop, "BRANCH_STACK")
    dice = random.Random(1)

    def samples() -> Iterator[tuple[int, bytes]]:
        taken = walk(code, dice)
        while True:
            newest_first = list(islice(taken, BRANCHES_IN_SAMPLE))[::-1]
            words = [100000, len(newest_first)]
            for source, target in newest_first:
                prediction = 1 if dice.random() < 0.05 else 2
                words += [source, target, prediction | (1 + int(dice.expovariate(0.3))) << 4]
            yield newest_first[0][1], struct.pack(f"<{len(words)}Q", *words)

    write_samples(shop, recording, samples(), 30000)


def memory(shop: Workshop) -> None:
    """Also has each other plain field that a key reads."""
    fields = "ADDR CPU WEIGHT_STRUCT DATA_SRC TRANSACTION PHYS_ADDR CGROUP DATA_PAGE_SIZE CODE_PAGE_SIZE"
    recording, code = start_recording(shop, fields)
    recording.cgroup(1, "/")
    dice = random.Random(1)

    def samples() -> Iterator[tuple[int, bytes]]:
        loads = [address for address, name, _ in code if name == "mov"]
        while True:
            offset = int(HEAP_SIZE * dice.random() ** 8) & ~7
            level = int(len(DATA_SOURCES) * dice.random() ** 3)
            latency = (4 << level) + dice.randrange(2 << level)
            weights = latency | (latency + 5) << 32 | dice.randrange(8) << 48
            words = HEAP + offset, dice.randrange(4), 1000, weights, DATA_SOURCES[level], 0, offset, 1
            yield loads[int(len(loads) * dice.random() ** 8)], struct.pack("<10Q", *words, PAGE, PAGE)

    write_samples(shop, recording, samples(), 300000)
