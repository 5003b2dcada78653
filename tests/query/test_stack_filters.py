"""Filters that choose samples by their stack, or change it."""

import json
from collections import Counter
from itertools import groupby

import pytest

from support.scenes import LIBRARY, PID, busy_machine, recording_of, with_stacks

STACKS = {"main;alpha;beta": 40, "main;alpha": 20, "main;gamma;alpha;alpha;gamma": 30, "main;beta": 10}

INLINING = """\
volatile int sink;
__attribute__((noinline)) void leaf(void) { sink++; }
static inline __attribute__((always_inline)) void inner(void) { leaf(); }
static inline __attribute__((always_inline)) void middle(void) { inner(); }
int main(void) { middle(); return 0; }
"""


@pytest.fixture
def recording(abc):
    return with_stacks(abc, STACKS)


def shares(tool, recording, *options, key="symbol", title="Symbol"):
    rows = tool.report(recording, "-s", key, *options)
    return {row[title].removeprefix("[.] "): row["Overhead"] for row in rows}


def test_focus_and_ignore_keep_the_total_and_may_repeat(hotlens, recording):
    assert shares(hotlens, recording, "--no-children", "--focus", "alp", "--focus", "^b") == {"beta": 40}
    assert shares(hotlens, recording, "--no-children", "--ignore", "gamma|beta") == {"alpha": 20}


def test_callers_split_a_functions_cost(hotlens, recording):
    assert shares(hotlens, recording, "--callers", "alpha") == {"main": 60, "gamma": 30}
    assert shares(hotlens, recording, "--callers", "beta", "--percentage", "relative") == {
        "alpha": 80,
        "main": 20,
    }
    assert shares(hotlens, recording, "--callers", "main") == {"[unknown caller]": 100}


def test_callees_split_a_functions_cost(hotlens, recording):
    assert shares(hotlens, recording, "--callees", "alpha") == {"beta": 40, "gamma": 30, "alpha": 20}
    assert shares(hotlens, recording, "--callees", "main") == {"alpha": 60, "gamma": 30, "beta": 10}


def test_children_add_the_indirect_callees(hotlens, recording):
    rows = hotlens.report(recording, "-s", "symbol", "--callees", "main", "--children")
    assert {row.symbol: (row["Children"], row["Self"]) for row in rows} == {
        "main": (100, 0),
        "alpha": (90, 60),
        "beta": (50, 10),
        "gamma": (30, 30),
    }


def test_ignored_callees_are_charged_to_the_outermost_match(reader, recording):
    assert shares(reader, recording, "--no-children", "-g", "graph", "--ignore-callees", "alpha") == {
        "alpha": 90,
        "beta": 10,
    }


def test_with_children_max_stack_keeps_the_outermost_frames_and_the_sampled_one(reader, recording):
    rows = reader.report(recording, "-s", "symbol", "--max-stack", "2")
    assert {row.symbol: row["Children"] for row in rows} == {
        "main": 100,
        "alpha": 60,
        "beta": 50,
        "gamma": 30,
    }


def test_the_parent_is_the_first_match_in_the_order_of_graphs(reader, abc):
    recording = with_stacks(abc, {"main;gamma;alpha": 3, "main;beta": 1})

    def parents(*options):
        rows = reader(
            "report", "--stdio", "-q", "-i", recording, "-s", "parent", "-p", "alpha|gamma", *options
        )
        lines = [line.split() for line in rows.stdout.splitlines() if line[:9].strip()[:1].isdigit()]
        return {cells[-1]: cells[0] for cells in lines}

    assert parents() == {"gamma": "75.00%", "[other]": "25.00%"}
    assert parents("--no-children") == {"alpha": "75.00%", "[other]": "25.00%"}
    assert parents("-x") == {"gamma": "75.00%"}


def test_a_parent_pattern_adds_its_column(reader, recording):
    rows = reader.report(recording, "--no-children", "-s", "symbol", "-p", "alpha")
    assert {(row.symbol, row["Parent symbol"]): row["Samples"] for row in rows} == {
        ("beta", "alpha"): 40,
        ("gamma", "alpha"): 30,
        ("alpha", "alpha"): 20,
        ("beta", "[other]"): 10,
    }


def test_unresolved_callers_can_be_hidden(hotlens, abc):
    recording = with_stacks(abc, {})
    recording.sample(PID, abc.at("beta", 8), callers=[LIBRARY, abc.at("main", 8)])
    assert hotlens.folded(recording, "-U") == {"app;main;beta": 1}


def test_a_pattern_that_matches_nothing_is_an_error_only_if_nothing_is_left(hotlens, recording):
    assert "did you mean alpha?" in hotlens("report", "-i", recording, "--focus", "alhpa", status=1).stderr
    assert "did you mean alpha?" in hotlens("report", "-i", recording, "--callers", "alhpa", status=1).stderr
    assert "did you mean alpha?" in hotlens("report", "-i", recording, "--hide-frames", "alhpa").stderr
    assert (
        "no sample is left after --ignore"
        in hotlens("report", "-i", recording, "--ignore", "main", status=1).stderr
    )


def callers_of_alpha(stack):
    last = len(stack) - stack[::-1].index("alpha")
    while last and stack[last - 1] == "alpha":
        last -= 1
    return stack[:last] or ["[unknown]"]


MODELS = {
    "--focus alpha": lambda stack: "alpha" in stack and stack,
    "--ignore alpha|beta": lambda stack: not {"alpha", "beta"} & set(stack) and stack,
    "--hide-frames alpha|beta": lambda stack: [f for f in stack if f not in ("alpha", "beta")] or stack[:1],
    "--ignore-callees alpha": lambda stack: stack[: stack.index("alpha") + 1] if "alpha" in stack else stack,
    "--collapse-recursion": lambda stack: [name for name, _ in groupby(stack)],
    "--callees alpha": lambda stack: "alpha" in stack and stack[stack.index("alpha") :],
    "--callers alpha": lambda stack: "alpha" in stack and callers_of_alpha(stack),
    "--max-stack 3": lambda stack: stack[-3:],
}


@pytest.mark.parametrize(
    "steps",
    [
        *([step] for step in MODELS),
        ["--focus alpha", "--hide-frames alpha|beta", "--max-stack 3"],
        ["--callees alpha", "--max-stack 3"],
        ["--hide-frames alpha|beta", "--collapse-recursion", "--max-stack 3"],
        ["--ignore-callees alpha", "--callers alpha"],
    ],
    ids=" ".join,
)
def test_random_stacks_change_as_a_model_says(hotlens, abc, steps):
    recording, folded = busy_machine(abc, 2000)
    expected = Counter()
    for line, count in folded.items():
        comm, *stack = line.split(";")
        for step in steps:
            stack = stack and MODELS[step](stack)
        if stack:
            expected[";".join([comm, *stack])] += count
    assert hotlens.folded(recording, *" ".join(steps).split()) == expected


@pytest.fixture(scope="module")
def inlined(compile_program):
    """Three samples in main;middle;inner;leaf and one in main;middle;inner."""
    program = compile_program(INLINING)
    recording = recording_of(program, comm="app")
    recording.sample(PID, program.at("leaf", 8), callers=program.returns("main"), count=3)
    recording.sample(PID, program.bias + program.calls("main")[0].address, callers=[])
    return recording


@pytest.mark.parametrize(
    ("options", "stacks", "costs"),
    [
        ("--focus middle --ignore leaf", {"main;middle;inner": 1}, {"main": 25}),
        ("--hide-frames middle", {"main;inner;leaf": 3, "main;inner": 1}, {"leaf": 75, "main": 25}),
        ("--hide-frames main|leaf", {"middle;inner": 4}, {"middle (inlined)": 100}),
        ("--hide-frames .", {"main": 4}, {"main": 100}),
        ("--ignore-callees middle", {"main;middle": 4}, {"middle (inlined)": 100}),
        ("--callers leaf", {"main;middle;inner": 3}, {"inner (inlined)": 75}),
        ("--callers inner --hide-frames middle", {"main": 4}, {"main": 100}),
        ("--callees middle", {"middle;inner;leaf": 3, "middle;inner": 1}, {"inner (inlined)": 100}),
        ("--callees inner", {"inner;leaf": 3, "inner": 1}, {"leaf": 75, "inner (inlined)": 25}),
        ("--max-stack 1", {"leaf": 3, "main;middle;inner": 1}, {"leaf": 75, "main": 25}),
    ],
)
def test_inlined_frames_count(hotlens, inlined, options, stacks, costs):
    assert hotlens.folded(inlined, *options.split()) == {f"app;{stack}": n for stack, n in stacks.items()}
    assert shares(hotlens, inlined, "--no-children", *options.split()) == costs


def test_cost_that_moves_to_a_caller_is_on_the_line_of_the_call(hotlens, inlined):
    def lines(*options):
        return shares(hotlens, inlined, "--no-children", *options, key="srcline", title="Source:Line")

    assert lines("--callers", "inner") == lines("--hide-frames", "inner|leaf") == {"prog.c:4": 100}


def test_recursion_collapses_through_an_inlined_copy(hotlens, compile_program):
    source = """\
volatile int sink;
inline __attribute__((always_inline)) void step(void);
void outer(void) { step(); }
void again(void) __asm__("step");
inline void step(void) { sink++; again(); }
extern void step(void);
int main(void) { return 0; }
"""
    program = compile_program(source)
    recording = recording_of(program, comm="app")
    callers = [*program.returns("step") * 2, *program.returns("outer")]
    recording.sample(PID, program.at("step", 8), callers=callers)
    assert hotlens.folded(recording) == {"app;outer;step;step;step;step": 1}
    assert hotlens.folded(recording, "--collapse-recursion") == {"app;outer;step": 1}


def test_annotation_below_a_function_keeps_its_self_cost(hotlens, recording):
    result = hotlens("annotate", "-i", recording, "--format", "json", "--callees", "main", "alpha")
    (function,) = json.loads(result.stdout)["functions"]
    assert sum(instruction["self"][0] for instruction in function["instructions"]) == STACKS["main;alpha"]
