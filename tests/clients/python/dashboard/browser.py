"""One headless Chromium for all of the dashboard's tests, on a fake clock."""

import atexit
import csv
import functools
import os
import pathlib
import shutil
import subprocess
import tempfile
import unittest
import urllib.parse

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By

from servers import Server, busy_server, eventually

CHROMIUM_FLAGS = [
    "--headless", "--lang=en-US", "--disable-gpu", "--disable-quic", "--no-first-run",
    "--disable-background-networking", "--disable-component-update", "--disable-sync",
    "--hide-scrollbars",
]
CHECK_EVERY_SECONDS = 2


@functools.cache
def chromium():
    options = webdriver.ChromeOptions()
    for flag in CHROMIUM_FLAGS + (["--no-sandbox"] if os.geteuid() == 0 else []):
        options.add_argument(flag)
    browser = webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)
    atexit.register(browser.quit)
    clock = pathlib.Path(__file__).with_name("clock.js").read_text()
    browser.execute_cdp_cmd("Page.addScriptToEvaluateOnNewDocument", {"source": clock})
    return browser


def grouped(number):
    return "–" if number is None else f"{number:,}"


class PageTest(unittest.TestCase):
    def setUp(self):
        self.browser = chromium()
        self.server = busy_server()
        self.use_screen(1100)
        self.browser.get_log("browser")

    def tearDown(self):
        # The rest of the log is of requests that were refused, as many tests want them to be.
        log = self.browser.get_log("browser")
        self.assertEqual([entry for entry in log if entry["source"] != "network"], [])

    def use_own_server(self, *flags):
        self.server = Server(*flags)
        self.addCleanup(self.server.close)

    def use_screen(self, width, scheme="light", height=800):
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
            "width": width, "height": height, "deviceScaleFactor": 1, "mobile": False})
        self.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {
            "features": [{"name": "prefers-color-scheme", "value": scheme}]})

    def evaluate(self, expression, *arguments):
        return self.browser.execute_script(f"return {expression}", *arguments)

    def settle(self):
        eventually(lambda: self.evaluate("!document.querySelector('[aria-busy]')"))

    def visit(self, parameters=(), login="", **more):
        query = urllib.parse.urlencode({**dict(parameters), **more}, doseq=True)
        self.browser.get(f"http://{login}127.0.0.1:{self.server.http_port}/?{query}")
        self.settle()

    def address(self):
        return dict(urllib.parse.parse_qsl(self.evaluate("location.search.slice(1)")))

    def pass_time(self, seconds=CHECK_EVERY_SECONDS):
        """From a moment at which the page waits for its next check, and for no answer."""
        eventually(lambda: self.evaluate("fakeClock.delays()") == [CHECK_EVERY_SECONDS])
        self.evaluate(f"fakeClock.pass({seconds})")

    def find(self, selector, text=""):
        """The first that is visible and has the text."""
        return self.evaluate(
            "[...document.querySelectorAll(arguments[0])].find("
            "e => e.checkVisibility() && e.textContent.includes(arguments[1]))", selector, text)

    def click(self, selector, text=""):
        self.find(selector, text).click()
        self.settle()

    def type(self, name, *keys):
        field = self.browser.find_element(By.NAME, name)
        field.clear()
        field.send_keys(*keys)
        self.settle()

    def press(self, *keys):
        webdriver.ActionChains(self.browser).send_keys(*keys).perform()
        self.settle()

    def texts(self, selector):
        """Of what is visible."""
        return self.evaluate(
            "[...document.querySelectorAll(arguments[0])].filter(e => e.checkVisibility())"
            ".map(e => e.textContent)", selector)

    def rows(self, selector):
        return self.evaluate(
            "[...document.querySelectorAll(`${arguments[0]} tbody tr`)]"
            ".map(row => [...row.cells].map(cell => cell.textContent))", selector)

    def count_questions(self, route):
        return self.evaluate("performance.getEntriesByType('resource')"
                             ".filter(e => e.name.includes(arguments[0])).length", f"/api/{route}?")

    def hold_answers(self, pattern):
        """To the questions that match, until the page's `release()` is called."""
        self.browser.execute_script("""
            const [pattern, realFetch] = [new RegExp(arguments[0]), fetch];
            const released = new Promise((resolve) => (window.release = resolve));
            window.held = 0;
            fetch = async (url, options) => {
              if (pattern.test(url)) await (++held && released);
              return realFetch(url, options);
            };""", pattern)

    def charted(self, line=0):
        return self.evaluate(f"Object.values(Chart.instances)[0].data.datasets[{line}].data")

    def download(self, selector):
        """The file's name, and its rows."""
        with tempfile.TemporaryDirectory() as folder:
            self.browser.execute_cdp_cmd(
                "Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": folder})
            self.click(selector, "CSV")
            path, = eventually(
                lambda: [path for path in pathlib.Path(folder).glob("*.csv") if path.read_bytes()])
            with path.open(encoding="utf-8-sig", newline="") as file:
                return path.name, list(csv.DictReader(file))

    def paste(self, command, typed=""):
        subprocess.run(["bash", "-c", command], input=typed, text=True, capture_output=True,
                       check=True)
