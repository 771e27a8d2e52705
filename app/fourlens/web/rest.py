"""REST routes: one for each operation, and the decorator that declares all the others."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from flask import Blueprint, Response, request, send_file, url_for
from pydantic import ValidationError

from fourlens.core.operation import MEDIA_TYPES, Operation, Output, Result, write_answer, write_zip
from fourlens.core.options import Options
from fourlens.core.reports import Report
from fourlens.errors import InvalidOption
from fourlens.io.sources import Source
from fourlens.jobs import submission
from fourlens.runtime.scratch import Scratch
from fourlens.store.jobs import Job
from fourlens.store.keys import Scope
from fourlens.web import load, uploads
from fourlens.web.access import needs
from fourlens.web.preferences import Preferences

View = TypeVar("View", bound=Callable[..., Any])
Body = TypeVar("Body", bound=Report)

PREFIX = "/api/v1"
_LONGEST_JSON = 16 * 2**20  # in bytes: it is parsed in memory


@dataclass(frozen=True)
class Contract:
    """What the OpenAPI document says of a route."""

    summary: str
    answer: type[Report] | None = None
    options: type[Options] | None = None
    file_help: str | None = None
    body: type[Report] | None = None
    suffixes: Sequence[str] = ()
    """The kinds of file that it can answer with."""
    status: int = 200
    operation: Operation | None = None


def route(
    blueprint: Blueprint, rule: str, scope: Scope = "full", **terms: Any
) -> Callable[[View], View]:
    """Declare a route, as in `"GET /models"`. The view gets its checked `options`, and returns a report."""
    method, path = rule.split()

    def declare(function: View) -> View:
        contract = Contract(**{"summary": inspect.getdoc(function), **terms})

        @needs(scope)
        def view(**parts: Any) -> Response:
            if contract.options:
                parts["options"] = uploads.options(contract.options)
            with load.admitted(), load.stoppable() if method == "GET" else nullcontext():
                answer = function(**parts)
            if isinstance(answer, Response):
                return answer
            return Response(status=204) if answer is None else as_json(answer, contract.status)

        vars(view)["contract"] = contract
        blueprint.add_url_rule(PREFIX + path, f"api_{function.__name__}", view, methods=[method])
        return function

    return declare


def add_operation(blueprint: Blueprint, operation: Operation) -> None:
    def view(options: Options) -> Response:
        return respond(operation, uploads.sources("file"), options)

    view.__name__ = operation.verb
    terms = {**terms_of(operation), "file_help": operation.file_help}
    declare = route(blueprint, f"POST /{operation.name}", operation.scope, **terms)
    declare(view)


def terms_of(operation: Operation) -> dict[str, Any]:
    return {
        "summary": operation.help,
        "answer": operation.report,
        "options": operation.options,
        "operation": operation,
    }


def respond(operation: Operation, files: Sequence[Source], options: Options) -> Response:
    """The answer, or a job that will have it. `Prefer: wait=30` waits that long for a job."""
    operation, options = operation.suited_to(files, options)
    outputs = operation.chosen(request.values.getlist("output"))
    prefer = Preferences.parse(request.headers.get("Prefer", ""))
    if not (operation.always_job or prefer.respond_async):
        with load.time_limited():
            return answer(operation.run(files, options), outputs)
    job = submission.submit(operation, files, options, list(outputs))
    if prefer.wait is not None:
        job = submission.waited_for(job, prefer.wait)
        if job.state in ("done", "failed"):  # asking for a failed one's result raises its error
            paths = [submission.result_path(job, name) for name in outputs]
            if len(paths) == 1:
                return download(paths[0])
            scratch = Scratch()  # the open file outlives its folder
            return download(write_zip(paths, scratch.path))
    return accepted(job)


def accepted(job: Job) -> Response:
    response = as_json(submission.report(job), 202)
    response.location = url_for("jobs.api_show", job_id=job.id)
    return response


def answer(result: Result, outputs: Mapping[str, Output], file_name: str | None = None) -> Response:
    (name, output), *others = outputs.items()
    if others or not output.encode:
        scratch = Scratch()  # the open file outlives its folder
        return download(write_answer(result, outputs, scratch.path), file_name)
    return content(output.encode(result), file_name or name + output.suffix, name != "json")


def content(data: bytes, name: str, attachment: bool = False) -> Response:
    response = Response(data, mimetype=MEDIA_TYPES[Path(name).suffix])
    if attachment:
        response.headers.set("Content-Disposition", "attachment", filename=name)
    return response


def download(path: Path, name: str | None = None) -> Response:
    attachment = path.suffix != ".json"
    return send_file(path, MEDIA_TYPES[path.suffix], attachment, name, conditional=False)


def as_json(report: Report, status: int = 200) -> Response:
    return Response(report.model_dump_json(), status, mimetype="application/json")


def json_body(kind: type[Body]) -> Body:
    request.max_content_length = _LONGEST_JSON
    try:
        return kind.model_validate_json(request.get_data())
    except ValidationError as error:
        problem = error.errors()[0]
        where = ".".join(map(str, problem["loc"])) or "the body"
        raise InvalidOption(f"In the JSON, `{where}` is not usable: {problem['msg']}.") from None
