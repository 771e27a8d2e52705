"""Saved models, over REST and as pages."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from flask import Blueprint, Response, render_template
from flask.typing import ResponseReturnValue
from jinja2 import UndefinedError

from fourlens.core import registry
from fourlens.core.options import NewName, Options
from fourlens.core.reports import Saved
from fourlens.errors import DamagedModel, InvalidOption, NotFound
from fourlens.io import charts
from fourlens.management import lifecycle
from fourlens.management.lifecycle import History, Listing, Listings
from fourlens.runtime.scratch import Scratch
from fourlens.store import models
from fourlens.web import rest, uploads
from fourlens.web.errors import problem_of
from fourlens.web.rest import route

blueprint = Blueprint("models", __name__)

_MODEL_PATH = "/models/<pipeline>/<model>"


class ImportOptions(Options):
    name: NewName | None = None
    """A name for it here. By default, the one that it had."""


@route(blueprint, "GET /models", answer=Listings)
def every() -> Listings:
    """List the models."""
    return lifecycle.listings()


@route(
    blueprint,
    "POST /models",
    answer=Saved,
    options=ImportOptions,
    file_help="An exported model.",
    status=201,
)
def import_model(options: ImportOptions) -> Saved:
    """Import a model. It is checked and tried first, and no code in it is run."""
    files = uploads.sources("file")
    if len(files) != 1:
        raise InvalidOption("`file` takes one exported model.", "file")
    return Saved.of(lifecycle.import_model(files[0], options.name))


@route(blueprint, f"GET {_MODEL_PATH}", answer=History)
def history(pipeline: str, model: str) -> History:
    """Show each version's options, data and scores. `name@3` asks for one version."""
    return lifecycle.history(registry.known(pipeline), model)


@route(blueprint, f"GET {_MODEL_PATH}/curve", suffixes=[".svg"])
def curve(pipeline: str, model: str) -> Response:
    """Draw a network's training loss and held-back score."""
    steps = models.find(registry.known(pipeline), model).manifest.scores.get("curve")
    if not steps:
        raise NotFound(f"{model} is not a network, so it has no training curve.")
    with _showing_scores(model):
        samples = [step["samples"] for step in steps]
        lines = {
            title: (samples, [step[key] for step in steps])
            for key, title in (("loss", "training loss"), ("score", "held-back score"))
        }
        return rest.content(charts.line_chart(lines, "samples seen", ""), "curve.svg")


@route(blueprint, f"GET {_MODEL_PATH}/export", suffixes=[".zip"])
def export(pipeline: str, model: str) -> Response:
    """Export a model's versions as one file. A face gallery's holds personal data, and says so."""
    scratch = Scratch()
    path = scratch.new_path(".zip")
    is_personal = lifecycle.export(pipeline, model, path)
    mark = ".personal-data" if is_personal else ""
    return rest.download(path, f"{models.plain_name(model)}{mark}.fourlens.zip")


@route(blueprint, f"POST {_MODEL_PATH}/rollback", answer=Saved)
def rollback(pipeline: str, model: str) -> Saved:
    """Make the version `name@3` the one that answers, by saving it again as the newest."""
    return Saved.of(lifecycle.roll_back(registry.known(pipeline), model))


@route(blueprint, f"DELETE {_MODEL_PATH}")
def delete(pipeline: str, model: str) -> None:
    """Delete the version `name@3`, or a whole model with its examples."""
    lifecycle.delete(registry.known(pipeline), model)


@blueprint.get("/models")
def index() -> str:
    return render_template("models/index.html", models=_newest_versions(), problem=None)


@blueprint.get(_MODEL_PATH)
def page(pipeline: str, model: str) -> ResponseReturnValue:
    try:
        return _render_history(pipeline, model)
    except DamagedModel as error:
        name = models.plain_name(model)
        numbers = models.versions(pipeline, name)
        shown = {"pipeline": pipeline, "name": name, "problem": problem_of(error)}
        version = int(models.own_folder(pipeline, model).name) if len(numbers) > 1 else None
        return render_template("models/damaged.html", version=version, **shown), error.status


def _newest_versions() -> list[tuple[Listing, Saved | None]]:
    """None for one that is damaged."""

    def newest(listing: Listing) -> Saved | None:
        with suppress(DamagedModel, NotFound):
            return Saved.of(models.find(listing.pipeline, listing.name))
        return None

    return [(listing, newest(listing)) for listing in lifecycle.listings().models]


def _render_history(pipeline: str, model: str) -> str:
    found = history(pipeline, model)
    card = models.find(pipeline, model).folder / "CARD.md"
    text = card.read_text("utf-8", "replace") if card.exists() else None
    in_use = max(models.versions(pipeline, models.plain_name(model)), default=None)
    with _showing_scores(model):
        return render_template("models/model.html", history=found, card=text, in_use=in_use)


@contextmanager
def _showing_scores(model: str) -> Iterator[None]:
    """A manifest's scores have no fixed form, and an imported one may hold anything there."""
    try:
        yield
    except (
        TypeError,
        ValueError,
        LookupError,
        AttributeError,
        ArithmeticError,
        UndefinedError,
    ) as error:
        message = f"The scores of the model {model} are damaged. Train it again, or delete it."
        raise DamagedModel(message, "model") from error
