"""What `info` says of a recording, and what the other commands warn of."""

import csv
import json
import os
import re
import signal
import struct
import subprocess
import time

import pytest

from support import FORMS, Event, Feature, Recording
from support.scenes import LIBRARY, OTHER_LIBRARY, PID, one_process

DEEP = """
volatile long sink;
void hot(void) { for (long i = 0; i < 60000000; i++) sink += i; }
void deep(int n) { volatile char pad[1024]; pad[0] = n; n ? deep(n - 1) : hot(); sink += pad[0]; }
int main(int count, char **words) { do deep(count > 1 ? 0 : 40); while (count > 1); }
"""
COMMANDS = [["report"], ["report", "-q"], ["export", "--format", "folded"], ["annotate", "alpha"]]


def info(hotlens, data, *options):
    result = hotlens("info", "--format", "json", "-i", data, *options)
    assert result.stderr == ""
    return json.loads(result.stdout)


def breakdown(share):
    return {
        cause["cause"]: {binary["dso"]: binary["samples"] for binary in cause["binaries"]}
        for cause in share["causes"]
    }


def named(program, samples):
    recording = one_process()
    program.map_into(recording, PID)
    recording.sample(PID, program.at("alpha"), count=samples)
    return recording


@pytest.mark.parametrize("form", FORMS)
def test_the_header_and_the_duration_are_the_same_in_every_form(hotlens, tmp_path, form):
    recording = one_process()
    recording.features[Feature.CMDLINE] = ["perf", "record", "my prog"]
    recording.features[Feature.TOTAL_MEM] = lambda pack: pack("Q", 16 << 20)
    for seconds in (3, 4.5, 2, 2.5):
        recording.sample(PID, LIBRARY, time=int(seconds * 1e9))
    found = info(hotlens, recording.write(tmp_path / "data", **FORMS[form]))
    assert found["header"] == {
        "command": "perf record 'my prog'",
        "host": "example",
        "release": "6.1.0-example",
        "perf_version": "6.1",
        "arch": "x86_64",
        "cpus": "4",
        "memory": "16.0 GiB",
    }
    assert found["seconds"] == 2.5


def test_the_header_of_a_real_recording_agrees_with_perf(hotlens, perf, record, compile_program):
    data = record(compile_program(DEEP), "-F", "499", "--call-graph", "dwarf,4096", "-k", "monotonic")
    theirs = dict(
        re.findall(r"^# (.+?) ?: (.*?) *$", perf("report", "--header-only", "-i", data).stdout, re.M)
    )
    found = info(hotlens, data)
    names = {"host": "hostname", "release": "os release", "cpus": "nrcpus online", "command": "cmdline"}
    assert {key: found["header"][key] for key in names} == {key: theirs[name] for key, name in names.items()}
    assert found["header"]["started"][:19].replace("T", " ") in theirs["reference time"]
    assert found["seconds"] * 1000 == pytest.approx(float(theirs["sample duration"].split()[0]), abs=0.01)
    attributes = found["events"][0]["attributes"]
    assert (attributes["rate"], attributes["stacks"]) == ("499 Hz", "dwarf,4096")


def test_each_event_is_listed_with_its_samples(hotlens):
    recording = Recording(Event("one"), Event("two"))
    recording.sample(PID, LIBRARY, event=1, count=3, period=5)
    events = info(hotlens, recording)["events"]
    assert [(e["name"], e["samples"], e["period"]) for e in events] == [("one", 0, 0), ("two", 3, 15)]


def test_text_from_the_header_cannot_steer_a_terminal(hotlens, abc):
    recording = named(abc, 1)
    recording.features[Feature.HOSTNAME] = "a\x1b[2Jb"
    assert re.search(r"^Host +a\\x1b\[2Jb$", hotlens("info", "-i", recording).stdout, re.M)


def test_unnamed_samples_are_broken_down_by_cause_and_binary(hotlens, abc):
    recording = named(abc, 10)
    for address, count in ((LIBRARY, 3), (OTHER_LIBRARY, 5), (0x1000, 2)):
        recording.sample(PID, address, count=count)
    found = info(hotlens, recording)
    assert (found["unnamed"]["samples"], found["unnamed"]["out_of"], found["sound"]) == (10, 20, False)
    assert breakdown(found["unnamed"]) == {
        "not found": {"libtwo.so": 5, "libone.so": 3},
        "in no known map": {"[unknown]": 2},
    }
    text = hotlens("info", "-i", recording).stdout
    assert re.search(r"40.00% +not found\n +fix: .*--symfs.*\n +25.00% +/missing/libtwo.so\n +15.00%", text)


@pytest.mark.parametrize("command", COMMANDS)
def test_a_large_loss_gets_one_line_from_every_command(hotlens, abc, command):
    recording = named(abc, 90)
    recording.lost(10)
    (line,) = hotlens(*command, "-i", recording).stderr.splitlines()
    assert re.search("10.0% .* lost.*-m ", line)


def test_a_few_lost_and_unnamed_samples_are_for_info_alone(hotlens, abc):
    recording = named(abc, 97)
    recording.sample(PID, LIBRARY)
    recording.lost(2)
    assert hotlens("report", "-i", recording).stderr == ""
    found = info(hotlens, recording)
    assert (found["lost"]["samples"], found["lost"]["out_of"], found["unnamed"]["samples"]) == (2, 100, 1)
    assert found["sound"]


@pytest.mark.parametrize("samples", [1, 500])
def test_a_changed_binary_gets_one_line_whatever_its_share(hotlens, abc, samples):
    recording = named(abc, 100)
    recording.mmap(PID, 0x10000, 0x1000, abc.path, build_id=b"another build")
    recording.sample(PID, 0x10000, count=samples)
    (line,) = hotlens("report", "-q", "-i", recording).stderr.splitlines()
    assert re.search("abc.*changed", line)


def test_many_changed_binaries_take_two_lines_and_info_lists_them(hotlens, abc, tmp_path):
    recording = one_process()
    for number in range(1, 6):
        (tmp_path / f"copy{number}").write_bytes(abc.path.read_bytes())
        recording.mmap(PID, number << 16, 0x1000, tmp_path / f"copy{number}", build_id=b"another build")
        recording.sample(PID, number << 16)
    _, last = hotlens("report", "-i", recording).stderr.splitlines()
    assert re.search("4 more .*hotlens info", last)
    assert len(info(hotlens, recording)["warnings"]) == 5


def test_a_recording_without_stacks_has_no_incomplete_ones(hotlens, abc):
    assert info(hotlens, named(abc, 5))["incomplete"] == {"samples": 0, "out_of": 0, "causes": []}
    assert "--call-graph" in hotlens("info", "-i", named(abc, 5)).stdout


def test_the_dump_size_that_the_warning_names_gives_whole_stacks(hotlens, record, compile_program):
    program, options = compile_program(DEEP), ("-e", "cpu-clock:u", "-F", "499", "--call-graph")
    short = record(program, *options, "dwarf")
    assert breakdown(info(hotlens, short)["incomplete"])["stack dump too short"]["prog"] > 10
    advice = re.search(r"too short.*(dwarf,\d+)", hotlens("report", "-i", short).stderr)[1]
    assert "too short" not in hotlens("report", "-i", short, "--no-children", "-g", "none").stderr
    whole = record(program, *options, advice)
    assert "stack dump too short" not in breakdown(info(hotlens, whole)["incomplete"])
    assert any(re.search(";main;(deep;){41}hot$", stack) for stack in hotlens.folded(whole))


def whole_samples(data):
    """Counts them by walking the records of a file."""
    (at,), count = struct.unpack_from("<Q", data, 40), 0
    while at + 8 <= len(data):
        kind, _, size = struct.unpack_from("<IHH", data, at)
        at += size
        count += kind == 9 and at <= len(data)
    return count


@pytest.mark.usefixtures("record")
def test_a_killed_perf_leaves_every_whole_sample_and_its_stack(hotlens, perf, compile_program, tmp_path):
    data = tmp_path / "killed.data"
    options = [
        "-q",
        "-N",
        "--no-bpf-event",
        "-e",
        "cpu-clock:u",
        "-F",
        "999",
        "--call-graph",
        "dwarf",
        "-m",
        "32",
    ]
    command = [perf.program, "record", *options, "-o", data, compile_program(DEEP).path, "forever"]
    with subprocess.Popen(command, env=perf.environment, start_new_session=True) as recorder:
        try:
            while recorder.poll() is None and not (data.exists() and data.stat().st_size > 1 << 20):
                time.sleep(0.01)
        finally:
            os.killpg(recorder.pid, signal.SIGKILL)
    stacks = hotlens.folded(data)
    assert sum(stacks.values()) == whole_samples(data.read_bytes())
    assert max(stacks, key=stacks.get).endswith(";main;deep;hot")
    assert "unfinished" in hotlens("report", "-q", "-i", data).stderr
    assert not info(hotlens, data)["sound"]


@pytest.mark.parametrize("form", ["file", "pipe", "directory"])
def test_a_copy_cut_within_a_record_loses_only_that_record(hotlens, abc, tmp_path, form):
    recording = named(abc, 29)
    recording.sample(PID, abc.at("beta"))
    path = recording.write(tmp_path / "cut", form)
    last_address = struct.pack("<Q", abc.at("beta"))
    (file,) = (f for f in [path, *path.glob("*")] if f.is_file() and last_address in f.read_bytes())
    file.write_bytes(file.read_bytes().partition(last_address)[0])
    assert hotlens.samples(path, "symbol") == {"alpha": 29}
    assert "cut short" in hotlens("report", "-i", path).stderr


def test_csv_has_each_unnamed_sample_in_one_row(hotlens, abc):
    recording = named(abc, 7)
    recording.mmap(PID, 0x7000, 0x1000, "/gone/a,b")
    recording.sample(PID, 0x7000, count=3)
    rows = list(csv.DictReader(hotlens("info", "--format", "csv", "-i", recording).stdout.splitlines()))
    (unnamed,) = [row for row in rows if row["section"] == "unnamed"]
    cells = [unnamed[column] for column in ("subject", "key", "samples", "out_of")]
    assert cells == ["/gone/a,b", "not found", "3", "10"]
    assert {row["key"]: row["value"] for row in rows if row["section"] == "header"}["host"] == "example"
    assert rows[-1]["key"] == "doubtful"


def test_a_deleted_program_is_one_warning_and_one_row(hotlens, record, compile_program):
    program = compile_program(DEEP)
    data = record(program, "-e", "cpu-clock:u", "--call-graph", "dwarf")
    program.path.unlink()
    (line,) = hotlens("report", "-i", data).stderr.splitlines()
    assert "not found" in line
    paths = [binary["path"] for binary in info(hotlens, data)["incomplete"]["causes"][0]["binaries"]]
    assert paths == [str(program.path)]


@pytest.mark.parametrize(
    ("options", "warns"),
    [
        ("-s comm,dso", False),
        ("-s comm --dsos libone.so", False),
        ("-s comm,sym", True),
        ("-s symbol_size", True),
        ("-s comm,srcline", True),
    ],
)
def test_missing_names_are_warned_of_only_where_the_result_depends_on_them(hotlens, options, warns):
    recording = one_process()
    recording.sample(PID, LIBRARY)
    assert ("no function name" in hotlens("report", "-i", recording, *options.split()).stderr) == warns
