"""The hair network: MobileNetV3 with a light U-Net decoder."""

import hashlib
import itertools
from collections.abc import Sequence

import cv2
import keras
import numpy as np
from keras import layers, ops

from fourlens.errors import UnusableExamples
from fourlens.hair.dataset import Pair
from fourlens.hair.model import OUTPUT, resize_for_network
from fourlens.hair.training.portraits import Portrait, read_background, read_portrait
from fourlens.hair.training.samples import draw_sample
from fourlens.io.sources import Source
from fourlens.numeric import splits
from fourlens.numeric.arrays import Floats, Mask
from fourlens.numeric.metrics import iou
from fourlens.runtime.progress import track
from fourlens.training import backbone, runs, warm_start
from fourlens.training.backbone import Tensor, normalised, pointwise
from fourlens.training.launcher import Schedule, Trained
from fourlens.training.loop import Task

BATCH_SIZE = 12
_LEARNING_RATE = 1e-3  # AdamW's usual peak
# Edges and textures, which a base has learned. They have the most pixels, so cost the most.
_EARLY_LAYERS = ("conv_stem", "bn1", "blocks.0.", "blocks.1.", "blocks.2.")
_OUTPUTS = 2  # hair without beards, and with them
_SKIP_RATE = 0.1  # stochastic depth, since a few thousand photos are soon learned by heart
_DECODER_CHANNELS = (96, 48, 24, 8)  # few where there are many pixels, for speed on one core
_OFFSET_CHANNELS = 40
# One network serves every size. The small ones are cheap, so they come first: these are the sides
# to draw from, up to each share of the run.
_SIDES = {0.48: (160, 160, 192, 224), 0.86: (160, 224, 256, 288), 1: (224, 288, 320, 320)}
_VALIDATION_SIDE = 256  # amid the sides that it is served at
_HELD_BACK = 50  # photos of each set: enough for a steady mean
_LEAST_ONE_IN = 5  # a small set still gives most of its photos to training
_CROSS_ENTROPY_WEIGHT = 2  # against the IoU loss
_BEARD_WEIGHT = 2  # added to a beard's pixels, which are one in some hundreds
_IOU_SMOOTHING = 0.004  # a share of the picture, so that one without hair can score 1


def build() -> keras.Model:
    """RGB photos with sides in multiples of 32 in; hair logits at half their size out."""
    photos = keras.Input((None, None, 3), name="pixels")
    half, quarter, eighth, _, sixteenth, x = backbone.stages(photos, skip_rate=_SKIP_RATE)
    levels = []
    for skip, channels in zip((sixteenth, eighth, quarter, half), _DECODER_CHANNELS, strict=True):
        x = layers.UpSampling2D(interpolation="bilinear")(pointwise(x, channels))
        x = normalised(x + pointwise(skip, channels), "relu")
        x = normalised(layers.DepthwiseConv2D(3, padding="same", use_bias=False)(x), "relu")
        levels.append(x)
    logits = layers.Add(name=OUTPUT)([layers.Conv2D(_OUTPUTS, 1)(x), _offsets(*levels[:2])])
    return keras.Model(photos, {OUTPUT: logits})


def _offsets(sixteenth: Tensor, eighth: Tensor) -> Tensor:
    """What sets the two outputs apart. The last level has too few channels to tell a beard from hair.

    They start at zero, so a base that has none answers as it did.
    """
    context = layers.UpSampling2D(interpolation="bilinear")(sixteenth)
    x = layers.Conv2D(_OFFSET_CHANNELS, 1, activation="relu")(
        layers.Concatenate()([context, eighth])
    )
    x = layers.Conv2D(_OUTPUTS, 1, kernel_initializer="zeros")(x)
    return layers.UpSampling2D(4, interpolation="bilinear")(x)


def train(
    sets: Sequence[Sequence[Pair]],
    backgrounds: Sequence[Source],
    schedule: Schedule,
    base: bytes | None = None,
) -> Trained:
    """`base` is the graph of a hair network to go on from."""
    for pairs in sets:
        if len(pairs) < 2:
            message = f"{pairs[0].photo.name} is alone. Give at least two photos."
            raise UnusableExamples(message, "file")
    groups = [[read_portrait(pair) for pair in track(pairs, "Reading")] for pairs in sets]
    groups.append([read_background(source) for source in track(backgrounds, "Reading")])
    learned: list[list[Portrait]] = []
    held_back: list[Portrait] = []
    fingerprint = hashlib.sha256(base or b"")
    for portraits in groups:
        held = choose_held_back(len(portraits))
        learned.append(list(itertools.compress(portraits, ~held)))
        held_back += itertools.compress(portraits, held)
        for portrait in portraits:
            fingerprint.update(portrait.pixels.tobytes() + portrait.truth.tobytes())
    *people, scenes = learned
    task = _make_task(people, scenes, held_back)
    if base:
        task = _go_on_from(base, task)
    return runs.train(task, schedule, sum(map(len, sets)), fingerprint.digest())


def choose_held_back(photos: int) -> Mask:
    return splits.held_back(np.zeros(photos, int), max(photos // _HELD_BACK, _LEAST_ONE_IN))


def _make_task(
    sets: Sequence[Sequence[Portrait]],
    backgrounds: Sequence[Portrait],
    held_back: Sequence[Portrait],
) -> Task:
    model = build()

    def batch(rng: np.random.Generator, done: float) -> tuple[Floats, dict[str, Floats]]:
        sides = next(sides for until, sides in _SIDES.items() if done < until)
        side = int(rng.choice(sides))
        drawn = [draw_sample(sets, backgrounds, side, rng) for _ in range(BATCH_SIZE)]
        pictures, truths = zip(*drawn, strict=True)
        return np.array(pictures, np.float32), {OUTPUT: np.array(truths, np.float32)}

    def validate() -> float:
        scores = []
        for portrait in held_back:
            pixels = resize_for_network(portrait.pixels, _VALIDATION_SIDE)
            logits = model.predict_on_batch(pixels[None])[OUTPUT][0]
            hair, known = np.split(portrait.truth > 127, 2, axis=2)
            found = (cv2.resize(logits, hair.shape[1::-1]) > 0) & known
            scores.append(iou(found, hair))
        return float(np.mean(scores))

    example = resize_for_network(held_back[0].pixels, _VALIDATION_SIDE)[None]
    return Task(model, {OUTPUT: _loss}, batch, validate, BATCH_SIZE, _LEARNING_RATE, example)


def _go_on_from(base: bytes, task: Task) -> Task:
    for layer in task.model.layers:
        # The gradients of the backbone's depthwise kernels would take over a third of a step.
        if layer.name.startswith(_EARLY_LAYERS) or layer.name.endswith(".conv_dw"):
            layer.trainable = False
    return warm_start.go_on_from(base, task)


def _loss(truth: Tensor, logits: Tensor) -> Tensor:
    """Cross-entropy, plus each picture's soft IoU so that a little hair counts as much as a lot."""
    hair, known = truth[..., :_OUTPUTS], truth[..., _OUTPUTS:]
    found = ops.sigmoid(logits) * known

    def mean(values: Tensor) -> Tensor:
        return ops.mean(values, axis=(1, 2, 3))

    weights = known * (1 + _BEARD_WEIGHT * ops.relu(hair[..., 1:] - hair[..., :1]))
    cross_entropy = mean(weights * ops.binary_crossentropy(hair, logits, from_logits=True))
    intersection = mean(found * hair)
    union = mean(found + hair) - intersection
    soft_iou = (intersection + _IOU_SMOOTHING) / (union + _IOU_SMOOTHING)
    return _CROSS_ENTROPY_WEIGHT * cross_entropy + 1 - soft_iou
