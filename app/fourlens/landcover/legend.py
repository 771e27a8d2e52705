"""A map's classes: their names, their codes in a GeoTIFF and their colours."""

import itertools
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from fourlens.errors import InvalidOption, TooLarge, UnusableExamples
from fourlens.io.drawing import distinct_colour
from fourlens.io.labels import tidy_label
from fourlens.landcover.algorithms.bayes_rule import UNOBSERVED
from fourlens.numeric.arrays import Integers, Pixels

REJECTED = 254
"""Stands beside class indices and `UNOBSERVED` in a map."""
MAX_CLASSES = 250
"""Their indices fit in a byte beside those two."""
REJECTED_COLOUR, UNLIKE_COLOUR = (110, 110, 110), (255, 0, 200)
HEX_COLOUR = "^#[0-9a-fA-F]{6}$"
_LARGEST_CODE = 2**31 - 3  # int32, with two codes to spare
_TOO_ALIKE = 200  # the sum of the differences in red, green and blue

_WATER = "water|river|lake|sea$|flood|pond"
_USUAL_COLOURS = {
    r"^(no[nt]?[\W_]|non|other|land$|background)": (222, 208, 172),
    _WATER: (36, 118, 214),
    "forest|tree|wood": (30, 116, 62),
    "grass|herb|meadow|pasture": (150, 200, 96),
    "crop|agri|field|farm": (236, 196, 74),
    "urban|built|develop|village|city|town": (206, 68, 62),
    "bare|sand|soil|sediment|clear": (178, 142, 104),
    "snow|ice$": (232, 242, 250),
    "^neither$": (238, 238, 232),
    "^gained$": (0, 170, 220),
    "^lost$": (232, 110, 30),
    "^kept$": (24, 52, 120),
}


@dataclass(frozen=True)
class Legend:
    names: list[str]
    codes: list[int]
    own_colours: Sequence[str | None] = ()
    """Those that a person chose, in the same order. The other classes get one by their names."""

    def __post_init__(self) -> None:
        """Names also come from stored models and other maps' tags, and go into XML and fonts."""
        names: list[str] = []
        for name, code in zip(map(tidy_label, self.names), self.codes, strict=True):
            names.append(f"{name} ({code})" if name in names else name)
        object.__setattr__(self, "names", names)
        if not all(re.fullmatch(HEX_COLOUR, colour) for colour in filter(None, self.own_colours)):
            raise ValueError("a colour is not written as #rrggbb")

    @classmethod
    def of(cls, ids: Mapping[str, int | None], own_colours: Sequence[str | None] = ()) -> Self:
        """Classes keep the user's ids. Those without one get the lowest that are free."""
        if len(ids) > MAX_CLASSES:
            raise TooLarge(
                f"The labels have {len(ids)} classes; the limit is {MAX_CLASSES}. "
                "Check that `class_field` names the right column.",
                "labels",
            )
        owners: dict[int, str] = {}
        for name, code in ids.items():
            if code is not None and abs(code) > _LARGEST_CODE:
                raise UnusableExamples(f"The id {code} is too large for a GeoTIFF. Renumber it.")
            if code is not None and owners.setdefault(code, name) != name:
                raise UnusableExamples(
                    f"The labels use the id {code} for both {owners[code]!r} and {name!r}. Give each "
                    "class its own id, or set `class_field` to the one column to go by.",
                    "labels",
                )
        free = (code for code in itertools.count(1) if code not in owners)
        codes = [next(free) if code is None else code for code in ids.values()]
        return cls(list(ids), codes, own_colours)

    def index(self, label: str, field: str) -> int:
        """The class that the user means by a name, in any letter case, or by a code."""
        label = tidy_label(label)
        spellings = (self.names, [n.casefold() for n in self.names], list(map(str, self.codes)))
        for known, wanted in zip(spellings, (label, label.casefold(), label), strict=True):
            if wanted in known:
                return known.index(wanted)
        raise InvalidOption(
            f"`{field}` names {label!r}, which is not a class. Use: {', '.join(self.names)}.", field
        )

    def find_water(self) -> list[int]:
        """The classes whose names say that they are water."""
        return [index for index, name in enumerate(self.names) if _find_meaning(name) == _WATER]

    def code_table(self) -> Integers:
        """The code for each value of a map, in the smallest type that has two codes to spare."""
        for dtype in (np.uint8, np.uint16, np.int32):
            limits = np.iinfo(dtype)
            if limits.min <= min(self.codes) and max(self.codes) <= limits.max:
                break
        spare = (code for code in range(limits.max, 0, -1) if code not in self.codes)
        table: Integers = np.zeros(256, dtype)
        table[: len(self.codes)] = self.codes
        table[[UNOBSERVED, REJECTED]] = next(spare), next(spare)
        return table

    def colour_table(self) -> Pixels:
        """`(256, 4)`: the RGBA colour for each value of a map."""
        table = np.zeros((256, 4), np.uint8)
        colours = zip(range(len(self.names)), self.own_colours, strict=False)
        own = {index: tuple(bytes.fromhex(colour[1:])) for index, colour in colours if colour}
        usual = {key: rgb for key, rgb in _USUAL_COLOURS.items() if rgb not in own.values()}
        spare = np.array([distinct_colour(n) for n in range(MAX_CLASSES)])
        gaps = np.full(len(spare), np.inf)  # from each spare colour to the nearest one in use
        gaps[np.abs(spare - UNLIKE_COLOUR).sum(axis=1) < _TOO_ALIKE] = 1  # these come last
        for index in sorted(range(len(self.names)), key=lambda index: index not in own):
            meaning = _find_meaning(self.names[index])
            table[index] = *(own.get(index) or usual.pop(meaning, spare[gaps.argmax()])), 255
            gaps = np.minimum(gaps, np.abs(spare - table[index, :3]).sum(axis=1))
        table[REJECTED] = *REJECTED_COLOUR, 255
        return table

    def colours(self) -> list[str]:
        return [format_colour(colour) for colour in self.colour_table()[: len(self.names), :3]]


def _find_meaning(name: str) -> str:
    return next((key for key in _USUAL_COLOURS if re.search(key, name.lower())), "")


def format_colour(rgb: Iterable[int]) -> str:
    return "#" + bytes(rgb).hex()
