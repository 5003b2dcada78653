"""The diff in the browser. Costs are those put in, or the command line's."""

import contextlib
import json

import pytest
from selenium.webdriver import Keys

from support.browser import Server
from support.scenes import PID, with_stacks

BEFORE = {"main;alpha;gamma": 100, "main;alpha": 100, "main;beta": 400, "main": 200}
AFTER = {"main;alpha;gamma": 500, "main;alpha": 100, "main": 200}

PIXEL = """const canvas = document.querySelector(".boxes canvas");
const copy = new OffscreenCanvas(1, 1).getContext("2d");
copy.drawImage(canvas, -Math.round(arguments[0] * canvas.width), -arguments[1]);
return [...copy.getImageData(0, 0, 1, 1).data]"""


@pytest.fixture
def sides(abc):
    return with_stacks(abc, BEFORE), with_stacks(abc, AFTER)


@pytest.fixture
def server(hotlens, sides):
    with contextlib.closing(Server(hotlens, sides, command=("diff", "--web"))) as started:
        yield started


def outcome(change):
    return *(samples for samples, _ in change["costs"]), change["trend"]


def trend_of(change):
    return change["significant"] * (1 if change["delta"] > 0 else -1)


def table(server, **parameters):
    rows = server.get("api/diff", **parameters)["rows"]
    return {row["texts"][-1]: outcome(row["changes"]["inclusive"]) for row in rows}


def flames(server, **parameters):
    """By path: the samples before and after, and the trend. Also each path's key."""
    reply = server.get("api/diff-flame", **parameters)
    paths = [""]
    for parent, function, *_ in reply["boxes"][1:]:
        paths.append(f"{paths[parent]};{reply['functions'][function]['name']}".lstrip(";"))
    boxes = dict(zip(paths, reply["boxes"], strict=True))
    return (
        {path: outcome(box[6]["inclusive"]) for path, box in boxes.items() if path},
        {path: box[5] for path, box in boxes.items()},
    )


@pytest.mark.parametrize(("zooms", "options"), [([], []), (["function:beta"], ["--focus", "beta"])])
def test_rows_are_the_command_lines(server, hotlens, sides, zooms, options):
    expected = json.loads(hotlens("diff", *sides, "--format", "json", *options).stdout)["rows"]
    rows = server.get("api/diff", z=zooms)["rows"]
    assert [row["texts"] for row in rows] == [[row["dso"], row["symbol"]] for row in expected]
    for measure in ("self", "inclusive"):
        assert [outcome(row["changes"][measure]) for row in rows] == [
            (row["before"][measure], row["after"][measure], trend_of(row["change"][measure]))
            for row in expected
        ]


def test_each_box_has_both_sides_and_vanished_code_has_the_widths_of_before(server):
    common = {"main": (800, 800, 0), "main;alpha": (200, 600, 1), "main;alpha;gamma": (100, 500, 1)}
    assert flames(server)[0] == common
    boxes, keys = flames(server, widths="before")
    assert boxes == {**common, "main;beta": (400, 0, -1)}
    assert flames(server, focus=keys["main;beta"])[0] == {"main": (800, 800, 0), "main;beta": (400, 0, -1)}
    assert flames(server, up=1, z="no-function:gamma")[0] == {
        "main": (200, 200, 0),
        "alpha": (100, 100, 0),
        "alpha;main": (100, 100, 0),
    }
    assert flames(server, z="function:beta", widths="before")[0]["main"] == (400, 0, -1)


def test_stacks_are_joined_by_name_across_a_rebuild(hotlens, compile_program, abc):
    functions = "".join(
        f"int {name}(int x) {{ return x * x + 7; }}\n" for name in ("other", "gamma", "alpha")
    )
    rebuilt = compile_program("int main(void) { return 0; }\n" + functions, "-fno-builtin", name="abc")
    pair = with_stacks(abc, BEFORE), with_stacks(rebuilt, AFTER)
    with contextlib.closing(Server(hotlens, pair, command=("diff", "--web"))) as server:
        assert flames(server)[0]["main;alpha;gamma"] == (100, 500, 1)


@pytest.mark.parametrize(("options", "trends"), [([], (0, 1)), (["--shares"], (0, 0))])
def test_boxes_are_judged_against_the_spread_of_runs_as_rows_are(hotlens, abc, tmp_path, options, trends):
    runs = {"old": [(100, 100), (400, 104), (900, 97)], "new": [(200, 300), (2400, 290), (900, 310)]}
    for side, costs in runs.items():
        for i, (alpha, beta) in enumerate(costs):
            with_stacks(abc, {"main;alpha": alpha, "main;beta": beta}).write(tmp_path / f"{side}{i}.data")
    words = ["old*.data", "new*.data", *options]
    with contextlib.closing(Server(hotlens, words, command=("diff", "--web"))) as server:
        rows, down, up = table(server), flames(server)[0], flames(server, up=1)[0]
    expected = (1400, 3500, trends[0]), (301, 900, trends[1])
    assert (rows["alpha"], rows["beta"]) == (down["main;alpha"], down["main;beta"]) == expected
    assert (up["alpha"], up["beta"]) == expected


def test_the_diffs_tabs_have_letters_and_the_others_keep_their_digits(page, server):
    tab = page(server)
    for key, title in (("D", "Diff flame graph"), ("6", "Report"), ("8", "Annotate"), ("d", "Diff")):
        assert tab.press(key).text("[role=tab][aria-selected=true]") == title


def test_filters_of_one_side_and_sessions_without_two_are_refused(server, web, sides):
    for route in ("api/diff", "api/diff-flame"):
        for zoom in ("time:0-1000", f"thread:{PID}", f"process:{PID}"):
            assert "means nothing in BEFORE" in server.get(route, status=422, z=zoom)["error"]
    assert "diff --web" in web("-i", sides[0]).get("api/diff", status=422)["error"]


def test_the_table_is_searched_sorted_and_narrowed(server):
    assert table(server, search="ALP") == {"alpha": (200, 600, 1)}
    assert list(table(server, sort="growth-inclusive", reverse=1)) == ["beta", "main", "alpha", "gamma"]
    assert "main" not in table(server, significant=1)
    assert table(server, keys="comm") == {"app": (800, 800, 0)}


def test_the_page_goes_from_rows_to_lines_to_colours_and_names_the_side_of_other_views(page, server):
    tab = page(server)
    assert {row["symbol"]: row["growth-inclusive"] for row in tab.rows()} == {
        "gamma": "+400.0%",
        "alpha": "+200.0%",
        "beta": "gone",
        "main": "+0.0%",
    }
    assert "only AFTER" not in tab.text()
    assert len(tab.click(".toggle", "Significant only").rows()) == 3
    (line,) = tab.click("[role=gridcell]", "gamma").press(Keys.ENTER).rows()
    assert (line["srcline"][-4:], line["growth-self"]) == (".c:3", "+400.0%")

    tab.click("[role=tab]", "Diff flame graph").press("w")
    noise, more, less = (tab.run(PIXEL, *point) for point in ((0.9, 28), (0.2, 47), (0.6, 47)))
    assert abs(noise[0] - noise[2]) < 20
    assert more[0] > more[2] + 40
    assert less[2] > less[0] + 40
    tooltip = tab.hover(".boxes", at=(0.2, 47)).text(".tooltip")
    assert all(text in tooltip for text in ("alpha", "25.00%", "75.00%", "+200.0%", "significant"))
    assert "only AFTER" in tab.click("[role=tab]", "Report").text()
