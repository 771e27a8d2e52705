"""The OpenAPI document, read from the app's own routes, and the page that shows it."""

import importlib.metadata
import importlib.resources
import re
from typing import Any

from flask import Blueprint, Response, current_app, render_template, request, send_from_directory
from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue

from fourlens.core.operation import MEDIA_TYPES
from fourlens.jobs.submission import JobReport
from fourlens.web.access import needs
from fourlens.web.errors import MEDIA_TYPE, Problem
from fourlens.web.rest import Contract

blueprint = Blueprint("openapi", __name__)

_BINARY = {"type": "string", "format": "binary"}
_VARIABLE = re.compile(r"<(?:(\w+)[^:>]*:)?(\w+)>")
_PREFER = (
    "`respond-async` makes it a job. `wait=30` waits up to that many seconds for a job's result."
)


class _TuplesAsArrays(GenerateJsonSchema):
    """Many OpenAPI tools misread `prefixItems`, and each of our tuples is of one type."""

    def tuple_schema(self, schema: Any) -> JsonSchemaValue:
        described = super().tuple_schema(schema)
        if items := described.pop("prefixItems", None):
            described["items"] = items[0]
        return described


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
        if contract := getattr(current_app.view_functions[rule.endpoint], "contract", None):
            (method,) = (rule.methods or set()) - {"HEAD", "OPTIONS"}
            entry = {
                "summary": contract.summary,
                "tags": [rule.endpoint.partition(".")[0]],
                "operationId": rule.endpoint.replace(".api_", "_"),
                **_request(contract, rule.rule, method, schemas),
                "responses": _responses(contract, schemas),
            }
            paths.setdefault(_VARIABLE.sub(r"{\2}", rule.rule), {})[method.lower()] = entry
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


def _request(contract: Contract, rule: str, method: str, schemas: dict[str, Any]) -> dict[str, Any]:
    parameters = [
        {
            "name": name,
            "in": "path",
            "required": True,
            "schema": {"type": "integer" if kind == "int" else "string"},
        }
        for kind, name in _VARIABLE.findall(rule)
    ]
    if contract.operation:
        parameters.append(
            {"name": "Prefer", "in": "header", "description": _PREFER, "schema": {"type": "string"}}
        )
    form = _form(contract)
    content = {}
    if method in ("GET", "DELETE"):
        parameters += [
            {"name": name, "in": "query", "description": schema["description"], "schema": schema}
            for name, schema in form["properties"].items()
        ]
    elif contract.body:
        content = _json(contract.body, schemas)
    elif form["properties"]:
        content = {"multipart/form-data": {"schema": form}}
    described: dict[str, Any] = {"parameters": parameters}
    if content:
        described["requestBody"] = {"required": True, "content": content}
    return described


def _form(contract: Contract) -> dict[str, Any]:
    """A form has no null: an option that may be None is one that may be left out."""
    operation = contract.operation
    form: dict[str, Any] = {"type": "object", "properties": {}}
    if contract.options:
        form = contract.options.model_json_schema()
    for entry in form["properties"].values():
        if "anyOf" in entry:
            entry.update(entry.pop("anyOf")[0])
        if entry.get("default") in (None, [], {}):
            entry.pop("default", None)
    if contract.file_help:
        takes_one = operation is not None and operation.takes == "file"
        upload = _BINARY if takes_one else {"type": "array", "items": _BINARY}
        form["properties"] = {
            "file": {**upload, "description": contract.file_help},
            **form["properties"],
        }
        if operation is None or operation.needs_files:
            form["required"] = ["file", *form.get("required", ())]
    if operation and operation.more_outputs:
        forms = " ".join(f"`{name}`: {output.help}" for name, output in operation.outputs.items())
        choices = {"type": "string", "enum": list(operation.outputs)}
        form["properties"]["output"] = {
            "type": "array",
            "items": choices,
            "description": f"{forms} Several come as a zip.",
        }
    return form


def _responses(contract: Contract, schemas: dict[str, Any]) -> dict[str, Any]:
    operation, suffixes = contract.operation, list(contract.suffixes)
    responses = {
        "default": {"description": "An error.", "content": _json(Problem, schemas, MEDIA_TYPE)}
    }
    if operation:
        if operation.more_outputs:
            suffixes += [".zip", *(output.suffix for output in operation.more_outputs.values())]
        responses["202"] = {
            "description": "A job. `Location` leads to it.",
            "content": _json(JobReport, schemas),
        }
    content = _json(contract.answer, schemas) if contract.answer else {}
    content |= {MEDIA_TYPES[suffix]: {} for suffix in suffixes}
    if not content:
        return {"204": {"description": "Done."}, **responses}
    return {str(contract.status): {"description": "The answer.", "content": content}, **responses}


def _json(
    model: type[BaseModel], schemas: dict[str, Any], media_type: str = "application/json"
) -> dict[str, Any]:
    """Parts are named with their package, since two pipelines may use one name."""
    package = model.__module__.split(".")[1]
    schema = model.model_json_schema(
        schema_generator=_TuplesAsArrays,
        ref_template=f"#/components/schemas/{package}.{{model}}",
        mode="serialization",
    )
    schemas.update({f"{package}.{name}": part for name, part in schema.pop("$defs", {}).items()})
    return {media_type: {"schema": schema}}
