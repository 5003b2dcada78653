"""`export --format pprof`, as `go tool pprof` reads it."""

import re
import subprocess

import pytest

from support.exports import FILTERS, NESTED, nested_recording, reported
from support.programs import output_of
from support.running import Tool
from support.scenes import LIBRARY, OTHER_LIBRARY, PID, busy_machine, one_process


@pytest.fixture
def pprof(hotlens, tmp_path):
    """pprof(recording, "-top", filters=()) exports it and gives what the reader prints."""

    def read(data, *options, filters=()):
        hotlens("export", "--format", "pprof", "-i", data, "-o", "out.pb.gz", *filters)
        result = Tool("go", tmp_path)("tool", "pprof", *options, tmp_path / "out.pb.gz")
        return result.stdout

    return read


@pytest.fixture(scope="module")
def nested(compile_program):
    return compile_program(NESTED)


def top(pprof, data, value, *options, **how):
    """Each name's flat and cumulative value."""
    text = pprof(data, "-top", "-nodefraction=0", "-unit=ns", f"-sample_index={value}", *options, **how)
    rows = re.findall(r"^ *(\d+)(?:ns)? +\S+% +\S+% +(\d+)(?:ns)? +\S+% +(.+)$", text, re.MULTILINE)
    return {name: (int(flat), int(cumulative)) for flat, cumulative, name in rows}


@pytest.mark.parametrize("filters", FILTERS)
def test_self_and_inclusive_costs_equal_the_reports(hotlens, pprof, abc, filters):
    data = hotlens.path_of(busy_machine(abc, 400)[0])
    samples, periods = (top(pprof, data, f"cpu-clock{end}", filters=filters) for end in ("_samples", ""))
    total = sum(flat for flat, _ in periods.values())
    found = {
        name: (samples[name][0], flat, pytest.approx(100 * cumulative / total, abs=0.006))
        for name, (flat, cumulative) in periods.items()
    }
    assert reported(hotlens, data, *filters) == found


def test_lines_and_inlined_frames_are_those_of_the_source(pprof, nested):
    rows = top(pprof, nested_recording(nested)[0], "cpu-clock_samples", "-lines")
    assert {re.sub(r" /\S*/", " ", name): costs for name, costs in rows.items()} == {
        "inner inner.h:70 (inline)": (5, 5),
        "leaf prog.c:10": (0, 5),
        "main prog.c:12": (0, 3),
        "main prog.c:13": (0, 2),
    }


def test_a_listing_has_each_calls_cost_beside_its_source(pprof, compile_program):
    program = compile_program(NESTED.replace('#line 10 "prog.c"', '#line 7 "prog.c"'))
    text = pprof(nested_recording(program)[0], "-list=main", "-sample_index=cpu-clock_samples")
    assert re.findall(r"^ +\. +(\d+) +(\d+): *(.*)", text, re.MULTILINE) == [
        ("3", "9", "leaf();"),
        ("2", "10", "leaf();"),
    ]


def test_a_mapping_has_the_path_and_build_id(pprof, nested):
    recording, _ = nested_recording(nested)
    recording.build_id(nested.path, nested.build_id)
    assert f"{nested.path} {nested.build_id.hex()} [FN][FL][LN][IN]" in pprof(recording, "-raw")


@pytest.mark.skipif(subprocess.getoutput("uname -m") != "x86_64", reason="the instruction is x86's")
@pytest.mark.parametrize("linking", ["-pie", "-no-pie"])
def test_disassembly_has_the_cost_at_its_instruction_and_none_of_a_library(pprof, compile_program, linking):
    program = compile_program(NESTED, linking)
    recording, store = nested_recording(program)
    recording.mmap(PID, LIBRARY, 0x800000, "/missing/libone.so")
    recording.sample(PID, LIBRARY + store, callers=program.returns("main")[:1], count=9)
    text = pprof(recording, "-disasm=leaf|libone", "-sample_index=cpu-clock_samples")
    assert re.findall(r"^ +(\d+) +\d+ +(\w+): ", text, re.MULTILINE) == [("5", f"{store:x}")]


def test_each_event_has_its_own_values(pprof):
    recording = one_process("cpu-clock", "page-faults")
    recording.sample(PID, LIBRARY, period=7, count=2)
    recording.sample(PID, OTHER_LIBRARY, event=1, period=5, count=3)
    recording.sample(PID, 0x1234, event=1, period=1)
    assert top(pprof, recording, "cpu-clock") == {"[libone.so]": (14, 14)}
    assert top(pprof, recording, "page-faults") == {"[libtwo.so]": (15, 15), "[unknown]": (1, 1)}


def test_labels_choose_a_thread(pprof):
    recording = one_process()
    recording.fork(PID, PID, tid=PID + 1)
    recording.comm(PID, "worker", tid=PID + 1)
    recording.sample(PID, LIBRARY, count=2)
    recording.sample(PID, LIBRARY, tid=PID + 1, count=3)
    for choice, count in (("thread=worker", 3), (f"tid={PID}", 2), (f"pid={PID}", 5)):
        rows = top(pprof, recording, "cpu-clock_samples", f"-tagfocus={choice}")
        assert rows == {"[libone.so]": (count, count)}


def test_a_terminal_gets_no_binary_data(screen):
    terminal = screen("export", "--format", "pprof", size=(120, 24))
    terminal.shows("not for a terminal", "--output")
    assert terminal.status == 2


def test_a_mapping_starts_with_its_segment_s_page_as_a_real_one_does(pprof, compile_program):
    """lld starts segments within a page. Newer versions of Go shift addresses by the difference."""
    program = compile_program(NESTED, "-fuse-ld=lld", compiler="clang")
    segment = re.search(r"LOAD +(\w+) (\w+) .* R E", output_of("readelf", "-lW", program.path))
    offset, address = (int(number, 16) for number in segment.groups())
    assert address % 4096
    mapping = rf"{address & ~4095:#x}/\w+/{offset & ~4095:#x} {program.path}"
    assert re.search(mapping, pprof(nested_recording(program)[0], "-raw"))
