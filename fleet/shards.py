"""Two ClickHouse servers on loopback, with all that they keep in one private folder."""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import time
from contextlib import ExitStack
from pathlib import Path
from xml.sax.saxutils import escape

LOOPBACK = "127.0.0.1"
SHARDS = 2
PATIENCE_SECONDS = 60
MARK = "hotlens-fleet"  # a file that says whose folder this is

SERVER = """<yandex>
    <logger><level>warning</level><log>{folder}/server.log</log></logger>
    <listen_host>{address}</listen_host>
    <tcp_port>{port}</tcp_port>
    <path>{folder}/data/</path>
    <tmp_path>{folder}/data/tmp/</tmp_path>
    <users_config>users.xml</users_config>
    <mark_cache_size>268435456</mark_cache_size>
    <compression><case><method>zstd</method></case></compression>
    <remote_servers><hotlens>{shards}</hotlens></remote_servers>
</yandex>
"""
USERS = """<yandex>
    <profiles><default>
        <max_bytes_before_external_sort>1000000000</max_bytes_before_external_sort>
        <max_bytes_before_external_group_by>1000000000</max_bytes_before_external_group_by>
    </default></profiles>
    <quotas><default/></quotas>
    <users><default>
        <password>{password}</password>
        <networks><ip>{address}</ip></networks>
        <profile>default</profile>
        <quota>default</quota>
    </default></users>
</yandex>
"""
PLACE = "<host>{address}</host><port>{port}</port><user>default</user><password>{password}</password>"


class FleetError(Exception):
    """One line for the user."""


def client_command(config: Path, *options: str) -> list[str]:
    return ["clickhouse-client", f"--config-file={config}", "--compression=1", *options]


def check_client(status: int, complaint: bytes) -> None:
    if status:
        lines = complaint.decode(errors="replace").splitlines() or [f"status {status}"]
        raise FleetError("ClickHouse: " + next((line for line in lines if "Code:" in line), lines[0]))


def ask(config: Path, query: str, *options: str, rows: bytes = b"") -> str:
    command = client_command(config, *options, f"--query={query}")
    result = subprocess.run(command, input=rows, capture_output=True, check=False)
    check_client(result.returncode, result.stderr)
    return result.stdout.decode()


class Shard:
    def __init__(self, fleet: Path, number: int) -> None:
        self.folder = fleet.resolve() / f"shard-{number}"
        self.client = self.folder / "client.xml"
        self.config_option = f"--config-file={self.folder}/config.xml"

    def process(self) -> int | None:
        """The id of the server that was started here, unless it has ended or is another process's by now."""
        try:
            pid = int((self.folder / "pid").read_text())
            words = Path(f"/proc/{pid}/cmdline").read_bytes().split(b"\0")
        except (OSError, ValueError):
            return None
        return pid if os.fsencode(self.config_option) in words else None

    def configure(self, port: int, ports: list[int], password: str) -> None:
        places = {each: PLACE.format(address=LOOPBACK, port=each, password=password) for each in ports}
        shards = "".join(f"<shard><replica>{place}</replica></shard>" for place in places.values())
        server = SERVER.format(folder=escape(str(self.folder)), address=LOOPBACK, port=port, shards=shards)
        self.folder.mkdir(mode=0o700, exist_ok=True)
        (self.folder / "config.xml").write_text(server)
        (self.folder / "users.xml").write_text(USERS.format(address=LOOPBACK, password=password))
        self.client.write_text(f"<config>{places[port]}</config>\n")

    def launch(self) -> subprocess.Popen[bytes]:
        program = shutil.which("clickhouse-server") or "/usr/sbin/clickhouse-server"
        with (self.folder / "server.log").open("ab") as log:
            server = subprocess.Popen(
                [program, self.config_option],
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        (self.folder / "pid").write_text(f"{server.pid}\n")
        return server

    def await_answer(self, server: subprocess.Popen[bytes]) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while server.poll() is None and time.monotonic() < deadline:
            try:
                ask(self.client, "SELECT 1")
                return
            except FleetError:
                time.sleep(0.2)
        raise FleetError(f"a shard did not start; see {self.folder}/server.log")


def shards_of(folder: Path) -> list[Shard]:
    return [Shard(folder, number + 1) for number in range(SHARDS)]


def running_shards(folder: Path) -> list[Shard]:
    shards = shards_of(folder)
    if not all(shard.process() for shard in shards):
        raise FleetError(f"the shards of {folder} are not running; use `start`")
    return shards


def free_ports(wanted: list[int]) -> list[int]:
    """0 stands for any port."""
    ports = []
    with ExitStack() as stack:
        for port in wanted:
            probe = stack.enter_context(socket.socket())
            probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            try:
                probe.bind((LOOPBACK, port))
                probe.listen()
            except (OSError, OverflowError) as error:
                raise FleetError(f"cannot listen on port {port} ({error}); choose other --ports") from None
            ports.append(int(probe.getsockname()[1]))
    return ports


def start(folder: Path, wanted_ports: list[int], schema: str) -> list[int]:
    shards = shards_of(folder)
    if any(shard.process() for shard in shards):
        raise FleetError(f"shards of {folder} are running; use `stop` first")
    if folder.exists() and any(folder.iterdir()) and not (folder / MARK).exists():
        raise FleetError(f"{folder} holds other files; give --folder a new or empty one")
    ports, password = free_ports(wanted_ports), secrets.token_hex(16)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / MARK).touch()
    with ExitStack() as on_failure:
        on_failure.callback(stop, folder)
        servers = []
        for shard, port in zip(shards, ports, strict=True):
            shard.configure(port, ports, password)
            servers.append(shard.launch())
        for shard, server in zip(shards, servers, strict=True):
            shard.await_answer(server)
            ask(shard.client, schema, "--multiquery")
        on_failure.pop_all()
    return ports


def stop(folder: Path) -> None:
    shards = shards_of(folder)
    for ending in (signal.SIGTERM, signal.SIGKILL):
        for shard in shards:
            if pid := shard.process():
                os.kill(pid, ending)
        deadline = time.monotonic() + PATIENCE_SECONDS
        while any(shard.process() for shard in shards) and time.monotonic() < deadline:
            time.sleep(0.1)
