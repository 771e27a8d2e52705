"""Which column of a table or layer holds the class, and which its id."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

from fourlens.errors import InvalidOption, UnusableExamples
from fourlens.io.labels import tidy_label
from fourlens.landcover.legend import HEX_COLOUR

Columns: TypeAlias = Mapping[str, Sequence[Any]]

FILE_NAME = "filename"
_NAME_COLUMNS = ("class", "label", "classname", "landcover", "cname", "category")
_ID_COLUMNS = ("classid", "classvalue", "classcode", "code", "cid", "class", "label", "id")
_COLOUR_COLUMNS = ("colour", "color")
SPREADSHEET_ERROR = re.compile(r"#(N/A|[A-Z/0]+[!?])")
_NOT_A_NUMBER = {"na", "n/a", "nan", "null", "inf"}


class ClassLabel(NamedTuple):
    name: str
    """Empty where a row has none."""
    code: int | None
    colour: str | None = None


def column_key(column: str) -> str:
    return re.sub(r"[\W_]", "", column.casefold())


def read_class_labels(
    file: str, columns: Columns, chosen: str | None, several: bool
) -> list[ClassLabel] | None:
    """Each row's class, or None where no column gives one and the file's name must.

    Among `several` files, each may be one class, so no column is guessed at.
    """
    if chosen == FILE_NAME:
        return None
    texts = {column_key(name): read_column(values) for name, values in columns.items()}
    titles = [tidy_label(title) for title in columns]
    if chosen and column_key(chosen) not in texts:
        known = ", ".join(titles) or "none"
        message = f"{file} has no field {chosen!r}. Set `class_field` to one that it has: {known}."
        raise InvalidOption(message, "class_field")
    column = column_key(chosen) if chosen else _find_obvious_column(file, texts, titles, several)
    if column is None:
        return None
    names = texts[column]
    are_codes = all(parse_integer(name) is not None for name in names if name)
    ids = {} if are_codes else _find_ids(names, texts, drop_clashes=bool(chosen))
    colours = _find_colours(names, texts)
    return [
        ClassLabel(name, ids.get(name, parse_integer(name)), colours.get(name)) for name in names
    ]


def parse_integer(text: str) -> int | None:
    return int(text) if re.fullmatch(r"-?\d{1,18}", text) else None


def read_column(values: Sequence[Any]) -> list[str]:
    """Among codes, "NA" is a gap. Among names, it may be one."""
    texts = [_read_cell(value) for value in values]
    gaps = {text for text in set(texts) if text and parse_integer(text) is None}
    if len(gaps) < len(set(texts) - {""}) and all(gap.lower() in _NOT_A_NUMBER for gap in gaps):
        return ["" if text in gaps else text for text in texts]
    return texts


def _read_cell(value: Any) -> str:
    if value is None or value != value:  # NaN, in whichever type
        return ""
    text = tidy_label(str(value).rstrip("\0\x1a"))  # padding, and DOS's end of file
    if SPREADSHEET_ERROR.fullmatch(text):
        return ""
    if re.fullmatch(r"-?\d(\.\d+)?[eE]\+\d\d", text) and float(text).is_integer():
        return str(int(float(text)))  # as NumPy saves a code
    return re.sub(r"^(-?\d+)[.,]0+$", r"\1", text)


def _find_obvious_column(
    file: str, texts: dict[str, list[str]], titles: list[str], several: bool
) -> str | None:
    if named := [column for column in _NAME_COLUMNS if column in texts]:
        return next((column for column in named if _has_words(texts[column])), named[0])
    # A class column has few values, each used again and again.
    repeating = [c for c, values in texts.items() if 1 < len(set(values) - {""}) < len(values)]
    worded = [c for c in repeating if _has_words(texts[c])]
    likely = worded or [c for c in repeating if c in _ID_COLUMNS] or repeating
    if len(likely) > 1 or (likely and several):
        raise UnusableExamples(
            f"It is not clear which field of {file} holds the class. "
            f"Set `class_field` to one of: {', '.join(titles)}; or to `{FILE_NAME}`.",
            "class_field",
        )
    return next(iter(likely), None)


def _find_ids(names: list[str], texts: dict[str, list[str]], drop_clashes: bool) -> dict[str, int]:
    for column in (column for column in _ID_COLUMNS if column in texts):
        pairs = {
            (name, parse_integer(text))
            for name, text in zip(names, texts[column], strict=True)
            if name
        }
        ids = {name: code for name, code in pairs if code is not None}
        distinct = len(set(ids.values()))
        # A plain `id` may number the rows, or be the constant that some editors add.
        if len(ids) == len(pairs) and (distinct > 1 or column != "id"):
            return {} if drop_clashes and distinct < len(ids) else ids
    return {}


def _find_colours(names: list[str], texts: dict[str, list[str]]) -> dict[str, str]:
    cells = next((texts[column] for column in _COLOUR_COLUMNS if column in texts), [])
    pairs = zip(names, cells, strict=False)
    return {name: cell.lower() for name, cell in pairs if re.fullmatch(HEX_COLOUR, cell)}


def _has_words(values: list[str]) -> bool:
    return any(re.search(r"[^\W\d]", value) for value in values)
