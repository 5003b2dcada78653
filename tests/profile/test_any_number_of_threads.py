"""Every command and export gives the same bytes on 1, 2 and 16 threads, where each has batches to read."""

import random
import struct

import pytest

from support.encoding import Event
from support.exports import formats
from support.recording import SWITCH, Recording
from support.scenes import PID
from support.tracing import Trace, Tracepoint

pytestmark = pytest.mark.threads

FUNCTIONS = ("main", "alpha", "beta", "gamma")
SAMPLES, DUMP_SIZE, STACK, MISC_OUT = 1200, 8192, 0x7FFC00000000, 1 << 13
FILLER, FILLER_SIZE = 63, 8000  # a kind of record that no kernel writes, which makes a file large at no cost
ALLOC = Tracepoint("demo:alloc", "int size", '"size=%d", REC->size')
SCHED_SWITCH = Tracepoint("sched:sched_switch", "int prev_pid; long prev_state; int next_pid", '""')


def moments(recording, program, seed):
    """Yields a process and a stack, innermost first, for each sample. Some processes never get a name."""
    choose, pids = random.Random(seed), [PID, 7, 7 + 4096]
    places = [program.at(name, offset) for name in FUNCTIONS for offset in (8, 11)]
    for pid in pids:
        program.map_into(recording, pid)
    for index in range(SAMPLES):
        if index % 100 == 0:
            pids.append(PID + len(pids))
            recording.fork(pids[-1], PID)
            recording.comm(pids[-1], f"job{choose.randrange(4)}")
            recording.round()
        yield choose.choice(pids), choose.choices(places, k=choose.randint(1, 4))


def dumps(program, seed=1):
    recording = Recording(Event(stack_size=DUMP_SIZE))
    for pid, (ip, *callers) in moments(recording, program, seed):
        frames = (struct.pack("<QQ", STACK + 16 * depth, at + 1) for depth, at in enumerate(callers, 1))
        registers = {"ip": ip, "sp": STACK, "bp": STACK}
        recording.sample(pid, ip, regs_user=registers, stack_user=b"".join(frames) + bytes(16))
    return recording


def chains(program, seed=1):
    """Beside the program, so many places without a name that they are united in several shards."""
    recording, choose = Recording(), random.Random(seed)
    for pid, (ip, *callers) in moments(recording, program, seed):
        recording.sample(pid, ip, callers=callers, cpu=pid % 4, period=choose.randint(1, 999))
        kernel = [2**64 - 2**30 + choose.randrange(2**20) for _ in range(4)]
        recording.sample(pid, kernel[0], callers=[*kernel[1:], ip], cpu=0)
        recording.add(FILLER, bytes(FILLER_SIZE))
    return recording


def tracepoints(program, seed=1):
    recording = Trace(ALLOC).recording
    for pid, (ip, *callers) in moments(recording, program, seed):
        recording.sample(pid, ip, callers=callers, raw=ALLOC.payload({"size": ip % 97 + pid}, "little"))
        recording.add(FILLER, bytes(FILLER_SIZE))
    return recording


def waits(program, seed=1):
    recording = Trace("cpu-clock", SCHED_SWITCH).recording
    for pid, (ip, *callers) in moments(recording, program, seed):
        recording.sample(pid, ip, callers=callers)
        raw = SCHED_SWITCH.payload({"prev_pid": pid, "prev_state": 1}, "little")
        recording.sample(pid, ip, callers=callers, event=1, raw=raw)
        recording.side_band(SWITCH, b"", MISC_OUT, pid)
        recording.add(FILLER, bytes(FILLER_SIZE))
        recording.side_band(SWITCH, b"", 0, pid)
    return recording


# The recording, how it is stored, in how many files, and what only it can answer.
KINDS = {
    "dumps": (dumps, {}, 1, ["report", "-s", "srcline"]),
    "chains": (chains, {}, 1, ["report", "--hierarchy", "-s", "cpu,pid,symbol"]),
    "tracepoints": (tracepoints, {}, 1, ["report", "-s", "size,comm"]),
    "zstd": (dumps, {"zstd": 1, "chunk": 60000}, 1, ["report", "-g", "folded"]),
    "waits": (waits, {}, 1, ["export", "--format", "folded", "-e", "off-cpu"]),
    "several": (dumps, {}, 2, ["report", "-s", "pid,symbol"]),
}


@pytest.mark.parametrize("kind", KINDS)
def test_the_number_of_threads_changes_no_byte_of_any_command(hotlens, abc, tmp_path, kind):
    make, form, count, special = KINDS[kind]
    paths = [make(abc, seed).write(tmp_path / f"{seed}.data", **form) for seed in range(count)]
    inputs = [word for path in paths for word in ("-i", path)]
    stacks = hotlens("export", "--format", "folded", *inputs).stdout
    assert "main;alpha;beta" in stacks
    commands = [
        ["report", "-n"],
        ["report", "--format", "json", "--no-children", "-g", "caller"],
        ["annotate", "alpha"],
        ["annotate", "--data-type"],
        ["script"],
        special,
        *(["export", "--format", name] for name in formats(hotlens)),
    ]
    others = [["diff", paths[0], paths[-1]], ["info", "-i", paths[0]]]
    for command in [*([*command, *inputs] for command in commands), *others]:
        one, two, many = (hotlens(*command, "--jobs", jobs) for jobs in (1, 2, 16))
        assert one.stdout, command
        assert (one.stdout, one.stderr) == (two.stdout, two.stderr) == (many.stdout, many.stderr), command
