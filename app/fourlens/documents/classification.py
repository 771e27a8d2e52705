"""From a file to the types of its pages and documents."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from fourlens.core.scores import rank_candidates
from fourlens.documents import priors
from fourlens.documents.answering import ClassifiedPage, PageClassifier, find_doubt
from fourlens.documents.classifier import Verdict
from fourlens.documents.cuts.boundaries import split_stack
from fourlens.documents.model import load_model, load_starter_network
from fourlens.documents.options import ClassifyOptions
from fourlens.documents.reading import read_page
from fourlens.documents.reports import Document, FileAnswer, PageAnswer
from fourlens.documents.scans.pages import ScannedPage, map_pages, render_upright
from fourlens.documents.text import ocr
from fourlens.documents.text.reader import PageText, Reader
from fourlens.documents.text.searchable import make_searchable
from fourlens.documents.text.words import PageWords, join_text
from fourlens.io.drawing import contact_sheet
from fourlens.io.pages import open_pages
from fourlens.io.sources import Source
from fourlens.numeric.arrays import Pixels
from fourlens.store import models

THUMBNAIL_SIDE = 260  # large enough to show a page's layout
_PREVIEW_PAGES, _PREVIEW_COLUMNS = 24, 4  # about a screenful
_FEW_PAGES, _LARGE_THUMBNAIL_SIDE = 2, 560  # these fill the same width


@dataclass(frozen=True)
class Classification:
    report: FileAnswer
    source: Source
    options: ClassifyOptions
    verdict: Verdict | None
    """On the file as a whole, if it has a printed page."""
    words_read: list[PageWords] | None
    """None where the answer needed no words."""

    def text(self) -> str:
        """The words of each page, with a form feed after each."""
        return join_text(require_all(self._words, "output"))

    def searchable_pdf(self) -> bytes:
        return make_searchable(
            self.source, require_all(self._words, "output"), self.options.password
        )

    def preview(self) -> Pixels:
        """The first pages, upright and captioned."""
        shown = [page for page in self.report.pages if not page.error][:_PREVIEW_PAGES]
        side = THUMBNAIL_SIDE if len(shown) > _FEW_PAGES else _LARGE_THUMBNAIL_SIDE
        with open_pages(self.source, self.options.password) as pages:
            pictures = [render_upright(pages, page.page, page.rotation, side) for page in shown]
        captions = [f"{page.page}: {self._caption(page)}" for page in shown]
        return contact_sheet(pictures, captions, _PREVIEW_COLUMNS)

    def _caption(self, page: PageAnswer) -> str:
        """Its document's type, unless it is no part of one."""
        document = next(d for d in self.report.documents if d.last_page >= page.page)
        answer = document if page.is_printed else page
        return answer.label or f"({answer.review})"

    @cached_property
    def _words(self) -> list[PageWords]:
        return self.words_read or read_words(self.source, self.options)


def classify_file(source: Source, options: ClassifyOptions) -> Classification:
    reference = models.find("documents", options.model).reference
    classifier = PageClassifier.load(options.model_copy(update={"model": reference}))
    pages = _classify_pages(classifier, source)
    answers = [page.answer for page in pages]
    chances = None
    if "auto" in options.split:
        chances = priors.load().cuts.find_chances([page.profile for page in pages])
    split = split_stack(answers, options.split, options.duplex, chances)
    whole, verdict = _classify_document(classifier, pages, bool(split.doubtful))
    documents = [whole]
    if len(split.parts) > 1:
        documents = [
            _classify_document(classifier, pages[part.start : part.stop], part in split.doubtful)[0]
            for part in split.parts
        ]
    unread = [page for page in answers if page.is_printed and not (page.read or page.error)]
    report = FileAnswer(
        model=reference,
        label=whole.label if all(d.label == whole.label for d in documents if d.label) else None,
        candidates=whole.candidates,
        pages=answers,
        documents=documents,
        duplex=split.duplex,
        calibrated=classifier.model.is_calibrated(
            classifier.with_text and len(unread) < len(pages)
        ),
        notes=[describe_unread(len(unread), "pages")] if classifier.reader and unread else [],
    )
    words = [page.words or PageWords() for page in pages] if classifier.reader else None
    return Classification(report, source, options, verdict, words)


def read_words(source: Source, options: ClassifyOptions) -> list[PageWords]:
    """For an output that needs them, where the model did not. A damaged page has none."""
    reader = Reader.available(options.language or load_model(options.model).text.language)
    network = load_starter_network()

    def read(page: ScannedPage) -> PageWords:
        return PageWords.of_scan(page, read_page(page, network, reader).text)

    found = map_pages(
        read, source, options.password, reader, lambda p: PageWords.of(PageText.of(p.text_layer))
    )
    return [words if isinstance(words, PageWords) else PageWords() for words in found]


def require_all(pages: list[PageWords], field: str) -> list[PageWords]:
    """An output that lacked a scan's words would pass for a whole one."""
    if any(page.text is None for page in pages):
        ocr.check_installed(field)
    return pages


def describe_unread(count: int, things: str) -> str:
    return (
        f"Tesseract is not installed, so {count} of the {things} were judged by their layout alone. "
        "Install it (`apt install tesseract-ocr`) to have the words of scans read."
    )


def _classify_pages(classifier: PageClassifier, source: Source) -> list[ClassifiedPage]:
    results = map_pages(
        classifier.classify,
        source,
        classifier.options.password,
        classifier.reader,
        classifier.classify_words if classifier.skips_drawing else None,
    )
    return [
        result
        if isinstance(result, ClassifiedPage)
        else ClassifiedPage(PageAnswer(page=number, review="unreadable", error=str(result)))
        for number, result in enumerate(results, 1)
    ]


def _classify_document(
    classifier: PageClassifier, pages: Sequence[ClassifiedPage], doubtful_split: bool
) -> tuple[Document, Verdict | None]:
    """A document is judged by all its printed pages, and by the first most."""
    printed = [page for page in pages if page.answer.is_printed and not page.answer.error]
    verdict = classifier.model.judge([page.evidence for page in printed]) if printed else None
    candidates = rank_candidates(classifier.model.labels, verdict.probabilities) if verdict else []
    review: str | None
    if any(page.answer.error for page in pages):
        review = "unreadable"
    elif doubtful_split:
        review = "split"
    elif verdict is None:
        review = pages[0].obstacle
    elif any(page.answer.label not in (None, candidates[0].label) for page in printed):
        review = "mixed"
    else:
        review = printed[0].obstacle or find_doubt(verdict)
    document = Document(
        first_page=pages[0].answer.page,
        last_page=pages[-1].answer.page,
        label=None if review else candidates[0].label,
        candidates=candidates,
        review=review,
    )
    return document, verdict
