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

# A label must open its line or its column: after a word, as in "Previous", it is some other date's.
_COLUMN = r"(?:^\s*|[\d,;|]\s|\s\s)"
_NAMES_IT = re.compile(
    rf"{_COLUMN}(?:(?:invoice|bill|statement|document|issue|receipt|revision) date|date of issue"
    r"|(?:rechnungs|beleg|ausstellungs|factuur|faktura)datum|date de factur\w+|date d.émission"
    r"|fecha de (?:factura|emisión))\W*$",
    re.IGNORECASE,
)
_SAYS_DATE = re.compile(
    rf"{_COLUMN}(?:(?i:date|datum|fecha|data|dato|дата|日期)|Dated|DATED|Issued)\W*$"
)
_GOES_ON = re.compile(r",? [a-z]{2,}\b(?!:)")  # then the date is part of a sentence
# A date on a line of its own is a letter's or a meeting's. Under any other heading it is that heading's.
_ADDRESS = re.compile(r"\d{4}|\d, |@|www\.|^$")
_MEETING = re.compile(r"meeting|minutes|sitzung|protokoll", re.IGNORECASE)
_GREETING = re.compile(
    r"\s*(?:dear|sehr geehrte|liebe|cher|chère|madame|monsieur|estimad|geachte)", re.IGNORECASE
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
        for match in _DATE.finditer(line):
            rank = _rank(lines, number, line[: match.start()], line[match.end() :])
            if rank == _ANYWHERE or (rank == _ALONE and not re.search(_YEAR, match[0])):  # 1.2.24
                continue
            own = _tell_order(match)
            possible = [own] if own else orders if len(orders) == 1 else ["DMY", "MDY"]
            if days := {day for order in possible if (day := _parse(match, order))}:
                yield _Mention(rank, days.pop() if len(days) == 1 else None)


def _rank(lines: list[str], number: int, before: str, after: str) -> int:
    """Of a date on line `number`, between `before` and `after`."""
    above, below = lines[number - 1] if number else "", lines[number + 1 : number + _OPENING_LINES]
    if _GOES_ON.match(after):
        return _ANYWHERE
    is_alone = not (before + after).strip(" .")
    for rank, label in ((_NAMED, _NAMES_IT), (_AFTER_DATE, _SAYS_DATE)):
        if label.search(before) or (is_alone and label.match(above.strip())):
            return rank
    if number >= _OPENING_LINES or after.strip(" .") or not _PLACE.fullmatch(before):
        return _ANYWHERE
    greetings = [bool(_GREETING.match(line)) for line in below]
    is_letter = any(greetings if _ADDRESS.search(above) else greetings[:1])
    is_dateline = is_letter or before.endswith((" den ", " le ")) or _MEETING.search(above)
    return _ALONE if is_dateline and not above.rstrip().endswith(":") else _ANYWHERE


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
