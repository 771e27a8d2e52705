"""Examples, numbered for fitting."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from fourlens.numeric import splits
from fourlens.numeric.arrays import Integers, Mask
from fourlens.store.examples import Example

_FEWEST_FILES = 3  # a type with fewer may have been scanned into one file, so its pages stand alone


@dataclass(frozen=True)
class PageDataset:
    examples: Sequence[Example]
    labels: list[str]
    types: Integers
    """Each example's place in `labels`."""
    groups: Integers
    """The pages of one file share a number, and are held back together."""

    @classmethod
    def of(cls, examples: Sequence[Example]) -> Self:
        labels, types = np.unique([example.label for example in examples], return_inverse=True)
        files = [f"{example.label}/{example.name}" for example in examples]
        _, groups = np.unique(files, return_inverse=True)
        for number in range(len(labels)):
            members = np.flatnonzero(types == number)
            if len(set(groups[members])) < _FEWEST_FILES:
                groups[members] = len(examples) + members
        return cls(examples, labels.tolist(), types, groups)

    def hold_back(self, one_in: int) -> Mask:
        return splits.held_back(self.types, one_in, self.groups)
