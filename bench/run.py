"""Times hotlens beside perf, on recordings of our own workloads that it keeps in build/bench."""

import argparse
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
FOLDER = ROOT / "build/bench"
SOURCE = ROOT / "bench/workloads/containers.cc"
COMPILE = ["g++", "-g", "-O1", "-fno-inline", "-fno-omit-frame-pointer", "-pthread", str(SOURCE), "-o"]

# The options of `perf record`, and the command.
RECORDINGS = {
    "flat": ("-F 25000", ["./containers", "10"]),
    "fp": ("-F 10000 -g", ["./containers", "10"]),
    "zstd": ("-F 10000 -g -z", ["./containers", "10"]),
    "dwarf": ("-F 2000 --call-graph dwarf", ["./containers", "5"]),
    "compiler": ("-F 10000 -g", [*COMPILE, "compiled"]),
}


class Case(NamedTuple):
    name: str
    recording: str
    arguments: str  # the same for both programs


CASES = [
    Case("flat", "flat", "report"),
    Case("fp-self", "fp", "report --no-inline --no-children -g none"),
    Case("fp", "fp", "report --no-inline"),
    Case("zstd", "zstd", "report --no-inline --no-children -g none"),
    Case("dwarf", "dwarf", "report --no-inline"),
    Case("compiler", "compiler", "report --no-inline"),
]


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def run(command: list[str]) -> None:
    result = subprocess.run(
        command, cwd=FOLDER, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, check=False
    )
    if result.returncode:
        sys.exit(f"bench: `{' '.join(command)}` failed:\n{result.stderr}")


def is_stale(product: Path, source: Path) -> bool:
    return not product.exists() or product.stat().st_mtime < source.stat().st_mtime


def recording(name: str) -> Path:
    program, path = FOLDER / "containers", FOLDER / f"{name}.data"
    if is_stale(program, SOURCE):
        run([*COMPILE, str(program)])
    if is_stale(path, program):
        print(f"bench: recording {name}", file=sys.stderr)
        options, command = RECORDINGS[name]
        run(["perf", "record", "-N", "-e", "cpu-clock", *options.split(), "-o", "unfinished", *command])
        (FOLDER / "unfinished").rename(path)
    return path


def measure(command: list[str]) -> Cost:
    """GNU time reads the peak memory, since a child of ours would start with the interpreter's."""
    peak = FOLDER / "peak"
    start = time.perf_counter()
    run(["time", "-f", "%M", "-o", str(peak), *command])
    return Cost(time.perf_counter() - start, int(peak.read_text()) / 1024)


def median_cost(program: str, case: Case, runs: int) -> Cost:
    command = [program, *case.arguments.split(), "--stdio", "-i", str(recording(case.recording))]
    costs = [measure(command) for _ in range(runs)]
    return Cost(median(cost.seconds for cost in costs), median(cost.megabytes for cost in costs))


def main() -> None:
    names = [case.name for case in CASES]
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"of {', '.join(names)} (default: all)")
    parser.add_argument("--runs", type=int, default=3, help="report the median of this many (default: 3)")
    parser.add_argument("--perf", default="perf", help="the perf to compare with")
    options = parser.parse_args()
    if unknown := set(options.cases) - set(names):
        parser.error(f"no case is named {min(unknown)}; the cases are {', '.join(names)}")
    if options.runs < 1:
        parser.error("--runs must be at least 1")

    FOLDER.mkdir(parents=True, exist_ok=True)
    chosen = [case for case in CASES if case.name in (options.cases or names)]
    sizes = [recording(case.recording).stat().st_size / 2**20 for case in chosen]
    row = "{:<10}{:>9}{:>11}{:>9}{:>10}{:>12}{:>9}".format
    print(row("case", "file MB", "hotlens s", "perf s", "speed-up", "hotlens MB", "perf MB"))
    for case, size in zip(chosen, sizes, strict=True):
        ours = median_cost(str(ROOT / "build/hotlens"), case, options.runs)
        theirs = median_cost(options.perf, case, options.runs)
        times = f"{ours.seconds:.3f}", f"{theirs.seconds:.3f}", f"{theirs.seconds / ours.seconds:.1f}"
        print(row(case.name, round(size), *times, round(ours.megabytes), round(theirs.megabytes)), flush=True)


if __name__ == "__main__":
    main()
