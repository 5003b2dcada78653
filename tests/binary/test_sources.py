"""Lines and inlined calls of every instruction of a program, against llvm-symbolizer."""

import os
import random
import re
import shutil
import struct
import subprocess
import zlib
from pathlib import Path

import pytest
import zstandard

from support.chains import llvm_chains, parse_chains
from support.programs import output_of
from support.running import Tool

HEADER = """
#define INLINE static inline __attribute__((always_inline))
extern volatile int sink;
void rare(int) __attribute__((cold));
INLINE int leaf(int x) {
    if (sink == 77)
        rare(x);
    return x * sink + 3;
}
INLINE int middle(int x) {
    for (int i = 0; i < sink; i++)
        x += leaf(i) ^ leaf(x);
    return x;
}
"""
MAIN = """#include "include/shared.h"
int other(int);
#ifdef WITH_UNUSED /* long enough to reach from address 0 over all the other code */
int unused(int x) { x = middle(x); __asm__(".skip 20000"); return middle(x); }
#endif
int main(int count, char **arguments) {
    return middle(count) + other(count);
}
"""
OTHER = """#include "../include/shared.h"
volatile int sink;
__attribute__((noinline)) void rare(int x) { sink = x; }
int other(int x) {
    return middle(x + 1) * leaf(x);
}
"""
CXX = """
#define INLINE inline __attribute__((always_inline))
volatile int sink;
namespace space {
struct Open { INLINE int get(int x) { return x * sink; } };
namespace { struct Hidden { INLINE int get(int x) { return Open().get(x) + sink; } }; }
}
int main(int count, char **) {
    auto apart = [](int x) __attribute__((noinline)) { return space::Hidden().get(x) + 1; };
    return apart(count);
}
"""


def run(folder, *command):
    subprocess.run([*map(str, command)], cwd=folder, check=True)


def build(folder, compiler, *flags):
    for name, text in {"include/shared.h": HEADER, "main.c": MAIN, "part/other.c": OTHER}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    command = [compiler, "-g", "-O2", *flags]
    run(folder, *command, "-c", "main.c", "part/other.c")
    run(folder, *command, "-Wl,--build-id", "main.o", "other.o", "-o", "prog")
    return folder / "prog"


def instructions(path):
    listing = output_of("objdump", "-d", "--no-show-raw-insn", path)
    found = re.findall(r"^ +(\w+):\t(?!.*nop|xchg|int3)", listing, re.MULTILINE)
    return [int(address, 16) for address in found]


@pytest.fixture
def ask(hotlens, tmp_path):
    """ask(path, addresses) gives the chains and the warning."""

    def chains(path, addresses, parse=parse_chains):
        listed = tmp_path / "addresses"
        listed.write_text("".join(f"{address:x}\n" for address in addresses))
        result = Tool(Path(hotlens.program).parent / "tests/print_chains", tmp_path)(path, 3, listed)
        return parse(result.stdout), result.stderr

    return chains


def reference(path):
    addresses = instructions(path)
    random.Random(1).shuffle(addresses)
    expected = llvm_chains(path, addresses)
    assert ["leaf", "middle", ""] in [[frame.function for frame in chain] for chain in expected]
    return addresses, expected


@pytest.mark.threads
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize(
    "flags",
    [
        *(f"-gdwarf-{version}" for version in (2, 3, 4, 5)),
        "-gdwarf-5 -gdwarf64",
        "-gz",
        "-O0",
        "-no-pie -fno-pie",
        "-ffunction-sections",
        "-m32 -nostdlib -Wl,-emain -Wno-unused-command-line-argument",
    ],
)
def test_every_instruction_has_the_chain_that_llvm_gives(ask, tmp_path, compiler, flags):
    path = build(tmp_path, compiler, *flags.split())
    addresses, expected = reference(path)
    assert ask(path, addresses) == (expected, "")


@pytest.mark.parametrize("command", ["gcc -flto", "clang -flto -fuse-ld=lld"])
def test_calls_inlined_across_units_are_named(ask, tmp_path, command):
    path = build(tmp_path, *command.split())
    addresses, expected = reference(path)
    assert any(frame.function == "other" for chain in expected for frame in chain)
    assert ask(path, addresses) == (expected, "")


@pytest.mark.parametrize("place", ["built", "moved", "packaged"])
@pytest.mark.parametrize("version", [4, 5])
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_split_dwarf_gives_the_chains_of_the_same_code_unsplit(ask, tmp_path, compiler, version, place):
    folder = tmp_path / "built"
    addresses, expected = reference(build(folder, compiler, f"-gdwarf-{version}"))
    path = build(folder, compiler, f"-gdwarf-{version}", "-gsplit-dwarf")
    if place == "moved":
        path = folder.rename(tmp_path / "moved") / "prog"
    if place == "packaged":
        if (compiler, version) == ("gcc", 5):
            pytest.skip("neither dwp nor llvm-dwp 14 can package gcc's DWARF 5")
        run(folder, "llvm-dwp", "main.dwo", "other.dwo", "-o", "prog.dwp")
        run(folder, "rm", "main.dwo", "other.dwo")
    assert ask(path, addresses) == (expected, "")


@pytest.mark.parametrize("fault", ["missing", "another", "fifo"])
def test_an_unusable_dwo_leaves_lines_and_one_warning(ask, tmp_path, fault):
    addresses, expected = reference(build(tmp_path, "clang"))
    path = build(tmp_path, "clang", "-gsplit-dwarf")
    (tmp_path / "other.dwo").unlink()
    if fault == "another":
        shutil.copy(tmp_path / "main.dwo", tmp_path / "other.dwo")
    if fault == "fifo":
        os.mkfifo(tmp_path / "other.dwo")
    chains, warning = ask(path, addresses)
    assert chains == [
        [chain[0]._replace(function="")] if chain and chain[-1].file.endswith("other.c") else chain
        for chain in expected
    ]
    assert re.fullmatch(r"other\.dwo is missing.*\n", warning)


@pytest.mark.parametrize("options", ["", "--dwarf-5"])
def test_entries_that_dwz_moved_to_a_shared_file_are_followed(ask, tmp_path, options):
    path = build(tmp_path, "gcc")
    addresses, expected = reference(path)
    shutil.copy(path, tmp_path / "twin")
    run(tmp_path, "dwz", *options.split(), "-m", "common.debug", "prog", "twin")
    assert ask(path, addresses) == (expected, "")

    (tmp_path / "common.debug").unlink()
    chains, warning = ask(path, addresses)
    assert [[frame.line for frame in chain] for chain in chains] == [
        [frame.line for frame in chain] for chain in expected
    ]
    assert "common.debug, which is missing" in warning


def sections(path):
    """By name: the index, offset and size of each debug section."""
    found = re.findall(r"\[ *(\d+)\] (\.debug_\w+) +\w+ +\w+ (\w+) (\w+)", output_of("readelf", "-SW", path))
    return {name: (int(index), int(offset, 16), int(size, 16)) for index, name, offset, size in found}


def recompress_with_zstd(path):
    image = bytearray(path.read_bytes())
    (headers,) = struct.unpack_from("<Q", image, 0x28)
    for index, offset, size in sections(path).values():
        (flags,) = struct.unpack_from("<Q", image, headers + 64 * index + 8)
        if flags & 0x800:
            content = zstandard.compress(zlib.decompress(image[offset + 24 : offset + size]))
            struct.pack_into("<QQ", image, headers + 64 * index + 24, len(image), 24 + len(content))
            image += struct.pack("<I", 2) + image[offset + 4 : offset + 24] + content
    path.write_bytes(image)


@pytest.mark.parametrize("kind", ["zlib", "zlib-gnu", "zstd"])
def test_compressed_sections_give_the_same_chains(ask, tmp_path, kind):
    path = build(tmp_path, "gcc")
    addresses, expected = reference(path)
    compress = f"--compress-debug-sections={kind.replace('zstd', 'zlib')}"
    run(tmp_path, "objcopy", compress, "prog")
    if kind == "zstd":
        recompress_with_zstd(path)
    assert ask(path, addresses) == (expected, "")


@pytest.mark.parametrize("linker", ["bfd", "gold", "lld"])
@pytest.mark.parametrize("version", [4, 5])
def test_a_discarded_function_lends_its_lines_to_no_other(ask, tmp_path, linker, version):
    def by_function(*flags):
        path = build(
            tmp_path,
            "gcc",
            f"-gdwarf-{version}",
            "-ffunction-sections",
            "-DWITH_UNUSED",
            f"-fuse-ld={linker}",
            *flags,
        )
        symbols = {
            name: (at, size)
            for at, size, _, name in re.findall(r"(\w+) (\w+) ([Tt]) (\w+)", output_of("nm", "-S", path))
        }
        spans = [[int(number, 16) for number in symbols[name]] for name in ("_start", "main", "other")]
        return path, [address for at, size in spans for address in range(at, at + size)]

    expected = llvm_chains(*by_function())
    assert ask(*by_function("-Wl,--gc-sections")) == (expected, "")


@pytest.mark.parametrize(
    ("compiler", "hidden"),
    [
        ("g++", "space::(anonymous namespace)::Hidden::get"),
        ("clang++", "_ZN5space12_GLOBAL__N_16Hidden3getEi"),
    ],
)
def test_cxx_functions_have_linkage_or_qualified_names(ask, compile_program, compiler, hidden):
    path = compile_program(CXX, "-O2", compiler=compiler, suffix=".cc").path
    chains, _ = ask(path, instructions(path))
    assert [("_ZN5space4Open3getEi", 5), (hidden, 6), ("", 9)] in [
        [(frame.function, frame.line) for frame in chain] for chain in chains
    ]


@pytest.mark.parametrize("section", [".debug_info", ".debug_abbrev", ".debug_line"])
@pytest.mark.parametrize("flags", ["-gz", "-gz=none"])
def test_a_damaged_section_gives_one_warning(ask, tmp_path, section, flags):
    path = build(tmp_path, "gcc", flags)
    image = bytearray(path.read_bytes())
    _, offset, size = sections(path)[section]
    image[offset + 30 : offset + size] = b"\xff" * (size - 30)
    path.write_bytes(image)
    _, warning = ask(path, instructions(path))
    assert re.fullmatch(r"the debug information in \S+/prog is damaged.*\n", warning)


def test_random_damage_still_gives_an_answer_for_each_address(ask, tmp_path):
    path = build(tmp_path, "gcc", "-ffunction-sections", "-Wl,--gc-sections")
    whole, addresses, places = path.read_bytes(), instructions(path), list(sections(path).values())
    chance = random.Random(1)
    for _ in range(40):
        image = bytearray(whole)
        for _, offset, size in chance.choices(places, k=4):
            image[offset + chance.randrange(min(size, 400))] = chance.randrange(128)
        path.write_bytes(image)
        assert len(ask(path, addresses, lambda text: text.split("\n"))[0]) > len(addresses)
