"""Who may ask: keys, the browser's sign-in, and the guards against other websites.

Each `Operation` states its own `scope`.
"""

import re
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any, TypeVar
from urllib.parse import quote, urlsplit

from flask import Flask, current_app, g, redirect, request, url_for
from werkzeug import Response

from fourlens.errors import StorageFailed
from fourlens.settings import settings
from fourlens.store import keys, sessions
from fourlens.store.keys import Scope
from fourlens.web.errors import Forbidden, KeyNeeded

View = TypeVar("View", bound=Callable[..., Any])

_COOKIE = "fourlens_session"
_LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")
_PROXY_HEADERS = (
    "HTTP_FORWARDED",
    "HTTP_X_FORWARDED_FOR",
    "HTTP_X_FORWARDED_HOST",
    "HTTP_X_FORWARDED_PROTO",
    "HTTP_X_REAL_IP",
    "HTTP_VIA",
)
_LONGEST_SIGN_IN = 2**15  # in bytes: anyone may send one, and it holds only a key and an address
_LOCAL_PATH = re.compile(r"/\w[!-~]*")  # to a browser, `//` and `/\` begin another site's address
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data: blob:; object-src 'none'; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
}


def needs(scope: Scope | None) -> Callable[[View], View]:
    """Marks a view as open to keys that can only predict, or with None, to anyone."""

    def mark(view: View) -> View:
        vars(view)["scope"] = scope
        return view

    return mark


def register(app: Flask, loopback: bool, address: str) -> None:
    public = settings().public_url
    keyless = loopback and not public and not settings().key
    address = str(public or address).rstrip("/")
    key = None if keyless else _first_key(app)
    link = f"Sign in at {address}/signin?key={key} (shown only once)" if key else f"Open {address}/"
    with suppress(OSError):  # the log may be on a full disk
        print(f"fourlens is starting. {link}", file=sys.stderr, flush=True)

    app.config["KEYLESS"] = keyless
    for function in (asked_for, may_open, home_page):
        app.add_template_global(function)
    app.before_request(_check_access)
    app.after_request(_add_headers)
    app.add_url_rule("/signin", "signin", _sign_in, methods=["GET", "POST"])
    app.add_url_rule("/signout", "signout", _sign_out, methods=["POST"])
    if public:
        app.wsgi_app = _at_public_url(app.wsgi_app, address)  # type: ignore[method-assign]


def _first_key(app: Flask) -> str | None:
    """A server that cannot read its database starts all the same, and says so at /readyz."""
    try:
        return keys.create_first()
    except StorageFailed as error:
        app.logger.error("%s If there is no key afterwards, run `fourlens keys reset`.", error)
        return None


def _check_access() -> None:
    if request.method == "OPTIONS":
        return
    if request.method not in ("GET", "HEAD") and _is_cross_site():
        raise Forbidden(
            "Another website sent this request. To allow it, list it in FOURLENS_ALLOWED_ORIGINS."
        )
    needed = _scope_needed(request.endpoint or "")
    if needed is None or (current_app.config["KEYLESS"] and _is_local()):
        return
    g.scope = _scope_of_request()
    require(needed)


def _scope_needed(endpoint: str) -> Scope | None:
    scope: Any = getattr(current_app.view_functions.get(endpoint), "scope", "full")
    return None if endpoint == "static" else scope


def _scope_of_request() -> Scope:
    """A key that is sent counts before a sign-in, even if it is wrong."""
    key = _sent_key()
    token = request.cookies.get(_COOKIE)
    if token and not key and (scope := sessions.scope_of(token)):
        return scope
    return _scope_of_key(key)


def _sent_key() -> str:
    """Werkzeug's own parser takes a key with `=` inside it for a list of parameters."""
    scheme, _, key = request.headers.get("Authorization", "").partition(" ")
    with suppress(
        UnicodeError
    ):  # curl sends an umlaut in UTF-8, and Python and browsers in Latin-1
        key = key.encode("latin-1").decode()
    return "" if scheme.lower() == "basic" else key.strip()  # that one is a proxy's own sign-in


def has_full_access() -> bool:
    return bool(g.get("scope") != "predict")


def may_open(endpoint: str) -> bool:
    """Pages link only to what the key may see."""
    return has_full_access() or _scope_needed(endpoint) != "full"


def home_page() -> str:
    return url_for("home.index" if may_open("home.index") else "openapi.docs")


def require(scope: Scope) -> None:
    if scope == "full" and not has_full_access():
        raise Forbidden("This key can only predict. Use a full key.")


def _scope_of_key(key: str | None) -> Scope:
    if key and (scope := keys.scope_of(key)):
        return scope
    cause = "That key is not valid" if key else "A key is needed"
    raise KeyNeeded(
        f"{cause}. Send one as `Authorization: Bearer KEY`, or sign in. "
        "`fourlens keys reset` on the server makes a new one.",
        "key",
    )


def _is_local() -> bool:
    """A foreign name that resolves to loopback is DNS rebinding; a proxy may speak for anyone."""
    environ = request.environ
    forwarded = any(header in environ for header in _PROXY_HEADERS)
    return not forwarded and urlsplit(f"//{request.host}").hostname in _LOOPBACK_NAMES


def _is_cross_site() -> bool:
    origin, site = request.origin, request.headers.get("Sec-Fetch-Site")
    if origin in settings().allowed_origins:
        return False
    if site:
        return site not in ("same-origin", "none")
    return origin is not None and origin.partition("://")[2] != request.host


def _add_headers(response: Response) -> Response:
    response.headers.extend(_HEADERS)
    if request.endpoint != "static":
        response.headers.setdefault("Cache-Control", "no-store")
    if request.origin in settings().allowed_origins:
        response.access_control_allow_origin = request.origin
        response.headers["Access-Control-Allow-Headers"] = "Authorization, Content-Type, Prefer"
        response.headers["Access-Control-Allow-Methods"] = "GET, POST, PUT, DELETE"
        response.headers["Access-Control-Expose-Headers"] = (
            "Location, Retry-After, Content-Disposition"
        )
        response.vary.add("Origin")
    return response


def asked_for() -> str:
    """The page to go to after signing in."""
    if request.endpoint == "signin":
        return request.form.get("next", "")
    if request.url_rule and "GET" not in (request.url_rule.methods or ()):
        return ""  # it was a button, which has no page
    query = request.query_string.decode("latin-1")
    return quote(request.path) + (f"?{query}" if query else "")


@needs(None)
def _sign_in() -> Response:
    request.max_content_length = _LONGEST_SIGN_IN
    key = request.values.get("key", "").strip()
    g.scope = _scope_of_key(key)
    is_here = _LOCAL_PATH.fullmatch(asked_for())
    response = redirect(request.script_root + asked_for() if is_here else home_page(), 303)
    response.set_cookie(
        _COOKIE,
        sessions.start(key),
        sessions.LIFETIME_SECONDS,
        path=request.script_root or "/",
        secure=request.is_secure,
        httponly=True,
        samesite="Lax",
    )
    return response


@needs(None)
def _sign_out() -> Response:
    if token := request.cookies.get(_COOKIE):
        sessions.end(token)
    response = redirect(url_for("home.index"), 303)
    response.delete_cookie(_COOKIE, request.script_root or "/")
    return response


def _at_public_url(
    application: Callable[..., Iterable[bytes]], address: str
) -> Callable[..., Iterable[bytes]]:
    """Links, cookies and origins follow the setting, and never a header that a client could send."""
    url = urlsplit(address)

    def call(environ: dict[str, Any], start_response: Any) -> Iterable[bytes]:
        environ |= {"wsgi.url_scheme": url.scheme, "HTTP_HOST": url.netloc, "SCRIPT_NAME": url.path}
        if f"{environ['PATH_INFO']}/".startswith(f"{url.path}/"):
            environ["PATH_INFO"] = environ["PATH_INFO"].removeprefix(url.path) or "/"
        return application(environ, start_response)

    return call
