"""Keeps filing an inbox as a scanner fills it."""

import fcntl
import hashlib
import json
import logging
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from fourlens.documents.answering import PageClassifier
from fourlens.documents.filing.sorting import TABLE, sort_files
from fourlens.documents.options import SortOptions
from fourlens.documents.reports import Filed
from fourlens.documents.text import ocr
from fourlens.errors import Busy, Conflict, InvalidOption, TooLarge, UnreadableFile
from fourlens.io.folders import gather, walk, without_clutter
from fourlens.io.pdf.reader import is_pdf
from fourlens.io.sources import Source
from fourlens.io.spreadsheets import append_csv
from fourlens.store import models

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
        self._warned: set[str] = set()
        self._tried: set[tuple[str, Stamp]] = set()

    @classmethod
    @contextmanager
    def opened(cls, inbox: Path, options: SortOptions, out: Path) -> Iterator["Watcher"]:
        inbox, out = inbox.resolve(), out.resolve()
        if not inbox.is_dir() or inbox.is_relative_to(out):
            raise InvalidOption("`--watch` takes one folder, which must lie outside of `--out`.")
        # So that a wrong option shows now, and not with the first scan.
        PageClassifier.load(options)
        for option in ("searchable", "text"):
            if getattr(options, option):
                ocr.check_installed(option)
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
        if not self._inbox.is_dir():
            self._warn(f"{self._inbox} is gone. Filing goes on when it is back.")
        for source in without_clutter(walk(self._inbox, without=self._out)):
            try:
                stamp = source.stamp
            except OSError:  # it was renamed or removed meanwhile, or is a link to nowhere
                continue
            is_unfinished = source.name.lower().endswith(_UNFINISHED_ENDINGS)
            if is_unfinished or (source.name, stamp) in self._done:
                continue
            last, since = earlier.get(source.name, (stamp, now))
            since = since if last == stamp else now
            self._unchanged_since[source.name] = stamp, since
            is_due = now - since >= PATIENCE_SECONDS
            is_settled = now - since >= _settling_seconds(source)
            if is_due or (is_settled and (source.name, stamp) not in self._tried):
                try:
                    yield from self._file(source, stamp, even_unreadable=is_due)
                except Busy:  # a reader was killed, which says nothing about the file
                    self._tried.discard((source.name, stamp))
                    self._warn(f"Reading {source.name} was cut off. It is tried again.")

    def _file(self, source: Source, stamp: Stamp, even_unreadable: bool) -> list[Filed]:
        try:
            copy = Source(source.name, source.read())  # what is filed is what was classified
            if source.stamp != stamp:
                return []
        except (UnreadableFile, OSError) as error:  # a scanner may be holding it open
            if even_unreadable:
                self._warn(f"{error} It is tried again until it can be.")
            return []
        self._tried.add((source.name, stamp))
        if not (even_unreadable or _looks_whole(copy)):
            return []
        members = {hashlib.sha256(_content(m)).hexdigest(): m for m in _members(copy)}
        new = [member for digest, member in members.items() if digest not in self._digests]
        newest = models.find("documents", self._options.model).reference
        filing = sort_files(new, self._options.model_copy(update={"model": newest}))
        if not even_unreadable and any(document.error for document in filing.report.documents):
            return []
        filing.write_documents(self._out)
        table, rows = self._out / TABLE, filing.report.rows()
        entry = {"file": source.name, "stamp": stamp, "sha256": list(members), "rows": rows}
        self._record(entry | {"table_size": table.stat().st_size if table.exists() else 0})
        append_csv(table, rows)
        for note in filing.report.notes if new else [f"{source.name} has been filed before."]:
            self._warn(note)
        return filing.report.documents

    def _warn(self, message: str) -> None:
        if message not in self._warned:
            self._warned.add(message)
            logging.getLogger("fourlens").warning(message)

    def _record(self, entry: dict[str, Any]) -> None:
        self._ledger.write(json.dumps(entry).encode() + b"\n")
        self._ledger.flush()
        os.fsync(self._ledger.fileno())
        self._note(entry)

    def _note(self, entry: dict[str, Any]) -> None:
        size, changed = entry["stamp"]
        self._done.add((entry["file"], (size, changed)))
        self._digests.update(entry["sha256"])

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
    except (UnreadableFile, TooLarge):  # a zip that cannot be opened is filed for review as it is
        return [source]


def _content(member: Source) -> bytes:
    try:
        return member.read()
    except UnreadableFile:  # its reader will report that
        return member.name.encode()
