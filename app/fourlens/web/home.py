"""The home page."""

from flask import Blueprint, render_template

from fourlens.pipelines import PIPELINES
from fourlens.store import models

blueprint = Blueprint("home", __name__)


@blueprint.get("/")
def index() -> str:
    return render_template("home.html", models={name: models.names(name) for name in PIPELINES})
