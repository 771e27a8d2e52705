"""What a caller gets."""

import datetime
from collections.abc import Sequence
from typing import Any, Literal, TypeVar

from pydantic import Field

from fourlens.core.reports import Report
from fourlens.core.scores import Agreement, Candidate


class PageAnswer(Report):
    page: int
    label: str | None = None
    """Null where a person should look."""
    candidates: list[Candidate] = []
    """Types with their probabilities, best first."""
    review: str | None = None
    """Why there is no label: `unsure`, `unfamiliar`, `photograph`, `blank`, `separator` or `unreadable`."""
    blank: bool = False
    shows_through: bool = Field(False, exclude=True)
    """It mirrors the page before or after it."""
    may_be_content: bool = Field(False, exclude=True)
    """It is a separator only because it shows a lone code, as a page to scan and pay by does too."""
    rotation: int = 0
    """Degrees clockwise that would make the page upright."""
    error: str | None = None
    read: Literal["file", "ocr"] | None = None
    """Where its words came from: the file's own text, or Tesseract. Null if none were read."""

    @property
    def is_printed(self) -> bool:
        """It is part of a document, and no blank or separator sheet."""
        return not self.blank and self.review != "separator"


class Document(Report):
    first_page: int
    last_page: int
    label: str | None
    candidates: list[Candidate]
    review: str | None = None
    """Why there is no label: a page's reason, `mixed` types, or a doubtful `split`."""


Answer = TypeVar("Answer", bound=PageAnswer)


def find_cover(pages: Sequence[Answer]) -> Answer:
    return next((page for page in pages if page.is_printed), pages[0])


class FileAnswer(Report):
    model: str
    label: str | None
    """Of the file as a whole."""
    candidates: list[Candidate]
    pages: list[PageAnswer]
    documents: list[Document]
    """One, unless a split was asked for."""
    duplex: bool
    """Whether blank backs of sheets were passed over in splitting."""
    calibrated: bool
    """False where the model had too few pages to measure its probabilities; it then asks more often."""
    notes: list[str] = []

    def rows(self) -> list[dict[str, Any]]:
        return [
            page.model_dump(exclude={"candidates"}) | Candidate.columns(page.candidates)
            for page in self.pages
        ]


class FiledPage(PageAnswer):
    date: datetime.date | None = None
    """The date of a document that begins here, where `rename` asks for it and it is sure."""


class Filed(Report):
    file: str
    number: int
    """The file's place in the batch, from 0."""
    first_page: int | None = None
    last_page: int | None = None
    whole: bool = True
    cover_page: int = 1
    rotation: int = 0
    reviewed: bool = False
    """A person gave it its label."""
    label: str | None = None
    candidates: list[Candidate] = []
    filed_as: str = ""
    error: str | None = None
    review: str | None = None
    """Why the model gave it no label, or `recut` where a person has changed its cuts."""
    date: datetime.date | None = None
    """The one that it gives as its own, where `rename` asks for it and it is sure."""
    pages: list[FiledPage] = []
    """Each as it was judged by itself. An unreadable file has none."""

    @property
    def is_waiting(self) -> bool:
        """For a person to give it a type."""
        return self.label is None and not self.error

    def with_pages(self, pages: Sequence[FiledPage], **more: Any) -> "Filed":
        """A copy that consists of these pages of its file."""
        cover = find_cover(pages)
        own = {"first_page": pages[0].page, "last_page": pages[-1].page, "pages": list(pages)}
        of_cover = {"cover_page": cover.page, "rotation": cover.rotation, "date": cover.date}
        return self.model_copy(update=own | of_cover | more)


class FilingReport(Report):
    model: str
    documents: list[Filed]
    notes: list[str] = []

    def awaiting_review(self) -> list[int]:
        return [n for n, d in enumerate(self.documents) if d.is_waiting]

    def rows(self) -> list[dict[str, Any]]:
        left_out = {"number", "whole", "candidates", "cover_page", "rotation", "pages"}
        return [
            d.model_dump(exclude=left_out | {"date"})
            | Candidate.columns(d.candidates)
            | {"date": d.date and d.date.isoformat()}
            for d in self.documents
        ]


class Mistake(Report):
    file: str
    page: int
    label: str
    taken_for: str
    probability: float


class Duplicate(Report):
    file: str
    page: int
    training_file: str


class ReviewStep(Report):
    share_reviewed: float
    accuracy: float
    """Of the documents that are left."""


class Judgement(Agreement):
    share_labelled: float
    accuracy_of_labelled: float | None
    review_curve: list[ReviewStep]
    worst_mistakes: list[Mistake]
    duplicates: list[Duplicate]
    """Test documents that the model was trained on, or near copies, which flatter its scores."""
    unknown_types: list[str]
    """Folders that are not among the model's types. They are left out of the scores above."""
    unknown_share_reviewed: float | None
    skipped: list[str]


class ComparisonReport(Report):
    training_pages: int
    test_pages: int
    words: int
    accuracy: dict[str, float]
    """Of each classifier on the test pages, best first."""
    skipped: list[str]
