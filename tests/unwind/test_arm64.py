"""A real arm64 program, run by qemu. A timer interrupts it, and it prints its registers and stack."""

import struct
import subprocess

import pytest

from support import Event
from support.scenes import PID, recording_of

FP, LR, SP, PC = 29, 30, 31, 32
SOURCE = r"""
#include <signal.h>
#include <sys/time.h>
#include <ucontext.h>
#include <unistd.h>
#define SEPARATE __attribute__((noipa))
static char *stack_end;
static volatile int left = 300, sink;
static void on_timer(int signal, siginfo_t *information, void *context)
{
    mcontext_t *machine = &((ucontext_t *)context)->uc_mcontext;
    unsigned long size = stack_end - (char *)machine->sp;
    write(1, machine->regs, 33 * 8), write(1, &size, 8), write(1, (char *)machine->sp, size);
    if (!--left)
        _exit(0);
}
SEPARATE void leaf(void) { for (int i = 0; i < 3; i++) sink++; }
SEPARATE void inner(int size) { volatile char room[size]; room[0] = 1; leaf(); sink++; }
SEPARATE void outer(void) { for (;;) inner(100); }
SEPARATE void start(int signal)
{
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 1000}, {0, 20000}}, NULL);
    outer();
}
int main(int count, char **arguments)
{
    stack_end = (char *)arguments;
    sigaction(SIGALRM, &(struct sigaction){.sa_sigaction = on_timer, .sa_flags = SA_SIGINFO}, NULL);
    start(0);
    return sink;
}
"""
CALLS = ["main", "start", "outer", "inner", "leaf"]
SIGNED = "-mbranch-protection=pac-ret"


def interruptions(program):
    output = subprocess.run(["qemu-aarch64", program.path], check=True, stdout=subprocess.PIPE).stdout
    head, at = struct.Struct("<34Q"), 0
    while at < len(output):
        *registers, size = head.unpack_from(output, at)
        at += head.size + size
        if function_at(program, registers[PC]):
            yield dict(enumerate(registers)), output[at - size : at]


def function_at(program, address):
    return next(
        (name for name in CALLS if 0 <= address - program.at(name) < program.symbols[name].size), None
    )


def build(compile_program, *flags):
    return compile_program(
        SOURCE,
        "-O2",
        "-static",
        "-w",
        "-fno-optimize-sibling-calls",
        *flags,
        compiler="aarch64-linux-gnu-gcc",
    )


def with_registers(program, registers):
    return recording_of(program, Event(registers=tuple(registers)), arch="aarch64")


def assert_true_stacks(stacks):
    for stack in stacks:
        frames = stack.split(";")
        assert "main" in frames, stack
        assert frames[frames.index("main") :] == CALLS[: CALLS.index(frames[-1]) + 1]
    assert any(stack.endswith(";leaf") for stack in stacks)


@pytest.mark.parametrize(
    "flags",
    [(), ("-fomit-frame-pointer",), (SIGNED,), ("-fno-asynchronous-unwind-tables", "-fno-unwind-tables")],
    ids="".join,
)
def test_dumps_unwind_to_the_start(hotlens, compile_program, flags):
    program = build(compile_program, *flags)
    recording = with_registers(program, range(PC + 1))
    for registers, stack in interruptions(program):
        recording.sample(PID, registers[PC], regs_user=registers, stack_user=stack)
    stacks = hotlens.folded(recording)
    assert_true_stacks(stacks)
    assert all(stack.startswith("prog;_start;") for stack in stacks)


@pytest.mark.parametrize("flags", [(), (SIGNED,)], ids="".join)
def test_the_link_register_completes_a_chain(hotlens, compile_program, flags):
    program = build(compile_program, *flags)
    recording = with_registers(program, [LR])
    for registers, stack in interruptions(program):
        callers, frame = [], registers[FP]
        while frame:
            frame, address = struct.unpack_from("<QQ", stack, frame - registers[SP])
            callers.append(address % 2**48)
        recording.sample(PID, registers[PC], callers=callers, regs_user=registers)
    assert_true_stacks(hotlens.folded(recording))


def test_the_link_register_is_used_until_the_frame_is_linked(hotlens, compile_program):
    program = build(compile_program)
    recording = with_registers(program, [LR])
    listing = subprocess.check_output(
        ["aarch64-linux-gnu-objdump", "-d", "--no-show-raw-insn", program.path], text=True
    )

    def after(function, text):
        lines = listing.split(f"<{function}>:\n")[1].splitlines()
        return next(int(line.split(":")[0], 16) + 4 for line in lines if text in line)

    callers = [after("outer", "<inner>"), after("start", "<outer>"), after("main", "<start>")]
    for address in range(program.at("inner"), after("inner", "<leaf>"), 4):
        is_linked = address >= after("inner", "mov\tx29, sp")
        recording.sample(PID, address, callers=callers[not is_linked :], regs_user={LR: callers[0]})
    assert list(hotlens.folded(recording)) == ["prog;main;start;outer;inner"]
