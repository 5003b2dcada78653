#!/usr/bin/env python3
"""Keeps the samples of many machines in ClickHouse, and gives them back as a samples table.

See docs/fleet.md."""

import argparse
import hashlib
import os
import re
import secrets
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from string import Template
from typing import IO

import shards
from shards import FleetError, ask, check_client, client_command

HERE = Path(__file__).resolve().parent
BUILT = HERE.parent / "build/hotlens"
END_OF_TIME = 2**64 - 1
EARLIEST_DATE = 10**18  # 2001; no machine has been up for that long
AT_ONCE = "--insert_distributed_sync=1"  # the insert returns when the shards have the rows

# ClickHouse writes these as they are, but a terminal, a spreadsheet or a reader of quoted cells acts on them.
CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
FORMULA = re.compile(r"""\t([=+@"]|-(?!\d+[\t\n]))""")


def sql(name: str) -> str:
    return (HERE / f"{name}.sql").read_text()


def literal(text: str) -> str:
    """No character of the text reaches the query, so it cannot be anything but text."""
    return f"unhex('{os.fsencode(text).hex()}')"


def fingerprint(recording: Path) -> str:
    files = sorted(filter(Path.is_file, recording.rglob("*"))) if recording.is_dir() else [recording]
    digests = []
    for path in files:
        if path.exists() and not path.is_file():
            raise FleetError(f"{path} can be read only once; save it as a file first")
        with path.open("rb") as file:
            digests.append(hashlib.file_digest(file, "sha256").hexdigest())
    return digests[0] if len(digests) == 1 else hashlib.sha256("".join(digests).encode()).hexdigest()


def insert_samples(client: Path, titles: bytes, lines: IO[bytes], load_id: int) -> dict[bytes, list[int]]:
    """Returns each host's first and last time. This ClickHouse ignores titles, so the query lists them."""
    columns = titles.decode().split()
    time_at, host_at = columns.index("time"), columns.index("host")
    query = f"INSERT INTO hotlens.samples (load_id, {', '.join(columns)}) FORMAT TabSeparated"
    command = client_command(client, AT_ONCE, "--max_insert_block_size=65536", f"--query={query}")
    prefix, cuts = b"%d\t" % load_id, max(time_at, host_at) + 1
    spans: dict[bytes, list[int]] = {}
    with tempfile.TemporaryFile() as complaints:
        insert = subprocess.Popen(command, stdin=subprocess.PIPE, stderr=complaints, bufsize=1 << 20)
        assert insert.stdin
        with suppress(BrokenPipeError), insert.stdin:
            for line in lines:
                if not line.endswith(b"\n"):
                    break  # the export was cut short, and says why
                cells = line.split(b"\t", cuts)
                time = int(cells[time_at])
                spans.setdefault(cells[host_at], [time, time])[1] = time
                insert.stdin.write(prefix + line)
        status = insert.wait()
        complaints.seek(0)
        check_client(status, complaints.read())
    return spans


def load(client: Path, recording: Path, export: list[str]) -> str:
    """Returns what happened."""
    name, load_id = fingerprint(recording), secrets.randbits(64)
    is_whole = "count() > 0 AND uniqExact(host) >= max(host_count)"
    if ask(client, f"SELECT {is_whole} FROM hotlens.loads WHERE recording = '{name}'").strip() == "1":
        return "was loaded before, and is left as it is"
    with subprocess.Popen([*export, "-i", recording.absolute()], stdout=subprocess.PIPE) as table:
        assert table.stdout
        titles = table.stdout.readline()
        spans = insert_samples(client, titles, table.stdout, load_id) if titles else {}
    if table.returncode or not spans:
        raise FleetError(f"{recording} was not loaded, since its export failed")
    rows = b"".join(
        b"%s\t%d\t%s\t%d\t%d\t%d\n" % (name.encode(), load_id, host, len(spans), first, last)
        for host, (first, last) in spans.items()
    )
    ask(client, "INSERT INTO hotlens.loads FORMAT TabSeparated", AT_ONCE, rows=rows)
    if min(first for first, _ in spans.values()) < EARLIEST_DATE:
        return "is loaded, but no query by date will find it: record with -k CLOCK_MONOTONIC"
    return "is loaded"


def chosen_samples(options: argparse.Namespace) -> str:
    hosts = " OR ".join(f"host = {literal(host)}" for host in options.host)
    builds = " OR ".join(f"has(build_ids, {literal(build)})" for build in options.build_id)
    return Template(sql("chosen")).substitute(
        hosts=f"({hosts or 1})", builds=f"({builds or 1})", since=options.since, until=options.until
    )


def as_text(line: bytes) -> bytes:
    def escaped(text: str) -> str:
        return "".join(f"\\x{byte:02x}" for byte in text.encode())

    text = CONTROL.sub(lambda found: escaped(found[0]), line.decode(errors="backslashreplace"))
    return FORMULA.sub(lambda found: "\t" + escaped(found[1]), "\t" + text)[1:].encode()


@contextmanager
def whole_output(path: Path | None) -> Iterator[IO[bytes]]:
    if not path or (path.exists() and not path.is_file()):
        with open(path or sys.stdout.fileno(), "wb", closefd=bool(path)) as stream:
            yield stream
        return
    path = path.resolve()
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        with (Path(folder) / path.name).open("wb") as file:
            yield file
        os.replace(file.name, path)


def client_of(options: argparse.Namespace) -> Path:
    given: Path | None = options.client_config
    if given and not given.is_file():  # the client would quietly go to its default server
        raise FleetError(f"there is no file {given}")
    return given or shards.running_shards(options.folder)[0].client


def command_start(options: argparse.Namespace) -> None:
    for port in shards.start(options.folder, options.ports, sql("schema")):
        print(f"a shard listens on {shards.LOOPBACK}:{port}")


def command_stop(options: argparse.Namespace) -> None:
    shards.stop(options.folder)


def command_status(options: argparse.Namespace) -> None:
    query = (
        "SELECT sum(rows), sum(bytes_on_disk) FROM system.parts "
        "WHERE active AND database = 'hotlens' AND table = 'samples_local'"
    )
    running = shards.running_shards(options.folder)
    print("shard\tlines\tbytes")
    for number, shard in enumerate(running, 1):
        print(number, ask(shard.client, query).strip() or "0\t0", sep="\t")


def command_load(options: argparse.Namespace) -> None:
    client, failures = client_of(options), 0
    export = [options.hotlens, "export", "--format", "samples"]
    export += ["--symfs", options.symfs] if options.symfs else []
    for recording in options.recordings:
        try:
            print(recording, load(client, recording, export), flush=True)
        except (FleetError, OSError) as error:
            print(f"fleet: {error}", file=sys.stderr)
            failures += 1
    sys.exit(1 if failures else 0)


def command_query(options: argparse.Namespace) -> None:
    query = Template(sql("summed" if options.summed else "raw")).substitute(chosen=chosen_samples(options))
    command = client_command(client_of(options), f"--query={query}")
    with whole_output(options.output) as output, tempfile.TemporaryFile() as complaints:
        with subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=complaints
        ) as client:
            assert client.stdout
            titles, first = client.stdout.readline(), client.stdout.readline()
            if first:
                output.write(titles + as_text(first))
                output.writelines(map(as_text, client.stdout))
        complaints.seek(0)
        check_client(client.returncode, complaints.read())
        if not first:
            raise FleetError("no sample matches; ask for other hosts, times or builds")


def nanoseconds(text: str) -> int:
    if text.isdecimal() and len(text) > len("YYYYMMDD"):
        return min(int(text), END_OF_TIME)
    try:
        moment = datetime.fromisoformat(text.strip())
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is no time such as 2027-01-02T15:04") from None
    since_1970 = moment.replace(tzinfo=moment.tzinfo or UTC) - datetime.fromtimestamp(0, UTC)
    return max(0, min(since_1970 // timedelta(microseconds=1) * 1000, END_OF_TIME))


def build_id(text: str) -> str:
    if not re.fullmatch(r"(?:[0-9a-fA-F]{2})+", text.strip()):
        raise argparse.ArgumentTypeError(f"{text!r} is no build id; `readelf -n` shows a binary's")
    return text.strip().lower()[:40]  # perf keeps 20 bytes


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="fleet", description=__doc__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    added = {}
    for name, run, summary in (
        ("start", command_start, "start two shards on loopback"),
        ("load", command_load, "add recordings or samples tables"),
        ("query", command_query, "write samples as a table"),
        ("status", command_status, "show what each shard holds"),
        ("stop", command_stop, "stop the shards, and keep their data"),
    ):
        added[name] = command = commands.add_parser(name, help=summary, description=summary)
        command.set_defaults(run=run)
        command.add_argument("--folder", type=Path, default="fleet-data", help="default: %(default)s")
        if name in ("load", "query"):
            command.add_argument("--client-config", type=Path, metavar="XML", help="use another cluster")
    added["start"].add_argument("--ports", type=int, nargs=2, default=[0, 0], help="default: free ones")

    add = added["load"].add_argument
    add("recordings", type=Path, nargs="+", metavar="FILE")
    add("--hotlens", default=str(BUILT) if BUILT.exists() else "hotlens", metavar="PROGRAM")
    add("--symfs", metavar="FOLDER", help="where the recordings' binaries are")

    add = added["query"].add_argument
    add("--host", action="append", default=[], help="only this host; may be repeated")
    add("--since", type=nanoseconds, default=0, metavar="TIME", help="ISO 8601 (UTC), or nanoseconds")
    add("--until", type=nanoseconds, default=END_OF_TIME, metavar="TIME", help="the first time left out")
    add("--build-id", type=build_id, action="append", default=[], help="only stacks with a frame in it")
    add("--summed", action="store_true", help="a line for each distinct stack, without times")
    add("-o", "--output", type=Path, metavar="FILE", help="default: standard output")
    return parser.parse_args()


def main() -> None:
    options = parse_arguments()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        options.run(options)
    except BrokenPipeError:
        pass  # the reader has seen enough
    except (FleetError, OSError) as error:
        sys.exit(f"fleet: {error}")
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)


if __name__ == "__main__":
    main()
