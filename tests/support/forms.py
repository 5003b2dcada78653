"""The containers that perf puts records in: a file, a pipe or a directory, each plain or compressed."""

from enum import IntEnum

from support.encoding import Field, Mode, padded

MAGIC = 0x32454C4946524550  # "PERFILE2" on a little-endian machine
FILE_HEADER_SIZE = 104
FIRST_TOOL_RECORD = 64  # the types below it are the kernel's
ATTRIBUTE, BUILD_ID, FINISHED_ROUND, FEATURE, COMPRESSED, FINISHED_INIT, COMPRESSED2 = (
    64,
    67,
    68,
    80,
    81,
    82,
    83,
)

Feature = IntEnum(
    "Feature",
    "TRACING_DATA BUILD_ID HOSTNAME OSRELEASE VERSION ARCH NRCPUS CPUDESC CPUID TOTAL_MEM CMDLINE EVENT_DESC "
    "CPU_TOPOLOGY NUMA_TOPOLOGY BRANCH_STACK PMU_MAPPINGS GROUP_DESC AUXTRACE STAT CACHE SAMPLE_TIME "
    "MEM_TOPOLOGY CLOCKID DIR_FORMAT BPF_PROG_INFO BPF_BTF COMPRESSED",
)

# Arguments for `Recording.write` that must all give one answer.
FORMS = {
    "file": {},
    "pipe": {"form": "pipe"},
    "directory": {"form": "directory"},
    "zstd": {"zstd": 1},
    "zstd2": {"zstd": 2},
    "zstd-pipe": {"form": "pipe", "zstd": 1},
    "zstd-directory": {"form": "directory", "zstd": 1},
    "big-endian": {"order": "big"},
    "big-endian-pipe": {"form": "pipe", "order": "big"},
    "big-endian-zstd": {"zstd": 1, "order": "big"},
}


class Container:
    """Lays one recording out. `zstd` is 0, or which of the two kinds of compressed record to write."""

    def __init__(self, recording, pack, zstd, chunk):
        self.recording, self.pack, self.zstd, self.chunk = recording, pack, zstd, chunk
        self.records = [(kind, encode(pack)) for kind, encode in recording.records]

    def pipe(self):
        pack, features = self.pack, self._features()
        features.pop(Feature.BUILD_ID, None)
        parts = [pack("QQ", MAGIC, 16)]
        for event in self.recording.events:
            parts.append(pack.record(ATTRIBUTE, 0, self._attribute(event) + pack.words(event.ids)))
        for number, data in sorted(features.items()):
            parts.append(pack.record(FEATURE, 0, pack("Q", number) + data + bytes(-len(data) % 8)))
        return b"".join([*parts, self._build_ids(BUILD_ID), self._data(self.records)])

    def file(self, unfinished=False):
        """An unfinished file is what a killed recorder leaves: no data size and no features."""
        return self._file(self.records, self._features(), unfinished)

    def directory(self, parts=3):
        """Maps file names to contents. The kernel's records are dealt out, as if to several CPUs."""
        kernel = [record for record in self.records if record[0] < FIRST_TOOL_RECORD]
        tool = [record for record in self.records if FINISHED_ROUND != record[0] >= FIRST_TOOL_RECORD]
        tool.append((FINISHED_INIT, self.pack.record(FINISHED_INIT, 0, b"")))
        features = {**self._features(), Feature.DIR_FORMAT: self.pack("Q", 1)}
        files = {f"data.{part}": self._data(kernel[part::parts]) for part in range(parts)}
        return {"data": self._file(tool, features), **files}

    def _file(self, records, features, unfinished=False):
        pack, ids, attributes = self.pack, b"", b""
        for event in self.recording.events:
            attributes += self._attribute(event) + pack("QQ", FILE_HEADER_SIZE + len(ids), 8 * len(event.ids))
            ids += pack.words(event.ids)
        data = self._data(records)
        data_at = FILE_HEADER_SIZE + len(ids) + len(attributes)
        table, bodies = b"", b""
        for _, body in sorted(features.items()):
            table += pack("QQ", data_at + len(data) + 16 * len(features) + len(bodies), len(body))
            bodies += body
        bits = sum(1 << number for number in features)
        header = pack.words(
            [MAGIC, FILE_HEADER_SIZE, self.recording.attribute_size + 16]
            + [FILE_HEADER_SIZE + len(ids), len(attributes), data_at, 0 if unfinished else len(data), 0, 0]
            + [(bits >> shift) % 2**64 for shift in range(0, 256, 64)]
        )
        return header + ids + attributes + data + (b"" if unfinished else table + bodies)

    def _attribute(self, event):
        return event.encode(self.pack, self.recording.attribute_size)

    def _data(self, records):
        if not self.zstd:
            return b"".join(data for _, data in records)
        import zstandard  # only here, so that the benchmark needs no more than Python itself

        stream, parts, run = zstandard.ZstdCompressor(level=1).compressobj(), [], []
        for kind, data in [*records, (FIRST_TOOL_RECORD, b"")]:
            if kind < FIRST_TOOL_RECORD:
                run.append(data)
                continue
            plain, run = b"".join(run), []
            for at in range(0, len(plain), self.chunk):
                packed = stream.compress(plain[at : at + self.chunk])
                parts.append(self._compressed(packed + stream.flush(zstandard.COMPRESSOBJ_FLUSH_BLOCK)))
            parts.append(data)
        return b"".join(parts)

    def _compressed(self, packed):
        if self.zstd == 1:
            return self.pack.record(COMPRESSED, 0, packed)
        return self.pack.record(
            COMPRESSED2, 0, self.pack("Q", len(packed)) + packed + bytes(-len(packed) % 8)
        )

    def _build_ids(self, kind):
        has_size, parts = 1 << 15, []
        for path, build_id, mode in self.recording.build_ids:
            body = self.pack("i20sB3x", -1, build_id, min(len(build_id), 20)) + padded(path, 64) + bytes(4)
            parts.append(self.pack.record(kind, Mode(mode) | has_size, body))
        return b"".join(parts)

    def _features(self):
        pack, recording = self.pack, self.recording
        events, groups = recording.events, recording.groups
        features = {
            Feature.NRCPUS: pack("II", recording.cpus, recording.cpus),
            Feature.EVENT_DESC: pack("II", len(events), recording.attribute_size)
            + b"".join(
                self._attribute(event)
                + pack("I", len(event.ids))
                + pack.string(event.name)
                + pack.words(event.ids)
                for event in events
            ),
        }
        if recording.build_ids:
            features[Feature.BUILD_ID] = self._build_ids(0)
        if groups:
            features[Feature.GROUP_DESC] = pack("I", len(groups)) + b"".join(
                pack.string("{anon_group}") + pack("II", events.index(group[0]), len(group))
                for group in groups
            )
        if any(event.fields & Field.BRANCH_STACK for event in events):
            features[Feature.BRANCH_STACK] = b""
        if self.zstd:
            features[Feature.COMPRESSED] = pack("5I", 0, 1, 1, 1, 528384)
        features.update({number: self._feature(value) for number, value in recording.features.items()})
        return {number: data for number, data in features.items() if data is not None}

    def _feature(self, value):
        if isinstance(value, str):
            return self.pack.string(value)
        if isinstance(value, list):
            return self.pack("I", len(value)) + b"".join(map(self.pack.string, value))
        return value(self.pack) if callable(value) else value
