"""Measures whole runs of a program, through bench/meter.c."""

import os
import re
import signal
import subprocess
from pathlib import Path
from statistics import median
from typing import NamedTuple

from workshop import ROOT, BenchError, Workshop

# A command is repeated only while its runs have together taken less than this.
REPEAT_SECONDS = 0.5
# Under a limit on CPU time, this ends a command that waits, or that lets a child do its work.
WALL_SECONDS_PER_CPU_SECOND, LEAST_WALL_SECONDS = 10, 5


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    was_stopped: bool = False  # then both are lower bounds


def peak_megabytes(process: int) -> float:
    """Of a process that still runs."""
    status = Path(f"/proc/{process}/status").read_text()
    return int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) / 1024


def print_sessions(sessions: list[tuple[dict[str, float], float]]) -> None:
    """Prints the medians of a view's sessions, each of which has seconds by action, and its peak memory."""
    for name in sessions[0][0]:
        print(f"{name:36}{1000 * median(times[name] for times, _ in sessions):8.0f} ms")
    print(f"{'peak memory':36}{median(megabytes for _, megabytes in sessions):8.0f} MB")


def isolate(scratch: Path) -> None:
    """Keeps settings and symbol servers from all that is started. Its home has only what any `perf record`
    leaves there, which is a copy of the kernel's symbols."""
    os.environ.update(HOME=str(scratch), DEBUGINFOD_URLS="", PERF_CONFIG=os.devnull)
    for name in "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "PERF_BUILDID_DIR":
        os.environ.pop(name, None)
    reader = ["dd", "if=/dev/urandom", "of=/dev/null", "bs=1M", "count=5"]
    Workshop(scratch, 1).run(["perf", "record", "-e", "cpu-clock", "-o", "first.data", "--", *reader])


class Meter:
    def __init__(self, scratch: Path, runs: int, counts_cpu: bool) -> None:
        self.scratch, self.runs, self.counts_cpu = scratch, runs, counts_cpu
        self.program = Workshop(scratch, 1).compile(ROOT / "bench/meter.c", "-O2")

    def once(self, command: list[str], limit: float) -> Cost:
        patient = max(LEAST_WALL_SECONDS, limit * WALL_SECONDS_PER_CPU_SECOND)
        limits = (patient, limit) if self.counts_cpu else (limit, 0)
        result = subprocess.run(
            [self.program, *map(str, limits), *command],
            cwd=self.scratch,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
            check=True,
        )
        status, wall, cpu, kilobytes = map(float, result.stdout.split())
        code = os.waitstatus_to_exitcode(int(status))
        was_stopped = -code in (signal.SIGALRM, signal.SIGPROF)
        # perf exits with 0 after some refusals, such as that of an unknown key.
        if re.search(r"^ *(Usage|Error):", result.stderr, re.MULTILINE) or (code and not was_stopped):
            raise BenchError((result.stderr.strip().splitlines() or [f"ended with {code}"])[-1])
        return Cost(cpu if self.counts_cpu else wall, kilobytes / 1024, was_stopped)

    def median(self, command: list[str], limit: float) -> Cost:
        costs = [self.once(command, limit)]
        while len(costs) < self.runs and sum(cost.seconds for cost in costs) < REPEAT_SECONDS:
            if costs[-1].was_stopped:
                break
            costs.append(self.once(command, limit))
        return sorted(costs)[(len(costs) - 1) // 2]

    def fastest(self, programs: list[str], arguments: list[str], limit: float) -> Cost | None:
        """Of the programs that take the arguments. None is given more time than the best so far."""
        costs = []
        for program in programs:
            try:
                costs.append(self.median([program, *arguments], limit))
            except BenchError:
                continue
            limit = limit if costs[-1].was_stopped else min(limit, costs[-1].seconds)
        return min(costs, key=lambda cost: (cost.was_stopped, cost.seconds)) if costs else None
