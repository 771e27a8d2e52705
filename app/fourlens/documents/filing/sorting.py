"""A batch of files, sorted into a folder for each type and one for review."""

import errno
import os
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from pydantic import TypeAdapter

from fourlens.documents.classification import (
    Classification,
    classify_file,
    describe_unread,
    read_words,
    require_all,
)
from fourlens.documents.filing.names import assign_names
from fourlens.documents.options import SortOptions
from fourlens.documents.reports import Filed, FiledPage, FilingReport
from fourlens.documents.text.dates import find_date
from fourlens.documents.text.searchable import make_searchable
from fourlens.documents.text.words import PageWords, join_text
from fourlens.errors import TooLarge, UnreadableFile
from fourlens.io.names import numbered_names
from fourlens.io.parts import extract, same_content
from fourlens.io.sources import Source
from fourlens.io.spreadsheets import csv_bytes
from fourlens.runtime.progress import track
from fourlens.runtime.scratch import atomic_write
from fourlens.runtime.threads import spread

TABLE = "sorted.csv"
KEPT_WORDS = TypeAdapter(dict[int, list[PageWords]])


@dataclass(frozen=True)
class Filing:
    report: FilingReport
    sources: Sequence[Source]
    options: SortOptions
    words: dict[int, list[PageWords]] = field(default_factory=dict)
    """Of the files that have been read, by their numbers."""

    def text(self) -> str:
        """Each document's words, under the name that it is filed as."""
        readable = [document for document in self.report.documents if not document.error]
        return "".join(
            f"# {d.filed_as}\n{join_text(self._words_of(d, 'output'))}" for d in readable
        )

    def table(self) -> bytes:
        return csv_bytes(self.report.rows())

    def write_zip(self, path: Path) -> None:
        with zipfile.ZipFile(path, "w") as archive:
            for name, content in self._files():
                archive.writestr(name, content)

    def write_folder(self, folder: Path) -> None:
        self.write_documents(folder)
        tables = (folder / name for name in numbered_names(*_split_suffix(TABLE)))
        _write_new(next(path for path in tables if not path.exists()), self.table())

    def write_documents(self, folder: Path) -> None:
        """Nothing that the folder holds is overwritten, and a file that it holds is not filed again."""
        present = {path.relative_to(folder).as_posix().casefold() for path in folder.glob("*/*")}
        planned = {document.filed_as.casefold() for document in self.report.documents}
        for document in self.report.documents:
            if (content := self.content(document)) is None:
                continue
            for name in numbered_names(*_split_suffix(document.filed_as)):
                path = folder / name
                meant_for_another = name != document.filed_as and name.casefold() in planned
                if name.casefold() not in present and not meant_for_another:
                    _write_new(path, content)
                    break
                if path.is_file() and same_content(
                    path.read_bytes(), content, self.options.password
                ):
                    break
            present.add(name.casefold())
            document.filed_as = name

    def _files(self) -> Iterator[tuple[str, bytes]]:
        for document in track(self.report.documents, "Filing"):
            if (content := self.content(document)) is not None:
                yield document.filed_as, content
        yield TABLE, self.table()

    def content(self, document: Filed) -> bytes | None:
        """None if it cannot be had. The document's row then says why."""
        try:
            source = self.original(document)
            if self.options.searchable and not document.error:
                words = self._words_of(document, "searchable")
                return make_searchable(source, words, self.options.password)
            return source.read()
        except (UnreadableFile, TooLarge) as error:
            document.error, document.review = document.error or str(error), "unreadable"
            document.label, document.filed_as = None, ""
            return None

    def original(self, document: Filed) -> Source:
        """Its pages, as they came."""
        source = self.sources[document.number]
        if document.whole:
            return source
        return Source(source.name, extract(source, _indices(document), self.options.password))

    def _words_of(self, document: Filed, wanted_by: str) -> list[PageWords]:
        if document.number not in self.words:
            self.words[document.number] = read_words(self.sources[document.number], self.options)
        return require_all([self.words[document.number][n] for n in _indices(document)], wanted_by)


@dataclass(frozen=True)
class _SortedFile:
    documents: list[Filed]
    words: list[PageWords] | None = None
    is_unread: bool = False


def sort_files(sources: Sequence[Source], options: SortOptions) -> Filing:
    files = track(spread(partial(_sort_file, options), enumerate(sources)), "Files", len(sources))
    return _collect(list(files), sources, options)


def file_classified(result: Classification) -> Filing:
    """One file's documents, as `sort` would file them."""
    options = SortOptions(**dict(result.options))
    return _collect([_describe(result, 0, options)], [result.source], options)


def _collect(
    files: Sequence[_SortedFile], sources: Sequence[Source], options: SortOptions
) -> Filing:
    documents = [document for file in files for document in file.documents]
    assign_names(documents, options)
    unread = sum(1 for file in files if file.is_unread)
    notes = [describe_unread(unread, "files")] if unread else []
    words = {number: file.words for number, file in enumerate(files) if file.words}
    return Filing(
        FilingReport(model=options.model, documents=documents, notes=notes), sources, options, words
    )


def _sort_file(options: SortOptions, numbered: tuple[int, Source]) -> _SortedFile:
    number, source = numbered
    try:
        result = classify_file(source, options)
    except (UnreadableFile, TooLarge) as error:
        unreadable = Filed(file=source.name, number=number, error=str(error), review="unreadable")
        return _SortedFile([unreadable])
    return _describe(result, number, options)


def _describe(result: Classification, number: int, options: SortOptions) -> _SortedFile:
    answer, words = result.report, result.words_read
    filed = partial(Filed, file=result.source.name, number=number)
    if errors := " ".join(page.error for page in answer.pages if page.error):
        return _SortedFile([filed(candidates=answer.candidates, error=errors, review="unreadable")])
    is_dated = "{date}" in options.rename
    if options.searchable or is_dated:
        words = words or read_words(result.source, options)
    if options.searchable and words:
        require_all(words, "searchable")  # now, and not when half of the batch is filed
    pages = [FiledPage(**dict(page)) for page in answer.pages]
    if is_dated and words:  # of every page, since a review may begin a document at any
        for page, read in zip(pages, words, strict=True):
            page.date = find_date(read.text or "")
    documents = [
        filed(whole=len(answer.documents) == 1, **dict(document)).with_pages(
            pages[document.first_page - 1 : document.last_page]
        )
        for document in answer.documents
    ]
    return _SortedFile(documents, words, any(page.text is None for page in words or ()))


def _indices(document: Filed) -> range:
    """An unreadable file has none."""
    return range((document.first_page or 1) - 1, document.last_page or 0)


def _split_suffix(name: str) -> tuple[str, str]:
    suffix = Path(name).suffix
    return name.removesuffix(suffix), suffix


def _write_new(path: Path, content: bytes) -> None:
    """Whole or not at all, so that a run which is cut off leaves no half of a document."""
    with atomic_write(path) as draft:
        draft.write_bytes(content)
        if path.exists():
            raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST), path)
