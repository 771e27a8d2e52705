"""The `Prefer` header of RFC 7240."""

import re
from typing import NamedTuple, Self

from werkzeug.http import parse_list_header

_LONGEST_WAIT = 100  # in seconds: a waiting request holds a thread
_SECONDS = re.compile(r"[0-9]+")


class Preferences(NamedTuple):
    respond_async: bool
    wait: float | None

    @classmethod
    def parse(cls, header: str) -> Self:
        """Names have no letter case, values may be quoted, and the first of each counts."""
        given: dict[str, str] = {}
        for item in parse_list_header(header):
            # What follows a `;` is a parameter, but people write `respond-async; wait=60` too.
            for part in item.split(";"):
                name, _, value = part.partition("=")
                given.setdefault(name.strip().lower(), value.strip().strip('"'))
        wait = given.get("wait", "")
        seconds = min(float(wait), _LONGEST_WAIT) if _SECONDS.fullmatch(wait) else None
        return cls("respond-async" in given, seconds)
