"""The include-direction check."""

import sys
from pathlib import Path

import pytest

from support.running import Tool

CHECK = Path(__file__).parents[2] / "tools/check_includes.py"


@pytest.mark.parametrize(
    ("folder", "header", "allowed"),
    [
        ("query", '"base/text.h"', True),
        ("query", '"query/table.h"', True),
        ("base", "<sys/stat.h>", True),
        ("base", '"query/table.h"', False),
        ("base", "<query/table.h>", False),
        ("base", '"base/../query/table.h"', False),
        ("tui", '"text/report.h"', False),
        ("misc", '"base/text.h"', False),
    ],
)
def test_a_folder_may_include_only_itself_and_lower_layers(tmp_path, folder, header, allowed):
    (tmp_path / "src" / folder).mkdir(parents=True)
    (tmp_path / "src" / folder / "file.c").write_text(f"#include {header}\n")
    result = Tool(sys.executable, tmp_path)(CHECK, f"src/{folder}/file.c", status=0 if allowed else 1)
    assert ("file.c" in result.stdout) != allowed
