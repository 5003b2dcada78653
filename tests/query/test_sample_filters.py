"""Filters on threads, processors, times and rows, and what percentages are of."""

import json

import pytest

from support import Feature, Recording
from support.scenes import LIBRARY, PID, one_process

THREAD, OTHER = PID + 1, 200
SECOND = 10**9
EARLIEST = 5_000_000 * SECOND + 1  # too many digits for a double

CPP = """
namespace shop {
template <class A, class B> int pair() { return 1; }
int price(int x) { return x; }
int price(double x) { return x; }
}
int café() { return 2; }
int main() { return shop::pair<int, char>(); }
"""


@pytest.fixture
def recording(abc):
    """100 samples, of which each group has its own CPU."""
    recording = one_process()
    abc.map_into(recording, PID)
    recording.fork(PID, PID, tid=THREAD)
    recording.fork(OTHER, PID)
    recording.comm(OTHER, "Web Content")
    for cpu, (pid, tid, stack, count) in enumerate(
        [
            (PID, PID, "main;alpha;beta", 40),
            (PID, THREAD, "main;alpha", 20),
            (OTHER, OTHER, "main;gamma", 30),
            (OTHER, OTHER, "main;alpha;?", 10),
        ]
    ):
        leaf, *callers = (LIBRARY + 16 if name == "?" else abc.at(name, 8) for name in stack.split(";")[::-1])
        recording.sample(pid, leaf, tid=tid, callers=callers, cpu=cpu, count=count)
    return recording


def overheads(tool, recording, *options):
    rows = tool.report(recording, "--no-children", "-s", "comm,symbol", *options)
    return {row.symbol: row["Overhead"] for row in rows}


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (["--comms", "app"], {"beta": 40, "alpha": 20}),
        (["--pid", PID], {"beta": 40, "alpha": 20}),
        (["--tid", THREAD], {"alpha": 20}),
        (["--tid", f"{PID},{THREAD}"], {"beta": 40, "alpha": 20}),
        (["--dsos", "abc"], {"beta": 40, "gamma": 30, "alpha": 20}),
        (["--symbols", "alpha,gamma"], {"gamma": 30, "alpha": 20}),
        (["--symbol-filter", "mm"], {"gamma": 30}),
        (["-c", "Web Content", "-d", "abc"], {"gamma": 30}),
    ],
)
def test_these_filters_change_the_total_only_if_percentages_are_relative(
    reader, recording, options, expected
):
    assert overheads(reader, recording, *options) == expected
    relative = {name: round(100 * cost / sum(expected.values()), 2) for name, cost in expected.items()}
    assert overheads(reader, recording, *options, "--percentage", "relative") == relative


def test_cpus_and_unresolved_samples_always_change_the_total(reader, recording):
    assert overheads(reader, recording, "--cpu", "1-2") == {"gamma": 60, "alpha": 40}
    assert overheads(reader, recording, "-C", "0,2", "-c", "app") == {"beta": 57.14}
    assert overheads(reader, recording, "-U") == {"beta": 44.44, "gamma": 33.33, "alpha": 22.22}


def test_the_command_line_wins_over_a_configured_percentage(reader, recording):
    (reader.folder / "home/.perfconfig").write_text("[hist]\npercentage = relative\n")
    assert overheads(reader, recording, "-S", "beta,alpha") == {"beta": 66.67, "alpha": 33.33}
    assert overheads(reader, recording, "-S", "beta,alpha", "--percentage", "absolute") == {
        "beta": 40,
        "alpha": 20,
    }


def test_a_socket_is_its_cpus(hotlens, recording):
    assert "use --cpu" in hotlens.error("report", "-i", recording, "--socket-filter", "1")
    cores_and_sockets = (0, 0, 0, 1, 1, 0, 1, 1)
    recording.features[Feature.CPU_TOPOLOGY] = lambda pack: pack("10I", 0, 0, *cores_and_sockets)
    assert hotlens.samples(recording, "cpu", "--socket-filter", "1") == {"001": 20, "003": 10}
    assert "has 0, 1" in hotlens("report", "-i", recording, "--socket-filter", "2", status=1).stderr


def test_a_chosen_row_keeps_its_children(hotlens, recording):
    def costs(*options):
        rows = hotlens.report(recording, "-s", "symbol", *options)
        return {row.symbol: (row["Children"], row["Self"]) for row in rows}

    assert costs("-S", "alpha,main") == {"main": (100, 0), "alpha": (70, 20)}
    assert costs("-d", "abc")["alpha"] == (70, 20)
    assert costs("-S", "alpha,gamma", "--percentage", "relative") == {"gamma": (60, 60), "alpha": (40, 40)}


@pytest.mark.parametrize(
    ("options", "titles"),
    [
        (["-c", "app"], ["Shared Object", "Symbol"]),
        (["-d", "abc"], ["Command", "Symbol"]),
        (["-S", "beta", "-d", "abc"], ["Command"]),
        (["-S", "beta,alpha"], ["Command", "Shared Object", "Symbol"]),
        (["-c", "app", "-s", "comm"], ["Command"]),
        (["-c", "app", "-d", "abc", "-S", "beta"], ["Command", "Shared Object", "Symbol"]),
    ],
)
def test_a_column_with_one_value_is_dropped_unless_none_would_stay(reader, recording, options, titles):
    assert list(reader.report(recording, "--no-children", *options)[0]) == ["Overhead", "Samples", *titles]


def test_the_heading_names_a_dropped_value(reader, recording):
    assert "# dso: abc\n" in reader("report", "--stdio", "-i", recording, "-d", "abc").stdout


def test_json_keeps_every_column(hotlens, recording):
    text = hotlens("report", "-i", recording, "--format", "json", "-c", "app", "-g", "none").stdout
    assert '"comm": "app"' in json.dumps(json.loads(text))


def test_exports_keep_the_whole_stacks_of_the_chosen_samples(hotlens, recording):
    assert hotlens.folded(recording, "-S", "alpha") == {"app;main;alpha": 20}
    assert hotlens.folded(recording, "-d", "libone.so") == {"Web Content;main;alpha;[libone.so]": 10}
    assert hotlens.folded(recording, "--cpu", "2") == {"Web Content;main;gamma": 30}


def test_an_address_names_its_row_or_the_function_around_it(hotlens, recording, abc):
    wanted = f"0x10,{abc.symbols['beta'].address + 1:#x}"
    assert hotlens.samples(recording, "symbol", "-S", wanted) == {"beta": 40, "0x0000000000000010": 10}


@pytest.mark.parametrize("content", ["alpha\ngamma\n", "\ufeffalpha\r\n\r\n  gamma \t", "alpha\rgamma\r"])
def test_a_file_has_a_name_on_each_line(hotlens, recording, tmp_path, content):
    (tmp_path / "names").write_bytes(content.encode())
    assert overheads(hotlens, recording, "-S", " beta , file://names,") == {
        "beta": 40,
        "gamma": 30,
        "alpha": 20,
    }


def test_names_match_in_any_spelling(hotlens, compile_program):
    program, recording = compile_program(CPP, compiler="g++", suffix=".cpp"), one_process()
    program.map_into(recording, PID)
    for power, name in enumerate(
        ["_ZN4shop4pairIicEEiv", "_ZN4shop5priceEi", "_ZN4shop5priceEd", "_Z5cafév"]
    ):
        recording.sample(PID, program.at(name, 4), count=2**power)

    def total(*options):
        return sum(row["Samples"] for row in hotlens.report(recording, *options))

    assert total("-S", "shop::pair<int, char>, shop::price") == 7
    assert total("-S", "shop::price(double)") == total("-S", "_ZN4shop5priceEd") == 4
    assert total("-S", "cafe\u0301") == 8
    assert total("--symbol-filter", "shop::pr") == total("--symbol-filter", "5price", "--no-demangle") == 6


@pytest.fixture
def timeline():
    """A sample every second for ten seconds, whose address is its number."""
    recording = one_process()
    for second in range(11):
        recording.sample(PID, LIBRARY + 0x100 + second, time=EARLIEST + second * SECOND)
    recording.features[Feature.SAMPLE_TIME] = lambda pack: pack("QQ", EARLIEST, EARLIEST + 10 * SECOND)
    return recording


def seconds(tool, recording, ranges):
    rows = overheads(tool, recording, "--time", ranges)
    assert sum(rows.values()) == pytest.approx(100, abs=0.1)
    return sorted(int(address, 16) - 0x100 for address in rows)


@pytest.mark.parametrize(
    ("ranges", "expected"),
    [
        ("5000002.000000001,5000004.000000001", [2, 3, 4]),
        ("5000002.000000002,5000004", [3]),
        (",5000001.5", [0, 1]),
        ("5000009,", [9, 10]),
        ("5000001,5000002.5 5000009,", [1, 2, 9, 10]),
        ("20%/2", [2, 3]),
        ("20%/5", [8, 9, 10]),
        ("10%/1,10%/3", [0, 2]),
        ("0%-20%,75%-100%", [0, 1, 8, 9, 10]),
        ("30%", [0, 1, 2]),
    ],
)
def test_times_are_timestamps_or_shares(reader, timeline, ranges, expected):
    assert seconds(reader, timeline, ranges) == expected


@pytest.mark.parametrize(
    ("ranges", "expected"),
    [
        ("2s,3.5s", [2, 3]),
        (" 2 S, 3500ms ", [2, 3]),
        ("0,1s 9s,1min", [0, 1, 9, 10]),
        ("8.5s,", [9, 10]),
        (",1000000us", [0, 1]),
    ],
)
def test_times_with_a_unit_count_from_the_first_sample(hotlens, timeline, ranges, expected):
    assert seconds(hotlens, timeline, ranges) == expected


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["-c", "apq"], "no sampled command is named 'apq'; did you mean app?"),
        (["-d", "libone"], "did you mean libone.so?"),
        (["-S", "Alpah,zzz"], "'Alpah' (nor 1 more of the list); did you mean alpha?"),
        (["--symbol-filter", "gamna"], "did you mean gamma?"),
        (["--pid", "7"], "the recording has 100, 200"),
        (["--time", "1,1.000001"], "from the start is 0s,0.000099s"),
        (["--time", "5s,"], "--time matches no sample"),
        (["-c", "app", "--cpu", "3"], "no sample is left after --comms"),
        (["-S", "main", "--percentage", "relative"], "no samples of its own"),
        (["-S", "file://absent"], "absent"),
    ],
)
def test_a_filter_that_leaves_nothing_says_what_there_is(hotlens, recording, options, words):
    result = hotlens("report", "-i", recording, *options, status=1)
    assert result.stdout == ""
    assert words in result.stderr.splitlines()[-1]


def test_a_misspelt_name_among_others_gets_a_warning(hotlens, recording):
    result = hotlens("report", "-i", recording, "-S", "alpha,betta")
    assert "alpha" in result.stdout
    assert "'betta'; did you mean beta?" in result.stderr


@pytest.mark.parametrize(
    ("option", "value"),
    [
        *[
            ("--time", text)
            for text in ("", "soon", "3s,2s", "2,3s", "1.2.3,", "1,2,3", "9" * 30, "1,2 3,4 5")
        ],
        *[("--time", text) for text in ("10%/0", "10%/11", "0%/1", "20%-10%", "0%-101%", "10%-", "%")],
        *[("--cpu", text) for text in ("", "3-1", "-1", "1-", "one")],
        ("--comms", " , "),
        ("--symbol-filter", ""),
        ("--focus", "a("),
        ("--parent", "["),
        ("--max-stack", "-1"),
        ("--percentage", "half"),
    ],
)
def test_a_faulty_value_is_wrong_usage(hotlens, recording, option, value):
    assert option in hotlens.error("report", "-i", recording, option, value, status=2)


@pytest.mark.parametrize(
    ("options", "remedy"),
    [(["-C", "0"], "--sample-cpu"), (["--callers", "main"], "-g"), (["--focus", "a"], "-g"), (["-x"], "-g")],
)
def test_a_filter_without_data_names_the_option_that_records_it(hotlens, options, remedy):
    recording = Recording()
    recording.sample(PID, LIBRARY)
    assert f"`perf record {remedy}`" in hotlens.error("report", "-i", recording, *options)


def test_a_pattern_may_be_a_whole_mangled_name(hotlens, compile_program):
    program, recording = compile_program(CPP, compiler="g++", suffix=".cpp"), one_process()
    program.map_into(recording, PID)
    for count, name in enumerate(["_ZN4shop5priceEi", "_ZN4shop5priceEd"], 1):
        recording.sample(PID, program.at(name, 4), callers=[LIBRARY], count=count)
    assert hotlens.samples(recording, "symbol", "--focus", "_ZN4shop5priceEd") == {"shop::price": 2}
    assert hotlens.samples(recording, "symbol", "--ignore", "_ZN4shop5priceEd") == {"shop::price": 1}
    assert "no sampled function" in hotlens("report", "-i", recording, "--focus", "5price", status=1).stderr
