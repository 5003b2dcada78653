"""What the benchmark times. The keys, call-graph modes and export formats are those that the program lists,
so a new one is timed without a change here."""

import re
import subprocess
from collections.abc import Iterator
from typing import NamedTuple

from inputs import INPUTS
from workshop import ROOT

EXAMPLE = str(ROOT / "examples/recorded/primes.data")
SAME = "the same arguments"


class Case(NamedTuple):
    """In arguments, FILE stands for the recording."""

    input: str
    name: str
    ours: str
    theirs: str | None = SAME  # None where perf cannot do the job

    @property
    def title(self) -> str:
        return f"{self.input}:{self.name}"


# The input for a key is that of the first pattern that matches all of it.
KEY_INPUTS = {
    r"(dso|symbol|srcline|addr)_(from|to)|mispredict|abort|in_tx|cycles|ipc.*": "branches",
    r".*(weight.?|_lat|_cyc|[di]addr|page_size)|mem|tlb|snoop|b?locked|dcacheline": "memory",
    r"cpu|socket|cgroup|transaction": "memory",
    r"parent|overhead_children": "fp",
    r"trace": "trace",
    r".*": "flat",
}
# perf takes these only in its memory mode.
MEMORY_MODE_KEYS = r".*[di]addr|data_page_size|mem|tlb|snoop|b?locked|dcacheline"

# Options of `report` that both programs have.
REPORT_OPTIONS = {
    "flat": [
        "--hierarchy",
        "--header",
        "--header-only",
        "--stats",
        "--tasks",
        "--mmaps",
        "-n --show-total-period --show-cpu-utilization",
        "-t ,",
        "--percent-limit 1",
        "--time 10%-30%",
        "--dsos containers",
        "--symbol-filter=regex",
        "-v",
    ],
    "fp": ["--no-children", "--hierarchy", "-G", "--max-stack 4", "--ignore-callees=regex", "-p regex -x"],
    "dwarf": ["--no-inline", "--stats"],
    "zstd": ["--stats"],
    "compiler": ["--tasks", "--mmaps"],
    "processes": ["--tasks", "--mmaps"],
    "threads": ["-g fractal"],
    "cpus": ["-s cpu,pid -g none"],
    "trace": ["--hierarchy -s gfp_flags,bytes_req", "-s trace_fields", "--raw-trace"],
    "branches": ["--no-branch-stack", "--total-cycles"],
    "memory": ["--mem-mode"],
    "tiny": ["--header-only", "--stats", "--tasks", "--mmaps", "-s srcline"],
    "tiny-kernel": ["--header-only", "--stats", "-s comm", "-s srcline", "--kallsyms /proc/kallsyms"],
}
OUR_REPORT_OPTIONS = {
    "flat": ["--format json", "--format csv"],
    "fp": ["--format json", "--focus regex", "--hide-frames std::", "--collapse-recursion", "--callers main"],
}

# Unless told otherwise, perf reads only 127 frames of a stack.
DEEP = ["deep-chains", "deep-dumps"]
# perf reads a jitdump only through `perf inject`, which writes a file for each function.
ONLY_OURS = ["jit-dump"]

# There is no code to annotate.
ONLY_IN_KERNEL = ["trace", "many-events", "tiny-kernel"]

OTHER_CASES = [
    Case("deep-chains", "export folded", "export --format folded -i FILE", None),
    Case("fp", "diff --children", "diff --children FILE FILE", None),
    Case("tiny", "--version", "--version"),
    Case("tiny", "record", "record -N -o recorded.data -- true", None),
    Case("tiny", "top", "top --stdio --delay 0.1 --iterations 1 -- sha256sum /dev/zero", None),
    Case("flat", "archive", "archive -i FILE -o packed.tar.zst", None),
    Case("flat", "annotate --data-type", "annotate --stdio --data-type -i FILE"),
    Case("flat", "script -F ip,sym,srcline", "script -F ip,sym,srcline -i FILE"),
    Case("branches", "script -F brstacksym", "script -F brstacksym -i FILE"),
    Case("memory", "script -F addr,data_src,weight", "script -F addr,data_src,weight -i FILE"),
    Case("flat", "diff -s srcline", "diff -s srcline FILE FILE"),
    Case("branches", "diff -b", "diff -b FILE FILE", None),  # perf diff has another use for -b
]


def answer(hotlens: str, *arguments: str) -> str:
    result = subprocess.run([hotlens, *arguments], capture_output=True, text=True, check=False)
    return result.stdout + result.stderr


def choices(hotlens: str, option: str, introduction: str) -> list[str]:
    """The words that the program offers in place of one that it does not know."""
    message = answer(hotlens, "report", "-i", EXAMPLE, option, "zzzzzz")
    return [word for word in message.split(introduction)[1].strip().split(", ") if " " not in word]


def listed_in_help(hotlens: str, *command: str) -> list[str]:
    return re.findall(r"^  ([a-z]+)  ", answer(hotlens, *command, "--help"), re.MULTILINE)


def report(name: str, options: str, theirs: str | None = SAME) -> Case:
    return Case(name, f"report {options}".strip(), f"report --stdio {options} -i FILE", theirs)


def main_cases(name: str) -> Iterator[Case]:
    """What is timed on every input."""
    yield report(name, "")
    if INPUTS[name].stacks:
        yield report(name, "--no-children -g none")
    if name not in ONLY_IN_KERNEL:
        yield Case(name, "annotate", "annotate --stdio --max-functions 0 -i FILE", "annotate --stdio -i FILE")
    yield Case(name, "script", "script -i FILE")
    yield Case(name, "diff", "diff --no-children FILE FILE", "diff FILE FILE")  # perf compares no more
    yield Case(name, "info", "info -i FILE", None)


def like_for_like(case: Case) -> Case:
    if case.input in ONLY_OURS:
        return case._replace(theirs=None)
    if case.input in DEEP and case.theirs == SAME:
        return case._replace(theirs=f"{case.ours} --max-stack 1024")
    return case


def key_case(key: str) -> Case:
    name = next(name for pattern, name in KEY_INPUTS.items() if re.fullmatch(pattern, key))
    mode = "--mem-mode " if re.fullmatch(MEMORY_MODE_KEYS, key) else ""
    return report(name, f"{mode}-s {key}")


def all_cases(hotlens: str) -> Iterator[Case]:
    for name in INPUTS:
        yield from map(like_for_like, main_cases(name))
    yield from map(key_case, choices(hotlens, "-s", "the keys are "))
    for mode in choices(hotlens, "-g", "choose from: "):
        yield report("fp", f"-g {mode}")
    for form in listed_in_help(hotlens, "export"):
        for name in ("fp", "dwarf"):
            yield Case(name, f"export {form}", f"export --format {form} -i FILE", None)
    for table, theirs in (REPORT_OPTIONS, SAME), (OUR_REPORT_OPTIONS, None):
        for name, options in table.items():
            yield from (report(name, option, theirs) for option in options)
    yield from OTHER_CASES
