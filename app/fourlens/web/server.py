"""gunicorn, set up for this service."""

import ctypes
import platform
from typing import Any

from gunicorn.app.base import BaseApplication

from fourlens.settings import settings
from fourlens.store import home
from fourlens.web import library_threads, metrics  # noqa: F401

_M_ARENA_MAX = -8  # from glibc's malloc.h
_THREADS = 128  # slow uploads and waits for jobs each hold one, beside the requests at work
_SILENT_SECONDS = 120  # a worker that shows no life for this long is replaced
_LONGEST_ADDRESS = 8190  # gunicorn's most: a result's address holds its options, such as 200 clicks
_SHUTDOWN_SECONDS = 50  # for requests under way to finish


def gunicorn_settings() -> dict[str, Any]:
    if platform.libc_ver()[0] == "glibc":
        # Otherwise each thread keeps a heap as large as the largest picture that it has seen.
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
    _ = settings().key  # an unusable one is reported now, and not by each worker
    metrics.share()
    return {
        "pre_fork": _choose_place,
        "post_fork": _take_place,
        "worker_exit": _stop_jobs,
        # This also says at once, and plainly, if the home cannot be written.
        "worker_tmp_dir": str(home.folder("tmp")),
        "workers": settings().workers,
        "worker_class": "gthread",
        "threads": _THREADS,
        "timeout": _SILENT_SECONDS,
        "graceful_timeout": _SHUTDOWN_SECONDS,
        "limit_request_line": _LONGEST_ADDRESS,
        "control_socket_disable": True,
    }


def _choose_place(arbiter: Any, worker: Any) -> None:
    worker.place = metrics.share().free_place(other.place for other in arbiter.WORKERS.values())


def _take_place(_: Any, worker: Any) -> None:
    metrics.share().move_to(worker.place)


def _stop_jobs(_: Any, worker: Any) -> None:
    if app := getattr(worker, "wsgi", None):
        app.extensions["dispatcher"].stop()


class Server(BaseApplication):
    def __init__(self, host: str, port: int, loopback: bool) -> None:
        self._address = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
        self._loopback = loopback
        self._settings = gunicorn_settings()
        super().__init__()

    def load_config(self) -> None:
        for name, value in {**self._settings, "bind": self._address}.items():
            self.cfg.set(name, value)

    def load(self) -> Any:
        from fourlens.web.app import create_app

        address = self._address.replace("0.0.0.0", "localhost").replace("[::]", "localhost")
        return create_app(loopback=self._loopback, address=f"http://{address}")
