"""The network that tells people apart: ResNet-18 under the CosFace loss.

Wang et al., "CosFace: large margin cosine loss for deep face recognition", CVPR 2018. Portraits
alone let it lean on light and camera, so each batch also holds people from one photo, who share
those, and members of one family, who share more. Both are pushed apart.
"""

from collections.abc import Sequence, Sized
from dataclasses import dataclass
from typing import Any, TypeVar

import keras
import numpy as np
from keras import layers, ops

from fourlens.faces.algorithms import embedding
from fourlens.faces.algorithms.alignment import Pose, crop
from fourlens.faces.detector import Detector, Sighting
from fourlens.faces.training import portraits
from fourlens.faces.training.augmentation import degrade, jitter, light_unevenly, occlude
from fourlens.faces.training.portraits import Person
from fourlens.faces.training.scenes import Scene
from fourlens.numeric.arrays import Floats, Pixels
from fourlens.numeric.inference import Network
from fourlens.numeric.vectors import normalise
from fourlens.runtime.progress import track
from fourlens.runtime.threads import parallel_map
from fourlens.training import resnet, runs, warm_start
from fourlens.training.augmentation import jitter_colours
from fourlens.training.backbone import Tensor, normalised
from fourlens.training.launcher import Schedule, Trained
from fourlens.training.loop import Task

T = TypeVar("T")

DIMENSIONS = 256
_BATCH_SIZE, _COMPANIONS, _RELATIVES = 128, 16, 24
_MOST_FROM_ONE_GROUP = 4
_PHOTOS_POWER = 0.6  # a person is drawn with this power of their number of photos
_GROUP_POWER = 0.5  # and a family or a scene with this power of its people
_NONE = -1  # for a face of nobody known, or of no group
_SCALE, _MARGIN = 32, 0.35
_MARGIN_RAMP = 0.25  # the share of the run over which the margin rises from 0
_COMPANION_COSINE, _COMPANION_WEIGHT = 0.1, 10.0
_LEARNING_RATE, _WEIGHT_DECAY, _DROPOUT = 2e-3, 0.15, 0.25
_KEPT_SIDE = embedding.SIDE + 16  # room to shift and turn
_DEGRADED, _OCCLUDED = 0.35, 0.25
_CENTRE_LENGTH = 0.25  # short centres turn quickly, and each is seldom in a batch
_VALIDATED_PHOTOS, _VALIDATED_STRANGER_RATE = 4, 0.001


def build() -> keras.Model:
    faces = keras.Input((embedding.SIDE, embedding.SIDE, 3), name="pixels")
    x = layers.Dropout(_DROPOUT)(normalised(resnet.stages(faces, blocks=(2, 2, 2)), None))
    x = layers.Dense(DIMENSIONS, use_bias=False)(layers.Flatten()(x))
    x = layers.BatchNormalization(momentum=0.97, center=False, scale=False, name="embedding")(x)
    return keras.Model(faces, {"embedding": x})


class _Cosines(layers.Layer):
    """Of each embedding to a learned centre for each person."""

    def __init__(self, people: int, **options: Any) -> None:
        super().__init__(**options)
        start = keras.initializers.RandomNormal(stddev=_CENTRE_LENGTH / DIMENSIONS**0.5)
        self.centres = self.add_weight((DIMENSIONS, people), start, name="centres")

    def call(self, embeddings: Tensor) -> Tensor:
        return ops.normalize(embeddings) @ ops.normalize(self.centres, axis=0)


def train(
    people: Sequence[Person],
    scenes: Sequence[Scene],
    detector: Detector,
    schedule: Schedule,
    base: bytes | None,
) -> Trained:
    def of_person(person: Person) -> list[Pixels]:
        return _keep(portraits.sight_portraits(detector, person))

    def of_scene(scene: Scene) -> list[Pixels]:
        return _keep(portraits.sight_companions(detector, scene))

    people = [person for person in people if len(person.photos) >= 2]
    scenes = [scene for scene in scenes if not scene.held_back and len(scene.centres) >= 2]
    faces = list(track(parallel_map(of_person, people), "Aligning people", len(people)))
    together = list(track(parallel_map(of_scene, scenes), "Aligning scenes", len(scenes)))
    seen = [(person, own) for person, own in zip(people, faces, strict=True) if len(own) >= 2]
    learning, held_back = ([own for p, own in seen if p.held_back == h] for h in (False, True))
    portraits.check_enough(learning, held_back)
    families: dict[str, list[int]] = {}
    for number, person in enumerate(person for person, _ in seen if not person.held_back):
        if person.family:
            families.setdefault(person.family, []).append(number)

    batches = _Batches(
        learning,
        [members for members in families.values() if len(members) >= 2],
        [group for group in together if len(group) >= 2],
        margin_ramp=0 if base else _MARGIN_RAMP,
    )
    task = _task(batches, held_back)
    if base:
        task = warm_start.go_on_from(base, task)
        task.model.get_layer("cosines").centres.assign(_place_centres(Network(base), learning))
    fingerprint = repr([len(own) for own in (*faces, *together)]).encode() + (base or b"")
    return runs.train(task, schedule, sum(map(len, learning)), b"embedder" + fingerprint)


def _place_centres(base: Network, people: Sequence[Sequence[Pixels]]) -> Floats:
    """An export has no centres, so each person's starts amid a few of their faces."""
    sums = [
        base(np.stack([_view(face, Pose(0, 1)) for face in own[:_VALIDATED_PHOTOS]]))[
            "embedding"
        ].sum(axis=0)
        for own in track(people, "Placing people")
    ]
    return _CENTRE_LENGTH * normalise(np.array(sums)).T


def _keep(faces: Sequence[Sighting]) -> list[Pixels]:
    return [face.chip.view(_KEPT_SIDE, embedding.FACE_SIZE) for face in faces]


@dataclass(frozen=True)
class _Batches:
    people: Sequence[Sequence[Pixels]]
    families: Sequence[Sequence[int]]
    """The numbers of their members among the `people`."""
    scenes: Sequence[Sequence[Pixels]]
    margin_ramp: float

    def __call__(self, rng: np.random.Generator, done: float) -> tuple[Floats, dict[str, Floats]]:
        # Each row is a face, its person and its group.
        rows = [(face, _NONE, scene) for face, scene in _draw_groups(self.scenes, _COMPANIONS, rng)]
        rows += [
            (self._draw_photo(person, rng), person, len(self.scenes) + family)
            for person, family in _draw_groups(self.families, _RELATIVES, rng)
        ]
        others = _draw_by_size(self.people, _PHOTOS_POWER, _BATCH_SIZE - len(rows), rng)
        rows += [(self._draw_photo(person, rng), person, _NONE) for person in others]
        faces, persons, groups = zip(*rows, strict=True)
        margin = _MARGIN * done / self.margin_ramp if done < self.margin_ramp else _MARGIN
        return np.array([_vary(face, rng) for face in faces], np.float32), {
            "cosines": np.array([(person, margin) for person in persons], np.float32),
            "embedding": np.array(groups, np.float32)[:, None],
        }

    def _draw_photo(self, person: int, rng: np.random.Generator) -> Pixels:
        return self.people[person][int(rng.integers(len(self.people[person])))]


def _draw_groups(
    groups: Sequence[Sequence[T]], count: int, rng: np.random.Generator
) -> list[tuple[T, int]]:
    """Up to `count` members, a few of each group, with their group's number."""
    drawn = [
        (groups[group][member], group)
        for group in dict.fromkeys(_draw_by_size(groups, _GROUP_POWER, count // 2, rng))
        for member in rng.permutation(len(groups[group]))[:_MOST_FROM_ONE_GROUP]
    ]
    return drawn[:count]


def _draw_by_size(
    groups: Sequence[Sized], power: float, count: int, rng: np.random.Generator
) -> list[int]:
    if not groups:
        return []
    chances = np.array([len(group) for group in groups]) ** power
    return [int(n) for n in rng.choice(len(groups), count, p=chances / chances.sum())]


def _task(batches: _Batches, held_back: Sequence[Sequence[Pixels]]) -> Task:
    served = build()
    embeddings = served.output["embedding"]
    cosines = _Cosines(len(batches.people), name="cosines")(embeddings)
    model = keras.Model(served.input, {"cosines": cosines, "embedding": embeddings})
    some = [own[:_VALIDATED_PHOTOS] for own in held_back]
    views = np.stack([_view(face, Pose(0, 1)) for own in some for face in own])
    owners = np.repeat(np.arange(len(some)), [len(own) for own in some])

    def validate() -> float:
        """The share of one person's pairs that match, where few strangers' pairs do."""
        vectors = normalise(served.predict(views, _BATCH_SIZE, verbose=0)["embedding"])
        one, other = np.triu_indices(len(vectors), 1)
        cosines, same = (vectors @ vectors.T)[one, other], owners[one] == owners[other]
        return float(
            np.mean(cosines[same] > np.quantile(cosines[~same], 1 - _VALIDATED_STRANGER_RATE))
        )

    return Task(
        model,
        {"cosines": _cosface_loss, "embedding": _companion_loss},
        batches,
        validate,
        _BATCH_SIZE,
        _LEARNING_RATE,
        views[:4],
        served,
        imagenet_weights=resnet.IMAGENET_WEIGHTS,
        dense=True,
        int8=True,
        weight_decay=_WEIGHT_DECAY,
    )


def _view(kept: Pixels, change: Pose) -> Pixels:
    pose = Pose(_KEPT_SIDE * (0.5 + 0.5j), embedding.FACE_SIZE).then(change)
    return crop(kept, pose, embedding.SIDE, embedding.FACE_SIZE)


def _vary(kept: Pixels, rng: np.random.Generator) -> Pixels:
    pixels = _view(kept, jitter(rng, shift=0.022, scale=0.04, tilt=0.04))
    if rng.random() < 0.5:
        pixels = np.ascontiguousarray(pixels[:, ::-1])
    pixels = jitter_colours(light_unevenly(pixels, rng), rng)
    if rng.random() < _DEGRADED:
        pixels = degrade(pixels, rng, (0.33, 0.85))
    if rng.random() < _OCCLUDED:
        occlude(pixels, rng, (0.12, 0.45))
    return pixels


def _cosface_loss(truth: Tensor, cosines: Tensor) -> Tensor:
    """A face of nobody known has no centre of its own, and no loss here."""
    own = ops.one_hot(ops.cast(truth[:, 0], "int32"), cosines.shape[1])
    return -ops.sum(own * ops.log_softmax(_SCALE * (cosines - truth[:, 1:] * own)), axis=1)


def _companion_loss(groups: Tensor, embeddings: Tensor) -> Tensor:
    vectors = ops.normalize(embeddings)
    together = ops.logical_and(ops.equal(groups, ops.transpose(groups)), groups > _NONE)
    pairs = ops.triu(ops.cast(together, "float32"), 1)
    excess = ops.relu(vectors @ ops.transpose(vectors) - _COMPANION_COSINE)
    return _COMPANION_WEIGHT * ops.sum(pairs * excess) / ops.maximum(ops.sum(pairs), 1)
