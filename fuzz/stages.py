"""For each target of targets.c: the folder that it runs in (see stage.h), and its seeds."""

import os
import shutil
import struct
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import recordings
from recordings import BUILD_ID, JIT, PID, TEXT_START

from support import FORMS, Feature, Recording
from support.encoding import Packer
from support.tracing import FIRST_ID, tracing_data

HERE = Path(__file__).resolve().parent
ALONE = 255  # a choice that runs a small parser without a command

TABLES = [
    "report --stdio",
    "report --stdio -g folded,callee,srcline --no-branch-stack -s pid,cpu,socket,time,srcline,symoff",
    "report --stdio -H -s comm,dso,symbol --time 10%-90%",
    "report --format json -g fractal --group",
    "info --format json",
    "diff whole.data input",
    "report --format csv -i whole.data",
    *(f"export --format {name}" for name in "folded samples firefox svg pprof callgrind html".split()),
]
CODE = [
    "annotate --stdio",
    "annotate --format json --code-with-type",
    "annotate --stdio --data-type",
    "script -F +srcline,+symoff",
    "archive -o packed.tar.zst",
    "report --stdio -s type,typeoff,srcfile",
    "report --stdio --branch-history",
    "report --stdio --total-cycles",
]
HEADERS = ["report --header-only -I", "info", "report --stdio -s socket,symbol", "script --header"]
RECORDS = ["report --stdio --mem-mode", "report --stats", "report --mmaps", "script -F +brstacksym,+data_src"]
TRACES = ["script", "report --stdio", "report --stdio -s v,s,a,r,c,p", "export --format firefox"]
JITS = ["report --stdio -s symbol,srcline", "annotate --stdio", "script", "export --format pprof"]

QUERIES = [
    "--sort=comm,dso,symbol,srcline --hierarchy --percent-limit=1.5 --column-widths=8,0,3",
    "--fields=overhead,sample,period,symoff,time --time-quantum=2us --ns --field-separator=;",
    "--sort={overhead,cpu},parent --parent=^b.*a$ --exclude-other --group --group-sort-idx=1",
    "--call-graph=fractal,0.5,3,callee,address,count --max-stack=2 --inverted --no-children",
    "--time=1.000001,1.00002 --cpu=0,1-3 --pid=100 --tid=100,101 --comms=app --socket-filter=0",
    "--time=10%/2,30%-90% --dsos=program --symbols=alpha,beta --percentage=relative",
    "--time=1us,20us --focus=al.*|beta --ignore=^x --hide-frames=price --collapse-recursion",
    "--callers=alpha --symbol-filter=a --ignore-callees=start --format=json",
    "--callees=beta --hide-unresolved --format=csv",
    "--branch-stack --sort=symbol_from,srcline_to,mispredict,cycles,ipc",
    "--mem-mode --sort=mem,snoop,dcacheline,local_weight,typeoff",
    "--fields=comm,tid,time,ip,sym,dso --fields=-time,+period",
    "--columns=self,inclusive --sort=self --max-functions=2 --layout=source --percent-type=global-period",
    "--data-type=order --field=price",
]
REQUESTS = [
    "summary",
    "report?keys=dso,symbol&hierarchy=1&open=1&toggled=a&first=1&count=5&search=a&sort=symbol&find=a",
    "flame?up=1&width=100&event=1 matches?search=al trail?z=function:alpha&z=time:0-9000",
    "tree?bottom-up=1&least=1000&most=2 tree-search?text=beta",
    "functions?search=a&sort=self&reverse=1 calls?symbol=alpha&dso=program&which=0",
    "timeline?by=thread&buckets=16&ids=1 markers?by=thread&track=100&from=0&to=99999&backward=1&only=1",
    "markers?by=cpu&track=1&from=0&to=99999&past=1",
    "chart?thread=100&from=0&to=20000&width=50&list=1",
    "annotate?symbol=alpha&dso=program&copy=0&source=0 annotate",
    "types fields?id=0&dso=program&all=1&sort=size uses?id=0&dso=program&row=1",
    "diff?keys=symbol&sort=self&significant=1&symbol=alpha diff-flame?widths=before diff-matches?search=a",
]
CONFIG = """# a comment
[report]
    sort_order = comm,"dso" ; another
    children = off\r
    percent-limit = 0.5
    group
[call-graph "sub"] order = callee
[call-graph]
    print-type = fractal
    sort-key = \\
address
    threshold = 1%
    print-limit = 3
[annotate]
    show_nr_jumps = "a\\tb\\\\"
[hist] percentage = relative
[colors] top = red, default
"""
BUILDS = [
    "gcc -O2 -g",
    "gcc -O2 -gdwarf-4 -fno-asynchronous-unwind-tables -fdebug-types-section",
    "gcc -O0 -g -gz",
    "gcc -O2 -g -xc++ -flto",
    "gcc -O2 -s",
    "clang -O2 -g",
]

Seeds = list[bytes]


@dataclass
class Stage:
    folder: Path
    hotlens: Path

    def write(self, name: str, contents: bytes | str) -> None:
        (self.folder / name).write_bytes(contents.encode() if isinstance(contents, str) else contents)

    def encode(self, recording: Recording, name: str = "input", **form: object) -> bytes:
        return Path(recording.write(self.folder / name, **form)).read_bytes()

    def offer(self, commands: list[str], inputs: list[bytes], read: str = "input") -> Seeds:
        """Sets the commands, and deals them out among the inputs."""
        lines = (
            line.replace("input", read) if line.startswith("diff") else f"{line} -i {read}"
            for line in commands
        )
        self.write("commands", "\n".join(f"{line} --symfs root --jobs 1" for line in lines))
        turns = range(max(len(commands), len(inputs)))
        return [bytes([turn % len(commands)]) + inputs[turn % len(inputs)] for turn in turns]

    def use_jobs(self, jobs: int) -> None:
        """In place of one, which is faster and repeats."""
        commands = self.folder / "commands"
        if commands.exists():
            commands.write_text(commands.read_text().replace("--jobs 1", f"--jobs {jobs}"))

    def set_template(self, template: bytes, slots: list[int]) -> None:
        self.write("template", template + bytes(-len(template) % 8))
        self.write("slots", struct.pack(f"{len(slots)}Q", *slots))

    def use_as_template(self, recording: Recording) -> list[bytes]:
        """Makes a slot of each feature, and returns their contents."""
        data = self.encode(recording)
        table = sum(struct.unpack_from("QQ", data, 40))
        slots = [table + 16 * index for index in range(int.from_bytes(data[72:104], "little").bit_count())]
        self.set_template(data, slots)
        return [data[at : at + size] for at, size in (struct.unpack_from("QQ", data, slot) for slot in slots)]

    def compile(self, build: str) -> bytes:
        link = f"-Wl,--build-id=0x{BUILD_ID.hex()},-z,noseparate-code,-z,norelro,-Ttext={TEXT_START:#x}"
        words = [*build.split(), "-shared", "-fPIC", "-nostdlib", f"-fdebug-prefix-map={HERE}=/", link]
        subprocess.run([*words, "program.c", "-o", self.folder / "compiled"], cwd=HERE, check=True)
        return (self.folder / "compiled").read_bytes()

    def environment(self) -> dict[str, str]:
        """Without the user's settings or symbol servers."""
        return {
            "PATH": os.environ["PATH"],
            "HOME": str(self.folder),
            "TMPDIR": str(self.folder),
            "PERF_CONFIG": "config",
            "HOTLENS_FUZZ_TARGET": self.folder.name,
            "G_SLICE": "always-malloc",
            "G_DEBUG": "fatal-criticals",
            "ASAN_OPTIONS": "max_allocation_size_mb=1024:quarantine_size_mb=32:handle_abort=1",
            "UBSAN_OPTIONS": "halt_on_error=1:print_stacktrace=1",
        }


def section_slots(elf: bytes) -> dict[bytes, int]:
    """Where each section's offset and size are, by its name."""
    (table,), (count, names_index) = struct.unpack_from("Q", elf, 40), struct.unpack_from("HH", elf, 60)
    (names,) = struct.unpack_from("Q", elf, table + 64 * names_index + 24)
    headers = range(table, table + 64 * count, 64)
    return {elf[names + struct.unpack_from("I", elf, at)[0] :].split(b"\0")[0]: at + 24 for at in headers}


def records(stage: Stage) -> Seeds:
    forms = [form for name, form in FORMS.items() if "directory" not in name and "zstd" not in name]
    inputs = [stage.encode(kind, **form) for form in forms for kind in recordings.every_kind()]
    inputs += [stage.encode(recordings.stacks(), zstd=kind, chunk=200) for kind in (1, 2)]
    inputs += [stage.encode(recordings.stacks(), unfinished=True)]
    return stage.offer(TABLES + CODE + HEADERS + RECORDS, inputs)


def features(stage: Stage) -> Seeds:
    recording = recordings.group()
    recording.build_id("/program", BUILD_ID)
    recording.features.update(recordings.machine_features(Packer("little")))
    stage.offer(HEADERS, [b""])
    bodies = enumerate(stage.use_as_template(recording))
    return [bytes([32 * command + slot]) + body for slot, body in bodies for command in range(len(HEADERS))]


def tracing(stage: Stage) -> Seeds:
    stage.use_as_template(recordings.traced())
    return stage.offer(
        TRACES, [recordings.traced(p).features[Feature.TRACING_DATA] for p in recordings.PRINTS]
    )


def trace_formats(stage: Stage) -> Seeds:
    stage.use_as_template(recordings.traced())
    stage.write("container", tracing_data([("demo", "")])[:-24])
    return stage.offer(TRACES, [recordings.tracepoint(p).text(FIRST_ID).encode() for p in recordings.PRINTS])


def also_alone(seeds: Seeds) -> Seeds:
    return seeds + [bytes([ALONE]) + seed[1:] for seed in seeds]


def jit_dump(stage: Stage) -> Seeds:
    stage.encode(recordings.generated()[0])
    return also_alone(stage.offer(JITS, [recordings.generated(order)[1] for order in ("little", "big")]))


def jit_map(stage: Stage) -> Seeds:
    stage.encode(recordings.generated(with_dump=False)[0])
    text = f"{JIT:x} 200 JS:*first a.js:1\n0x{JIT + 4:x} 0x10 Lsecond;::run\r\n{JIT + 0x100:x} 0 _ZN1a1bEv"
    return also_alone(stage.offer(JITS, [text.encode()]))


def frame_rules(stage: Stage) -> Seeds:
    program = (stage.folder / "root/program").read_bytes()
    slot = section_slots(program)[b".eh_frame"]
    start, size = struct.unpack_from("QQ", program, slot)
    stage.set_template(program.replace(b".eh_frame_hdr", b".no_frame_hdr"), [slot])
    return [bytes([choice]) + program[start : start + size] for choice in range(3)]


def binaries(stage: Stage) -> Seeds:
    commands = [*CODE, *TABLES[:2], "info", "diff whole.data input", *TABLES[-3:]]
    return stage.offer(commands, [stage.compile(build) for build in BUILDS], "whole.data")


def config(stage: Stage) -> Seeds:
    stage.encode(recordings.bare())
    return also_alone(stage.offer(["report --stdio"], [CONFIG.encode(), CONFIG.encode("utf-8-sig")]))


def tables(stage: Stage) -> Seeds:
    inputs = []
    for kind in (recordings.stacks, recordings.waits, recordings.group):
        stage.encode(kind())
        command = [str(stage.hotlens), *"export --format samples --symfs root -i input".split()]
        run = subprocess.run(
            command, cwd=stage.folder, env=stage.environment(), capture_output=True, check=True
        )
        inputs.append(run.stdout)
    inputs.append(b"comm,event,cost,samples,names\r\n\"app\",cycles,30,3,\"['le\\'af','main']\"\r\n")
    inputs.append("comm\tnames\napp\t['main']\n".encode("utf-16"))
    return stage.offer([*TABLES, "script", "annotate --stdio"], inputs)


def queries(stage: Stage) -> Seeds:
    stage.write("options", "\n".join({word.split("=")[0] for query in QUERIES for word in query.split()}))
    commands = [
        "report --stdio --no-branch-stack",
        "script",
        "annotate --stdio",
        "diff whole.data input",
        "export --format folded",
    ]
    stage.offer(commands, [b""], "whole.data")
    choices = [0] * (len(QUERIES) - 3) + [1, 2, 2]
    pairs = [*zip(choices, QUERIES, strict=True), (3, "--sort=symbol,srcline"), (4, QUERIES[6])]
    return [bytes([choice]) + query.replace(" ", "\n").encode() for choice, query in pairs]


def requests(stage: Stage) -> Seeds:
    stage.encode(recordings.waits(), "waits.data")
    zooms = "thread:100 process:100 command:app cpu:1 time:0-9000 callees:beta recursion: inlines: "
    zooms += "function:alpha no-function:beta hide-function:beta library:program hide-library:program"
    lines = [*REQUESTS, *(f"flame?z={zoom}" for zoom in zooms.split())]
    lines.append("flame?focus=0 tree?path=00000001")  # refused, since real keys are hashes
    lines.append(" ".join(reversed(REQUESTS[:-1])))  # each view then finds what the others have loaded
    return [
        bytes([2 * line.startswith("diff") + waits]) + line.replace(" ", "\n").encode()
        for line in lines
        for waits in (0, 1)
    ]


TARGETS: dict[str, Callable[[Stage], Seeds]] = {
    "records": records,
    "features": features,
    "tracing_data": tracing,
    "trace_formats": trace_formats,
    "jit_dump": jit_dump,
    "jit_map": jit_map,
    "frame_rules": frame_rules,
    "binaries": binaries,
    "config": config,
    "tables": tables,
    "queries": queries,
    "requests": requests,
}


def lay_out(target: str, parent: Path, build: Path) -> tuple[Stage, Seeds]:
    """Makes the target's stage afresh, in a folder of its name."""
    stage = Stage(parent.resolve() / target, build.resolve() / "hotlens")
    shutil.rmtree(stage.folder, ignore_errors=True)
    (stage.folder / "root/tmp").mkdir(parents=True)
    shutil.copy(HERE / "program.c", stage.folder / "root")
    stage.write("root/program", stage.compile(BUILDS[0]))
    stage.write(f"root/tmp/perf-{PID}.map", "")
    stage.write("config", "")
    stage.encode(recordings.whole(), "whole.data")
    return stage, TARGETS[target](stage)
