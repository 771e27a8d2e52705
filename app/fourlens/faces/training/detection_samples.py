"""Crops of marked scenes, with what the proposer and the verifier should say of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from fourlens.faces.algorithms import detection
from fourlens.faces.algorithms.alignment import MIRRORED, TEMPLATE, Pose, crop
from fourlens.faces.algorithms.detection import CLOSE_SIDE, CLOSE_SIZE, STRIDE, USUAL_SIZE
from fourlens.faces.training.augmentation import degrade, jitter, light_unevenly, occlude
from fourlens.faces.training.scenes import Scene
from fourlens.io.pictures import read_picture
from fourlens.numeric.arrays import Floats, Mask, Pixels
from fourlens.numeric.inference import Network
from fourlens.training.augmentation import jitter_colours

SIDE = 96
"""Of the proposer's samples."""
_KEPT_SIDE = 1024
_SMALLEST_TAUGHT = 14  # pixels in the photo; a smaller face is a smudge
# A face among n is drawn with this power of n, so that crowds do not dominate.
_CROWD_DISCOUNT = -0.5
# The proposer learns a little beyond the sizes of one level, so that no face falls between two.
_PROPOSED_SIZES = (0.85 * detection.SMALLEST, 1.2 * detection.SMALLEST * detection.PYRAMID_STEP)
_ON_FACE, _NEAR_FACE = 0.25, 0.6  # in sizes from its centre; cells in between count neither way
_UNRECOGNISABLE_SIZE = 2.5 * _PROPOSED_SIZES[1]  # a part of so large a face is no face

_AROUND_A_FACE = 0.7  # of the proposer's samples
_TIGHTLY_CROPPED = 0.12
_TIGHT_REACHES = (0.42, 0.85)  # in sizes, from the centre to each side of such a crop
_OCCLUDED, _DEGRADED = 0.15, 0.15
_KINDS = {"face": 0.5, "mistake": 0.42, "turned": 0.05, "misplaced": 0.03}  # the verifier's samples
# Each search for mistakes: the smallest face, and quarter turns.
_MINING_SEARCHES = ((24, 0), (40, 1))
_MINING_LOGIT, _MOST_MINED = -2.6, 30


@dataclass(frozen=True)
class Shot:
    """A scene in memory."""

    scene: Scene
    pyramid: list[Pixels]
    """At half the size each time."""
    scale: float
    """From the scene's coordinates to those of the first level."""

    @classmethod
    def read(cls, scene: Scene) -> Self:
        picture = read_picture(scene.source, enough=_KEPT_SIDE)
        pyramid = [picture.pixels]
        while min(pyramid[-1].shape[:2]) > SIDE:
            pyramid.append(
                np.asarray(cv2.resize(pyramid[-1], None, None, 0.5, 0.5, cv2.INTER_AREA), np.uint8)
            )
        return cls(scene, pyramid, 1 / picture.scale[0])

    def crop(self, pose: Pose, side: int, face_size: float) -> Pixels:
        octaves = np.log2(pose.size * self.scale / face_size)
        level = int(np.clip(octaves + 0.3, 0, len(self.pyramid) - 1))
        pose = pose.scaled(self.scale / 2**level)
        return crop(self.pyramid[level], pose, side, face_size, cv2.BORDER_CONSTANT)


class Sampler:
    def __init__(self, shots: Sequence[Shot]) -> None:
        self.shots = shots
        self.faces: list[tuple[Shot, int]] = []
        weights: list[float] = []
        for shot in shots:
            taught = np.flatnonzero(shot.scene.clear_faces(_SMALLEST_TAUGHT))
            self.faces += [(shot, int(face)) for face in taught]
            weights += [len(taught) ** _CROWD_DISCOUNT for _ in taught]
        self._face_shares = np.cumsum(weights) / sum(weights)
        self._mistakes: list[tuple[Shot, Pose]] = []
        self._mistake_shares = np.empty(0)

    def mine(self, proposer: Network, shot: Shot) -> list[tuple[Pose, float]]:
        """The proposals that are no face, with their logits: hard negatives for the verifier."""
        scene, found = shot.scene, []
        for min_face, turns in _MINING_SEARCHES:
            proposals = detection.propose(proposer, shot.pyramid[0], min_face, turns, _MINING_LOGIT)
            for pose, logit in proposals[:_MOST_MINED]:
                pose = pose.scaled(1 / shot.scale)
                near = np.abs(scene.centres - pose.centre) < _NEAR_FACE * np.maximum(
                    scene.sizes, pose.size
                )
                alike = np.abs(np.log2(scene.sizes / pose.size)) < 1.3
                if not (near & alike).any():
                    found.append((pose, logit))
        return found

    def add_mistakes(self, mined: Sequence[list[tuple[Pose, float]]]) -> None:
        """The surer the proposer was of a mistake, the more often it is drawn."""
        pairs = [(shot, one) for shot, some in zip(self.shots, mined, strict=True) for one in some]
        self._mistakes = [(shot, pose) for shot, (pose, _) in pairs]
        weights = np.array([1 / (1 + np.exp(-logit)) for _, (_, logit) in pairs])
        self._mistake_shares = np.cumsum(weights) / weights.sum()

    def for_proposer(self, rng: np.random.Generator) -> tuple[Pixels, Floats]:
        """A picture and, for each cell: whether it is on a face, whether that is known, the offset
        to the face's centre, and the log of its size."""
        if rng.random() < _AROUND_A_FACE:
            shot, face = self._draw_face(rng)
            size = np.exp(rng.uniform(*np.log(_PROPOSED_SIZES)))
            along = (
                shot.scene.sizes[face]
                / min(size, 1.5 * shot.scene.sizes[face])
                * np.exp(1j * rng.normal(0, 0.2))
            )
            spot = complex(*rng.uniform(-0.42, 0.42, 2)) * SIDE
            view = Pose(shot.scene.centres[face] - along * spot, along)
        else:
            (shot, view), size = self._draw_anywhere(rng), None
        pixels, cells = shot.crop(view, SIDE, 1), _cell_targets(shot.scene, view)
        if size and rng.random() < _TIGHTLY_CROPPED:
            shown = _keep_only_around(pixels, spot, size, rng)
            cells[~shown[STRIDE // 2 :: STRIDE, STRIDE // 2 :: STRIDE], :2] = 0
        if rng.random() < 0.5:
            pixels, cells = pixels[:, ::-1], cells[:, ::-1] * np.array([1, 1, -1, 1, 1], np.float32)
        return jitter_colours(np.ascontiguousarray(pixels), rng), cells

    def for_verifier(self, rng: np.random.Generator) -> tuple[Pixels, Floats]:
        """A picture, and what `detection.verify` decodes, with 1 or 0 for the logit. NaN is unknown."""
        kind = rng.choice(list(_KINDS), p=list(_KINDS.values()))
        target, mirrored = np.full(15, np.nan, np.float32), rng.random() < 0.5
        target[0] = 0
        if kind == "mistake":
            shot, view = self._draw_mistake(rng)
            view = view.then(jitter(rng, shift=0.08, scale=0.15, tilt=0.2))
        else:
            shot, face = self._draw_face(rng)
            scene = shot.scene
            view = Pose(scene.centres[face], scene.sizes[face]).then(
                jitter(rng, shift=0.08, scale=0.14, tilt=0.22)
            )
            if kind == "turned":
                view = view.then(Pose(0, 1j ** rng.integers(1, 4)))
            elif kind == "misplaced":  # an ear, an eye or a chin, seen too close
                view = view.then(
                    Pose(0.4 * np.exp(2j * np.pi * rng.random()), rng.uniform(0.25, 0.45))
                )
            else:
                target = _face_target(scene, face, view, mirrored)
        pixels = shot.crop(view, CLOSE_SIDE, CLOSE_SIZE)
        if rng.random() < _TIGHTLY_CROPPED:
            _keep_only_around(pixels, 0, CLOSE_SIZE, rng)
        pixels = jitter_colours(
            light_unevenly(np.ascontiguousarray(pixels[:, ::-1] if mirrored else pixels), rng), rng
        )
        if rng.random() < _DEGRADED:
            pixels = degrade(pixels, rng, (0.6, 0.9))
        if rng.random() < _OCCLUDED:
            occlude(pixels, rng, (0.1, 0.35))
        return pixels, target

    def _draw_face(self, rng: np.random.Generator) -> tuple[Shot, int]:
        return self.faces[int(np.searchsorted(self._face_shares[:-1], rng.random()))]

    def _draw_mistake(self, rng: np.random.Generator) -> tuple[Shot, Pose]:
        if not self._mistakes:
            shot, view = self._draw_anywhere(rng)
            return shot, Pose(view.centre, view.along * USUAL_SIZE)
        return self._mistakes[int(np.searchsorted(self._mistake_shares[:-1], rng.random()))]

    def _draw_anywhere(self, rng: np.random.Generator) -> tuple[Shot, Pose]:
        """At the scales that a search sees, mostly the finer ones, which have the most cells."""
        shot = self.shots[int(rng.integers(len(self.shots)))]
        spot = complex(*rng.random(2) * shot.pyramid[0].shape[1::-1])
        along = 1.3 * np.exp(complex(rng.exponential(0.7) % 2.8, rng.normal(0, 0.2)))
        return shot, Pose(spot, along).scaled(1 / shot.scale)


def _cell_targets(scene: Scene, view: Pose) -> Floats:
    count = SIDE // STRIDE
    cells = detection.cell_centres(count, count) - SIDE * (0.5 + 0.5j)
    targets = np.zeros((count, count, 5), np.float32)
    targets[..., 1] = 1
    centres, sizes = view.measure(scene.centres), scene.sizes / view.size
    shown = np.flatnonzero((np.abs(centres) < SIDE + sizes) & (sizes < _UNRECOGNISABLE_SIZE))
    if not len(shown):
        return targets
    offsets = (centres[shown] - cells[..., None]) / sizes[shown]
    gaps = np.abs(offsets)
    # A small face has one cell at least.
    nearest = np.abs(centres[shown] - cells[..., None]) < STRIDE * 0.71
    taught = (
        ~scene.doubtful[shown]
        & (sizes[shown] >= _PROPOSED_SIZES[0])
        & (sizes[shown] <= _PROPOSED_SIZES[1])
    )
    on = ((gaps < _ON_FACE) | (nearest & (gaps == gaps.min(axis=(0, 1))))) & taught
    targets[((gaps < _NEAR_FACE) | nearest).any(axis=2), 1] = 0
    rows, columns, faces = np.nonzero(on)
    own = offsets[rows, columns, faces]
    targets[rows, columns, :2] = 1
    targets[rows, columns, 2:] = np.column_stack(
        [own.real, own.imag, np.log(sizes[shown][faces] / USUAL_SIZE)]
    )
    return targets


def _face_target(scene: Scene, face: int, view: Pose, mirrored: bool) -> Floats:
    centre = view.measure(scene.centres[face : face + 1])
    landmarks = view.measure(scene.landmarks[face])
    if mirrored:
        centre, landmarks = -centre.conj(), -landmarks[MIRRORED].conj()
    sides = scene.sides[face] / view.size
    offsets = np.concatenate([centre, landmarks - TEMPLATE]).view(np.float64)
    return np.array([1, np.log(sides.real), np.log(sides.imag), *offsets], np.float32)


def _keep_only_around(pixels: Pixels, spot: complex, size: float, rng: np.random.Generator) -> Mask:
    """Blacken all but a tight frame, as a search sees a photo that is all face. Returns what is left."""
    reaches = rng.uniform(*_TIGHT_REACHES, 4) * size
    left, top = spot.real - reaches[0], spot.imag - reaches[1]
    right, bottom = spot.real + reaches[2], spot.imag + reaches[3]
    places = np.arange(len(pixels)) - len(pixels) / 2
    shown = np.outer((places > top) & (places < bottom), (places > left) & (places < right))
    pixels[~shown] = 0
    return shown
