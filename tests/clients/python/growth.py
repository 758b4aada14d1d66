"""Counts through redis-py while a cluster grows, and checks every reply. growth_test.cc runs it.

Usage: growth.py HOST:PORT
"""

import logging
import sys
import time

import redis

SITES = 16
VISITORS = 500


def main(address: str) -> None:
    logging.disable()  # It would print a traceback for each redirection.
    host, port = address.split(":")
    client = redis.RedisCluster(host, int(port))
    longest_wait = 0.0
    rounds = 0
    while not client.get("stop"):
        rounds += 1
        for site in range(SITES):
            series = f"uv:redis-py:{{{site}}}"
            start = time.monotonic()
            assert client.execute_command("UV.ADD", series, "*", rounds % VISITORS) == b"OK"
            longest_wait = max(longest_wait, time.monotonic() - start)
            assert client.incr(f"redis-py:{{{site}}}") == rounds
            fields = client.execute_command("UV.REPORT", series, "all")
            report = dict(zip(fields[::2], fields[1::2]))
            # The test has added one visitor, yesterday.
            assert report[b"visitors"] == min(rounds, VISITORS) + 1, report
            assert report[b"views"] == rounds + 1, report
        if rounds == 1:
            print("counting", flush=True)
    print(f"{rounds} rounds; the longest write took {longest_wait * 1000:.0f} ms")


if __name__ == "__main__":
    main(*sys.argv[1:])
