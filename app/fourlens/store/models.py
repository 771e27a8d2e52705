"""Models: numbered versions that are written whole, renamed into place and never changed."""

import hashlib
import io
import json
import re
import shutil
import tempfile
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from fourlens.errors import DamagedModel, NotFound, StorageFailed
from fourlens.numeric.arrays import Floats, Numbers
from fourlens.runtime import deadline
from fourlens.runtime.context import within
from fourlens.settings import RESOURCES
from fourlens.store import database, home

T = TypeVar("T")

FORMAT = database.FORMAT
STARTER = "starter"
STARTERS = RESOURCES / "models" / "starters"
MISFITS = (ArithmeticError, AttributeError, LookupError, TypeError, ValueError)
"""What is raised where a stored value is missing, or of the wrong type or size."""

_NAME = re.compile(r"\w([\w .-]{0,62}\w)?")
_LONGEST_FOLDER_NAME = 255  # in bytes, of which a letter takes up to four

_locked_home: ContextVar[Path | None] = ContextVar("locked_home", default=None)


class NewerModel(DamagedModel):
    """It is whole, so nothing may mend it."""


class Manifest(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True)

    format: int = FORMAT
    pipeline: str
    method: str
    labels: list[str]
    options: dict[str, Any] = {}
    data: dict[str, Any] = {}
    """What the model was trained on."""
    scores: dict[str, Any] = {}
    """What was measured on examples that it was not trained on."""
    created: datetime = Field(default_factory=lambda: datetime.now(UTC))
    files: dict[str, str] = {}
    """The SHA-256 of each file."""
    shared: dict[str, str] = {}
    """The same for the files that it shares with other models."""


@dataclass(frozen=True)
class Model:
    """One version of a model."""

    name: str
    version: int
    folder: Path
    manifest: Manifest

    @property
    def reference(self) -> str:
        """A name that keeps meaning this version."""
        return self.name if self.name == STARTER else f"{self.name}@{self.version}"

    def read(self, name: str) -> bytes:
        try:
            content = (self.folder / name).read_bytes()
        except OSError:
            content = b""
        if hashlib.sha256(content).hexdigest() != self.manifest.files.get(name):
            _check_present(self.folder, self.manifest.pipeline, self.reference)
            raise _damaged(self.reference, f"{name} is missing or changed")
        return content

    def floats(self, name: str) -> dict[str, Floats]:
        """The arrays of a file that holds only real numbers."""
        return {key: np.asarray(a, np.float32) for key, a in self.arrays(name).items()}

    def files(self) -> dict[str, bytes]:
        return {name: self.read(name) for name in self.manifest.files}

    def arrays(self, name: str = "arrays.npz") -> dict[str, Numbers]:
        with np.load(io.BytesIO(self.read(name)), allow_pickle=False) as arrays:
            return dict(arrays)


def npz(**arrays: Any) -> bytes:
    buffer = io.BytesIO()
    np.savez(buffer, allow_pickle=False, **arrays)
    return buffer.getvalue()


def is_name(text: str) -> bool:
    return bool(_NAME.fullmatch(text)) and len(text.encode()) <= _LONGEST_FOLDER_NAME


def plain_name(reference: str) -> str:
    """Without its version."""
    return unicodedata.normalize("NFC", reference).partition("@")[0]


def digests(files: Mapping[str, bytes]) -> dict[str, str]:
    return {file: hashlib.sha256(content).hexdigest() for file, content in files.items()}


@contextmanager
def locked() -> Iterator[None]:
    """One change to the models at a time, across processes. Take it before a database transaction."""
    if _locked_home.get() == home.root():
        yield
        return
    with home.locked("models-lock"), within(_locked_home, home.root()), deadline.suspended():
        yield


def save(name: str, manifest: Manifest, files: Mapping[str, bytes]) -> Model:
    """Add the next version of a model. Earlier versions stay as they are, whatever fails."""
    with drafting(name) as draft, locked():
        version = next_version(manifest.pipeline, name)
        write_version(draft / str(version), manifest, files)
        home.folder("models", manifest.pipeline, name)
        publish(draft / str(version), manifest.pipeline, name, str(version))
        return find(manifest.pipeline, f"{name}@{version}")


@contextmanager
def drafting(name: str) -> Iterator[Path]:
    """An empty folder to write versions of a model in, before they are published."""
    try:
        with tempfile.TemporaryDirectory(dir=home.folder("tmp")) as scratch:
            (draft := Path(scratch, "draft")).mkdir(0o700)
            yield draft
    except OSError as error:
        raise StorageFailed(f"The model {name} could not be saved: {error.strerror}.") from error


def write_version(folder: Path, manifest: Manifest, files: Mapping[str, bytes]) -> None:
    text = Manifest(**{**dict(manifest), "files": digests(files)}).model_dump_json(indent=1) + "\n"
    folder.mkdir()
    for file, content in {**files, "manifest.json": text.encode()}.items():
        (folder / file).write_bytes(content)
        home.flush(folder / file)
    home.flush(folder)


def publish(draft: Path, *place: str) -> None:
    """Move a drafted version, or a whole drafted model, to its place under `models` in one step."""
    target = home.folder("models", *place[:-1]) / place[-1]
    home.flush(draft)
    draft.rename(target)
    for changed in target.parents[: len(place) + 1]:
        home.flush(changed)


def next_version(pipeline: str, name: str) -> int:
    taken = [int(entry.stem) for entry in _entries(pipeline, name) if entry.stem.isdecimal()]
    return max(taken, default=0) + 1


def retire_number(version: Path) -> None:
    """Keep a version's number from being used again."""
    version.with_suffix(".deleted").touch()


def find(pipeline: str, reference: str) -> Model:
    """The newest version of `name`, or the one that `name@3` asks for."""
    folder, name, version = _locate(pipeline, reference)
    try:
        manifest = json.loads((folder / "manifest.json").read_bytes())
        if manifest["format"] > FORMAT:
            raise NewerModel(
                f"The model {reference} was saved by a newer fourlens. Upgrade to use it.", "model"
            )
        return Model(name, version, folder, Manifest(**manifest))
    except (OSError, ValueError, LookupError, TypeError) as error:
        _check_present(folder, pipeline, reference)
        raise _damaged(reference, "its manifest.json cannot be read") from error


def load(pipeline: str, reference: str, build: Callable[[Model], T]) -> T:
    """What `build` makes of a model, kept for later calls until a newer version appears."""
    folder, name, version = _locate(pipeline, reference)
    exact = name if name == STARTER else f"{name}@{version}"
    try:
        status = folder.stat()
    except FileNotFoundError:
        raise _not_found(pipeline, reference) from None
    return cast(T, _built(pipeline, exact, build, folder, status.st_ino, status.st_mtime_ns))


def names(pipeline: str) -> list[str]:
    """The pipeline's models, starting with its starter if it has one."""
    folders = (home.root() / "models" / pipeline).glob("*")
    own = sorted(folder.name for folder in folders if versions(pipeline, folder.name))
    return [STARTER, *own] if (STARTERS / pipeline).is_dir() else own


def versions(pipeline: str, name: str) -> list[int]:
    if not is_name(name):
        return []
    return sorted(int(entry.name) for entry in _entries(pipeline, name) if entry.name.isdecimal())


def own_folder(pipeline: str, reference: str) -> Path:
    """Where a version lies that may be deleted, damaged or not."""
    folder, name, _ = _locate(pipeline, reference)
    if name == STARTER:
        raise NotFound("The starter is built in and cannot be deleted.", "model")
    return folder


def discard_version(folder: Path) -> None:
    retire_number(folder)
    discard(folder)


def discard(folder: Path) -> None:
    """Remove a folder of the store in one step."""
    with tempfile.TemporaryDirectory(dir=home.folder("tmp")) as scratch:
        shutil.move(folder, scratch)
        home.flush(folder.parent)
    _built.cache_clear()


def _entries(pipeline: str, name: str) -> list[Path]:
    try:
        return list((home.root() / "models" / pipeline / name).iterdir())
    except (FileNotFoundError, NotADirectoryError):
        return []


def _locate(pipeline: str, reference: str) -> tuple[Path, str, int]:
    if reference == STARTER and (STARTERS / pipeline).is_dir():
        return STARTERS / pipeline, STARTER, 1
    name, _, wanted = unicodedata.normalize("NFC", reference).partition("@")
    numbers = [number for number in versions(pipeline, name) if wanted in ("", str(number))]
    if not numbers:
        raise _not_found(pipeline, reference)
    return home.root() / "models" / pipeline / name / str(numbers[-1]), name, numbers[-1]


def _check_present(folder: Path, pipeline: str, reference: str) -> None:
    """A model that was deleted while it was being read is missing, and not damaged."""
    if not folder.exists():
        raise _not_found(pipeline, reference)


def _not_found(pipeline: str, reference: str) -> NotFound:
    """It names no other model: whoever asks may have a key that cannot list them."""
    return NotFound(
        f"There is no {pipeline} model {reference!r}. `fourlens models list` shows those that there "
        f"are, and `fourlens {pipeline} train` makes one.",
        "model",
    )


@lru_cache(maxsize=8)
def _built(pipeline: str, reference: str, build: Callable[[Model], object], *_: object) -> object:
    try:
        return build(find(pipeline, reference))
    except MISFITS as error:
        raise _damaged(reference, "its files do not fit together") from error


def _damaged(reference: str, cause: str) -> DamagedModel:
    return DamagedModel(
        f"The model {reference} is damaged: {cause}. Train it again, or use an earlier version.",
        "model",
    )
