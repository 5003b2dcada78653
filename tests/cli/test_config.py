"""Settings from perf's configuration files."""

import os
import shutil

import pytest

from support import Recording
from support.scenes import LIBRARY, PID, one_process, with_stacks


@pytest.fixture(autouse=True)
def data(abc, tmp_path):
    stacks = {"main;alpha;gamma": 12, "main;beta;gamma": 6, "main;beta": 1, "main": 1}
    return with_stacks(abc, stacks).write(tmp_path / "perf.data")


@pytest.fixture
def configure(hotlens, tmp_path):
    def write(text):
        (tmp_path / "home/.perfconfig").write_bytes(text.encode())
        return tmp_path / "home/.perfconfig"

    return write


@pytest.mark.parametrize(
    ("command", "text", "options"),
    [
        ("report", "[report]\nsort_order = sym,dso", "-s sym,dso"),
        ("report -s +pid", "[report]\nsort_order = sym", "-s sym,pid"),
        ("report", "[report]\nchildren = false", "--no-children"),
        ("report", "[report]\npercent-limit = 40", "--percent-limit 40"),
        ("report", "[report]\npercent-limit = 40\n[call-graph]\nthreshold = 1", "--percent-limit 40 -g 1"),
        ("report --stats", "[report]\nskip-empty = off", "--no-skip-empty"),
        ("report", "[call-graph]\nprint-type = folded\nvalue = count", "-g folded,count"),
        ("report", "[call-graph]\norder = callee", "-g callee"),
        ("report", "[call-graph]\nsort-key = address", "-g address"),
        ("report", "[call-graph]\nthreshold = 40", "-g 40"),
        ("report", "[call-graph]\nprint-limit = 1", "-g 0.5,1"),
        ("report -S beta", "[hist]\npercentage = relative", "--percentage relative"),
        ("report", "[color]\nui = always", "--stdio-color"),
        ("annotate gamma", "[annotate]\nshow_nr_samples", "-n"),
    ],
)
def test_a_setting_acts_like_its_option(hotlens, configure, command, text, options):
    plain, expected = (hotlens(*command.split(), *more).stdout for more in ([], options.split()))
    configure(text)
    assert hotlens(*command.split()).stdout == expected != plain


def test_groups_can_be_turned_off_but_are_not_forced(reader, configure):
    def tables(setting, is_grouped):
        recording = one_process("one", "two")
        if is_grouped:
            recording.group()
        for event in (0, 1):
            recording.sample(PID, LIBRARY, event=event)
        configure(f"[report]\ngroup = {setting}\n")
        return reader("report", "-i", recording, "--stdio").stdout.count("# Samples:")

    assert (tables("true", True), tables("false", True), tables("true", False)) == (1, 2, 2)


def test_the_command_line_wins(hotlens, configure):
    words = "report -s comm,sym --children --percent-limit 0 -g graph,caller --stdio-color never".split()
    expected = hotlens(*words).stdout
    configure(
        "[report]\nsort_order=dso\nchildren=no\npercent-limit=50\n"
        "[call-graph]\nprint-type=none\norder=callee\nthreshold=50\n[color]\nui=always\n"
    )
    assert hotlens(*words).stdout == expected


SAME_IN_PERF = [
    "[report]\n\tsort_order = sym,dso\n",
    "# one\n; two\n\n[report] # three\n  sort_order=sym,dso ; four\n",
    '[report]\nsort_order = "sym",d"so"  \n',
    "[report]\nsort_order = sym,\\\ndso",
    "\ufeff[report]\r\nsort_order = sym,\\\r\ndso\r\n",
    "[report]\nsort_order = comm\n[top]\nsort_order = pid\n[report]\nsort_order = sym,dso\n",
    '[scripts]\nmine = "a # \\" \\\\ \\t é"\n[man "x y"]\ncmd = z\n[REPORT]\nsort_order = sym,dso\nnew = 1\n',
]


@pytest.mark.parametrize("text", SAME_IN_PERF)
def test_the_syntax_is_that_of_perf(reader, configure, data, text):
    configure(text)
    titles = next(
        line
        for line in reader("report", "-i", "perf.data", "--stdio").stdout.splitlines()
        if "Symbol" in line
    )
    assert titles.split() == ["#", "Children", "Self", "Symbol", "Shared", "Object"]


@pytest.mark.parametrize(
    "text",
    ["[ Report ]\rSort-Order = sym,dso\r", "[report] sort_order = sym, dso", "report.sort_order=sym,dso"],
)
def test_looser_spellings_mean_the_same(hotlens, configure, text):
    expected = hotlens("report", "-s", "sym,dso").stdout
    configure(text)
    assert hotlens("report").stdout == expected


@pytest.mark.parametrize(
    ("text", "line", "mentioned"),
    [
        ("\n[report\n", 2, "section"),
        ("[report]\r\n\r\nchildren false\r\n", 3, "name = value"),
        ('[a]\nb = c\\\nd\ne = "f\n', 4, "quote"),
        ("[a]\nb = c\\d\n", 2, "backslash"),
        ("[report]\nchildren = maybe\n", 2, "maybe"),
        ("[report]\n\npercent-limit = 0,5\n", 3, "0,5"),
        ("[report]\nsort_order\n", 2, "value"),
        ("[report]\nsort_order = symbl\n", 2, "symbl"),
        ("[call-graph]\nprint-type = tree\n", 2, "tree"),
        ("[call-graph]\norder = 5\n", 2, "5"),
        ("[hist]\npercentage = some\n", 2, "relative"),
        ("[color]\nui = blue\n", 2, "always"),
    ],
)
def test_a_fault_names_its_file_and_line(hotlens, configure, text, line, mentioned):
    path = configure(text)
    assert mentioned in hotlens.error("report", status=2).partition(f"{path}, line {line}: ")[2]
    assert "--sort" in hotlens("report", "--help").stdout


def test_a_fault_on_the_command_line_is_not_laid_to_the_file(hotlens, configure):
    configure("[report]\nsort_order = sym\n")
    assert "perfconfig" not in hotlens.error("report", "-s", "+symbl", status=2)


def test_the_environment_chooses_the_file(reader, configure, tmp_path):
    configure("[report]\nchildren = false\n")
    (tmp_path / "other").write_text("[report]\nsort_order = sym\n")

    def titles(**environment):
        text = reader("report", "-i", "perf.data", "--stdio", env=environment).stdout
        return "Children" in text, "Command" in text

    assert titles() == titles(PERF_CONFIG_NOGLOBAL="0") == (False, True)
    assert titles(PERF_CONFIG_NOGLOBAL="1") == titles(PERF_CONFIG="/dev/null") == (True, True)
    assert titles(PERF_CONFIG="other") == (True, False)


def test_a_named_file_that_is_missing_is_mentioned(hotlens):
    result = hotlens("report", env={"PERF_CONFIG": "nowhere"})
    assert "gamma" in result.stdout and "nowhere" in result.stderr


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_the_file_of_another_user_is_not_used(hotlens, configure):
    os.chown(configure("[report]\nchildren = false\n"), 12345, 12345)
    result = hotlens("report")
    assert "Children" in result.stdout and "another user" in result.stderr


def test_the_cache_of_binaries_can_be_elsewhere(hotlens, configure, compile_program, tmp_path):
    program = compile_program("int main(void) { return 0; }", "-Wl,--build-id=0xab" + "cd" * 19)
    cache = tmp_path / "home/cache"
    (cache / ".build-id/ab" / ("cd" * 19)).mkdir(parents=True)
    shutil.copy(program.path, cache / ".build-id/ab" / ("cd" * 19) / "elf")
    recording = Recording()
    program.map_into(recording, PID, path="/missing/prog")
    recording.build_id("/missing/prog", bytes.fromhex("ab" + "cd" * 19))
    recording.sample(PID, program.at("main"))

    def is_found(*words, **environment):
        return "main" in hotlens(*words, "report", "-i", recording, env=environment).stdout

    assert not is_found()
    assert is_found(PERF_BUILDID_DIR=str(cache))
    assert is_found("--buildid-dir", cache, PERF_BUILDID_DIR="elsewhere")
    configure("[buildid]\ndir = ~/cache\n")
    assert is_found()
    assert not is_found(PERF_BUILDID_DIR="elsewhere")
