"""Threads guess where records begin in the middle of a file. A wrong guess must change nothing."""

import struct

import pytest

from support.recording import SAMPLE
from support.scenes import LIBRARY, OTHER_LIBRARY, PID, one_process

pytestmark = pytest.mark.threads

COUNT, FILLER = 150, 63  # a kind of record that no kernel writes
DECOYS = struct.pack("<IHH", SAMPLE, 2, 8) * 7500  # 60 kB of what look like samples


def with_decoys():
    recording = one_process()
    for index in range(COUNT):
        recording.comm(PID, f"name{index % 3}")
        recording.sample(PID, LIBRARY if index % 2 else OTHER_LIBRARY)
        recording.add(FILLER, DECOYS)
    return recording


@pytest.mark.parametrize("form", ["file", "pipe"])
def test_data_that_looks_like_records_is_not_taken_for_them(hotlens, tmp_path, form):
    path = with_decoys().write(tmp_path / "data", form)
    expected = {(f"name{name}", dso): COUNT // 6 for name in range(3) for dso in ("libone.so", "libtwo.so")}
    assert hotlens.samples(path, "comm,dso", "--jobs", 4) == expected
    assert "damaged" not in hotlens("report", "-i", path).stderr


def test_records_behind_a_damaged_one_are_not_read(hotlens, tmp_path):
    recording = one_process()
    for index in range(COUNT):
        if index == 100:
            recording.records.append((FILLER, lambda pack: pack("IHH", FILLER, 0, 0)))
        recording.sample(PID, LIBRARY)
        recording.add(FILLER, bytes(60000))
    path = recording.write(tmp_path / "data")
    assert hotlens.samples(path, "dso", "--jobs", 4) == {"libone.so": 100}
    assert "is damaged at offset" in hotlens("report", "-i", path).stderr
