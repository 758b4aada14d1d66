"""Works through redis-py before, during and after a failover. failover_test.cc runs it.

Usage: failover.py sentinel|cluster HOST:PORT
"""

import logging
import pathlib
import sys
import time
from typing import Union

import redis
from redis.exceptions import RedisClusterException

Client = Union[redis.Redis, redis.RedisCluster]

TRACK_VISIT = (pathlib.Path(__file__).parent.parent / "track_visit.lua").read_text()
TAGS = ["{shop}", "{blog}", "{docs}"]  # One for each group.


def connect(mode: str, address: str) -> Client:
    host, port = address.split(":")
    if mode == "cluster":
        return redis.RedisCluster(host, int(port))
    return redis.Sentinel([(host, int(port))]).master_for("uv")


def write(client: Client, phase: str) -> None:
    pipeline = client.pipeline(transaction=False)
    for tag in TAGS:
        series = f"redis-py:{phase}:{tag}"
        assert client.execute_command("UV.ADD", series, "2020-01-01", "ann", "bob") == b"OK"
        assert client.eval(TRACK_VISIT, 1, f"{series}:20200102", "cy", 9000) == 1
        pipeline.pfadd(f"{series}:20200103", "ann", "di")
    assert pipeline.execute() == [1, 1, 1]


def check(client: Client, phase: str) -> None:
    for tag in TAGS:
        series = f"redis-py:{phase}:{tag}"
        assert client.execute_command("UV.COUNT", series, "2020-01") == 4
        assert client.pfcount(f"{series}:20200101", f"{series}:20200102") == 3
    every_site = [f"redis-py:{phase}:{tag}" for tag in TAGS]
    assert client.execute_command("UV.COUNT", *every_site, "2020-01") == 4
    overlap = client.execute_command("UV.OVERLAP", every_site[0], "all", every_site[1], "all")
    assert overlap[:2] == [b"both", 4]


def write_until_failed_over(client: Client) -> None:
    print("writing", flush=True)
    while True:
        try:
            for tag in TAGS:
                client.incr(f"{tag}:views")
            if client.get("{blog}:failed-over"):
                return
        except (redis.ConnectionError, RedisClusterException) as error:
            print(repr(error))
        time.sleep(0.01)


def main(mode: str, address: str) -> None:
    logging.disable()  # It would print a traceback for each retry.
    client = connect(mode, address)
    write(client, "before")
    check(client, "before")
    # Only now: version 4.3 goes on taking a promoted node for a replica, and does not scan it.
    assert len(set(client.scan_iter(match="redis-py:*"))) == 9
    write_until_failed_over(client)
    check(client, "before")
    write(client, "after")
    check(client, "after")


if __name__ == "__main__":
    main(*sys.argv[1:])
