"""An input at or just past each limit of docs/limits.md. hotlens runs under a cap of 1 GiB, apart from
builds with a sanitizer, which needs more than that for itself."""

import gzip
import lzma
import resource
import struct
import subprocess
import tarfile
import zlib

import pytest
import zstandard

from support import Event, Recording
from support.forms import ATTRIBUTE, COMPRESSED
from support.recording import COMM
from support.running import Tool
from support.scenes import LIBRARY, PID, one_process, recording_of, with_stacks
from support.tracing import Trace, Tracepoint

pytestmark = pytest.mark.optimised

KIB, MIB, GIB = 1 << 10, 1 << 20, 1 << 30
ALWAYS_UNPACKED = 64 * MIB


@pytest.fixture
def is_sanitized(hotlens):
    with open(hotlens.program, "rb") as file:
        content = file.read()
    return b"__asan_init" in content or b"__tsan_init" in content


def under_cap(tool, cap):
    wrapper = tool.folder / f"capped-{cap}"
    wrapper.write_text(f'#!/bin/sh\nexec prlimit --as={cap} --core=0 "{tool.program}" "$@"\n')
    wrapper.chmod(0o755)
    return Tool(wrapper, tool.folder)


@pytest.fixture
def capped(hotlens, is_sanitized):
    return hotlens if is_sanitized else under_cap(hotlens, GIB)


@pytest.fixture
def needs_cap(is_sanitized):
    if is_sanitized or resource.getrlimit(resource.RLIMIT_AS)[1] != resource.RLIM_INFINITY:
        pytest.skip("cannot run under a cap on the address space")


def one_sample(*events):
    recording = one_process(*events)
    recording.sample(PID, LIBRARY)
    return recording


def only_warning(tool, recording, *options):
    (warning,) = tool("report", "-i", recording, *options).stderr.splitlines()
    return warning


def with_stream(recording, packed):
    for at in range(0, len(packed), 60000):
        recording.add(COMPRESSED, packed[at : at + 60000])
    return recording


def test_one_event_too_many_is_refused(capped, tmp_path):
    attribute = struct.pack("<IHHII56x", ATTRIBUTE, 0, 72, 1, 64)
    path = one_sample().write(tmp_path / "perf.data", "pipe")
    path.write_bytes(path.read_bytes() + attribute * 65535)
    assert capped.folded(path).popitem()[1] == 1
    path.write_bytes(path.read_bytes() + attribute)
    assert "more than 65536 events" in capped.error("report", "-i", path)


@pytest.mark.parametrize("form", ["file", "pipe"])
def test_an_event_name_may_have_4096_bytes(capped, tmp_path, form):
    longest, longer = (one_sample("e" * size).write(tmp_path / str(size), form) for size in (4096, 4097))
    assert "e" * 4096 in capped("report", "-i", longest).stdout
    assert "longer than 4096 bytes" in capped.error("report", "-i", longer)


def test_the_deepest_stack_that_a_record_can_hold_is_whole(capped, abc):
    stack = ";".join(["alpha", "beta"] * 4090)
    recording = capped.path_of(with_stacks(abc, {stack: 1}))
    assert capped.folded(recording) == {f"app;{stack}": 1}
    for words in (["report"], ["script"], ["export", "--format", "svg"], ["export", "--format", "firefox"]):
        assert "beta" in capped(*words, "-i", recording).stdout


def test_a_recording_that_unpacks_too_far_is_refused(capped):
    filler = struct.pack("<IHH", 63, 0, 32 * KIB).ljust(32 * KIB, b"\0")
    packed = zstandard.compress(filler * (ALWAYS_UNPACKED // len(filler) + 1))
    assert len(packed) * 10000 < ALWAYS_UNPACKED
    assert "more than 10000 times its size" in capped.error("report", "-i", with_stream(one_sample(), packed))
    at_limit = zstandard.compress(filler * (ALWAYS_UNPACKED // len(filler)))
    assert capped.samples(with_stream(one_sample(), at_limit), "comm") == {"app": 1}


def test_a_zstd_window_may_have_128_mib(capped):
    def frame(descriptor):  # RFC 8878: the window has 2^(10 + descriptor / 8) bytes, and eighths more
        return with_stream(one_sample(), b"\x28\xb5\x2f\xfd\0" + bytes([descriptor]) + b"\1\0\0")

    assert capped.samples(frame(17 * 8), "comm") == {"app": 1}
    assert "window of more than 128 MiB" in capped.error("report", "-i", frame(17 * 8 + 1))


PACKERS = {
    "gz": gzip.compress,
    "xz": lambda data: lzma.compress(data, preset=0),
    "zst": zstandard.compress,
}


@pytest.mark.parametrize("suffix", PACKERS)
def test_a_binary_that_unpacks_too_far_costs_its_names(capped, abc, tmp_path, suffix):
    path, recording = tmp_path / f"abc.{suffix}", Recording()
    path.write_bytes(PACKERS[suffix](abc.path.read_bytes().ljust(ALWAYS_UNPACKED + 1, b"\0")))
    abc.map_into(recording, PID, path=path)
    recording.sample(PID, abc.at("beta"))
    assert f"{path} unpacks to more than 256 times its size" in only_warning(capped, recording)


def with_compressed_strings(program, path, kind, claimed, packed):
    """A recording of a copy of `program` whose .debug_str says that it unpacks to `claimed` bytes."""
    elf = bytearray(program.path.read_bytes())
    (table,), (count, names) = struct.unpack_from("<Q", elf, 40), struct.unpack_from("<HH", elf, 60)
    (strings,) = struct.unpack_from("<Q", elf, table + 64 * names + 24)
    (header,) = (
        at
        for at in range(table, table + 64 * count, 64)
        if elf.startswith(b".debug_str\0", strings + struct.unpack_from("<I", elf, at)[0])
    )
    content, is_compressed = struct.pack("<IIQQ", kind, 0, claimed, 1) + packed, 0x800
    struct.pack_into("<QQQQ", elf, header + 8, is_compressed, 0, len(elf), len(content))
    path.write_bytes(elf + content)
    recording = Recording()
    program.map_into(recording, PID, path=path)
    recording.sample(PID, program.at("beta"))
    return recording


@pytest.mark.parametrize(("kind", "compress"), [(1, zlib.compress), (2, zstandard.compress)])
def test_the_size_that_a_section_claims_is_not_believed(capped, abc, tmp_path, kind, compress):
    def warnings(claimed, packed):
        recording = with_compressed_strings(abc, tmp_path / "abc", kind, claimed, packed)
        result = capped("report", "-i", recording, "-s", "symbol,srcline")
        assert "beta" in result.stdout
        return result.stderr

    assert warnings(MIB, compress(bytes(MIB))) == ""
    assert "more than 256 times its size" in warnings(ALWAYS_UNPACKED + 1, compress(b"\0"))
    assert "is damaged" in warnings(GIB, compress(b"\0") + bytes(4 * MIB))


def test_scopes_nested_too_deeply_cost_the_inlined_frames(capped, compile_program):
    blocks = "".join(f"{{ volatile int v{level} = 0; " for level in range(2000))
    program = compile_program(f"int main(void) {{ int v = 0; {blocks}{'}' * 2000} return v; }}")
    recording = recording_of(program)
    recording.sample(PID, program.at("main", program.symbols["main"].size - 12))
    assert "more than 2000 deep" in only_warning(capped, recording, "-s", "srcline")


def jitted(tool, name):
    """Options for a recording of one sample in a function that a JIT map calls `name`."""
    (tool.folder / "tmp").mkdir(exist_ok=True)
    (tool.folder / f"tmp/perf-{PID}.map").write_text(f"{LIBRARY:x} 100 {name}\n")
    recording = Recording()
    recording.comm(PID, "app")
    recording.mmap(PID, LIBRARY, 0x1000, "//anon")
    recording.sample(PID, LIBRARY)
    return recording, "--symfs", tool.folder


def shown(tool, name):
    (stack,) = tool.folded(*jitted(tool, name))
    return stack.removeprefix("app;")


def test_a_name_is_cut_after_256_kib(capped):
    name = "n" * 256 * KIB
    assert shown(capped, name) == name
    assert shown(capped, name + "n") == name + "..."


def test_a_line_of_a_jit_map_may_have_1_mib(capped):
    name = "n" * (MIB - len(f"{LIBRARY:x} 100 "))
    assert shown(capped, name).startswith("nnn")
    assert "a line of more than 1 MiB" in only_warning(capped, *jitted(capped, name + "n"))


def doubling_template(levels):
    """f<p<int, int>, p<p<int, int>, p<int, int> >, ...>, each argument a pair of the one before."""
    earlier = "123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"[:levels]
    return "_Z1fI1pIiiE" + "".join(f"S0_IS{digit}_S{digit}_E" for digit in earlier) + "Evv"


def doubling_d_type(levels):
    """f(int[int], int[int][int[int]], ...), each parameter a map from the one before to itself."""
    return "_D1fFHiiHQeQg" + "HQgQi" * (levels - 1) + "Zv"


@pytest.mark.parametrize(("doubling", "option"), [(doubling_template, "-p"), (doubling_d_type, "-sdlang")])
def test_a_name_that_would_spell_out_to_gigabytes_stays_mangled(capped, doubling, option):
    small = doubling(2)
    spelt = subprocess.run(
        ["c++filt", option, small], capture_output=True, text=True, check=True
    ).stdout.strip()
    assert spelt.count("int") == 2 + 4 + 8
    assert shown(capped, small) == spelt
    assert shown(capped, doubling(35)) == doubling(35)


@pytest.mark.parametrize(
    "name",
    [
        "_Z1fI" + "1pI" * 300 + "i" + "E" * 301 + "vv",
        "_D1fF" + "P" * 200000 + "iZv",
        "_RIC1f" + "R" * 200000 + "uE",
    ],
    ids=["C++", "D", "Rust"],
)
def test_a_deeply_nested_name_stays_mangled(capped, name):
    assert shown(capped, name) == name


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ('"v=%x", ' + "(" * 256 + "REC->v" + ")" * 256, "ff"),
        ('"v=%x", ' + "(" * 257 + "REC->v" + ")" * 257, "255"),
        ('"v=%x", REC->v' + "+0" * 16382, "255"),
        ('"v=%65537x", REC->v', "255"),
    ],
    ids=["deepest", "deeper", "long", "wide"],
)
def test_a_print_format_past_a_limit_gives_raw_values(capped, text, value):
    tracepoint = Tracepoint("demo:limit", "u32 v", text)
    trace = Trace(tracepoint)
    trace.hit(tracepoint, v=255)
    (row,) = capped.report(trace.recording, "-s", "v")
    assert str(row["v"]) == value


def member(name, size=0, kind=tarfile.REGTYPE):
    info = tarfile.TarInfo("hotlens-archive/" + name)
    info.size, info.type = size, kind
    return info.tobuf()


@pytest.mark.parametrize(
    ("entry", "count", "message"),
    [
        (member("recording/data", ALWAYS_UNPACKED), 1, "more than 10000 times its size"),
        (member("d/" * 256 + "file"), 1, "more than 256 deep"),
        (member("files", kind=tarfile.DIRTYPE), 100000, "more than 100000 entries"),
    ],
    ids=["size", "depth", "entries"],
)
def test_an_archive_past_a_limit_is_refused_and_leaves_nothing(capped, tmp_path, entry, count, message):
    archive, scratch = tmp_path / "archive", tmp_path / "scratch"
    scratch.mkdir()
    version = member("version", 2) + b"1\n".ljust(512, b"\0")
    archive.write_bytes(zstandard.compress(version + entry * count + bytes(1024)))
    assert message in capped.error("report", "-i", archive, env={"TMPDIR": str(scratch)})
    assert not list(scratch.iterdir())


@pytest.mark.parametrize(
    ("filler", "size", "message"),
    [("#{}", 256 * KIB - 1, "larger than 256 KiB"), ("[{}]", 1024, "longer than 1024 bytes")],
)
def test_settings_past_a_limit_are_refused(capped, tmp_path, filler, size, message):
    path = tmp_path / "config"
    words, env = ("report", "-i", capped.path_of(one_sample())), {"PERF_CONFIG": str(path)}
    path.write_text(filler.format("x" * size))
    assert "app" in capped(*words, env=env).stdout
    path.write_text(filler.format("x" * (size + 1)))
    assert message in capped.error(*words, env=env, status=2)


@pytest.mark.usefixtures("needs_cap")
def test_a_recording_larger_than_the_cap_is_refused(capped):
    path = capped.path_of(one_sample())
    with path.open("ab") as file:
        file.truncate(GIB)
    assert "does not fit under the memory limit of 1024 MiB" in capped.error("report", "-i", path)


@pytest.mark.usefixtures("needs_cap")
def test_running_out_of_memory_is_one_line_and_keeps_the_old_output(hotlens, tmp_path):
    names = struct.pack("<IHHii8s", COMM, 0, 24, PID, PID, b"name") * (60 * MIB // 24)
    recording = with_stream(one_sample(Event(sample_id_all=False)), zstandard.compress(names))
    (tmp_path / "out").write_text("old")
    message = under_cap(hotlens, 128 * MIB).error(
        "export", "--format", "folded", "-i", recording, "-o", "out"
    )
    assert message.startswith("hotlens: out of memory under the limit of 128 MiB")
    assert [file.read_text() for file in tmp_path.glob("out*")] == ["old"]


@pytest.mark.usefixtures("needs_cap")
@pytest.mark.parametrize("jobs", [16, 256])
def test_many_threads_fit_under_the_cap(capped, abc, tmp_path, jobs):
    path = with_stacks(abc, {"main;alpha": 1000}).write(tmp_path / "perf.data", "pipe")
    path.write_bytes((whole := path.read_bytes()) + whole[-1000 * 72 :] * 999)
    with path.open("ab") as file:
        file.truncate(700 * MIB)
    assert capped.folded(path, "--jobs", jobs) == {"app;main;alpha": 1000000}
