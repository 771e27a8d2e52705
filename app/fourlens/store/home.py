"""The home folder, and writes to it that survive a crash."""

import os
from pathlib import Path

from fourlens.errors import StorageFailed
from fourlens.settings import settings


def folder(*parts: str) -> Path:
    """A folder in the home, made if need be. The home is private to its owner."""
    home = settings().home
    try:
        home.mkdir(0o700, parents=True, exist_ok=True)
        path = home.joinpath(*parts)
        path.mkdir(0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise StorageFailed(
            f"{home} cannot be written ({error.strerror}). Let user {os.getuid()} write to it, "
            "or set FOURLENS_HOME to another folder."
        ) from error
    return path


def flush(path: Path) -> None:
    """Wait until a file, or a folder's list of files, is on the disk."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
