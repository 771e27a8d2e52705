"""Jobs in the browser: their list, and each one's progress and result."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from flask import Blueprint, Response, redirect, render_template, url_for
from flask.typing import ResponseReturnValue

from fourlens.jobs import submission
from fourlens.jobs.submission import JobReport
from fourlens.settings import settings
from fourlens.store import jobs
from fourlens.store.jobs import Job
from fourlens.web import offers, rest
from fourlens.web.access import has_full_access, needs
from fourlens.web.pages import PAGES

blueprint = Blueprint("job_pages", __name__)


class Row(NamedTuple):
    job: JobReport
    inputs: list[str]


def rows_of(listed: Sequence[Job]) -> list[Row]:
    """Newest first."""
    return [Row(submission.report(job), input_names(job)) for job in reversed(listed)]


def input_names(job: Job) -> list[str]:
    return [source.name for source in job.files()["file"]]


@blueprint.get("/jobs")
def index() -> str:
    hours = settings().keep_jobs_hours
    return render_template("jobs/index.html", rows=rows_of(jobs.every()), keep_hours=hours)


@blueprint.get("/jobs/<job_id>")
@needs("predict")
def show(job_id: str) -> ResponseReturnValue:
    job = jobs.find(job_id)
    page, inputs = PAGES[job.operation], input_names(job)
    operation = page.operation
    if job.state == "done" and page.review and has_full_access():
        return redirect(url_for(f"{operation.pipeline}.{page.review}", job_id=job.id))
    options = {name: value for name, value in job.options.items() if name != "password"}
    shown: dict[str, Any] = {"report": None}
    if job.state == "done":
        shown = {
            "report": operation.report.model_validate_json(
                submission.result_path(job).read_bytes()
            ),
            "pictures": {
                name: url_for("jobs.api_result", job_id=job.id, output=name) for name in job.outputs
            },
            "options": operation.options.model_construct(**options),
            "offers": offers.of_job(page, job, inputs),
        }
    return render_template(
        "jobs/job.html",
        job=submission.report(job),
        pipeline=operation.pipeline,
        page=page,
        operation=operation,
        inputs=inputs,
        titles={name: control.title for name, control in page.controls.items()},
        form_url=url_for(f"{operation.pipeline}.{operation.verb}", **_as_typed(options)),
        **shown,
    )


@blueprint.get("/jobs/<job_id>/<output>")
@needs("predict")
def download(job_id: str, output: str) -> Response:
    job = jobs.find(job_id)
    submission.result_path(job, output)  # refuses an output that has no name
    name = offers.name_of_output(PAGES[job.operation], job, output, input_names(job))
    return send_result(job, output, name)


def send_result(job: Job, output: str, name: str | None = None) -> Response:
    path, page = submission.result_path(job, output), PAGES[job.operation]
    if corrected := page.corrected(job):
        return rest.answer(corrected, page.operation.chosen([output]), name)
    return rest.download(path, name)


def _as_typed(options: dict[str, Any]) -> dict[str, Any]:
    """Those that a form can be filled with again."""
    typed = {name: value for name, value in options.items() if not isinstance(value, dict)}
    typed |= {name: str(value).lower() for name, value in typed.items() if isinstance(value, bool)}
    if "model" in typed:
        typed["model"] = typed["model"].partition("@")[0]
    return typed
