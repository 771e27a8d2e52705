"""What everyday paper is like, whatever its type, as `fitting` measured it."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from fourlens.documents.cuts.cues import CutModel, Openings
from fourlens.numeric.arrays import Floats
from fourlens.numeric.grouped import join_groups, split_groups

PATH = Path(__file__).with_name("priors.npz")


@dataclass(frozen=True)
class Priors:
    usual: Mapping[str, Floats]
    """The mean of each of a document's blocks."""
    cuts: CutModel

    def save(self) -> None:
        groups = {
            "usual": self.usual,
            "openings": vars(self.cuts.openings),
            "cuts": self.cuts.weights,
        }
        np.savez_compressed(PATH, allow_pickle=False, **join_groups(groups))


@cache
def load() -> Priors:
    with np.load(PATH) as stored:
        groups = split_groups(stored)
    return Priors(groups["usual"], CutModel(Openings(**groups["openings"]), groups["cuts"]))
