"""What holds for each format that `export --help` lists."""

import signal

import pytest

from support.exports import formats
from support.running import Tool
from support.scenes import busy_machine

# By the time that the file is synced, all of it has been written.
INTERRUPTER = """#include <signal.h>
#include <stdlib.h>
int fsync(int file) { return raise(atoi(getenv("SIGNAL"))); }
"""


@pytest.fixture
def exports(hotlens, abc, tmp_path):
    """The arguments of an export in each format, to a file that is alone in its folder and has to stay so."""
    data = hotlens.path_of(busy_machine(abc, 400)[0])
    earlier = tmp_path / "folder/file"
    earlier.parent.mkdir()
    earlier.write_text("earlier")
    names = formats(hotlens)
    assert {"folded", "svg", "pprof", "callgrind", "html"} <= set(names)
    yield [("export", "--format", name, "-i", data, "-o", earlier) for name in names]
    assert {path.name: path.read_text() for path in earlier.parent.iterdir()} == {"file": "earlier"}


def test_a_lack_of_room_is_an_error_and_changes_nothing(hotlens, exports, tmp_path):
    for arguments in exports:
        result = Tool("prlimit", tmp_path)("--fsize=100", hotlens.program, *arguments, status=1)
        assert result.stderr.endswith(f"cannot write {arguments[-1]}: File too large\n")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_an_interruption_changes_nothing(hotlens, exports, compile_program, number):
    environment = {
        "LD_PRELOAD": str(compile_program(INTERRUPTER, "-shared", "-fPIC").path),
        "SIGNAL": str(number.value),
        "ASAN_OPTIONS": "verify_asan_link_order=0",
    }
    for arguments in exports:
        hotlens(*arguments, env=environment, status=-number)


@pytest.mark.threads
def test_the_number_of_threads_changes_no_byte(hotlens, abc, tmp_path):
    data = hotlens.path_of(busy_machine(abc, 20000)[0])
    for name in formats(hotlens):
        for jobs in (1, 5):
            hotlens("export", "--format", name, "-i", data, "--jobs", jobs, "-o", jobs)
        assert (tmp_path / "1").read_bytes() == (tmp_path / "5").read_bytes(), name
