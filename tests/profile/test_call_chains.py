"""Chains of frame pointers: skipped callers, system calls, deferred chains and branch stacks."""

import json
import platform
import re

import pytest

from support import KERNEL_START, Branch, Event
from support.recording import CONTEXT_KERNEL
from support.scenes import PID, recording_of

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="the program is written for x86-64")

CONTEXT_USER_DEFERRED, RECORD_DEFERRED, BRANCH_CALL_STACK = 2**64 - 640, 22, 1 << 11
FRAMED = 4  # bytes into a function
SOURCE = r"""
#define SEPARATE __attribute__((noipa))
volatile int sink;
void (*volatile pointer)(void);
void library(void);
SEPARATE void leaf(void) { sink++; }
SEPARATE void other(void) { sink--; }
SEPARATE void once(void) { other(); leaf(); sink++; }
SEPARATE void twice(void) { leaf(); leaf(); sink++; }
SEPARATE void mixed(void) { leaf(); pointer(); sink++; }
SEPARATE void jumps(void) { once(); }
SEPARATE void enters(void) { __asm__("syscall"); }
int main(void) { once(); twice(); mixed(); jumps(); pointer(); library(); leaf(); enters(); return 0; }
"""
LIBRARY = """
volatile int count;
__attribute__((noipa)) static void inner(void) { count++; }
void library(void) { inner(); count++; }
"""
ONCE, TWICE, MIXED, JUMPS, POINTER, THROUGH_STUB, LEAF, ENTERS = range(8)


@pytest.fixture(scope="module")
def library(compile_program):
    return compile_program(LIBRARY, "-O2", "-shared", "-fPIC", name="libinner.so")


@pytest.fixture(scope="module")
def program(compile_program, library):
    return compile_program(SOURCE, "-O2", "-fno-schedule-insns2", library.path)


def with_kernel(program, *events):
    recording = recording_of(program, *events)
    recording.kernel()
    return recording


def leaf_under(program, call):
    recording = with_kernel(program)
    recording.sample(PID, program.at("leaf"), callers=[program.returns("main")[call]], count=3)
    return recording


def inclusive(hotlens, recording, function):
    output = json.loads(hotlens("annotate", "-i", recording, "--format", "json", function).stdout)
    rows = output["functions"][0]["instructions"]
    return {int(row["address"], 16): row["inclusive"][0] for row in rows if row["inclusive"][0]}


@pytest.mark.parametrize("call", [ONCE, JUMPS])
def test_a_skipped_caller_is_restored_at_its_only_call(hotlens, program, call):
    recording = leaf_under(program, call)
    assert hotlens.folded(recording) == {"prog;main;once;leaf": 3}
    assert inclusive(hotlens, recording, "once") == {program.calls("once")[1].address: 3}


@pytest.mark.parametrize(("call", "function"), [(TWICE, "twice"), (MIXED, "mixed")])
def test_among_several_calls_none_is_guessed(hotlens, program, call, function):
    recording = leaf_under(program, call)
    assert hotlens.folded(recording) == {f"prog;main;{function};leaf": 3}
    assert inclusive(hotlens, recording, function) == {}


def test_after_an_indirect_call_the_caller_is_unknown(hotlens, program):
    assert hotlens.folded(leaf_under(program, POINTER)) == {"prog;main;[unknown];leaf": 3}


def test_a_call_to_the_leaf_itself_skips_nothing(hotlens, program):
    assert hotlens.folded(leaf_under(program, LEAF)) == {"prog;main;leaf": 3}


def test_a_skipped_caller_is_found_in_another_binary(hotlens, program, library):
    recording = with_kernel(program)
    library.map_into(recording, PID, bias=0x7F0000000000)
    recording.sample(PID, library.at("inner"), callers=[program.returns("main")[THROUGH_STUB]])
    assert hotlens.folded(recording) == {"prog;main;library;inner": 1}


def test_a_system_call_that_ends_a_function_stays_in_it(hotlens, compile_program):
    program = compile_program(
        r"""
        __attribute__((naked)) void ends(void)
        { __asm__("syscall\n.type next, @function\nnext: nop\n.size next, 1"); }
        int main(void) {}
        """
    )
    recording = with_kernel(program)
    recording.sample(PID, KERNEL_START + 16, callers=[program.at("next")])
    ((_, function, _),) = (stack.split(";") for stack in hotlens.folded(recording))
    assert function == "ends"


@pytest.mark.parametrize("order", ["little", "big"])
def test_a_deferred_chain_joins_every_sample_with_its_cookie(hotlens, program, tmp_path, order):
    recording, whole = with_kernel(program), with_kernel(program)
    chains = {
        cookie << 32 | 1: [program.at(function, FRAMED), program.returns("main")[call]]
        for cookie, function, call in [(3, "once", ONCE), (5, "twice", TWICE)]
    }
    kernel = KERNEL_START + 16
    for count, cookie in enumerate([*chains, 7], 1):
        recording.sample(
            PID, kernel, callchain=[CONTEXT_KERNEL, kernel, CONTEXT_USER_DEFERRED, cookie], count=count
        )
        whole.sample(PID, kernel, callers=chains.get(cookie, []), count=count)
    for cookie, chain in reversed(chains.items()):
        words = [cookie, len(chain), *chain]
        recording.side_band(RECORD_DEFERRED, lambda pack, words=words: pack.words(words), pid=PID)
    stacks = hotlens.folded(recording.write(tmp_path / "deferred.data", order=order))
    assert stacks == hotlens.folded(whole)
    assert {stack.rsplit(";", 1)[0]: count for stack, count in stacks.items()} == {
        "prog;main;once": 1,
        "prog;main;twice": 2,
        "prog": 3,
    }


def test_a_branch_stack_gives_the_users_callers(hotlens, program):
    recording = with_kernel(program, Event(branch_type=BRANCH_CALL_STACK))
    second = program.calls("twice")[1].address
    calls = [
        Branch(program.bias + second, program.at("leaf")),
        Branch(program.bias + program.calls("main")[TWICE].address, program.at("twice")),
    ]
    recording.sample(PID, program.at("leaf"), callers=[], branch_stack=calls)
    recording.sample(PID, KERNEL_START + 16, callers=[program.at("leaf")], branch_stack=calls)
    assert [stack.split(";")[:4] for stack in hotlens.folded(recording)] == [
        ["prog", "main", "twice", "leaf"]
    ] * 2
    assert inclusive(hotlens, recording, "twice") == {second: 2}


def test_ordinary_branch_records_are_no_stack(hotlens, program):
    recording = with_kernel(program)
    recording.sample(
        PID, program.at("leaf"), callers=[], branch_stack=[Branch(program.at("once"), program.at("leaf"))]
    )
    assert hotlens.folded(recording) == {"prog;leaf": 1}


@pytest.mark.parametrize(
    ("callers", "is_incomplete"),
    [
        (["main", "_start"], False),
        (["main", "_start", "garbage"], False),
        (["main"], True),
        (["main", "garbage"], True),
        (["other", "main", "_start"], True),
        (["main"] * 126, True),
    ],
)
def test_a_chain_is_complete_if_frame_pointers_lead_to_the_start(hotlens, program, callers, is_incomplete):
    addresses = {name: program.returns(name)[0] for name in ("main", "_start")}
    addresses |= {"garbage": 0x1234, "other": program.at("other", 1)}
    recording = with_kernel(program)
    recording.sample(PID, program.at("once", FRAMED), callers=[addresses[name] for name in callers])
    share = re.search(r"Incomplete stacks +(\d+)", hotlens("info", "-i", recording).stdout)
    assert int(share[1]) == 100 * is_incomplete
