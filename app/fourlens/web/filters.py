"""Template filters."""

import re
from collections.abc import Mapping
from typing import Any

from markupsafe import Markup, escape

from fourlens.core.operation import Operation
from fourlens.core.reports import Saved

_HECTARES_A_KM2, _M2_A_KM2 = 100, 10**6
_MOST_OF_A_UNIT = 90  # seconds or minutes; from there, the next unit rounds well enough


def code(text: str) -> Markup:
    """Text, with what it has in backticks set as code."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text))))


def percent(share: float | None) -> str:
    return "–" if share is None else f"{share:.1%}"


def area(km2: float, like: float | None = None) -> str:
    """In km², hectares or m², whichever suits it, or suits the area that it stands beside."""
    size = km2 if like is None else like
    if size >= 1:
        return f"{km2:,.2f} km²"
    if size * _HECTARES_A_KM2 >= 1:
        return f"{km2 * _HECTARES_A_KM2:,.2f} ha"
    return f"{km2 * _M2_A_KM2:,.0f} m²"


def duration(seconds: float) -> str:
    minutes = seconds / 60
    if seconds < _MOST_OF_A_UNIT:
        return f"{seconds:.0f} s"
    if minutes < _MOST_OF_A_UNIT:
        return f"{minutes:.0f} min"
    return f"{minutes / 60:.1f} h"


def headline_scores(scores: Mapping[str, Any]) -> dict[str, str]:
    """Those of a model's scores that are single shares, under readable titles."""
    shares = {name: value for name, value in scores.items() if isinstance(value, float)}
    return {name.replace("_", " ").capitalize(): percent(value) for name, value in shares.items()}


def result_template(operation: Operation) -> str:
    return "models/saved.html" if operation.report is Saved else f"{operation.name}.html"


ALL = {
    function.__name__: function
    for function in (code, percent, area, duration, headline_scores, result_template)
}
