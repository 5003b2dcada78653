"""Builds perf.data from readable code.

    recording = Recording()
    recording.comm(100, "server")
    recording.mmap(100, 0x400000, 0x1000, "/bin/server")
    recording.sample(100, 0x400010, callers=[0x400200], count=3)
    recording.write(tmp_path / "perf.data")

Records are stored in the order of the calls. Each is a microsecond later than the one before, unless it
is given a `time`. Nothing is encoded until `write`, so one recording can be written in every form.
"""

from pathlib import Path

from support.encoding import TRAILER_LAYOUT, Event, Field, Mode, Packer, Read, encode_fields, padded
from support.forms import FINISHED_ROUND, Container, Feature

KERNEL_START = 0xFFFFFFFF81000000
CONTEXT_KERNEL, CONTEXT_USER = 2**64 - 128, 2**64 - 512

MMAP, LOST, COMM, EXIT, THROTTLE, FORK, SAMPLE, MMAP2 = 1, 2, 3, 4, 5, 7, 9, 10
LOST_SAMPLES, SWITCH, KSYMBOL, CGROUP, AUXTRACE_INFO, AUXTRACE = 13, 14, 17, 19, 70, 71
# One bit of `misc` means exec in a comm, made up by perf in a fork, data in an mmap, and out in a switch.
MISC_VARIANT, MISC_BUILD_ID = 1 << 13, 1 << 14


def mode_of(address):
    return Mode.KERNEL if address >> 63 else Mode.USER


def callchain_of(addresses):
    """Puts a context marker before the kernel's addresses and before the user's."""
    chain, mode = [], None
    for address in addresses:
        if mode_of(address) != mode:
            mode = mode_of(address)
            chain.append(CONTEXT_KERNEL if mode == Mode.KERNEL else CONTEXT_USER)
        chain.append(address)
    return chain


class Recording:
    """`events` are Events or names. `features` maps a Feature to a string, a list of strings, bytes, a
    function of a Packer, or None to leave it out."""

    def __init__(self, *events, arch="x86_64", attribute_size=128, cpus=4):
        self.events = [Event(event) if isinstance(event, str) else event for event in events or [Event()]]
        self.attribute_size, self.cpus = attribute_size, cpus
        self.features = {
            Feature.HOSTNAME: "example",
            Feature.OSRELEASE: "6.1.0-example",
            Feature.VERSION: "6.1",
            Feature.ARCH: arch,
            Feature.CMDLINE: ["perf", "record", "example"],
        }
        self.records, self.build_ids, self.groups = [], [], []
        self.now = 1_000_000_000
        for index, event in enumerate(self.events):
            event.ids = event.ids or [100 * (index + 1) + cpu for cpu in range(cpus)]
            if len(self.events) > 1 and not event.fields & Field.ID:
                event.fields |= Field.IDENTIFIER

    def group(self, *events, leader_samples=False):
        """Groups neighbouring events, or all. With `leader_samples`, give each sample its `counters`."""
        events = events or tuple(self.events)
        self.groups.append(events)
        for event in events if leader_samples else ():
            event.fields |= Field.READ
            event.read_format |= Read.GROUP | Read.ID

    def build_id(self, path, build_id, mode=Mode.USER):
        self.build_ids.append((str(path), build_id, mode))

    def sample(self, pid, ip, *, tid=None, time=None, event=0, callers=None, counters=None, count=1, **more):
        """Adds `count` samples of an event, given as such or by its index.

        `callers` are return addresses, innermost first. `counters` are the totals of the event's group so
        far. `slot` picks among the event's ids, and `mode` overrides what `ip` implies. Any other Field is
        passed by its name in lower case: period=5, cpu=1, callchain=[...], branch_stack=[Branch(...)],
        regs_user={"ip": ..., "sp": ...}, stack_user=b"...", raw=b"...", weight_struct=(1, 2, 3).
        """
        event = self.events[event] if isinstance(event, int) else event
        slot, mode = more.pop("slot", 0), more.pop("mode", mode_of(ip))
        if callers is not None:
            more["callchain"] = callchain_of([ip, *callers])
        if counters is not None:
            members = next((group for group in self.groups if event in group), [event])
            more["read"] = [
                (member.ids[slot], value) for member, value in zip(members, counters, strict=True)
            ]
        if "stack_user" in more:
            more.setdefault("callchain", [])
        given = {Field[name.upper()]: value for name, value in more.items()}
        for field in given:
            event.fields |= field
        for _ in range(count):
            values = {Field.IP: ip, Field.PERIOD: event.period, **self._identity(event, pid, tid, time, slot)}
            values.update(given)
            self.add(SAMPLE, lambda pack, values=values: encode_fields(pack, event, values), mode)

    def comm(self, pid, name, *, tid=None, time=None, is_exec=False):
        tid = pid if tid is None else tid
        misc = MISC_VARIANT * is_exec
        self.side_band(COMM, lambda pack: pack("ii", pid, tid) + padded(name), misc, pid, tid, time)

    def fork(self, pid, parent, *, tid=None, parent_tid=None, time=None, synthesized=False):
        """A new thread has `parent` equal to `pid`, and its own `tid`."""
        self._task(FORK, MISC_VARIANT * synthesized, (pid, parent, tid or pid, parent_tid or parent), time)

    def exit(self, pid, *, tid=None, time=None):
        self._task(EXIT, 0, (pid, pid, tid or pid, pid), time)

    def mmap(self, pid, start, size, path, *, offset=0, tid=None, time=None, **more):
        """An MMAP2 record, or with version=1 an MMAP. Also takes `build_id`, `executable` and `mode`."""
        tid, name = pid if tid is None else tid, padded(path if isinstance(path, bytes) else str(path))
        build_id, executable = more.pop("build_id", None), more.pop("executable", True)
        file = more.pop("file", (0, 0, 0, 0))  # major, minor, inode, generation
        kind = MMAP if more.pop("version", 2) == 1 else MMAP2
        misc = more.pop("mode", mode_of(start)) | MISC_VARIANT * (not executable)
        assert not more, f"unknown arguments {more}"

        def body(pack):
            head = pack("iiQQQ", pid, tid, start, size, offset)
            if kind == MMAP:
                return head + name
            identity = pack("B3x20s", min(len(build_id), 20), build_id) if build_id else pack("IIQQ", *file)
            return head + identity + pack("II", 5 if executable else 3, 2) + name

        self.side_band(kind, body, misc | MISC_BUILD_ID * bool(build_id), pid, tid, time)

    def kernel(self, start=KERNEL_START, size=0x1000000, reference="_text"):
        self.mmap(-1, start, size, f"[kernel.kallsyms]{reference}", offset=start, tid=0, time=0, version=1)

    def module(self, start, size, path):
        self.mmap(-1, start, size, path, tid=0, time=0, version=1)

    def ksymbol(self, start, size, name, *, removed=False, time=None):
        bpf = 1
        self.side_band(
            KSYMBOL, lambda pack: pack("QIHH", start, size, bpf, removed) + padded(name), time=time
        )

    def cgroup(self, number, path, *, time=None):
        self.side_band(CGROUP, lambda pack: pack("Q", number) + padded(path), time=time)

    def switch(self, pid, *, out, tid=None, time=None):
        self.side_band(SWITCH, b"", MISC_VARIANT * out, pid, tid, time)

    def lost(self, count):
        self.side_band(LOST, lambda pack: pack("QQ", self.events[0].ids[0], count))

    def lost_samples(self, count):
        self.side_band(LOST_SAMPLES, lambda pack: pack("Q", count))

    def throttle(self):
        time, key = self.now, self.events[0].ids[0]
        self.side_band(THROTTLE, lambda pack: pack("QQQ", time, key, key))

    def round(self):
        self.add(FINISHED_ROUND, b"")

    def auxtrace(self, data, *, kind=1):
        """Hardware trace data (1 is Intel PT, 3 CoreSight), which its record's size does not count."""
        self.add(AUXTRACE_INFO, lambda pack: pack("II", kind, 0))
        self.records.append(
            (
                AUXTRACE,
                lambda pack: pack.record(AUXTRACE, 0, pack("QQQIiII", len(data), 0, 0, 0, -1, 0, 0)) + data,
            )
        )

    def side_band(self, kind, body, misc=0, pid=0, tid=None, time=None):
        """Adds any record of the kernel's. `body` is bytes or a function of a Packer."""
        event = self.events[0]
        values = self._identity(event, pid, tid, time, 0)

        def with_trailer(pack):
            trailer = encode_fields(pack, event, values, TRAILER_LAYOUT) if event.sample_id_all else b""
            return (body(pack) if callable(body) else body) + trailer

        self.add(kind, with_trailer, misc)

    def add(self, kind, body, misc=0):
        """Adds any record, as it is."""
        self.records.append(
            (kind, lambda pack: pack.record(kind, misc, body(pack) if callable(body) else body))
        )

    def write(self, path, form="file", *, order="little", zstd=0, chunk=1001, **options):
        """Writes a "file", "pipe" or "directory", and returns its path. With `zstd` of 1 or 2, every `chunk`
        bytes are compressed into a record of that kind. `options` go to the Container's method."""
        path = Path(path)
        content = getattr(Container(self, Packer(order), zstd, chunk), form)(**options)
        if form == "directory":
            path.mkdir()
            for name, data in content.items():
                (path / name).write_bytes(data)
        else:
            path.write_bytes(content)
        return path

    def _tick(self, time):
        if time is None:
            self.now += 1000
        return self.now if time is None else time

    def _identity(self, event, pid, tid, time, slot):
        return {
            Field.TID: (pid, pid if tid is None else tid),
            Field.TIME: self._tick(time),
            **dict.fromkeys((Field.ID, Field.STREAM_ID, Field.IDENTIFIER), event.ids[slot]),
        }

    def _task(self, kind, misc, ids, time):
        time = self._tick(time)
        self.side_band(kind, lambda pack: pack("iiiiQ", *ids, time), misc, ids[0], ids[2], time)
