"""The home page."""

from flask import Blueprint, render_template

from fourlens import management
from fourlens.jobs import submitting
from fourlens.store import jobs

blueprint = Blueprint("home", __name__)


@blueprint.get("/")
def index() -> str:
    every = jobs.every()
    shown = [
        job for job in every if job.state in jobs.UNFINISHED or job.to_review or job in every[-8:]
    ]
    return render_template(
        "home.html",
        models=management.listings().models,
        jobs=list(map(submitting.report, shown[::-1])),
    )
