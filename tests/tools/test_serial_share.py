"""bench/serial_share.py, and the log that it reads."""

import runpy
from pathlib import Path

from support.scenes import with_stacks

read_log = runpy.run_path(str(Path(__file__).parents[2] / "bench/serial_share.py"))["read_log"]


def test_the_serial_time_is_what_is_outside_a_step_and_its_longest_task():
    events = [
        (1, 0, "start", 0),
        (1, 2, "step", 7),
        (1, 2, "task", 7),
        (2, 0, "task", 7),
        (1, 5, "end", 0),
        (1, 5, "task", 7),
        (2, 4, "end", 0),
        (1, 8, "end", 0),
        (1, 8, "end", 99),
        (1, 9, "fold", 0),
    ]
    lines = [f"{thread} {time * 10**6} {event} {number}" for thread, time, event, number in events]
    assert read_log(lines, {99: "work"}) == {"fold": (9, 2 + 4 + 1), "fold: work": (6, 4)}


def test_the_log_has_each_stage_of_loading(hotlens, abc, tmp_path):
    hotlens("report", "-i", with_stacks(abc, {"main;alpha": 1}), env={"HOTLENS_WORK_LOG": "log"})
    times = read_log((tmp_path / "log").read_text().splitlines(), {})
    assert [name for name in times if ":" not in name] == [
        "scan",
        "replay",
        "fold",
        "merge",
        "name",
        "repair",
    ]
