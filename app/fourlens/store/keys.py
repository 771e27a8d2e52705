"""API keys. Only their digests are stored, so each is shown once."""

import hashlib
import secrets
from typing import Literal, TypeAlias

from fourlens.errors import NotFound
from fourlens.settings import settings
from fourlens.store import reserve
from fourlens.store.database import transaction

Scope: TypeAlias = Literal["full", "predict"]

OWNER = "owner"


def create(name: str, scope: Scope = "full") -> str:
    """A new key, in place of any that had this name."""
    key = secrets.token_urlsafe(24)
    with transaction(write=True) as db:
        db.execute(
            "REPLACE INTO keys (name, digest, scope) VALUES (?, ?, ?)", (name, digest(key), scope)
        )
    return key


def create_first() -> str | None:
    """The owner's key, if there is no way in yet. Of several workers, only one gets it."""
    if settings().key:
        return None
    key = secrets.token_urlsafe(24)
    with transaction(write=True) as db:
        added = db.execute(
            "INSERT OR IGNORE INTO keys (name, digest, scope) SELECT ?, ?, 'full' "
            "WHERE NOT EXISTS (SELECT 1 FROM keys WHERE scope = 'full')",
            (OWNER, digest(key)),
        )
        return key if added.rowcount else None


def scope_of(key: str) -> Scope | None:
    """The configured key needs no database, and so works whatever state that is in."""
    configured = settings().key
    if configured and digest(configured) == digest(key):
        return "full"
    return scopes().get(digest(key))


def scopes() -> dict[str, Scope]:
    """Of every key that works, by its digest."""
    with transaction() as db:
        found: dict[str, Scope] = dict(db.execute("SELECT digest, scope FROM keys").fetchall())
    if configured := settings().key:
        found[digest(configured)] = "full"
    return found


@reserve.released()
def revoke(name: str) -> None:
    with transaction(write=True) as db:
        if not db.execute("DELETE FROM keys WHERE name = ?", (name,)).rowcount:
            raise NotFound(f"There is no key named {name!r}. See `fourlens keys list`.")


def every() -> list[tuple[str, str, str]]:
    """Each key's name, scope and date."""
    with transaction() as db:
        return [
            tuple(row) for row in db.execute("SELECT name, scope, created FROM keys ORDER BY name")
        ]


def digest(key: str) -> str:
    return hashlib.sha256(key.encode(errors="replace")).hexdigest()
