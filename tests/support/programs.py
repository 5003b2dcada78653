"""A compiled program, as binutils describes it, and its place in a generated recording."""

import re
import subprocess
from collections import namedtuple
from functools import cached_property
from pathlib import Path

Symbol = namedtuple("Symbol", "address size")
Instruction = namedtuple("Instruction", "address size text")
PAGE = 4096


def output_of(*command):
    return subprocess.run([*map(str, command)], check=True, stdout=subprocess.PIPE, text=True).stdout


class Program:
    """Addresses are the ELF file's own, apart from those that `at`, `returns` and `bias` give."""

    def __init__(self, path):
        self.path = Path(path)
        is_fixed = 2 in self.path.read_bytes()[16:18]  # in either byte order
        self.bias = 0 if is_fixed else 0x555555554000

    @cached_property
    def symbols(self):
        """By mangled name."""
        lines = re.findall(r"^(\w+) (?:(\w{8,}) )?\w (.+)$", output_of("nm", "-S", self.path), re.MULTILINE)
        return {name: Symbol(int(address, 16), int(size or "0", 16)) for address, size, name in lines}

    @cached_property
    def build_id(self):
        found = re.search(r"Build ID: (\w+)", output_of("readelf", "-n", self.path))
        return bytes.fromhex(found[1]) if found else None

    def instructions(self, function):
        listing = output_of("objdump", f"--disassemble={function}", "--insn-width=16", self.path)
        return [
            Instruction(int(address, 16), len(code.split()), " ".join(text.split()))
            for address, code, text in re.findall(r"^ *(\w+):\t([^\t]+)\t(.+)$", listing, re.MULTILINE)
        ]

    def calls(self, function):
        return [
            instruction for instruction in self.instructions(function) if "call" in instruction.text.split()
        ]

    def at(self, symbol, offset=0):
        """Where a symbol is in the running process."""
        return self.bias + self.symbols[symbol].address + offset

    def returns(self, function):
        """The return address, in the running process, of each call that `function` makes."""
        return [self.bias + call.address + call.size for call in self.calls(function)]

    def map_into(self, recording, pid, *, bias=None, path=None, **more):
        """Maps the executable segments as the loader would. `more` goes to `Recording.mmap`."""
        self.bias = self.bias if bias is None else bias
        pattern = r"^ *LOAD +(\w+) (\w+) \w+ \w+ (\w+) [R ][W ]E"
        for segment in re.findall(pattern, output_of("readelf", "-lW", self.path), re.MULTILINE):
            offset, address, size = (int(number, 16) for number in segment)
            slack = address % PAGE
            length = -(-(size + slack) // PAGE) * PAGE
            start = self.bias + address - slack
            recording.mmap(pid, start, length, path or self.path, offset=offset - slack, **more)
