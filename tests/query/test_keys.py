"""Each sort key's values. Where a test takes `reader`, perf gives the same."""

import struct

import pytest

from support import KERNEL_START, Branch, Event, Feature, Recording

PID, CODE, LIBRARY, HEAP = 100, 0x500000, 0x7F0000000000, 0x600000
CALL_STACK = 1 << 11
COSTS = ("Overhead", "Samples")


def scene(*events):
    recording = Recording(*events or ["cycles"])
    recording.kernel()
    recording.comm(PID, "server")
    recording.mmap(PID, CODE, 0x3000, "/nowhere/server")
    recording.mmap(PID, LIBRARY, 0x1000, "/nowhere/lib.so")
    recording.mmap(PID, HEAP, 0x10000, "//anon", executable=False)
    return recording


def counts(reader, recording, keys, *options):
    """Samples by the key cells, joined with bars."""
    result = {}
    for row in reader.report(recording, "-s", keys, *options):
        cells = "|".join(cell for title, cell in row.items() if title not in COSTS and "IPC" not in title)
        result[cells] = result.get(cells, 0) + row["Samples"]
    return result


def test_tgid_joins_the_threads_that_tid_keeps_apart(hotlens):
    recording = scene()
    for tid in (101, 102):
        recording.comm(PID, f"pool-{tid}x7", tid=tid)
        recording.sample(PID, CODE, tid=tid, count=tid - 100)
    assert counts(hotlens, recording, "tgid") == {"100:server": 3}
    assert counts(hotlens, recording, "tid") == {"101:pool-101x7": 1, "102:pool-102x7": 2}
    assert counts(hotlens, recording, "comm_nodigit") == {"pool-<N>x<N>": 3}


def test_addr_and_dso_size_come_from_the_mapping(reader):
    recording = scene()
    recording.sample(PID, CODE + 0x10, count=2)
    recording.sample(PID, LIBRARY + 8)
    recording.sample(PID, 0x99)
    assert counts(reader, recording, "addr,dso_size") == {
        "0x500010|12288": 2,
        "0x7f0000000008|4096": 1,
        "0x99|unknown": 1,
    }


def test_the_kernel_reaches_a_page_beyond_its_last_symbol(reader, tmp_path):
    listing = tmp_path / "kallsyms"
    listing.write_text(f"{KERNEL_START:x} T _text\n{KERNEL_START + 0x5000:x} T last\n")
    recording = scene()
    recording.sample(PID, KERNEL_START + 1)
    assert counts(reader, recording, "dso_size", "--kallsyms", listing) == {str(0x6000): 1}


@pytest.fixture(scope="module")
def sized(compile_program):
    def function(name, size):
        lines = f".text; .globl {name}; .type {name}, @function; {name}: .skip {size}; .size {name}, {size}"
        return f'asm("{lines}");\n'

    source = function("small", 9) + function("large", 100) + "long table[64] = {1};\nint main(void) {}\n"
    return compile_program(source, "-no-pie")


def running(program):
    recording = scene()
    program.map_into(recording, PID)
    return recording


def test_symbol_size_ends_each_row_and_unknown_sorts_as_zero(hotlens, sized):
    recording = running(sized)
    for address in (sized.at("large"), 0x99, sized.at("small")):
        recording.sample(PID, address)
    lines = hotlens("report", "-i", recording, "-q", "-s", "+symbol_size").stdout.split("\n")
    assert sorted(line.split()[-1] for line in lines if line) == ["100", "9", "unknown"]
    lines = hotlens("report", "-i", recording, "-q", "-F", "symbol_size").stdout.split()
    assert lines == ["unknown", "9", "100"]


def test_symoff_tells_the_places_in_a_function_apart(hotlens, sized):
    recording = running(sized)
    recording.sample(PID, sized.at("large"))
    recording.sample(PID, sized.at("large") + 0x1F, count=2)
    assert counts(hotlens, recording, "symoff") == {"[.] large+0x0": 1, "[.] large+0x1f": 2}


def test_code_in_no_mapping_has_no_line_and_no_file(reader):
    recording = scene()
    recording.sample(PID, 0x99)
    assert counts(reader, recording, "srcline,srcfile,comm") == {"??:0||server": 1}


def test_a_socket_is_that_of_the_samples_cpu(hotlens):
    recording = scene()
    places = struct.pack("<8I", 0, 0, 1, 0, 0, 1, 1, 1)
    recording.features[Feature.CPU_TOPOLOGY] = lambda pack: 2 * (pack("I", 1) + pack.string("0-3")) + places
    for cpu in (0, 2, 3, 9):
        recording.sample(PID, CODE, cpu=cpu)
    assert counts(hotlens, recording, "socket") == {"000": 1, "001": 2, "unknown": 1}


def test_cgroups_go_by_path(reader):
    recording = scene()
    recording.cgroup(5, "/jobs/a")
    for number, count in ((5, 3), (6, 2), (0, 1)):
        recording.sample(PID, CODE, cgroup=number, count=count)
    assert counts(reader, recording, "cgroup") == {"/jobs/a": 3, "unknown": 2, "N/A": 1}


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ((), {"2.000000": 2, "2.100000": 1}),
        (("--time-quantum", "1s"), {"2.000000": 3}),
        (("--time-quantum", "40ms", "--ns"), {"2.000000000": 1, "2.080000000": 2}),
    ],
)
def test_time_is_cut_into_slices(reader, options, expected):
    recording = scene()
    for time in (2_000_000_001, 2_099_999_999, 2_100_000_000):
        recording.sample(PID, CODE, time=time)
    assert counts(reader, recording, "time", *options) == expected


@pytest.mark.parametrize("quantum", ["0", "-1ms", "fast", "3 weeks", "nan", "1e40s"])
def test_a_quantum_that_is_no_length_of_time_is_refused(hotlens, quantum):
    recording = scene()
    recording.sample(PID, CODE)
    assert "--time-quantum" in hotlens.error("report", "-i", recording, f"--time-quantum={quantum}", status=2)


def test_transactions_and_page_sizes_are_spelled_out(reader):
    recording = scene()
    recording.sample(PID, CODE, transaction=0xAB << 32 | 6, code_page_size=4096)
    recording.sample(PID, CODE, transaction=0x12, code_page_size=2 << 20)
    assert counts(reader, recording, "transaction,code_page_size") == {
        "TX SYNC :ab|4K": 1,
        "TX RETRY NEITHER|2M": 1,
    }


def weighted():
    recording = scene()
    recording.sample(PID, CODE, weight_struct=(10, 2, 7), addr=HEAP, data_src=0, count=3)
    recording.sample(PID, CODE, weight_struct=(70, 6, 1), addr=HEAP, data_src=0)
    return recording


def test_a_global_weight_is_the_sum_of_the_rows_local_ones(reader):
    assert counts(reader, weighted(), "local_weight,weight,local_ins_lat,ins_lat") == {
        "10|30|2|6": 3,
        "70|70|6|6": 1,
    }


@pytest.mark.parametrize("fields", ["weight1,weight2,weight3", "weight1,ins_lat,retire_lat"])
def test_weight_fields_are_means(hotlens, fields):
    assert hotlens("report", "-i", weighted(), "-q", "-F", fields).stdout.split() == ["25.0", "3.0", "5.5"]


def test_memory_mode_shares_out_weight_and_not_period(reader):
    rows = reader.report(weighted(), "--mem-mode")
    assert [(row["Overhead"], row["Local Weight"], row["Data Object"]) for row in rows] == [
        (70, "70", "anon"),
        (30, "10", "anon"),
    ]


@pytest.mark.parametrize(
    ("key", "source", "words"),
    [
        ("mem", 0x0A << 5, "L1 hit"),
        ("mem", 0x64 << 5, "L2 or L3 miss"),
        ("mem", 0x02 << 5 | 13 << 33 | 1 << 37, "Remote RAM hit"),
        ("mem", 0x01 << 5, "N/A"),
        ("snoop", 0x10 << 19 | 1 << 38, "HitM or Fwd"),
        ("tlb", 0x1A << 26, "L1 or L2 hit"),
        ("locked", 2 << 24, "Yes"),
        ("locked", 0, "No"),
        ("blocked", 6 << 40, "Data Addr"),
    ],
)
def test_data_sources_are_spelled_out(reader, key, source, words):
    recording = scene()
    recording.sample(PID, CODE, addr=HEAP, data_src=source)
    assert counts(reader, recording, key, "--mem-mode") == {words: 1}


def test_data_is_named_by_variable_and_offset(reader, sized):
    recording = running(sized)
    recording.mmap(PID, 0x403000, 0x2000, sized.path, offset=0x2000, executable=False)
    for address in (sized.at("table") + 0x18, sized.at("large") + 1, HEAP + 8):
        recording.sample(PID, CODE, addr=address, data_src=0)
    assert counts(reader, recording, "symbol_daddr,dso_daddr", "--mem-mode") == {
        "[.] table+0x18|prog": 1,
        "[.] large|prog": 1,
        "[.] 0x0000000000600008|anon": 1,
    }


def test_processes_share_the_cache_lines_of_a_file_only(reader):
    recording = scene()
    recording.fork(200, PID)
    for pid, start in ((PID, 0x900000), (200, 0xA00000)):
        recording.mmap(pid, start, 0x1000, "/nowhere/shared", executable=False, file=(8, 1, 77, 0))
        for address in (start + 0x41, start + 0x7F, HEAP + 0x81):
            recording.sample(pid, CODE, addr=address, data_src=0)
    rows = reader.report(recording, "--mem-mode", "-s", "dcacheline")
    assert [(int(row["Data Cacheline"][4:], 16), row["Samples"]) for row in rows] == [
        (0x40, 4),
        (HEAP + 0x80, 1),
        (HEAP + 0x80, 1),
    ]


def test_a_data_file_is_not_called_a_damaged_program(hotlens, sized, tmp_path):
    (tmp_path / "words.txt").write_text("no program\n" * 100)
    recording = running(sized)
    recording.mmap(PID, 0x900000, 0x1000, tmp_path / "words.txt", executable=False)
    recording.sample(PID, sized.at("main"), addr=0x900000, data_src=0)
    result = hotlens("report", "-i", recording, "--mem-mode")
    assert "words.txt" in result.stdout
    assert "words.txt" not in result.stderr


def branching(event="cycles"):
    recording = scene(event)
    branches = [
        Branch(CODE + 1, LIBRARY + 2, cycles=300, mispredicted=True, in_transaction=True),
        Branch(KERNEL_START + 3, CODE + 4, aborts=True),
    ]
    recording.sample(PID, CODE, period=1000, branch_stack=branches)
    recording.sample(PID, CODE, period=5, branch_stack=branches[:1], count=2)
    return recording


@pytest.mark.parametrize("order", ["little", "big"])
def test_each_branch_record_counts_once(hotlens, tmp_path, order):
    path = branching().write(tmp_path / "perf.data", order=order)
    assert counts(hotlens, path, "dso_from,dso_to,mispredict,in_tx,abort,cycles") == {
        "server|lib.so|Y|T|.|300": 3,
        "[kernel.kallsyms]|server|N|.|A|-": 1,
    }


def test_branch_records_are_reported_by_default(reader):
    assert reader.report(branching())[0] == {
        "Overhead": 75,
        "Samples": 3,
        "Command": "server",
        "Source Shared Object": "server",
        "Source Symbol": "[.] 0x0000000000000001",
        "Target Symbol": "[.] 0x0000000000000002",
        "Basic Block Cycles": "300",
    }
    assert counts(reader, branching(), "dso", "--no-branch-stack") == {"server": 3}


def test_a_call_stack_in_the_branch_records_is_not_reported_as_branches(hotlens):
    assert "Source Symbol" not in hotlens.report(branching(Event("cycles", branch_type=CALL_STACK)))[0]


def test_branch_sources_do_not_depend_on_the_threads(hotlens):
    recording = scene()
    for block in range(40):
        branches = [Branch(CODE + block + 1, LIBRARY + block + 1)] * 30
        recording.sample(PID, CODE, branch_stack=branches, count=200)
    expected = {f"[.] {offset:#018x}|[.] {offset:#018x}": 6000 for offset in range(1, 41)}
    assert counts(hotlens, recording, "addr_from,addr_to", "--jobs", "4") == expected


@pytest.mark.parametrize(
    ("short", "title"),
    [
        *{
            "s": "Symbol",
            "sym": "Symbol",
            "symbol_": "Symbol size",
            "so": "Socket",
            "sr": "Source:Line",
        }.items(),
        *{"c": "Command", "cp": "CPU", "d": "Shared Object", "dso_": "DSO size", "p": "Pid:Command"}.items(),
        *{"t": "Transaction", "ti": "Time", "w": "Weight", "l": "Local Weight", "a": "Address"}.items(),
    ],
)
def test_a_name_that_is_cut_short_means_what_it_does_in_perf(reader, short, title):
    recording = scene()
    recording.sample(PID, CODE, cpu=0, weight=1, transaction=2)
    assert list(reader.report(recording, "-s", short)[0])[2] == title


@pytest.mark.parametrize(
    ("option", "remedy"),
    [
        *{
            "-ssocket": "--sample-cpu",
            "-scgroup": "--all-cgroups",
            "-sweight": "-W",
            "-Fweight1": "-W",
        }.items(),
        *{"-smem": "-d", "-sdcacheline": "-d", "--mem-mode": "-d", "-sphys_daddr": "--phys-data"}.items(),
        *{"-ssymbol_from": "-b", "-b": "-b", "-stransaction": "--transaction"}.items(),
    ],
)
def test_a_key_without_data_names_the_option_that_records_it(hotlens, option, remedy):
    recording = scene()
    recording.sample(PID, CODE)
    assert f"`perf record {remedy}`" in hotlens.error("report", "-i", recording, option)


def test_a_branch_key_needs_branch_mode(hotlens):
    message = hotlens.error("report", "-i", branching(), "--no-branch-stack", "-s", "cycles", status=2)
    assert "-b" in message
