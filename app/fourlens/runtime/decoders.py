"""Runs libraries that one file can hang, bloat or crash in other processes, within limits.

Functions, their arguments and their results must be picklable.
"""

import itertools
import math
import threading
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Any, Generic, NamedTuple, Protocol, TypeVar, cast

from fourlens.errors import Busy, TooLarge, TooLong, UnreadableFile
from fourlens.runtime import deadline
from fourlens.runtime.context import within
from fourlens.runtime.decoder_pool import POOL, Crashed, Lost, Outgrew, Outwaited, Overran
from fourlens.runtime.decoder_process import Call
from fourlens.settings import settings


class Closable(Protocol):
    def close(self) -> None: ...


T = TypeVar("T")
Opened = TypeVar("Opened", bound=Closable)

_WAIT_FACTOR = 2.5  # a request waits this many times the processor time, as on a busy machine
# A file's share of the time limit after none, one and two of its pages went past a limit.
_TIME_SHARES = (1, 0.2, 0.2)
_ATTEMPTS = 2  # so that a decoder that is killed once does not fail a job of hours
_COPIES_OF_A_FILE = 4  # as it came, parsed, as it is saved, and on its way back
_BYTES_A_SECOND = 10 * 2**20  # a tenth of the speed at which files are parsed and saved

_in_this_process = ContextVar("in_this_process", default=False)
_ONE_AT_A_TIME = threading.RLock()  # PDFium is not thread-safe, even across documents
_numbers = itertools.count()


class Allowance(NamedTuple):
    """What an honestly large input may take beyond the limits."""

    seconds: float = 0
    size: int = 0

    @classmethod
    def for_file(cls, content: Path | bytes) -> "Allowance":
        size = len(content) if isinstance(content, bytes) else content.stat().st_size
        return cls(size / _BYTES_A_SECOND, _COPIES_OF_A_FILE * size)


def in_this_process() -> AbstractContextManager[None]:
    """Without limits, for a command on one file: it has nothing else to keep going."""
    return within(_in_this_process, True)


def run(what: str, allowance: Allowance, function: Callable[..., T], *arguments: Any) -> T:
    """`what` names the file in messages."""
    if _in_this_process.get():
        return function(*arguments)
    call = Call(function, arguments, settings().max_decode_seconds + allowance.seconds)
    return cast(T, _unwrapped(*_ask(what, call, allowance)))


class HostedFile(Generic[Opened]):
    """A file that stays open in a decoder between calls. Another opens it if that one is busy or gone."""

    def __init__(self, opener: Callable[[], Opened], allowance: Allowance) -> None:
        self._opener, self._allowance, self._number = opener, allowance, next(_numbers)
        self._here: Opened | None = None
        self._failures = 0

    def call(self, what: str, function: Callable[..., T], *arguments: Any) -> T:
        """`function` gets the open file first."""
        if _in_this_process.get():
            with _ONE_AT_A_TIME:
                if self._here is None:
                    self._here = self._opener()
                return function(self._here, *arguments)
        if self._failures == len(_TIME_SHARES):
            raise TooLarge(
                f"{what} was not read, since {self._failures} other parts of the file could not "
                "be. Print it to a new PDF, as pictures.",
                "file",
            )
        seconds = settings().max_decode_seconds * _TIME_SHARES[self._failures]
        call = Call(
            function, arguments, seconds + self._allowance.seconds, self._number, self._opener
        )
        try:
            answer = _ask(what, call, self._allowance)
        except (TooLarge, UnreadableFile):
            self._failures += 1
            raise
        return cast(T, _unwrapped(*answer))

    def close(self) -> None:
        POOL.close_file(self._number)
        if self._here is not None:
            with _ONE_AT_A_TIME:
                self._here.close()
            self._here = None


def _unwrapped(result: Any, error: Exception | None) -> Any:
    if error:
        raise error
    return result


def _ask(what: str, call: Call, allowance: Allowance) -> tuple[Any, Exception | None]:
    """The function's result and its error. What is raised is why it had neither."""
    for _ in range(_ATTEMPTS):
        with suppress(Lost):
            return _ask_once(what, call, allowance)
    raise Busy(
        f"{what} was not read: its decoder was killed or could not start, perhaps for lack of "
        "memory. Try again shortly."
    )


def _ask_once(what: str, call: Call, allowance: Allowance) -> tuple[Any, Exception | None]:
    limits = settings()
    try:
        with POOL.lent(call.file) as decoder:
            is_open = call.file in decoder.files
            own = limits.max_decode_mb * 2**20
            most_bytes = own + sum(decoder.files.values()) + (0 if is_open else allowance.size)
            patience = _WAIT_FACTOR * call.seconds if deadline.is_watched() else math.inf
            started = time.monotonic()
            result, error, is_open = decoder.ask(
                call._replace(opener=None) if is_open else call, most_bytes, started + patience
            )
            if is_open and call.file is not None:
                decoder.files[call.file] = allowance.size
            was_long = time.monotonic() - started > deadline.POLL_SECONDS
            if was_long and decoder.resident_bytes() > own / 2 + sum(decoder.files.values()):
                decoder.kill()  # what it keeps would count against the next file
            return result, error
    except Overran:
        raise _too_complex(what, f"{call.seconds:.2g} s", "SECONDS") from None
    except Outgrew:
        raise _too_complex(what, f"{limits.max_decode_mb} MB", "MB") from None
    except Outwaited:
        raise TooLong.of(what) from None
    except Crashed:
        message = f"{what} is damaged: it crashed its decoder. Save or export it again."
        raise UnreadableFile(message, "file") from None


def _too_complex(what: str, limit: str, unit: str) -> TooLarge:
    return TooLarge(
        f"{what} takes more than {limit} to decode. Save it as a PNG or JPEG picture, or raise "
        f"FOURLENS_MAX_DECODE_{unit}.",
        "file",
    )
