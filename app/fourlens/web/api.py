"""The REST route of an operation."""

from collections.abc import Mapping
from pathlib import Path

from flask import Blueprint, Response, request, send_file

from fourlens.operations import MEDIA_TYPES, Operation, Output, Result, write_answer
from fourlens.scratch import Scratch
from fourlens.web import uploads
from fourlens.web.access import needs

PREFIX = "/api/v1"


def add_route(blueprint: Blueprint, operation: Operation) -> None:
    @needs("full" if operation.teaches else "predict")
    def view() -> Response:
        options = uploads.options(operation.options)
        outputs = operation.chosen(request.values.getlist("output"))
        return answer(operation.run(uploads.sources("file"), options), outputs)

    vars(view)["operation"] = operation
    blueprint.add_url_rule(
        f"{PREFIX}/{operation.name}", f"api_{operation.verb}", view, methods=["POST"]
    )


def answer(result: Result, outputs: Mapping[str, Output]) -> Response:
    (name, output), *others = outputs.items()
    if others or not output.encode:
        scratch = Scratch()  # the open file outlives its folder
        return download(write_answer(result, outputs, scratch.path))
    response = Response(output.encode(result), mimetype=MEDIA_TYPES[output.suffix])
    if name != "json":
        response.headers.set("Content-Disposition", "attachment", filename=name + output.suffix)
    return response


def download(path: Path) -> Response:
    return send_file(
        path, MEDIA_TYPES[path.suffix], as_attachment=path.suffix != ".json", conditional=False
    )
