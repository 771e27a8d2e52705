"""The bands on offer in a user's files, which may be a Sentinel-2 or Landsat download."""

import math
import re
import tarfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from xml.etree import ElementTree

from fourlens import folders
from fourlens.errors import Mismatch, UnreadableFile
from fourlens.landcover.scenes import rasters
from fourlens.landcover.scenes.rasters import Band
from fourlens.scratch import Scratch
from fourlens.sources import Source

_SENTINEL = "B01 B02 B03 B04 B05 B06 B07 B08 B8A B09 B10 B11 B12".split()  # noqa: SIM905
# Landsat's numbers mean different colours on different satellites, so its bands go by colour.
_OLI = {1: "coastal", 2: "blue", 3: "green", 4: "red", 5: "nir", 6: "swir1", 7: "swir2"}
_TM = {1: "blue", 2: "green", 3: "red", 4: "nir", 5: "swir1", 7: "swir2"}
_OF_THE_AIR = {"B01", "B09", "B10"}
_QUALITY = re.compile(r"(?:^|[\W_])(SCL|QA_PIXEL)(?:_\d+m)?$", re.IGNORECASE)


@dataclass(frozen=True)
class Offer:
    """A band that is unpacked only if it is chosen."""

    name: str | None
    content: Band | Source
    scale: float = 1
    offset: float = 0
    fill: float = 0
    by_default: bool = True

    def opened(self, scratch: Scratch) -> Band:
        if isinstance(self.content, Band):
            return self.content
        band = rasters.bands_of(self.content, scratch)[0]
        return replace(band, name=self.name, scale=self.scale, offset=self.offset, nodata=self.fill)


def quality_kind(source: Source) -> str | None:
    """`scl` or `qa_pixel`, for a file named as those cloud masks are."""
    found = _QUALITY.search(source.path.stem)
    return found[1].lower() if found else None


def offers(files: Sequence[Source], scratch: Scratch) -> tuple[list[Offer], Source | None]:
    """The bands in order, and the cloud mask that came with them."""
    sources = [source for file in files for source in _unpacked(file, scratch)]
    clouds = min(filter(quality_kind, sources), key=lambda source: source.name, default=None)
    metadata = [s for s in sources if re.search(r"(MTD_MSIL\w\w\.xml|_MTL\.txt)$", s.name)]
    if len(metadata) > 1:
        raise Mismatch(f"The files hold {len(metadata)} scenes. Map one at a time.", "file")
    if metadata:
        reader = _sentinel if metadata[0].name.endswith(".xml") else _landsat
        try:
            found = list(reader(metadata[0], sources))
        except (ValueError, LookupError, ElementTree.ParseError) as error:
            message = (
                f"{metadata[0].name} is damaged or of an unknown layout. Send the bands alone."
            )
            raise UnreadableFile(message, "file") from error
    else:
        plain = (source for source in sources if not quality_kind(source))
        found = [Offer(band.name, band) for s in plain for band in rasters.bands_of(s, scratch)]
    if not found:
        raise UnreadableFile(f"{files[0].name} holds no bands. Send GeoTIFFs or pictures.", "file")
    return found, clouds


def _unpacked(file: Source, scratch: Scratch) -> list[Source]:
    if file.name.lower().endswith((".tar", ".tar.gz", ".tgz")):
        members = list(_untarred(file, scratch))
    elif file.name.lower().endswith(".zip") or file.is_folder:
        members = list(folders.gather(file))
    else:
        return [file]
    wanted = (m for m in members if re.search(r"MTD_MSIL|_MTL\.txt$", m.name) or _is_raster(m))
    # B2 comes before B10.
    return sorted(wanted, key=lambda m: re.sub(r"\d+", lambda n: n[0].zfill(12), m.name))


def _is_raster(source: Source) -> bool:
    return source.path.suffix.lower() in rasters.SUFFIXES and not folders.is_clutter(source.path)


def _untarred(file: Source, scratch: Scratch) -> Iterator[Source]:
    sizes: list[int] = []
    try:
        with file.open() as stream, tarfile.open(fileobj=stream) as archive:
            for member in archive:
                sizes.append(member.size)
                folders.check_archive(file.name, sizes)
                if member.isfile():  # never a link
                    path = scratch.new_path()
                    archive.makefile(member, path)
                    yield Source(member.name, path)
    except (tarfile.TarError, EOFError) as error:
        raise UnreadableFile(f"{file.name} is damaged. Download it again.", "file") from error


def _sentinel(metadata: Source, sources: Sequence[Source]) -> Iterator[Offer]:
    steps, fill, offsets = None, 0.0, {}
    for element in ElementTree.fromstring(metadata.read()).iter():
        if element.tag in ("BOA_QUANTIFICATION_VALUE", "QUANTIFICATION_VALUE"):
            steps = float(element.text or "")
        elif element.tag in ("BOA_ADD_OFFSET", "RADIO_ADD_OFFSET"):
            offsets[_SENTINEL[int(element.attrib["band_id"])]] = float(element.text or "")
        elif element.findtext("SPECIAL_VALUE_TEXT") == "NODATA":
            fill = float(element.findtext("SPECIAL_VALUE_INDEX", ""))
    if not steps:
        raise LookupError("no quantification value")
    for name in _SENTINEL:
        pattern = rf"(^|/)(?!MSK_)[^/]*_{name}(_\d+m)?\.jp2$"
        if files := [source for source in sources if re.search(pattern, source.name)]:
            finest = min(files, key=lambda source: source.path.name)
            offset = offsets.get(name, 0) / steps
            yield Offer(name, finest, 1 / steps, offset, fill, name not in _OF_THE_AIR)


def _landsat(metadata: Source, sources: Sequence[Source]) -> Iterator[Offer]:
    pairs = re.findall(r'(\w+) = "?([^"\r\n]*)', metadata.read().decode("latin-1"))
    facts = dict(reversed(pairs))  # a level 2 file repeats its keys for level 1, further down
    level_two = facts.get("PROCESSING_LEVEL", "").startswith("L2")
    sun = 1 if level_two else math.sin(math.radians(float(facts["SUN_ELEVATION"])))
    files = {source.path.name: source for source in sources}
    for number, name in (_OLI if "OLI" in facts["SENSOR_ID"] else _TM).items():
        if source := files.get(facts.get(f"FILE_NAME_BAND_{number}", "")):
            scale, offset = (
                float(facts[f"REFLECTANCE_{k}_BAND_{number}"]) for k in ("MULT", "ADD")
            )
            yield Offer(name, source, scale / sun, offset / sun)
