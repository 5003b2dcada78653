"""`script`: every sample as text. Where the `reader` fixture is used, perf must print the same."""

import collections
import os
import random
import signal
import subprocess

import pytest

from support.encoding import Branch, Event
from support.recording import Recording
from support.scenes import LIBRARY, PID, busy_machine, one_process, recording_of, with_stacks

SECOND = 10**9
ONE = "(/missing/libone.so)"


def script(tool, recording, *options):
    return tool("script", "-i", recording, *options).stdout


def words(tool, recording, *options):
    """perf has changed the width of ids between its versions."""
    return [line.split() for line in script(tool, recording, *options).splitlines()]


def one_sample(program):
    recording = recording_of(program)
    recording.sample(PID, program.at("main"))
    return recording


def folded(text):
    """Of the fields comm, ip and sym."""
    stacks = collections.Counter()
    for sample in text.split("\n\n")[:-1]:
        comm, *frames = sample.split("\n")
        stacks[";".join([comm.strip(), *(frame.split()[1] for frame in reversed(frames))])] += 1
    return stacks


def test_a_sample_without_a_stack_is_one_line(hotlens):
    recording = one_process()
    recording.sample(PID, LIBRARY + 0x10, time=12 * SECOND + 3456, cpu=2, period=77)
    assert script(hotlens, recording) == (
        "             app   100 [002]    12.000003:         77 cpu-clock:"
        f"      7f0000000010 [unknown] {ONE}\n"
    )


def test_a_stack_has_file_offsets_and_the_return_addresses_as_recorded(hotlens):
    recording = one_process()
    recording.sample(PID, LIBRARY + 0x10, callers=[LIBRARY + 0x205], time=5 * SECOND)
    assert script(hotlens, recording) == (
        "app   100     5.000000:          1 cpu-clock: \n"
        f"\t              10 [unknown] {ONE}\n\t             205 [unknown] {ONE}\n\n"
    )


def test_a_frame_in_a_module_has_its_address_in_the_kernel(reader):
    recording, start = one_process(), 0xFFFFFFFFC0100000
    recording.kernel()
    recording.module(start, 0x10000, "/lib/modules/6.1.0-example/thing.ko")
    recording.sample(PID, start + 0x10, callers=[start + 0x25])
    assert script(reader, recording, "-F", "ip").split() == ["ffffffffc0100010", "ffffffffc0100025"]


def test_symbols_have_their_offsets(reader, abc):
    recording = recording_of(abc)
    recording.sample(PID, abc.at("beta", 8), callers=[abc.at("main", 6)])
    lines = words(reader, recording, "-F", "ip,sym,symoff,dso")
    assert [line[1:] for line in lines if line] == [
        [f"{at}", f"({abc.path})"] for at in ("beta+0x8", "main+0x6")
    ]


def test_event_names_are_aligned_and_a_group_gives_each_counters_growth(reader):
    recording = one_process("cycles", "instructions")
    recording.group(leader_samples=True)
    for counters in ([10, 100], [30, 100], [60, 150]):
        recording.sample(PID, LIBRARY, counters=counters)
    assert script(reader, recording, "-F", "period,event").splitlines() == [
        f"{period:10} {event:>12}: "
        for period, event in [
            (10, "cycles"),
            (100, "instructions"),
            (20, "cycles"),
            (30, "cycles"),
            (50, "instructions"),
        ]
    ]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ([], ["5.000001:", "5.000003:", "5.000007:"]),
        (["--ns"], ["5.000001500:", "5.000003500:", "5.000007500:"]),
        (["--reltime"], ["0.000000:", "0.000002:", "0.000006:"]),
        (["--deltatime"], ["0.000000:", "0.000002:", "0.000004:"]),
        (["--time", "5.000002,5.000004"], ["5.000003:"]),
    ],
)
def test_times(reader, options, expected):
    recording = one_process()
    for time in (7500, 1500, 3500):
        recording.sample(PID, LIBRARY, time=5 * SECOND + time)
    assert script(reader, recording, "-F", "time", *options).split() == expected


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        (["-F", "-period,-ip,-time,+pid"], "app 100/101 cpu-clock:"),
        (["-F", "misc,event"], "U cpu-clock:"),
        (["-F", "sw:comm", "-F", "hw:tid"], "app"),
        (["-F", "addr,weight,phys_addr"], "abc 42 def"),
    ],
)
def test_fields_are_chosen_as_in_perf(reader, fields, expected):
    recording = one_process()
    recording.comm(PID, "app", tid=101)
    recording.sample(PID, LIBRARY, tid=101, addr=0xABC, weight=42, phys_addr=0xDEF)
    assert words(reader, recording, *fields) == [expected.split()]


def test_branch_records(reader):
    recording = one_process("cycles")
    recording.sample(PID, LIBRARY, branch_stack=[Branch(LIBRARY + 1, LIBRARY + 2, cycles=9)])
    parts = script(reader, recording, "-F", "brstack").strip().split("/")
    assert (parts[0], parts[1], parts[5]) == ("0x7f0000000001", "0x7f0000000002", "9")


@pytest.mark.parametrize(
    ("options", "status", "cause"),
    [
        (["-F", "sim"], 2, "did you mean sym"),
        (["-F", "+insn"], 2, "'insn'"),
        (["-F", "comm,+pid"], 2, "mixes"),
        (["-F", "soft:comm"], 2, "'soft'"),
        (["-F", "cpu"], 1, "--sample-cpu"),
        (["--callers", "main"], 2, "--callers"),
        (["--pid", "7"], 1, "the recording has 100"),
        (["--time", "900,901"], 1, "no sample"),
    ],
)
def test_what_cannot_be_printed_is_refused_by_name(hotlens, abc, options, status, cause):
    assert cause in hotlens.error("script", "-i", one_sample(abc), *options, status=status)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (["--symbols", "alpha"], {"app;main;alpha": 2}),
        (["--focus", "alpha"], {"app;main;alpha": 2, "app;main;alpha;beta": 1}),
        (["--ignore", "alpha"], {"app;main": 4}),
        (["--hide-frames", "alpha|main"], {"app;main": 6, "app;beta": 1}),
        (["--max-stack", "2"], {"app;main": 4, "app;main;alpha": 2, "app;alpha;beta": 1}),
    ],
)
def test_filters_on_stacks(hotlens, abc, options, expected):
    recording = with_stacks(abc, {"main;alpha;beta": 1, "main;alpha": 2, "main": 4})
    assert folded(script(hotlens, recording, "-F", "comm,ip,sym", *options)) == expected


@pytest.mark.threads
def test_every_sample_is_printed_alike_by_any_number_of_threads(hotlens, abc):
    recording, stacks = busy_machine(abc, 2000)
    path = hotlens.path_of(recording)
    (text,) = {script(hotlens, path, "-F", "comm,ip,sym", "--jobs", jobs) for jobs in (1, 5)}
    assert folded(text) == stacks
    chosen = folded(script(hotlens, path, "-F", "comm,ip,sym", "--comms", "job0"))
    assert chosen == {stack: count for stack, count in stacks.items() if stack.startswith("job0;")}


@pytest.mark.parametrize("how", [{}, {"zstd": 1, "chunk": 50000}, {"form": "pipe"}])
def test_samples_are_in_time_order_across_batches_and_ties_in_file_order(hotlens, tmp_path, how):
    recording, choose = one_process(), random.Random(1)
    times = [SECOND + index // 9 + choose.randrange(3 if index % 50 else 60) for index in range(900)]
    for index, time in enumerate(times):
        recording.sample(PID, LIBRARY, time=time, period=index, raw=bytes(8004))
    text = script(hotlens, recording.write(tmp_path / "data", **how), "-F", "period")
    assert list(map(int, text.split())) == sorted(range(len(times)), key=times.__getitem__)


def test_a_name_stays_on_its_line(hotlens):
    recording = Recording(Event("a\nb", code=(1, 0)))
    recording.comm(PID, "x\n\x1b[2J")
    recording.mmap(PID, LIBRARY, 0x1000, "/missing/l\nb.so")
    recording.sample(PID, LIBRARY)
    text = script(hotlens, recording)
    assert text.count("\n") == 1 and "\x1b" not in text


@pytest.mark.parametrize(("ignores_signal", "status"), [(False, -signal.SIGPIPE), (True, 0)])
def test_it_stops_quietly_when_its_reader_has_gone(hotlens, abc, ignores_signal, status):
    reading, writing = os.pipe()
    os.close(reading)
    result = subprocess.run(
        [hotlens.program, "script", "-i", hotlens.path_of(one_sample(abc))],
        stdout=writing,
        stderr=subprocess.PIPE,
        env=hotlens.environment,
        restore_signals=not ignores_signal,
        check=False,
    )
    os.close(writing)
    assert (result.returncode, result.stderr) == (status, b"")


WORKLOAD = """
volatile long sink;
static inline __attribute__((always_inline)) void inner(void) {
    for (int i = 0; i < 20000000; i++) sink += i;
}
__attribute__((noinline)) void leaf(void) { inner(); }
__attribute__((noinline)) void middle(void) { leaf(); sink++; }
int main(void) { middle(); return 0; }
"""


@pytest.mark.parametrize("method", ["fp", "dwarf"])
def test_real_stacks_have_inlined_frames_and_skipped_callers(hotlens, compile_program, record, method):
    path = record(compile_program(WORKLOAD, "-O2", "-momit-leaf-frame-pointer"), "--call-graph", method)
    stacks = folded(script(hotlens, path, "-F", "comm,ip,sym"))
    assert stacks.most_common(1)[0][0].endswith(";main;middle;leaf;inner")
    assert " (inlined)\n" in script(hotlens, path)
    assert "inner" not in script(hotlens, path, "--no-inline")
    assert " (inlined)" not in script(hotlens, path, "-G")
    assert "\n  prog.c:4 (inlined)\n" in script(hotlens, path, "-F", "+srcline")


def table_of(hotlens, recording):
    path = hotlens.folder / "samples.tsv"
    hotlens("export", "--format", "samples", "-i", recording, "-o", path)
    return path


@pytest.mark.parametrize(
    "options", [(), ("-F", "+pid,+misc,+srcline", "--ns"), ("--focus", "beta", "--reltime")]
)
def test_a_table_prints_as_its_recording(hotlens, abc, options):
    recording, _ = busy_machine(abc, 300)
    assert script(hotlens, table_of(hotlens, recording), *options) == script(hotlens, recording, *options)


def test_a_table_and_a_recording_print_the_samples_of_both(hotlens, abc):
    table = table_of(hotlens, with_stacks(abc, {"main;alpha": 2}))
    text = script(hotlens, with_stacks(abc, {"main;beta": 3}), "-i", table, "-F", "comm,ip,sym")
    assert folded(text) == {"app;main;alpha": 2, "app;main;beta": 3}


def test_a_field_that_only_records_have_is_refused_for_a_table(hotlens, abc):
    table = table_of(hotlens, one_sample(abc))
    assert "'addr' needs a single file" in hotlens.error("script", "-i", table, "-F", "+addr")


def test_another_host_has_no_samples(hotlens, abc):
    assert "elsewhere" in hotlens.error("script", "-i", one_sample(abc), "--hosts", "elsewhere")


def test_each_of_several_inputs_has_a_header_and_a_table_no_data_section(hotlens, abc):
    text = script(hotlens, one_sample(abc), "-i", table_of(hotlens, one_sample(abc)), "--header-only")
    assert (text.count("# event : "), text.count("# data offset")) == (2, 1)
