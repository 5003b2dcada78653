"""Costs are those that each test puts into its recording; addresses come from binutils."""

import json
import random
import re
import subprocess
from collections import Counter

import pytest

from support import KERNEL_START, Event, Recording
from support.scenes import PID, recording_of

PROLOGUE = 4  # bytes, after which a function has its frame
SOURCE = r"""
long counter;
void work(void) { counter++; }
void light(void) {}
void unused(void) { work(); }
void descend(int depth) { if (depth) descend(depth - 1); else work(); }
void statement(void (*handler)(void)) { work(); work(); handler(); }
void enter_kernel(void) { __asm__("syscall; nop"); }
void odd_bytes(void) { __asm__(".byte 0x06; cltq"); }
int main(void) { statement(light); descend(3); }
"""
OVERLOADS = """
namespace shop { int price(int n) { return n; } int price(double) { return 2; } }
int main() { return shop::price(0) + shop::price(1.0); }
"""


@pytest.fixture(scope="module")
def program(compile_program):
    return compile_program(SOURCE)


@pytest.fixture
def recording(program):
    """`statement` has no samples of its own. Its calls cost 1, 2 and 17; the last has two callees."""
    recording = recording_of(program)
    first, second, indirect = program.returns("statement")
    main = program.returns("main")[0]
    recording.sample(PID, program.at("work", PROLOGUE), callers=[first, main])
    recording.sample(PID, program.at("work", PROLOGUE), callers=[second, main], count=2)
    recording.sample(PID, program.at("work", PROLOGUE), callers=[indirect, main], count=5)
    recording.sample(PID, program.at("light", PROLOGUE), callers=[indirect, main], count=12)
    return recording


def annotated(hotlens, recording, *arguments):
    return json.loads(hotlens("annotate", "-i", recording, "--format", "json", *arguments).stdout)[
        "functions"
    ]


def costs(function, kind):
    return {int(row["address"], 16): row[kind] for row in function["instructions"] if any(row[kind])}


def callees(function):
    return [
        [(callee["symbol"], *callee["inclusive"]) for callee in row["callees"]]
        for row in function["instructions"]
        if row["callees"]
    ]


def test_each_call_has_its_own_cost_and_callees(hotlens, program, recording):
    (function,) = annotated(hotlens, recording, "statement")
    first, second, indirect = (call.address for call in program.calls("statement"))
    assert (function["symbol"], function["dso"]) == ("statement", "prog")
    assert costs(function, "self") == {}
    assert costs(function, "inclusive") == {first: [1], second: [2], indirect: [17]}
    assert callees(function) == [[("work", 1)], [("work", 2)], [("light", 12), ("work", 5)]]


def test_a_sample_counts_once_in_any_stack(hotlens, program):
    recording, choose = recording_of(program), random.Random(1)
    calls = [(name, call) for name in ("descend", "statement", "main") for call in program.calls(name)]
    by_call, by_callee, by_function = Counter(), Counter(), Counter()
    for _ in range(300):
        stack = choose.choices(calls, k=choose.randint(1, 12))
        names, addresses = [name for name, _ in stack], [call.address for _, call in stack]
        returns = [program.bias + call.address + call.size for _, call in stack[1:]]
        recording.sample(PID, program.bias + addresses[0], callers=returns)
        by_call.update(set(addresses))
        by_callee.update(set(zip(addresses[1:], names, strict=False)))
        by_function.update(set(names))

    functions = annotated(hotlens, recording)
    rows = [(int(row["address"], 16), row) for function in functions for row in function["instructions"]]
    assert {function["symbol"]: function["inclusive"][0] for function in functions} == by_function
    assert {address: row["inclusive"][0] for address, row in rows if row["inclusive"][0]} == by_call
    assert {
        (address, callee["symbol"]): callee["inclusive"][0]
        for address, row in rows
        for callee in row["callees"]
    } == by_callee


def test_each_event_has_its_own_costs(hotlens, program):
    recording = recording_of(program, "cycles", "page-faults")
    recording.sample(PID, program.at("work"), event=0, count=3)
    recording.sample(PID, program.at("work"), event=1, count=4)
    (function,) = annotated(hotlens, recording, "work")
    assert costs(function, "self") == {program.symbols["work"].address: [3, 4]}
    assert re.search(r"# +cycles +page-faults\n# +Self +Self ", hotlens("annotate", "-i", recording).stdout)


def test_kernel_time_goes_to_the_system_call(hotlens, program):
    (call,) = (row for row in program.instructions("enter_kernel") if row.text == "syscall")
    after = call.address + call.size
    recording = recording_of(program)
    recording.kernel()
    recording.sample(PID, KERNEL_START + 0x100, callers=[program.bias + after], count=7)
    recording.sample(PID, program.bias + after, callers=[])
    (function,) = annotated(hotlens, recording, "enter_kernel")
    assert costs(function, "inclusive") == {call.address: [7], after: [1]}


def test_a_page_fault_goes_to_the_faulting_instruction_even_after_a_system_call(hotlens, program):
    (call,) = (row for row in program.instructions("enter_kernel") if row.text == "syscall")
    first, after = program.instructions("enter_kernel")[0].address, call.address + call.size
    recording = recording_of(program)
    recording.ksymbol(KERNEL_START, 0x200, "asm_exc_page_fault")
    recording.sample(PID, KERNEL_START + 0x100, callers=[program.bias + first], count=3)
    recording.sample(PID, KERNEL_START + 0x100, callers=[program.bias + after], count=7)
    (function,) = annotated(hotlens, recording, "enter_kernel")
    assert costs(function, "inclusive") == {first: [3], after: [7]}


def test_a_function_without_samples_has_the_instructions_of_objdump(hotlens, program, recording):
    (function,) = annotated(hotlens, recording, "unused")
    expected = [
        (row.address, re.sub(r"\w+ <(\w+)>", r"\1", row.text)) for row in program.instructions("unused")
    ]
    assert [(int(row["address"], 16), row["text"]) for row in function["instructions"]] == expected
    assert costs(function, "inclusive") == {}


def test_globals_are_named(hotlens, program, recording):
    address = program.symbols["counter"].address
    assert f"(%rip),%rax  # {address:x} <counter>" in hotlens("annotate", "-i", recording, "work").stdout


def test_bytes_that_do_not_decode_are_shown_as_bytes(hotlens, recording):
    (function,) = annotated(hotlens, recording, "odd_bytes")
    assert ".byte 0x06; cltq" in "; ".join(row["text"] for row in function["instructions"])


def test_without_a_symbol_functions_come_by_self_cost(hotlens, recording):
    assert [function["symbol"] for function in annotated(hotlens, recording)] == ["light", "work"]
    assert [function["symbol"] for function in annotated(hotlens, recording, "--max-functions=1")] == [
        "light"
    ]


@pytest.mark.parametrize(
    ("options", "expected"),
    [([], ["5.00", "10.00", "85.00", "60.00", "25.00"]), (["-n"], ["1", "2", "17", "12", "5"])],
)
def test_text_puts_costs_under_their_title(hotlens, recording, options, expected):
    lines = hotlens("annotate", "-i", recording, "--no-source", *options, "statement").stdout.splitlines()
    (titles,) = (line for line in lines if line.split()[1:3] == ["Self", "Inclusive"])
    column = slice(titles.index("Self") + len("Self"), titles.index("Inclusive") + len("Inclusive"))
    rows = [line for line in lines if not line.startswith("#") and line[column].strip()]
    assert [row[column].strip() for row in rows] == expected
    assert [row.split()[-1] for row in rows] == ["work", "work", f"*{rows[2][-4:]}", "light", "work"]


def test_percentages_are_of_the_period(hotlens, program):
    recording = recording_of(program, Event("cycles"))
    first, second, *_ = program.instructions("work")
    recording.sample(PID, program.bias + first.address, period=30)
    recording.sample(PID, program.bias + second.address, period=5, count=2)
    assert re.findall(
        r"^ +(\d+\.\d\d) ", hotlens("annotate", "-i", recording, "--no-source").stdout, re.M
    ) == [
        "75.00",
        "25.00",
    ]


def test_without_stacks_calls_are_unknown_rather_than_free(hotlens, program):
    recording = recording_of(program)
    recording.sample(PID, program.at("statement"))
    text = hotlens("annotate", "-i", recording, "statement").stdout
    assert "no stacks" in text
    assert len(re.findall(r"^ +unknown +\w+ +call ", text, re.M)) == 3
    assert re.search(r"^ +100.00 +>=100.00 +7 +void statement", text, re.M)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("shop::price", ["_ZN4shop5priceEd", "_ZN4shop5priceEi"]),
        ("shop::price(int)", ["_ZN4shop5priceEi"]),
        ("_ZN4shop5priceEd", ["_ZN4shop5priceEd"]),
    ],
)
def test_any_spelling_finds_its_functions_hottest_first(hotlens, compile_program, name, expected):
    program = compile_program(OVERLOADS, compiler="g++", suffix=".cc")
    recording = recording_of(program)
    recording.sample(PID, program.at("_ZN4shop5priceEi"))
    recording.sample(PID, program.at("_ZN4shop5priceEd"), count=2)
    assert [
        function["symbol"] for function in annotated(hotlens, recording, "--no-demangle", name)
    ] == expected


@pytest.mark.parametrize("name", ["std::pick", "std::pick(int)", "shop::till::open", "operator+"])
def test_a_name_is_found_however_its_mangling_abbreviates_it(hotlens, compile_program, name):
    source = """
    namespace std { int pick(int n) { return n; } }
    namespace shop { struct till { static void open(); }; void till::open() {} }
    int operator+(shop::till, int n) { return n; }
    int main() {}
    """
    program = compile_program(source, compiler="g++", suffix=".cc")
    recording = recording_of(program)
    recording.sample(PID, program.at("main"))
    assert [function["symbol"] for function in annotated(hotlens, recording, name)] == [name.split("(")[0]]


def test_long_listings_are_whole_aligned_and_in_order_on_any_number_of_threads(hotlens, compile_program):
    names = [f"short{number}" for number in range(40)]
    source = 'void lengthy(void) { __asm__(".rept 5000; cltq; .endr; cqto"); }\nint main(void) {}\n'
    program = compile_program(source + "".join(f"void {name}(void) {{}}\n" for name in names))
    recording = recording_of(program)
    recording.sample(PID, program.at("lengthy", PROLOGUE + 2 * 5000), period=10**12)
    for number, name in enumerate(names):
        recording.sample(PID, program.at(name), period=100 - number)
    options = ["--max-functions=0", "--no-fold", "--no-source", "--show-total-period"]
    texts = [hotlens("annotate", "-i", recording, *options, f"--jobs={jobs}").stdout for jobs in (1, 2, 16)]
    assert texts[0] == texts[1] == texts[2]
    assert re.findall(r"^# (\w+) in /", texts[0], re.MULTILINE) == ["lengthy", *names]
    rows = [line for line in texts[0].splitlines() if line.endswith(("cltq", "cqto")) and line[0] != "#"]
    start = program.symbols["lengthy"].address + PROLOGUE
    assert [int(row.split()[-2], 16) for row in rows] == list(range(start, start + 2 * 5001, 2))
    assert str(10**12) in rows[-1]
    assert {len(row) for row in rows} == {len(rows[-1])}


@pytest.mark.parametrize("jobs", [1, 4])
def test_long_code_is_decoded_from_its_start_even_if_it_also_decodes_from_elsewhere(
    hotlens, compile_program, jobs
):
    """Every byte here is the opcode of a five-byte move. Then come ones that fall into step at once."""
    program = compile_program(
        'int main(void) { __asm__(".fill 25000, 1, 0xb8; .rept 9000; cmp $1, %eax; .endr"); }'
    )
    recording = recording_of(program)
    recording.sample(PID, program.at("main"))
    (function,) = annotated(hotlens, recording, "main", f"--jobs={jobs}")
    start = program.symbols["main"].address + PROLOGUE
    expected = [*range(start, start + 25000, 5), *range(start + 25000, start + 52000, 3)]
    addresses = [int(row["address"], 16) for row in function["instructions"]]
    assert [address for address in addresses if start <= address < start + 52000] == expected


@pytest.mark.parametrize("jobs", [1, 4])
def test_a_binary_that_the_header_lists_has_its_compressed_lines(hotlens, compile_program, jobs):
    program = compile_program(SOURCE, "-gz")
    recording = recording_of(program)
    recording.build_id(program.path, program.build_id)
    recording.sample(PID, program.at("work", PROLOGUE))
    assert "prog.c:3" in hotlens("annotate", "-i", recording, "work", f"--jobs={jobs}").stdout


def test_a_misspelt_symbol_gets_the_nearest(hotlens, recording):
    assert "did you mean statement?" in hotlens.error("annotate", "-i", recording, "statemnet")


def test_a_variable_is_no_function(hotlens, recording):
    assert "no function is named 'counter'" in hotlens.error("annotate", "-i", recording, "counter")


@pytest.mark.parametrize("symbol", [["work"], []])
def test_a_missing_binary_is_named_with_the_remedy(hotlens, program, symbol):
    recording = Recording()
    program.map_into(recording, PID, path="/nowhere/prog")
    recording.sample(PID, program.at("work"))
    message = hotlens.error("annotate", "-i", recording, *symbol)
    assert "/nowhere/prog was not found" in message
    assert "--symfs" in message


def test_a_stripped_binary_is_named(hotlens, program, tmp_path):
    subprocess.run(["strip", "-o", tmp_path / "bare", program.path], check=True)
    recording = Recording()
    program.map_into(recording, PID, path=tmp_path / "bare")
    recording.sample(PID, program.at("work"))
    assert "bare is stripped" in hotlens.error("annotate", "-i", recording, "work")
