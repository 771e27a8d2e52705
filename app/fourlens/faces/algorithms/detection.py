"""Face detection in two stages: a small network proposes over an image pyramid, and a larger one
verifies each proposal and gives its box and five landmarks.

Zhang et al., "Joint face detection and alignment using multi-task cascaded convolutional networks"
(MTCNN), 2016. A face's size is the geometric mean of its box's sides.
"""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from fourlens.faces.algorithms.alignment import MIRRORED, TEMPLATE, Pose, crop
from fourlens.faces.algorithms.non_maximum_suppression import suppress
from fourlens.numeric.arrays import Complexes, Floats, Pixels
from fourlens.numeric.inference import Network

STRIDE = 8
"""Of the proposer's cells. Its input's sides are multiples of twice this."""
SMALLEST, PYRAMID_STEP = 12, 3
"""The proposer finds faces from `SMALLEST` pixels to `PYRAMID_STEP` times that."""
USUAL_SIZE = SMALLEST * PYRAMID_STEP**0.5
PRIOR_LOGIT = -4.0
"""Added to the proposer's output, so that an untrained one says what is nearly always true: no face."""
CLOSE_SIDE, CLOSE_SIZE = 64, 34
"""The verifier's square, and a face's size in it: the rest is the head and shoulders."""

_TILE, _OVERLAP = 768, 96  # tiles bound the memory; each face lies whole in one
_LEAST_PROPOSAL_LOGIT = -0.7  # weaker proposals hardly ever pass, and there are many
# Of its logit in the verdict: it sees more of the surroundings, and errs elsewhere.
_PROPOSER_WEIGHT = 2.0
_SECOND_LOOK_MARGIN = 1.5  # how far under the bar a first look may be and still get a second
_SAME_FACE = 0.45  # centres that are closer than this many sizes are of one face
_MOST_PROPOSALS = 3000
_BATCH = 16


@dataclass(frozen=True)
class Detection:
    centre: complex
    sides: complex
    """The width and height of its box."""
    landmarks: Complexes
    evidence: float
    """The verifier's logit."""
    prior: float = 0
    """What else speaks for or against it."""

    @property
    def logit(self) -> float:
        return self.prior + self.evidence

    @property
    def size(self) -> float:
        return float(np.sqrt(self.sides.real * self.sides.imag))

    @property
    def pose(self) -> Pose:
        return Pose.of(self.landmarks)

    @property
    def yaw(self) -> float:
        """From 0, facing the camera, to about 1 in full profile, where the eyes fall together."""
        left_eye, right_eye, _, *mouth = self.landmarks
        across, down = right_eye - left_eye, np.mean(mouth) - (left_eye + right_eye) / 2
        frontal = abs(TEMPLATE[1] - TEMPLATE[0]) / (TEMPLATE[3] - TEMPLATE[0]).imag
        return float(max(1 - abs(across) / (abs(down) * frontal + 1e-9), 0))

    def scaled(self, factor: float) -> "Detection":
        centre = self.centre * factor
        sides = self.sides * factor
        landmarks = self.landmarks * factor
        return replace(self, centre=centre, sides=sides, landmarks=landmarks)


def detect(
    proposer: Network,
    verifier: Network,
    photo: Pixels,
    min_face: float,
    least_logit: float,
    turns: int = 0,
) -> list[Detection]:
    """The faces of about `min_face` pixels and more, that are upright after `turns` quarter turns
    anticlockwise. Lowering `least_logit` finds more faces, and more that are none."""
    proposals = propose(proposer, photo, min_face, turns)
    looks = verify(verifier, photo, [pose for pose, _ in proposals])
    priors = [_PROPOSER_WEIGHT * logit for _, logit in proposals]
    first = [replace(face, prior=prior) for face, prior in zip(looks, priors, strict=True)]
    hopeful = _best_of_each(
        [face for face in first if face.logit > least_logit - _SECOND_LOOK_MARGIN]
    )
    faces = _look_again(verifier, photo, hopeful)
    return _best_of_each([face for face in faces if face.logit >= least_logit])


def look_twice(verifier: Network, photo: Pixels, poses: Sequence[Pose]) -> list[Detection]:
    return _look_again(verifier, photo, verify(verifier, photo, poses))


def propose(
    proposer: Network,
    photo: Pixels,
    min_face: float,
    turns: int = 0,
    least_logit: float = _LEAST_PROPOSAL_LOGIT,
) -> list[tuple[Pose, float]]:
    """Where there may be a face, with its logit, the likeliest first."""
    height, width = photo.shape[:2]
    upright = 1j**turns
    found = []
    for level in _pyramid(photo, min(SMALLEST / min_face, 1)):
        turned = np.rot90(level, turns)
        middle, scale = complex(*turned.shape[1::-1]) / 2, max(height, width) / max(level.shape[:2])
        for centres, sizes, logits in _scan(proposer, turned, least_logit):
            centres = (centres - middle) * upright * scale + complex(width, height) / 2
            found.append((centres, sizes * scale, logits))
    centres, sizes, logits = (np.concatenate(parts) for parts in zip(*found, strict=True))
    kept = suppress(centres, sizes, logits, _SAME_FACE)[:_MOST_PROPOSALS]
    return [(Pose(complex(centres[i]), sizes[i] * upright), float(logits[i])) for i in kept]


def verify(
    verifier: Network, photo: Pixels, poses: Sequence[Pose], mirrored: bool = False
) -> list[Detection]:
    """What a close look at each pose shows."""
    found = []
    for start in range(0, len(poses), _BATCH):
        some = poses[start : start + _BATCH]
        views = np.stack(
            [crop(photo, p, CLOSE_SIDE, CLOSE_SIZE, cv2.BORDER_CONSTANT) for p in some]
        )
        outputs = verifier(views[:, :, ::-1] if mirrored else views)["face"]
        found += [_decode(said, pose, mirrored) for said, pose in zip(outputs, some, strict=True)]
    return found


def cell_centres(rows: int, columns: int) -> Complexes:
    return np.asarray(STRIDE * (np.arange(columns) + 1j * np.arange(rows)[:, None] + 0.5 + 0.5j))


def _decode(said: Floats, pose: Pose, mirrored: bool) -> Detection:
    """The verifier gives a logit, the logs of the box's sides, and offsets of its centre and landmarks."""
    offsets = said[3::2] + 1j * said[4::2]
    centre, landmarks = offsets[0], TEMPLATE + offsets[1:]
    if mirrored:
        centre, landmarks = -centre.conj(), -landmarks[MIRRORED].conj()
    width, height = pose.size * np.exp(said[1:3].clip(-1, 1))
    if abs(pose.along.imag) > abs(pose.along.real):  # the face lies on its side
        width, height = height, width
    return Detection(
        complex(pose.place(centre)), complex(width, height), pose.place(landmarks), float(said[0])
    )


def _look_again(verifier: Network, photo: Pixels, first: Sequence[Detection]) -> list[Detection]:
    """Centred and level, which the landmarks gain from, and mirrored, to be independent."""
    levelled = [
        Pose(face.centre, face.size * np.exp(1j * np.angle(face.pose.along))) for face in first
    ]
    second = verify(verifier, photo, levelled, mirrored=True)
    return [
        replace(
            one,
            landmarks=(one.landmarks + 2 * other.landmarks) / 3,
            evidence=(one.evidence + other.evidence) / 2,
        )
        for one, other in zip(first, second, strict=True)
    ]


def _best_of_each(faces: list[Detection]) -> list[Detection]:
    centres = np.array([face.centre for face in faces], complex)
    sizes = np.array([face.size for face in faces])
    logits = np.array([face.logit for face in faces])
    return [faces[index] for index in suppress(centres, sizes, logits, _SAME_FACE)]


def _pyramid(photo: Pixels, scale: float) -> Iterator[Pixels]:
    """Down to a level on which even a face that fills the photo is small enough."""
    level = photo
    while True:
        size = [max(round(side * scale), 1) for side in photo.shape[1::-1]]
        level = np.asarray(cv2.resize(level, size, interpolation=cv2.INTER_AREA), np.uint8)
        yield level
        if min(size) <= SMALLEST * PYRAMID_STEP:
            return
        scale /= PYRAMID_STEP


def _scan(
    proposer: Network, level: Pixels, least_logit: float
) -> Iterator[tuple[Complexes, Floats, Floats]]:
    """For each tile, the centres, sizes and logits of the cells that may be on a face."""
    starts = (range(0, max(side - _OVERLAP, 1), _TILE) for side in level.shape[:2])
    for top, left in itertools.product(*starts):
        tile = level[top : top + _TILE + _OVERLAP, left : left + _TILE + _OVERLAP]
        below, beside = (-side % (2 * STRIDE) for side in tile.shape[:2])
        padded = cv2.copyMakeBorder(tile, 0, below, 0, beside, cv2.BORDER_CONSTANT)
        cells = proposer(np.asarray(padded, np.uint8)[None])["faces"][0]
        likely = cells[..., 0] + PRIOR_LOGIT > least_logit
        logits, across, down, log_sizes = cells[likely].T
        sizes = USUAL_SIZE * np.exp(log_sizes.clip(-1.5, 1.5))
        centres = cell_centres(*likely.shape)[likely] + (across + 1j * down) * sizes
        yield centres + complex(left, top), sizes, logits + PRIOR_LOGIT
