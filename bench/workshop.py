"""What the makers of benchmark inputs work with: a folder of their own, a scale, and the tools."""

import importlib
import shlex
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
WORKLOADS = ROOT / "bench/workloads"
FRAME_POINTERS = "-g -O1 -fno-inline -fno-omit-frame-pointer -pthread"

# The tests' writer of recordings, which has no type hints.
sys.path.append(str(ROOT / "tests"))
support: Any = importlib.import_module("support")


class BenchError(Exception):
    """A tool failed, or an input cannot be made on this machine."""


@dataclass(frozen=True)
class Workshop:
    """A maker leaves its recording at `output`, and its programs anywhere else in `folder`. It multiplies
    the number of samples by `scale`."""

    folder: Path
    scale: int

    @property
    def output(self) -> Path:
        return self.folder / "unfinished.data"

    def run(self, command: list[str]) -> str:
        """Runs a command in the folder, and gives its output."""
        result = subprocess.run(command, cwd=self.folder, capture_output=True, errors="replace", check=False)
        if result.returncode:
            raise BenchError(f"`{shlex.join(command)}` failed:\n{result.stderr}")
        return result.stdout

    def compile(self, source: str | Path, options: str = FRAME_POINTERS) -> str:
        """Compiles a file of bench/workloads, or one at an absolute path, and gives the program's path."""
        path = WORKLOADS / source
        compiler = {".c": "gcc", ".cc": "g++", ".rs": "rustc"}[path.suffix]
        program = str(self.folder / path.stem)
        self.run([compiler, str(path), *options.split(), "-o", program])
        return program

    def record(self, options: str, *command: str | int, event: str = "cpu-clock") -> None:
        recorder = ["perf", "record", "-N", "-e", event, *options.split(), "-o", str(self.output)]
        self.run([*recorder, "--", *map(str, command)])
