"""Expected figures are worked out by hand from the branch records that each test writes."""

import json

import pytest

from support import Branch, Event
from support.scenes import PID, recording_of

ANY_CALL, CALL_STACK = 1 << 4, 1 << 11
# Every instruction of `work` has one byte, but for the jump at 3, which has two.
JUMP, JOIN, RETURN = 3, 7, 48
SOURCE = r"""
__asm__(".text; .globl work; .type work, @function; work: nop; nop; nop; je 1f; nop; nop;"
        "1: .fill 41, 1, 0x90; ret; .fill 40, 1, 0x90; .size work, . - work");
int main(void) { return 0; }
"""


@pytest.fixture(scope="module")
def program(compile_program):
    return compile_program(SOURCE)


def run(recording, program, *blocks, mispredicted=False, **more):
    """Adds a sample in `main` after these blocks of `work`, each (start, end, cycles), oldest first."""
    main = program.at("main")
    targets = [program.at("work", start) for start, _, _ in blocks] + [main]
    branches = [Branch(main, targets[0])]
    for (_, end, cycles), target in zip(blocks, targets[1:], strict=True):
        branches.append(Branch(program.at("work", end), target, cycles, mispredicted))
    recording.sample(PID, main, branch_stack=branches[::-1], **more)
    return recording


@pytest.fixture
def overlapping(program):
    """Blocks of 4, 42 and 48 instructions. The last covers the other two."""
    recording = recording_of(program)
    run(recording, program, (0, JUMP, 2), (JOIN, RETURN, 10), mispredicted=True, cpu=0)
    run(recording, program, (0, JUMP, 6), (JOIN, RETURN, 14), cpu=0)
    return run(recording, program, (0, RETURN, 48), cpu=1)


def annotated(hotlens, recording, *options):
    text = hotlens("annotate", "-i", recording, "--format", "json", *options, "work").stdout
    function = json.loads(text)["functions"][0]
    start = int(function["instructions"][0]["address"], 16)
    return function, {int(row["address"], 16) - start: row for row in function["instructions"]}


def near(value):
    return pytest.approx(value, abs=0.006)


def test_ipc_is_summed_over_every_block_that_covers_an_instruction(hotlens, overlapping):
    function, rows = annotated(hotlens, overlapping)
    expected = {0: 56 / 56, JUMP: 56 / 56, 5: 48 / 48, JOIN: 132 / 72, RETURN: 132 / 72}
    assert {at: rows[at]["ipc"] for at in expected} == near(expected)
    assert not rows[RETURN + 1].get("ipc")
    assert rows[RETURN]["cycles"] == {"avg": 24, "min": 10, "max": 48}
    assert (function["ipc"], function["ipc_coverage"]) == near((140 / 80, 48 / 88))


def test_a_branch_is_reached_by_the_blocks_that_cover_it(hotlens, overlapping):
    text = hotlens("annotate", "-i", overlapping, "--no-source", "work").stdout
    (jump,) = (line for line in text.splitlines() if " je " in line)
    assert "4.0 (2/6)" in jump
    assert jump.index("66.67") < jump.index("50.00")


def test_an_instruction_with_ipc_stays_visible_though_it_has_no_samples(hotlens, program, overlapping):
    overlapping.sample(PID, program.at("work"))
    lines = hotlens("annotate", "-i", overlapping, "--no-source", "work").stdout.splitlines()
    nops = [line for line in lines if line.rstrip().endswith("nop")]
    assert sum("1.83" in line for line in nops) == 41
    assert len(nops) < 86


def test_filters_choose_blocks(hotlens, overlapping):
    _, rows = annotated(hotlens, overlapping, "--cpu", "0")
    assert (rows[0]["ipc"], rows[JOIN]["ipc"]) == near((8 / 8, 84 / 24))
    assert not rows[5].get("ipc")


def test_a_block_that_is_not_known_gives_cycles_but_no_ipc(hotlens, program):
    backwards = run(recording_of(program), program, (JOIN, JUMP, 5))
    calls_only = run(recording_of(program, Event(branch_type=ANY_CALL)), program, (0, JUMP, 5))
    from_outside = run(recording_of(program), program, (program.at("main") - program.at("work"), JUMP, 5))
    for recording in (backwards, calls_only, from_outside):
        _, rows = annotated(hotlens, recording)
        assert rows[JUMP]["cycles"]["avg"] == 5
        assert not any(row.get("ipc") for row in rows.values())


def test_report_shows_ipc_beside_the_symbol(hotlens, overlapping):
    text = hotlens("report", "-i", overlapping, "-q", "-s", "symbol,dso").stdout
    rows = [line.split()[2:] for line in text.splitlines() if line.strip()]
    assert rows == [["work", "1.75", "54.5%", "prog"], ["main", "-", "-", "prog"]]
    text = hotlens("report", "-i", overlapping, "--format", "csv", "-s", "symbol").stdout
    assert [line.split(",")[-2:] for line in text.splitlines()[1:]] == [["1.75", "54.5"], ["", ""]]


def test_total_cycles_lists_blocks_by_their_cycles(hotlens, overlapping):
    text = hotlens("report", "-i", overlapping, "-q", "--total-cycles").stdout
    assert [" ".join(line.split()) for line in text.splitlines() if line.strip()] == [
        "60.00% 48 60.00% 48.0 [work+0 -> work+48] prog",
        "30.00% 24 15.00% 12.0 [work+7 -> work+48] prog",
        "10.00% 8 5.00% 4.0 [work+0 -> work+3] prog",
    ]


@pytest.mark.parametrize("kind", ["untimed", "call stack", "plain"])
def test_without_cycle_counts_the_columns_are_absent_and_asking_names_the_remedy(hotlens, program, kind):
    recording = recording_of(program, *([Event(branch_type=CALL_STACK)] if kind == "call stack" else []))
    if kind == "plain":
        recording.sample(PID, program.at("work"))
    else:
        run(recording, program, (0, JUMP, 0 if kind == "untimed" else 5))
    for command, *options in (("report", "-s", "symbol"), ("annotate", "work")):
        assert "IPC" not in hotlens(command, "-i", recording, *options).stdout
    for question in ("report --total-cycles", "report -s symbol,ipc", "annotate --columns +ipc work"):
        assert "perf record -b" in hotlens.error(*question.split(), "-i", recording)
