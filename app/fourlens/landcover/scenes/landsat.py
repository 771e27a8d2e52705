"""Landsat's Collection 2 layout. Its band numbers differ between sensors, so bands go by colour."""

import json
import math
import re
from collections.abc import Iterator, Sequence
from xml.etree import ElementTree

from fourlens.io.sources import Source
from fourlens.landcover.scenes.offers import Offer

_OLI = {1: "coastal", 2: "blue", 3: "green", 4: "red", 5: "nir", 6: "swir1", 7: "swir2"}
_TM = {1: "blue", 2: "green", 3: "red", 4: "nir", 5: "swir1", 7: "swir2"}
_MSS = ("green", "red", "nir08", "nir09")  # as the USGS's catalogue calls them
_MSS_FROM_FOUR = ("LANDSAT_1", "LANDSAT_2", "LANDSAT_3")  # their cameras had the first numbers


def list_offers(metadata: Source, sources: Sequence[Source], mss_as_tm: bool) -> Iterator[Offer]:
    """`mss_as_tm` gives MSS bands the names that models of release 0.1.0 know them by."""
    facts = dict(reversed(_read_pairs(metadata)))  # level 2 repeats its keys for level 1, below
    level_two = facts.get("PROCESSING_LEVEL", "").startswith("L2")
    sun = 1 if level_two else math.sin(math.radians(float(facts["SUN_ELEVATION"])))
    names = _OLI if "OLI" in facts["SENSOR_ID"] else _TM
    if facts["SENSOR_ID"] == "MSS" and not mss_as_tm:
        names = dict(enumerate(_MSS, 4 if facts["SPACECRAFT_ID"] in _MSS_FROM_FOUR else 1))
    files = {source.path.name.lower(): source for source in sources}
    for number, name in names.items():
        source = files.get(facts.get(f"FILE_NAME_BAND_{number}", "").lower())
        if source and facts.get(f"PRESENT_BAND_{number}", "Y") == "Y":  # a lost band has a file too
            scale, offset = (
                float(facts[f"REFLECTANCE_{term}_BAND_{number}"]) for term in ("MULT", "ADD")
            )
            yield Offer(name, source, scale / sun, offset / sun)


def _read_pairs(metadata: Source) -> list[tuple[str, str]]:
    """Keys and values, with those of a level 1 source after the product's own."""
    content, suffix = metadata.read(), metadata.path.suffix.lower()
    if suffix == ".xml":
        return [
            (one.tag, (one.text or "").strip()) for one in ElementTree.fromstring(content).iter()
        ]
    if suffix == ".txt":
        return re.findall(r'(\w+) = "?([^"\r\n]*)', content.decode("latin-1"))
    (groups,) = json.loads(content).values()
    # JSON promises no order.
    titles = sorted(groups, key=lambda title: title.startswith("LEVEL1"))
    return [(key, str(value)) for title in titles for key, value in groups[title].items()]
