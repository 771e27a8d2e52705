"""Runs one job, in a process of its own."""

import logging
import os
import shutil
import signal
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeVar

from fourlens.errors import FourlensError, NotFound, StorageFailed
from fourlens.jobs import cluster, submission
from fourlens.jobs.submission import Progress
from fourlens.runtime import progress
from fourlens.runtime.scratch import atomic_write
from fourlens.settings import settings
from fourlens.store import home, jobs
from fourlens.store.jobs import Job

T = TypeVar("T")

_CALLED_OFF = ("cancelled", "queued", "open")  # a restore can bring back any earlier state
_POLL_SECONDS = 0.3  # how long a job may run on after it is called off
_RETRY_SECONDS = 1
_LOWEST_PRIORITY = 19  # predictions come first


@dataclass(frozen=True)
class _ProgressFile:
    """A watcher that leaves the progress where the web workers can read it."""

    path: Path

    def __call__(self, items: Iterable[T], what: str, total: int | None, done: int) -> Iterator[T]:
        start = written = time.monotonic()
        self._write(Progress(step=what, share=None, seconds_left=None))
        for count, item in enumerate(items, 1):
            yield item
            if total and time.monotonic() - written > progress.REFRESH_SECONDS:
                written = time.monotonic()
                left = (written - start) / count * (total - done - count)
                share = round((done + count) / total, 4)
                self._write(Progress(step=what, share=share, seconds_left=round(left)))

    def _write(self, now: Progress) -> None:
        with atomic_write(self.path) as draft:
            draft.write_text(now.model_dump_json())


def prepare() -> None:
    os.nice(_LOWEST_PRIORITY)


def run(job_id: str) -> None:
    job = _patiently(partial(jobs.find, job_id))
    with home.locked("jobs", job.id):
        threading.Thread(target=_watch, args=(job,), daemon=True).start()
        finish = partial(jobs.move, job.id, ["running"])
        try:
            to_review = _work(job)
        except Exception as error:
            _patiently(partial(finish, "failed", _failure(error)))
        else:
            _patiently(partial(finish, "done", to_review=to_review))


def _patiently(use_database: Callable[[], T]) -> T:
    """Hours of work are not given up because the database is out for a while."""
    while True:
        with suppress(StorageFailed):
            return use_database()
        time.sleep(_RETRY_SECONDS)


def _work(job: Job) -> int | None:
    """Returns how many items wait for review, if the operation has one."""
    operation, files, options = submission.request_of(job)
    job.results.mkdir(exist_ok=True)
    with (
        progress.watched_by(_ProgressFile(submission.progress_path(job))),
        cluster.using(settings().scheduler, operation, options),
    ):
        result = operation.run(files, options)
        for name, output in operation.chosen(job.outputs).items():
            path = job.results / f"{name}{output.suffix}"
            output.save(result, path)
            home.flush(path)
        if operation.kept_for_review:
            job.kept_for_review.write_bytes(operation.kept_for_review(result))
            home.flush(job.kept_for_review)
    home.flush(job.results)
    return len(operation.awaiting_review(result.report)) if operation.awaiting_review else None


def _failure(error: Exception) -> dict[str, str | None]:
    if isinstance(error, OSError):
        error = StorageFailed(f"A file could not be read or written: {error.strerror}.")
    if not isinstance(error, FourlensError):
        logging.getLogger("fourlens").exception("A job failed")
        error = FourlensError(
            f"The job met an unexpected {type(error).__name__}. The server's log has the details."
        )
    return {"type": f"urn:fourlens:{error.kind}", "detail": str(error), "field": error.field}


def _watch(job: Job) -> None:
    """End the run at once, with all that it started, if the job is cancelled, deleted or queued afresh."""
    try:
        while _patiently(partial(jobs.find, job.id)).state not in _CALLED_OFF:
            time.sleep(_POLL_SECONDS)
    except NotFound:
        shutil.rmtree(job.folder, ignore_errors=True)
    os.killpg(0, signal.SIGKILL)
