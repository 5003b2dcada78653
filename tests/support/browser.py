"""The server of `hotlens web`, and its page in Chromium."""

import http.client
import json
import os
import shutil
import signal
import subprocess
import tempfile
import urllib.parse

from selenium import webdriver
from selenium.webdriver import ActionChains
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.common.utils import is_connectable
from selenium.webdriver.support.wait import WebDriverWait

from support.running import HANG_SECONDS

PATIENCE_SECONDS = 30

# Two frames let the page handle the last event, and draw.
AWAIT_IDLE = """
const done = arguments[0];
const look = () => requestAnimationFrame(() => requestAnimationFrame(() =>
    document.body?.dataset.busy === "0" ? done() : look()));
look();
"""

READ_ROWS = """
return [...document.querySelectorAll(`${arguments[0]} [role=row]`)]
    .filter((row) => row.checkVisibility() && row.querySelector("[role=gridcell]"))
    .sort((a, b) => a.getBoundingClientRect().top - b.getBoundingClientRect().top)
    .map((row) => Object.fromEntries(
        [...row.querySelectorAll("[role=gridcell]")].map((cell) => [cell.dataset.column, cell.textContent])));
"""


class Server:
    """A running `hotlens web`. Closing it checks that it ends well, which a sanitizer's finding prevents."""

    def __init__(self, tool, arguments, command=("web",)):
        self.errors = tempfile.TemporaryFile("w+", errors="replace")  # noqa: SIM115
        words = [str(tool.path_of(argument)) for argument in arguments]
        self.process = subprocess.Popen(
            [tool.program, *command, "--port", "0", "--no-open", *words],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=self.errors,
            cwd=tool.folder,
            env=tool.environment,
            text=True,
        )
        self.url = self.process.stdout.readline().strip()
        assert self.url.startswith("http://"), self.stderr()
        self.address = urllib.parse.urlsplit(self.url)

    def stderr(self):
        self.errors.seek(0)
        return self.errors.read()

    def request(self, target, method="GET", headers=None, body=None):
        """The response, with its bytes as `.body`. A target without a first slash comes after the token."""
        connection = http.client.HTTPConnection(self.address.netloc, timeout=HANG_SECONDS)
        path = target if target.startswith("/") else self.address.path + target
        connection.request(method, path, body, headers or {})
        response = connection.getresponse()
        response.body = response.read()
        connection.close()
        return response

    def get(self, target, status=200, **parameters):
        """The JSON. A parameter that is a list repeats."""
        query = urllib.parse.urlencode(parameters, doseq=True, quote_via=urllib.parse.quote)
        response = self.request(target + ("&" if "?" in target else "?") + query if query else target)
        assert response.status == status, response.body
        return json.loads(response.body)

    def close(self):
        self.process.send_signal(signal.SIGTERM)
        self.process.communicate(timeout=HANG_SECONDS)
        assert self.process.returncode == 0, self.stderr()


class LoopbackService(Service):
    """A bare Debian root has no /etc/hosts, and so no "localhost"."""

    @property
    def service_url(self):
        return f"http://127.0.0.1:{self.port}"

    def is_connectable(self):
        return is_connectable(self.port, "127.0.0.1")


def start_chromium():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    flags = """headless disable-gpu disable-quic no-first-run disable-background-networking disable-sync
        disable-component-update disable-dev-shm-usage disable-smooth-scrolling remote-debugging-pipe"""
    for flag in flags.split() + ["no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(f"--{flag}")
    options.set_capability("goog:loggingPrefs", {"browser": "WARNING"})
    driver = webdriver.Chrome(service=LoopbackService(shutil.which("chromedriver")), options=options)
    driver.set_script_timeout(HANG_SECONDS)
    return driver


class Page:
    """Every action waits until the page is idle again. `driver` is selenium's."""

    def __init__(self, driver, url, size=(1440, 900), dark=False):
        self.driver = driver
        driver.get("about:blank")
        driver.get_log("browser")
        self.resize(*size)
        scheme = {"name": "prefers-color-scheme", "value": "dark" if dark else "light"}
        driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": [scheme]})
        driver.get(url)
        self.settle()

    def resize(self, width, height):
        metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)

    def settle(self):
        self.driver.execute_async_script(AWAIT_IDLE)
        return self

    def until(self, condition):
        """For what happens after a delay of the page's own."""
        return WebDriverWait(self.driver, PATIENCE_SECONDS, poll_frequency=0.02).until(lambda _: condition())

    def run(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def find(self, selector, text=None):
        """The first element that is shown and has the text."""
        script = """return [...document.querySelectorAll(arguments[0])]
            .find((node) => node.checkVisibility() && node.textContent.includes(arguments[1]))"""
        element = self.run(script, selector, text or "")
        assert element, f"no {selector} with {text!r} in:\n{self.text()}"
        return element

    def text(self, selector="body"):
        return self.driver.find_element(By.CSS_SELECTOR, selector).text

    def rows(self, grid="main"):
        """The rows that are drawn within `grid`, from the top, each as {column: text}."""
        return self.run(READ_ROWS, grid)

    def point_at(self, selector, text=None, at=None):
        """Actions that start over an element, or at `at`: shares of its width and pixels from its top."""
        element = self.find(selector, text)
        actions = ActionChains(self.driver, duration=0)
        if at is None:
            return actions.move_to_element(element)
        box = self.run("return arguments[0].getBoundingClientRect().toJSON()", element)
        actions.w3c_actions.pointer_action.move_to_location(box["x"] + at[0] * box["width"], box["y"] + at[1])
        actions.w3c_actions.key_action.pause()
        return actions

    def do(self, actions):
        actions.perform()
        return self.settle()

    def hover(self, selector, text=None, at=None):
        return self.do(self.point_at(selector, text, at))

    def click(self, selector, text=None, at=None):
        return self.do(self.point_at(selector, text, at).click())

    def right_click(self, selector, text=None, at=None):
        return self.do(self.point_at(selector, text, at).context_click())

    def drag(self, selector, start, end):
        """Both are as `at` is."""
        self.point_at(selector, at=start).click_and_hold().perform()
        return self.do(self.point_at(selector, at=end).release())

    def press(self, *keys):
        """Text, or selenium's Keys, to whatever has the focus."""
        for key in keys:
            self.do(ActionChains(self.driver).send_keys(key))
        return self

    def go(self, fragment):
        self.run("location.hash = arguments[0]", fragment)
        return self.settle()

    def back(self):
        self.driver.back()
        return self.settle()

    def reload(self):
        self.driver.refresh()
        return self.settle()

    def state(self):
        """What the URL's fragment says: {name: [values]}."""
        fragment = urllib.parse.urlsplit(self.driver.current_url).fragment
        return urllib.parse.parse_qs(fragment, keep_blank_values=True)

    def complaints(self):
        """What the console got since the last call, but for the server's refusals, which the page shows."""
        entries = self.driver.get_log("browser")
        return [entry["message"] for entry in entries if "status of 422" not in entry["message"]]
