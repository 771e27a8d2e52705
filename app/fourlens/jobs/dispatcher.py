"""Starts queued jobs. Each web worker runs one of these, and a lock lets one at a time do the work."""

import logging
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from fourlens.errors import FourlensError
from fourlens.jobs import worker
from fourlens.runtime import lifeline, scratch
from fourlens.settings import settings
from fourlens.store import home, jobs, reserve
from fourlens.store.database import transaction
from fourlens.store.jobs import Job

MOST_ATTEMPTS = 3  # a restart or two is bad luck; more deaths are the job's own doing
_POLL_SECONDS = 0.2  # too short for a person to notice
_TIDY_SECONDS = 600  # jobs last for hours or days, so there is no hurry
_RETRY_SECONDS = 2  # keeps a lasting fault from flooding the log


class Dispatcher(threading.Thread):
    def __init__(self) -> None:
        super().__init__(name="dispatcher", daemon=True)
        self._stopping = threading.Event()
        self._attending: dict[str, threading.Thread] = {}
        self._groups: set[int] = set()
        self._fault_until = 0.0

    def stop(self) -> None:
        """Running jobs are ended, and go on when a server next starts."""
        self._stopping.set()
        for group in list(self._groups):
            lifeline.kill(group)
        for thread in list(self._attending.values()):
            thread.join()

    def run(self) -> None:
        """It outlasts any fault, since a full disk or a damaged database may pass."""
        while not self._stopping.is_set():
            with self._pausing_after_a_fault(), home.locked("jobs-dispatcher"):
                self._lead()

    def _lead(self) -> None:
        next_tidy = time.monotonic()
        while not self._stopping.wait(_POLL_SECONDS):
            with self._pausing_after_a_fault():
                self._dispatch()
                reserve.keep()
                if time.monotonic() >= next_tidy:
                    next_tidy = time.monotonic() + _TIDY_SECONDS
                    jobs.expire()
                    home.sweep()
                    scratch.sweep()

    @contextmanager
    def _pausing_after_a_fault(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            is_foreseen = isinstance(error, FourlensError | OSError)
            logging.getLogger("fourlens").error(
                "Jobs are waiting: %s", error, exc_info=not is_foreseen
            )
            self._fault_until = time.monotonic() + 2 * _RETRY_SECONDS
            self._stopping.wait(_RETRY_SECONDS)

    def is_working(self) -> bool:
        """False while it keeps meeting faults."""
        return self.is_alive() and time.monotonic() >= self._fault_until

    def _dispatch(self) -> None:
        self._attending = {
            key: thread for key, thread in self._attending.items() if thread.is_alive()
        }
        for job in jobs.every("running", "queued"):
            if job.id not in self._attending and len(self._attending) < settings().jobs_at_once:
                thread = threading.Thread(target=self._attend, args=(job,), daemon=True)
                thread.start()
                self._attending = {**self._attending, job.id: thread}

    def _attend(self, job: Job) -> None:
        with self._pausing_after_a_fault():
            self._run_once(job)

    def _run_once(self, job: Job) -> None:
        """A job that is marked as running, with nobody attending it, lost its process."""
        with home.locked("jobs", job.id):  # wait until that process is really gone
            pass
        if job.state == "running" and job.attempts >= MOST_ATTEMPTS:
            detail = (
                f"The job's process died {job.attempts} times. It may need more memory than "
                "the server has."
            )
            failure = {"type": "urn:fourlens:crashed", "detail": detail}
            jobs.move(job.id, ["running"], "failed", failure)
        elif jobs.move(job.id, ["queued", "running"], "running"):
            self._run_in_process(job)
            if self._stopping.is_set():
                with transaction(write=True) as db:
                    jobs.requeue(db, job.id)
            jobs.drop_unfinished_results(job.id)

    def _run_in_process(self, job: Job) -> None:
        import loky

        with (
            lifeline.process_group() as group,
            loky.ProcessPoolExecutor(
                1, initializer=lifeline.join, initargs=(group, os.getpid())
            ) as executor,
        ):
            executor.submit(worker.prepare).result()
            self._groups.add(group)
            if not self._stopping.is_set():
                executor.submit(worker.run, job.id).exception()
            self._groups.discard(group)
