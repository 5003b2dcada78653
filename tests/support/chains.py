"""Source lines and inlined calls, as lists of frames from the innermost on."""

import json
import os
import subprocess
from collections import namedtuple

Frame = namedtuple("Frame", "function file line")


def frame(function, file, line):
    return Frame(function, os.path.normpath(file) if file else "", int(line))


def parse_chains(output):
    """Reads what tests/binary/print_chains.c prints."""
    return [
        [frame(*text.rsplit("|", 2)) for text in line.split("\t") if text] for line in output.splitlines()
    ]


def llvm_chains(path, addresses):
    """The real function has no name here, since its symbol gives that."""
    answers = subprocess.run(
        ["llvm-symbolizer", "--output-style=JSON", "--no-demangle", f"--obj={path}"],
        input="".join(f"{address:#x}\n" for address in addresses),
        check=True,
        stdout=subprocess.PIPE,
        text=True,
    )
    chains = []
    for answer in answers.stdout.splitlines():
        chain = [frame(f["FunctionName"], f["FileName"], f["Line"]) for f in json.loads(answer)["Symbol"]]
        chain[-1] = chain[-1]._replace(function="")
        # Where DWARF says nothing, llvm-symbolizer gives the bare file name of the symbol table.
        is_unknown = len(chain) == 1 and not chain[0].line and "/" not in chain[0].file
        chains.append([] if is_unknown else chain)
    return chains
