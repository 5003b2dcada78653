"""Data types in the browser. Costs are those put in; offsets follow from the C layout rules of x86-64."""

import json

import pytest
from selenium.webdriver import Keys

from support.scenes import PID, recording_of

SOURCE = """
struct span { int from, to; };
struct job { char state; struct span at; char name[52]; long done; };
struct large { MANY long hot; };
void set_state(struct job *j) { j->state = 1; }
void set_to(struct job *j) { j->at.to = 1; }
void set_done(struct job *j) { j->done = 1; }
void set_hot(struct large *l) { l->hot = 1; }
int main(void) { return 0; }
""".replace("MANY", "".join(f"long cold{i}; " for i in range(200)))


def jobs(compile_program, *flags):
    program = compile_program(
        SOURCE, "-O2", "-fcf-protection=none", *flags
    )  # functions start with their store
    recording = recording_of(program, "page-faults", "cpu-clock")
    for function, count in {"set_state": 1, "set_to": 3, "set_done": 4, "set_hot": 2, "main": 10}.items():
        recording.sample(PID, program.at(function), count=count, period=10)
    recording.sample(PID, program.at("set_to"), event=1, period=7)
    return recording


@pytest.fixture(scope="module")
def recording(compile_program):
    return jobs(compile_program)


def fields(view):
    columns = ("cost:0", "cost:1", "offset", "size", "field")
    return [" ".join(row[name] for name in columns if row.get(name)) for row in view.rows(".fields")]


def test_types_and_fields_cost_what_the_command_line_says(web, hotlens, recording):
    expected = json.loads(hotlens("annotate", "-i", recording, "--data-type", "--format", "json").stdout)[
        "types"
    ]
    server = web("-i", recording)
    types = server.get("api/types")["types"]
    assert [(each["name"], [cost[1] for cost in each["costs"]]) for each in types] == [
        (each["name"], each["period"]) for each in expected
    ]
    job = {"id": types[0]["id"], "dso": "prog"}
    rows = server.get("api/fields", **job)["rows"]
    assert [
        (row["offset"], row["size"], [cost[1] for cost in row["costs"]])
        for row in rows
        if row["depth"] == 1 and row["kind"] in ("plain", "open")
    ] == [(field["offset"], field["size"], field["period"]) for field in expected[0]["fields"]]
    server.get("api/uses", status=400, row=len(rows), **job)
    server.get("api/fields", status=422, z="function:set_hot", **job)


def test_fields_fold_and_sort_and_lead_to_their_instructions(web, page, recording):
    view = page(web("-i", recording), "view=types", size=(1440, 1200))
    assert [(row["cost:0"], row["name"]) for row in view.rows(".types")] == [
        ("40.00%", "struct job"),
        ("10.00%", "struct large"),
    ]
    assert fields(view) == [
        "100.00% 100.00% 0 72 struct job {",
        "12.50% 0 1 char state;",
        "1 3 /* hole */",
        "37.50% 100.00% 4 8 struct span at {",
        "4 4 int from;",
        "37.50% 100.00% 8 4 int to;",
        "};",
        "12 52 char[52] name;",
        "/* cache line 1, from offset 64 */",
        "50.00% 64 8 long int done;",
        "};",
    ]
    view.click(".fields [role=gridcell]", "span at").press(Keys.LEFT)
    view.click(".fields [role=columnheader]", "page-faults").reload()
    assert fields(view)[1:4] == [
        "50.00% 64 8 long int done;",
        "37.50% 100.00% 4 8 struct span at {...};",
        "12.50% 0 1 char state;",
    ]
    assert [(row["cost:0"], row["name"], row["line"]) for row in view.rows(".uses")] == [
        ("37.50%", "set_to", "prog.c:6")
    ]
    view.click(".uses a", "0x8(%rdi)")
    assert (view.state()["view"], view.state()["symbol"]) == (["annotate"], ["set_to"])

    view.go("view=types&z=function:set_hot")
    assert fields(view)[1] == "0 1600 /* 200 fields without samples */"
    assert fields(view.click("main label", "All fields"))[1] == "0 8 long int cold0;"


def test_a_program_without_debug_information_is_named(web, page, compile_program):
    notice = page(web("-i", jobs(compile_program, "-g0")), "view=types").text(".notice")
    assert "No sample has a known data type" in notice
    assert "prog" in notice
