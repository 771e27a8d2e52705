"""A pipeline's blueprint: for each operation, a REST route and a page with a form."""

import base64
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from fourlens import pipelines
from fourlens.errors import FourlensError
from fourlens.operations import MEDIA_TYPES, Operation, Output, Result
from fourlens.options import Options, fields
from fourlens.sources import Source
from fourlens.store import models
from fourlens.web import api, uploads
from fourlens.web.access import needs
from fourlens.web.errors import problem_of, wants_page


@dataclass(frozen=True)
class Page:
    """Its result is drawn by the template named after its operation."""

    operation: Operation
    title: str
    button: str
    first_fields: Sequence[str] = ()
    """The others are folded away."""
    pictures: Sequence[str] = ()
    """The outputs that the result shows."""
    run: Callable[[Sequence[Source], Any], Result] | None = None
    """In place of the operation's own function."""
    missing_methods: Callable[[], Sequence[str]] = tuple
    """The methods that are not installed, and so are not offered."""

    @property
    def template(self) -> str:
        return "models/saved.html" if self.operation.teaches else f"{self.operation.name}.html"


def pipeline_blueprint(pipeline: str, pages: Sequence[Page]) -> Blueprint:
    """The first of the `pages` is the pipeline's front page."""
    blueprint = Blueprint(pipeline, __name__)
    for operation in pipelines.package(pipeline).OPERATIONS:
        api.add_route(blueprint, operation)
    for page in pages:
        first = page is pages[0]
        rule, endpoint = (
            (f"/{pipeline}", "index") if first else (f"/{page.operation.name}", page.operation.verb)
        )
        blueprint.add_url_rule(rule, endpoint, _view(page), methods=["GET", "POST"])
    tabs = {"index" if page is pages[0] else page.operation.verb: page.title for page in pages}
    blueprint.context_processor(lambda: {"pipeline": pipeline, "tabs": tabs})
    return blueprint


def _view(page: Page) -> Callable[[], ResponseReturnValue]:
    operation = page.operation

    @needs("full" if operation.teaches else "predict")
    def view() -> ResponseReturnValue:
        shown: dict[str, Any] = {"problem": None, "report": None}
        if request.method == "POST":
            try:
                options: Options = uploads.options(operation.options)
                result = (page.run or operation.run)(uploads.sources("file"), options)
                shown["pictures"] = {
                    name: _data_url(operation.outputs[name], result) for name in page.pictures
                }
                shown |= {"report": result.report, "options": options}
            except FourlensError as error:
                if not wants_page():
                    raise
                shown["problem"] = problem_of(error)
        html = render_template(
            "operation.html",
            page=page,
            operation=operation,
            fields=fields(operation.options),
            models=models.names(operation.pipeline),
            **shown,
        )
        return html, shown["problem"].status if shown["problem"] else 200

    return view


def _data_url(output: Output, result: Result) -> str:
    """Pictures travel inside the page, so that the server keeps nothing."""
    assert output.encode
    return f"data:{MEDIA_TYPES[output.suffix]};base64,{base64.b64encode(output.encode(result)).decode()}"
