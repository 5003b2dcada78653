"""The page around the views: its URL, filters, keys, themes and failures, the summary, and the grid."""

import re

import pytest
from selenium.webdriver import Keys

from support.scenes import LIBRARY, PID, one_process

CODE = 0x500000
MARKUP = "<img src=x onerror=alert(1)>&z=a#%41+é"
FUNCTIONS = ["main", "parse", "walk", "emit", MARKUP]
# "library" is code without a name in libone.so.
STACKS = {
    "main": 1,
    "main;parse": 2,
    "main;parse;walk;walk": 4,
    "main;parse;library": 8,
    "main;library;emit": 16,
    f"main;{MARKUP}": 33,
}


@pytest.fixture
def inputs(tmp_path):
    """The arguments that open STACKS, with a second event of five samples in emit."""
    places = {name: CODE + 0x100 * i for i, name in enumerate(FUNCTIONS)}
    (tmp_path / "root/tmp").mkdir(parents=True)
    lines = (f"{start:x} 100 {name}\n" for name, start in places.items())
    (tmp_path / f"root/tmp/perf-{PID}.map").write_text("".join(lines))
    places["library"] = LIBRARY
    recording = one_process("cycles", "faults")
    recording.mmap(PID, CODE, 0x1000, "//anon")
    for stack, count in STACKS.items():
        leaf, *callers = (places[name] + 8 for name in reversed(stack.split(";")))
        recording.sample(PID, leaf, callers=callers, count=count)
    recording.sample(PID, places["emit"], callers=[], event=1, count=5)
    recording.lost(3)
    return recording.write(tmp_path / "perf.data"), "--symfs", tmp_path / "root"


@pytest.fixture
def server(web, inputs):
    return web("-i", *inputs)


def hottest(shown, card="functions"):
    return {row["name"]: row["self"] for row in shown.rows(f"[data-card={card}]")}


def crumbs(shown):
    return shown.run("return [...document.querySelectorAll('.crumb')].map((crumb) => crumb.textContent)")[1:]


def test_the_summary_says_what_info_says_and_names_stay_text(hotlens, page, server, inputs):
    shown = page(server, "view=summary")
    info = hotlens("info", "-i", *inputs).stdout
    remedies = re.findall(r"fix: (.*)", info)
    assert len(remedies) >= 2
    for text in (*remedies, re.search(r"Verdict +(.*)", info)[1], "perf record example", "6.1.0-example"):
        assert text in shown.text(".summary")
    assert hottest(shown, "libraries")["libone.so"] == "12.50%"
    assert hottest(shown, "commands") == {"app": "100.00%"}

    shown.click("[data-card=functions] [role=row]", MARKUP, at=(0.02, 10)).press("f").reload()
    assert shown.state()["z"] == [f"function:{MARKUP}"]
    assert MARKUP in crumbs(shown)[0]
    assert hottest(shown) == {MARKUP: "100.00%"}
    shown.click("[data-card=functions] a", MARKUP)
    assert shown.state()["symbol"] == [MARKUP]
    assert shown.run("return document.images.length") == 0


def test_each_filter_of_the_menu_gives_the_command_lines_numbers(hotlens, page, server, inputs):
    def reported(*options):
        rows = hotlens.tables(*inputs, "--no-children", "--percentage", "relative", *options)["cycles"]
        return {re.sub("^0x0+", "0x", row.symbol): f"{row['Overhead']:.2f}%" for row in rows}

    def shares(total, **samples):
        return {name: f"{100 * count / total:.2f}%" for name, count in samples.items()}

    (unnamed,) = set(reported()) - set(FUNCTIONS)
    shown, zooms = page(server, "view=summary"), set()
    for item, function, samples, expected in [
        ("Focus on function", "parse", 14, reported("--focus", "^parse$")),
        ("Make it the root", "parse", 14, reported("--focus", "^parse$")),
        ("Exclude function", "parse", 50, reported("--ignore", "^parse$")),
        ("Hide function", "walk", 64, reported("--hide-frames", "^walk$")),
        ("Focus on library", "libone.so", 24, shares(24, emit=16, **{unnamed: 8})),
        ("Exclude library", "libone.so", 40, shares(40, main=1, parse=2, walk=4, **{MARKUP: 33})),
        ("Hide library", "libone.so", 64, shares(64, main=1, parse=10, walk=4, emit=16, **{MARKUP: 33})),
    ]:
        shown.right_click("[data-card=functions] [role=row]", function).click("[role=menuitem]", item)
        assert f"{100 * samples / 64:.2f}% of all · {samples} samples" in shown.text(".trail .share"), item
        assert hottest(shown) == expected, item
        zooms.add(*shown.state()["z"])
        shown.press("u")
    assert {"function:parse", "callees:parse"} < zooms


def test_the_url_holds_filters_event_and_view_through_back_and_reload(page, server):
    shown = page(server, "view=summary&z=function:main&z=function:parse&z=no-function:walk").press("R")
    assert len(crumbs(shown)) == 4 and "10 samples" in shown.text(".trail .share")
    shown.click(".trail li:nth-child(3) .remove")
    assert shown.state()["z"] == ["function:main", "no-function:walk", "recursion:"]
    assert "60 samples" in shown.reload().text(".trail .share")
    assert shown.find(".trail input").is_selected()
    assert shown.click(".crumb", "main").state()["z"] == ["function:main"]
    assert "10 samples" in shown.back().back().text(".trail .share")
    shown.driver.forward()
    assert "60 samples" in shown.settle().text(".trail .share")

    assert hottest(shown.press("U", "e")) == {"emit": "100.00%"}
    assert shown.press("2").state() == {"view": ["flame"], "event": ["1"]}
    assert shown.reload().text("[role=tab][aria-selected=true]").startswith("Flame")
    assert hottest(shown.back()) == {"emit": "100.00%"}

    assert "Exclude library" in shown.press("?").text("dialog")
    assert shown.press("2", Keys.ESCAPE).state()["view"] == ["summary"]
    assert shown.run("return document.querySelector('dialog')") is None


def test_the_theme_follows_the_system_until_one_is_chosen_and_the_layout_holds(page, server):
    def brightness():
        return int(re.search(r"\d+", shown.find("body").value_of_css_property("background-color"))[0])

    shown = page(server, "z=function:main&" * 12, dark=True)
    assert brightness() < 50
    shown.find("[aria-label=Theme]").send_keys("Light")
    assert shown.reload() and brightness() > 200
    shown.driver.delete_all_cookies()
    for width, height in (800, 600), (1280, 720), (2560, 1440):
        shown.resize(width, height)
        assert shown.settle().run("return document.body.scrollWidth") == width
        assert shown.find("main").size["height"] > height / 3


def test_a_mangled_url_and_a_stopped_server_are_explained_with_a_way_out(page, server):
    shown = page(server, "view=%&event=7&z=function:main&z=nonsense:%E0")
    assert "nonsense" in shown.text("[role=alert]")
    shown.click("[role=alert] button", "Remove the last filter")
    assert shown.state() == {"view": ["summary"], "event": ["0"], "z": ["function:main"]}
    assert hottest(shown)["emit"] == "25.00%"

    shown.go("view=summary&z=no-function:main")
    assert hottest(shown) == {} and "0 samples" in shown.text(".trail .share")

    server.process.terminate()
    server.process.wait()
    assert "The server does not answer" in shown.press("u").text("[role=alert]")
    assert all(re.search("status of 400|ERR_CONNECTION", line) for line in shown.complaints())


def test_a_late_answer_does_not_replace_a_newer_one(page, server):
    shown = page(server, "view=summary")
    shown.run("""
        const usual = fetch;
        const gate = new Promise((resolve) => (window.release = resolve));
        window.fetch = (url) => (url.includes("walk") ? gate.then(() => usual(url)) : usual(url));
        location.hash = "view=summary&z=function:walk";""")
    shown.until(lambda: shown.run("return document.body.dataset.busy") == "1")
    shown.run("location.hash = 'view=summary&z=function:emit'")
    shown.until(lambda: hottest(shown) == {"emit": "100.00%"})
    shown.run("release()")
    assert hottest(shown.settle()) == {"emit": "100.00%"}
    assert "16 samples" in shown.text(".trail .share")


MILLION_ROWS = """
const done = arguments[0];
import("./grid.js").then(({ Grid }) => {
    const root = document.querySelector(".view");
    root.replaceChildren();
    const rows = Array.from({ length: 1e6 }, (_, i) => i);
    const grid = new Grid(root, {
        label: "Numbers",
        keyOf: (row) => row,
        onSort: () => grid.setRows(rows.reverse()),
        columns: [
            { id: "number", title: "Number", width: 90, sortable: true, render: String },
            { id: "name", title: "Name", render: () => "long".repeat(500) },
        ],
    });
    grid.setRows(rows);
    grid.focus();
    done();
});
"""


def test_a_grid_of_a_million_rows_reaches_each_and_keeps_its_selection_through_a_sort(page, server):
    def selected():
        row = shown.find(".grid-row[aria-selected=true]")
        assert box["y"] < row.rect["y"] <= box["y"] + box["height"] - row.rect["height"] + 1
        return int(row.text.split()[0])

    shown = page(server, "view=summary")
    shown.driver.execute_async_script(MILLION_ROWS)
    box = shown.find(".grid").rect
    assert shown.run("return document.querySelector('.grid').scrollWidth") <= box["width"]
    assert shown.press(Keys.END) and selected() == 999_999
    assert shown.press(Keys.UP * 40) and selected() == 999_959
    assert [int(row["number"]) for row in shown.rows()[:3]] == [999_959, 999_960, 999_961]
    assert len(shown.rows()) < 50
    assert shown.click("[role=columnheader]", "Number").press(Keys.DOWN) and selected() == 999_958

    shown.run("document.querySelector('.grid').scrollTop = 1e9")
    assert shown.settle().rows()[-1]["number"] == "0"
    shown.press("M").click("[role=menuitemcheckbox]", "Name")
    assert shown.rows()[-1] == {"number": "0"}
