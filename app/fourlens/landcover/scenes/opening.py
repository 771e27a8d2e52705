"""From the user's files and choices to a scene."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import shapely
from rasterio.windows import Window

from fourlens.errors import InvalidOption, Mismatch
from fourlens.io.sources import Source
from fourlens.landcover.labels import vectors
from fourlens.landcover.options import SceneOptions
from fourlens.landcover.reports import BandChoice
from fourlens.landcover.scenes import fill, quality
from fourlens.landcover.scenes.alignment import check_overlap, find_common_grid
from fourlens.landcover.scenes.band_choice import choose_bands
from fourlens.landcover.scenes.grid import LON_LAT, TURN
from fourlens.landcover.scenes.mosaic import Mosaic, NoMosaic, join_tiles
from fourlens.landcover.scenes.offers import Contents, QualityLayer
from fourlens.landcover.scenes.products import list_contents
from fourlens.landcover.scenes.sampling import sample_scene
from fourlens.landcover.scenes.scene import Scene
from fourlens.landcover.scenes.separation import separate_scenes
from fourlens.numeric.arrays import Floats
from fourlens.runtime.scratch import Scratch

_BOX_SEGMENT = 0.01  # degrees; a parallel is curved in the scene's projection
_ROUNDING = 1e-6  # pixels; an outline along a pixel's edge must not take in the next one
_NOT_GEOREFERENCED = (
    "The scene has no georeferencing, so the map has none and areas are in pixels. If it has "
    "a world file, send that with it."
)


class OpenedScene(NamedTuple):
    scene: Scene
    bands: BandChoice
    sample: Floats
    """As `sample_scene` gives it."""


class _Tile(NamedTuple):
    scene: Scene
    may_have_fill: bool
    """That nothing declares, and that is to be left out."""


def open_scene(
    files: Sequence[Source],
    options: SceneOptions,
    like: BandChoice | None = None,
    admit: Callable[[Scene], None] | None = None,
) -> OpenedScene:
    """The scene, with the bands that `options` pick, or else those that match `like`.

    `admit` may refuse the scene before its pixels are read.
    """
    tiles, choice = _open_tiles(files, options, like)
    return _finish(tiles, choice, options, admit)


def open_scenes(
    files: Sequence[Source],
    options: SceneOptions,
    like: BandChoice | None,
    admit: Callable[[Scene], None],
    separate: bool,
) -> list[OpenedScene]:
    """The same for files that may hold several scenes, all with the first one's bands.

    Unless they are said to be `separate`, only scenes that can be neither a stack nor a mosaic are.
    """
    opened: list[OpenedScene] = []
    for own in ([[scene] for scene in separate_scenes(files)] if separate else []) or [list(files)]:
        tiles, choice = _open_tiles(own, options, opened[0].bands if opened else like)
        try:
            found = [_finish(tiles, choice, options, admit)]
        except NoMosaic:
            found = [_finish([tile], choice, options, admit) for tile in tiles]
        if separate and len(found) == 1:
            found = [found[0]._replace(scene=replace(found[0].scene, name=own[0].name))]
        opened += found
    return opened


def _open_tiles(
    files: Sequence[Source], options: SceneOptions, like: BandChoice | None
) -> tuple[list[_Tile], BandChoice]:
    scratch = Scratch()
    if like and not like.knows_downloads:
        with suppress(Mismatch, InvalidOption):  # the model is not of files like these
            return _open_listed(
                list_contents(files, scratch, as_listed=True), options, like, scratch
            )
    return _open_listed(list_contents(files, scratch), options, like, scratch)


def _open_listed(
    listed: Sequence[Contents], options: SceneOptions, like: BandChoice | None, scratch: Scratch
) -> tuple[list[_Tile], BandChoice]:
    tiles, choices = [], []
    for contents in listed:
        choices.append(choose_bands(contents.offers, options.bands, like))
        like = like or choices[0]
        bands = [contents.offers[number - 1].open(scratch) for number in choices[-1].numbers]
        grid, notes = find_common_grid([band.raster for band in bands])
        scene = Scene(grid, bands, grid.whole, scratch, notes=notes, name=contents.name)
        notes += contents.notes
        if not grid.georeferenced:
            notes.append(_NOT_GEOREFERENCED)
        for layer in contents.layers:
            if layer.kind == quality.OTHER:
                if layer.content not in bands:
                    scene.notes.append(f"{layer.name} is taken for a quality layer, and left out.")
            elif options.mask_clouds:
                scene = _mask_clouds(scene, layer)
        tiles.append(_Tile(scene, options.mask_fill and not contents.declares_fill))
    return tiles, choices[0]


def _finish(
    tiles: Sequence[_Tile],
    choice: BandChoice,
    options: SceneOptions,
    admit: Callable[[Scene], None] | None,
) -> OpenedScene:
    scene = join_tiles([tile.scene for tile in tiles]) if len(tiles) > 1 else tiles[0].scene
    if mask := options.mask:
        named = quality.identify_kinds([mask.path.stem])[0]
        layer = QualityLayer(mask.path.name, options.mask_kind or named or "nonzero", mask)
        scene = _mask_clouds(scene, layer, confirm=options.mask_kind is None)
    if options.area or options.bbox:
        scene = _clip(scene, options)
    if admit:
        admit(scene)
    if isinstance(scene, Mosaic):
        parts = [
            fill.mask_fill(part, sample_scene(part))[0] if may_have_fill else part
            for part, may_have_fill in tiles
        ]
        notes = dict.fromkeys([*scene.notes, *(note for part in parts for note in part.notes)])
        scene = replace(scene, tiles=parts, notes=list(notes))
    sample = sample_scene(scene)
    if len(tiles) == 1 and tiles[0].may_have_fill:
        scene, sample = fill.mask_fill(scene, sample)
    return OpenedScene(scene, choice, sample)


def _mask_clouds(scene: Scene, layer: QualityLayer, confirm: bool = True) -> Scene:
    band = replace(layer.open(scene.scratch), nodata=None)
    check_overlap(band.raster, scene.grid, "mask")
    kind = quality.confirm_kind(layer.kind, band) if confirm else layer.kind
    note = f"What {layer.name} marks as cloud, shadow or fill counts as unobserved."
    return replace(scene, clouds=[*scene.clouds, (band, kind)], notes=[*scene.notes, note])


def _clip(scene: Scene, options: SceneOptions) -> Scene:
    grid, field = scene.grid, "area" if options.area else "bbox"
    layers = vectors.read_layers([options.area], field) if options.area else []
    if options.bbox:
        if grid.crs is None:
            raise InvalidOption(
                "`bbox` is in degrees, and the scene has no coordinate system. Leave it out.",
                "bbox",
            )
        west, south, east, north = options.bbox
        box = shapely.box(west, south, east if east > west else east + TURN, north)
        outline = shapely.segmentize(box, _BOX_SEGMENT)
        layers = [vectors.Layer("`bbox`", np.array([outline]), {}, LON_LAT)]
    shapes = np.concatenate([layer.in_pixels(grid, field) for layer in layers])
    area: Any = shapely.union_all(shapely.make_valid(shapes[~shapely.is_missing(shapes)]))
    area = shapely.clip_by_rect(area, 0, 0, grid.width, grid.height)
    if area.area < 1:
        raise Mismatch(f"`{field}` covers none of the scene. Give polygons that lie on it.", field)
    left, top = np.floor(np.add(area.bounds[:2], _ROUNDING)).astype(int).tolist()
    right, bottom = np.ceil(np.subtract(area.bounds[2:], _ROUNDING)).astype(int).tolist()
    return replace(scene, area=area, extent=Window(left, top, right - left, bottom - top))
