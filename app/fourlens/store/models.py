"""Models: numbered versions that are written whole, renamed into place and never changed."""

import hashlib
import io
import json
import re
import shutil
import tempfile
import unicodedata
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np
from pydantic import Field

from fourlens import resources
from fourlens.arrays import Array
from fourlens.errors import DamagedModel, NotFound, StorageFailed
from fourlens.options import MODEL_NAME, Report
from fourlens.store import examples, galleries, home
from fourlens.store.database import transaction

T = TypeVar("T")

FORMAT = 1
STARTER = "starter"


class Manifest(Report):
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


class Saved(Manifest):
    """A version of a model."""

    name: str
    version: int


@dataclass(frozen=True)
class Model:
    folder: Path
    report: Saved

    @property
    def reference(self) -> str:
        """A name that keeps meaning this version."""
        name = self.report.name
        return name if name == STARTER else f"{name}@{self.report.version}"

    def read(self, name: str) -> bytes:
        path = self.folder / name
        content = path.read_bytes() if name in self.report.files and path.is_file() else b""
        if hashlib.sha256(content).hexdigest() != self.report.files.get(name):
            raise _damaged(self.reference, f"{name} is missing or changed")
        return content

    def arrays(self, name: str = "arrays.npz") -> dict[str, Array]:
        with np.load(io.BytesIO(self.read(name)), allow_pickle=False) as arrays:
            return dict(arrays)


def npz(**arrays: Any) -> bytes:
    buffer = io.BytesIO()
    np.savez(buffer, allow_pickle=False, **arrays)
    return buffer.getvalue()


def narrowed(matrix: Array, name: str) -> dict[str, Array]:
    """A large matrix in one byte a value, with a step size for each row."""
    steps = np.abs(matrix).max(axis=1, keepdims=True, initial=1e-30) / 127
    return {name: (matrix / steps).round().astype(np.int8), f"{name}_steps": steps}


def widened(arrays: Mapping[str, Array], name: str) -> Array:
    return np.asarray(arrays[name] * arrays[f"{name}_steps"], np.float32)


def plain_name(reference: str) -> str:
    """Without its version."""
    return unicodedata.normalize("NFC", reference).partition("@")[0]


def digests(files: Mapping[str, bytes]) -> dict[str, str]:
    return {file: hashlib.sha256(content).hexdigest() for file, content in files.items()}


def save(
    name: str, manifest: Manifest, files: Mapping[str, bytes], version: int | None = None
) -> Model:
    """Add the next version of a model. Earlier versions stay as they are, whatever fails."""
    text = Manifest(**{**dict(manifest), "files": digests(files)}).model_dump_json(indent=1) + "\n"
    try:
        with tempfile.TemporaryDirectory(dir=home.folder("tmp")) as scratch:
            draft = Path(scratch, "draft")
            draft.mkdir()
            for file, content in {**files, "manifest.json": text.encode()}.items():
                (draft / file).write_bytes(content)
                home.flush(draft / file)
            home.flush(draft)
            version = _publish(draft, home.folder("models", manifest.pipeline, name), version)
    except OSError as error:
        raise StorageFailed(f"The model {name} could not be saved: {error.strerror}.") from error
    return find(manifest.pipeline, f"{name}@{version}")


def find(pipeline: str, reference: str) -> Model:
    """The newest version of `name`, or the one that `name@3` asks for."""
    folder, name, version = _locate(pipeline, reference)
    try:
        manifest = json.loads((folder / "manifest.json").read_bytes())
        if manifest["format"] > FORMAT:
            raise DamagedModel(
                f"The model {reference} was saved by a newer fourlens. Upgrade to use it.", "model"
            )
        return Model(folder, Saved(**manifest, name=name, version=version))
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise _damaged(reference, "its manifest.json cannot be read") from error


def revision(pipeline: str, reference: str) -> str:
    """Changes whenever the model's answers may: a gallery's people change without a new version."""
    saved = find(pipeline, reference).report
    with transaction() as db:
        return (
            f"{saved.created} {pipeline == galleries.PIPELINE and galleries.state(db, saved.name)}"
        )


def load(pipeline: str, reference: str, build: Callable[[Model], T]) -> T:
    """What `build` makes of a model, kept for later calls until a newer version appears."""
    folder, name, version = _locate(pipeline, reference)
    exact = name if name == STARTER else f"{name}@{version}"
    return cast(
        T, _built(pipeline, exact, build, folder, (folder.stat().st_ino, folder.stat().st_mtime_ns))
    )


def names(pipeline: str) -> list[str]:
    """The pipeline's models, starting with its starter if it has one."""
    folders = (home.root() / "models" / pipeline).glob("*")
    own = sorted(folder.name for folder in folders if versions(pipeline, folder.name))
    return [STARTER, *own] if (resources.STARTERS / pipeline).is_dir() else own


def versions(pipeline: str, name: str) -> list[int]:
    if not re.fullmatch(MODEL_NAME, name):
        return []
    entries = (home.root() / "models" / pipeline / name).glob("*")
    return sorted(int(entry.name) for entry in entries if entry.name.isdecimal())


def delete(pipeline: str, reference: str) -> None:
    """Delete one version, given `name@3`, or else all of them."""
    folder, name, _ = _locate(pipeline, reference)
    if name == STARTER:
        raise NotFound("The starter is built in and cannot be deleted.", "model")
    with transaction(write=True) as db:
        if "@" in reference and len(versions(pipeline, name)) > 1:
            discard(folder)
            return
        examples.forget(db, pipeline, name, added_too=True)
        galleries.forget(db, pipeline, name)
    discard(folder.parent)


def discard(folder: Path) -> None:
    if (folder / "manifest.json").exists():
        folder.with_suffix(".deleted").touch()  # so that the version's number is not used again
    with tempfile.TemporaryDirectory(dir=home.folder("tmp")) as scratch:
        shutil.move(folder, scratch)
        home.flush(folder.parent)
    _built.cache_clear()


def _locate(pipeline: str, reference: str) -> tuple[Path, str, int]:
    if reference == STARTER and (resources.STARTERS / pipeline).is_dir():
        return resources.STARTERS / pipeline, STARTER, 1
    name, _, wanted = unicodedata.normalize("NFC", reference).partition("@")
    numbers = [number for number in versions(pipeline, name) if wanted in ("", str(number))]
    if not numbers:
        known = ", ".join(names(pipeline))
        raise NotFound(
            f"There is no {pipeline} model {reference!r}. "
            + (f"Set `model` to one of: {known}. " if known else "")
            + f"To make one, run `fourlens {pipeline} train`.",
            "model",
        )
    return home.root() / "models" / pipeline / name / str(numbers[-1]), name, numbers[-1]


def _publish(draft: Path, folder: Path, wanted: int | None) -> int:
    while True:
        taken = [int(entry.stem) for entry in folder.iterdir() if entry.stem.isdecimal()]
        version = max(max(taken, default=0) + 1, wanted or 0)
        try:
            draft.rename(folder / str(version))
        except OSError:
            if not (folder / str(version)).exists():  # else another process took the number
                raise
        else:
            for changed in (folder, *folder.parents[:3]):
                home.flush(changed)
            return version


@lru_cache(maxsize=8)
def _built(pipeline: str, reference: str, build: Callable[[Model], object], *_: object) -> object:
    try:
        return build(find(pipeline, reference))
    except (ValueError, LookupError, TypeError) as error:
        raise _damaged(reference, "its files do not fit together") from error


def _damaged(reference: str, cause: str) -> DamagedModel:
    return DamagedModel(
        f"The model {reference} is damaged: {cause}. Train it again, or use an earlier version.",
        "model",
    )
