"""However perf stored the records, the answer is the same."""

import json
import re

import pytest

from support import FORMS, Feature
from support.encoding import Event
from support.scenes import LIBRARY, OTHER_LIBRARY, PID, busy_machine, one_process

# perf 6.1 has only the first kind of compressed record, and misreads foreign pipes.
FORMS_THAT_PERF_READS = sorted(set(FORMS) - {"zstd2", "big-endian-pipe"})


@pytest.fixture(scope="module")
def busy(abc):
    return busy_machine(abc, 400)


@pytest.mark.threads
@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_stacks_that_were_written(hotlens, busy, tmp_path, form):
    recording, folded = busy
    assert hotlens.folded(recording.write(tmp_path / "data", **FORMS[form])) == folded


@pytest.mark.parametrize("form", FORMS_THAT_PERF_READS)
def test_perf_gives_the_same_rows_for_each_form(hotlens, perf, busy, tmp_path, form):
    path = busy[0].write(tmp_path / "data", **FORMS[form])
    options = ["--no-children"] if "pipe" in form else []  # perf shows no Children for a pipe
    ours, theirs = ([sorted(row.items()) for row in tool.report(path, *options)] for tool in (hotlens, perf))
    assert len(theirs) > 20
    assert sorted(ours) == sorted(theirs)


@pytest.mark.threads
@pytest.mark.parametrize("form", ["pipe", "zstd-pipe", "big-endian-pipe"])
def test_a_pipe_is_read_from_standard_input(hotlens, busy, tmp_path, form):
    recording, folded = busy
    path = recording.write(tmp_path / "data", **FORMS[form])
    assert hotlens.folded("-", stdin=path.read_bytes()) == folded
    with path.open("rb") as redirected:
        assert hotlens.folded("-", stdin=redirected) == folded


@pytest.mark.parametrize("chunk", [1, 7, 8, 30000])
@pytest.mark.parametrize("kind", [1, 2])
def test_records_may_straddle_compressed_chunks_anywhere(hotlens, busy, tmp_path, kind, chunk):
    recording, folded = busy
    assert hotlens.folded(recording.write(tmp_path / "data", zstd=kind, chunk=chunk)) == folded


@pytest.mark.parametrize("form", ["file", "pipe", "big-endian"])
@pytest.mark.parametrize("size", [64, 72, 80, 96, 104, 112, 120, 128, 136, 144, 256])
def test_attributes_of_any_size_are_read(hotlens, tmp_path, form, size):
    recording = one_process("cycles", "instructions", attribute_size=size)
    recording.sample(PID, LIBRARY, count=2)
    recording.sample(PID, LIBRARY, count=3, event=1)
    tables = hotlens.tables(recording.write(tmp_path / "data", **FORMS[form]))
    assert {event: rows[0]["Samples"] for event, rows in tables.items()} == {"cycles": 2, "instructions": 3}


@pytest.mark.parametrize("form", FORMS)
def test_unknown_records_and_features_are_skipped(hotlens, tmp_path, form):
    recording = one_process()
    recording.features.update({Feature.CPUDESC: "Example CPU", 60: b"\xff" * 40, 200: b"\xff" * 8})
    recording.sample(PID, LIBRARY)
    recording.side_band(55, b"\xff" * 24)
    recording.add(120, b"\xff" * 16)
    recording.add(121, b"")
    recording.throttle()
    recording.sample(PID, OTHER_LIBRARY, count=2)
    path = recording.write(tmp_path / "data", **FORMS[form])
    assert hotlens.samples(path, "dso") == {"libone.so": 1, "libtwo.so": 2}


@pytest.mark.parametrize("form", ["file", "pipe", "zstd", "big-endian"])
def test_hardware_trace_data_is_skipped_with_the_way_to_decode_it(hotlens, tmp_path, form):
    recording = one_process()
    recording.sample(PID, LIBRARY)
    recording.auxtrace(b"\x09\x00" * 40000)
    recording.sample(PID, OTHER_LIBRARY, count=2)
    path = recording.write(tmp_path / "data", **FORMS[form])
    assert hotlens.samples(path, "dso") == {"libone.so": 1, "libtwo.so": 2}
    assert "perf inject --itrace" in hotlens("report", "-i", path).stderr


def test_a_recording_of_nothing_but_a_hardware_trace_names_the_way_to_decode_it(hotlens):
    recording = one_process()
    recording.auxtrace(bytes(64))
    assert "perf inject --itrace" in hotlens.error("report", "-i", recording)


def test_lost_samples_are_counted(reader):
    recording = one_process()
    recording.sample(PID, LIBRARY)
    recording.lost_samples(40)
    recording.lost_samples(2)
    assert "# Total Lost Samples: 42\n" in reader("report", "--stdio", "-i", recording).stdout


def test_lost_records_are_mentioned(hotlens):
    recording = one_process()
    recording.sample(PID, LIBRARY)
    recording.lost(1234)
    assert re.search("lost", hotlens("report", "-i", recording).stderr, re.IGNORECASE)


SPIN = "int main(void) { for (volatile long i = 0; i < 100000000; i++); }"


@pytest.mark.parametrize("options", ["", "-g", "-z", "--threads", "-e {cpu-clock,task-clock}:S"])
def test_real_recordings_agree_with_perf(hotlens, perf, record, compile_program, options):
    path = record(compile_program(SPIN, name="spin"), *options.split())

    def counts(tool):
        tables = tool.tables(path, "--no-children", "--no-group", "-s", "comm,dso")
        return {(event, row["Command"], row.dso, row["Samples"]) for event in tables for row in tables[event]}

    assert any(dso == "spin" for _, _, dso, _ in counts(perf))
    assert counts(hotlens) == counts(perf)


@pytest.mark.parametrize("form", ["file", "big-endian"])
def test_an_event_s_precision_is_read_in_either_byte_order(hotlens, tmp_path, form):
    recording = one_process(*(Event("cycles", precise=level) for level in (1, 2, 3)))
    recording.sample(PID, LIBRARY)
    path = recording.write(tmp_path / "data", **FORMS[form])
    events = json.loads(hotlens("info", "-i", path, "--format", "json").stdout)["events"]
    assert [event["attributes"]["precision"] for event in events] == ["1", "2", "3"]
