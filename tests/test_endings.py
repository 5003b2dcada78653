"""A full disk, a closed pipe, Ctrl-C, a file that changes and a lack of descriptors end each command cleanly.

tests/export/test_every_format.py has the same for each format of export."""

import os
import shutil
import signal
import subprocess

import pytest

from support import Program, Recording
from support.browser import Server
from support.jitdump import JitDump
from support.running import HANG_SECONDS, Tool
from support.scenes import PID, busy_machine, with_stacks
from support.stand_in import stand_in_perf

# Each fault comes at a known call, so that nothing depends on timing.
FAULTS = r"""#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#define NEXT(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))
static void shrink(int file) {
    const char *path = getenv("SHRINK");
    struct stat wanted, given;
    if (path && !stat(path, &wanted) && !fstat(file, &given) && wanted.st_ino == given.st_ino)
        truncate(path, getenv("BY") ? wanted.st_size - atoi(getenv("BY")) : 0);
}
void *mmap64(void *at, size_t size, int access, int flags, int file, off64_t offset) {
    void *mapping = NEXT(mmap64)(at, size, access, flags, file, offset);
    shrink(file);
    return mapping;
}
ssize_t read(int file, void *buffer, size_t size) {
    shrink(file);
    return NEXT(read)(file, buffer, size);
}
int open64(const char *path, int flags, int mode) {
    if (getenv("REFUSE") && strstr(path, getenv("REFUSE")))
        return errno = EMFILE, -1;
    return NEXT(open64)(path, flags, mode);
}
int fsync(int file) { return getenv("INTERRUPT") ? raise(SIGINT) : 0; }
"""
JIT_CODE = 0x7E0000000000
HAS_CHANGED = "was cut short or overwritten while hotlens had it open"
READERS = ["report", "annotate", "info", "script", "export --format folded", "archive -o -"]
PRINTERS = [*READERS, "diff perf.data perf.data", "web --no-open", "--help", "--version", "report --help"]


@pytest.fixture(scope="module")
def faults(compile_program):
    library = compile_program(FAULTS, "-shared", "-fPIC", "-w").path
    return lambda **which: {"LD_PRELOAD": str(library), "ASAN_OPTIONS": "verify_asan_link_order=0", **which}


@pytest.fixture
def scene(hotlens, abc, tmp_path):
    """Puts perf.data in the test's folder, with a copy of each kind of file that it needs, and gives the
    recording. TMPDIR must be empty after the test."""
    (tmp_path / "tmp").mkdir()
    hotlens.environment["TMPDIR"] = str(tmp_path / "tmp")
    program = Program(shutil.copy(abc.path, tmp_path))
    recording = with_stacks(program, {"main;alpha": 300, "main;beta": 200})
    recording.build_id(program.path, program.build_id)
    recording.write(tmp_path / "perf.data")
    yield recording
    assert not list((tmp_path / "tmp").iterdir())


def run(hotlens, command, *, limit=(), **how):
    """For what the `hotlens` fixture cannot set up. Returns the status and standard error."""
    words = [*(["prlimit", limit] if limit else []), hotlens.program, *command.split()]
    how = {"env": hotlens.environment, "cwd": hotlens.folder, "stderr": subprocess.PIPE, **how}
    result = subprocess.run(words, timeout=HANG_SECONDS, check=False, **how)
    return result.returncode, result.stderr.decode()


def with_top(hotlens, scene):
    """Lets `top` watch the scene, and gives that command."""
    tools = stand_in_perf(hotlens.folder, stream=scene)["PATH"]
    hotlens.environment["PATH"] = tools + os.pathsep + hotlens.environment["PATH"]
    return "top -q --half-life 1e9 -p 1"


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


def test_a_full_disk_under_standard_output_is_an_error(hotlens, scene):
    for command in [*PRINTERS, with_top(hotlens, scene)]:
        with open("/dev/full", "wb") as full:
            status, said = run(hotlens, command, stdout=full)
        assert status == 1, command
        assert said.splitlines()[-1] == "hotlens: cannot write the output: No space left on device", command


def test_a_closed_pipe_ends_it_without_a_complaint(hotlens, scene):
    reading, writing = os.pipe()
    os.close(reading)
    for command in [*PRINTERS, with_top(hotlens, scene)]:
        status, said = run(hotlens, command, stdout=writing)
        assert status == -signal.SIGPIPE and "pipe" not in said, command
    os.close(writing)


def test_a_closed_standard_output_is_an_error(hotlens, scene):
    for command in ("report", "web --no-open"):
        status, said = run(hotlens, command, preexec_fn=lambda: os.close(1))
        assert status == 1 and said.endswith("cannot write the output: Bad file descriptor\n")


def test_no_room_for_a_temporary_file_names_the_way_out(hotlens, scene, tmp_path):
    hotlens("archive", "-o", "packed")
    piped = scene.write(tmp_path / "piped", "pipe").read_bytes()
    for command in ("report -i -", "report -i packed"):
        status, said = run(hotlens, command, limit="--fsize=100", input=piped)
        assert status == 1 and said.count("\n") == 1 and "File too large; set TMPDIR" in said


def test_an_unfinished_archive_leaves_the_earlier_one(hotlens, scene, faults, tmp_path):
    (tmp_path / "packed").write_text("earlier")
    before = names_in(tmp_path)
    status, said = run(hotlens, "archive -o packed", limit="--fsize=100")
    assert status == 1 and said.endswith("packed: File too large\n")
    hotlens("archive", "-o", "packed", env=faults(INTERRUPT="1"), status=-signal.SIGINT)
    assert names_in(tmp_path) == before and (tmp_path / "packed").read_text() == "earlier"


def test_a_recorder_that_runs_out_of_room_is_reported(hotlens, record):
    status, said = run(hotlens, "record --no-bpf-event -e cpu-clock:u true", limit="--fsize=2000")
    assert status == 1 and "hotlens: perf did not finish perf.data" in said


def test_ctrl_c_leaves_no_part_of_a_binary_in_the_cache(hotlens, scene, faults, record, compile_program):
    spin = compile_program("int main(void) { for (volatile int i = 0; i < 20000000; i++); }").path
    hotlens("record", "--no-bpf-event", "-e", "cpu-clock:u", spin, env=faults(INTERRUPT="1"), status=-2)
    assert not [path for path in (hotlens.folder / "home/.debug").rglob("*") if path.is_file()]


def test_ctrl_c_leaves_no_part_of_a_view_that_was_being_written(screen, scene, faults, tmp_path):
    before = names_in(tmp_path)
    shown = screen("report", env=faults(INTERRUPT="1")).shows("alpha").press("P")
    assert shown.status == 130
    shown.wait(lambda: shown.is_restored and names_in(tmp_path) == before)


@pytest.mark.parametrize("amount", [{}, {"BY": "1"}], ids=["to nothing", "within a page"])
@pytest.mark.parametrize("victim", ["perf.data", "abc"])
def test_a_file_that_shrinks_while_it_is_read_is_named(hotlens, scene, faults, tmp_path, victim, amount):
    whole, before = (tmp_path / victim).read_bytes(), names_in(tmp_path)
    for command in [*READERS[:4], "export --format pprof -o out", "archive -o out"]:
        (tmp_path / victim).write_bytes(whole)
        os.utime(tmp_path / "abc", (0, 0))
        result = hotlens(*command.split(), env=faults(SHRINK=victim, **amount), status=1)
        assert f"{victim} {HAS_CHANGED}" in result.stderr.splitlines()[-1], command
        assert result.stdout == "" and names_in(tmp_path) == before, command


def test_a_source_file_that_shrinks_is_named(hotlens, compile_program, faults):
    program = compile_program("int main(void) { return 0; }\n")
    environment = faults(SHRINK=str(program.path.with_suffix(".c")))
    result = hotlens("annotate", "-i", with_stacks(program, {"main": 1}), env=environment, status=1)
    assert f"prog.c {HAS_CHANGED}" in result.stderr and not result.stdout


@pytest.mark.parametrize("name", [f"jit-{PID}.dump", f"perf-{PID}.map"])
def test_a_file_of_a_jit_compiler_that_shrinks_is_named(hotlens, faults, tmp_path, name):
    recording = Recording()
    recording.mmap(PID, 0x10000, 0x1000, f"/tmp/jit-{PID}.dump")
    recording.mmap(PID, JIT_CODE, 0x1000, "//anon")
    dump = JitDump(recording, PID)
    dump.load("compiled", JIT_CODE)
    recording.sample(PID, JIT_CODE)
    (tmp_path / "tmp").mkdir()
    (tmp_path / "tmp" / name).write_bytes(dump.data if "dump" in name else b"7e0000000000 40 compiled\n")
    arguments = ("report", "-i", recording, "--symfs", tmp_path)
    assert "compiled" in hotlens(*arguments).stdout
    assert f"{name} {HAS_CHANGED}" in hotlens.error(*arguments, env=faults(SHRINK=f"tmp/{name}"))


def overwrite(path, abc, samples):
    busy_machine(abc, samples)[0].write(path)


@pytest.mark.parametrize("samples", [20, 2000], ids=["shorter", "longer"])
def test_the_terminal_ui_ends_when_its_recording_is_overwritten(screen, scene, abc, tmp_path, samples):
    shown = screen("report", size=(120, 24)).shows("alpha")
    overwrite(tmp_path / "perf.data", abc, samples)
    assert shown.press("Down").status == 1
    shown.shows(f"hotlens: perf.data {HAS_CHANGED}").wait(lambda: shown.is_restored)


def test_the_terminal_is_restored_after_a_crash(screen, scene):
    shown = screen("report", env={"ASAN_OPTIONS": "handle_segv=0"}).shows("alpha")
    os.kill(shown.pid, signal.SIGSEGV)
    assert shown.status == 128 + signal.SIGSEGV
    shown.wait(lambda: shown.is_restored)


def test_the_server_gives_no_answer_from_a_recording_with_other_bytes(hotlens, scene, tmp_path):
    path = tmp_path / "perf.data"
    os.utime(path, (2**31 - 1, 2**31 - 1))  # or both writes may fall within one tick of the clock
    server = Server(hotlens, ())
    assert server.request("api/report").status == 200
    path.write_bytes(path.read_bytes().replace(b"app\0", b"bpp\0"))
    with pytest.raises(ConnectionError):
        server.request("api/report")
    server.process.communicate(timeout=HANG_SECONDS)
    assert server.process.returncode == 1 and f"perf.data {HAS_CHANGED}" in server.stderr()


def test_a_recording_may_grow_or_be_replaced_while_it_is_open(web, scene, abc, tmp_path):
    server, path = web(), tmp_path / "perf.data"
    before = server.get("api/report")
    with path.open("ab") as file:
        file.write(b"more")
    assert server.get("api/report") == before
    path.rename(tmp_path / "perf.data.old")  # as perf record does
    overwrite(path, abc, 20)
    assert server.get("api/report") == before


def test_few_descriptors_give_the_whole_result_or_the_reason(hotlens, scene, tmp_path):
    hotlens("archive", "-o", "packed")
    (tmp_path / "deep/er").mkdir(parents=True)
    (tmp_path / "abc").rename(tmp_path / "deep/er/abc")
    top = with_top(hotlens, scene).replace("top", "top --search-path deep")
    for command in ("report --jobs 8 --search-path deep", "annotate -i packed", top):
        whole = hotlens(*command.split()).stdout
        assert "alpha" in whole
        for limit in range(4, 13):
            result = Tool("prlimit", tmp_path)(
                f"--nofile={limit}", hotlens.program, *command.split(), env=hotlens.environment, status=None
            )
            if result.returncode:
                assert "Too many open files" in result.stderr.splitlines()[-1], (command, limit)
            assert result.stdout == ("" if result.returncode else whole), (command, limit)
        assert result.returncode == 0, command


def test_a_server_that_could_take_no_connection_does_not_start(hotlens, scene):
    status, said = run(hotlens, "web --no-open", limit="--nofile=5")
    assert status == 1 and "Too many open files" in said


@pytest.mark.parametrize("name", ["/abc", "abc.c"])
def test_a_file_for_which_there_is_no_descriptor_does_not_count_as_missing(hotlens, scene, faults, name):
    result = hotlens("annotate", env=faults(REFUSE=name), status=1)
    assert f"{name}: Too many open files; raise `ulimit -n`" in result.stderr and not result.stdout
