"""The report's table in the browser. Costs are those put in, or the command line's."""

import json

import pytest
from selenium.webdriver import Keys
from selenium.webdriver.support.select import Select

from support import Branch
from support.scenes import LIBRARY, OTHER_LIBRARY, PID, busy_machine, one_process, with_stacks
from support.tracing import Trace, Tracepoint

STACKS = {"main;alpha;gamma": 5, "main;beta": 3, "main;alpha": 2}


def cells(server, **parameters):
    return [row["cells"] for row in server.get("api/report", **parameters)["rows"]]


def column(page, name):
    return [row[name] for row in page.rows()]


@pytest.fixture
def threads():
    recording = one_process()
    recording.fork(PID, PID, tid=101)
    recording.comm(PID, "worker", tid=101)
    recording.sample(PID, LIBRARY, cpu=0, count=1)
    recording.sample(PID, LIBRARY, tid=101, cpu=1, count=3)
    recording.sample(PID, OTHER_LIBRARY, tid=101, cpu=1, count=6)
    return recording


@pytest.mark.parametrize(
    ("zooms", "options"),
    [([], []), (["function:beta", "cpu:1,2"], ["--focus", "beta", "-C", "1,2", "--percentage", "relative"])],
)
def test_rows_are_the_command_lines(web, hotlens, abc, zooms, options):
    recording, _ = busy_machine(abc, 200)
    text = hotlens("report", "-i", recording, "-s", "comm,symbol", "-g", "none", "--format", "json", *options)
    assert cells(web("-i", recording), keys="comm,symbol", z=zooms) == [
        [f"{row['overhead_children'][0]:.2f}", f"{row['overhead'][0]:.2f}", row["comm"], row["symbol"]]
        for row in json.loads(text.stdout)["tables"][0]["rows"]
    ]


def test_the_command_lines_columns_hold_until_keys_are_given(web, threads):
    server = web("-i", threads, "-F", "sample,dso")
    assert cells(server) == [["6", "libtwo.so"], ["4", "libone.so"]]
    assert cells(server, keys="comm") == [["90.00", "worker"], ["10.00", "app"]]


def test_a_row_names_only_the_filters_that_hold_for_all_of_it(web, threads):
    rows = web("-i", threads).get("api/report", keys="tgid,tid,cpu,dso", hierarchy=1, open=1)["rows"]
    assert rows[0]["zooms"] == {"process": "100"}
    assert rows[3]["zooms"] == {"process": "100", "thread": "101", "cpu": "1", "library": "libtwo.so"}


def test_a_search_opens_the_rows_above_a_match_and_keeps_the_percentages(web, threads):
    server = web("-i", threads, "-s", "comm,dso", "--hierarchy")
    assert cells(server, search="TWO") == [["90.00", "worker", None], ["60.00", None, "libtwo.so"]]
    assert cells(server, search="app", open=1) == [["10.00", "app", None], ["10.00", None, "libone.so"]]
    assert cells(server, sort="comm", open=1, first=3) == [
        ["30.00", None, "libone.so"],
        ["60.00", None, "libtwo.so"],
    ]


def test_events_side_by_side_sort_by_either(web):
    recording = one_process("cpu-clock", "page-faults")
    for event, address, count in (0, LIBRARY, 3), (0, OTHER_LIBRARY, 1), (1, OTHER_LIBRARY, 2):
        recording.sample(PID, address, event=event, count=count)
    server, rows = (
        web("-i", recording, "-s", "dso"),
        [["75.00", "0.00", "libone.so"], ["25.00", "100.00", "libtwo.so"]],
    )
    assert cells(server, group=1) == rows
    assert cells(server, group=1, sort="overhead:1") == cells(server, group=1, event=1) == rows[::-1]
    assert cells(server, event=1) == [["100.00", "libtwo.so"]]


def test_every_offered_key_works_and_a_field_is_not_taken_for_the_key_of_its_name(web):
    switch = Tracepoint("task:switch", "char prev[8]; int pid", '"prev=%s pid=%d", REC->prev, REC->pid')
    trace = Trace(switch)
    trace.hit(switch, prev="idle", pid=7)
    server = web("-i", trace.recording)
    offers = server.get("api/report")["offers"]
    assert [offer["name"] for offer in offers if offer["kind"] == "field"] == ["prev", "%1.pid"]
    assert not {"mem", "symbol_from", "cgroup"} & {offer["name"] for offer in offers}
    for offer in offers:
        assert server.get("api/report", keys=offer["name"])["keys"] == [offer]
    (row,) = server.get("api/report", keys="prev,%1.pid")["rows"]
    assert (row["cells"], row["zooms"]) == (["100.00", "idle", "7"], {})


def test_a_path_is_no_key_and_no_parameter_reads_one(web, threads, tmp_path):
    path = tmp_path / "keys.txt"
    path.write_text("comm")
    server = web("-i", threads)
    for keys in path, f"file://{path}", f"@{path}", "keys.txt":
        assert "no data for the key" in server.get("api/report", status=422, keys=keys)["error"]
    usual = cells(server)
    for name in "sort", "toggled", "find", "fields":
        assert cells(server, **{name: f"file://{path}"}) == usual
    assert cells(server, search=f"file://{path}") == []
    for bad in {"keys": ""}, {"keys": "{comm"}, {"keys": "nonsense"}, {"first": -1}, {"count": 10**9}:
        server.get("api/report", status=400, **bad)


def test_keys_are_added_moved_and_removed_and_rows_fold_sort_and_filter(web, page, abc):
    view = page(web("-i", with_stacks(abc, STACKS), "-s", "symbol"), "view=report")
    assert view.rows()[1] == {"overhead_children": "70.00%", "overhead": "20.00%", "symbol": "alpha"}
    view.click("main label", "Children").click("[role=columnheader]", "Symbol")
    assert column(view, "symbol") == ["alpha", "beta", "gamma"]
    view.click("main [role=gridcell]", "gamma").click("[role=columnheader]", "Symbol").reload()
    assert column(view, "symbol") == ["gamma", "beta", "alpha"]
    assert "gamma" in view.text("main [aria-selected=true]")

    Select(view.find("main select")).select_by_value("comm")
    view.settle().click(".key-chip button", "comm").click(".menu button", "Move left").click(
        "main label", "Hierarchy"
    )
    assert view.rows() == [{"overhead": "100.00%", "comm": "app"}]
    view.click("main [role=gridcell]", "app").press(Keys.RIGHT)
    assert column(view, "comm") == ["app", "gamma", "beta", "alpha"]
    view.press("o").click("main [role=gridcell]", "gamma").press("x")
    assert view.state()["z"] == ["command:app", "no-function:gamma"]
    view.click("[aria-label='Remove comm']").press("/", "BE")
    assert view.rows() == [{"overhead": "60.00%", "symbol": "beta"}]


def test_a_long_table_comes_in_pages_and_keeps_its_selection_when_sorted(web, page):
    recording = one_process()
    for offset in range(1000):
        recording.sample(PID, LIBRARY + offset, period=2000 - offset)
    view = page(web("-i", recording, "-s", "symbol,period"), "view=report").press(Keys.END)
    assert len(view.rows()) < 60
    assert view.rows()[-1]["period"] == "1,001"
    view.click("[role=columnheader]", "Overhead")
    assert view.rows()[0]["period"] == "1,001"
    view.back()
    assert "1,001" in view.text("main [aria-selected=true]")
    assert view.rows()[-1]["period"] == "1,001"


def test_the_summary_counts_samples_where_the_report_counts_branches(web, page):
    recording = one_process()
    recording.sample(PID, LIBRARY, branch_stack=[Branch(OTHER_LIBRARY, OTHER_LIBRARY + 8)] * 4, count=3)
    recording.sample(PID, OTHER_LIBRARY, branch_stack=[Branch(OTHER_LIBRARY, OTHER_LIBRARY + 8)])
    view = page(web("-i", recording), "view=summary")
    assert [row["self"] for row in view.rows('[aria-label="Hottest libraries"]')] == ["75.00%", "25.00%"]
    (row,) = view.go("view=report").rows()
    assert "100.00%" in row.values()


def test_enter_leaves_the_search_and_t_goes_to_the_timeline(web, page, threads):
    view = page(web("-i", threads), "view=report").press("/", "worker", Keys.ENTER, Keys.DOWN, "t")
    assert view.run("return document.activeElement.closest('.timeline-place') !== null")
    assert view.state()["search"] == ["worker"]
    assert "z" not in view.state()


@pytest.mark.parametrize(("key", "kind"), [("tid", "thread"), ("tgid", "process")])
def test_a_rows_filter_leaves_out_the_same_id_in_another_recording(web, tmp_path, key, kind):
    for count in (2, 5):
        recording = one_process()
        recording.sample(PID, LIBRARY, count=count)
        recording.write(tmp_path / f"run{count}.data")
    server = web("-i", tmp_path / "run2.data", "-i", tmp_path / "run5.data")
    zooms = [f"{kind}:{row['zooms'][kind]}" for row in server.get("api/report", keys=key)["rows"]]
    assert [server.get("api/trail", z=zoom)["totals"][0][0] for zoom in zooms] == [5, 2]


def test_a_root_filter_goes_on_below_the_command_lines_callees(web, abc):
    server = web("-i", with_stacks(abc, STACKS), "--callees", "main")
    rows = server.get("api/report", keys="symbol", children=0, z="callees:alpha")["rows"]
    assert {row["function"]["name"]: row["self"][0] for row in rows} == {"gamma": 5, "alpha": 2}
