"""Costs are those that each test records, or those of `hotlens annotate`; instructions are objdump's."""

import json
import shutil
import subprocess

import pytest
from selenium.webdriver import Keys

from support import Branch, Event
from support.programs import Program
from support.scenes import PID, recording_of

SOURCE = r"""#include "twice.h"
volatile int sink;
void alpha(void) { sink++; }
void beta(void) { sink--; }
void (*volatile hook)(void) = alpha;
int other(void);
static void helper(void) { sink = twice(sink); }
void work(int n) {
    /* a comment that goes on
       while </script><b>x</b> */
    for (int i = 0; i < n; i++) {
        alpha();
        hook();
        sink = twice(i);
    }
    helper();
}
int main(void) { work(3); return other(); }
"""
HEADER = "static inline __attribute__((always_inline)) int twice(int x) {\n    return x ^ 77;\n}\n"
OTHER = "static int helper(void) { return 4; }\nint other(void) { return helper(); }\n"
LEFT, RIGHT = ".annotate-source", ".annotate-assembly"


@pytest.fixture(scope="module")
def program(compile_program, tmp_path_factory):
    folder = tmp_path_factory.mktemp("more")
    (folder / "twice.h").write_text(HEADER)
    (folder / "other.c").write_text(OTHER)
    return compile_program(SOURCE, f"-I{folder}", folder / "other.c")


def address_of(program, function, word):
    return next(code.address for code in program.instructions(function) if word in code.text)


@pytest.fixture
def recording(program):
    """Of 20 samples of cycles in or beneath `work`, thread 7 has the 6 in `beta`, and 1 in `twice`."""
    recording = recording_of(program, Event("cycles"), Event("instructions"))
    direct, indirect, _ = program.returns("work")
    roots = [program.returns("main")[0], program.returns("_start")[0]]
    inlined = program.bias + address_of(program, "work", "xor")
    recording.sample(PID, program.at("alpha", 8), callers=[direct, *roots], count=5)
    recording.sample(PID, program.at("alpha", 8), callers=[indirect, *roots], count=4)
    recording.sample(PID, program.at("beta", 8), callers=[indirect, *roots], count=6, tid=7)
    recording.sample(PID, inlined, callers=roots, count=4)
    recording.sample(PID, inlined, callers=roots, tid=7)
    recording.sample(PID, inlined, callers=roots, count=2, event=1)
    recording.sample(PID, program.bias + address_of(program, "helper", "xor"), callers=roots, count=5)
    return recording


def annotated(hotlens, recording, name, *options):
    text = hotlens("annotate", "-i", recording, "--format", "json", *options, name).stdout
    return json.loads(text)["functions"][0]


def samples(row, member):
    return [cost[0] for cost in row.get(member, [[0], [0]])]


def selected(page, pane, column):
    return page.text(f"{pane} [aria-selected=true] [data-column={column}]").strip()


def marked(page, pane, column):
    script = "return [...document.querySelectorAll(arguments[0])].map((cell) => cell.textContent)"
    return page.run(script, f"{pane} .marked [data-column={column}]")


def costs_on(page, pane, key):
    columns = ("self0", "self1", "inclusive0", "inclusive1")
    rows = [row for row in page.rows(pane) if row[key] and any(row[name] for name in columns)]
    return sorted((row[key], [int(row[name] or 0) for name in columns]) for row in rows)


def costs_in(rows, key):
    return sorted((key(row), row["self"] + row["inclusive"]) for row in rows if any(row["inclusive"]))


@pytest.mark.parametrize(
    ("zooms", "options"),
    [
        (["function:alpha"], ["--focus", "alpha"]),
        (["no-function:alpha", "thread:7"], ["--ignore", "alpha", "--tid", "7"]),
        (["hide-function:beta"], ["--hide-frames", "beta"]),
    ],
)
def test_a_filter_gives_the_costs_of_its_option(hotlens, web, recording, zooms, options):
    reply = web("-i", recording).get("api/annotate", symbol="work", dso="prog", z=zooms)
    expected = annotated(hotlens, recording, "work", *options)
    for rows, key, wanted in (("assembly", "address", "instructions"), ("source", "hasCode", "lines")):
        found = [samples(row, "self") + samples(row, "inclusive") for row in reply[rows] if key in row]
        assert sorted(found) == sorted(row["self"] + row["inclusive"] for row in expected[wanted])
    assert samples(reply["function"], "inclusive") == expected["inclusive"]


def test_a_symbol_is_never_taken_for_a_file(web, program, recording):
    server = web("-i", recording)
    for name in ("prog.c", program.path.parent / "prog.c", "./prog.c", "twice.h"):
        assert "no function is named" in server.get("api/annotate", 422, symbol=name)["error"]
    assert "but prog has one" in server.get("api/annotate", 422, symbol="work", dso="libc.so.6")["error"]
    server.get("api/annotate", 400, symbol="")


def test_source_text_can_be_left_out(web, recording):
    server = web("-i", recording)
    whole, bare = (server.get("api/annotate", symbol="work", source=wanted) for wanted in (1, 0))
    assert "i < n" in json.dumps(whole)
    assert whole["assembly"] == bare["assembly"]
    assert [{name: row[name] for name in row if name != "text"} for row in whole["source"]] == bare["source"]


def test_the_page_has_the_commands_costs_under_a_filter_too(hotlens, web, page, recording):
    shown = page(web("-i", recording), "view=annotate", size=(1800, 1200))
    listed = [(row["function"], row["self"]) for row in shown.rows()]
    assert listed == [("alpha", "36.00%"), ("beta", "24.00%"), ("work", "20.00%"), ("helper", "20.00%")]
    shown.click("a", "work")
    assert shown.text("[data-figure=inclusive]") == "inclusive 80.00%"
    assert (selected(shown, RIGHT, "inclusive0"), selected(shown, LEFT, "line")) == ("50.00%", "13")
    callees = [(row["code"].split()[1], row["inclusive0"]) for row in shown.rows(RIGHT) if "↳" in row["code"]]
    assert callees == [("beta", "30.00%"), ("alpha", "20.00%")]
    assert "</script><b>x</b>" in shown.find(".syntax-comment", "while").text
    assert shown.find(f"{LEFT} .syntax-keyword", "for")

    for fragment, options in (("", []), ("&z=thread:7", ["--tid", "7"])):
        shown.go(f"view=annotate&symbol=work&unit=samples{fragment}")
        expected = annotated(hotlens, recording, "work", *options)
        assert costs_on(shown, RIGHT, "address") == costs_in(
            expected["instructions"], lambda row: row["address"][2:]
        )
        assert costs_on(shown, LEFT, "line") == costs_in(expected["lines"], lambda row: str(row["line"]))


def test_the_panes_are_linked_and_keep_their_selections(web, page, program, recording):
    shown = page(web("-i", recording), "view=annotate&symbol=work&file=prog.c&line=12", size=(1800, 1200))
    direct, indirect, _ = (f"{call.address:x}" for call in program.calls("work"))
    inlined = f"{address_of(program, 'work', 'xor'):x}"
    assert marked(shown, RIGHT, "address") == [direct]
    shown.click(f"{RIGHT} [data-column=address]", inlined)
    assert sorted(marked(shown, LEFT, "line")) == ["14", "2"]
    assert shown.text(".annotate-status") == "twice, twice.h:2 inlined at prog.c:14"

    shown.click(f"{RIGHT} [role=columnheader][data-column=inclusive0]")
    assert [row["address"] for row in shown.rows(RIGHT)[:5]] == [indirect, "", "", direct, inlined]
    assert selected(shown, RIGHT, "address") == inlined
    assert selected(shown.press(Keys.ARROW_UP), RIGHT, "address") == direct
    shown.press(Keys.ARROW_LEFT).click(f"{LEFT} [role=columnheader][data-column=inclusive0]")
    assert selected(shown, LEFT, "line") == "12"
    assert selected(shown.press(Keys.ARROW_UP), LEFT, "line") == "13"
    assert selected(shown, RIGHT, "address") == indirect

    assert "bytes" not in shown.rows(RIGHT)[0]
    shown.right_click(f"{RIGHT} [role=columnheader]").click("[role^=menuitem]", "Bytes")
    shown.drag(".annotate-split", (0.46, 300), (0.6, 300)).reload()
    assert (selected(shown, RIGHT, "bytes")[:2], selected(shown, LEFT, "line")) == ("ff", "13")
    assert shown.find(LEFT).size["width"] == pytest.approx(0.6 * 1800, abs=20)


def test_keys_lead_to_hot_rows_matches_jumps_and_callees(web, page, program, recording):
    shown = page(web("-i", recording), "view=annotate&symbol=work")
    direct, indirect, _ = (f"{call.address:x}" for call in program.calls("work"))
    assert selected(shown.press("]"), RIGHT, "address") == direct
    assert shown.press(Keys.ENTER).text(".annotate-name") == "alpha"
    assert selected(shown.back(), RIGHT, "address") == direct
    assert selected(shown.press("["), RIGHT, "address") == indirect
    assert shown.press(Keys.ENTER).click("[role^=menuitem]", "beta").text(".annotate-name") == "beta"

    jump = next(code for code in program.instructions("work") if code.text.startswith("jl"))
    shown.back().press("/", "jl", Keys.ENTER)
    assert selected(shown, RIGHT, "address") == f"{jump.address:x}"
    assert shown.find(".annotate-arrows .chosen")
    assert selected(shown.press(Keys.ENTER), RIGHT, "address") == jump.text.split()[1]
    assert selected(shown.back(), RIGHT, "address") == f"{jump.address:x}"


def test_a_name_leads_to_its_namesakes_and_to_where_it_is_inlined(web, page, program, recording):
    recording.sample(PID, program.bias + address_of(program, "work", "xor"))
    shown = page(web("-i", recording), "view=annotate&symbol=twice&dso=prog")
    assert (shown.text(".annotate-name"), selected(shown, RIGHT, "code")[:3]) == ("work", "xor")
    assert "inlined in helper" in shown.text(".annotate-heading select")

    assert "twice(sink)" in shown.go("view=annotate&symbol=helper&dso=prog").text(LEFT)
    shown.find(".annotate-heading select").send_keys(Keys.ARROW_DOWN)
    assert "return 4" in shown.settle().reload().text(LEFT)
    shown.go("view=annotate").go("view=annotate&symbol=helper&file=other.c&line=1")
    assert "return 4" in shown.text(LEFT)


def test_a_cold_part_is_no_namesake_and_the_exact_name_comes_before_a_hotter_copy(web, compile_program):
    names = {"work": "jmp work.cold", "work.cold": "ud2", "work.part.0": "ret"}
    code = "".join(
        f".type {name}, @function; {name}: {body}; .size {name}, . - {name};" for name, body in names.items()
    )
    program = compile_program(f'__asm__(".text; {code}"); int main(void) {{ return 0; }}')
    recording = recording_of(program)
    for count, name in enumerate(names, 1):
        recording.sample(PID, program.at(name), count=count)
    server = web("-i", recording)
    for name, expected in (("work", ["work", "work.part.0"]), ("work.cold", ["work"])):
        assert [choice["symbol"] for choice in server.get("api/annotate", symbol=name)["choices"]] == expected


def test_what_is_missing_is_explained(web, page, compile_program):
    program = compile_program("int main(void) { return 7; }")
    (program.path.parent / "prog.c").unlink()
    recording = recording_of(program)
    recording.sample(PID, program.at("main"))
    shown = page(web("-i", recording), "view=annotate&symbol=main")
    assert "prog.c" in shown.text(f"{LEFT} .annotate-message")
    assert selected(shown, LEFT, "self0") == "100.00%"
    program.path.unlink()
    assert str(program.path) in web("-i", recording).get("api/annotate", 422, symbol="main")["error"]


def test_branch_records_give_ipc_and_cycles_in_a_function_of_100000_instructions(web, page, compile_program):
    code = ".text; .globl work; .type work, @function; work: .fill 99999, 1, 0x90; ret; .size work, . - work"
    program = compile_program(f'__asm__("{code}"); int main(void) {{ return 0; }}', "-g0")
    recording, main, end = recording_of(program), program.at("main"), program.at("work", 99999)
    for cycles in (2, 6):
        recording.sample(PID, end, branch_stack=[Branch(end, main, cycles), Branch(main, end - 7)])
    shown = page(web("-i", recording), "view=annotate&symbol=work")
    assert [selected(shown, RIGHT, name) for name in ("code", "ipc", "cycles")] == [
        "ret",
        "2.00",
        "4.0 (2/6)",
    ]
    assert len(shown.rows(RIGHT)) < 50
    assert "-g" in shown.text(LEFT)


@pytest.mark.skipif(not shutil.which("cobc"), reason="needs GnuCOBOL")
def test_cobol_has_its_statements_and_paragraphs(hotlens, web, page, tmp_path):
    lines = [
        "IDENTIFICATION DIVISION.",
        "PROGRAM-ID. BOOK.",
        "PROCEDURE DIVISION.",
        "GREET.",
        '    DISPLAY "hi".',
    ]
    (tmp_path / "book.cob").write_text("".join(f"       {line}\n" for line in lines))
    subprocess.run(["cobc", "-g", "-o", "book.so", "book.cob"], cwd=tmp_path, check=True)
    program = Program(tmp_path / "book.so")
    recording = recording_of(program)
    recording.sample(PID, program.bias + address_of(program, "BOOK_", "cob_display"), count=3)
    shown = page(web("-i", recording), "view=annotate&symbol=BOOK&unit=samples")
    assert (selected(shown, LEFT, "line"), selected(shown, LEFT, "self0")) == ("5", "3")
    assert shown.find(".syntax-keyword", "DISPLAY")
    assert [row["self0"] for row in shown.rows(LEFT) if row["code"] == "paragraph GREET"] == ["3"]


def test_the_source_starts_above_the_signature(web, recording):
    rows = web("-i", recording).get("api/annotate", symbol="work")["source"]
    first = SOURCE.splitlines().index("void work(int n) {")
    assert [row["text"] for row in rows if row["row"] == "line"][:5] == SOURCE.splitlines()[
        first - 4 : first + 1
    ]


def test_making_a_function_the_root_leaves_self_cost_where_it_was(web, recording):
    server = web("-i", recording)
    work = server.get("api/annotate", symbol="work", z="callees:work")["function"]
    assert (samples(work, "self"), samples(work, "inclusive")) == ([5, 2], [20, 2])
    hottest = server.get("api/annotate", z="callees:main")["hottest"]
    assert {row["name"]: row["self"][0][0] for row in hottest} == {
        "alpha": 9,
        "beta": 6,
        "work": 5,
        "helper": 5,
    }


def test_the_callers_view_opens_after_an_annotation_has_loaded_the_blocks(web, abc):
    recording = recording_of(abc)
    for offset in range(1, 40):
        branches = [
            Branch(abc.at("main", offset), abc.at("alpha"), 2),
            Branch(abc.at("beta"), abc.at("main")),
        ]
        recording.sample(PID, abc.at("alpha"), callers=[abc.at("main", 8)], branch_stack=branches)
    server = web("-i", recording)
    server.get("api/annotate", symbol="alpha")
    calls = server.get("api/calls", symbol="alpha")
    assert calls == web("-i", recording).get("api/calls", symbol="alpha")
    assert "main" in json.dumps(calls)
