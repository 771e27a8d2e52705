"""Everyday photos in which every face is marked, which teach detection and who is not who."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from fourlens.errors import UnusableExamples
from fourlens.io.sources import Source
from fourlens.numeric.arrays import Complexes, Floats, Mask

_HELD_BACK_ONE_IN = 7
_LEAST_IOU = 0.3  # lenient, since people draw the boxes of faces differently


class _Mark(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    box: tuple[float, float, float, float]
    landmarks: Annotated[list[tuple[float, float]], Field(min_length=5, max_length=5)] | None = None
    doubtful: bool = False


@dataclass(frozen=True)
class Scene:
    source: Source
    centres: Complexes
    sides: Complexes
    """The width and height of each face's box."""
    landmarks: Complexes
    """`(faces, 5)`; NaN where they are not marked."""
    doubtful: Mask
    """Such a face counts neither way."""

    @property
    def sizes(self) -> Floats:
        return np.sqrt(self.sides.real * self.sides.imag)

    def clear_faces(self, smallest: float) -> Mask:
        """Whether each face is beyond doubt, and has at least this size."""
        return ~self.doubtful & (self.sizes >= smallest)

    def meets(self, centres: Sequence[complex], sides: Sequence[complex]) -> Mask:
        """`(boxes, faces)`: whether each of some boxes is of each face."""
        ours, theirs = (
            np.array([np.array(c, complex) - np.array(s, complex) / 2, np.add(c, np.divide(s, 2))])
            for c, s in ((centres, sides), (self.centres, self.sides))
        )
        both = np.ones((len(centres), len(self.centres)))
        for axis in (np.real, np.imag):
            ends = np.minimum.outer(axis(ours[1]), axis(theirs[1]))
            starts = np.maximum.outer(axis(ours[0]), axis(theirs[0]))
            both *= (ends - starts).clip(0)
        either = np.add.outer(np.real(sides) * np.imag(sides), self.sizes**2) - both
        return np.asarray(both >= _LEAST_IOU * either)

    @property
    def held_back(self) -> bool:
        """By its name, so that every network and the calibration hold back the same photos."""
        return zlib.crc32(self.source.path.name.encode()) % _HELD_BACK_ONE_IN == 0


def read_scenes(
    photos: Sequence[Source], marks: Source | None, backgrounds: Sequence[Source]
) -> list[Scene]:
    """The `photos` that the JSON file `marks` names, and the `backgrounds`, which show nobody."""
    listed = _read_marks(marks) if marks else {}
    # A name may leave out the folders that wrap it, as in a zip.
    by_name = {
        "/".join(photo.path.parts[start:]): photo
        for photo in photos
        for start in reversed(range(len(photo.path.parts)))
    }
    if marks and (missing := sorted(listed.keys() - by_name.keys())):
        raise UnusableExamples(
            f"{marks.name} names {missing[0]}, which is not among the `scenes`.", "boxes"
        )
    marked = [_scene(by_name[name], faces) for name, faces in listed.items()]
    return marked + [_scene(photo, []) for photo in backgrounds]


def _read_marks(file: Source) -> dict[str, list[_Mark]]:
    try:
        return TypeAdapter(dict[str, list[_Mark]]).validate_json(file.read())
    except ValidationError as error:
        problem = error.errors()[0]
        where = ".".join(map(str, problem["loc"])) or "its start"
        raise UnusableExamples(
            f"{file.name} is not usable at {where}: {problem['msg']}. Write it as "
            '{"a.jpg": [{"box": [x, y, width, height]}]}.',
            "boxes",
        ) from None


def _scene(source: Source, faces: Sequence[_Mark]) -> Scene:
    corners, sides = (np.reshape([face.box for face in faces], (-1, 2, 2)) @ (1, 1j)).T
    unmarked = [(np.nan, np.nan)] * 5
    landmarks = np.reshape([face.landmarks or unmarked for face in faces], (-1, 5, 2)) @ (1, 1j)
    empty = (sides.real < 1) | (sides.imag < 1)
    doubtful = np.array([face.doubtful for face in faces], bool) | empty
    return Scene(source, corners + sides / 2, np.where(empty, 1 + 1j, sides), landmarks, doubtful)
