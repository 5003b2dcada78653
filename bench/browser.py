"""Times the browser UI on a recording, in Chromium: from each change of state until the page has drawn it."""

import argparse
import importlib
import subprocess
import time
import urllib.parse
from collections.abc import Iterator

from selenium import webdriver
from timing import peak_megabytes, print_sessions
from workshop import ROOT

HOTLENS = str(ROOT / "build/hotlens")
VIEWS = ["flame", "top-down", "bottom-up", "report", "calls", "chart", "annotate"]

# Gives the milliseconds until the frame after the page became idle.
GO = """
const [fragment, done] = arguments, start = fragment ? performance.now() : 0;
const look = () => document.body?.dataset.busy === "0"
    ? requestAnimationFrame(() => done(performance.now() - start)) : setTimeout(look, 2);
if (!fragment) look();
else { addEventListener("hashchange", look, { once: true }); location.hash = fragment; }
"""
ASK = "fetch(arguments[0]).then((response) => response.json()).then(arguments[1])"


def start_chromium() -> webdriver.Chrome:
    """As the tests do, whose helpers have no types."""
    driver: webdriver.Chrome = importlib.import_module("support.browser").start_chromium()
    return driver


def actions(driver: webdriver.Chrome) -> Iterator[tuple[str, dict[str, str]]]:
    """Each filter is new, so that nothing that the server has kept answers it."""
    duration = driver.execute_async_script(ASK, "api/summary")["duration"]
    flame = driver.execute_async_script(ASK, "api/flame?up=1")
    hottest = next(fn for fn in flame["functions"] if fn and fn["symbol"] and not fn["inlined"])
    yield "flame: search", {"view": "flame", "search": hottest["name"][:4]}
    yield "flame: bottom-up", {"view": "flame", "up": "1"}
    yield "flame: top-down", {"view": "flame"}
    boxes = driver.execute_async_script(ASK, "api/flame")["boxes"]
    yield "flame: zoom", {"view": "flame", "focus": boxes[min(3, len(boxes) - 1)][-1]}
    yield "flame: focus on a function", {"view": "flame", "z": f"function:{hottest['symbol']}"}
    yield "flame: hide a function", {"view": "flame", "z": f"hide-function:{hottest['symbol']}"}
    for number, view in enumerate(VIEWS):
        state = {"view": view} | (
            {key: hottest[key] for key in ("symbol", "dso")} if view == "annotate" else {}
        )
        if view != "flame":
            yield f"{view}: open", state
        yield f"{view}: time filter", state | {"z": f"time:{duration // 4 + number}-{duration * 3 // 4}"}


def run_once(driver: webdriver.Chrome, recording: str) -> tuple[dict[str, float], float]:
    start = time.perf_counter()
    command = [HOTLENS, "web", "--no-open", "-i", recording]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            assert server.stdout
            url = server.stdout.readline().strip()
            times = {"load": time.perf_counter() - start}
            driver.get(f"{url}#view=flame")
            times["first flame graph"] = driver.execute_async_script(GO, "") / 1000
            for name, state in actions(driver):
                times[name] = driver.execute_async_script(GO, urllib.parse.urlencode(state)) / 1000
            return times, peak_megabytes(server.pid)
        finally:
            server.terminate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recording")
    parser.add_argument("--runs", type=int, default=3, help="report the median of this many (default: 3)")
    options = parser.parse_args()
    with start_chromium() as driver:
        driver.set_window_size(1440, 900)
        runs = [run_once(driver, options.recording) for _ in range(options.runs)]
    print_sessions(runs)


if __name__ == "__main__":
    main()
