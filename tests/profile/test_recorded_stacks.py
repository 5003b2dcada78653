"""Real recordings of programs whose stacks are known from their source."""

import re
import shutil
from pathlib import Path

import pytest

SOURCE = r"""
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#define SEPARATE __attribute__((noipa))
volatile long sink;
char from[1 << 20], to[1 << 20];
SEPARATE void bare(void) { for (long i = 0; i < 100000000; i++) sink ^= i; }
SEPARATE void above_bare(void) { bare(); sink++; }
SEPARATE void handler(int signal) { above_bare(); sink += signal; }
SEPARATE void raises(void) { signal(SIGUSR1, handler); raise(SIGUSR1); sink++; }
SEPARATE void asks_time(void)
{ struct timespec now; for (int i = 0; i < 3000000; i++) clock_gettime(CLOCK_MONOTONIC, &now); }
SEPARATE void copies(size_t size) { for (int i = 0; i < 3000; i++) memcpy(to, from, size); }
SEPARATE _Noreturn void never_returns(void) { above_bare(); exit(0); }
SEPARATE void last_call(void) { never_returns(); }
SEPARATE void neighbour(void) { sink++; }
int main(int count, char **arguments)
{
    switch (arguments[1][0]) {
    case 's': raises(); break;
    case 'v': asks_time(); break;
    case 'c': copies(sizeof to); break;
    case 'l': last_call(); break;
    case 'm': bare(); break;
    case 'b': above_bare(); break;
    }
    return count - 2;
}
"""
DWARF = ("--call-graph", "dwarf")


@pytest.fixture(scope="module")
def program(compile_program):
    return compile_program(SOURCE, "-O1", "-fno-toplevel-reorder")


@pytest.mark.parametrize(
    ("mode", "options", "expected"),
    [
        ("signal", DWARF, ";main;raises;.*;handler;above_bare;bare$"),
        ("vdso", DWARF, ";main;asks_time;.*clock_gettime"),
        ("last-call", ("-g",), ";main;last_call;never_returns;above_bare;bare$"),
        ("last-call", DWARF, ";main;last_call;never_returns;above_bare;bare$"),
        ("bare-leaf", ("-g",), ";main;above_bare;bare$"),
        ("copy", ("-g",), ";main;copies;[^;]+$"),
    ],
)
def test_most_samples_have_the_stack_that_the_source_gives(hotlens, record, program, mode, options, expected):
    stacks = hotlens.folded(record([program.path, mode], "-e", "cpu-clock:u", "-F", "999", *options))
    matching = sum(count for stack, count in stacks.items() if re.search(expected, stack))
    assert matching > 0.7 * sum(stacks.values()), stacks
    assert not any("neighbour" in stack for stack in stacks)


def test_the_start_of_main_is_recognised_without_the_names_of_libc(hotlens, record, program, tmp_path):
    data = record([program.path, "main"], "-e", "cpu-clock:u", "-g")
    root = tmp_path / "root"
    for path in (program.path, *Path("/usr/lib").glob("*/libc.so.6")):
        copy = root / path.relative_to("/")
        copy.parent.mkdir(parents=True)
        shutil.copy(path, copy)
    stacks = hotlens.folded(data, "--symfs", root)
    assert max(stacks, key=stacks.get) == "prog;[libc.so.6];main;bare"
    share = re.search(r"Incomplete stacks +([\d.]+)%", hotlens("info", "-i", data, "--symfs", root).stdout)
    assert float(share[1]) < 30
