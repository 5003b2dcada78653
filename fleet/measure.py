#!/usr/bin/env python3
"""Measures what a sample of each recording costs on the wire and on disk, in shards of its own."""

import argparse
import re
import socket
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

import fleet
import shards
from shards import LOOPBACK, FleetError, ask


class Relay:
    """Passes connections on to a port, and counts the bytes in both directions."""

    def __init__(self, target: int) -> None:
        self.target, self.listener = target, socket.create_server((LOOPBACK, 0))
        self.sizes: list[int] = []
        threading.Thread(target=self.accept, daemon=True).start()

    def accept(self) -> None:
        while True:
            near, far = self.listener.accept()[0], socket.create_connection((LOOPBACK, self.target))
            for ends in ((near, far), (far, near)):
                threading.Thread(target=self.copy, args=ends, daemon=True).start()

    def copy(self, source: socket.socket, sink: socket.socket) -> None:
        while chunk := source.recv(1 << 16):
            self.sizes.append(len(chunk))
            sink.sendall(chunk)
        sink.shutdown(socket.SHUT_WR)


def measure(folder: Path, recording: Path, export: list[str]) -> str:
    relay = Relay(shards.start(folder, [0, 0], fleet.sql("schema"))[0])
    both = shards.shards_of(folder)
    relayed, port = folder / "relayed.xml", relay.listener.getsockname()[1]
    relayed.write_text(re.sub(r"<port>\d+", f"<port>{port}", both[0].client.read_text()))
    fleet.load(relayed, recording, export)
    parts = "SELECT sum(bytes_on_disk) FROM system.parts WHERE active AND database = 'hotlens'"
    disk = sum(int(ask(shard.client, parts).strip() or 0) for shard in both)
    totals = ask(both[0].client, "SELECT count(), sum(length(names)) FROM hotlens.samples")
    samples, frames = map(int, totals.split())
    text = len(subprocess.run([*export, "-i", recording], capture_output=True, check=True).stdout)
    shares = (f"{total / samples:.1f}" for total in (frames, text, sum(relay.sizes), disk))
    return "\t".join([recording.name, str(samples), *shares])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recordings", type=Path, nargs="+", metavar="FILE")
    parser.add_argument("--time", help="only this part of each, as for hotlens")
    options = parser.parse_args()
    export = [str(fleet.BUILT), "export", "--format", "samples"]
    export += ["--time", options.time] if options.time else []
    print("recording\tsamples\tframes\ttext\twire\tdisk")
    for recording in options.recordings:
        with tempfile.TemporaryDirectory() as folder:
            try:
                print(measure(Path(folder), recording, export), flush=True)
            except (FleetError, OSError) as error:
                sys.exit(f"measure: {error}")
            finally:
                shards.stop(Path(folder))


if __name__ == "__main__":
    main()
