"""Fixtures for the end-to-end tests. $HOTLENS names the binary under test."""

import os
import subprocess
from pathlib import Path

import pytest

pytest.register_assert_rewrite("support")

from support import Program  # noqa: E402
from support.running import Tool  # noqa: E402

ROOT = Path(__file__).parent.parent


@pytest.fixture
def hotlens(tmp_path):
    """hotlens("report", "-i", recording), and the shortcuts of support.running.Tool."""
    return Tool(Path(os.environ.get("HOTLENS", ROOT / "build/hotlens")).absolute(), tmp_path)


@pytest.fixture
def perf(tmp_path):
    """The same for perf, or for the version of it that $PERF names."""
    return Tool(os.environ.get("PERF", "perf"), tmp_path)


@pytest.fixture(scope="session")
def compile_program(tmp_path_factory):
    """compile_program(source, "-O2", name="prog", compiler="gcc", suffix=".c") gives a Program in a new
    folder. The flags come after the defaults, so they override them."""

    def build(source, *flags, name="prog", compiler="gcc", suffix=".c"):
        folder = tmp_path_factory.mktemp("program")
        file = Path(name).stem + suffix
        (folder / file).write_text(source)
        defaults = ["-g", "-O0", "-fno-omit-frame-pointer", "-Wl,--build-id"]
        subprocess.run([compiler, *defaults, file, "-o", name, *map(str, flags)], cwd=folder, check=True)
        return Program(folder / name)

    return build


@pytest.fixture(scope="session")
def record(tmp_path_factory):
    """record(program or [command...], "-g") gives the path of a real recording of cpu-clock, unless the
    options name an event. The test is skipped where the kernel does not permit recording."""
    tool = Tool("perf", tmp_path_factory.mktemp("recorder"))
    always = ["record", "--no-buildid-cache", "--no-bpf-event"]
    probe = subprocess.run(
        ["perf", *always, "-e", "cpu-clock", "-o", tool.folder / "probe.data", "true"],
        env=tool.environment,
        capture_output=True,
        text=True,
        check=False,
    )
    if any(sign in probe.stderr for sign in ("perf_event_paranoid", "ermission", "not permitted", "not implemented")):
        if probe.returncode:
            pytest.skip("recording is not permitted here")

    def run(command, *options):
        path = tmp_path_factory.mktemp("recording") / "perf.data"
        command = [command.path] if isinstance(command, Program) else command
        tool(*always, *([] if "-e" in options else ["-e", "cpu-clock"]), *options, "-o", path, "--", *command)
        return path

    return run
