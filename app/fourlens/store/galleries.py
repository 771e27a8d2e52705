"""Galleries: people's photos and vectors, beside the version of the model that the vectors are for."""

import json
import secrets
import sqlite3
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from fourlens.numeric.arrays import Floats
from fourlens.store.examples import Example

_COLUMNS = "id, label, name, added, former_labels"


class State(NamedTuple):
    version: int
    revision: str
    """Changes whenever the gallery does."""


def state(db: sqlite3.Connection, gallery: str) -> State | None:
    query = "SELECT version, revision FROM galleries WHERE name = ?"
    row = db.execute(query, (gallery,)).fetchone()
    return State(*row) if row else None


def names(db: sqlite3.Connection) -> list[str]:
    return [row["name"] for row in db.execute("SELECT name FROM galleries ORDER BY name")]


def mark_changed(db: sqlite3.Connection, gallery: str, version: int) -> None:
    db.execute(
        "INSERT INTO galleries VALUES (?, ?, ?) "
        "ON CONFLICT DO UPDATE SET version = excluded.version, revision = excluded.revision",
        (gallery, version, secrets.token_hex(8)),
    )


def photos(db: sqlite3.Connection, gallery: str, only: int | None = None) -> list[Example]:
    query = f"SELECT {_COLUMNS}, picture FROM photos WHERE gallery = ?"
    if only is None:
        rows = db.execute(f"{query} ORDER BY id", (gallery,))
    else:
        rows = db.execute(f"{query} AND id = ?", (gallery, only))
    return [_photo(row, row["picture"]) for row in rows]


def index(db: sqlite3.Connection, gallery: str) -> tuple[list[Example], Floats]:
    """The photos without their pictures, and their vectors."""
    query = f"SELECT {_COLUMNS}, vector FROM photos WHERE gallery = ? ORDER BY id"
    rows = db.execute(query, (gallery,)).fetchall()
    vectors = np.frombuffer(b"".join(row["vector"] for row in rows), "<f4")
    length = len(vectors) // max(len(rows), 1)
    return [_photo(row, b"") for row in rows], vectors.reshape(len(rows), length)


def by_digest(db: sqlite3.Connection, gallery: str) -> dict[str, Example]:
    """The photos without their pictures."""
    rows = db.execute(f"SELECT {_COLUMNS}, digest FROM photos WHERE gallery = ?", (gallery,))
    return {row["digest"]: _photo(row, b"") for row in rows}


def put(db: sqlite3.Connection, gallery: str, new: Sequence[Example], vectors: Floats) -> None:
    """A photo that is there already takes the new label and vector."""
    db.executemany(
        f"INSERT INTO photos ({_COLUMNS}, gallery, digest, vector, picture) "
        "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) "
        "ON CONFLICT DO UPDATE SET label = excluded.label, vector = excluded.vector, "
        "added = max(added, excluded.added), former_labels = excluded.former_labels",
        (
            (
                *(photo.id, photo.label, photo.name, photo.added, json.dumps(photo.former_labels)),
                *(gallery, photo.digest, vector.astype("<f4").tobytes(), photo.picture),
            )
            for photo, vector in zip(new, vectors, strict=True)
        ),
    )


def relabel(db: sqlite3.Connection, changed: Iterable[Example]) -> None:
    db.executemany(
        "UPDATE photos SET label = ?, former_labels = ? WHERE id = ?",
        ((photo.label, json.dumps(photo.former_labels), photo.id) for photo in changed),
    )


def erase(db: sqlite3.Connection, unwanted: Iterable[Example]) -> None:
    db.executemany("DELETE FROM photos WHERE id = ?", ((photo.id,) for photo in unwanted))


def delete(db: sqlite3.Connection, gallery: str) -> None:
    db.execute("DELETE FROM galleries WHERE name = ?", (gallery,))


def _photo(row: sqlite3.Row, picture: bytes) -> Example:
    former = tuple(json.loads(row["former_labels"]))
    return Example(row["label"], row["name"], picture, None, bool(row["added"]), former, row["id"])
