"""Which way up a page is."""

from dataclasses import dataclass

import numpy as np

from fourlens.documents.network_input import TURNS, make_batch, turn_to_portrait
from fourlens.numeric.arrays import Floats, Pixels
from fourlens.numeric.inference import Network
from fourlens.numeric.vectors import softmax

_HALF_TURN = TURNS // 2
_SURELY_NOT_FLIPPED = 0.9  # a probability above which the second pass is saved
_AS_SCANNED = 3  # how much likelier a page is to be scanned upright than turned any one other way


@dataclass(frozen=True)
class OrientedPage:
    pixels: Pixels
    """Turned so that it comes out the same whichever way it was scanned."""
    turns: int
    """Quarter turns clockwise that would make the scan upright."""
    outputs: dict[str, Floats]
    """The network's, for those pixels."""
    otherwise: int | None = None
    """The turns to try if these prove wrong, where the network may well have erred."""


def orient(page: Pixels, network: Network | None) -> OrientedPage:
    """Without a network, the page is taken as it comes."""
    if network is None:
        return OrientedPage(page, 0, {})
    page, turned = turn_to_portrait(page)
    outputs = _run(network, page)
    probabilities = softmax(outputs["turns"])
    is_sure = probabilities[:_HALF_TURN].sum() >= _SURELY_NOT_FLIPPED
    if not is_sure:
        flipped = _flip(page)
        flipped_outputs = _run(network, flipped)
        second_opinion = np.roll(softmax(flipped_outputs["turns"]), _HALF_TURN)
        probabilities = (probabilities + second_opinion) / 2
        probabilities[turned] *= _AS_SCANNED
        if probabilities.argmax() >= _HALF_TURN:
            page, outputs = flipped, flipped_outputs
    turns = (int(probabilities.argmax()) - turned) % TURNS
    is_doubtful = not is_sure or turns != 0
    return OrientedPage(page, turns, outputs, (turns + _HALF_TURN) % TURNS if is_doubtful else None)


def turn(page: Pixels, turns: int, network: Network | None) -> OrientedPage:
    """A page whose `turns` are known."""
    if network is None:
        return OrientedPage(page, turns, {})
    page, turned = turn_to_portrait(page)
    if (turns + turned) % TURNS >= _HALF_TURN:
        page = _flip(page)
    return OrientedPage(page, turns, _run(network, page))


def _flip(page: Pixels) -> Pixels:
    return np.ascontiguousarray(page[::-1, ::-1])


def _run(network: Network, page: Pixels) -> dict[str, Floats]:
    return {name: batch[0] for name, batch in network(make_batch(page)).items()}
