"""The program of a decoder's process. It imports little, so that it starts quickly."""

import resource
import signal
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

from fourlens.errors import FourlensError
from fourlens.runtime import messages


class Call(NamedTuple):
    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    seconds: float
    file: int | None = None
    """The number of an open file, which is then the first argument."""
    opener: Callable[[], Any] | None = None
    """Opens that file, if this process has not yet."""


def serve(descriptor: int) -> None:
    """Answer each call with its result and its error, and close the file that a bare number names."""
    for sent_to_the_group in (signal.SIGINT, signal.SIGTERM):  # the parent finishes its work first
        signal.signal(sent_to_the_group, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a core dump would hold the user's file
    files: dict[int, Any] = {}
    with socket.socket(fileno=descriptor) as channel, suppress(EOFError, ConnectionError):
        channel.setblocking(True)
        while True:
            message = messages.receive(channel)
            if isinstance(message, Call):
                messages.send(channel, _answer(message, files))
            elif message in files:
                files.pop(message).close()
            del message


def _answer(call: Call, files: dict[int, Any]) -> tuple[Any, Exception | None, bool]:
    """The last says whether the call's file is open."""
    # The system ends the process once it has computed for this long, whatever code it is in.
    signal.setitimer(signal.ITIMER_PROF, call.seconds)
    try:
        if call.file is None:
            return call.function(*call.arguments), None, False
        if call.opener:
            files[call.file] = call.opener()
        return call.function(files[call.file], *call.arguments), None, True
    except Exception as error:
        can_travel = isinstance(error, FourlensError) or type(error).__module__ == "builtins"
        return None, error if can_travel else RuntimeError(repr(error)), call.file in files
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def main() -> None:
    serve(int(sys.argv[1]))
