"""The actions of the terminal and browser views, as rows of the benchmark. They go by wall time."""

import screen
from timing import Cost

VIEWS = ["screen", "browser"]
VIEW_INPUTS = ["fp", "dwarf"]


def time_actions(view: str, recording: str) -> dict[str, Cost]:
    """Each action has the peak memory of the whole session."""
    if view == "screen":
        times, megabytes = screen.run_once(recording)
    else:
        import browser  # only here, since it needs Selenium

        with browser.start_chromium() as driver:
            times, megabytes = browser.run_once(driver, recording)
    return {name: Cost(seconds, megabytes) for name, seconds in times.items()}
