"""Parts of a face as ellipses about its mouth, placed by the face detector's landmarks."""

from typing import NamedTuple

import cv2
import numpy as np

from fourlens.faces.algorithms.detection import Detection
from fourlens.faces.model import Base
from fourlens.numeric.arrays import Mask, Pixels
from fourlens.store import models


class Ellipse(NamedTuple):
    """In distances from the eyes to the mouth."""

    drop: float
    """How far below the mouth its centre is."""
    half_width: float
    half_height: float

    def on(self, face: Detection, shape: tuple[int, ...]) -> Mask:
        eyes, mouth = face.landmarks[:2].mean(), face.landmarks[3:].mean()
        down = mouth - eyes
        centre = mouth + self.drop * down
        axes = 2 * self.half_height * abs(down), 2 * self.half_width * abs(down)
        drawn = np.zeros(shape, np.uint8)
        cv2.ellipse(drawn, ((centre.real, centre.imag), axes, np.angle(down, deg=True)), (1,), -1)
        return drawn.view(bool)


LOWER_FACE = Ellipse(0.3, 1.15, 1.15)  # as far as a beard may reach
MOUTH_AND_CHIN = Ellipse(0.15, 0.42, 0.55)  # where hair can hardly be anything else
LIPS = Ellipse(0.03, 0.36, 0.13)
WHOLE_MOUTH = Ellipse(0.05, 0.42, 0.19)  # also when it is open, or the landmarks are a little off


def find_faces(photo: Pixels, confidence: float, min_face: float) -> list[Detection]:
    return Base.named(models.STARTER).detector.search(photo, confidence, min_face)
