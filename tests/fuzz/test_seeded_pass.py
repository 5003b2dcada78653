"""The short pass over every fuzz target: its seeds, and the first of tools/mutate.py's mutations of them."""

import importlib
import subprocess
import sys
from pathlib import Path

import pytest

sys.path.append(str(Path(__file__).resolve().parents[2] / "tools"))
mutate = importlib.import_module("mutate")

MUTATIONS = 100


@pytest.fixture
def build(hotlens):
    folder = Path(hotlens.program).parent
    if "fuzz/targets" not in (folder / "build.ninja").read_text():
        pytest.skip("the targets are built only with the address sanitizer")
    return folder


@pytest.mark.parametrize("target", mutate.stages.TARGETS)
def test_damaged_input_gives_no_crash_hang_or_report(build, target):
    assert mutate.run_target(target, MUTATIONS, build) == 0


@pytest.mark.parametrize(
    "target", ["records", "binaries", "trace_formats", "jit_dump", "queries", "requests"]
)
def test_most_seeds_are_accepted_so_that_their_mutations_get_far(build, tmp_path, target):
    stage, seeds = mutate.stages.lay_out(target, tmp_path, build)
    files = [tmp_path / f"seed-{number}" for number in range(len(seeds))]
    for file, seed in zip(files, seeds, strict=True):
        file.write_bytes(seed)
    command = [build / "fuzz/targets", *files]
    run = subprocess.run(command, cwd=stage.folder, env=stage.environment(), capture_output=True, check=True)
    assert run.stderr.count(b"refused: ") < len(seeds) / 3, run.stderr.decode()
