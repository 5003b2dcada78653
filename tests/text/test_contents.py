"""report --header, --stats, --tasks and --mmaps."""

import re

import pytest

from support import Recording
from support.forms import Feature
from support.scenes import LIBRARY, PID, one_process


def counts(text):
    return re.findall(r"(\S+) stats:|(\w+) events: +(\d+)", text)


def test_the_header_of_a_real_recording_has_the_lines_of_perf(hotlens, perf, record):
    data = record(["true"], "-z", "-k", "monotonic", "-e", "{cpu-clock,page-faults}")
    ours, theirs = (
        tool("report", "-i", data, "--header-only", "-I").stdout.splitlines() for tool in (hotlens, perf)
    )
    assert {line for line in ours if not line.startswith("# event :")} <= set(theirs)
    for label in ("hostname", "cmdline", "group", "CPU 0", "pmu mappings", "compressed", "reference time"):
        assert any(line.startswith(f"# {label}") for line in ours)
    events = [
        [line.partition(", type")[0] for line in lines if "# event :" in line] for lines in (ours, theirs)
    ]
    assert events[0] == events[1] != []


@pytest.mark.parametrize("form", ["file", "pipe"])
@pytest.mark.parametrize("order", ["little", "big"])
def test_a_recording_without_samples_still_shows_what_it_holds(hotlens, tmp_path, form, order):
    one_process().write(tmp_path / "perf.data", form, order=order)
    assert "# cmdline : perf record example \n" in hotlens("report", "--header-only").stdout
    assert ("", "MMAP2", "2") in counts(hotlens("report", "--stats").stdout)
    assert "|app" in hotlens("report", "--tasks").stdout
    result = hotlens("report", "--header")
    assert "# hostname : example" in result.stdout and "no samples" in result.stderr


def test_the_header_comes_before_the_report(hotlens):
    recording = one_process()
    recording.sample(PID, LIBRARY)
    alone, plain = (hotlens("report", "-i", recording, *more).stdout for more in (["--header-only"], []))
    both = hotlens("report", "-i", recording, "--header").stdout
    assert both.splitlines()[2:] == (alone + plain).splitlines()[2:]  # after the time of each file
    assert "info --format json" in hotlens.error("report", "--header", "--format", "json", status=2)


@pytest.mark.parametrize("feature", [11, 13, 14, 16, 20, 22, 28, 29, 30, 31])
def test_a_damaged_feature_costs_only_its_own_lines(hotlens, feature):
    recording = one_process()
    recording.features[feature] = b"\xff" * 64
    assert "# arch : x86_64" in hotlens("report", "-i", recording, "--header-only", "-I").stdout


def test_recorded_control_characters_are_shown_as_escapes(hotlens):
    recording = Recording("ev\033ent")
    recording.features[Feature.HOSTNAME] = "ho\033st"
    recording.comm(PID, "na\033me")
    recording.mmap(PID, LIBRARY, 4096, "/pa\033th")
    recording.sample(PID, LIBRARY)
    text = hotlens("report", "-i", recording, "--header", "--stats", "--mmaps").stdout
    assert "\033" not in text and text.count("\\x1b") == 5


@pytest.mark.parametrize("zstd", [0, 1])
def test_stats_count_records_and_the_samples_of_each_event(reader, tmp_path, zstd):
    recording = one_process("one", "empty", "two")
    recording.sample(PID, LIBRARY, count=3)
    recording.sample(PID, LIBRARY, event=2, count=2)
    recording.lost_samples(7)
    recording.write(tmp_path / "perf.data", zstd=zstd)
    found = counts(reader("report", "-i", "perf.data", "--stats").stdout)
    assert {("", "COMM", "1"), ("", "MMAP2", "2"), ("", "SAMPLE", "5"), ("", "LOST_SAMPLES", "1")} <= set(
        found
    )
    assert int(found[1][2]) == sum(int(count) for *_, count in found[2:-5])
    assert ["".join(parts) for parts in found[-5:]] == ["one", "SAMPLE3", "LOST_SAMPLES7", "two", "SAMPLE2"]
    assert {("", "FORK", "0"), ("empty", "", "")} <= set(
        counts(reader("report", "-i", "perf.data", "--stats", "--no-skip-empty").stdout)
    )


def test_stats_count_a_member_of_a_group_when_its_counter_has_grown(reader):
    recording = one_process("leader", "member")
    recording.group(leader_samples=True)
    for totals in ([1, 4], [2, 4], [3, 9]):
        recording.sample(PID, LIBRARY, counters=totals)
    found = counts(reader("report", "-i", recording, "--stats").stdout)
    assert ["".join(parts) for parts in found[-4:]] == ["leader", "SAMPLE3", "member", "SAMPLE2"]


def test_an_event_without_samples_has_a_table_on_request(reader):
    recording = one_process("one", "empty")
    recording.sample(PID, LIBRARY)
    assert "'empty'" not in reader("report", "-i", recording, "--stdio").stdout
    assert "'empty'" in reader("report", "-i", recording, "--stdio", "--no-skip-empty").stdout


def test_tasks_are_a_tree_with_the_maps_that_each_ended_with(hotlens):
    recording = Recording()
    recording.comm(1, "shell")
    recording.mmap(1, 0x1000, 0x3000, "/bin/shell")
    recording.fork(2, 1)
    recording.comm(2, "make")
    recording.mmap(2, 0x2000, 0x1000, "/bin/make", offset=0x5000)
    recording.fork(3, 1)
    recording.fork(4, 2)
    recording.fork(2, 3)
    tree = [line.split(None, 3) for line in hotlens("report", "-i", recording, "--tasks").stdout.splitlines()]
    assert [(int(tid), int(parent), name) for _, tid, parent, name in tree[1:]] == [
        (1, -1, "|shell"),
        (2, 1, "| make"),
        (4, 2, "|  make"),
        (3, 1, "| shell"),
        (2, 3, "|  shell"),
    ]
    lines = [line.strip() for line in hotlens("report", "-i", recording, "--mmaps").stdout.splitlines()]
    assert lines[4:7] == [
        "1000-2000 00000000 /bin/shell",
        "2000-3000 00005000 /bin/make",
        "3000-4000 00002000 /bin/shell",
    ]
