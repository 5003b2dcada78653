"""The table widget, and the terminal that it is drawn on."""

import os
import re
import signal
from pathlib import Path

import pytest

from support.recording import Recording
from support.scenes import LIBRARY, PID, one_process, with_stacks

COLOUR = re.compile(r"\x1b\[[\d;]*[34][0-7]m")


def commands(*names):
    """Each has one sample less than the one before."""
    recording = Recording()
    for index, name in enumerate(names):
        recording.comm(PID + index, name)
        recording.sample(PID + index, LIBRARY, count=len(names) - index)
    return recording


@pytest.fixture
def long_table(screen):
    recording = commands(*(f"job{number:02}" for number in range(60)))
    return lambda **how: screen("report", "-i", recording, "-s", "comm", **how).selects("job00")


@pytest.fixture
def small(abc):
    return with_stacks(abc, {"main;alpha": 2})


def test_keys_move_by_rows_and_pages(long_table):
    shown = long_table()  # 21 rows fit
    for key, row in ("Down", 1), ("NPage", 22), ("Space", 43), ("Up", 42), ("PPage", 21), ("End", 59):
        shown.press(key).selects(f"job{row:02}")
    shown.shows("job39", without="job38").press("Down", "Up").selects("job58").press("Home").selects("job00")
    shown.type("\x1b[99;5q").press("Down").selects("job01")  # an unknown key, not Esc and q


def test_search_goes_round_in_both_directions(long_table):
    shown = long_table().press("C-f").type("JOB5x").press("BSpace", "Enter").selects("job50")
    shown.press("n").selects("job51").press("N", "N").selects("job59")
    shown.press("C-f").type("absent\n").shows("No row has 'absent'").selects("job59")
    shown.press("C-f").type("job00").press("Escape", "Up").selects("job58")


def test_columns_and_titles_can_be_hidden(long_table):
    shown = long_table().press("X", "Enter").shows("[ ] Overhead", "[x] Command")
    shown.press("Escape", "s").type("comm,dso\n").shows("Command Shared Object", without="%")
    shown.press("H").shows("job21", without="Command").press("H", "X", "Enter", "Escape").shows("Overhead*")


def test_help_lists_the_keys_and_scrolls(long_table):
    shown = long_table()
    for key in ("h", "?", "F1"):
        shown.press(key).shows("unfold or fold one level", "Down more")
        shown.press("End").shows("mouse click").press("q").shows("h help", without="Keys")


@pytest.mark.parametrize("terminal", ["tmux-256color", "xterm-256color"])
def test_the_mouse_selects_sorts_scrolls_and_chooses(long_table, terminal):
    shown = long_table(env={"TERM": terminal}).click_on("job07").selects("job07")
    shown.click_on("Command").shows("Command*").selects("job07")
    shown.click(5, 5, button=65).selects("job10").click(5, 5, button=64).selects("job07")
    shown.press("End").selects("job59").click_on("job59").shows("Menu")
    shown.click(0, next(y for y, line in enumerate(shown.lines) if "zoom into" in line))
    shown.shows("job58", without=["Menu", "All >"])
    shown.press("m").click_on("zoom into command").shows("All > command job59")


def test_any_size_keeps_the_selection(long_table):
    shown = long_table().press("NPage").selects("job21")
    shown.resize(30, 4).shows("job21", without="job20").selects("job21")
    shown.resize(2, 1).press(
        "h", "Down", "Escape", "m", "Escape", "s", "x", "Escape", "Down", "Right", "Left"
    )
    shown.resize(100, 70).shows("job00", "job59").selects("job22")


def test_a_long_cell_is_cut_only_for_want_of_room_and_scrolls_into_view(screen):
    recording, name = one_process(), "lib" + "x" * 90 + "~end.so"
    recording.mmap(PID, 0x1000, 0x1000, "/missing/" + name)
    recording.sample(PID, 0x1000)
    shown = screen("report", "-i", recording, "-s", "dso,comm").shows("xx~ app")
    assert len(shown.raw_lines[1]) == 80
    shown.press(*["Right"] * 9).shows("x~end.so app").press(*["Left"] * 3).shows("100.00% lib", "xx~ app")
    shown.resize(130, 24).shows(f"100.00% {name} app")


def test_wide_characters_line_up_and_control_characters_stay_text(screen):
    shown = screen("report", "-i", commands("日本語", "a\x1b[2Jb", "École"), "-s", "comm,dso")
    shown.shows("日本語", r"a\x1b[2Jb", "École", "h help")
    starts = [line.index("[unknown]") for line in shown.raw_lines[2:5]]
    assert starts[0] + len("日本語") == starts[1] == starts[2]
    shown.press("C-f").type("écOLE\n").selects("École")
    shown.press("Up", "m").shows(r"into command a\x1b[2Jb").press("t").shows(r"All > command a\x1b[2Jb")


@pytest.mark.parametrize("env", [{"NO_COLOR": "1"}, {"TERM": "vt100"}, {"NO_COLOR": "1", "LC_ALL": "C"}])
def test_it_works_without_colour(long_table, env):
    shown = long_table(env=env).press("Down").selects("job01").press("End").selects("job59")
    assert not COLOUR.search(shown.styled.replace("[37m", "").replace("[40m", ""))


def test_colours_and_titles_follow_the_configuration(screen, small, tmp_path):
    (tmp_path / "home/.perfconfig").write_text("[colors]\ntop = magenta, cyan\n[ui]\nshow-headers = false\n")
    shown = screen("report", "-i", small).shows("alpha", "h help", without="Children")
    assert re.search(r"\[35m\x1b\[46m100\.00%", shown.styled)


@pytest.mark.parametrize(
    ("ending", "status"), [("q", 0), ("C-c", 130), (signal.SIGTERM, 143), (signal.SIGHUP, 129)]
)
def test_the_terminal_is_restored_at_the_end(screen, small, ending, status):
    shown = screen("report", "-i", small).shows("h help")
    assert not shown.is_restored
    if isinstance(ending, str):
        shown.press(ending)
    else:
        os.kill(shown.pid, ending)
    assert shown.status == status
    shown.wait(lambda: shown.is_restored)


def test_the_terminal_is_restored_while_suspended(long_table):
    shown = long_table().press("Down").selects("job01").press("C-z").shows("suspended")
    shown.wait(lambda: shown.is_restored).press("Enter").selects("job01")
    shown.press("Down").selects("job02").click_on("job05").selects("job05").quit()
    shown.wait(lambda: shown.is_restored)


@pytest.mark.parametrize(
    ("terminal", "option"), [("dumb", "--tui"), ("no-such-terminal", "-n"), ("", "-n"), ("xterm", "--stdio")]
)
def test_text_is_printed_where_a_screen_is_impossible_or_unwanted(screen, small, terminal, option):
    shown = screen("report", "-i", small, "--no-pager", "-g", "none", option, env={"TERM": terminal})
    assert shown.shows("# Samples: 2").status == 0


def test_warnings_are_on_the_screen_and_stay_after_it(screen):
    recording = one_process()
    recording.sample(PID, LIBRARY)
    recording.lost(50)
    shown = screen("report", "-i", recording, "--dsos", "libone.so,absent").shows("W warnings: ")
    shown.press("W").shows("Warnings", "lost", "libone.so", "absent").press("Escape").shows("q close")
    shown.quit()
    shown.shows("lost", "absent", without="h help")


def test_the_readme_has_what_the_screen_shows(screen):
    root = Path(__file__).parents[2]
    capture = re.search(r"```text\n(Samples:.*?)```", (root / "README.md").read_text(), re.DOTALL)[1]
    example = root / "examples/recorded"
    shown = screen("report", "-i", example / "primes.data", "--symfs", example).shows("main")
    shown.press("Down", "e").shows("a annotate f flame")
    lines = [line for line in capture.splitlines() if line]
    shown.wait(lambda: [line for line in shown.raw_lines if line] == lines, capture)
