"""Line charts as SVG."""

from collections.abc import Mapping, Sequence
from html import escape

import numpy as np

from fourlens.io.drawing import distinct_colour
from fourlens.io.names import readable

# The layout, in pixels, for text of 12.
_WIDTH = 720
_LEFT, _RIGHT, _TOP, _BOTTOM = 64, 540, 16, 290  # of the plot; the legend is to its right
_LINE_HEIGHT = 18
_HALF_LETTER = 4  # from a line of text's middle down to its baseline
_X_TITLE_Y, _Y_TITLE_X, _LEAST_HEIGHT = _BOTTOM + 40, 14, _BOTTOM + 50
_Y_NAMES_X = _LEFT - 8
_KEY_X, _KEY_LENGTH, _LEGEND_X = _RIGHT + 16, 14, _RIGHT + 36
_LONGEST_NAME = 22  # the letters that fit in the legend
_MOST_X_NAMES = 14  # more would overlap
_MOST_TICK_GAPS = 6  # before the range is widened to round numbers


def line_chart(
    lines: Mapping[str, tuple[Sequence[float], Sequence[float]]],
    x_title: str,
    y_title: str,
    x_names: Sequence[str] = (),
    colours: Sequence[str] = (),
) -> bytes:
    """`lines` maps each name to its x and y values. `x_names` label x = 0, 1, 2 and so on."""
    if len(x_names) > 1:
        x_ticks = [float(x) for x in range(len(x_names))]
    else:
        x_ticks = _ticks([float(x) for xs, _ in lines.values() for x in xs])
        x_names = [f"{x:g}" for x in x_ticks]
    y_ticks = _ticks([float(y) for _, ys in lines.values() for y in ys])

    def across(x: float) -> float:
        return round(float(np.interp(x, (x_ticks[0], x_ticks[-1]), (_LEFT, _RIGHT))), 1)

    def up(y: float) -> float:
        return round(float(np.interp(y, (y_ticks[0], y_ticks[-1]), (_BOTTOM, _TOP))), 1)

    parts = [
        _text((_LEFT + _RIGHT) / 2, _X_TITLE_Y, x_title),
        f'<g transform="rotate(-90)">{_text(-(_TOP + _BOTTOM) / 2, _Y_TITLE_X, y_title)}</g>',
    ]
    for y in y_ticks:
        parts.append(f'<path d="M{_LEFT} {up(y)}H{_RIGHT}" stroke="#e2e5e9"/>')
        parts.append(_text(_Y_NAMES_X, up(y) + _HALF_LETTER, f"{y:g}", "end"))
    step = len(x_ticks) // _MOST_X_NAMES + 1
    for x, name in zip(x_ticks[::step], x_names[::step], strict=True):
        parts.append(_text(across(x), _BOTTOM + _LINE_HEIGHT, name))
    for index, (name, (xs, ys)) in enumerate(lines.items()):
        colour = colours[index] if colours else "#" + bytes(distinct_colour(index)).hex()
        stroke = f'fill="none" stroke="{colour}" stroke-width="2.5" stroke-linecap="round"'
        points = [f"{across(x)},{up(y)}" for x, y in zip(xs, ys, strict=True)]
        points += points[-1:]  # so that a line of one point shows as a dot
        parts.append(f'<polyline points="{" ".join(points)}" {stroke}/>')
        key_y = _TOP + _HALF_LETTER + _LINE_HEIGHT * index
        parts.append(f'<path d="M{_KEY_X} {key_y}h{_KEY_LENGTH}" {stroke}/>')
        parts.append(_text(_LEGEND_X, key_y + _HALF_LETTER, name[:_LONGEST_NAME], "start"))
    height = max(_LEAST_HEIGHT, _TOP + _LINE_HEIGHT * len(lines))
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {height}" width="{_WIDTH}" '
        f'height="{height}" font-family="sans-serif" font-size="12" fill="#333">'
        f'<rect width="100%" height="100%" fill="#fff"/>{"".join(parts)}</svg>'
    ).encode()


def _ticks(values: Sequence[float]) -> list[float]:
    """Round numbers that span the values."""
    low, high = min(values, default=0), max(values, default=1)
    span = high - low
    if span == 0:
        span = abs(high) or 1
    least_step = span / _MOST_TICK_GAPS
    power = 10 ** np.floor(np.log10(least_step))
    step = next(factor * power for factor in (1, 2, 5, 10) if factor * power >= least_step)
    last = int(np.ceil(high / step)) or 1
    first = min(int(np.floor(low / step)), last - 1)  # a flat line at 100% gets no axis above it
    return [float(n * step) for n in range(first, last + 1)]


def _text(x: float, y: float, words: str, anchor: str = "middle") -> str:
    shown = escape(readable(words))
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}">{shown}</text>'
