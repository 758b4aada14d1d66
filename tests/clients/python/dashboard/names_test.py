"""Names and values are text wherever they appear, and only for those who may read them."""

from selenium.webdriver.common.keys import Keys

from browser import PageTest
from servers import HOME, SHOP, day

MARKUP = "<img src=x>&\"'+%41#"
FORMULAS = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", " =1"]


class NamesTest(PageTest):
    def setUp(self):
        super().setUp()
        self.addCleanup(self.server.run, "SELECT", 0)
        self.server.run("SELECT", 1)
        self.server.run("FLUSHDB")

    def test_markup_and_stray_bytes_are_text_and_lead_to_their_own_data(self):
        name = MARKUP.encode() + b"\xff"
        self.server.run("UV.VISIT", name, "*", "ann", name, name)
        self.server.run("UV.VISIT", name, "*", "bob", name, name[:-1] + b"\xfe")
        self.visit(db=1)
        self.click("tbody a")
        self.assertEqual(self.texts("h1, .breakdowns .dimension"), [MARKUP + r"\xFF"] * 2)
        self.assertEqual(self.texts(".figure")[0], "2")
        self.click(".ranked", r"\xFF")
        self.assertEqual(self.texts(".chip b, .ranked"), [MARKUP + r"\xFF"] * 2)
        self.assertEqual(self.texts(".figure")[0], "1")
        self.click(".funnel a")
        self.click(".editor a", r"\xFE")
        self.assertEqual(self.rows(".funnel")[0][:2], [MARKUP + r"\xFE", "1"])
        self.assertEqual(self.texts("main img"), [])

    def test_a_name_cannot_break_out_of_a_command(self):
        name = b"it's $(false) `false` \n\xff"
        self.server.run("UV.ADD", name, "*", "bob")
        self.visit(db=1, series=name)
        self.paste(self.texts(".breakdowns pre")[0])
        self.assertEqual(self.server.run("UV.COUNT", name, "today"), 2)

    def test_names_that_differ_in_spaces_look_different(self):
        names = ["a b", "a  b", " a b", "a b ", "a\u00a0b", "a\tb", "a \u200bb"]
        for name in names:
            self.server.run("UV.ADD", name, "*", "ann")
        self.visit(db=1)
        looks = self.evaluate(
            "[...document.querySelectorAll('.name')].map(name => [...name.childNodes].map("
            "part => part.className === 'space' && part.offsetWidth ? '␣' : part.textContent"
            ").join(''))")
        self.assertCountEqual(
            looks, ["a b", "a␣␣b", "␣a b", "a b␣", "aU+00A0b", "aU+0009b", "a U+200Bb"])

    def test_a_search_ignores_case_and_stray_spaces(self):
        for name in ("Ärger", "other"):
            self.server.run("UV.ADD", name, "*", "ann")
        self.visit(db=1)
        self.type("search", "ärger ", Keys.ENTER)
        self.assertEqual(self.texts(".name"), ["Ärger"])
        self.visit(db=1, search=" OTHER ")
        self.assertEqual(self.texts(".name"), ["other"])

    def test_no_cell_of_a_csv_is_a_formula(self):
        plain = ['a,"b"\n=c', "首页"]
        for value in FORMULAS + plain:
            self.server.run("UV.VISIT", "=cmd", "*", "ann", "@page", value)
        self.visit(db=1, series="=cmd")
        _, rows = self.download(".breakdowns button")
        self.assertCountEqual([row["'@page"] for row in rows],
                              ["'" + formula for formula in FORMULAS] + plain)
        self.assertEqual(self.download(".trend button")[1][0]["series"], "'=cmd")

    def test_a_csv_is_of_the_period_just_typed_and_is_named_for_it(self):
        self.server.run("UV.VISIT", "uv:{首页}", day(1), "ann", "page", "/")
        self.visit(db=1, series="uv:{首页}")
        self.click("summary", "Period")
        self.type("period", "3d")
        name, rows = self.download(".trend button")
        self.assertEqual(name, f"uv-首页_{day(2)}_{day(0)}.csv")
        self.assertEqual([(row["label"], row["visitors"]) for row in rows],
                         [(day(2), ""), (day(1), "1"), (day(0), ""), ("total", "1")])


class AccessTest(PageTest):
    def test_a_user_sees_only_the_rows_of_keys_that_the_user_may_read(self):
        self.use_own_server("--user", "ann on >pw +@hyperloglog -@write %R~uv:{home}:*")
        self.server.run("UV.VISIT", HOME, "*", "ann", "page", "/ours")
        self.server.run("UV.VISIT", SHOP, "*", "ann", "page", "/theirs")
        self.server.run("CONFIG", "SET", "requirepass", "sesame")
        self.visit(login="ann:pw@")
        self.assertEqual(self.texts(".name"), [HOME])
        self.click("tbody a")
        self.assertEqual(self.texts(".ranked"), ["/ours"])
        self.assertEqual(self.texts(".figure")[:2], ["1", "–"])
        self.visit({"series": HOME, "compare-series": SHOP}, login="ann:pw@")
        self.assertEqual(self.charted(1), [])
        self.visit(series=SHOP, login="ann:pw@")
        self.assertEqual(self.texts("h2"), ["You may not see this"])
        self.assertNotIn("/theirs", self.browser.page_source)
