"""Several recordings as one input."""

import json
import os
import resource
import shutil
import subprocess

import pytest

from support.encoding import Event
from support.forms import Feature
from support.recording import KERNEL_START, Recording
from support.tracing import Trace, Tracepoint

SECOND = 1_000_000_000
CLOCK_FEATURE = 29
TWO_FUNCTIONS = "int {}(int x) {{ return x * 3; }}\nint {}(int x) {{ return x + 7; }}\nint main(void) {{}}\n"


def on_host(host, *events):
    recording = Recording(*events)
    recording.features[Feature.HOSTNAME] = host
    return recording


def running(program, counts, host="north", *, events=(), has_id=True, time=None, **mapping):
    """Process 5 of `host` runs the program, with so many samples in each function."""
    recording = on_host(host, *events)
    recording.comm(5, "app")
    program.map_into(recording, 5, **mapping, **({"build_id": program.build_id} if has_id else {}))
    for function, count in counts.items():
        recording.sample(5, program.at(function), count=count, time=time)
    return recording


def inputs(folder, *recordings):
    """Writes a.data, b.data and so on, and returns the pattern for them."""
    for letter, recording in zip("abcdef", recordings, strict=False):
        recording.write(folder / f"{letter}.data")
    return "?.data"


def rows(hotlens, data, keys, *options):
    """Unlike `samples`, this shows rows that look alike."""
    table = hotlens.report(data, "--no-children", "-s", keys, *options)
    return [tuple(str(value).strip() for value in list(row.values())[1:]) for row in table]


@pytest.fixture
def two_hosts(abc, tmp_path):
    north = running(abc, {"alpha": 3, "beta": 1}, "north", path="/gone/app-1", bias=0x5500_0000_0000)
    return inputs(tmp_path, north, running(abc, {"alpha": 4}, "south", bias=0x5600_0000_0000))


def test_one_build_at_two_paths_is_one_object_named_by_the_copy_that_exists(hotlens, two_hosts):
    assert rows(hotlens, two_hosts, "dso,symbol") == [("7", "abc", "[.] alpha"), ("1", "abc", "[.] beta")]


def test_one_build_has_one_annotation(hotlens, two_hosts):
    (function,) = json.loads(hotlens("annotate", "-i", two_hosts, "--format=json", "alpha").stdout)[
        "functions"
    ]
    assert function["self"] == [7 * Event().period]


def test_without_build_ids_one_file_is_still_one_object(hotlens, abc, tmp_path):
    data = inputs(tmp_path, *(running(abc, {"alpha": count}, has_id=False) for count in (2, 3)))
    assert rows(hotlens, data, "symbol") == [("5", "[.] alpha")]


def test_a_build_that_is_gone_does_not_borrow_the_names_of_its_successor(hotlens, compile_program, tmp_path):
    old, new = (compile_program(TWO_FUNCTIONS.format(*names)) for names in (("a", "b"), ("c", "d")))
    data = inputs(tmp_path, running(old, {"a": 2}, path=new.path), running(new, {"c": 3}))
    counts = hotlens.samples(data, "symbol")
    assert counts.pop("c") == 3
    assert [name[:2] for name in counts] == ["0x"]
    assert "a.data: " in hotlens("report", "-i", data).stderr


def test_file_and_host_are_keys_and_hosts_can_be_chosen(hotlens, two_hosts):
    assert rows(hotlens, two_hosts, "file,host") == [("4", "a.data", "north"), ("4", "b.data", "south")]
    assert rows(hotlens, "b.data", "file,host") == [("4", "b.data", "south")]
    assert hotlens.samples(two_hosts, "symbol", "--hosts", "south") == {"alpha": 4}
    assert "north" in hotlens.error("report", "-i", two_hosts, "--hosts", "nort")


def test_one_pid_on_two_hosts_is_two_threads(hotlens, web, two_hosts):
    assert rows(hotlens, two_hosts, "pid", "--pid", "5") == [("4", "5:app")] * 2
    server = web("-i", two_hosts)
    first, _ = server.get("api/timeline", by="thread")["tracks"]
    threads = server.get("api/chart", list=1, z=f"thread:{first['id']}")["threads"]
    assert [thread["cost"][0] for thread in threads] == [4]


def test_a_file_counts_once_under_any_name(hotlens, two_hosts, tmp_path):
    os.link(tmp_path / "a.data", tmp_path / "hard")
    os.symlink("b.data", tmp_path / "soft")
    assert hotlens.samples(two_hosts, "comm", "-i", "hard", "-i", "soft", "-i", "./a.data") == {"app": 8}


def test_a_name_that_looks_like_a_pattern_is_that_file(hotlens, abc, two_hosts, tmp_path):
    running(abc, {"gamma": 1}).write(tmp_path / "[ab].data")
    assert hotlens.samples("[ab].data", "symbol") == {"gamma": 1}


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("{a,c}.data", "ac"),
        ("{a,{b,c}}.d*", "abc"),
        ("{a,b}{.data,.none}", "ab"),
        ("{,x}b.data", "b"),
        ("{a,\\{d\\}}.data", "ad"),
        ("{e*", "e"),
    ],
)
def test_braces_list_alternatives(hotlens, tmp_path, pattern, expected):
    for name in ("a", "b", "c", "{d}", "{e"):
        recording = Recording()
        recording.comm(100, name.strip("{}"))
        recording.sample(100, 0x1000)
        recording.write(tmp_path / f"{name}.data")
    assert hotlens.samples(pattern, "comm") == dict.fromkeys(expected, 1)


def test_bad_inputs_are_named(hotlens, two_hosts, tmp_path):
    (tmp_path / "notes").write_text("no recording at all, but long enough")
    assert "no file matches z*.data" in hotlens.error("report", "-i", "z*.data")
    assert "notes" in hotlens.error("report", "-i", two_hosts, "-i", "notes")
    assert "archive reads one recording" in hotlens.error("archive", "-i", two_hosts, status=2)
    assert "recording" in hotlens.error("export", "--format=folded", "-i", two_hosts, "-o", "b.data")


def test_a_part_without_samples_is_only_a_warning(hotlens, abc, tmp_path):
    data = inputs(tmp_path, running(abc, {}), running(abc, {"alpha": 2}))
    assert hotlens.samples(data, "symbol") == {"alpha": 2}
    assert "a.data has no samples" in hotlens("report", "-i", data).stderr


def test_events_match_by_name_and_are_never_added_together(hotlens, abc, tmp_path):
    both = running(abc, {"alpha": 1}, events=[Event("cycles:u", code=(0, 0)), "cycles"])
    both.sample(5, abc.at("alpha"), event=1, count=2)
    tables = hotlens.tables(inputs(tmp_path, running(abc, {"alpha": 4}, events=["cycles"]), both))
    assert {name: table[0]["Samples"] for name, table in tables.items()} == {"cycles": 6, "cycles:u": 1}


def hit(*tracepoints, **values):
    trace = Trace(*tracepoints)
    trace.hit(tracepoints[-1], **values)
    return trace.recording


def test_tracepoints_merge_whatever_their_numbers_but_not_in_other_formats(hotlens, tmp_path):
    alloc, wider = (
        Tracepoint("demo:alloc", f, '"size=%d", REC->size') for f in ("int size", "u64 a; int size")
    )
    free = Tracepoint("demo:free", "u64 where", '"where=%lu", REC->where')
    tables = hotlens.tables(
        inputs(tmp_path, hit(alloc, size=8), hit(free, alloc, size=8), hit(free, where=3)), "-s", "trace"
    )
    shown = {name: [(row["Samples"], row["Trace output"]) for row in table] for name, table in tables.items()}
    assert shown == {"demo:alloc": [(2, "size=8")], "demo:free": [(1, "where=3")]}
    data = inputs(tmp_path, hit(alloc, size=8), hit(wider, size=8), hit(alloc))
    assert "another format in b.data than in a.data" in hotlens.error("report", "-i", data, "-s", "size")
    assert sum(hotlens.samples(data, "comm").values()) == 3


def test_one_kernel_in_two_boots_has_one_row_for_a_function(hotlens, tmp_path):
    def boot(start, build_id):
        recording = Recording()
        recording.build_id("[kernel.kallsyms]", build_id, mode=1)
        recording.kernel(start)
        recording.sample(5, start + 0x1010)
        return recording

    cached = tmp_path / "home/.debug/.build-id/aa" / ("aa" * 19)
    cached.mkdir(parents=True)
    names = ("_text", "schedule", "_etext")
    (cached / "kallsyms").write_text(
        "".join(f"{KERNEL_START + 0x1000 * i:x} T {name}\n" for i, name in enumerate(names))
    )
    boots = ((0, b"\xaa"), (0x200000, b"\xaa"), (0, b"\xbb"))
    data = inputs(tmp_path, *(boot(KERNEL_START + slide, byte * 20) for slide, byte in boots))
    assert rows(hotlens, data, "symbol") == [("2", "[k] schedule"), ("1", f"[k] {KERNEL_START + 0x1010:#x}")]


@pytest.mark.parametrize(
    ("slide", "expected"),
    [
        (0, [("2", "v=wake")]),
        (0x2000000, [("2", "v=wake")]),
        (0x1000, [("1", "v=0xffffffff81001010"), ("1", "v=0xffffffff81002010")]),
    ],
)
def test_a_field_names_a_kernel_function_unless_the_boots_disagree(hotlens, web, tmp_path, slide, expected):
    call = Tracepoint("demo:call", "unsigned long v", '"v=%ps", (void *)REC->v')
    boots = []
    for start in (KERNEL_START, KERNEL_START + slide):
        boots.append(hit(call, v=start + 0x1010))
        boots[-1].kernel(start)
    names = {"_text": 0, "wake": 0x1000, "_etext": 0x2000}
    (tmp_path / "symbols").write_text("".join(f"{KERNEL_START + at:x} T {n}\n" for n, at in names.items()))
    found = rows(hotlens, inputs(tmp_path, *boots), "trace", "--kallsyms=symbols")
    assert sorted(found) == sorted(expected)
    marker = web("-i", "?.data", "--kallsyms=symbols").get("api/markers")["marker"]
    assert marker["fields"] == [["v", "wake"]]


def test_a_jit_map_serves_one_host_but_not_two(hotlens, tmp_path):
    def compiled(host):
        recording = on_host(host)
        recording.mmap(5, 0x7000, 0x1000, "//anon")
        recording.sample(5, 0x7010)
        return recording

    (tmp_path / "root/tmp").mkdir(parents=True)
    (tmp_path / "root/tmp/perf-5.map").write_text("7000 100 hot\n")
    data = inputs(tmp_path, compiled("north"), compiled("north"))
    assert rows(hotlens, data, "symbol", "--symfs=root") == [("2", "[.] hot")]
    data = inputs(tmp_path, compiled("north"), compiled("south"))
    assert "hot" not in hotlens.samples(data, "symbol", "--symfs=root")


@pytest.mark.parametrize(("has_clock", "early"), [(False, {"alpha": 1, "beta": 1}), (True, {"beta": 1})])
def test_times_go_by_the_clock_or_else_from_each_start(hotlens, abc, tmp_path, has_clock, early):
    def recorded(function, uptime, day_time):
        recording = running(abc, {function: 1}, time=uptime * SECOND)
        recording.sample(5, abc.at("gamma"), time=(uptime + 2) * SECOND)
        if has_clock:
            recording.features[CLOCK_FEATURE] = lambda pack: pack(
                "IIQQ", 1, 1, day_time * SECOND, uptime * SECOND
            )
        return recording

    data = inputs(tmp_path, recorded("alpha", 10, 1_700_000_060), recorded("beta", 900, 1_700_000_000))
    assert hotlens.samples(data, "symbol", "--time", "0s,1s") == early


def test_archives_bring_their_own_binaries(hotlens, compile_program, tmp_path):
    for number, names in enumerate((("a", "b"), ("c", "d"))):
        program = compile_program(TWO_FUNCTIONS.format(*names))
        shutil.copy(program.path, tmp_path / "app")
        recording = running(program, {names[0]: number + 1}, path=tmp_path / "app", has_id=False)
        hotlens("archive", "-i", recording, "-o", f"{number}.tar.zst")
    (tmp_path / "app").unlink()
    assert hotlens.samples("*.tar.zst", "symbol") == {"a": 1, "c": 2}


def test_info_tells_of_each_file(hotlens, abc, tmp_path):
    lossy = running(abc, {"alpha": 1}, "south")
    lossy.lost(9)
    data = inputs(tmp_path, running(abc, {"alpha": 2}), lossy)
    info = json.loads(hotlens("info", "-i", data, "--format=json").stdout)
    assert {name: facts["host"] for name, facts in info["files"].items()} == {
        "a.data": "north",
        "b.data": "south",
    }
    assert "in b.data" in hotlens("report", "-i", data).stderr


@pytest.mark.threads
def test_many_parts_need_few_descriptors_and_no_order(hotlens, abc, tmp_path):
    names = [f"{number:03}.data" for number in range(100)]
    contents = [running(abc, {name: 1}).write(tmp_path / name).read_bytes() for name in ("alpha", "beta")]
    for number, name in enumerate(names):
        (tmp_path / name).write_bytes(contents[number % 4 == 0])
    command = ["report", "-s", "symbol,file"]
    limited = subprocess.run(
        [hotlens.program, *command, "--jobs=4", *(f"--input={name}" for name in reversed(names))],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (32, 32)),
        cwd=tmp_path,
        env=hotlens.environment,
        capture_output=True,
        text=True,
        check=True,
    )
    assert limited.stdout == hotlens(*command, "--jobs=1", "-i", "*.data").stdout
    assert hotlens.samples("*.data", "symbol") == {"alpha": 75, "beta": 25}


def test_a_samples_table_merges_with_a_recording_of_the_same_build(hotlens, two_hosts):
    hotlens("export", "--format=samples", "-i", "a.data", "-o", "a.tsv")
    assert rows(hotlens, "a.tsv", "symbol", "-i", "b.data")[0] == ("7", "[.] alpha")
