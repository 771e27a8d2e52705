"""A pipeline's blueprint: for each operation, a REST route and a page with a form."""

import base64
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from fourlens.core import registry
from fourlens.core.fields import fields
from fourlens.core.operation import MEDIA_TYPES, Operation, Output, Result
from fourlens.core.options import Options
from fourlens.errors import FourlensError, TooLong
from fourlens.jobs import submission
from fourlens.store import models
from fourlens.web import load, rest, uploads
from fourlens.web.access import has_full_access, needs
from fourlens.web.errors import problem_of, wants_page


@dataclass(frozen=True)
class Page:
    """Its result is drawn by the template that is named after its operation."""

    operation: Operation
    title: str
    button: str
    first_fields: Sequence[str] = ()
    """The others are folded away."""
    pictures: Sequence[str] = ()
    """The outputs that the result shows."""
    downloads: Sequence[str] = ()
    """What else a job makes, since it cannot be asked later."""
    pair: tuple[str, str] | None = None
    """The titles of two pickers, where it takes two files."""
    live: bool = False
    """The result follows each change to the form."""
    script: str | None = None
    missing_methods: Callable[[], Sequence[str]] = tuple
    """The methods that are not installed, and so are not offered."""
    models: Callable[[], Sequence[str]] | None = None
    """The models to offer, if not all."""


def pipeline_blueprint(
    pipeline: str, pages: Sequence[Page], more_tabs: Mapping[str, str] | None = None
) -> Blueprint:
    """The first of the `pages` is the pipeline's front page. `more_tabs` maps other views to titles."""
    blueprint = Blueprint(pipeline, __name__)
    for operation in registry.load(pipeline).operations:
        rest.add_operation(blueprint, operation)
    front, *others = pages
    blueprint.add_url_rule(f"/{pipeline}", "index", view_of(front), methods=["GET", "POST"])
    tabs = {"index": front.title, **(more_tabs or {})}
    for page in others:
        path, endpoint = f"/{page.operation.name}", page.operation.verb
        blueprint.add_url_rule(path, endpoint, view_of(page), methods=["GET", "POST"])
        tabs[endpoint] = page.title
    blueprint.context_processor(lambda: {"pipeline": pipeline, "tabs": tabs})
    return blueprint


def view_of(page: Page) -> Callable[[], ResponseReturnValue]:
    @needs(page.operation.scope)
    def view() -> ResponseReturnValue:
        if request.method != "POST":
            return _render(page)
        try:
            return _answer(page, uploads.options(page.operation.options))
        except FourlensError as error:
            if not wants_page():
                raise
            return _render(page, problem=problem_of(error)), error.status

    return view


def _answer(page: Page, options: Options) -> ResponseReturnValue:
    files = uploads.sources("file")
    operation, options = page.operation.suited_to(files, options)
    if not operation.always_job:
        try:
            with load.admitted(), load.time_limited():
                result = operation.run(files, options)
                pictures = {
                    name: _data_url(operation.outputs[name], result) for name in page.pictures
                }
                return _render(page, report=result.report, pictures=pictures)
        except TooLong:
            pass  # it becomes a job
    outputs = [*page.pictures, *page.downloads]
    if operation is not page.operation:  # the page names the outputs for a photo
        outputs = list(operation.more_outputs)[:1]
    job = submission.submit(operation, files, options, outputs)
    return redirect(url_for("jobs.page", job_id=job.id), 303)


def _render(page: Page, **shown: Any) -> str:
    operation = page.operation
    context = {"problem": None, "report": None, "job": None, **shown}
    return render_template(
        "operation.html",
        page=page,
        operation=operation,
        fields=fields(operation.options),
        models=_offered_models(page),
        **context,
    )


def _offered_models(page: Page) -> list[str] | None:
    """None for a key that may not list them: the model's name is then typed."""
    if not has_full_access():
        return None
    return list(page.models() if page.models else models.names(page.operation.pipeline))


def _data_url(output: Output, result: Result) -> str:
    """Pictures travel inside the page, so that the server keeps nothing."""
    assert output.encode
    encoded = base64.b64encode(output.encode(result)).decode()
    return f"data:{MEDIA_TYPES[output.suffix]};base64,{encoded}"
