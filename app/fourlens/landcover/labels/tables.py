"""Points files: bare `column,row` pairs, or a table with a header, as people type and save them."""

import csv
import io
import re
import unicodedata
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from fourlens.errors import UnreadableFile, UnusableExamples
from fourlens.io.sources import Source
from fourlens.io.text import decode_text
from fourlens.landcover.labels.class_field import SPREADSHEET_ERROR, column_key
from fourlens.numeric.arrays import Floats

System: TypeAlias = Literal["pixels", "map", "lonlat"]
Row: TypeAlias = tuple[int, list[str]]

_AXES: list[tuple[System | None, set[str], set[str]]] = [
    ("pixels", {"col", "column"}, {"row"}),
    ("lonlat", {"lon", "long", "lng", "longitude"}, {"lat", "latitude"}),
    ("map", {"easting", "east"}, {"northing", "north"}),
    (None, {"x", "pointx", "xcoord"}, {"y", "pointy", "ycoord"}),
]
_HEADER_WITHIN = 50  # lines; a receiver's export begins with a preamble
_LONGEST_HEADING = 200  # finding the unit in a longer one takes quadratic time
_UNIT = re.compile(r"[(\[].*[)\]]")
_SEPARATORS = ("\t", ";", ",", "|", " ")
_DECIMAL = re.compile(r"[-+]?(\d{1,30}\.?\d*|\.\d+)([eE][-+]?\d\d?)?")
_GROUPED = re.compile(r"-?[1-9]\d{0,2}([,.' ])\d{3}(?:\1\d{3})*")
_THOUSANDS_OR_DECIMAL = re.compile(r"[-−]?[1-9]\d{0,2}[.,]\d{3}")
_TOTALS = {"total", "totals", "grandtotal", "sum", "summe", "gesamt", "totale", "totaal"}
_FORMULA_GUARD = re.compile(r"^'(?=[=+\-@])")  # what keeps a spreadsheet from running a name


@dataclass(frozen=True)
class Table:
    points: Floats
    """`(rows, 2)`, in the order x, y."""
    system: System | None
    """None where the columns are `x` and `y`, which could be pixels or map units."""
    lines: list[int]
    columns: dict[str, list[str]]
    """The other columns."""


def read_table(source: Source) -> Table:
    text = decode_text(source.read())
    readings = [_split_rows(text, separator) for separator in _SEPARATORS]
    for rows in readings:
        for start, (_, cells) in enumerate(rows[:_HEADER_WITHIN]):
            if axes := _find_axes(cells):
                return _build_table(source.name, cells, rows[start + 1 :], *axes)
    rows = max(readings, key=_count_pairs)
    pairs = [(line, [cell for cell in cells if cell]) for line, cells in rows]
    while pairs and not any(_parse_number(cell) is not None for cell in pairs[0][1]):
        _refuse_half_a_header(source.name, *pairs.pop(0))  # else it is a title
    if rows and not any(_is_pair(cells) for _, cells in pairs):
        raise UnreadableFile(
            f"{source.name} is not a points file. Give `column,row` pairs, or a table headed `class` "
            "and `col,row`, `lon,lat` or `x,y`; or GeoJSON, a GeoPackage, a shapefile or a GeoTIFF.",
            "labels",
        )
    return _build_table(source.name, ["col", "row"], pairs, "pixels", 0, 1)


def _split_rows(text: str, separator: str) -> list[Row]:
    """Each line that has something on it and is no comment, with its number."""
    reader = csv.reader(io.StringIO(text, None), delimiter=separator, skipinitialspace=True)
    try:
        rows = [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
    except csv.Error:
        return []
    return [(line, cells) for line, cells in rows if any(cells) and not _is_comment(cells)]


def _refuse_half_a_header(file: str, line: int, cells: list[str]) -> None:
    """Under `class,col`, the two numbers are no column and row."""
    if len(cells) == 2 and {"class", "label"} & set(map(column_key, cells)):
        raise UnreadableFile(
            f"Line {line} of {file} heads only one coordinate. Give both: `col,row`, `lon,lat` or "
            "`x,y`.",
            "labels",
        )


def _is_comment(cells: list[str]) -> bool:
    """A header or a point may begin with # too."""
    if not cells[0].startswith("#") or SPREADSHEET_ERROR.fullmatch(cells[0]):
        return False
    numbers = [cell for cell in cells if _parse_number(cell) is not None]
    return not _find_axes(cells) and len(numbers) < 2


def _find_axes(header: list[str]) -> tuple[System | None, int, int] | None:
    keys = [column_key(_UNIT.sub("", cell[:_LONGEST_HEADING])) for cell in header]
    for system, across, down in _AXES:
        x, y = ([i for i, name in enumerate(keys) if name in axis] for axis in (across, down))
        if x and y:
            return system, x[0], y[0]
    return None


def _count_pairs(rows: list[Row]) -> int:
    return len([cells for _, cells in rows if _is_pair(cells)])


def _is_pair(cells: list[str]) -> bool:
    filled = [cell for cell in cells if cell]
    return len(filled) == 2 and all(_parse_number(cell) is not None for cell in filled)


def _build_table(
    file: str, header: list[str], rows: list[Row], system: System | None, x: int, y: int
) -> Table:
    # A line with no digit is a row of units, a footnote, or the header of a file that was joined on.
    rows = [
        (line, cells)
        for line, cells in rows
        if cells != header and re.search(r"\d", "".join(cells))
    ]
    if rows and column_key(rows[-1][1][0]) in _TOTALS:
        rows.pop()
    if not rows:
        raise UnusableExamples(f"{file} has no points. Add some, or leave it out.", "labels")
    for line, cells in rows:
        if any(cells[len(header) :]):
            raise UnreadableFile(
                f"Line {line} of {file} has {len(cells)} values where {len(header)} are expected. "
                "Put quotes around any value that holds the separator.",
                "labels",
            )
        cells += [""] * (len(header) - len(cells))
        for axis in (x, y):
            if _parse_number(cells[axis]) is None:
                message = f"Line {line} of {file} has {cells[axis]!r} for `{header[axis]}`."
                raise UnreadableFile(f"{message} Put a number there, or remove the line.", "labels")
    coordinates = [(line, cells[axis]) for line, cells in rows for axis in (x, y)]
    if system != "lonlat":
        coordinates = _without_thousands_marks(coordinates)
        _refuse_doubtful_thousands(file, coordinates)
    points = np.array([_parse_number(cell) for _, cell in coordinates], float).reshape(-1, 2)
    others = {name: i for i, name in enumerate(header) if name and i not in (x, y)}
    columns = {
        name: [_FORMULA_GUARD.sub("", cells[i]) for _, cells in rows] for name, i in others.items()
    }
    return Table(points, system, [line for line, _ in rows], columns)


def _parse_number(cell: str) -> float | None:
    """A lone comma is a decimal comma. Marks that can only be grouping digits are dropped."""
    cell = unicodedata.normalize("NFKC", cell)
    text = " ".join(cell.replace("−", "-").replace("’", "'").split())
    if grouped := _GROUPED.match(text):
        mark, rest = grouped[1], text[grouped.end() :]
        if rest[:1] in (".", ",") or mark in "' " or grouped[0].count(mark) > 1:
            text = grouped[0].replace(mark, "") + rest
    text = text.replace(",", ".")
    return float(text) if _DECIMAL.fullmatch(text) else None


def _without_thousands_marks(cells: list[tuple[int, str]]) -> list[tuple[int, str]]:
    """Beside 619,410.5, the comma of 620,115 marks thousands too."""
    marks = {
        grouped[1]
        for _, cell in cells
        if (grouped := _GROUPED.match(cell.lstrip("−"))) and re.search(r"[.,].*[.,]", cell)
    }
    return [
        (line, "".join(c for c in cell if c not in marks))
        if _THOUSANDS_OR_DECIMAL.fullmatch(cell)
        else (line, cell)
        for line, cell in cells
    ]


def _refuse_doubtful_thousands(file: str, cells: list[tuple[int, str]]) -> None:
    plain = [(line, cell.lstrip("-−")) for line, cell in cells]
    marked = [(line, cell) for line, cell in plain if not cell.isdecimal()]
    doubtful = [(line, cell) for line, cell in cells if _THOUSANDS_OR_DECIMAL.fullmatch(cell)]
    # Among whole numbers, 1,234 is more likely a thousand than a fraction; it could be either.
    if doubtful and len(doubtful) < len(cells) and all(_GROUPED.fullmatch(c) for _, c in marked):
        line, cell = doubtful[0]
        raise UnreadableFile(
            f"Line {line} of {file} has {cell}, which could be thousands or a decimal. "
            "Save the numbers without a thousands separator.",
            "labels",
        )
