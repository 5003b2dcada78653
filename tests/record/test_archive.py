"""Packing a recording, and opening it where its binaries are gone."""

import io
import os
import random
import shutil
import signal
import subprocess
import tarfile
import time

import pytest
import zstandard

from support import FORMS, KERNEL_START, Event, Mode, Program, Recording
from support.jitdump import JitDump
from support.scenes import LIBRARY, PID, busy_machine, one_process, with_stacks

ROOT = "hotlens-archive/"
SPIN = """
#include <time.h>
static inline __attribute__((always_inline)) void tick(void) { struct timespec t; clock_gettime(1, &t); }
__attribute__((noinline)) void spin(void) { for (int i = 0; i < 4000000; i++) tick(); }
int main(void) { spin(); }
"""


@pytest.fixture
def scratch(hotlens, tmp_path):
    """The TMPDIR of hotlens, which every test must leave empty."""
    folder = tmp_path / "scratch"
    folder.mkdir()
    hotlens.environment["TMPDIR"] = str(folder)
    yield folder
    assert not list(folder.iterdir())


pytestmark = pytest.mark.usefixtures("scratch")


@pytest.fixture
def program(abc, tmp_path):
    (tmp_path / "my café").mkdir()
    return Program(shutil.copy(abc.path, tmp_path / "my café" / ("long name " * 12 + "abc")))


def contents(path):
    plain = zstandard.ZstdDecompressor().stream_reader(path.read_bytes()).read()
    with tarfile.open(fileobj=io.BytesIO(plain)) as tar:
        return {member.name: tar.extractfile(member).read() for member in tar}


def write_archive(path, files, *odd_members, version=b"1\n"):
    """Writes the documented format without hotlens."""
    plain = io.BytesIO()
    with tarfile.open(fileobj=plain, mode="w") as tar:
        for name, data in {ROOT + "version": version, **files}.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            tar.addfile(member, io.BytesIO(data))
        for member in odd_members:
            tar.addfile(member)
    path.write_bytes(zstandard.compress(plain.getvalue()))
    return path


def pack(hotlens, data, *options, **how):
    hotlens("archive", "-i", data, "-o", "packed", *options, **how)
    return hotlens.folder / "packed"


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_recording_keeps_its_names_without_the_binary(hotlens, program, tmp_path, form):
    recording, folded = busy_machine(program, 100)
    archive = pack(hotlens, recording.write(tmp_path / "data", **FORMS[form]))
    program.path.unlink()
    assert hotlens.folded(archive) == folded


def test_a_piped_recording_is_packed_under_the_usual_name(hotlens, program, tmp_path):
    data = with_stacks(program, {"main;alpha": 2}).write(tmp_path / "data", "pipe").read_bytes()
    hotlens("archive", stdin=data)
    assert contents(tmp_path / "perf.data.tar.zst")[ROOT + "recording/data"] == data


@pytest.mark.parametrize("command", [["report"], ["annotate", "spin"], ["export", "--format", "folded"]])
def test_a_real_recording_reads_the_same_without_its_binary_and_debug_file(
    hotlens, compile_program, record, command
):
    program = compile_program(SPIN, "-O2")
    split = "objcopy --only-keep-debug prog p.debug && strip prog && objcopy --add-gnu-debuglink=p.debug prog"
    subprocess.run(split, shell=True, check=True, cwd=program.path.parent)
    data = record(program, "-F", "499", "--call-graph", "dwarf")
    before = hotlens(*command, "-i", data).stdout
    result = hotlens("archive", "-i", data, "-o", "packed")
    assert "program's memory" in result.stderr
    assert str(program.path) in result.stdout and "p.debug" in result.stdout and "[vdso]" in result.stdout
    program.path.unlink()
    program.path.with_name("p.debug").unlink()
    assert "spin" in before
    assert hotlens(*command, "-i", "packed").stdout == before


def test_kernel_symbols_and_jit_maps_go_along(hotlens, tmp_path):
    root, recording = tmp_path / "root", Recording()
    kallsyms = f"{KERNEL_START:x} T _text\n{KERNEL_START + 64:x} T idle\n"
    listings = {
        f".debug/.build-id/ab/{'ab' * 19}/kallsyms": kallsyms,
        f"tmp/perf-{PID}.map": f"{LIBRARY:x} 100 jitted\n",
    }
    for name, text in listings.items():
        (root / name).parent.mkdir(parents=True)
        (root / name).write_text(text)
    recording.kernel()
    recording.build_id("[kernel.kallsyms]", b"\xab" * 20, Mode.KERNEL)
    recording.mmap(PID, LIBRARY, 0x1000, "//anon")
    recording.sample(PID, LIBRARY, count=2)
    recording.sample(PID, KERNEL_START + 70)
    archive = pack(hotlens, recording, "--symfs", root)
    shutil.rmtree(root)
    assert hotlens.samples(archive, "symbol") == {"jitted": 2, "idle": 1}


def test_a_jitdump_goes_along(hotlens, tmp_path):
    recording, path = Recording(Event(clock=time.CLOCK_MONOTONIC)), tmp_path / f"jit-{PID}.dump"
    recording.mmap(PID, 0x10000, 0x1000, path)
    recording.mmap(PID, LIBRARY, 0x1000, "//anon")
    dump = JitDump(recording, PID)
    dump.load("compiled", LIBRARY)
    recording.sample(PID, LIBRARY)
    path.write_bytes(dump.data)
    archive = pack(hotlens, recording)
    path.unlink()
    assert hotlens.samples(archive, "symbol") == {"compiled": 1}


@pytest.mark.parametrize(
    ("flags", "step", "companion"),
    [
        ([], "true", None),
        (["-gsplit-dwarf"], "true", ".dwo"),
        (["-gsplit-dwarf", "-fdebug-prefix-map=/=./"], "true", ".dwo"),
        (["-gsplit-dwarf", "-gdwarf-4"], "dwp -e prog && rm *.dwo", ".dwp"),
        ([], "cp prog twin && dwz -m common.dwz prog twin", ".dwz"),
    ],
)
def test_the_files_that_dwarf_refers_to_go_along(hotlens, compile_program, flags, step, companion):
    program = compile_program(SPIN, *flags)
    subprocess.run(step, shell=True, check=True, cwd=program.path.parent)
    call = program.returns("spin")[0]
    recording = with_stacks(program, {})
    recording.sample(PID, call - 1)
    listing = hotlens("archive", "-i", recording, "-o", "packed").stdout
    assert not companion or f"{companion}\n" in listing
    before = hotlens.folded(recording)
    shutil.rmtree(program.path.parent)
    assert hotlens.folded("packed") == before
    hotlens("archive", "-i", "packed", "-o", "again")
    assert contents(hotlens.folder / "again") == contents(hotlens.folder / "packed")


def test_changed_unsampled_and_foreign_files_stay_out(hotlens, abc, program, tmp_path):
    (tmp_path / "notes").write_text("private")
    recording = one_process()
    abc.map_into(recording, PID)
    recording.mmap(PID, 0x10000, 0x1000, program.path, build_id=b"another build")
    recording.mmap(PID, 0x20000, 0x1000, tmp_path / "notes")
    recording.sample(PID, 0x10000)
    recording.sample(PID, 0x20000)
    assert list(contents(pack(hotlens, recording))) == [ROOT + "version", ROOT + "recording/data"]


def test_the_archive_is_private_and_the_same_for_any_number_of_threads(hotlens, program):
    data = hotlens.path_of(busy_machine(program, 100)[0])
    assert pack(hotlens, data, "--jobs", 1).read_bytes() == pack(hotlens, data, "--jobs", 4).read_bytes()
    assert pack(hotlens, data).stat().st_mode & 0o777 == 0o600


def test_no_input_is_overwritten(hotlens, program, tmp_path):
    data = hotlens.path_of(with_stacks(program, {"main": 1}))
    (tmp_path / "link").symlink_to(data)
    archive = pack(hotlens, data)
    for source, target in ((data, data), (data, tmp_path / "link"), (data, program.path), (archive, archive)):
        before = target.read_bytes()
        assert "another name" in hotlens("archive", "-i", source, "-o", target, status=1).stderr
        assert target.read_bytes() == before


def test_an_archive_of_version_1_opens(hotlens, abc, tmp_path):
    recording = Recording()
    recording.comm(PID, "app")
    abc.map_into(recording, PID, path="/opt/abc")
    recording.sample(PID, abc.at("beta"))
    files = {
        ROOT + "recording/data": recording.write(tmp_path / "data", unfinished=True).read_bytes(),
        ROOT + "files/opt/abc": abc.path.read_bytes(),
    }
    archive = write_archive(tmp_path / "old.tar.zst", files)
    assert hotlens.folded(archive) == {"app;beta": 1}
    assert "old.tar.zst/data is unfinished" in hotlens("report", "-i", archive).stderr
    assert "newer" in hotlens.error("info", "-i", write_archive(tmp_path / "new", files, version=b"2\n"))


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("{outside}", tarfile.REGTYPE),
        ("../../outside", tarfile.REGTYPE),
        (ROOT + "../../../outside", tarfile.REGTYPE),
        *((ROOT + "files/odd", kind) for kind in (tarfile.SYMTYPE, tarfile.LNKTYPE, tarfile.FIFOTYPE)),
    ],
)
def test_an_entry_that_could_lead_outside_is_refused(hotlens, tmp_path, name, kind):
    member = tarfile.TarInfo(name.format(outside=tmp_path / "outside"))
    member.type = kind
    member.linkname = str(tmp_path / "outside") if member.issym() or member.islnk() else ""
    assert "refused" in hotlens.error("report", "-i", write_archive(tmp_path / "odd", {}, member))
    assert not (tmp_path / "outside").exists()


def test_a_cut_or_damaged_archive_gets_one_line(hotlens, program, tmp_path):
    program.path.write_bytes(program.path.read_bytes() + random.Random(1).randbytes(400_000))
    whole = pack(hotlens, with_stacks(program, {"main": 1})).read_bytes()
    flipped = whole[:200_000] + bytes([whole[200_000] ^ 1]) + whole[200_001:]
    for data in (whole[:300], whole[:200_000], whole[:-2], flipped):
        (tmp_path / "bad").write_bytes(data)
        assert "damaged or cut short" in hotlens.error("report", "-i", "bad"), len(data)


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL, signal.SIGPIPE])
def test_the_scratch_folder_is_private_and_goes_however_hotlens_ends(hotlens, scratch, ending):
    recording = one_process()
    for offset in range(8000):
        recording.sample(PID, LIBRARY + offset)
    command = [hotlens.program, "report", "-i", pack(hotlens, recording)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(
        command,
        env=hotlens.environment,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # noqa: PLW1509
        **pipes,
    ) as process:
        process.stdout.read(1)  # the rest does not fit in the pipe, so it now waits
        assert [folder.stat().st_mode & 0o777 for folder in scratch.iterdir()] == [0o700]
        if ending == signal.SIGPIPE:
            process.stdout.close()
        else:
            os.killpg(process.pid, ending)
        process.stderr.read()
    assert process.returncode == -ending


def test_a_warning_on_the_screen_names_the_archive_and_not_its_scratch_folder(hotlens, screen, abc, tmp_path):
    path = with_stacks(abc, {"main;alpha": 50}).write(tmp_path / "cut.data", **FORMS["pipe"])
    path.write_bytes(path.read_bytes()[:-20])
    hotlens("archive", "-i", path, "-o", tmp_path / "packed.tar.zst")
    screen("report", "-i", "packed.tar.zst", cwd=tmp_path).shows("W warnings: packed.tar.zst")
