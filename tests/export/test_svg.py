"""`export --format svg`, as XML and in Chromium."""

import re
from collections import Counter
from xml.etree import ElementTree

import pytest
from selenium.webdriver import ActionChains, Keys

from support.exports import FILTERS, reported
from support.scenes import LIBRARY, PID, busy_machine, one_process, with_stacks

STACKS = {"main;alpha;beta": 4, "main;alpha;alpha": 2, "main;gamma;beta": 3, "main": 1}


def boxes(hotlens, data, *options):
    """Each box's name, samples and attributes."""
    root = ElementTree.fromstring(hotlens("export", "--format", "svg", "-i", data, *options).stdout)
    found = []
    for box in root.findall("{*}g/{*}svg"):
        title = re.fullmatch(r"(.*) \((\d+) samples?, [\d.]+%\)", box.findtext("{*}title"))
        found.append((title[1], int(title[2]), {**box.attrib, "label": box.findtext("{*}text")}))
    return found


@pytest.fixture
def graph(hotlens, chromium, tmp_path):
    def open_graph(data):
        hotlens("export", "--format", "svg", "-i", data, "-o", "flame.svg")
        chromium.get((tmp_path / "flame.svg").as_uri())
        return chromium

    yield open_graph
    assert not chromium.get_log("browser")


def widths(driver):
    """In percent of the root, for each box that is shown, by the start of its title."""
    shown = driver.execute_script("""return [...document.querySelectorAll("#boxes rect")].map((rect) =>
        [rect.previousSibling.textContent, rect.getBoundingClientRect().width])""")
    return {title.split(" s")[0]: round(100 * width / shown[0][1]) for title, width in shown if width}


def rectangle(driver, title):
    return driver.find_element("xpath", f"//*[name()='title' and starts-with(., '{title}')]/../*[2]")


def test_boxes_are_placed_and_labelled_without_scripts(hotlens, abc):
    placed = [
        (box["label"], float(box["x"][:-1]), float(box["width"][:-1]))
        for _, _, box in boxes(hotlens, with_stacks(abc, STACKS))
    ]
    top = [("all", 0, 100), ("main", 0, 100), ("alpha", 0, 60), ("gamma", 60, 30)]
    assert placed == [*top, ("beta", 0, 40), ("alpha", 40, 20), ("beta", 60, 30)]


@pytest.mark.parametrize("filters", FILTERS)
def test_what_a_box_has_beyond_its_children_is_the_reports_self_cost(hotlens, abc, filters):
    data = hotlens.path_of(busy_machine(abc, 400)[0])
    found, samples, periods = boxes(hotlens, data, *filters), Counter(), Counter()
    for name, count, box in found[1:]:
        for function, sign in ((name, 1), (found[int(box["data-parent"])][0], -1)):
            samples[function] += sign * count
            periods[function] += sign * int(box["data-cost"])
    expected = {name: costs[:2] for name, costs in reported(hotlens, data, *filters).items()}
    assert {name: (samples[name], periods[name]) for name in samples if name != "all"} == expected
    assert found[0][1] == sum(count for count, _ in expected.values())


def test_names_stay_text(hotlens):
    recording = one_process()
    recording.mmap(PID, LIBRARY, 0x1000, b"/missing/<b>&]]>\x01\xff\xef\xbf\xbf\0\0\0".ljust(32, b"\0"))
    recording.sample(PID, LIBRARY)
    assert boxes(hotlens, recording)[1][0] == r"[<b>&]]>\x01\xff\xef\xbf\xbf]"


def test_hover_tells_a_click_zooms_and_reset_returns(graph, abc):
    driver = graph(with_stacks(abc, STACKS))
    before = widths(driver)
    ActionChains(driver, duration=0).move_to_element(rectangle(driver, "alpha (6")).perform()
    assert driver.find_element("css selector", "#status").text == "alpha (6 samples, 60.00%)"
    ActionChains(driver, duration=0).click().perform()
    assert widths(driver) == {"all (10": 100, "main (10": 100, "alpha (6": 100, "beta (4": 67, "alpha (2": 33}
    driver.find_element("css selector", "button").click()
    assert widths(driver) == before


def search(driver, text):
    ActionChains(driver).send_keys(Keys.ESCAPE, "/", text).perform()
    return driver.find_element("css selector", "#matched").text


def test_a_search_counts_each_sample_once(graph, abc):
    assert search(graph(with_stacks(abc, STACKS)), "ALPHA") == "Matched: 60.00% of all"


def test_a_box_too_narrow_to_keep_still_counts_in_its_caller(graph, abc):
    recording = with_stacks(abc, {})
    recording.sample(PID, abc.at("alpha"), callers=[abc.at("main", 8)], period=10**7)
    recording.sample(PID, abc.at("beta"), callers=[abc.at("main", 8)], period=1)
    driver = graph(recording)
    assert widths(driver) == {"all (2": 100, "main (2": 100, "alpha (1": 100}
    assert search(driver, "beta") == "Matched: at least 0.00% of all"
