"""Small recordings that between them have every kind of record and field, from the tests' generators."""

import struct
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))

from support import KERNEL_START, Branch, Event, Field, Mode, Read, Recording
from support.encoding import Packer
from support.jitdump import UNWINDING_INFO, JitDump
from support.tracing import Trace, Tracepoint

PID, BIAS, STACK, JIT = 100, 0x400000, 0x7FF000, 0x7E0000000000
TEXT_START, TEXT_SIZE = 0x800, 0x180  # also in targets.c
TEXT = BIAS + TEXT_START
BUILD_ID = bytes(range(1, 21))
SWITCH = Tracepoint(
    "sched:sched_switch", "int prev_pid; long prev_state; int next_pid", '"%d", REC->prev_pid'
)
FIELDS = "int v; u8 a[4]; char c[8]; __data_loc char[] s; __rel_loc u8[] r; void * p"
PRINTS = [
    '"v=%d c=%s s=%s p=%pS", REC->v, REC->c, __get_str(s), REC->p',
    '"v=%s", __print_symbolic(REC->v, {-2, "A"}, {1 << 2, "B"})',
    '"v=%s a=%pI4 %pM", __print_flags(REC->v & ~1, "|", {2, "A"}, {4, "B"}), REC->a, REC->c',
    '"r=%s a=%s", __print_hex(__get_rel_dynamic_array(r), 2), __print_array(REC->a, 4, 1)',
    "\"v=%*u %#08lx %c\", 3, REC->a[1] / 2, ((unsigned long)(REC->v)) >> 2, REC->v < 0 ? 'W' : 'R'",
    '"%s %u %s %.*s", __get_bitmask(s), __get_dynamic_array_len(s), REC->p, 2, __get_rel_str(r)',
]


def started(recording: Recording) -> Recording:
    recording.comm(PID, "app", is_exec=True)
    recording.mmap(PID, BIAS, 0x2000, "/program", build_id=BUILD_ID)
    return recording


def stacks() -> Recording:
    recording = started(Recording(Event(frequency=999)))
    recording.kernel()
    recording.module(KERNEL_START + 0x2000000, 0x1000, "/lib/modules/extra.ko")
    recording.build_id("[kernel.kallsyms]", BUILD_ID[::-1], Mode.KERNEL)
    recording.ksymbol(KERNEL_START + 0x3000000, 64, "bpf_prog_filter")
    recording.cgroup(7, "/jobs")
    recording.fork(PID + 1, PID)
    recording.fork(PID, PID, tid=PID + 2)
    for index, ip in enumerate([TEXT + 8, TEXT + 20, KERNEL_START + 8, KERNEL_START + 0x3000008]):
        recording.sample(PID + index % 2, ip, callers=[TEXT + 0x80, TEXT + 0xC0], cpu=index, cgroup=7)
        recording.round()
    recording.lost(3)
    recording.lost_samples(3)
    recording.throttle()
    recording.exit(PID + 1)
    return recording


def add_dump(recording: Recording, ip: int, **more: object) -> None:
    registers = {"ip": ip, "sp": STACK, "bp": STACK + 16, "r10": STACK + 32}
    stack = struct.pack("8Q", TEXT + 0x80, TEXT + 0xC0, STACK + 40, *[TEXT + 0xB0] * 5)
    recording.sample(PID, ip, regs_user=registers, stack_user=stack, **more)


def dumps(arch: str = "x86_64", step: int = 0x68) -> Recording:
    recording = started(Recording(Event(stack_size=64), arch=arch))
    for ip in range(TEXT, TEXT + TEXT_SIZE, step):
        add_dump(recording, ip)
    return recording


def add_details(recording: Recording, ip: int, event: int = 0) -> None:
    branches = [Branch(TEXT + 0x30, TEXT + 8, 5, True), Branch(TEXT + 0x30, TEXT + 8, 9), Branch(ip, TEXT)]
    memory = {"addr": STACK, "data_src": 0x68100142, "weight_struct": (30, 2, 1), "phys_addr": 0x1000}
    recording.sample(PID, ip, event=event, callers=[TEXT + 0x80], branch_stack=branches, cpu=1, **memory)


def details() -> Recording:
    recording = started(Recording(Event("cycles", precise=2)))
    for offset in (8, 16, 24):
        add_details(recording, TEXT + offset)
    recording.sample(PID, TEXT, regs_intr={"ip": TEXT}, transaction=6, data_page_size=4096, aux=b"trace")
    return recording


def group() -> Recording:
    recording = started(Recording(Event("cycles", read_format=Read.TIME_ENABLED | Read.LOST), "instructions"))
    recording.group(leader_samples=True)
    for step in (1, 2, 3):
        recording.sample(PID, TEXT + 8 * step, counters=[100 * step, 150 * step])
    recording.auxtrace(bytes(16))
    return recording


def waits() -> Recording:
    recording = Trace("cpu-clock", SWITCH).recording
    started(recording)
    for state in (1, 0x100):
        recording.sample(PID, TEXT + 8, callers=[TEXT + 0x80], cpu=0)
        payload = SWITCH.payload({"prev_pid": PID, "prev_state": state}, "little")
        recording.sample(PID, TEXT + 16, event=1, callers=[TEXT + 0x80], raw=payload, cpu=1)
        recording.switch(PID, out=True)
        recording.switch(PID, out=False)
    return recording


def off_cpu() -> Recording:
    recording = started(Recording("cpu-clock", Event("offcpu-time", code=(1, 10))))
    recording.sample(PID, TEXT + 8, callers=[TEXT + 0x80])
    recording.sample(PID, TEXT + 8, event=1, callers=[TEXT + 0x80], period=5000, time=0xFFFFFFFF00000000)
    return recording


def bare() -> Recording:
    recording = started(Recording(Event(fields=Field.IP | Field.TID, sample_id_all=False), attribute_size=64))
    recording.sample(PID, TEXT + 8, count=2)
    return recording


def tracepoint(shown: str) -> Tracepoint:
    return Tracepoint("demo:hit", FIELDS, shown)


def traced(shown: str = PRINTS[0]) -> Recording:
    point = tracepoint(shown)
    trace = Trace(point, constants={KERNEL_START: "constant"})
    trace.hit(point, v=-2, a=b"\1\2\3\4", c="name", s="/a b", r=b"\1\xff", p=KERNEL_START)
    trace.hit(point, v=6, a=bytes(4), c=b"unending", s="", r=b"")
    trace.hit(point, raw=bytes(12))
    recording: Recording = trace.recording
    return recording


def whole() -> Recording:
    """Enough for every sort key, and a sample on most of the program's instructions."""
    recording = started(Recording("cycles", Event(stack_size=64)))
    recording.features.update(machine_features(Packer("little")))
    for ip in range(TEXT, TEXT + TEXT_SIZE, 19):
        add_details(recording, ip)
        add_dump(recording, ip + 4, event=1, tid=PID + ip % 2)
    return recording


def generated(order: str = "little", with_dump: bool = True) -> tuple[Recording, bytes]:
    """A process with a JIT compiler, and its jitdump."""
    recording = Recording(Event(clock=1))
    recording.comm(PID, "vm")
    if with_dump:
        recording.mmap(PID, 0x10000, 0x1000, f"/tmp/jit-{PID}.dump")
    recording.mmap(PID, JIT, 0x10000, "//anon")
    dump = JitDump(recording, PID, order=order)
    dump.lines(JIT, (0, "a.js", 1), (8, "a.js", 2))
    first = dump.load("first", JIT, b"\x90" * 15 + b"\xc3")
    recording.sample(PID, JIT + 8)
    dump.move(first, JIT, JIT + 0x100, 16)
    dump.add(UNWINDING_INFO, bytes(24))
    dump.load("second", JIT, b"\xe8\xfb\0\0\0\xeb\xf9" + bytes(9))
    recording.sample(PID, JIT + 0x108, callers=[JIT + 5])
    return recording, bytes(dump.data)


def machine_features(pack: Packer) -> dict[int, bytes]:
    """Those that the generator does not write by itself, by number."""
    one, cpus = pack("I", 1), pack.string("0-3")
    capabilities = one + pack.string("branches") + pack.string("32")
    return {
        8: pack.string("Example processor"),
        9: pack.string("GenuineIntel,6,85,4"),
        10: pack("Q", 1 << 24),
        13: (one + cpus) * 2 + pack("8I", 0, 0, 1, 0, 0, 1, 1, 1) + one + cpus + bytes(16),
        14: pack("IIQQ", 1, 0, 1 << 24, 1 << 20) + cpus,
        16: pack("II", 1, 4) + pack.string("cpu"),
        20: pack("6I", 1, 1, 1, 64, 64, 8) + pack.string("Data") + pack.string("32K") + cpus,
        21: pack("QQ", 10**9, 2 * 10**9),
        22: pack("7Q", 1, 1 << 27, 1, 0, 8, 8, 0x3D),
        23: pack("Q", 1),
        27: pack("5I", 0, 1, 1, 1, 528384),
        28: capabilities,
        29: pack("IIQQ", 1, 1, 17 * 10**17, 10**9),
        30: one + pack.string("cpu_core") + cpus,
        31: one + capabilities + pack.string("cpu_core"),
    }


def every_kind() -> list[Recording]:
    return [stacks(), dumps(), dumps("aarch64"), details(), group(), waits(), off_cpu(), bare(), traced()]
