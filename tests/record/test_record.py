"""hotlens record: the command that it makes, with a stand-in for perf, and then with the real one."""

import os
import shlex
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from support import Event, Recording
from support.stand_in import stand_in_perf

QUICK = ("--no-bpf-event",)  # perf then ends a second sooner
WORK = """
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>
__attribute__((noipa)) void leaf(void) {
    while (clock() < CLOCKS_PER_SEC / 20) for (volatile int i = 0; i < 99999;) i++;
}
__attribute__((noipa)) void deep(void) { volatile char room[12000] = {0}; leaf(); room[0]++; }
__attribute__((noipa)) void nap(void) { usleep(1000); __asm__(""); }
int main(int count, char **words) {
    deep();
    nap();
    puts("worked");
    fflush(stdout);
    if (count > 1 && *words[1] == 'w') pause();
    if (count > 1 && *words[1] == 'k') abort();
    return count > 1 ? atoi(words[1]) : 0;
}
"""


@pytest.fixture(scope="module")
def work(compile_program, record):
    """Asking for `record` skips these tests where recording is forbidden."""
    return compile_program(WORK, "-O2", "-fomit-frame-pointer", name="work").path


def planned(hotlens, *options, **how):
    environment = stand_in_perf(hotlens.folder, **how)
    return hotlens("record", "--dry-run", *options, env=environment).stderr.strip()


def test_stacks_are_whole_without_frame_pointers_and_beyond_perfs_own_dump_size(hotlens, work):
    result = hotlens("record", *QUICK, "--", work)
    assert result.stdout == "worked\n"
    assert "samples in perf.data." in result.stderr.splitlines()[-1]
    stacks = [stack for stack in hotlens.folded("perf.data") if "leaf" in stack]
    assert stacks and all("main;deep;leaf" in stack for stack in stacks)


def test_the_verdict_is_that_of_info(hotlens, work):
    verdict = hotlens("record", *QUICK, "--call-graph", "dwarf,1024", work).stderr.split("perf.data. ")[-1]
    assert verdict.startswith("Take care:")
    assert verdict in hotlens("info").stdout


def test_an_earlier_recording_is_kept(hotlens, work):
    (hotlens.folder / "perf.data").write_text("earlier")
    hotlens("record", *QUICK, work)
    assert (hotlens.folder / "perf.data.old").read_text() == "earlier"


@pytest.mark.parametrize(("word", "status", "said"), [("3", 3, "status 3"), ("k", 134, "signal 6")])
def test_a_failing_command_gives_its_status_and_is_recorded(hotlens, work, word, status, said):
    assert said in hotlens("record", *QUICK, "-oout.data", work, word, status=status).stderr.splitlines()[-1]
    assert hotlens.samples("out.data", "symbol")["leaf"] > 0


def test_perfs_failure_is_not_taken_for_the_commands(hotlens, work):
    Recording().write(hotlens.folder / "perf.data")
    assert "perf did not finish perf.data" in hotlens("record", "-e", "nonesuch", work, status=1).stderr


@pytest.mark.parametrize(("send", "number"), [(os.killpg, signal.SIGINT), (os.kill, signal.SIGTERM)])
def test_a_signal_ends_the_recording_cleanly(hotlens, work, send, number):
    with subprocess.Popen(
        [hotlens.program, "record", *QUICK, work, "wait"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        cwd=hotlens.folder,
        env=hotlens.environment,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # noqa: PLW1509
    ) as process:
        assert process.stdout.readline() == "worked\n"
        send(process.pid, number)
        assert "samples in perf.data" in process.communicate()[1]
    assert process.returncode == 0


@pytest.mark.skipif(not os.access("/sys/kernel/tracing/events/sched", os.R_OK), reason="no tracepoints")
def test_waits_have_the_stack_that_slept(hotlens, work):
    hotlens("record", *QUICK, "--waits", work)
    rows = hotlens.tables("perf.data", "--children", "--no-group", "-s", "symbol")["off-cpu:blocked"]
    assert "nap" in [row.symbol for row in rows]


def test_without_counters_the_event_is_cpu_clock(hotlens):
    line = planned(hotlens, "-p", "1")
    assert line.startswith("perf record -o perf.data --call-graph ")
    assert " -e cpu-clock -F 999 --buildid-mmap -z " in line
    assert line.endswith(" -p 1")


def test_with_counters_perf_chooses_the_event(hotlens):
    assert " -e " not in planned(hotlens, "/bin/sh", trial=Recording("cycles"))


def test_a_forbidden_kernel_is_left_out(hotlens):
    trial = Recording(Event(exclude_kernel=True))
    assert " --all-user --user-callchains " in planned(hotlens, "/bin/sh", trial=trial)


def test_the_whole_machine_gets_a_lower_rate(hotlens):
    assert " -F 199 " in planned(hotlens, "-a")


@pytest.mark.parametrize(("lacked", "kept"), [("-z", "--buildid-mmap"), ("--buildid-mmap", "-z")])
def test_an_option_that_perf_lacks_is_left_out(hotlens, lacked, kept):
    words = planned(hotlens, "/bin/sh", lacks=(lacked,)).split()
    assert lacked not in words and kept in words


@pytest.mark.parametrize(
    ("options", "displaced"),
    [
        ("-g", "--call-graph"),
        ("--call-gr=lbr", "--call-graph"),
        ("-gc 1000", "-F"),
        ("--freq 50", "-F"),
        ("-e sched:sched_wakeup", "-F"),
        ("-ecycles:u", "cpu-clock"),
        ("-z9", "-z"),
        ("--no-buildid-mmap", "--buildid-mmap"),
        ("--output=x", "perf.data"),
    ],
)
def test_perfs_own_options_are_passed_on_and_win(hotlens, options, displaced):
    line = planned(hotlens, *options.split(), "/bin/sh", "-g")
    assert line.endswith(f" {options} -- /bin/sh -g")
    assert displaced not in line.split()


def test_the_printed_command_can_be_pasted(hotlens):
    words = ["a b", "it's", "", "$HOME;*", "line\nbreak's\x1b[2J", "café"]
    line = planned(hotlens, "/bin/sh", *words)
    assert line.isprintable()
    echo = "printf '%s\\0' " + line.split("/bin/sh ")[1]
    assert subprocess.check_output(["bash", "-c", echo], text=True).split("\0")[:-1] == words


@pytest.mark.parametrize("command", ["record", "top"])
@pytest.mark.parametrize(
    ("refusal", "advice"),
    [
        (
            "Consider adjusting /proc/sys/kernel/perf_event_paranoid",
            "lower the sysctl kernel.perf_event_paranoid",
        ),
        ("No permission to enable sched:sched_switch event.", "-1 for tracepoints"),
        ("WARNING: perf not found for kernel 6.8", "linux-tools-"),
        ("something\nelse\n\n Usage: perf record", "perf could not record: something else"),
    ],
)
def test_a_refusal_names_the_way_out(hotlens, command, refusal, advice):
    line = hotlens.error(command, "/bin/sh", env=stand_in_perf(hotlens.folder, refusal=refusal))
    assert advice in line and "Usage" not in line


@pytest.mark.parametrize("command", ["record", "top"])
@pytest.mark.parametrize(
    ("arguments", "status", "advice"),
    [
        ("/bin/sh", 1, "install linux-perf on Debian"),
        ("", 2, "say what to record"),
        ("nonesuch", 1, "there is no such program"),
        ("-p 99999999", 1, "no process or thread has the id"),
    ],
)
def test_what_is_missing_is_named(hotlens, command, arguments, status, advice):
    assert advice in hotlens.error(command, *shlex.split(arguments), status=status, env={"PATH": "/nowhere"})


@pytest.mark.parametrize(("options", "status", "advice"), [("-F 9", 2, "freq="), ("", 1, "run as root")])
def test_waits_are_refused_where_they_would_be_missed(hotlens, options, status, advice):
    environment = stand_in_perf(hotlens.folder, trial=Recording(Event(exclude_kernel=True)))
    assert advice in hotlens.error(
        "record", "--waits", *options.split(), "/bin/sh", status=status, env=environment
    )


@pytest.fixture
def rebuilt(hotlens, work):
    """Records a copy of the program, overwrites that in place, and gives the names in the recording."""

    def names(*options, **how):
        program = Path(shutil.copy(work, hotlens.folder / "a, b"))
        hotlens("record", *QUICK, *options, program, **how)
        shutil.copy("/bin/true", program)
        return hotlens.samples("perf.data", "symbol")

    return names


def test_names_outlast_a_rebuild_in_a_cache_that_perf_can_use(hotlens, rebuilt, perf):
    assert rebuilt()["leaf"] > 0
    assert "/libc.so" in perf("buildid-cache", "--list").stdout
    perf("buildid-cache", "--purge-all")
    assert "leaf" not in hotlens.samples("perf.data", "symbol")


@pytest.mark.parametrize(
    ("options", "config"),
    [("-N", ""), ("", "[record]\nbuild-id = no-cache\n"), ("", "[buildid]\ndir = /dev/null\n")],
)
def test_no_copies_are_kept_where_perf_was_told_to_keep_none(hotlens, rebuilt, options, config):
    (hotlens.folder / "home/.perfconfig").write_text(config)
    assert "leaf" not in rebuilt(*options.split())


def test_a_recording_named_by_its_time_keeps_names_through_a_rebuild(hotlens, work):
    earlier = hotlens.folder / "perf.data.9999010100000000"
    earlier.write_text("an earlier one")
    copy = Path(shutil.copy(work, hotlens.folder / "work"))
    said = hotlens("record", *QUICK, "--timestamp-filename", copy).stderr
    (written,) = set(hotlens.folder.glob("perf.data.*")) - {earlier}
    copy.unlink()
    assert f"samples in {written.name}." in said
    assert hotlens.samples(written, "symbol")["leaf"] > 0


def test_a_cache_that_cannot_be_written_does_not_fail_the_recording(hotlens, work):
    (hotlens.folder / "home/.debug").write_text("a file")
    said = hotlens("record", *QUICK, work).stderr
    assert "a rebuild will lose" in said and "samples in perf.data." in said


@pytest.mark.parametrize(
    ("options", "is_added"),
    [((), True), (("-b",), True), (("-k", "tai"), False), (("-e", "intel_pt//", "-e", "cycles"), False)],
)
def test_the_clock_gives_dates_unless_another_is_chosen_or_needed(hotlens, options, is_added):
    assert ("--clockid=CLOCK_MONOTONIC" in planned(hotlens, *options, "-p", "1")) == is_added
