"""`export --format samples`, and such a table as an input."""

import csv
import io

import pytest

from support.scenes import PID, busy_machine, with_stacks

TITLES = "comm\tevent\tcost\tsamples\tnames\n"
TABLE = TITLES + "app\tcycles\t30\t3\t['leaf','main']\napp\tcycles\t10\t1\t['main']\n"
FOLDED = {"app;main;leaf": 3, "app;main": 1}


def export(hotlens, recording, *options):
    return hotlens("export", "--format", "samples", "-i", recording, *options).stdout


def cells(table):
    return [line.split("\t") for line in table.splitlines()]


def lines_of(table):
    titles, *lines = cells(table)
    return [dict(zip(titles, line, strict=True)) for line in lines]


def folded(hotlens, table, *options):
    return hotlens.folded("-", *options, stdin=table.encode())


def as_spreadsheet(table, separator):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, quoting=csv.QUOTE_ALL).writerows(cells(table))
    return text.getvalue()


def test_a_line_has_the_sample_and_its_stack_from_the_innermost_frame(hotlens, abc):
    recording = with_stacks(abc, {})
    recording.sample(PID, abc.at("beta", 4), callers=[abc.at("main", 6)], period=1000)
    (line,) = lines_of(export(hotlens, recording))
    assert (line["comm"], line["pid"], line["cost"], line["samples"]) == ("app", str(PID), "1000", "1")
    assert (line["names"], line["marks"]) == ("['beta','main']", "['u','uc']")


def test_a_table_gives_the_stacks_and_the_report_of_its_recording(hotlens, abc):
    recording, stacks = busy_machine(abc, 6000)
    table = export(hotlens, recording)
    assert folded(hotlens, table) == stacks
    report = ("report", "--stdio", "-s", "pid,comm,dso,symbol,srcline", "-i")
    assert hotlens(*report, "-", stdin=table.encode()).stdout == hotlens(*report, recording).stdout
    assert hotlens("export", "--format", "samples", "-i", "-", stdin=table.encode()).stdout == table


def test_annotation_of_a_table_equals_that_of_its_recording(hotlens, abc):
    recording = with_stacks(abc, {"main;alpha;beta": 2, "main;alpha": 1})
    table = export(hotlens, recording).encode()
    annotate = ("annotate", "--stdio", "alpha", "-i")
    assert hotlens(*annotate, "-", stdin=table).stdout == hotlens(*annotate, recording).stdout


def test_a_binary_with_another_build_id_is_not_used(hotlens, abc):
    table = export(hotlens, with_stacks(abc, {"alpha": 2}))
    build_id = lines_of(table)[0]["build_ids"].split("'")[1]
    table = table.replace("'alpha'", "'earlier'")
    assert folded(hotlens, table) == {"app;alpha": 2}
    table = table.replace(build_id, "ab" * 20)
    assert folded(hotlens, table) == {"app;earlier": 2}
    result = hotlens("annotate", "--stdio", "earlier", "-i", "-", stdin=table.encode(), status=None)
    assert f"build id {'ab' * 20} was not found" in result.stderr + result.stdout


@pytest.mark.parametrize("name", ["=1+1", "a,@b", '"q"', "it's\\", " é "])
def test_a_name_stays_text_and_comes_back_exactly(hotlens, abc, name):
    recording = with_stacks(abc, {})
    recording.comm(PID, name)
    recording.sample(PID, abc.at("main"))
    table = export(hotlens, recording)
    assert not any(part.strip().startswith(tuple('=+-@"')) for part in lines_of(table)[0]["comm"].split(","))
    assert (
        hotlens("export", "--format", "folded", "-i", "-", stdin=table.encode()).stdout == f"{name};main 1\n"
    )


@pytest.mark.parametrize(
    "table",
    [
        TABLE,
        "\ufeff" + TABLE.replace("\n", "\r\n"),
        "\n" + TABLE.replace("\n", "\n\n").rstrip(),
        TABLE.replace(TITLES, " Comm \tEVENT\tCost\tsamples \tNames\n"),
        "".join("\t".join(["note", *line[::-1]]) + "\n" for line in cells(TABLE)),
        TABLE.replace("app\tcycles\t10", TITLES + "app\tcycles\t10"),
        "# from Monday, by host, time, and build\n\nsee the notes\n" + TABLE,
        *(as_spreadsheet(TABLE, separator) for separator in "\t,;"),
    ],
)
def test_the_way_a_table_was_saved_changes_nothing(hotlens, table):
    assert folded(hotlens, table) == FOLDED
    assert folded(hotlens, table, "--period") == {"app;main;leaf": 30, "app;main": 10}


def test_a_time_filter_counts_all_samples_of_a_summed_line(hotlens):
    table = "time\t" + TITLES + "".join(f"{n}000000000\tapp\tcycles\t10\t3\t['f{n}']\n" for n in (1, 2, 3))
    assert folded(hotlens, table, "--time", "1.5,2.5") == {"app;f2": 3}


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("app\tcycles\t1.7E+18\t1\t['f']", 'column cost: "1.7E+18" is not a whole number'),
        ("app\tcycles\t1\t0\t['f']", "column samples"),
        ("app\t\t1\t1\t['f']", "column event: it is empty"),
        ("app\tcycles\t1\t1\t['f','g", "column names: \"['f','g\" is not a list"),
        ("app\tcycles\t1", "it has 3 cells, but there are 5 titles"),
        (f"app\tcycles\t{2**63 - 1}\t1\t['f']", "column cost: the event's sum reaches 2^63"),
        pytest.param(
            "app\tcycles\t1\t1\t[" + "'f'," * 16384 + "'f']",
            "column names: it has more than 16384",
            id="deep",
        ),
    ],
)
def test_a_faulty_line_is_named_with_its_column_and_cause(hotlens, line, cause):
    assert f"line 5: {cause}" in hotlens.error("report", "-i", "-", stdin=f"{TABLE}\n{line}\n".encode())


def test_the_first_fault_of_a_long_table_is_the_one_named(hotlens):
    table = TITLES + ("app\tcycles\t1\t1\t['main']\n" * 60000 + "faulty\n") * 3
    assert "line 60002:" in hotlens.error("report", "-i", "-", stdin=table.encode())


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (TABLE.encode("utf-16"), "UTF-16"),
        (TABLE.replace("cost", "price").encode(), "no column is titled cost"),
        (TITLES.encode(), "no samples"),
        (("app\tcycles\t5\t1\t['f']\n" + TABLE).encode(), "line 1: a sample stands above the titles"),
        (
            b"event\tcost\toffsets\tnames\ncycles\t1\t[1,2]\t['f']\n",
            "names: it has 1 frames, but offsets has 2",
        ),
    ],
)
def test_an_unusable_table_says_why(hotlens, table, cause):
    assert cause in hotlens.error("report", "-i", "-", stdin=table)


@pytest.mark.parametrize("command", [("export", "--format", "firefox"), ("script",)])
def test_too_many_samples_to_list_are_refused(hotlens, command):
    table = f"{TITLES}app\tcycles\t{10**10}\t{10**9}\t['main']\n".encode()
    assert "sums more than 100000000 samples" in hotlens.error(*command, "-i", "-", stdin=table)


def test_a_filter_that_cuts_between_inlined_frames_is_refused(hotlens, compile_program):
    program = compile_program(
        "volatile int n; static inline __attribute__((always_inline)) void inner(void) { n++; }\n"
        "int main(void) { inner(); return 0; }",
        "-O1",
        "-g",
    )
    recording = with_stacks(program, {})
    recording.sample(PID, program.at("main", 6), callers=[program.at("main", 7)])
    assert "inner" in "".join(hotlens.folded(recording))
    hidden = ("--hide-frames", "inner")
    assert (
        "--no-inline" in hotlens("export", "--format", "samples", "-i", recording, *hidden, status=1).stderr
    )
    assert len(lines_of(export(hotlens, recording, *hidden, "--no-inline"))) == 1


def test_a_table_lasts_until_its_last_wait_ends_and_starts_at_its_first_known_time(hotlens):
    lines = [(0, "cycles", 1), (1000, "cycles", 1), (1100, "off-cpu", 900)]
    table = "time\t" + TITLES + "".join(f"{t}\tapp\t{event}\t{cost}\t1\t['f']\n" for t, event, cost in lines)
    (waited,) = folded(hotlens, table, "-e", "off-cpu", "--time", "0%-50%").values()
    assert waited == pytest.approx(400, abs=1)
