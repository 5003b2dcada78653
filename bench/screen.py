"""Times the terminal UI on a recording: the first screen beside text, and the answer to each key."""

import argparse
import fcntl
import os
import pty
import select
import struct
import subprocess
import termios
import time
from pathlib import Path

from timing import peak_megabytes, print_sessions

HOTLENS = str(Path(__file__).resolve().parent.parent / "build/hotlens")
DOWN, PAGE_DOWN, HOME, END, ESCAPE = "\x1bOB", "\x1b[6~", "\x1bOH", "\x1bOF", "\x7f"

# Each starts where the last one ended.
ACTIONS = {
    "down": DOWN,
    "page down": PAGE_DOWN,
    "end": END,
    "home": HOME,
    "first unfold": "+",
    "fold": "+",
    "next unfold": DOWN * 9 + "+",
    "fold again": "+",
    "sort by a column": ">",
    "zoom into an object": "d",
    "zoom out": ESCAPE,
    "zoom into a function": "z",
    "zoom out again": ESCAPE,
    "new keys": "sdso\n",
    "keys that need new columns": "spid,symbol\n",
}


class Session:
    """A key is answered once a search that was typed after it shows its prompt."""

    def __init__(self, recording: str) -> None:
        self.process, self.terminal = pty.fork()
        if not self.process:
            fcntl.ioctl(0, termios.TIOCSWINSZ, struct.pack("4H", 50, 160, 0, 0))
            os.execve(HOTLENS, [HOTLENS, "report", "-i", recording], {**os.environ, "TERM": "xterm"})

    def wait_for(self, text: bytes) -> None:
        shown = b""
        while text not in shown:
            if not select.select([self.terminal], [], [], 60)[0]:
                raise SystemExit(f"bench: {text!r} never came")
            shown += os.read(self.terminal, 1 << 16)

    def seconds_for(self, keys: str) -> float:
        start = time.perf_counter()
        os.write(self.terminal, f"{keys}\x06".encode())
        self.wait_for(b"Search")
        seconds = time.perf_counter() - start
        os.write(self.terminal, b"\x15\n")
        while select.select([self.terminal], [], [], 0.1)[0]:
            os.read(self.terminal, 1 << 16)
        return seconds

    def end(self) -> None:
        os.close(self.terminal)
        os.waitpid(self.process, 0)


def run_once(recording: str) -> tuple[dict[str, float], float]:
    start = time.perf_counter()
    text = [HOTLENS, "report", "--stdio", "-g", "none", "-i", recording]
    subprocess.run(text, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
    middle = time.perf_counter()
    session = Session(recording)
    session.wait_for(b"Samples:")
    times = {"report --stdio -g none": middle - start, "first screen": time.perf_counter() - middle}
    times.update({name: session.seconds_for(keys) for name, keys in ACTIONS.items()})
    megabytes = peak_megabytes(session.process)
    session.end()
    return times, megabytes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recording", help="of one event")
    parser.add_argument("--runs", type=int, default=3, help="report the median of this many (default: 3)")
    options = parser.parse_args()
    runs = [run_once(options.recording) for _ in range(options.runs)]
    print_sessions(runs)


if __name__ == "__main__":
    main()
