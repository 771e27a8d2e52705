"""Handing work to the dispatcher, and reading how it goes."""

import json
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from fourlens.core import registry
from fourlens.core.fields import fields
from fourlens.core.operation import Operation
from fourlens.core.options import Options
from fourlens.core.reports import Report
from fourlens.errors import FourlensError, InvalidOption
from fourlens.io.sources import Source, as_sources
from fourlens.store import jobs, models
from fourlens.store.jobs import Job, State

_POLL_SECONDS = 0.1  # the most that waiting adds to a job's time


class Progress(Report):
    step: str
    share: float | None
    """Of this step."""
    seconds_left: float | None


class Failure(Report):
    type: str
    detail: str
    field: str | None = None


class JobReport(Report):
    id: str
    operation: str
    model: str | None
    state: State
    created: datetime
    progress: Progress | None
    error: Failure | None
    outputs: list[str]
    """What its result can be fetched as, once it is done."""
    to_review: int


def draft(operation: Operation, options: Options, outputs: Sequence[str]) -> Job:
    """A job that waits for its files."""
    options = operation.pinned(options)
    known = fields(operation.options)
    given = {
        name: value
        for name, value in options
        if name in options.model_fields_set and value is not None
    }
    plain = {name: value for name, value in given.items() if known[name].kind != "file"}
    model = plain.get("name") or plain.get("model")
    wanted = list(operation.chosen([*outputs, "json"]))
    model_name = models.plain_name(model) if model else None
    job = jobs.create(operation.name, model_name, to_jsonable_python(plain), wanted)
    with _deleted_on_failure(job):
        for name in given.keys() - plain.keys():
            jobs.add_files(job, name, as_sources(given[name]))
    return job


def start(job: Job) -> Job:
    if not job.files()["file"] and registry.operation(job.operation).needs_files:
        raise InvalidOption("The job has no `file` yet. Upload some first.", "file")
    jobs.move(job.id, ["open"], "queued")
    return jobs.find(job.id)


def submit(
    operation: Operation, files: Sequence[Source], options: Options, outputs: Sequence[str] = ()
) -> Job:
    operation.check(files)
    job = draft(operation, options, outputs)
    with _deleted_on_failure(job):
        jobs.add_files(job, "file", files)
        return start(job)


@contextmanager
def _deleted_on_failure(job: Job) -> Iterator[None]:
    """Its caller never learns its id."""
    try:
        yield
    except (FourlensError, OSError):
        jobs.delete(job)
        raise


def request_of(job: Job) -> tuple[Operation, list[Source], Any]:
    """What was asked: the operation, its files and its options."""
    operation = registry.operation(job.operation)
    known = fields(operation.options)
    files = job.files()
    main = files.pop("file")
    uploads = {name: sources if known[name].many else sources[0] for name, sources in files.items()}
    return operation, main, operation.options.parse(job.options | uploads)


def result_path(job: Job, output: str = "json") -> Path:
    form = registry.operation(job.operation).outputs.get(output)
    return job.result(output, form.suffix if form else "")


def progress_path(job: Job) -> Path:
    return job.folder / "progress.json"


def waited_for(job: Job, seconds: float) -> Job:
    deadline = time.monotonic() + seconds
    while job.state in jobs.UNFINISHED and time.monotonic() < deadline:
        time.sleep(_POLL_SECONDS)
        job = jobs.find(job.id)
    return job


def report(job: Job) -> JobReport:
    progress = None
    if job.state == "running":
        with suppress(FileNotFoundError, ValueError):  # a crash may have left it empty
            progress = json.loads(progress_path(job).read_text())
    shown = {**vars(job), "created": datetime.fromtimestamp(job.created, UTC)}
    return JobReport(**shown, progress=progress)
