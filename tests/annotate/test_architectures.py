"""Programs are cross-compiled, and recordings generated. Instruction boundaries come from objdump."""

import json
import re

import pytest

from support import KERNEL_START, Recording
from support.programs import output_of

PID = 100
SOURCE = """
int counter;
__attribute__((noinline)) void work(int n) { counter += n; }
int _start(int n) { if (n) work(n); work(2); return counter; }
"""
TARGETS = {
    "i386": ["--target=i386-linux-gnu"],
    "arm64": ["--target=aarch64-linux-gnu"],
    "arm": ["--target=armv6-linux-gnueabi"],
    "thumb": ["--target=armv6t2-linux-gnueabi", "-mthumb"],
    "ppc64le": ["--target=powerpc64le-linux-gnu"],
    "ppc64": ["--target=powerpc64-linux-gnu", "-mabi=elfv2"],
    "riscv": ["--target=riscv64-linux-gnu", "-mno-relax"],
}


def cross_compiled(compile_program, target, source=SOURCE, suffix=".c"):
    flags = ["-nostdlib", "-static", "-fno-pic", "-fuse-ld=lld", "-w", *TARGETS[target]]
    return compile_program(source, *flags, compiler="clang", suffix=suffix)


def sampled(program, *addresses, callers=None):
    recording = Recording()
    program.map_into(recording, PID)
    for address in addresses:
        recording.sample(PID, program.bias + address, callers=callers)
    return recording


def instructions(hotlens, recording, *options):
    result = json.loads(hotlens("annotate", "-i", recording, "--format", "json", *options).stdout)
    return [row for function in result["functions"] for row in function["instructions"]]


def start_of(hotlens, program, *options):
    return instructions(hotlens, sampled(program, program.at("_start") | 1), "_start", *options)


@pytest.mark.parametrize("target", list(TARGETS))
def test_a_callers_cost_lands_on_its_call(hotlens, compile_program, target):
    program = cross_compiled(compile_program, target)
    listing = output_of("llvm-objdump", "--disassemble-symbols=_start", program.path)
    returns = re.findall(r"\t(?:calll|bl|jalr)\s.*\n *(\w+):", listing)
    recording = sampled(program, program.at("work") + 4, callers=[int(returns[1], 16)])
    rows = instructions(hotlens, recording, "_start", "--objdump", "llvm-objdump")
    assert [row["inclusive"] for row in rows if row.get("kind") == "call"] == [[0], [1]]
    assert [row.get("kind") for row in rows].count("return") == 1
    addresses = {row["address"] for row in rows}
    assert {row["target"] in addresses for row in rows if row.get("conditional")} == {True}


@pytest.mark.parametrize("target", [name for name in TARGETS if name != "riscv"])
def test_callees_and_globals_are_named(hotlens, compile_program, target):
    rows = start_of(hotlens, cross_compiled(compile_program, target))
    calls = [row["text"].split()[-1] for row in rows if row.get("kind") == "call"]
    assert calls == ["<work+0x8>" if "ppc" in target else "work"] * 2  # the local entry point
    assert target == "thumb" or any("counter" in row["text"] for row in rows)


def test_powerpc_has_conditional_returns_and_function_descriptors(hotlens, compile_program):
    source = """
        .text
    .Lcode: beqlr; bdnzlr; bctrl; blr
        .section .opd, "aw"
        .globl _start; .type _start, @function; .size _start, 16
    _start: .quad .Lcode, 0, 0
    """
    program = cross_compiled(compile_program, "ppc64", source, ".s")
    code = re.search(r"\.text +PROGBITS +(\w+)", output_of("readelf", "-SW", program.path))[1]
    rows = instructions(hotlens, sampled(program, int(code, 16)), "_start")
    kinds = [(row["kind"], "conditional" in row) for row in rows]
    assert kinds == [("return", True), ("return", True), ("call", False), ("return", False)]


@pytest.mark.parametrize("options", [[], ["--objdump", "llvm-objdump; true"], ["--objdump", "false"]])
def test_another_architecture_asks_for_a_working_objdump(hotlens, compile_program, options):
    program = cross_compiled(compile_program, "riscv")
    recording = sampled(program, program.at("work"))
    assert "--objdump" in hotlens("annotate", "-i", recording, *options, status=None).stderr


def test_intel_syntax_puts_the_destination_first(hotlens, compile_program):
    rows = start_of(hotlens, cross_compiled(compile_program, "i386"), "-M", "intel")
    assert [row["text"] for row in rows[:2]] == ["push ebp", "mov ebp, esp"]


@pytest.mark.parametrize("compiler", ["gcc", "aarch64-linux-gnu-gcc"])
def test_a_slot_of_the_offset_table_is_named(hotlens, compile_program, compiler):
    source = "extern int far; int get(void) { return far; }"
    program = compile_program(source, "-shared", "-fPIC", compiler=compiler)
    rows = instructions(hotlens, sampled(program, program.symbols["get"].address))
    assert sum(row["text"].endswith("= &far") for row in rows) == 1


@pytest.mark.parametrize("prefix", ["", "aarch64-linux-gnu-"])
def test_instruction_boundaries_are_objdumps_over_all_of_libc(hotlens, compile_program, tmp_path, prefix):
    """The code is wrapped as one function, so that the parts without symbols count too."""
    libc, code = output_of(prefix + "gcc", "-print-file-name=libc.so.6").strip(), tmp_path / "text"
    output_of(prefix + "objcopy", "-O", "binary", "-j", ".text", libc, code)
    listing = output_of(prefix + "objdump", "-dz", "-j", ".text", "--no-show-raw-insn", libc)
    expected = [int(address, 16) for address in re.findall(r"^ +(\w+):\t", listing, re.MULTILINE)]
    source = f'.globl _start; .type _start, %function; _start: .incbin "{code}"; .size _start, . - _start\n'
    program = compile_program(source, "-nostdlib", "-static", compiler=prefix + "gcc", suffix=".s")
    rows = start_of(hotlens, program)
    shift = program.at("_start") - expected[0]
    assert [int(row["address"], 16) - shift for row in rows] == expected
    assert sum(row.get("kind") == "bytes" for row in rows) < len(rows) / 100


def test_a_word_that_is_no_arm64_instruction_is_shown_as_bytes(hotlens, compile_program):
    program = cross_compiled(compile_program, "arm64", 'void _start(void) { __asm__(".inst 0xffffffff"); }')
    assert [row["text"] for row in start_of(hotlens, program)] == [".byte 0xff,0xff,0xff,0xff", "ret"]


PROTECTIONS = {
    "return": ["retaa", "retab", "eretaa", "eretab"],
    "jump": ["braa x1, x2", "brab x30, sp", "braaz x16", "brabz xzr"],
    "call": ["blraa x8, x17", "blrab x0, sp", "blraaz x3", "blrabz x9"],
    None: [
        *(verb + key + rest for verb in ("paci", "auti") for key in "ab" for rest in ("sp", "z", "1716")),
        *("bti", "bti c", "bti j", "bti jc", "xpaclri"),
    ],
}


def assembled(compile_program, target, code):
    source = f".globl _start\n.type _start, %function\n_start:\n{code}\n.size _start, . - _start\n"
    return cross_compiled(compile_program, target, source, ".s")


def test_authenticated_branches_have_their_names_and_kinds(hotlens, compile_program):
    expected = [(text, kind) for kind, texts in PROTECTIONS.items() for text in texts]
    program = assembled(compile_program, "arm64", "\n".join([".arch armv8.5-a+pauth", *dict(expected)]))
    assert [(row["text"], row.get("kind")) for row in start_of(hotlens, program)] == expected


@pytest.mark.parametrize(("target", "size"), [("arm", 4), ("thumb", 2)])
def test_kernel_time_goes_to_arms_system_call(hotlens, compile_program, target, size):
    source = 'void _start(void) { __asm__("nop; svc #0; nop"); }'
    program = cross_compiled(compile_program, target, source)
    call = int(re.search(r"(\w+):.*\tsvc", output_of("llvm-objdump", "-d", program.path))[1], 16)
    recording = Recording(arch="armv7l")
    program.map_into(recording, PID)
    recording.kernel()
    recording.sample(PID, KERNEL_START + 0x100, callers=[call + size], count=7)
    rows = instructions(hotlens, recording, "_start")
    assert [(row.get("kind"), row["inclusive"]) for row in rows if row["inclusive"][0]] == [
        ("system call", [7])
    ]


def test_gnu_objdump_is_read_too(hotlens, compile_program):
    """The Intel MCU is not built in, and the host's objdump knows it."""
    program = assembled(compile_program, "i386", "nop; movl $1, 0x11223344(%eax,%ebx); ret")
    image = bytearray(program.path.read_bytes())
    image[18] = 6  # EM_IAMCU
    program.path.write_bytes(image)
    rows = start_of(hotlens, program, "--objdump", "objdump")
    assert [(int(row["address"], 16) - program.at("_start"), row["text"]) for row in rows] == [
        (0, "nop"),
        (1, "movl $0x1,0x11223344(%eax,%ebx,1)"),
        (12, "ret"),
    ]
