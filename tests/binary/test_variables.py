"""Types and the places of variables. Layouts and registers are those that the x86-64 ABI prescribes."""

import json
import random
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from support.programs import Program, output_of
from support.running import Tool

RDI, RSI, RBP, CFA = 5, 4, 6, 0xFFFF
VALUE, MEMORY = 0, 1

SHARED = """
typedef struct { short x, y; } point;
struct hidden;
struct twice;
struct order {
    char flag;
    double price;
    unsigned low : 3, middle : 11;
    const struct order *volatile next;
    union { struct hidden *hidden; double number; };
    union { char *text; int *numbers; } either;
    point grid[2][3];
    int (*compare)(point *, ...);
    struct twice *twice;
    int tail[];
};
struct pair { struct order *first; point *second; };
extern volatile int sink;
"""
MAIN = """#include "shared.h"
char *getenv(const char *);
struct order one;
volatile int sink;
__thread int before = 1;
__thread point own = {1, 2};
static inline __attribute__((always_inline)) void put(point *inner) { sink = inner->x; sink = inner->y; }
__attribute__((noinline)) struct order *work(struct order *order, point *at) {
    static volatile point kept;
    kept.x++;
    put(at);
    return order + sink;
}
__attribute__((noinline)) int halves(struct pair both) { return both.first->flag + both.second->y; }
int main(int count, char **names) {
    struct pair both = {work((void *)names, (void *)getenv(*names)), (void *)names[count]};
    return halves(both) + own.x++ + before++ + one.flag++;
}
"""
OTHER = """#include "shared.h"
struct hidden { int a; float b; } hidden;
struct twice { int a; } first_twice;
struct order two;
"""
THIRD = "struct twice { float b[2]; } second_twice; struct order { int other; } three;"
CXX = """
namespace shop {
struct Base { int id; static int count; };
struct Other { char *name; };
template <class T> class Box : public Base, public Other {
  public:
    T value;
    Base &owner = *this;
    __attribute__((noinline, used)) int get() { return id + value; }
};
struct Far { virtual ~Far(); int inside; };
struct Virtual : virtual Base { int own; };
}
shop::Box<float> box;
shop::Far *far;
shop::Virtual shared;
int main() { return box.get(); }
"""
FAR = """
namespace shop { struct Far { virtual ~Far(); int inside; }; Far::~Far() {} }
struct Far { char c; } unrelated;
"""
RUST = """
#[repr(C)] pub struct Node { pub key: u32, pub bytes: [u8; 4], pub next: Option<&'static Node> }
#[repr(C, u8)] pub enum Shape { Dot(u64), Link(&'static Node) }
#[no_mangle] pub static NODE: Node = Node { key: 1, bytes: [0; 4], next: None };
#[no_mangle] pub static SHAPE: Shape = Shape::Dot(1);
#[no_mangle] #[inline(never)] pub extern "C" fn key_of(node: &Node) -> u32 { node.key }
fn opaque<T: Copy>(value: T) -> T { unsafe { std::ptr::read_volatile(&value) } }
fn main() { opaque((key_of(opaque(&NODE)), &SHAPE)); }
"""


def build(folder, command, sources):
    for name, text in sources.items():
        (folder / name).write_text(text)
    units = [name for name in sources if not name.endswith(".h")]
    compiler, *flags = command.split()
    steps = [["-c", *units], [*(name.split(".")[0] + ".o" for name in units), "-o", "prog"]]
    for step in steps:
        subprocess.run([compiler, "-g", "-O2", "-w", *flags, *step], cwd=folder, check=True)
    return Program(folder / "prog")


def build_c(folder, command="gcc"):
    return build(folder, command, {"shared.h": SHARED, "main.c": MAIN, "other.c": OTHER, "third.c": THIRD})


@pytest.fixture
def ask(hotlens, tmp_path):
    """ask(program, "gNAME", ...) puts the address of a symbol in place of its name."""

    def answers(program, *questions, path=None):
        lines = [
            f"{each[0]}{program.symbols[each[1:]].address:x}" if each[0] in "fgt" else each
            for each in questions
        ]
        (tmp_path / "questions").write_text("\n".join(lines))
        tool = Tool(Path(hotlens.program).parent / "tests/print_variables", tmp_path)
        result = tool(path or program.path, 3, tmp_path / "questions")
        return [json.loads(line) for line in result.stdout.splitlines()]

    return answers


def layout(kind):
    return [(each["name"], each["type"]["name"], each["offset"], each["size"]) for each in kind["members"]]


def member(kind, name):
    return next(each for each in kind["members"] if each["name"] == name)


def places_at(function, address):
    return {
        (place["name"], place["type"], place["kind"], place["base"], place["offset"], *place["piece"])
        for place in function["places"]
        if place["start"] <= address < place["end"]
    }


def check_order(order):
    assert (order["name"], order["size"]) == ("struct order", 88)
    assert layout(order) == [
        ("flag", "char", 0, 1),
        ("price", "double", 8, 8),
        ("low", "unsigned int", 16, 1),
        ("middle", "unsigned int", 16, 2),
        ("next", "struct order *", 24, 8),
        ("", "union", 32, 8),
        ("either", "union", 40, 8),
        ("grid", "point[2][3]", 48, 24),
        ("compare", "int (*)(point *, ...)", 72, 8),
        ("twice", "struct twice *", 80, 8),
        ("tail", "int[]", 88, 0),
    ]
    assert [member(order, name)["bits"] for name in ("low", "middle")] == [[0, 3], [3, 11]]
    assert member(order, "next")["type"]["target"]["id"] == order["id"]


def check_program(ask, program):
    kept = next(name for name in program.symbols if "kept" in name)
    one, two, three, static, local, work, halves = ask(
        program, "gone", "gtwo", "gthree", f"g{kept}", "town", "fwork", "fhalves"
    )
    check_order(one["type"])
    assert one["type"]["id"] == two["type"]["id"] != three["type"]["id"]
    hidden = member(member(one["type"], "")["type"], "hidden")["type"]["target"]
    assert layout(hidden) == [("a", "int", 0, 4), ("b", "float", 4, 4)]
    assert member(one["type"], "twice")["type"]["target"]["incomplete"]
    assert [(each["name"], each["type"]["name"]) for each in (static, local)] == [
        ("kept", "point"),
        ("own", "point"),
    ]
    assert work["type"]["name"] == "struct order *(struct order *, point *)"
    assert places_at(work, program.symbols["work"].address) >= {
        ("order", "struct order *", VALUE, RDI, 0, 0, 0),
        ("at", "point *", VALUE, RSI, 0, 0, 0),
    }
    load = next(each for each in program.instructions("work") if "0x2(%rsi)" in each.text)
    assert ("inner", "point *", VALUE, RSI, 0, 0, 0) in places_at(work, load.address)
    assert {place["depth"] for place in work["places"] if place["name"] == "inner"} == {1}
    assert places_at(halves, program.symbols["halves"].address) == {
        ("both", "struct pair", VALUE, RDI, 0, 0, 8),
        ("both", "struct pair", VALUE, RSI, 0, 8, 8),
    }


@pytest.mark.threads
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize(
    "flags",
    [
        "-gdwarf-2",
        "-gdwarf-4",
        "-gdwarf-5 -gz",
        "-gdwarf-5 -gdwarf64 -ffunction-sections",
        "-gdwarf-4 -gsplit-dwarf",
        "-gdwarf-5 -gsplit-dwarf",
    ],
)
def test_c_types_and_places_follow_the_abi(ask, tmp_path, compiler, flags):
    check_program(ask, build_c(tmp_path, f"{compiler} {flags}"))


def test_link_time_optimization_changes_no_answer(ask, tmp_path):
    check_program(ask, build_c(tmp_path, "gcc -flto -rdynamic"))


def test_types_that_dwz_moved_to_a_shared_file_are_found(ask, tmp_path):
    program = build_c(tmp_path)
    shutil.copy(program.path, tmp_path / "copy")
    subprocess.run(["dwz", "-m", "common", "prog", "copy"], cwd=tmp_path, check=True)
    check_program(ask, program)


def test_a_byte_has_its_path_and_only_an_undisputed_pointer(ask, tmp_path):
    found = ask(build_c(tmp_path), "gone")[0]["type"]["bytes"]
    paths = {1: "", 17: ".middle", 33: ".hidden", 66: ".grid[1][1].y", 100: ".tail[3]"}
    assert {offset: found[offset]["path"] for offset in paths} == paths
    pointers = {offset: each["pointer"] for offset, each in enumerate(found) if each["pointer"]}
    assert pointers == {
        24: "struct order *",
        32: "struct hidden *",
        72: "int (*)(point *, ...)",
        80: "struct twice *",
    }


@pytest.mark.parametrize(("compiler", "base", "distance"), [("gcc", CFA, -16), ("clang", RBP, 0)])
def test_a_stack_slot_counts_from_what_the_frame_base_stands_for(ask, tmp_path, compiler, base, distance):
    program = build_c(tmp_path, f"{compiler} -O0")
    spill = next(each for each in program.instructions("work") if "%rdi,-" in each.text)
    offset = int(re.search(r"-0x\w+", spill.text)[0], 16) + distance
    places = places_at(ask(program, "fwork")[0], spill.address + spill.size)
    assert ("order", "struct order *", MEMORY, base, offset, 0, 0) in places


def test_a_function_of_another_binary_is_known_by_its_declaration(ask, tmp_path):
    known, unknown = ask(build_c(tmp_path), "ngetenv", "nputenv")
    assert (known["type"]["name"], "type" in unknown) == ("char *(char *)", False)


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
@pytest.mark.parametrize(
    "flags", [f"-gdwarf-{n} -f{no}debug-types-section" for n in (4, 5) for no in ("", "no-")]
)
def test_classes_have_their_scopes_arguments_and_bases(ask, tmp_path, compiler, flags):
    program = build(tmp_path, f"{compiler} {flags}", {"main.cc": CXX, "far.cc": FAR})
    get = "_ZN4shop3BoxIfE3getEv"
    box, far, shared, method = ask(program, "gbox", "gfar", "gshared", f"f{get}")
    assert box["type"]["name"] == "shop::Box<float>"
    assert layout(box["type"]) == [
        ("", "struct shop::Base", 0, 4),
        ("", "struct shop::Other", 8, 8),
        ("value", "float", 16, 4),
        ("owner", "struct shop::Base &", 24, 8),
    ]
    assert [each["base"] for each in box["type"]["members"]] == [1, 1, 0, 0]
    assert layout(box["type"]["members"][0]["type"]) == [("id", "int", 0, 4)]
    assert layout(far["type"]["target"])[1:] == [("inside", "int", 8, 4)]
    assert layout(shared["type"])[1:] == [("own", "int", 8, 4)]
    this = ("this", "shop::Box<float> *", VALUE, RDI, 0, 0, 0)
    assert this in places_at(method, program.symbols[get].address)


@pytest.mark.skipif(not shutil.which("rustc"), reason="needs rustc")
def test_rust_enums_are_unions_of_their_variants(ask, tmp_path):
    (tmp_path / "prog.rs").write_text(RUST)
    subprocess.run(["rustc", "-g", "-O", "prog.rs"], cwd=tmp_path, check=True)
    program = Program(tmp_path / "prog")
    node, shape, function = ask(program, "gNODE", "gSHAPE", "fkey_of")
    assert node["type"]["name"] == "prog::Node"
    assert layout(node["type"]) == [
        ("key", "u32", 0, 4),
        ("bytes", "[u8; 4]", 4, 4),
        ("next", "core::option::Option<&prog::Node>", 8, 8),
    ]
    assert [each["name"] for each in shape["type"]["members"]] == ["<tag>", "Dot", "Link"]
    assert node["type"]["bytes"][8]["pointer"] == shape["type"]["bytes"][8]["pointer"] == "&prog::Node"
    assert places_at(function, program.symbols["key_of"].address) == {
        ("node", "&prog::Node", VALUE, RDI, 0, 0, 0)
    }


def test_a_binary_without_dwarf_gets_a_remedy(ask, tmp_path):
    (answer,) = ask(build_c(tmp_path, "gcc -g0"), "gone")
    assert "type" not in answer
    assert "build it with -g" in answer["remedy"]


def test_types_nested_beyond_the_limit_end(ask, tmp_path):
    levels = [f"struct s{level + 1} {{ struct s{level} inner; }};" for level in range(3000)]
    source = "struct s0 { int x; };" + "".join(levels) + "struct s3000 deep; int main() {}"
    (answer,) = ask(build(tmp_path, "gcc", {"main.c": source}), "gdeep")
    assert answer["type"]["name"] == "struct s3000"
    assert answer["type"]["bytes"][0]["path"].count(".") <= 128


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("section", ["debug_info", "debug_abbrev", "debug_loclists"])
def test_damaged_descriptions_get_an_answer(ask, tmp_path, compiler, section):
    program = build_c(tmp_path, f"{compiler} -gdwarf-5")
    found = re.search(rf"\.{section} +\w+ +\w+ (\w+) (\w+)", output_of("readelf", "-SW", program.path))
    start, size = int(found[1], 16), int(found[2], 16)
    questions = ["gone", "gtwo", "town", "fwork", "fhalves", "fmain", "ngetenv"]
    sound, differing = ask(program, *questions), 0
    for seed in range(40):
        chance, content = random.Random(seed), bytearray(program.path.read_bytes())
        for _ in range(1 + seed % 8):
            content[start + chance.randrange(size)] = chance.randrange(256)
        (tmp_path / "damaged").write_bytes(content)
        answers = ask(program, *questions, path=tmp_path / "damaged")
        assert len(answers) == len(questions)
        differing += answers != sound
    assert differing
