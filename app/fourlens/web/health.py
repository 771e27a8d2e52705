"""Whether the service is alive, and whether it is ready to answer at full speed."""

import threading

from flask import Flask
from flask.typing import ResponseReturnValue

from fourlens.core import registry
from fourlens.errors import StorageFailed
from fourlens.store import database, home
from fourlens.web.access import needs

_RETRY = {"Retry-After": "2"}  # warming up takes a few seconds, once the kernels are compiled


def register(app: Flask, warm: bool) -> None:
    ready = threading.Event()
    pipelines = list(registry.PIPELINES) if warm else []
    broken: list[str] = []

    def warm_up() -> None:
        for name in pipelines:
            try:
                registry.load(name).warm_up()
            except Exception:  # the other pipelines can still serve
                app.logger.exception("The %s pipeline did not start", name)
                broken.append(name)
        ready.set()

    @app.get("/healthz")
    @needs(None)
    def healthz() -> ResponseReturnValue:
        return {"status": "alive"}

    @app.get("/readyz")
    @needs(None)
    def readyz() -> ResponseReturnValue:
        if fault := _find_fault(app):
            return {"status": "failing", "detail": fault}, 503, _RETRY
        if not ready.is_set():
            return {"status": "starting"}, 503, _RETRY
        notes = [f"The {name} pipeline did not start. The log says why." for name in broken]
        if home.is_nearly_full():
            notes.append("The disk is nearly full, so nothing new is stored.")
        return {"status": "ready", **({"notes": notes} if notes else {})}

    threading.Thread(target=warm_up, name="warm-up", daemon=True).start()


def _find_fault(app: Flask) -> str | None:
    """Anyone may ask, so it names no path. A full disk is no fault: predictions go on."""
    try:
        database.probe()
    except database.DamagedDatabase as error:
        return str(error)
    except StorageFailed:
        return "The home or its database cannot be used. The log says why."
    dispatcher = app.extensions.get("dispatcher")
    if dispatcher and not dispatcher.is_working() and not home.is_nearly_full():
        return "Jobs cannot be started. The log says why."
    return None
