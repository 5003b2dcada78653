"""Inputs with very many of one thing: processes, threads, CPUs, generated functions or frames."""

import importlib
import random
import re
from pathlib import Path
from typing import Any

from workshop import FRAME_POINTERS, Workshop

writer: Any = importlib.import_module("support.recording")

LOADED_AT = 0x555500000000
CPUS = 64


def processes(shop: Workshop) -> None:
    shop.record("-F 10000 -g -m 1024", shop.compile("crowd.c"), "processes", 10_000 * shop.scale)


def threads(shop: Workshop) -> None:
    shop.record(f"-F {min(20_000 * shop.scale, 100_000)} -g", shop.compile("crowd.c"), "threads", 1000)


def jit_map(shop: Workshop) -> None:
    """perf looks for the map only in /tmp, so it stays there."""
    shop.record("-F 50000 -g", shop.compile("jit.c"), "map", 100_000 * shop.scale)


def jit_dump(shop: Workshop) -> None:
    shop.record("-F 50000 -g -k 1", shop.compile("jit.c"), "dump", 100_000 * shop.scale)


def compile_deep(shop: Workshop) -> str:
    return shop.compile("deep.c", "-g -O2 -fno-optimize-sibling-calls -fomit-frame-pointer")


def deep_dumps(shop: Workshop) -> None:
    shop.record(f"-F {4000 * shop.scale} --call-graph dwarf,24576 -m 2048", compile_deep(shop))


def return_addresses(shop: Workshop, program: str) -> list[int]:
    """Where the calls of a program that is loaded at LOADED_AT return to."""
    listing = shop.run(["objdump", "-d", "--no-show-raw-insn", program])
    return [LOADED_AT + int(address, 16) for address in re.findall(r"\t(?:call|bl).*\n *(\w+):", listing)]


def start_process(recording: Any, pid: int, name: str, program: str, time: int) -> None:
    recording.comm(pid, name, time=time, is_exec=True)
    recording.mmap(pid, LOADED_AT, Path(program).stat().st_size, program, time=time + 1)


def deep_chains(shop: Workshop) -> None:
    """What the kernel gives if perf_event_max_stack lets it. Each stack replaces some of the last one."""
    program, dice, recording = shop.compile("deep.c"), random.Random(1), writer.Recording()
    sites = return_addresses(shop, program)
    start_process(recording, 100, "deep", program, 1)
    stack: list[int] = []
    for _ in range(20_000 * shop.scale):
        stack = stack[int(dice.expovariate(1 / 50)) :]
        stack = dice.choices(sites, k=1000 - len(stack)) + stack
        recording.sample(100, stack[0], callchain=[writer.CONTEXT_USER, *stack])
    recording.write(shop.output)


def many_cpus(shop: Workshop) -> None:
    """In each round the recorder empties one CPU's buffer after the other, so their times overlap."""
    program = shop.compile("containers.cc", FRAME_POINTERS)
    dice, recording = random.Random(1), writer.Recording(cpus=CPUS)
    sites = return_addresses(shop, program)
    stacks = [dice.choices(sites[:20], k=dice.randrange(2, 8)) for _ in range(300)]
    pids = list(range(1000, 1000 + 4 * CPUS))
    for pid in pids:
        start_process(recording, pid, f"service-{pid % 16}", program, 1)
    per_buffer, interval = 100, 250_000
    for turn in range(40 * shop.scale):
        dice.shuffle(pids)
        for cpu in range(CPUS):
            for tick in range(per_buffer):
                time = 10**9 + (turn * per_buffer + tick) * interval + cpu * 3001
                pid, ip = pids[4 * cpu + tick // 25], sites[int(dice.expovariate(1 / 100)) % len(sites)]
                recording.sample(pid, ip, time=time, cpu=cpu, slot=cpu, callers=dice.choice(stacks))
        recording.round()
    recording.write(shop.output)
