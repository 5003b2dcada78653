"""Call graphs that start with the branches before each sample."""

import pytest

from support.encoding import Branch
from support.scenes import LIBRARY, PID, one_process, with_stacks


def frames(tool, recording, *options):
    """The frames in the graph of a report's only row."""
    text = tool("report", "--stdio", "-q", "-i", recording, "--no-children", *options).stdout
    return [line.strip("-| ") for line in text.splitlines()[1:] if line.strip("| ")]


def jump(source, target, **more):
    return Branch(LIBRARY + source, LIBRARY + target, **more)


@pytest.mark.parametrize("order", ["little", "big"])
def test_notes_are_means_over_the_samples(hotlens, tmp_path, order):
    recording = one_process()
    for cycles, missed in ((2, False), (4, False), (6, False), (20, True)):
        branches = [jump(0x20, 0x30, cycles=cycles, mispredicted=missed), jump(0x10, 0x18)]
        recording.sample(PID, LIBRARY + 0x34, branch_stack=branches)
    data = recording.write(tmp_path / "perf.data", order=order)
    expected = ["0x30 (predicted:75.0%)", "0x20 (cycles:8)", "0x18", "0x10"]
    assert frames(hotlens, data, "--branch-history") == expected


def test_a_loop_is_shown_once_with_its_iterations(hotlens):
    recording = one_process()
    loop = [jump(0x50, 0x20), jump(0x30, 0x40)]
    recording.sample(PID, LIBRARY + 0x74, branch_stack=[jump(0x60, 0x70), *loop * 3, jump(0x10, 0x18)])
    expected = ["0x70", "0x60", "0x20", "0x50 (iter:3)", "0x40", "0x30", "0x18", "0x10"]
    assert frames(hotlens, recording, "--branch-history") == expected


def test_a_branch_that_comes_again_outside_a_loop_stays(hotlens):
    recording = one_process()
    recording.sample(PID, LIBRARY, branch_stack=[jump(1, 2), jump(3, 4), jump(1, 2), jump(5, 6)])
    assert len(frames(hotlens, recording, "--branch-history")) == 8


def test_the_whole_call_stack_follows_the_branches(hotlens, abc):
    recording = with_stacks(abc, {})
    back = Branch(abc.at("gamma", 8), abc.at("alpha", 4), cycles=3)
    recording.sample(PID, abc.at("alpha", 8), callers=[abc.at("main", 8)], branch_stack=[back])
    assert frames(hotlens, recording, "--branch-history") == [
        "alpha abc.c:1",
        "gamma abc.c:3 (cycles:3)",
        "alpha abc.c:1 (calltrace)",
        "main abc.c:4 (calltrace)",
    ]
    assert frames(hotlens, recording, "-g", "branch,caller") == ["main", "alpha", "gamma", "alpha"]


def test_branch_history_names_the_option_that_records_it(hotlens, abc):
    recording = with_stacks(abc, {"main;alpha": 1})
    assert "perf record -b" in hotlens.error("report", "-i", recording, "--branch-history", status=None)
    assert frames(hotlens, recording, "-g", "branch") == ["alpha", "main"]
