"""Real servers for the dashboard's tests, from the program at FOOTFALL_PROGRAM."""

import atexit
import datetime
import functools
import os
import random
import socket
import subprocess
import tempfile
import time
import urllib.request

import redis

# It is about noon in the series' zone, so that "today" stays the same while the tests run.
HOURS_AHEAD = 12 - datetime.datetime.now(datetime.timezone.utc).hour
ZONE = f"Etc/GMT{-HOURS_AHEAD:+}"
TODAY = datetime.datetime.now(datetime.timezone(datetime.timedelta(hours=HOURS_AHEAD))).date()

HOME, SHOP, AGED = "uv:{home}", "uv:{shop}", "aged"
FINE, LARGE = "fine", "fine-large"
OUTAGE = (11, 12)


def day(back):
    return str(TODAY - datetime.timedelta(back))


def eventually(find, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := find()):
        if time.monotonic() > deadline:
            raise TimeoutError("it never happened")
        time.sleep(0.02)
    return found


class Server:
    def __init__(self, *flags):
        self.directory = tempfile.TemporaryDirectory()
        # Bound but not listening, these keep the ports from others across a restart.
        self.reservations = [socket.socket(), socket.socket()]
        for reservation in self.reservations:
            reservation.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            reservation.bind(("127.0.0.1", 0))
        self.port, self.http_port = (each.getsockname()[1] for each in self.reservations)
        self.flags = flags
        self.client = redis.Redis("127.0.0.1", self.port, decode_responses=True)
        self.start()

    def start(self):
        self.process = subprocess.Popen([
            "setpriv", "--pdeathsig", "KILL", os.environ["FOOTFALL_PROGRAM"], "--bind", "127.0.0.1",
            "--port", str(self.port), "--http-port", str(self.http_port), "--save", "",
            "--appendonly", "no", "--dir", self.directory.name, *self.flags, "--series",
            f"* time-zone {ZONE} count-views yes"], stdout=subprocess.DEVNULL)
        eventually(self.is_ready)

    def is_ready(self):
        try:
            with urllib.request.urlopen(f"http://127.0.0.1:{self.http_port}/healthz"):
                return True
        except OSError:
            return False

    def kill(self):
        self.client.connection_pool.disconnect()
        self.process.kill()
        self.process.wait()

    def close(self):
        self.kill()
        self.directory.cleanup()
        for reservation in self.reservations:
            reservation.close()

    def run(self, *words):
        return self.client.execute_command(*words)

    def map(self, *words):
        reply = self.run(*words)
        return dict(zip(reply[::2], reply[1::2]))


@functools.cache
def busy_server():
    """Shared by the tests, which leave database 0 as it is.

    HOME has a hundred days of a growing site with dimensions, but for the days of OUTAGE.
    SHOP and AGED have totals alone, and AGED keeps only 35 days.
    """
    server = Server()
    atexit.register(server.close)
    server.run("UV.POLICY", "SET", "uv*", "keep-hours", 48, "keep-minutes", 120)
    generator = random.Random(8)
    pipeline = server.client.pipeline(transaction=False)
    for back in sorted(set(range(100)) - set(OUTAGE)):
        when = day(back) if back else "*"
        visitors = [int(generator.paretovariate(0.5) * 100) for _ in range(250 - 2 * back)]
        pipeline.execute_command("UV.ADD", SHOP, when, *visitors[::3])
        pipeline.execute_command("UV.ADD", AGED, when, *visitors[::2])
        for visitor in visitors:
            page = f"/article/{int(generator.paretovariate(0.8))}"
            source = generator.choice(["search", "search", "mail", "social"])
            pipeline.execute_command(
                "UV.VISIT", HOME, when, visitor, "page", page, "source", source)
    pipeline.execute()
    server.run("UV.POLICY", "SET", AGED, "keep-days", 35)
    server.run("UV.POLICY", "APPLY", AGED)
    return server


@functools.cache
def precise_server():
    """Shared by the tests, which leave it as it is.

    FINE has forty days of a shop at high precision. LARGE has three days that are too large to be
    exact.
    """
    server = Server()
    atexit.register(server.close)
    server.run("UV.POLICY", "SET", "fine*", "precision", "high")
    generator = random.Random(8)
    pipeline = server.client.pipeline(transaction=False)
    for back in range(40):
        for visitor in generator.sample(range(900 - 10 * back), 60):
            source = generator.choice(["search", "mail"])
            for page in ["/", "/cart", "/paid"][:generator.choice([1, 1, 2, 3])]:
                pipeline.execute_command(
                    "UV.VISIT", FINE, day(back), visitor, "page", page, "source", source)
    for back in range(1, 4):
        pipeline.execute_command("UV.ADD", LARGE, day(back), *range(0, 20_000 * back, back))
    pipeline.execute()
    return server
