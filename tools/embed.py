"""Writes the C file that holds the page's files: see src/web/assets.h. Takes its path, and then theirs."""

import sys
from pathlib import Path


def literal(line: bytes) -> str:
    plain = range(ord(" "), ord("~") + 1)
    return '"' + "".join(chr(b) if b in plain and b not in b'"\\?' else f"\\{b:03o}" for b in line) + '"'


def row(path: Path) -> str:
    content = path.read_bytes()
    text = "\n".join(map(literal, content.splitlines(keepends=True) or [b""]))
    return f'{{"{path.name}",\n{text},\n{len(content)}}},\n'


def main() -> None:
    rows = "".join(row(Path(name)) for name in sys.argv[2:])
    Path(sys.argv[1]).write_text(
        f'#include "web/assets.h"\n\nconst Asset web_assets[] = {{\n{rows}{{0}}}};\n'
    )


if __name__ == "__main__":
    main()
