"""The home page."""

from flask import Blueprint, render_template

from fourlens.store import jobs
from fourlens.web.job_pages import rows_of

blueprint = Blueprint("home", __name__)

_RECENT_JOBS = 5  # shown beside those that need attention; more would bury them


@blueprint.get("/")
def index() -> str:
    every = jobs.every()
    recent = every[-_RECENT_JOBS:]
    shown = [job for job in every if job.state in jobs.UNFINISHED or job.to_review or job in recent]
    return render_template("home.html", rows=rows_of(shown), job_count=len(every))
