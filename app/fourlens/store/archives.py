"""A model as one zip file, with its versions and the examples or photos that belong to them.

The newest version lies at the top, as `manifest.json`, `model/` and `records.json`, and each other
one under `earlier/NUMBER/`. All share `pictures/` and `shared/`.
"""

import io
import json
import re
import tempfile
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path
from typing import IO, Any

import numpy as np
from pydantic import TypeAdapter

from fourlens.errors import (
    Conflict,
    DamagedModel,
    FourlensError,
    StorageFailed,
    TooLarge,
    TooLong,
    UnreadableFile,
)
from fourlens.io.folders import check_archive
from fourlens.io.sources import Source
from fourlens.store import home, models, shared_files
from fourlens.store.examples import Example
from fourlens.store.records import Kept, Records

NOTICE = (
    "This file holds personal data: people's names, photos of their faces, and "
    "vectors that recognise them."
)
_NUMBERING = "numbering.json"
_CHANGED = "Its files were changed after it was exported."
_PLAIN_FILE = re.compile(r"(?!manifest)[a-z]+\.(npz|onnx|json)")
_MALFORMED = (*models.MISFITS, EOFError, RuntimeError, zlib.error, zipfile.BadZipFile)


class Exported(models.Manifest):
    """In the store, a version's folders give its name and number."""

    name: str
    version: int


def export(
    records: Records, reference: str, file: Path | IO[bytes], for_answers_only: bool = False
) -> None:
    """Every version of `name`, or the one that `name@3` asks for.

    `for_answers_only` leaves out the pictures, which only further teaching needs.
    """
    pictures: dict[str, str] = {}
    with models.locked(), zipfile.ZipFile(file, "w") as archive:
        *earlier, newest = _wanted(records, reference)
        name = newest.name
        for model in (newest, *earlier):
            folder = "" if model is newest else f"earlier/{model.version}/"
            kept = records.read(name, model.version)
            _write_version(
                archive,
                folder,
                model,
                _without_pictures(kept) if for_answers_only else kept,
                pictures,
            )
        for digest in {d for model in (newest, *earlier) for d in model.manifest.shared.values()}:
            archive.writestr(f"{shared_files.FOLDER}/{digest}", shared_files.read(digest))
        last = models.next_version(records.pipeline, name) - 1
        archive.writestr(_NUMBERING, json.dumps({"last_version": last}))
        if records.is_personal(name):
            archive.writestr("PERSONAL-DATA.txt", NOTICE)


def imported(
    source: Source,
    name: str | None,
    records_of: Callable[[str], Records],
    try_out: Callable[[models.Model], None],
) -> models.Model:
    """Add the model under a name that is free. It is first unpacked elsewhere, and tried there."""
    try:
        with source.open() as stream, zipfile.ZipFile(stream) as archive:
            members = archive.infolist()
            check_archive(source.name, len(members), sum(one.file_size for one in members))
            newest = read_manifest(archive)
            records = records_of(newest.pipeline)
            with tempfile.TemporaryDirectory(dir=home.folder("tmp")) as trial, home.at(Path(trial)):
                unpack(records, archive, "trial")
                for version in models.versions(records.pipeline, "trial"):
                    try_out(models.find(records.pipeline, f"trial@{version}"))
            return unpack(records, archive, name or newest.name)
    except (Conflict, TooLarge, TooLong, StorageFailed):
        raise
    except (FourlensError, *_MALFORMED) as error:
        cause = error if isinstance(error, FourlensError) else "Export it again."
        raise UnreadableFile(
            f"{source.name} is not a usable fourlens model. {cause}", "file"
        ) from error


def unpack(
    records: Records, archive: zipfile.ZipFile, name: str, same_ids: bool = False
) -> models.Model:
    """Only numbers, text and pictures are taken from the archive, and no name in it becomes a path.

    Versions keep their numbers, so that `name@3` means the same wherever the model is.
    """
    if not models.is_name(name):
        raise ValueError("the name is not plain")
    earlier = {match[0] for n in archive.namelist() if (match := re.match(r"earlier/\d+/", n))}
    kept, shared = {}, set()
    with models.drafting(name) as draft:
        for folder in ("", *earlier):
            manifest = read_manifest(archive, folder)
            if manifest.pipeline != records.pipeline or manifest.version in kept:
                raise ValueError("the versions are not of one model")
            models.write_version(
                draft / str(manifest.version), manifest, _files(archive, folder, manifest)
            )
            kept[manifest.version] = _kept(archive, folder, same_ids)
            shared |= set(manifest.shared.values())
        for digest in shared:
            if shared_files.put(archive.read(f"{shared_files.FOLDER}/{digest}")) != digest:
                raise UnreadableFile(_CHANGED)
        if _NUMBERING in archive.NameToInfo:
            last = int(json.loads(archive.read(_NUMBERING))["last_version"])
            if last > max(kept):
                models.retire_number(draft / str(last))
        with models.locked():
            if models.versions(records.pipeline, name) or name.casefold() == models.STARTER:
                raise Conflict(
                    f"There is a {records.pipeline} model {name} already. Give another `name`.",
                    "name",
                )
            records.write(name, kept)
            models.publish(draft, records.pipeline, name)
            return models.find(records.pipeline, name)


def _wanted(records: Records, reference: str) -> list[models.Model]:
    """Oldest first."""
    name = models.plain_name(reference)
    if "@" in reference or not (numbers := records.versions(name)):
        return [models.find(records.pipeline, reference)]
    found = []
    for number in numbers:
        try:
            found.append(models.find(records.pipeline, f"{name}@{number}"))
            found[-1].files()
        except DamagedModel as error:
            raise DamagedModel(
                f"Version {number} of {name} is damaged. Delete {name}@{number}, or export one "
                "other version.",
                "model",
            ) from error
    return found


def _without_pictures(kept: Kept) -> Kept:
    """A gallery's photos must stay distinct, so each is replaced by its digest."""
    if kept.vectors is None:
        return Kept()
    return Kept([replace(e, picture=e.digest.encode()) for e in kept.examples], kept.vectors)


def _write_version(
    archive: zipfile.ZipFile, folder: str, model: models.Model, kept: Kept, pictures: dict[str, str]
) -> None:
    """`pictures` has the place of each picture that is in the archive already, by its digest."""
    manifest = Exported(
        **dict(model.manifest) | {"format": models.FORMAT}, name=model.name, version=model.version
    )
    archive.writestr(f"{folder}manifest.json", manifest.model_dump_json(indent=1))
    for part, content in model.files().items():
        archive.writestr(f"{folder}model/{part}", content)
    for example in kept.examples:
        if example.digest not in pictures:
            pictures[example.digest] = f"pictures/{len(pictures)}"
            archive.writestr(pictures[example.digest], example.picture)
    listed = [asdict(example) | {"picture": pictures[example.digest]} for example in kept.examples]
    archive.writestr(f"{folder}records.json", json.dumps(listed))
    if kept.vectors is not None:
        archive.writestr(f"{folder}vectors.npz", models.npz(vectors=kept.vectors))


def read_manifest(archive: zipfile.ZipFile, folder: str = "") -> Exported:
    manifest = Exported.model_validate_json(archive.read(f"{folder}manifest.json"))
    if manifest.format > models.FORMAT:
        raise UnreadableFile("It was saved by a newer fourlens. Upgrade to use it.")
    if not 0 < manifest.version < 2**31:
        raise ValueError("the version is out of range")
    return manifest


def _files(archive: zipfile.ZipFile, folder: str, manifest: Exported) -> dict[str, bytes]:
    if not all(map(_PLAIN_FILE.fullmatch, manifest.files)):
        raise ValueError("a file's name is not plain")
    files = {part: archive.read(f"{folder}model/{part}") for part in manifest.files}
    if models.digests(files) != manifest.files:
        raise UnreadableFile(_CHANGED)
    return files


def _kept(archive: zipfile.ZipFile, folder: str, same_ids: bool) -> Kept:
    listed: list[dict[str, Any]] = json.loads(archive.read(f"{folder}records.json"))
    if read_manifest(archive, folder).format == 1:
        listed = [
            {"label": record.get("person"), **record, "picture": f"pictures/{position}"}
            for position, record in enumerate(
                TypeAdapter(list[dict[str, Any]]).validate_python(listed)
            )
        ]
    examples = TypeAdapter(list[Example]).validate_python(
        [{**record, "picture": archive.read(record["picture"])} for record in listed]
    )
    if not same_ids:
        examples = [replace(example, id=None) for example in examples]
    if f"{folder}vectors.npz" not in archive.NameToInfo:
        return Kept(examples)
    with np.load(io.BytesIO(archive.read(f"{folder}vectors.npz")), allow_pickle=False) as arrays:
        return Kept(examples, arrays["vectors"])
