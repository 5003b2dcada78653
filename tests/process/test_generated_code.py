"""Code that is made while a program runs: by a JIT compiler, or by the kernel."""

import random
from collections import Counter

import pytest

from support import KERNEL_START, Event, Recording
from support.jitdump import UNWINDING_INFO, JitDump
from support.scenes import PID

CODE, SIZE = 0x7E0000000000, 0x1000000
REALTIME, MONOTONIC = 0, 1


class Runtime:
    """A process with JIT memory at CODE, whose files are in a folder for --symfs."""

    def __init__(self, hotlens, clock=MONOTONIC, memory="//anon", **options):
        self.hotlens, self.recording = hotlens, Recording(Event(clock=clock))
        self.root = hotlens.folder / "root"
        (self.root / "tmp").mkdir(parents=True)
        self.recording.comm(PID, "vm")
        self.recording.mmap(PID, 0x10000, 0x1000, f"/tmp/jit-{PID}.dump")
        self.recording.mmap(PID, CODE, SIZE, memory)
        self.dump = JitDump(self.recording, PID, **options)

    def sample(self, offset, count=1, pid=PID):
        self.recording.sample(pid, CODE + offset, count=count)

    def list_in_map(self, *entries):
        lines = (f"{CODE + offset:x} {size:x} {name}\n" for offset, size, name in entries)
        (self.root / f"tmp/perf-{PID}.map").write_text("".join(lines))

    def run(self, *arguments):
        (self.root / f"tmp/jit-{PID}.dump").write_bytes(self.dump.data)
        return self.hotlens(*arguments, "-i", self.recording, "--stdio", "--symfs", self.root)

    def warnings(self):
        return self.run("report").stderr

    def rows(self):
        """Sorted pairs of a symbol and its samples."""
        self.warnings()
        rows = self.hotlens.report(self.recording, "-s", "symbol", "--symfs", self.root)
        return sorted((row.symbol, row["Samples"]) for row in rows)


def unnamed(offset):
    return f"{CODE + offset:#018x}"


@pytest.mark.parametrize("order", ["little", "big"])
def test_reused_memory_has_the_right_name_at_each_time(hotlens, order):
    vm = Runtime(hotlens, order=order)
    vm.sample(8)
    vm.dump.load("first", CODE)
    vm.sample(8, 2)
    vm.dump.add(UNWINDING_INFO, bytes(24))
    vm.dump.load("second", CODE, bytes(32))
    vm.sample(8, 3)
    assert vm.rows() == [(unnamed(8), 1), ("first", 2), ("second", 3)]
    assert hotlens.samples(vm.recording, "dso", "--symfs", vm.root) == {f"[JIT] tid {PID}": 6}


def test_moved_code_is_one_row_and_leaves_no_name_behind(hotlens):
    vm = Runtime(hotlens)
    index = vm.dump.load("mover", CODE)
    vm.sample(8)
    vm.dump.move(index, CODE, CODE + 0x100)
    vm.sample(0x108, 2)
    vm.sample(8, 4)
    vm.dump.load("mover", CODE + 0x200)
    vm.sample(0x208, 8)
    assert vm.rows() == [(unnamed(8), 4), ("mover", 11)]


def test_a_change_of_protection_keeps_code_but_a_file_replaces_it(hotlens):
    vm = Runtime(hotlens)
    vm.dump.load("live", CODE)
    vm.recording.mmap(PID, CODE, SIZE, "//anon", executable=False)
    vm.recording.mmap(PID, CODE, SIZE, "//anon")
    vm.sample(8)
    vm.recording.mmap(PID, CODE, SIZE, "/missing/lib.so")
    vm.sample(8, 2)
    vm.recording.mmap(PID, CODE, SIZE, "//anon")
    vm.sample(8, 4)
    assert vm.rows() == [(f"{8:#018x}", 2), (unnamed(8), 4), ("live", 1)]


def test_a_child_keeps_the_code_it_was_born_with_until_it_execs(hotlens):
    vm, child = Runtime(hotlens), PID + 1
    vm.dump.load("inherited", CODE)
    vm.recording.fork(child, PID)
    vm.dump.load("later", CODE)
    vm.sample(8, 1, child)
    vm.sample(8, 2)
    vm.recording.comm(child, "other", is_exec=True)
    vm.recording.mmap(child, CODE, SIZE, "//anon")
    vm.sample(8, 4, child)
    assert vm.rows() == [(unnamed(8), 4), ("inherited", 1), ("later", 2)]


@pytest.mark.parametrize("clocks", [{"clock": None}, {"clock": REALTIME}, {"arch_timestamps": True}], ids=str)
def test_with_another_clock_only_memory_of_one_function_is_named(hotlens, clocks):
    vm = Runtime(hotlens, **clocks)
    vm.sample(0x108)
    vm.dump.load("alone", CODE + 0x100)
    vm.dump.load("old", CODE)
    vm.dump.load("new", CODE + 32)
    vm.sample(8, 2)
    vm.sample(72, 3)
    assert vm.warnings() == ""
    vm.sample(40, 4)
    assert vm.rows() == [(unnamed(40), 4), ("alone", 1), ("new", 3), ("old", 2)]
    (warning,) = vm.warnings().splitlines()
    assert "-k 1" in warning


@pytest.mark.parametrize("clock", [MONOTONIC, None])
def test_many_overlapping_functions_agree_with_a_simple_model(hotlens, clock):
    choose, vm, owners, sampled = random.Random(1), Runtime(hotlens, clock), {}, []
    for index in range(3000):
        start, size = choose.randrange(100000), choose.randint(1, 60)
        vm.dump.load(f"f{index}", CODE + start, bytes(size))
        for offset in range(start, start + size):
            owners.setdefault(offset, []).append(f"f{index}")
        offset = choose.randrange(100000)
        vm.sample(offset)
        sampled.append((offset, owners.get(offset, [unnamed(offset)])[-1]))
    if clock is None:
        sampled = [(at, owners[at][0] if len(owners.get(at, [])) == 1 else unnamed(at)) for at, _ in sampled]
    assert vm.rows() == sorted(Counter(name for _, name in sampled).items())


@pytest.mark.parametrize("missing", [1, 70, 120])
def test_a_cut_dump_names_its_whole_records(hotlens, missing):
    vm = Runtime(hotlens)
    vm.dump.load("whole", CODE)
    vm.dump.load("cut", CODE + 0x100)
    del vm.dump.data[-missing:]
    vm.sample(8)
    vm.sample(0x108)
    assert vm.rows() == [(unnamed(0x108), 1), ("whole", 1)]
    assert "cut short" in vm.warnings()


@pytest.mark.parametrize("content", [b"", b"not a dump, but long enough to have a header"])
def test_a_file_that_is_no_dump_gets_one_warning(hotlens, content):
    vm = Runtime(hotlens)
    vm.dump.data = content
    vm.sample(8)
    (warning,) = vm.warnings().splitlines()
    assert f"jit-{PID}.dump" in warning


def test_source_lines_follow_their_function_when_it_moves(hotlens):
    vm = Runtime(hotlens)
    vm.dump.lines(CODE, (0, "/app/a.js", 10), (16, "/app/a.js", 11), (32, "/app/b.js", 3))
    index = vm.dump.load("lined", CODE)
    vm.sample(15)
    vm.sample(16, 2)
    vm.dump.move(index, CODE, CODE + 0x100)
    vm.sample(0x13F, 3)
    rows = [line.split() for line in vm.run("report", "-q", "-n", "-s", "srcline").stdout.splitlines()]
    assert [row[1:] for row in rows if row] == [["3", "b.js:3"], ["2", "a.js:11"], ["1", "a.js:10"]]


def test_annotate_shows_the_instructions_that_a_function_had(hotlens):
    vm = Runtime(hotlens)
    vm.dump.load("first", CODE, bytes.fromhex("0f31 c3"))
    vm.sample(0)
    vm.dump.load("second", CODE, bytes.fromhex("0fa2 c3"))
    vm.sample(0)
    assert "rdtsc" in vm.run("annotate", "first").stdout
    assert "cpuid" in vm.run("annotate", "second").stdout


@pytest.mark.parametrize("memory", ["//anon", "/memfd:doublemapper (deleted)", "[anon_shmem:code]"])
def test_a_map_names_what_the_dump_does_not_with_one_row_for_a_name(hotlens, memory):
    vm = Runtime(hotlens, memory=memory)
    vm.list_in_map(
        (0, 0x100, "outer"), (0x40, 0x10, "inner"), (0x200, 0x10, "outer"), (0x300, 0x10, "listed")
    )
    vm.dump.load("dumped", CODE + 0x300)
    for offset in (0, 0x40, 0x80, 0x200, 0x300):
        vm.sample(offset)
    assert vm.rows() == [("dumped", 1), ("inner", 1), ("outer", 3)]


def test_bpf_programs_take_turns_at_one_address(hotlens):
    start, recording = KERNEL_START + 0x1000, Recording()
    recording.kernel()
    for count, name in enumerate(["bpf_prog_a", "bpf_prog_b"], 1):
        recording.ksymbol(start, 64, name)
        recording.sample(PID, start + 63, count=count)
        recording.sample(PID, start + 64)
        recording.ksymbol(start, 64, name, removed=True)
        recording.sample(PID, start)
    assert hotlens.samples(recording, "dso") == {"bpf_prog_a": 1, "bpf_prog_b": 2, "[kernel.kallsyms]": 4}


def test_an_archive_carries_the_dump(hotlens, tmp_path):
    vm = Runtime(hotlens)
    vm.dump.load("packed", CODE)
    vm.sample(8)
    assert vm.rows() == [("packed", 1)]
    hotlens("archive", "-i", vm.recording, "--symfs", vm.root, "-o", tmp_path / "all.tar")
    (vm.root / f"tmp/jit-{PID}.dump").unlink()
    assert hotlens.samples(tmp_path / "all.tar", "symbol") == {"packed": 1}
