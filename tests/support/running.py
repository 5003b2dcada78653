"""Runs hotlens or perf as a user would, away from the real home folder and from any symbol server."""

import itertools
import os
import subprocess
from pathlib import Path

from support.recording import Recording
from support.tables import SEPARATOR, parse_folded, parse_tables

SANITIZER_STATUS = 99
HANG_SECONDS = 120
KEY_TITLES = {
    "comm": "Command",
    "pid": "Pid:Command",
    "dso": "Shared Object",
    "symbol": "Symbol",
    "cpu": "CPU",
}


class Tool:
    """Wherever a method takes `data`, that is a path or a Recording."""

    def __init__(self, program, folder):
        self.program, self.folder, self._numbers = str(program), folder, itertools.count()
        (folder / "home").mkdir(exist_ok=True)
        sanitizers = ("ASAN_OPTIONS", "UBSAN_OPTIONS", "TSAN_OPTIONS")
        self.environment = {
            "PATH": os.environ["PATH"],
            "HOME": str(folder / "home"),
            "LC_ALL": "C.UTF-8",
            "G_SLICE": "always-malloc",  # GLib's own allocator hides leaks and locks from the sanitizers
            "G_DEBUG": "fatal-criticals",
            **dict.fromkeys(sanitizers, f"exitcode={SANITIZER_STATUS}:halt_on_error=1"),
        }
        self.environment["TSAN_OPTIONS"] += (
            f":suppressions='{Path(__file__).with_name('thread_sanitizer.txt')}'"
        )

    def __call__(self, *arguments, status=0, stdin=b"", env=None, cwd=None):
        """Returns the finished process, with its output as text. `stdin` is bytes, to be piped, or a file.
        `status` is the expected exit status, or None for any but a crash."""
        result = subprocess.run(
            [self.program, *(str(self.path_of(argument)) for argument in arguments)],
            **{"input" if isinstance(stdin, bytes) else "stdin": stdin},
            capture_output=True,
            cwd=cwd or self.folder,
            env={**self.environment, **(env or {})},
            timeout=HANG_SECONDS,
            check=False,
        )
        result.stdout, result.stderr = (
            raw.decode(errors="surrogateescape") for raw in (result.stdout, result.stderr)
        )
        assert "Sanitizer" not in result.stderr and "runtime error:" not in result.stderr, result.stderr
        assert result.returncode in ((0, 1, 2) if status is None else (status,)), (
            result.stdout[-2000:] + result.stderr
        )
        return result

    def path_of(self, data):
        if isinstance(data, Recording):
            return data.write(self.folder / f"{os.path.basename(self.program)}-{next(self._numbers)}.data")
        return data

    def tables(self, data, *options, **how):
        """Each event's rows, with a Samples column and without call graphs."""
        arguments = ("report", "-i", data, "--stdio", "-n", "-g", "none", "-t", SEPARATOR, *options)
        return parse_tables(self(*arguments, **how).stdout)

    def report(self, data, *options, **how):
        """The rows of a recording of one event."""
        (rows,) = self.tables(data, *options, **how).values()
        return rows

    def samples(self, data, keys, *options, **how):
        """Self samples by key: {"main": 3} for "symbol", or {("sh", "libc.so.6"): 3} for "comm,dso"."""
        counts = {}
        for row in self.report(data, "--no-children", "-s", keys, *options, **how):
            key = tuple(row.symbol if name == "symbol" else row[KEY_TITLES[name]] for name in keys.split(","))
            key = key if len(key) > 1 else key[0]
            counts[key] = counts.get(key, 0) + row["Samples"]
        return counts

    def folded(self, data, *options, **how):
        return parse_folded(self("export", "--format", "folded", "-i", data, *options, **how).stdout)

    def error(self, *arguments, status=1, **how):
        """The one line that a failing command prints."""
        result = self(*arguments, status=status, **how)
        assert result.stdout == ""
        assert len(result.stderr.splitlines()) == 1, result.stderr
        return result.stderr.strip()
