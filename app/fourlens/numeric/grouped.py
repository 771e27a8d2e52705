"""Groups of named arrays, as the flat names and 16-bit values that a small file holds."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from fourlens.numeric.arrays import Floats, Numbers


def join_groups(groups: Mapping[str, Mapping[str, Floats]]) -> dict[str, Floats]:
    return {
        f"{group}.{name}": array.astype(np.float16)
        for group, arrays in groups.items()
        for name, array in arrays.items()
    }


def split_groups(arrays: Mapping[str, Numbers]) -> dict[str, dict[str, Floats]]:
    """A group that had no arrays is empty again."""
    groups: dict[str, dict[str, Floats]] = defaultdict(dict)
    for key, array in arrays.items():
        group, name = key.split(".")
        groups[group][name] = array.astype(np.float32)
    return groups
