"""What a row costs, and the order of rows."""

import pytest

from support import Recording
from support.scenes import LIBRARY, OTHER_LIBRARY, PID, busy_machine, one_process, with_stacks


def children_and_self(tool, recording):
    return [(row.symbol, row["Children"], row["Self"]) for row in tool.report(recording, "-s", "symbol")]


def test_overhead_is_a_share_of_the_period_not_of_the_samples(reader):
    recording = one_process()
    recording.sample(PID, LIBRARY, period=1, count=4)
    recording.sample(PID, OTHER_LIBRARY, period=16)
    rows = [(row.dso, row["Overhead"], row["Samples"]) for row in reader.report(recording, "-s", "dso")]
    assert rows == [("libtwo.so", 80, 1), ("libone.so", 20, 4)]


def test_periods_beyond_32_bits_add_up_exactly(reader):
    recording = one_process()
    recording.sample(PID, LIBRARY, period=2**55 + 1, count=3)
    assert f"(approx.): {3 * 2**55 + 3}\n" in reader("report", "--stdio", "-i", recording).stdout


def test_children_counts_a_sample_once_however_often_a_row_recurs(reader, abc):
    recording = with_stacks(abc, {"main;alpha;beta;alpha;beta;alpha": 5, "main;beta": 3, "main": 2})
    assert children_and_self(reader, recording) == [("main", 100, 20), ("beta", 80, 30), ("alpha", 50, 50)]


def test_equal_children_go_by_the_depth_of_their_graphs_and_then_by_self(reader, abc):
    """A sampled function's graph is the whole stack; a caller's is what lies beneath it."""
    recording = with_stacks(abc, {"main;gamma;alpha;beta": 1})
    lines = reader("report", "--stdio", "-i", recording).stdout.splitlines()
    assert [line.split()[-1] for line in lines if "[.]" in line] == ["beta", "main", "gamma", "alpha"]


def test_without_a_call_graph_equal_children_go_by_self_and_then_by_name(reader, abc):
    recording = with_stacks(abc, {"main;gamma;alpha;beta": 1})
    assert [row[0] for row in children_and_self(reader, recording)] == ["beta", "alpha", "gamma", "main"]


def test_no_children_leaves_out_rows_without_samples(reader, abc):
    recording = with_stacks(abc, {"main;alpha": 1, "main;beta": 3})
    rows = reader.report(recording, "--no-children")
    assert [(row.symbol, row["Overhead"]) for row in rows] == [("beta", 75), ("alpha", 25)]


def test_keys_split_rows_in_the_order_given(reader):
    recording = one_process()
    recording.sample(PID, LIBRARY, cpu=0, count=3)
    recording.sample(PID, LIBRARY + 1, cpu=2, count=2)
    recording.sample(PID, OTHER_LIBRARY, cpu=2)
    assert list(reader.report(recording, "-s", "cpu,dso")[0])[2:] == ["CPU", "Shared Object"]
    assert reader.samples(recording, "cpu") == {"000": 3, "002": 3}


def test_a_caller_is_looked_up_before_its_return_address(hotlens, abc):
    recording = with_stacks(abc, {})
    just_past_alpha = abc.at("alpha", abc.symbols["alpha"].size)
    recording.sample(PID, abc.at("gamma"), callers=[just_past_alpha])
    assert hotlens.folded(recording) == {"app;alpha;gamma": 1}


def test_deep_stacks_are_kept_whole(hotlens, abc):
    stack = ";".join(["main", *["alpha", "beta"] * 2000])
    assert hotlens.folded(with_stacks(abc, {stack: 1})) == {f"app;{stack}": 1}


def test_functions_of_one_name_in_two_binaries_are_two_rows(reader, abc, compile_program):
    recording = Recording()
    for pid, program in enumerate([abc, compile_program("int main(void) { return 1; }")], PID):
        program.map_into(recording, pid)
        recording.sample(pid, program.at("main"))
    assert reader.samples(recording, "dso,symbol") == {("abc", "main"): 1, ("prog", "main"): 1}


@pytest.fixture(scope="module")
def large(abc):
    return busy_machine(abc, 40000)


@pytest.mark.threads
@pytest.mark.parametrize("form", [{}, {"zstd": 1, "chunk": 30000}], ids=["file", "zstd"])
def test_output_does_not_depend_on_the_number_of_jobs(hotlens, large, tmp_path, form):
    recording, folded = large
    path = recording.write(tmp_path / "data", **form)
    for command in (["report"], ["report", "-s", "pid,cpu,symbol"], ["export", "--format", "folded"]):
        one, two, many = (hotlens(*command, "-i", path, "--jobs", jobs).stdout for jobs in (1, 2, 16))
        assert one == two == many
    assert hotlens.folded(path, "--jobs", 16) == folded
