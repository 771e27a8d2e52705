"""Points files: bare `column,row` pairs, or a table with a header, as people type and save them."""

import csv
import io
import re
import unicodedata
from dataclasses import dataclass
from typing import Literal, TypeAlias

import charset_normalizer
import numpy as np

from fourlens.arrays import Array
from fourlens.errors import UnreadableFile, UnusableExamples
from fourlens.landcover.labels.classes import key
from fourlens.sources import Source

System: TypeAlias = Literal["pixels", "map", "lonlat"]
Row: TypeAlias = tuple[int, list[str]]

_AXES: list[tuple[System | None, set[str], set[str]]] = [
    ("pixels", {"col", "column"}, {"row"}),
    ("lonlat", {"lon", "long", "lng", "longitude"}, {"lat", "latitude"}),
    ("map", {"easting", "east"}, {"northing", "north"}),
    (None, {"x", "pointx", "xcoord"}, {"y", "pointy", "ycoord"}),
]
_SEPARATORS = ("\t", ";", ",", "|", " ")
_GROUPED = re.compile(r"-?[1-9]\d{0,2}([,.' ])\d{3}(?:\1\d{3})*")


@dataclass(frozen=True)
class Table:
    points: Array
    """`(rows, 2)`, in the order x, y."""
    system: System | None
    """None where the columns are `x` and `y`, which could be pixels or map units."""
    lines: list[int]
    columns: dict[str, list[str]]
    """The other columns."""


def read(source: Source) -> Table:
    encodings = ["utf_8", "utf_16", "cp1252"]
    text = charset_normalizer.from_bytes(source.read(), cp_isolation=encodings, threshold=1).best()
    readings = [_rows(str(text or ""), separator) for separator in _SEPARATORS]
    for rows in readings:
        for start, (_, cells) in enumerate(rows[:50]):
            if axes := _axes(cells):
                return _table(source.name, cells, rows[start + 1 :], *axes)
    rows = max(readings, key=lambda rows: sum(_is_pair(cells) for _, cells in rows))
    pairs = [(line, [cell for cell in cells if cell]) for line, cells in rows]
    while pairs and not any(_number(cell) is not None for cell in pairs[0][1]):
        del pairs[0]  # a title
    if text is None or (rows and not any(_is_pair(cells) for _, cells in pairs)):
        raise UnreadableFile(
            f"{source.name} is not a points file. Give `column,row` pairs, or a table headed `class` "
            "and `col,row`, `lon,lat` or `x,y`; or GeoJSON, a GeoPackage, a shapefile or a GeoTIFF.",
            "labels",
        )
    return _table(source.name, ["col", "row"], pairs, "pixels", 0, 1)


def _rows(text: str, separator: str) -> list[Row]:
    """Each line that has something on it and is no comment, with its number."""
    reader = csv.reader(io.StringIO(text, None), delimiter=separator, skipinitialspace=True)
    try:
        rows = [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
    except csv.Error:
        return []
    return [
        row for row in rows if any(row[1]) and not (row[1][0].startswith("#") and _is_remark(row))
    ]


def _is_remark(row: Row) -> bool:
    return not _axes(row[1]) and sum(_number(cell) is not None for cell in row[1]) < 2


def _axes(header: list[str]) -> tuple[System | None, int, int] | None:
    keys = [key(re.sub(r"[(\[].*[)\]]", "", cell)) for cell in header]  # without a unit
    for system, across, down in _AXES:
        x, y = ([i for i, name in enumerate(keys) if name in axis] for axis in (across, down))
        if x and y:
            return system, x[0], y[0]
    return None


def _is_pair(cells: list[str]) -> bool:
    filled = [cell for cell in cells if cell]
    return len(filled) == 2 and all(_number(cell) is not None for cell in filled)


def _table(
    file: str, header: list[str], rows: list[Row], system: System | None, x: int, y: int
) -> Table:
    # A line with no digit is a row of units, a footnote, or the header of a file that was joined on.
    rows = [
        (line, cells)
        for line, cells in rows
        if cells != header and re.search(r"\d", "".join(cells))
    ]
    if not rows:
        raise UnusableExamples(f"{file} has no points. Add some, or leave it out.", "labels")
    points = []
    for line, cells in rows:
        if any(cells[len(header) :]):
            raise UnreadableFile(
                f"Line {line} of {file} has {len(cells)} values where {len(header)} are expected. "
                "Put quotes around any value that holds the separator.",
                "labels",
            )
        cells += [""] * (len(header) - len(cells))
        for axis in (x, y):
            if _number(cells[axis]) is None:
                message = f"Line {line} of {file} has {cells[axis]!r} for `{header[axis]}`."
                raise UnreadableFile(f"{message} Put a number there, or remove the line.", "labels")
        points.append((_number(cells[x]), _number(cells[y])))
    if system != "lonlat":
        _refuse_doubtful_thousands(file, [(line, cells[i]) for line, cells in rows for i in (x, y)])
    others = {name: i for i, name in enumerate(header) if name and i not in (x, y)}
    columns = {name: [cells[i] for _, cells in rows] for name, i in others.items()}
    return Table(np.array(points, float), system, [line for line, _ in rows], columns)


def _number(cell: str) -> float | None:
    """A lone comma is a decimal comma. Marks that can only be grouping digits are dropped."""
    cell = unicodedata.normalize("NFKC", cell)
    text = " ".join(cell.replace("−", "-").replace("’", "'").split())
    if grouped := _GROUPED.match(text):
        mark, rest = grouped[1], text[grouped.end() :]
        if rest[:1] in (".", ",") or mark in "' " or grouped[0].count(mark) > 1:
            text = grouped[0].replace(mark, "") + rest
    text = text.replace(",", ".")
    return (
        float(text) if re.fullmatch(r"[-+]?(\d{1,30}\.?\d*|\.\d+)([eE][-+]?\d\d?)?", text) else None
    )


def _refuse_doubtful_thousands(file: str, cells: list[tuple[int, str]]) -> None:
    marked = [(line, cell) for line, cell in cells if not cell.lstrip("-").isdecimal()]
    doubtful = [
        (line, cell) for line, cell in marked if re.fullmatch(r"-?[1-9]\d{0,2}[.,]\d{3}", cell)
    ]
    # Among whole numbers, 1,234 is more likely a thousand than a fraction; it could be either.
    if doubtful and len(doubtful) < len(cells) and all(_GROUPED.fullmatch(c) for _, c in marked):
        line, cell = doubtful[0]
        raise UnreadableFile(
            f"Line {line} of {file} has {cell}, which could be thousands or a decimal. "
            "Save the numbers without a thousands separator.",
            "labels",
        )
