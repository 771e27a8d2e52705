"""The labelled pictures that a model was taught with, kept so that more can join them later."""

import hashlib
import sqlite3
from collections.abc import Iterable
from dataclasses import dataclass

from fourlens.store.database import transaction


@dataclass(frozen=True)
class Example:
    label: str
    name: str
    """The file that it came from."""
    picture: bytes
    text: str | None = None
    added: bool = False
    """It was added on its own, and so outlasts training again from a folder."""

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.picture).hexdigest()


def stored(pipeline: str, model: str) -> list[Example]:
    with transaction() as db:
        rows = db.execute(
            "SELECT label, name, picture, text, added FROM examples "
            "WHERE pipeline = ? AND model = ? ORDER BY id",
            (pipeline, model),
        )
        return [Example(*row) for row in rows]


def put(db: sqlite3.Connection, pipeline: str, model: str, examples: Iterable[Example]) -> None:
    """A picture that is there already takes the new label."""
    db.executemany(
        "INSERT INTO examples (pipeline, model, label, name, digest, added, text, picture) "
        "VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET label = excluded.label, "
        "text = coalesce(excluded.text, text), added = max(added, excluded.added)",
        (
            (pipeline, model, e.label, e.name, e.digest, e.added, e.text, e.picture)
            for e in examples
        ),
    )


def forget(db: sqlite3.Connection, pipeline: str, model: str, added_too: bool) -> None:
    query = "DELETE FROM examples WHERE pipeline = ? AND model = ? AND added <= ?"
    db.execute(query, (pipeline, model, added_too))


def drop(db: sqlite3.Connection, pipeline: str, model: str, labels: Iterable[str]) -> None:
    query = "DELETE FROM examples WHERE pipeline = ? AND model = ? AND label = ?"
    db.executemany(query, ((pipeline, model, label) for label in labels))
