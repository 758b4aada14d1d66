"""Saving, loading, expiry and listing. Each gives figures by name, and less is better."""

import random
import socket
import time
import urllib.request

import traffic
from server import Server

MIB = 1 << 20


def timed_save(client):
    started = time.perf_counter()
    client.call("BGSAVE")
    while (info := client.info("persistence"))["rdb_bgsave_in_progress"] == "1":
        time.sleep(0.005)
    assert info["rdb_last_bgsave_status"] == "ok"
    return time.perf_counter() - started


def timed_load(server):
    keys = server.client.call("DBSIZE")
    server.kill()
    seconds = server.start()
    assert server.client.call("DBSIZE") == keys
    return seconds


def add_small_sketches(client, rng, keys):
    client.pipeline(["PFADD", traffic.key(n), *traffic.visitors(rng, 3)] for n in range(keys))


def expire_together(client, keys):
    """Gives all keys one deadline, and returns it shortly before it comes."""
    def expire_all_at(when):
        client.pipeline(["EXPIREAT", traffic.key(number), when] for number in range(keys))

    # A rehearsal tells how long that takes on this machine.
    started = time.time()
    expire_all_at(int(started) + 86400)
    deadline = int(time.time() + 2 * (time.time() - started) + 2.5)
    expire_all_at(deadline)
    assert time.time() < deadline - 0.8, "the deadline came before every key had it"
    time.sleep(deadline - 0.8 - time.time())
    return deadline


def await_no_keys(client):
    while client.call("DBSIZE"):
        time.sleep(0.02)


def save(program):
    """50,000 sketches of 100,000 visitors, under 100,000 PFADD a second"""
    rng, keys = random.Random(1), 50_000
    batches = traffic.steady_batches(rng, keys, 4000)
    with Server(program) as server:
        traffic.fill(server.client, rng, keys, 100_000)
        with traffic.beside(traffic.write_steadily, server.port, batches):
            with traffic.beside(traffic.time_replies, server.port, "PING") as pings:
                server.forget_peak_memory()
                before = server.resident_bytes()
                seconds = timed_save(server.client)
        # A forked child's copies are not in the parent's figure. Redis reports them itself.
        copied = int(server.client.info("persistence").get("rdb_last_cow_size", 0))
        extra = server.peak_resident_bytes() - before + copied
        return {"save, s": seconds, "extra memory, MiB": extra / MIB,
                "worst PING, ms": max(pings) * 1e3, "load, s": timed_load(server)}


def expiry(program):
    """1,000,000 small sketches that expire in the same second"""
    keys = 1_000_000
    with Server(program) as server:
        empty = server.resident_bytes()
        add_small_sketches(server.client, random.Random(1), keys)
        deadline = expire_together(server.client, keys)
        # Footfall puts two clients on different threads. EXISTS takes a lock, and PING none.
        with (traffic.beside(traffic.time_replies, server.port, "PING") as pings,
              traffic.beside(traffic.time_replies, server.port, "PING") as other_pings,
              traffic.beside(traffic.time_replies, server.port, "EXISTS", "k") as lookups):
            await_no_keys(server.client)
            seconds = time.time() - deadline
            time.sleep(1)
        return {"worst PING, ms": max(pings + other_pings) * 1e3,
                "worst EXISTS, ms": max(lookups) * 1e3,
                "until all are gone, s": seconds,
                "memory kept 1 s later, MiB": (server.resident_bytes() - empty) / MIB}


def dashboard(program):
    """Listing 1,000,000 series of one key each, beside a client's PFADD"""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        http_port = probe.getsockname()[1]
    figures = {}
    with Server(program, "--http-port", str(http_port)) as server:
        server.client.pipeline(["PFADD", traffic.key(60 * n), "ann"] for n in range(1_000_000))
        for path in ("", "series", "slots"):
            with traffic.beside(traffic.time_replies, server.port, "PFADD", "k", "ann") as writes:
                started = time.perf_counter()
                if path:
                    urllib.request.urlopen(f"http://127.0.0.1:{http_port}/api/{path}").read()
                    figures[f"{path}, s"] = time.perf_counter() - started
                else:
                    time.sleep(0.5)
            figures[f"{path or 'idle'}: worst PFADD, ms"] = max(writes) * 1e3
    return figures


def memory(program):
    """Resident bytes for each key of about 22 bytes with a deadline, as filled and as loaded"""
    figures = {}
    for visitors, keys in ((4, 300_000), (100, 60_000), (1000, 15_000), (3000, 5000),
                           (100_000, 5000)):
        with Server(program) as server:
            empty = server.resident_bytes()
            traffic.fill(server.client, random.Random(1), keys, visitors)
            server.client.pipeline(["EXPIRE", traffic.key(n), 86400] for n in range(keys))
            figures[f"{visitors:,} visitors"] = (server.resident_bytes() - empty) / keys
            timed_save(server.client)
            timed_load(server)
            figures[f"{visitors:,} visitors, loaded"] = (server.resident_bytes() - empty) / keys
    return figures


def costs_per_key(program, keys, fill):
    with Server(program) as server:
        empty, idle_start = server.resident_bytes(), timed_load(server)
        fill(server.client, random.Random(1), keys)
        figures = {"bytes": server.resident_bytes() - empty,
                   "save, ns": timed_save(server.client) * 1e9,
                   "load, ns": (timed_load(server) - idle_start) * 1e9}
        expire_together(server.client, keys)
        before = server.cpu_seconds()
        await_no_keys(server.client)
        figures["expiry CPU, ns"] = (server.cpu_seconds() - before) * 1e9
        return {name: total / keys for name, total in figures.items()}


def scale(program):
    """Costs for each key, at two sizes"""
    kinds = [("small", (200_000, 2_000_000), add_small_sketches),
             ("dense", (5_000, 50_000), lambda *args: traffic.fill(*args, 100_000))]
    figures = {}
    for kind, sizes, fill in kinds:
        by_size = {keys: costs_per_key(program, keys, fill) for keys in sizes}
        for name in by_size[sizes[0]]:
            figures |= {f"{keys:,} {kind}: {name}": by_size[keys][name] for keys in sizes}
    return figures


BENCHMARKS = {"memory": memory, "save": save, "expiry": expiry, "scale": scale,
              "dashboard": dashboard}
