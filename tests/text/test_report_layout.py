"""The text report reads as perf's does."""

import pytest

from support.scenes import LIBRARY, PID, one_process, with_stacks

STACKS = {"main;alpha;gamma": 500, "main;beta;gamma": 270, "main;alpha": 130, "main;beta": 90, "main": 9}


def words(text):
    """The lines that say something, without their padding."""
    lines = [line.split() for line in text.splitlines() if "Tip:" not in line and "--header" not in line]
    return [line for line in lines if "".join(line).strip("#.")]


@pytest.mark.parametrize(
    "options",
    [
        "",
        "--no-children",
        "-g none",
        "-n",
        "-q",
        "-s sym -g none",
        "-s pid,dso",
        "-t , -g none",
        "-q -n -t ; -g none",
    ],
)
def test_the_report_is_perfs_apart_from_padding(hotlens, perf, abc, options):
    recording = with_stacks(abc, {**STACKS, "main;alpha;beta": 1})
    arguments = ("report", "--stdio", "-i", recording, *options.split())
    ours, theirs = ([*map("".join, words(tool(*arguments).stdout))] for tool in (hotlens, perf))
    assert ours == theirs


def test_cells_start_under_their_titles(hotlens, abc):
    recording = with_stacks(abc, STACKS)
    recording.comm(PID, "a-name-longer-than-its-title")
    recording.sample(PID, abc.at("main"))
    lines = hotlens("report", "-i", recording, "-g", "none").stdout.splitlines()
    (titles,) = (line for line in lines if "Shared Object" in line)
    rows = [line for line in lines if "%" in line]
    assert {(row.index("abc"), row.index("[.]")) for row in rows} == {
        (titles.index("Shared Object"), titles.index("Symbol"))
    }
    assert "a-name-longer-than-its-title" in rows[-1]


def test_a_separator_within_a_name_does_not_add_a_column(hotlens):
    recording = one_process()
    recording.comm(PID, "one,two")
    recording.sample(PID, LIBRARY)
    output = hotlens("report", "-i", recording, "-q", "-t", ",", "-s", "comm,dso").stdout
    assert output.count(",") == 2


@pytest.mark.parametrize("command", [["report"], ["export", "--format", "folded"]])
def test_names_cannot_drive_the_terminal(hotlens, command):
    recording = one_process("cycles\x1b[2J")
    recording.comm(PID, b"a\x1b[31m\n\xff")
    recording.mmap(PID, LIBRARY, 0x1000, "/missing/\x1b]0;title\x07.so")
    recording.sample(PID, LIBRARY, callers=[LIBRARY + 9])
    result = hotlens(*command, "-i", recording)
    assert r"a\x1b[31m\x0a\xff" in result.stdout
    assert (result.stdout + result.stderr).replace("\n", "").isprintable()
