"""Jobs over REST."""

from flask import Blueprint, Response, request

from fourlens.core import registry
from fourlens.core.operation import MEDIA_TYPES
from fourlens.core.reports import Report
from fourlens.errors import Conflict
from fourlens.jobs import submission
from fourlens.jobs.submission import JobReport
from fourlens.store import jobs
from fourlens.web import rest, uploads
from fourlens.web.access import require
from fourlens.web.job_pages import send_result
from fourlens.web.rest import route

blueprint = Blueprint("jobs", __name__)


class JobList(Report):
    jobs: list[JobReport]


class Uploaded(Report):
    files: list[str]


@route(blueprint, "GET /jobs", answer=JobList)
def every() -> JobList:
    """List the jobs, newest first."""
    return JobList(jobs=[submission.report(job) for job in reversed(jobs.every())])


@route(blueprint, "POST /jobs/open/<pipeline>/<verb>", "predict", answer=JobReport, status=201)
def open_job(pipeline: str, verb: str) -> JobReport:
    """Open a job whose files are uploaded one by one. It takes the operation's options."""
    operation = registry.operation(f"{pipeline}/{verb}")
    require(operation.scope)
    options = uploads.options(operation.options)
    job = submission.draft(operation, options, request.values.getlist("output"))
    return submission.report(job)


@route(blueprint, "POST /jobs/<job_id>/files", "predict", file_help="Files for an open job.")
def add_files(job_id: str) -> None:
    """Add files to an open job. One that is sent twice counts once."""
    jobs.add_files(jobs.find(job_id), "file", uploads.sources("file"), once=True)


@route(blueprint, "GET /jobs/<job_id>/files", "predict", answer=Uploaded)
def files(job_id: str) -> Uploaded:
    """List the files that have arrived, to go on with an upload that was cut off."""
    return Uploaded(files=[source.name for source in jobs.find(job_id).files()["file"]])


@route(blueprint, "POST /jobs/<job_id>/start", "predict", answer=JobReport, status=202)
def start(job_id: str) -> Response:
    """Queue an open job."""
    return rest.accepted(submission.start(jobs.find(job_id)))


@route(blueprint, "GET /jobs/<job_id>", "predict", answer=JobReport)
def show(job_id: str) -> JobReport:
    """Show a job's state, progress and time left."""
    return submission.report(jobs.find(job_id))


@route(blueprint, "GET /jobs/<job_id>/results/<output>", "predict", suffixes=list(MEDIA_TYPES))
def result(job_id: str, output: str) -> Response:
    """Fetch one of a finished job's `outputs`, such as `json`."""
    return send_result(jobs.find(job_id), output)


@route(blueprint, "POST /jobs/<job_id>/again", "predict", suffixes=list(MEDIA_TYPES))
def again(job_id: str) -> Response:
    """Run a job's files and options again, for another `output`. It answers as its operation does."""
    operation, files, options = submission.request_of(jobs.find(job_id))
    require(operation.scope)
    if operation.teaches:
        raise Conflict("This job saved a model, and has no other output. Send it anew.")
    return rest.respond(operation, files, options)


@route(blueprint, "POST /jobs/<job_id>/cancel", "predict", answer=JobReport)
def cancel(job_id: str) -> JobReport:
    """Stop a job that has not finished."""
    jobs.move(job_id, jobs.UNFINISHED, "cancelled")
    return show(job_id)


@route(blueprint, "DELETE /jobs/<job_id>")
def delete(job_id: str) -> None:
    """Delete a job with its uploads and results, stopping it if need be."""
    jobs.delete(jobs.find(job_id))
