"""A pipeline's blueprint: for each operation, a REST route and a page with a form."""

import base64
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from fourlens.core import registry
from fourlens.core.fields import fields
from fourlens.core.operation import MEDIA_TYPES, Operation, Result
from fourlens.core.options import Options
from fourlens.errors import FourlensError, TooLong
from fourlens.jobs import submission
from fourlens.store import models
from fourlens.web import load, offers, rest, uploads
from fourlens.web.access import has_full_access, may_open, needs
from fourlens.web.declarations import Control, Page, Tab
from fourlens.web.errors import problem_of, wants_page

PAGES: dict[str, Page] = {}
"""By the name of their operation."""
TABS: dict[str, list[Tab]] = {}
"""For each pipeline. Its links lead to the first that the key may open."""


def pipeline_blueprint(
    pipeline: str, views: Sequence[Page | Tab], controls: Mapping[str, Control]
) -> Blueprint:
    """`views` has a page for each operation, and a tab for each other view that should have one."""
    blueprint = Blueprint(pipeline, __name__)
    for operation in registry.load(pipeline).operations:
        rest.add_operation(blueprint, operation)
    TABS[pipeline] = tabs = []
    for view in views:
        if isinstance(view, Tab):
            tabs.append(view)
            continue
        operation = view.operation
        PAGES[operation.name] = replace(view, controls={**controls, **view.controls})
        path = f"/{operation.name}" if tabs else f"/{pipeline}"
        blueprint.add_url_rule(path, operation.verb, view_of(operation), methods=["GET", "POST"])
        if view.is_tab:
            tabs.append(Tab(operation.verb, view.title))
    if isinstance(views[0], Tab):
        front = needs("predict")(lambda: redirect(front_page(pipeline)))
        blueprint.add_url_rule(f"/{pipeline}", "front", front)
    blueprint.context_processor(lambda: {"pipeline": pipeline})
    return blueprint


def front_page(pipeline: str) -> str:
    endpoints = (f"{pipeline}.{tab.endpoint}" for tab in TABS[pipeline])
    return url_for(next(filter(may_open, endpoints)))


def page_using(pipeline: str, model: str) -> str:
    """The address of the first page that takes a model, with that one chosen."""
    operations = (page.operation for page in PAGES.values() if page.is_tab)
    operation = next(
        o for o in operations if o.pipeline == pipeline and "model" in fields(o.options)
    )
    return url_for(f"{pipeline}.{operation.verb}", model=model)


def view_of(operation: Operation) -> Callable[[], ResponseReturnValue]:
    @needs(operation.scope)
    def view() -> ResponseReturnValue:
        page = PAGES[operation.name]
        if request.method != "POST":
            return _render(page)
        try:
            return _answer(page, uploads.options(operation.options))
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
                options = operation.pinned(options)  # downloads then come from the same version
                result = operation.run(files, options)
                inputs = [file.name for file in files]
                return _render(
                    page,
                    pictures=_draw_pictures(page, result),
                    report=result.report,
                    options=options,
                    inputs=inputs,
                    offers=offers.of_request(page, inputs),
                )
        except TooLong:
            pass  # it becomes a job
    job = submission.submit(operation, files, options, PAGES[operation.name].job_outputs)
    return redirect(url_for("job_pages.show", job_id=job.id), 303)


def _render(page: Page, **shown: Any) -> str:
    operation = page.operation
    return render_template(
        [f"{operation.name}_form.html", "operation.html"],
        page=page,
        operation=operation,
        fields=fields(operation.options),
        controls=page.controls,
        models=_offered_models(page),
        **{"problem": None, "report": None, "job": None, **shown},
    )


def _offered_models(page: Page) -> list[str] | None:
    """None for a key that may not list them: the model's name is then typed."""
    if not has_full_access():
        return None
    return models.names(page.operation.pipeline)


def _draw_pictures(page: Page, result: Result) -> dict[str, str]:
    """They travel inside the page, so that the server keeps nothing."""
    drawn = page.draw(result) if page.draw else {}
    pictures = {name: _data_url(content, ".jpg") for name, content in drawn.items()}
    for name in page.pictures:
        output = page.operation.outputs[name]
        assert output.encode
        pictures[name] = _data_url(output.encode(result), output.suffix)
    return pictures


def _data_url(content: bytes, suffix: str) -> str:
    return f"data:{MEDIA_TYPES[suffix]};base64,{base64.b64encode(content).decode()}"
