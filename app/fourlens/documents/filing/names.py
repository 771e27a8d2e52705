"""The names that documents are filed under."""

import re
from collections.abc import Sequence
from pathlib import Path

from fourlens.documents.options import NAME_FIELD, SortOptions
from fourlens.documents.reports import Filed
from fourlens.io.names import TakenNames, safe_file_name

REVIEW_FOLDER = "_review"

_JOINTS = " _-.,"


def assign_names(documents: Sequence[Filed], options: SortOptions) -> None:
    """Names that differ even where letter case does not count. An unreadable file keeps its own."""
    taken = TakenNames()
    for document in documents:
        own = Path(safe_file_name(document.file.rpartition("/")[2]))
        stem, suffix = own.stem, own.suffix
        if not document.whole:
            stem += f" pages {document.first_page}-{document.last_page}"
        if not document.error:
            values = {"date": str(document.date or ""), "type": document.label or "", "name": stem}
            stem = safe_file_name(fill_in(options.rename, values) or stem)
            suffix = ".pdf" if options.searchable else suffix
        folder = safe_file_name(document.label) if document.label else REVIEW_FOLDER
        document.filed_as = taken.claim(f"{folder}/{stem}", suffix)


def fill_in(pattern: str, values: dict[str, str]) -> str:
    """A field that has no value goes, with its brackets and with what joined it to the rest."""
    for name in (name for name, value in values.items() if not value):
        field = rf"(?:\({{{name}}}\)|\[{{{name}}}\]|{{{name}}})"
        joint = f"[{re.escape(_JOINTS)}]*"
        pattern = re.sub(rf"{joint}{field}$|{field}{joint}", "", pattern)
    return NAME_FIELD.sub(lambda field: values[field[1]], pattern)
