"""Real recordings of programs that fork, exec, start threads, load libraries and generate code."""

import shutil
from pathlib import Path

import pytest

from support.stacks import share

DWARF = ("--call-graph", "dwarf")
WORK = """
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

void WORK(void) { for (volatile long i = 0; i < 30000000; i++) {} }
void *thread_main(void *unused) { WORK(); return unused; }
"""
FIBONACCI = "function fib(n) { return n < 2 ? 1 : fib(n - 1) + fib(n - 2) } fib(36)"


def program_that(compile_program, body, *flags, work="work", **more):
    source = WORK + f"int main(int count, char **words) {{ {body} return 0; }}\n"
    return compile_program(source, f"-DWORK={work}", "-fomit-frame-pointer", *flags, **more)


def test_a_forked_child_has_whole_stacks(hotlens, compile_program, record):
    program = program_that(compile_program, "if (fork()) wait(NULL); else work();")
    assert share(hotlens.folded(record(program, *DWARF)), "^prog;_start;.*;main;work") > 0.7


def test_a_thread_has_whole_stacks(hotlens, compile_program, record):
    body = "pthread_t thread; pthread_create(&thread, NULL, thread_main, NULL); pthread_join(thread, NULL);"
    folded = hotlens.folded(record(program_that(compile_program, body), *DWARF))
    assert share(folded, "^prog;[^;]+;[^;]+;thread_main;work") > 0.7


def test_a_program_takes_over_the_addresses_of_the_one_that_ran_it(hotlens, compile_program, record):
    body = "WORK(); if (count > 1) execv(words[1], words + 1);"
    first = program_that(compile_program, body, "-no-pie", work="early", name="first")
    second = program_that(compile_program, body, "-no-pie", work="later", name="second")
    assert first.at("early") == second.at("later")
    folded = hotlens.folded(record([first.path, second.path], *DWARF))
    assert share(folded, "^first;.*;main;early", among=";early") == 1
    assert share(folded, "^second;.*;main;later", among=";later") == 1


def test_libraries_take_turns_at_one_address(hotlens, compile_program, record, tmp_path):
    body = """
        FILE *log = fopen(words[1], "w");
        for (int i = 2; i < count; i++) {
            void *library = dlopen(words[i], RTLD_NOW);
            void *(*entry)(void *) = dlsym(library, "thread_main");
            fprintf(log, "%p\\n", entry);
            entry(NULL);
            dlclose(library);
        }"""
    libraries = [
        compile_program(WORK, f"-DWORK={name}", "-shared", "-fPIC", name=f"{name}.so").path
        for name in ("one", "two")
    ]
    data = record([program_that(compile_program, body).path, tmp_path / "log", *libraries], *DWARF)
    assert len(set((tmp_path / "log").read_text().split())) == 1
    named = {key for key in hotlens.samples(data, "dso,symbol") if key[1] in ("one", "two")}
    assert named == {("one.so", "one"), ("two.so", "two")}
    assert share(hotlens.folded(data), ";main;thread_main;(one|two)") > 0.7


def test_a_path_may_have_spaces_and_accents(hotlens, compile_program, record, tmp_path):
    path = tmp_path / "d\u00e9j\u00e0 vu" / "caf\u00e9 noir"
    path.parent.mkdir()
    shutil.copy(program_that(compile_program, "work();").path, path)
    assert share(hotlens.folded(record([path], *DWARF)), "^caf\u00e9[ _]noir;.*;main;work") > 0.7


@pytest.mark.parametrize(
    ("flag", "clock"), [("--perf-basic-prof", []), ("--perf-prof", ["-k", "1"]), ("--perf-prof", [])], ids=str
)
def test_javascript_functions_have_their_names(hotlens, record, tmp_path, flag, clock):
    data = record(["env", "-C", tmp_path, "node", flag, "-e", FIBONACCI], "-g", *clock)
    folded, objects = hotlens.folded(data), hotlens.samples(data, "dso")
    for name in objects:
        if name.startswith("[JIT] tid "):
            Path(f"/tmp/perf-{name.split()[-1]}.map").unlink(missing_ok=True)
    assert share(folded, "fib[^;]*;[^;]*fib") > 0.3
