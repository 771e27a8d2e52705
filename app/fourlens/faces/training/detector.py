"""The two networks that find faces: the proposer, and then the verifier, on the proposer's mistakes."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import keras
import numpy as np
from keras import layers, ops

from fourlens.faces.algorithms.detection import CLOSE_SIDE, PRIOR_LOGIT
from fourlens.faces.training.detection_samples import Sampler, Shot
from fourlens.faces.training.scenes import Scene
from fourlens.numeric.arrays import Floats, Pixels
from fourlens.numeric.inference import Network
from fourlens.runtime.progress import track
from fourlens.runtime.threads import parallel_map
from fourlens.training import resnet, runs, warm_start
from fourlens.training.backbone import Tensor, rescale
from fourlens.training.launcher import Schedule, Trained
from fourlens.training.loop import Task
from fourlens.training.muon import HEAD
from fourlens.training.resnet import convolve, residual_block

Draw = Callable[[np.random.Generator], tuple[Pixels, Floats]]

_BATCH_SIZE = 128
_VALIDATION_SAMPLES = 3072
_PLACE_WEIGHT = 0.5  # of the proposer's error in place and size, against that in finding
_BOX_WEIGHT, _LANDMARK_WEIGHT = 1.0, 1.2


def build_proposer() -> keras.Model:
    """RGB photos in; a logit, an offset and a size for each cell out. It sees every pixel, so it is small."""
    photos = keras.Input((None, None, 3), name="pixels")
    x = convolve(convolve(rescale(photos), 16, stride=2), 32, stride=2)
    fine = residual_block(convolve(x, 48, stride=2), 48, 1, "fine")
    coarse = convolve(fine, 96, stride=2)
    for number in range(2):
        coarse = residual_block(coarse, 96, 1, f"coarse{number}")
    x = convolve(fine + layers.UpSampling2D()(convolve(coarse, 48, size=1)), 48)
    return keras.Model(
        photos,
        {"faces": _named("faces", layers.Conv2D(4, 1, kernel_initializer="zeros", name=HEAD)(x))},
    )


def build_verifier() -> keras.Model:
    """A close look in; what `detection.verify` decodes out."""
    views = keras.Input((CLOSE_SIDE, CLOSE_SIDE, 3), name="pixels")
    x = layers.Dropout(0.1)(layers.Flatten()(resnet.stages(views, blocks=(1, 1, 1))))
    # So many inputs to one output would make AdamW's steps too large.
    x = layers.Dense(15, kernel_initializer="zeros", name=HEAD)(x * 0.05)
    return keras.Model(views, {"face": _named("face", x)})


def train(
    scenes: Sequence[Scene],
    schedule: Schedule,
    base_proposer: bytes | None,
    base_verifier: bytes | None,
) -> tuple[Trained, Trained]:
    shots = list(track(parallel_map(Shot.read, scenes), "Reading scenes", len(scenes)))
    learning, held_back = (
        Sampler([s for s in shots if s.scene.held_back == held]) for held in (False, True)
    )
    fingerprint = hashlib.sha256(
        b"".join(s.source.name.encode() + s.centres.tobytes() for s in scenes)
    ).digest()

    def run(name: bytes, task: Task, base: bytes | None) -> Trained:
        if base:
            task = warm_start.go_on_from(base, task)
        return runs.train(task, schedule, len(learning.faces), name + fingerprint + (base or b""))

    task = _task(
        build_proposer(), _proposer_loss, learning.for_proposer, held_back.for_proposer, 4e-3, None
    )
    # The verifier has the last word, and in 8 bits it lets more false faces through.
    proposer = run(b"proposer", replace(task, int8=True), base_proposer)
    for sampler in (learning, held_back):
        mined = parallel_map(partial(sampler.mine, Network(proposer.graph)), sampler.shots)
        sampler.add_mistakes(list(track(mined, "Finding mistakes", len(sampler.shots))))
    task = _task(
        build_verifier(),
        _verifier_loss,
        learning.for_verifier,
        held_back.for_verifier,
        1.5e-3,
        resnet.IMAGENET_WEIGHTS,
    )
    return proposer, run(b"verifier", task, base_verifier)


def _named(name: str, x: Tensor) -> Tensor:
    return layers.Identity(name=name)(x)


def _task(
    model: keras.Model,
    loss: Callable[[Tensor, Tensor], Tensor],
    draw: Draw,
    draw_held_back: Draw,
    learning_rate: float,
    imagenet_weights: str | None,
) -> Task:
    (output,) = model.output

    def stack(draw: Draw, count: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
        pixels, targets = zip(*(draw(rng) for _ in range(count)), strict=True)
        return np.stack(pixels).astype(np.float32), np.stack(targets)

    def batch(rng: np.random.Generator, _: float) -> tuple[Floats, dict[str, Floats]]:
        pixels, targets = stack(draw, _BATCH_SIZE, rng)
        return pixels, {output: targets}

    pictures, truth = stack(draw_held_back, _VALIDATION_SAMPLES, np.random.default_rng(0))

    def validate() -> float:
        return -float(
            ops.mean(loss(truth, model.predict(pictures, _BATCH_SIZE, verbose=0)[output]))
        )

    return Task(
        model,
        {output: loss},
        batch,
        validate,
        _BATCH_SIZE,
        learning_rate,
        pictures[:4],
        imagenet_weights=imagenet_weights,
        dense=True,
        weight_decay=0.1,
    )


def _proposer_loss(truth: Tensor, said: Tensor) -> Tensor:
    """Focal loss (Lin et al., ICCV 2017) on whether a cell is on a face, and there the error of its place."""
    on, known, logits = truth[..., 0], truth[..., 1], said[..., 0] + PRIOR_LOGIT
    wrong = ops.abs(on - ops.sigmoid(logits))
    finding = known * wrong**2 * ops.binary_crossentropy(on, logits, from_logits=True)
    placing = on * ops.sum(ops.abs(truth[..., 2:] - said[..., 1:]), axis=-1)
    return ops.sum(finding + _PLACE_WEIGHT * placing, axis=(1, 2))


def _verifier_loss(truth: Tensor, said: Tensor) -> Tensor:
    known = ops.logical_not(ops.isnan(truth))
    errors = ops.where(known, ops.abs(ops.where(known, truth, 0.0) - said), 0.0)
    finding = ops.binary_crossentropy(truth[:, 0], said[:, 0], from_logits=True)
    box, landmarks = ops.sum(errors[:, 1:5], axis=1), ops.sum(errors[:, 5:], axis=1)
    return finding + _BOX_WEIGHT * box + _LANDMARK_WEIGHT * landmarks
