"""Costs are those that each test records; offsets follow from the C layout rules of x86-64."""

import csv
import json
import re

import pytest

from support import Event
from support.scenes import PID, recording_of

LOAD, STORE = 2, 4
SOURCE = r"""
struct point { int x, y; };
struct order {
    int id;
    union { long price; struct point at; };
    unsigned low : 8, high : 8;
    struct point path[8];
    long last;
};
typedef struct order Order;
void use_alias(Order *o) {}
struct counter { long hits, misses; } counters[4];
struct flags { unsigned char a : 3, b : 5, c; };
void set_b(struct flags *f) { f->b |= 1; }
struct boxed { long tag; union { char low; long number; double real; } as; };
void set_real(struct boxed *b) { b->as.real = 0; }
struct wide { MANY long hot; };
NESTED
void set_id(struct order *o) { o->id = 1; }
void set_id_too(struct order *o) { o->id = 2; }
void set_y(struct order *o) { o->at.y = 1; }
void set_high(struct order *o) { o->high = 1; }
void set_step(struct order *o) { o->path[7].y = 1; }
void set_last(struct order *o) { o->last = 1; }
void set_hits(struct counter *c) { c->hits = 1; }
void set_misses(struct counter *c) { c->misses = 1; }
void set_any(void *p) { *(long *)p = 1; }
void set_hot(struct wide *w) { w->hot = 1; }
void set_deep(union level40 *u) { *(int *)u = 1; }
int main(void) { return 0; }
""".replace("MANY", "".join(f"long cold{i}; " for i in range(2000))).replace(
    "NESTED",
    "union level0 { int a, b; };"
    + "".join(f"union level{i + 1} {{ union level{i} a, b; }};" for i in range(40)),
)
FLAGS = ("-O2", "-fcf-protection=none", "-fno-ipa-icf")  # so that each function starts with its store


@pytest.fixture(scope="module")
def program(compile_program):
    return compile_program(SOURCE, *FLAGS)


def sampled_in(program, *events, **counts):
    recording = recording_of(program, *events or ["page-faults"])
    for function, count in counts.items():
        recording.sample(PID, program.at(function), count=count, period=10)
    return recording


@pytest.fixture
def orders(program):
    return sampled_in(
        program, set_id=1, set_id_too=2, set_y=4, set_high=8, set_step=16, set_last=9, set_hits=7
    )


def lines_of(hotlens, recording, *options):
    return [
        " ".join(line.split()) for line in hotlens("annotate", "-i", recording, *options).stdout.splitlines()
    ]


def json_of(hotlens, recording, *options):
    return json.loads(hotlens("annotate", "-i", recording, "--format", "json", *options).stdout)


def fields_of(node, prefix=""):
    found = {}
    for field in node["fields"]:
        path = prefix + field["name"] + "." if "name" in field else prefix
        found |= ({path[:-1]: field} if "name" in field else {}) | fields_of(field, path)
    return found


def headings(lines):
    return re.findall(r"Annotate type: '(.*)' in prog \((\d+) samples\):", "\n".join(lines))


def test_listing_has_unions_holes_bit_fields_arrays_and_cache_lines(hotlens, orders):
    assert lines_of(hotlens, orders, "--data-type=order") == [
        "Annotate type: 'struct order' in prog (40 samples):",
        "=" * 76,
        "samples offset size field",
        "40 0 96 struct order {",
        "3 0 4 int id;",
        "0 4 4 /* hole */",
        "4 8 8 union {",
        "4 8 8 long int price;",
        "4 8 8 struct point at {",
        "0 8 4 int x;",
        "4 12 4 int y;",
        "};",
        "};",
        "0 16 1 unsigned int low:8; /* from bit 0 */",
        "8 17 1 unsigned int high:8; /* from bit 0 */",
        "0 18 2 /* hole */",
        "16 20 64 struct point[8] path {",
        "0 20 4 int x;",
        "16 24 4 int y;",
        "};",
        "/* cache line 1, from offset 64 */",
        "0 84 4 /* hole */",
        "9 88 8 long int last;",
        "};",
        "",
    ]


def test_types_come_hottest_first_down_to_the_limit(hotlens, orders):
    assert headings(lines_of(hotlens, orders, "--data-type")) == [
        ("struct order", "40"),
        ("struct counter", "7"),
    ]
    assert headings(lines_of(hotlens, orders, "--data-type", "--percent-limit", "20")) == [
        ("struct order", "40")
    ]


@pytest.mark.parametrize("options", [["set_y"], ["--symbols", "set_y"]])
def test_a_function_after_the_option_is_no_type(hotlens, orders, options):
    assert headings(lines_of(hotlens, orders, "--data-type", *options)) == [("struct order", "4")]


@pytest.mark.parametrize(
    ("option", "title", "cost"),
    [
        ("--show-total-period", "period", "30"),
        ("--percent-type=local-hits", "percent", "7.50"),
        ("--percent-type=global-period", "percent", "6.38"),
    ],
)
def test_costs_can_be_periods_or_percentages(hotlens, orders, option, title, cost):
    lines = lines_of(hotlens, orders, "--data-type=struct order", option)
    assert (lines[2], lines[4]) == (f"{title} offset size field", f"{cost} 0 4 int id;")


@pytest.fixture
def three_events(program):
    recording = sampled_in(program, "page-faults", "minor-faults", "major-faults", set_id=3)
    recording.sample(PID, program.at("set_id"), event=1, count=2)
    recording.sample(PID, program.at("set_hits"), event=1, count=5)
    return recording


def test_group_has_a_column_for_every_event_and_types_of_later_ones(hotlens, three_events):
    lines = lines_of(hotlens, three_events, "--data-type", "--group")
    assert headings(lines) == [("struct order", "5"), ("struct counter", "5")]
    assert lines[1:4] == ["event[0] = page-faults", "event[1] = minor-faults", "event[2] = major-faults"]
    assert {"3 2 0 0 4 int id;", "0 5 0 0 8 long int hits;"} <= set(lines)
    assert "3 2 0 4 int id;" in lines_of(hotlens, three_events, "--data-type", "--group", "--skip-empty")


def test_without_group_each_event_has_its_own_listing_and_order(hotlens, three_events):
    lines = lines_of(hotlens, three_events, "--data-type")
    assert headings(lines) == [("struct order", "3"), ("struct counter", "5"), ("struct order", "2")]
    assert [line for line in lines if line.startswith("#")] == [
        "# Event: page-faults",
        "# Event: minor-faults",
    ]


def test_json_nests_fields_and_leaves_anonymous_ones_unnamed(hotlens, orders):
    result = json_of(hotlens, orders, "--data-type")
    order = result["types"][0]
    assert result["events"] == ["page-faults"]
    assert [order[key] for key in ("name", "dso", "size", "samples")] == ["struct order", "prog", 96, [40]]
    assert "name" not in order["fields"][1]
    field = fields_of(order)["at.y"]
    assert [field[key] for key in ("type", "offset", "size", "samples", "fields")] == ["int", 12, 4, [4], []]


def test_csv_has_a_row_for_each_field(hotlens, orders):
    rows = csv.DictReader(
        hotlens("annotate", "-i", orders, "--data-type=counter", "--format", "csv").stdout.splitlines()
    )
    assert [(row["field"], row["offset"], row["samples"]) for row in rows] == [
        ("", "0", "7"),
        ("hits", "0", "7"),
        ("misses", "8", "0"),
    ]


def test_field_lists_its_instructions_and_lines(hotlens, program, orders):
    field = fields_of(json_of(hotlens, orders, "--data-type=order", "--field", "id")["types"][0])["id"]
    assert [(int(use["address"], 16), use["samples"]) for use in field["instructions"]] == [
        (program.symbols["set_id_too"].address, [2]),
        (program.symbols["set_id"].address, [1]),
    ]
    line = SOURCE[: SOURCE.index("void set_id(")].count("\n") + 1
    assert [use["line"] for use in field["lines"]] == [line + 1, line]
    assert f"4 prog.c:{line + 2} set_y" in lines_of(hotlens, orders, "--data-type=order", "--field", "at.y")


def test_misspelt_names_get_the_nearest(hotlens, orders):
    assert "did you mean order?" in hotlens.error("annotate", "-i", orders, "--data-type=struct ordre")
    assert "did you mean last?" in hotlens.error(
        "annotate", "-i", orders, "--data-type=order", "--field", "lasst"
    )
    assert "--data-type=TYPE" in hotlens.error("annotate", "-i", orders, "--field", "id", status=2)


def test_a_type_given_as_the_operand_is_explained_without_blaming_data_files(hotlens, program, tmp_path):
    recording, table = sampled_in(program), tmp_path / "table.txt"
    table.write_text("not code")
    recording.mmap(PID, 0x10000, 0x1000, table, executable=False)
    recording.sample(PID, program.at("set_id"), addr=0x10000)
    message = hotlens.error("annotate", "-i", recording, "--data-type", "order")
    assert "--data-type=TYPE" in message
    assert "table.txt" not in message


def test_a_typedef_chooses_the_struct_that_it_stands_for(hotlens, orders):
    assert lines_of(hotlens, orders, "--data-type=Order") == lines_of(hotlens, orders, "--data-type=order")


def test_a_missing_type_is_blamed_on_the_binary_without_dwarf(hotlens, program, compile_program):
    bare = compile_program(SOURCE, *FLAGS, "-g0", name="bare")
    recording = sampled_in(program, set_hits=1)
    bare.map_into(recording, PID + 1)
    recording.sample(PID + 1, bare.at("set_id"))
    assert "bare has no DWARF; " in hotlens.error("annotate", "-i", recording, "--data-type=order")


@pytest.mark.parametrize(
    ("untyped", "blame"), [(9, "has 9 of the 11 samples of unknown type"), (1, "bare has no DWARF")]
)
def test_the_binary_with_most_unknown_samples_is_blamed(hotlens, program, compile_program, untyped, blame):
    bare = compile_program(SOURCE, *FLAGS, "-g0", name="bare")
    recording = sampled_in(program, set_any=untyped)
    bare.map_into(recording, PID + 1)
    recording.sample(PID + 1, bare.at("set_id"), count=2)
    assert blame in hotlens.error("annotate", "-i", recording, "--data-type")


def test_binary_without_dwarf_is_named(hotlens, compile_program):
    bare = compile_program(SOURCE, *FLAGS, "-g0", name="bare")
    assert "bare has no DWARF; " in hotlens.error("annotate", "-i", sampled_in(bare, set_id=1), "--data-type")
    assert "bare has no DWARF; " in hotlens("report", "-i", sampled_in(bare, set_id=1), "-s", "type").stderr


@pytest.mark.parametrize(
    ("event", "warns"),
    [
        (Event("cpu-clock"), True),
        (Event("cycles"), True),
        (Event("cycles", precise=2), False),
        (Event("page-faults"), False),
    ],
)
def test_imprecise_events_get_a_note_with_a_better_one(hotlens, program, event, warns):
    result = hotlens("annotate", "-i", sampled_in(program, event, set_id=1), "--data-type")
    assert ("perf mem record" in result.stderr) == warns


def test_statistics_give_the_share_resolved(hotlens, program):
    lines = lines_of(hotlens, sampled_in(program, set_id=3, main=1), "--data-type", "--type-stat")
    assert lines[0] == "Data type statistics (4 samples):"
    assert lines[3] == "3 75.00 resolved"
    assert lines[4].startswith("1 25.00 no memory")


def test_memory_samples_give_loads_stores_latency_and_shared_lines(hotlens, program):
    recording, heap = sampled_in(program), 0x7F0000001000
    for function, tid, address, source, weight in [
        ("set_hits", 101, heap, STORE, 10),
        ("set_hits", 101, heap + 64, STORE, 20),
        ("set_hits", 102, heap + 64, LOAD, 60),
        ("set_misses", 102, heap + 8, STORE, 0),
    ]:
        recording.sample(PID, program.at(function), tid=tid, addr=address, data_src=source, weight=weight)
    lines = lines_of(hotlens, recording, "--data-type")
    assert lines[2] == "samples loads stores latency shared offset size field"
    assert lines[4:6] == ["3 1 2 30.0 1 0 8 long int hits;", "1 0 1 - 1 8 8 long int misses;"]
    assert f"2 2 {PID} {heap:#x} hits, misses" in lines
    (shared,) = json_of(hotlens, recording, "--data-type")["types"][0]["shared_lines"]
    assert (shared["address"], shared["threads"], shared["fields"]) == (hex(heap), 2, ["hits", "misses"])


def test_data_address_places_an_untyped_access_in_a_global(hotlens, program):
    recording = sampled_in(program)
    recording.sample(PID, program.at("set_any"), addr=program.at("counters", 2 * 16 + 8), count=3)
    (counter,) = json_of(hotlens, recording, "--data-type")["types"]
    assert (counter["name"], fields_of(counter)["misses"]["samples"]) == ("struct counter", [3])


def test_long_type_folds_its_cold_fields(hotlens, program):
    recording = sampled_in(program, set_hot=1)
    lines = lines_of(hotlens, recording, "--data-type")
    assert lines[4] == "0 0 16000 /* 2000 fields without samples */"
    assert lines[6] == "1 16000 8 long int hot;"
    assert "0 15992 8 long int cold1999;" in lines_of(hotlens, recording, "--data-type", "--no-fold")


def test_unions_with_a_trillion_paths_stay_short(hotlens, program):
    recording = sampled_in(program, set_deep=1)
    assert len(lines_of(hotlens, recording, "--data-type")) < 2000
    assert json_of(hotlens, recording, "--data-type")["types"][0]["samples"] == [1]
    assert "union level40 +0 (a.a." in hotlens("report", "-i", recording, "--stdio", "-s", "typeoff").stdout


def test_report_keys_name_the_field_that_fits_and_its_cache_line(hotlens, orders):
    rows = hotlens.report(orders, "-s", "type,typeoff,typecln")
    found = {
        row["Data Type Offset"]: (row["Samples"], row["Data Type"], row["Data Type Cacheline"])
        for row in rows
    }
    assert found["struct order +0 (id)"] == (3, "struct order", "struct order: cache-line 0")
    assert found["struct order +0xc (at.y)"] == (4, "struct order", "struct order: cache-line 0")
    assert found["struct order +0x50 (path[7].y)"] == (16, "struct order", "struct order: cache-line 1")


def test_bit_fields_that_share_a_byte_are_named_together(hotlens, program):
    (row,) = hotlens.report(sampled_in(program, set_b=1), "-s", "typeoff")
    assert row["Data Type Offset"] == "struct flags +0 (a|b)"


@pytest.mark.parametrize(("function", "ending"), [("set_real", "(as.number|as.real)"), ("set_deep", "|...)")])
def test_union_members_that_fit_equally_are_named_together(hotlens, program, function, ending):
    (row,) = hotlens.report(sampled_in(program, **{function: 1}), "-s", "typeoff")
    assert row["Data Type Offset"].endswith(ending)


def test_hiding_the_sampled_frame_does_not_move_its_access_to_the_caller(hotlens, program):
    recording = sampled_in(program)
    recording.sample(PID, program.at("set_y"), callers=[program.at("set_hits", 1)])
    assert headings(lines_of(hotlens, recording, "--data-type", "--hide-frames", "set_y")) == [
        ("struct order", "1")
    ]


def test_type_keys_nest_in_a_hierarchy(hotlens, orders):
    text = hotlens("report", "-i", orders, "--stdio", "-s", "type,typeoff", "--hierarchy").stdout
    assert re.search(r"14\.89% +struct counter\n +14\.89% +struct counter \+0 \(hits\)", text)


def test_code_with_type_puts_the_field_beside_the_instruction(hotlens, orders):
    lines = lines_of(hotlens, orders, "--code-with-type", "set_last")
    assert any(line.endswith("0x58(%rdi) struct order +0x58 (last)") for line in lines)
    first = json_of(hotlens, orders, "--code-with-type", "set_last")["functions"][0]["instructions"][0]
    assert first["data_type"] == {"name": "struct order", "offset": 88, "field": "last"}


FAULTS = r"""
#include <sys/mman.h>
struct page { long first, second; char rest[4080]; };
struct page pages[64] __attribute__((aligned(4096)));
__attribute__((noinline)) void touch_first(struct page *page) { page->first = 1; }
__attribute__((noinline)) void touch_second(struct page *page) { page->second = 1; }
int main(void) {
    madvise(pages, sizeof pages, MADV_NOHUGEPAGE);
    for (int i = 0; i < 50; i++)
        (i < 20 ? touch_first : touch_second)(&pages[i]);
}
"""


@pytest.mark.parametrize("options", [[], ["-d"]])
def test_real_page_faults_are_counted_by_field(hotlens, compile_program, record, options):
    data = record(compile_program(FAULTS, "-O1"), "-e", "{page-faults:u,minor-faults:u}", "-c", "1", *options)
    (page,) = json_of(hotlens, data, "--data-type=page", "--group")["types"]
    assert [field["samples"] for field in page["fields"]] == [[20, 20], [30, 30], [0, 0]]
