"""The timeline: its tracks and buckets, its markers, and the filters that it makes."""

import random
from collections import Counter

import pytest
from selenium.webdriver import Keys

from support.encoding import Event, Field
from support.scenes import LIBRARY, OTHER_LIBRARY, PID, one_process
from support.tracing import Trace, Tracepoint

START, MILLISECOND = 5_000_000_000, 1_000_000
PLOT, NAME, ON_OVERALL, ON_FIRST_TRACK = ".timeline-plot", ".timeline-name", 45, 70
ALLOC = Tracepoint("demo:alloc", "int size; char tag[8]; u32 secret", '"size=%x tag=%s", REC->size, REC->tag')
FREE = Tracepoint("demo:free", "int slot", '"slot=%d", REC->slot')


def workers():
    """A sample each millisecond for a second, stored out of order, as (ms, pid, tid, cpu, period, ip)."""
    choose, recording = random.Random(1), one_process()
    recording.fork(PID, PID, tid=101)
    recording.comm(PID, "helper", tid=101)
    recording.fork(200, PID)
    recording.comm(200, "child")
    threads = choose.choices([(PID, PID), (PID, 101), (200, 200)], [6, 3, 1], k=1001)
    samples = [
        (ms, pid, tid, ms % 2, choose.randint(1, 99), choose.choice([LIBRARY, OTHER_LIBRARY]))
        for ms, (pid, tid) in enumerate(threads)
    ]
    for ms, pid, tid, cpu, period, ip in choose.sample(samples, len(samples)):
        recording.sample(pid, ip, tid=tid, cpu=cpu, period=period, time=START + ms * MILLISECOND)
    return recording, samples


def traced():
    """The clock spans a second. Two allocations share their time."""
    trace = Trace("cpu-clock", ALLOC, FREE)
    for ms in (0, 1000):
        trace.recording.sample(PID, LIBRARY, time=START + ms * MILLISECOND, cpu=0)
    hits = [
        (750, 101, FREE, {"slot": -3}),
        (250, PID, ALLOC, {"size": 255, "tag": "<b>x", "secret": 7}),
        (500, PID, ALLOC, {"size": 1, "tag": "first"}),
        (500, PID, ALLOC, {"size": 2, "tag": "second"}),
    ]
    for ms, tid, point, values in hits:
        place = {"tid": tid, "cpu": 1, "time": START + ms * MILLISECOND, "event": trace.events.index(point)}
        trace.recording.sample(PID, LIBRARY, raw=point.payload(values, "little"), **place)
    return trace.recording


def counted(hotlens, recording, *options):
    return sum(hotlens.samples(recording, "comm", *options).values())


def time_option(first, end):
    return "--time", f"{first}ns,{end - 1}ns"


@pytest.mark.parametrize(("by", "column"), [("process", 1), ("thread", 2), ("cpu", 3)])
def test_buckets_hold_each_tracks_samples_and_the_busiest_comes_first(web, by, column):
    recording, samples = workers()
    reply = web("-i", recording).get("api/timeline", by=by, buckets=7, z="time:100000000-800000000")
    counts, periods, totals = Counter(), Counter(), Counter()
    for sample in samples[100:800]:
        key = sample[column], sample[0] // 100 - 1
        counts[key] += 1
        periods[key] += sample[4]
        totals[sample[column]] += sample[4]
    assert [track["id"] for track in reply["tracks"]] == [key for key, _ in totals.most_common()]
    cells = {(track["id"], cell[0]): cell[1:3] for track in reply["tracks"] for cell in track["cells"]}
    assert cells == {key: [counts[key], periods[key]] for key in counts}
    assert reply["peak"] == max(periods.values())


def test_buckets_equal_the_report_of_their_times(web, hotlens):
    recording, _ = workers()
    reply = web("-i", recording, "--time", "0.1s,0.9s").get("api/timeline", buckets=3)
    assert (reply["from"], reply["to"]) == (100 * MILLISECOND, 900 * MILLISECOND + 1)
    edges = [reply["from"] + i * (reply["to"] - reply["from"]) // 3 for i in range(4)]
    expected = [counted(hotlens, recording, *time_option(*edges[i : i + 2])) for i in range(3)]
    assert [cell[1] for cell in reply["overall"]["cells"]] == expected


def test_picks_dim_tracks_and_other_filters_drop_samples(web):
    recording, samples = workers()
    reply = web("-i", recording).get(
        "api/timeline", buckets=1, z=["thread:101", "library:libone.so", "cpu:1"]
    )
    left = [sample for sample in samples if sample[5] == LIBRARY]
    assert [(track["name"], track["isPicked"]) for track in reply["tracks"]] == [
        ("app", False),
        ("helper", True),
        ("child", False),
    ]
    picked = sum(sample[4] for sample in left if sample[2:4] == (101, 1))
    assert reply["overall"]["cells"] == [[0, len(left), sum(sample[4] for sample in left), picked]]


@pytest.mark.parametrize("query", ["timeline?by=core", "timeline?buckets=99999", "markers?from=-1"])
def test_malformed_questions_are_refused(web, query):
    assert web("-i", traced()).get(f"api/{query}", status=400)["error"]


@pytest.mark.parametrize("zstd", [0, 1])
def test_stepping_visits_every_marker_with_its_own_fields(web, tmp_path, zstd):
    server = web("-i", traced().write(tmp_path / "trace.data", zstd=zstd, chunk=100))
    assert server.get("api/timeline", buckets=2)["overall"]["markers"] == [[0, 1, 1], [1, 3, 2]]
    expected = [
        (250 * MILLISECOND, PID, {"size": "ff", "tag": "<b>x", "secret": "7"}),
        (500 * MILLISECOND, PID, {"size": "1", "tag": "first", "secret": "0"}),
        (500 * MILLISECOND, PID, {"size": "2", "tag": "second", "secret": "0"}),
        (750 * MILLISECOND, 101, {"slot": "-3"}),
    ]
    for backward in (0, 1):
        seen, past = [], {}
        while marker := server.get("api/markers", backward=backward, **past)["marker"]:
            seen.append((marker["time"], marker["tid"], dict(marker["fields"])))
            past = {"past": marker["moment"]}
        assert seen == (expected[::-1] if backward else expected)
    assert server.get("api/markers", by="thread", track=101)["marker"]["event"] == 2


def test_dragging_and_picking_filter_as_the_command_line_does(page, web, hotlens):
    recording, _ = workers()
    view = page(web("-i", recording), "view=summary").drag(PLOT, (0.75, ON_OVERALL), (0.25, ON_OVERALL))
    first, end = map(int, view.state()["z"][0].removeprefix("time:").split("-"))
    assert (first, end) == pytest.approx((250 * MILLISECOND, 750 * MILLISECOND), abs=2 * MILLISECOND)

    def expect(zooms, *options):
        assert view.state()["z"][1:] == zooms
        assert f" {counted(hotlens, recording, *time_option(first, end), *options)} samples" in view.text(
            ".trail"
        )

    expect([])
    view.click(NAME, "helper")
    expect(["thread:101"], "--tid", "101")
    assert view.find(f"{NAME}.dimmed", "child")
    view.do(view.point_at(NAME, "child").key_down(Keys.CONTROL).click().key_up(Keys.CONTROL))
    expect(["thread:101,200"], "--tid", "101,200")
    view.click(NAME, "All").click(".timeline button", "CPU").click(NAME, "CPU 1").reload()
    expect(["cpu:1"], "-C", "1")
    assert view.find(f"{NAME}[aria-selected=true]", "CPU 1")


def test_keys_pick_tracks_and_choose_a_range_and_markers_show_their_fields(page, web):
    view = page(web("-i", traced()), "view=summary").hover(PLOT, at=(0.25, ON_FIRST_TRACK))
    assert view.text(".timeline-marker").split() == (
        "demo:alloc Time 0.250000000 s Thread app 100 CPU 1 size ff tag <b>x secret 7".split()
    )
    view.hover(".trail").press("t", Keys.DOWN, "nnn")
    assert "second" in view.text(".timeline-marker")
    view.press("p")
    assert "first" in view.text(".timeline-marker")
    view.do(view.point_at(".trail").key_down(Keys.SHIFT).send_keys(Keys.RIGHT).key_up(Keys.SHIFT))
    view.press(Keys.ENTER, Keys.ENTER)
    assert view.state()["z"] == ["time:500000000-520000001", "thread:100"]


def test_only_tracks_in_sight_are_on_the_page_and_missing_data_is_named(page, web):
    recording = one_process(Event(fields=Field.IP | Field.TID | Field.PERIOD))
    for tid in range(1000, 2000):
        recording.sample(PID, LIBRARY, tid=tid, period=3000 - tid)
    view = page(web("-i", recording), "view=summary")
    assert "no time stamps" in view.text(PLOT)
    view.click(NAME, "1001").press(Keys.END)
    assert view.run(f"return document.querySelectorAll('{NAME}').length") < 20
    view.do(view.point_at(NAME, "1999").key_down(Keys.SHIFT).click().key_up(Keys.SHIFT))
    assert "999 samples" in view.text(".trail")
    view.press(Keys.UP, Keys.SPACE)
    assert view.state()["z"] == ["thread:1001-1997,1999"]
    height = view.find(PLOT).rect["height"]
    view.do(view.point_at(".timeline-grip").click_and_hold().move_by_offset(0, 100).release())
    assert view.find(PLOT).rect["height"] == pytest.approx(height + 100, abs=4)
    assert view.press("T").find(PLOT).rect["height"] < height
    view.press("T")
    assert view.go("view=summary&z=thread:1500").find(f"{NAME}[aria-selected=true]", "1500")
    assert "no CPU numbers" in view.click(".timeline button", "CPU").text(PLOT)
