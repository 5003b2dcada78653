"""Readers of what hotlens and perf print."""

import re

SEPARATOR = "\t"


class Row(dict):
    """Cells by column title. Samples and Period are integers, and percentages are floats."""

    @property
    def symbol(self):
        """Without the `[.]` or `[k]` before it."""
        return re.sub(r"^\[.\] ", "", self["Symbol"])

    @property
    def dso(self):
        return self["Shared Object"]


def _cell(title, text):
    if title in ("Samples", "Period"):
        return int(text)
    return float(text.rstrip("%")) if title in ("Overhead", "Children", "Self") else text


def parse_tables(text, separator=SEPARATOR):
    """Maps each event's name to its rows, from `report -t SEPARATOR` without -q."""
    tables, rows, titles = {}, [], []
    for line in text.split("\n"):
        cells = [cell.strip() for cell in line.removeprefix("#").split(separator)]
        if event := re.match(r"# Samples: .* of events? '(.*)'", line):
            rows = tables.setdefault(event[1], [])
        elif line.startswith("#") and cells[0] in ("Overhead", "Children"):
            titles = cells
        elif not line.startswith("#") and separator in line:
            rows.append(Row((title, _cell(title, cell)) for title, cell in zip(titles, cells, strict=True)))
    return tables


def parse_table(text, separator=SEPARATOR):
    """The rows of a report of one event."""
    (rows,) = parse_tables(text, separator).values()
    return rows


def parse_folded(text):
    """Maps "comm;root;leaf" to its samples."""
    pairs = [line.rsplit(" ", 1) for line in text.splitlines()]
    assert len(dict(pairs)) == len(pairs), "a stack is listed twice"
    return {stack: int(count) for stack, count in pairs}
