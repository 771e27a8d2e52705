"""What a person has changed in a sorted batch: where its documents begin, and their types."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from pathlib import Path
from typing import Annotated, NamedTuple, Self

from pydantic import BaseModel, BeforeValidator

from fourlens.documents.reports import Filed, find_cover
from fourlens.store import home, jobs
from fourlens.store.jobs import Job


class Span(NamedTuple):
    """Names a document by its pages, since its place in the batch shifts with each cut before it."""

    file: int
    first_page: int
    last_page: int

    @classmethod
    def of(cls, document: Filed) -> Self:
        """An unreadable file's pages are 0 to 0."""
        return cls(document.number, document.first_page or 0, document.last_page or 0)


# As a key in JSON, a tuple is written with commas.
_SpanKey = Annotated[Span, BeforeValidator(lambda key: key.split(","))]


class GivenLabel(BaseModel):
    label: str
    shown: int | None = None
    """How many pages the person had seen, from the document's first. None for all."""


class Corrections(BaseModel):
    cuts: dict[int, list[int]] = {}
    """For each file that was cut anew, the pages before which it is cut."""
    labels: dict[_SpanKey, GivenLabel] = {}
    """Each holds only while exactly those pages are a document, so it returns if a cut is undone."""

    @classmethod
    def read(cls, job: Job, documents: Sequence[Filed]) -> Self:
        """`documents` are the job's own."""
        if _path(job).exists():
            return cls.model_validate_json(_path(job).read_bytes())
        found = cls()
        for number, label in jobs.corrections(job).items():
            span = Span.of(documents[number])
            up_to_cover = documents[number].cover_page - span.first_page + 1  # 0.1.0 showed no more
            found.labels[span] = GivenLabel(label=label, shown=up_to_cover)
        return found

    def write(self, job: Job) -> None:
        home.write_text(_path(job), self.model_dump_json())

    def applied_to(self, documents: Sequence[Filed]) -> list[Filed]:
        """Copies of the job's own documents, cut and labelled as the person wants."""
        corrected = []
        for file, own in groupby(documents, lambda document: document.number):
            for document in _cut(list(own), self.cuts[file]) if file in self.cuts else own:
                given = self.labels.get(Span.of(document))
                changes = {"label": given.label, "reviewed": True} if given else {}
                corrected.append(document.model_copy(update=changes))
        return corrected


def _cut(documents: Sequence[Filed], cuts: Sequence[int]) -> Iterator[Filed]:
    """The model never judged a new part as a whole, so that gets its cover's guesses and no label."""
    pages = [page for document in documents for page in document.pages]
    unchanged = {(document.first_page, document.last_page): document for document in documents}
    for first, after in pairwise([1, *cuts, len(pages) + 1]):
        own = pages[first - 1 : after - 1]
        yield unchanged.get((first, after - 1)) or documents[0].with_pages(
            own, whole=not cuts, label=None, candidates=find_cover(own).candidates, review="recut"
        )


def _path(job: Job) -> Path:
    return job.folder / "corrections.json"
