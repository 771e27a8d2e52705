"""From a photo to its faces, each with its chip."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from fourlens.faces.algorithms import detection, sharpness
from fourlens.faces.algorithms.alignment import Pose
from fourlens.faces.algorithms.detection import Detection
from fourlens.faces.chips import FACE_SIZE, SIDE, Chip
from fourlens.faces.options import USUAL_CONFIDENCE, USUAL_MIN_FACE
from fourlens.faces.reports import Face
from fourlens.io import pictures
from fourlens.io.pictures import Picture
from fourlens.io.sources import Source
from fourlens.numeric.arrays import Pixels
from fourlens.numeric.inference import Network
from fourlens.numeric.resizing import downscale
from fourlens.runtime.admission import need_time

_SECONDS_A_MEGAPIXEL = 0.02  # at the usual `min_face`
# Prints that lie on their side are of people close by, so the other turns are searched coarsely.
_TURNED_MIN_FACE_SHARE = 1 / 25
_SURE_LOGIT_MARGIN = 2.0  # an upright find that is no surer than this may be a turned face
_SIZE_TOLERANCE = 0.8  # a face of `min_face` pixels may be measured this much smaller
# A photo with more room for faces of some size than this also has more chances to be mistaken.
_USUAL_PLACES = 2000

_SMALLEST_JUDGED = 28
_LEAST_SHARPNESS = 0.19  # at which a person, too, can only just tell who it is
_MOST_YAW = 0.6  # the landmarks of a real profile seldom give more
_OFF_CENTRE_SCALE = 0.28  # in diagonals; a face this far from the middle counts 1/e as much
_STANDS_OUT = 1.5


@dataclass(frozen=True)
class Sighting:
    box: tuple[int, int, int, int]
    tilt: float
    confidence: float
    chip: Chip
    yaw: float = 0
    """From 0, facing the camera, to about 1 in full profile."""

    @property
    def centre(self) -> complex:
        x, y, width, height = self.box
        return complex(x + width / 2, y + height / 2)

    @property
    def flaw(self) -> str | None:
        """Why the face cannot be judged: such faces all match one another."""
        if np.sqrt(self.box[2] * self.box[3]) < _SMALLEST_JUDGED:
            return "too small"
        if self.yaw > _MOST_YAW:
            return "turned too far"
        if sharpness.measure(self.chip.grey(sharpness.SIZE)) <= _LEAST_SHARPNESS:
            return "too blurred"
        return None

    def describe(self) -> Face:
        return Face(
            box=self.box, tilt=round(self.tilt, 1), face_confidence=round(self.confidence, 3)
        )


@dataclass(frozen=True)
class Detector:
    proposer: Network
    verifier: Network
    logit_shift: float
    """Added to a search's logits, so that a confidence means the same with any networks."""

    def find(
        self, source: Source, confidence: float = USUAL_CONFIDENCE, min_face: float = USUAL_MIN_FACE
    ) -> tuple[Picture, list[Sighting]]:
        """The photo, reduced if only large faces are wanted, and its faces from left to right."""
        width, height = pictures.read_size(source)
        need_time(
            width * height / 1e6 * _SECONDS_A_MEGAPIXEL * (USUAL_MIN_FACE / min_face) ** 2,
            source.name,
        )
        enough = int(max(width, height) * min(FACE_SIZE / min_face, 1))
        picture = pictures.read_picture(source, enough=max(enough, SIDE))
        faces = self.search(picture.pixels, confidence, min_face / picture.scale[0])
        return picture, [
            self.sight(picture, face) for face in sorted(faces, key=lambda f: f.centre.real)
        ]

    def search(self, photo: Pixels, confidence: float, min_face: float) -> list[Detection]:
        """Upright faces or, where none is sure, those of the turn that shows the surest."""
        least = float(np.log(confidence / max(1 - confidence, 1e-9)))
        best = self._search_turn(photo, least, min_face, 0)
        if _surest(best) < least + _SURE_LOGIT_MARGIN:
            coarse = max(min_face, _TURNED_MIN_FACE_SHARE * max(photo.shape[:2]))
            bar = max(least, _surest(best)) + _SURE_LOGIT_MARGIN / 2
            turned = max(
                (self._search_turn(photo, least, coarse, n) for n in (1, 3, 2)), key=_surest
            )
            if _surest(turned) > bar:
                return turned
        return best

    def look(self, photo: Pixels, poses: Sequence[Pose]) -> list[Detection]:
        """The faces that are known to be at about these poses."""
        return detection.look_twice(self.verifier, photo, poses)

    def align(self, chip: Chip) -> Chip:
        """The chip with its face's own pose. Where none is seen, as in the dark, it stays as it is."""
        if chip.aligned:
            return chip
        (face,) = self.look(chip.pixels, [chip.pose])
        return replace(chip, pose=face.pose, aligned=True) if face.logit > 0 else chip

    def sight(self, picture: Picture, face: Detection) -> Sighting:
        whole = face.scaled(picture.scale[0])
        corners = np.array([whole.centre - whole.sides / 2, whole.centre + whole.sides / 2])
        left, right = corners.real.clip(0, picture.size[0]).round().astype(int).tolist()
        top, bottom = corners.imag.clip(0, picture.size[1]).round().astype(int).tolist()
        return Sighting(
            box=(left, top, right - left, bottom - top),
            tilt=float(np.angle(face.pose.along, deg=True)),
            confidence=float(1 / (1 + np.exp(-face.logit))),
            chip=Chip.cut(picture.pixels, face.pose),
            yaw=face.yaw,
        )

    def _search_turn(
        self, photo: Pixels, least: float, min_face: float, turns: int
    ) -> list[Detection]:
        found = detection.detect(
            self.proposer, self.verifier, photo, min_face, least - self.logit_shift, turns
        )
        faces = []
        for face in found:
            places = photo.shape[0] * photo.shape[1] / face.size**2
            doubt = max(np.log(places / _USUAL_PLACES), 0)
            face = replace(face, prior=face.prior + self.logit_shift - doubt)
            if face.logit >= least and face.size >= _SIZE_TOLERANCE * min_face:
                faces.append(face)
        return faces


def take_whole(source: Source) -> tuple[Picture, list[Sighting]]:
    """A picture that is already a face."""
    picture = pictures.read_picture(source, enough=SIDE)
    chip = Chip.centred(downscale(picture.pixels, SIDE), cropped=True)
    return picture, [Sighting((0, 0, *picture.size), 0, 1, chip)]


def find_subject(faces: Sequence[Sighting], size: tuple[int, int]) -> Sighting | None:
    """The face that a photo is of: clearly the largest and nearest the middle."""

    def prominence(face: Sighting) -> float:
        off_centre = abs(face.centre - complex(*size) / 2) / abs(complex(*size))
        return float(face.box[2] * face.box[3] * np.exp(-((off_centre / _OFF_CENTRE_SCALE) ** 2)))

    best, *others = sorted(faces, key=prominence, reverse=True)
    return best if not others or prominence(best) > _STANDS_OUT * prominence(others[0]) else None


def _surest(faces: Sequence[Detection]) -> float:
    return max((face.logit for face in faces), default=-np.inf)
