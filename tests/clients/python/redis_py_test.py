"""A unique-visitor team's work through redis-py. It empties the server at FOOTFALL_URL.

Counts and lengths are those that Redis gives.
"""

import os
import pathlib
import unittest

import redis

TRACK_VISIT = (pathlib.Path(__file__).parent.parent / "track_visit.lua").read_text()
PATIENCE_SECONDS = 30


def visitors(first, count):
    return [f"visitor-{i}" for i in range(first, first + count)]


class RedisPyTest(unittest.TestCase):
    def connect(self, **options):
        client = redis.from_url(os.environ["FOOTFALL_URL"], **options)
        self.addCleanup(client.connection_pool.disconnect)
        return client

    def setUp(self):
        self.client = self.connect()
        self.client.flushall()

    def assert_lives_for(self, key, seconds):
        self.assertAlmostEqual(self.client.ttl(key), seconds, delta=300)

    def test_handshake_chooses_a_name_and_a_database(self):
        named = self.connect(client_name="web-1", db=3)
        named.pfadd("uv", "ann")
        self.assertEqual(named.client_getname(), "web-1")
        self.assertEqual(self.client.exists("uv"), 0)
        self.assertEqual(self.client.info()["db3"]["keys"], 1)

    def test_a_wrong_login_is_refused(self):
        with self.assertRaisesRegex(redis.ResponseError, "^WRONGPASS"):
            self.client.auth("guess", username="nobody")

    def test_descriptions_of_clients_are_understood(self):
        named = self.connect(client_name="web-2", db=3)
        self.assertRaises(redis.ResponseError, named.auth, "guess", username="stranger")
        for info in named.client_info(), self.client.acl_log(1)[0]["client-info"]:
            self.assertEqual((info["name"], info["db"], info["multi"]), ("web-2", 3, -1))

    def test_counts_days_and_their_union(self):
        days = [f"uv:{day}" for day in range(7)]
        for day, key in enumerate(days):
            self.assertEqual(self.client.pfadd(key, *visitors(1000 * day, 3000)), 1)
        self.assertEqual(self.client.pfadd(days[0], "visitor-0"), 0)
        self.assertEqual(self.client.pfcount(days[0]), 3011)
        self.assertEqual(self.client.pfcount(*days), 8992)
        self.assertTrue(self.client.pfmerge("week", *days))
        self.assertEqual(self.client.pfcount("week"), 8992)

    def test_a_pipeline_is_answered_in_order(self):
        pipeline = self.client.pipeline(transaction=False)
        for visitor in visitors(0, 100) * 5:
            pipeline.incr("views").pfadd("uv", visitor)
        replies = pipeline.execute()
        self.assertEqual(replies[::2], list(range(1, 501)))
        self.assertEqual(replies[1::2], [1] * 100 + [0] * 400)

    def test_a_transaction_commits_unless_a_watched_key_changes(self):
        with self.client.pipeline() as transaction:
            transaction.watch("uv")
            transaction.multi()
            transaction.pfadd("uv", "ann").expire("uv", 9000).pfcount("uv")
            self.assertEqual(transaction.execute(), [1, True, 1])

            transaction.watch("uv")
            self.client.pfadd("uv", "bob")
            transaction.multi()
            transaction.delete("uv")
            self.assertRaises(redis.WatchError, transaction.execute)
        self.assertEqual(self.client.pfcount("uv"), 2)

    def test_a_script_is_loaded_again_after_a_flush(self):
        track_visit = self.client.register_script(TRACK_VISIT)
        self.assertEqual(track_visit(["uv"], ["ann", 1000]), 1)
        self.assertEqual(track_visit(["uv"], ["ann", 9000]), 0)
        self.client.script_flush()
        self.assertEqual(self.client.script_exists(track_visit.sha), [False])
        self.assertEqual(track_visit(["uv"], ["bob", 9000]), 1)
        self.assertEqual(self.client.pfcount("uv"), 2)
        self.assert_lives_for("uv", 1000)

    def test_sketches_move_as_bytes(self):
        for size, count, length in (100, 100, 284), (5000, 5017, 12304):
            self.client.pfadd("uv", *visitors(0, size))
            sketch = self.client.get("uv")
            self.assertEqual((sketch[:4], len(sketch)), (b"HYLL", length))
            self.client.set("set", sketch)
            self.client.restore("restored", 9_000_000, self.client.dump("uv"), replace=True)
            self.assertEqual(self.client.get("restored"), sketch)
            self.assertEqual(self.client.pfcount("set"), count)
            self.assert_lives_for("restored", 9000)

    def test_scan_finds_the_matching_keys(self):
        keys = [f"uv:{day}".encode() for day in range(120)]
        self.client.mset(dict.fromkeys(keys + ["views"], 1))
        self.assertCountEqual(self.client.scan_iter(match="uv:*", count=10), keys)

    def test_a_subscriber_hears_channels_and_patterns(self):
        with self.client.pubsub() as subscriber:
            def hear():
                message = subscriber.get_message(timeout=PATIENCE_SECONDS)
                return message["type"], message["channel"], message["data"]

            subscriber.subscribe("rollup:day")
            subscriber.psubscribe("rollup:*")
            self.assertEqual(hear(), ("subscribe", b"rollup:day", 1))
            self.assertEqual(hear(), ("psubscribe", b"rollup:*", 2))
            self.assertEqual(self.client.publish("rollup:day", "done"), 2)
            self.assertEqual(hear(), ("message", b"rollup:day", b"done"))
            self.assertEqual(hear(), ("pmessage", b"rollup:day", b"done"))

    def test_the_command_table_is_understood(self):
        pfmerge = self.client.command()["pfmerge"]
        self.assertEqual(
            (pfmerge["arity"], pfmerge["first_key_pos"], pfmerge["last_key_pos"]), (-2, 1, -1))


if __name__ == "__main__":
    unittest.main()
