"""Names from ELF files, and which files are trusted to give them."""

import os
import re
import shutil

import pytest

from support import Recording
from support.programs import output_of

PID = 100
SOURCE = """
#include <stdio.h>
static int hidden(int n) { return n + 1; }
int shown(int n) { return hidden(n); }
int main(int count, char **words) { return shown(puts(words[0]) + putchar(count)); }
"""
CALLER = "void first(void), second(void); void caller(void) { first(); second(); first(); }"


def needs(*programs):
    return pytest.mark.skipif(not all(map(shutil.which, programs)), reason=f"needs {' and '.join(programs)}")


def sampled(program, *addresses, **mapping):
    """One sample at the first of the ELF addresses, two at the second, and so on."""
    recording = Recording()
    recording.comm(PID, "prog")
    program.map_into(recording, PID, **mapping)
    for count, address in enumerate(addresses, 1):
        recording.sample(PID, program.bias + address, count=count)
    return recording


def in_hidden(program, **mapping):
    return sampled(program, program.symbols["hidden"].address, build_id=program.build_id, **mapping)


def is_unnamed(samples):
    return all(name.startswith("0x") for name in samples) and len(samples) > 0


def by_build_id(folder, program, suffix):
    digits = program.build_id.hex()
    path = folder / ".build-id" / digits[:2] / (digits[2:] + suffix)
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def assert_stubs_named_as_by_objdump(hotlens, program):
    stubs = re.findall(r"^(\w+) <(\w+@plt)>:", output_of("objdump", "-d", program.path), re.MULTILINE)
    assert len(stubs) >= 2
    recording = sampled(program, *(int(address, 16) + 4 for address, _ in stubs))
    assert hotlens.samples(recording, "symbol") == {name: count for count, (_, name) in enumerate(stubs, 1)}


@pytest.fixture(scope="module")
def program(compile_program):
    return compile_program(SOURCE)


@pytest.mark.parametrize(
    "flag",
    [
        "-pie",
        "-no-pie",
        "-static",
        "-Wl,--build-id=md5",
        pytest.param("-fuse-ld=gold", marks=needs("ld.gold")),
        pytest.param("-fuse-ld=lld", marks=needs("ld.lld")),
    ],
)
def test_first_and_last_bytes_are_named_in_any_layout(hotlens, compile_program, flag):
    program = compile_program(SOURCE, flag)
    hidden, shown = program.symbols["hidden"], program.symbols["shown"]
    recording = sampled(program, hidden.address + hidden.size - 1, shown.address, build_id=program.build_id)
    assert hotlens.samples(recording, "symbol") == {"hidden": 1, "shown": 2}


@needs("clang", "ld.lld")
@pytest.mark.parametrize("target", ["i386", "aarch64", "aarch64_be", "powerpc", "thumbv7"])
def test_either_class_and_byte_order_is_read(hotlens, compile_program, target):
    flags = (f"--target={target}-linux-gnu", "-fPIC", "-shared", "-nostdlib", "-fuse-ld=lld")
    program = compile_program(CALLER, *flags, compiler="clang")
    recording = sampled(program, program.symbols["caller"].address & ~1, build_id=program.build_id)
    assert hotlens.samples(recording, "symbol") == {"caller": 1}


@pytest.mark.parametrize(
    "flags",
    [
        ["-pie"],
        ["-no-pie", "-Wl,-z,now"],
        ["-fcf-protection", "-Wl,-z,ibtplt"],
        pytest.param(["-fuse-ld=lld"], marks=needs("ld.lld")),
    ],
)
def test_stubs_bear_the_name_of_their_target(hotlens, compile_program, flags):
    assert_stubs_named_as_by_objdump(hotlens, compile_program(SOURCE, *flags))


@needs("clang", "ld.lld")
def test_stubs_of_i386_are_named(hotlens, compile_program):
    flags = ("--target=i386-linux-gnu", "-fPIC", "-shared", "-nostdlib", "-fuse-ld=lld")
    assert_stubs_named_as_by_objdump(hotlens, compile_program(CALLER, *flags, compiler="clang"))


@needs("clang", "ld.lld")
@pytest.mark.parametrize("target", ["aarch64", "armv7", "riscv64"])
def test_stubs_of_other_machines_are_named(hotlens, compile_program, target):
    header_size = 32  # and 16 for a stub, as lld lays them out
    flags = (f"--target={target}-linux-gnu", "-fPIC", "-shared", "-nostdlib", "-fuse-ld=lld", "-mno-relax")
    program = compile_program(CALLER, *flags, compiler="clang")
    start = int(re.search(r" \.plt +PROGBITS +(\w+)", output_of("readelf", "-SW", program.path))[1], 16)
    recording = sampled(program, start, start + header_size + 15, start + header_size + 16)
    assert hotlens.samples(recording, "symbol") == {".plt": 1, "first@plt": 2, "second@plt": 3}


@pytest.mark.parametrize("flag", ["-pie", "-static"])
def test_an_ifunc_stub_bears_the_public_name(hotlens, compile_program, flag):
    source = """
    static void plain(void) {}
    static void *choose(void) { return plain; }
    void copy(void) __attribute__((ifunc("choose")));
    int main(void) { copy(); }
    """
    program = compile_program(source, flag)
    stub = int(program.calls("main")[0].text.split()[1], 16)
    assert hotlens.samples(sampled(program, stub), "symbol") == {"copy@plt": 1}


def test_labels_name_only_code_outside_sized_functions(hotlens, compile_program):
    source = """
    .text
    .globl main
    .type main, @function
    main: nop
    again: nop
    .size main, . - main
    bare: nop; nop; nop
    .section .note.GNU-stack, "", @progbits
    """
    program = compile_program(source, suffix=".s")
    recording = sampled(program, program.symbols["again"].address, program.symbols["bare"].address + 2)
    assert hotlens.samples(recording, "symbol") == {"main": 1, "bare": 2}


@pytest.mark.parametrize("strip", [["--strip-all"], ["--strip-all", "--keep-symbol=main"]])
def test_a_stripped_file_still_names_its_exports_and_nothing_else(hotlens, compile_program, tmp_path, strip):
    program = compile_program(SOURCE, "-rdynamic")
    output_of("objcopy", *strip, program.path, tmp_path / "stripped")
    addresses = [program.symbols[name].address for name in ("hidden", "shown")]
    samples = hotlens.samples(sampled(program, *addresses, path=tmp_path / "stripped"), "symbol")
    assert samples.pop("shown") == 2
    assert is_unnamed(samples)


def test_a_debug_file_is_found_by_build_id(hotlens, program, tmp_path):
    root = tmp_path / "root"
    output_of(
        "objcopy", "--only-keep-debug", program.path, by_build_id(root / "usr/lib/debug", program, ".debug")
    )
    output_of("objcopy", "--strip-all", program.path, root / "prog")
    assert hotlens.samples(in_hidden(program, path="/prog"), "symbol", "--symfs", root) == {"hidden": 1}


def test_nothing_outside_the_symfs_is_used(hotlens, program, tmp_path):
    shutil.copy(program.path, by_build_id(tmp_path / "home/.debug", program, "/elf"))
    (tmp_path / "empty").mkdir()
    assert is_unnamed(hotlens.samples(in_hidden(program), "symbol", "--symfs", tmp_path / "empty"))


def test_a_rebuilt_binary_is_refused_and_the_cached_one_used(hotlens, program, compile_program, tmp_path):
    rebuilt = compile_program(SOURCE.replace("hidden", "renamed"))
    recording = in_hidden(program, path=rebuilt.path)
    assert is_unnamed(hotlens.samples(recording, "symbol"))
    assert f"{rebuilt.path} has changed" in hotlens("report", "-i", recording).stderr

    shutil.copy(program.path, by_build_id(tmp_path / "home/.debug", program, "/elf"))
    assert hotlens.samples(recording, "symbol") == {"hidden": 1}
    assert hotlens("report", "-i", recording).stderr == ""


@pytest.mark.parametrize("kind", ["empty", "text", "cut", "fifo", "folder"])
def test_an_unusable_file_costs_its_names_and_one_warning(hotlens, program, tmp_path, kind):
    path = tmp_path / "prog"
    if kind == "fifo":
        os.mkfifo(path)
    elif kind == "folder":
        path.mkdir()
    else:
        path.write_bytes(
            {"empty": b"", "text": b"#!/bin/sh\n", "cut": program.path.read_bytes()[:5000]}[kind]
        )
    recording = in_hidden(program, path=path)
    assert is_unnamed(hotlens.samples(recording, "symbol"))
    (warning,) = hotlens("report", "-i", recording).stderr.splitlines()
    assert str(path) in warning


def test_the_vdso_comes_from_the_build_id_cache(hotlens, compile_program, tmp_path):
    # The kernel maps a vdso whole, as one segment.
    vdso = compile_program(CALLER, "-fPIC", "-shared", "-nostdlib", "-Wl,-z,noseparate-code")
    recording = sampled(vdso, vdso.symbols["caller"].address, path="[vdso]", build_id=vdso.build_id)
    assert is_unnamed(hotlens.samples(recording, "symbol"))
    shutil.copy(vdso.path, by_build_id(tmp_path / "home/.debug", vdso, "/vdso"))
    assert hotlens.samples(recording, "symbol") == {"caller": 1}
