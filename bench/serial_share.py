"""Tells how much of loading more cores cannot speed up: serial_share.py HOTLENS report -i perf.data

The serial time is the longest path through a run with 64 threads: all that is outside parallel steps, and the
longest task of each. It is set against all the time of a run with one thread, so work that each thread
repeats does not flatter it. Times are of the threads' own clocks, and the least of several runs.
"""

import os
import subprocess
import sys
import tempfile
from collections import defaultdict
from dataclasses import dataclass, field

JOBS, RUNS = 64, 5
NANOSECONDS_IN_A_MILLISECOND = 1e6


@dataclass
class Span:
    """A parallel step or one of its tasks."""

    is_step: bool
    key: int
    start: float
    saved: float = 0  # by running the steps within it in parallel
    tasks: list[float] = field(default_factory=list)  # the longest path through each


def function_names(program: str) -> dict[int, str]:
    """By their distance from parallel_for, which is how the log names a step."""
    listing = subprocess.run(["nm", "--defined-only", program], capture_output=True, text=True, check=False)
    places = [(int(line.split()[0], 16), line.split()[-1]) for line in listing.stdout.splitlines()]
    origin = next((place for place, name in places if name == "parallel_for"), 0)
    return {place - origin: name for place, name in places}


def read_log(lines: list[str], names: dict[int, str]) -> dict[str, tuple[float, float]]:
    """For each stage, and each step in it, the main thread's milliseconds and those of the longest path."""
    main = lines[0].split()[0]
    whole = Span(is_step=False, key=0, start=0)
    stacks: dict[str, list[Span]] = defaultdict(list, {main: [whole]})
    steps: dict[int, Span] = {}
    times: dict[str, tuple[float, float]] = {}
    within: dict[str, tuple[float, float]] = {}

    def add(table: dict[str, tuple[float, float]], name: str, spent: float, path: float) -> None:
        before = table.get(name, (0, 0))
        table[name] = (before[0] + spent, before[1] + path)

    for thread, clock, event, number in map(str.split, lines):
        now, stack = int(clock) / NANOSECONDS_IN_A_MILLISECOND, stacks[thread]
        if event in ("step", "task"):
            stack.append(Span(event == "step", int(number), now))
            if event == "step":
                steps[int(number)] = stack[-1]
        elif event == "end":
            span = stack.pop()
            spent = now - span.start
            path = spent - span.saved + max(span.tasks, default=0)
            if not span.is_step:
                steps[span.key].tasks.append(path)
            if stack:
                stack[-1].saved += spent - path if span.is_step else spent
            if span.is_step and stack == [whole]:
                add(within, names.get(int(number), "a step"), spent, path)
        elif stack == [whole]:
            add(times, event, now - whole.start, now - whole.start - whole.saved)
            for name, pair in within.items():
                add(times, f"{event}: {name}", *pair)
            whole.start, whole.saved, within = now, 0, {}
    return {name: pair for name, pair in times.items() if not name.startswith("start")}


def measure(command: list[str], jobs: int, names: dict[int, str]) -> dict[str, tuple[float, float]]:
    runs = []
    for _ in range(RUNS):
        with tempfile.NamedTemporaryFile("r") as log:
            environment = {**os.environ, "HOTLENS_WORK_LOG": log.name}
            subprocess.run([*command, f"--jobs={jobs}"], env=environment, capture_output=True, check=True)
            runs.append(read_log(log.readlines(), names))
    return {
        name: min((run[name] for run in runs if name in run), key=lambda pair: pair[jobs > 1])
        for name in runs[0]
    }


def main(command: list[str]) -> None:
    names = function_names(command[0])
    alone, many = measure(command, 1, names), measure(command, JOBS, names)
    rows = [(name, alone.get(name, (0, 0))[0], path) for name, (_, path) in many.items()]
    total = sum(spent for name, spent, _ in rows if ":" not in name)
    serial = sum(path for name, _, path in rows if ":" not in name)
    print(f"{'':32}{'all, ms':>10}{'serial, ms':>12}")
    for name, spent, path in [*rows, ("loading", total, serial)]:
        print(f"{'  ' * (':' in name) + name.split(': ')[-1]:32}{spent:10.1f}{path:12.1f}")
    print(f"serial share: {serial / total:.1%}")


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    main(sys.argv[1:])
