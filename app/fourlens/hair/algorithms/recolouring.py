"""Recolouring: each pixel's share of hair is exchanged for a shade of the new colour.

Near the hair's edge, that share is found again from where the pixel lies between the nearby colours
of hair and background (Wang and Cohen, "Optimized color sampling for robust matting", CVPR 2007).
So skin that a matte overlaps does not glow, and a strand that it barely has is dyed in full.
"""

from typing import NamedTuple

import cv2
import numpy as np

from fourlens.hair.algorithms.foreground_estimation import average_nearby
from fourlens.hair.algorithms.gradient_map import (
    LUMA,
    TONE_RANGE,
    TONES_A_UNIT,
    make_shades,
    to_tones,
)
from fourlens.hair.algorithms.strand_smoothing import estimate_noise, smooth_along_strands
from fourlens.numeric.arrays import Floats, Pixels
from fourlens.numeric.kernels import kernel

Rgb = tuple[int, int, int]

FAINT = 26
"""A matte up to this level only says that a loose strand may be there."""
_LIKELY_FAINT = 16  # from here, a pixel with the hair's colour is dyed in full
LEAST_FAINT = 4  # and up to here not at all: eyes and brows are thin and dark too

_SAMPLED_SIDE = 150  # a square of this many pixels is plenty for percentiles
_PERCENTILES = (16, 50, 84, 97)  # the median, a standard deviation to each side, and the shine
_USUAL_SPREAD = 1.6  # across those deviations, in tones. Other hair goes half-way to it
_LEAST_GAIN, _MOST_GAIN = 0.8, 1.4
# Hair is unlit, and stays in shadow, if it is darker than this grey and than these shares of its
# own shine and of the dye.
_UNLIT_GREY, _UNLIT_OF_SHINE, _UNLIT_OF_DYE = 32, 0.5, 0.22
# Haze or a print's faded black would turn into flat colour, so it is taken off the greys first.
_BLACK_PERCENTILE, _MOST_BLACK, _MOST_BLACK_OF_MEDIAN = 1, 20, 0.35
# A dim photo gets dimmer hair. Its brightest spots tell how dim, but they may just be dark things.
_WHITE_PERCENTILE, _WELL_LIT, _LEAST_EXPOSURE = 98, 200, 0.55
_SURROUNDINGS = 0.1  # of the hair's box, to each side: where those spots are looked for

# Spreads of Gaussians, as shares of the hair's side, which is that of a square with its area.
_EDGE_SPREAD, _HAIR_SPREAD, _BACKGROUND_SPREAD = 1 / 30, 1 / 40, 1 / 80
_LEAST_CELL = 2  # in pixels
_HAIR_PURITY, _BACKGROUND_PURITY = 4, 6  # exponents: nearby colours come from pure pixels
_THIN_HAIR_WEIGHT = 1e-4  # hair with no inside speaks only where there is no other
_STRAND_DOUBT = 0.9  # the weight that background loses where a strand may cross it
_EDGE_STEEPNESS = 3  # the outer third of the way in, colour alone tells hair from background
_CLEAR_CONTRAST = 40  # between hair and background, in RGB: here colour and matte count equally
# The shares of its lightening that hair forgoes at its edge: roots, and where it fades into shadow.
_ROOT_SHADE, _FADING_SHADE = 0.12, 0.22
_SHINE_DEPTH = 4  # an exponent: only well inside is a light patch sure to be shine
_STRAND_CONTRAST = 0.15  # added to lightened hair, whose strands cast shadows on each other

_STEPS_A_GREY = 4  # denoised greys lie between levels
_GREYS = np.arange(255 * _STEPS_A_GREY + 1) / _STEPS_A_GREY
_COVERS = np.interp(np.arange(256), (FAINT, 255), (0, 1)).astype(np.float32)
_MOST_COVERS = np.interp(np.arange(256), (LEAST_FAINT, _LIKELY_FAINT), (0, 1)).astype(np.float32)


class _Statistics(NamedTuple):
    side: float
    black: float
    median: float
    shine: float
    """These three are grey levels, the last two counted from `black`."""
    spread: float
    """In tones."""
    noise: float
    exposure: float


class _Dye(NamedTuple):
    shades: Floats
    tones: Floats
    """Of the old hair, for each of `_GREYS`."""
    middle: float
    """The tone of the old hair that becomes the new colour itself."""
    gain: float
    lift: float
    """How much lighter the hair gets, in tones; 0 if it gets darker."""
    strength: float


def measure_hair(photo: Pixels, alpha: Pixels) -> Floats | None:
    """A few numbers about the hair under this matte, or None if there is none.

    A weighted mean of several frames' statistics is as valid as each.
    """
    hair = alpha > 127
    x, y, width, height = cv2.boundingRect(hair.view(np.uint8))
    if not width:
        return None
    margin = round(_SURROUNDINGS * max(width, height))
    box = np.s_[max(y - margin, 0) : y + height + margin, max(x - margin, 0) : x + width + margin]
    photo, hair = photo[box], hair[box]
    greys = np.asarray(cv2.cvtColor(photo, cv2.COLOR_RGB2GRAY), np.uint8)
    solid = greys[hair]
    sampled = solid[:: len(solid) // _SAMPLED_SIDE**2 + 1]
    levels = np.percentile(sampled, _PERCENTILES)
    step = int(np.sqrt(hair.size) / _SAMPLED_SIDE) + 1
    darkest = np.percentile(greys[::step, ::step], _BLACK_PERCENTILE)
    black = min(darkest, _MOST_BLACK, _MOST_BLACK_OF_MEDIAN * levels[1])
    low, median, high, shine = (levels - black).clip(min=0)
    brightest = np.maximum.reduce(cv2.split(photo[::step, ::step]))
    white = np.percentile(brightest, _WHITE_PERCENTILE)
    statistics = _Statistics(
        side=np.sqrt(len(solid)),
        black=black,
        median=median,
        shine=shine,
        spread=float(to_tones(high) - to_tones(low)),
        noise=estimate_noise(greys, hair),
        exposure=np.clip(white / _WELL_LIT, _LEAST_EXPOSURE, 1),
    )
    return np.array(statistics, np.float32)


def recolour(
    photo: Pixels, alpha: Pixels, statistics: Floats, colour: Rgb, strength: float = 1
) -> Pixels:
    """The RGB photo with hair of about this colour, as far as `strength` says, from 0 to 1.

    `alpha` is the hair's matte or probability, from 0 to 255; where it is 0, nothing changes.
    Both may be a box around the hair, with some background to spare.
    """
    photo, alpha = np.ascontiguousarray(photo), np.ascontiguousarray(alpha)
    hair = _Statistics(*statistics.tolist())
    dye = _mix_dye(hair, colour, strength)
    # A power of two, so that the grid stays put while the hair's size wavers from frame to frame.
    cell = 2 ** int(np.log2(max(hair.side * _HAIR_SPREAD, _LEAST_CELL)))
    side = max(hair.side / cell, 1)
    greys = smooth_along_strands(
        np.asarray(cv2.cvtColor(photo, cv2.COLOR_RGB2GRAY), np.uint8),
        alpha,
        cell,
        side * _HAIR_SPREAD,
        hair.noise,
        amount=1 - np.exp(-dye.lift),  # all the noise that lightening would add
    )
    return _exchange(photo, alpha, greys, _survey(photo, alpha, cell, side), cell, dye)


def _mix_dye(hair: _Statistics, colour: Rgb, strength: float) -> _Dye:
    lit = hair.exposure * np.array(colour, np.float32)
    unlit = min(_UNLIT_GREY, _UNLIT_OF_SHINE * hair.shine, _UNLIT_OF_DYE * lit.max())
    middle = float(to_tones(np.maximum(hair.median, unlit)))
    gain = (_USUAL_SPREAD / max(hair.spread, _USUAL_SPREAD / _MOST_GAIN**2)) ** 0.5
    # By its strongest channel: a vivid blue is dark as a grey, yet it shows noise and edges.
    lift = max(float(to_tones(lit.max())) - middle, 0.0)
    tones = to_tones((_GREYS - hair.black).clip(min=0))
    return _Dye(make_shades(lit), tones, middle, max(gain, _LEAST_GAIN), lift, float(strength))


def _survey(photo: Pixels, alpha: Pixels, cell: int, side: float) -> Floats:
    """`(rows, columns, 7)`: near each cell, the hair's RGB and the background's, and the depth in
    the hair, from 0 at its edge to 1. `side` is the hair's, in cells.
    """
    colours, cover = _reduce(photo, cell), _reduce(alpha, cell) / 255
    blurred = cv2.GaussianBlur(cover, (0, 0), side * _EDGE_SPREAD)
    depth = np.clip(2 * blurred - 1, 0, 1)
    front_weights = cover**_HAIR_PURITY * (depth**_HAIR_PURITY + _THIN_HAIR_WEIGHT)
    front = average_nearby(colours, front_weights, side * _HAIR_SPREAD)
    may_be_strand = np.minimum(cover * 255 / FAINT, 1)
    back_weights = (1 - cover) ** _BACKGROUND_PURITY * (1 - _STRAND_DOUBT * may_be_strand)
    back = average_nearby(colours, back_weights, side * _BACKGROUND_SPREAD)
    return np.dstack([front, back, depth])


def _reduce(pixels: Pixels, cell: int) -> Floats:
    """The mean of each square of `cell` pixels."""
    height, width = pixels.shape[:2]
    whole = cv2.copyMakeBorder(pixels, 0, -height % cell, 0, -width % cell, cv2.BORDER_REPLICATE)
    while cell > 1:  # halving is several times faster than any other ratio
        whole = cv2.resize(whole, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        cell //= 2
    return whole.astype(np.float32)


@kernel
def _exchange(
    photo: Pixels, alpha: Pixels, greys: Floats, survey: Floats, cell: int, dye: _Dye
) -> Pixels:
    result = photo.copy()
    shades, tones, middle, gain, lift, strength = dye
    rows, columns, layers = survey.shape
    row, near = np.empty((columns, layers), np.float32), np.empty(layers, np.float32)
    for y in range(alpha.shape[0]):
        top, bottom, down = _between_cells(y, cell, rows)
        for column in range(columns):
            for layer in range(layers):
                upper, lower = survey[top, column, layer], survey[bottom, column, layer]
                row[column, layer] = upper + down * (lower - upper)
        for x in range(alpha.shape[1]):
            if alpha[y, x] <= LEAST_FAINT:
                continue
            left, right, across = _between_cells(x, cell, columns)
            for layer in range(layers):
                near[layer] = row[left, layer] + across * (row[right, layer] - row[left, layer])
            depth = near[6]

            # The pixel's share of hair: by its colour, as far as that can tell.
            contrast, projection, front_grey, back_grey = 0.0, 0.0, 0.0, 0.0
            for c in range(3):
                front, back = near[c], near[3 + c]
                contrast += (front - back) ** 2
                projection += (photo[y, x, c] - back) * (front - back)
                front_grey += LUMA[c] * front
                back_grey += LUMA[c] * back
            by_colour = min(max(projection / (contrast + 1), 0), _MOST_COVERS[alpha[y, x]])
            clarity = contrast / (contrast + _CLEAR_CONTRAST**2)
            cover = _COVERS[alpha[y, x]]
            cover += (by_colour - cover) * clarity * min(_EDGE_STEEPNESS * (1 - depth), 1)

            # Where hair is thin, what the two colours leave unexplained is the background's.
            own = cover * cover
            grey = front_grey + own * (greys[y, x] - back_grey - cover * (front_grey - back_grey))
            old_tone, near_tone = _tone_of(grey, tones), _tone_of(front_grey, tones)
            tone = gain * (old_tone - middle)
            # Towards its edge, dark hair is lighter for what shows through it, which is no shine.
            tone -= min(lift, 1) * (1 - depth**_SHINE_DEPTH) * max(gain * (near_tone - middle), 0)
            tone += _STRAND_CONTRAST * min(lift, 1) * depth**_SHINE_DEPTH * (old_tone - near_tone)
            tone -= lift * (1 - depth) * (_ROOT_SHADE + _FADING_SHADE * (1 - clarity))
            shade = int((min(max(tone, -TONE_RANGE), TONE_RANGE) + TONE_RANGE) * TONES_A_UNIT + 0.5)
            for c in range(3):
                front, back = near[c], near[3 + c]
                old = front + own * (photo[y, x, c] - back - cover * (front - back))
                change = strength * cover * (shades[shade, c] - min(max(old, 0), 255))
                result[y, x, c] = min(max(photo[y, x, c] + change + 0.5, 0), 255)
    return result


@kernel
def _tone_of(grey: float, tones: Floats) -> float:
    return float(tones[int(min(max(grey, 0), 255) * _STEPS_A_GREY + 0.5)])


@kernel
def _between_cells(pixel: int, cell: int, cells: int) -> tuple[int, int, float]:
    """The two cells whose centres a pixel lies between, and its share of the way to the second."""
    place = max((pixel + 0.5) / cell - 0.5, 0)
    first = int(place)
    return first, min(first + 1, cells - 1), place - first
