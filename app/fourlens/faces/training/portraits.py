"""Aligned faces of known people, and of people who were photographed together."""

import zlib
from collections.abc import Sequence, Sized
from dataclasses import dataclass

from fourlens.errors import TooLarge, UnreadableFile, UnusableExamples
from fourlens.faces.algorithms.alignment import Pose
from fourlens.faces.detector import Detector, Sighting
from fourlens.faces.training.scenes import Scene
from fourlens.io.folders import gather
from fourlens.io.labels import group_by_label
from fourlens.io.pictures import read_picture
from fourlens.io.sources import Source

_HELD_BACK_ONE_IN = 10
_KEPT_SIDE = 256
_SMALLEST_FACE_SHARE = 0.3  # of a portrait's shorter side
_LEAST_CONFIDENCE = 0.1  # a portrait is known to show a face
_SURE_LOGIT = 2
_SMALLEST_IN_A_SCENE = 30


@dataclass(frozen=True)
class Person:
    name: str
    photos: Sequence[Source]
    collection: int
    """Which folder they came from. Its people share a kind of photo, and so look more alike."""
    family: str | None = None

    @property
    def held_back(self) -> bool:
        """By name, so that training and calibration agree. A family is held back whole."""
        return zlib.crc32((self.family or self.name).encode()) % _HELD_BACK_ONE_IN == 0


def read_people(collections: Sequence[Source], families: Sequence[Source]) -> list[Person]:
    """From folders or zips of people's folders, and of families' folders that hold those."""
    archives = [[one] for one in collections if one.is_folder or one.path.suffix.lower() == ".zip"]
    people = [
        Person(name, photos, number)
        for number, files in enumerate(archives or [collections])
        for name, photos in group_by_label(files).items()
    ]
    members: dict[tuple[str, str], list[Source]] = {}
    for photo in gather(families):
        if len(photo.path.parts) < 3:
            raise UnusableExamples(f"{photo.name} must be in FAMILY/PERSON/.", "families")
        members.setdefault((photo.path.parts[-3], photo.path.parts[-2]), []).append(photo)
    return people + [
        Person(name, photos, len(archives) + 1, family)
        for (family, name), photos in members.items()
    ]


def sight_portraits(detector: Detector, person: Person) -> list[Sighting]:
    """The face nearest the middle of each photo that shows one."""
    found = []
    for photo in person.photos:
        try:
            picture = read_picture(photo, enough=_KEPT_SIDE)
        except (UnreadableFile, TooLarge):
            continue
        height, width = picture.pixels.shape[:2]
        faces = detector.search(
            picture.pixels, _LEAST_CONFIDENCE, _SMALLEST_FACE_SHARE * min(height, width)
        )
        if faces:
            sure = [face for face in faces if face.logit > _SURE_LOGIT] or faces
            middle = min(sure, key=lambda face: abs(face.centre - complex(width, height) / 2))
            found.append(detector.sight(picture, middle))
    return found


def sight_companions(detector: Detector, scene: Scene) -> list[Sighting]:
    """The clear faces of a scene. No two are of one person."""
    clear = scene.clear_faces(_SMALLEST_IN_A_SCENE)
    if not clear.any():
        return []
    picture = read_picture(scene.source)
    poses = [
        Pose(centre, size)
        for centre, size in zip(scene.centres[clear], scene.sizes[clear], strict=True)
    ]
    return [
        detector.sight(picture, face)
        for face in detector.look(picture.pixels, poses)
        if face.logit > 0
    ]


def check_enough(learning: Sized, held_back: Sized) -> None:
    if min(len(learning), len(held_back)) < 2:
        raise UnusableExamples(
            "This needs some forty people with two clear photos each, and does well from thousands.",
            "file",
        )
