"""Every page on a desk and on a phone. FOOTFALL_SCREENSHOTS names a folder for their pictures."""

import os
import pathlib

from browser import PageTest
from servers import AGED, HOME, SHOP, day

VIEWS = {
    "list": {},
    "welcome": {"db": 9},
    "series": {"series": HOME, "compare": "previous", "where.source": "mail", "more": "source"},
    "funnel": {"series": HOME, "period": "13w", "cohorts-as": "counts", "funnel": "page",
               "funnel-step": ["/article/1", "/article/2", "/article/3"]},
    "totals-only": {"series": SHOP},
    "expired": {"series": AGED, "period": day(50)},
    "server": {"view": "server"},
}
TARGETS = "a, button, input, summary"
PHONE = 360


class LayoutTest(PageTest):
    def boxes(self, selector):
        return self.evaluate(
            "[...document.querySelectorAll(arguments[0])].filter(e => e.checkVisibility())"
            ".map(e => ({...e.getBoundingClientRect().toJSON(), html: e.outerHTML}))", selector)

    def assert_fits(self, width):
        self.assertLessEqual(self.evaluate("document.documentElement.scrollWidth"), width)
        for box in self.boxes(f"{TARGETS}, .caption, .mark, .tile p, .sheet"):
            self.assertTrue(0 <= box["left"] and box["right"] <= width, box)
        if width == PHONE:
            for box in self.boxes(TARGETS):
                self.assertGreaterEqual(round(min(box["width"], box["height"])), 44, box)

    def test_every_page_fits_its_screen_and_loads_nothing_from_elsewhere(self):
        backgrounds = set()
        for name, view in VIEWS.items():
            self.visit(view)
            self.assertEqual(self.browser.get_log("browser"), [])
            for url in self.evaluate("performance.getEntriesByType('resource').map(e => e.name)"):
                self.assertTrue(url.startswith(f"http://127.0.0.1:{self.server.http_port}/"), url)
            for width, scheme in ((PHONE, "dark"), (1100, "light")):
                self.use_screen(width, scheme)
                self.await_frames()
                self.assert_fits(width)
                backgrounds.add(self.evaluate(
                    "getComputedStyle(document.documentElement).backgroundColor"))
                if folder := os.environ.get("FOOTFALL_SCREENSHOTS"):
                    self.use_screen(width, scheme, self.evaluate("document.body.scrollHeight"))
                    self.browser.save_screenshot(str(pathlib.Path(folder) / f"{name}-{width}.png"))
        self.assertEqual(len(backgrounds), 2)

    def await_frames(self):
        """The chart takes its new size in a frame of its own."""
        for _ in range(3):
            self.evaluate("new Promise(requestAnimationFrame)")

    def test_on_a_phone_the_chart_and_its_notes_stay_in_view(self):
        self.use_screen(PHONE, height=640)
        self.visit(series=HOME)
        self.evaluate("document.querySelector('.trend').scrollIntoView()")
        for menu, choice in (("Period", "13 weeks"), ("Comparison", "Period before"), ("", "Day")):
            if menu:
                self.tap("summary", menu)
                self.assert_fits(PHONE)
            self.tap(".options a, .segments a", choice)
            self.assertGreater(self.evaluate("scrollY"), 0)
            toolbar, *parts = self.boxes(".toolbar, .chart, .trend .mark:not(.other)")
            self.assertGreater(len(parts), 2)
            for box in parts:
                self.assertTrue(toolbar["bottom"] <= box["top"] and box["bottom"] <= 640, box)

    def tap(self, selector, text):
        """Where it is, whereas the driver's own click would scroll first."""
        box = self.evaluate("arguments[0].getBoundingClientRect()", self.find(selector, text))
        point = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
        for kind in ("mousePressed", "mouseReleased"):
            self.browser.execute_cdp_cmd("Input.dispatchMouseEvent", {
                "type": kind, "button": "left", "clickCount": 1, **point})
        self.settle()

    def test_every_control_and_picture_has_a_name(self):
        self.visit({**VIEWS["series"], **VIEWS["funnel"]})
        self.click("summary", "Period")
        nodes = self.browser.execute_cdp_cmd("Accessibility.getFullAXTree", {})["nodes"]
        roles = {"link", "button", "textbox", "image", "DisclosureTriangle", "Date"}
        named = [node for node in nodes if not node["ignored"] and node["role"]["value"] in roles]
        self.assertGreater(len(named), 30)
        self.assertEqual([node for node in named if not node["name"]["value"]], [])
