"""The check that the sources suit clang and musl."""

import sys

from conftest import BINARY

from support.installed import CHECKOUT
from support.running import Tool

SOURCES = {
    "portable": "#include <gelf.h>\n#include <glib.h>\n#include <linux/perf_event.h>\n#include <string.h>\n",
    "header": "#include <error.h>\n",
    "walk": "#include <fts.h>\n",
    "function": "#include <malloc.h>\nvoid trim(void);\nvoid trim(void) { malloc_trim(0); }\n",
    "result": "#include <string.h>\nchar *f(char *s);\nchar *f(char *s) { return strerror_r(1, s, 9); }\n",
    "warning": "int same(int x);\nint same(int x) { x = x; return x; }\n",
}


def test_only_the_portable_source_passes(tmp_path):
    for name, text in SOURCES.items():
        (tmp_path / f"{name}.c").write_text(text)
    script, files = CHECKOUT / "tools/check_portability.py", [f"{name}.c" for name in SOURCES]
    found = Tool(sys.executable, tmp_path)(script, BINARY.parent, *files, status=1).stdout
    assert [file for file in files if f"/{file}:" not in found] == ["portable.c"]
