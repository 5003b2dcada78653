"""Callers and callees in the browser. Costs are those put in, and lines those of the source."""

import pytest
from selenium.webdriver import Keys

from support.scenes import CALL_SITES, LIBRARY, PID, busy_machine, one_process, recording_of


def calls(view, role):
    return [(row["cost"], row["name"], row["site"]) for row in view.rows(f".{role}")]


@pytest.fixture
def recording(compile_program):
    program = compile_program(CALL_SITES)
    recording, (to_work, to_other) = recording_of(program), program.returns("main")
    by_other = [*program.returns("other"), to_other]
    for site, callers, count in zip(program.returns("work"), (by_other, [to_work]), (2, 3), strict=True):
        recording.sample(PID, program.at("leaf"), callers=[site, *callers], count=count)
    recording.sample(PID, program.at("work"), callers=[to_work], count=4)
    recording.sample(PID, program.at("main"), callers=[])
    return recording


def test_self_and_total_are_the_reports_under_recursion(web, hotlens, abc):
    recording, _ = busy_machine(abc, 200)
    server = web("-i", recording)
    answer = server.get("api/functions")
    assert {
        row["function"]["name"]: tuple(
            round(100 * row[cost][1] / answer["base"][1], 2) for cost in ("total", "self")
        )
        for row in answer["rows"]
    } == {row.symbol: (row["Children"], row["Self"]) for row in hotlens.report(recording, "-s", "symbol")}
    beta = server.get("api/calls", symbol="beta", dso="abc")
    callers, callees = (sum(call["cost"][1] for call in beta[role]) for role in ("callers", "callees"))
    assert callers == callees + beta["self"][1] == beta["total"][1]


def test_static_functions_of_one_name_stay_apart(web, compile_program, tmp_path):
    second = tmp_path / "second.c"
    second.write_text("static void twin(void) {}\nvoid after(void) { twin(); }\n")
    program = compile_program("static void twin(void) {}\nint main(void) { twin(); }\n", second)
    recording = recording_of(program)
    for caller, count in ("main", 3), ("after", 1):  # each twin ends where its caller starts
        recording.sample(PID, program.at(caller) - 1, callers=program.returns(caller), count=count)
    server = web("-i", recording)
    twins = server.get("api/functions", search="TWIN")["rows"]
    answers = [server.get("api/calls", symbol="twin", dso="prog", which=row["which"]) for row in twins]
    assert [answer["callers"][0]["function"]["name"] for answer in answers] == ["main", "after"]


def test_calls_have_their_lines_and_lead_on_and_back(web, page, recording):
    view = page(web("-i", recording), "view=calls&symbol=work&dso=prog")
    callers = [("70.00%", "main", "prog.c:8"), ("20.00%", "other", "prog.c:6")]
    assert calls(view, "callers") == callers
    assert calls(view, "callees") == [
        ("40.00%", "Its own code", ""),
        ("30.00%", "leaf", "prog.c:4"),
        ("20.00%", "leaf", "prog.c:3"),
    ]
    assert view.rows(".functions")[1] == {"total": "90.00%", "self": "40.00%", "name": "work", "dso": "prog"}
    view.press(Keys.ENTER, Keys.DOWN, Keys.ENTER)
    assert calls(view, "callers") == [("20.00%", "main", "prog.c:9")]
    assert "other" in view.text(".functions [aria-selected=true]")
    assert calls(view.back(), "callers") == callers

    view.click(".callees a", "prog.c:3")
    wanted = {"view": ["annotate"], "symbol": ["work"], "dso": ["prog"], "file": ["prog.c"], "line": ["3"]}
    assert "leaf();" in view.text("main [aria-selected=true]")
    assert view.state().items() >= wanted.items()
    view.back().click(".callers a", "other").press("/", "lea")
    assert [row["name"] for row in view.rows(".functions")] == ["leaf"]

    view.go("view=calls&symbol=work&dso=prog&z=no-function:other")
    assert calls(view, "callers") == [("87.50%", "main", "prog.c:8")]
    assert (
        "No stack has this function" in view.go("view=calls&symbol=other&dso=prog&z=no-function:other").text()
    )


def test_a_recording_without_stacks_says_how_to_get_them(web, page):
    recording = one_process()
    recording.sample(PID, LIBRARY)
    assert "perf record -g" in page(web("-i", recording), "view=calls").text(".notice")
