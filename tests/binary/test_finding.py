"""Where a program's files are found, and when they are refused."""

import http.server
import lzma
import os
import platform
import shutil
import socket
import subprocess
import threading
import time

import pytest

from support import Program, Recording
from support.forms import Feature
from support.programs import output_of

PID = 100
NO_ID = "-Wl,--build-id=none"
SOURCE = "static int %s(int n) { return n + 1; }\nint main(int n, char **w) { return %s(n); }\n"
SPINNER = "void %s(void) { for (volatile int i = 0; i < 30000000; i++); }\nint main(void) { %s(); }\n"
NAMED = {"wanted": 1}


@pytest.fixture
def build(compile_program):
    return lambda *flags, name="wanted", source=SOURCE: compile_program(source % (name, name), *flags)


def sampled(program, pid=PID, **mapping):
    recording = Recording()
    recording.features[Feature.HOSTNAME] = platform.node()
    program.map_into(recording, pid, **{"build_id": program.build_id, **mapping})
    recording.sample(pid, program.at("wanted"))
    return recording


def split(program, *, link=True):
    debug = program.path.with_suffix(".debug")
    output_of("objcopy", "--only-keep-debug", program.path, debug)
    output_of("objcopy", "--strip-all", *[f"--add-gnu-debuglink={debug}"] * link, program.path)
    return debug


def move(source, target):
    target.parent.mkdir(parents=True, exist_ok=True)
    return shutil.move(source, target)


def the_warning(hotlens, data, *options, **how):
    """There must be one, and no names."""
    assert all(name.startswith("0x") for name in hotlens.samples(data, "symbol", *options, **how))
    lines = hotlens("report", "-i", data, *options, **how).stderr.splitlines()
    (line,) = [line for line in lines if "hotlens info" not in line]
    return line


@pytest.mark.parametrize("flags", [[], [NO_ID]])
@pytest.mark.parametrize("place", ["bin", "bin/.debug", "usr/lib/debug/bin"])
def test_a_debuglink_is_followed(hotlens, build, tmp_path, place, flags):
    program = build(*flags)
    recording = sampled(program, path="/bin/prog")
    move(split(program), tmp_path / "root" / place / "prog.debug")
    move(program.path, tmp_path / "root/bin/prog")
    assert hotlens.samples(recording, "symbol", "--symfs", tmp_path / "root") == NAMED


@pytest.mark.parametrize("flags", [[], [NO_ID]])
@pytest.mark.parametrize("fault", ["other", "cut", "fifo"])
def test_a_bad_debug_file_gives_one_warning(hotlens, build, flags, fault):
    program = build(*flags)
    recording = sampled(program)
    debug = split(program)
    if fault == "other":
        shutil.copy(split(build(*flags, name="innocent")), debug)
    elif fault == "cut":
        os.truncate(debug, 2000)
    else:
        debug.unlink()
        os.mkfifo(debug)
    assert "prog.debug" in the_warning(hotlens, recording)


def test_a_debug_file_is_found_by_path(hotlens, build, tmp_path):
    program = build()
    recording = sampled(program, path="/bin/prog")
    move(split(program, link=False), tmp_path / "root/usr/lib/debug/bin/prog.debug")
    move(program.path, tmp_path / "root/bin/prog")
    assert hotlens.samples(recording, "symbol", "--symfs", tmp_path / "root") == NAMED


def test_minidebuginfo_adds_to_the_exports(hotlens, build):
    program = build("-rdynamic")
    recording = sampled(program)
    recording.sample(PID, program.at("main"))
    debug = split(program, link=False)
    output_of("objcopy", "--strip-all", "--keep-symbol=wanted", debug)
    debug.write_bytes(lzma.compress(debug.read_bytes()))
    output_of("objcopy", f"--add-section=.gnu_debugdata={debug}", program.path)
    assert hotlens.samples(recording, "symbol") == {"wanted": 1, "main": 1}


def test_a_prelinked_file_is_named_from_its_unmoved_debug_file(hotlens, build):
    same = ("-no-pie", "-Wl,--build-id=0x0123456789abcdef")
    program = build(*same, "-Wl,-Ttext-segment=0x30000000")
    recording = sampled(program)
    shutil.copy(split(build(*same)), split(program))
    assert hotlens.samples(recording, "symbol") == NAMED


def test_search_paths_find_files_by_build_id_whatever_their_names(hotlens, build, tmp_path):
    program = build()
    recording = sampled(program)
    move(split(program, link=False), tmp_path / "one/deep/down/a")
    move(program.path, tmp_path / "two/b")
    move(build(name="innocent").path, tmp_path / "one/prog")
    os.mkfifo(tmp_path / "one/fifo")
    (tmp_path / "one/loop").symlink_to(tmp_path)
    assert hotlens.samples(recording, "symbol", "--search-path", "one", "--search-path", "two") == NAMED


@pytest.mark.parametrize("option", ["--search-path", "--kallsyms", "--vmlinux"])
def test_a_missing_place_is_an_error(hotlens, option):
    assert option in hotlens.error("report", "-i", Recording(), option, "nowhere")


def test_a_short_build_id_is_compared_without_its_padding(hotlens, build):
    program = build("-Wl,--build-id=0x0102030405")
    assert hotlens.samples(sampled(program, build_id=b"\1\2\3\4\5abc"), "symbol") == NAMED
    assert "changed" in the_warning(hotlens, sampled(program, build_id=b"\1\2\3\4\6abc"))


@pytest.mark.parametrize(
    "how", ["rebuilt", "overwritten", "overwritten, keeping times", "swapped for an older one"]
)
def test_a_replaced_file_is_noticed_without_a_build_id(hotlens, build, record, tmp_path, how):
    other, program = build(NO_ID, name="innocent", source=SPINNER), build(NO_ID, source=SPINNER)
    data = record(program, "-e", "cpu-clock:u")
    assert "wanted" in hotlens.samples(data, "symbol")
    (tmp_path / "copies").mkdir()
    shutil.copy(program.path, tmp_path / "copies")
    if how == "rebuilt":
        program.path.unlink()
    copy = shutil.copy2 if "keeping" in how else shutil.copy
    (os.replace if "swapped" in how else copy)(other.path, program.path)
    assert not {"wanted", "innocent"} & set(hotlens.samples(data, "symbol"))
    assert "prog has changed" in hotlens("report", "-i", data).stderr
    assert "wanted" in hotlens.samples(data, "symbol", "--search-path", "copies")


def test_a_touched_file_is_used_only_on_the_users_word(hotlens, build, record):
    program = build(NO_ID, source=SPINNER)
    data = record(program, "-e", "cpu-clock:u")
    later = data.stat().st_mtime + 1
    time.sleep(0.02)
    os.utime(program.path, (later, later))
    assert "wanted" not in hotlens.samples(data, "symbol")
    assert "--symfs /" in hotlens("report", "-i", data).stderr
    assert "wanted" in hotlens.samples(data, "symbol", "--symfs", "/")


@pytest.mark.parametrize("has_id", [True, False])
@pytest.mark.parametrize("archived", [True, False])
def test_a_file_lends_no_names_to_one_that_had_its_path_earlier(hotlens, build, has_id, archived):
    program = build()
    status = program.path.stat()
    data = Recording()
    data.features[Feature.HOSTNAME] = platform.node()
    if has_id:
        data.build_id(program.path, program.build_id)
    for pid, inode, count in (PID, status.st_ino + 1, 1), (PID + 1, status.st_ino, 2):
        program.map_into(data, pid, file=(os.major(status.st_dev), os.minor(status.st_dev), inode, 0))
        data.sample(pid, program.at("wanted"), count=count)
    if archived:
        hotlens("archive", "-i", data, "-o", "packed")
        data = "packed"
    assert hotlens.samples(data, "symbol")["wanted"] == 2
    assert "replaced during the recording" in hotlens("report", "-i", data).stderr


@pytest.mark.parametrize("has_id", [True, False])
@pytest.mark.parametrize("runs", [[10], [10, 40, 60], [60]])
def test_a_file_lends_no_names_to_what_ran_before_it_was_written(hotlens, build, has_id, runs):
    """The recording lasts 100 seconds, and the file is overwritten in place after 50."""
    program, second = build(), 10**9
    status = program.path.stat()
    data = Recording()
    data.features[Feature.HOSTNAME] = platform.node()
    if has_id:
        data.build_id(program.path, program.build_id)
    file = (os.major(status.st_dev), os.minor(status.st_dev), status.st_ino, 0)
    for start in runs:
        program.map_into(data, PID + start, file=file, time=start * second)
        data.sample(PID + start, program.at("wanted"), time=start * second + 1, count=start)
    data.exit(PID, time=100 * second)
    os.utime(program.path, (time.time() - 50,) * 2)
    assert hotlens.samples(data, "symbol").get("wanted", 0) == sum(start for start in runs if start > 50)
    assert ("replaced during the recording" in hotlens("report", "-i", data).stderr) == (runs[0] < 50)


def test_inodes_of_another_machine_are_not_compared(hotlens, build):
    program = build(NO_ID)
    status = program.path.stat()
    recording = sampled(
        program, file=(os.major(status.st_dev), os.minor(status.st_dev), status.st_ino + 1, 7)
    )
    recording.features[Feature.HOSTNAME] = "elsewhere.example"
    assert hotlens.samples(recording, "symbol") == NAMED


@pytest.mark.parametrize("flags", [[], [NO_ID]])
def test_a_running_container_gives_its_files_and_its_jit_map(hotlens, build, tmp_path, flags):
    unshare = ["unshare", "--map-root-user", "--mount", "--pid", "--fork"]
    if subprocess.run([*unshare, "true"], check=False).returncode:
        pytest.skip("namespaces are not permitted here")
    program = build(*flags)
    script = """exec 3<"$0" && mount -t tmpfs none /tmp && cat <&3 >/tmp/inside &&
        echo '7000 10 jitted' >/tmp/perf-1.map && read -r pid _ </proc/self/stat &&
        echo $pid $(stat -c %i /tmp/inside) && read -r _"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([*unshare, "sh", "-c", script, program.path], **pipes) as container:
        pid, inode = map(int, container.stdout.readline().split())
        recording = sampled(program, pid, path="/tmp/inside", file=(0, 1, inode, 0))
        recording.mmap(pid, 0x7000, 0x1000, "//anon", offset=0x7000)
        recording.sample(pid, 0x7000)
        assert hotlens.samples(recording, "symbol") == {"wanted": 1, "jitted": 1}


@pytest.fixture
def server(tmp_path):
    """Serves the folder `served` on the loopback interface. Gives the environment that names it."""

    def handler(*arguments):
        return http.server.SimpleHTTPRequestHandler(*arguments, directory=tmp_path / "served")

    with http.server.HTTPServer(("127.0.0.1", 0), handler) as web:
        threading.Thread(target=web.serve_forever, args=[0.01]).start()
        yield {"DEBUGINFOD_URLS": f"http://127.0.0.1:{web.server_port}"}
        web.shutdown()


def test_a_server_gives_the_program_and_its_debug_file(hotlens, build, tmp_path, server):
    program = build()
    recording = sampled(program)
    folder = tmp_path / "served/buildid" / program.build_id.hex()
    move(split(program), folder / "debuginfo")
    move(program.path, folder / "executable")
    assert hotlens.samples(recording, "symbol") != NAMED
    assert hotlens.samples(recording, "symbol", env=server) == NAMED


def test_a_served_file_of_another_build_is_refused(hotlens, build, tmp_path, server):
    program = build()
    recording = sampled(program)
    split(program).unlink()
    move(split(build(name="innocent")), tmp_path / "served/buildid" / program.build_id.hex() / "debuginfo")
    assert "build id" in the_warning(hotlens, recording, env=server)


def test_a_silent_server_is_given_up(hotlens, build):
    program = build()
    recording = sampled(program)
    split(program).unlink()
    with socket.create_server(("127.0.0.1", 0)) as silent:
        env = {"DEBUGINFOD_URLS": f"http://127.0.0.1:{silent.getsockname()[1]}", "DEBUGINFOD_TIMEOUT": "1"}
        assert "did not answer in time" in hotlens("report", "-i", recording, env=env).stderr


def test_lines_of_a_jit_map_may_end_in_cr_alone(hotlens, tmp_path):
    (tmp_path / "maps").mkdir()
    (tmp_path / "maps/perf-99999999.map").write_bytes(b"7000 10 one\r7010 10 two\r")
    recording = Recording()
    recording.mmap(99999999, 0x7000, 0x1000, "//anon", offset=0x7000)
    recording.sample(99999999, 0x7000)
    recording.sample(99999999, 0x7010)
    assert hotlens.samples(recording, "symbol", "--search-path", "maps") == {"one": 1, "two": 1}


def test_a_path_may_have_spaces_and_accents(hotlens, build, tmp_path):
    program = Program(move(build().path, tmp_path / "mon thé/a b"))
    recording = sampled(program)
    split(program)
    assert hotlens.samples(recording, "dso,symbol") == {("a b", "wanted"): 1}
