#!/usr/bin/env python3
"""Measures footfall import beside awk piped into redis-cli --pipe, on a generated combined log.

They take turns, each on a new server, and must give the same counts. CPU time includes the
server's. The figures are medians.
"""

import argparse
import os
import random
import resource
import shutil
import statistics
import subprocess
import tempfile
import time
from datetime import datetime, timedelta
from pathlib import Path

from server import Server

FIRST_DAY = datetime(2024, 3, 1)
DAYS = 30
KEYS = [f"uv:{FIRST_DAY + timedelta(days=day):%Y%m%d}" for day in range(DAYS)]

# The least that does the job: it trusts each line, and knows nothing of time zones.
AWK_PROGRAM = r"""
BEGIN {
  split("Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec", names)
  for (i in names) month[names[i]] = sprintf("%02d", i)
}
{
  printf "*3\r\n$5\r\nPFADD\r\n$11\r\nuv:%s%s%s\r\n$%d\r\n%s\r\n",
    substr($4, 9, 4), month[substr($4, 5, 3)], substr($4, 2, 2), length($1), $1
}
"""


def write_log(path: Path, lines: int) -> None:
    """Lines of about 200 bytes, in order of time, from a quarter as many clients."""
    chance = random.Random(1)
    with path.open("w") as log:
        for line in range(lines):
            client = chance.randrange(lines // 4 + 1)
            address = (f"2001:db8::{client // 4096 + 1:x}:{client % 4096:x}" if client % 10 == 0
                       else f"10.{client >> 16 & 255}.{client >> 8 & 255}.{client & 255}")
            when = FIRST_DAY + timedelta(days=DAYS * line / lines)
            log.write(f'{address} - - [{when:%d/%b/%Y:%H:%M:%S} +0000] '
                      f'"GET /item/{chance.randrange(10**5)} HTTP/1.1" 200 {client % 50000} '
                      '"https://shop.example/" "Mozilla/5.0 (X11; Linux x86_64) '
                      'AppleWebKit/537.36 (KHTML, like Gecko) Chrome/122.0 Safari/537.36"\n')


def children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(server: Server, command: list[str]) -> tuple[float, float, list[int]]:
    """Returns the wall and CPU seconds, and each day's count."""
    cpu_before = children_cpu_seconds() + server.cpu_seconds()
    started = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    wall = time.perf_counter() - started
    cpu = children_cpu_seconds() + server.cpu_seconds() - cpu_before
    return wall, cpu, server.client.pipeline(("PFCOUNT", key) for key in KEYS)


def run_import(footfall: str, log: Path) -> tuple[float, float, list[int]]:
    with Server(footfall) as server:
        return measure(server, [footfall, "import", "-p", str(server.port), "--series", "uv",
                                str(log)])


def run_awk(redis: str, log: Path) -> tuple[float, float, list[int]]:
    cli = shutil.which("redis-cli", path=f"{Path(redis).parent}:{os.environ['PATH']}")
    if cli is None:
        raise SystemExit("redis-cli is neither beside the server nor in PATH")
    with Server(redis) as server:
        pipeline = 'LC_ALL=C awk "$1" "$2" | "$3" -p "$4" --pipe'
        return measure(server, ["sh", "-c", pipeline, "sh", AWK_PROGRAM, str(log), cli,
                                str(server.port)])


def peak_mebibytes(footfall: str, log: Path, copies: int) -> float:
    """Of an import that reads the log that many times over, as one stream."""
    with subprocess.Popen([footfall, "import", "--dry-run"], stdin=subprocess.PIPE,
                          stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        subprocess.run(["cat", *[str(log)] * copies], stdout=process.stdin, check=True)
        # While it still runs: the peak that wait() reports includes Python's, from before exec.
        status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("footfall")
    parser.add_argument("redis_server")
    parser.add_argument("--lines", type=int, default=1_000_000)
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder) / "access.log"
        write_log(log, options.lines)
        print(f"{options.lines:,} lines, {log.stat().st_size / 1e6:.0f} MB", flush=True)
        ours, theirs = zip(*[(run_import(options.footfall, log), run_awk(options.redis_server, log))
                             for _ in range(options.runs)])
        if any(run[2] != theirs[0][2] for run in ours):
            raise SystemExit(f"The counts differ: {ours[0][2]} and {theirs[0][2]}")
        print(f"{'':14}{'import':>10}{'awk':>10}")
        for index, figure in enumerate(["wall seconds", "CPU seconds"]):
            own, peer = (statistics.median(run[index] for run in runs) for runs in (ours, theirs))
            print(f"{figure:14}{own:10.2f}{peer:10.2f}{peer / own:9.2f}x")
        for copies in (1, 10):
            print(f"Peak memory for {copies * options.lines:,} lines: "
                  f"{peak_mebibytes(options.footfall, log, copies):.1f} MiB")


if __name__ == "__main__":
    main()
