"""Tracepoints' fields as keys: which there are, how they are named, and their tables and hierarchies."""

import json

import pytest

from support import FORMS, Feature
from support.scenes import LIBRARY, PID, one_process
from support.tracing import Trace, Tracepoint

MODE = '__print_flags(REC->mode, "|", {1, "WAIT"}, {2, "ZERO"})'
ALLOC = Tracepoint("heap:alloc", "u32 bytes; u32 mode", f'"bytes=%u mode=%s", REC->bytes, {MODE}')
PAGE = Tracepoint("heap:alloc_page", "u32 mode; int order", f'"order=%d mode=%s", REC->order, {MODE}')
SWITCH = Tracepoint(
    "task:switch",
    "char prev[8]; int pid; int sym",
    '"prev=%s pid=%d sym=%d", REC->prev, REC->pid, REC->sym',
)


def heap_trace(*more, **options):
    trace = Trace(ALLOC, PAGE, SWITCH, *more, **options)
    for size, mode, count in (64, 1, 50), (256, 1, 20), (9, 1, 20), (64, 3, 4), (8, 3, 3), (16, 3, 3):
        trace.hit(ALLOC, bytes=size, mode=mode, count=count)
    trace.hit(PAGE, order=2, mode=2, count=3)
    trace.hit(PAGE, order=-1, mode=2)
    trace.hit(SWITCH, prev="idle", pid=7, sym=5)
    return trace.recording


def cells(tool, recording, *options):
    """For each event, the titles of its keys and then each row's samples and keys."""
    tables = {}
    for event, rows in tool.tables(recording, *options).items():
        titles = [title for title in rows[0] if title not in ("Overhead", "Samples")] if rows else []
        tables[event] = [titles, *([row["Samples"], *map(row.get, titles)] for row in rows)]
    return tables


def lines_of(tool, recording, *options):
    text = tool("report", "--stdio", "-i", recording, *options).stdout
    return [line.rstrip() for line in text.splitlines() if line.strip()]


def test_tracepoints_alone_are_sorted_by_their_output(reader):
    assert cells(reader, heap_trace())["heap:alloc_page"] == [
        ["Trace output"],
        [3, "order=2 mode=ZERO"],
        [1, "order=-1 mode=ZERO"],
    ]


def test_another_event_brings_the_usual_keys_back(hotlens):
    recording = heap_trace("cpu-clock")
    recording.sample(PID, LIBRARY, event=3)
    assert cells(hotlens, recording)["task:switch"][0] == ["Command", "Shared Object", "Symbol"]
    assert cells(hotlens, recording, "-s", "trace")["cpu-clock"][1:] == [[1, "N/A"]]


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_each_event_shows_the_fields_that_it_has(hotlens, tmp_path, form):
    path = heap_trace(order=form.get("order", "little")).write(tmp_path / "heap.data", **form)
    tables = cells(hotlens, path, "-s", "mode,order")
    assert tables["heap:alloc"] == [["mode"], [90, "WAIT"], [10, "WAIT|ZERO"]]
    assert tables["heap:alloc_page"] == [["mode", "order"], [3, "ZERO", "2"], [1, "ZERO", "-1"]]


@pytest.mark.parametrize(
    ("keys", "titles"),
    [
        ("heap:alloc.mode", [["mode"], [], []]),
        ("alloc.mode", [["mode"], [], []]),
        ("page.mode", [[], ["mode"], []]),
        ("%2.mode,%3.pid", [[], ["mode"], ["pid"]]),
        ("MODE,Switch.Prev", [["mode"], ["mode"], ["prev"]]),
        ("page.*", [[], ["mode", "order"], []]),
        ("*", [["bytes", "mode"], ["mode", "order"], ["prev", "pid", "sym"]]),
        ("trace_fields", [["bytes", "mode"], ["mode", "order"], ["prev", "pid", "sym"]]),
        ("common_pid", [["common_pid"]] * 3),
        ("pid", [["Pid:Command"]] * 3),
        ("sym", [[], [], ["sym"]]),
        ("+order", [["Trace output"], ["Trace output", "order"], ["Trace output"]]),
    ],
)
def test_names_choose_events_and_fields(hotlens, keys, titles):
    assert [table[0] for table in cells(hotlens, heap_trace(), "-s", keys).values()] == titles


@pytest.mark.parametrize("options", [("-s", "mode/raw"), ("-s", "mode", "--raw-trace")])
def test_a_raw_field_is_its_number(reader, options):
    assert cells(reader, heap_trace(), *options)["heap:alloc"][1:] == [[90, "1"], [10, "3"]]


def test_raw_output_lists_the_fields(hotlens):
    assert cells(hotlens, heap_trace(), "--raw-trace")["heap:alloc_page"][1] == [3, "mode=2 order=2"]


def test_a_field_that_comes_first_sorts_by_its_number(hotlens):
    rows = [line.split() for line in lines_of(hotlens, heap_trace(), "-q", "-F", "bytes,order,sample")]
    assert [row[0] for row in rows[:7]] == ["8", "9", "16", "64", "256", "-1", "2"]


def test_values_are_right_aligned_in_a_flat_table(hotlens):
    assert lines_of(hotlens, heap_trace(), "-q", "-s", "mode")[:2] == [
        "    90.00%       WAIT",
        "    10.00%  WAIT|ZERO",
    ]


def test_a_shared_field_is_one_level_of_a_hierarchy(reader):
    assert lines_of(reader, heap_trace(), "-q", "--hierarchy", "-s", "mode,bytes") == [
        "    90.00%     WAIT",
        "       50.00%     64",
        "       20.00%     9",
        "       20.00%     256",
        "    10.00%     WAIT|ZERO",
        "        4.00%     64",
        "        3.00%     16",
        "        3.00%     8",
        "   100.00%  ZERO",
    ]


@pytest.mark.parametrize(
    ("keys", "title"),
    [("{prev,switch.pid},sym", "prev+pid / sym"), ("switch.*,comm", "prev+pid+sym / Command")],
)
def test_braces_and_stars_put_fields_on_one_level(hotlens, keys, title):
    assert f"#    Overhead  {title}" in lines_of(hotlens, heap_trace(), "--hierarchy", "-s", keys)


def test_a_limit_that_hides_all_of_a_values_children_says_so(hotlens):
    lines = lines_of(hotlens, heap_trace(), "-q", "--hierarchy", "-s", "mode,bytes", "--percent-limit", "5")
    assert lines[4:6] == ["    10.00%     WAIT|ZERO", "                  no entry >= 5.00%"]


def test_tracepoints_without_recorded_names_get_those_of_their_formats(hotlens):
    recording = heap_trace()
    recording.features[Feature.EVENT_DESC] = None
    assert list(hotlens.tables(recording)) == ["heap:alloc", "heap:alloc_page", "task:switch"]


def test_the_number_of_threads_changes_nothing(hotlens):
    trace = Trace(ALLOC)
    for index in range(30000):
        trace.hit(ALLOC, bytes=index % 5000, mode=index % 3 + 1)
    path = hotlens.path_of(trace.recording)
    assert {row["Samples"] for row in hotlens.report(path, "-s", "bytes", "--jobs", "4")} == {6}
    assert hotlens.report(path, "--jobs", "1") == hotlens.report(path, "--jobs", "4")


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("bytse", "did you mean bytes"),
        ("page.ordre", "page has no field 'ordre'; did you mean order"),
        ("page.bytes", "page has no field 'bytes'"),
        ("swich.pid", "did you mean switch"),
        ("heap.mode", "may mean heap:alloc or heap:alloc_page"),
        ("%4.mode", "%1 to %3"),
        ("mode/hex", "only /raw"),
    ],
)
def test_a_wrong_name_is_explained(hotlens, keys, message):
    assert message in hotlens.error("report", "-i", heap_trace(), "-s", keys, status=2)


@pytest.mark.parametrize("keys", ["trace", "trace_fields", "switch.pid"])
def test_a_recording_without_tracepoints_names_the_option_that_gives_them(hotlens, keys):
    recording = one_process()
    recording.sample(PID, LIBRARY)
    assert "perf record -e" in hotlens.error("report", "-i", recording, "-s", keys)


def test_without_formats_the_usual_keys_still_work(hotlens):
    recording = heap_trace()
    recording.features[Feature.TRACING_DATA] = b"not tracing data"
    assert cells(hotlens, recording)["task:switch"][1][:2] == [1, "app"]
    assert "missing or damaged" in hotlens.error("report", "-i", recording, "-s", "trace")


def test_decimal_fields_are_numbers_in_json_and_csv_and_other_fields_are_text(hotlens):
    point = Tracepoint("disk:done", "int error; u32 mask", '"error=%d mask=%x", REC->error, REC->mask')
    trace = Trace(point)
    trace.hit(point, error=-5, mask=16, count=2)
    trace.hit(point, error=7, mask=10)
    options = ("-s", "error,mask", "--format")
    (table,) = json.loads(hotlens("report", "-i", trace.recording, *options, "json").stdout)["tables"]
    assert [(row["error"], row["mask"]) for row in table["rows"]] == [(-5, "10"), (7, "a")]
    assert lines_of(hotlens, trace.recording, *options, "csv")[1].endswith(",-5,10")


def test_a_field_named_like_another_column_does_not_replace_it_in_json(hotlens):
    point = Tracepoint("timer:set", "u32 period", '"period=%u", REC->period')
    trace = Trace(point)
    trace.hit(point, period=250, count=3)
    text = hotlens("report", "-i", trace.recording, "-s", "set.period", "--format", "json").stdout
    (table,) = json.loads(text)["tables"]
    (row,) = table["rows"]
    assert (row["period"], row["period_2"]) == ([table["events"][0]["period"]], 250)
