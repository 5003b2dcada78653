"""Waiting time: from switch records, sched:sched_switch and perf's --off-cpu."""

import json
import os
import random
import re
import struct
from collections import Counter

import pytest

from support.encoding import Event, Field
from support.forms import Feature
from support.recording import CONTEXT_USER, LOST, SWITCH
from support.scenes import PID, recording_of
from support.tracing import Trace, Tracepoint

START, MS = 2_000_000_000, 1_000_000
MADE_UP_TIME = 0xFFFFFFFF00000000
SWITCH_CPU_WIDE, MISC_OUT, MISC_PREEMPTED = 15, 1 << 13, 1 << 14
SCHED_SWITCH = Tracepoint("sched:sched_switch", "int prev_pid; long prev_state; int next_pid", '""')
PARTS = ("running", "blocked", "preempted", "waiting", "unknown")


class Scene:
    """Times are milliseconds after START. Stacks are main and one more function."""

    def __init__(self, program, *, stacks=True, records=SWITCH):
        self.program, self.stacks, self.records = program, stacks, records
        self.recording = Trace("cpu-clock", *[SCHED_SWITCH] * stacks).recording
        program.map_into(self.recording, PID)

    def sample(self, at, function, tid=PID, **more):
        ip, caller = self.program.at(function, 8), self.program.at("main", 8)
        self.recording.sample(PID, ip, tid=tid, callers=[caller], time=START + at * MS, **more)

    def leave(self, at, function, tid=PID, *, preempted=False, to=0, flag=True):
        if self.stacks:
            values = {"prev_pid": tid, "prev_state": 0x100 if preempted else 1, "next_pid": to}
            self.sample(at, function, tid, event=1, raw=SCHED_SWITCH.payload(values, "little"))
        self.switch(at, tid, MISC_OUT | MISC_PREEMPTED * (preempted and flag))

    def switch(self, at, tid=PID, misc=0):
        if self.records:
            body = bytes(8 * (self.records == SWITCH_CPU_WIDE))
            self.recording.side_band(self.records, body, misc, PID, tid, START + at * MS)

    def fork(self, at, tid):
        self.recording.fork(PID, PID, tid=tid, time=START + at * MS)

    def exit(self, at, tid=PID):
        self.recording.exit(PID, tid=tid, time=START + at * MS)


def two_waits(program, flag=True, **how):
    """In 100 ms, 40 blocked in alpha from 10 on, and 5 preempted in beta from 60 on."""
    scene = Scene(program, **how)
    scene.sample(0, "gamma", period=MS)
    scene.leave(10, "alpha")
    scene.switch(50)
    scene.leave(60, "beta", preempted=True, flag=flag)
    scene.switch(65)
    scene.exit(100)
    return scene.recording


def waits(hotlens, data, event="off-cpu", *options):
    """Milliseconds by innermost function."""
    times = Counter()
    for stack, time in hotlens.folded(data, "-e", event, *options).items():
        times[stack.split(";")[-1]] += time
    return {function: time / MS for function, time in times.items()}


def info(hotlens, data):
    return json.loads(hotlens("info", "-i", data, "--format", "json").stdout)


def lives(hotlens, data):
    threads = info(hotlens, data)["threads"]
    assert all(sum(thread[part] for part in PARTS) == thread["life"] for thread in threads)
    return [
        (thread["tid"], {part: thread[part] / MS for part in PARTS if thread[part]}) for thread in threads
    ]


@pytest.mark.parametrize(
    ("records", "form", "zstd"), [(SWITCH, "file", 0), (SWITCH, "pipe", 1), (SWITCH_CPU_WIDE, "directory", 0)]
)
def test_a_wait_lasts_until_its_thread_runs_again(hotlens, abc, tmp_path, records, form, zstd):
    data = two_waits(abc, records=records).write(tmp_path / "perf.data", form, zstd=zstd)
    assert waits(hotlens, data) == {"alpha": 40, "beta": 5}
    assert waits(hotlens, data, "off-cpu:blocked") == {"alpha": 40}
    assert waits(hotlens, data, "off-cpu:preempted") == {"beta": 5}
    assert lives(hotlens, data) == [(PID, {"running": 55, "blocked": 40, "preempted": 5})]


def test_the_order_of_the_file_plays_no_part(hotlens, abc):
    choose, scene, expected = random.Random(1), Scene(abc), {"alpha": 0, "beta": 0}
    for tid in range(PID, PID + 5):
        now = 0
        for _ in range(50):
            function, length = choose.choice(list(expected)), choose.randint(1, 9)
            scene.leave(now, function, tid)
            scene.switch(now + length, tid)
            expected[function] += length
            now += length + 1
        scene.exit(now, tid)
    choose.shuffle(scene.recording.records)
    assert waits(hotlens, scene.recording) == expected


def test_the_report_has_the_totals_and_leaves_recorded_events_alone(hotlens, abc):
    text = hotlens("report", "-i", two_waits(abc), "--group").stdout
    assert "of events 'anon group { cpu-clock, sched:sched_switch }'" in text
    assert "0.045000 s off-cpu, 0.040000 s off-cpu:blocked, 0.005000 s off-cpu:preempted" in text
    assert re.search(r"88.89% +100.00% +0.00% .* alpha", text)
    assert "off-cpu" not in hotlens("report", "-i", two_waits(abc), "--header-only").stdout


def test_without_the_tracepoint_the_time_is_known_but_no_stack(hotlens, abc):
    recording = two_waits(abc, stacks=False)
    assert waits(hotlens, recording) == {"[unknown]": 45}
    assert "0.045000 s off-cpu" in hotlens("report", "-i", recording).stdout
    rows = hotlens.tables(recording, "--no-group", "-s", "pid")["off-cpu"]
    assert [row["Samples"] for row in rows] == [2]


def test_an_old_kernel_tells_preemption_only_through_the_tracepoint(hotlens, abc):
    known, unknown = two_waits(abc, flag=False), two_waits(abc, flag=False, stacks=False)
    known.features[Feature.OSRELEASE] = unknown.features[Feature.OSRELEASE] = "4.9.0"
    assert waits(hotlens, known, "off-cpu:preempted") == {"beta": 5}
    assert lives(hotlens, unknown) == [(PID, {"running": 55, "waiting": 45})]


def test_the_tracepoint_alone_is_enough_for_a_whole_machine(hotlens, abc):
    scene = Scene(abc, records=None)
    scene.leave(0, "alpha", to=0)
    scene.leave(20, "gamma", 0, to=PID)
    scene.leave(30, "beta", preempted=True, to=0)
    scene.leave(33, "gamma", 0, to=PID)
    assert waits(hotlens, scene.recording) == {"alpha": 20, "beta": 3}
    assert lives(hotlens, scene.recording) == [(PID, {"running": 10, "blocked": 20, "preempted": 3})]


def test_the_tracepoint_alone_is_not_enough_for_a_process(hotlens, abc):
    recording = two_waits(abc, records=None)
    refusal = hotlens("export", "--format", "folded", "-e", "off-cpu", "-i", recording, status=1)
    assert "--switch-events" in refusal.stderr
    assert "--switch-events" in hotlens("info", "-i", recording).stdout


def test_some_of_the_processors_are_not_enough(hotlens, abc):
    recording = two_waits(abc, records=SWITCH_CPU_WIDE)
    recording.cpus = 8
    assert "without -C" in info(hotlens, recording)["wait_advice"]


def test_info_on_several_recordings_has_the_lives_and_the_advice_of_each(hotlens, abc, tmp_path):
    complete = two_waits(abc)
    complete.comm(PID, "sleeper")
    complete.write(tmp_path / "a.data")
    two_waits(abc, records=None).write(tmp_path / "b.data")
    files = info(hotlens, "?.data")["files"]
    assert [(life["comm"], life["blocked"]) for life in files["a.data"]["threads"]] == [("sleeper", 40 * MS)]
    assert "--switch-events" in files["b.data"]["wait_advice"]
    assert re.search(
        r"0\.040 .* sleeper\n(?s:.*)b\.data(?s:.*)--switch-events", hotlens("info", "-i", "?.data").stdout
    )


def test_waits_are_not_said_to_skid(hotlens, abc):
    assert (
        "samples of cpu-clock are not precise" in hotlens("report", "-i", two_waits(abc), "-s", "type").stderr
    )


def test_the_ends_of_lives_and_of_the_recording(hotlens, abc):
    scene = Scene(abc)
    scene.leave(0, "alpha")  # never comes back
    scene.switch(7, 101)  # was asleep from before
    scene.exit(9, 101)
    scene.leave(10, "beta", 101)  # for good
    scene.fork(20, 101)
    scene.switch(23, 101)
    scene.fork(25, 102)  # is never seen to run
    scene.exit(30, 101)
    assert lives(hotlens, scene.recording) == [
        (PID, {"blocked": 30}),
        (101, {"waiting": 7, "running": 2}),
        (101, {"preempted": 3, "running": 7}),
    ]
    assert waits(hotlens, scene.recording) == {"alpha": 30, "[unknown]": 10}


def test_what_lost_records_may_hide_is_unknown(hotlens, abc):
    scene = Scene(abc)
    scene.leave(0, "alpha")
    scene.switch(4)
    scene.leave(10, "beta")
    scene.recording.side_band(LOST, struct.pack("<QQ", 100, 6), time=START + 50 * MS)
    scene.switch(51)
    scene.leave(60, "beta")  # its return is missing
    scene.leave(70, "gamma")
    scene.switch(72)
    assert waits(hotlens, scene.recording) == {"alpha": 4, "gamma": 2}
    assert lives(hotlens, scene.recording) == [(PID, {"blocked": 6, "running": 15, "unknown": 51})]


@pytest.mark.parametrize(
    ("times", "expected"),
    [
        ("2.02,2.03", {"alpha": 10}),
        ("2.045,2.062", {"alpha": 5, "beta": 2}),
        ("2,2.011 2.049,2.055", {"alpha": 2}),
    ],
)
def test_a_time_range_counts_the_part_of_a_wait_within_it(hotlens, abc, times, expected):
    recording = two_waits(abc)
    assert waits(hotlens, recording, "off-cpu", "--time", times) == pytest.approx(expected, abs=1e-5)
    total = f"{sum(expected.values()) / 1000:.6f} s off-cpu,"
    assert total in hotlens("report", "-i", recording, "--time", times).stdout


@pytest.mark.parametrize("is_raw", [False, True])
def test_perfs_off_cpu_sums_do_not_stretch_the_recording(hotlens, abc, is_raw):
    recording = recording_of(abc, "cpu-clock", Event("offcpu-time", Event().fields, code=(1, 10)))
    for at in (0, 900):
        recording.sample(PID, abc.at("gamma"), time=START + at * MS)

    def wait(function, length, time, ids=(PID, PID)):
        chain = [CONTEXT_USER, abc.at(function, 8), abc.at("main", 8)]
        if is_raw:
            raw = struct.pack("<IIQQ3QQ", *ids, length * MS, len(chain), *chain, 0)
            recording.sample(0, 2**63, event=1, time=time, raw=raw)
        else:
            recording.sample(PID, chain[1], event=1, time=time, period=length * MS, callchain=chain)

    wait("alpha", 70, MADE_UP_TIME)
    if is_raw:
        recording.fork(PID, PID, tid=101, time=START)
        wait("beta", 600, START + 800 * MS, ids=(101, PID))
        assert waits(hotlens, recording, "off-cpu", "--time", "2.7,") == {"beta": 100}
    stacks = {"prog;main;alpha": 70 * MS} | ({"prog;main;beta": 600 * MS} if is_raw else {})
    assert hotlens.folded(recording, "-e", "off-cpu") == stacks
    described = info(hotlens, recording)
    assert described["seconds"] == 0.9
    assert [event["name"] for event in described["events"]] == ["cpu-clock", "offcpu-time", "off-cpu"]


def test_switch_records_need_no_samples(hotlens, abc):
    scene = Scene(abc, stacks=False)
    scene.recording.events[0].fields |= Field.CPU
    scene.leave(0, "alpha")
    scene.switch(8)
    assert lives(hotlens, scene.recording) == [(PID, {"blocked": 8})]


def test_the_page_shows_waits_as_spans(hotlens, web, page, abc):
    server = web("-i", hotlens.path_of(two_waits(abc)))
    (track,) = server.get("api/timeline?buckets=2&z=time:20000000-64000000")["tracks"]
    assert track["waits"] == [[0, 22 * MS, 22 * MS, 0], [1, 12 * MS, 8 * MS, 4 * MS]]
    chart = server.get("api/chart?event=2&z=time:20000000-64000000")
    assert chart["waits"] == [[20 * MS, 50 * MS, "blocked"], [60 * MS, 64 * MS, "preempted"]]
    boxes = {(chart["functions"][box[1]]["name"], box[2] / MS, box[3] / MS) for box in chart["boxes"]}
    assert {("alpha", 20, 50), ("beta", 60, 64)} <= boxes
    shown = page(server, "view=chart").hover(".timeline canvas", at=(0.5, 70))
    assert "100 ms: 55.0 ms running, 40.0 ms blocked, 5.00 ms preempted" in shown.text(".timeline-tip")


SOURCE = r"""
#include <stdio.h>
#include <time.h>
static double now(clockid_t clock)
{ struct timespec time; clock_gettime(clock, &time); return time.tv_sec * 1e9 + time.tv_nsec; }
void compute(void)
{
    const double end = now(CLOCK_THREAD_CPUTIME_ID) + 2e8;
    while (now(CLOCK_THREAD_CPUTIME_ID) < end) for (volatile int i = 0; i < 100000; i++) {}
}
void rest(void) { nanosleep(&(struct timespec){0, 400000000}, NULL); }
int main(int count, char **arguments)
{
    compute();
    const double before = now(CLOCK_MONOTONIC);
    rest();
    const double slept = now(CLOCK_MONOTONIC) - before;
    fprintf(fopen(arguments[1], "w"), "%f %f", slept, now(CLOCK_THREAD_CPUTIME_ID));
}
"""


@pytest.mark.skipif(not os.access("/sys/kernel/tracing/events/sched", os.R_OK), reason="no tracepoints")
def test_a_real_program_agrees_with_its_own_clocks(hotlens, record, compile_program, tmp_path):
    events = ("-e", "cpu-clock/freq=999/", "-e", "sched:sched_switch", "--switch-events")
    command = [compile_program(SOURCE).path, tmp_path / "clocks"]
    data = record(command, *events, "--call-graph", "dwarf,1024")
    slept, ran = map(float, (tmp_path / "clocks").read_text().split())

    def under(function, *options):
        return sum(
            time for stack, time in hotlens.folded(data, *options).items() if f";main;{function}" in stack
        )

    assert under("rest", "-e", "off-cpu") == pytest.approx(slept, rel=0.05)
    assert under("rest", "-e", "off-cpu:blocked") >= 0.95 * 400 * MS
    assert under("compute", "--period") == pytest.approx(200 * MS, rel=0.25)
    ((_, life),) = lives(hotlens, data)
    assert life["running"] * MS == pytest.approx(ran, rel=0.25)
    assert "unknown" not in life


def test_the_terminal_counts_each_wait_once(hotlens, screen, abc):
    recording = two_waits(abc)
    shown = screen("report", "-i", hotlens.path_of(recording), size=(160, 24))
    shown.shows("Samples").press("Tab").shows("Events, with their samples")
    shown.press("Down", "Down", "Enter").shows(f"event count: {45 * MS}")


def test_the_waits_of_several_recordings_are_cut_and_added(hotlens, abc):
    other = hotlens.path_of(two_waits(abc))
    assert waits(hotlens, two_waits(abc), "off-cpu", "-i", other) == {"alpha": 80, "beta": 10}
    cut = waits(hotlens, two_waits(abc), "off-cpu", "-i", other, "--time", "0.02s,0.03s")
    assert cut == pytest.approx({"alpha": 20}, abs=1e-5)
    plain = recording_of(abc)
    for at in (0, 25, 50):
        plain.sample(PID, abc.at("beta"), callers=[], time=START + at * MS)
    assert hotlens.folded(plain, "-i", other, "--time", "0.02s,0.03s", "-e", "cpu-clock") == {"prog;beta": 1}


def test_a_narrow_screen_has_room_for_the_names(screen, abc):
    shown = screen("report", "-i", two_waits(abc), "-s", "symbol")
    shown.shows("cpu-clock").press("Down", "Down", "Enter").shows("off-cpu blocked preempted off-cpu")
    shown.shows("88.89% 100.00% 0.00% 88.89% [.] alpha")
