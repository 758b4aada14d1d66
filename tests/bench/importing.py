#!/usr/bin/env python3
"""Measures footfall import beside GoAccess and DuckDB, on a generated combined log.

They take turns, and each counts visitors and views by day, page and source, without robots and
images. The figures are medians of the elapsed time.
"""

import argparse
import bisect
import itertools
import random
import statistics
import subprocess
import tempfile
import time
from datetime import datetime, timedelta
from pathlib import Path

from server import Server

FIRST_DAY = datetime(2024, 3, 1)
DAYS = 30
AGENTS = [f"Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/{n}.0 "
          "Safari/537.36" for n in range(100, 140)] + ["Mozilla/5.0 (compatible; bingbot/2.0)"] * 4
REFERRERS = ["-", "https://www.google.com/", "https://news.example/today", "https://t.co/a"]
QUERY = """SET threads = 1;
SELECT count(*), sum(views) FROM (
  SELECT column3[2:12], split_part(column5, ' ', 2), split_part(column8, '/', 3),
         count(DISTINCT column0), count(*) AS views
  FROM read_csv('{}', delim = ' ', quote = '"', header = false, all_varchar = true)
  WHERE column9 NOT LIKE '%bot%' AND column5 NOT LIKE '%.png %' GROUP BY ALL)"""


def write_log(path: Path, lines: int) -> None:
    """In order of time, from 250,000 clients, for 20,000 pages that follow Zipf's law."""
    chance = random.Random(1)
    weights = list(itertools.accumulate(1 / rank for rank in range(1, 20_001)))
    with path.open("w") as log:
        for line in range(lines):
            client = chance.randrange(250_000)
            address = (f"2001:db8::{client // 4096 + 1:x}:{client % 4096:x}" if client % 10 == 0
                       else f"11.{client >> 16 & 255}.{client >> 8 & 255}.{client & 255}")
            when = FIRST_DAY + timedelta(days=DAYS * line / lines)
            page = bisect.bisect(weights, chance.random() * weights[-1])
            log.write(f'{address} - - [{when:%d/%b/%Y:%H:%M:%S} +0000] '
                      f'"GET /item/{page}{".png" if line % 10 == 0 else ""} HTTP/1.1" 200 {client} '
                      f'"{chance.choice(REFERRERS)}" "{AGENTS[client % len(AGENTS)]}"\n')


def seconds_of(command: list[str]) -> float:
    started = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - started


def run_import(footfall: str, log: Path) -> tuple[float, float, int]:
    """The seconds, the importer's peak MiB, and the views that the server then has."""
    peak = log.with_suffix(".peak")
    with Server(footfall) as server:
        seconds = seconds_of(["time", "-f", "%M", "-o", str(peak), footfall, "import",
                              "-p", str(server.port), "--series", "uv", str(log)])
        views = server.client.call("UV.REPORT", "uv", "all")[7]
    return seconds, int(peak.read_text()) / 1024, views


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("footfall")
    parser.add_argument("duckdb")
    parser.add_argument("--lines", type=int, default=1_000_000)
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder) / "access.log"
        write_log(log, options.lines)
        print(f"{options.lines:,} lines, {log.stat().st_size / 1e6:.0f} MB", flush=True)
        peers = {"GoAccess": ["goaccess", str(log), "--log-format=COMBINED", "--ignore-crawlers",
                              "-o", f"{folder}/report.json"],
                 "DuckDB": [options.duckdb, "-csv", "-c", QUERY.format(log)]}
        turns = [(run_import(options.footfall, log), [seconds_of(peer) for peer in peers.values()])
                 for _ in range(options.runs)]
        _, peak, views = turns[0][0]
        if int(subprocess.check_output(peers["DuckDB"]).split(b",")[-1]) != views:
            raise SystemExit(f"DuckDB does not have the importer's {views} views")
        print(f"import: {statistics.median(own[0] for own, _ in turns):.2f} s, {peak:.0f} MiB")
        for index, name in enumerate(peers):
            print(f"{name}: {statistics.median(theirs[index] for _, theirs in turns):.2f} s, "
                  f"{statistics.median(theirs[index] / own[0] for own, theirs in turns):.1f}x")

        write_log(log, 10 * options.lines)
        seconds, peak, _ = run_import(options.footfall, log)
        print(f"import of {10 * options.lines:,} lines: {seconds:.2f} s, {peak:.0f} MiB")


if __name__ == "__main__":
    main()
