"""Whether the service is alive, and whether it can do its work."""

from flask import Flask
from flask.typing import ResponseReturnValue

from fourlens.errors import StorageFailed
from fourlens.store import database, home
from fourlens.web.access import needs

_RETRY = {"Retry-After": "2"}


def register(app: Flask) -> None:
    @app.get("/healthz")
    @needs(None)
    def healthz() -> ResponseReturnValue:
        return {"status": "alive"}

    @app.get("/readyz")
    @needs(None)
    def readyz() -> ResponseReturnValue:
        if fault := _find_fault(app):
            return {"status": "failing", "detail": fault}, 503, _RETRY
        if home.is_nearly_full():
            return {
                "status": "ready",
                "notes": ["The disk is nearly full, so nothing new is stored."],
            }
        return {"status": "ready"}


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
