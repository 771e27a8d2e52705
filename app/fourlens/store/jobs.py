"""Job records, with their uploads and results."""

import hashlib
import json
import secrets
import shutil
import sqlite3
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, TypeAlias, get_args

from fourlens.errors import Busy, Conflict, InvalidOption, JobFailed, NotFound
from fourlens.io.sources import Source
from fourlens.runtime.scratch import atomic_write
from fourlens.settings import settings
from fourlens.store import home, models, reserve
from fourlens.store.database import transaction

State: TypeAlias = Literal["open", "queued", "running", "done", "failed", "cancelled"]

UNFINISHED = ("open", "queued", "running")
FINISHED = ("done", "failed", "cancelled")
_EMPTY_SECONDS = 3600  # an open job looks empty until its first upload, however slow, is whole
_DAMAGED = {
    "type": "urn:fourlens:storage-failed",
    "detail": "The job's record is damaged. Send it again.",
}


@dataclass(frozen=True)
class Job:
    id: str
    operation: str
    model: str | None
    options: dict[str, Any]
    outputs: list[str]
    state: State
    attempts: int
    to_review: int
    error: dict[str, Any] | None
    created: float
    changed: float

    @property
    def folder(self) -> Path:
        return home.root() / "jobs" / self.id

    @property
    def results(self) -> Path:
        return self.folder / "results"

    @property
    def kept_for_review(self) -> Path:
        return self.results / "review.json"

    def result(self, output: str = "json", suffix: str = ".json") -> Path:
        if self.error:
            raise JobFailed(self.error["detail"], self.error.get("field"))
        if self.state != "done":
            message = f"The job is {self.state}, so it has no result. Ask again when it is done."
            raise Conflict(message)
        if output not in self.outputs:
            raise InvalidOption(f"This job's `output` can be: {', '.join(self.outputs)}.", "output")
        return self.results / f"{output}{suffix}"

    def files(self) -> dict[str, list[Source]]:
        """The uploads of each field, in the order that they came."""
        found: dict[str, list[Source]] = {"file": []}
        with transaction() as db:
            query = "SELECT field, name, digest FROM job_files WHERE job = ? ORDER BY rowid"
            for field, name, digest in db.execute(query, (self.id,)):
                found.setdefault(field, []).append(Source(name, self.folder / "uploads" / digest))
        return found


def create(
    operation: str, model: str | None, options: Mapping[str, Any], outputs: Sequence[str]
) -> Job:
    """A job that is open for uploads."""
    home.check_room()
    with transaction(write=True) as db:
        _check_queue(db)  # now, before anything is uploaded in vain
        row = (secrets.token_hex(12), operation, model, json.dumps(options), json.dumps(outputs))
        db.execute(
            "INSERT INTO jobs (id, operation, model, options, outputs, created, changed) "
            "VALUES (?, ?, ?, ?, ?, ?, ?)",
            (*row, time.time(), time.time()),
        )
    return find(row[0])


def add_files(job: Job, field: str, sources: Iterable[Source], once: bool = False) -> None:
    """With `once`, a file that is sent again, with the same name and content, counts once."""
    _check_open(job)
    home.check_room()
    folder, rows = home.folder("jobs", job.id, "uploads"), []
    for source in sources:
        with source.open() as stream:
            digest = hashlib.file_digest(stream, "sha256").hexdigest()  # type: ignore[call-overload]
        with atomic_write(folder / digest) as draft:
            source.copy_to(draft)
            home.flush(draft)
        rows.append((job.id, field, source.name, digest))
    for changed in (folder, *folder.parents[:2]):
        home.flush(changed)
    with transaction(write=True) as db:
        _check_open(_one(db, job.id))
        for row in rows:
            known = "SELECT 1 FROM job_files WHERE (job, field, name, digest) = (?, ?, ?, ?)"
            if not (once and db.execute(known, row).fetchone()):
                db.execute("INSERT INTO job_files VALUES (?, ?, ?, ?)", row)
        db.execute("UPDATE jobs SET changed = ? WHERE id = ?", (time.time(), job.id))


def find(job_id: str, operation: str | None = None) -> Job:
    with transaction() as db:
        job = _one(db, job_id)
    if operation not in (None, job.operation):
        raise NotFound(f"The job {job_id} is not one of {operation}.")
    return job


def every(*states: str) -> list[Job]:
    """Oldest first."""
    with transaction() as db:
        rows = db.execute(
            "SELECT * FROM jobs WHERE state IN (SELECT value FROM json_each(?)) ORDER BY created",
            (json.dumps(states or get_args(State)),),
        )
        return [job for job in map(_job, rows) if not states or job.state in states]


@reserve.released()
def move(
    job_id: str,
    origins: Sequence[str],
    state: State,
    error: object = None,
    to_review: int | None = None,
) -> bool:
    """Change a job's state, if it is still in one of `origins`.

    A job that finishes forgets its password, unless it is of a kind that has items `to_review`.
    """
    with transaction(write=True) as db:
        if state == "queued" and _one(db, job_id).state == "open":
            _check_queue(db)
        moved = db.execute(
            "UPDATE jobs SET state = ?, error = ?, to_review = ?, changed = ? "
            "WHERE id = ? AND state IN (SELECT value FROM json_each(?))",
            (state, json.dumps(error), to_review or 0, time.time(), job_id, json.dumps(origins)),
        ).rowcount
        if moved and state == "running":
            db.execute("UPDATE jobs SET attempts = attempts + 1 WHERE id = ?", (job_id,))
        if moved and state in FINISHED and to_review is None:
            query = "UPDATE jobs SET options = json_remove(options, '$.password') WHERE id = ?"
            db.execute(query, (job_id,))
        return bool(moved)


def requeue(db: sqlite3.Connection, job_id: str) -> None:
    """Start a running job afresh, without counting its attempt: it was not the job that failed."""
    db.execute(
        "UPDATE jobs SET state = 'queued', attempts = attempts - 1 WHERE id = ? AND state = 'running'",
        (job_id,),
    )


def corrections(job: Job) -> dict[int, str]:
    """The labels that release 0.1.0 stored for a batch, by the numbers of its documents."""
    with transaction() as db:
        return dict(
            db.execute("SELECT item, label FROM corrections WHERE job = ?", (job.id,)).fetchall()
        )


def note_review(job: Job, left: int) -> None:
    """Record how many of its items still wait for a person. The job is kept while any do."""
    with transaction(write=True) as db:
        query = "UPDATE jobs SET to_review = ?, changed = ? WHERE id = ?"
        db.execute(query, (left, time.time(), _one(db, job.id).id))


@reserve.released()
def delete(job: Job) -> None:
    with transaction(write=True) as db:
        db.execute("DELETE FROM jobs WHERE id = ?", (job.id,))
    shutil.rmtree(job.folder, ignore_errors=True)


def drop_uploads(db: sqlite3.Connection, job: Job) -> None:
    """Delete a finished job's uploads and their names. Its results stay."""
    db.execute("DELETE FROM job_files WHERE job = ?", (job.id,))
    shutil.rmtree(job.folder / "uploads", ignore_errors=True)


def drop_unfinished_results(job_id: str) -> None:
    """What a run wrote before it was stopped is no result, and may name someone who was erased."""
    with suppress(NotFound):
        if (job := find(job_id)).state != "done":
            shutil.rmtree(job.results, ignore_errors=True)


def drop_damaged_results(db: sqlite3.Connection, job: Job) -> None:
    db.execute(
        "UPDATE jobs SET state = 'failed', options = '{}', error = ? WHERE id = ?",
        (json.dumps(_DAMAGED), job.id),
    )
    shutil.rmtree(job.results, ignore_errors=True)


def amend(db: sqlite3.Connection, job: Job) -> None:
    """Store a job's changed options, outputs and error."""
    db.execute(
        "UPDATE jobs SET options = ?, outputs = ?, error = ? WHERE id = ?",
        (json.dumps(job.options), json.dumps(job.outputs), json.dumps(job.error), job.id),
    )


def expire() -> None:
    _drop_empty()
    oldest = time.time() - settings().keep_jobs_hours * 3600
    for job in every():
        if job.state not in ("queued", "running") and not job.to_review and job.changed < oldest:
            delete(job)
    if _find_orphans():
        with models.locked():  # a restore brings its folders a moment before their records
            for folder in _find_orphans():
                shutil.rmtree(folder, ignore_errors=True)


@reserve.released()
def _drop_empty() -> None:
    """Open jobs that nobody uploaded to. All at once, since no job starts in the meantime."""
    with transaction(write=True) as db:
        db.execute(
            "DELETE FROM jobs WHERE state = 'open' AND changed < ? "
            "AND id NOT IN (SELECT job FROM job_files)",
            (time.time() - _EMPTY_SECONDS,),
        )


def _find_orphans() -> set[Path]:
    """Left by a crash in the middle of deleting. Folders are listed first, as they are made last."""
    return set(home.folder("jobs").iterdir()) - {job.folder for job in every()}


def _check_queue(db: sqlite3.Connection) -> None:
    """Open jobs do not count: they wait for their own client, who may never come back."""
    (waiting,) = db.execute("SELECT count(*) FROM jobs WHERE state = 'queued'").fetchone()
    if waiting >= settings().max_queued_jobs:
        raise Busy(f"{waiting} jobs are waiting, which is the limit. Try later, or cancel some.")


def _check_open(job: Job) -> None:
    if job.state != "open":
        raise Conflict(f"The job {job.id} is {job.state}, and takes no more files. Make another.")


def _one(db: sqlite3.Connection, job_id: str) -> Job:
    if row := db.execute("SELECT * FROM jobs WHERE id = ?", (job_id,)).fetchone():
        return _job(row)
    raise NotFound(
        f"There is no job {job_id!r}. It was deleted, it got no file in its first hour, or it "
        f"finished more than {settings().keep_jobs_hours:g} hours ago."
    )


def _job(row: sqlite3.Row) -> Job:
    """A record that cannot be read is a failed job, which stands in no other's way."""
    try:
        decoded = {
            name: json.loads(row[name] or "null") for name in ("options", "outputs", "error")
        }
    except ValueError:
        decoded = {
            "options": {},
            "outputs": [],
            "error": _DAMAGED,
            "state": "failed",
            "to_review": 0,
        }
    return Job(**{**row, **decoded})
