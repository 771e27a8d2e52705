"""The hair network: how a photo is shown to it, and how it is saved and loaded."""

import math

import cv2
import numpy as np

from fourlens.hair.algorithms.exposure import brighten_if_dim
from fourlens.hair.options import TrainOptions
from fourlens.numeric.arrays import Floats, Pixels
from fourlens.numeric.inference import Network
from fourlens.store import models
from fourlens.training.launcher import Trained

OUTPUT = "hair"
"""The name of the logits, in Keras and in the exported graph. Their channels are hair without
beards and hair with them; a model of release 0.1.0 has one, which serves for both."""
_GRAPH_FILE = "network.onnx"
_STRIDE = 32  # the backbone halves a photo five times
_MOST_STRETCH = 3  # a panorama is squeezed to 9:1, so that some of its height is left


def resize_for_network(photo: Pixels, side: int) -> Pixels:
    """The photo with about as many pixels as a square of `side`, in whole strides."""
    height, width = photo.shape[:2]
    stretch = min(max(math.sqrt(width / height), 1 / _MOST_STRETCH), _MOST_STRETCH)
    size = _whole_strides(side * stretch), _whole_strides(side * (1 / stretch))
    filtering = cv2.INTER_AREA if size[0] < width else cv2.INTER_LINEAR
    return np.asarray(cv2.resize(photo, size, interpolation=filtering), np.uint8)


def _whole_strides(length: float) -> int:
    return max(round(length / _STRIDE), 1) * _STRIDE


class HairNetwork:
    def __init__(self, model: models.Model) -> None:
        self.graph = model.read(_GRAPH_FILE)
        self._network = Network(self.graph)
        outputs = self._network(np.zeros((1, _STRIDE, _STRIDE, 3)))[OUTPUT].shape[-1]
        self.tells_beards = outputs > 1
        """False for a model of release 0.1.0, which is shown photos as it was, and answers as it did."""

    def look(self, photo: Pixels, side: int) -> Floats:
        """`(rows, columns, outputs)`, at the network's own size."""
        pixels = resize_for_network(photo, side)
        if self.tells_beards:
            pixels = brighten_if_dim(pixels)
        return np.asarray(self._network(pixels[None])[OUTPUT][0])

    def predict(self, photo: Pixels, side: int, beard: bool = False) -> Floats:
        """`(height, width)` logits, from one look at the photo as a square of about `side`."""
        logits = self.look(photo, side)[..., -1 if beard else 0]
        return np.asarray(cv2.resize(logits, photo.shape[1::-1]), np.float32)


def load(reference: str) -> HairNetwork:
    return models.load("hair", reference, HairNetwork)


def save(
    trained: Trained, options: TrainOptions, photos: list[int], backgrounds: int
) -> models.Model:
    """`photos` counts those of each set that it was trained on."""
    best_iou = max(step["score"] for step in trained.curve)
    manifest = models.Manifest(
        pipeline="hair",
        method="network",
        labels=["hair"],
        options=options.model_dump(exclude={"name", "backgrounds"}),
        data={"photos": photos, "backgrounds": backgrounds},
        scores={"iou": round(best_iou, 4), "curve": trained.curve},
    )
    return models.save(options.name, manifest, {_GRAPH_FILE: trained.graph})
