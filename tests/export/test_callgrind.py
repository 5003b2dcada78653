"""`export --format callgrind`, as callgrind_annotate reads it."""

import re

import pytest

from support.exports import FILTERS, NESTED, nested_recording, reported
from support.running import Tool
from support.scenes import LIBRARY, OTHER_LIBRARY, PID, busy_machine, one_process, recording_of


@pytest.fixture
def annotate(hotlens, tmp_path):
    """annotate(recording, "--inclusive=yes", filters=()) gives the costs of each line that has some."""

    def read(data, *options, filters=()):
        hotlens("export", "--format", "callgrind", "-i", data, "-o", "out", *filters)
        plain = ("--threshold=100", "--show-percs=no", "--auto=no")
        result = Tool("callgrind_annotate", tmp_path)(*plain, *options, "out")
        assert result.stderr == ""
        rows = re.findall(r"^((?: *[\d,.]+ )+) *(\S.*?)(?: \[[^]]*\])?$", result.stdout, re.MULTILINE)
        return {
            re.sub(r"^/\S*/", "", name): tuple(
                int(cost.replace(",", "").replace(".", "0")) for cost in costs.split()
            )
            for costs, name in rows
        }

    return read


@pytest.mark.parametrize("filters", FILTERS)
def test_self_and_inclusive_costs_equal_the_reports_despite_recursion(hotlens, annotate, abc, filters):
    data = hotlens.path_of(busy_machine(abc, 400)[0])
    own, inclusive = (annotate(data, f"--inclusive={way}", filters=filters) for way in ("no", "yes"))
    expected = reported(hotlens, data, *filters)
    total = own["PROGRAM TOTALS"]
    assert total == tuple(sum(costs[column] for costs in expected.values()) for column in (1, 0))
    for name, (samples, period, children) in expected.items():
        assert own[f"abc.c:{name}"] == (period, samples)
        assert 100 * inclusive[f"abc.c:{name}"][0] / total[0] == pytest.approx(children, abs=0.006)


def test_inlined_code_is_in_its_own_file_and_its_callers_function(annotate, compile_program):
    recording, _ = nested_recording(compile_program(NESTED))
    assert annotate(recording)["inner.h:leaf"] == (50, 5)
    assert annotate(recording, "--inclusive=yes")["prog.c:leaf"] == (50, 5)


def test_costs_are_at_the_first_byte_of_their_instruction_or_call(hotlens, compile_program):
    program = compile_program(NESTED)
    recording, store = nested_recording(program)
    text = hotlens("export", "--format", "callgrind", "-i", recording).stdout
    first, second = (call.address for call in program.calls("main"))
    assert re.findall(r"^(calls=.*\n)?(0x.*)$", text, re.MULTILINE) == [
        ("", f"{store:#x} 70 50 5"),
        (call := f"calls=1 {program.symbols['leaf'].address:#x} 0\n", f"{first:#x} 12 30 3"),
        (call, f"{second:#x} 13 20 2"),
    ]


def test_each_event_has_its_own_columns(annotate):
    recording = one_process("cpu-clock", "page-faults")
    recording.sample(PID, LIBRARY, period=7, count=2)
    recording.sample(PID, OTHER_LIBRARY, event=1, period=5, count=3)
    assert annotate(recording, "--show=PageFaults,CpuClockSamples") == {
        "PROGRAM TOTALS": (15, 2),
        "???:[libone.so]": (0, 2),
        "???:[libtwo.so]": (15, 0),
    }


def test_namesakes_in_two_objects_stay_apart(annotate, compile_program):
    one, two = (compile_program("int main(void) { return 0; }", "-g0", name=name) for name in ("one", "two"))
    recording = recording_of(one)
    two.map_into(recording, PID, bias=LIBRARY)
    recording.sample(PID, one.at("main"), period=1, count=2)
    recording.sample(PID, two.at("main"), period=1, count=3)
    costs = annotate(recording)
    assert (costs["???:main"], costs["???:main #2"]) == ((3, 3), (2, 2))
