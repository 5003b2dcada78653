"""`meson install` of the build under test: the program, its man pages and its completions."""

import fcntl
import os
import pty
import re
import subprocess
import threading
from pathlib import Path

import pytest
from conftest import BINARY

from support.installed import CHECKOUT, COMMANDS, check_installation
from support.running import HANG_SECONDS

EXAMPLE = CHECKOUT / "examples/recorded/primes.data"

# What is typed, and what the program is then given.
COMPLETIONS = {
    "ann\t": "annotate",
    "report --percent-l\t": "report --percent-limit",
    "--hier\t": "--hierarchy",
    "report --no-chi\t": "report --no-children",
    "record --wai\t": "record --waits",
    "info --vers\t": "info --version",
    "report --format j\t": "report --format json",
    "export --format=cal\t": "export --format=callgrind",
    "export --format j\t": "export --format j",
    "report -s srcf\t": "report -s srcfile",
    "diff --sort=comm,srcl\t": "diff --sort=comm,srcline",
    "report -s +tgi\t": "report -s +tgid",
    "report -g frac\t": "report -g fractal",
    "script -F comm,ure\t": "script -F comm,uregs",
    "annotate --sort incl\t": "annotate --sort inclusive",
    "annotate -M i\t": "annotate -M intel",
    "top --call-graph dw\t": "top --call-graph dwarf",
    "report -i run.\t": "report -i run.data",
    "report --input=run.\t": "report --input=run.data",
    "report -i two\t": "report -i two words.data",
    "report --symfs ru\t": "report --symfs runs",
    "report --jobs run.\t": "report --jobs run.",
    "diff run.\t run.\t": "diff run.data run.data",
    "record -- hotle\t run.\t": "record -- hotlens run.data",
}
SHELLS = {
    "bash": (["--norc"], "source {share}/bash-completion/completions/hotlens"),
    "zsh": (["-f"], "fpath+={share}/zsh/site-functions; autoload compinit; compinit -uD"),
    "fish": (["--no-config"], "source {share}/fish/vendor_completions.d/hotlens.fish"),
}


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    root, build = tmp_path_factory.mktemp("root"), BINARY.parent
    with open(build / "install.lock", "w") as lock:  # other workers do the same
        fcntl.flock(lock, fcntl.LOCK_EX)
        subprocess.run(["ninja", "-C", build, "product"], check=True)
        subprocess.run(["meson", "install", "-C", build, "--no-rebuild", "--destdir", root], check=True)
    return next(root.rglob("bin")).parent


def test_the_installed_program_works_outside_the_checkout(prefix, tmp_path):
    check_installation(prefix, tmp_path)


def test_every_command_tells_the_version(hotlens):
    version = re.search(r"\bversion: '(.*)'", (CHECKOUT / "meson.build").read_text())[1]
    for command in [[], *([name] for name in COMMANDS), ["report", "--stdio"], ["record", "-g"]]:
        assert hotlens(*command, "--version").stdout == f"hotlens {version}\n"
    assert hotlens("record", "--dry-run", "--", "true", "--version", status=None).stdout == ""


def test_threads_get_a_large_stack_from_musl_too():
    headers = subprocess.check_output(["readelf", "-lW", BINARY], text=True)
    assert int(re.search(r"GNU_STACK(?: +(0x\w+)){5}", headers)[1], 16) == 8 << 20


def test_man_pages_are_well_formed_and_have_every_option(prefix, hotlens):
    folder = prefix / "share/man/man1"
    lint = subprocess.run(
        ["mandoc", "-Tlint", *folder.iterdir()], capture_output=True, text=True, check=False
    )
    assert (lint.returncode, lint.stdout) == (0, "")
    for command in COMMANDS:
        page = subprocess.check_output(["mandoc", "-Tascii", folder / f"hotlens-{command}.1"], text=True)
        shown = set(re.findall(r"--[\w-]+", re.sub(".\b", "", page)))
        assert set(re.findall(r"--[\w-]+", hotlens(command, "--help").stdout.replace("[no-]", ""))) <= shown


def offered_by_fish(prefix, line, environment):
    script = SHELLS["fish"][1].format(share=prefix / "share") + f"; complete -C 'hotlens {line} '"
    lines = subprocess.check_output(["fish", "--no-config", "-c", script], text=True, env=environment)
    return {line.split("\t")[0] for line in lines.splitlines()}


@pytest.mark.parametrize(
    "line",
    [
        *(f"{command} --format" for command in ("report", "annotate", "diff", "export", "info")),
        *(f"annotate --{name}" for name in ("layout", "percent-type", "disassembler-style")),
        "report --percentage",
        "report --sort",
    ],
)
def test_the_values_on_offer_are_those_that_the_program_takes(prefix, hotlens, line):
    inputs = [EXAMPLE, EXAMPLE] if line.startswith("diff") else ["-i", EXAMPLE]
    refusal = hotlens(*line.split(), "@@@@@@@@", *inputs, status=2).stderr
    taken = set(re.search(r"(?:choose from:|the keys are) (.*)", refusal)[1].split(", "))
    offered = offered_by_fish(prefix, line, hotlens.environment)
    # The keys of --total-cycles are named only with that option.
    assert taken < offered if "sort" in line else taken == offered


def drain(terminal):
    try:
        while os.read(terminal, 1 << 16):
            pass
    except OSError:  # the shell has ended
        os.close(terminal)


def type_into(shell, keys, folder):
    terminal, inner = pty.openpty()
    environment = {"PATH": f"{folder}/bin:/usr/bin:/bin", "HOME": str(folder), "TERM": "xterm"}
    os.write(terminal, keys.encode())
    threading.Thread(target=drain, args=[terminal], daemon=True).start()
    try:
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), inner)
        command = ["setsid", "--ctty", "--wait", *shell]
        subprocess.run(command, cwd=folder, env=environment, timeout=HANG_SECONDS, check=True, **streams)
    finally:
        os.close(inner)


@pytest.mark.parametrize("shell", SHELLS)
def test_tab_completes_commands_options_and_values(prefix, tmp_path, shell):
    for folder in ("bin", "runs"):
        (tmp_path / folder).mkdir()
    for file in ("run.data", "two words.data"):
        (tmp_path / file).touch()
    stand_in = Path(tmp_path, "bin/hotlens")
    stand_in.write_text('#!/bin/sh\necho "$*" >>given\n')
    stand_in.chmod(0o755)

    options, setup = SHELLS[shell]
    lines = [setup.format(share=prefix / "share"), *(f"hotlens {typed}" for typed in COMPLETIONS), "exit"]
    type_into([shell, *options], "\n".join(lines) + "\n", tmp_path)
    given = [line.rstrip("=/,") for line in (tmp_path / "given").read_text().splitlines()]
    assert dict(zip(COMPLETIONS, given, strict=True)) == COMPLETIONS
