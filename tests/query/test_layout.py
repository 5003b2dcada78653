"""Which columns a report has, hierarchies, groups of events, and the same as JSON and CSV."""

import csv
import io
import json

import pytest

from support.scenes import LIBRARY, OTHER_LIBRARY, PID, one_process, with_stacks


@pytest.fixture
def jobs():
    """app has 60 samples in libone and 10 in libtwo; tool has 27 in libtwo and 3 in libone."""
    recording = one_process()
    recording.fork(PID + 1, PID)
    recording.comm(PID + 1, "tool")
    recording.sample(PID, LIBRARY, count=60, period=1, cpu=0)
    for offset in range(10):
        recording.sample(PID, OTHER_LIBRARY + offset + 1, period=1)
    recording.sample(PID + 1, OTHER_LIBRARY + 1, count=27, period=1)
    recording.sample(PID + 1, LIBRARY + 1, count=3, period=1)
    return recording


@pytest.fixture
def two_events():
    recording = one_process("cpu-clock", "page-faults")
    recording.sample(PID, LIBRARY, event=0, count=3, period=1)
    recording.sample(PID, OTHER_LIBRARY, event=0, period=1)
    recording.sample(PID, OTHER_LIBRARY, event=1, count=2, period=5)
    return recording


def lines_of(tool, recording, *options):
    text = tool("report", "--stdio", "-q", "-i", recording, *options).stdout
    return [line.rstrip() for line in text.splitlines() if line.strip()]


def words_of(tool, recording, *options):
    return [line.split() for line in lines_of(tool, recording, *options)]


def data_of(hotlens, recording, *options):
    return json.loads(hotlens("report", "-i", recording, "--format", "json", *options).stdout)


def test_a_plus_adds_keys_to_the_default_ones(reader, jobs):
    assert words_of(reader, jobs, "-s", "+cpu")[0] == ["60.00%", "app", "libone.so", "[.]", "0" * 16, "000"]


def test_fields_choose_the_columns_and_sort_in_their_order(reader, jobs):
    assert words_of(reader, jobs, "-F", "comm,sample,dso") == [
        ["app", "60", "libone.so"],
        ["app", "10", "libtwo.so"],
        ["tool", "27", "libtwo.so"],
        ["tool", "3", "libone.so"],
    ]


def test_a_plus_adds_fields_before_the_keys(reader, jobs):
    assert words_of(reader, jobs, "-F", "+period", "-s", "comm") == [
        ["70.00%", "70", "app"],
        ["30.00%", "30", "tool"],
    ]


def test_a_key_before_overhead_decides_first(reader, jobs):
    rows = words_of(reader, jobs, "-s", "dso,overhead,comm")
    assert [row[0] for row in rows] == ["60.00%", "3.00%", "27.00%", "10.00%"]


def test_the_percent_limit_keeps_a_row_that_just_reaches_it(reader, jobs):
    assert [row[0] for row in words_of(reader, jobs, "--percent-limit", "27")] == ["60.00%", "27.00%"]


def test_each_level_of_a_hierarchy_is_a_share_of_the_whole(reader, jobs):
    assert lines_of(reader, jobs, "--hierarchy", "-s", "comm,dso") == [
        "    70.00%     app",
        "       60.00%     libone.so",
        "       10.00%     libtwo.so",
        "    30.00%     tool",
        "       27.00%     libtwo.so",
        "        3.00%     libone.so",
    ]


def test_braces_put_keys_on_one_level(hotlens, jobs):
    options = ("--hierarchy", "-s", "{comm,dso},cpu")
    assert "Command+Shared Object / CPU\n" in hotlens("report", "-i", jobs, *options).stdout
    assert lines_of(hotlens, jobs, *options)[:2] == [
        "    60.00%     app   libone.so",
        "       60.00%     000",
    ]


def test_a_row_whose_children_are_all_hidden_says_so_as_a_child(reader, jobs):
    lines = lines_of(reader, jobs, "--hierarchy", "--percent-limit", "4")
    assert lines[3:6] == [
        "       10.00%        libtwo.so",
        "                        no entry >= 4.00%",
        "    30.00%        tool",
    ]


@pytest.mark.parametrize("keys", ["{comm,dso", "comm}", "{{comm}}", "+", ","])
def test_malformed_keys_are_wrong_usage(hotlens, jobs, keys):
    hotlens.error("report", "-i", jobs, "-s", keys, status=2)


def test_group_puts_separate_events_side_by_side(reader, two_events):
    assert words_of(reader, two_events, "--group", "-s", "dso") == [
        ["75.00%", "0.00%", "libone.so"],
        ["25.00%", "100.00%", "libtwo.so"],
    ]


def test_a_group_can_be_sorted_by_a_later_event(reader, two_events):
    rows = words_of(reader, two_events, "--group", "--group-sort-idx", "1", "-s", "dso")
    assert [row[-1] for row in rows] == ["libtwo.so", "libone.so"]


def test_a_title_spans_its_group_and_the_events_are_named_below_it(hotlens, two_events):
    text = hotlens("report", "-i", two_events, "--group", "-s", "dso").stdout
    assert (
        "#                 Overhead  Shared Object\n"
        "#   cpu-clock  page-faults\n"
        "# ........................  .............\n"
    ) in text


def test_a_fixed_width_cuts_names_and_wide_characters_stay_aligned(hotlens):
    recording = one_process()
    recording.sample(PID, LIBRARY, count=3)
    recording.comm(PID, "日本語")
    recording.sample(PID, LIBRARY)
    assert lines_of(hotlens, recording, "-s", "comm,dso", "-w", "0,5,4") == [
        "    75.00%  app    libo",
        "    25.00%  日本   libo",
    ]


def test_json_nests_a_hierarchy_and_has_counts(hotlens, jobs):
    (table,) = data_of(hotlens, jobs, "--hierarchy", "-s", "comm,dso")["tables"]
    assert table["events"] == [{"name": "cpu-clock", "samples": 100, "period": 100}]
    nested = {row["comm"]: {child["dso"]: child["sample"] for child in row["rows"]} for row in table["rows"]}
    assert nested == {
        "app": {"libone.so": [60], "libtwo.so": [10]},
        "tool": {"libtwo.so": [27], "libone.so": [3]},
    }


def test_json_has_bare_symbols_and_call_graphs(hotlens, abc):
    (table,) = data_of(hotlens, with_stacks(abc, {"main;alpha": 3, "main": 1}), "-s", "symbol")["tables"]
    row = table["rows"][0]
    assert (row["symbol"], row["overhead_children"], row["overhead"]) == ("main", [100], [25])
    assert [(node["parent"], node["name"]) for node in row["call_graph"]] == [(-1, "main"), (0, "alpha")]


@pytest.mark.parametrize(
    ("name", "cell"),
    [
        ("=1+1", "'=1+1"),
        ("@x", "'@x"),
        ("-2", "'-2"),
        (" +3", "'+3"),
        ('a,"b"', 'a,"b"'),
        ("a\nb\x1b", "a\\x0ab\\x1b"),
    ],
)
def test_no_csv_cell_is_a_formula_or_breaks_its_row(hotlens, name, cell):
    recording = one_process()
    recording.comm(PID, name)
    recording.sample(PID, LIBRARY, period=7)
    text = hotlens("report", "-i", recording, "-s", "comm", "--format", "csv").stdout
    assert list(csv.reader(io.StringIO(text))) == [
        ["event", "overhead", "sample", "period", "comm"],
        ["cpu-clock", "100.00", "1", "7", cell],
    ]
