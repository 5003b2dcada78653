"""The right statement for a line of generated C comes from the comments that cobc writes into it."""

import json
import re
import subprocess
from pathlib import Path

import pytest

from support import Recording
from support.chains import llvm_chains, parse_chains
from support.programs import Program
from support.running import Tool

PID = 100
LEDGER = """\
IDENTIFICATION DIVISION.
PROGRAM-ID. DAY-BOOK.
DATA DIVISION.
WORKING-STORAGE SECTION.
01 N PIC 9(9) COMP-5.
01 T PIC 9(15) VALUE 0.
01 W PIC X(40).
PROCEDURE DIVISION.
MAIN-WORK SECTION.
FIRST-STEP.
    PERFORM VARYING N FROM 1 BY 1 UNTIL N > 9
       PERFORM END-OF-DAY THRU DAY-EXIT
       CALL "INNER" USING BY CONTENT 5
       EVALUATE N
        WHEN 3 DISPLAY "a. B. c"
        WHEN 4 CONTINUE
       END-EVALUATE
       COPY "step.cpy".
    END-PERFORM.
    CALL "SECOND".
    GOBACK.
*> NOT-ONE.
closing section.
END-OF-DAY. STRING "a" T INTO W.
    DISPLAY W.
DAY-EXIT.
    EXIT.
IDENTIFICATION DIVISION.
PROGRAM-ID. INNER.
DATA DIVISION.
WORKING-STORAGE SECTION.
01 U PIC 9(15) VALUE 0.
PROCEDURE DIVISION.
    COMPUTE U = U + U / 7.
END PROGRAM INNER.
END PROGRAM DAY-BOOK.
IDENTIFICATION DIVISION.
PROGRAM-ID. SECOND.
PROCEDURE DIVISION.
ONLY-ONE.
    DISPLAY "x".
END PROGRAM SECOND.
"""
STEP = "    COMPUTE T = T + N * 3 / 7\n"


def build(folder, *flags):
    """Returns the program, and the lines of its C, which is deleted."""
    for name, text in (("ledger.cob", LEDGER), ("step.cpy", STEP)):
        fixed = "".join(
            f"{number:06}{'' if line[0] == '*' else ' '}{line}".ljust(72) + "LEDGER.\r\n"
            for number, line in enumerate(text.splitlines())
        )
        (folder / name).write_text(text if "-free" in flags else fixed)
    subprocess.run(["cobc", "-g", *flags, "-o", "ledger.so", "ledger.cob"], cwd=folder, check=True)
    generated = (folder / "ledger.c").read_text().splitlines()
    for file in folder.glob("ledger.c*"):
        if file.suffix != ".cob":
            file.unlink()
    return Program(folder / "ledger.so"), generated


def statements_of(generated):
    """For each line from 1 on, the (file, line) that it should be shown as."""
    places, statement = [None], None
    for number, text in enumerate(generated, 1):
        if found := re.search(r"/\* Line: (\d+) .*: (\S+) \*/", text):
            statement = (found[2], int(found[1]))
        elif "/* Program exit */" in text:
            statement = None
        places.append(statement or ("ledger.c", number))
    return places


def sampled(program, address):
    recording = Recording()
    recording.comm(PID, "ledger")
    program.map_into(recording, PID)
    recording.sample(PID, program.bias + address)
    return recording


def string_call(program):
    return next(call.address for call in program.calls("DAY__BOOK_") if "cob_string_append" in call.text)


@pytest.mark.parametrize(
    "flags", ["-x", "-x -O2", "-m -free", "-m -O2", "-x -Os", "-x -debug", "-x -debug -O2", "-x -A -gdwarf-4"]
)
def test_each_call_is_on_its_statement_and_set_up_stays_apart(hotlens, tmp_path, flags):
    program, generated = build(tmp_path, *flags.split())
    calls = [call for name in program.symbols if name[0].isupper() for call in program.calls(name)]
    # The tracing of a heading is no statement.
    addresses = [call.address for call in calls if not re.search("cob_trace_(entry|sect|para)", call.text)]
    (tmp_path / "list").write_text("".join(f"{address:x}\n" for address in addresses))
    tool = Tool(Path(hotlens.program).parent / "tests/print_chains", tmp_path)
    found = [
        (Path(chain[-1].file).name, chain[-1].line)
        for chain in parse_chains(tool(program.path, 2, tmp_path / "list").stdout)
    ]
    places = statements_of(generated)
    raw = [(Path(chain[-1].file).name, chain[-1].line) for chain in llvm_chains(program.path, addresses)]
    expected = [places[line] if name == "ledger.c" else (name, line) for name, line in raw]
    assert {("step.cpy", 1), ("ledger.cob", 24), ("ledger.cob", 41)} <= set(expected)
    assert found == expected


def test_the_srcline_key_has_the_statement_unless_the_c_is_asked_for(hotlens, tmp_path):
    program, generated = build(tmp_path, "-x")
    report = ("report", "-i", sampled(program, string_call(program)), "-s", "srcline")
    line = next(number for number, text in enumerate(generated, 1) if "cob_string_append" in text)
    assert "ledger.cob:24" in hotlens(*report).stdout
    assert f"ledger.c:{line}" in hotlens(*report, "--generated-lines").stdout


def regions_of(hotlens, program):
    recording = sampled(program, string_call(program))
    output = hotlens("annotate", "-i", recording, "--format", "json", "DAY-BOOK").stdout
    (function,) = json.loads(output)["functions"]
    (source,) = [source for source in function["sources"] if source["file"].endswith("ledger.cob")]
    return [(region["kind"], region["name"], region["line"], *region["self"]) for region in source["regions"]]


@pytest.mark.parametrize("flags", ["-x", "-x -free"])
def test_a_program_is_annotated_by_its_name_with_paragraph_totals(hotlens, tmp_path, flags):
    program, _ = build(tmp_path, *flags.split())
    assert regions_of(hotlens, program) == [
        ("section", "MAIN-WORK", 9, 0),
        ("paragraph", "FIRST-STEP", 10, 0),
        ("section", "closing", 23, 1),
        ("paragraph", "END-OF-DAY", 24, 1),
        ("paragraph", "DAY-EXIT", 26, 0),
        ("paragraph", "ONLY-ONE", 40, 0),
    ]


def test_sections_have_totals_without_the_text(hotlens, tmp_path):
    program, _ = build(tmp_path, "-x")
    (tmp_path / "ledger.cob").unlink()
    regions = [(kind, name.upper(), *rest) for kind, name, *rest in regions_of(hotlens, program)]
    assert regions == [("section", "MAIN-WORK", 9, 0), ("section", "CLOSING", 23, 1)]


def test_a_parsers_skeleton_is_not_charged_to_an_action(hotlens, compile_program):
    program = compile_program(
        'void work(void) {}\nint main(void) {\n#line 70 "grammar.y"\nwork();\n#line 6 "prog.c"\nwork();\n}\n'
    )
    recording = sampled(program, program.calls("main")[1].address)
    assert "prog.c:6" in hotlens("report", "-i", recording, "-s", "srcline").stdout


def test_the_deleted_c_is_missed_only_when_it_is_asked_for(hotlens, tmp_path):
    program, _ = build(tmp_path, "-x")
    annotate = ("annotate", "-i", sampled(program, string_call(program)), "DAY-BOOK")
    assert "not found" not in hotlens(*annotate).stdout
    assert "ledger.c was not found" in hotlens(*annotate, "--generated-lines").stdout
    (tmp_path / "ledger.cob").unlink()
    assert "ledger.cob was not found" in hotlens(*annotate).stdout
