"""A finished album as it stands now: what its job found, a person's edits, and today's names."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Self

from fourlens.core.scores import Candidate
from fourlens.errors import NotFound
from fourlens.faces.albums import edits, sidecars
from fourlens.faces.albums.edits import Edits
from fourlens.faces.reports import NO_MATCH, AlbumFace, AlbumPerson, AlbumReport
from fourlens.io.folders import gather
from fourlens.io.pictures import read_picture
from fourlens.io.sources import Source
from fourlens.numeric.arrays import Pixels
from fourlens.store import galleries, jobs
from fourlens.store.database import transaction
from fourlens.store.examples import Example
from fourlens.store.jobs import Job

OPERATION = "faces/album"
_ALBUMS_IN_MEMORY = 2


@dataclass(frozen=True)
class FinishedAlbum:
    job: Job
    found: AlbumReport
    """As the job left it. Requests share it, so it is never changed."""
    edits: Edits

    @classmethod
    def of(cls, job: Job) -> Self:
        found = read_found(job)
        return cls(job, found, edits.read(job, found))

    @property
    def photos(self) -> Sequence[Source]:
        return read_photos(self.job)

    @cached_property
    def enrolled(self) -> Mapping[str, Example]:
        """Its gallery's photos, by their digests."""
        with transaction() as db:
            return galleries.by_digest(db, self.edits.gallery) if self.edits.gallery else {}

    @cached_property
    def people(self) -> list[AlbumPerson]:
        """Largest first. Groups that have one name are one person."""
        people: dict[str | int, AlbumPerson] = {}
        for face, group in enumerate(self.edits.groups):
            if group is not None:
                name = self._names.get(group)
                if (key := name or group) not in people:
                    people[key] = AlbumPerson(group=group, name=name, faces=[])
                people[key].faces.append(face)
        return sorted(people.values(), key=lambda person: (-len(person.faces), person.faces[0]))

    @property
    def ungrouped(self) -> list[int]:
        return [face for face, group in enumerate(self.edits.groups) if group is None]

    def person(self, group: int) -> AlbumPerson:
        name = self._names.get(group)
        for person in self.people:
            if person.group == group or (name and person.name == name):
                return person
        raise NotFound(f"The album has no group {group}. It may have been merged since.")

    def face(self, number: int) -> AlbumFace:
        """With its name and group of today."""
        face, group = face_of(self.found, number), self.edits.groups[number]
        name = self._names.get(group) if group else None
        now = {
            "label": name,
            "reason": None if name else face.reason or NO_MATCH,
            "group": None if name else group,
            "candidates": [self._renamed(candidate) for candidate in face.candidates],
        }
        return face.model_copy(update=now)

    def cover(self, person: AlbumPerson) -> int:
        """Their largest face, unless it is a doubtful one."""
        return max(person.faces, key=lambda number: _presence(self.found.faces[number]))

    def count_photos(self, person: AlbumPerson) -> int:
        return len({self.found.faces[number].number for number in person.faces})

    @cached_property
    def report(self) -> AlbumReport:
        faces = [self.face(number) for number in range(len(self.found.faces))]
        groups = sum(person.name is None for person in self.people)
        return self.found.model_copy(update={"faces": faces, "groups": groups})

    def write_sidecar_zip(self, path: Path) -> None:
        sidecars.write_zip(self.report, self.photos, path)

    def groups(self) -> Pixels:
        """As the job drew them: a new picture would take hundreds of photos to decode."""
        return read_picture(Source.of(self.job.result("groups", ".jpg"))).pixels

    @cached_property
    def _names(self) -> dict[int, str]:
        """A group is called what the gallery calls the photos that it was enrolled as, or else matched."""
        labels = {
            group: [self.enrolled[digest].label for digest in digests if digest in self.enrolled]
            for group, digests in self.edits.enrolled.items()
        }
        matched: dict[int, list[str]] = {}
        for group, label in self._matches():
            matched.setdefault(group, []).append(label)
        labels = matched | {group: own for group, own in labels.items() if own}
        return {group: Counter(own).most_common(1)[0][0] for group, own in labels.items()}

    def _matches(self) -> Iterable[tuple[int, str]]:
        """For each face that the job named: its group, and what that person is called today."""
        owners = {photo.id: photo.label for photo in self.enrolled.values()}
        for number, face in enumerate(self.found.faces):
            group = self.edits.groups[number]
            if face.label and group is not None and number not in self.edits.taken_out:
                owner = owners.get(face.best_photo.id) if face.best_photo else None
                yield group, owner or self._new_names.get(face.label, face.label)

    @cached_property
    def _new_names(self) -> dict[str, str]:
        """For the names that nobody has any more."""
        photos = self.enrolled.values()
        in_use = {photo.label for photo in photos}
        return {old: p.label for p in photos for old in p.former_labels if old not in in_use}

    def _renamed(self, candidate: Candidate) -> Candidate:
        name = self._new_names.get(candidate.label)
        return candidate.model_copy(update={"label": name}) if name else candidate


def find(job_id: str) -> Job:
    return jobs.find(job_id, OPERATION)


def load(job_id: str) -> FinishedAlbum:
    return FinishedAlbum.of(find(job_id))


def face_of(report: AlbumReport, number: int) -> AlbumFace:
    if not 0 <= number < len(report.faces):
        raise NotFound(f"The album has no face {number}.")
    return report.faces[number]


def read_found(job: Job) -> AlbumReport:
    """Parsed once for all the pictures of a page, and again when erasing has rewritten it."""
    path = job.result()
    return _parsed(path, path.stat().st_mtime_ns, path.stat().st_size)


def read_photos(job: Job) -> Sequence[Source]:
    return _gathered(job.folder)


def _presence(face: AlbumFace) -> float:
    return min(face.box[2:]) * face.face_confidence


@lru_cache(maxsize=_ALBUMS_IN_MEMORY)
def _parsed(path: Path, *_version: int) -> AlbumReport:
    return AlbumReport.model_validate_json(path.read_bytes())


@lru_cache(maxsize=_ALBUMS_IN_MEMORY)
def _gathered(folder: Path) -> Sequence[Source]:
    return list(gather(find(folder.name).files()["file"]))
