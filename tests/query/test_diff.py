"""Comparing two recordings: matching, significance and output."""

import csv
import io
import json
import math
import random

import pytest

from support.scenes import LIBRARY, OTHER_LIBRARY, PID, one_process, recording_of, with_stacks

ROUNDS = """
static volatile unsigned long total;
void spin(int turns) { for (volatile int i = 0; i < turns; i++) total += i; }
void parse(void) { spin(TURNS); }
void render(void) { spin(2000); }
int main(void) { for (int round = 0; round < 20000; round++) { parse(); render(); } return 0; }
"""
EDITED = """static inline __attribute__((always_inline)) void helper(void (*call)(void)) {
    call();
}
void first(void) {}
void second(void) {}
%s
int main(void) {
    first();
    second();
    helper(first);
    return 0;
}
"""


def compare(hotlens, *words):
    return json.loads(hotlens("diff", "--format", "json", *words).stdout)


def rows_of(hotlens, *words, key="symbol"):
    rows = compare(hotlens, *words)["rows"]
    assert len({row[key] for row in rows}) == len(rows)
    return {row[key]: row for row in rows}


def marked(hotlens, *words):
    return {name for name, row in rows_of(hotlens, *words).items() if row["significant"]}


def counts(row, measure="self"):
    return row["before"][measure], row["after"][measure]


def flat(program, samples, period=1, event="cpu-clock"):
    recording = recording_of(program, event)
    for function, count in samples.items():
        recording.sample(PID, program.at(function, 4), count=count, period=period)
    return recording


def functions(compile_program, *names, name="prog"):
    bodies = (f'void f{i}(void) __asm__("{each}"); void f{i}(void) {{}}\n' for i, each in enumerate(names))
    return compile_program("".join(bodies) + "int main(void) { return 0; }\n", name=name)


@pytest.fixture
def tripled(abc):
    return [with_stacks(abc, {"main;alpha;gamma": count, "main;beta": 300}) for count in (100, 300)]


def test_tripling_a_callee_marks_it_and_its_callers_but_not_the_others(hotlens, tripled):
    rows = rows_of(hotlens, *tripled)
    assert [(name, row["significant"]) for name, row in rows.items()] == [
        ("gamma", True),
        ("main", True),
        ("alpha", True),
        ("beta", False),
    ]
    assert (counts(rows["alpha"]), counts(rows["alpha"], "inclusive")) == ((0, 0), (100, 300))
    assert counts(rows["beta"], "self_share") == (75, 50)
    assert rows["alpha"]["dso"] == "abc"


def test_tripling_a_callee_in_a_real_program_marks_its_inclusive_cost(hotlens, compile_program, record):
    old, new = (compile_program(ROUNDS, f"-DTURNS={n}", name=f"prog-{n}") for n in (2000, 6000))
    change = rows_of(hotlens, record(old, "-g"), record(new, "-g"))["parse"]["change"]["inclusive"]
    assert change["significant"] and change["delta"] > 0


@pytest.mark.parametrize(
    "periods", [lambda choose: 1000, lambda choose: int(choose.lognormvariate(8, 2)) + 1]
)
def test_random_halves_of_one_recording_mark_nothing(hotlens, compile_program, periods):
    names = [f"step{i}" for i in range(40)]
    program, choose = functions(compile_program, *names), random.Random(0)
    stacks = [[program.at(name, 4) for name in choose.choices(names, range(40), k=2)] for _ in range(1200)]
    samples = [(stack, periods(choose)) for stack in stacks]
    clean = 0
    for seed in range(20):
        halves, toss = [recording_of(program), recording_of(program)], random.Random(seed)
        for (leaf, caller), period in samples:
            toss.choice(halves).sample(PID, leaf, callers=[caller], period=period)
        clean += not marked(hotlens, *halves)
    assert clean >= 19


@pytest.mark.parametrize(("before", "after"), [(0, 5), (3, 12), (40, 20), (400, 480)])
def test_the_p_value_is_that_of_the_exact_binomial_test(hotlens, abc, before, after):
    sides = (flat(abc, {"alpha": count, "beta": 1}) for count in (before, after))
    tail = sum(math.comb(before + after, k) for k in range(min(before, after) + 1)) / 2 ** (before + after)
    assert rows_of(hotlens, *sides)["alpha"]["change"]["self"]["p_value"] == pytest.approx(2 * tail)


def test_a_change_that_stands_out_alone_does_not_among_many_rows(hotlens, compile_program):
    others = {f"step{i}": 10 for i in range(30)}
    program = functions(compile_program, "odd", *others)
    assert marked(hotlens, *(flat(program, {"odd": n}) for n in (10, 35))) == {"odd"}  # p = 0.00025
    assert not marked(hotlens, *(flat(program, {"odd": n, **others}) for n in (10, 35)))


def test_another_sampling_rate_is_no_change(hotlens, abc):
    before, after = flat(abc, {"alpha": 100, "beta": 100}, 4000), flat(abc, {"alpha": 400, "beta": 100}, 1000)
    rows = rows_of(hotlens, before, after)
    assert [(name, row["significant"]) for name, row in rows.items()] == [("beta", True), ("alpha", False)]
    assert counts(rows["alpha"], "self_cost") == (400000, 400000)


def test_one_sample_with_a_huge_period_is_no_evidence_and_hides_no_other_change(hotlens, abc):
    before, after = flat(abc, {"alpha": 200, "beta": 100}), flat(abc, {"alpha": 200, "beta": 300})
    after.sample(PID, abc.at("alpha", 4), period=1000)
    assert marked(hotlens, before, after) == {"beta"}


def test_shares_let_recordings_of_unequal_length_be_compared(hotlens, abc):
    sides = flat(abc, {"alpha": 100, "beta": 100}), flat(abc, {"alpha": 300, "beta": 300})
    assert marked(hotlens, *sides) == {"alpha", "beta"}
    assert not marked(hotlens, *sides, "--shares")


def test_several_runs_are_judged_against_their_spread(hotlens, abc, tmp_path):
    runs = {
        "old": [(100, 100), (400, 104), (900, 97)],
        "new": [(200, 300), (1400, 290), (700, 310), (900, 300)],
    }
    for side, costs in runs.items():
        for i, (alpha, beta) in enumerate(costs):
            flat(abc, {"alpha": alpha, "beta": beta}).write(tmp_path / f"{side}{i}.data")
    rows = rows_of(hotlens, "old*.data", "new*.data")
    assert (rows["alpha"]["significant"], rows["beta"]["significant"]) == (False, True)
    assert counts(rows["beta"]) == (301, 1200)
    assert compare(hotlens, "old*.data", "new*.data")["after"]["name"] == "the merge of new0.data and 3 more"
    assert counts(rows["beta"], "self_cost") == pytest.approx((301 / 3, 300))
    assert rows == rows_of(hotlens, *(f"--before=old{i}.data" for i in range(3)), "new*.data")


def test_a_run_of_another_event_is_left_out_and_named(hotlens, abc, tmp_path):
    for name, event in (("old1", "cpu-clock"), ("old2", "page-faults"), ("new", "cpu-clock")):
        flat(abc, {"alpha": 5}, event=event).write(tmp_path / name)
    result = hotlens("diff", "old?", "new", "--format=json")
    assert json.loads(result.stdout)["before"]["runs"] == 1
    assert "old2 is left out" in result.stderr and "old1 is left out" not in result.stderr


def test_runs_that_happen_to_agree_are_no_surer_than_sampling_allows(hotlens, abc):
    words = [(side, flat(abc, {"alpha": n})) for side, n in [("--before", 20), ("--after", 24)] * 3]
    assert not marked(hotlens, *(word for pair in words for word in pair))


def test_copies_and_hashes_do_not_make_one_function_two(hotlens, compile_program):
    rust = "_ZN4demo3run17h{}E".format
    old = ["work", "tidy.lto_priv.0", rust("0123456789abcdef"), "pkg.part"]
    new = ["work.isra.0", "tidy.constprop.1.cold", rust("fedcba9876543210"), "pkg.part"]
    sides = [flat(functions(compile_program, *names), dict.fromkeys(names, 2)) for names in (old, new)]
    found = {name: counts(row) for name, row in rows_of(hotlens, *sides).items()}
    assert found == dict.fromkeys(["work", "tidy", "demo::run", "pkg.part"], (2, 2))
    assert [counts(row) for row in rows_of(hotlens, *sides, "--no-demangle").values()] == [(2, 2)] * 4
    assert counts(rows_of(hotlens, *sides, "-S", "work")["work"]) == (2, 2)


def test_a_sample_counts_once_for_a_function_that_calls_its_own_part(hotlens, compile_program):
    program = functions(compile_program, "work", "work.part.0")
    recording = recording_of(program)
    recording.sample(PID, program.at("work.part.0", 4), callers=[program.at("work", 4)], count=5)
    assert counts(rows_of(hotlens, recording, recording)["work"], "inclusive") == (5, 5)


def test_a_renamed_program_is_matched_and_filters_may_use_either_name(hotlens, compile_program):
    sides = []
    for name in ("prog-old", "prog-new"):
        program = functions(compile_program, "work", name=name)
        sides.append(flat(program, {}))
        sides[-1].comm(PID, name)
        sides[-1].sample(PID, program.at("work", 4), count=3)
    for options in ([], ["-d", "prog-new"], ["-c", "prog-old"]):
        (row,) = compare(hotlens, *sides, "-s", "comm,dso,symbol", *options)["rows"]
        assert (row["comm"], row["dso"], row["symbol"], counts(row)) == (
            "prog-new",
            "prog-new",
            "work",
            (3, 3),
        )


@pytest.mark.parametrize(
    ("before", "after", "is_paired"),
    [
        (["python", "main", "evaluate"], ["node", "main", "interpret"], False),
        (["libz.so.1", "deflate"], ["node", "deflate", "interpret"], False),
        (["slow", "main", "work"], ["fast", "main", "work"], True),
        (["slow", "main"], ["fast", "main"], True),
        (["prog1", "main", "bubble"], ["prog2", "main", "quick"], True),
    ],
)
def test_only_related_programs_are_taken_for_one(hotlens, compile_program, before, after, is_paired):
    sides = (
        flat(
            functions(compile_program, *(n for n in names if n != "main"), name=name), dict.fromkeys(names, 2)
        )
        for name, *names in (before, after)
    )
    assert compare(hotlens, *sides)["renamed"] == [{"before": before[0], "after": after[0]}] * is_paired


def test_addresses_without_a_name_are_pooled_by_object(hotlens):
    before, after = one_process(), one_process()
    for offset in range(3):
        before.sample(PID, LIBRARY + offset)
        after.sample(PID, LIBRARY + 64 + offset)
    after.sample(PID, OTHER_LIBRARY)
    found = {name: counts(row) for name, row in rows_of(hotlens, before, after).items()}
    assert found == {"[libone.so]": (3, 3), "[libtwo.so]": (0, 1)}


def test_rows_come_and_go_and_a_filter_may_match_on_one_side(hotlens, abc):
    sides = flat(abc, {"alpha": 30, "main": 5}), flat(abc, {"beta": 30, "main": 5})
    found = {name: row["status"] for name, row in rows_of(hotlens, *sides).items()}
    assert found == {"alpha": "gone", "beta": "new", "main": "both"}
    assert [counts(row) for row in rows_of(hotlens, *sides, "-S", "beta").values()] == [(0, 30)]
    assert "gamma" in hotlens.error("diff", *sides, "-S", "gamma")


def test_lines_are_matched_after_an_edit_above_their_function(hotlens, compile_program):
    sides = []
    for edit, costs in (("", (10, 50, 7)), ("\n", (10, 150, 7))):
        program = compile_program(EDITED % edit)
        sides.append(recording_of(program))
        for place, count in zip(program.returns("main"), costs, strict=True):
            sides[-1].sample(PID, program.at("first", 4), callers=[place], count=count)
    rows = rows_of(hotlens, *sides, "--lines", "main", key="srcline")
    found = {line: (*counts(row, "inclusive"), row["significant"]) for line, row in rows.items()}
    assert found == {"prog.c:9": (10, 10, False), "prog.c:10": (50, 150, True), "prog.c:11": (7, 7, False)}
    assert counts(rows_of(hotlens, *sides, "--lines", "helper", key="srcline")["prog.c:2"], "inclusive") == (
        7,
        7,
    )


def test_fail_above_counts_only_significant_growth_beyond_the_limit(hotlens, abc, tripled):
    line = hotlens("diff", *tripled, "--fail-above", "100", status=1).stderr.splitlines()[-1]
    assert "alpha (+200.0%)" in line and "main" not in line
    hotlens("diff", *tripled, "--fail-above", "200")
    hotlens("diff", *reversed(tripled), "--fail-above", "0")
    hotlens("diff", flat(abc, {"alpha": 2}), flat(abc, {"alpha": 6}), "--fail-above", "0")


def test_different_events_are_an_error_that_names_both(hotlens, abc):
    line = hotlens.error("diff", flat(abc, {"alpha": 1}), flat(abc, {"alpha": 1}, event="page-faults"))
    assert "cpu-clock" in line and "page-faults" in line


def test_of_many_different_events_only_the_first_are_named(hotlens, abc):
    many = recording_of(abc, *(f"event{number}" for number in range(300)))
    many.sample(PID, abc.at("alpha"))
    line = hotlens.error("diff", many, flat(abc, {"alpha": 1}, event="page-faults"))
    assert "event3 and 296 more" in line and "event4" not in line


def test_events_are_paired_by_name_and_not_by_position(hotlens, abc):
    sides = [
        recording_of(abc, *names) for names in (["cpu-clock", "page-faults"], ["page-faults", "cpu-clock"])
    ]
    for side in sides:
        side.sample(PID, abc.at("alpha"), event=0, count=2)
        side.sample(PID, abc.at("alpha"), event=1, count=5)
    assert counts(rows_of(hotlens, *sides)["alpha"]) == (2, 5)
    assert counts(rows_of(hotlens, *sides, "--event", "faults")["alpha"]) == (5, 2)


def test_without_operands_the_last_two_recordings_are_compared(hotlens, abc, tmp_path):
    assert "perf.data.old" in hotlens.error("diff")
    flat(abc, {"alpha": 100}, 10**6).write(tmp_path / "perf.data.old")
    flat(abc, {"alpha": 300}, 10**6).write(tmp_path / "perf.data")
    assert (
        " ".join(hotlens("diff", "-q").stdout.split())
        == "100 ms 100.00% 300 ms 100.00% +200 ms +200.0% * abc alpha"
    )
    assert "quote a pattern" in hotlens.error("diff", "a", "b", "c", status=2)


def test_csv_has_a_line_for_each_row(hotlens, tripled):
    table = csv.DictReader(io.StringIO(hotlens("diff", *tripled, "--format", "csv", "--significant").stdout))
    found = [(row["symbol"], row["before_inclusive"], row["inclusive_percent"]) for row in table]
    assert found == [("gamma", "100", "200"), ("main", "400", "50"), ("alpha", "100", "200")]


THREADED = """#include <pthread.h>
void *spin(void *unused) { for (volatile int i = 0; i < 20000000; i++); return 0; }
int main(void) { pthread_t other; pthread_create(&other, 0, spin, 0); spin(0); pthread_join(other, 0); }
"""


def test_unwound_stacks_start_where_those_from_frame_pointers_do(hotlens, compile_program, record):
    program = compile_program(THREADED, "-pthread")
    sides = [record(program, "-e", "cpu-clock:u", "--call-graph", kind) for kind in ("fp", "dwarf")]
    rows = compare(hotlens, *sides, "--focus", "^spin$")["rows"]
    assert {"main", "spin"} <= {row["symbol"] for row in rows}
    assert [row["symbol"] for row in rows if row["status"] != "both"] == []
    assert "_start;" in hotlens("export", "--format", "folded", "-i", sides[1]).stdout
