"""The ways to find hair, behind one interface."""

from dataclasses import dataclass
from functools import partial
from typing import ClassVar, Protocol

import cv2
import numpy as np

from fourlens.hair import model
from fourlens.hair.algorithms.background_rule import pick_hair_segment
from fourlens.hair.algorithms.logits import erase_doubtful_pieces, from_mask
from fourlens.hair.algorithms.multiscale_inference import predict_multiscale, predict_once
from fourlens.hair.beards import add_beards
from fourlens.hair.options import SegmentOptions
from fourlens.meanshift.regions import find_segments
from fourlens.numeric.arrays import Floats, Pixels


class Method(Protocol):
    @property
    def follows_edges(self) -> bool:
        """Whether its mask, like every matte, is drawn to the photo's edges by the guided filter."""

    def find_logits(self, photo: Pixels) -> Floats:
        """`(height, width)`: positive where there is hair."""


def choose_method(options: SegmentOptions) -> Method:
    if options.method == "textbook":
        return Textbook(options)
    return Neural(model.load(options.model), options.quality == "best", options.beard)


@dataclass(frozen=True)
class Neural:
    network: model.HairNetwork
    multiscale: bool
    beard: bool

    @property
    def follows_edges(self) -> bool:
        return self.multiscale

    def find_logits(self, photo: Pixels) -> Floats:
        look = predict_multiscale if self.multiscale else predict_once
        logits = look(partial(self.network.predict, beard=self.beard), photo)
        erase_doubtful_pieces(logits)
        if self.beard:
            add_beards(logits, photo, self.network)
        return logits


@dataclass(frozen=True)
class Textbook:
    """Mean shift on a small copy, and a rule that needs a plain background."""

    options: SegmentOptions
    follows_edges: ClassVar[bool] = False

    def find_logits(self, photo: Pixels) -> Floats:
        square = self.options.size, self.options.size
        small = np.asarray(cv2.resize(photo, square, interpolation=cv2.INTER_AREA), np.uint8)
        labels = find_segments(small, self.options, anywhere=True)
        logits = from_mask(pick_hair_segment(labels))
        enlarged = cv2.resize(logits, photo.shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT)
        return np.asarray(enlarged, np.float32)
