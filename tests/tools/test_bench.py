"""The benchmark leaves nothing out, and its meter tells the truth about how a command ended."""

import re
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
sys.path.append(str(ROOT / "bench"))

import cases  # noqa: E402
import inputs  # noqa: E402
import timing  # noqa: E402
import workshop  # noqa: E402


@pytest.fixture
def timed(hotlens):
    return list(cases.all_cases(hotlens.program))


def values_of(option, timed):
    return {value for case in timed for value in re.findall(rf" {option} (\S+)", case.ours)}


def test_each_command_has_a_case(timed):
    commands = set(re.findall(r"run_(\w+)\(", (ROOT / "src/cli/commands.h").read_text()))
    in_browser = {"web"}
    assert commands - {case.ours.split()[0] for case in timed} == in_browser


def test_each_key_in_the_manual_has_a_case(timed):
    manual = (ROOT / "docs/keys.md").read_text().split("## Differences from perf")[0]
    keys = set(re.findall(r"`(\w+)`", " ".join(re.findall(r"^\|[^|]*", manual, re.MULTILINE))))
    assert len(keys) > 40
    assert keys <= values_of("-s", timed)


def test_each_call_graph_mode_and_export_has_a_case(timed):
    assert {"graph", "fractal", "flat", "folded", "none", "callee", "address"} <= values_of("-g", timed)
    formats = {"folded", "samples", "firefox", "svg", "pprof", "callgrind", "html"}
    assert formats <= values_of("--format", timed)


def test_cases_have_their_own_titles_and_known_inputs(timed):
    assert len({case.title for case in timed}) == len(timed)
    assert {case.input for case in timed} == set(inputs.INPUTS)


def test_the_meter_tells_a_stopped_peer_from_one_that_refuses(tmp_path):
    meter = timing.Meter(tmp_path, runs=1, counts_cpu=True)
    assert meter.fastest(["false", "yes"], [], 0.05).was_stopped
    assert not meter.fastest(["false", "true"], [], 5).was_stopped
    assert meter.fastest(["false"], [], 5) is None
    assert meter.fastest(["sh"], ["-c", "echo ' Usage: perf report' >&2"], 5) is None
    with pytest.raises(workshop.BenchError, match="the cause"):
        meter.once(["sh", "-c", "echo the cause >&2; exit 1"], 5)
