"""Times hotlens beside perf, on recordings of our own workloads. The worst ratio comes first."""

import argparse
import math
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import inputs
import views
from cases import SAME, Case, all_cases
from timing import Cost, Meter, isolate
from workshop import ROOT, BenchError

HOTLENS = str(ROOT / "build/hotlens")
OUR_LIMIT, LEAST_PEER_LIMIT = 300, 0.1  # seconds


class Result(NamedTuple):
    title: str
    ours: Cost
    theirs: Cost | None = None

    @property
    def ratio(self) -> float:
        return self.theirs.seconds / self.ours.seconds if self.theirs else math.inf

    def cells(self) -> list[str]:
        ours, theirs = self.ours, self.theirs
        cells = [bounded(ours, ours.seconds, 3), bounded(ours, ours.megabytes, 0)]
        if not theirs:
            return [*cells, "-", "-", "-", self.title]
        peer = [bounded(theirs, theirs.seconds, 3), bounded(theirs, theirs.megabytes, 0)]
        return [*cells, *peer, "?" if ours.was_stopped else bounded(theirs, self.ratio, 1), self.title]


def bounded(cost: Cost, figure: float, decimals: int) -> str:
    return f"{'>' * cost.was_stopped}{figure:.{decimals}f}"


def line_of(cells: list[str]) -> str:
    return "".join(f"{cell:>11}" for cell in cells[:-1]) + f"  {cells[-1]}"


class Bench:
    def __init__(self, options: argparse.Namespace, scratch: Path) -> None:
        self.options, self.meter = options, Meter(scratch, options.runs, options.cpu)
        self.results: list[Result] = []
        self.failures: list[str] = []

    def recording(self, name: str) -> str:
        return str(inputs.provide(name, self.options.folder, self.options.scale))

    def time_command(self, case: Case) -> Result:
        recording = self.recording(case.input)

        def words(arguments: str) -> list[str]:
            return [recording if word == "FILE" else word for word in arguments.split()]

        ours = self.meter.median([HOTLENS, *words(case.ours)], OUR_LIMIT)
        if case.theirs is None:
            return Result(case.title, ours)
        limit = max(LEAST_PEER_LIMIT, self.options.patience * ours.seconds)
        arguments = words(case.ours if case.theirs == SAME else case.theirs)
        return Result(case.title, ours, self.meter.fastest(self.options.perf, arguments, limit))

    def time_view(self, case: Case) -> Iterator[Result]:
        for action, cost in views.time_actions(case.name, self.recording(case.input)).items():
            yield Result(f"{case.title}, {action}", cost)

    def run(self, case: Case) -> None:
        try:
            results = list(self.time_view(case)) if case.name in views.VIEWS else [self.time_command(case)]
        except BenchError as error:
            self.failures.append(f"{case.title}: {error}")
            return
        self.results += results
        for result in results:
            print(line_of(result.cells()), file=sys.stderr)

    def describe_loading(self, name: str, report: Cost) -> list[str]:
        """How far a plain report is from one pass over its file, and what more cores cannot speed up."""
        recording = self.recording(name)
        floor = self.meter.median(["dd", f"if={recording}", "bs=128K"], OUR_LIMIT).seconds
        script = [sys.executable, str(ROOT / "bench/serial_share.py")]
        command = [*script, HOTLENS, "report", "--stdio", "-i", recording]
        share = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout.split()[-1]
        size = Path(recording).stat().st_size / 2**20
        return [
            f"{size:.0f}",
            f"{floor:.3f}",
            f"{report.seconds:.3f}",
            f"{report.seconds / floor:.1f}",
            share,
            name,
        ]

    def print_tables(self) -> None:
        print("\n" + line_of(["hotlens s", "MB", "perf s", "MB", "ratio", "case"]))
        for result in sorted(self.results, key=lambda result: (result.ratio, -result.ours.seconds)):
            print(line_of(result.cells()))
        reports = [result for result in self.results if result.title.endswith(":report")]
        if reports:
            print("\n" + line_of(["file MB", "floor s", "report s", "floors", "serial", "input"]))
        for report in reports:
            print(line_of(self.describe_loading(report.title.split(":")[0], report.ours)), flush=True)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    add = parser.add_argument
    add("cases", nargs="*", metavar="PATTERN", help="only cases whose INPUT:NAME has this regular expression")
    add("--input", action="append", choices=inputs.INPUTS, metavar="NAME", help="only this input; may repeat")
    add("--list", action="store_true", help="only name the cases")
    add("--perf", action="append", metavar="PATH", help="the perf to compare with; of several, the fastest")
    add("--patience", type=float, default=5, help="stop perf at this many times hotlens's time (default: 5)")
    add("--runs", type=inputs.positive, default=3, help="the median of up to this many (default: 3)")
    add("--cpu", action="store_true", help="go by CPU time, as on a busy machine")
    inputs.add_options(parser)
    options = parser.parse_args()
    found = {name: shutil.which(name) for name in options.perf or ["perf"]}
    for name in (name for name, path in found.items() if not path):
        parser.error(f"there is no program {name}")
    options.perf = [str(Path(path).absolute()) for path in found.values() if path]
    return options


def chosen_cases(options: argparse.Namespace) -> list[Case]:
    cases = [*all_cases(HOTLENS)]
    cases += [Case(name, view, "") for name in options.input or views.VIEW_INPUTS for view in views.VIEWS]
    return [
        case
        for case in cases
        if case.input in (options.input or inputs.INPUTS) and re.search("|".join(options.cases), case.title)
    ]


def main() -> None:
    options = parse_options()
    cases = chosen_cases(options)
    if not cases:
        sys.exit("bench: no case matches; --list names them all")
    if options.list:
        print(*(case.title for case in cases), sep="\n")
        return
    with tempfile.TemporaryDirectory(prefix="hotlens-bench-") as scratch:
        bench = Bench(options, Path(scratch))
        unmade = set()
        for name in dict.fromkeys(case.input for case in cases):
            try:
                bench.recording(name)
            except BenchError as error:
                bench.failures.append(f"{name}: {error}")
                unmade.add(name)
        isolate(Path(scratch))
        for case in cases:
            if case.input not in unmade:
                bench.run(case)
        bench.print_tables()
    if bench.failures:
        sys.exit("\n".join(f"bench: {failure}" for failure in bench.failures))


if __name__ == "__main__":
    main()
