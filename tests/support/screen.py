"""Runs hotlens in a terminal: tmux, with a server of its own.

Keys are answered some time after they are sent, so a test says what it expects and the screen waits for it.
To show that something is absent, first wait for something else that the same key brings about."""

import os
import re
import shlex
import subprocess
import tempfile
import time
from pathlib import Path

PATIENCE_SECONDS = float(os.environ.get("PATIENCE", "60"))  # less makes a failing test end sooner
POLL_SECONDS = 0.02
STYLE_CHANGE = re.compile(r"\x1b\[([\d;]*)m")
REVERSE, YELLOW_BACKGROUND = 7, 43
RELEASE = 3

# A shell with job control, as a person has. After Ctrl-Z it says so, and Enter is `fg`.
SHELL = """set -m; trap : INT; ulimit -c 0; stty -g >{notes}/modes-before
stopped() {{ stty -g >{notes}/modes-after; echo suspended; read -r; fg; }}
resume() {{ status=$?; if ((status == 148)); then stopped; resume; fi; }}
{feed} sh -c 'echo $$ >{notes}/pid; exec "$@"' - {command}
resume
stty -g >{notes}/modes-after; echo $status >{notes}/ending; mv {notes}/ending {notes}/status; read -r
"""


def squeeze(text):
    return " ".join(text.split())


class Screen:
    """Texts are compared with each run of spaces as one, except in `raw_lines`."""

    def __init__(self, tool, arguments, size=(80, 24), env=None, stdin=None, cwd=None):
        self._folder = tempfile.TemporaryDirectory(prefix="screen")  # a socket's path must be short
        self.notes, self.size = Path(self._folder.name), size
        self._environment = tool.environment
        variables = {**tool.environment, "TERM": "tmux-256color", **(env or {})}
        for name in ("ASAN_OPTIONS", "UBSAN_OPTIONS", "TSAN_OPTIONS"):
            variables[name] += f":log_path={self.notes}/sanitizer"
        command = ["env", "-i", *(f"{name}={value}" for name, value in variables.items()), tool.program]
        command += [str(tool.path_of(argument)) for argument in arguments]
        feed = f"cat {shlex.quote(str(stdin))} |" if stdin else ""
        script = self.notes / "script"
        script.write_text(SHELL.format(notes=self.notes, feed=feed, command=shlex.join(command)))
        place = ("-x", size[0], "-y", size[1], "-c", cwd or tool.folder)
        self.tmux("set", "-g", "status", "off", ";", "new-session", "-d", *place, "bash", script)

    def tmux(self, *arguments):
        command = ["tmux", "-u", "-f", "/dev/null", "-S", self.notes / "socket", *map(str, arguments)]
        return subprocess.run(
            command, env=self._environment, stdout=subprocess.PIPE, text=True, check=True
        ).stdout

    def press(self, *keys):
        """Keys as tmux names them: "q", "Down", "Enter", "Escape", "BTab", "NPage", "BSpace", "C-f"."""
        self.tmux("send-keys", *keys)
        return self

    def type(self, text):
        self.tmux("send-keys", "-l", "--", text)
        return self

    def click(self, x, y, button=0):
        """From (0, 0). Buttons 64 and 65 turn the wheel up and down."""
        if self.tmux("display", "-p", "#{mouse_sgr_flag}").strip() == "0":
            presses = (button,) if button >= 64 else (button, RELEASE)
            codes = [code for one in presses for code in (*b"\x1b[M", 32 + one, 33 + x, 33 + y)]
            return self.press("-H", *(f"{code:x}" for code in codes))
        event = f"\x1b[<{button};{x + 1};{y + 1}"
        return self.type(f"{event}M" if button >= 64 else f"{event}M{event}m")

    def click_on(self, text):
        self.shows(text)
        return self.click(
            *next((line.find(text), y) for y, line in enumerate(self.raw_lines) if text in line)
        )

    def resize(self, width, height):
        self.size = (width, height)
        self.tmux("resize-window", "-x", width, "-y", height)
        return self

    @property
    def raw_lines(self):
        return self.tmux("capture-pane", "-p").splitlines()

    @property
    def lines(self):
        return [squeeze(line) for line in self.raw_lines]

    @property
    def text(self):
        return "\n".join(self.lines)

    @property
    def styled(self):
        """The screen with the escape sequences of its colours."""
        return self.tmux("capture-pane", "-p", "-e", "-N")

    @property
    def selected(self):
        """The text of the highlighted row, or "". Without colour, a dialog's frame hides which that is."""
        runs, reverse, background = {"colour": [], "reverse": []}, False, 49
        lines = self.styled.splitlines()
        for y, line in enumerate(lines):
            for index, part in enumerate(STYLE_CHANGE.split(line)):
                for code in map(int, (part or "0").split(";")) if index % 2 else ():
                    reverse = code == REVERSE or (reverse and code not in (0, 27))
                    background = code if code == 0 or 40 <= code <= 49 else background
                if index % 2 == 0 and background == YELLOW_BACKGROUND:
                    runs["colour"].append(part)
                elif index % 2 == 0 and reverse and 0 < y < len(lines) - 1:
                    runs["reverse"].append(part)
        return squeeze(" ".join(runs["colour"] or runs["reverse"]))

    def wait(self, condition, what="a condition"):
        """Returns once `condition()` holds. Fails at once if hotlens has ended without that."""
        deadline, has_ended = time.monotonic() + PATIENCE_SECONDS, False
        while not condition():
            assert time.monotonic() < deadline, f"waited for {what}:\n" + "\n".join(self.raw_lines)
            if not has_ended and (self.notes / "status").exists():
                deadline, has_ended = time.monotonic() + 5, True  # tmux may not have read everything yet
            time.sleep(POLL_SECONDS)
        return self

    def shows(self, *texts, without=()):
        """Waits for a screen that has all of `texts`, and nothing of `without`, a text or several."""
        without = [without] if isinstance(without, str) else without

        def holds():
            text = self.text
            return all(squeeze(one) in text for one in texts) and not any(one in text for one in without)

        return self.wait(holds, f"{texts} without {without}")

    def selects(self, text):
        return self.wait(lambda: squeeze(text) in self.selected, f"{text!r} to be selected")

    def has_rows(self, *rows):
        """Waits until the lines between the column titles and the footer are exactly these."""

        def holds():
            lines = [line for line in self.lines[:-1] if line]
            titles = next((y for y, line in enumerate(lines) if "*" in line), 0)
            return lines[titles + 1 :] == [squeeze(row) for row in rows]

        return self.wait(holds, "the rows\n" + "\n".join(rows))

    @property
    def pid(self):
        return int((self.notes / "pid").read_text())

    @property
    def status(self):
        """Waits for the end. A signal gives 128 and its number."""
        self.wait((self.notes / "status").exists, "the end")
        return int((self.notes / "status").read_text())

    @property
    def is_restored(self):
        """Whether the terminal's modes, screen, cursor and mouse are as they were at the start."""
        flags = self.tmux("display", "-p", "#{alternate_on}#{cursor_flag}#{mouse_any_flag}#{keypad_flag}")
        after = self.notes / "modes-after"
        same_modes = after.exists() and after.read_text() == (self.notes / "modes-before").read_text()
        return same_modes and flags.strip() == "0100"

    def quit(self):
        """Closes every dialog and view, so that the sanitizers can look for leaks."""
        self.wait(lambda: (self.notes / "status").exists() or not self.press("Escape", "q"), "the end")
        assert self.status == 0, self.text

    def close(self):
        try:
            if not (self.notes / "status").exists():
                self.quit()
        finally:
            reports = "".join(path.read_text() for path in self.notes.glob("sanitizer*"))
            self.tmux("kill-server")
            self._folder.cleanup()
            assert not reports, reports
