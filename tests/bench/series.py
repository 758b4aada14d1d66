"""The UV commands. A peer does the same job with Redis's commands, in their cheapest way."""

import datetime
import functools
import random
import time

import load
import traffic
from server import Server, has_series
from traffic import visitors

POLICY = ("--series", "uv* keep-days 400 keep-weeks 60 keep-months 25 all-time yes count-views yes")
TODAY = datetime.datetime.now(datetime.timezone.utc).date()


def day_key(page, days_ago=0):
    return f"uv:{{page{page}}}:{TODAY - datetime.timedelta(days_ago):%Y%m%d}"


def visits(rng, by_series):
    for page in load.popular_pages(rng, 200_000):
        name = day_key(page)
        if by_series:
            yield [["UV.ADD", f"uv:{{page{page}}}", "*", *visitors(rng, 1)]]
        else:
            yield [["PFADD", name, *visitors(rng, 1)], ["EXPIRE", name, 86400, "NX"],
                   ["INCR", "p" + name[1:]]]


def live_counts(days, count):
    def jobs(rng, by_series):
        for page in (rng.randrange(5) for _ in range(count)):
            yield [["PFADD", day_key(page), *visitors(rng, 1)],
                   ["UV.COUNT", f"uv:{{page{page}}}", f"{days}d"] if by_series
                   else ["PFCOUNT", *(day_key(page, ago) for ago in range(days))]]
    return jobs


# The jobs, how many commands are sent at once, and how many dense days five pages have before.
JOBS = {
    "UV.ADD": (visits, 256, 0),
    "PFADD, UV.COUNT 30d, dense": (live_counts(30, 8000), 16, 30),
    "PFADD, UV.COUNT 365d, dense": (live_counts(365, 2000), 16, 365),
}


@functools.cache
def commands_of(jobs, by_series):
    listed = list(jobs(random.Random(1), by_series))
    return len(listed), lambda _: (command for job in listed for command in job)


def series(program):
    """The server's CPU time for each job in ns, on one core"""
    by_series = has_series(program)
    for name, (jobs, depth, days) in JOBS.items():
        count, commands = commands_of(jobs, by_series)
        keys = [day_key(page, ago) for page in range(5) for ago in range(days)]
        cpu, _ = load.seconds_of(program, commands, depth, keys, 50_000,
                                 *(POLICY if by_series else ()))
        yield name, cpu / count * 1e9


def wait_until(condition):
    deadline = time.monotonic() + 600
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)


def midnight(program):
    """1,000,000 series each roll a day up at one instant, with a replica. For Footfall only"""
    pages = range(1_000_000)
    with Server(program, *POLICY) as primary, Server(program) as replica:
        client = primary.client
        deadline = int(time.time()) + 30
        client.pipeline(command for page in pages for command in (
            ["UV.ADD", f"uv:{{page{page}}}", "*", "ann", page],
            ["EXPIREAT", day_key(page), deadline]))
        started = time.perf_counter()
        client.call("UV.SERIES", 0, "COUNT", 50)
        figures = {"a page of UV.SERIES, ms": (time.perf_counter() - started) * 1e3}

        def is_in_step():
            return (replica.client.info("replication")["master_link_status"] == "up"
                    and replica.client.info("replication")["master_repl_offset"]
                    == client.info("replication")["master_repl_offset"])

        replica.client.call("REPLICAOF", "127.0.0.1", primary.port)
        wait_until(is_in_step)
        assert time.time() < deadline, "the deadline came before the replica was ready"
        offset = int(client.info("replication")["master_repl_offset"])
        with traffic.beside(traffic.time_replies, primary.port, "PFADD", "k", "ann") as writes:
            wait_until(lambda: int(client.info("stats")["expired_keys"]) == len(pages))
            wait_until(is_in_step)
        assert replica.client.call("UV.COUNT", "uv:{page7}", "all") == 2
        streamed = int(client.info("replication")["master_repl_offset"]) - offset
        return figures | {
            "until the replica has it all, s": time.time() - deadline,
            "bytes streamed for each series": streamed / len(pages),
            "further full syncs": int(client.info("stats")["sync_full"]) - 1,
            "worst PFADD, ms": max(writes) * 1e3}


BENCHMARKS = {"series": series, "midnight": midnight}
