"""The date that a document gives as its own."""

import re
from collections.abc import Iterator
from datetime import date, timedelta
from typing import Literal, NamedTuple

_YEAR, _DAY = r"(?:19|20)\d\d", r"\d\d?(?:st|nd|rd|th|er|º)?"
_MONTH = r"[^\W\d_]{3,12}\.?"
# These only say where a date may stand. dateparser reads it, in any of its languages.
_IN_FIGURES = (
    rf"(?P<first>\d\d?)(?P<mark>[./-]) ?(?P<second>\d\d?)(?P=mark) ?(?:{_YEAR}|(?<! )\d\d)"
)
_YEAR_FIRST = rf"{_YEAR}(?:[./-]\d\d?[./-]\d\d?| ?年 ?\d\d? ?月 ?\d\d? ?日)"
_IN_WORDS = rf"(?:{_DAY}\.?[ -](?:de |of )?{_MONTH},?[ -](?:de )?|{_MONTH} {_DAY}(?:, ?| )){_YEAR}"
_DATE = re.compile(
    rf"(?<![\d/.-])(?:{_IN_FIGURES}|(?P<iso>{_YEAR_FIRST})|\b{_IN_WORDS})(?![\d/-]|\.\d)"
)

_NAMES_IT = re.compile(
    r"(?:^|\s)(?:(?:invoice|bill|statement|document|issue|receipt|revision) date|date of issue|issued(?: on)?"
    r"|(?:rechnungs|beleg|ausstellungs|factuur|faktura)datum|date de factur\w+|date d.émission"
    r"|fecha de (?:factura|emisión))\W*$",
    re.IGNORECASE,
)
# "Date" alone must open its line or its column: after any word, it is likely the date of that.
_SAYS_DATE = re.compile(
    r"(?:^|[\d,;|]\s|\s\s)(?:dated?|datum|fecha|data|dato|дата|日期)\W*$", re.IGNORECASE
)
_PLACE = re.compile(r"\s*(?:[^\W\d_][^\d:,]{0,30}, (?:den |le |a )?)?")  # as in "Berlin, den"
_LANGUAGES = [
    "en",
    "de",
    "fr",
    "es",
    "it",
    "pt",
    "nl",
    "sv",
    "da",
    "nb",
    "pl",
    "cs",
    "tr",
    "ru",
    "zh",
]
_OPENING_LINES = 15  # of a letter or of minutes
_MONTHS = 12
_POSTDATED = timedelta(days=31)  # a date further ahead is a deadline
# How plainly a mention is the document's own date, from the plainest.
_NAMED, _AFTER_DATE, _ALONE, _ANYWHERE = range(4)


class _Mention(NamedTuple):
    rank: int
    day: date | None
    """None where it could be either of two."""


def find_date(first_page: str) -> date | None:
    """None unless the page's plainest mentions of a date all mean the same one."""
    mentions = list(_find_mentions(first_page))
    best = min((mention.rank for mention in mentions), default=None)
    days = {mention.day for mention in mentions if mention.rank == best}
    if len(days) != 1:
        return None
    (day,) = days
    return day if day and day <= date.today() + _POSTDATED else None


def _find_mentions(text: str) -> Iterator[_Mention]:
    lines = [line for line in text.splitlines() if line.strip()]
    orders = {order for match in _DATE.finditer(text) if (order := _tell_order(match))}
    for number, line in enumerate(lines):
        above = lines[number - 1] if number else ""
        for match in _DATE.finditer(line):
            before, after = line[: match.start()], line[match.end() :]
            rank = _rank(above, before, after, number)
            if rank == _ANYWHERE or (rank == _ALONE and not re.search(_YEAR, match[0])):  # 1.2.24
                continue
            own = _tell_order(match)
            possible = [own] if own else orders if len(orders) == 1 else ["DMY", "MDY"]
            if days := {day for order in possible if (day := _parse(match, order))}:
                yield _Mention(rank, days.pop() if len(days) == 1 else None)


def _rank(above: str, before: str, after: str, line_number: int) -> int:
    is_alone = not (before + after).strip(" .")
    for rank, label in ((_NAMED, _NAMES_IT), (_AFTER_DATE, _SAYS_DATE)):
        if label.search(before) or (is_alone and label.match(above.strip())):
            return rank
    is_headed = above.rstrip().endswith(":") or "dat" in above.casefold()  # by some other label
    opens = line_number < _OPENING_LINES and _PLACE.fullmatch(before) and not after.strip(" .")
    return _ALONE if opens and not is_headed else _ANYWHERE


def _tell_order(match: re.Match[str]) -> Literal["DMY", "MDY"] | None:
    """Of a date in figures, if it shows it. Those who put the month first write no dots."""
    if not match["first"]:
        return None
    if int(match["second"]) > _MONTHS:
        return "MDY"
    return "DMY" if int(match["first"]) > _MONTHS or match["mark"] == "." else None


def _parse(match: re.Match[str], order: str) -> date | None:
    import dateparser

    found = dateparser.parse(
        match[0],
        languages=["en"] if match["first"] else _LANGUAGES,
        settings={
            "DATE_ORDER": "YMD" if match["iso"] else order,
            "STRICT_PARSING": True,
            "PARSERS": ["absolute-time"],
            "PREFER_DATES_FROM": "past",
        },
    )
    return found.date() if found else None
