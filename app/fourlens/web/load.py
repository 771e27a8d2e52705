"""Admission of requests to a web worker's memory."""

import math
import select
import socket
from contextlib import AbstractContextManager
from functools import partial

from flask import Flask, current_app, request
from numba.core import event

from fourlens.runtime import deadline
from fourlens.runtime.admission import Budget
from fourlens.settings import settings

MOST_AT_ONCE = 40
"""Fewer than the server has threads, so that the health routes always find one."""


def register(app: Flask) -> None:
    own_share = settings().work_memory_mb * 2**20 // settings().workers
    app.extensions["budget"] = Budget(own_share, MOST_AT_ONCE)


def admitted() -> AbstractContextManager[None]:
    """The upload is read first: a slow one then holds a thread, but no place among the workers."""
    _ = request.files
    budget: Budget = current_app.extensions["budget"]
    return budget.request()


def stoppable(seconds: float = math.inf) -> AbstractContextManager[None]:
    """For work that may be given up when its client hangs up."""
    return deadline.watching(partial(_has_hung_up, request.environ.get("gunicorn.socket")), seconds)


def time_limited() -> AbstractContextManager[None]:
    """For an operation, which can be sent again as a job."""
    return stoppable(settings().max_request_seconds)


class _Compiling(event.Listener):
    """Compiling a kernel for its first use takes seconds, which is not held against requests."""

    def on_start(self, _: object) -> None:
        deadline.restart_all()

    on_end = on_start


event.register("numba:compile", _Compiling())


def _has_hung_up(connection: socket.socket | None) -> bool:
    """The request has been read, so all that can still come is another, or the end."""
    if connection is None:  # another WSGI server
        return False
    readable = select.poll()
    readable.register(connection, select.POLLIN)
    try:
        # The plain socket's method, since one with TLS cannot peek.
        return bool(readable.poll(0)) and not socket.socket.recv(connection, 1, socket.MSG_PEEK)
    except OSError:
        return True
