"""What the pages say when the server is not well, and the server's own page."""

import http.server
import os
import pathlib
import signal
import threading

from browser import PageTest
from servers import HOME, Server, eventually

VIEWS = ({}, {"series": HOME}, {"view": "server"})
LAST_UPDATE = r" Last updated at \d+:\d\d:\d\d"


class BadGateway(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_error(502)

    def log_message(self, *_):
        pass


class HealthTest(PageTest):
    def setUp(self):
        super().setUp()
        self.use_own_server()
        self.server.run("UV.ADD", HOME, "*", "ann")

    def alerts(self):
        return [text for text in self.texts("[role=alert]") if text]

    def assert_one_alert(self, pattern):
        eventually(lambda: any(pattern in text for text in self.alerts()))
        self.assertEqual(len(self.alerts()), 1)
        self.assertRegex(self.alerts()[0], LAST_UPDATE)
        self.assertEqual(self.texts(".figure")[0], "1")

    def assert_recovers_at_the_next_check(self):
        self.server.run("UV.ADD", HOME, "*", "ann", "bob")
        self.pass_time()
        eventually(lambda: self.texts(".figure")[0] == "2" and not self.alerts())

    def test_a_frozen_server_is_noticed_within_six_seconds(self):
        self.visit(series=HOME)
        self.server.process.send_signal(signal.SIGSTOP)
        os.waitid(os.P_PID, self.server.process.pid, os.WSTOPPED)
        self.pass_time(2)
        self.evaluate("fakeClock.pass(4)")
        self.assert_one_alert("The server is not answering.")
        self.server.process.send_signal(signal.SIGCONT)
        self.assert_recovers_at_the_next_check()

    def test_a_connection_that_hangs_while_others_work_is_given_up_and_tried_again(self):
        def await_hanging_question(seconds):
            eventually(lambda: sorted(self.evaluate("fakeClock.delays()")) == [2, seconds])

        self.visit(series=HOME)
        self.browser.execute_script("""
            window.realFetch = fetch;
            fetch = (url, {signal}) => url.pathname.endsWith('policy')
                ? new Promise((_, reject) => (signal.onabort = reject))
                : realFetch(url, {signal});""")
        self.pass_time(600)
        await_hanging_question(30)
        self.evaluate("fakeClock.pass(30)")
        self.assert_one_alert("The server is not answering.")
        await_hanging_question(60)
        self.server.run("UV.ADD", HOME, "*", "bob")
        self.evaluate("(fetch = realFetch) && fakeClock.pass(60)")
        eventually(lambda: self.texts(".figure")[0] == "2" and not self.alerts())

    def test_a_restart_behind_a_proxy_is_one_message_that_goes_at_once(self):
        self.visit(series=HOME)
        self.server.kill()
        self.pass_time(60)
        self.assert_one_alert("The server cannot be reached.")
        address = ("127.0.0.1", self.server.http_port)
        with http.server.ThreadingHTTPServer(address, BadGateway) as proxy:
            threading.Thread(target=proxy.serve_forever, args=(0.02,), daemon=True).start()
            self.pass_time()
            self.assert_one_alert("HTTP 502")
            proxy.shutdown()
        self.server.start()
        self.assert_recovers_at_the_next_check()

    def test_a_full_server_is_a_warning_on_every_page(self):
        self.server.run("CONFIG", "SET", "maxmemory", 1)
        for view in VIEWS:
            self.visit(view)
            self.assertRegex(self.alerts()[0], "^The server is over maxmemory")
        self.server.run("CONFIG", "SET", "maxmemory", 0)
        self.pass_time()
        eventually(lambda: not self.alerts())

    def test_a_replica_without_its_primary_is_a_warning_on_every_page(self):
        primary = Server()
        self.addCleanup(primary.close)
        primary.kill()
        self.server.run("REPLICAOF", "127.0.0.1", primary.port)
        for view in VIEWS:
            self.visit(view)
            self.assertRegex(self.alerts()[0], "^This replica has lost its primary")

    def test_the_server_page_knows_the_snapshot_after_a_restart_and_every_key(self):
        self.visit(view="server")
        self.assertIn("None yet", self.texts("dd"))
        self.server.run("SET", "counter", 1)
        self.server.run("SET", "session", 1, "EX", 3600)
        self.server.run("SAVE")
        self.server.kill()
        snapshot = pathlib.Path(self.server.directory.name, "dump.rdb")
        saved = snapshot.stat().st_mtime - 3 * 86400
        os.utime(snapshot, (saved, saved))
        self.server.start()
        self.visit(view="server")
        self.assertRegex(self.texts("dd")[1], r"^\d+/\d+/\d+, .* \(3 days ago\)$")
        self.assertEqual(self.texts(".tile:nth-child(3) p"),
                         ["4", "1 with a sketch", "3 without a deadline"])
        self.assertIn("{home}", self.rows(".ranking")[0][0])
