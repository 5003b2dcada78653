"""The page of `hotlens info` in the terminal UI."""

import pytest

from support.scenes import LIBRARY, PID, one_process


@pytest.fixture
def path(tmp_path):
    recording = one_process()
    recording.sample(PID, LIBRARY, callers=[], count=3)
    recording.lost(1)
    return recording.write(tmp_path / "lossy.data")


def test_it_starts_with_the_verdict_and_scrolls_to_causes_and_remedies(screen, path):
    terminal = screen("report", "-i", path, size=(80, 12)).shows("Samples").press("i")
    terminal.shows("Verdict Take care", "Recording").press("End").shows(without="Verdict")
    terminal.resize(80, 80).shows("25.00% (1 of 4 samples)", "fix:", "/missing/libone.so")
    terminal.press("Escape").shows("Children")


def test_wrapping_loses_nothing_of_what_info_prints(screen, hotlens, path, tmp_path):
    terminal = screen("report", "-i", path, "--no-children", "-g", "none", size=(50, 24)).shows("Samples")
    terminal.press("i").shows("Verdict").press("P").shows("Wrote")
    _, *lines = (tmp_path / "perf.hist.0").read_text().splitlines()
    *findings, verdict = hotlens("info", "-i", path).stdout.splitlines()
    assert max(map(len, lines)) <= 50
    assert "".join("".join(lines).split()) == "".join("".join([verdict, *findings]).split())
