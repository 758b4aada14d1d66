#!/usr/bin/env python3
"""High precision beside standard precision, Redis's sets and DuckDB. The answers must agree."""

import argparse
import csv
import datetime
import os
import random
import re
import statistics
import subprocess
import tempfile
import time

import load
import traffic
from breakdowns import cpu_ms
from server import Server

DAYS = [str(datetime.date(2025, 3, 1) + datetime.timedelta(n)) for n in range(30)]
PERIOD = f"{DAYS[0]}..{DAYS[-1]}"
VISITORS_A_DAY = 10_000
VISITS_A_VISITOR = 3
GRID = """WITH days AS (SELECT DISTINCT day, visitor FROM visits)
SELECT a.day, b.day, count(*) FROM days a JOIN days b ON a.visitor = b.visitor AND a.day <= b.day
GROUP BY ALL ORDER BY ALL;
"""


def adds_to_pages(rng):
    return (["UV.ADD", f"uv:{page}", "*", *traffic.visitors(rng, 1)]
            for page in load.popular_pages(rng, 600_000))


def adds_to_one_site(rng):
    return (["UV.ADD", "uv", "*", f"user:{rng.randrange(15_000)}"] for _ in range(600_000))


def writes(footfall):
    """The CPU ns of a UV.ADD at standard and at high precision."""
    for name, commands in {"2,000 pages": adds_to_pages, "one site": adds_to_one_site}.items():
        for log in ("no", "yes"):
            yield f"UV.ADD to {name}, log {log}, ns: high, standard", [
                load.nanoseconds_each(footfall, (commands, 256, 0, 0), "--appendonly", log,
                                      "--series", f"uv* count-views yes precision {precision}")[0]
                for precision in ("high", "standard")]


def visitors_by_day():
    """Of 200,000 people, some come nearly every day and most seldom."""
    rng, days = random.Random(1), {}
    for day in DAYS:
        days[day] = set()
        while len(days[day]) < VISITORS_A_DAY:
            days[day].add(f"user:{1_000_000 + int(200_000 * rng.random() ** 3)}")
    return days


def fill(server, start, days):
    """The bytes that the server counts for each visitor and day."""
    before = int(server.client.info("memory")["used_memory"])
    server.client.pipeline([*start(day), visitor] for day in days for visitor in days[day])
    time.sleep(1)
    return (int(server.client.info("memory")["used_memory"]) - before) / len(DAYS) / VISITORS_A_DAY


def grid_of_duckdb(duckdb, days):
    """Its cells, and the best of five real times in ms, with the visits in memory."""
    with tempfile.NamedTemporaryFile("w") as file:
        visits = [(day, visitor) for day in days for visitor in days[day]] * VISITS_A_VISITOR
        csv.writer(file).writerows(sorted(visits, key=lambda visit: visit[0]))
        file.flush()
        script = (f"CREATE TABLE visits AS FROM read_csv('{file.name}', names=['day', 'visitor']);"
                  f"\n.timer on\n{GRID * 5}")
        output = subprocess.run([duckdb, "-csv", "-noheader"], input=script, text=True,
                                capture_output=True, check=True).stdout
    cells = [int(line.split(",")[2]) for line in output.split("Run Time")[0].splitlines()]
    return cells, min(map(float, re.findall(r"real ([\d.]+)", output))) * 1e3


def real_ms(server, command):
    started = time.perf_counter()
    server.client.call(*command)
    return (time.perf_counter() - started) * 1e3


def reads(footfall, redis, duckdb, days):
    count, union = ["UV.COUNT", "uv", PERIOD], ["SUNIONSTORE", "month", *DAYS]
    grid = ["UV.RETENTION", "uv", PERIOD, "DAY"]
    core = {min(os.sched_getaffinity(0))}
    with (Server(footfall, "--series", "uv* precision high", cpus=core) as ours,
          Server(redis, cpus=core) as peer):
        yield "bytes for a visitor and day: Footfall, Redis", [
            fill(ours, lambda day: ["UV.ADD", "uv", day], days),
            fill(peer, lambda day: ["SADD", day], days)]
        assert ours.client.call(*count) == peer.client.call(*union)
        yield "30-day count, CPU ms: Footfall, Redis", [cpu_ms(ours, [count], 50),
                                                        cpu_ms(peer, [union], 5)]
        cells, duckdb_ms = grid_of_duckdb(duckdb, days)
        assert cells == [number for _, size, later in ours.client.call(*grid)
                         for number in (size, *(cell[0] for cell in later))]
        yield "30-day cohort grid, real ms: Footfall, DuckDB", [
            min(real_ms(ours, grid) for _ in range(5)), duckdb_ms]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("footfall", "redis", "duckdb"):
        parser.add_argument(name)
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    days = visitors_by_day()
    runs = [dict(writes(options.footfall))
            | dict(reads(options.footfall, options.redis, options.duckdb, days))
            for _ in range(options.runs)]
    for name in runs[0]:
        pairs = [run[name] for run in runs]
        own, other = map(statistics.median, zip(*pairs))
        ratio = statistics.median(other / own for own, other in pairs)
        print(f"{name:<56}{own:10.1f}{other:10.1f}{ratio:8.2f}x")


if __name__ == "__main__":
    main()
