"""Other programs, which end when the work that they are part of must stop."""

import signal
import subprocess
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress

from fourlens.errors import Busy
from fourlens.runtime import deadline

CRASHES = frozenset(
    {signal.SIGSEGV, signal.SIGBUS, signal.SIGABRT, signal.SIGILL, signal.SIGFPE, signal.SIGTRAP}
)
"""The signals that a process brings on itself. The last is for a failed check, as in PDFium."""


def run(
    command: Sequence[str], given: bytes, environment: Mapping[str, str], seconds: float
) -> bytes:
    """What a program prints, which reads all that it is `given` first.

    It raises as `subprocess.run` does, or `Busy` if the program was killed from outside.
    """
    until = time.monotonic() + seconds
    pipe, nowhere = subprocess.PIPE, subprocess.DEVNULL
    with subprocess.Popen(
        command, 0, stdin=pipe, stdout=pipe, stderr=nowhere, env=environment
    ) as process:
        try:
            _feed(process, given)
            while (printed := _wait_briefly(process)) is None:
                deadline.check()
                if time.monotonic() > until:
                    raise subprocess.TimeoutExpired(command, seconds)
        finally:
            process.kill()
    if process.returncode < 0 and -process.returncode not in CRASHES:
        raise Busy(f"{command[0]} was killed, perhaps for lack of memory. Try again shortly.")
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return printed


def _feed(process: subprocess.Popen[bytes], given: bytes) -> None:
    """`communicate` does not go on with its input after a timeout."""
    assert process.stdin
    rest = memoryview(given)
    with suppress(BrokenPipeError):  # its status will say why
        while rest:
            rest = rest[process.stdin.write(rest) :]


def _wait_briefly(process: subprocess.Popen[bytes]) -> bytes | None:
    with suppress(subprocess.TimeoutExpired):
        return process.communicate(timeout=deadline.POLL_SECONDS)[0]
    return None
