"""Browsers that are signed in. A session ends with its key, at sign-out, or when it expires."""

import secrets
import time

from fourlens.store import keys, reserve
from fourlens.store.database import transaction
from fourlens.store.keys import Scope

LIFETIME_SECONDS = 90 * 86400


@reserve.released()
def start(key: str) -> str:
    """A token for the browser's cookie. Neither it nor the key can be worked out from what is stored."""
    token = secrets.token_urlsafe(24)
    with transaction(write=True) as db:
        db.execute("DELETE FROM sessions WHERE expires < ?", (time.time(),))
        db.execute(
            "INSERT INTO sessions VALUES (?, ?, ?)",
            (keys.digest(token), _seal(token, keys.digest(key)), time.time() + LIFETIME_SECONDS),
        )
    return token


def scope_of(token: str) -> Scope | None:
    with transaction() as db:
        query = "SELECT seal FROM sessions WHERE digest = ? AND expires > ?"
        row = db.execute(query, (keys.digest(token), time.time())).fetchone()
    if row is None:
        return None
    scopes = {_seal(token, digest): scope for digest, scope in keys.scopes().items()}
    return scopes.get(row["seal"])


@reserve.released()
def end(token: str) -> None:
    with transaction(write=True) as db:
        db.execute("DELETE FROM sessions WHERE digest = ?", (keys.digest(token),))


def _seal(token: str, key_digest: str) -> str:
    """Ties a session to the key that started it."""
    return keys.digest(f"{token} {key_digest}")
