"""Builds jit-PID.dump from readable code, after the jitdump specification in the Linux tree."""

from support.encoding import Packer

LOAD, MOVE, DEBUG_INFO, CLOSE, UNWINDING_INFO = range(5)
X86_64 = 62


class JitDump:
    """Each record takes its time from `recording`, so that it falls between those added before and after."""

    def __init__(self, recording, pid, *, order="little", arch_timestamps=False):
        self.recording, self.pid, self.pack, self.count = recording, pid, Packer(order), 0
        self.data = bytearray(self.pack("6I2Q", 0x4A695444, 1, 40, X86_64, 0, pid, 0, arch_timestamps))

    def add(self, kind, body):
        self.recording.now += 1000
        self.data += self.pack("IIQ", kind, 16 + len(body), self.recording.now) + body

    def load(self, name, start, code=bytes(64)):
        """Returns the function's index."""
        self.count += 1
        head = self.pack("II4Q", self.pid, self.pid, start, start, len(code), self.count)
        self.add(LOAD, head + name.encode() + b"\0" + code)
        return self.count

    def move(self, index, old, new, size=64):
        self.add(MOVE, self.pack("II5Q", self.pid, self.pid, new, old, new, size, index))

    def lines(self, start, *entries):
        """Entries are (offset, file, line). They go before their function."""
        body = b"".join(
            self.pack("QII", start + offset, line, 0) + file.encode() + b"\0"
            for offset, file, line in entries
        )
        self.add(DEBUG_INFO, self.pack("QQ", start, len(entries)) + body)
