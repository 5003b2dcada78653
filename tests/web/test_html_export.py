"""`export --format html`."""

import base64
import html
import json
import re

import pytest
from selenium.webdriver import Keys

from support.encoding import Event
from support.forms import Feature
from support.scenes import PID, recording_of, with_stacks

MARKUP = "</script><!--<script><img src=x onerror=alert(1)>"
SOURCE_SECRET, STACK_SECRET = "password-in-the-source", b"key-on-the-stack"
SOURCE = f"""
int hot(int x) {{ return x * x + 1; /* {SOURCE_SECRET} {MARKUP} */ }}
int other(int x) {{ return x * x + 2; }}
int main(void) {{ return 0; }}
"""


@pytest.fixture(scope="module")
def program(compile_program):
    return compile_program(SOURCE)


def export(hotlens, recording, *options):
    hotlens("export", "--format", "html", "-i", recording, "-o", "page.html", *options)
    return hotlens.folder / "page.html"


def answers(path):
    found = re.findall(r'data-question="([^"]*)">(.*?)</script>', path.read_text())
    return {html.unescape(question): json.loads(answer) for question, answer in found}


def everything_in(path):
    """The file, and all that is encoded in it."""
    assets = [base64.b64decode(text) for text in re.findall(r"base64,([\w+/=]+)", path.read_text())]
    return b"".join([path.read_bytes(), *assets, repr(answers(path)).encode()])


def test_source_is_there_only_on_request_and_stack_dumps_never(hotlens, program):
    recording = recording_of(program, Event(stack_size=256))
    registers = {"ip": program.at("hot", 8), "sp": 0x7FFF0000, "bp": 0x7FFF0010}
    recording.sample(PID, registers["ip"], regs_user=registers, stack_user=STACK_SECRET * 16)
    recording = hotlens.path_of(recording)
    assert STACK_SECRET in recording.read_bytes()
    word = int.from_bytes(STACK_SECRET[8:], "little")
    forms = [STACK_SECRET, STACK_SECRET.hex().encode(), base64.b64encode(STACK_SECRET)[:20], b"%x" % word]
    for options in ([], ["--with-source"]):
        contents = everything_in(export(hotlens, recording, *options))
        assert b"imul" in contents
        assert (SOURCE_SECRET.encode() in contents) == bool(options)
        assert [form for form in forms if form in contents] == []


def test_it_takes_the_filters_of_report(hotlens, abc):
    recording = hotlens.path_of(with_stacks(abc, {"main;alpha;beta": 5, "main;alpha": 2, "main;gamma": 3}))
    found = answers(export(hotlens, recording, "--focus", "alpha"))
    tree = found["tree?bottom-up=1"]
    selves = {tree["functions"][node[2]]["name"]: node[5][0] for node in tree["nodes"] if node[0] == 1}
    assert selves == hotlens.samples(recording, "symbol", "--focus", "alpha") == {"beta": 5, "alpha": 2}
    assert "gamma" not in repr(found)


def test_what_is_too_small_to_keep_is_shown_as_a_pool(hotlens, page, abc):
    recording = with_stacks(abc, {})
    for name, period in {"alpha": 10**6, "beta": 1, "gamma": 2}.items():
        recording.sample(PID, abc.at(name, 8), callers=[abc.at("main", 8)], period=period)
    path = export(hotlens, recording)
    costs = {node[2]: node[4] for node in answers(path)["tree?bottom-up=0"]["nodes"]}
    assert costs == {0: [3, 10**6 + 3], 1: [1, 10**6], -2: [2, 3]}
    tree = page(path.as_uri(), "view=top-down")
    assert [row["function"] for row in tree.rows()] == ["main", "alpha", "2 functions under 0.0015%"]
    assert tree.press("/", "beta").text(".tree-status") == "No match in this file"


def test_the_file_alone_shows_every_view_and_event_and_keeps_markup_as_text(hotlens, page, program):
    recording = recording_of(program, "cycles", MARKUP)
    recording.mmap(PID, 0x10000, 0x1000, "/missing/<!--<script>")
    main = [program.at("main", 8)]
    recording.sample(PID, program.at("hot", 8), callers=main, count=3)
    recording.sample(PID, 0x10010, callers=main)
    recording.sample(PID, program.at("other", 8), callers=main, event=1)
    shown = page(export(hotlens, recording, "--with-source").as_uri(), "view=summary")
    assert shown.text(".tabs").split("\n") == ["Summary", "Flame graph", "Top-down", "Bottom-up", "Annotate"]
    assert MARKUP in shown.text("main")

    for fragment, share in {"event=0": "75.00%", "event=0&up=1": "75.00%", "event=1&up=1": "0.00%"}.items():
        assert f" {share}" in shown.go(f"view=flame&search=hot&{fragment}").text(".toolbar")
    assert [
        (row["function"], row["total:0"], row["total:1"]) for row in shown.go("view=top-down").rows()
    ] == [
        ("main", "100.00%", "100.00%"),
        ("hot", "75.00%", ""),
        ("[<!--<script>]", "25.00%", ""),
        ("other", "", "100.00%"),
    ]
    assert "not included in this file" in shown.press("a").text(".notice")
    code = shown.back().press(Keys.DOWN, Keys.ENTER).text("main")
    assert "imul" in code
    assert MARKUP in shown.run("return document.querySelector('main').textContent")
    assert shown.run("return [document.images.length, performance.getEntriesByType('resource').length]") == [
        0,
        0,
    ]


def test_options_of_other_formats_are_refused(hotlens, abc):
    recording = hotlens.path_of(with_stacks(abc, {"main": 1}))
    refuse = lambda *words: hotlens.error("export", "-i", recording, "--format", *words, status=2)  # noqa: E731
    assert "every event" in refuse("html", "--event", "cpu-clock")
    assert "--with-source is for html" in refuse("folded", "--with-source")


def test_the_recording_is_never_overwritten(hotlens, abc):
    recording = hotlens.path_of(with_stacks(abc, {"main": 1}))
    before = recording.read_bytes()
    hotlens("export", "--format", "html", "-i", recording, "-o", recording, status=1)
    assert recording.read_bytes() == before


@pytest.mark.parametrize("files", [1, 2])
def test_it_has_no_host_name_and_no_command_line(hotlens, abc, files):
    recording = with_stacks(abc, {"main;alpha": 2})
    recording.features[Feature.HOSTNAME] = "private-host"
    recording.features[Feature.CMDLINE] = ["perf", "record", "app", "--password=private-word"]
    for number in range(files):
        recording.write(hotlens.folder / f"run{number}.data")
    assert "private-word" in hotlens("info", "-i", "run*.data").stdout
    contents = everything_in(export(hotlens, "run*.data"))
    assert b"6.1.0-example" in contents
    assert not re.search(b"private-(host|word)", contents)
