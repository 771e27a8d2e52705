"""The page number in a header or a footer."""

import re
from dataclasses import dataclass

_PAGE = (
    r"(?:page|seite|blatt|p[áa]gina|p[áa]g|side|sida|sivu|strona|strana|oldal|стр(?:аница)?|p|s)"
)
_OF = r"(?:of|von|de|di|sur|van|av|af|z|из|/|\|)"
_NUMBER = r"(\d{1,3})(?![\d/]|[.,:]\d)"
# From the plainest to the most doubtful. A fraction counts only alone, since it may be a date.
_STATED = [
    re.compile(rf"\b{_PAGE}[.:]?\s*(\d{{1,3}})\s*{_OF}\s*{_NUMBER}", re.IGNORECASE),
    re.compile(
        rf"(?:^|\s)(\d{{1,3}}) ?(?:of|von|sur|/) ?{_NUMBER}\s*$", re.IGNORECASE | re.MULTILINE
    ),
    re.compile(rf"\b(?=\w\w){_PAGE}[.:]?\s*{_NUMBER}()|第\s*(\d+)\s*[页頁]", re.IGNORECASE),
    re.compile(r"^[\s\-–—(\[]*(\d{1,3})()[\s\-–—)\]]*$", re.MULTILINE),
]
_AT_A_LINE_END = re.compile(r"^\s*(\d{1,4})(?=\s|$)|(?<=\s)(\d{1,4})\s*$", re.MULTILINE)
_ROMAN = {
    "i": 1,
    "ii": 2,
    "iii": 3,
    "iv": 4,
    "v": 5,
    "vi": 6,
    "vii": 7,
    "viii": 8,
    "ix": 9,
    "x": 10,
}


@dataclass(frozen=True)
class PageNumber:
    stated: int | None
    total: int | None
    possible: frozenset[int]
    """The numbers that stand where a running head has its page number."""


def read_page_number(margins: str) -> PageNumber:
    possible = {int(start or end) for start, end in _AT_A_LINE_END.findall(margins)}
    for pattern in _STATED:
        for match in pattern.finditer(margins):
            number, total = int(match[1] or match[3]), int(match[2]) if match[2] else None
            if total is None or number <= total:
                return PageNumber(number, total, frozenset(possible - {total} | {number}))
    roman = next(
        (_ROMAN[line] for line in map(str.strip, margins.splitlines()) if line in _ROMAN), None
    )
    return PageNumber(roman, None, frozenset({*possible, roman} if roman else possible))
