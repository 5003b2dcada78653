"""Where real stacks end, and the reason that is given when that is too soon."""

import json

import pytest

SOURCE = r"""
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <ucontext.h>
volatile long sink;
char other_stack[1 << 16];
void hot(void) { for (long i = 0; i < 40000000; i++) sink ^= i; }
void handler(int signal) { hot(); }
int main(int count, char **words)
{
    ucontext_t here, there;
    switch (words[1][0]) {
    case 'a':
        sigaltstack(&(stack_t){.ss_sp = other_stack, .ss_size = sizeof other_stack}, NULL);
        sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_ONSTACK}, NULL);
        return raise(SIGUSR1);
    case 'c':
        getcontext(&there);
        there.uc_stack = (stack_t){.ss_sp = other_stack, .ss_size = sizeof other_stack};
        there.uc_link = &here;
        makecontext(&there, hot, 0);
        return swapcontext(&here, &there);
    case 'p':
        for (int i = 0; i < 150; i++) {
            posix_spawn(NULL, words[0], NULL, NULL, (char *[]){words[0], "quit", NULL}, NULL);
            wait(NULL);
        }
        return 0;
    case 'h': hot();
    }
}
"""
FLAGS = ("-O0", "-fno-omit-frame-pointer")
DWARF = ("--call-graph", "dwarf")
USER = ("-e", "cpu-clock:u")


def incomplete(hotlens, data):
    """The share of all samples, by cause."""
    found = json.loads(hotlens("info", "--format", "json", "-i", data).stdout)["incomplete"]
    return {cause["cause"]: cause["samples"] / found["out_of"] for cause in found["causes"]}


def commonest(hotlens, data):
    stacks = hotlens.folded(data)
    return max(stacks, key=stacks.get).split(";")[1:]


def test_starting_a_process_needs_no_more_frame_rules(hotlens, compile_program, record):
    data = record([compile_program(SOURCE, *FLAGS).path, "processes"], *USER, *DWARF)
    assert incomplete(hotlens, data).get("no frame rules", 0) < 0.15


def test_time_in_clone_belongs_to_its_caller(hotlens, compile_program, record):
    data = record([compile_program(SOURCE, *FLAGS).path, "processes"], *DWARF, "-i", "-F", "10000")
    stacks = [stack for stack in hotlens.folded(data) if ";kernel_clone" in stack]
    if not stacks:
        pytest.skip("the kernel's functions are hidden")
    assert all(";main;" in stack for stack in stacks)


def test_a_larger_dump_is_not_advised_for_a_second_stack(hotlens, compile_program, record):
    data = record([compile_program(SOURCE, *FLAGS).path, "alternate"], *USER, *DWARF)
    assert incomplete(hotlens, data)["stack out of reach"] > 0.8


def test_a_context_starts_a_whole_stack(hotlens, compile_program, record):
    data = record([compile_program(SOURCE, *FLAGS, "-static").path, "context"], *USER, *DWARF)
    assert commonest(hotlens, data) == ["__start_context", "hot"]
    assert sum(incomplete(hotlens, data).values()) < 0.2


def test_a_chain_names_the_code_that_a_handler_returns_to(hotlens, compile_program, record):
    data = record([compile_program(SOURCE, *FLAGS, "-static").path, "alternate"], *USER, "-g")
    assert commonest(hotlens, data)[-3:] == ["__restore_rt", "handler", "hot"]


def test_a_chain_has_no_rubbish_beyond_the_call_of_main(hotlens, compile_program, record):
    data = record([compile_program(SOURCE, *FLAGS, "-static").path, "hot"], *USER, "-g")
    stack = commonest(hotlens, data)
    assert stack[-2:] == ["main", "hot"]
    assert all(name.startswith(("_start", "__libc_start")) for name in stack[:-2])
