"""Command lines, as perf's users type them."""

import os
import shutil
from pathlib import Path

import pytest

from support import Recording
from support.scenes import PID, with_stacks

EXAMPLE = Path(__file__).parents[2] / "examples/recorded"


@pytest.fixture
def data(abc, tmp_path):
    return with_stacks(abc, {"main;alpha": 2, "main;beta": 1}).write(tmp_path / "perf.data")


@pytest.mark.parametrize(
    "spelling",
    [
        "report -i perf.data -n -q -s symbol",
        "report --input=perf.data --show-nr-samples --quiet --sort symbol",
        "report -nqssym",
        "-nq --sort=sym --stdio",
        "report -nq -s sym --no-children --children",
        "report -nq -s sym --no-inline --no-group --no-branch-stack --force",
        "report -nq -s sym -g",
    ],
)
def test_spellings_of_one_request_give_one_report(hotlens, data, spelling):
    expected = hotlens("report", "-i", data, "-n", "-q", "-s", "symbol").stdout
    assert "alpha" in expected
    assert hotlens(*spelling.split()).stdout == expected


@pytest.mark.parametrize(
    ("arguments", "mentioned"),
    [
        ("reprot", "report"),
        ("report --no-chidlren", "--no-children"),
        ("report --sotr dso", "--sort"),
        ("report -s comm,symbl", "symbol"),
        ("report -s", "-s"),
        ("report --jobs many", "many"),
        ("report -g nnoe", "none"),
        ("export --format flded", "folded"),
    ],
)
@pytest.mark.usefixtures("data")
def test_wrong_usage_gets_one_line_with_the_nearest_valid_words(hotlens, arguments, mentioned):
    assert mentioned in hotlens.error(*arguments.split(), status=2)


@pytest.mark.parametrize(
    ("command", "mentioned"),
    [([], "annotate"), (["report"], "--sort"), (["annotate"], "--input"), (["export"], "--format")],
)
def test_help_goes_to_standard_output(hotlens, command, mentioned):
    assert mentioned in hotlens(*command, "--help").stdout


def test_a_clean_recording_prints_nothing_on_standard_error(hotlens, abc):
    data = with_stacks(abc, {"_start;main;alpha": 2})
    assert hotlens("report", "-i", data).stderr == ""


def test_symfs_is_where_recorded_paths_start(reader, abc, tmp_path):
    (tmp_path / "root/opt").mkdir(parents=True)
    shutil.copy(abc.path, tmp_path / "root/opt/moved")
    recording = Recording()
    abc.map_into(recording, PID, path="/opt/moved")
    recording.sample(PID, abc.at("alpha"))
    assert reader.samples(recording, "symbol", "--symfs", tmp_path / "root") == {"alpha": 1}


def test_demangling_can_be_turned_off(hotlens, compile_program):
    source = "namespace shop { void pay(int) {} } int main() {}"
    program = compile_program(source, compiler="g++", suffix=".cc")
    recording = Recording()
    program.map_into(recording, PID)
    recording.sample(PID, program.at("_ZN4shop3payEi"))
    assert hotlens.samples(recording, "symbol") == {"shop::pay": 1}
    assert hotlens.samples(recording, "symbol", "--no-demangle") == {"_ZN4shop3payEi": 1}


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_the_recording_of_another_user_needs_force(hotlens, data):
    os.chown(data, 12345, 12345)
    assert "--force" in hotlens.error("report", "-i", data)
    assert hotlens.samples(data, "symbol", "--force") == {"alpha": 2, "beta": 1}


def test_the_example_that_the_demo_shows_reads_as_in_perf(hotlens, perf):
    arguments = (EXAMPLE / "primes.data", "symbol", "--symfs", EXAMPLE, "--force")
    assert "is_prime" in perf.samples(*arguments)
    assert hotlens.samples(*arguments) == perf.samples(*arguments)
