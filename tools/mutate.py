"""Gives seeded mutations of the fuzz targets' seeds to a sanitizer build. Unlike libFuzzer's, a run repeats.

A mutation's number decides its seed, its damage and its command. The commands run inside one process for each
batch, since starting a sanitized program takes longer than they do.
"""

import argparse
import importlib
import random
import re
import struct
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

sys.path.append(str(Path(__file__).resolve().parent.parent / "fuzz"))
stages: Any = importlib.import_module("stages")

BATCH = 250
EDGES = (0, 1, 2, 7, 8, 64, 127, 128, 255, 4096, 2**15, 2**16 - 1, 2**31 - 1, 2**31, 2**32 - 1, 2**63, -8, -1)


def choose_place(data: bytes, choose: random.Random) -> int:
    """In an ELF file each section is as likely as another, and so are its headers."""
    parts: list[tuple[int, ...]] = [(0, len(data))]
    if data.startswith(b"\x7fELF"):
        for slot in stages.section_slots(data).values():
            parts += [struct.unpack_from("QQ", data, slot)] * 3 + [(slot - 24, 64)]
    start, size = choose.choice([part for part in parts if part[1]])
    return start + choose.randrange(size)


def mutate(seed: bytes, choose: random.Random) -> bytes:
    """Most changes keep the length, or every later offset would be wrong and little would be read."""
    data = bytearray(seed)
    for at in [choose_place(seed, choose) for _ in range(choose.choice((1, 1, 2, 4, 8)))]:
        kind, width = choose.random(), choose.choice((1, 2, 4, 8))
        aligned, other = at - at % width, choose.randrange(len(seed))
        if kind < 0.4:
            data[aligned : aligned + width] = (choose.choice(EDGES) % 256**width).to_bytes(width, "little")
        elif kind < 0.6:
            data[at : at + 1] = choose.randbytes(1)
        elif kind < 0.8 and at < len(data):
            data[at] ^= 1 << choose.randrange(8)
        elif kind < 0.95:
            data[aligned : aligned + 8 * width] = seed[other - other % 8 :][: 8 * width].ljust(8 * width)
        elif kind < 0.98:
            data[at : at + choose.randrange(16)] = seed[other:][: choose.randrange(16)]
        else:
            del data[at:]
    return bytes(data)


def case(target: str, seeds: list[bytes], number: int) -> bytes:
    """The first cases are the seeds as they are."""
    if number < len(seeds):
        return seeds[number]
    choose = random.Random(f"{target} {number}")
    seed = choose.choice(seeds)
    command = choose.choice(seeds) if target in ("records", "binaries", "tables") else seed
    return command[:1] + mutate(seed[1:], choose)


def replay(program: Path, stage: Any, files: list[Path]) -> list[tuple[Path, str]]:
    """Returns the files that fail, each with its report. A leak shows only at the end, and is bisected."""
    if not files:
        return []
    how: Any = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    run = subprocess.run([program, *files], cwd=stage.folder, env=stage.environment(), check=False, **how)
    if run.returncode == 0:
        return []
    reports = re.split(r"^Running: .*\n", run.stderr.decode(errors="replace"), flags=re.MULTILINE)
    if "LeakSanitizer" in reports[-1] and len(files) > 1:
        half = len(files) // 2
        return replay(program, stage, files[:half]) + replay(program, stage, files[half:])
    last = max(len(reports) - 2, 0)
    return [
        (files[last], f"status {run.returncode}\n{reports[-1]}"),
        *replay(program, stage, files[last + 1 :]),
    ]


def run_target(target: str, count: int, build: Path, jobs: int = 1) -> int:
    """Returns the number of failures, whose inputs it keeps in the build's findings folder."""
    failures = 0
    with tempfile.TemporaryDirectory() as scratch:
        stage, seeds = stages.lay_out(target, Path(scratch), build)
        stage.use_jobs(jobs)
        numbers = range(len(seeds) + count)
        for first in numbers[::BATCH]:
            files = {Path(scratch, f"{target}-{number}"): number for number in numbers[first : first + BATCH]}
            for file, number in files.items():
                file.write_bytes(case(target, seeds, number))
            for file, report in replay(build / "fuzz/targets", stage, list(files)):
                kept = build / "findings" / file.name
                kept.parent.mkdir(exist_ok=True)
                kept.write_bytes(file.read_bytes())
                print(f"{kept}: {report}", flush=True)
                failures += 1
    print(f"{target}: {len(seeds)} seeds and {count} mutations, {failures} failed", flush=True)
    return failures


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build-address"))
    parser.add_argument("--jobs", type=int, default=3, help="the threads of each command (default: 3)")
    parser.add_argument("work", nargs="*", metavar="TARGET=COUNT", default=["records=10000", "binaries=2000"])
    options = parser.parse_args()
    work = [item.partition("=") for item in options.work]
    if not all(target in stages.TARGETS and count.isdigit() for target, _, count in work):
        parser.error(f"give TARGET=COUNT, with a target of {', '.join(stages.TARGETS)}")
    build = options.build.resolve()
    return sum(run_target(target, int(count), build, options.jobs) for target, _, count in work) > 0


if __name__ == "__main__":
    sys.exit(main())
