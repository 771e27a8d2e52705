"""What bands are called, and which names mean the same band."""

import re
from collections.abc import Sequence

SENTINEL = {
    "B01": "coastal",
    "B02": "blue",
    "B03": "green",
    "B04": "red",
    "B05": "rededge1",
    "B06": "rededge2",
    "B07": "rededge3",
    "B08": "nir",
    "B8A": "nir08",
    "B09": "nir09",
    "B10": "cirrus",
    "B11": "swir16",
    "B12": "swir22",
}
"""Sentinel-2's bands in order of wavelength, with their names in STAC catalogues."""

_PATTERN = r"B\d{1,2}A?|coastal|blue|green|rededge[123]|red|nir0[89]|nir|swir(?:16|22|[12])?|cirrus"
ANYWHERE = re.compile(rf"(?<![a-z\d])({_PATTERN})(?![a-z\d])", re.IGNORECASE)
RESOLUTION = re.compile(r"_\d+m(?![a-z])", re.IGNORECASE)
RAW = re.compile(r"[_ ]\(?Raw\)?$", re.IGNORECASE)
"""What the Copernicus Browser puts after a band's name."""

_AT_THE_END = re.compile(rf"(?:^|[\W_])({_PATTERN})(?:_\d+m)?$", re.IGNORECASE)
_SYNONYMS = {"swir1": "swir16", "swir2": "swir22"}


def name_in(stem: str) -> str | None:
    """The band that a file is named after."""
    found = _AT_THE_END.search(RAW.sub("", stem))
    return found[1] if found else None


def key(name: str) -> str:
    """B04, b4 and SR_B4 are one band."""
    return re.sub(r"^(sr_)?b0*", "b", name.strip().lower())


def find(name: str, among: Sequence[str], beside: Sequence[str] = ()) -> int | None:
    """The place of a band in a list. `beside` has the other bands that are wanted with it."""
    keys = list(map(key, among))
    if key(name) in keys:
        return keys.index(key(name))
    colour, colours = _colours([name, *beside])[0], _colours(among)
    # Catalogues call Landsat's only near infrared `nir08`. Sentinel-2 has both.
    if colour not in colours and not {"nir", "nir08"} <= set(_colours([name, *beside])):
        is_sentinel = any(one.upper() in SENTINEL for one in (name, *among))
        colour = colour if is_sentinel else {"nir": "nir08", "nir08": "nir"}.get(colour, colour)
    return colours.index(colour) if colour in colours else None


def _colours(names: Sequence[str]) -> list[str]:
    """A number tells a colour only among Sentinel-2's names: Landsat's B4 is red, or infrared."""
    is_sentinel = all(name.upper() in SENTINEL for name in names if name)
    return [
        SENTINEL[name.upper()] if name and is_sentinel else _SYNONYMS.get(key(name), key(name))
        for name in names
    ]
