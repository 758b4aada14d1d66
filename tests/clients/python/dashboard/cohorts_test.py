"""New visitors, retention and funnels, and what the page says of their accuracy."""

import pathlib
import tempfile

from selenium.webdriver.common.keys import Keys

from browser import PageTest, grouped
from servers import AGED, FINE, HOME, LARGE, day, eventually, precise_server

STEPS = ["/", "/cart", "/paid"]
FUNNEL = {"funnel": "page", "funnel-step": STEPS}


def with_bounds(visitors, low, high):
    """The text of a cell."""
    if low == 0 and high > 0:
        return f"≤ {high:,}"
    return grouped(visitors) + (f"{low:,}–{high:,}" if low < high else "")


class CohortPageTest(PageTest):
    def assert_shows_newcomers(self, *question):
        reply = self.server.map("UV.NEW", *question)
        accuracy = "Exact" if reply["exact"] else f"95% sure: {reply['low']:,}–{reply['high']:,}"
        self.assertEqual(self.texts(".newcomers :is(.figure, .small)"),
                         [grouped(reply["new"]), f"{reply['returning']:,} returning", accuracy])

    def assert_shows_cohorts(self, *question):
        reply = self.server.run("UV.RETENTION", *question)
        self.assertGreater(len(reply), 2)
        self.assertEqual([[cell for cell in row[1:] if cell] for row in self.rows(".cohorts")],
                         [[grouped(size), *(with_bounds(*cell) for cell in cells if size)]
                          for _, size, cells in reply])

    def assert_shows_funnel(self, series, steps):
        reply = self.server.run("UV.FUNNEL", series, "30d", "page", *steps)
        self.assertEqual([row[:2] for row in self.rows(".funnel")[:len(steps)]],
                         [[value, with_bounds(*counts)] for value, *counts in reply])


class HighPrecisionTest(CohortPageTest):
    def setUp(self):
        super().setUp()
        self.server = precise_server()

    def test_exact_figures_say_so(self):
        self.visit(FUNNEL, series=FINE, compare="previous")
        self.assertIn("high precision", self.texts(".title p")[0])
        self.assertEqual(self.texts(".counts .tile:first-child p")[-1], "Exact")
        self.assertEqual({row[2] for row in self.rows(".trend")}, {"Exact"})
        self.assertRegex(self.texts(".overlap p")[0], r"came in both.* Exact\.$")
        self.assertEqual(self.texts(":is(.retention, .funnel) li:first-child"), ["Exact"] * 2)

    def test_large_days_are_estimates_with_their_own_bounds(self):
        period = f"{day(3)}..{day(1)}"
        self.visit({"cohorts-as": "counts"}, series=LARGE, period=period)
        self.assertNotIn("Exact", self.texts("main")[0])
        self.assert_shows_cohorts(LARGE, period, "DAY")
        reports = [self.server.map("UV.REPORT", LARGE, each)
                   for each in (day(3), day(2), day(1), period)]
        self.assertEqual(
            [(row["low"], row["high"]) for row in self.download(".trend button")[1]],
            [(str(report["low"]), str(report["high"])) for report in reports])

    def test_new_visitors_follow_the_period_and_the_filters(self):
        self.visit(series=FINE, period="7d")
        self.assert_shows_newcomers(FINE, "7d")
        self.assertRegex(self.texts(".overlap p")[0], f"back to \\w+ {int(day(39)[-2:])}, ")
        self.click(".ranked", "mail")
        self.assert_shows_newcomers(FINE, "7d", "WHERE", "source", "mail")
        self.visit(series=FINE, period="all")
        self.assertIn("every visitor counts as new", self.texts(".overlap p")[0])

    def test_the_grid_suits_the_period_and_follows_its_controls(self):
        self.visit(series=FINE)
        _, size, cells = self.server.run("UV.RETENTION", FINE, "30d", "WEEK")[0]
        for shown, (visitors, _, _) in zip(self.rows(".cohorts")[0][2:], cells, strict=True):
            self.assertAlmostEqual(float(shown[:-1]), 100 * visitors / size, delta=0.501)
        self.assertEqual(len(self.texts(".cell.unsure")), len(cells))
        self.click(".retention a", "Counts")
        self.assert_shows_cohorts(FINE, "30d", "WEEK")
        self.click(".retention a", "New")
        self.click(".ranked", "mail")
        self.assert_shows_cohorts(FINE, "30d", "WEEK", "NEW", "WHERE", "source", "mail")
        self.click(".retention a", "Day")
        self.browser.refresh()
        self.settle()
        self.assert_shows_cohorts(FINE, "30d", "DAY", "NEW", "WHERE", "source", "mail")

    def test_the_csv_has_a_row_for_each_cell(self):
        self.visit(series=FINE, period="7d")
        reply = self.server.run("UV.RETENTION", FINE, "7d", "DAY")
        self.assertEqual(
            [(row["cohort"], row["step"], int(row["size"]), int(row["visitors"]))
             for row in self.download(".retention button")[1]],
            [(label, later[0], size, cell[0]) for index, (label, size, cells) in enumerate(reply)
             for later, cell in zip(reply[index + 1:], cells)])

    def test_a_funnel_is_built_from_suggestions_and_lives_in_the_address(self):
        self.visit(series=FINE)
        self.click(".funnel a", "page")
        self.assertEqual(self.texts(".editor .name"), STEPS)
        self.assertIn("The order of their visits is not known", self.texts(".funnel p")[0])
        self.click(".editor a")
        self.click(".editor a", "/cart")
        self.type("value", "/paid", Keys.ENTER)
        self.assertEqual(self.find("[name=value]").get_property("value"), "")
        self.assert_shows_funnel(FINE, STEPS)
        self.click("[aria-label='Remove step 2']")
        self.browser.refresh()
        self.settle()
        self.assert_shows_funnel(FINE, ["/", "/paid"])

    def test_a_funnel_says_that_filters_pass_it_by(self):
        self.visit(FUNNEL, series=FINE)
        self.assertEqual(self.texts(".funnel .warn"), [])
        self.click(".ranked", "mail")
        self.assert_shows_funnel(FINE, STEPS)
        self.assertEqual(self.texts(".funnel .warn"), ["The filters do not apply to a funnel"])

    def test_a_slow_panel_delays_nothing_and_fades_until_it_is_current(self):
        self.visit({"cohorts-as": "counts"}, series=FINE)
        self.hold_answers("retention")
        self.click("summary", "Period")
        self.find(".options a", "Last 7 days").click()
        eventually(lambda: self.evaluate("held"))
        self.assertIsNone(self.find("main[aria-busy]"))
        self.assertEqual(len(self.charted()), 7)
        self.assertTrue(self.find(".retention[aria-busy]"))
        self.find(".ranked", "mail").click()
        eventually(lambda: self.evaluate("held") == 2)
        self.evaluate("release()")
        self.settle()
        self.assert_shows_cohorts(FINE, "7d", "DAY", "WHERE", "source", "mail")

    def test_slow_answers_are_kept_for_a_while(self):
        def questions():
            return [self.count_questions(route) for route in ("retention", "funnel")]

        self.visit(FUNNEL, series=FINE)
        self.click(".retention a", "Counts")
        self.assertEqual(questions(), [1, 1])
        self.pass_time(600)
        eventually(lambda: questions() == [2, 2])


class StandardPrecisionTest(CohortPageTest):
    def test_what_needs_two_sets_has_its_wide_bounds(self):
        steps = ["/article/1", "/article/2", "/article/3"]
        self.visit({"cohorts-as": "counts", "funnel": "page", "funnel-step": steps}, series=HOME)
        self.assert_shows_newcomers(HOME, "30d")
        self.assert_shows_cohorts(HOME, "30d", "WEEK")
        self.assert_shows_funnel(HOME, steps[:2])
        self.assertEqual(self.rows(".funnel")[2][:2], [steps[2], "–"])
        self.assertNotIn("Exact", self.texts("main")[0])

    def test_new_visitors_that_the_error_hides_are_only_bounded(self):
        self.use_own_server()
        self.server.run("UV.ADD", HOME, day(1), *range(20_000))
        self.server.run("UV.ADD", HOME, "*", *range(500))
        self.visit(series=HOME, period="today")
        high = self.server.map("UV.NEW", HOME, "today")["high"]
        self.assertEqual(self.texts(".newcomers p"), [f"≤ {high:,}", "Too few to measure"])

    def test_the_command_shown_turns_on_high_precision_for_later_days(self):
        def buy(back):
            for page in STEPS:
                self.server.run("UV.VISIT", HOME, day(back), "ann", "page", page)

        self.use_own_server()
        buy(2)
        view = {**FUNNEL, "series": HOME, "cohorts-of": "new"}
        self.visit(view)
        self.assertEqual(self.texts(".counts .tile:first-child p"), ["1", "A close estimate"])
        self.assertEqual(self.texts(".retention pre"), self.texts(".funnel pre"))
        self.paste(self.texts(".funnel pre")[0])
        buy(1)
        self.visit(view)
        self.assertIn("some of those days lack it", self.texts(".funnel .note")[0])
        self.visit(view, period=day(1))
        self.assertEqual([row[1] for row in self.rows(".funnel")], ["1"] * 3)


class RefusalTest(PageTest):
    def test_expired_days_are_a_plain_sentence(self):
        self.visit(series=AGED, period="38d")
        self.assertEqual(self.texts(".newcomers .small, .retention .note"), [
            "Some of these days are no longer kept, so the count would be too low."] * 2)

    def test_visits_in_no_row_are_a_plain_sentence(self):
        self.use_own_server()
        self.server.run("UV.VISIT", HOME, "*", "ann", "page", "/")
        self.server.run("UV.ADD", HOME, "*", "bob")
        self.visit(FUNNEL, series=HOME)
        self.assertEqual(self.texts(".funnel .note"), [
            "Some visits were counted without this detail, so the count would be too low."])

    def test_identities_are_shown_and_never_joined(self):
        folder = self.enterContext(tempfile.TemporaryDirectory())
        key = pathlib.Path(folder, "key")
        key.write_text("0123456789abcdef" * 4)
        key.chmod(0o600)
        self.use_own_server("--series", f"keyed identity login id-key-file {key}")
        self.server.run("UV.POLICY", "SET", "plain", "identity", "cookie-v2")
        for series in ("keyed", "plain"):
            self.server.run("UV.ADD", series, day(1), "ann")
        self.visit(series="plain")
        self.assertRegex(self.texts(".title p")[0], "standard precision · identity cookie-v2$")
        self.visit({"series": "keyed", "compare-series": "plain"})
        self.assertRegex(self.texts(".title p")[0], "login · ids hashed with a secret key$")
        self.assertIn("so one person would count as two", self.texts(".overlap p")[0])
