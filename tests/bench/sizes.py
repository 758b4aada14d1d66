"""Commands on sketches from one visitor to a million, on both sides of each change of form."""

import random

from server import Server, encode
from traffic import key

# A sketch leaves a form at about 4, 510, 1,660 and 4,050 visitors, and Redis's sparse string at
# about 1,670.
SIZES = (1, 4, 5, 30, 100, 490, 530, 1000, 1470, 1600, 1750, 3000, 3950, 4200, 30_000, 1_000_000)
KEYS = 3000
DISTINCT_SKETCHES = 40
DEPTH = 50

SKETCHES: dict[int, list[bytes]] = {}  # By size. Every server gives the same bytes.


def make_sketches(client, rng, size):
    """Large ones are merged from a few pools, which is much quicker than adding."""
    def add(name, count):
        client.call("DEL", name)
        client.pipeline(["PFADD", name, *(rng.getrandbits(40) for _ in range(min(left, 1000)))]
                        for left in range(count, 0, -1000))

    pools = [f"pool:{number}" for number in range(8)] if size > 10_000 else []
    for pool in pools:
        add(pool, size // 4)
    for _ in range(DISTINCT_SKETCHES):
        add("made", 0 if pools else size)
        client.call("PFMERGE", "made", *(rng.sample(pools, 4) if pools else []))
        yield client.call("GET", "made")


def nanoseconds_each(server, commands):
    encoded = [encode(*words) for words in commands]
    before = server.cpu_seconds()
    for start in range(0, len(encoded), DEPTH):
        batch = encoded[start:start + DEPTH]
        server.client.socket.sendall(b"".join(batch))
        for _ in batch:
            server.client.read()
    return (server.cpu_seconds() - before) / len(encoded) * 1e9


def workloads(rng, sketches, dumps):
    """Each key takes one visitor between two SETs, so that it stays at its size."""
    names = [key(number) for number in range(KEYS)]
    sets = [["SET", name, rng.choice(sketches)] for name in names]
    adds = [["PFADD", name, rng.getrandbits(40)] for name in rng.sample(names, KEYS)]
    yield None, sets
    yield "PFADD", adds
    yield "PFCOUNT after PFADD", [["PFCOUNT", name] for name in names]
    yield "SET", sets
    yield "GET", [["GET", name] for name in names]
    hot = names[:600]
    for days in (2, 7, 30):
        yield f"PFCOUNT of {days}", [["PFCOUNT", *rng.sample(hot, days)] for _ in range(300)]
    weeks = [f"week:{number}" for number in range(200)]
    yield "PFMERGE of 7", [["PFMERGE", week, *rng.sample(hot, 7)] for week in weeks]
    yield None, [["DEL", week] for week in weeks]
    yield "EXPIRE", [["EXPIRE", name, 3600] for name in names]
    yield "DUMP", [["DUMP", name] for name in hot]
    yield "RESTORE", [["RESTORE", name, 0, rng.choice(dumps), "REPLACE"] for name in hot]
    yield "COPY", [["COPY", name, f"copy:{name}"] for name in names]
    yield "RENAME", [["RENAME", f"copy:{name}", f"moved:{name}"] for name in names]
    yield "DEL", [["DEL", f"moved:{name}"] for name in names]


def sizes(program):
    """The server's CPU time for each command in ns, by the visitors of each key"""
    with Server(program) as server:
        for size in SIZES:
            if size not in SKETCHES:
                SKETCHES[size] = list(make_sketches(server.client, random.Random(size), size))
            dumps = server.client.pipeline(
                words for sketch in SKETCHES[size]
                for words in (["SET", "made", sketch], ["DUMP", "made"]))[1::2]
            for name, commands in workloads(random.Random(1), SKETCHES[size], dumps):
                nanoseconds = nanoseconds_each(server, commands)
                if name:
                    yield f"{size:,}: {name}", nanoseconds


BENCHMARKS = {"sizes": sizes}
