"""Programs in Rust, Go and C++ give whole stacks with readable names, however the stacks were recorded."""

import os
import re
import struct
import subprocess

import pytest

from support import Event, Program, Recording
from support.programs import output_of
from support.scenes import PID
from support.stacks import share

RUST = """
mod shapes {
    pub trait Area { fn area(&self) -> u64; }
    pub struct Grid<T>(pub T);
    impl Area for Grid<u64> {
        #[inline(never)]
        fn area(&self) -> u64 {
            let (mut sum, mut i) = (0u64, 0);
            while i < self.0 {
                sum = sum.wrapping_mul(sum | 3) ^ i;
                i += 1;
            }
            sum
        }
    }
    #[inline(never)]
    pub fn total(shape: &dyn Area) -> u64 { shape.area() + 1 }
}
fn main() {
    println!("{}", shapes::total(&shapes::Grid(std::env::args().count() as u64 * 100_000_000)));
}
"""

CXX = """
namespace shapes {
struct Shape { virtual unsigned long area() const = 0; };
template <typename T> struct Grid : Shape {
    unsigned long area() const override {
        volatile T sum = 0;
        for (T i = 0; i < 100000000; i++) sum = sum + i;
        return sum;
    }
};
[[gnu::noipa]] unsigned long total(const Shape &shape) { return shape.area() + 1; }
}
int main() { return shapes::total(shapes::Grid<long>()) == 7; }
"""

GO = """
package main

type grid struct{ size int }

//go:noinline
func (g *grid) area() (sum int) {
	for i := 0; i < g.size; i++ {
		sum = sum*(sum|3) ^ i
	}
	return
}

//go:noinline
func total(g *grid) int { return g.area() + 1 }

func main() { println(total(&grid{100000000})) }
"""

call_graphs = pytest.mark.parametrize("graph", ["fp", "dwarf"])


@pytest.fixture(scope="session")
def build_go(tmp_path_factory):
    cache = tmp_path_factory.mktemp("go-cache")

    def build(*flags, **variables):
        folder = tmp_path_factory.mktemp("go")
        (folder / "prog.go").write_text(GO)
        environment = {**os.environ, "GOCACHE": str(cache), "GOPATH": str(cache), **variables}
        subprocess.run(["go", "build", *flags, "prog.go"], cwd=folder, env=environment, check=True)
        return folder / "prog"

    return build


@call_graphs
def test_rust_stacks_are_whole_and_have_no_hashes(hotlens, record, tmp_path, graph):
    (tmp_path / "prog.rs").write_text(RUST)
    pointers = ["-Cforce-frame-pointers=yes"] if graph == "fp" else []
    output_of("rustc", "-g", "-O", *pointers, "--out-dir", tmp_path, tmp_path / "prog.rs")
    folded = hotlens.folded(record([tmp_path / "prog"], "--call-graph", graph))
    # The standard library that calls main has no frame pointers.
    root = "^prog;_start;.*;main;.*std::rt::lang_start.*" if graph == "dwarf" else ""
    assert (
        share(
            folded,
            root + ";prog::main;prog::shapes::total;<prog::shapes::Grid<u64> as prog::shapes::Area>::area",
        )
        > 0.7
    )
    assert not [stack for stack in folded if re.search(r"_ZN|\$LT\$|::h[0-9a-f]{16}", stack)]


@call_graphs
def test_cxx_stacks_are_whole_and_demangled(hotlens, record, compile_program, graph):
    pointers = "-fno-omit-frame-pointer" if graph == "fp" else "-fomit-frame-pointer"
    program = compile_program(CXX, "-O1", "-fno-devirtualize", pointers, compiler="g++", suffix=".cc")
    folded = hotlens.folded(record(program, "--call-graph", graph))
    root = "^prog;_start;.*" if graph == "dwarf" else ""
    assert share(folded, root + ";main;shapes::total;shapes::Grid<long>::area") > 0.7


@call_graphs
@pytest.mark.parametrize("flags", [[], ["-ldflags=-s -w"]], ids=["whole", "stripped"])
def test_go_stacks_are_whole(hotlens, record, build_go, graph, flags):
    folded = hotlens.folded(record([build_go(*flags)], "--call-graph", graph))
    assert (
        share(
            folded, r"^prog;runtime\.goexit[^;]*;runtime\.main;main\.main;main\.total;main\.\(\*grid\)\.area"
        )
        > 0.7
    )


@pytest.mark.parametrize("flags", [[], ["-ldflags=-w"]], ids=["dwarf", "table"])
def test_a_go_stack_ends_where_the_runtime_switched_to_it(hotlens, build_go, flags):
    program, recording = Program(build_go(*flags, GOARCH="amd64")), Recording(Event(stack_size=512))
    program.bias = 0
    program.map_into(recording, PID)
    stale = struct.pack("Q", program.at("main.main", 1)) * 64
    for name in "runtime.systemstack.abi0", "runtime.mcall", "main.total":
        registers = {"ip": program.at(name), "sp": 0x7000}
        recording.sample(PID, registers["ip"], regs_user=registers, stack_user=stale)
    ends = {stack.split(";")[-1]: "main.main" in stack for stack in hotlens.folded(recording)}
    assert ends == {"runtime.systemstack.abi0": False, "runtime.mcall": False, "main.total": True}
    assert "Go's system stack" in hotlens("info", "-i", recording).stdout


@pytest.mark.parametrize(
    ("flags", "target"),
    [
        ([], "amd64"),
        (["-buildmode=pie"], "amd64"),
        (["-buildmode=pie", "-ldflags=-linkmode=external"], "amd64"),
        (["-buildmode=pie", "-ldflags=-linkmode=external -extldflags=-fuse-ld=lld"], "amd64"),
        ([], "mips"),
    ],
    ids=str,
)
def test_a_stripped_go_program_has_the_names_that_nm_knew(hotlens, build_go, tmp_path, flags, target):
    whole, stripped = Program(build_go(*flags, GOARCH=target)), tmp_path / "stripped"
    output_of("llvm-strip", whole.path, "-o", stripped)
    whole.bias = 0
    recording, names = Recording(), ["main.main", "main.total", "main.(*grid).area", "runtime.mallocgc"]
    whole.map_into(recording, PID, path=stripped)
    for name in names:
        recording.sample(PID, whole.at(name))
        recording.sample(PID, whole.at(name, whole.symbols[name].size - 1))
    assert hotlens.samples(recording, "symbol") == dict.fromkeys(names, 2)


# Each table has the functions "go.first" and "go.second", as the runtime of that version lays them out.
OTHER_TABLES = {
    "1.2": """
        table: .long 0xfffffffb; .byte 0, 0, 1, 8; .quad 2
        .quad first, 1f - table, second, 2f - table, end
        1: .quad first; .long 3f - table, 0
        2: .quad second; .long 4f - table, 0
        3: .asciz "go.first"; 4: .asciz "go.second"
    """,
    "1.16": """
        table: .long 0xfffffffa; .byte 0, 0, 1, 8; .quad 2, 0, 3f - table, 0, 0, 0, 0f - table
        0: .quad first, 1f - 0b, second, 2f - 0b, end
        1: .quad first; .long 0, 0
        2: .quad second; .long 4f - 3f, 0
        3: .asciz "go.first"; 4: .asciz "go.second"
    """,
    "1.26": """
        table: .long 0xfffffff1; .byte 0, 0, 1, 8; .quad 2, 0, 0, 3f - table, 0, 0, 0, 0f - table
        0: .long 0, 1f - 0b, 16, 2f - 0b, 32
        1: .long 0, 0
        2: .long 16, 4f - 3f
        3: .asciz "go.first"; 4: .asciz "go.second"
        .section .go.module, "aw"; .quad table; .fill 19, 8; .quad first, end, first, end
    """,
}


@pytest.mark.parametrize("version", OTHER_TABLES)
def test_the_function_tables_of_other_go_versions_are_read(hotlens, compile_program, tmp_path, version):
    code = ".globl _start; _start: .fill 16; first: .fill 16; second: .fill 16; end: .fill 16\n"
    code += '.section .gopclntab, "a"'
    whole = compile_program(code + OTHER_TABLES[version] + "\n", "-nostdlib", "-static", suffix=".s")
    output_of("strip", whole.path, "-o", tmp_path / "stripped")
    recording = Recording()
    whole.map_into(recording, PID, path=tmp_path / "stripped")
    for offset in (-1, 0, 15, 16, 31, 32):
        recording.sample(PID, whole.at("first", offset))
    named = {name: count for name, count in hotlens.samples(recording, "symbol").items() if "go." in name}
    assert named == {"go.first": 2, "go.second": 2}
