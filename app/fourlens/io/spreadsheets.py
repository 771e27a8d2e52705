"""CSV that spreadsheets open as text, never as formulas."""

import csv
import io
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import IO, Any

from fourlens.io.text import decode_text

_FORMULA_STARTS = ("=", "+", "-", "@")


def write_csv(file: IO[str], columns: Iterable[str], rows: Iterable[Mapping[str, Any]]) -> None:
    file.write("\ufeff")  # without it, Excel garbles every accent
    writer = csv.DictWriter(file, list(columns))
    writer.writeheader()
    _write_rows(writer, rows)


def append_csv(path: Path, rows: list[dict[str, Any]]) -> None:
    """Add rows to a table, which is made if need be. One that was saved again keeps its own columns."""
    if not rows:
        return
    with path.open("a+b") as file:
        if not (size := file.tell()):
            file.write(csv_bytes(rows))
            return
        file.seek(0)
        header = decode_text(file.readline()).strip()
        separator = max(",;\t", key=header.count)
        file.seek(size - 1)
        text = io.StringIO(newline="")
        text.write("" if file.read() == b"\n" else "\r\n")
        columns = next(csv.reader([header], delimiter=separator))
        _write_rows(csv.DictWriter(text, columns, extrasaction="ignore", delimiter=separator), rows)
        file.write(text.getvalue().encode(errors="replace"))


def csv_bytes(rows: list[dict[str, Any]]) -> bytes:
    text = io.StringIO(newline="")
    write_csv(text, dict.fromkeys(column for row in rows for column in row), rows)
    return text.getvalue().encode(errors="replace")


def _write_rows(writer: "csv.DictWriter[str]", rows: Iterable[Mapping[str, Any]]) -> None:
    writer.writerows({column: _as_text(value) for column, value in row.items()} for row in rows)


def _as_text(value: Any) -> Any:
    if isinstance(value, str) and value.lstrip().startswith(_FORMULA_STARTS):
        return f"'{value}"
    return value
