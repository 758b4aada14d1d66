"""The list of series, and the first minute without any."""

import pathlib

from selenium.webdriver.common.keys import Keys

from browser import PageTest, grouped
from servers import HOME, eventually


class ListTest(PageTest):
    def test_series_are_ranked_by_visitors_with_a_trend_each(self):
        self.visit()
        for title, period in (("Last 30 days", "30d"), ("Yesterday", "yesterday")):
            self.click("summary", "Period")
            self.click(".options a", title)
            top = self.server.run("UV.TOP", "*", period)
            self.assertEqual([[row[1], *row[3:]] for row in self.rows(".list")],
                             [[row[0], *map(grouped, row[1:3])] for row in top])
        most = max(step[1] for step in self.server.run("UV.TREND", HOME, "7d@yesterday", "DAY"))
        self.assertEqual(len(self.texts(".sparkline")), 3)
        self.assertTrue(self.find(".sparkline").accessible_name.endswith(f"at most {most}"))
        self.click("tbody a")
        self.assertEqual(self.address(), {"series": HOME, "period": "yesterday"})

    def test_the_list_is_paged_and_a_quiet_series_opens_on_its_days(self):
        self.use_own_server()
        for count in range(1, 56):
            self.server.run("UV.ADD", f"post-{count}", "*", *range(count))
        self.server.run("UV.ADD", "imported", "2025-03-04", "ann")
        self.visit()
        self.click("a", "Next")
        self.assertEqual(self.evaluate("scrollY"), 0)
        rows = self.rows(".list")
        self.assertEqual([row[:2] for row in rows[:2]], [["51", "post-5"], ["52", "post-4"]])
        self.assertEqual(rows[-1][1:4], ["imported", "Last visit Mar 4, 2025", "–"])
        self.click("tbody a", "imported")
        self.assertEqual(self.texts(".figure")[0], "1")

    def test_the_keyboard_is_enough(self):
        self.visit()
        self.press(Keys.TAB * 3, "HOME", Keys.ENTER)
        self.press(Keys.TAB * 2, Keys.ENTER)
        self.assertEqual(self.texts("h1"), [HOME])
        self.press(Keys.TAB * 2, Keys.ENTER, Keys.TAB, Keys.ESCAPE)
        self.assertEqual(self.texts(".sheet"), [])
        self.press(Keys.ENTER, Keys.TAB * 3, Keys.ENTER)
        self.assertEqual(self.address()["period"], "7d")
        self.assertEqual(self.browser.switch_to.active_element.accessible_name,
                         "Period: Last 7 days")

    def test_the_empty_page_has_commands_that_work_as_pasted(self):
        self.use_own_server("--user", "ann on >pw +@all ~*")
        self.server.run("CONFIG", "SET", "requirepass", "sesame")
        self.visit(db=3, login="ann:pw@")
        demo, visit, importer = self.texts("pre")
        log = pathlib.Path(self.server.directory.name, "access.log")
        log.write_text('192.0.2.1 - - [04/Mar/2025:10:00:00 +0000] "GET / HTTP/1.1" 200 5 "-" '
                       '"Mozilla/5.0 (X11; Linux x86_64; rv:128.0) Gecko/20100101 Firefox/128.0"\n')
        for command in (demo + " --days 2 --fill-only", visit,
                        importer.replace("/var/log/nginx/access.log", str(log))):
            self.paste(command, typed="pw\n")
        self.pass_time(600)
        names = eventually(lambda: self.texts(".list .name"))
        self.assertIn("uv:{demo}:shop", names)
        self.server.run("SELECT", 3)
        self.assertEqual(self.server.run("UV.COUNT", HOME, "all"), 2)
