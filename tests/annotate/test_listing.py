"""Listings of generated recordings. Costs are those put in; lines and addresses come from binutils."""

import csv
import io
import json
import os
import random
import re
from collections import Counter

import pytest

from support.programs import output_of
from support.scenes import PID, recording_of

SOURCE = r"""volatile long sink;
static inline __attribute__((always_inline)) void bump(void) {
    sink += 3;
}
void leaf(void) { sink++; }
void outer(int n) {
    for (int i = 0; i < n; i++)
        bump();
    leaf();
    if (n) outer(n - 1);
}
void lengthy(void) { __asm__(".rept 60; nop; .endr"); }
void hostile(void) { sink++; } /* <ESC>[31m<TAB>"é", */
int main(void) { outer(2); }
""".replace("<ESC>", "\033").replace("<TAB>", "\t")
SPLIT = """
__attribute__((cold, noinline)) void complain(int n) { __asm__ volatile("" : : "r"(n)); }
__attribute__((noinline)) int check(int n) { if (n < 0) { complain(n); complain(1); return 7; } return n; }
int main(int count, char **words) { return check(count); }
"""


@pytest.fixture(scope="module")
def program(compile_program):
    return compile_program(SOURCE)


def lines_at(program, address):
    """Innermost first."""
    return [int(n) for n in re.findall(r":(\d+)", output_of("addr2line", "-ie", program.path, hex(address)))]


@pytest.fixture(scope="module")
def inlined(program):
    return next(
        row.address for row in program.instructions("outer") if lines_at(program, row.address)[0] == 3
    )


@pytest.fixture
def recording(program, inlined):
    """`outer` has 8 of 10 samples: 2 in `bump` and 6 beneath `leaf`. Their periods are 60 and 60 of 200."""
    recording = recording_of(program)
    recording.sample(PID, program.bias + inlined, callers=[], count=2, period=30)
    recording.sample(PID, program.at("leaf", 4), callers=program.returns("outer")[:1], count=6, period=10)
    recording.sample(PID, program.at("lengthy", 4), callers=program.returns("_start"), count=2, period=40)
    return recording


@pytest.fixture
def listing(hotlens, recording):
    def rows(*options, **how):
        text = hotlens("annotate", "-i", recording, *options, **how).stdout
        return [" ".join(line.split()) for line in text.splitlines() if line and line[0] != "#"]

    return rows


def functions(hotlens, recording, *options):
    return json.loads(hotlens("annotate", "-i", recording, "--format=json", *options).stdout)["functions"]


def titles(hotlens, recording, *options):
    text = hotlens("annotate", "-i", recording, "outer", *options).stdout
    return [line for line in text.splitlines() if line.startswith("#")][-1].split()[1:]


@pytest.mark.parametrize("seed", range(3))
def test_lines_and_instructions_add_up_under_inlining_and_recursion(hotlens, program, seed):
    choose, recording = random.Random(seed), recording_of(program)
    chains = {row.address: lines_at(program, row.address) for row in program.instructions("outer")}
    recursion, own, inclusive = program.returns("outer")[1], Counter(), Counter()
    for _ in range(200):
        address, depth = choose.choice(list(chains)), choose.randrange(4)
        recording.sample(PID, program.bias + address, callers=[recursion] * depth)
        own[chains[address][0]] += 1
        inclusive.update({*chains[address], *([10] if depth else [])})
    (function,) = functions(hotlens, recording, "outer")
    assert +Counter({line["line"]: line["self"][0] for line in function["lines"]}) == own
    assert +Counter({line["line"]: line["inclusive"][0] for line in function["lines"]}) == inclusive
    for rows in function["lines"], function["instructions"]:
        assert sum(row["self"][0] for row in rows) == function["self"][0] == 200
        assert all(row["self"] <= row["inclusive"] <= function["inclusive"] for row in rows)


def test_inlined_cost_is_inclusive_cost_of_the_calling_line(listing):
    rows = listing("outer", "-n", "--layout=source")
    assert {"2 2 3 sink += 3;", "2 8 bump();", "6 9 leaf();"} <= set(rows)


def test_inlined_code_stands_below_its_call_and_says_whose_it_is(listing):
    rows = listing("outer", "--columns=code")
    assert rows[rows.index("bump();") + 1] == "sink += 3; [bump, inlined from prog.c:3]"


def test_assembly_has_the_addresses_bytes_and_lines_of_binutils(listing, program):
    rows = listing("outer", "--layout=assembly", "--no-fold", "--columns=address,offset,source,bytes")
    start = program.symbols["outer"].address
    assert [(*row.split()[:3], len(row.split()) - 3) for row in rows] == [
        (f"{at:x}", f"+{at - start:x}", f"prog.c:{lines_at(program, at)[0]}", size)
        for at, size, _ in program.instructions("outer")
    ]


@pytest.mark.parametrize(
    ("option", "expected"),
    [
        ("--percent-type=local-period", "50.00"),
        ("--percent-type=global-period", "30.00"),
        ("--percent-type=local-hits", "75.00"),
        ("--percent-type=global-hits", "60.00"),
        ("-n", "6"),
        ("--show-total-period", "60"),
    ],
)
def test_units(listing, option, expected):
    assert f"{expected} 9 leaf();" in listing("outer", "--layout=source", option)


@pytest.mark.parametrize("chosen", [["-S", "outer"], ["-S", "outer", "outer"], ["-d", "prog", "outer"]])
def test_choosing_a_function_keeps_its_calls_and_the_events_total(listing, chosen):
    rows = listing(*chosen, "--layout=source", "--percent-type=global-hits")
    assert "60.00 9 leaf();" in rows
    assert not any(row.startswith("60.00 60.00") for row in rows)


def test_a_function_outside_the_filter_is_refused(hotlens, recording):
    assert "not among" in hotlens.error("annotate", "-i", recording, "-S", "outer", "leaf")


@pytest.mark.parametrize(("column", "first"), [("self", "2 2 prog.c:3"), ("inclusive", "6 prog.c:9")])
def test_sorting_puts_the_hottest_first_with_its_source(listing, column, first):
    assert listing("outer", "-n", "--sort", column)[0].startswith(first)


def test_a_fold_counts_the_instructions_it_hides(listing, program):
    rows = listing("lengthy", "--no-source")
    (hidden,) = re.findall(r"\.\.\. (\d+) cold instructions", "\n".join(rows))
    assert int(hidden) + len(rows) - 1 == len(program.instructions("lengthy"))


@pytest.mark.parametrize(("locale", "top", "bottom"), [("C.UTF-8", "┌", "└"), ("C", ",", "`")])
def test_an_arrow_joins_a_loops_jump_to_its_target(listing, program, locale, top, bottom):
    (jump,) = (row for row in program.instructions("outer") if row.text.startswith("jl "))
    rows = listing("outer", "--no-source", "--no-fold", "--columns=address,arrows", env={"LC_ALL": locale})
    margins = dict(row.partition(" ")[::2] for row in rows)
    assert top in margins[jump.text.split()[1]]
    assert bottom in margins[f"{jump.address:x}"]
    assert "".join(rows).isascii() == (locale == "C")


def test_a_whole_file_has_every_line(listing):
    rows = listing("prog.c", "--no-fold", "-n", "--columns=line,inclusive")
    assert [int(row.split()[0]) for row in rows] == list(range(1, SOURCE.count("\n") + 1))
    assert {"3 2", "5 6", "8 2", "9 6"} <= set(rows)


def test_a_file_without_samples_is_called_a_file(hotlens, recording):
    assert "source file named 'elsewhere.cpp'" in hotlens.error("annotate", "-i", recording, "elsewhere.cpp")


def test_an_inlined_function_leads_to_where_it_is_inlined(hotlens, recording):
    assert [function["symbol"] for function in functions(hotlens, recording, "bump")] == ["outer"]


def test_template_arguments_may_be_left_out(hotlens, compile_program):
    source = "template <class T> T twice(T n) { return n + n; }\nint main() { return twice(0); }\n"
    program = compile_program(source, compiler="g++", suffix=".cc")
    recording = recording_of(program)
    recording.sample(PID, program.at("main"))
    assert [function["symbol"] for function in functions(hotlens, recording, "twice")] == ["twice<int>"]


@pytest.mark.parametrize("suffix", [".isra.0", ".specialized.1", ".__uniq.123"])
def test_a_compilers_copy_is_found_by_the_name_of_its_original(hotlens, compile_program, suffix):
    source = f'void work(void) __asm__("work{suffix}");\nvoid work(void) {{}}\nint main(void) {{ work(); }}\n'
    program = compile_program(source)
    recording = recording_of(program)
    recording.sample(PID, program.at(f"work{suffix}"))
    assert [function["symbol"] for function in functions(hotlens, recording, "work")] == [f"work{suffix}"]


@pytest.mark.parametrize("name", ["check", "check.cold"])
def test_a_cold_part_comes_with_its_function(hotlens, compile_program, name):
    program = compile_program(SPLIT, "-O2")
    recording = recording_of(program)
    recording.sample(PID, program.at("check"))
    recording.sample(PID, program.at("check.cold"), count=2)
    (function,) = functions(hotlens, recording, name)
    assert (function["symbol"], function["self"]) == ("check", [3])
    text = hotlens("annotate", "-i", recording, name).stdout
    assert f"# {program.symbols['check.cold'].address:x}, in the cold part" in text
    assert "check.cold (the cold part):" in text


def test_unplaced_cost_has_a_row_and_its_calls_are_not_called_cold(hotlens, compile_program):
    source = r"""__asm__(".globl bare; .type bare, @function; bare: .cfi_startproc; nop; ret;"
        ".cfi_endproc; .size bare, 2");
    void bare(void);
    void two(void) { __asm__(".rept 30; nop; .endr"); bare(); bare(); }
    int main(void) { two(); }
    """
    program = compile_program(source)
    recording = recording_of(program)
    recording.sample(PID, program.at("bare"), callers=program.returns("main"), count=4)
    text = hotlens("annotate", "-i", recording, "two").stdout
    assert re.search(r"^ +100.00 +unplaced: ", text, re.M)
    assert len(re.findall(r"^ +unknown +\w+ +call +bare", text, re.M)) == 2
    assert ",two,prog,0,4,,,,unplaced" in hotlens("annotate", "-i", recording, "two", "--format=csv").stdout


def test_static_namesakes_are_both_shown_with_their_files(hotlens, compile_program, tmp_path):
    (tmp_path / "other.c").write_text("static void leaf(void) {}\nvoid other(void) { leaf(); }\n")
    program = compile_program(
        "\nstatic void leaf(void) {}\nint main(void) { leaf(); }\n", tmp_path / "other.c"
    )
    recording = recording_of(program)
    recording.sample(PID, program.at("main"))
    text = hotlens("annotate", "-i", recording, "leaf").stdout
    assert sorted(re.findall(r"^# leaf in .*, from (.*)", text, re.M)) == ["other.c:1", "prog.c:2"]


def test_source_text_cannot_command_the_terminal(listing):
    (row,) = listing("hostile", "--layout=source")
    assert "\033" not in row
    assert row.endswith('"é", */')


def test_colour_marks_hot_rows(listing):
    assert any("\033[31m50.00" in row for row in listing("outer", "--stdio-color=always"))


def test_csv_has_a_row_for_each_line(hotlens, recording):
    text = hotlens("annotate", "-i", recording, "outer", "--format=csv", "--layout=source").stdout
    rows = {row["line"]: (row["self"], row["inclusive"]) for row in csv.DictReader(io.StringIO(text))}
    assert (rows["3"], rows["8"], rows["9"]) == (("2", "2"), ("0", "2"), ("0", "6"))


def test_without_stacks_a_line_still_has_what_is_inlined_there(hotlens, program, inlined):
    recording = recording_of(program)
    recording.sample(PID, program.bias + inlined)
    text = hotlens("annotate", "-i", recording, "--layout=source").stdout
    assert re.search(r"^ +100.00 +8 +bump\(\);\n +unknown +9 +leaf\(\);", text, re.M)


def test_columns_can_be_added_and_taken_away(hotlens, recording):
    assert titles(hotlens, recording, "--columns=-self,+jumps,-line") == [
        "Inclusive",
        "Jumps",
        "Address",
        "Code",
    ]


def test_settings_choose_columns(hotlens, recording, listing):
    settings = "[annotate]\nuse_offset = true\nshow_linenr = false\njump_arrows = false\n"
    (hotlens.folder / "home/.perfconfig").write_text(settings)
    assert titles(hotlens, recording) == ["Self", "Inclusive", "Offset", "Code"]
    assert "".join(listing("outer")).isascii()


@pytest.mark.parametrize("form", ["text", "json", "csv"])
@pytest.mark.parametrize("option", ["--columns", "--sort"])
def test_a_misspelt_column_is_refused_before_any_output(hotlens, recording, form, option):
    message = hotlens.error("annotate", "-i", recording, "--format", form, option, "adress", status=2)
    assert "did you mean address?" in message


@pytest.mark.parametrize("option", ["--insn-stat", "--itrace", "--gtk", "-D"])
def test_absent_options_of_perf_are_named(hotlens, option):
    assert "is not in hotlens; " in hotlens.error("annotate", option, status=2)


def test_text_stops_at_twenty_functions_and_says_so(hotlens, compile_program):
    program = compile_program("".join(f"void f{n}(void) {{}}\n" for n in range(23)) + "int main(void) {}\n")
    recording = recording_of(program)
    for number in range(23):
        recording.sample(PID, program.at(f"f{number}"))
    result = hotlens("annotate", "-i", recording)
    assert result.stdout.count("\n# Costs below") == 20
    assert "the other 3" in result.stderr
    assert hotlens("annotate", "-i", recording, "--max-functions=0").stdout.count("\n# Costs below") == 23
    assert len(functions(hotlens, recording)) == 23


def test_source_that_is_newer_or_missing_is_flagged(hotlens, compile_program):
    program = compile_program(SOURCE)
    recording, source = recording_of(program), program.path.with_suffix(".c")
    recording.sample(PID, program.at("leaf"))
    os.utime(source, (program.path.stat().st_mtime + 3600,) * 2)
    assert "newer than the binary" in hotlens("annotate", "-i", recording).stdout
    source.unlink()
    text = hotlens("annotate", "-i", recording).stdout
    assert str(source) in text
    assert "[prog.c:5]" in text
    assert "push" in text


def test_source_that_is_unlike_its_checksum_has_changed(hotlens, compile_program):
    program = compile_program(SOURCE, "-gdwarf-5", compiler="clang")
    recording, source = recording_of(program), program.path.with_suffix(".c")
    recording.sample(PID, program.at("leaf"))
    source.write_text("\n" + SOURCE)
    os.utime(source, (0, 0))
    assert "prog.c has changed since the binary was built" in hotlens("annotate", "-i", recording).stdout


@pytest.mark.parametrize("name", ["outer", "prog.c"])
@pytest.mark.parametrize("strays", [0, 98])
def test_calls_cost_at_least_this_where_most_stacks_stop_short(hotlens, program, name, strays):
    recording = recording_of(program)
    recording.sample(PID, program.at("leaf", 4), callers=program.returns("outer")[:1], count=2)
    recording.sample(PID, 0x1234, callers=[], count=strays)
    text = hotlens("annotate", "-i", recording, name, "-n", "--layout=source").stdout
    assert functions(hotlens, recording, name)[0]["misses_calls"] == [bool(strays)]
    mark = ">=" if strays else ""
    assert ("calls cost at least" in text) == bool(strays)
    assert re.search(rf"^# +{mark}2 +prog.c:9 ", text, re.M)
    assert re.search(rf"^ +{mark}2 +9 +leaf", text, re.M)
    # The file has `leaf` too, so its total is of its own samples, and stays the base.
    share = ">=2.00" if strays and name == "outer" else mark + "100.00"
    assert f" {share}  prog.c:9 " in hotlens("annotate", "-i", recording, name).stdout
    local = hotlens("annotate", "-i", recording, name, "--percent-type=local-period").stdout
    assert "100.00  prog.c:9 " in local
