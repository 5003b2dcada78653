"""How a tracepoint's values are printed. The expected texts are what the kernel's printf would give."""

import random

import pytest

from support import KERNEL_START, Feature
from support.tracing import Trace, Tracepoint

NAMES = '{-2, "MISSING"}, {1, "ONE"}'
# The declarations, the format, the values, and how the field v is shown.
SHOWN = [
    ("short v", '"v=%d", REC->v', {"v": -3}, "-3"),
    ("s8 v", '"v=%d", REC->v', {"v": -128}, "-128"),
    ("int v", '"v=%x", REC->v', {"v": -1}, "ffffffff"),
    ("long v", '"v=%ld", REC->v', {"v": -(2**40)}, "-1099511627776"),
    ("int v", f'"v=%s", __print_symbolic(REC->v, {NAMES})', {"v": -2}, "MISSING"),
    ("int v", f'"is %s", __print_symbolic(REC->v, {NAMES})', {"v": 1}, "ONE"),
    ("char v[16]", '"v=%s x=1", REC->v', {"v": "Web Content"}, "Web Content"),
    ("char v[4]; char w[4]", '"v=%s", REC->v', {"v": b"full", "w": "no"}, "full"),
    ("char v[8]", '"v=%s", REC->v', {"v": "\x1b[2J"}, "\\x1b[2J"),
    ("__data_loc char[] w; __data_loc char[] v", '"v=%s", __get_str(v)', {"w": "x", "v": "/a b"}, "/a b"),
    ("__rel_loc char[] v; int w", '"v=%s", __get_rel_str(v)', {"v": "near"}, "near"),
    ("__rel_loc char[] v", '"nothing"', {"v": "near"}, "near"),
    ("__data_loc u8[] v", '"nothing"', {"v": b"\1\xff"}, "ARRAY[01, ff]"),
    (
        "__data_loc u8[] v; int n",
        '"v=%s", __print_hex(__get_dynamic_array(v), REC->n)',
        {"v": b"\1\2\3", "n": 2},
        "01 02",
    ),
    ("u32 v[2]", '"v=%u:%u", REC->v[0], REC->v[1]', {"v": [5, 6]}, "5:6"),
    ("u8 v[4]", '"v=%pI4", REC->v', {"v": bytes([192, 0, 2, 1])}, "192.0.2.1"),
    ("u32 v", '"v=%d,%d x", REC->v >> 20, REC->v & 0xfffff', {"v": 8 << 20 | 3}, "8,3"),
    ("u32 v; u8 hex", '"v=%s", REC->hex ? "yes" : "no"', {"hex": 1}, "yes"),
    ("u32 v; u32 w", '"[v=%ukB, w=%u]", REC->v, REC->w', {"v": 4}, "4kB"),
    ("u32 w; u32 v", '"(w=%u,v=%u)", REC->w, REC->v', {"v": 4}, "4"),
    ("u32 vv; u32 v", '"vv=%u v=%u%%", REC->vv, REC->v', {"vv": 1, "v": 2}, "2%"),
    ("unsigned long v", '"v: 0x%08lx", ((unsigned long)(REC->v))', {"v": 10}, "0x0000000a"),
    ("u8 v", "\"v=%c%c\", REC->v ? 'W' : ',', REC->v", {"v": 33}, "W!"),
    ("u8 v", "\"v=%d\", REC->v ? '\\t' : '\\0'", {"v": 1}, "9"),
    ("int v", '"v=%s", REC->v < 0 ? "error" : "fine"', {"v": -1}, "error"),
    ("long v", '"v=%ld", REC->v > 0 ? REC->v : 0', {"v": -1}, "0"),
    ("long v", '"v=%d%d", REC->v <= 0, REC->v >= 0', {"v": 0}, "11"),
    ("void * v", '"v=%pK", REC->v', {"v": 16}, "0x10"),
    ("u32 v", '"v=%*u", 3, REC->v', {"v": 7}, "7"),
    ("__data_loc char[] v", '"v=\\"%s\\"", __get_str(v)', {"v": "a"}, '"a"'),
    ("__data_loc char[] v", '"v="%s", x", __get_str(v)', {"v": "a"}, '"a"'),
    ("u32 v; u32 w", '"w=%s v=%#x", only_the_kernel_knows(REC->w), REC->v', {"v": 17}, "0x11"),
    ("const char * v", '"v=%s", REC->v', {"v": KERNEL_START}, "constant"),
]

# Formats that cannot be followed, for the fields `int v; u8 a[4]` and v=-7.
UNPRINTABLE = [
    "",
    '"v=%d',
    '"v=%d"',
    '"v=%d", REC->missing',
    '"v=%d", (REC->v',
    '"v=%n", REC->v',
    '"v=%s", __print_symbolic(REC->v, {1 / 0, "A"})',
    '"v=%d", REC->',
    '"v=%d", word\'REC->v',
    '"v=%*pbl", 32, REC->a',
    '"v=%99999999d", REC->v',
    '"v=%*d", REC->v, 1',
    '"v=%d", REC->v / REC->a[0]',
    '"v=%d", REC->v % 0',
    '"v=%d", REC->v / HZ',
    '"v=%d", REC->v * HZ',
    '"v=%d", (int)OFFSET + REC->v',
    '"v=%s", REC->v == STATE_ON ? "on" : "off"',
    '"v=%d", REC->a[REC->v]',
    '"v=%s", __print_hex(REC->a, REC->v)',
    '"v=%s", __print_hex(1 + 2, 4)',
    '"v=%s", __print_array(REC->a, 99999, 8)',
    '"v=%s", __get_str(v)',
    '"v=%s", unknown_function(REC->v)',
]


def shown(hotlens, recording, keys, *options):
    result = hotlens("report", "-i", recording, "-q", "-F", keys, *options)
    assert all(line.startswith("hotlens: ") for line in result.stderr.splitlines())
    return [line.strip() for line in result.stdout.splitlines() if line.strip()]


def one_hit(fields, text, values, **options):
    tracepoint = Tracepoint("demo:event", fields, text, options.get("long_size", 8))
    trace = Trace(tracepoint, constants={KERNEL_START: "constant"}, **options)
    trace.hit(tracepoint, **values)
    return trace.recording


@pytest.mark.parametrize("order", ["little", "big"])
@pytest.mark.parametrize(("fields", "text", "values", "expected"), SHOWN, ids=[case[1] for case in SHOWN])
def test_a_field_is_shown_as_its_format_says(hotlens, tmp_path, fields, text, values, expected, order):
    path = one_hit(fields, text, values, order=order).write(tmp_path / "one.data", order=order)
    assert shown(hotlens, path, "v") == [expected]


@pytest.mark.parametrize(("constant", "expected"), [("W", "W"), ("on\\n", "on"), ("\\n", "")])
def test_a_constant_of_any_length_is_shown_without_its_line_end(hotlens, constant, expected):
    tracepoint = Tracepoint("demo:event", "const char * v", '"<%s>", REC->v')
    trace = Trace(tracepoint, constants={KERNEL_START: constant})
    trace.hit(tracepoint, v=KERNEL_START)
    assert shown(hotlens, trace.recording, "trace") == [f"<{expected}>"]


def test_a_long_has_the_size_of_the_recording_machines(hotlens):
    recording = one_hit("long v", '"%ld %lx", REC->v, REC->v', {"v": -2}, long_size=4)
    assert shown(hotlens, recording, "trace") == ["-2 fffffffe"]


def test_code_addresses_get_the_kernels_symbols(hotlens, tmp_path):
    text = '"v=%pS in %ps", (void *)REC->v, REC->v'
    recording = one_hit("unsigned long v", text, {"v": KERNEL_START + 0x110})
    recording.kernel()
    listing = tmp_path / "kallsyms"
    symbols = {"_text": 0, "wake": 0x100, "_etext": 0x200}
    listing.write_text("".join(f"{KERNEL_START + at:x} T {name}\n" for name, at in symbols.items()))
    (row,) = hotlens.report(recording, "-s", "trace,v/raw", "--kallsyms", listing)
    assert (row["Trace output"], row["v"]) == ("v=wake+0x10 in wake", "0xffffffff81000110")


def test_stale_bytes_behind_a_text_do_not_split_its_row(hotlens):
    tracepoint = Tracepoint("demo:event", "char v[8]", '"v=%s", REC->v')
    trace = Trace(tracepoint)
    trace.hit(tracepoint, v=b"sh\0old")
    trace.hit(tracepoint, v=b"sh\0other")
    assert shown(hotlens, trace.recording, "v") == ["sh"]


@pytest.mark.parametrize("text", UNPRINTABLE)
def test_a_format_that_cannot_be_followed_gives_raw_values(hotlens, text):
    recording = one_hit("int v; u8 a[4]", text, {"v": -7})
    assert shown(hotlens, recording, "v") == ["-7"]
    assert shown(hotlens, recording, "trace") == ["v=-7 a=ARRAY[00, 00, 00, 00]"]


@pytest.mark.parametrize("place", [b"", b"\x10\0\xff\x7f", b"\xff\x7f\1\0"], ids=["short", "long", "far"])
def test_what_a_payload_lacks_is_unknown(hotlens, place):
    text = '"%d %s", REC->v, __get_str(w)'
    recording = one_hit("int v; __data_loc char[] w", text, {"raw": bytes(8) + b"\5\0\0\0" + place})
    assert shown(hotlens, recording, "trace") == ["v=5 w=unknown"]
    assert shown(hotlens, recording, "w") == ["unknown"]


def test_a_value_that_only_the_kernel_knows_does_not_spoil_the_others(hotlens):
    flags = '__print_flags(REC->w, "|", {1, "READ"}, {2, "WRITE"})'
    text = f'"page=%p pfn=%d mode=%s", vmemmap_base + REC->v, REC->v != 0 ? REC->v : 0, {flags}'
    recording = one_hit("int v; int w", text, {"v": 7, "w": 3})
    assert shown(hotlens, recording, "trace") == ["page=unknown pfn=7 mode=READ|WRITE"]


@pytest.mark.parametrize("seed", range(4))
def test_damaged_formats_lose_no_samples_and_print_no_complaints(hotlens, seed):
    choose, tracepoints = random.Random(seed), []
    for index in range(100):
        fields, text, _, _ = choose.choice(SHOWN)
        at = choose.randrange(len(text))
        text = text[:at] + choose.choice(["", *'()[]{},?:"/%*-&0 ']) + text[at + choose.randrange(4) :]
        tracepoints.append(Tracepoint(f"demo:event{index}", fields, text))
    trace = Trace(*tracepoints)
    for tracepoint in tracepoints:
        trace.hit(tracepoint, raw=choose.randbytes(40))
    lines = shown(hotlens, trace.recording, "sample,trace,*")
    assert [line.split()[0] for line in lines] == ["1"] * len(tracepoints)


def test_tracing_data_that_is_cut_short_loses_no_samples(hotlens):
    recording = one_hit("int v", '"v=%d", REC->v', {"count": 2})
    whole = recording.features[Feature.TRACING_DATA]
    for size in range(0, len(whole), 53):
        recording.features[Feature.TRACING_DATA] = whole[:size]
        assert [row["Samples"] for row in hotlens.report(recording)] == [2]


@pytest.mark.threads
def test_any_number_of_threads_prints_each_payload_in_its_place(hotlens):
    text = '"v=%d mode=%s w=%s", REC->v, REC->v & 1 ? "odd" : "even", __get_str(w)'
    tracepoint = Tracepoint("demo:event", "int v; __data_loc char[] w", text)
    trace, expected = Trace(tracepoint), []
    for number in range(3000):
        trace.hit(tracepoint, v=number % 700, w=f"n{number}")
        expected.append(f"v={number % 700} mode={'odd' if number % 2 else 'even'} w=n{number}")
    path = hotlens.path_of(trace.recording)
    for jobs in 1, 2, 16:
        assert hotlens("script", "-i", path, "-F", "trace", "--jobs", jobs).stdout.splitlines() == expected
        assert shown(hotlens, path, "trace", "--jobs", jobs) == sorted(expected)


@pytest.mark.parametrize("argument", ['v"\u06cc"', 'REC->v ? "caf\u00e9" : "\1"', 'v"\t"'])
def test_an_argument_that_is_not_plain_text_leaves_the_raw_fields(hotlens, argument):
    assert shown(hotlens, one_hit("int v", f'"%s", {argument}', {"v": 7}), "trace") == ["v=7"]


@pytest.mark.parametrize("field", ["s8 v", "u16 v", "int v", "u32 v", "s64 v", "u64 v"])
def test_a_plain_number_reads_as_the_library_prints_an_expression(hotlens, field):
    conversions = ["%d", "%u", "%x", "%lld", "%llu", "%lx", "%08lx", "%6x", "%05u", "%12lu"]
    plain, computed = (
        Tracepoint(f"demo:{name}", field, f'"{"|".join(conversions)}|"' + f", {argument}" * len(conversions))
        for name, argument in (("plain", "REC->v"), ("computed", "REC->v + 0"))
    )
    trace = Trace(plain, computed)
    for byte in 0, 1, 0x7F, 0x80, 0xFF:
        for tracepoint in plain, computed:
            trace.hit(tracepoint, raw=bytes(8) + bytes([byte]) * 12)
    lines = hotlens("script", "-i", trace.recording, "-F", "trace").stdout.splitlines()
    assert lines[0] == "0|0|0|0|0|0|00000000|     0|00000|           0|"
    assert lines[0::2] == lines[1::2]
