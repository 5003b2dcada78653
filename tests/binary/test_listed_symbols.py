"""Names from text files: the kernel's listing and a JIT compiler's map."""

import os
import platform
import re
from pathlib import Path

import pytest

from support import Recording
from support.encoding import Mode
from support.forms import Feature
from support.recording import KERNEL_START

PID = 100
BUILD_ID = bytes(range(1, 21))
MODULE_START = 0xFFFFFFFFC0100000
LISTING = """\
0000000000001000 D per_cpu_counter
ffffffff81000000 T _text
ffffffff81000100 T first_alias_is_longer
ffffffff81000100 t __last
ffffffff81000200 W schedule
ffffffff81000300 T _etext
ffffffffc0100040 t pcm_write\t[snd_pcm]
ffffffffc0100000 t pcm_open\t[snd_pcm]
ffffffffc0200000 t other_open\t[other]
"""


def cache_listing(folder, text=LISTING):
    path = folder / "home/.debug/.build-id" / BUILD_ID.hex()[:2] / BUILD_ID.hex()[2:] / "kallsyms"
    path.parent.mkdir(parents=True)
    path.write_bytes(text.encode())


def kernel_at(start, build_id=BUILD_ID):
    recording = Recording()
    recording.kernel(start)
    if build_id:
        recording.build_id("[kernel.kallsyms]", build_id, Mode.KERNEL)
    recording.comm(PID, "prog")
    return recording


@pytest.mark.parametrize(("shift", "newline"), [(0, "\n"), (0x1A000000, "\n"), (0, "\r\n")])
def test_the_kernel_is_named_by_last_alias_wherever_it_was_loaded(hotlens, tmp_path, shift, newline):
    cache_listing(tmp_path, LISTING.replace("\n", newline))
    recording = kernel_at(KERNEL_START + shift)
    recording.sample(PID, KERNEL_START + shift + 0x1FF)
    recording.sample(PID, KERNEL_START + shift + 0x200, count=2)
    assert hotlens.samples(recording, "symbol") == {"__last": 1, "schedule": 2}


def test_hidden_addresses_give_no_names_and_say_why(hotlens, tmp_path):
    cache_listing(tmp_path, re.sub(r"(?m)^\w+", "0" * 16, LISTING))
    recording = kernel_at(KERNEL_START)
    recording.sample(PID, KERNEL_START + 0x200)
    assert hotlens.samples(recording, "symbol") == {"0xffffffff81000200": 1}
    assert "kptr_restrict" in hotlens("report", "-i", recording).stderr


@pytest.mark.parametrize(
    ("build_id", "release", "shift", "is_named"),
    [
        (None, platform.release(), 0, True),
        (None, platform.release(), 0x200000, False),
        (None, "0.1-other", 0, False),
        (BUILD_ID, platform.release(), 0, False),
    ],
    ids=["same boot", "other boot", "other release", "other build"],
)
def test_the_running_kernel_names_only_its_own_samples(hotlens, build_id, release, shift, is_named):
    listing = Path("/proc/kallsyms").read_text() if os.access("/proc/kallsyms", os.R_OK) else ""
    addresses = {
        name: int(address, 16) for address, name in re.findall(r"(?m)^(\w+) T (_text|schedule)$", listing)
    }
    if not addresses.get("_text"):
        pytest.skip("the kernel's addresses are hidden")
    recording = kernel_at(addresses["_text"] + shift, build_id)
    recording.features[Feature.OSRELEASE] = release
    recording.kernel(addresses["_text"] + shift, size=0x8000000)
    address = addresses["schedule"] + shift
    recording.sample(PID, address)
    assert hotlens.samples(recording, "symbol") == {"schedule" if is_named else f"{address:#018x}": 1}


@pytest.mark.parametrize("shift", [0, 0x20, -0x8000, 0x8000])
def test_a_module_is_named_only_where_the_listing_has_it(hotlens, tmp_path, shift):
    cache_listing(tmp_path)
    recording = kernel_at(KERNEL_START)
    recording.module(MODULE_START + shift, 0x1000, "/lib/modules/6.1.0/kernel/sound/snd-pcm.ko.xz")
    recording.sample(PID, MODULE_START + shift + 0x48)
    (name,) = hotlens.samples(recording, "symbol")
    assert name.startswith("0x") if shift else name == "pcm_write"


def test_jit_code_is_named_by_the_last_entry_over_it(hotlens, tmp_path):
    (tmp_path / "root/tmp").mkdir(parents=True)
    (tmp_path / f"root/tmp/perf-{PID}.map").write_text("7000 100 JS:old a.js:1\n7040 10 JS:new a.js:9\n")
    recording = Recording()
    recording.mmap(PID, 0x7000, 0x1000, "//anon", offset=0x7000)
    for address in (0x703F, 0x7040, 0x7050, 0x7100):
        recording.sample(PID, address)
    expected = {"JS:old a.js:1": 2, "JS:new a.js:9": 1, "0x0000000000007100": 1}
    assert hotlens.samples(recording, "symbol", "--symfs", tmp_path / "root") == expected
