"""A stand-in for perf, for the machines and failures that cannot be had here. It records nothing."""

import sys

from support.recording import Recording

SCRIPT = """#!{python}
import sys
words = sys.argv[1:]
if {refusal!r} and ("/bin/true" not in words or {refuses_trial!r}):
    sys.exit({refusal!r})
if any(word.startswith({lacks!r}) for word in words):
    sys.exit("Error: unknown option")
with open({trial!r} if "/bin/true" in words else {stream!r}, "rb") as recording:
    sys.stdout.buffer.write(recording.read())
"""


def stand_in_perf(folder, *, trial=None, stream=None, lacks=(), refusal="", refuses_trial=True):
    """Returns the environment that makes it the only perf. `trial` and `stream` are the Recordings it writes
    for hotlens's trial and for the real command. It fails for the options in `lacks`."""
    tools = folder / "stand-in"
    tools.mkdir()
    (trial or Recording()).write(tools / "trial", "pipe")
    (stream or Recording()).write(tools / "stream", "pipe")
    paths = {name: str(tools / name) for name in ("trial", "stream")}
    (tools / "perf").write_text(
        SCRIPT.format(
            python=sys.executable, lacks=lacks, refusal=refusal, refuses_trial=refuses_trial, **paths
        )
    )
    (tools / "perf").chmod(0o755)
    return {"PATH": str(tools)}
