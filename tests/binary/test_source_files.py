"""Finding and reading the text of a source file."""

import codecs
import http.server
import json
import os
import threading
from functools import partial

import pytest

from support.scenes import PID, recording_of

SOURCE = "\nint main(void)\n{ /* caf\u00e9 */\n    return 41 + 1;\n}\n"
BUILT_AT = "/nowhere/shop/src"
MARK = "return 41 + 1;"


@pytest.fixture(scope="module")
def program(compile_program):
    return compile_program(f'#line 1 "{BUILT_AT}/till.c"\n{SOURCE}')


def annotate(hotlens, program, *options, **how):
    recording = recording_of(program)
    for instruction in program.instructions("main"):
        recording.sample(PID, program.bias + instruction.address)
    return hotlens("annotate", "-i", recording, "main", *options, **how).stdout


def state(hotlens, program, *options):
    (function,) = json.loads(annotate(hotlens, program, "--format", "json", *options))["functions"]
    return function["sources"][0]


def put(path, text=SOURCE):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    os.utime(path, (1, 1))
    return path


def test_a_missing_file_names_the_way_out(hotlens, program):
    assert "--search-path" in state(hotlens, program)["problem"]


@pytest.mark.parametrize(("strip", "place"), [(0, "nowhere/shop/src"), (2, "src"), (9, "")])
def test_a_prefix_replaces_leading_folders(hotlens, program, tmp_path, strip, place):
    put(tmp_path / place / "till.c")
    assert MARK in annotate(hotlens, program, "--prefix", tmp_path, "--prefix-strip", strip)


def test_symfs_holds_sources_too(hotlens, program, tmp_path):
    put(tmp_path / f"root{BUILT_AT}/till.c")
    put(tmp_path / f"root{program.path}", program.path.read_bytes())
    assert MARK in annotate(
        hotlens, program, "--symfs", tmp_path / "root", "--search-path", program.path.parent
    )


def test_the_longest_matching_path_wins_and_a_tie_is_refused(hotlens, program, tmp_path):
    put(tmp_path / "tree/a/src/till.c", "wrong\n" * 5)
    put(tmp_path / "tree/b/workshop/src/till.c", "other\n" * 5)
    problem = state(hotlens, program, "--search-path", "tree")["problem"]
    assert "a/src/till.c or tree/b/workshop" in problem
    put(tmp_path / "tree/c/shop/src/till.c")
    assert MARK in annotate(hotlens, program, "--search-path", "tree")


def test_a_relative_folder_is_taken_from_the_binary(hotlens, compile_program):
    assert MARK in annotate(hotlens, compile_program(SOURCE, "-fdebug-compilation-dir=.", compiler="clang"))


def test_a_server_gives_the_source(hotlens, program, tmp_path):
    put(tmp_path / f"served/buildid/{program.build_id.hex()}/source{BUILT_AT}/till.c")
    handler = partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path / "served")
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as web:
        threading.Thread(target=web.serve_forever, args=[0.01], daemon=True).start()
        output = annotate(hotlens, program, env={"DEBUGINFOD_URLS": f"http://127.0.0.1:{web.server_port}"})
        web.shutdown()
    assert MARK in output


@pytest.mark.parametrize(("compiler", "has_checksum"), [("gcc", False), ("clang", True)])
def test_a_checksum_decides_rather_than_the_time(hotlens, compile_program, compiler, has_checksum):
    program = compile_program(SOURCE, "-gdwarf-5", compiler=compiler)
    source = program.path.with_suffix(".c")
    assert not state(hotlens, program)["newer"]
    os.utime(source, (0, program.path.stat().st_mtime + 5))
    assert state(hotlens, program)["newer"] != has_checksum
    put(source, "\n" + SOURCE)
    assert state(hotlens, program)["newer"] == has_checksum


FORMS = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "bom": lambda text: codecs.BOM_UTF8 + text.encode(),
    "latin-1": lambda text: text.encode("latin-1"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-be": lambda text: text.encode("utf-16-be"),
    "form-feed-and-nul": lambda text: text.replace("*/", "*/\f\0"),
    "no-last-newline": lambda text: text.rstrip(),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_file_reads_the_same_however_it_was_saved(hotlens, program, tmp_path, form):
    put(tmp_path / "tree/till.c")
    clean = annotate(hotlens, program, "--search-path", "tree")
    assert "\u00e9" in clean
    put(tmp_path / "tree/till.c", FORMS[form](SOURCE))
    assert annotate(hotlens, program, "--search-path", "tree") == clean


def test_a_very_long_line_is_cut(hotlens, program, tmp_path):
    put(tmp_path / "tree/till.c", SOURCE.replace("{", "{" + "x" * 10**6))
    output = annotate(hotlens, program, "--search-path", "tree")
    assert MARK in output
    assert len(output) < 10**4


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (os.mkfifo, "not a regular file"),
        (os.mkdir, "not a regular file"),
        (lambda path: os.truncate(put(path), 65 << 20), "64 MB"),
    ],
)
def test_what_cannot_be_a_source_file_is_named(hotlens, program, tmp_path, make, cause):
    make(tmp_path / "till.c")
    assert cause in state(hotlens, program, "--prefix", tmp_path, "--prefix-strip", 3)["problem"]
