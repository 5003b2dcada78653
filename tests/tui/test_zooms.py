"""Zooms: which a row offers, and what they leave."""

import pytest

from support import KERNEL_START, Feature
from support.scenes import LIBRARY, OTHER_LIBRARY, PID, one_process, with_stacks

ZOOM_KEYS = {"t": ("command", "thread", "process"), "d": ("shared object",), "S": ("socket",)}


@pytest.fixture
def machine():
    """Two threads of app, and tool. CPUs 0 and 2 are on socket 0."""
    recording = one_process()
    recording.features[Feature.CPU_TOPOLOGY] = lambda pack: pack("10I", 0, 0, 0, 0, 0, 1, 1, 0, 1, 1)
    recording.kernel()
    recording.fork(PID, PID, tid=101)
    recording.fork(200, PID)
    recording.comm(200, "tool")
    recording.sample(PID, LIBRARY, cpu=0, count=4)
    recording.sample(PID, OTHER_LIBRARY, tid=101, cpu=1, count=3)
    recording.sample(200, LIBRARY, cpu=1, count=2)
    recording.sample(200, KERNEL_START + 0x10, cpu=2)
    return recording


def test_zooms_are_a_stack_with_a_breadcrumb(screen, machine):
    shown = screen("report", "-i", machine, "-s", "comm,dso")
    shown.selects("40.00%").press("d").has_rows("40.00% app libone.so", "20.00% tool libone.so")
    shown.press("Down", "t").shows("All > shared object libone.so > command tool")
    shown.has_rows("20.00% tool libone.so").press("F").has_rows("100.00% tool libone.so").shows("(relative)")
    shown.press("Escape").has_rows("66.67% app libone.so", "33.33% tool libone.so").selects("tool")
    shown.press("F", "t", "d").shows("All > command tool")
    shown.has_rows("20.00% tool libone.so", "10.00% tool [kernel.kallsyms]")
    shown.press("k").shows("All > command tool > the kernel").has_rows("10.00% tool [kernel.kallsyms]")
    shown.press("k", "BSpace").shows("libtwo.so", without="All >")
    shown.press("Escape").shows("Press q to quit")


def test_a_zoom_that_would_leave_nothing_says_so_and_is_not_made(screen, machine):
    shown = screen("report", "-i", machine, "-s", "comm,dso")
    shown.selects("app").press("t", "k").shows("Nothing", "the kernel").press("Escape")
    shown.shows("All > command app", without="kernel").has_rows(
        "40.00% app libone.so", "30.00% app libtwo.so"
    )


def test_the_menu_and_the_keys_offer_what_the_row_determines(screen, machine):
    shown = screen("report", "-i", machine).shows("app")
    for keys, offered, rows in [
        ("comm", {"t": "command app"}, ["70.00% app"]),
        ("comm,pid", {"t": "thread 100 (app)"}, ["40.00% app 100:app"]),
        ("tid", {"t": "thread 100 (app)"}, ["40.00% 100:app"]),
        ("tgid", {"t": "process 100 (app)"}, ["70.00% 100:app"]),
        ("dso", {"d": "shared object libone.so"}, ["60.00% libone.so"]),
        ("socket", {"S": "socket 0"}, ["50.00% 000"]),
        ("cpu", {}, []),
    ]:
        shown.press("s").type(keys + "\n").press("Home")
        for key, words in ZOOM_KEYS.items():
            if key in offered:
                shown.press("m").shows(f"{key} zoom into {offered[key]}").press(key)
                shown.shows(f"All > {offered[key]}").has_rows(*rows)
                shown.press("Enter").shows(f"zoom out of {offered[key]}").press("Escape", key)
                shown.shows("h help", without=["All >", "Menu"])
            else:
                shown.press(key).shows("Not here: zoom", words[0])
                shown.press("m").shows("Menu", "Esc close", without=[f"into {word}" for word in words])
                shown.press("Escape").shows("h help", without="Menu")


def test_a_level_of_a_hierarchy_determines_only_its_own_keys_and_those_above(screen, machine):
    shown = screen("report", "-i", machine, "--hierarchy", "-s", "comm,dso")
    shown.selects("app").press("d").shows("Not here")
    shown.press("+", "Down", "d", "t").shows("All > shared object libone.so > command app")
    shown.has_rows("- 40.00% app", "40.00% libone.so").selects("libone.so")


def test_a_function_is_zoomed_from_its_row_or_from_a_chain(screen, abc):
    recording = with_stacks(abc, {"main;alpha;beta": 5, "main;alpha;gamma": 3, "main;beta": 2})
    shown = screen("report", "-i", recording, "--no-children", "-s", "symbol")
    shown.selects("beta").press("z").shows("All > function beta").has_rows("+ 70.00% [.] beta")
    shown.press("Escape", "e", "Down", "Down").selects("alpha").press("z").shows("All > function alpha")
    shown.press("C").has_rows("+ 50.00% [.] beta", "+ 30.00% [.] gamma")
    shown.press("/").type("amm\n").shows("alpha > names with amm").has_rows("+ 30.00% [.] gamma")
    shown.press("/").type("absent\n").shows("Nothing", "names with absent").press("Escape")
    shown.press("/", "C-u", "Enter").shows("beta", without="names with")


def test_a_piped_recording_can_be_zoomed_and_given_new_keys(screen, machine, tmp_path):
    shown = screen("report", "-s", "dso", stdin=machine.write(tmp_path / "piped", "pipe"))
    shown.selects("libone.so").press("d", "s").type("pid\n").has_rows("40.00% 100:app", "20.00% 200:tool")


def test_a_refused_zoom_gives_no_advice_for_the_command_line(screen, abc):
    shown = screen("report", "-i", with_stacks(abc, {"main;alpha": 1})).shows("alpha").press("k")
    shown.shows("Nothing to show for the kernel", "no sampled", without=["hotlens", "the filter:"])
