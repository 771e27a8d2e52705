"""What a person does with a finished batch: correct it, and teach a model from that."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Self

from fourlens.documents import api
from fourlens.documents.content.descriptions import spell_like
from fourlens.documents.filing.corrections import Corrections, GivenLabel, Span
from fourlens.documents.filing.names import assign_names
from fourlens.documents.filing.sorting import KEPT_WORDS, Filing
from fourlens.documents.options import SortOptions, TrainOptions
from fourlens.documents.reports import Filed, FiledPage, FilingReport
from fourlens.documents.scans.pages import render_upright
from fourlens.documents.versions import types_of
from fourlens.errors import Conflict, InvalidOption, NotFound
from fourlens.io.folders import gather
from fourlens.io.names import safe_file_name
from fourlens.io.pages import open_pages
from fourlens.io.sources import Source
from fourlens.numeric.arrays import Pixels
from fourlens.store import home, jobs
from fourlens.store.jobs import Job

_BATCHES_IN_MEMORY = 2  # a review asks for each page's picture, and a large report is slow to read
_CUT_ELSEWHERE = "Its cuts have been changed elsewhere. Look at it again."


@dataclass
class SortedBatch:
    job: Job
    options: SortOptions
    sources: list[Source]
    original: FilingReport
    """As the job left it. Requests share it, so it is never changed."""

    @classmethod
    def of(cls, job_id: str) -> Self:
        job = jobs.find(job_id, api.SORT.name)
        report, sources = _read(job.id, job.result(), job.result().stat().st_mtime_ns)
        return cls(job, SortOptions.parse(job.options), sources, report)

    @cached_property
    def corrections(self) -> Corrections:
        return Corrections.read(self.job, self.original.documents)

    def report(self) -> FilingReport:
        """With the corrections in place."""
        documents = self.corrections.applied_to(self.original.documents)
        assign_names(documents, self.options)
        return self.original.model_copy(update={"documents": documents})

    def filing(self) -> Filing:
        # Copies, since a file that was split stays open for as long as its source lives.
        return Filing(self.report(), [replace(source) for source in self.sources], self.options)

    def filing_with_words(self) -> Filing:
        """With what the job read, which is large, so that a download does not read it again."""
        kept = self.job.kept_for_review
        words = KEPT_WORDS.validate_json(kept.read_bytes()) if kept.exists() else {}
        return replace(self.filing(), words=words)

    def documents_of(self, file: int) -> list[Filed]:
        return _of_file(self.report(), file)

    def document(self, number: int) -> Filed:
        if number >= len(documents := self.report().documents):
            raise NotFound(f"The batch has no document {number}.")
        return documents[number]

    def model_types(self) -> list[str]:
        """Its guesses stand in for a model that has been deleted."""
        guessed = (guess.label for d in self.original.documents for guess in d.candidates)
        return types_of(self.original.model) or sorted(set(guessed))

    def give_label(self, span: Span, label: str, shown: int | None = None) -> None:
        """It takes the spelling of a type that the model or another document has."""
        with self._correcting() as corrections:
            documents = corrections.applied_to(self.original.documents)
            if span not in map(Span.of, documents):
                raise Conflict(f"Those pages are not a document now. {_CUT_ELSEWHERE}")
            others = [d.label for d in documents if d.label and Span.of(d) != span]
            label = spell_like(label, dict.fromkeys([*self.model_types(), *others]))
            corrections.labels[span] = GivenLabel(label=label, shown=shown)

    def clear_label(self, span: Span) -> None:
        with self._correcting() as corrections:
            corrections.labels.pop(span, None)

    def change_cuts(self, file: int, add: int | None, remove: int | None) -> None:
        """A cut lies before its page."""
        own = _of_file(self.original, file)
        count = sum(len(document.pages) for document in own)
        if add and add > count:
            raise InvalidOption(f"{own[0].file} has no page {add} to cut before.", "add")
        with self._correcting() as corrections:
            cuts = set(corrections.cuts.get(file, [d.pages[0].page for d in own[1:]]))
            if add in cuts or (remove and remove not in cuts):
                raise Conflict(f"{own[0].file} is not cut like that. {_CUT_ELSEWHERE}")
            corrections.cuts[file] = sorted(cuts ^ {page for page in (add, remove) if page})

    def render_page(self, file: int, number: int, side: int) -> Pixels:
        """Upright."""
        pages = [page for document in _of_file(self.original, file) for page in document.pages]
        if not 1 <= number <= len(pages):
            raise NotFound(f"The batch's file {file} has no page {number} that can be read.")
        with open_pages(self.sources[file], self.options.password) as opened:
            return render_upright(opened, number, pages[number - 1].rotation, side)

    def prepare_training(self, name: str) -> tuple[list[Source], TrainOptions]:
        """What to train a model's next version with: the pages that a person saw and labelled."""
        examples, filing, known = [], self.filing(), types_of(name)
        for document in filing.report.documents:
            given = self.corrections.labels.get(Span.of(document))
            if given and (seen := document.pages[: given.shown]):
                # A look-alike of the slash starts no subfolder.
                folder = spell_like(given.label, known).replace("/", "∕")
                file = safe_file_name(document.filed_as.rpartition("/")[2])
                part = document.with_pages(seen, whole=document.whole and seen == document.pages)
                examples.append(Source(f"{folder}/{file}", filing.original(part).read()))
        if not examples:
            raise Conflict("Nothing has been reviewed yet. Give some documents a type first.")
        return examples, TrainOptions(name=name, add=True, password=self.options.password)

    @contextmanager
    def _correcting(self) -> Iterator[Corrections]:
        """One change at a time, each to the newest corrections."""
        with home.locked("jobs", self.job.id):
            corrections = Corrections.read(self.job, self.original.documents)
            yield corrections
            corrections.write(self.job)
            self.corrections = corrections
            documents = corrections.applied_to(self.original.documents)
            jobs.note_review(self.job, sum(1 for document in documents if document.is_waiting))


@lru_cache(maxsize=_BATCHES_IN_MEMORY)
def _read(job_id: str, path: Path, _changed: int) -> tuple[FilingReport, list[Source]]:
    report = FilingReport.model_validate_json(path.read_bytes())
    for document in report.documents:
        document.pages = document.pages or _guess_pages(document)
    return report, list(gather(jobs.find(job_id).files()["file"]))


def _guess_pages(document: Filed) -> list[FiledPage]:
    """Release 0.1.0 kept nothing about single pages, so they stand as their document does."""
    if not (document.first_page and document.last_page):
        return []
    return [
        FiledPage(page=number, candidates=document.candidates, rotation=document.rotation)
        for number in range(document.first_page, document.last_page + 1)
    ]


def _of_file(report: FilingReport, file: int) -> list[Filed]:
    if documents := [document for document in report.documents if document.number == file]:
        return documents
    raise NotFound(f"The batch has no file {file}.")
