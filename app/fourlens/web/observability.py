"""Request ids, the log of requests, and Prometheus metrics.

None of them shows a path as it was asked for, which may hold a name or a key: only its route.
"""

import logging
import re
import secrets
import time

import prometheus_client as prometheus
from flask import Flask, Response, g, request

from fourlens.web.access import needs
from fourlens.web.metrics import for_app

_REQUEST_ID = re.compile(r"[\w-]{1,64}", re.ASCII)  # a caller's own, if it is safe in a log
_UNLOGGED = ("healthz", "readyz", "metrics", "static")  # they would drown the rest


def register(app: Flask) -> None:
    registry = prometheus.CollectorRegistry()
    registry.register(times := for_app())
    app.logger.setLevel(logging.INFO)
    app.log_exception = _log_exception  # type: ignore[assignment,method-assign]

    @app.before_request
    def start() -> None:
        given = request.headers.get("X-Request-Id", "")
        g.request_id = given if _REQUEST_ID.fullmatch(given) else secrets.token_hex(8)
        g.start = time.perf_counter()

    @app.after_request
    def finish(response: Response) -> Response:
        if request.url_rule:
            method, route = request.method, request.url_rule.rule
        else:
            method, route = "-", "unknown"
        status = response.status_code
        elapsed = time.perf_counter() - g.start
        times.observe(method, route, status, elapsed)
        if request.endpoint not in _UNLOGGED:
            app.logger.info(
                "%s %s %s %d %.0f ms", g.request_id, method, route, status, elapsed * 1e3
            )
        response.headers["X-Request-Id"] = g.request_id
        return response

    @app.get("/metrics")
    @needs("predict")
    def metrics() -> Response:
        return Response(
            prometheus.generate_latest(registry), content_type=prometheus.CONTENT_TYPE_LATEST
        )


def _log_exception(info: tuple[type[BaseException], BaseException, None]) -> None:
    logging.getLogger("fourlens").error("%s failed", g.request_id, exc_info=info)
