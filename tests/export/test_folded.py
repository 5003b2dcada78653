"""`export --format folded`."""

import pytest

from support import parse_folded
from support.scenes import LIBRARY, PID, one_process, with_stacks


def test_stacks_run_from_the_command_to_the_leaf_and_count_samples(hotlens, abc):
    recording = with_stacks(abc, {"main;alpha;beta": 2, "main": 1})
    recording.sample(PID, abc.at("beta", 4), callers=[abc.at("alpha", 5), abc.at("main", 6)], period=1000)
    assert hotlens.folded(recording) == {"app;main;alpha;beta": 3, "app;main": 1}


def test_a_sample_without_a_stack_is_its_own_function(hotlens, abc):
    recording = with_stacks(abc, {})
    recording.sample(PID, abc.at("alpha"), count=2)
    assert hotlens.folded(recording) == {"app;alpha": 2}


def test_a_semicolon_in_a_name_does_not_add_a_frame(hotlens):
    recording = one_process()
    recording.comm(PID, "one;two")
    recording.sample(PID, LIBRARY)
    assert [stack.count(";") for stack in hotlens.folded(recording)] == [1]


@pytest.mark.parametrize(
    ("path", "frame"),
    [("//anon", f"[JIT] tid_{PID}"), ("/[stub] 1.5", "[stub]_1.5"), ("/lib 2", "[lib 2]")],
)
def test_a_line_ends_in_one_number_since_two_would_be_a_comparison(hotlens, path, frame):
    recording = one_process()
    recording.comm(PID, "worker 1")
    recording.mmap(PID, 0x10000, 0x1000, path)
    recording.sample(PID, 0x10000, count=3)
    assert hotlens.folded(recording) == {f"worker 1;{frame}": 3}


def test_the_result_can_go_to_a_file(hotlens, abc, tmp_path):
    result = hotlens("export", "--format", "folded", "-i", with_stacks(abc, {"main": 2}), "-o", "stacks")
    assert result.stdout == ""
    assert parse_folded((tmp_path / "stacks").read_text()) == {"app;main": 2}


def test_a_failure_leaves_an_earlier_output_alone(hotlens, tmp_path):
    (tmp_path / "stacks").write_text("earlier")
    hotlens.error("export", "--format", "folded", "-i", one_process(), "-o", "stacks")
    assert [path.read_text() for path in tmp_path.glob("stacks*")] == ["earlier"]


def test_the_recording_is_never_overwritten(hotlens, abc, tmp_path):
    path = with_stacks(abc, {"main": 2}).write(tmp_path / "data")
    before = path.read_bytes()
    (tmp_path / "link").symlink_to(path)
    for output in (path, "link"):
        assert hotlens("export", "--format", "folded", "-i", path, "-o", output, status=None).returncode
        assert path.read_bytes() == before
