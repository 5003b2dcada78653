"""Makes the benchmark's inputs, each as FOLDER/NAME/perf.data. One that exists is kept."""

import argparse
import fcntl
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import crowds
import ordinary
import programs
import sample_kinds
from workshop import ROOT, BenchError, Workshop

DEFAULT_FOLDER = ROOT / "build/bench"


class Input(NamedTuple):
    make: Callable[[Workshop], None]
    stacks: bool = False  # whether its samples have call graphs


INPUTS = {
    "tiny": Input(ordinary.ten_samples),
    "tiny-kernel": Input(ordinary.ten_kernel_samples, stacks=True),
    "flat": Input(ordinary.flat),
    "fp": Input(ordinary.frame_pointers, stacks=True),
    "zstd": Input(ordinary.compressed, stacks=True),
    "dwarf": Input(ordinary.stack_dumps, stacks=True),
    "compiler": Input(ordinary.compiler, stacks=True),
    # Crowds: of processes, threads, CPUs, symbols and frames.
    "processes": Input(crowds.processes, stacks=True),
    "threads": Input(crowds.threads, stacks=True),
    "cpus": Input(crowds.many_cpus, stacks=True),
    "jit-map": Input(crowds.jit_map, stacks=True),
    "jit-dump": Input(crowds.jit_dump, stacks=True),
    "deep-chains": Input(crowds.deep_chains, stacks=True),
    "deep-dumps": Input(crowds.deep_dumps, stacks=True),
    # Large programs, and their debug information.
    "large-cpp": Input(programs.large_cpp, stacks=True),
    "rust": Input(programs.rust, stacks=True),
    "long-function": Input(programs.long_function, stacks=True),
    # Other kinds of sample.
    "trace": Input(sample_kinds.tracepoints),
    "many-events": Input(sample_kinds.many_events, stacks=True),
    "waits": Input(sample_kinds.waits, stacks=True),
    "branches": Input(sample_kinds.branches),
    "memory": Input(sample_kinds.memory),
}


def provide(name: str, folder: Path, scale: int) -> Path:
    """Gives the recording's path. The lock lets several runs share a folder."""
    workshop = Workshop(folder.resolve() / (name if scale == 1 else f"{name}-x{scale}"), scale)
    workshop.folder.mkdir(parents=True, exist_ok=True)
    path = workshop.folder / "perf.data"
    with (workshop.folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not path.exists():
            print(f"bench: making {workshop.folder.name}", file=sys.stderr)
            workshop.output.unlink(missing_ok=True)
            INPUTS[name].make(workshop)
            workshop.output.rename(path)
    return path


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--folder", type=Path, default=DEFAULT_FOLDER, help="of inputs (default: build/bench)"
    )
    parser.add_argument("--scale", type=positive, default=1, help="multiply the number of samples by this")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="+", choices=INPUTS, metavar="NAME", help=", ".join(INPUTS))
    add_options(parser)
    options = parser.parse_args()
    try:
        for name in options.names:
            print(provide(name, options.folder, options.scale))
    except BenchError as error:
        sys.exit(f"bench: {error}")


if __name__ == "__main__":
    main()
