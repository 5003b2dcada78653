"""docs/perf-options.md, held to the program and to perf's own list."""

import re
import shutil
from pathlib import Path

import pytest

from support import Recording
from support.encoding import Event
from support.scenes import PID, with_stacks

PAGE = (Path(__file__).parents[2] / "docs/perf-options.md").read_text()
ROW = re.compile(
    r"^\| (?:`(-\w)`, )?`(--[\w-]+)( [^`]+)?` \| (same|different|absent) \|(.*)\|$", re.MULTILINE
)
ROWS = ROW.findall(PAGE)


@pytest.fixture
def data(abc, tmp_path):
    return with_stacks(abc, {"main;alpha": 2, "main;beta": 1}).write(tmp_path / "perf.data")


def test_the_page_has_every_option_of_perf_and_a_reason_for_each_difference(perf):
    assert len(ROWS) == PAGE.count("\n| `")
    assert set(perf("report", "--list-opts", status=130).stdout.split()) <= {name for _, name, *_ in ROWS}
    assert [name for _, name, _, state, why in ROWS if state != "same" and not why.strip()] == []


def test_options_are_taken_or_refused_by_name_as_the_page_says(hotlens):
    for letter, name, argument, state, _ in ROWS:
        for spelling in filter(None, (letter, name)):
            # Only if the option takes as many words as the page says is --help seen for what it is.
            words = ["report", spelling, *(["1"] if argument else []), "--help"]
            if state == "absent":
                message = hotlens.error(*words, status=2)
                assert f"{name} is not in hotlens; " in message and spelling in message
            else:
                assert hotlens(*words).stdout.startswith("usage:")


@pytest.mark.usefixtures("data")
def test_options_of_no_effect_leave_the_report_as_it_is(hotlens):
    idle = [row for row in ROWS if re.match(" (no effect|always on)", row[4])]
    words = [word for _, name, argument, *_ in idle for word in (name, argument and "1") if word]
    assert "--addr2line" in words
    assert hotlens("report", *words).stdout == hotlens("report").stdout


@pytest.mark.parametrize(
    ("word", "mentioned"),
    [("--thr", "--threads"), ("-nT", "-T"), ("--itrace=i1ms", "perf inject"), ("--no-modules", "always")],
)
def test_an_absent_option_is_named_however_it_is_typed(hotlens, word, mentioned):
    assert mentioned in hotlens.error("report", word, status=2)


@pytest.mark.usefixtures("data")
def test_turning_an_absent_option_off_asks_for_nothing(hotlens):
    assert "alpha" in hotlens("report", "--no-stitch-lbr", "--no-latency").stdout


@pytest.mark.parametrize(("layout", "place"), [("flat", "root/moved"), ("hierarchy", "root/opt/moved")])
def test_symfs_takes_a_layout(hotlens, abc, tmp_path, layout, place):
    (tmp_path / "root/opt").mkdir(parents=True)
    shutil.copy(abc.path, tmp_path / place)
    recording = Recording()
    abc.map_into(recording, PID, path="/opt/moved")
    recording.sample(PID, abc.at("alpha"))
    assert hotlens.samples(recording, "symbol", "--symfs", f"root,{layout}") == {"alpha": 1}


def test_an_event_without_stacks_has_those_of_the_leader_that_read_it(hotlens, abc):
    recording = Recording(Event("leader"), Event("member"))
    recording.group(leader_samples=True)
    abc.map_into(recording, PID)
    recording.sample(PID, abc.at("alpha", 8), callers=[abc.at("beta", 8)], counters=[5, 7])
    report = hotlens("report", "-i", recording, "--no-group", "--no-children", "--show-ref-call-graph").stdout
    assert "beta" in report.partition("'member'")[2]


def test_collapsed_instances_of_a_template_keep_their_own_rows(hotlens, compile_program):
    source = "template <class T> struct Box { static void put() {} };"
    source += "int main() { Box<int>::put(); Box<char>::put(); }"
    program = compile_program(source, compiler="g++", suffix=".cc")
    recording = Recording()
    program.map_into(recording, PID)
    recording.sample(PID, program.at("_ZN3BoxIiE3putEv"), count=2)
    recording.sample(PID, program.at("_ZN3BoxIcE3putEv"))
    rows = hotlens.report(recording, "--collapse-templates")
    assert [(row.symbol, row["Samples"]) for row in rows] == [("Box<…>::put", 2), ("Box<…>::put", 1)]
    rows = hotlens.report(recording, "--collapse-templates", "--symbol-filter", "Box<char>")
    assert [(row.symbol, row["Samples"]) for row in rows] == [("Box<…>::put", 1)]
