"""`export --format firefox`, against version 70 of the profiler's src/types/profile.ts."""

import json
import uuid
from collections import Counter

import pytest

from support.recording import KERNEL_START, Recording
from support.scenes import LIBRARY, PID, busy_machine, one_process, recording_of, with_stacks

# Every column of each table, with the table that it indexes and what stands for none.
TABLES = {
    "stackTable": {"frame": ("frameTable",), "prefixOffset": ()},
    "frameTable": {
        "func": ("funcTable",),
        "lib": ("libs", -1),
        "nativeSymbol": ("nativeSymbols", None),
        "category": ("categories",),
        "originalLocation": ("sourceLocationTable", None),
        **dict.fromkeys("address inlineDepth subcategory innerWindowID line column".split(), ()),
    },
    "funcTable": {
        "name": ("stringArray",),
        "resource": ("resourceTable", -1),
        "source": ("sources", None),
        "originalLocation": ("sourceLocationTable", None),
        **dict.fromkeys("isJS relevantForJS lineNumber columnNumber".split(), ()),
    },
    "nativeSymbols": {"libIndex": ("libs",), "name": ("stringArray",), "address": (), "functionSize": ()},
    "resourceTable": {"name": ("stringArray",), "host": ("stringArray", None), "type": ()},
    "sources": {
        "filename": ("stringArray",),
        **dict.fromkeys("id startLine startColumn sourceMapURL content".split(), ()),
    },
    "sourceLocationTable": dict.fromkeys("source line column".split(), ()),
}
META = "interval startTime processType product stackwalk version preprocessedProfileVersion markerSchema"
THREAD = (
    "processType processStartupTime processShutdownTime registerTime unregisterTime pausedRanges name "
    "isMainThread pid tid samples markers"
)
LIB = "arch name path debugName debugPath breakpadId codeId"


class Profile:
    """Checks the format's invariants as it reads."""

    def __init__(self, hotlens, data, *options):
        self.whole = whole = json.loads(hotlens("export", "--format", "firefox", "-i", data, *options).stdout)
        self.shared, self.threads, self.libs = whole["shared"], whole["threads"], whole["libs"]
        self.categories = whole["meta"]["categories"]
        assert set(META.split()) <= set(whole["meta"]) and whole["meta"]["interval"] > 0
        assert whole["meta"]["preprocessedProfileVersion"] == 70
        assert any(category["color"] == "grey" for category in self.categories)
        assert all(set(lib) == set(LIB.split()) for lib in self.libs)
        self.check_tables()
        self.check_threads()

    def check_tables(self):
        lengths = {name: self.shared[name]["length"] for name in TABLES}
        lengths |= {"libs": len(self.libs), "categories": len(self.categories)}
        lengths["stringArray"] = len(self.shared["stringArray"])
        for name, columns in TABLES.items():
            assert set(self.shared[name]) == {"length", *columns}
            for column, rule in columns.items():
                values = self.shared[name][column]
                assert len(values) == lengths[name]
                assert not rule or all(v in rule[1:] or 0 <= v < lengths[rule[0]] for v in values)
        assert all(0 <= step <= i for i, step in enumerate(self.shared["stackTable"]["prefixOffset"]))
        assert all(-1 <= address < 2**31 for address in self.shared["frameTable"]["address"])

    def check_threads(self):
        assert len({thread["tid"] for thread in self.threads}) == len(self.threads)
        for thread in self.threads:
            samples = thread["samples"]
            assert set(THREAD.split()) <= set(thread) and isinstance(thread["pid"], str)
            assert set(thread["markers"]) == set("data name startTime endTime phase category length".split())
            assert {len(samples[column]) for column in ("stack", "time", "weight")} == {samples["length"]}
            assert samples["time"] == sorted(samples["time"])

    def row(self, table, index):
        return {column: self.shared[table][column][index] for column in TABLES[table]}

    def frames(self, stack):
        """From the outermost."""
        node = self.row("stackTable", stack)
        frame = self.row("frameTable", node["frame"])
        function = self.row("funcTable", frame["func"])
        frame |= {"name": self.shared["stringArray"][function["name"]], "source": function["source"]}
        return [*(self.frames(stack - node["prefixOffset"]) if node["prefixOffset"] else []), frame]

    def stacks(self, thread=0):
        return [self.frames(stack) for stack in self.threads[thread]["samples"]["stack"]]

    def folded(self):
        sums = Counter()
        for index, thread in enumerate(self.threads):
            for frames, weight in zip(self.stacks(index), thread["samples"]["weight"], strict=True):
                sums[";".join([thread["name"], *(frame["name"] for frame in frames)])] += weight
        return sums


@pytest.mark.threads
def test_every_sample_has_its_stack_on_any_number_of_threads(hotlens, abc):
    recording, folded = busy_machine(abc, 2000)
    one, four = (Profile(hotlens, recording, "--jobs", jobs) for jobs in (1, 4))
    assert one.folded() == folded
    assert one.whole == four.whole


@pytest.mark.parametrize(
    "options", ["", "--comms job0", "--focus alpha", "--time 10%/2,10%/7", "--cpu 1", "--hide-frames beta"]
)
def test_totals_equal_those_of_report_under_its_filters(hotlens, abc, options):
    recording, _ = busy_machine(abc, 400)
    totals = Counter()
    for stack, weight in Profile(hotlens, recording, *options.split()).folded().items():
        totals[stack.split(";")[-1]] += weight
    assert totals == hotlens.samples(recording, "symbol", *options.split())


def test_each_thread_has_its_own_samples_in_milliseconds(hotlens):
    recording = one_process()
    recording.fork(PID, PID, tid=PID + 1)
    recording.comm(PID, 'a "worker"', tid=PID + 1)
    for tid, time in ((PID + 1, 3_000_001), (PID, 0), (PID + 1, 1_050_000)):
        recording.sample(PID, LIBRARY, tid=tid, time=2_000_000_000 + time)
    assert [
        (t["processName"], t["name"], t["pid"], t["tid"], t["isMainThread"], t["samples"]["time"])
        for t in Profile(hotlens, recording).threads
    ] == [
        ("app", "app", "100", "100", True, [0]),
        ("app", 'a "worker"', "100", "101", False, [1.05, 3.000001]),
    ]


def test_the_same_thread_number_in_two_recordings_is_two_threads(hotlens, abc):
    profile = Profile(hotlens, with_stacks(abc, {"main": 2}), "-i", with_stacks(abc, {"alpha": 3}))
    assert sorted(thread["samples"]["length"] for thread in profile.threads) == [2, 3]


@pytest.mark.parametrize(
    ("event", "kind", "weight"), [("cpu-clock", "tracing-ms", 0.25), ("page-faults", "samples", 250000)]
)
def test_a_period_is_the_weight_of_the_chosen_event(hotlens, event, kind, weight):
    recording = one_process("cpu-clock", "page-faults")
    for index in (0, 1):
        recording.sample(PID, LIBRARY, event=index, period=250000)
    samples = Profile(hotlens, recording, "--period", "-e", event).threads[0]["samples"]
    assert (samples["weightType"], samples["weight"]) == (kind, [weight])


@pytest.mark.parametrize(
    ("flags", "base"), [(["-pie"], 0), (["-no-pie", "-Wl,-Ttext-segment=0x500000"], 0x500000)]
)
def test_inlined_frames_share_an_address_that_counts_from_the_first_segment(
    hotlens, compile_program, flags, base
):
    program = compile_program(
        "static inline __attribute__((always_inline)) int inner(int x) { return x * x * x * x * x * x; }\n"
        "int main(int x, char **v) { return inner(x); }\n",
        *flags,
    )
    main, recording = program.symbols["main"], recording_of(program)
    recording.build_id(program.path, program.build_id)
    recording.sample(PID, program.at("main", main.size // 2 + 4), callers=[])
    profile = Profile(hotlens, recording)
    (frames,) = profile.stacks()
    address = main.address - base + main.size // 2 + 4
    assert [(f["name"], f["line"], f["inlineDepth"], f["address"]) for f in frames] == [
        ("main", 2, 0, address),
        ("inner", 1, 1, address),
    ]
    (symbol,) = (profile.row("nativeSymbols", index) for index in {f["nativeSymbol"] for f in frames})
    assert (symbol["address"], symbol["functionSize"]) == (main.address - base, main.size)
    assert profile.shared["stringArray"][profile.row("sources", frames[0]["source"])["filename"]].endswith(
        "prog.c"
    )
    (lib,) = profile.libs
    assert lib["codeId"] == program.build_id.hex()
    assert lib["breakpadId"] == uuid.UUID(bytes_le=program.build_id[:16]).hex.upper() + "0"


def test_frames_are_user_kernel_or_jit_code(hotlens):
    recording = Recording()
    recording.kernel()
    recording.mmap(PID, LIBRARY, 0x1000, "/missing/libone.so")
    recording.mmap(PID, 0x10000, 0x1000, "//anon")
    recording.sample(PID, KERNEL_START + 8, callers=[0x10008, LIBRARY + 8])
    profile = Profile(hotlens, recording)
    (frames,) = profile.stacks()
    assert [profile.categories[frame["category"]]["name"] for frame in frames] == ["User", "JIT", "Kernel"]
    assert (frames[0]["name"], frames[0]["address"]) == ("[libone.so]", -1)
