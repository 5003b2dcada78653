"""Remakes examples/recorded: builds the example, records it, and takes this machine out of the recording."""

import struct
import subprocess
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PROGRAM = ROOT / "examples/recorded/primes"
RECORDED_PATH = b"/primes"  # found with --symfs examples/recorded

COMM, EXIT, FORK, SAMPLE, MMAP2, FINISHED_ROUND = 3, 4, 7, 9, 10, 68
MODE_MASK, USER_MODE = 7, 2
ARCH, NRCPUS, EVENT_DESC = 6, 7, 12
DATA_SECTION_AT, FEATURE_BITS_AT, HEADER_SIZE = 40, 72, 104


def build() -> None:
    flags = ["-g", "-O0", "-nostdlib", "-static", "-Wl,--build-id", f"-fdebug-prefix-map={ROOT}=."]
    PROGRAM.parent.mkdir(exist_ok=True)
    sources = ["examples/primes.c", "examples/start.s"]
    subprocess.run(["gcc", *flags, *sources, "-o", PROGRAM], cwd=ROOT, check=True)


def record() -> bytes:
    options = ["-g", "-e", "cpu-clock:u", "-F", "999", "--buildid-mmap", "--no-bpf-event"]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "perf.data"
        subprocess.run(["perf", "record", *options, "-o", path, PROGRAM], check=True)
        return path.read_bytes()


def program_records(data: bytes) -> bytes:
    """Drops what describes the kernel or the machine, and moves the program to RECORDED_PATH."""
    kept, at, path = [], 0, bytes(PROGRAM)
    while at < len(data):
        kind, misc, size = struct.unpack_from("<IHH", data, at)
        is_user_map = kind == MMAP2 and misc & MODE_MASK == USER_MODE
        if is_user_map or kind in (COMM, EXIT, FORK, SAMPLE, FINISHED_ROUND):
            kept.append(data[at : at + size].replace(path, RECORDED_PATH.ljust(len(path), b"\0")))
        at += size
    return b"".join(kept)


def anonymous(file: bytes) -> bytes:
    data_at, data_size = struct.unpack_from("<QQ", file, DATA_SECTION_AT)
    bits = int.from_bytes(file[FEATURE_BITS_AT:HEADER_SIZE], "little")
    data = program_records(file[data_at : data_at + data_size])

    wanted, table, bodies = (ARCH, NRCPUS, EVENT_DESC), b"", b""
    for feature in wanted:
        index = (bits % 2**feature).bit_count()
        offset, size = struct.unpack_from("<QQ", file, data_at + data_size + 16 * index)
        table += struct.pack("<QQ", data_at + len(data) + 16 * len(wanted) + len(bodies), size)
        bodies += file[offset : offset + size]

    head = bytearray(file[:data_at])
    struct.pack_into("<QQ", head, DATA_SECTION_AT, data_at, len(data))
    head[FEATURE_BITS_AT:HEADER_SIZE] = sum(1 << feature for feature in wanted).to_bytes(32, "little")
    return bytes(head) + data + table + bodies


if __name__ == "__main__":
    build()
    PROGRAM.with_suffix(".data").write_bytes(anonymous(record()))
