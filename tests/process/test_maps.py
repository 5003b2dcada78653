"""What was mapped at an address when it was sampled, and what that is called."""

import random
from collections import Counter

import pytest

from support import FORMS, KERNEL_START, Mode, Recording
from support.scenes import LIBRARY, PID, one_process

PAGE = 0x1000


def test_the_ends_of_a_covered_mapping_survive_with_their_offsets(reader):
    recording = one_process()
    recording.mmap(PID, LIBRARY + PAGE, PAGE, "/missing/middle.so", offset=0x7000)
    for offset in (PAGE - 1, PAGE, 2 * PAGE):
        recording.sample(PID, LIBRARY + offset)
    assert reader.samples(recording, "dso,symbol") == {
        ("libone.so", "0x0000000000000fff"): 1,
        ("middle.so", "0x0000000000007000"): 1,
        ("libone.so", "0x0000000000002000"): 1,
    }


def test_maps_survive_an_exec_until_they_are_covered(reader):
    recording = one_process()
    recording.comm(PID, "next", is_exec=True)
    recording.sample(PID, LIBRARY)
    assert reader.samples(recording, "comm,dso") == {("next", "libone.so"): 1}


def test_the_newest_of_many_overlapping_mappings_wins(reader):
    choose, recording, owners, expected = random.Random(1), Recording(), {}, Counter()
    for index in range(300):
        first, pages = choose.randrange(64), choose.randint(1, 12)
        recording.mmap(
            PID, LIBRARY + first * PAGE, pages * PAGE, f"/missing/{index}.so", version=1 + index % 2
        )
        owners.update(dict.fromkeys(range(first, first + pages), f"{index}.so"))
        for page in choose.sample(range(80), 5):
            recording.sample(PID, LIBRARY + page * PAGE + choose.choice([0, PAGE - 1]))
            expected[owners.get(page, "[unknown]")] += 1
    assert reader.samples(recording, "dso") == expected


@pytest.mark.threads
@pytest.mark.parametrize("form", FORMS)
def test_a_mapping_may_be_stored_a_round_after_its_samples(hotlens, tmp_path, form):
    recording = one_process()
    recording.round()
    mapped_at = recording.now + 1
    recording.sample(PID, LIBRARY, count=20000)
    recording.round()
    recording.mmap(PID, LIBRARY, PAGE, "/missing/late.so", time=mapped_at)
    recording.round()
    path = recording.write(tmp_path / "data", **FORMS[form], chunk=30000)
    assert hotlens.samples(path, "dso") == {"late.so": 20000}


@pytest.mark.parametrize(
    ("path", "name"),
    [
        ("/missing/lib/libc.so.6", "libc.so.6"),
        ("/missing/with space/caf\u00e9 bar", "caf\u00e9 bar"),
        ("[vdso]", "[vdso]"),
        ("//anon", "[JIT] tid 100"),
        ("/dev/zero (deleted)", "[JIT] tid 100"),
        ("/anon_hugepage (deleted)", "[JIT] tid 100"),
        ("[heap]", "[JIT] tid 100"),
    ],
)
def test_shared_objects_have_the_names_that_perf_gives(reader, path, name):
    recording = Recording()
    recording.mmap(PID, LIBRARY, PAGE, path)
    recording.sample(PID, LIBRARY)
    assert reader.samples(recording, "dso") == {name: 1}


def test_shared_objects_with_one_base_name_share_a_row(reader):
    recording = one_process()
    recording.sample(PID, LIBRARY)
    recording.mmap(PID, LIBRARY, PAGE, "/elsewhere/libone.so")
    recording.sample(PID, LIBRARY)
    assert [row["Samples"] for row in reader.report(recording, "-s", "dso")] == [2]


@pytest.mark.parametrize("file", ["snd-pcm.ko", "snd_pcm.ko", "snd-pcm.ko.xz", "snd-pcm.ko.zst"])
def test_the_kernel_and_its_modules_are_named_in_brackets(hotlens, file):
    module = 0xFFFFFFFFC0000000
    recording = one_process()
    recording.kernel()
    recording.module(module, PAGE, f"/lib/modules/6.1.0-example/kernel/sound/{file}")
    recording.sample(PID, KERNEL_START + 16)
    recording.sample(PID, module + 16, count=2)
    recording.sample(PID, module + PAGE, count=3)
    assert hotlens.samples(recording, "dso") == {"[kernel.kallsyms]": 1, "[snd_pcm]": 2, "[unknown]": 3}


def test_the_mode_chooses_between_kernel_and_user_maps(hotlens):
    recording = one_process()
    recording.kernel()
    recording.sample(PID, LIBRARY, mode=Mode.KERNEL)
    recording.sample(PID, KERNEL_START, mode=Mode.USER)
    assert hotlens.samples(recording, "dso") == {"[unknown]": 2}


def test_code_that_the_kernel_generated_has_its_name_while_it_exists(hotlens):
    start = 0xFFFFFFFFC0100000
    recording = one_process()
    recording.kernel()
    recording.ksymbol(start, 64, "bpf_prog_filter")
    recording.sample(PID, start + 8, count=2)
    recording.ksymbol(start, 64, "bpf_prog_filter", removed=True)
    recording.sample(PID, start + 8)
    assert hotlens.samples(recording, "symbol") == {"bpf_prog_filter": 2, f"{start + 8:#018x}": 1}


def test_an_unmapped_caller_counts_in_the_children_of_unknown(hotlens):
    recording = one_process()
    recording.sample(PID, LIBRARY, callers=[0x1234])
    recording.sample(PID, LIBRARY, callers=[], count=3)
    rows = hotlens.report(recording, "-s", "dso")
    assert [(row.dso, row["Children"], row["Self"]) for row in rows] == [
        ("libone.so", 100, 100),
        ("[unknown]", 25, 0),
    ]
