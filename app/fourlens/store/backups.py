"""The whole home as one zip, taken and put back while a server runs."""

import shutil
import sqlite3
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from fourlens.errors import UnreadableFile
from fourlens.store import database, home, jobs, models, shared_files
from fourlens.store.database import DamagedDatabase, transaction

_FOLDERS = ("models", "scenes", "jobs", shared_files.FOLDER)


def back_up(path: Path) -> None:
    """Files are linked under the database's write lock, so the two agree and changes wait only briefly."""
    database.check_whole()  # else a backup that cannot be restored might replace a good one
    with tempfile.TemporaryDirectory(dir=home.folder("tmp")) as scratch:
        snapshot = Path(scratch)
        with models.locked(), transaction(write=True):
            with transaction() as db, closing(sqlite3.connect(snapshot / database.NAME)) as copy:
                db.backup(copy)
                # Else restoring it would sign in again whoever has signed out since.
                copy.executescript("PRAGMA secure_delete = ON; DELETE FROM sessions")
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
        _stage(path, staged)
        # What is replaced waits outside the scratch folder, so that not even a crash deletes it.
        replaced = Path(tempfile.mkdtemp(prefix="replaced-", dir=home.root()))
        with ExitStack() as undo:
            undo.callback(replaced.rmdir)
            with models.locked(), _replacing_records(staged / database.NAME):
                for name in _FOLDERS:
                    (staged / name).mkdir(exist_ok=True)
                    for source, target in (
                        (home.folder(name), replaced / name),
                        (staged / name, home.root() / name),
                    ):
                        source.rename(target)
                        undo.callback(target.rename, source)
                home.flush(home.root())
            undo.pop_all()
        shutil.rmtree(replaced)


def _stage(path: Path, staged: Path) -> None:
    try:
        with zipfile.ZipFile(path) as archive:
            archive.getinfo(database.NAME)
            archive.extractall(staged)  # which keeps every name inside the folder
        with home.at(staged):
            database.check_whole()  # which also brings an older format up to date
            # A job's process that still runs then ends itself, since its files are about to change.
            running = jobs.every("running")
            with transaction(write=True) as db:
                for job in running:
                    jobs.requeue(db, job.id)
    except (zipfile.BadZipFile, zlib.error, KeyError, DamagedDatabase) as error:
        raise UnreadableFile(
            f"{path} is not a whole fourlens backup. Nothing was changed."
        ) from error
    for file in staged.rglob("*"):
        home.flush(file)


@contextmanager
def _replacing_records(new: Path) -> Iterator[None]:
    """The new ones count once the block ends. A damaged file cannot be changed, only exchanged."""
    if database.can_be_changed():
        with transaction(write=True) as db:
            _copy_records(new, db)
            yield
    else:
        yield
        (home.root() / f"{database.NAME}-journal").unlink(missing_ok=True)  # it is the old file's
        new.replace(home.root() / database.NAME)
        home.flush(home.root())


def _copy_records(source: Path, db: sqlite3.Connection) -> None:
    tables = [row[0] for row in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
    tables.remove("sqlite_sequence")
    for table in tables:
        db.execute(f"DELETE FROM {table}")
    with closing(sqlite3.connect(source)) as old:
        for table in tables:
            rows = old.execute(f"SELECT * FROM {table} ORDER BY rowid")
            db.executemany(
                f"INSERT INTO {table} VALUES ({', '.join('?' * len(rows.description))})", rows
            )
