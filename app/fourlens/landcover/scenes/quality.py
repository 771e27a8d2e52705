"""The quality layers that come with a scene. They are no bands, and some of them mark clouds."""

import re
from collections.abc import Sequence

import numpy as np

from fourlens.landcover.scenes import band_names, rasters
from fourlens.landcover.scenes.rasters import Band
from fourlens.numeric.arrays import Mask, Numbers

OTHER = "other"
"""The kind of a layer that is not read."""

# Clipping and converting add to a name at either end, so these are looked for anywhere in it.
_NAMES = {
    "qa_pixel": r"QA[\W_]?PIXEL",
    "pixel_qa": r"PIXEL[\W_]?QA",
    "bqa": r"(?<![a-z])BQA(?![a-z])",
    "scl": r"(?<![a-z])SCL(?![a-z])",
    "qa60": r"(?<![a-z])QA60(?!\d)",
    "hls_fmask": r"HLS.*Fmask",
    "nonzero": r"(?<![a-z])clouds?[\W_]?mask(?![a-z])",
    OTHER: r"(?<![a-z])(QA|QC|MSK|C?Fmask|UDM2?|AOT|WVP|[SV][AZ]A|SR_AEROSOL|ATMOS_OPACITY"
    r"|ST_(CDIST|EMIS|EMSD|ATRAN|[DUT]RAD))(?![a-z])",
}

_SCL_HIDDEN = (0, 1, 3, 8, 9, 10)  # fill, saturated, shadow, two kinds of cloud, cirrus
_SCL_LAST_CLASS = 11
_HIDING_BITS = {
    "qa_pixel": 0b11111,  # Landsat Collection 2: fill, near cloud, cirrus, cloud, shadow
    "pixel_qa": 0b101001,  # Landsat Collection 1, level 2: fill, shadow, cloud
    "bqa": 0b100010001,  # Landsat Collection 1, level 1: fill, cloud, likely shadow
    "qa60": 0b11 << 10,  # Sentinel-2: cloud, cirrus
    "hls_fmask": 0b1110,  # Harmonized Landsat and Sentinel-2: cloud, near cloud, shadow
}


def identify_kinds(names: Sequence[str]) -> list[str | None]:
    """The kind of layer that each name of a file or band stands for, or None for a true band."""
    kinds: list[str | None] = [None] * len(names)
    for kind, pattern in _NAMES.items():
        matches = [i for i, name in enumerate(names) if re.search(pattern, name, re.IGNORECASE)]
        if kind == OTHER and len(matches) == len(names):
            continue  # a place or a project has that name
        for index in matches:
            # Where several say the same, a band's name counts for more: `B04_SCL_masked`.
            if len(matches) == 1 or not band_names.ANYWHERE.search(names[index]):
                kinds[index] = kinds[index] or kind
    return kinds


def confirm_kind(kind: str, band: Band) -> str:
    """A mask of yes and no keeps the name of the layer that it was made from."""
    if kind != "scl":
        return kind
    blocks = rasters.read_scattered_blocks(band.raster.name, band.raster.path, [band.index])
    has_classes = any(((block > 1) & (block <= _SCL_LAST_CLASS)).any() for block in blocks)
    return kind if has_classes else "nonzero"


def find_hidden(flags: Numbers, kind: str) -> Mask:
    """Where a product's own layer has no value there is no picture; a user's mask just ends."""
    if kind == "nonzero":
        return np.asarray(np.nan_to_num(flags) != 0)
    if kind == "scl":
        return np.asarray(np.isin(flags, _SCL_HIDDEN) | np.isnan(flags))
    with np.errstate(invalid="ignore"):
        bits = flags.astype(np.uint16)
    return np.asarray((bits & _HIDING_BITS[kind] != 0) | np.isnan(flags))
