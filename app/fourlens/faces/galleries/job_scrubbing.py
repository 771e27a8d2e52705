"""What jobs hold of an erased person or photo is taken out. The rest of their results stays."""

import re
import shutil
import sqlite3
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

from pydantic import ValidationError

from fourlens.core.reports import Report
from fourlens.errors import Conflict, FourlensError
from fourlens.faces.albums import sidecars
from fourlens.faces.drawing import annotate
from fourlens.faces.reports import (
    NO_MATCH,
    AlbumReport,
    Enrolment,
    Judgement,
    NamedFace,
    NamesReport,
)
from fourlens.io.encoding import encode_jpeg
from fourlens.io.folders import gather
from fourlens.io.labels import group_by_label
from fourlens.io.pictures import read_picture
from fourlens.io.sources import Source
from fourlens.io.spreadsheets import csv_bytes
from fourlens.runtime.scratch import atomic_write
from fourlens.store import jobs
from fourlens.store.examples import Example
from fourlens.store.jobs import Job

_NAMING = ("faces/identify", "faces/album")
_ENROLLING = ("faces/train", "faces/enrol")
_EVALUATING = "faces/evaluate"
_PICTURES_OF_PEOPLE = ("confusions", "fisherfaces")


@dataclass(frozen=True)
class _Erased:
    photos: Sequence[Example]
    remaining: Sequence[Example]

    @cached_property
    def in_use(self) -> set[str]:
        return {photo.label for photo in self.remaining}

    @cached_property
    def names(self) -> set[str]:
        """Present and former, of the people who have no photo left."""
        return _names(p for p in self.photos if p.label not in self.in_use) - self.in_use

    @cached_property
    def words(self) -> set[str]:
        """How reports refer to what was erased."""
        files = {f"{name}/{photo.name}" for photo in self.photos for name in _names([photo])}
        return self.names | files

    @cached_property
    def _any_word(self) -> re.Pattern[str]:
        """Longest first, so that Ann is not found in Ann Lee."""
        words = sorted(self.words | self.in_use, key=len, reverse=True)
        return re.compile(rf"(?<!\w)({'|'.join(map(re.escape, words))})(?!\w)")

    def is_mentioned(self, text: str) -> bool:
        return not self.words.isdisjoint(self._any_word.findall(text))

    def unmentioned(self, lines: Iterable[str]) -> list[str]:
        return [line for line in lines if not self.is_mentioned(line)]


def check_no_job_holds(gallery: str, photos: Sequence[Example]) -> None:
    """A job that has yet to read a person's photos would bring them back."""
    for job in _jobs_of(gallery):
        if job.state in jobs.UNFINISHED and job.operation not in _NAMING:
            labels = {job.options.get("person")}
            with suppress(FourlensError):  # the job itself will say what is wrong with its files
                labels |= group_by_label(job.files()["file"]).keys()
            if labels & _names(photos):
                raise Conflict(
                    f"The job {job.id} holds photos of that person, and has not finished. "
                    "Cancel it or wait for it, then erase them."
                )


def scrub_jobs(
    db: sqlite3.Connection, gallery: str, photos: Sequence[Example], remaining: Sequence[Example]
) -> None:
    """Call it first in the transaction that erases `photos`: no job can finish in between."""
    erased = _Erased(photos, remaining)
    # Other connections cannot read once this one has written much.
    for job, uploads in [(job, job.files()["file"]) for job in _jobs_of(gallery)]:
        if job.state != "done" and (job.operation in _NAMING or job.state in jobs.FINISHED):
            jobs.requeue(db, job.id)  # a running one has the gallery as it was
            shutil.rmtree(job.results, ignore_errors=True)
        if job.state in jobs.UNFINISHED:
            continue
        if job.operation not in _NAMING:
            jobs.drop_uploads(db, job)  # labelled photos, which nothing reads again
        if job.state == "done":
            try:
                job = _scrub_results(job, uploads, erased)
            except (FileNotFoundError, ValidationError):  # nobody can tell whom it names
                jobs.drop_damaged_results(db, job)
                continue
        jobs.amend(db, _scrub_record(job, erased))


def _jobs_of(gallery: str) -> list[Job]:
    """An evaluation belongs to no gallery, and may hold anybody."""
    return [
        job
        for job in jobs.every()
        if job.operation == _EVALUATING
        or (job.model == gallery and job.operation in (*_NAMING, *_ENROLLING))
    ]


def _names(photos: Iterable[Example]) -> set[str]:
    return {name for photo in photos for name in (photo.label, *photo.former_labels)}


def _scrub_record(job: Job, erased: _Erased) -> Job:
    if job.options.get("person") in erased.names:
        job = replace(job, options={k: v for k, v in job.options.items() if k != "person"})
    if job.error and erased.is_mentioned(job.error["detail"]):
        job = replace(
            job, error=job.error | {"detail": "It failed on a photo that was erased since."}
        )
    return job


def _scrub_results(job: Job, uploads: Sequence[Source], erased: _Erased) -> Job:
    stored = (job.results / "json.json").read_bytes()
    report: Report
    if job.operation in _ENROLLING:
        report = Enrolment.model_validate_json(stored)
        for lines in (report.changes, report.skipped, report.warnings):
            lines[:] = erased.unmentioned(lines)
    elif job.operation == _EVALUATING:
        report = Judgement.model_validate_json(stored)
        verdicts = [
            verdict
            for verdict in report.verdicts
            if erased.words.isdisjoint(
                (verdict.person, verdict.taken_for, f"{verdict.person}/{verdict.file}")
            )
        ]
        if len(verdicts) < len(report.verdicts):
            job = replace(job, outputs=[o for o in job.outputs if o not in _PICTURES_OF_PEOPLE])
            for output in _PICTURES_OF_PEOPLE:
                (job.results / f"{output}.png").unlink(missing_ok=True)
        report.verdicts, report.skipped = verdicts, erased.unmentioned(report.skipped)
    else:
        kind = AlbumReport if job.operation == "faces/album" else NamesReport
        report = kind.model_validate_json(stored)
        _unname(report.faces, erased)
        if "csv" in job.outputs:
            _rewrite(job, "csv.csv", csv_bytes(report.rows()))
        if isinstance(report, AlbumReport) and "xmp" in job.outputs:
            with atomic_write(job.results / "xmp.zip") as draft:
                sidecars.write_zip(report, list(gather(uploads)), draft)
        if "annotated" in job.outputs:
            _rewrite(
                job, "annotated.jpg", encode_jpeg(annotate(read_picture(uploads[0]), report.faces))
            )
    _rewrite(job, "json.json", report.model_dump_json().encode())
    return job


def _unname(faces: Sequence[NamedFace], erased: _Erased) -> None:
    """A face's best photo tells whom its first candidate means, whatever they were called then."""
    owners = {photo.id: photo.label for photo in erased.photos}
    kept = {photo.id for photo in erased.remaining if photo.id is not None}
    matches = [(face, face.best_photo.id if face.best_photo else None) for face in faces]
    of_erased_person = {id_ for id_, owner in owners.items() if owner not in erased.in_use}
    matched_names = {face.candidates[0].label for face, id_ in matches if id_ in of_erased_person}
    names = erased.names | (matched_names - erased.in_use)
    for face, id_ in matches:
        if not face.candidates:
            continue
        best, *others = face.candidates
        is_erased = id_ in of_erased_person or (best.label in names and id_ not in kept)
        others = [candidate for candidate in others if candidate.label not in names]
        face.candidates = others if is_erased else [best, *others]
        if is_erased and face.label:
            face.label, face.reason = None, NO_MATCH
        if is_erased or id_ in owners:
            face.best_photo = None


def _rewrite(job: Job, name: str, content: bytes) -> None:
    with atomic_write(job.results / name) as draft:
        draft.write_bytes(content)
