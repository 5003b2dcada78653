"""Fixtures for the end-to-end tests. $HOTLENS names the binary under test."""

import contextlib
import os
import signal
import subprocess
from pathlib import Path

import pytest

pytest.register_assert_rewrite("support")

from support import Program  # noqa: E402
from support.browser import Page, Server, start_chromium  # noqa: E402
from support.running import Tool  # noqa: E402
from support.screen import Screen  # noqa: E402

BINARY = Path(os.environ.get("HOTLENS", Path(__file__).parent.parent / "build/hotlens")).absolute()


def pytest_configure():
    """A shell starts a background job with SIGINT ignored, which the programs under test would inherit."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_collect_file(file_path, parent):
    if file_path.suffix == ".c" and "cmocka_run_group_tests" in file_path.read_text():
        return UnitTests.from_parent(parent, path=file_path)
    return None


class UnitTests(pytest.File):
    """A cmocka program counts as one test. It runs from the same build as the binary."""

    def collect(self):
        def run(tmp_path):
            Tool(BINARY.parent / "tests" / self.path.stem, tmp_path)()

        test = pytest.Function.from_parent(self, name="cmocka", callobj=run)
        if "base/parallel.h" in self.path.read_text():
            test.add_marker("threads")
        yield test


@pytest.fixture
def hotlens(tmp_path):
    """hotlens("report", "-i", recording), and the shortcuts of support.running.Tool."""
    return Tool(BINARY, tmp_path)


@pytest.fixture
def screen(hotlens):
    """screen("report", "-i", recording, size=(80, 24), env={}, stdin=path) starts hotlens in a terminal and
    gives a support.screen.Screen. One that still runs after the test must quit with status 0."""
    with contextlib.ExitStack() as stack:
        yield lambda *words, **how: stack.enter_context(contextlib.closing(Screen(hotlens, words, **how)))


@pytest.fixture
def web(hotlens):
    """web("-i", recording) starts the server and gives a support.browser.Server."""
    with contextlib.ExitStack() as stack:
        yield lambda *words: stack.enter_context(contextlib.closing(Server(hotlens, words)))


@pytest.fixture(scope="session")
def chromium():
    with start_chromium() as driver:
        yield driver


@pytest.fixture
def page(chromium, web):
    """page(server or URL, "view=flame", size=(1440, 900), dark=False) gives a support.browser.Page. The
    console must stay empty; a test that expects otherwise takes the `complaints()`."""
    pages = []

    def open_page(place, fragment="", **how):
        pages.append(Page(chromium, f"{getattr(place, 'url', place)}#{fragment}", **how))
        return pages[-1]

    yield open_page
    complaints = pages[-1].complaints() if pages else []
    chromium.get("about:blank")
    assert not complaints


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
    refusals = ("perf_event_paranoid", "ermission", "not permitted", "not implemented")
    if probe.returncode and any(refusal in probe.stderr for refusal in refusals):
        pytest.skip("recording is not permitted here")

    def run(command, *options):
        path = tmp_path_factory.mktemp("recording") / "perf.data"
        command = [command.path] if isinstance(command, Program) else command
        tool(*always, *([] if "-e" in options else ["-e", "cpu-clock"]), *options, "-o", path, "--", *command)
        return path

    return run


@pytest.fixture(params=["hotlens", "perf"])
def reader(request):
    """Each of the two in turn, where they must agree. That checks the expected value and the writer too."""
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def abc(compile_program):
    """A program of the functions main, alpha, beta and gamma, for recordings that only need some names."""
    functions = "".join(f"int {name}(int x) {{ return x * x + 1; }}\n" for name in ("alpha", "beta", "gamma"))
    return compile_program(functions + "int main(void) { return 0; }\n", "-fno-builtin", name="abc")
