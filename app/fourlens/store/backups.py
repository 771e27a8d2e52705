"""The whole home as one zip, taken and put back while a server runs."""

import sqlite3
import tempfile
import zipfile
from contextlib import closing, suppress
from pathlib import Path

from fourlens.errors import UnreadableFile
from fourlens.store import database, home
from fourlens.store.database import transaction

_FOLDERS = ("models", "scenes", "jobs")


def back_up(path: Path) -> None:
    """Files are linked under the database's write lock, so the two agree and changes wait only briefly."""
    with tempfile.TemporaryDirectory(dir=home.folder("tmp")) as scratch:
        snapshot = Path(scratch)
        with transaction(write=True):
            with transaction() as db, closing(sqlite3.connect(snapshot / database.NAME)) as copy:
                db.backup(copy)
            for file in (file for name in _FOLDERS for file in home.folder(name).rglob("*")):
                link = snapshot / file.relative_to(home.root())
                if file.is_file() and not any(part.startswith(".fourlens-") for part in link.parts):
                    link.parent.mkdir(parents=True, exist_ok=True)
                    with suppress(FileNotFoundError):
                        link.hardlink_to(file)
        with zipfile.ZipFile(path, "w") as archive:
            for file in snapshot.rglob("*"):
                archive.write(file, file.relative_to(snapshot))
    path.chmod(0o600)
    home.flush(path)


def restore(path: Path) -> None:
    """Replace the models, galleries, scenes, jobs and keys with those of a backup."""
    with tempfile.TemporaryDirectory(dir=home.folder("tmp")) as scratch:
        staged = Path(scratch, "new")
        try:
            with zipfile.ZipFile(path) as archive:
                archive.getinfo(database.NAME)
                archive.extractall(staged)  # which keeps every name inside the folder
            with home.at(staged), transaction():  # brings an older format up to date
                pass
        except (zipfile.BadZipFile, KeyError, sqlite3.DatabaseError) as error:
            raise UnreadableFile(
                f"{path} is not a whole fourlens backup. Nothing was changed."
            ) from error
        with transaction(write=True) as db, closing(sqlite3.connect(staged / database.NAME)) as old:
            tables = [
                row[0] for row in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
            ]
            for table in tables:
                db.execute(f"DELETE FROM {table}")
            for table in (table for table in tables if table != "sqlite_sequence"):
                rows = old.execute(f"SELECT * FROM {table} ORDER BY rowid")
                db.executemany(
                    f"INSERT INTO {table} VALUES ({', '.join('?' * len(rows.description))})", rows
                )
            for name in _FOLDERS:
                (staged / name).mkdir(exist_ok=True)
                home.folder(name).rename(Path(scratch, name))
                (staged / name).rename(home.root() / name)
            home.flush(home.root())
