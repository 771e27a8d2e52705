"""Servers on loopback, and what their processes use."""

import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import requests

from timing import ALL_CORES


class Server:
    def __init__(self, url, process, start_seconds):
        self.url, self.start_seconds, self.http = url, start_seconds, requests.Session()
        self.worker = psutil.Process(process.pid).children()[0]

    def post(self, route, *files, http=None, labels=None, headers=None, **fields):
        parts = [("file", file) for file in files] + ([("labels", labels)] if labels else [])
        return (http or self.http).post(
            f"{self.url}/api/v1/{route}", fields, files=parts, headers=headers, timeout=300
        )

    def megabytes(self):
        return self.worker.memory_info().rss / 2**20

    def peak_megabytes(self):
        return (
            int(Path(f"/proc/{self.worker.pid}/status").read_text().split("VmHWM:")[1].split()[0])
            / 1024
        )


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def running(*words, **variables):
    environment = {**ALL_CORES, "FOURLENS_HOME": os.environ["FOURLENS_HOME"], **variables}
    process = subprocess.Popen(
        [sys.executable, "-m", *map(str, words)],
        env=environment,
        stderr=subprocess.DEVNULL,
        cwd=Path(__file__).parent,
    )
    try:
        yield process
    finally:
        process.terminate()
        process.wait()


@contextmanager
def serving(peer=None, **variables):
    """fourlens, or one of the apps in `peers`, on all cores."""
    port, start = free_port(), time.perf_counter()
    words = (
        ("gunicorn", f"peers:{peer}()", "--threads", 8, "--bind", f"127.0.0.1:{port}")
        if peer
        else ("fourlens", "serve", "--port", port)
    )
    with running(*words, **variables) as process:
        while process.poll() is None and time.perf_counter() < start + 300:
            with suppress(requests.RequestException):
                if requests.get(f"http://127.0.0.1:{port}/readyz", timeout=60).ok:
                    break
            time.sleep(0.02)
        server = Server(f"http://127.0.0.1:{port}", process, time.perf_counter() - start)
        with server.http:
            yield server
