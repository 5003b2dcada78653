"""The diff on a terminal. Each side has 800 samples, so on 80 columns ten samples are one cell."""

import json

import pytest

from support.scenes import with_stacks

BEFORE = {"main;alpha;gamma": 100, "main;alpha": 100, "main;beta": 400, "main": 200}
AFTER = {"main;alpha;gamma": 500, "main;alpha": 100, "main": 200}


def box(name, width, fill=" "):
    return "[" + (fill.strip() + name).ljust(width - 2, fill) + "]"


def draws(terminal, *lines):
    return terminal.wait(lambda: terminal.raw_lines[2 : 3 + len(lines)] == [*lines, ""], "\n".join(lines))


def lists(terminal, *names):
    def shown():
        return tuple(line.split()[-1] for line in terminal.lines[4:-1] if line)

    return terminal.wait(lambda: shown() == names, " ".join(names))


@pytest.fixture
def sides(abc):
    return with_stacks(abc, BEFORE), with_stacks(abc, AFTER)


def test_the_table_has_the_command_lines_rows_and_stars_the_significant(screen, hotlens, sides):
    rows = json.loads(hotlens("diff", *sides, "--format", "json").stdout)["rows"]
    terminal = lists(screen("diff", *sides, size=(200, 24)), *(row["symbol"] for row in rows))
    lines = {line.split()[-1]: line for line in terminal.lines[4:8]}
    assert "+200.0% 25.00% 75.00%" in lines["alpha"]
    assert "gone 50.00% 0.00%" in lines["beta"]
    assert {name: line.count("*") for name, line in lines.items()} == {
        "gamma": 2,
        "alpha": 1,
        "beta": 2,
        "main": 0,
    }


def test_rows_are_sorted_searched_narrowed_and_regrouped(screen, sides):
    terminal = screen("diff", *sides).shows("3 of 4 changed significantly")
    lists(terminal.click_on("Symbol"), "alpha", "beta", "gamma", "main")
    lists(terminal.press("r"), "main", "gamma", "beta", "alpha")
    lists(terminal.click_on("Growth"), "gamma", "alpha", "main", "beta")
    lists(terminal.press("*"), "gamma", "alpha", "beta")
    terminal.press("/").type("bet").press("Enter").selects("beta")
    lists(terminal.press("*", "s", "C-u").type("comm").press("Enter"), "app")
    terminal.press("s", "C-u").type("nonsense").press("Enter").shows("nonsense")


def test_enter_compares_the_lines_of_one_function(screen, sides):
    terminal = screen("diff", *sides, size=(140, 24)).shows("gamma")
    terminal.press("/").type("gamma").press("Enter").selects("gamma")
    terminal.press("Enter").shows("Lines of gamma: 1 of 1", "+400.0%", ".c:3")
    terminal.press("Escape").shows("3 of 4")


def test_the_flame_graph_reads_without_colour_and_shows_vanished_code(screen, sides):
    terminal = screen("diff", *sides, env={"NO_COLOR": "1"}).shows("gamma").press("f")
    top = box("all", 80), box("main", 80)
    draws(terminal, *top, box("alpha", 60, "+"), box("gamma", 50, "+"))
    terminal.press("Down", "Down").shows("(+200.0%*), self", "(+0.0%)")
    terminal.press("c").shows("[AFTER] 75.00%").press("Escape")
    terminal.press("w").shows("widths of BEFORE")
    draws(terminal, *top, box("alpha", 20, "+") + box("beta", 40, "-"), box("gamma", 10, "+"))
    terminal.press("Right", "Enter").shows("All > beta", "(gone*)")
    draws(terminal.press("w"), *top, box("beta", 80, "-"))
    draws(terminal.press("b", "Down"), top[0], *BOTTOM_UP)


BOTTOM_UP = (
    box("gamma", 50, "+") + box("main", 20) + box("alpha", 10),
    box("alpha", 50, "+") + " " * 20 + box("main", 10),
    box("main", 50, "+"),
)
