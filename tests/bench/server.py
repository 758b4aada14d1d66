"""A server on loopback in a scratch directory, and a small client of it."""

import itertools
import os
import socket
import subprocess
import tempfile
import time
from pathlib import Path


class ReplyError(Exception):
    pass


def encode(*words):
    parts = [word if isinstance(word, bytes) else str(word).encode() for word in words]
    return b"*%d\r\n" % len(parts) + b"".join(b"$%d\r\n%s\r\n" % (len(p), p) for p in parts)


def has_series(program):
    return "footfall" in Path(program).name


class Client:
    def __init__(self, port):
        self.socket = socket.create_connection(("127.0.0.1", port))
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._input = self.socket.makefile("rb")

    def read(self):
        line = self._input.readline()
        kind, text = line[:1], line[1:-2]
        if kind == b":":
            return int(text)
        if kind == b"$":
            return None if text == b"-1" else self._input.read(int(text) + 2)[:-2]
        if kind == b"*":
            return [self.read() for _ in range(int(text))]
        if kind == b"+":
            return text
        raise ReplyError(text.decode() or "the server closed the connection")

    def call(self, *words):
        self.socket.sendall(encode(*words))
        return self.read()

    def pipeline(self, commands):
        replies = []
        commands = iter(commands)
        while batch := list(itertools.islice(commands, 1000)):
            self.socket.sendall(b"".join(encode(*words) for words in batch))
            replies += [self.read() for _ in batch]
        return replies

    def info(self, section):
        lines = self.call("INFO", section).decode().splitlines()
        return dict(line.split(":", 1) for line in lines if ":" in line)


class Server:
    """Footfall or any redis-server, with its default settings but no save points or log."""

    def __init__(self, program, *flags, cpus=None):
        self._directory = tempfile.TemporaryDirectory()
        self._cpus = cpus or os.sched_getaffinity(0)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self._command = [program, "--bind", "127.0.0.1", "--port", str(self.port),
                         "--dir", self._directory.name, "--save", "", "--appendonly", "no", *flags]
        self.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()
        self._directory.cleanup()

    def start(self):
        """Returns the seconds until it has loaded its data and answers."""
        started = time.perf_counter()
        self._process = subprocess.Popen(self._command, stdout=subprocess.DEVNULL,
                                         preexec_fn=lambda: os.sched_setaffinity(0, self._cpus))
        while self._process.poll() is None:
            try:
                self.client = Client(self.port)
                self.client.call("PING")
                return time.perf_counter() - started
            except (ConnectionError, ReplyError):
                time.sleep(0.002)
        raise RuntimeError(f"{self._command[0]} did not start")

    def kill(self):
        self._process.kill()
        self._process.wait()

    def cpu_seconds(self):
        tasks = Path(f"/proc/{self._process.pid}/task").iterdir()
        return sum(int((task / "schedstat").read_text().split()[0]) for task in tasks) / 1e9

    def resident_bytes(self, field="VmRSS"):
        status = Path(f"/proc/{self._process.pid}/status").read_text()
        return int(status.split(field + ":")[1].split()[0]) * 1024

    def forget_peak_memory(self):
        Path(f"/proc/{self._process.pid}/clear_refs").write_text("5")

    def peak_resident_bytes(self):
        return self.resident_bytes("VmHWM")
