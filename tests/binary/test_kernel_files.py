"""The kernel's names and code from --kallsyms, a vmlinux, a kcore and a module's own file."""

import gzip
import lzma
import os
import shutil
import struct

import pytest
import zstandard

from support import Recording
from support.encoding import Mode
from support.programs import output_of
from support.recording import KERNEL_START

PID = 100
SLIDE = 0x1A000000
MODULE_START = 0xFFFFFFFFC0100000
LISTING = "ffffffff81000000 T _text\nffffffff81000200 T schedule\nffffffff81000203 T _etext\n"
KERNEL = """
const char banner[] = "Linux version 6.1.0-example (builder)";
void _text(void) {}
int schedule(int n) { return n ^ %#x; }
"""
MODULE = """
__attribute__((section(".init.text"))) int start(void) { return 1; }
__attribute__((section(".text.rare"), aligned(256))) int rare(void) { return 2; }
int usual(void) { return 3; }
"""
CLOCK = """#include <time.h>
int main(void) { struct timespec t; for (int i = 0; i < 3000000; i++) clock_gettime(CLOCK_MONOTONIC, &t); }
"""


def kernel_sampled(offset, *, slide=SLIDE, build_id=None, size=0x1000000):
    recording = Recording()
    recording.kernel(KERNEL_START + slide, size)
    if build_id:
        recording.build_id("[kernel.kallsyms]", build_id, Mode.KERNEL)
    recording.sample(PID, KERNEL_START + slide + offset)
    return recording


def vmlinux_of(compile_program, mark=0x1234):
    flags = ("-nostdlib", "-static", "-fno-pie", "-mcmodel=kernel", f"-Wl,-e,_text,-Ttext={KERNEL_START:#x}")
    vmlinux = compile_program(KERNEL % mark, *flags, name="vmlinux")
    return vmlinux, vmlinux.symbols["schedule"].address - KERNEL_START


@pytest.mark.parametrize(("size", "is_named"), [(0x203, True), (0x303, False)])
def test_a_given_listing_is_moved_unless_it_is_of_another_kernel(hotlens, tmp_path, size, is_named):
    (tmp_path / "listing").write_text(LISTING)
    recording = kernel_sampled(0x200, size=size)
    assert ("schedule" in hotlens.samples(recording, "symbol", "--kallsyms", "listing")) == is_named
    assert (
        "another kernel" in hotlens("report", "-i", recording, "--kallsyms", "listing").stderr
    ) != is_named


@pytest.mark.parametrize("has_id", [True, False])
def test_a_vmlinux_gives_names_and_code_wherever_it_was_loaded(hotlens, compile_program, has_id):
    vmlinux, offset = vmlinux_of(compile_program)
    recording = kernel_sampled(offset, build_id=vmlinux.build_id if has_id else None)
    assert hotlens.samples(recording, "symbol", "-k", vmlinux.path) == {"schedule": 1}
    assert "0x1234" in hotlens("annotate", "-i", recording, "-k", vmlinux.path, "schedule").stdout


def test_a_vmlinux_of_another_build_is_refused(hotlens, compile_program):
    vmlinux, offset = vmlinux_of(compile_program)
    recording = kernel_sampled(offset, build_id=vmlinux_of(compile_program, 5)[0].build_id)
    result = hotlens("report", "-i", recording, "-k", vmlinux.path)
    assert "schedule" not in result.stdout and "build id" in result.stderr


def test_a_vmlinux_is_found_in_its_usual_place(hotlens, compile_program, tmp_path):
    vmlinux, offset = vmlinux_of(compile_program)
    (tmp_path / "root/usr/lib/debug/boot").mkdir(parents=True)
    shutil.copy(vmlinux.path, tmp_path / "root/usr/lib/debug/boot/vmlinux-6.1.0-example")
    recording = kernel_sampled(offset, build_id=vmlinux.build_id)
    assert hotlens.samples(recording, "symbol", "--symfs", "root") == {"schedule": 1}
    assert "schedule" not in hotlens.samples(recording, "symbol", "--symfs", "root", "--ignore-vmlinux")


def write_kcore(folder):
    """`schedule` is cpuid and ret."""
    folder.mkdir(parents=True)
    (folder / "kallsyms").write_text(LISTING)
    header = struct.pack("<16sHHIQQQIHHHHHH", b"\x7fELF\2\1\1", 4, 62, 1, 0, 64, 0, 0, 64, 56, 1, 0, 0, 0)
    segment = struct.pack("<IIQQQQQQ", 1, 7, 120, KERNEL_START + 0x200, 0, 3, 3, 1)
    (folder / "kcore").write_bytes(header + segment + b"\x0f\xa2\xc3")


def test_a_kcore_recording_has_the_kernels_names_and_code(hotlens, tmp_path):
    write_kcore(tmp_path / "recorded/kcore_dir")
    kernel_sampled(0x200, slide=0).write(tmp_path / "recorded/data")
    assert "cpuid" in hotlens("annotate", "-i", "recorded", "schedule").stdout


def test_proc_kcore_is_used_only_for_its_own_boot(hotlens, tmp_path):
    write_kcore(tmp_path / "root/proc")
    options = ("annotate", "--symfs", "root", "schedule", "-i")
    assert "cpuid" in hotlens(*options, kernel_sampled(0x200, slide=0)).stdout
    assert "--kcore" in hotlens(*options, kernel_sampled(0x200), status=None).stderr


@pytest.mark.parametrize(
    ("suffix", "pack"),
    [("", bytes), (".xz", lzma.compress), (".gz", gzip.compress), (".zst", zstandard.compress)],
)
def test_a_module_is_named_from_its_own_file(hotlens, compile_program, tmp_path, suffix, pack):
    module = compile_program(MODULE, "-r", name="mod.ko")
    path = tmp_path / f"mod.ko{suffix}"
    path.write_bytes(pack(module.path.read_bytes()))
    recording = Recording()
    recording.kernel()
    recording.module(MODULE_START, 0x1000, path)
    recording.build_id(path, module.build_id, Mode.KERNEL)
    recording.sample(PID, MODULE_START + 1)
    recording.sample(PID, MODULE_START + 257, count=2)
    assert hotlens.samples(recording, "symbol") == {"usual": 1, "rare": 2}


@pytest.mark.parametrize("compiler", ["gcc", "clang", "aarch64-linux-gnu-gcc"])
@pytest.mark.parametrize("flags", [["-g"], ["-gdwarf-4", "-gz"]])
@pytest.mark.parametrize("is_split", [False, True])
def test_a_module_has_source_lines(hotlens, tmp_path, compiler, flags, is_split):
    (tmp_path / "mod.c").write_text(MODULE)
    path, build_id = tmp_path / "mod.ko", b"12345678"
    link = ("-r", "-nostdlib", f"-Wl,--build-id=0x{build_id.hex()}")
    output_of(compiler, *flags, *link, tmp_path / "mod.c", "-o", path)
    if is_split:
        objcopy = compiler.replace("gcc", "objcopy").replace("clang", "objcopy")
        output_of(objcopy, "--only-keep-debug", path, f"{path}.debug")
        output_of(objcopy, "--strip-debug", f"--add-gnu-debuglink={path}.debug", path)
    recording = Recording()
    recording.kernel()
    recording.module(MODULE_START, 0x1000, path)
    recording.build_id(path, build_id, Mode.KERNEL)
    recording.sample(PID, MODULE_START + 4)
    recording.sample(PID, MODULE_START + 260, count=2)
    report = hotlens("report", "-i", recording, "-q", "--sort", "srcline").stdout
    assert report.split() == ["66.67%", "mod.c:3", "33.33%", "mod.c:4"]


def test_a_headerless_recording_is_named_only_in_its_own_boot(hotlens, compile_program, record):
    data = record(compile_program(CLOCK), "-F", "10000")
    whole = hotlens.samples(data, "dso,symbol")
    if not any(dso == "[kernel.kallsyms]" and not name.startswith("0x") for dso, name in whole):
        pytest.skip("the kernel's addresses are hidden")
    start, size = struct.unpack_from("QQ", data.read_bytes(), 40)
    os.truncate(data, start + size)
    assert hotlens.samples(data, "dso,symbol") == whole
    os.utime(data, (1000, 1000))
    names = [name for dso, name in hotlens.samples(data, "dso,symbol") if dso.startswith("[")]
    assert all(name.startswith("0x") for name in names)
    assert "--kallsyms" in hotlens("info", "-i", data).stdout


def test_a_vmlinux_gives_the_types_of_parameters_and_globals_wherever_it_was_loaded(hotlens, compile_program):
    source = """struct page { long flags, count; }; struct zone { long start, free; } zones[8];
void _text(void) {}
void put(struct page *p) { p->count = 0; }
void drain(void) { zones[2].free = 0; }
"""
    flags = ("-nostdlib", "-static", "-fno-pie", "-mcmodel=kernel", f"-Wl,-e,_text,-Ttext={KERNEL_START:#x}")
    vmlinux = compile_program(source, *flags, "-O2", "-fcf-protection=none", name="vmlinux")
    for name, place in (("put", "struct page +0x8 (count)"), ("drain", "struct zone +0x8 (free)")):
        recording = kernel_sampled(vmlinux.symbols[name].address - KERNEL_START, build_id=vmlinux.build_id)
        rows = hotlens.report(recording, "-s", "typeoff", "-k", vmlinux.path)
        assert [row["Data Type Offset"] for row in rows] == [place]
