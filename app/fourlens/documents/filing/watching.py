"""Keeps filing an inbox as a scanner fills it."""

import fcntl
import hashlib
import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from fourlens.documents.answering import PageClassifier
from fourlens.documents.filing.sorting import TABLE, sort_files
from fourlens.documents.options import SortOptions
from fourlens.documents.reports import Filed
from fourlens.errors import Conflict, InvalidOption, UnreadableFile
from fourlens.io.folders import gather, walk, without_clutter
from fourlens.io.pdf.reader import is_pdf
from fourlens.io.sources import Source
from fourlens.io.spreadsheets import append_csv
from fourlens.store import home, models

LEDGER = ".filed.jsonl"

POLL_SECONDS = 1.0
# For how long a file must not change.
SETTLE_SECONDS = 5.0
TIFF_SECONDS = 20.0  # it is whole again after each page that a scanner adds
PATIENCE_SECONDS = 300.0  # for one that cannot be read yet: it may be waiting out a paper jam
_UNFINISHED_ENDINGS = (".tmp", ".part", ".partial", ".crdownload", ".filepart")
_PDF_END_WITHIN = 1024

Stamp = tuple[int, int]


def watch(inbox: Path, options: SortOptions, out: Path) -> Iterator[Filed]:
    """Each document as it is filed, without end. The model's newest version files each."""
    with Watcher.opened(inbox, options, out) as watcher:
        while True:
            yield from watcher.look(time.monotonic())
            time.sleep(POLL_SECONDS)


class Watcher:
    """Its ledger has a line for each file's content, so that none is filed twice under any name."""

    def __init__(self, inbox: Path, options: SortOptions, out: Path, ledger: IO[bytes]) -> None:
        self._inbox, self._options, self._out, self._ledger = inbox, options, out, ledger
        self._unchanged_since: dict[str, tuple[Stamp, float]] = {}
        self._done: set[tuple[str, Stamp]] = set()
        self._digests: set[str] = set()
        self._tried: set[tuple[str, Stamp]] = set()

    @classmethod
    @contextmanager
    def opened(cls, inbox: Path, options: SortOptions, out: Path) -> Iterator["Watcher"]:
        inbox, out = inbox.resolve(), out.resolve()
        if not inbox.is_dir() or inbox.is_relative_to(out):
            raise InvalidOption("`--watch` takes one folder, which must lie outside of `--out`.")
        PageClassifier.load(
            options
        )  # so that a wrong option shows now, and not with the first scan
        out.mkdir(parents=True, exist_ok=True)
        with (out / LEDGER).open("a+b") as ledger:
            try:
                fcntl.flock(ledger, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise Conflict(
                    f"Another `sort --watch` is filing into {out}. Stop it first."
                ) from None
            watcher = cls(inbox, options, out, ledger)
            watcher._recover()
            yield watcher

    def look(self, now: float) -> Iterator[Filed]:
        """File what is new and whole. `now` is in seconds."""
        earlier, self._unchanged_since = self._unchanged_since, {}
        for source in without_clutter(walk(self._inbox, without=self._out)):
            with suppress(FileNotFoundError):  # it was renamed or removed meanwhile
                key = source.name, source.stamp
                if key in self._done or source.name.lower().endswith(_UNFINISHED_ENDINGS):
                    continue
                stamp, since = earlier.get(source.name, (key[1], now))
                since = since if stamp == key[1] else now
                self._unchanged_since[source.name] = key[1], since
                is_due = now - since >= PATIENCE_SECONDS
                if is_due or (now - since >= _settling_seconds(source) and key not in self._tried):
                    yield from self._file(source, key[1], even_unreadable=is_due)

    def _file(self, source: Source, stamp: Stamp, even_unreadable: bool) -> list[Filed]:
        self._tried.add((source.name, stamp))
        try:
            copy = Source(source.name, source.read())  # what is filed is what was classified
        except UnreadableFile:  # a share that the scanner holds open
            return []
        if source.stamp != stamp or not (even_unreadable or _looks_whole(copy)):
            return []
        digest, documents, rows = hashlib.sha256(copy.read()).hexdigest(), [], []
        if digest not in self._digests:
            newest = models.find("documents", self._options.model).reference
            filing = sort_files(_members(copy), self._options.model_copy(update={"model": newest}))
            documents = filing.report.documents
            if not even_unreadable and any(document.error for document in documents):
                return []
            filing.write_documents(self._out)
            rows = filing.report.rows()
        table = self._out / TABLE
        entry = {"file": source.name, "stamp": stamp, "sha256": digest, "rows": rows}
        self._record(entry | {"table_size": table.stat().st_size if table.exists() else 0})
        append_csv(table, rows)
        return documents

    def _record(self, entry: dict[str, Any]) -> None:
        self._ledger.write(json.dumps(entry).encode() + b"\n")
        self._ledger.flush()
        home.flush(self._out / LEDGER)
        self._note(entry)

    def _note(self, entry: dict[str, Any]) -> None:
        size, changed = entry["stamp"]
        self._done.add((entry["file"], (size, changed)))
        self._digests.add(entry["sha256"])

    def _recover(self) -> None:
        """A run may have ended in the middle of a line, or between the ledger and the table."""
        self._ledger.seek(0)
        whole = self._ledger.read().rpartition(b"\n")[0]
        os.truncate(self._ledger.fileno(), len(whole) + 1 if whole else 0)
        entries = [json.loads(line) for line in whole.splitlines()]
        for entry in entries:
            self._note(entry)
        table = self._out / TABLE
        if entries and (table.stat().st_size if table.exists() else 0) == entries[-1]["table_size"]:
            append_csv(table, entries[-1]["rows"])


def _settling_seconds(source: Source) -> float:
    is_tiff = source.path.suffix.lower() in (".tif", ".tiff")
    return TIFF_SECONDS if is_tiff else SETTLE_SECONDS


def _looks_whole(source: Source) -> bool:
    """PDFium would mend a PDF that is cut short, and show the pages that have come so far."""
    return not is_pdf(source) or b"%%EOF" in source.read()[-_PDF_END_WITHIN:]


def _members(source: Source) -> list[Source]:
    try:
        return list(gather(source))
    except UnreadableFile:  # a damaged zip, which its reader will report
        return [source]
