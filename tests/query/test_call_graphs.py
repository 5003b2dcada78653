"""What each word of -g shows. Where `reader` is used, perf prints the same."""

import json
import re

import pytest

from support import Event
from support.recording import Recording
from support.scenes import PID, busy_machine, with_stacks

STACKS = {"main;alpha;gamma": 5, "main;alpha;beta": 2, "main;alpha": 1, "main;beta;gamma": 8, "main": 4}
ROW = re.compile(r"^ +[\d.]+% .*\[\.\] (\w+)")


def graphs(tool, recording, *options):
    """Maps each row's symbol to the lines of its graph, without the margin and those that only link."""
    found, lines = {}, []
    for line in tool("report", "--stdio", "-q", "-i", recording, *options).stdout.splitlines():
        if row := ROW.match(line):
            lines = found.setdefault(row[1], [])
        elif line.strip("| "):
            lines.append(line)
    for lines in found.values():
        margin = min((len(line) - len(line.lstrip()) for line in lines), default=0)
        lines[:] = [line[margin:] for line in lines]
    return found


@pytest.fixture
def recording(abc):
    return with_stacks(abc, STACKS)


def test_a_graph_shows_shares_of_the_event(reader, recording):
    assert graphs(reader, recording, "-g", "graph")["main"] == [
        "---main",
        "   |--40.00%--beta",
        "   |          gamma",
        "    --40.00%--alpha",
        "              |--25.00%--gamma",
        "               --10.00%--beta",
    ]


def test_a_fractal_graph_shows_shares_of_the_branch_above_and_what_is_left(reader, recording):
    assert graphs(reader, recording, "-g", "fractal")["main"] == [
        "---main",
        "   |--40.00%--beta",
        "   |          gamma",
        "   |--40.00%--alpha",
        "   |          |--71.43%--gamma",
        "   |           --28.57%--beta",
        "    --20.00%--[...]",
    ]


def test_a_fractal_threshold_is_of_the_branch_above(hotlens, recording):
    assert graphs(hotlens, recording, "-g", "fractal,30")["main"][4:6] == [
        "   |          |--71.43%--gamma",
        "   |           --28.57%--[...]",
    ]


def test_folded_lists_each_stack_with_its_own_cost(reader, recording):
    assert graphs(reader, recording, "-g", "folded")["main"] == [
        "40.00% main;beta;gamma",
        "25.00% main;alpha;gamma",
        "20.00% main",
        "10.00% main;alpha;beta",
        "5.00% main;alpha",
    ]


def test_flat_counts_the_stacks_that_go_on_too(reader, recording):
    lines = graphs(reader, recording, "-g", "flat,20")["main"]
    assert " ".join(" ".join(lines).split()) == "40.00% main beta gamma 25.00% main alpha gamma 100.00% main"


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (["-g", "folded,count"], ["8 main;beta;gamma", "5 main;alpha;gamma"]),
        (["-g", "count,callee,folded"], ["8 gamma;beta;main", "5 gamma;alpha;main"]),
        (["-g", "fo,co", "--no-children"], ["8 gamma;beta;main", "5 gamma;alpha;main"]),
        (["-g", "folded,count", "--no-children", "-G"], ["8 main;beta;gamma", "5 main;alpha;gamma"]),
        (["-g", "folded,0,1,count"], ["8 main;beta;gamma"]),
        (["-g", "folded,30,count"], ["8 main;beta;gamma"]),
        (["-g", "folded,count", "--percent-limit", "30"], ["8 main;beta;gamma"]),
        (["--percent-limit", "30", "-g", "folded,1,count"], ["8 main;beta;gamma", "5 main;alpha;gamma"]),
        (["-g", "folded", "--hierarchy"], ["40.00% main;beta;gamma", "25.00% main;alpha;gamma"]),
        (["-g", "folded,count", "-F", "overhead,sym"], ["8 main;beta;gamma", "5 main;alpha;gamma"]),
        (["-g", "folded,30", "-g", "count"], ["8 main;beta;gamma"]),
        (["-g", "folded", "--no-call-graph"], []),
        (["-g", "none"], []),
    ],
)
def test_words_and_options_choose_order_threshold_and_limit(reader, recording, options, expected):
    assert graphs(reader, recording, *options)["gamma"] == expected


def test_a_percent_limit_of_zero_shows_every_branch(reader, abc):
    recording = with_stacks(abc, {"main;alpha": 999, "main;beta": 1})
    assert graphs(reader, recording, "-g", "folded,count")["main"] == ["999 main;alpha"]
    assert graphs(reader, recording, "-g", "folded,count", "--percent-limit=0")["main"][1] == "1 main;beta"


def test_the_print_limit_holds_at_each_level_of_a_tree(reader, abc):
    recording = with_stacks(abc, {**STACKS, "main;alpha;gamma": 9})
    assert graphs(reader, recording, "-g", "graph,0,1,count")["main"] == [
        "---main",
        "   |--12--alpha",
        "   |          |--9--gamma",
    ]


@pytest.mark.parametrize(("value", "expected"), [("percent", "75.00%"), ("period", "30"), ("count", "1")])
def test_branches_go_by_period_whatever_is_shown(reader, abc, value, expected):
    recording = with_stacks(abc, {})
    recording.sample(PID, abc.at("alpha", 8), callers=[abc.at("main", 8)], period=30)
    recording.sample(PID, abc.at("beta", 8), callers=[abc.at("main", 8)], period=5, count=2)
    assert graphs(reader, recording, "-g", value)["main"][1] == f"   |--{expected}--alpha"


def test_percentages_have_the_colour_of_their_size(hotlens, abc):
    recording = with_stacks(abc, {"main;alpha": 990, "main;beta": 9, "main;gamma": 1})
    options = ("--stdio-color=always", "-q", "-s", "comm", "--no-children", "-g", "folded,0")
    assert hotlens("report", "-i", recording, *options).stdout.splitlines()[1:4] == [
        "\033[31m99.00%\033[m alpha;main",
        "\033[32m0.90%\033[m beta;main",
        "0.10% gamma;main",
    ]


def two_places_in_alpha(program):
    recording = with_stacks(program, {})
    for offset, count in ((8, 2), (9, 1)):
        recording.sample(PID, program.at("alpha", offset), callers=[program.at("main", 8)], count=count)
    return recording


@pytest.mark.parametrize(
    ("key", "expected"),
    [
        ("function", ["3 main;alpha"]),
        ("srcline", ["3 main abc.c:4;alpha abc.c:1"]),
        ("address", ["2 main abc.c:4;alpha abc.c:1", "1 main abc.c:4;alpha abc.c:1"]),
    ],
)
def test_the_key_tells_frames_apart(hotlens, abc, key, expected):
    assert graphs(hotlens, two_places_in_alpha(abc), "-g", f"folded,count,{key}")["main"] == expected


def test_without_lines_an_address_is_its_offset_as_recorded(hotlens, compile_program):
    program = compile_program("int alpha(int x) { return x * x; }\nint main(void) { return 0; }\n", "-g0")
    recording = two_places_in_alpha(program)
    by_address = graphs(hotlens, recording, "-g", "folded,count,address")
    assert by_address["main"] == ["2 main +8;alpha +8", "1 main +8;alpha +9"]
    assert graphs(hotlens, recording, "-g", "folded,count,srcline")["main"] == ["3 main;alpha"]


def test_an_inlined_frame_has_its_line_before_its_mark(hotlens, compile_program):
    program = compile_program(
        "static inline __attribute__((always_inline)) int inner(int x) { return x * x * x * x * x * x; }\n"
        "int main(int x, char **v) { return inner(x); }\n"
    )
    recording = with_stacks(program, {})
    recording.sample(PID, program.at("main", program.symbols["main"].size // 2 + 4), callers=[])
    lines = graphs(hotlens, recording, "-g", "folded,count,srcline")["main"]
    assert lines == ["1 main prog.c:2;inner prog.c:1 (inlined)"]


@pytest.mark.parametrize(("index", "expected"), [(0, ["2 main;alpha"]), (1, ["3 main;beta"])])
def test_a_group_shows_the_graphs_of_the_event_that_it_is_sorted_by(hotlens, abc, index, expected):
    recording = Recording(Event("cpu-clock"), Event("page-faults"))
    recording.group()
    abc.map_into(recording, PID)
    recording.sample(PID, abc.at("alpha", 8), callers=[abc.at("main", 8)], count=2)
    recording.sample(PID, abc.at("beta", 8), callers=[abc.at("main", 8)], count=3, event=1)
    assert graphs(hotlens, recording, "-g", "folded,count", "--group-sort-idx", index)["main"] == expected


@pytest.mark.threads
def test_folded_without_a_threshold_has_every_stack_on_any_number_of_threads(hotlens, abc):
    recording, folded = busy_machine(abc, 4000)
    data = hotlens.path_of(recording)
    options = ("report", "-q", "-i", data, "-s", "comm", "--no-children", "-g", "folded,0,caller,count")
    text, found, comm = hotlens(*options, "--jobs", "4").stdout, {}, None
    for first, second in map(str.split, filter(None, text.splitlines())):
        if first.endswith("%"):
            comm = second
        else:
            found[f"{comm};{second}"] = int(first)
    assert found == folded
    assert hotlens(*options, "--jobs", "1").stdout == text


@pytest.mark.parametrize("mode", ["graph", "fractal", "flat", "folded"])
def test_json_has_the_same_tree_in_every_mode(hotlens, recording, mode):
    text = hotlens("report", "-i", recording, "--format", "json", "-g", f"{mode},30,1,callee").stdout
    (row,) = (row for row in json.loads(text)["tables"][0]["rows"] if row["symbol"] == "gamma")
    assert [(node["parent"], node["name"], node["samples"]) for node in row["call_graph"]] == [
        (-1, "gamma", 13),
        (0, "beta", 8),
        (1, "main", 8),
    ]


@pytest.mark.parametrize(
    ("words", "message"),
    [("tree", "cannot be 'tree'"), ("101", "0 to 100"), ("-1", "0 to 100"), ("1,2.5", "whole number")],
)
def test_a_wrong_word_is_named(hotlens, recording, words, message):
    assert message in hotlens.error("report", "-i", recording, f"--call-graph={words}", status=2)
