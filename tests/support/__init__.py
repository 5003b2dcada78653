"""What end-to-end tests share: a perf.data writer, compiled programs, and readers of the output."""

from support.encoding import Branch, Event, Field, Mode, Read
from support.forms import FORMS, Feature
from support.programs import Program
from support.recording import KERNEL_START, Recording
from support.tables import Row, parse_folded, parse_table, parse_tables

__all__ = [
    "FORMS",
    "KERNEL_START",
    "Branch",
    "Event",
    "Feature",
    "Field",
    "Mode",
    "Program",
    "Read",
    "Recording",
    "Row",
    "parse_folded",
    "parse_table",
    "parse_tables",
]
