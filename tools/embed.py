"""Writes the C file that holds the page's files: see src/web/assets.h. Takes its path, and then theirs.

With --text first, each file becomes a string of its own instead, so that one.js is `one_js`.
"""

import sys
from pathlib import Path


def literal(line: bytes) -> str:
    plain = range(ord(" "), ord("~") + 1)
    return '"' + "".join(chr(b) if b in plain and b not in b'"\\?' else f"\\{b:03o}" for b in line) + '"'


def literals(path: Path) -> str:
    return "\n".join(map(literal, path.read_bytes().splitlines(keepends=True) or [b""]))


def table(paths: list[Path]) -> str:
    rows = "".join(f'{{"{path.name}",\n{literals(path)},\n{path.stat().st_size}}},\n' for path in paths)
    return f'#include "web/assets.h"\n\nconst Asset web_assets[] = {{\n{rows}{{0}}}};\n'


def strings(paths: list[Path]) -> str:
    return "".join(f"const char {path.name.replace('.', '_')}[] =\n{literals(path)};\n" for path in paths)


def main() -> None:
    as_text = sys.argv[1] == "--text"
    output, *paths = map(Path, sys.argv[1 + as_text :])
    output.write_text(strings(paths) if as_text else table(paths))


if __name__ == "__main__":
    main()
