"""fleet/fleet.py on two real ClickHouse shards. `./dev test-fleet` runs this; the default run does not."""

import os
import re
import socket
import struct
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest
from conftest import BINARY

from support.encoding import Event
from support.forms import Feature
from support.recording import Recording
from support.running import Tool
from support.scenes import LIBRARY, PID

SCRIPT = Path(__file__).parents[2] / "fleet/fleet.py"
CLOCK_DATA, MONOTONIC, SECOND = 29, 1, 10**9
NOON = 1_767_268_800 * SECOND  # 2026-01-01T12:00Z
AWKWARD = "=x' OR 1=1 OR '\\\x1b[2J é $until"
HOSTS = ["web-1", "web-2", "web-3", "web-4", "db-1", AWKWARD]
OTHER_BUILD = bytes(range(20))


class Fleet(Tool):
    def __init__(self, folder):
        super().__init__(sys.executable, folder)

    def run(self, *words, **how):
        return self(SCRIPT, *words, **how)

    def load(self, *paths, program=BINARY, **how):
        return self.run("load", "--hotlens", program, *paths, **how)

    def query(self, *options):
        self.run("query", "-o", "answer.tsv", *options)
        return self.folder / "answer.tsv"

    def samples(self, *options):
        """By host, as it is written."""
        titles, *lines = (line.split("\t") for line in self.query(*options).read_text().split("\n")[:-1])
        sums = Counter()
        for line in lines:
            sums[line[titles.index("host")]] += int(line[titles.index("samples")])
        return sums

    def lines_by_shard(self):
        return [int(line.split()[1]) for line in self.run("status").stdout.splitlines()[1:]]


def recording_on(host, program, size, start=NOON):
    """A sample each second from `start`: `size` in alpha, then as many in beta, then a page fault."""
    recording = Recording(Event("cpu-clock", clock=MONOTONIC), Event("page-faults", clock=MONOTONIC))
    recording.features[Feature.HOSTNAME] = host
    recording.features[CLOCK_DATA] = struct.pack("<IIQQ", 1, MONOTONIC, start, 10 * SECOND)
    recording.comm(PID, "app")
    program.map_into(recording, PID)
    recording.build_id(program.path, program.build_id)
    recording.mmap(PID, LIBRARY, 0x1000, "/missing/libone.so", build_id=OTHER_BUILD)
    for index in range(2 * size):
        leaf, time = program.at("alpha" if index < size else "beta", 8), (10 + index) * SECOND
        recording.sample(PID, leaf, callers=[program.at("main", 8)], time=time, period=100 + index)
    time = (10 + 2 * size) * SECOND
    recording.sample(PID, program.at("gamma", 8), callers=[LIBRARY + 8], time=time, event=1, period=7)
    return recording


@pytest.fixture(scope="module")
def recordings(abc, tmp_path_factory):
    folder = tmp_path_factory.mktemp("recordings")
    return [recording_on(host, abc, 10 + i).write(folder / f"{i}.data") for i, host in enumerate(HOSTS)]


def started(folder):
    fleet = Fleet(folder)
    fleet.ports = [int(port) for port in re.findall(r":(\d+)", fleet.run("start").stdout)]
    yield fleet
    fleet.run("stop")


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    yield from started(tmp_path_factory.mktemp("fleet"))


@pytest.fixture(scope="module")
def fleet(shared, recordings):
    """With the recordings, and not to be changed."""
    shared.load(*recordings)
    return shared


@pytest.fixture
def empty(tmp_path):
    yield from started(tmp_path)


def totals(hotlens, *paths):
    """By event, host and function."""
    more = [word for path in paths[1:] for word in ("-i", path)]
    tables = hotlens.tables(paths[0], *more, "-s", "host,symbol", "--show-total-period")
    return {
        (event, row["Host"], row.symbol): (row["Samples"], row["Period"], row["Children"])
        for event, rows in tables.items()
        for row in rows
    }


@pytest.mark.parametrize("options", [[], ["--summed"]])
def test_totals_equal_a_local_merge(hotlens, fleet, recordings, options):
    merged = totals(hotlens, *recordings)
    assert merged["cpu-clock", "web-1", "alpha"][:2] == (10, sum(range(100, 110)))
    assert merged["page-faults", "db-1", "gamma"][:2] == (1, 7)
    assert totals(hotlens, fleet.query(*options)) == merged


def test_both_shards_hold_data(fleet):
    lines = fleet.lines_by_shard()
    assert len(lines) == 2 and all(lines)
    assert sum(lines) == sum(2 * (10 + index) + 1 for index in range(len(HOSTS)))


def test_a_summed_table_has_a_line_for_each_stack(fleet):
    assert len(fleet.query("--summed", "--host", "web-1").read_text().splitlines()) == 1 + 3


@pytest.mark.parametrize("form", [[], ["--summed"]])
def test_queries_choose_by_host_time_and_build(fleet, abc, form):
    two = [*form, "--host", "web-1", "--host", "db-1"]
    assert fleet.samples(*two) == {"web-1": 21, "db-1": 29}
    span = ["--since", "2026-01-01T12:00:18", "--until", "2026-01-01T13:00:25+01:00"]
    assert fleet.samples(*two, *span) == {"web-1": 3, "db-1": 7}
    assert fleet.samples(*two, "--until", NOON + 1) == {"web-1": 1, "db-1": 1}
    assert fleet.samples(*two, "--build-id", OTHER_BUILD.hex().upper()) == {"web-1": 1, "db-1": 1}
    assert fleet.samples(*two, "--build-id", abc.build_id.hex()) == {"web-1": 21, "db-1": 29}


def test_a_host_name_stays_text(fleet):
    ((written, count),) = fleet.samples(f"--host={AWKWARD}").items()
    assert count == 31
    assert written.startswith("\\x3d") and "\x1b" not in written
    assert "no sample matches" in fleet.error(SCRIPT, "query", "--host", "x' OR '1'='1")


def test_a_failed_query_leaves_an_earlier_output_alone(fleet):
    (fleet.folder / "kept").write_text("earlier")
    fleet.error(SCRIPT, "query", "--host", "absent", "-o", "kept")
    assert (fleet.folder / "kept").read_text() == "earlier"


def test_a_recording_counts_once_under_any_name(fleet, recordings, tmp_path):
    before = fleet.lines_by_shard()
    (tmp_path / "copy").write_bytes(recordings[0].read_bytes())
    assert "was loaded before" in fleet.load(tmp_path / "copy").stdout
    assert fleet.lines_by_shard() == before


def exporter(folder, body):
    path = folder / "exporter"
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


def test_neither_a_broken_load_nor_two_at_once_add_anything(empty, recordings, abc, tmp_path):
    empty.load(recordings[0], program=exporter(tmp_path, f'"{BINARY}" "$@" | head -n 6; exit 1'), status=1)
    assert sum(empty.lines_by_shard()) == 5
    assert "no sample matches" in empty.error(SCRIPT, "query")

    rival = f'"{sys.executable}" "{SCRIPT}" load --hotlens "{BINARY}" "{recordings[0]}" >&2'
    empty.load(recordings[0], program=exporter(tmp_path, f'{rival}; exec "{BINARY}" "$@"'))
    assert sum(empty.lines_by_shard()) == 5 + 2 * 21
    assert empty.samples() == {"web-1": 21}

    empty.load(recording_on("web-1", abc, 10, start=NOON + 86400 * SECOND))
    assert empty.samples() == {"web-1": 42}


def test_a_table_of_several_hosts_loads_and_outlasts_a_restart(fleet, empty):
    empty.load(fleet.query())
    empty.run("stop")
    empty.run("start")
    assert empty.samples() == fleet.samples()


def server_ids(fleet):
    return [int(path.read_text()) for path in sorted(fleet.folder.glob("fleet-data/shard-*/pid"))]


def test_the_shards_listen_on_one_loopback_port_each(fleet):
    for pid, port in zip(server_ids(fleet), fleet.ports, strict=True):
        own = {os.path.realpath(link).split("/")[-1] for link in Path(f"/proc/{pid}/fd").iterdir()}
        rows = [
            line.split() for path in Path("/proc/net").glob("tcp*") for line in path.read_text().splitlines()
        ]
        listening = [row[1] for row in rows if row[3] == "0A" and f"socket:[{row[9]}]" in own]
        assert listening == [f"0100007F:{port:04X}"]


def test_stop_ends_its_own_servers_and_no_other_process(fleet, empty):
    servers = server_ids(empty)
    empty.run("stop")
    assert not any(Path(f"/proc/{pid}/exe").exists() for pid in servers)
    assert all(fleet.lines_by_shard())
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as bystander:
        (empty.folder / "fleet-data/shard-1/pid").write_text(str(bystander.pid))
        empty.run("stop")
    assert bystander.returncode == 0


def test_start_refuses_a_port_in_use_and_a_folder_with_other_files(tmp_path):
    fleet = Fleet(tmp_path)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "choose other --ports" in fleet.error(SCRIPT, "start", "--ports", 0, taken.getsockname()[1])
    assert "holds other files" in fleet.error(SCRIPT, "start", "--folder", tmp_path)
    assert "use `start`" in fleet.error(SCRIPT, "query")
