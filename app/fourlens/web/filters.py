"""Template filters."""

import re

from markupsafe import Markup, escape


def code(text: str) -> Markup:
    """Text, with what it has in backticks set as code."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text))))


def percent(share: float | None) -> str:
    return "–" if share is None else f"{share:.1%}"
