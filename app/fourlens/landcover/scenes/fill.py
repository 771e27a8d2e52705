"""Fill that no nodata value declares: the border around a swath, a gap in a mosaic, a clip's holes.

Flat stretches, on the scene's edge or in its sample, give the fill's value. One that no sensor
records, or that all bands share and no ground comes near, is fill wherever it is. But ground too
can be 0 or saturated, so other values are fill only as a border: see `borders`.
"""

from collections.abc import Collection, Sequence
from contextlib import closing
from dataclasses import replace
from typing import TypeAlias

import numpy as np
from rasterio.windows import Window

from fourlens.landcover.scenes import borders
from fourlens.landcover.scenes.sampling import sample_scene
from fourlens.landcover.scenes.scene import Reader, Scene
from fourlens.numeric.arrays import Floats, Mask, Numbers

Value: TypeAlias = tuple[float, ...]
"""A pixel's stored number in each band."""

_STRETCH = 16  # pixels; a sensor's noise does not repeat itself for so long
_SAMPLE_STRETCH = 4  # a sample's pixels lie further apart
_LOWEST_GROUND, _HIGHEST_GROUND = -9999, 1e9  # neither is itself ground
_USUAL_FILL = (0, 2**8 - 1, 9999, 2**15 - 1, 2**16 - 1)
_TELLING_BANDS = 3  # fewer may well share a number by chance
_SMALL_SCENE_VALUES = 2**20  # up to here, reading the whole edge is as quick as probing it
_RANGE_PIXELS = 1000  # enough for the ends of the ground's range
_FEWEST_SHADES = 16  # with fewer, as in a drawing, every value lies far from the others


def mask_fill(scene: Scene, sample: Floats) -> tuple[Scene, Floats]:
    """The scene with its fill unobserved, and its `sample` without that fill."""
    if all(band.raster.masked or band.raster.alpha for band in scene.bands):
        return scene, sample  # the files say where they have ground
    edge_flats, sample_flats = _flats_along(scene, _probes(scene)), _flats_of_sample(scene, sample)
    masked = _with_nodata(scene, np.vstack([edge_flats, sample_flats]))
    if masked.bands != scene.bands:
        sample = sample_scene(masked)
    on_edge, in_sample = _candidates(masked, edge_flats), _candidates(masked, sample_flats)

    # The usual values are looked for while the scene is mapped, since a gap may lie anywhere.
    values = on_edge | in_sample | _candidates(masked, _usual_flats(scene))
    ground, seen = sample, set(on_edge)
    for value in values:
        if (has_value := _has_level(ground, scene.calibrate(value))).any():
            ground = ground[~has_value]
            seen.add(value)
    far = _far_values(scene, values, ground)
    notes = [_note(f"{value[0]:g} in every band") for value in sorted(far & seen)]

    # The whole edge may take as long to read as the scene, so it is read only with a reason.
    if in_sample - far - on_edge:
        on_edge |= _candidates(masked, _flats_along(scene, scene.grid.sides))
    whole = replace(masked, extent=scene.grid.whole, area=None, clouds=())
    regions = []
    for value in sorted(on_edge - far):
        if region := borders.trace(whole, np.array(value, scene.dtype)):
            regions.append(region)
            notes.append(_border_note(value))

    masked = replace(
        masked,
        fill_numbers=[scene.dtype.type(value[0]) for value in sorted(far)],
        borders=regions,
        notes=list(dict.fromkeys([*masked.notes, *notes])),
    )
    return masked, sample_scene(masked) if notes else sample


def _note(what: str) -> str:
    return f"{what} is taken for fill. If it is ground, turn off `mask_fill`."


def _border_note(value: Value) -> str:
    return _note("The border of " + " and ".join(f"{number:g}" for number in sorted(set(value))))


def _probes(scene: Scene) -> list[Window]:
    """The whole edge of a small scene, and else the ends and the middle of each side."""
    width, height = scene.grid.width, scene.grid.height
    if min(width, height) < _STRETCH:
        return []
    if width * height * len(scene.bands) <= _SMALL_SCENE_VALUES:
        return scene.grid.sides
    windows = [
        *(Window(left, top, _STRETCH, 1) for top in (0, height - 1) for left in _starts(width)),
        *(Window(left, top, 1, _STRETCH) for top in _starts(height) for left in (0, width - 1)),
    ]
    # In reading order, so that GDAL decodes a corner's block only once.
    return sorted(windows, key=lambda window: window.row_off)


def _starts(length: int) -> tuple[int, int, int]:
    return 0, (length - _STRETCH) // 2, length - _STRETCH


def _flats_along(scene: Scene, lines: Sequence[Window]) -> Floats:
    """`(stretches, bands)`: each band's number, or NaN where it varies, along lines of pixels."""
    scene = replace(scene, clouds=())  # a mask may hide only part of the fill
    with closing(Reader(scene)) as reader:
        tiles = [reader.read(line) for line in lines]
    flats = [np.empty((0, len(scene.bands)))]
    for tile in tiles:
        numbers = tile.numbers.reshape(len(scene.bands), -1).T
        is_flat = _starts_stretch(numbers, _STRETCH)
        if is_flat.any():
            is_flat[scene.missing(tile).ravel()[: len(is_flat)]] = False
            flats.append(np.where(is_flat, numbers[: len(is_flat)], np.nan)[is_flat.any(axis=1)])
    return np.vstack(flats)


def _flats_of_sample(scene: Scene, sample: Floats) -> Floats:
    """`(stretches, bands)`: the usual fill values that the sample repeats, as they are stored."""
    starts = np.flatnonzero(_starts_stretch(sample[:, 0], _SAMPLE_STRETCH))
    for step in range(1, _SAMPLE_STRETCH):
        starts = starts[(sample[starts] == sample[starts + step]).all(axis=1)]
    scale, offset, _ = scene.calibration
    flats: Floats = ((sample[starts] - offset) / scale).astype(np.float32)
    return flats[_is_usual(flats)]  # away from the edge, another flat grey is more likely a roof


def _starts_stretch(numbers: Numbers, length: int) -> Mask:
    """Whether each row begins `length` equal ones. The last rows, which cannot, are left off."""
    count = max(len(numbers) - length + 1, 0)
    is_flat = np.ones(numbers[:count].shape, bool)
    for step in range(1, length):
        is_flat &= numbers[step : step + count] == numbers[:count]
    return is_flat


def _usual_flats(scene: Scene) -> Floats:
    """Those that need no stretch to vouch for them. 255 does, since sensors saturate there."""
    limits = np.finfo(scene.dtype) if scene.dtype.kind == "f" else np.iinfo(scene.dtype)
    numbers = {float(limits.min), max(float(limits.min), _LOWEST_GROUND), 0.0}
    if scene.dtype != np.uint8:
        numbers.add(float(limits.max))
    if len(scene.bands) < _TELLING_BANDS:
        numbers.remove(0)
    return np.outer(list(numbers), np.ones(len(scene.bands)))


def _with_nodata(scene: Scene, flats: Floats) -> Scene:
    """A number that no sensor records is nodata for its band alone."""
    bands, notes = list(scene.bands), list(scene.notes)
    is_impossible = (flats <= _LOWEST_GROUND) | (flats >= _HIGHEST_GROUND)
    for index in np.flatnonzero(is_impossible.any(axis=0)):
        if bands[index].nodata is None:
            number = float(flats[is_impossible[:, index], index][0])
            bands[index] = replace(bands[index], nodata=number)
            notes.append(_border_note((number,)))
    return replace(scene, bands=bands, notes=notes)


def _is_usual(flats: Floats) -> Mask:
    is_usual = np.isin(flats, _USUAL_FILL) | (flats < 0) | (flats >= _HIGHEST_GROUND)
    return np.asarray(is_usual.all(axis=1))


def _candidates(scene: Scene, flats: Floats) -> set[Value]:
    """The values that could be fill, and are not nodata already."""
    could_be_fill = _is_usual(flats)
    if len(scene.bands) >= _TELLING_BANDS:
        could_be_fill |= (flats == flats[:, :1]).all(axis=1)
    is_nodata = (flats == scene.calibration[2]).any(axis=1)
    return set(map(tuple, flats[could_be_fill & ~is_nodata].tolist()))


def _far_values(scene: Scene, values: Collection[Value], ground: Floats) -> set[Value]:
    """The values that all bands share, and that no pixel of the `ground` comes near."""
    if not len(ground):
        return set()
    ranked = np.sort(ground[:: len(ground) // _RANGE_PIXELS + 1], axis=0)
    if np.count_nonzero(np.diff(ranked, axis=0), axis=0).max() < _FEWEST_SHADES:
        return set()
    bright = len(ranked) * borders.FAR_END // 100
    ends = ranked[[-1 - bright, bright]]

    def is_far(value: Value) -> bool:
        level = scene.calibrate(value)
        reach = np.abs(ends - level).max(axis=0)
        return not _has_level(ground, level, borders.NEAR * reach).any()

    return {value for value in values if len(set(value)) == 1 and is_far(value)}


def _has_level(pixels: Floats, level: Floats, within: Floats | float = 0) -> Mask:
    """Whether each pixel is so close to `level` in every band. The first band rules out most."""
    within = np.broadcast_to(within, level.shape)
    is_close: Mask = np.abs(pixels[:, 0] - level[0]) <= within[0]
    rows = np.flatnonzero(is_close)
    is_close[rows] = (np.abs(pixels[rows] - level) <= within).all(axis=1)
    return is_close
