"""Large files that many models use, each kept once under its SHA-256."""

import hashlib
import re
from contextlib import suppress

from fourlens.errors import DamagedModel, StorageFailed
from fourlens.runtime.scratch import atomic_write
from fourlens.store import home

FOLDER = "shared"


def put(content: bytes) -> str:
    """Returns its digest."""
    digest = hashlib.sha256(content).hexdigest()
    if not is_whole(digest):
        folder = home.folder(FOLDER)
        try:
            with atomic_write(folder / digest) as draft:
                draft.write_bytes(content)
                home.flush(draft)
        except OSError as error:
            raise StorageFailed(f"{folder} cannot be written: {error.strerror}.") from error
        home.flush(folder)
    return digest


def read(digest: str) -> bytes:
    if re.fullmatch(r"[0-9a-f]{64}", digest):
        with suppress(OSError):
            content = (home.root() / FOLDER / digest).read_bytes()
            if hashlib.sha256(content).hexdigest() == digest:
                return content
    raise DamagedModel(
        f"A file that the model uses is missing or changed in the home's `{FOLDER}` folder. Train "
        "the model again, or import its export.",
        "model",
    )


def is_whole(digest: str) -> bool:
    try:
        read(digest)
    except DamagedModel:
        return False
    return True
