"""Long lists, a page at a time."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar
from urllib.parse import urlencode

from flask import request, url_for

Item = TypeVar("Item")

PICTURES_A_PAGE, ROWS_A_PAGE = 60, 200


@dataclass(frozen=True)
class Paged(Generic[Item]):
    """The part of `every` that the request's `page` asks for."""

    every: Sequence[Item]
    size: int = PICTURES_A_PAGE

    @property
    def count(self) -> int:
        return max(math.ceil(len(self.every) / self.size), 1)

    @property
    def number(self) -> int:
        """The last page stands in for one that an edit has emptied."""
        return min(max(request.args.get("page", 1, type=int), 1), self.count)

    @property
    def start(self) -> int:
        return (self.number - 1) * self.size

    @property
    def shown(self) -> Sequence[Item]:
        return self.every[self.start : self.start + self.size]

    def address(self, number: int) -> str:
        path = url_for(request.endpoint or "", **request.view_args or {})
        return f"{path}?{urlencode(request.args.to_dict() | {'page': str(number)})}"
