"""The pager and colour, with a terminal as standard output."""

import contextlib
import os
import subprocess

import pytest

from support.running import HANG_SECONDS
from support.scenes import LIBRARY, PID, one_process, with_stacks

RED = "\033[31m"


@pytest.fixture
def on_terminal(hotlens, abc, tmp_path):
    """Returns what reached the terminal, standard error included."""
    with_stacks(abc, {"_start;main;alpha": 2}).write(tmp_path / "perf.data")

    def run(*words, config="", status=0, **environment):
        (tmp_path / "home/.perfconfig").write_text(config)
        ours, theirs = os.openpty()
        environment = {**hotlens.environment, "TERM": "xterm", "PAGER": "sed s/^/paged:/", **environment}
        streams = {"stdin": subprocess.DEVNULL, "stdout": theirs, "stderr": theirs}
        # In a session of its own it has no keyboard, and so prints text.
        process = subprocess.Popen(
            [hotlens.program, *words], cwd=tmp_path, env=environment, start_new_session=True, **streams
        )
        os.close(theirs)
        shown = b""
        with contextlib.suppress(OSError):  # how a terminal says that the other side has closed
            while part := os.read(ours, 65536):
                shown += part
        os.close(ours)
        assert process.wait(HANG_SECONDS) == status, shown
        return shown.decode().replace("\r\n", "\n")

    return run


@pytest.mark.parametrize(
    "command", ["report", "report --stats", "annotate alpha", "info", "export --format folded"]
)
def test_text_goes_through_the_pager_only_on_a_terminal(on_terminal, hotlens, command):
    lines = hotlens(*command.split(), env={"PAGER": "sed s/^/paged:/"}).stdout.splitlines(keepends=True)
    assert on_terminal(*command.split(), NO_COLOR="1") == "".join("paged:" + line for line in lines)


def test_the_pager_is_chosen_as_in_perf(on_terminal):
    config = '[core]\npager = "sed s/^/core:/ # a comment"\n'
    assert on_terminal(config=config).startswith("core:")
    assert on_terminal(config=config, PERF_PAGER="sed s/^/own:/").startswith("own:")
    assert on_terminal(config=config, PERF_PAGER="").startswith("#")


def test_less_keeps_colour_and_long_lines_unless_told_otherwise(on_terminal):
    assert on_terminal(PAGER="echo $LESS") == "FRSX\n"
    assert on_terminal(PAGER="echo $LESS", LESS="i") == "i\n"


def test_the_pager_can_be_turned_off_and_on(on_terminal):
    config = "[pager]\nreport = false\n"
    for words in (["--no-pager"], ["--no-pager", "info"], ["report", "--no-pager"]):
        assert "paged:" not in on_terminal(*words)
    assert "paged:" not in on_terminal(config=config)
    assert "paged:" in on_terminal("info", config=config)
    assert "paged:" in on_terminal("--paginate", "report", config=config)


def test_leaving_the_pager_early_ends_quietly(on_terminal, tmp_path):
    recording = one_process()
    for offset in range(5000):
        recording.sample(PID, LIBRARY + offset)
    recording.write(tmp_path / "perf.data")
    shown = on_terminal(PAGER="head -n 1").splitlines()
    assert [line for line in shown if "libone.so" not in line] == ["# Total Lost Samples: 0"]


def test_an_interrupt_is_left_to_the_pager(on_terminal):
    assert on_terminal(PAGER="cat >/dev/null; kill -INT $PPID; echo still here") == "still here\n"


def test_the_pager_ends_before_a_changed_recording_is_reported(on_terminal, abc, tmp_path):
    with_stacks(abc, {"main;alpha": 5000}).write(tmp_path / "long")  # its text is more than a pipe holds
    pager = "read -r line; : >long; cat >/dev/null; echo the pager ends"
    shown = on_terminal("script", "-i", "long", PAGER=pager, status=1)
    assert shown.index("the pager ends") < shown.index("hotlens: long was cut short")


def test_a_pager_that_cannot_run_is_named(on_terminal):
    assert "'/missing/pager'; name another" in on_terminal(PAGER="/missing/pager", status=1)


@pytest.mark.parametrize(
    ("words", "how", "is_coloured"),
    [
        ("", {}, True),
        ("", {"NO_COLOR": ""}, True),
        ("", {"NO_COLOR": "1"}, False),
        ("", {"TERM": "dumb"}, False),
        ("", {"config": "[color]\nui = false"}, False),
        ("--stdio-color never", {}, False),
        ("--no-stdio-color", {}, False),
        ("--stdio-color=always", {"NO_COLOR": "1"}, True),
        ("--stdio-color auto", {"config": "[color]\nui = never"}, True),
        ("--format json --stdio-color", {}, False),
    ],
)
def test_a_terminal_gets_colour_unless_it_is_refused(on_terminal, words, how, is_coloured):
    assert (RED in on_terminal("report", *words.split(), **how)) == is_coloured


@pytest.mark.usefixtures("on_terminal")
def test_a_pipe_gets_colour_only_on_request(reader):
    assert RED not in reader("report", "-i", "perf.data", "--stdio", env={"TERM": "xterm"}).stdout
    assert RED in reader("report", "-i", "perf.data", "--stdio", "--stdio-color", "always").stdout
