"""Answers about faces."""

from typing import Any

from fourlens.core.reports import Report
from fourlens.core.scores import Candidate

NO_MATCH = "no match"


class Face(Report):
    box: tuple[int, int, int, int]
    """x, y, width and height."""
    tilt: float
    """Degrees clockwise."""
    face_confidence: float


class EnrolledPhoto(Report):
    id: int
    file: str


class NamedFace(Face):
    label: str | None = None
    """Null for unknown."""
    reason: str | None = None
    """Why there is no name: `no match`, `too small`, `too blurred`, `turned too far` or `named elsewhere
    in the photo`."""
    candidates: list[Candidate] = []
    best_photo: EnrolledPhoto | None = None
    """The first candidate's photo that matched best."""

    def row(self) -> dict[str, Any]:
        place = dict(zip(("x", "y", "width", "height"), self.box, strict=True))
        return {
            "label": self.label,
            "reason": self.reason,
            **Candidate.columns(self.candidates),
            **place,
        }


class FacesReport(Report):
    width: int
    height: int
    faces: list[Face]

    def rows(self) -> list[dict[str, Any]]:
        return [
            dict(zip(("x", "y", "width", "height"), face.box, strict=True)) for face in self.faces
        ]


class NamesReport(Report):
    width: int
    height: int
    faces: list[NamedFace]

    def rows(self) -> list[dict[str, Any]]:
        return [face.row() for face in self.faces]


class Verification(Report):
    same_person: bool
    score: float
    threshold: float
    faces: list[Face]
    """The two that were compared."""
    seen: list[list[Face]] = []
    """All the faces of each photo, from the left."""


class Enrolment(Report):
    gallery: str
    enrolled: int
    people: int
    photos: int
    changes: list[str] = []
    """How many photos were added, moved and erased, for each person."""
    skipped: list[str]
    warnings: list[str]


class Enrolled(Report):
    name: str
    photos: list[EnrolledPhoto]


class Galleries(Report):
    galleries: list[str]


class People(Report):
    gallery: str
    people: list[Enrolled]


class AlbumFace(NamedFace):
    file: str
    number: int
    """The file's place in the album, from 0."""
    group: int | None = None
    """Unknown faces that seem to be one person share a number, from 1 for the largest group."""


class Unread(Report):
    file: str
    error: str


class AlbumReport(Report):
    photos: int
    groups: int
    faces: list[AlbumFace]
    without_faces: list[str]
    unread: list[Unread]

    def rows(self) -> list[dict[str, Any]]:
        rows = [{"file": face.file, "group": face.group, **face.row()} for face in self.faces]
        rows += [{"file": file, "reason": "no face"} for file in self.without_faces]
        return rows + [dict(unread) for unread in self.unread]


class AlbumPerson(Report):
    group: int
    name: str | None
    faces: list[int]
    """Their places in the album's `faces`, from 0."""


class AlbumPeople(Report):
    gallery: str | None
    people: list[AlbumPerson]
    """Largest first."""
    ungrouped: list[int]
    """The faces that are nobody's, such as those too small to judge."""


class Verdict(Report):
    file: str
    person: str
    taken_for: str
    correct: bool


class Operating(Report):
    stranger_rate: float
    named: float
    """Of enrolled people's test photos, those given the right name."""
    strangers_accepted: float


class Judgement(Report):
    accuracy: float
    train_shape: tuple[int, int]
    """Photos and dimensions, once projected."""
    test_shape: tuple[int, int]
    rank_accuracy: list[float]
    """How often the right person is among the first 1, 2, 3 and so on."""
    by_eigenvectors: dict[int, dict[int, float]]
    """For textbook: the accuracy for each image size, and each number of eigenvectors."""
    open_set: list[Operating]
    """With half of the people enrolled, and the rest as strangers."""
    verdicts: list[Verdict]
    skipped: list[str]
