"""Large programs: much debug information, deep inlining, and one very long function."""

from workshop import WORKLOADS, Workshop

MODULES = 80
STATEMENTS = 10_000


def large_cpp(shop: Workshop) -> None:
    """About 140 MB of DWARF, from renamed copies of one unit."""
    shop.run(["g++", "-O2", "-g", "-c", str(WORKLOADS / "module.cc"), "-o", "module.o"])
    unit = (shop.folder / "module.o").read_bytes()
    copies = [shop.folder / f"module{number:03}.o" for number in range(MODULES)]
    for copy in copies:
        copy.write_bytes(unit.replace(b"module000", copy.stem.encode()))
    program = shop.compile("modules_main.cc", "-O2 -g -fuse-ld=lld " + " ".join(copy.name for copy in copies))
    for copy in copies:
        copy.unlink()
    shop.record("-F 4000 --call-graph dwarf,4096", program, 3 * shop.scale)


def rust(shop: Workshop) -> None:
    shop.record("-F 4000 --call-graph dwarf,4096", shop.compile("iterators.rs", "-O -g"), 3000 * shop.scale)


def long_function(shop: Workshop) -> None:
    """Over 100,000 instructions, with a branch and a call on each line."""
    lines = [
        "#include <stdlib.h>",
        "volatile unsigned cells[64];",
        "void step(unsigned by) { cells[0] += by; }",
        "void long_function(unsigned round) {",
        *(
            f"    if (cells[{i % 64}] & {1 << i % 7}) step(round); else cells[{i * 7 % 64}] += {i};"
            for i in range(STATEMENTS)
        ),
        "}",
        "int main(int count, char **words) { for (int i = atoi(words[1]); i--;) long_function(i); }",
    ]
    source = shop.folder / "long_function.c"
    source.write_text("\n".join(lines) + "\n")
    shop.record("-F 10000 -g", shop.compile(source, "-g -O0"), 30_000 * shop.scale)
