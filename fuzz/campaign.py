"""Runs libFuzzer on some or all targets, side by side. Each goes on from its corpus in the build folder."""

import argparse
import os
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from stages import TARGETS, lay_out

HANG_SECONDS = 60


def fuzz(target: str, build: Path, seconds: int) -> bool:
    """Prints one line, and returns whether nothing was found."""
    stage, seeds = lay_out(target, build / "stages", build)
    corpus, findings, log = build / "corpus" / target, build / "findings", build / f"{target}.log"
    corpus.mkdir(parents=True, exist_ok=True)
    findings.mkdir(exist_ok=True)
    for index, seed in enumerate(seeds):
        (corpus / f"seed-{index}").write_bytes(seed)
    options = [
        f"-max_total_time={seconds}",
        f"-timeout={HANG_SECONDS}",
        f"-artifact_prefix={findings}/{target}-",
    ]
    options += ["-close_fd_mask=3", "-print_final_stats=1", f"-max_len={max(1024, 2 * max(map(len, seeds)))}"]
    # A seed that equals part of its stage covers nothing new, yet it is the best start for mutations.
    options += ["-keep_seed=1", "-len_control=0"]
    options += ["-entropic=0"]  # with whole commands its bookkeeping takes most of the time
    started = time.monotonic()
    with log.open("w") as output:
        command = [str(build / "fuzz/targets"), *options, str(corpus)]
        process = subprocess.Popen(
            command, cwd=stage.folder, env=stage.environment(), stdin=subprocess.DEVNULL, stderr=output
        )
        _, status, usage = os.wait4(process.pid, 0)
    runs = re.findall(r"number_of_executed_units: (\d+)", log.read_text(errors="replace")) or ["unknown"]
    times = f"{time.monotonic() - started:5.0f} s, {usage.ru_utime + usage.ru_stime:5.0f} s of CPU"
    print(
        f"{target:14}{times}, {runs[0]:>9} inputs: {f'FAILED, see {log}' if status else 'clean'}", flush=True
    )
    return status == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build-fuzz"))
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="how many targets run at once")
    parser.add_argument("seconds", type=int, nargs="?", default=600, help="for each target (default: 600)")
    parser.add_argument("targets", nargs="*", metavar="target", help=f"of {', '.join(TARGETS)}")
    options = parser.parse_args()
    if unknown := set(options.targets) - set(TARGETS):
        parser.error(f"there is no target {min(unknown)}; --help lists them")
    with ThreadPoolExecutor(options.jobs) as pool:
        build, targets = options.build.resolve(), options.targets or TARGETS
        return not all(list(pool.map(lambda target: fuzz(target, build, options.seconds), targets)))


if __name__ == "__main__":
    sys.exit(main())
