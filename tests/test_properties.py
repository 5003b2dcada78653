"""What must hold for every recording, tried on seeded random ones."""

import json
import random
import struct
from collections import Counter, namedtuple

import pytest
import zstandard

from support import FORMS, KERNEL_START, Recording
from support.forms import COMPRESSED, COMPRESSED2
from support.recording import SAMPLE
from support.scenes import LIBRARY, PID

pytestmark = pytest.mark.optimised

SOURCE = """
static inline __attribute__((always_inline)) void twice(void (*callee)(void)) { callee(); callee(); }
void leaf(void) {}
void left(void);
void right(void) { twice(left); leaf(); }
void left(void) { twice(right); left(); }
int main(void) { left(); right(); }
"""
FUNCTIONS = ("leaf", "left", "right", "main")
EVENTS = ("cycles", "page-faults")
SEEDS = range(6)
PIPE_HEADER_SIZE, DATA_SECTION_AT = 16, 40

Places = namedtuple("Places", "program instructions returns")


@pytest.fixture(scope="module")
def places(compile_program):
    program = compile_program(SOURCE)
    instructions = [program.bias + one.address for name in FUNCTIONS for one in program.instructions(name)]
    return Places(program, instructions, [address for name in FUNCTIONS for address in program.returns(name)])


def random_recording(places, seed, samples=300):
    """Has recursion, inlined frames, the kernel, a missing library, unmapped addresses, empty chains and new
    processes. Returns it with each event's periods, no two of which are alike."""
    choose, recording = random.Random(seed), Recording(*EVENTS[: 1 + seed % 2])
    recording.kernel()
    recording.comm(PID, "first")
    places.program.map_into(recording, PID)
    recording.mmap(PID, LIBRARY, 0x1000, "/missing/libone.so")
    strangers, pids = [LIBRARY + 16, LIBRARY + 32, 0x1234], [PID]
    periods = [[] for _ in recording.events]
    for index, period in enumerate(choose.sample(range(1, 10**6), samples)):
        if choose.random() < 0.1:
            recording.fork(PID + len(pids), choose.choice(pids))
            pids.append(PID + len(pids))
            recording.comm(pids[-1], f"job{choose.randrange(3)}")
            recording.round()
        callers = choose.choices(places.returns + strangers, k=choose.randrange(12))
        stack = [KERNEL_START + 8] * (choose.random() < 0.2)
        stack += [choose.choice(places.instructions + strangers), *callers]
        chain = {"callers": stack[1:]} if choose.random() < 0.9 else {"callchain": []}
        event = index % len(periods)
        recording.sample(choose.choice(pids), stack[0], event=event, period=period, cpu=index % 4, **chain)
        periods[event].append(period)
    return recording, periods


@pytest.fixture(scope="module", params=SEEDS)
def made(request, places, tmp_path_factory):
    recording, periods = random_recording(places, request.param)
    return recording.write(tmp_path_factory.mktemp("random") / "perf.data"), periods


def json_of(hotlens, *arguments):
    return json.loads(hotlens(*arguments, "--format", "json").stdout)


@pytest.mark.parametrize("keys", ["comm,dso,symbol", "dso", "srcline", "cpu,symbol"])
def test_self_sums_to_the_total_and_inclusive_lies_between_them(hotlens, made, keys):
    path, periods = made
    tables = json_of(hotlens, "report", "-i", path, "--children", "-g", "none", "-s", keys)["tables"]
    for table, written in zip(tables, periods, strict=True):
        rows = table["rows"]
        assert sum(row["sample"][0] for row in rows) == len(written)
        assert sum(row["period"][0] for row in rows) == sum(written)
        for row in rows:
            assert row["overhead"][0] == pytest.approx(100 * row["period"][0] / sum(written), abs=0.01)
            assert row["overhead"][0] <= row["overhead_children"][0] <= 100


def test_a_call_costs_from_its_largest_callee_to_itself_and_all_callees(hotlens, made):
    path, periods = made
    functions = json_of(hotlens, "annotate", "-i", path)["functions"]
    instructions = [row for function in functions for row in function["instructions"]]
    assert sum(len(row["callees"]) > 1 for row in instructions) > 5
    for event, written in enumerate(periods):
        for row in instructions:
            callees = [callee["inclusive"][event] for callee in row["callees"]]
            assert max(callees, default=0) <= row["inclusive"][event] <= row["self"][event] + sum(callees)
        for function in functions:
            for rows in (function["instructions"], function["lines"]):
                assert sum(row["self"][event] for row in rows) == function["self"][event]
                for row in rows:
                    assert row["self"][event] <= row["inclusive"][event] <= function["inclusive"][event]
            assert function["inclusive"][event] <= len(written)


@pytest.mark.parametrize("seed", SEEDS[:2])
def test_every_form_gives_one_answer(hotlens, places, tmp_path, seed):
    recording, _ = random_recording(places, seed, samples=100)
    commands = ["report --format json --children", "annotate --format json", "script"]
    answers = {}
    for form, how in FORMS.items():
        path = recording.write(tmp_path / form, chunk=random.Random(seed).randint(9, 999), **how)
        answers[form] = [hotlens(*command.split(), "-i", path).stdout for command in commands]
        assert answers[form] == answers["file"], form
    assert all(answers["file"])


def whole_records(data, order):
    at = 0
    while at + 8 <= len(data):
        kind, _, size = struct.unpack_from(order + "IHH", data, at)
        if at + size > len(data):
            return
        yield kind, data[at + 8 : at + size]
        at += size


def count_samples(data, order):
    """In a run of records that may end anywhere."""
    stream, unpacked, count = zstandard.ZstdDecompressor().decompressobj(), b"", 0
    for kind, body in whole_records(data, order):
        count += kind == SAMPLE
        if kind == COMPRESSED:
            unpacked += stream.decompress(body)
        elif kind == COMPRESSED2:
            unpacked += stream.decompress(body[8 : 8 + struct.unpack_from(order + "Q", body)[0]])
    return count + sum(kind == SAMPLE for kind, _ in whole_records(unpacked, order))


def records_within(data, how, order):
    """Where they start and end."""
    if how.get("form") == "directory":
        return 0, len(data)
    if how.get("form") == "pipe":
        return PIPE_HEADER_SIZE, len(data)
    start, size = struct.unpack_from(order + "QQ", data, DATA_SECTION_AT)
    return start, start + size


@pytest.mark.parametrize("form", FORMS)
def test_a_cut_at_any_byte_gives_the_samples_before_it_or_one_line(hotlens, places, tmp_path, form):
    how, choose = FORMS[form], random.Random(form)
    order, is_folder = ">" if "order" in how else "<", how.get("form") == "directory"
    recording, _ = random_recording(places, 0, samples=20)
    path = recording.write(tmp_path / "data", chunk=300, **how, **({"parts": 1} if is_folder else {}))
    file = path / "data.0" if is_folder else path
    data = file.read_bytes()
    start, end = records_within(data, how, order)
    command = ("script", "-i", path, "-F", "comm,tid,time,period,ip,sym,dso")
    samples = [sample + "\n\n" for sample in hotlens(*command).stdout.split("\n\n")[:-1]]
    assert len(samples) == 20
    outcomes = Counter()
    for size in [start, end - 1, len(data) - 1, *choose.sample(range(len(data)), 20)]:
        file.write_bytes(data[:size])
        count = count_samples(data[start : min(size, end)], order)
        if count:
            assert hotlens(*command).stdout == "".join(samples[:count]), size
        else:
            assert str(path) in hotlens.error(*command), size
        outcomes[count] += 1
    assert len(outcomes) > 4
