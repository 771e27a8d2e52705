"""Beards, from a look of their own at each face."""

import cv2
import numpy as np

from fourlens.faces.algorithms.alignment import Pose, crop
from fourlens.faces.algorithms.detection import Detection
from fourlens.faces.options import USUAL_CONFIDENCE, USUAL_MIN_FACE
from fourlens.hair.algorithms.logits import CERTAIN
from fourlens.hair.face_regions import LOWER_FACE, WHOLE_MOUTH, find_faces
from fourlens.hair.model import HairNetwork
from fourlens.numeric.arrays import Floats, Pixels

_SMALLEST_FACE_SHARE = 1 / 16  # of the photo's side; the beard of a smaller face is not seen
_MOST_FACES = 12  # bounds the time that a crowd takes
# The masks that show beards are of small, soft news photos. In a sharp close-up the network finds
# none, so each face is shown at their size and softness, and its doubt is given the benefit.
_SIDE, _FACE_SIZE, _SOFTNESS, _BENEFIT = 256, 125, 1.0, 1.5
_LEAST_GAP = 1  # between the two outputs' logits: with less, it is hair or nothing


def add_beards(logits: Floats, photo: Pixels, network: HairNetwork) -> None:
    """A network can close a full beard over the lips, so they are cut out again."""
    if not network.tells_beards:
        return
    min_face = max(USUAL_MIN_FACE, _SMALLEST_FACE_SHARE * max(photo.shape[:2]))
    for face in find_faces(photo, USUAL_CONFIDENCE, min_face)[:_MOST_FACES]:
        if face.size > _FACE_SIZE:
            near = LOWER_FACE.on(face, logits.shape)
            np.maximum(logits, _look_closely(photo, face, network), out=logits, where=near)
        logits[WHOLE_MOUTH.on(face, logits.shape)] = -CERTAIN


def _look_closely(photo: Pixels, face: Detection, network: HairNetwork) -> Floats:
    view = crop(photo, Pose(face.centre, face.size), _SIDE, _FACE_SIZE)
    view = np.asarray(cv2.GaussianBlur(view, (0, 0), _SOFTNESS), np.uint8)
    outputs = (network.look(view, _SIDE) + np.fliplr(network.look(np.fliplr(view), _SIDE))) / 2
    without, with_beards = outputs[..., 0], outputs[..., -1]
    beard = np.minimum(with_beards + _BENEFIT, with_beards - without - _LEAST_GAP)
    step = face.size / _FACE_SIZE * _SIDE / len(beard)
    corner = face.centre - step * (len(beard) - 1) * (0.5 + 0.5j) - (0.5 + 0.5j)
    placing = np.array([[step, 0, corner.real], [0, step, corner.imag]])
    placed = cv2.warpAffine(beard, placing, photo.shape[1::-1], borderValue=(-float(CERTAIN),))
    return np.asarray(placed, np.float32)
