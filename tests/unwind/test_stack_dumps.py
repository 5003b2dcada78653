"""Unwinds from every instruction of a program. The true callers come from watching its calls and returns."""

import platform
import re
import struct
import subprocess
from collections import Counter, namedtuple
from pathlib import Path

import pytest

from support import Branch, Event, Recording

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="the program is written for x86-64")

SOURCE = Path(__file__).with_name("stepped.c").read_text()
CONTEXT_REGISTERS = (
    "r8",
    "r9",
    "r10",
    "r11",
    "r12",
    "r13",
    "r14",
    "r15",
    "di",
    "si",
    "bp",
    "bx",
    "dx",
    "ax",
    "cx",
    "sp",
    "ip",
)
LONGEST_INSTRUCTION = 15
PID = 100
BRANCH_CALL_STACK = 1 << 11
OPTIMISED = ("-O2", "-fomit-frame-pointer", "-Wl,-z,lazy")
DEBUG_FRAME = (*OPTIMISED, "-fno-asynchronous-unwind-tables")

Step = namedtuple("Step", "registers stack")


class Trace:
    def __init__(self, program, *arguments):
        output = subprocess.run([program.path, *arguments], check=True, stdout=subprocess.PIPE).stdout
        self.maps, _, dumps = output.partition(b"\0")
        self.steps, at = [], 0
        head = struct.Struct(f"{len(CONTEXT_REGISTERS) + 1}Q")
        while at < len(dumps):
            *values, size = head.unpack_from(dumps, at)
            at += head.size + size
            self.steps.append(Step(dict(zip(CONTEXT_REGISTERS, values, strict=True)), dumps[at - size : at]))

    def _recording(self, event):
        recording = Recording(event)
        recording.comm(PID, "stepped")
        for *numbers, path in re.findall(
            r"^(\w+)-(\w+) r-xp (\w+) \S+ \d+ +(/.+)$", self.maps.decode(), re.MULTILINE
        ):
            start, end, offset = (int(number, 16) for number in numbers)
            recording.mmap(PID, start, end - start, path, offset=offset)
        return recording

    def with_dumps(self, size=16384):
        recording = self._recording(Event(stack_size=size))
        for registers, stack in self.steps:
            recording.sample(PID, registers["ip"], regs_user=registers, stack_user=stack)
        return recording

    def with_true_callers(self):
        """A call is a step that pushes an address just past its own, and goes elsewhere. The
        calls are given as `--call-graph lbr` records them."""
        recording, calls, before = (
            self._recording(Event(branch_type=BRANCH_CALL_STACK)),
            [],
            self.steps[0].registers,
        )
        for now, stack in self.steps:
            (top,) = struct.unpack_from("Q", stack)
            calls = [(slot, address) for slot, address in calls if slot >= now["sp"]]
            if (
                now["sp"] == before["sp"] - 8
                and 0 < top - before["ip"] <= LONGEST_INSTRUCTION
                and top != now["ip"]
            ):
                calls.insert(0, (now["sp"], top))
            recording.sample(
                PID, now["ip"], callers=[], branch_stack=[Branch(address - 1, 0) for _, address in calls]
            )
            before = now
        return recording

    def with_frame_pointers(self):
        """The chains that the kernel would have found."""
        recording = self._recording(Event())
        for registers, stack in self.steps:
            callers, frame = [], registers["bp"]
            while 0 <= frame - registers["sp"] <= len(stack) - 16:
                frame, address = struct.unpack_from("QQ", stack, frame - registers["sp"])
                callers.append(address)
            recording.sample(PID, registers["ip"], callers=callers)
        return recording


def from_function(name, stacks):
    """The stacks from `name` inwards. Each must have it."""
    counts = Counter()
    for stack, count in stacks.items():
        frames = stack.split(";")
        assert name in frames, stack
        counts[";".join(frames[frames.index(name) :])] += count
    return counts


def assert_true_stacks(hotlens, trace, root="main"):
    stacks = hotlens.folded(trace.with_dumps())
    assert from_function(root, stacks) == from_function(root, hotlens.folded(trace.with_true_callers()))
    assert any(re.search(";framed_by_rbx;work;(recurse;){3}realigned.*;compare$", stack) for stack in stacks)
    return stacks


@pytest.mark.parametrize(
    ("compiler", "flags"),
    [
        ("gcc", ()),
        ("gcc", OPTIMISED),
        ("gcc", (*OPTIMISED, "-static")),
        ("gcc", (*OPTIMISED, "-fcf-protection", "-Wl,-z,ibtplt")),
        ("gcc", (*OPTIMISED, "-Wl,--no-eh-frame-hdr")),
        ("gcc", DEBUG_FRAME),
        ("gcc", (*DEBUG_FRAME, "-gz")),
        ("gcc", (*DEBUG_FRAME, "-gz=zlib-gnu")),
        ("clang", OPTIMISED),
        ("clang", (*OPTIMISED, "-fuse-ld=lld", "-Wl,-z,now")),
    ],
    ids=lambda value: value if isinstance(value, str) else "".join(value[3:] or value[:1]),
)
def test_every_instruction_unwinds_to_its_true_callers(hotlens, compile_program, compiler, flags):
    stacks = assert_true_stacks(hotlens, Trace(compile_program(SOURCE, *flags, compiler=compiler)))
    assert all(stack.startswith("stepped;_start;") for stack in stacks)


def test_rules_are_found_in_a_separate_debug_file(hotlens, compile_program):
    program = compile_program(SOURCE, *DEBUG_FRAME)
    cache = hotlens.folder / "home/.debug/.build-id" / program.build_id[:1].hex() / program.build_id[1:].hex()
    cache.mkdir(parents=True)
    for options in (
        ["--only-keep-debug", "--compress-debug-sections", "prog", cache / "debug"],
        ["--strip-all", "prog"],
    ):
        subprocess.run(["objcopy", *options], cwd=program.path.parent, check=True)
    assert_true_stacks(hotlens, Trace(program))


RULED = r"""
asm(".text; .type inner, @function; inner: .cfi_startproc; %s; nop; ret; .cfi_endproc; .size inner, 2");
int main(void) { return 0; }
"""


@pytest.mark.parametrize("form", ["table", "late table", "no table", "no sections", "debug_frame"])
@pytest.mark.parametrize(
    ("rules", "is_followed"),
    [
        (".cfi_undefined 2047", True),
        (".cfi_undefined 2048", False),
        (".cfi_offset 100000000, 8", False),
        (".rept 64; .cfi_remember_state; .endr", True),
        (".rept 65; .cfi_remember_state; .endr", False),
        (".rept 200; .cfi_remember_state; .cfi_restore_state; .endr", True),
    ],
)
def test_rules_that_would_take_much_memory_end_the_stack(hotlens, compile_program, form, rules, is_followed):
    flags = {
        "late table": ["-fuse-ld=gold"],
        "no table": ["-Wl,--no-eh-frame-hdr"],
        "debug_frame": DEBUG_FRAME,
    }.get(form, [])
    prefix = 'asm(".cfi_sections .debug_frame");' if form == "debug_frame" else ""
    program = compile_program(prefix + RULED % rules, *flags)
    recording = Recording(Event(stack_size=64))
    program.map_into(recording, PID)
    registers = {"ip": program.at("inner"), "sp": 0x7000}
    recording.sample(
        PID, registers["ip"], regs_user=registers, stack_user=struct.pack("Q", program.at("main") + 1)
    )
    if form == "no sections":
        program.path.write_bytes(program.path.read_bytes().replace(b".eh_frame", b".no_frame"))
    (stack,) = hotlens.folded(recording)
    assert stack.endswith("main;inner") == is_followed, stack


@pytest.mark.parametrize("instruction", ["0x2c", "0x1d, 0, 0, 0, 0, 0, 0, 0, 0"])
def test_a_rare_instruction_in_one_function_leaves_the_rules_of_others(hotlens, compile_program, instruction):
    other = f'asm(".text; .cfi_startproc; nop; .cfi_escape {instruction}; ret; .cfi_endproc");'
    assert_true_stacks(hotlens, Trace(compile_program(SOURCE + other, *OPTIMISED, "-fuse-ld=gold")))


def test_a_signal_handler_unwinds_into_the_interrupted_instruction(hotlens, compile_program):
    trace = Trace(compile_program(SOURCE, *OPTIMISED, "-static", "-falign-functions=1"), "fault")
    for stack in assert_true_stacks(hotlens, trace, root="on_fault"):
        assert ";main;faults_at_once;__restore_rt;on_fault" in stack


def test_a_short_dump_gives_the_inner_frames_and_invents_none(hotlens, compile_program):
    trace = Trace(compile_program(SOURCE, *OPTIMISED))
    whole, cut = hotlens.folded(trace.with_dumps()), hotlens.folded(trace.with_dumps(size=256))
    assert sum(cut.values()) == len(trace.steps)
    assert cut != whole
    for stack in cut:
        assert any(known.endswith(stack.removeprefix("stepped")) for known in whole), stack


@pytest.mark.parametrize("flags", [(), ("-O2",), ("-O2", "-fno-plt"), ("-O2", "-static")], ids="".join)
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_frame_pointer_chains_get_their_true_callers_back(hotlens, compile_program, compiler, flags):
    """Prologues, epilogues, recursion, tail jumps, stubs and memcpy, at every instruction."""
    program = compile_program(SOURCE, "-DCHAINED", "-fno-builtin", "-Wl,-z,now", *flags, compiler=compiler)
    trace = Trace(program)
    true, restored = (
        hotlens.folded(data) for data in (trace.with_true_callers(), trace.with_frame_pointers())
    )
    assert from_function("main", restored) == from_function("main", true)
    assert any(re.search(";recurse;recurse;copies;.*mem(move|cpy)_", stack) for stack in restored)
