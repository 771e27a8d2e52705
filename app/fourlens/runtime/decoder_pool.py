"""A few warm child processes, which are killed when a call goes too far and replaced when needed."""

import atexit
import mmap
import os
import select
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from fourlens.runtime import deadline, messages, programs, threads
from fourlens.runtime.decoder_process import Call

_PROGRAM = "from fourlens.runtime.decoder_process import main; main()"
_MOST_BUSY = 8  # decoding is a part of the work, so this many keep any number of cores fed
_SPARE = 2  # beside one for each core, so that a bad file or two hold nobody up
_SOCKET_BYTES = 2**20  # a page's pixels then cross in one go


class Overran(Exception):
    """The call took more processor time than it was given."""


class Outgrew(Exception):
    """It took more memory."""


class Outwaited(Exception):
    """It had not ended when its caller could wait no longer."""


class Crashed(Exception):
    """It brought its process down."""


class Lost(Exception):
    """Its process was killed from outside, or could not start. That says nothing of the call."""


class Decoder:
    def __init__(self) -> None:
        self.files: dict[int, int] = {}
        """The bytes that each open file may take, by its number."""
        self.unwanted: list[int] = []
        self._channel, theirs = socket.socketpair()
        with theirs, ExitStack() as on_failure:
            on_failure.callback(self._channel.close)
            for end in (self._channel, theirs):
                end.setblocking(True)  # whatever default the host program has set
                end.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _SOCKET_BYTES)
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", _PROGRAM, str(theirs.fileno())],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                env={
                    **os.environ,
                    "PYTHONPATH": os.pathsep.join(map(str, sys.path)),
                    "OPENBLAS_NUM_THREADS": "1",
                },
            )
            on_failure.pop_all()
        self._answers = select.poll()
        self._answers.register(self._channel, select.POLLIN)
        self.pid = self._process.pid

    def ask(self, call: Call, most_bytes: int, until: float) -> tuple[Any, Exception | None, bool]:
        """Memory is watched from outside: PDFium leaves out a picture that it is refused memory for."""
        try:
            messages.send(self._channel, call)
            while not self._answers.poll(1000 * deadline.POLL_SECONDS):
                deadline.check()
                if self.resident_bytes() > most_bytes:
                    raise Outgrew
                if time.monotonic() > until:
                    raise Outwaited
            answer: tuple[Any, Exception | None, bool] = messages.receive(self._channel)
        except (EOFError, ConnectionError):
            raise self._cause_of_death() from None
        return answer

    def _cause_of_death(self) -> Exception:
        ending_signal = -self._process.wait()
        if ending_signal == signal.SIGPROF:
            return Overran()
        return Crashed() if ending_signal in programs.CRASHES else Lost()

    def close_unwanted(self) -> None:
        while self.unwanted:
            self.files.pop(number := self.unwanted.pop(), None)
            with suppress(OSError):  # it has died, which the next caller notices
                messages.send(self._channel, number)

    def resident_bytes(self) -> int:
        """0 where the system does not tell, as on macOS."""
        with suppress(OSError):
            return int(Path(f"/proc/{self.pid}/statm").read_bytes().split()[1]) * mmap.PAGESIZE
        return 0

    def is_alive(self) -> bool:
        return self._process.poll() is None

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()
        self._channel.close()

    def disown(self) -> None:
        """In a forked copy of its parent."""
        self._channel.close()
        self._process.returncode = 0


class Pool:
    def __init__(self) -> None:
        self.decoders: list[Decoder] = []
        self._idle: list[Decoder] = []
        self._changed = threading.Condition()

    @contextmanager
    def lent(self, file: int | None) -> Iterator[Decoder]:
        """A decoder, which has that file open if one such is free. An error ends its process."""
        decoder = self._take(file)
        try:
            yield decoder
        except BaseException:
            decoder.kill()
            raise
        finally:
            with self._changed:
                if decoder.is_alive():
                    decoder.close_unwanted()
                    self._idle.append(decoder)
                else:
                    self._drop(decoder)
                self._changed.notify()

    def close_file(self, number: int) -> None:
        with self._changed:
            for decoder in self.decoders:
                if number in decoder.files:
                    decoder.unwanted.append(number)
                    if decoder in self._idle:
                        decoder.close_unwanted()

    def stop(self) -> None:
        with self._changed:
            while self._idle:
                self._drop(self._idle.pop())

    def start_afresh(self) -> None:
        """After a fork: two processes cannot share one conversation."""
        for decoder in self.decoders:
            decoder.disown()
        self.decoders, self._idle, self._changed = [], [], threading.Condition()

    def _take(self, file: int | None) -> Decoder:
        most = min(threads.cores(), _MOST_BUSY) + _SPARE
        with self._changed:
            while True:
                if self._idle:
                    decoder = next((one for one in self._idle if file in one.files), self._idle[-1])
                    self._idle.remove(decoder)
                    if decoder.is_alive():
                        return decoder
                    self._drop(decoder)
                elif len(self.decoders) < most:
                    return self._start()
                else:
                    with deadline.queueing():
                        self._changed.wait(deadline.POLL_SECONDS)
                    deadline.check()

    def _start(self) -> Decoder:
        try:
            self.decoders.append(Decoder())
        except OSError as error:  # the system has no process, memory or handle to spare
            raise Lost from error
        return self.decoders[-1]

    def _drop(self, decoder: Decoder) -> None:
        decoder.kill()
        self.decoders.remove(decoder)


POOL = Pool()
atexit.register(POOL.stop)
os.register_at_fork(after_in_child=POOL.start_afresh)
