"""Galleries: people's photos and vectors, beside the version of the model that the vectors are for."""

import hashlib
import secrets
import sqlite3
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from fourlens.arrays import Array

PIPELINE = "faces"


@dataclass(frozen=True)
class Photo:
    person: str
    name: str
    """The file that it came from."""
    picture: bytes
    added: bool = False
    """It was added on its own, and so outlasts training again from a folder."""
    id: int | None = None

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.picture).hexdigest()


def state(db: sqlite3.Connection, gallery: str) -> tuple[int, str] | None:
    """The gallery's model version, and a word that changes whenever the gallery does."""
    row = db.execute(
        "SELECT version, revision FROM galleries WHERE name = ?", (gallery,)
    ).fetchone()
    return (row["version"], row["revision"]) if row else None


def names(db: sqlite3.Connection) -> list[str]:
    return [row["name"] for row in db.execute("SELECT name FROM galleries ORDER BY name")]


def changed(db: sqlite3.Connection, gallery: str, version: int) -> None:
    db.execute(
        "INSERT INTO galleries VALUES (?, ?, ?) "
        "ON CONFLICT DO UPDATE SET version = excluded.version, revision = excluded.revision",
        (gallery, version, secrets.token_hex(8)),
    )


def photos(db: sqlite3.Connection, gallery: str, only: int | None = None) -> list[Photo]:
    rows = db.execute(
        "SELECT person, name, picture, added, id FROM photos "
        "WHERE gallery = ? AND id = coalesce(?, id) ORDER BY id",
        (gallery, only),
    )
    return [Photo(*row) for row in rows]


def index(db: sqlite3.Connection, gallery: str) -> tuple[list[Photo], Array]:
    """The photos without their pictures, and their vectors."""
    query = "SELECT person, name, added, id, vector FROM photos WHERE gallery = ? ORDER BY id"
    rows = db.execute(query, (gallery,)).fetchall()
    vectors = np.frombuffer(b"".join(row["vector"] for row in rows), "<f4")
    listed = [Photo(row["person"], row["name"], b"", row["added"], row["id"]) for row in rows]
    return listed, vectors.reshape(len(rows), len(vectors) // max(len(rows), 1))


def put(db: sqlite3.Connection, gallery: str, new: Sequence[Photo], vectors: Array) -> None:
    """A photo that is there already takes the new name and vector."""
    db.executemany(
        "INSERT INTO photos (id, gallery, person, name, digest, added, vector, picture) "
        "VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE "
        "SET person = excluded.person, vector = excluded.vector, added = max(added, excluded.added)",
        (
            (
                p.id,
                gallery,
                p.person,
                p.name,
                p.digest,
                p.added,
                vector.astype("<f4").tobytes(),
                p.picture,
            )
            for p, vector in zip(new, vectors, strict=True)
        ),
    )


def relabel(db: sqlite3.Connection, ids: Iterable[int | None], person: str) -> None:
    db.executemany("UPDATE photos SET person = ? WHERE id = ?", ((person, one) for one in ids))


def forget(db: sqlite3.Connection, pipeline: str, gallery: str) -> None:
    if pipeline == PIPELINE:
        db.execute("DELETE FROM galleries WHERE name = ?", (gallery,))


def erase(db: sqlite3.Connection, ids: Iterable[int | None]) -> None:
    db.executemany("DELETE FROM photos WHERE id = ?", ((one,) for one in ids))
