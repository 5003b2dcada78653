"""Recordings that several test files start from."""

import random

from support.recording import Recording

PID = 100
LIBRARY, OTHER_LIBRARY = 0x7F0000000000, 0x7F0000100000
# `work` has two callers, and calls `leaf` from two lines.
CALL_SITES = """void leaf(void) {}
void work(void) {
    leaf();
    leaf();
}
void other(void) { work(); }
int main(void) {
    work();
    other();
}
"""


def one_process(*events, **options):
    """A process named "app", with libone.so at LIBRARY and libtwo.so at OTHER_LIBRARY. Neither exists."""
    recording = Recording(*events, **options)
    recording.comm(PID, "app")
    recording.mmap(PID, LIBRARY, 0x10000, "/missing/libone.so")
    recording.mmap(PID, OTHER_LIBRARY, 0x10000, "/missing/libtwo.so")
    return recording


def recording_of(program, *events, comm="prog", **options):
    """A process that runs `program`, and has no samples yet."""
    recording = Recording(*events, **options)
    recording.comm(PID, comm)
    program.map_into(recording, PID)
    return recording


def with_stacks(program, stacks):
    """A process named "app" that runs `program`. `stacks` maps "root;leaf" to a number of samples."""
    recording = recording_of(program, comm="app")
    for stack, count in stacks.items():
        leaf, *callers = (program.at(function, 8) for function in reversed(stack.split(";")))
        recording.sample(PID, leaf, callers=callers, count=count)
    return recording


def busy_machine(program, samples, seed=1):
    """Processes that keep starting, with random stacks. Returns the recording and its folded stacks."""
    choose, recording, folded = random.Random(seed), Recording(), {}
    places = {function: program.at(function, 8) for function in ("main", "alpha", "beta", "gamma")}
    recording.comm(PID, "job0")
    program.map_into(recording, PID)
    names = {PID: "job0"}
    for index in range(samples):
        if index % (samples // 20) == 0:
            child = PID + len(names)
            recording.fork(child, choose.choice(list(names)))
            names[child] = f"job{choose.randrange(7)}"
            recording.comm(child, names[child])
            recording.round()
        pid, stack = choose.choice(list(names)), choose.choices(list(places), k=choose.randint(1, 5))
        leaf, *callers = (places[function] for function in reversed(stack))
        recording.sample(pid, leaf, callers=callers, cpu=index % 4, period=choose.randint(1, 999))
        key = ";".join([names[pid], *stack])
        folded[key] = folded.get(key, 0) + 1
    return recording, folded
