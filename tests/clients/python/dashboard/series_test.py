"""The page of one series: its figures are those of the commands, and its address is its view."""

import datetime

from selenium.webdriver.common.keys import Keys

from browser import PageTest, grouped
from servers import AGED, HOME, OUTAGE, SHOP, TODAY, day, eventually

PAGES, SOURCES = ".breakdowns .card:nth-child(1)", ".breakdowns .card:nth-child(2)"
FORTY_DAYS_LATER = """
    const later = Date.now() + 40 * 86400e3;
    Date = class extends Date {
      constructor(...parts) { super(...(parts.length ? parts : [later])); }
      static now() { return later; }
    }"""


def column(reply, index=1):
    return [row[index] for row in reply]


class FiguresTest(PageTest):
    def assert_shows(self, period, step, *filters, series=HOME):
        report = self.server.map("UV.REPORT", series, period, *filters)
        each = f"{report['views'] / report['visitors']:.2f}"
        self.assertEqual(self.texts(".figure")[:3],
                         [grouped(report["visitors"]), grouped(report["views"]), each])
        self.assertIn(f"95% sure: {report['low']:,}–{report['high']:,}", self.texts(".tile p"))
        trend = self.server.run("UV.TREND", series, period, step, *filters)
        self.assertEqual(self.charted(), column(trend))
        self.assertEqual([(row[1], row[3]) for row in self.rows(".trend")],
                         [(grouped(step[1]), grouped(step[2])) for step in trend])
        for card, dimension in ((PAGES, "page"), (SOURCES, "source")):
            rows = self.server.run("UV.BREAKDOWN", series, period, dimension, *filters, "LIMIT", 8)
            self.assertEqual(self.rows(card), [[row[0], *map(grouped, row[1:3])] for row in rows])

    def test_a_preset_drives_the_whole_page(self):
        self.visit(series=HOME)
        self.assert_shows("30d", "day")
        for title, period in (("Last month", "last-month"), ("All time", "all")):
            self.click("summary", "Period")
            self.click(".options a", title)
            self.assertEqual(self.address(), {"series": HOME, "period": period})
            self.assert_shows(period, "day")

    def test_a_typed_range_has_its_union_first(self):
        self.visit(series=HOME)
        self.click("summary", "Period")
        self.type("period", f" {day(2)}..{day(1)} ", Keys.ENTER)
        self.assert_shows(f"{day(2)}..{day(1)}", "day")
        self.assertLess(int(self.texts(".figure")[0]), sum(self.charted()))

    def test_dates_are_picked_in_either_order_and_the_arrows_move_them(self):
        self.visit(series=HOME)
        self.click("summary", "Period")
        for name, back in (("from", 3), ("to", 9)):
            self.find(f"[name={name}]").send_keys(f"{TODAY - datetime.timedelta(back):%m%d%Y}")
        self.click("button", "Show")
        self.assert_shows(f"{day(9)}..{day(3)}", "day")
        self.click("[aria-label='Previous period']")
        self.assert_shows(f"{day(16)}..{day(10)}", "day")

    def test_a_click_filters_everything_and_back_undoes_it_without_a_reload(self):
        self.visit(series=HOME)
        self.evaluate("window.isSamePage = true")
        self.click(".ranked", "mail")
        self.click(".ranked", "/article/1")
        self.assert_shows("30d", "day", "WHERE", "source", "mail", "WHERE", "page", "/article/1")
        self.click(".chip", "mail")
        self.assert_shows("30d", "day", "WHERE", "page", "/article/1")
        self.evaluate("history.go(-2)")
        eventually(lambda: self.texts(".chip b") == ["mail"])
        self.settle()
        self.assert_shows("30d", "day", "WHERE", "source", "mail")
        self.assertTrue(self.evaluate("window.isSamePage"))
        self.browser.refresh()
        self.settle()
        self.assert_shows("30d", "day", "WHERE", "source", "mail")

    def test_more_rows_are_ranked_by_views_and_filtered_by_a_pattern(self):
        self.visit(series=HOME)
        values = self.server.map("UV.DIMENSIONS", HOME, "30d")["page"]
        self.assertEqual(self.texts(f"{PAGES} .card-foot .muted"), [f"{values} values"])
        self.click(".segments a", "Views")
        self.assertEqual(self.charted(), column(self.server.run("UV.TREND", HOME, "30d", "day"), 2))
        self.click(f"{PAGES} a", "Show more")
        self.type("pattern", "le/2", Keys.ENTER)
        rows = self.server.run("UV.BREAKDOWN", HOME, "30d", "page", "LIKE", "page", "*le/2*",
                               "ORDER", "VIEWS", "LIMIT", 100)
        self.assertGreater(len(rows), 8)
        self.assertEqual(column(self.rows(PAGES), 0), column(rows, 0))
        self.click(".chip")
        self.assertEqual(self.find("[name=pattern]").get_property("value"), "")

    def test_a_late_answer_for_an_earlier_period_is_never_shown(self):
        self.visit(series=HOME)
        self.hold_answers("(breakdown|trend).*period=7d")
        self.click("summary", "Period")
        self.find(".options a", "Last 7 days").click()
        eventually(lambda: self.evaluate("held"))
        self.assertTrue(self.find("main[aria-busy]"))
        self.find("summary", "Period").click()
        self.click(".options a", "Last month")
        self.evaluate("release()")
        self.pass_time(0)
        self.assert_shows("last-month", "day")

    def test_the_page_follows_new_visits_and_keeps_what_is_being_typed(self):
        self.use_own_server()
        self.server.run("UV.ADD", HOME, "*", "ann")
        self.visit(series=HOME)
        self.click("summary", "Period")
        self.type("period", "last-")
        self.server.run("UV.ADD", HOME, "*", "bob")
        self.pass_time(600)
        eventually(lambda: self.texts(".figure")[0] == "2")
        self.assertEqual(self.evaluate("document.activeElement.value"), "last-")


class ComparisonTest(PageTest):
    def test_totals_are_set_against_the_period_before(self):
        self.visit(series=HOME)
        now, before = (self.server.map("UV.REPORT", HOME, f"30d@{day(back)}") for back in (0, 30))
        for key, shown in zip(("visitors", "views"), self.texts(".change.up")):
            self.assertIn(f"vs {before[key]:,}", self.texts(".tile p"))
            self.assertAlmostEqual(float(shown[2:-1]), 100 * (now[key] / before[key] - 1), delta=.5)
        self.assertGreaterEqual(len(self.texts(".change.up")), 2)
        self.assertEqual(self.charted(1), [])

    def test_a_chosen_comparison_says_who_came_in_both(self):
        self.visit(series=HOME, compare="previous")
        overlap = self.server.map("UV.OVERLAP", HOME, "30d", HOME, f"30d@{day(30)}")
        self.assertRegex(self.texts(".overlap p")[0], (
            f"^{overlap['both']:,} visitors came in both.*: {overlap['low']}–{overlap['high']}"))

    def test_a_month_that_is_not_over_is_set_against_as_much_of_the_last(self):
        end = TODAY.replace(day=1) - datetime.timedelta(1)
        is_over = (TODAY + datetime.timedelta(1)).day == 1
        last = end if is_over else end.replace(day=min(TODAY.day, end.day))
        self.visit(series=HOME, period="this-month")
        before = self.server.run("UV.COUNT", HOME, f"{end.replace(day=1)}..{last}")
        self.assertIn(f"vs {before:,}", self.texts(".tile p"))

    def test_an_unfinished_day_is_neither_a_rise_nor_a_fall(self):
        for compare in ("previous", day(90)):
            self.visit(series=HOME, period="today", compare=compare)
            self.assertEqual(len(self.texts(".change")), 3)
            self.assertEqual(self.texts(".change.up, .change.down"), [])

    def test_a_fall_that_the_rest_of_today_could_make_up_is_grey(self):
        self.use_own_server()
        self.server.run("UV.POLICY", "SET", HOME, "precision", "high")
        for back in range(14):
            visitors = (f"{back}-{n}" for n in range(10 if back else 1))
            self.server.run("UV.ADD", HOME, day(back), *visitors)
        self.visit(series=HOME, period="7d")
        self.assertEqual(self.texts(".change")[:2], ["↓ 13%"] * 2)
        self.assertEqual(self.texts(".change.down"), [])
        self.server.run("UV.DEL", HOME, day(1))
        self.visit(series=HOME, period="7d")
        self.assertEqual(self.texts(".change.down"), ["↓ 27%"] * 2)

    def test_another_period_or_series_is_in_the_chart_and_the_csv(self):
        self.visit(series=HOME, period="7d")
        for field, typed, series, period in (("compare", f"7d@{day(14)}", HOME, f"7d@{day(14)}"),
                                             ("other", SHOP, SHOP, "7d")):
            self.click("summary", "Comparison")
            self.type(field, typed, Keys.ENTER)
            self.assertEqual(self.charted(1), column(
                self.server.run("UV.TREND", series, period, "day")))
            expected = []
            for side in ((HOME, "7d"), (series, period)):
                steps = self.server.run("UV.TREND", *side, "day")
                steps.append(["total", self.server.run("UV.COUNT", *side)])
                expected += [(side[0], step[0], str(step[1])) for step in steps]
            _, rows = self.download(".trend button")
            self.assertEqual([(row["series"], row["label"], row["visitors"]) for row in rows],
                             expected)

    def test_a_comparison_that_fails_leaves_the_rest(self):
        self.visit({"series": HOME, "compare-series": "uv:{shoe}"})
        self.assertIn("There is no series named “uv:{shoe}”", self.texts(".caption")[0])
        self.assertEqual(len(self.charted()), 30)


class CalendarTest(PageTest):
    def test_weeks_and_months_are_those_of_the_series_whatever_the_browser_thinks(self):
        later = self.browser.execute_cdp_cmd(
            "Page.addScriptToEvaluateOnNewDocument", {"source": FORTY_DAYS_LATER})
        self.addCleanup(
            self.browser.execute_cdp_cmd, "Page.removeScriptToEvaluateOnNewDocument", later)
        self.visit(series=HOME)
        for title, period, length, step in (("13 weeks", "13w", 13, "week"),
                                            ("12 months", "12mo", 12, "month")):
            self.click("summary", "Period")
            self.click(".options a", title)
            self.assertEqual(self.address()["period"], period)
            self.assertEqual(len(self.charted()), length)
            self.assertEqual(self.charted()[-1], self.server.run("UV.COUNT", HOME, f"this-{step}"))

    def test_weeks_that_lack_days_and_the_current_week_are_marked(self):
        self.visit(series=HOME, period="5w")
        weeks_back = {(back + 6 - TODAY.weekday()) // 7 for back in OUTAGE}
        notes = ["Lacks some days" if 4 - index in weeks_back else "" for index in range(4)]
        notes.append("Not over yet")
        self.assertEqual(column(self.rows(".trend"), 4), notes)
        self.assertEqual([text.split(":")[0] for text in self.texts(".trend .mark")],
                         ["Lacks some days", "Not over yet"])
        radii = self.evaluate("Object.values(Chart.instances)[0].data.datasets[0].pointRadius")
        self.assertEqual([radius > 0 for radius in radii], [note != "" for note in notes])

    def test_a_week_that_the_period_cuts_is_marked(self):
        self.visit(series=HOME, period=day(2), step="week")
        self.assertEqual(column(self.rows(".trend"), 4), ["Partly outside the period"])

    def test_gaps_have_reasons_and_are_never_zero(self):
        self.visit(series=AGED, period="38d")
        notes = {37 - index: row[4] for index, row in enumerate(self.rows(".trend")) if row[4]}
        self.assertEqual(notes, {
            37: "Expired", 36: "Expired", 12: "No data", 11: "No data", 0: "Not over yet"})
        self.assertEqual([count for count in self.charted() if not count], [None] * 4)
        report = self.server.map("UV.REPORT", AGED, "38d")
        self.assertEqual(self.texts(".figure")[0], f"≥ {report['visitors']:,}")
        self.assertIn("(2 days expired, 2 days without data)", self.texts(".caption")[0])
        self.assertEqual(self.texts(".change"), [])

    def test_a_step_that_lacks_visitors_has_no_upper_bound(self):
        self.use_own_server()
        for visitor in range(300):
            self.server.run("UV.VISIT", HOME, day(1), visitor, "page", "/")
        self.server.run("UV.ADD", HOME, day(1), "ann")
        self.visit({"series": HOME, "period": day(1), "where.page": "/"})
        self.assertEqual(self.rows(".trend")[0][2::2], ["", "Lacks some visits"])
        self.assertEqual([row["high"] for row in self.download(".trend button")[1]], ["", ""])

    def test_a_page_without_figures_says_why(self):
        for view, title in (({"series": AGED, "period": day(50)}, "These days have expired"),
                            ({"series": "uv:{hmoe}"}, "There is no such series"),
                            ({"series": HOME, "period": day(-9)}, "This period is still to come"),
                            ({"series": HOME, "where.page": "/"}, "No visit matches the filters"),
                            ({"series": HOME, "period": "soon"}, "This view cannot be shown"),
                            ({"series": HOME, "period": "2020"}, "No visits in this period")):
            self.visit(view)
            self.assertEqual(self.texts("h2"), [title])
        self.click(".empty a", "Show those days")
        self.assertEqual(self.address()["period"], f"{day(99)}..{day(0)}")


class LiveTest(PageTest):
    def test_the_commands_shown_turn_on_visitors_now_and_today_by_hour(self):
        self.use_own_server()
        self.server.run("UV.ADD", HOME, day(1), "ann")
        self.visit(series=HOME)
        self.assertEqual(self.texts(".now span, .columns"), [])
        for command in self.texts(".live pre"):
            self.paste(command)
        self.paste(self.texts(".breakdowns pre")[0])
        self.server.run("UV.VISIT", HOME, "*", "bob")
        self.visit(series=HOME, period="today")
        self.assertEqual(self.texts(".now"), ["2 visitors now"])
        self.assertEqual(self.texts(".live .total"), ["2 visitors", "2 visitors"])
        self.assertEqual(column(self.rows(PAGES), 0), ["(none)", "/pricing"])
        hours = [step for step in self.server.run("UV.TREND", HOME, "today", "HOUR") if step[1]]
        self.assertEqual([count for count in self.charted() if count], column(hours))
        bars = self.evaluate(
            "[...document.querySelectorAll('.live .card:last-child li')].map(e => e.ariaLabel)")
        for label, visitors, *_ in hours:
            self.assertRegex(bars[int(label[11:13])], f"^{label[11:16]}: {visitors} visitor")
