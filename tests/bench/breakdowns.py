"""Top pages. A peer keeps a sketch and a counter for each page, source and day."""

import collections
import datetime
import functools
import itertools
import os
import random
import statistics
import time

import load
import traffic
from server import Client, Server, encode, has_series

DAYS = [str(datetime.date(2025, 3, 1) + datetime.timedelta(n)) for n in range(30)]
PERIOD = f"{DAYS[0]}..{DAYS[-1]}"
SOURCES = {"search": 45, "direct": 30, "social": 15, "mail": 7, "ads": 3}
POLICY = ("--series", "uv* count-views yes")
QUESTIONS = {"top 20 pages": (), "the same from one source": ("WHERE", "source", "social")}
VISITS = 2_000_000


def visits(count):
    """(day, visitor, page, source), with a page for every hundred visits, by Zipf's law."""
    rng = random.Random(1)
    weights = list(itertools.accumulate(1 / rank for rank in range(1, count // 100 + 1)))
    for day in DAYS:
        pages = rng.choices(range(len(weights)), cum_weights=weights, k=count // len(DAYS))
        sources = rng.choices(list(SOURCES), list(SOURCES.values()), k=len(pages))
        for page, source in zip(pages, sources):
            yield day, int(count / 5 * rng.random() ** 2), f"/article/{page}", source


def writes(count, by_series):
    for day, visitor, page, source in visits(count):
        if by_series:
            yield encode("UV.VISIT", "uv", day, visitor, "page", page, "source", source)
        else:
            for name in (day, f"{page}:{source}:{day}"):
                yield encode("PFADD", f"uv:{name}", visitor)
                yield encode("INCR", f"pv:{name}")


def batched(commands):
    while batch := list(itertools.islice(commands, 256)):
        yield b"".join(batch), len(batch)


def fill(server, commands, count):
    """The CPU ns and resident bytes for each visit, once the server has packed its rows."""
    cpu, memory = server.cpu_seconds(), server.resident_bytes()
    load.play(server.port, batched(commands))
    time.sleep(10)
    return (server.cpu_seconds() - cpu) / count * 1e9, (server.resident_bytes() - memory) / count


def cpu_ms(server, commands, times):
    cpu = server.cpu_seconds()
    for _ in range(times):
        server.client.pipeline(commands)
    time.sleep(0.02)
    return (server.cpu_seconds() - cpu) / times * 1e3


@functools.cache
def counts_of_pages(source):
    keys = collections.defaultdict(set)
    for day, _, page, own in visits(VISITS):
        if source in (None, own):
            keys[page].add(f"uv:{page}:{own}:{day}")
    return [["PFCOUNT", *names] for names in keys.values()]


def breakdowns(program):
    """2,000,000 visits to 20,000 pages from 5 sources in 30 days, on one core"""
    by_series = has_series(program)
    flags = POLICY if by_series else ()
    with Server(program, *flags, cpus={min(os.sched_getaffinity(0))}) as server:
        cpu, memory = fill(server, writes(VISITS, by_series), VISITS)
        figures = {"CPU for a visit, ns": cpu, "memory for a visit, bytes": memory}
        for name, where in QUESTIONS.items():
            commands = ([["UV.BREAKDOWN", "uv", PERIOD, "page", *where]] if by_series
                        else counts_of_pages(where[-1] if where else None))
            figures[f"{name}, CPU ms"] = cpu_ms(server, commands, 3)
    return figures


def break_down(keep_going, port):
    client = Client(port)
    while keep_going():
        client.call("UV.BREAKDOWN", "uv", PERIOD, "page")
    return []


def ten_times(program):
    """The same at two sizes, with a writer beside endless breakdowns. For Footfall only"""
    figures = {}
    for count in (VISITS, 10 * VISITS):
        with Server(program, *POLICY) as server:
            cpu, memory = fill(server, writes(count, True), count)
            own = {"CPU for a visit, ns": cpu, "memory for a visit, bytes": memory}
            for name, where in QUESTIONS.items():
                own[name] = cpu_ms(server, [["UV.BREAKDOWN", "uv", PERIOD, "page", *where]], 5)
            write = ("UV.VISIT", "uv", DAYS[-1], "ann", "page", "/")
            with traffic.beside(break_down, server.port):
                with traffic.beside(traffic.time_replies, server.port, *write) as times:
                    time.sleep(5)
            own["a write's p99, ms"] = statistics.quantiles(times, n=100)[98] * 1e3
            figures |= {f"{count // 10**6}M: {name}": value for name, value in own.items()}
    return figures


def flood(program):
    """Visits to one day, each with a new page and source. For Footfall only"""
    rng, figures = random.Random(1), {}
    with Server(program) as server:
        before = server.resident_bytes()
        for millions in (1, 2, 3):
            fill(server, (encode("UV.VISIT", "uv", DAYS[0], n, "page", f"/{rng.getrandbits(128)}",
                                 "source", rng.randrange(10**4), "ad", rng.randrange(10**4))
                          for n in range(10**6)), 1)
            figures[f"resident MB after {millions}M"] = (server.resident_bytes() - before) / 1e6
    return figures


BENCHMARKS = {"breakdowns": breakdowns, "ten-times": ten_times, "flood": flood}
