"""What an installed hotlens must be able to do, wherever it came from."""

import contextlib
import shutil
from pathlib import Path

from support.browser import Server
from support.running import Tool

CHECKOUT = Path(__file__).parents[2]
COMMANDS = "report annotate diff web script export info record top archive".split()
FILES = [
    "bin/hotlens",
    "share/bash-completion/completions/hotlens",
    "share/fish/vendor_completions.d/hotlens.fish",
    "share/zsh/*/_hotlens",
    "share/doc/hotlens/README.md",
    "share/doc/hotlens/docs/install.md",
    "share/doc/hotlens/examples/fleet/fleet.py",
    "share/doc/hotlens/examples/fleet/schema.sql",
    "share/man/man1/hotlens.1*",
    *(f"share/man/man1/hotlens-{command}.1*" for command in COMMANDS),
]


def check_installation(prefix, folder):
    """`folder` is an empty one, outside the checkout."""
    assert [name for name in FILES if not list(prefix.glob(name))] == []
    hotlens = Tool(prefix / "bin/hotlens", folder)
    shutil.copytree(CHECKOUT / "examples/recorded", folder / "recorded")
    example = ["-i", "recorded/primes.data", "--symfs", "recorded"]

    samples = hotlens.samples(example[1], "symbol", *example[2:])
    assert max(samples, key=samples.get) == "is_prime"
    assert "div" in hotlens("annotate", *example, "--stdio", "is_prime").stdout
    with contextlib.closing(Server(hotlens, example)) as server:
        assert server.request("").body == (CHECKOUT / "web/index.html").read_bytes()
        assert "cpu-clock" in str(server.get("api/summary"))
