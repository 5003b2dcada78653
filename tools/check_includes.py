"""Checks that a folder of src/ includes only itself and the layers below it. Takes the files to check."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

# Lowest first. Folders that share a layer may not include each other.
LAYERS = "base perfdata arch binary code process unwind record profile query annotate export text,tui,web cli"
LAYER_OF = {folder: rank for rank, layer in enumerate(LAYERS.split()) for folder in layer.split(",")}


def findings(path: Path) -> Iterator[str]:
    folder = path.parts[1]
    if folder not in LAYER_OF:
        yield f"{path}: its folder has no layer in tools/check_includes.py"
        return
    for number, line in enumerate(path.read_text().splitlines(), 1):
        include = re.match(r'\s*#\s*include\s*(["<])([^">]+)', line)
        if not include:
            continue
        target = include[2].split("/")[0]
        if ".." in include[2] or (include[1] == '"' and target not in LAYER_OF):
            yield f'{path}:{number}: name the header from src/, as in "base/error.h"'
        elif target != folder and LAYER_OF.get(target, -1) >= LAYER_OF[folder]:
            yield f"{path}:{number}: {folder} may not include {target}"


def main() -> int:
    found = [finding for name in sys.argv[1:] for finding in findings(Path(name))]
    for finding in found:
        print(finding)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
