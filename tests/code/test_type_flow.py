"""Every instruction of small functions is sampled. A comment on each says which fields its source touches."""

import re

import pytest

from support.programs import Program, output_of
from support.recording import Recording

PID = 100

C = """
struct link { struct link *next; long unused, weight; };
struct cell { long key, value; char rest[40]; };
struct table { long size; struct cell *cells; int counts[16]; struct link head; };
struct text { long length; int letters[]; };
struct other { double x, y; };
struct cell cells[64];
struct table *current;
__thread struct other mine;
__attribute__((weak)) struct cell *find(int i) { return &cells[i]; }
__attribute__((weak)) void use(void *p) {}
__attribute__((weak, returns_twice)) long twice(void) { return 0; }

// member: table.cells cell.value
long member(struct table *t) { return t->cells->value; }
// indexed: table.cells cell.value
long indexed(struct table *t, long i) { return t->cells[i].value; }
// inner_array: table.counts
int inner_array(struct table *t, long i) { return t->counts[i]; }
// one_before: table.counts
int one_before(struct table *t, long i) { return t->counts[i - 1]; }
// flexible: text.letters
int flexible(struct text *t, long i) { return t->letters[i + 3]; }
// walk: link.next link.weight
long walk(struct link *l) { long sum = 0; for (; l; l = l->next) sum += l->weight; return sum; }
// step: cell.value
void step(struct cell *c, int n) { for (int i = 0; i < n; i++) { c[i].value = i; use(0); } }
// returned: cell.value
long returned(void) { return find(3)->value; }
// called_back: cell.key
long called_back(struct cell *(*get)(void)) { return get()->key + 1; }
// global: cell.value
long global(long i) { return cells[i].value; }
// global_pointer: table.size
long global_pointer(void) { return current->size; }
// thread_local: other.y
double thread_local(void) { return mine.y; }
// on_stack: cell.value
long on_stack(void) { struct cell c; use(&c); return c.value + 1; }
// spilled: table.cells cell.key
long spilled(struct table *t) { return t->cells[twice()].key; }
// cases: table.size table.cells cell.key cell.value table.counts table.head.weight
long cases(struct table *t, int n) {
    switch (n) {
    case 0: return t->size;
    case 1: return t->cells->key;
    case 2: return t->cells->value + 1;
    case 3: return t->counts[2];
    case 4: use(0); /* falls through */
    case 5: return t->head.weight;
    case 6: return 17;
    }
    return 0;
}
// threaded: table.cells cell.key cell.value
long threaded(struct table *t, unsigned char *code) {
    static void *const labels[] = {&&key, &&value, &&end};
    long sum = 0;
    goto *labels[*code++];
key: sum += t->cells->key; goto *labels[*code++];
value: sum ^= t->cells->value; goto *labels[*code++];
end: return sum;
}
// either:
long either(struct cell *a, struct other *b, int n) { return ((long *)(n ? (void *)a : (void *)b))[1]; }
// past_the_end:
long past_the_end(struct link *l) { return ((long *)l)[5]; }
// anywhere:
long anywhere(struct link *l, long n) { return *(long *)((char *)l + n); }
int main(void) { return 0; }
"""

CPP = """
struct Named { virtual ~Named(); long id; };
struct Counted { long count; long read() const; };
struct Item : Named, Counted { Item *next; long price; long total() const; };
template <class T> struct Box { long size; T *items; T &at(long i) { return items[i]; } };
struct Point { long x, y; };
Named::~Named() {}
Item instance;

// _ZNK4Item5totalEv: Item.price Item.next Item.id
long Item::total() const { return price + next->id; }
extern "C" {
// by_reference: Point.y
long by_reference(const Point &p) { return p.y; }
// second_base: Item.count
long second_base(Item *item) { return item->count; }
// templated: Box<Point>.items Point.y
long templated(Box<Point> &box, long i) { return box.at(i).y; }
// after_a_throw: Item.next Item.price
long after_a_throw(Item *item, void (*f)()) {
    try { f(); } catch (...) { return item->next->price; }
    return 0;
}
}
int main() {}
"""

RUST = """
#[repr(C)] pub struct Point { x: i64, y: i64, z: i64 }
#[repr(C)] pub struct Node { weight: i64, next: Option<Box<Node>>, point: Box<Point> }

// by_reference: Point.y
#[no_mangle] pub fn by_reference(p: &Point) -> i64 { p.y }
// boxed: Node.point Point.z
#[no_mangle] pub fn boxed(n: &Node) -> i64 { n.point.z }
// sliced: Point.y
#[no_mangle] pub fn sliced(points: &[Point], i: usize) -> i64 { points[i].y }
// summed: Point.z
#[no_mangle] pub fn summed(points: &[Point]) -> i64 { points.iter().map(|p| p.z).sum() }
// walk: Node.weight Node.next
#[no_mangle] pub fn walk(mut n: &Node) -> i64 {
    let mut sum = 0;
    while let Some(next) = &n.next { sum += next.weight; n = next; }
    sum
}
"""


def assert_fields(hotlens, program, source):
    expected = {
        name: set(fields.split()) for name, fields in re.findall(r"^// (\w+):(.*)", source, re.MULTILINE)
    }
    recording = Recording()
    program.map_into(recording, PID)
    for name in expected:
        for part in {name, f"{name}.cold"} & program.symbols.keys():
            for offset in range(program.symbols[part].size):
                recording.sample(PID, program.at(part, offset))
    found = {name: set() for name in expected}
    for row in hotlens.report(recording, "--no-demangle", "-s", "symbol,typeoff"):
        place = re.fullmatch(
            r"(?:struct |\w+::)?(\S+) \+\w+ \((?!no field)([\w.:]+).*\)", row["Data Type Offset"]
        )
        if place:
            field = re.sub(r"\w+::|\.(Some.*|__0.*)?$", "", place[2])
            found[row.symbol.removesuffix(".cold")].add(f"{place[1]}.{field}")
    assert found == expected


@pytest.mark.parametrize(
    "command",
    [
        "gcc -O0",
        "gcc -O2 -fomit-frame-pointer",
        "gcc -O2 -no-pie -fno-pie -gdwarf-4",
        "gcc -O2 -shared -fPIC",
        "gcc -O2 -shared -fPIC -mtls-dialect=gnu2",
        "gcc -O2 -shared -fPIC -ftls-model=initial-exec -fno-plt",
        "clang -O0",
        "clang -O2 -fomit-frame-pointer -fuse-ld=lld",
        "aarch64-linux-gnu-gcc -O0",
        "aarch64-linux-gnu-gcc -O2",
        "aarch64-linux-gnu-gcc -O2 -shared -fPIC",
        "clang --target=aarch64-linux-gnu -O2 -fuse-ld=lld",
    ],
)
def test_c_functions_touch_the_fields_that_their_source_names(hotlens, compile_program, command):
    compiler, *flags = command.split()
    assert_fields(hotlens, compile_program(C, *flags, compiler=compiler), C)


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_this_references_base_classes_and_templates_are_followed(hotlens, compile_program, compiler):
    assert_fields(hotlens, compile_program(CPP, "-O2", compiler=compiler, suffix=".cc"), CPP)


def test_rust_references_boxes_and_slices_are_followed(hotlens, tmp_path):
    (tmp_path / "prog.rs").write_text(RUST)
    output_of("rustc", "-g", "-O", "--crate-type=cdylib", "-o", tmp_path / "prog", tmp_path / "prog.rs")
    assert_fields(hotlens, Program(tmp_path / "prog"), RUST)


@pytest.mark.parametrize("compiler", ["gcc", "aarch64-linux-gnu-gcc"])
def test_a_variable_of_another_library_has_its_declared_type(hotlens, compile_program, compiler):
    source = "extern struct far { long a, b; } far;\n// get: far.b\nlong get(void) { return far.b; }\n"
    assert_fields(hotlens, compile_program(source, "-O2", "-shared", "-fPIC", compiler=compiler), source)


@pytest.mark.parametrize("compiler", ["gcc", "aarch64-linux-gnu-gcc"])
def test_a_large_result_is_written_through_a_pointer_to_its_type(hotlens, compile_program, compiler):
    source = """struct big { long a; int b; char c; long d; };
// make: big.a big.b big.c big.d
struct big make(long a, int b) { return (struct big){a, b, b, a + 1}; }
"""
    assert_fields(hotlens, compile_program(source, "-O2", "-shared", "-fPIC", compiler=compiler), source)


def test_each_jump_table_passes_on_its_own_registers(hotlens, compile_program):
    """The same register points to another type at each of the two jumps."""
    source = r"""struct a { long x, y; }; struct b { long p, q; };
struct a *first; struct b *second;
#define JUMP(pointer, n) "mov " pointer ", %rdx; jmp *" n "f(,%rsi,8); 9: mov 8(%rdx), %rax; ret;" \
                         ".pushsection .rodata; " n ": .quad 9b, 0; .popsection;"
// main: a.y b.q
int main(void) { __asm__("test %edi, %edi; je 3f;" JUMP("first", "1") "3:" JUMP("second", "2")); }
"""
    assert_fields(hotlens, compile_program(source, "-O2", "-no-pie", "-fno-pie"), source)


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_the_ends_of_a_vector_have_elements_beside_them(hotlens, compile_program, compiler):
    source = """#include <vector>
struct Point { long x, y; };
struct Path { std::vector<Point> points; } instance;
// last: Path.points._M_impl._M_finish Point.y
extern "C" long last(Path &path) { return path.points.back().y; }
// third: Path.points._M_impl._M_start Point.x
extern "C" long third(Path &path) { return path.points[2].x; }
int main() {}
"""
    assert_fields(hotlens, compile_program(source, "-O2", compiler=compiler, suffix=".cc"), source)


def test_a_register_has_its_type_before_dwarf_names_it(hotlens, compile_program):
    """clang gives `c` a place only after the store."""
    source = """struct cell { long key, value; };
// fill: cell.value
void fill(struct cell *c, struct cell *end) { while (c < end) (c++)->value = 1; }
int main(void) { return 0; }
"""
    assert_fields(hotlens, compile_program(source, "-Os", compiler="clang"), source)
