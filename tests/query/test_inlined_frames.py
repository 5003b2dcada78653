"""Inlined functions in stacks, and the keys that go by source line."""

import pytest

from support.scenes import LIBRARY, PID, one_process, recording_of

SOURCE = """\
volatile int sink;
__attribute__((noinline)) void leaf(void) { sink++; }
static inline __attribute__((always_inline)) void inner(void)
{
    leaf();
}
static inline __attribute__((always_inline)) void middle(void)
{
    inner();
}
int main(void)
{
    middle();
    return 0;
}
"""


@pytest.fixture(scope="module")
def program(compile_program):
    return compile_program(SOURCE)


@pytest.fixture
def recording(program):
    """Three samples in leaf, and one on the call to it."""
    recording = recording_of(program, comm="app")
    recording.sample(PID, program.at("leaf", 8), callers=program.returns("main"), count=3)
    recording.sample(PID, program.bias + program.calls("main")[0].address, callers=[])
    return recording


def test_inlined_functions_are_frames_by_default(hotlens, recording):
    assert hotlens.folded(recording) == {"app;main;middle;inner;leaf": 3, "app;main;middle;inner": 1}
    assert hotlens.folded(recording, "--no-inline") == {"app;main;leaf": 3, "app;main": 1}


def test_an_inlined_function_has_children_and_its_host_has_the_self_cost(hotlens, recording):
    rows = {row.symbol: (row["Children"], row["Self"]) for row in hotlens.report(recording, "-s", "symbol")}
    assert rows == {
        "main": (100, 25),
        "middle (inlined)": (100, 0),
        "inner (inlined)": (100, 0),
        "leaf": (75, 75),
    }


def test_self_cost_is_on_the_innermost_line_and_each_call_has_children(hotlens, recording):
    rows = hotlens.report(recording, "-s", "srcline")
    assert {row["Source:Line"]: (row["Children"], row["Self"]) for row in rows} == {
        "prog.c:13": (100, 0),
        "prog.c:9": (100, 0),
        "prog.c:5": (100, 25),
        "prog.c:2": (75, 75),
    }


def test_source_files_go_by_base_name_unless_the_full_path_is_asked_for(hotlens, recording, program):
    assert [row["Source File"] for row in hotlens.report(recording, "-s", "srcfile")] == ["prog.c"]
    (row,) = hotlens.report(recording, "-s", "srcfile", "--full-source-path")
    assert row["Source File"] == str(program.path.parent / "prog.c")


def test_without_a_line_srcline_is_an_offset_in_the_symbol_or_the_binary(hotlens, compile_program):
    program, recording = compile_program(SOURCE, "-g0"), one_process()
    program.map_into(recording, PID)
    recording.sample(PID, program.at("leaf", 12), count=2)
    recording.sample(PID, LIBRARY + 0xAB)
    assert [row["Source:Line"] for row in hotlens.report(recording, "-s", "srcline")] == [
        "leaf+12",
        "libone.so[ab]",
    ]


def test_folded_stacks_can_be_weighed_by_period(hotlens):
    recording = one_process()
    recording.sample(PID, LIBRARY, period=21, count=2)
    assert hotlens.folded(recording, "--period") == {"app;[libone.so]": 42}
