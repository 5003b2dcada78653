"""The flame graph and the flame chart of the browser UI."""

import re

import pytest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.actions.wheel_input import ScrollOrigin

from support.encoding import Event, Field
from support.recording import Recording
from support.scenes import PID, busy_machine, recording_of, with_stacks

STACKS = {"main;alpha;beta": 8, "main;alpha": 2, "main;beta;gamma;beta": 5, "main;gamma": 4, "gamma": 1}
ROW, MILLISECOND, START = 19, 1_000_000, 2_000_000_000
GRAPH, STATUS = ".boxes-frame", ".boxes-status"


def paths(reply):
    """Each box of either route, as its names from the top and the rest of its fields."""
    names = []
    for parent, function, *rest in reply["boxes"]:
        above = names[parent] if parent >= 0 else []
        names.append(above + [reply["functions"][function]["name"]] if function >= 0 else [])
        yield ";".join(names[-1]), rest


def totals(reply):
    return {path: cost[0] for path, (cost, *_) in paths(reply)}


def key_of(reply, path):
    return dict(paths(reply))[path][-1]


def prefix_sums(stacks, step=1):
    sums = {}
    for stack, samples in stacks.items():
        names = stack.split(";")[::step]
        for depth in range(len(names) + 1):
            path = ";".join(names[:depth])
            sums[path] = sums.get(path, 0) + samples
    return sums


def status(page):
    return " ".join(page.text(STATUS).split())


def row(level):
    return level * ROW + ROW // 2


def is_marked(page, share, level):
    """Whether the canvas has the colour of a match there. A copy is read, or Chromium warns of readbacks."""
    script = """const canvas = document.querySelector(".boxes canvas");
        const copy = new OffscreenCanvas(2, 1).getContext("2d");
        copy.drawImage(canvas, Math.round(canvas.width * arguments[0]), arguments[1], 1, 1, 0, 0, 1, 1);
        copy.fillStyle = getComputedStyle(canvas).getPropertyValue("--match");
        copy.fillRect(1, 0, 1, 1);
        const [drawn, wanted] = new Uint32Array(copy.getImageData(0, 0, 2, 1).data.buffer);
        return drawn === wanted"""
    return page.run(script, share, row(level))


@pytest.mark.parametrize("up", [0, 1])
def test_boxes_add_up_the_folded_stacks(web, hotlens, abc, up):
    recording, folded = busy_machine(abc, 160)
    assert hotlens.folded(recording) == folded
    stacks = {}
    for stack, samples in folded.items():
        stacks[stack.partition(";")[2]] = stacks.get(stack.partition(";")[2], 0) + samples
    reply = web("-i", recording).get("api/flame", up=up, width=100000)
    assert totals(reply) == prefix_sums(stacks, -1 if up else 1)


def test_narrow_boxes_are_left_out_but_searched_and_shown_by_a_zoom(web, abc):
    server = web("-i", with_stacks(abc, {"main;alpha": 90, "main;beta": 8, "main;beta;gamma;gamma": 2}))
    reply = server.get("api/flame", width=20)
    assert totals(reply) == {"": 100, "main": 100, "main;alpha": 90, "main;beta": 10}
    assert dict(paths(reply))["main;beta"][:3] == [[10, 10], [8, 8], 2]
    assert server.get("api/matches", search="GAM") == {"cost": [2, 2], "base": [100, 100]}
    zoomed = server.get("api/flame", width=20, focus=key_of(reply, "main;beta"))
    assert zoomed["depth"] == 2
    assert list(totals(zoomed).values()) == [100, 100, 10, 2, 2]


def test_a_deep_focus_has_a_short_key_that_holds_in_another_recording(web, abc):
    deep = ";".join(["main", *["alpha", "beta"] * 500])
    key = key_of(web("-i", with_stacks(abc, {deep: 1})).get("api/flame"), deep)
    assert len(key) < 30
    server = web("-i", with_stacks(abc, {"gamma": 9, f"{deep};gamma": 2, f"beta;{deep[5:]}": 3}))
    reply = server.get("api/flame", focus=key)
    assert (reply["depth"], totals(reply)[deep]) == (1001, 2)
    lost = server.get("api/flame", focus=key, z="no-function:main")
    assert (lost["depth"], lost["isFocusLost"]) == (0, True)
    for focus in ("main", "3-", "0-1", "99999999999-1"):
        assert "focus" in server.get("api/flame", 400, focus=focus)["error"]


def test_static_functions_of_one_name_are_zoomed_apart(web, compile_program, tmp_path):
    source = "static int twin(void) { return 1; }\nint %s(void) { return twin(); }\n"
    (tmp_path / "other.c").write_text(source % "other")
    program = compile_program(source % "main", tmp_path / "other.c")
    recording = recording_of(program)
    for count, caller in ((3, "main"), (2, "other")):
        recording.sample(PID, program.at(caller) - 4, callers=[], count=count)
    server = web("-i", recording)
    keys = [box[-1] for box in server.get("api/flame")["boxes"][1:]]
    assert [server.get("api/flame", focus=key)["boxes"][1][2][0] for key in keys] == [3, 2]


def test_the_graph_follows_the_mouse_and_the_keys(web, page, hotlens, abc):
    recording = with_stacks(abc, STACKS)
    shown = page(web("-i", recording))
    (alpha,) = (line for line in hotlens.report(recording, "-s", "symbol") if line.symbol == "alpha")
    tooltip = shown.hover(GRAPH, at=(0.2, row(2))).text(".tooltip")
    assert re.fullmatch(r"alpha\nabc\nTotal 50.00% 10 ns 10 samples\nSelf 10.00% 2 ns 2 samples", tooltip)
    assert (alpha["Children"], alpha["Self"]) == (50, 10)

    shown.click(GRAPH, at=(0.6, row(2)))
    assert status(shown) == "beta abc Total 25.00% · 5 ns · 5 samples Self 0.00% · 0 ns · 0 samples"
    assert (
        shown.reload().hover(GRAPH, at=(0.98, row(3))).text(".tooltip").startswith("gamma\nabc\nTotal 25.00%")
    )
    assert status(shown.press(Keys.BACKSPACE)).startswith("main abc Total 95.00%")
    assert status(shown.press(Keys.DOWN + Keys.RIGHT * 2)).startswith("gamma abc Total 20.00%")
    assert shown.press(Keys.ENTER).state()["focus"][0].startswith("2-")
    assert "focus" not in shown.press(Keys.ESCAPE).state()

    assert shown.press("/BET").text(".flame-matched") == "Matched 65.00% · 13 samples"
    assert [is_marked(shown, share, 2) for share in (0.2, 0.6, 0.8)] == [False, True, False]
    assert status(shown.press(Keys.DOWN, "nn")).startswith("beta abc Total 40.00%")
    assert status(shown.press("b", Keys.DOWN)).startswith(
        "beta abc Total 65.00% · 13 ns · 13 samples Self 65.00%"
    )
    assert shown.press("x").state()["z"] == ["no-function:beta"]
    assert shown.text(".flame-matched") == "Matched 0.00% · 0 samples"
    shown.right_click(GRAPH, at=(0.9, row(1))).click("[role=menuitem]", "Focus")
    assert shown.state()["z"][-1] == "function:alpha"


def test_a_deep_stack_scrolls_to_the_selection(web, page, abc):
    shown = page(
        web("-i", with_stacks(abc, {"main;" + "alpha;" * 300 + "beta": 1})), "view=flame&search=beta"
    )
    assert status(shown.press("n")).startswith("beta abc")
    top = shown.run("return document.querySelector('.boxes').scrollTop")
    assert shown.hover(GRAPH, at=(0.5, row(302) - top)).text(".tooltip").startswith("beta")
    assert shown.find(".boxes canvas").size["height"] < 900


def test_a_whole_reply_is_zoomed_and_searched_as_the_server_does(web, page, abc):
    server = web("-i", with_stacks(abc, STACKS))
    whole, coarse = (server.get("api/flame", width=width) for width in (100, 3))
    key = key_of(whole, "main;beta")
    script = """const [whole, coarse, key] = arguments, isBeta = ({name}) => name === "beta";
        return import("./flame_tree.js").then(({cutFocus, searchWhole}) =>
            [cutFocus(whole, key), searchWhole(whole, isBeta), searchWhole(coarse, isBeta)])"""
    cut, found, partly = page(server, "view=flame").run(script, whole, coarse, key)
    assert (cut["depth"], totals(cut)) == (2, totals(server.get("api/flame", focus=key)))
    assert found["cost"] == server.get("api/matches", search="beta")["cost"]
    assert (found["isLowerBound"], partly["isLowerBound"]) == (False, True)


def timed(program, samples, event="cpu-clock", period=MILLISECOND):
    """`samples` are (milliseconds, tid, "root;leaf")."""
    recording = recording_of(program, event)
    for time, tid, stack in sorted(samples):
        leaf, *callers = (program.at(function, 8) for function in reversed(stack.split(";")))
        recording.sample(
            PID, leaf, tid=tid, callers=callers, time=START + round(time * MILLISECOND), period=period
        )
    return recording


# The second sample is a little late, and the thread sleeps from 4 to 8.
RUN = [(0, "main;alpha"), (1.25, "main;alpha;beta"), (2, "main;alpha;beta"), (3, "main;gamma;beta")]
TWO_THREADS = [(time, PID + 1, stack) for time, stack in [*RUN, (8, "main;gamma"), (9, "main;gamma")]]
TWO_THREADS += [(2.5, PID, "beta"), (3.5, PID, "beta")]


def spans(reply):
    return [(path, start / MILLISECOND, end / MILLISECOND) for path, (start, end, *_) in paths(reply)]


@pytest.mark.parametrize(("event", "period"), [("cpu-clock", MILLISECOND), ("cycles", 7)])
def test_the_chart_merges_neighbours_and_leaves_pauses_empty(web, abc, event, period):
    server = web("-i", timed(abc, TWO_THREADS, event, period))
    reply = server.get("api/chart", list=1)
    assert [(thread["tid"], thread["cost"][0]) for thread in reply["threads"]] == [(PID + 1, 6), (PID, 2)]
    assert spans(reply) == [
        ("main", 0, 4),
        ("main;alpha", 0, 3),
        ("main;alpha;beta", 1.25, 3),
        ("main;gamma", 3, 4),
        ("main;gamma;beta", 3, 4),
        ("main", 8, 10),
        ("main;gamma", 8, 10),
    ]
    assert reply["boxes"][1][4:] == [[3, 3 * period], [1, period]]
    assert spans(server.get("api/chart", thread=PID)) == [("beta", 2.5, 4.5)]
    assert spans(server.get("api/chart", **{"from": 5 * MILLISECOND, "to": 7 * MILLISECOND})) == []
    assert spans(server.get("api/chart", **{"from": 9_400_000, "to": 9_600_000}))[0] == ("main", 9, 10)
    assert spans(server.get("api/chart", z=["hide-function:main", "time:8000000-11000000"])) == [
        ("gamma", 8, 10)
    ]
    assert "window" in server.get("api/chart", 400, **{"from": 5, "to": 5})["error"]


def test_the_chart_has_no_more_boxes_than_steps_and_guesses_no_costs(web, abc):
    samples = [(time, PID, f"main;{('alpha', 'beta', 'gamma')[time % 3]}") for time in range(1000)]
    reply = web("-i", timed(abc, samples)).get("api/chart", width=50)
    assert spans(reply)[0] == ("main", 0, 1000)
    assert [(start, end) for _, start, end in spans(reply)[1:]] == [
        (at, at + 20) for at in range(0, 1000, 20)
    ]
    assert {len(box) for box in reply["boxes"]} == {4}


def test_the_chart_says_when_samples_have_no_times(web):
    recording = Recording(Event(fields=Field.IP | Field.TID | Field.PERIOD))
    recording.sample(PID, 0x1000)
    assert "no times" in web("-i", recording).get("api/chart", 422)["error"]


def test_the_chart_zooms_pans_and_filters(web, page, abc):
    shown = page(web("-i", timed(abc, TWO_THREADS)), "view=chart&search=gamma")

    def window():
        return [int(shown.state()[name][0]) / MILLISECOND for name in ("from", "to")]

    assert [is_marked(shown, share, 1) for share in (0.2, 0.35, 0.6, 0.9)] == [False, True, False, True]
    assert shown.hover(GRAPH, at=(0.6, row(0))).text(".tooltip") == ""
    shown.click(GRAPH, at=(0.2, row(1)))
    assert status(shown).startswith(
        "alpha abc Time 3.00 ms · 0 ns to 3.00 ms Total 37.50% · 3.00 ms · 3 samples"
    )
    shown.press("+")
    assert window() == [2.5, 7.5]
    shown.press("]")
    assert window() == [3.75, 8.75]
    shown.drag(GRAPH, (0.1, 100), (0.99, 100))
    assert window() == [0, 5]
    shown.point_at(GRAPH).key_down(Keys.CONTROL).perform()
    ActionChains(shown.driver).scroll_from_origin(
        ScrollOrigin.from_element(shown.find(GRAPH)), 0, -200
    ).perform()
    shown.do(ActionChains(shown.driver).key_up(Keys.CONTROL))
    assert window() == pytest.approx([1.25, 3.75], abs=0.01)
    shown.press(Keys.ESCAPE).click(GRAPH, at=(0.9, row(1))).press(Keys.ENTER, "o")
    assert shown.state()["z"] == ["time:8000000-10000000"]
    assert shown.text("[data-view=chart] select").split()[-3:] == [str(PID + 1), "·", "100.00%"]
    shown.press("u").find("[data-view=chart] select").send_keys(Keys.DOWN)
    assert shown.settle().text(".chart-range") == "2.500 ms to 4.500 ms"
