"""The OpenAPI document, read from the app's own routes, and the page that shows it."""

import importlib.metadata
import importlib.resources
import inspect
import re
from typing import Any

from flask import Blueprint, Response, current_app, render_template, request, send_from_directory
from pydantic import BaseModel

from fourlens.operations import MEDIA_TYPES, Operation
from fourlens.web.access import needs
from fourlens.web.errors import MEDIA_TYPE, Problem

blueprint = Blueprint("openapi", __name__)

_BINARY = {"type": "string", "format": "binary"}


@blueprint.get("/docs")
@needs("predict")
def docs() -> str:
    return render_template("docs.html")


@blueprint.get("/docs/<path:name>")
@needs(None)
def swagger(name: str) -> Response:
    package = importlib.resources.files("flask_openapi_swagger")
    return send_from_directory(f"{package}/templates/swagger", name)


@blueprint.get("/openapi.json")
@needs("predict")
def document() -> dict[str, Any]:
    schemas: dict[str, Any] = {}
    paths: dict[str, dict[str, Any]] = {}
    for rule in current_app.url_map.iter_rules():
        view = current_app.view_functions[rule.endpoint]
        if operation := getattr(view, "operation", None):
            entry = _operation_entry(operation, schemas)
            entry["responses"]["default"] = _content("An error.", MEDIA_TYPE, Problem, schemas)
            entry["tags"] = [rule.endpoint.partition(".")[0]]
            entry["operationId"] = rule.endpoint.replace(".api_", "_").replace(".", "_")
            paths.setdefault(re.sub(r"<(?:\w+:)?(\w+)>", r"{\1}", rule.rule), {})["post"] = entry
    return {
        "openapi": "3.1.0",
        "info": {"title": "fourlens", "version": importlib.metadata.version("fourlens")},
        "servers": [{"url": request.script_root or "/"}],
        "paths": paths,
        "security": [{"key": []}, {}],
        "components": {
            "schemas": schemas,
            "securitySchemes": {"key": {"type": "http", "scheme": "bearer"}},
        },
    }


def _operation_entry(operation: Operation, schemas: dict[str, Any]) -> dict[str, Any]:
    form = _form(operation.options)
    upload = _BINARY if operation.takes == "file" else {"type": "array", "items": _BINARY}
    form["properties"] = {
        "file": {**upload, "description": operation.file_help},
        **form["properties"],
    }
    form["required"] = ["file", *form.get("required", ())]
    answer = _content(
        "The answer, in the form that `output` asks for.",
        "application/json",
        operation.report,
        schemas,
    )
    if operation.more_outputs:
        forms = " ".join(f"`{name}`: {output.help}" for name, output in operation.outputs.items())
        choices = {"type": "string", "enum": list(operation.outputs)}
        form["properties"]["output"] = {
            "type": "array",
            "items": choices,
            "description": f"{forms} Several come as a zip.",
        }
        for suffix in (*(output.suffix for output in operation.more_outputs.values()), ".zip"):
            answer["content"].setdefault(MEDIA_TYPES[suffix], {})
    return {
        "summary": operation.help,
        "requestBody": {"required": True, "content": {"multipart/form-data": {"schema": form}}},
        "responses": {"200": answer},
    }


def _form(options: type[BaseModel]) -> dict[str, Any]:
    """A form has no null: an option that may be None is one that may be left out."""
    form = options.model_json_schema()
    for entry in form["properties"].values():
        entry.update(entry.pop("anyOf", [{}])[0])
        if entry.get("default") in (None, [], {}):
            entry.pop("default", None)
    return form


def _content(
    description: str, media_type: str, model: type[BaseModel], schemas: dict[str, Any]
) -> dict[str, Any]:
    schema = model.model_json_schema(
        ref_template="#/components/schemas/{model}", mode="serialization"
    )
    schemas.update(schema.pop("$defs", {}))
    return {
        "description": inspect.cleandoc(description),
        "content": {media_type: {"schema": schema}},
    }
