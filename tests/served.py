"""A real server on loopback."""

import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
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


def descendants(pid):
    """The command line of each living process below this one, by its id. Linux only."""
    parents, commands = {}, {}
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            state, parent = (folder / "stat").read_text().rpartition(")")[2].split()[:2]
            if state != "Z":
                commands[int(folder.name)] = (folder / "cmdline").read_text()
                parents.setdefault(int(parent), []).append(int(folder.name))
    found = list(parents.get(pid, []))
    for child in found:
        found += parents.get(child, [])
    return {child: commands[child] for child in found}


def processor_seconds(pid):
    """None once it has ended."""
    with suppress(OSError):
        facts = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
        if facts[0] != "Z":
            return (int(facts[11]) + int(facts[12])) / os.sysconf("SC_CLK_TCK")
    return None


on_linux = pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
