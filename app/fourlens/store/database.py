"""The SQLite database of records that change."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from fourlens.errors import StorageFailed
from fourlens.store import home, migrations

NAME = "fourlens.sqlite"
FORMAT = len(migrations.STEPS)

_PATIENCE_SECONDS = 60  # for another's write, such as a large restore
_PROBE_SECONDS = 0.5  # a health check's caller waits for about one
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_PRIMARY_CODE = 0xFF  # the rest of an error's code is detail

_suspected: set[Path] = set()


class DamagedDatabase(StorageFailed):
    def __init__(self, message: str | None = None) -> None:
        super().__init__(
            message
            or f"{NAME} is damaged. Put a backup back with `fourlens restore FILE`. Without one, move "
            f"{NAME} out of the home: models and scenes stay, but keys, galleries, examples and jobs "
            "are lost."
        )


class _Occupied(StorageFailed):
    pass


class _Newer(StorageFailed):
    pass


@contextmanager
def transaction(
    write: bool = False, patience: float = _PATIENCE_SECONDS
) -> Iterator[sqlite3.Connection]:
    """A consistent view. What a `write` changes is on the disk, whole, once the block ends."""
    path = home.folder() / NAME
    try:
        with closing(sqlite3.connect(path, timeout=patience, isolation_level=None)) as connection:
            connection.row_factory = sqlite3.Row
            # What is deleted is overwritten, and the default journal leaves no log behind.
            connection.executescript(
                "PRAGMA secure_delete = ON; PRAGMA foreign_keys = ON; PRAGMA synchronous = EXTRA"
            )
            if _version(connection) != FORMAT:
                _migrate(connection, path)
            connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            yield connection
            connection.execute("COMMIT")
    except sqlite3.DatabaseError as error:
        code = getattr(error, "sqlite_errorcode", 0) & _PRIMARY_CODE
        if code in _DAMAGE:
            _suspected.add(path)
            raise DamagedDatabase from error
        if not isinstance(error, sqlite3.OperationalError):
            raise
        if code == sqlite3.SQLITE_BUSY:
            raise _Occupied(f"{NAME} is locked by another change. Try again later.") from error
        raise StorageFailed(
            f"{NAME} cannot be used: {error}. Check the disk. If that is sound and has room, put a "
            "backup back with `fourlens restore FILE`."
        ) from error


def check_whole(patience: float = _PATIENCE_SECONDS) -> None:
    """It reads all of the file."""
    with transaction(patience=patience) as db:
        if db.execute("PRAGMA quick_check(1)").fetchone()[0] != "ok":
            raise DamagedDatabase
    _suspected.discard(home.root() / NAME)


def can_be_changed() -> bool:
    """SQLite reports some damage as another fault, such as a read-only file, so a write is tried."""
    try:
        check_whole()
        with transaction(write=True) as db:
            db.execute(f"PRAGMA user_version = {FORMAT}")
    except (_Occupied, _Newer):  # neither is a fault of the file
        raise
    except StorageFailed:
        return False
    return True


def probe() -> None:
    """Raises if the database cannot be read. It is quick, unless this process has met damage."""
    with suppress(_Occupied):  # someone is writing to it, so it works
        if home.root() / NAME in _suspected:
            check_whole(_PROBE_SECONDS)
        with transaction(patience=_PROBE_SECONDS) as db:
            db.execute("SELECT count(*) FROM jobs UNION ALL SELECT count(*) FROM keys").fetchall()


def _version(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def _migrate(connection: sqlite3.Connection, path: Path) -> None:
    connection.execute("BEGIN IMMEDIATE")
    if _version(connection) > FORMAT:
        raise _Newer(f"{path.name} was written by a newer fourlens. Upgrade to use it.")
    for step in migrations.STEPS[_version(connection) :]:
        step(connection, path.parent)
    connection.execute(f"PRAGMA user_version = {FORMAT}")
    connection.execute("COMMIT")
