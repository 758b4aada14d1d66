"""The dashboard in headless Chromium, on generated traffic.

It empties the server at FOOTFALL_PORT, whose policy for uv* keeps 35 days and has roll-ups and
views. With FOOTFALL_SCREENSHOTS set to a folder, it leaves pictures of the pages there.
"""

import datetime
import os
import pathlib
import random
import shutil
import time
import unittest

import redis
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.ui import WebDriverWait

SITE = f"127.0.0.1:{os.environ['FOOTFALL_HTTP_PORT']}"
HOME = "?series=uv:%7Bhome%7D"
MARKUP = "<img src=x>&\"'"
CHROMIUM_FLAGS = [
    "--headless", "--lang=en-US", "--disable-gpu", "--disable-quic", "--no-first-run",
    "--disable-background-networking", "--disable-component-update", "--disable-sync",
    "--hide-scrollbars",
]


def day(back):
    return str(datetime.datetime.utcnow().date() - datetime.timedelta(back))


def send_traffic(client):
    """A hundred days of a growing site, with quiet weekends and an outage of two days."""
    generator = random.Random(8)
    for back in set(range(100)) - {11, 12}:
        is_weekend = datetime.date.fromisoformat(day(back)).weekday() > 4
        views = (3000 - 12 * back) * (0.7 if is_weekend else 1) * generator.uniform(0.93, 1.07)
        visitors = [int(generator.paretovariate(0.5) * 300) for _ in range(int(views))]
        client.execute_command("UV.ADD", "uv:{home}", day(back), *visitors)
    for page in range(60):
        client.execute_command("UV.ADD", f"uv:{{post-{page:02}}}", "*", *range(1 + page % 9))
    client.pfadd(f"old:{day(0)}", "ann", "bob")
    client.execute_command("UV.ADD", MARKUP.encode() + b"\xff", "*", "ann")


class DashboardTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        options = webdriver.ChromeOptions()
        for flag in CHROMIUM_FLAGS + (["--no-sandbox"] if os.geteuid() == 0 else []):
            options.add_argument(flag)
        cls.browser = webdriver.Chrome(
            service=Service(shutil.which("chromedriver")), options=options)
        cls.addClassCleanup(cls.browser.quit)
        # The tests take "today" to stay the same.
        seconds_to_midnight = -time.time() % 86400
        if seconds_to_midnight < 30:
            time.sleep(seconds_to_midnight + 1)
        cls.client = redis.Redis("127.0.0.1", int(os.environ["FOOTFALL_PORT"]))
        cls.client.flushall()
        send_traffic(cls.client)

    def setUp(self):
        self.use_screen(1100, "light")
        self.browser.get_log("browser")

    def use_screen(self, width, scheme, height=800):
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
            "width": width, "height": height, "deviceScaleFactor": 1, "mobile": False})
        self.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {
            "features": [{"name": "prefers-color-scheme", "value": scheme}]})

    def evaluate(self, expression):
        return self.browser.execute_script(f"return {expression}")

    def await_page(self, address_part=""):
        WebDriverWait(self.browser, 30, 0.05).until(lambda _: self.evaluate(
            f"location.href.includes('{address_part}') && !!document.querySelector('main > *:not("
            "noscript)') && !document.querySelector('[aria-busy]')"))

    def visit(self, query="", login=""):
        self.browser.get(f"http://{login}{SITE}/{query}")
        self.await_page()

    def texts(self, selector):
        return self.evaluate(f"[...document.querySelectorAll('{selector}')].map(e => e.innerText)")

    def test_an_empty_database_shows_how_to_send_a_visit(self):
        self.visit("?db=1")
        self.assertIn(f"-p {os.environ['FOOTFALL_PORT']} UV.ADD", self.texts("pre")[0])

    def test_the_list_is_paged_and_searched_by_keyboard(self):
        self.visit()
        self.assertIn("old\t\t2", [row.replace("\n", "") for row in self.texts("tbody tr")])
        self.browser.find_element(By.LINK_TEXT, "Next").send_keys(Keys.ENTER)
        self.await_page("page=2")
        self.assertEqual(len(self.texts("tbody tr")), 13)

        self.visit()
        webdriver.ActionChains(self.browser).send_keys(Keys.TAB * 3, "HOME", Keys.ENTER).perform()
        self.await_page("search=HOME")
        webdriver.ActionChains(self.browser).send_keys(Keys.TAB * 5, Keys.ENTER).perform()
        self.await_page("series=")
        self.assertEqual(self.texts("h1"), ["uv:{home}"])

    def test_totals_are_unions(self):
        self.visit(HOME)
        counts = [self.client.execute_command("UV.COUNT", "uv:{home}", period)
                  for period in ("today", "7d", "30d", "this-month")]
        self.assertEqual(self.texts(".tiles .figure"), [f"{count:,}" for count in counts])
        overlap = self.client.execute_command(
            "UV.OVERLAP", "uv:{home}", "today", "uv:{home}", "yesterday")
        self.assertRegex(self.texts(".columns .small")[0], f"^{overlap[1]:,} .* came yesterday")

    def test_gaps_have_reasons_and_are_never_zero(self):
        self.visit(HOME + "&period=40d")
        visitors = self.evaluate("Object.values(Chart.instances)[0].data.datasets[0].data")
        self.assertEqual([39 - i for i, count in enumerate(visitors) if not count],
                         [39, 38, 37, 36, 12, 11])
        self.assertNotIn(0, visitors)
        self.assertEqual(self.texts("div.small .warn"), [
            f"Expired: {day(39)} to {day(36)}", f"No data: {day(12)} to {day(11)}"])

    def test_the_address_holds_the_view_and_the_csv_follows_it(self):
        self.visit(HOME)
        self.browser.find_element(By.NAME, "step").send_keys("month")
        period = self.browser.find_element(By.NAME, "period")
        period.clear()
        period.send_keys("last-month..today", Keys.ENTER)
        self.await_page("period=last-month..today&step=month")
        self.browser.find_element(By.TAG_NAME, "summary").send_keys(Keys.ENTER)
        self.assertEqual(len(self.texts("tbody tr")), 2)
        link = self.browser.find_element(By.LINK_TEXT, "CSV").get_attribute("href")
        csv = self.evaluate(f"fetch('{link}').then(response => response.text())")
        self.assertRegex(csv.splitlines()[2], rf"^{day(0)[:7]},{day(0)[:7]}-01,{day(0)},\w+,\d+,")

    def test_a_week_that_the_period_cuts_is_marked(self):
        self.visit(HOME + "&period=today&step=week")
        self.assertRegex(self.texts("div.small .warn")[0], r"^Partly outside the period: \d+-W")

    def test_a_bad_period_shows_the_servers_advice(self):
        self.visit(HOME + "&period=soon")
        self.assertIn('invalid period "soon"; expected', self.texts("[role=alert]")[0])

    def test_a_name_is_text_and_need_not_be_utf8(self):
        self.visit("?search=img")
        self.browser.find_element(By.CSS_SELECTOR, "tbody a").click()
        self.await_page("series=")
        self.assertEqual(self.texts("h1"), [MARKUP + "\ufffd"])
        self.assertEqual(self.texts(".tiles .figure")[0], "1")
        self.assertEqual(self.texts(".tiles .small")[0], "visitor")
        self.assertEqual(self.texts("main img"), [])

    def test_the_server_page_has_its_figures(self):
        self.visit("?view=server")
        self.assertEqual(self.texts(".figure")[2], str(self.client.info()["sketches"]))
        self.assertIn("Primary", self.texts("dd"))
        self.assertIn("{home}", self.texts("tbody tr")[0])

    def test_a_password_opens_the_pages(self):
        self.client.config_set("requirepass", "sesame")
        self.addCleanup(self.client.config_set, "requirepass", "")
        self.visit(HOME, login="default:sesame@")
        self.assertEqual(self.texts("[role=alert]"), [])
        self.assertEqual(len(self.texts(".tiles .figure")), 4)

    def test_every_page_fits_its_screen_and_loads_nothing_from_elsewhere(self):
        backgrounds = set()
        for width, scheme in ((1100, "light"), (360, "dark")):
            for name, query in (("list", ""), ("series", HOME), ("server", "?view=server")):
                self.use_screen(width, scheme)
                self.visit(query)
                self.assertLessEqual(self.evaluate("document.documentElement.scrollWidth"), width)
                self.assertEqual(self.browser.get_log("browser"), [])
                for url in self.evaluate("performance.getEntriesByType('resource').map(e=>e.name)"):
                    self.assertIn(f"//{SITE}/", url)
                backgrounds.add(self.evaluate("getComputedStyle(document.body).backgroundColor"))
                if folder := os.environ.get("FOOTFALL_SCREENSHOTS"):
                    self.use_screen(width, scheme, self.evaluate("document.body.scrollHeight"))
                    self.browser.save_screenshot(str(pathlib.Path(folder) / f"{name}-{width}.png"))
        self.assertEqual(len(backgrounds), 2)


if __name__ == "__main__":
    unittest.main()
