"""hotlens top: generated streams through a stand-in for perf, and real workloads through the real one."""

import os
import re
import signal
import subprocess
import time
from pathlib import Path

import pytest

from support import Event, Field, Recording
from support.running import HANG_SECONDS
from support.stand_in import stand_in_perf

FAST = ("-d", "0.1", "--half-life", "0.2")

# It spins in `first` until there is a file named "next", and then in `second`.
PHASES = """
#include <stdio.h>
#include <unistd.h>
#define SPIN for (volatile int i = 0; i < 999999;) i++
void first(void) { SPIN; }
void second(void) { SPIN; }
int main(void) {
    puts("\\033[2J\\033[Hnoise");
    fflush(stdout);
    while (access("stop", F_OK)) {
        if (access("next", F_OK))
            first();
        else
            second();
        usleep(4000);
    }
    puts("last words");
}
"""


@pytest.fixture(scope="module")
def phases(compile_program, record):
    """Asking for `record` skips these tests where recording is forbidden."""
    return compile_program(PHASES, name="phases").path


def wait_for(condition):
    deadline = time.monotonic() + HANG_SECONDS / 2
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def last_report(hotlens, stream, *options):
    """The samples by symbol, once the whole stream has been read. None has faded by then."""
    environment = stand_in_perf(hotlens.folder, stream=stream)
    text = hotlens("top", "-n", "--half-life", "1e9", *options, "-p", "1", env=environment).stdout
    rows = re.findall(r"% +(\d+) .* \[.\] (.*)", text[text.rindex("# Total Lost") :])
    return {symbol.strip(): int(samples) for samples, symbol in rows}


def test_the_whole_machine_is_asked_of_perf_without_buffering(hotlens):
    line = hotlens("top", "-a", "--dry-run", env=stand_in_perf(hotlens.folder)).stderr
    assert line.startswith("perf record --no-buffering -o - -e cpu-clock -F 199 ")
    assert line.endswith(" -a\n") and " -z" not in line


def test_options_after_the_command_are_its_own(hotlens):
    line = hotlens("top", "--dry-run", "-g", "/bin/sh", "-c", "x", env=stand_in_perf(hotlens.folder)).stderr
    assert line.endswith(" -g -- /bin/sh -c x\n")


def test_a_stream_is_reported_whole_when_it_ends(hotlens, abc):
    stream = Recording()
    abc.map_into(stream, 7)
    stream.sample(7, abc.at("alpha"), count=30000)
    stream.sample(7, abc.at("beta"), count=100)
    assert last_report(hotlens, stream) == {"alpha": 30000, "beta": 100}


def test_perf_that_fails_after_the_trial_is_explained(hotlens):
    environment = stand_in_perf(hotlens.folder, refusal="see perf_event_paranoid", refuses_trial=False)
    assert "recording is forbidden" in hotlens("top", "-a", env=environment, status=1).stderr


def test_a_command_without_samples_is_an_error(hotlens):
    stream = Recording()
    stream.comm(7, "brief")
    environment = stand_in_perf(hotlens.folder, stream=stream)
    assert "before any sample" in hotlens("top", "/bin/sh", env=environment, status=1).stderr


def test_counters_that_samples_read_are_refused(hotlens):
    environment = stand_in_perf(hotlens.folder, stream=Recording(Event(fields=Field.IP | Field.READ)))
    assert "use `hotlens record`" in hotlens("top", "/bin/sh", env=environment, status=1).stderr


def test_without_a_terminal_there_is_a_report_at_each_interval(hotlens, phases):
    result = hotlens("top", "-d", "0.2", "--iterations", "3", phases)
    assert len(re.findall("^# (Samples:|No recent samples)", result.stdout, re.MULTILINE)) == 3
    assert "noise" not in result.stdout


def test_old_samples_fade_and_the_commands_output_stays_off_the_screen(screen, hotlens, phases):
    view = screen("top", *FAST, phases).shows(
        "[live]", "Shared Object", "[.] first", without=["Command", "noise"]
    )
    view.press("t").shows("Not here: zoom into the row's thread")
    (hotlens.folder / "next").touch()
    view.shows("[.] second", without="[.] first")
    (hotlens.folder / "stop").touch()
    view.shows("[ended]", "[.] second").press("q").shows("last words")
    assert view.status == 0 and view.is_restored


def test_a_paused_view_stays_while_the_recording_goes_on(screen, hotlens, phases):
    view = screen("top", *FAST, phases).shows("[.] first", "Z pause")
    paused = view.press("Z").shows("[paused]").text
    (hotlens.folder / "next").touch()
    other = screen("top", *FAST, phases).shows("[.] second")  # so more than an interval has passed
    other.quit()
    assert view.text == paused
    view.press("Z").shows("[live]", "[.] second", without="[.] first")


def changes(view):
    before = view.text
    return view.wait(lambda: view.text != before, "new figures")


@pytest.mark.parametrize("flags", [(), ("-Wl,--build-id=none",)])
def test_annotation_follows_the_running_program(screen, compile_program, record, flags):
    program = compile_program(PHASES, *flags, name="phases")
    view = screen("top", "-d", "0.1", program.path).selects("[.] first").press("Z").shows("[paused]")
    view.press("a").shows("void first(void)").press("Z").shows("[live]")
    changes(changes(changes(view))).shows("[live]", "void first(void)")
    view.press("q").shows("[live] Samples:")


@pytest.mark.parametrize(("key", "title"), [("f", "Flame graph"), ("c", "callers and callees of main")])
def test_the_views_of_stacks_are_live(screen, hotlens, phases, key, title):
    view = screen("top", "-g", *FAST, phases).shows("[.] first", "[.] main")
    view.press("/").type("main").press("Enter").shows("[.] main", without="[.] first")
    view.press("End" if key == "f" else "C-f")
    if key == "c":
        view.type("[.] main").press("Enter").selects("[.] main")
    view.press(key).shows(title, "first")
    (hotlens.folder / "next").touch()
    view.shows(title, "second", without="first")


def test_a_jit_map_is_read_again_as_it_grows(screen, hotlens, record):
    source = r"""
    import ctypes, mmap, os, time
    memory = mmap.mmap(-1, 4096, mmap.MAP_PRIVATE, mmap.PROT_READ | mmap.PROT_WRITE | mmap.PROT_EXEC)
    start = ctypes.addressof(ctypes.c_char.from_buffer(memory))
    open("pid", "w").write(str(os.getpid()))
    for offset, name in ((0, "early"), (64, "late")):
        memory[offset : offset + 10] = bytes.fromhex("b900004000ffc975fcc3")
        print(f"{start + offset:x} a {name}", file=open(f"/tmp/perf-{os.getpid()}.map", "a"), flush=True)
        while name == "late" or not os.path.exists("next"):
            ctypes.CFUNCTYPE(None)(start + offset)()
            time.sleep(0.004)
    """
    if os.uname().machine != "x86_64":
        pytest.skip("the generated code is x86's")
    view = screen("top", *FAST, "python3", "-c", "if True:" + source).shows("[.] early")
    try:
        (hotlens.folder / "next").touch()
        view.shows("[.] late", without="[.] early")
    finally:
        Path(f"/tmp/perf-{(hotlens.folder / 'pid').read_text()}.map").unlink()


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rsplit(") ", 1)[1][0] != "Z"
    except OSError:
        return False


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGTERM, "q"])
def test_neither_perf_nor_a_stubborn_command_outlives_it(screen, hotlens, phases, ending):
    script = f"trap '' TERM; {phases} & echo $PPID $$ $! >pids; wait"
    view = screen("top", *FAST, "sh", "-c", script).shows("[.] first")
    pids = (hotlens.folder / "pids").read_text().split()
    assert [is_running(pid) for pid in pids] == [True] * 3
    if ending == "q":
        view.press("q")
    else:
        os.kill(view.pid, ending)
    assert view.status == (0 if ending == "q" else 128 + ending)
    wait_for(lambda: not any(map(is_running, pids)))


def test_a_process_that_was_only_watched_goes_on(screen, hotlens, phases):
    with subprocess.Popen([phases], cwd=hotlens.folder, stdout=subprocess.PIPE) as process:
        try:
            process.stdout.readline()
            screen("top", *FAST, "-p", process.pid).shows("[.] first").quit()
            assert process.poll() is None
        finally:
            process.kill()
