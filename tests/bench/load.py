"""Commands under load. Each benchmark gives figures by name, and less is better."""

import functools
import hashlib
import itertools
import os
import random
import selectors
import statistics
import time

import traffic
from server import Client, Server, encode, has_series
from traffic import key, visitors

CONNECTIONS = 50
PAGES = 2000
VISIT_SCRIPT = """local ttl = redis.call('TTL', KEYS[1])
redis.call('PFADD', KEYS[1], ARGV[1])
if ttl < 0 then redis.call('EXPIRE', KEYS[1], ARGV[2]) end
return 1"""


def popular_pages(rng, count):
    """Drawn by Zipf's law."""
    weights = list(itertools.accumulate(1 / rank for rank in range(1, PAGES + 1)))
    return rng.choices(range(PAGES), cum_weights=weights, k=count)


def popular_keys(rng, count):
    return [key(60 * page) for page in popular_pages(rng, count)]


def adds(count):
    return lambda rng: (["PFADD", name, *visitors(rng, 1)] for name in popular_keys(rng, count))


def even_adds(count, width, keys=100):
    return lambda rng: (["PFADD", key(rng.randrange(keys)), *visitors(rng, width)]
                        for _ in range(count))


def visits(rng):
    for add in adds(200_000)(rng):
        yield from (add, ["EXPIRE", add[1], 86400, "NX"], ["INCR", add[1] + ":views"])


def scripted_visits(rng):
    sha = hashlib.sha1(VISIT_SCRIPT.encode()).hexdigest()
    return (["EVALSHA", sha, 1, *add[1:], 86400] for add in adds(200_000)(rng))


def live_counts(rng):
    for add in even_adds(100_000, 1)(rng):
        yield from (add, ["PFCOUNT", add[1]])


def some_days(rng, count):
    page = rng.randrange(10)
    return [key(60 * page + day) for day in rng.sample(range(60), count)]


def unions(count, days):
    return lambda rng: (["PFCOUNT", *some_days(rng, days)] for _ in range(count))


def merges(count):
    return lambda rng: (["PFMERGE", f"week:{n}", *some_days(rng, 7)] for n in range(count))


# The commands, how many are sent at once, and how many keys of how many visitors are there before.
WORKLOADS = {
    "PFADD, one at a time": (adds(100_000), 1, 0, 0),
    "PFADD": (adds(600_000), 256, 0, 0),
    "PFADD, 500,000 keys alike": (even_adds(600_000, 1, 500_000), 256, 500_000, 20),
    "PFADD, dense": (even_adds(600_000, 1), 256, 100, 20_000),
    "PFADD of 100, dense": (even_adds(15_000, 100), 8, 100, 20_000),
    "PFADD, EXPIRE NX, INCR": (visits, 256, 0, 0),
    "EVALSHA of TTL, PFADD, EXPIRE": (scripted_visits, 256, 0, 0),
    "PFADD, PFCOUNT, dense": (live_counts, 256, 100, 20_000),
    "PFCOUNT of 7, dense": (unions(15_000, 7), 16, 600, 50_000),
    "PFCOUNT of 30, dense": (unions(8_000, 30), 16, 600, 50_000),
    "PFCOUNT of 30, sparse": (unions(3_000, 30), 16, 600, 500),
    "PFMERGE of 7, dense": (merges(6_000), 16, 600, 50_000),
    "PFMERGE of 7, sparse": (merges(400), 16, 600, 200),
}
ONE_HOT_KEY = (even_adds(600_000, 1, keys=1), 256, 1, 20_000)


@functools.cache
def batches_of(commands, depth):
    encoded = [encode(*words) for words in commands(random.Random(1))]
    batches = (encoded[start:start + depth] for start in range(0, len(encoded), depth))
    return [(b"".join(batch), len(batch)) for batch in batches]


def play(port, batches):
    """Each connection sends a batch when it has the last one's replies, which are a line each."""
    waiting, unsent = {}, iter(batches)
    with selectors.DefaultSelector() as selector:
        def send_next(socket):
            data, waiting[socket] = next(unsent, (b"", 0))
            socket.sendall(data) if data else selector.unregister(socket)

        for _ in range(CONNECTIONS):
            send_next(selector.register(Client(port).socket, selectors.EVENT_READ).fileobj)
        while selector.get_map():
            for event, _ in selector.select():
                replies = event.fileobj.recv(1 << 16)
                assert replies and b"-" not in replies, replies
                waiting[event.fileobj] -= replies.count(b"\n")
                if waiting[event.fileobj] == 0:
                    send_next(event.fileobj)


def seconds_of(program, commands, depth, keys, visitors_each, *flags, pinned=True):
    """The server's CPU time and the real time for those commands, after filling the keys."""
    batches, cpus = batches_of(commands, depth), os.sched_getaffinity(0)
    server_cpus = {min(cpus)} if pinned else cpus
    with Server(program, *flags, cpus=server_cpus) as server:
        traffic.fill_keys(server.client, random.Random(2), keys, visitors_each)
        server.client.call("SCRIPT", "LOAD", VISIT_SCRIPT)
        os.sched_setaffinity(0, cpus - server_cpus or cpus)
        cpu, wall = server.cpu_seconds(), time.perf_counter()
        play(server.port, batches)
        seconds = server.cpu_seconds() - cpu, time.perf_counter() - wall
        os.sched_setaffinity(0, cpus)
    return seconds


def nanoseconds_each(program, workload, *flags, pinned=True):
    """Of the server's CPU time and of real time, for each command."""
    commands, depth, keys, visitors_each = workload
    seconds = seconds_of(program, commands, depth, map(key, range(keys)), visitors_each, *flags,
                         pinned=pinned)
    return [each / sum(count for _, count in batches_of(commands, depth)) * 1e9 for each in seconds]


def commands(program):
    """The server's CPU time for each command in ns, on one core"""
    for name, workload in WORKLOADS.items():
        yield name, nanoseconds_each(program, workload)[0]


def floors(program):
    """The same, for the workloads that floor_server can stand in for"""
    for name in ("PFADD, one at a time", "PFADD", "PFADD of 100, dense"):
        yield name, nanoseconds_each(program, WORKLOADS[name])[0]


def log(program):
    """The same, without the log and with it at everysec"""
    for name in ("PFADD, one at a time", "PFADD", "PFADD, EXPIRE NX, INCR"):
        for on in ("no", "yes"):
            cpu, _ = nanoseconds_each(program, WORKLOADS[name], "--appendonly", on)
            yield f"{name}: log {on}", cpu


def month_adds(rng):
    month = time.strftime("%Y%m", time.gmtime())
    return (["PFADD", f"uv:{page}:month:{month}", *visitors(rng, 1)]
            for page in popular_pages(rng, 200_000))


def new_days(rng):
    for number in range(100_000):
        yield from (["PFADD", key(number), *visitors(rng, 1)], ["EXPIRE", key(number), 86400])


def upkeep(program):
    """The same, where the server has more to do than the command asks"""
    policy = ["--series", "uv* keep-days 35 keep-months 13"] if has_series(program) else []
    month = time.strftime("%Y%m", time.gmtime())
    days = [f"uv:{page}:{month}{day:02}" for page in range(PAGES) for day in range(1, 29)]
    cpu, _ = seconds_of(program, month_adds, 256, days, 1, *policy)
    yield "PFADD to a month under a policy", cpu / 200_000 * 1e9
    for rule in ("allkeys-lru", "volatile-ttl"):
        cpu, _ = nanoseconds_each(program, (new_days, 256, 0, 0), "--maxmemory", "5mb",
                                  "--maxmemory-policy", rule)
        yield f"PFADD, EXPIRE at maxmemory: {rule}", cpu


def threads(program):
    """Real time for each command in ns, with the load on the same cores. For Footfall only"""
    loads = {"PFADD": WORKLOADS["PFADD"], "PFADD, one hot key": ONE_HOT_KEY,
             "EVALSHA": WORKLOADS["EVALSHA of TTL, PFADD, EXPIRE"]}
    return {f"{name}: threads {count}":
            nanoseconds_each(program, workload, "--threads", count, pinned=False)[1]
            for name, workload in loads.items() for count in ("1", "2")}


def count_years(keep_going, port):
    client, request = Client(port), encode("PFCOUNT", *map(key, range(365)))
    while keep_going():
        client.socket.sendall(request)
        client.read()
    return []


def latency(program):
    """PFADD to one of 365 dense keys while another client counts their union. Not pinned"""
    with Server(program) as server:
        traffic.fill(server.client, random.Random(1), 365, 50_000)
        with traffic.beside(count_years, server.port):
            with traffic.beside(traffic.time_replies, server.port, "PFADD", key(0), "a") as times:
                time.sleep(3)
    cuts = statistics.quantiles(times, n=100)
    return {"median, µs": cuts[49] * 1e6, "99th percentile, µs": cuts[98] * 1e6}


BENCHMARKS = {"commands": commands, "floors": floors, "log": log, "upkeep": upkeep,
              "threads": threads, "latency": latency}
FOR_FOOTFALL_ONLY = {"threads", "dashboard", "midnight", "ten-times", "flood"}
