"""Writes a shell's completions. Takes its name, the text of --help-all, its template and the output."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path
from shlex import quote

from help_text import FILES, Command, Option, read_commands


def bash_action(option: Option) -> str:
    if option.values:
        return f"{'list' if option.is_list else 'words'}={quote(' '.join(option.values))}"
    return "kind=" + (
        "files" if option.argument in FILES else "folders" if option.argument == "DIR" else "none"
    )


def bash(command: Command) -> Iterator[str]:
    yield f"{command.name})"
    yield f"    options={quote(' '.join(word for option in command.options for word in option.words()))}"
    yield "    case $previous in"
    for option in command.options:
        if option.argument and not option.is_attached:
            yield f"    {' | '.join(option.words())}) {bash_action(option)} ;;"
    operands = "program" if command.runs_program else "files" if command.takes_files else "options"
    yield f"    *) kind={operands} ;;"
    yield "    esac"
    yield "    ;;"


def zsh_action(option: Option) -> str:
    values = " ".join(option.values)
    if values:
        return f"{{compset -P '[+]'; _sequence compadd - {values}}}" if option.is_list else f"({values})"
    return "_files" if option.argument in FILES else "_files -/" if option.argument == "DIR" else " "


def zsh_specs(option: Option) -> Iterator[str]:
    value = f"{'::' if option.is_optional else ':'}{option.argument}:{zsh_action(option)}"
    forms = [(f"-{letter}", "+", option.help) for letter in option.letter]
    forms += [(f"--{name}", "=-" if option.is_attached else "=", text) for name, text in option.long_forms()]
    for word, joint, text in forms:
        escaped = re.sub(r"[][:\\]", r"\\\g<0>", text)
        yield f"*{word}{joint}[{escaped}]{value}" if option.argument else f"{word}[{escaped}]"


def zsh(command: Command) -> Iterator[str]:
    specs = [spec for option in command.options for spec in zsh_specs(option)]
    if command.runs_program:
        specs += ["(-)1:program:_command_names -e", "*::argument:_files"]
    elif command.takes_files:
        specs += ["*:file:_files"]
    yield f"{command.name}) specs=("
    yield from (f"    {quote(spec)}" for spec in specs)
    yield ") ;;"


def fish_quote(text: str) -> str:
    return "'" + re.sub(r"['\\]", r"\\\g<0>", text) + "'"


def fish_action(option: Option) -> str:
    values = " ".join(option.values)
    if values:
        return f" -x -a '(__hotlens_list {values})'" if option.is_list else f" -x -a '{values}'"
    if option.argument == "DIR":
        return " -x -a '(__hotlens_folders)'"
    return (
        " -r -F" if option.argument in FILES else " -x" if option.argument and not option.is_attached else ""
    )


def fish(command: Command) -> Iterator[str]:
    start = f"complete -c hotlens -n '__hotlens_runs {command.name}'"
    for option in command.options:
        for name, text in option.long_forms():
            letter = f" -s {option.letter}" if option.letter and name == option.name else ""
            yield f"{start}{letter} -l {name}{fish_action(option)} -d {fish_quote(text)}"
    if command.runs_program:
        yield f"{start} -F -a '(__fish_complete_command)'"
    elif command.takes_files:
        yield f"{start} -F"


def command_list(shell: str, commands: list[Command]) -> str:
    if shell == "zsh":
        return "\n    ".join(quote(f"{command.name}:{command.summary}") for command in commands)
    if shell == "fish":
        start = "complete -c hotlens -n __hotlens_is_first"
        return "\n".join(
            f"{start} -a {command.name} -d {fish_quote(command.summary)}" for command in commands
        )
    return " ".join(command.name for command in commands)


def main() -> None:
    shell, help_path, template, output = sys.argv[1:]
    commands = read_commands(Path(help_path).read_text())
    lines_of = {"bash": bash, "zsh": zsh, "fish": fish}[shell]
    text = Path(template).read_text().replace("@DEFAULT@", commands[0].name)
    text = text.replace("@COMMANDS@", command_list(shell, commands))
    before, indent, after = re.split(r"( *)@OPTIONS@\n", text)
    options = "".join(f"{indent}{line}\n" for command in commands for line in lines_of(command))
    Path(output).write_text(before + options + after)


if __name__ == "__main__":
    main()
