"""Template filters."""

import re
from collections.abc import Sequence

from markdown_it import MarkdownIt
from markupsafe import Markup, escape

from fourlens.core.operation import Operation
from fourlens.core.reports import Saved
from fourlens.web.scores import explained

_HECTARES_A_KM2, _M2_A_KM2 = 100, 10**6
_MOST_OF_A_UNIT = 90  # seconds or minutes; from there, the next unit rounds well enough
_MOST_NAMED = 3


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


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def named_files(names: Sequence[str]) -> str:
    """Their folders, where they have some, and a count where that leaves any unnamed."""
    tops = list(dict.fromkeys(name.partition("/")[0] for name in names))
    if len(names) == 1:
        return names[0]
    listed = ", ".join(tops[:_MOST_NAMED]) + (", …" if len(tops) > _MOST_NAMED else "")
    is_whole = len(names) == len(tops) <= _MOST_NAMED
    return listed if is_whole else f"{listed} ({counted(len(names), 'file')})"


def markdown(text: str) -> Markup:
    """A model's card. An imported one is a stranger's text, so it gets no HTML, pictures or links."""
    parser = MarkdownIt("js-default").disable("image")
    for rule in ("link_open", "link_close"):
        parser.add_render_rule(rule, lambda *_: "")
    tokens = parser.parse(text)
    for token in tokens:
        token.attrs.clear()  # a column's alignment is an inline style, which the pages forbid
        if token.type.startswith("heading"):
            token.tag = "h3"
    return Markup(parser.renderer.render(tokens, parser.options, {}))


def result_template(operation: Operation) -> str:
    return "models/saved.html" if operation.report is Saved else f"{operation.name}.html"


ALL = {
    function.__name__: function
    for function in (
        code,
        percent,
        area,
        duration,
        counted,
        named_files,
        markdown,
        explained,
        result_template,
    )
}
