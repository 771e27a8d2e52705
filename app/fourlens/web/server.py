"""gunicorn, set up for this service."""

import os
from typing import Any

from gunicorn.app.base import BaseApplication

from fourlens.settings import settings


def gunicorn_settings() -> dict[str, Any]:
    # Requests share out the cores, so the libraries under them must not each claim them all.
    for library in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"):
        os.environ.setdefault(library, "1")
    return {
        "workers": settings().workers,
        "worker_class": "gthread",
        "threads": 48,
        "timeout": 120,
        "graceful_timeout": 50,
        "control_socket_disable": True,
    }


class Server(BaseApplication):
    def __init__(self, host: str, port: int, loopback: bool) -> None:
        self._address = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
        self._loopback = loopback
        super().__init__()

    def load_config(self) -> None:
        for name, value in {**gunicorn_settings(), "bind": self._address}.items():
            self.cfg.set(name, value)

    def load(self) -> Any:
        from fourlens.web.app import create_app

        address = self._address.replace("0.0.0.0", "localhost").replace("[::]", "localhost")
        return create_app(loopback=self._loopback, address=f"http://{address}")
