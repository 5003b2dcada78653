"""The callers and callees of a function."""

import pytest

from support.recording import Recording
from support.scenes import CALL_SITES, PID, with_stacks

WORK = [
    "caller 70.00% 7 prog.c:8 main",
    "caller 20.00% 2 prog.c:6 other",
    "self 40.00% 4 work",
    "callee 30.00% 3 prog.c:4 leaf",
    "callee 20.00% 2 prog.c:3 leaf",
]


@pytest.fixture(scope="module")
def recording(compile_program):
    program, recording = compile_program(CALL_SITES), Recording()
    program.map_into(recording, PID)
    to_work, to_other = program.returns("main")
    first, second = program.returns("work")
    recording.sample(PID, program.at("work"), callers=[to_work], count=4)
    recording.sample(PID, program.at("leaf"), callers=[second, to_work], count=3)
    recording.sample(PID, program.at("leaf"), callers=[first, *program.returns("other"), to_other], count=2)
    recording.sample(PID, program.at("main"), callers=[])
    return recording


def calls_of(screen, recording, function, *options, **how):
    terminal = screen("report", "-i", recording, *options, **how).shows("Samples")
    terminal.press("C-f").type(f"] {function}").press("Enter").selects(function)
    return terminal.press("c").shows(f"callers and callees of {function}")


@pytest.mark.parametrize("options", [(), ("--no-children", "-g", "none"), ("--no-inline",)])
def test_each_call_has_its_cost_and_line(screen, recording, options):
    calls_of(screen, recording, "work", *options).has_rows(*WORK).shows("90.00% of")


def test_a_wide_screen_has_the_shared_object(screen, recording):
    calls_of(screen, recording, "work", size=(120, 24)).shows("caller 70.00% 7 prog.c:8 prog main")


def test_enter_walks_and_escape_returns_to_the_row(screen, recording):
    terminal = calls_of(screen, recording, "work").press("Down", "Enter").shows("All > work > other")
    terminal.has_rows("caller 20.00% 2 prog.c:9 main", "callee 20.00% 2 prog.c:6 work")
    terminal.press("Enter").shows("other > main").selects("caller 100.00% 10 [unknown caller]")
    terminal.press("Enter").shows("Not here").press("Escape").shows("callees of other")
    terminal.press("Escape").has_rows(*WORK).selects("other")
    terminal.press("End", "Enter").shows("50.00% of", "callees of leaf")
    terminal.press("Escape").selects("prog.c:3").press("Escape").shows("Children")


def test_a_sort_keeps_callers_above_callees_and_the_selection(screen, recording):
    terminal = calls_of(screen, recording, "work").click_on("Call site")
    terminal.has_rows(WORK[1], WORK[0], WORK[2], WORK[4], WORK[3]).selects("main")


def test_recursion_counts_a_sample_once_for_the_innermost_call(screen, abc):
    recording = with_stacks(abc, {"main;alpha;beta;alpha;alpha;gamma": 1, "main;alpha": 3})
    terminal = calls_of(screen, recording, "alpha").shows("100.00% of", "Call site")
    rows = [(words[0], words[2], words[-1]) for words in map(str.split, terminal.lines[3:-1]) if words]
    assert rows == [
        ("caller", "3", "main"),
        ("caller", "1", "beta"),
        ("self", "3", "alpha"),
        ("callee", "1", "gamma"),
    ]


def test_it_opens_from_the_flame_graph(screen, recording):
    terminal = screen("report", "-i", recording).shows("Samples").press("f", "c").shows("Not here")
    terminal.press("Down", "Down", "c").has_rows(*WORK).press("q").shows("Flame graph")


def test_the_menu_offers_it_only_where_the_row_is_of_one_function(screen, recording):
    screen("report", "-i", recording).shows("Samples").press("m").shows("callers and callees", "flame graph")
    terminal = screen("report", "-i", recording, "-s", "dso").shows("Samples")
    terminal.press("m").shows("flame graph", without="callers and callees")


def test_p_writes_the_rows(screen, recording, tmp_path):
    calls_of(screen, recording, "work").press("P").shows("Wrote perf.hist.0")
    lines = (tmp_path / "perf.hist.0").read_text().splitlines()
    assert [" ".join(line.split()) for line in lines[3:]] == WORK


def test_a_annotates_the_function_of_a_row_or_a_frame(screen, recording):
    terminal = calls_of(screen, recording, "work").press("Down", "a").shows("void other(void)")
    terminal.press("q").has_rows(*WORK).press("q", "f", "a").shows("Not here")
    terminal.press("Down", "Down", "a").shows("void work(void)").press("q").shows("Flame graph")
