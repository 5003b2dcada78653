"""The annotation on a terminal. Costs are those put in; addresses come from binutils."""

import re

import pytest

from support import Branch, Recording
from support.jitdump import JitDump
from support.programs import output_of
from support.scenes import PID, recording_of

OTHER = 200
SOURCE = r"""volatile long sink;
void leaf(void) { sink++; }
void heavy(void) { leaf(); }
void light(void) { sink--; }
void (*volatile handler)(void) = heavy;
void outer(int n) {
    for (int i = 0; i < n; i++)
        sink += 3;
    light();
    handler();
}
void lengthy(void) { __asm__("jmp 1f; GAP; 1: cld; GAP; std; GAP"); }
int main(void) { outer(2); }
""".replace("GAP", ".fill 30, 1, 0x90")


@pytest.fixture(scope="module")
def program(compile_program):
    return compile_program(SOURCE, "-fcf-protection=none")


def find(program, function, text):
    return next(row.address for row in program.instructions(function) if row.text.startswith(text))


def two_processes(program, *events):
    recording = recording_of(program, *events)
    recording.comm(OTHER, "other")
    program.map_into(recording, OTHER)
    return recording


@pytest.fixture
def recording(program):
    """`outer` has 10 of 20 samples, with 200 of a period of 400: its own 60, 30 and 110 in its two calls."""
    recording = two_processes(program)
    direct, indirect = program.returns("outer")
    for pid, address, callers, count, period in [
        (PID, program.bias + find(program, "outer", "add $0x3"), [], 2, 30),
        (OTHER, program.at("light", 4), [direct], 3, 10),
        (PID, program.at("leaf", 4), [*program.returns("heavy"), indirect], 4, 25),
        (PID, program.at("light", 4), [indirect], 1, 10),
        (PID, program.at("lengthy", 4), [], 10, 20),
    ]:
        recording.sample(pid, address, callers=callers, count=count, period=period)
    return recording


@pytest.fixture
def annotate(screen, recording):
    return lambda *words, **how: screen("annotate", "-i", recording, *words, **how)


@pytest.fixture
def outer(annotate):
    return annotate("outer").selects("call *%rax")


def search(view, text, key="/"):
    return view.press(key).shows("Search").type(text).press("Enter").shows(without="Enter accept")


def test_it_opens_on_the_hottest_instruction_and_tab_visits_the_others_by_heat(outer):
    outer.shows("outer in prog: self 15.00%, inclusive 50.00%", "handler();", "50.00 -> heavy").selects(
        "55.00"
    )
    outer.press("Tab").selects("add $0x3").selects("30.00 30.00")
    outer.press("Tab").selects("call light").press("Tab").selects("call *%rax")
    outer.press("BTab").selects("call light").press("H").selects("call *%rax")


def test_costs_have_the_colour_of_their_heat(outer):
    assert re.search(r"\x1b\[31m(\x1b\[\d+m)*30\.00", outer.styled)


def test_enter_follows_a_direct_call_and_goes_back_at_the_return(outer):
    outer.press("BTab", "Enter").shows("light in prog", "outer > light")
    search(outer, "ret").selects("ret").press("Enter").shows("outer in prog").selects("call light")
    search(outer, "ret").selects("ret").press("Enter").shows("no caller to go back to")


def test_an_indirect_call_has_a_menu_with_costs_and_a_row_for_each_callee(outer):
    outer.press("Enter").shows("Called from here", "50.00 heavy", "5.00 light")
    outer.press("Down", "Enter").shows("outer > light").press("q").shows("outer in prog")
    outer.press("Down").selects("-> heavy").press("Enter").shows("outer > heavy")


def test_f_follows_the_hottest_call_down(outer):
    outer.press("Home", "f", "f").shows("outer > heavy > leaf").press("f").shows("No call from here")
    outer.press("Escape").shows("heavy in prog").press("Escape").selects("call *%rax")


def test_a_long_trail_keeps_its_end(annotate):
    annotate("outer", size=(40, 24)).shows("outer in prog").press("f", "f").shows("] ... > heavy > leaf")


def test_a_report_without_stacks_is_loaded_again_for_the_cost_of_calls(screen, recording):
    view = screen("report", "-i", recording, "--no-children", "-g", "none").shows("lengthy")
    view.press("Down", "Down").selects("outer").press("a").shows("50.00 -> heavy", without="heavy in prog")


def test_enter_follows_a_jump_into_a_fold_and_escape_undoes_it(annotate):
    view = annotate("lengthy").selects("jmp").shows("cold instructions", without="cld")
    view.press("Enter").selects("cld").press("Escape").selects("jmp")


def test_folds_open_and_a_search_looks_into_them(annotate):
    view = annotate("lengthy", size=(80, 120)).selects("jmp")
    search(view, "std").selects("std").shows("cold instructions", without="cld")
    view.press("H", *["Down"] * 5).selects("cold instructions").press("Enter").shows(
        "cld", "cold instructions"
    )
    view.press("C").shows(without=["cld", "std"]).press("+").shows("cld", "std", without="cold")
    view.press("H", "C").shows("cold instructions").press("E").shows("cld", without="cold")


def test_a_search_goes_on_in_its_direction(outer):
    search(outer, "sink +", "?").selects("sink += 3")
    search(outer, "();").selects("light();").press("n").selects("handler();").press("N").selects("light();")
    search(outer.press("End"), ";", "?").selects("handler();").press("n").selects("light();")


def test_the_place_survives_each_layout(outer):
    outer.press("Tab", "s").shows("prog.c:8", without="sink += 3").selects("add $0x3")
    outer.press("S").shows(without="%rax").selects("30.00 30.00 8 sink += 3;")
    outer.press("S").shows("sink += 3").selects("add $0x3")
    outer.press("Down").selects("mov %rax").press("S").selects("sink += 3").press("Enter").selects("mov %rax")


def test_enter_on_a_source_line_follows_its_call(annotate):
    view = annotate("outer", "--layout=source").selects("handler();")
    view.press("Up", "Enter").shows("outer > light", "sink--", without="%rax")


def test_a_row_picked_by_cost_stays_selected_in_the_order_of_the_code(outer, program):
    outer.click_on("Inclusive").shows("Inclusive*").press("Home").selects("call *%rax")
    outer.press("Down", "Down", "Down").selects("add $0x3")
    outer.click_on("Address").shows("Address*", "sink += 3").selects("add $0x3")
    rows = program.instructions("outer")
    before = rows[[row.address for row in rows].index(find(program, "outer", "add $0x3")) - 1]
    outer.press("Up").selects(f"{before.address:x}")


def test_the_source_sorts_like_the_assembly(outer):
    outer.press("S", "<").shows("Inclusive*").press("Home").selects("handler();")
    outer.press("Down").selects("sink += 3").press("<").shows("Self*").selects("sink += 3")
    outer.press(">", ">").shows("Line*").selects("sink += 3").press("Down").selects("light();")


def test_a_hidden_column_stays_hidden_in_other_layouts_and_in_callees(outer):
    outer.press("X").shows("[x] Self", "[ ] Bytes").press("Enter").shows("[ ] Self").press("Escape")
    outer.shows("Inclusive", without="Self").press("s").shows("Source", without="Self").selects("call *%rax")
    outer.press("f").shows("heavy in prog", "Inclusive", without="Self")


def test_keys_show_and_hide_columns(annotate, program):
    view, call = annotate("outer", size=(120, 40)).selects("call *%rax"), program.calls("outer")[1].address
    view.shows("Line").press("k").shows("Inclusive", without="Line").press("l").selects("prog.c:10")
    view.press("r").selects("ff d0").press("J").shows("Jumps")
    view.shows("→").press("j").shows("Jumps", without="→")
    view.press("o").shows(without="Address").selects(f"+{call - program.symbols['outer'].address:x}")
    target, plain = f"{find(program, 'outer', 'mov -0x4'):x}", f"{find(program, 'outer', 'add $0x3'):x}"
    view.press("o").shows(plain).press("O").shows(f"1 prog.c:7 {target}", without=[plain, f"{call:x}"])
    view.press("O").shows(f"{call:x}", without=plain).press("O").shows(plain)


def test_keys_change_the_kind_of_cost(outer):
    outer.press("p").shows("% of global period").selects("27.50")
    outer.press("b").shows("% of global hits").selects("25.00").press("p").selects("50.00")
    outer.press("t").shows("[period]").selects("110").press("t").shows("[samples]", "4 -> heavy")
    outer.press("t").selects("55.00")


def test_tab_visits_instructions_that_have_ipc_but_no_samples(screen, program):
    recording, main = two_processes(program), program.at("main")
    end, count = program.bias + find(program, "leaf", "ret"), len(program.instructions("leaf"))
    for cycles in count, 3 * count:
        recording.sample(
            PID, main, branch_stack=[Branch(end, main, cycles), Branch(main, program.at("leaf"))]
        )
    view = screen("annotate", "-i", recording, "leaf").selects("0.50").selects("push %rbp")
    view.press("Tab").selects("mov %rsp,%rbp").press("BTab", "BTab").selects(f"{2 * count}.0").selects("ret")
    view.press("c").selects(f"({count}/{3 * count})").press("B").shows("Taken Mispredicted")


def test_each_event_has_its_columns(screen, program):
    recording = two_processes(program, "cpu-clock", "page-faults")
    recording.sample(PID, program.at("leaf"), event=0)
    recording.sample(PID, program.at("leaf", 1), event=1)
    view = screen("annotate", "-i", recording).shows("cpu-clock page-faults").selects("push")
    view.press("<", "<").shows("Self Self*").press("Home").selects("mov %rsp,%rbp")


def test_p_writes_the_listing(outer, hotlens):
    outer.press("P").shows("Wrote perf.annotation.0")
    assert re.search(r"55\.00 .* call +\*%rax", (hotlens.folder / "perf.annotation.0").read_text())


def test_several_functions_get_a_chooser(annotate):
    view = annotate().has_rows(
        "50.00% prog lengthy", "25.00% prog leaf", "15.00% prog outer", "10.00% prog light"
    )
    view.press("Down", "<").shows("Symbol*").selects("leaf").press("Enter").shows("leaf in prog")
    search(view, "ret").press("Enter").shows("Choose one of 4 functions")


def test_a_source_file_opens_on_its_hottest_line(annotate):
    annotate("prog.c").selects("void lengthy").shows("volatile long sink;").press("Enter").shows(
        "Enter follows"
    )


def test_a_in_the_report_annotates_under_its_zooms_and_options(screen, recording):
    options = ("-s", "comm,symbol", "-M", "intel", "--no-source", "--percent-type", "global-hits")
    view = screen("report", "-i", recording, *options).shows("lengthy")
    view.press("End", "Up").selects("other").press("t").shows("All >").press("End").selects("outer").press(
        "a"
    )
    view.shows("outer in prog", "other", "rbp, rsp", without=["-> heavy", "sink += 3"])
    view.selects("15.00").selects("call light").press("q").shows("Samples:")


def test_code_from_a_jit_dump_is_found_again_after_loading_more(screen, hotlens):
    recording, path = Recording(), hotlens.folder / f"jit-{PID}.dump"
    recording.comm(PID, "prog")
    recording.mmap(PID, 0x7000, 0x1000, path)
    recording.mmap(PID, 0x10000, 0x1000, "//anon")
    dump = JitDump(recording, PID)
    dump.load("compiled", 0x10000, bytes.fromhex("90fcc3"))  # nop, cld, ret
    path.write_bytes(dump.data)
    recording.sample(PID, 0x10001)
    screen("report", "-i", recording).selects("compiled").press("a").selects("cld").selects("100.00")


def test_code_that_cannot_be_had_is_an_error_in_a_dialog(screen, program):
    recording = two_processes(program)
    recording.mmap(PID, 0x1000, 0x1000, "/missing/libgone.so")
    recording.sample(PID, 0x1100, callers=program.returns("outer")[1:])
    view = screen("annotate", "-i", recording, "outer").selects("call *%rax")
    view.press("Down", "Enter").shows("Error", "libgone.so has no symbols")


def test_an_unknown_name_is_an_error_on_the_restored_terminal(annotate):
    view = annotate("outre").shows("no function is named 'outre'")
    assert view.status != 0
    assert view.is_restored


@pytest.mark.parametrize("option", ["--stdio", "--stdio2"])
def test_stdio_prints_text_on_a_terminal(annotate, option):
    assert annotate("leaf", option, env={"PERF_PAGER": "cat"}).shows("# leaf in").status == 0


@pytest.mark.parametrize(
    ("target", "mnemonic"), [("armv6-linux-gnueabi", "pop"), ("powerpc64le-linux-gnu", "blr")]
)
def test_enter_goes_back_at_the_returns_of_other_architectures(screen, compile_program, target, mnemonic):
    flags = ("-nostdlib", "-static", "-fno-pic", "-fuse-ld=lld", "-w", f"--target={target}")
    program = compile_program("void work(void) {}\nvoid _start(void) { work(); }", *flags, compiler="clang")
    assert mnemonic in output_of("llvm-objdump", "--disassemble-symbols=_start", program.path)
    recording = two_processes(program)
    recording.sample(PID, program.at("_start"), count=2)
    recording.sample(PID, program.at("work"))
    view = screen("annotate", "-i", recording).selects("_start").press("Enter").shows("_start in prog")
    search(view, mnemonic).selects(mnemonic).press("Enter").shows("Choose one of 2")


def test_help_gives_each_key_only_the_meaning_that_it_has_here(annotate):
    view = annotate("outer", size=(80, 50)).shows("h help").press("h")
    view.shows("with ? backwards", "h F1 this help", without=["help too", "previous match", "pause"])


def test_a_long_name_gives_way_to_the_totals(screen, compile_program):
    name = "long" * 25
    program = compile_program(f"void {name}(void) {{}} int main(void) {{}}")
    recording = two_processes(program, "cycles")
    recording.sample(PID, program.at(name, 1), callers=[])
    totals = ": self 100.00%, inclusive 100.00% of cycles"
    view = screen("annotate", "-i", recording, name).shows(f"{name[: 79 - len(totals)]}~{totals}")
    view.resize(160, 24).shows(f"{name} in prog{totals}")


def test_a_long_warning_is_shown_up_to_its_way_out(screen, compile_program):
    program = compile_program("int main(void) {}", name="long" * 15)
    program.path.with_suffix(".c").unlink()
    recording = two_processes(program)
    recording.sample(PID, program.at("main", 1))
    view = screen("annotate", "-i", recording, "main").shows("--search-path")
    view.press("Down").shows("h help", without="--search-path")
