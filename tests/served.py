"""A real server on loopback."""

import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import requests


def until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.05)
    return value


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def answers(url):
    with suppress(requests.RequestException):
        return requests.get(url, timeout=5).ok
    return False


@contextmanager
def running(*command, **options):
    process = subprocess.Popen(command, start_new_session=True, **options)
    try:
        yield process
    finally:
        process.terminate()
        process.wait(90)


class Server:
    def __init__(self, process, url):
        self.process, self.url = process, url

    def call(self, method, route, *files, headers=None, **fields):
        parts = [("file", (source.name, source.read())) for source in files]
        return requests.request(
            method,
            f"{self.url}/api/v1/{route}",
            files=parts,
            data=fields,
            headers=headers,
            timeout=120,
        )

    def kill(self):
        os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()


@contextmanager
def serving(ready="readyz", **options):
    port = free_port()
    with running(
        sys.executable, "-m", "fourlens", "serve", "--port", str(port), **options
    ) as process:
        until(
            lambda: process.poll() is not None or answers(f"http://127.0.0.1:{port}/{ready}"), 300
        )
        assert process.poll() is None
        yield Server(process, f"http://127.0.0.1:{port}")
