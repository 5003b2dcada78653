"""Compiles sources with clang against musl's headers, for warnings and for whatever only glibc has.

Takes a build folder, for its flags and generated headers, and the files to check. Other libraries' headers
share a folder with glibc's, so that is searched last, and a file fails if it reaches one of glibc's there.
"""

import json
import os
import platform
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

MUSL = f"/usr/include/{platform.machine()}-linux-musl"
DEBIAN_ADDITIONS = {f"{MUSL}/fts.h"}  # which musl itself does not have


def output_of(*command: str) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()


def compiler(build: Path) -> list[str]:
    entries = json.loads((build / "compile_commands.json").read_text())
    words = shlex.split(next(entry["command"] for entry in entries if entry["output"].startswith("src/")))
    flags = [word for word in words if re.match(r"-(I|isystem|D|W|std=)", word)]
    shared = ["/usr/include", f"/usr/include/{output_of('gcc', '-print-multiarch')}"]
    search = ["-nostdinc", f"-isystem{MUSL}", f"-isystem{output_of('clang', '-print-resource-dir')}/include"]
    return ["clang", *search, *flags, *(f"-idirafter{folder}" for folder in shared), "-Werror", "-MD", "-MF-"]


def main() -> int:
    build = Path(sys.argv[1])
    command = compiler(build)
    forbidden = set(output_of("dpkg-query", "-L", "libc6-dev").splitlines()) | DEBIAN_ADDITIONS

    def findings(path: str, *flags: str) -> str:
        result = subprocess.run(
            [*command, *flags, path], cwd=build, capture_output=True, text=True, check=False
        )
        reached = ", ".join(sorted(forbidden.intersection(result.stdout.split()))[:3])
        if reached:
            return f"{path}: reaches glibc's {reached}\n"
        return result.stderr or (f"{path}: clang failed\n" if result.returncode else "")

    # Nearly every file includes GLib's headers, and reading those takes most of the time.
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(os.cpu_count()) as pool:
        Path(folder, "common.h").write_text("#include <glib.h>\n")
        found = findings(f"{folder}/common.h", "-o", f"{folder}/common.pch")
        flags = ["-fsyntax-only", "-include-pch", f"{folder}/common.pch"]
        found = found or "".join(pool.map(lambda name: findings(os.path.abspath(name), *flags), sys.argv[2:]))
    print(found, end="")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
