"""`hotlens web` as a server: starting and ending, whom it answers, and the queries that every view uses."""

import json
import os
import re
import signal
import socket
import stat
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from support.recording import Event
from support.running import HANG_SECONDS
from support.scenes import LIBRARY, OTHER_LIBRARY, PID, one_process, with_stacks

PAGE = Path(__file__).parent.parent.parent / "web"
STACKS = {"main;alpha;gamma": 30, "main;alpha": 10, "main;beta;gamma": 20, "main": 5}


@pytest.fixture
def data(hotlens, abc):
    return hotlens.path_of(with_stacks(abc, STACKS))


@pytest.fixture
def server(web, data):
    return web("-i", data)


def send(server, request):
    """A connection that has sent these bytes, with the token for TOKEN."""
    connection = socket.create_connection((server.address.hostname, server.address.port), HANG_SECONDS)
    connection.sendall(request.replace(b"/TOKEN/", server.address.path.encode()))
    return connection


def status_of(server, request):
    with send(server, request) as connection:
        reply = connection.recv(64)
        return int(reply.split()[1]) if reply else None


def get(target, headers=b""):
    return b"GET /TOKEN/" + target + b" HTTP/1.1\r\nHost: localhost\r\n" + headers + b"\r\n"


def script(path, text):
    path.write_text("#!/bin/sh\n" + text + "\n")
    path.chmod(0o755)
    return path


def test_every_file_of_the_page_is_served_as_it_is(server):
    types = {".html": "text/html", ".js": "text/javascript", ".css": "text/css"}
    for file in (file for file in PAGE.iterdir() if file.suffix in types and file.stem != "flame_svg"):
        response = server.request(file.name)
        assert response.body == file.read_bytes(), file.name
        assert response.headers["Content-Type"] == types[file.suffix] + "; charset=utf-8"
    assert server.request("?x=1").body == (PAGE / "index.html").read_bytes()
    assert server.request(server.address.path[:-1]).headers["Location"] == server.address.path


def test_pages_and_refusals_have_the_strict_headers(server):
    for target in ("", "api/summary", "nothing", "/"):
        headers = server.request(target).headers
        policy = dict(rule.split(" ", 1) for rule in headers["Content-Security-Policy"].split("; "))
        assert policy["default-src"] == policy["frame-ancestors"] == policy["base-uri"] == "'none'"
        assert policy["script-src"] == policy["style-src"] == policy["connect-src"] == "'self'"
        assert headers["X-Content-Type-Options"] == "nosniff"
        assert headers["Referrer-Policy"] == "no-referrer"
        assert headers["Cache-Control"] == "no-store"
        assert "Access-Control-Allow-Origin" not in headers


def test_every_request_needs_this_start_s_token(web, data, server):
    assert re.fullmatch(r"http://127\.0\.0\.1:\d+/[0-9a-f]{32}/", server.url)
    token, other = server.address.path.strip("/"), web("-i", data).address.path.strip("/")
    for guess in ("", other, token[:-1], token[:-1] + "x", "x" + token[1:], "x/" + token):
        for target in ("", "/index.html", "/api/summary"):
            response = server.request(f"/{guess}{target}")
            assert response.status == 403 and token not in f"{response.headers}{response.body}"
    assert server.request(f"/{token}x/api/summary").status == 404


def statuses(server, cases):
    def status(host, origin):
        return server.request(
            "api/trail", headers={"Host": host} | ({"Origin": origin} if origin else {})
        ).status

    return {case: status(*case) for case in cases}


def test_a_tunnel_on_any_port_is_served_but_no_foreign_host_or_origin(server):
    expected = {
        ("localhost:9", None): 200,
        ("LOCALHOST", None): 200,
        ("127.0.0.1:9", "http://127.0.0.1:9"): 200,
        ("[::1]:9", "http://[::1]:9"): 200,
        ("[::1]", None): 200,
        ("site.example", None): 403,
        ("site.example", "http://site.example"): 403,
        ("localhost.site.example", None): 403,
        ("localhost:9@site.example", None): 403,
        ("192.0.2.1", None): 403,
        ("", None): 403,
        ("localhost:9", "http://localhost:10"): 403,
        ("localhost:9", "http://site.example"): 403,
        ("localhost:9", "null"): 403,
    }
    assert statuses(server, expected) == expected


def listening_address(port):
    """As the kernel's table has it."""
    rows = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()]
    (address,) = (row[1][:8] for row in rows if row[1].endswith(f":{port:04X}") and row[3] == "0A")
    return socket.inet_ntoa(int(address, 16).to_bytes(4, "little"))


def test_it_listens_on_loopback_unless_told_otherwise(web, data, server):
    assert listening_address(server.address.port) == "127.0.0.1"
    other = web("-i", data, "--listen", "127.0.0.2")
    assert listening_address(other.address.port) == other.address.hostname == "127.0.0.2"
    assert other.request("").status == 200


def test_beyond_loopback_it_warns_and_answers_to_the_machine_s_name_and_addresses(web, data):
    server = web("-i", data, "--host", "0.0.0.0", "--quiet")
    expected = {
        (socket.gethostname() + ":9", None): 200,
        ("192.0.2.1:9", "http://192.0.2.1:9"): 200,
        ("[2001:db8::1]:9", None): 200,
        ("site.example:9", None): 403,
        ("192.0.2.1:9", "http://site.example"): 403,
    }
    assert statuses(server, expected) == expected
    server.close()
    assert "encrypted" in server.stderr()


def test_no_request_names_a_file(server, data):
    for target in (
        "../meson.build",
        "meson.build",
        "%2e%2e/index.html",
        "./index.html",
        "api/",
        "api/../app.js",
    ):
        assert server.request(target).status == 404
    assert server.request(server.address.path + str(data)).status == 404


def test_malformed_requests_are_refused_and_the_server_goes_on(server):
    """Where two answers are given, they depend on the version of libmicrohttpd. None is a hang-up."""
    cases = [
        ((400, None), bytes(range(256)) + b"\r\n\r\n"),
        (400, b"GET /TOKEN/\r\n\r\n"),
        (400, get(b"", b"no colon\r\n")),
        (400, get(b"", b"Content-Length: -1\r\n")),
        *((400, get(b"api/trail?a=" + value)) for value in (b"%", b"%4", b"%zz", b"%00")),
        ((400, None), get(b"api/trail?a=b\0c")),
        ((400, 301), get(b"api/trail?a=b c")),
        *((400, get(b"api/trail?event=" + value)) for value in (b"1", b"-1", b"", b"x", b"9" * 30)),
        *((400, get(b"api/trail?z=" + value)) for value in (b"", b"what:1", b"thread:x", b"\xff")),
        (400, get(b"api/trail?" + b"z=recursion:&" * 101)),
        (403, b"GET /TOKEN/ HTTP/1.0\r\n\r\n"),
        ((400, 403), get(b"", b"Host: localhost\r\n")),
        *((405, get(b"").replace(b"GET", method)) for method in (b"POST", b"HEAD", b"OPTIONS", b"get")),
        (413, get(b"", b"Content-Length: 1000000000\r\n")),
        (413, get(b"", b"Transfer-Encoding: chunked\r\n")),
        (414, get(b"a" * 70000)),
        ((414, 431), get(b"api/trail?" + b"a&" * 40000)),
        (431, get(b"", b"a: b\r\n" * 100)),
        ((200, 431), get(b"api/trail?" + b"a&" * 30000)),
    ]
    with send(server, b""), send(server, b"GET /TOKEN/ HTT"):
        for status, request in cases:
            assert status_of(server, request) in (status if isinstance(status, tuple) else [status]), request[
                :80
            ]
        assert server.get("api/trail")["totals"] == [[65, 65]]


def test_the_summary_has_each_event_and_what_info_says(web, hotlens):
    recording = one_process(Event("cycles"), Event("cpu-clock"), Event("instructions"))
    recording.sample(PID, LIBRARY, event=1, time=5_000_000_007, period=250, callers=[OTHER_LIBRARY])
    recording.sample(PID, LIBRARY, event=2, time=7_000_000_007, period=3, count=2)
    path = recording.write(hotlens.folder / "<b>é.data")
    summary = web("-i", path).get("api/summary")
    assert [(e["name"], e["total"], e["unit"], e["hasStacks"]) for e in summary["events"]] == [
        ("cycles", [0, 0], "", False),
        ("cpu-clock", [1, 250], "ns", True),
        ("instructions", [2, 6], "", False),
    ]
    assert (summary["title"], summary["startTime"], summary["duration"]) == ("<b>é.data", "5.000000007", 2e9)
    info = json.loads(hotlens("info", "-i", path, "--format", "json").stdout)
    assert (summary["info"], summary["verdict"], summary["isSound"]) == (info, info["verdict"], False)


def test_the_trail_narrows_the_command_line_s_filters_and_keeps_its_labels_when_nothing_is_left(web, data):
    server = web("-i", data, "--focus", "gamma")
    assert server.get("api/summary")["events"][0]["total"] == [50, 50]
    assert server.get("api/trail") == {"labels": [], "totals": [[50, 50]]}
    assert server.get("api/trail", z="function:alpha")["totals"] == [[30, 30]]
    trail = server.get("api/trail", z=["function:alpha", "function:beta"])
    assert trail["totals"] == [[0, 0]]
    assert [label.split()[-1] for label in trail["labels"]] == ["alpha", "beta"]


@pytest.mark.threads
def test_clients_at_once_each_get_their_own_answer(server):
    samples = {"main": 65, "alpha": 40, "beta": 20, "gamma": 50}

    def ask(name):
        assert server.request("").status == 200
        return server.get("api/trail", z=f"function:{name}")["totals"][0][0]

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(ask, [*samples] * 6)) == [*samples.values()] * 6


def test_files_are_served_during_a_query_and_an_abandoned_one_is_skipped(web, compile_program, tmp_path):
    """Annotating code of a foreign architecture runs objdump, which here waits to be released."""
    program = compile_program("int alpha(int x) { return x * x; }\nint main(void) { return alpha(0); }\n")
    recording = with_stacks(program, {"main;alpha": 1})
    image = bytearray(program.path.read_bytes())
    image[18] = 243  # EM_RISCV
    program.path.write_bytes(image)
    os.mkfifo(tmp_path / "gate")
    objdump = script(tmp_path / "objdump", 'echo "$4" >> calls; [ -e open ] || cat gate')
    server = web("-i", recording, "--objdump", objdump)
    with send(server, get(b"api/annotate?symbol=alpha")) as slow:
        with open(tmp_path / "gate", "w"):
            assert server.request("").status == 200
            abandoned = send(server, get(b"api/annotate?symbol=main"))
            abandoned.shutdown(socket.SHUT_WR)
            (tmp_path / "open").touch()
        assert slow.recv(64).startswith(b"HTTP/1.1 ")
    with abandoned:
        assert abandoned.recv(64)[:12] in (b"HTTP/1.1 408", b"")
    server.close()
    assert set((tmp_path / "calls").read_text().split()) == {
        f"--start-address={program.symbols['alpha'].address:#x}"
    }


def test_ctrl_c_ends_it_well_despite_open_connections_and_frees_the_port(web, data, server):
    with send(server, get(b"")) as kept_alive, send(server, b"GET /TOKEN/api/trail HTTP/1.1\r\n"):
        assert kept_alive.recv(12) == b"HTTP/1.1 200"
        server.process.send_signal(signal.SIGINT)
        assert server.process.wait(HANG_SECONDS) == 0
    port = server.address.port
    assert f"ssh -N -L {port}:127.0.0.1:{port} " in server.stderr()
    assert web("-i", data, "--port", port).address.port == port


def test_what_keeps_it_from_starting_is_one_line(hotlens, data, server):
    def error(*options, status=1):
        return hotlens.error("web", "-i", data, *options, status=status)

    assert re.search(r"already in use.*--port", error("--port", server.address.port))
    assert "65535" in error("--port", 65536, status=2)
    assert "--host" in error("--host", "192.0.2.1")
    assert "nonsense" in error("-s", "nonsense", status=None)
    assert "--percentage" in error("--percentage", "absolute", status=2)
    assert "missing.data" in error("-i", "missing.data")


def test_the_browser_gets_a_private_file_that_leads_to_the_page(web, hotlens, data, tmp_path):
    os.mkfifo(tmp_path / "words")
    script(tmp_path / "xdg-open", 'echo "$@" > words')
    hotlens.environment["PATH"] = str(tmp_path)
    server = web("-i", data, "--open")
    file = Path((tmp_path / "words").read_text().strip())
    assert server.address.path.strip("/") not in str(file)
    assert [stat.S_IMODE(path.stat().st_mode) for path in (file.parent, file)] == [0o700, 0o600]
    assert f'http-equiv="refresh" content="0; url={server.url}"' in file.read_text()
    server.close()
    assert not file.parent.exists()


def test_it_serves_without_a_browser_to_open(web, hotlens, data, tmp_path):
    hotlens.environment["PATH"] = str(tmp_path)
    server = web("-i", data, "--open")
    assert server.request("").status == 200
    server.close()
    assert "xdg-open" in server.stderr()


def test_an_answer_stays_the_same_however_much_was_asked_in_between(server):
    """A chart borrows from the call stacks, and both are kept only for some requests."""
    first = server.get("api/chart")
    for between in range(9, 15):
        for number in range(between):
            server.get("api/flame", z=f"time:0-{10**9 + between * 100 + number}")
        assert server.get("api/chart") == first
