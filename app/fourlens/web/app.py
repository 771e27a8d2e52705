"""The app factory."""

import importlib

from flask import Flask
from jinja2 import StrictUndefined

from fourlens.core.registry import PIPELINES
from fourlens.jobs.dispatcher import Dispatcher
from fourlens.settings import RESOURCES, settings
from fourlens.web import (
    access,
    errors,
    filters,
    health,
    home,
    job_pages,
    jobs,
    load,
    models,
    observability,
    offers,
    openapi,
    pages,
    uploads,
)


def create_app(
    loopback: bool = False, address: str = "http://localhost:8000", background: bool = True
) -> Flask:
    """The service.

    `loopback` says that it listens on this machine alone, and so needs no key. `address` is where
    the sign-in link points. `background` starts the thread that runs jobs.
    """
    app = Flask("fourlens", root_path=str(RESOURCES))
    app.request_class = uploads.UploadRequest
    app.config.update(
        MAX_CONTENT_LENGTH=settings().max_upload_mb * 2**20,
        MAX_FORM_PARTS=settings().max_archive_files,
    )
    app.json.sort_keys = False  # type: ignore[attr-defined]
    app.jinja_options = {"undefined": StrictUndefined, "trim_blocks": True, "lstrip_blocks": True}
    app.jinja_env.globals |= {
        "pipelines": PIPELINES,
        "pages": pages.PAGES,
        "tabs": pages.TABS,
        "front_page": pages.front_page,
        "page_using": pages.page_using,
        "file_name": offers.file_name,
        "Offer": offers.Offer,
    }
    app.jinja_env.filters |= filters.ALL

    observability.register(app)
    errors.register(app)
    load.register(app)
    access.register(app, loopback, address)
    health.register(app)
    if background:
        app.extensions["dispatcher"] = Dispatcher()
        app.extensions["dispatcher"].start()
    for module in (home, openapi, jobs, job_pages, models):
        app.register_blueprint(module.blueprint)
    for pipeline in PIPELINES:
        module = importlib.import_module(f"fourlens.web.blueprints.{pipeline}")
        app.register_blueprint(module.blueprint)
    return app
