"""Rasters that come with no metadata: stacks, and bands as catalogues and browsers hand them out."""

import re
from collections.abc import Sequence
from dataclasses import replace

from fourlens.landcover.scenes import band_names, quality, rasters
from fourlens.landcover.scenes.members import Member, natural_order
from fourlens.landcover.scenes.offers import Contents, Offer, QualityLayer
from fourlens.landcover.scenes.places import group_by_place
from fourlens.landcover.scenes.rasters import Band
from fourlens.runtime.deadline import checked
from fourlens.runtime.scratch import Scratch

PICTURE = re.compile(
    r"(?<![a-z])(TCI|PVI|visual|preview|thumb(nail)?|browse|ql)(?![a-z])", re.IGNORECASE
)
"""In the name of a file that shows a scene to people."""


def list_tiles(members: Sequence[Member], scratch: Scratch, as_listed: bool) -> list[Contents]:
    """One for each place, where the files show the same bands of several places."""
    notes: list[str] = []
    if not as_listed:
        members, notes = _without_pictures(_with_b8a_in_place(members))
    files, layers = [], []
    kinds = quality.identify_kinds([member.source.path.stem for member in members])
    for member, kind in checked(zip(members, kinds, strict=True)):
        source, beside = member.source, member.beside
        # A file of several bands is a scene, whatever its name says was done to it.
        if kind and len(codes := rasters.read_bands(source, scratch, True, beside)) == 1:
            layers.append((QualityLayer(source.path.name, kind, codes[0]), codes[0].raster.grid))
        else:
            bands = rasters.read_bands(source, scratch, beside=beside)
            files.append(bands if as_listed else _with_known_fill(bands, source.path.stem))
    if not files:
        return []

    places = group_by_place([bands[0].raster.grid for bands in files], [g for _, g in layers])
    tiles = [
        _offer([files[i] for i in own], [layers[i][0] for i in masks], notes)
        for own, masks in places
    ]
    held = {tuple(sorted(band_names.key(o.name or "") for o in tile.offers)) for tile in tiles}
    if len(tiles) == 1 or len(held) > 1:  # unlike tiles are refused as bands that do not align
        return [_offer(files, [layer for layer, _ in layers], notes)]
    return tiles


def _offer(files: Sequence[list[Band]], layers: list[QualityLayer], notes: list[str]) -> Contents:
    held = Contents(files[0][0].raster.name, layers=layers, notes=notes)
    for bands in files:
        # A stack with a mask of its own, such as a kept scene, has had its bands chosen already.
        may_hold_layers = len(bands) > 1 and not bands[0].raster.masked
        roles = quality.identify_kinds([band.name or "" for band in bands])
        # Layers stay on offer, so that the other bands keep their numbers.
        for band, role in zip(bands, roles, strict=True):
            is_layer = role is not None and may_hold_layers
            held.offers.append(Offer(band.name, band, by_default=not is_layer))
            if role and is_layer:
                title = f"{band.name} in {band.raster.name.rpartition('/')[2]}"
                held.layers.append(QualityLayer(title, role, band))
    return held


def _band_of(member: Member) -> str:
    return (band_names.name_in(member.source.path.stem) or "").upper()


def _with_b8a_in_place(members: Sequence[Member]) -> Sequence[Member]:
    """After B08, unless someone chose the order: sorting by name puts it before, or last."""
    bands = [member for member in members if _band_of(member) in band_names.SENTINEL]
    sources = [member.source for member in bands]
    orders = sorted(sources, key=natural_order), sorted(sources, key=lambda source: source.name)
    if "B8A" not in map(_band_of, bands) or sources not in orders:
        return members

    def place(member: Member) -> tuple[str, int]:
        stem = member.source.path.stem.upper()
        scene = member.folder / stem[: stem.rindex(_band_of(member))]
        return str(scene), list(band_names.SENTINEL).index(_band_of(member))

    ordered = iter(sorted(bands, key=place))
    return [next(ordered) if _band_of(one) in band_names.SENTINEL else one for one in members]


def _without_pictures(members: Sequence[Member]) -> tuple[Sequence[Member], list[str]]:
    """Beside named bands, a true-colour picture or the browser's rendering of an index is none."""
    bands = [member for member in members if _band_of(member)]
    stems = [member.source.path.stem for member in bands]
    raw = tuple(
        stem[: stem.upper().rindex(_band_of(member))]
        for member, stem in zip(bands, stems, strict=True)
        if band_names.RAW.search(stem)
    )
    kept, notes = [], []
    for member in members:
        stem = member.source.path.stem
        is_rendered = stem.startswith(raw) and not band_names.RAW.search(stem)
        is_picture = PICTURE.search(stem) and not any(map(PICTURE.search, stems))
        is_layer = quality.identify_kinds([stem, ""])[0]
        if bands and not (_band_of(member) or is_layer) and (is_rendered or is_picture):
            notes.append(f"{member.source.path.name} is taken for a picture, and left out.")
        else:
            kept.append(member)
    return kept, notes


def _with_known_fill(bands: list[Band], stem: str) -> list[Band]:
    """ESA's files have 0 for fill, and the Copernicus Browser may add a band that marks it."""
    first, name = bands[0], band_names.name_in(stem)
    if name and band_names.RAW.search(stem) and len(bands) <= 2:
        alpha = 2 if len(bands) == 2 else first.raster.alpha
        return [replace(first, name=name, raster=replace(first.raster, alpha=alpha))]
    is_esas = first.raster.name.lower().endswith(".jp2") and first.dtype == "uint16"
    if is_esas and len(bands) == 1 and (name or "").upper() in band_names.SENTINEL:
        return [replace(first, nodata=first.nodata or 0)]
    return bands
