"""Answers about faces."""

from typing import Any

from fourlens.options import Report
from fourlens.scores import Candidate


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
    """Why there is no name: `no match`, `too small`, `too blurred` or `named elsewhere in the photo`."""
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


class Enrolment(Report):
    gallery: str
    enrolled: int
    people: int
    photos: int
    skipped: list[str]
    warnings: list[str]


class Enrolled(Report):
    name: str
    photos: list[EnrolledPhoto]


class People(Report):
    gallery: str
    people: list[Enrolled]
