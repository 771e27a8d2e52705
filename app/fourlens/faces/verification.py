"""Whether two photos show the same person."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

from fourlens.errors import InvalidOption, UnusableExamples
from fourlens.faces import methods
from fourlens.faces.detector import Sighting, find_subject
from fourlens.faces.galleries import intake
from fourlens.faces.methods import Embedding
from fourlens.faces.options import VerifyOptions
from fourlens.faces.reports import Face, Verification
from fourlens.io.pictures import Picture
from fourlens.io.sources import Source

FACE_OPTIONS = ("first_face", "second_face")


class Side(NamedTuple):
    """One of the two photos."""

    name: str
    picture: Picture
    seen: list[Sighting]
    option: str
    """The one that chooses its face."""
    chosen: Sighting | None
    """None if it has several faces, and none stands out."""

    def face(self) -> Sighting:
        if self.chosen is None:
            raise intake.ask_which(self.name, len(self.seen), self.option)
        return intake.judgeable(self.chosen, self.name)


@dataclass(frozen=True)
class Pair:
    sides: list[Side]
    method: Embedding
    stranger_rate: float

    @classmethod
    def look_at(cls, photos: Sequence[Source], options: VerifyOptions) -> Self:
        if len(photos) != len(FACE_OPTIONS):
            raise InvalidOption(f"`file` takes two photos, not {len(photos)}.", "file")
        method = methods.choose_embedding(options.method)
        sides = [_look(*side, method, options) for side in zip(photos, FACE_OPTIONS, strict=True)]
        return cls(sides, method, options.stranger_rate)

    @property
    def seen(self) -> list[list[Face]]:
        return [[face.describe() for face in side.seen] for side in self.sides]

    def compare(self) -> Verification:
        faces, calibration = [side.face() for side in self.sides], self.method.calibration
        score = round(calibration.pair_likeness(self.method.embed([f.chip for f in faces])), 4)
        threshold = round(calibration.pair_impostors.pair_threshold(self.stranger_rate), 4)
        return Verification(
            same_person=score >= threshold,
            score=score,
            threshold=threshold,
            faces=[face.describe() for face in faces],
            seen=self.seen,
        )


def _look(photo: Source, option: str, method: Embedding, options: VerifyOptions) -> Side:
    picture, seen = method.sight(photo, options)
    if not seen:
        raise intake.no_face(photo.name, options)
    number = getattr(options, option)
    if number and number > len(seen):
        raise UnusableExamples(f"{photo.name} has no face {number}, only {len(seen)}.", option)
    chosen = seen[number - 1] if number else find_subject(seen, picture.size)
    return Side(photo.name, picture, seen, option, chosen)
