"""Writes the man pages. Takes the text of --help-all, a folder, the version and the place of the manual."""

import os
import re
import shutil
import sys
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from textwrap import wrap

from help_text import TERM, VOCABULARY, Command, Option, common_options, read_commands

ABOUT = """hotlens reads what `perf record` wrote and shows where the cost is, by function, source line, call
instruction and struct field. Without a command, it runs `report`.
A long option may be cut short, as long as only one starts that way, and `no-` before its name undoes it."""

ENVIRONMENT = {
    "PERF": "the perf that `record` and `top` run",
    "PERF_CONFIG": "the one file of settings to read; /dev/null for none",
    "PERF_BUILDID_DIR": "where perf keeps its copies of binaries",
    "PERF_PAGER, PAGER": "the pager for text on a terminal",
    "NO_COLOR": "if set, turns colours off",
    "DEBUGINFOD_URLS": "servers to ask for binaries, debug files and sources",
}
FILES = {
    "perf.data": "the recording, unless `-i` names another",
    "/etc/perfconfig, ~/.perfconfig": "settings, shared with perf",
    "~/.debug": "perf's copies of binaries, by build id",
}
STATUSES = {
    "0": "There is a result.",
    "1": "There is no result, or `diff --fail-above` found a rise.",
    "2": "The command line or a setting is wrong.",
}


def escape(text: str) -> str:
    """One line of roff, in which `code` is bold."""
    for sign, spelling in (("\\", r"\e"), ("-", r"\-"), ("~", r"\(ti"), ("'", r"\(aq")):
        text = text.replace(sign, spelling)
    return r"\&" + re.sub(r"`(.+?)`", r"\\fB\1\\fR", " ".join(text.split()))


def definitions(terms: Iterable[tuple[str, str]]) -> Iterator[str]:
    for term, meaning in terms:
        yield from (".TP", escape(f"`{term}`"), escape(meaning))


def option_entries(options: list[Option]) -> Iterator[str]:
    for option in options:
        value = rf"\fI{option.argument}\fR"
        value = f"[={value}]" if option.is_attached else f" [{value}]" if option.is_optional else f" {value}"
        words = escape(", ".join(f"`{word}`" for word in option.words()))
        yield from (".TP", words + (value if option.argument else ""), escape(option.help))


def paragraph(block: str | list[Option]) -> Iterator[str]:
    if isinstance(block, list):
        yield from option_entries(block)
    elif found := VOCABULARY.fullmatch(block):
        yield from definitions([(found[1].upper(), ", ".join(re.findall(r"\w+", found[2])))])
    elif TERM.match(block):
        yield from definitions(TERM.findall(block))
    else:
        yield from (".PP", escape(block))


def synopsis(usages: list[str]) -> list[str]:
    lines = [re.sub(r"^hotlens( [a-z]+)?", r"`\g<0>`", usage) for usage in usages]
    return ["\n.br\n".join(map(escape, lines))]


def command_sections(command: Command) -> dict[str, Iterable[str]]:
    first = next(at for at, block in enumerate(command.paragraphs) if isinstance(block, list))
    before, after = command.paragraphs[:first], command.paragraphs[first:]
    return {
        "NAME": wrap(rf"hotlens\-{command.name} \- " + command.summary.replace("`", "")),
        "SYNOPSIS": synopsis(command.usages),
        "DESCRIPTION": [line for block in before for line in paragraph(block)][1:],
        "OPTIONS": [line for block in [common_options(), *after] for line in paragraph(block)],
    }


def main_sections(commands: list[Command]) -> dict[str, Iterable[str]]:
    help_all = Option("help-all", "list the options of every command")
    return {
        "NAME": [r"hotlens \- show where the cost is in a recording of Linux perf"],
        "SYNOPSIS": synopsis(["hotlens [COMMAND] [OPTIONS]"]),
        "DESCRIPTION": [escape(ABOUT)],
        "COMMANDS": definitions((command.name, command.summary) for command in commands),
        "OPTIONS": option_entries([*common_options(), help_all]),
        "ENVIRONMENT": definitions(ENVIRONMENT.items()),
        "FILES": definitions(FILES.items()),
        "EXIT STATUS": [
            *definitions(STATUSES.items()),
            *paragraph("`record` passes on its command's status."),
        ],
    }


def main() -> None:
    help_path, folder, version, manual = sys.argv[1:]
    commands = read_commands(Path(help_path).read_text())
    date = time.strftime("%Y-%m-%d", time.gmtime(int(os.environ.get("SOURCE_DATE_EPOCH", time.time()))))
    pages = {f"hotlens-{command.name}": command_sections(command) for command in commands}
    pages["hotlens"] = main_sections(commands)
    shutil.rmtree(folder, ignore_errors=True)
    Path(folder).mkdir()
    for name, sections in pages.items():
        related = [*list(pages)[:-1], "perf-record"] if name == "hotlens" else ["hotlens"]
        links = escape(", ".join(f"`{page}`(1)" for page in related))
        sections["SEE ALSO"] = [links, *paragraph(f"The manual starts at {manual}/README.md.")]
        lines = [f'.TH {name.upper()} 1 {date} "hotlens {version}" "User Commands"', ".nh", ".ad l"]
        for title, body in sections.items():
            lines += [f".SH {title}", *body]
        Path(folder, f"{name}.1").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
