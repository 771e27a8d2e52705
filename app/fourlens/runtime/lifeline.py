"""A group of processes that cannot outlive this one, however it dies."""

import os
import signal
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress

# Only this process holds the other end of its input. A thread in the group could not do this:
# it never runs while a library holds the GIL, or once its process is stopped.
_GUARD = ("/bin/sh", "-c", "trap '' HUP; read _; kill -s KILL 0")


@contextmanager
def process_group() -> Iterator[int]:
    """Its number. All that has joined it is killed when the block ends."""
    with subprocess.Popen(_GUARD, stdin=subprocess.PIPE, process_group=0) as guard:
        try:
            yield guard.pid
        finally:
            kill(guard.pid)


def join(group: int, parent: int) -> None:
    """`parent` made the group, and may have died while this process started."""
    os.setpgid(0, group)
    if os.getppid() != parent:
        os.killpg(0, signal.SIGKILL)


def kill(group: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(group, signal.SIGKILL)
