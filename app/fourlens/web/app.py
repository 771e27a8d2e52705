"""The app factory."""

import importlib

from flask import Flask
from jinja2 import StrictUndefined

from fourlens import resources
from fourlens.pipelines import PIPELINES
from fourlens.settings import settings
from fourlens.web import access, errors, filters, health, home, openapi, uploads


def create_app(
    loopback: bool = False, address: str = "http://localhost:8000", background: bool = True
) -> Flask:
    """The service.

    `loopback` says that it listens on this machine alone, and so needs no key. `address` is where
    the sign-in link points. `background` starts the threads that warm the pipelines up.
    """
    app = Flask("fourlens", root_path=str(resources.ROOT))
    app.request_class = uploads.UploadRequest
    app.config.update(
        MAX_CONTENT_LENGTH=settings().max_upload_mb * 2**20,
        MAX_FORM_PARTS=settings().max_archive_files,
    )
    app.json.sort_keys = False  # type: ignore[attr-defined]
    app.jinja_options = {"undefined": StrictUndefined, "trim_blocks": True, "lstrip_blocks": True}
    app.jinja_env.globals["pipelines"] = PIPELINES
    app.jinja_env.filters |= {"code": filters.code, "percent": filters.percent}

    errors.register(app)
    access.register(app, loopback, address)
    health.register(app, background)
    app.register_blueprint(home.blueprint)
    app.register_blueprint(openapi.blueprint)
    for pipeline in PIPELINES:
        app.register_blueprint(
            importlib.import_module(f"fourlens.web.blueprints.{pipeline}").blueprint
        )
    return app
