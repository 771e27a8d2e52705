"""Alignment on five landmarks: the least-squares similarity transform, and the crop that it gives.

Umeyama, "Least-squares estimation of transformation parameters between two point patterns", PAMI
1991. In the plane that is one division of complex numbers, so points here are x + iy, measured from
the picture's top left corner.
"""

from typing import NamedTuple, Self

import cv2
import numpy as np

from fourlens.numeric.arrays import Complexes, Pixels

TEMPLATE: Complexes = np.array(
    [-0.2 - 0.118j, 0.2 - 0.118j, 0.11j, -0.166 + 0.344j, 0.166 + 0.344j]
)
"""Eyes, nose and mouth corners, left to right, of an upright face of size 1: ArcFace's, made symmetric."""
MIRRORED = [1, 0, 2, 4, 3]
"""The landmarks' order in a mirror image."""


class Pose(NamedTuple):
    centre: complex
    along: complex
    """From eye to eye: its length is the face's size, and its angle the tilt of the head."""

    @classmethod
    def of(cls, landmarks: Complexes, template: Complexes = TEMPLATE) -> Self:
        """The pose that brings the template closest to the landmarks."""
        centred = template - template.mean()
        along = complex(np.vdot(centred, landmarks) / np.vdot(centred, centred))
        return cls(complex(landmarks.mean() - along * template.mean()), along)

    @property
    def size(self) -> float:
        return abs(self.along)

    def place(self, points: Complexes) -> Complexes:
        """Points that are measured on the face, in the picture."""
        return np.asarray(self.centre + self.along * points)

    def measure(self, points: Complexes) -> Complexes:
        """Points in the picture, measured on the face."""
        return np.asarray((points - self.centre) / self.along)

    def then(self, inner: "Pose") -> "Pose":
        """A pose that is measured on this one, in the picture."""
        return Pose(self.centre + self.along * inner.centre, self.along * inner.along)

    def scaled(self, factor: float) -> "Pose":
        return Pose(self.centre * factor, self.along * factor)


def crop(
    photo: Pixels, pose: Pose, side: int, face_size: float, border: int = cv2.BORDER_REPLICATE
) -> Pixels:
    """An upright square of `side` pixels around the pose, in which the face has `face_size`."""
    centre, step = pose.centre, pose.along / face_size
    if (excess := int(abs(step))) > 1:  # sampling alone would alias
        reach = abs(step) * side / np.sqrt(2) + excess
        left, top = (max(int(middle - reach), 0) for middle in (centre.real, centre.imag))
        right, bottom = (max(int(middle + reach), 0) for middle in (centre.real, centre.imag))
        part = photo[top:bottom, left:right]
        rows, columns = part.shape[0] // excess, part.shape[1] // excess
        if min(rows, columns) >= 2:
            whole_cells = part[: rows * excess, : columns * excess]
            photo = np.asarray(
                cv2.resize(whole_cells, (columns, rows), interpolation=cv2.INTER_AREA), np.uint8
            )
            centre, step = (centre - complex(left, top)) / excess, step / excess
    # OpenCV counts pixels' middles.
    corner = centre - (0.5 + 0.5j) - step * (side - 1) * (0.5 + 0.5j)
    matrix = np.array([[step.real, -step.imag, corner.real], [step.imag, step.real, corner.imag]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return np.asarray(cv2.warpAffine(photo, matrix, (side, side), None, flags, border), np.uint8)
