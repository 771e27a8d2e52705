"""What a person has changed in a finished album. It holds no name, so erasing has nothing to do here."""

from collections.abc import Iterator, Sequence, Set
from contextlib import contextmanager
from pathlib import Path

from pydantic import BaseModel

from fourlens.faces.reports import AlbumReport
from fourlens.store import home, jobs
from fourlens.store.jobs import Job


class Edits(BaseModel):
    gallery: str | None
    """Where its names come from. An album that was run without one gets it with its first name."""
    groups: list[int | None]
    """Of each face."""
    enrolled: dict[int, list[str]] = {}
    """For each group that was named, the digests of its faces in the gallery."""
    taken_out: set[int] = set()
    """The faces that are not whom the job took them for."""
    last_group: int
    """No number is used twice, so one that an old page still shows means nobody else."""

    def unite(self, faces: Sequence[int], group: int) -> None:
        """The groups of these faces, which are all of theirs, become part of `group`."""
        for face in faces:
            former, self.groups[face] = self.groups[face], group
            if former != group and former in self.enrolled:
                self.enrolled.setdefault(group, []).extend(self.enrolled.pop(former))

    def split_off(self, faces: Sequence[int], their_digests: Set[str]) -> int:
        """Make a new group of some faces, and give its number."""
        self.last_group += 1
        self.taken_out.update(faces)
        for face in faces:
            self.groups[face] = self.last_group
        for digests in self.enrolled.values():
            digests[:] = [digest for digest in digests if digest not in their_digests]
        return self.last_group


def read(job: Job, report: AlbumReport) -> Edits:
    if _path(job).exists():
        return Edits.model_validate_json(_path(job).read_bytes())
    # Known people are groups too. Each is numbered by their first face, which erasing others keeps.
    known: dict[str, int] = {}
    groups = [
        known.setdefault(face.label, number) if face.label else face.group
        for number, face in enumerate(report.faces, report.groups + 1)
    ]
    return Edits(gallery=job.model, groups=groups, last_group=report.groups + len(groups))


def write(job: Job, edits: Edits) -> None:
    home.write_text(_path(job), edits.model_dump_json())
    jobs.move(job.id, ["done"], "done")  # its time to expire starts again


@contextmanager
def locked(job: Job) -> Iterator[None]:
    """Hold it from reading to writing, and no other tab's change is lost."""
    job.result()  # refuses a job that is still running, which holds the same lock
    with home.locked("jobs", job.id):
        yield


def _path(job: Job) -> Path:
    return job.folder / "edits.json"
