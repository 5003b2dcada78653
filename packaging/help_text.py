"""Reads what `hotlens --help-all` prints: the commands, their options, and the values that those take."""

import re
from dataclasses import dataclass, field

OPTION = re.compile(
    r"(?:  -(?P<letter>\w), | {6})--(?P<switch>\[no-\])?(?P<name>[\w-]+)"
    r"(?:(?P<form>\[=| \[| )(?P<argument>[A-Z,]+)\]?)?  +(?P<help>.+)"
)
TERM = re.compile(r"^  (\w+)  +(.+)$", re.MULTILINE)
VOCABULARY = re.compile(r"([A-Z]\w+):\s(.+)", re.DOTALL)

# By an argument's name. The help of a choice names its values, as in "a, b or c".
CHOICES = {"FORMAT", "KIND", "LAYOUT", "MODE", "STYLE", "TYPE", "WHEN"}
SINGULARS = {"COLUMN": "COLUMNS"}
FILES = {"FILE", "PATH", "BEFORE"}


@dataclass
class Option:
    name: str
    help: str
    letter: str = ""
    argument: str = ""
    is_switch: bool = False
    is_optional: bool = False  # the argument is
    is_attached: bool = False  # the argument comes only after "="
    values: list[str] = field(default_factory=list)
    is_list: bool = False  # of several values, with commas between

    def long_forms(self) -> list[tuple[str, str]]:
        """Each spelling, without its dashes, and its help."""
        opposite = [(f"no-{self.name}", f"the opposite of --{self.name}")]
        return [(self.name, self.help), *(opposite if self.is_switch else [])]

    def words(self) -> list[str]:
        return [f"-{letter}" for letter in self.letter] + [f"--{name}" for name, _ in self.long_forms()]


@dataclass
class Command:
    name: str
    summary: str
    usages: list[str]
    paragraphs: list[str | list[Option]]
    options: list[Option]

    @property
    def runs_program(self) -> bool:
        return "-- COMMAND" in self.usages[0]

    @property
    def takes_files(self) -> bool:
        return bool(FILES & set(re.findall(r"\w+", self.usages[0])))


def common_options() -> list[Option]:
    return [Option("help", "list the options", letter="h"), Option("version", "print the version")]


def read_option(line: str) -> Option:
    found = OPTION.fullmatch(line)
    if not found:
        raise ValueError(f"this line of the help is not laid out as an option: {line}")
    form = found["form"] or ""
    return Option(
        found["name"],
        found["help"],
        found["letter"] or "",
        found["argument"] or "",
        is_switch=bool(found["switch"]),
        is_optional="[" in form,
        is_attached="=" in form,
    )


def settle_values(option: Option, texts: list[str]) -> None:
    """`texts` are the paragraphs of the command's help that are not options."""
    lists = {
        found[1].upper(): re.findall(r"\w+", found[2]) for found in map(VOCABULARY.fullmatch, texts) if found
    }
    plain = re.sub(r" \(.*?\)", "", option.help)
    choice = re.search(r"((?:[a-z-]+, )*[a-z-]+),? or ([a-z-]+)", plain)
    if names := lists.get(SINGULARS.get(option.argument, option.argument)):
        option.values, option.is_list = list(dict.fromkeys(names)), option.argument in lists
    elif plain.startswith("any of "):
        option.values, option.is_list = re.findall(r"[a-z]+", plain.removeprefix("any of ")), True
    elif option.argument in CHOICES and "above" in plain:
        option.values = [name for text in texts for name, _ in TERM.findall(text)]
    elif option.argument in CHOICES and choice and not option.is_attached:
        option.values = [*choice[1].split(", "), choice[2]]


def read_command(text: str, summaries: dict[str, str]) -> Command:
    usage, *blocks = text.strip().split("\n\n")
    paragraphs: list[str | list[Option]] = [
        [read_option(line) for line in block.splitlines()] if block.lstrip().startswith("-") else block
        for block in blocks
    ]
    options = [option for block in paragraphs if isinstance(block, list) for option in block]
    for option in options:
        settle_values(option, [block for block in paragraphs if isinstance(block, str)])
    name = usage.split()[1]
    usages = [line.strip() for line in usage.splitlines()]
    return Command(name, summaries[name], usages, paragraphs, options + common_options())


def read_commands(text: str) -> list[Command]:
    """The first is the one that runs when none is named."""
    _, overview, *helps = re.split(r"^usage: ", text, flags=re.MULTILINE)
    return [read_command(one, dict(TERM.findall(overview))) for one in helps]
