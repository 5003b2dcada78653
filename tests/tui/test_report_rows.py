"""The report on a terminal: folding, sorting, limits, keys and events."""

from support import Branch, Event
from support.scenes import LIBRARY, PID, one_process, with_stacks
from support.tracing import Trace, Tracepoint

STACKS = {"main;alpha;beta": 5, "main;alpha;gamma": 3, "main;beta": 2}
BY_SYMBOL = ("--no-children", "-s", "symbol")
BETA, GAMMA = "70.00% [.] beta", "30.00% [.] gamma"


def test_a_row_unfolds_by_levels_or_at_once(screen, abc):
    shown = screen("report", "-i", with_stacks(abc, STACKS), *BY_SYMBOL, "-g", "caller")
    closed, top = (f"+ {BETA}", f"+ {GAMMA}"), f"- {BETA}"
    whole = (top, "- 70.00% main", "- 50.00% alpha", "beta", "20.00% beta")
    shown.has_rows(*closed).shows("Samples: 10 of 'cpu-clock'")
    shown.press("+").has_rows(top, "+ 70.00% main", closed[1])
    shown.press("Down", "Enter").has_rows(top, "- 70.00% main", "+ 50.00% alpha", "20.00% beta", closed[1])
    shown.press("+", "Up", "e").has_rows(*closed)
    shown.press("e").has_rows(*whole, closed[1])  # also what was folded by hand before
    shown.press("E").has_rows(*whole, f"- {GAMMA}", "- 30.00% main", "alpha", "gamma")
    shown.press("End", "+").shows("Not here: unfold")
    shown.press("C").has_rows(*closed).selects(GAMMA)


def test_chains_with_a_single_child_unfold_in_every_mode(screen, abc):
    recording = with_stacks(abc, {"main;alpha;beta": 3, "gamma": 1})
    shown = screen("report", "-i", recording, *BY_SYMBOL, "-g", "caller")
    beta, gamma = "- 75.00% [.] beta", "- 25.00% [.] gamma"
    shown.shows("gamma").press("E").has_rows(beta, "- 75.00% main", "alpha", "beta", gamma, "25.00% gamma")
    shown.press("g").shows("chains: fractal")
    shown.has_rows(beta, "- 100.00% main", "alpha", "beta", gamma, "100.00% gamma")
    shown.press("g").shows("chains: flat")
    shown.has_rows(beta, "- 75.00% main", "alpha", "beta", gamma, "25.00% gamma")
    shown.press("Down", "+").has_rows(beta, "+ 75.00% main", gamma, "25.00% gamma")
    shown.press("g").has_rows(beta, "75.00% main;alpha;beta", gamma, "25.00% gamma").selects("main;alpha")
    shown.press("g").shows("chains: graph")


def test_the_screen_follows_the_selection_into_a_deep_chain(screen, abc):
    stacks = {"alpha;" * depth + "beta": 1 for depth in range(1, 40)}
    shown = screen("report", "-i", with_stacks(abc, stacks), *BY_SYMBOL, "-g", "caller")
    shown.shows("beta").press("e", "NPage", *["Down"] * 15).selects("10.26% alpha")  # 4 of 39 stacks
    shown.press("Home").selects("- 100.00% [.] beta")


def test_the_selected_row_stays_selected(screen, abc):
    shown = screen("report", "-i", with_stacks(abc, STACKS), "-g", "none")
    shown.shows("Children*").press("End").selects("gamma")
    shown.press(">").shows("Self*").selects("gamma").press("Up").selects("beta")
    shown.press("<", "<").shows("Symbol*").selects("beta").press("Up").selects("alpha")
    shown.press("t").shows("All > command app").selects("alpha")
    shown.press("Down", "Escape").shows("beta", without="All >").selects("beta")
    shown.press("K").shows("Overhead", without="Children").selects("beta")
    shown.press("Down", "s").type("symbol,pid\n").shows("Pid:Command").selects("gamma")
    shown.press("s").type("dso,symbol\n").shows("Shared Object", without="Pid:").selects("gamma")
    shown.press("Y").has_rows("- 100.00% abc", BETA, GAMMA).selects("gamma")
    shown.press("C").has_rows("+ 100.00% abc").selects("abc")
    shown.press("s").type("nonsense\n").shows("Error", "nonsense")
    shown.press("Escape", "Y").has_rows("70.00% abc [.] beta", "30.00% abc [.] gamma")


def test_the_limit_leaves_no_entry_rows(screen, abc):
    recording = with_stacks(abc, {"alpha": 4, "beta": 3, "gamma": 3})
    shown = screen("report", "-i", recording, "--hierarchy", "-s", "dso,symbol", "-g", "none")
    shown.shows("abc").press("+", "L").type("35\n").has_rows("- 100.00% abc", "40.00% [.] alpha")
    shown.press("L").type("50,5 %\n").has_rows("- 100.00% abc", "no entry >= 50.50%").shows("limit: 50.50%")
    shown.press("Down", "z").shows("Not here")
    shown.press("Y").shows("no entry >= 50.50%", without="abc")
    shown.press("+", "e", "E", "t", "d", "z", "End", "L").type("101\n").shows("from 0 to 100")
    shown.press("Escape", "L").type("0\n").shows("gamma", without="no entry")


def two_events():
    recording = one_process("cycles", "instructions")
    for event, counts in enumerate([(3, 1), (1, 4)]):
        for offset, count in zip((0x10, 0x20), counts, strict=True):
            recording.sample(PID, LIBRARY + offset, event=event, count=count)
    return recording


def test_events_are_chosen_and_put_side_by_side(screen):
    shown = screen("report", "-i", two_events(), "-s", "symbol")
    shown.shows("4 cycles", "5 instructions").press("Down", "Enter").shows("of 'instructions'", "80.00%")
    shown.press("Tab").shows("of 'cycles'", "75.00%").press("BTab").shows("of 'instructions'")
    shown.press("v").shows("Events").press("Up", "Enter").shows("of 'cycles'", without="Events")
    shown.press("1").shows("Not here")
    shown.press("G", "Home").selects("75.00% 20.00%").press("Tab").shows("Not here: the next event")
    shown.press("1", "Home").selects("25.00% 80.00%").press("2").shows("Not here")
    shown.press("G").shows("of 'instructions'").selects("80.00% [.]")


def test_a_recorded_group_sorts_by_any_member(screen):
    recording = two_events()
    recording.group()
    shown = screen("report", "-i", recording, "-s", "symbol")
    shown.selects("75.00% 20.00%").shows("Overhead* Overhead")
    shown.press(">").shows("Overhead Overhead*").press("Home").selects("25.00% 80.00%")
    shown.press(">").shows("Symbol*").press("0").shows("Overhead* Overhead Symbol")
    shown.press("Home").selects("75.00% 20.00%")


def test_a_zoom_keeps_the_event_when_another_has_no_samples_left(screen):
    recording = one_process("cycles", "instructions", "branches")
    recording.comm(200, "other")
    recording.sample(PID, LIBRARY, event=0)
    for event in (1, 2):
        recording.sample(200, LIBRARY, event=event)
    shown = screen("report", "-i", recording)
    shown.shows("Events").press("Down", "Enter", "t").shows("command other", "of 'instructions'")


def test_a_tracepoints_fields_sort_and_keep_their_selection(screen):
    alloc = Tracepoint("heap:alloc", "int bytes", '"bytes=%d", REC->bytes')
    trace = Trace(alloc)
    for size, count in (64, 5), (8, 3), (16, 2):
        trace.hit(alloc, bytes=size, count=count)
    shown = screen("report", "-i", trace.recording)
    shown.selects("bytes=64").press("Down", "F").shows("Percentages").selects("bytes=8")
    shown.press("s").type("bytes,comm\n").shows("Command").press(">").shows("bytes*")
    shown.press("Home", "Down").selects("20.00%").press("t").shows("command app", "bytes*").selects("20.00%")
    shown.press("s").type("comm\n").has_rows("100.00% app")


def test_branch_records_offer_no_zoom_to_one_object(screen):
    recording = one_process()
    for source, count in (0x10, 3), (0x30, 1):
        recording.sample(PID, LIBRARY, branch_stack=[Branch(LIBRARY + source, LIBRARY + 0x20)], count=count)
    shown = screen("report", "-i", recording, size=(132, 24))
    shown.selects("75.00%").shows("Source Symbol").press("d").shows("Not here")
    shown.press("Down", ">", ">", "t").shows("command app", "Source Shared Object*").selects("25.00%")


def test_memory_accesses_keep_their_selection(screen):
    recording = one_process(Event("mem-loads"))
    for level, weight in (0x08, 30), (0x20, 10):  # L1 and L2
        recording.sample(PID, LIBRARY, addr=0x1000, weight=weight, data_src=2 | (level | 2) << 5)
    shown = screen("report", "-i", recording, "--mem-mode", "-s", "mem,comm")
    shown.selects("75.00%").press("Down", ">", "t").shows("command app", "Memory access*").selects("L2")


def test_names_are_short_or_whole(screen, compile_program):
    source = "int twice(int x) { return 2 * x * x; }\nint main() { return 0; }\n"
    program = compile_program(source, compiler="g++", suffix=".cc")
    shown = screen("report", "-i", with_stacks(program, {"_Z5twicei": 1}))
    shown.shows("twice", without="(int)").press("V").shows("twice(int)")
    shown.press("V").shows("twice", without="(int)")


def test_p_writes_the_open_rows_to_a_new_file(screen, abc, tmp_path):
    (tmp_path / "perf.hist.0").write_text("mine")
    shown = screen("report", "-i", with_stacks(abc, STACKS), *BY_SYMBOL)
    shown.shows("beta").press("e", "t", "P").shows("Wrote perf.hist.1", "50.00% alpha")
    assert (tmp_path / "perf.hist.1").read_text().splitlines() == [x for x in shown.raw_lines[:-1] if x]
    assert (tmp_path / "perf.hist.0").read_text() == "mine"


def test_a_file_that_cannot_be_written_is_an_error_dialog(screen, abc, tmp_path):
    (tmp_path / "gone").mkdir()
    shown = screen("report", "-i", with_stacks(abc, STACKS), cwd=tmp_path / "gone").shows("beta")
    (tmp_path / "gone").rmdir()
    shown.press("P").shows("Error", "cannot write perf.hist.0").press("Enter").shows("beta", without="Error")
