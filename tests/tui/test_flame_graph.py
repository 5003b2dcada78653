"""The flame graph. The recording has 80 samples, so on 80 columns a sample is one cell."""

import pytest

from support.recording import Event, Recording
from support.scenes import LIBRARY, PID, one_process, with_stacks

STACKS = {"main;alpha;gamma": 30, "main;alpha": 10, "main;beta;gamma": 20, "main;beta;alpha": 10, "main": 10}


def box(name, width, fill=" "):
    return "[" + name.ljust(width - 2, fill) + "]"


TOP_DOWN = [
    box("all", 80),
    box("main", 80),
    box("alpha", 40) + box("beta", 30),
    box("gamma", 30) + " " * 10 + box("gamma", 20) + box("alpha", 10),
]


def draws(terminal, lines):
    return terminal.wait(lambda: terminal.raw_lines[2 : 3 + len(lines)] == [*lines, ""], "\n".join(lines))


def is_on(terminal, name, total):
    return terminal.shows(f"\n{name} in ", f"total {total / 80:.2%} ({total} samples)").selects(f"[{name}")


@pytest.fixture
def open_flames(screen, abc):
    def start(*options, data=STACKS, keys=(), **how):
        recording = with_stacks(abc, data) if isinstance(data, dict) else data
        terminal = screen("report", "-i", recording, *options, **how).shows("Samples")
        return terminal.press(*keys, "f").shows("Flame graph")

    return start


@pytest.mark.parametrize("env", [{}, {"NO_COLOR": "1"}])
def test_frames_are_as_wide_as_their_cost(open_flames, env):
    draws(open_flames(env=env), TOP_DOWN).selects("[all")


def test_arrows_move_between_frames_and_stop_at_the_edges(open_flames):
    terminal = open_flames()
    is_on(terminal.press("Up", "Left", "Down", "Down", "Left"), "alpha", 40).shows("self 12.50% (10 samples)")
    is_on(terminal.press("Right", "Right"), "beta", 30).shows("self 0.00% (0 samples)")
    is_on(terminal.press("Down", "Down"), "gamma", 20)
    is_on(terminal.press("Left"), "gamma", 30)
    is_on(terminal.press("Up"), "alpha", 40)
    terminal.press("Home").selects("[all")
    is_on(terminal.press("End"), "gamma", 30)


def test_enter_zooms_and_escape_goes_back_one_step_at_a_time(open_flames):
    terminal = open_flames().press("Down", "Down", "Right", "Enter").shows("All > beta")
    zoomed = [box("all", 80), box("main", 80), box("beta", 80), box("gamma", 53) + box("alpha", 27)]
    draws(terminal, zoomed)
    is_on(terminal.press("Up"), "main", 80)
    draws(terminal.press("End", "Enter").shows("All > beta > gamma"), [*zoomed[:3], box("gamma", 80)])
    is_on(draws(terminal.press("Escape"), zoomed), "gamma", 20)
    is_on(draws(terminal.press("Escape"), TOP_DOWN), "beta", 30)
    terminal.press("Escape").shows("Children", without="Flame graph")


def test_zooming_to_a_frame_above_undoes_the_zooms_below_it(open_flames):
    terminal = open_flames().press("End", "Enter").shows("All > gamma")
    draws(terminal.press("Home", "Enter").shows(without="All >"), TOP_DOWN)


def test_bottom_up_starts_at_the_sampled_functions(open_flames):
    terminal = open_flames().press("b").shows("bottom-up")
    levels = [
        box("all", 80),
        box("gamma", 50) + box("alpha", 20) + box("main", 10),
        box("alpha", 30) + box("beta", 20) + box("beta", 10) + box("main", 10),
        box("main", 30) + box("main", 20) + box("main", 10),
    ]
    is_on(draws(terminal, levels).press("Down"), "gamma", 50).shows("self 62.50%")
    is_on(terminal.press("Down"), "alpha", 30).shows("self 0.00%")
    draws(terminal.press("b"), TOP_DOWN)


def test_search_marks_frames_and_visits_them(open_flames):
    terminal = open_flames().press("/").type("ALPHA").press("Enter").shows("62.50% match 'ALPHA'")
    terminal.shows(box("*alpha", 40, "*"), box("*alpha", 10, "*"), "total 50.00%")
    terminal.press("n").shows("total 12.50%").press("N").shows("total 50.00%")
    draws(terminal.press("/", "Enter").shows("top-down", without="match"), TOP_DOWN)
    terminal.press("C-f").type("delta").press("Enter").shows("0.00% match", "No frame matches")


def test_a_sample_with_several_matches_counts_once(open_flames):
    terminal = open_flames(data={"main;alpha;alpha;beta;alpha": 1, "main": 3})
    terminal.press("/").type("alpha").press("Enter").shows("25.00% match")


def test_narrow_frames_are_dots_but_count_for_a_search(open_flames):
    terminal = open_flames(data={"main": 198, "main;alpha": 1, "main;beta": 1})
    draws(terminal, [*TOP_DOWN[:2], "."])
    terminal.press("/").type("beta").press("Enter").shows("0.50% match", "too narrow")


def test_a_click_selects_and_a_second_zooms(open_flames):
    terminal = open_flames()
    is_on(terminal.click(69, 4), "beta", 30)
    is_on(terminal.click(35, 5).click(40, 5), "gamma", 20)
    terminal.click(59, 5).shows("All > gamma")


def test_a_deep_graph_scrolls(open_flames):
    terminal = open_flames(data={"main;" + "alpha;" * 30 + "beta": 80})
    terminal.press("NPage").shows("[beta", without="[main").press("PPage").shows("[main", without="[beta")
    terminal.click(0, 5, 65).shows("[alpha", without="[main").click(0, 5, 64).shows("[main")
    is_on(terminal.press("End"), "beta", 80)


def test_a_resize_lays_it_out_anew_and_keeps_the_selection(open_flames):
    terminal = is_on(open_flames().press("Down", "Down", "Right"), "beta", 30).resize(160, 24)
    terminal.wait(lambda: box("alpha", 80) + box("beta", 60) in terminal.raw_lines)
    is_on(terminal, "beta", 30).resize(2, 3).press("End", "X").resize(80, 24).shows("Flame graph")


def test_p_writes_what_is_drawn(open_flames, tmp_path):
    open_flames().press("Down", "P").shows("Wrote perf.hist.0")
    lines = (tmp_path / "perf.hist.0").read_text().splitlines()
    assert lines[2:6] == TOP_DOWN
    assert lines[-1] == "total 100.00% (80 samples), self 12.50% (10 samples)"


def test_the_reports_zooms_apply(open_flames):
    terminal = open_flames("--no-children", keys=["z"]).shows("All > function gamma", "total 62.50%")
    below = [box("alpha", 48) + box("beta", 32), box("gamma", 48) + box("gamma", 32)]
    draws(terminal, [*TOP_DOWN[:2], *below])


def test_a_report_without_stacks_loads_them(open_flames):
    draws(open_flames("--no-children", "-g", "none", "-s", "comm"), TOP_DOWN)


def test_it_shows_the_reports_event(screen, abc):
    recording = Recording(Event("first"), Event("second"))
    abc.map_into(recording, PID)
    for event, function in enumerate(["alpha", "beta"]):
        recording.sample(PID, abc.at(function, 8), callers=[abc.at("main", 8)], event=event)
    terminal = screen("report", "-i", recording).shows("Events").press("Down", "Enter", "f")
    draws(terminal.shows("Flame graph of 'second'"), [*TOP_DOWN[:2], box("beta", 80)])


def test_code_without_names_is_one_frame_for_each_object(open_flames):
    recording = one_process()
    for offset in (0x10, 0x20):
        recording.sample(PID, LIBRARY + offset, callers=[])
    draws(open_flames(data=recording), [box("all", 80), box("[libone.so]", 80)])


def test_a_long_name_loses_its_scopes_in_the_graph_and_is_whole_below_it(open_flames, compile_program):
    scope = "s" * 100
    program = compile_program(
        f"namespace {scope} {{ void work() {{ work(); }} }} int main() {{}}", compiler="g++", suffix=".cc"
    )
    recording = with_stacks(program, {f"_ZN100{scope}4workEv": 1})
    terminal = draws(open_flames(data=recording), [box("all", 80), box("work", 80)]).press("Down")
    terminal.wait(lambda: f"{scope}::work in prog" in "".join(terminal.lines))


def test_it_is_not_offered_without_stacks(screen):
    recording = one_process()
    recording.sample(PID, LIBRARY)
    terminal = screen("report", "-i", recording).shows("Samples").press("f").shows("Not here")
    terminal.press("m").shows("how far to trust", without=["flame graph", "callers and callees"])


def test_views_without_columns_do_not_offer_to_hide_any(open_flames):
    terminal = open_flames().press("X").shows("Not here: show or hide columns")
    terminal.press("q", "i").shows("Verdict", "h help").press("X").shows("Not here: show or hide columns")
