"""A model as one zip file, with the examples or photos that belong to it."""

import io
import json
import re
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import IO

import numpy as np
from pydantic import TypeAdapter

from fourlens.errors import Conflict, FourlensError, UnreadableFile
from fourlens.folders import check_archive
from fourlens.options import MODEL_NAME
from fourlens.sources import Source
from fourlens.store import examples, galleries, home, models
from fourlens.store.database import transaction
from fourlens.store.examples import Example
from fourlens.store.galleries import Photo

NOTICE = (
    "This file holds personal data: people's names, photos of their faces, and "
    "vectors that recognise them."
)


def export(model: models.Model, file: Path | IO[bytes], with_pictures: bool = True) -> None:
    pipeline, name = model.report.pipeline, model.report.name
    with zipfile.ZipFile(file, "w") as archive:
        records: Sequence[Example | Photo] = (
            examples.stored(pipeline, name) if with_pictures else []
        )
        with transaction() as db:
            if state := pipeline == galleries.PIPELINE and galleries.state(db, name):
                model, records = (
                    models.find(pipeline, f"{name}@{state[0]}"),
                    galleries.photos(db, name),
                )
                archive.writestr("vectors.npz", models.npz(vectors=galleries.index(db, name)[1]))
                archive.writestr("PERSONAL-DATA.txt", NOTICE)
            archive.writestr("manifest.json", model.report.model_dump_json(indent=1))
            for part in model.report.files:
                archive.writestr(f"model/{part}", model.read(part))
        archive.writestr(
            "records.json", json.dumps([asdict(record) | {"picture": ""} for record in records])
        )
        for number, record in enumerate(records):
            archive.writestr(
                f"pictures/{number}", record.picture if with_pictures else record.digest
            )


def is_personal(model: models.Model) -> bool:
    with transaction() as db:
        return model.report.pipeline == galleries.PIPELINE and bool(
            galleries.state(db, model.report.name)
        )


def imported(
    source: Source, name: str | None, try_out: Callable[[models.Model], None]
) -> models.Model:
    """Add the model under a name that is free. It is first unpacked elsewhere, and tried there."""
    try:
        with source.open() as stream, zipfile.ZipFile(stream) as archive:
            check_archive(source.name, [member.file_size for member in archive.infolist()])
            saved = models.Saved.model_validate_json(archive.read("manifest.json"))
            name = name or saved.name
            with tempfile.TemporaryDirectory(dir=home.folder("tmp")) as trial, home.at(Path(trial)):
                try_out(unpack(archive, "trial"))
            if models.versions(saved.pipeline, name) or name == models.STARTER:
                raise Conflict(
                    f"There is a {saved.pipeline} model {name} already. Give another `name`.",
                    "name",
                )
            return unpack(archive, name)
    except Conflict:
        raise
    except (
        FourlensError,
        ValueError,
        LookupError,
        TypeError,
        RuntimeError,
        zlib.error,
        zipfile.BadZipFile,
    ) as error:
        if isinstance(error, FourlensError) and error.status in (413, 507):
            raise
        cause = error if isinstance(error, FourlensError) else "Export it again."
        raise UnreadableFile(
            f"{source.name} is not a usable fourlens model. {cause}", "file"
        ) from error


def unpack(archive: zipfile.ZipFile, name: str, same_numbers: bool = False) -> models.Model:
    """Only numbers, text and pictures are taken from the archive, and no name in it becomes a path."""
    saved = models.Saved.model_validate_json(archive.read("manifest.json"))
    if saved.format > models.FORMAT:
        raise UnreadableFile("It was saved by a newer fourlens. Upgrade to use it.")
    parts = [f"{saved.pipeline}.npz", *saved.files]
    if not (
        re.fullmatch(MODEL_NAME, name)
        and all(re.fullmatch(r"(?!manifest)[a-z]+\.(npz|onnx|json)", p) for p in parts)
    ):
        raise ValueError("a name is not plain")
    files = {part: archive.read(f"model/{part}") for part in saved.files}
    if models.digests(files) != saved.files:
        raise UnreadableFile("Its files were changed after it was exported.")
    listed = enumerate(json.loads(archive.read("records.json")))
    records = [
        {
            **record,
            **({} if same_numbers else {"id": None}),
            "picture": archive.read(f"pictures/{number}"),
        }
        for number, record in listed
    ]
    with transaction(write=True) as db:
        model = models.save(name, saved, files, saved.version if same_numbers else None)
        if "vectors.npz" in archive.namelist():
            with np.load(io.BytesIO(archive.read("vectors.npz")), allow_pickle=False) as arrays:
                galleries.changed(db, name, model.report.version)
                galleries.put(
                    db, name, TypeAdapter(list[Photo]).validate_python(records), arrays["vectors"]
                )
        else:
            examples.put(
                db, saved.pipeline, name, TypeAdapter(list[Example]).validate_python(records)
            )
    return model
