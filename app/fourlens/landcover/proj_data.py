"""Keeps another PROJ's database away from ours. Importing it does so, and must come first.

conda and GIS installs leave PROJ_DATA or PROJ_LIB set. rasterio's wheel has a PROJ of its own, and
obeys them each time that it opens a file, though it cannot read another version's database.
"""

import os
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from rasterio.env import PROJDataFinder, set_proj_data_search_path

_VARIABLES = ("PROJ_DATA", "PROJ_LIB")


def _ignore_other_versions() -> None:
    """A folder of the same version stays in use, since it may hold the user's grids."""
    if not (own := PROJDataFinder().search_wheel()):
        return  # rasterio is built on the system's PROJ, which the variables are meant for
    given = [name for name in _VARIABLES if name in os.environ]
    foreign = [name for name in given if _read_layout(os.environ[name]) != _read_layout(own)]
    for name in foreign:
        del os.environ[name]
    if foreign:
        set_proj_data_search_path(next((os.environ[n] for n in given if n not in foreign), own))


def _read_layout(folder: str) -> list[tuple[str, str]] | None:
    address = f"{Path(folder, 'proj.db').absolute().as_uri()}?mode=ro"
    with suppress(sqlite3.Error), closing(sqlite3.connect(address, uri=True)) as db:
        query = "SELECT key, value FROM metadata WHERE key LIKE 'DATABASE.LAYOUT.%' ORDER BY key"
        return db.execute(query).fetchall()
    return None


_ignore_other_versions()
