"""Keys and visitors, and clients that run beside a measurement."""

import contextlib
import multiprocessing
import time

from server import Client, encode


def key(number):
    return f"uv:{{page{number // 60}}}:{20260101 + number % 60}"


def visitors(rng, count):
    return [f"user:{rng.getrandbits(40)}" for _ in range(count)]


def fill(client, rng, keys, visitors_each):
    fill_keys(client, rng, map(key, range(keys)), visitors_each)


def fill_keys(client, rng, names, visitors_each):
    """Makes distinct sketches by merging a few pools, which is much quicker than adding."""
    pools = [f"pool:{number}" for number in range(32)]
    client.pipeline(["PFADD", pool, *visitors(rng, visitors_each // 4)] for pool in pools)
    client.pipeline(["PFMERGE", name, *rng.sample(pools, 4)] for name in names)
    client.call("DEL", *pools)


@contextlib.contextmanager
def beside(work, *args):
    """Runs `work(keep_going, *args)` in another process. The list yielded gets what it returns."""
    stop = multiprocessing.RawValue("b", False)
    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.Process(
        target=lambda: theirs.send(work(lambda: not stop.value, *args)))
    process.start()
    theirs.close()
    results = []
    try:
        time.sleep(0.2)
        yield results
    finally:
        stop.value = True
        results += ours.recv()
        process.join()


def time_replies(keep_going, port, *command):
    """Sends the command about once a millisecond, and gives the seconds that each reply took."""
    client, seconds = Client(port), []
    while keep_going():
        started = time.perf_counter()
        client.call(*command)
        seconds.append(time.perf_counter() - started)
        time.sleep(0.001)
    return seconds


def steady_batches(rng, keys, count):
    """For `write_steadily`: each is 5 ms of PFADD at 100,000 a second."""
    return [b"".join(encode("PFADD", key(rng.randrange(keys)), *visitors(rng, 1))
                     for _ in range(500)) for _ in range(count)]


def write_steadily(keep_going, port, batches):
    client, started = Client(port), time.perf_counter()
    for sent, batch in enumerate(batches, 1):
        if not keep_going():
            return []
        client.socket.sendall(batch)
        unread = 500 * len(b":0\r\n")
        while unread:
            unread -= len(client.socket.recv(unread))
        time.sleep(max(0, started + sent * 0.005 - time.perf_counter()))
    raise RuntimeError("the writes ran out before the measurement ended")
