"""A file that cannot be read gets one line that says why. Nothing crashes or hangs."""

import random
import re
import struct

import pytest

from support import FORMS
from support.scenes import LIBRARY, PID, busy_machine, one_process

DATA_OFFSET_AT = 40


def test_a_missing_file_is_named(hotlens):
    assert "absent.data" in hotlens.error("report", "-i", "absent.data")


def test_without_a_recording_the_way_to_make_one_is_named(hotlens):
    assert "perf record" in hotlens.error("report")


@pytest.mark.parametrize("command", [["report"], ["annotate", "main"], ["export", "--format", "folded"]])
def test_an_empty_file_is_called_empty(hotlens, tmp_path, command):
    (tmp_path / "perf.data").touch()
    assert "empty" in hotlens.error(*command, "-i", "perf.data")


def test_an_empty_pipe_is_called_empty(hotlens):
    assert "empty" in hotlens.error("report", "-i", "-")


@pytest.mark.parametrize(
    "content", [b"hi\n", b"just some notes\n" * 20, b"\x7fELF" + bytes(200), bytes(4096)]
)
def test_a_foreign_file_is_called_no_recording(hotlens, tmp_path, content):
    (tmp_path / "other").write_bytes(content)
    assert re.search("other.* not a ", hotlens.error("report", "-i", "other"))


def test_a_folder_without_a_recording_is_named(hotlens, tmp_path):
    (tmp_path / "folder").mkdir()
    assert "folder" in hotlens.error("report", "-i", "folder")


def test_a_recording_without_samples_says_so(hotlens):
    assert "no samples" in hotlens.error("report", "-i", one_process())


@pytest.mark.parametrize("form", ["file", "pipe"])
def test_a_cut_before_the_first_sample_gives_an_offset(hotlens, tmp_path, form):
    recording = one_process()
    recording.sample(PID, LIBRARY)
    data = recording.write(tmp_path / "whole", form).read_bytes()
    for size in (12, 60, 150, data.index(b"libtwo")):
        (tmp_path / "cut").write_bytes(data[:size])
        assert re.search(r"(offset|byte) \d", hotlens.error("report", "-i", "cut"))


def test_a_killed_recorder_leaves_every_whole_record_readable(hotlens, tmp_path):
    recording = one_process()
    recording.sample(PID, LIBRARY, count=10)
    path = recording.write(tmp_path / "data", unfinished=True)
    path.write_bytes(path.read_bytes()[:-5])
    assert hotlens.samples(path, "dso") == {"libone.so": 9}
    assert "unfinished" in hotlens("report", "-i", path).stderr


@pytest.mark.parametrize("size", [0, 4])
def test_a_record_smaller_than_its_header_is_reported_with_its_offset(hotlens, tmp_path, size):
    recording = one_process()
    recording.sample(PID, LIBRARY)
    data = bytearray(recording.write(tmp_path / "whole").read_bytes())
    (offset,) = struct.unpack_from("<Q", data, DATA_OFFSET_AT)
    struct.pack_into("<H", data, offset + 6, size)
    (tmp_path / "bad").write_bytes(data)
    assert re.search(rf"\b({offset}|{offset:#x})\b", hotlens.error("report", "-i", "bad"))


@pytest.fixture(params=["file", "pipe", "zstd", "zstd2", "big-endian"])
def whole(request, abc, tmp_path):
    """The bytes of a small recording."""
    recording, _ = busy_machine(abc, 20)
    return recording.write(tmp_path / "whole", **FORMS[request.param]).read_bytes()


def test_damage_at_any_byte_gives_a_report_or_a_reason(hotlens, tmp_path, whole):
    choose = random.Random(2)
    for _ in range(40):
        data = bytearray(whole)
        for limit in (400, len(data), len(data)):
            data[choose.randrange(8, limit)] = choose.choice([0, 1, 0x7F, 0xFF])
        (tmp_path / "damaged").write_bytes(data)
        result = hotlens("report", "-i", "damaged", status=None)
        assert (result.returncode == 0 and result.stdout) or (result.returncode == 1 and result.stderr)


@pytest.mark.parametrize("command", ["report", "script", "annotate", "info", "export --format samples"])
def test_samples_without_any_event_are_refused(hotlens, tmp_path, command):
    path = tmp_path / "eventless.data"
    path.write_bytes(b"PERFILE2" + struct.pack("<QIHHQ", 16, 9, 2, 16, 0x1000))
    assert "describes no event" in hotlens.error(*command.split(), "-i", path)
