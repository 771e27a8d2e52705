"""What a photo teaches each of the network's outputs: hair without beards, and hair with them.

A set with `parts/` calls a beard skin, and other sets call it hair. Each teaches the output of its
own convention wholly, and the other one wherever the two agree.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from fourlens.faces.algorithms.detection import Detection
from fourlens.hair import face_parts
from fourlens.hair.dataset import Pair, read_mask, read_parts
from fourlens.hair.face_regions import LIPS, LOWER_FACE, MOUTH_AND_CHIN, find_faces
from fourlens.io.pictures import read_picture
from fourlens.io.sources import Source
from fourlens.numeric.arrays import Mask, Pixels
from fourlens.numeric.resizing import downscale

_KEPT_SIDE = 512  # every photo stays in memory, at a little over the largest sample's size
_FACE_CONFIDENCE = 0.3  # lenient: a false face only hides some of a photo from the loss
_SMALLEST_FACE = 16
_SURE_LOGIT = 2.2  # 90%: for a face that overrules a mask, or that might be an animal's
# A head with its hair, from the centre of its face, in the face's sizes.
_HEAD_LEFT, _HEAD_RIGHT, _HEAD_TOP, _HEAD_BOTTOM = -0.9, 0.9, -1.1, 1.1
_MOST_YAW = 0.35  # on a face that is turned further, the chin's ellipse slips onto the hair behind
_HAT_SHARE, _BALD_SHARE = 0.02, 0.03  # of the photo


@dataclass(frozen=True)
class Portrait:
    pixels: Pixels
    truth: Pixels
    """Four channels from 0 to 255: hair without and with beards, then whether each is known."""
    skin: Pixels | None = None
    """From 0 to 255, where the set has parts."""
    is_rare: bool = False
    """It shows a hat, a beard or a bald head, which sets have few of."""


def read_portrait(pair: Pair) -> Portrait:
    picture = read_picture(pair.photo, enough=_KEPT_SIDE)
    pixels = downscale(picture.pixels, _KEPT_SIDE)
    size = pixels.shape[1::-1]
    levels = _to_levels(read_mask(pair, picture.size))
    hair = cv2.resize(levels, size, interpolation=cv2.INTER_AREA) > 127
    if pair.parts is None:
        return label_by_faces(pixels, hair, _find_faces(pixels))
    parts = read_parts(pair.parts, pair.photo, picture.size)
    parts = np.asarray(cv2.resize(parts, size, interpolation=cv2.INTER_NEAREST_EXACT), np.uint8)
    return label_by_parts(pixels, hair, parts)


def read_background(source: Source) -> Portrait:
    """A photo without hair, but for that of any people who happen to be in it."""
    pixels = downscale(read_picture(source, enough=_KEPT_SIDE).pixels, _KEPT_SIDE)
    people = [face for face in _find_faces(pixels) if face.logit > _SURE_LOGIT]
    known = ~_heads(people, pixels.shape[:2])
    hair = np.zeros_like(known)
    return Portrait(pixels, _to_levels(np.dstack([hair, hair, known, known])))


def label_by_parts(pixels: Pixels, hair: Mask, parts: Pixels) -> Portrait:
    """`hair` leaves beards out, so the skin from the middle of the nose down may hide one."""
    may_be_beard = np.isin(parts, (face_parts.SKIN, face_parts.NECK)) & ~hair
    nose_rows, _ = np.nonzero(parts == face_parts.NOSE)
    if len(nose_rows):
        may_be_beard[: int(nose_rows.mean())] = False
    truth = _to_levels(np.dstack([hair, hair, np.ones_like(hair), ~may_be_beard]))
    skin = _to_levels(np.isin(parts, face_parts.BARE) & ~hair)
    is_rare = np.mean(parts == face_parts.HAT) > _HAT_SHARE or hair.mean() < _BALD_SHARE
    return Portrait(pixels, truth, skin, bool(is_rare))


def label_by_faces(pixels: Pixels, hair: Mask, faces: Sequence[Detection]) -> Portrait:
    """`hair` takes beards in, and may skip bystanders: all of the `faces` but the first."""
    known = hair | ~_heads(faces[1:], hair.shape)
    may_be_beard, beard, lips = np.zeros((3, *hair.shape), bool)
    for face in faces:
        may_be_beard |= hair & LOWER_FACE.on(face, hair.shape)
        if face.logit > _SURE_LOGIT and face.yaw < _MOST_YAW:
            beard |= hair & MOUTH_AND_CHIN.on(face, hair.shape)
            lips |= LIPS.on(face, hair.shape)
    channels = hair & ~may_be_beard, hair & ~lips, (known & ~may_be_beard) | beard, known
    return Portrait(pixels, _to_levels(np.dstack(channels)), is_rare=bool(beard.any()))


def _find_faces(pixels: Pixels) -> list[Detection]:
    """The nearest to the photo's middle first."""
    faces = find_faces(pixels, _FACE_CONFIDENCE, _SMALLEST_FACE)
    middle = complex(*pixels.shape[1::-1]) / 2
    return sorted(faces, key=lambda face: abs(face.centre - middle))


def _heads(faces: Sequence[Detection], shape: tuple[int, ...]) -> Mask:
    heads = np.zeros(shape, bool)
    for face in faces:
        x, y, side = face.centre.real, face.centre.imag, face.size
        rows = slice(max(int(y + _HEAD_TOP * side), 0), int(y + _HEAD_BOTTOM * side))
        columns = slice(max(int(x + _HEAD_LEFT * side), 0), int(x + _HEAD_RIGHT * side))
        heads[rows, columns] = True
    return heads


def _to_levels(mask: Mask) -> Pixels:
    return np.where(mask, np.uint8(255), np.uint8(0))
