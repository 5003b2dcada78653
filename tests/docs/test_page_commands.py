"""The commands of the README and of the worked example, taken from the pages and run as they stand."""

import json
import re
import shlex
import shutil
from pathlib import Path

import pytest

from support.running import Tool

ROOT = Path(__file__).parents[2]
EXAMPLE = ("-i", ROOT / "examples/recorded/primes.data", "--symfs", ROOT / "examples/recorded")
BUSY = """#include <time.h>
void spin(void) { while (clock() < CLOCKS_PER_SEC / 30) for (volatile int i = 0; i < 99999;) i++; }
int main(void) { spin(); }
"""


def blocks(page):
    """The language and the text of each fenced block."""
    return re.findall(r"^```(\w+)\n(.*?)^```", (ROOT / page).read_text(), re.DOTALL | re.MULTILINE)


def readme_blocks():
    """The lines of each block of commands."""
    return [text.splitlines() for language, text in blocks("README.md") if language == "sh"]


def write_script(path, text):
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)


@pytest.fixture
def shell(hotlens, tmp_path):
    """shell(line) gives its output, in what looks like a checkout with the binary under test built and
    installed. `./dev` can neither build nor install there."""
    for folder in ("bin", "build"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "hotlens").symlink_to(hotlens.program)
    for name in ("meson", "ninja", "apt-get", "sudo"):
        write_script(tmp_path / "bin" / name, "exit 0")
    # Without the watch for BPF programs, perf ends a second sooner.
    write_script(tmp_path / "bin/quick-perf", 'command=$1; shift; exec perf "$command" --no-bpf-event "$@"')
    shutil.copy(ROOT / "dev", tmp_path)
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    tool = Tool("sh", tmp_path)
    environment = {"PATH": f"{tmp_path}/bin:{tool.environment['PATH']}", "PERF": f"{tmp_path}/bin/quick-perf"}
    return lambda line: tool("-c", line, env=environment).stdout


def test_the_readme_starts_with_a_demo_that_shows_a_report_and_the_cost_of_calls(shell):
    demo, test = readme_blocks()[0]
    assert shlex.split(test, comments=True) == ["./dev", "test"]
    output = shell(demo)
    assert re.search(r"%.* \[\.\] is_prime", output) and re.search(r"\d\.\d\d .* call +count_primes", output)


def test_the_readmes_other_commands_that_record_nothing_show_the_example(shell):
    lines = [line for block in readme_blocks()[2:] for line in block]
    assert lines and all("is_prime" in shell(line) for line in lines)


@pytest.mark.usefixtures("record")
def test_the_readmes_commands_profile_a_program(shell, web, compile_program, tmp_path):
    shutil.copy(compile_program(BUSY).path, tmp_path / "prog")
    recording, *views = readme_blocks()[1]
    shell(recording)
    assert views
    for line in views:
        _, command, *words = shlex.split(line, comments=True)
        if command == "web":
            assert b"<html" in web(*words).request("").body
        else:
            assert "spin" in shell(line)


def apply_change(change, file):
    before, after = ("".join(re.findall(rf"^\{sign}(.*\n)", change, re.MULTILINE)) for sign in "-+")
    source = file.read_text()
    assert source.count(before) == 1
    file.write_text(source.replace(before, after))


def column_titles(text):
    return [line.split() for line in text.splitlines() if re.match("#.* (Symbol|Code)$", line)]


@pytest.mark.usefixtures("record")
def test_the_worked_example_finds_the_slow_call_and_shows_that_the_fix_helps(shell, tmp_path):
    shutil.copy(ROOT / "examples/spell.c", tmp_path)
    outputs = {}
    for language, text in blocks("docs/tutorial.md"):
        if language == "diff":
            apply_change(text, tmp_path / "spell.c")
            continue
        for line, shown in re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", text, re.MULTILINE):
            output = outputs[line.split()[1]] = shell(line)
            assert column_titles(output) == column_titles(shown)
            assert not line.startswith("hotlens record") or output in shown
    assert float(re.search(r"([\d.]+)% +[\d.]+% .* count_mistakes", outputs["report"])[1]) > 80
    # The first call compares a word with up to 4,000 others, and the second with up to 200.
    assert float(re.search(r"([\d.]+) +(call|bl) +listed", outputs["annotate"])[1]) > 80
    assert re.search(r" -[5-9]\d\.\d% \* .* count_mistakes", outputs["diff"])


def members(value):
    if isinstance(value, dict):
        return set(value) | members(list(value.values()))
    return set().union(*map(members, value)) if isinstance(value, list) else set()


@pytest.mark.parametrize("command", ["report", "annotate", "diff", "info"])
def test_the_page_of_json_shapes_names_every_member(hotlens, command):
    page = (ROOT / "docs/json.md").read_text()
    section = page.split(f"\n## {command}\n")[1].split("\n## ")[0]
    words = (EXAMPLE[1], *EXAMPLE[1:]) if command == "diff" else EXAMPLE
    written = members(json.loads(hotlens(command, *words, "--format", "json").stdout))
    assert written and written <= set(re.findall(r'[`"](\w+)[`"]', section))
