"""From a file to the types of its pages and documents."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fourlens.arrays import Array
from fourlens.documents import reading, sheets, splitting
from fourlens.documents.options import ClassifyOptions
from fourlens.documents.pages import Page, each_page
from fourlens.documents.reports import Document, FileAnswer, PageAnswer
from fourlens.documents.sorter import Sorter, Verdict
from fourlens.errors import InvalidOption
from fourlens.scores import ranked
from fourlens.sources import Source
from fourlens.store import models


@dataclass(frozen=True)
class Asked:
    """A model, with what the caller chose about using it."""

    sorter: Sorter
    with_text: bool
    separator: str | None = None

    @classmethod
    def of(cls, model: str, text: bool | None, separator: str | None = None) -> "Asked":
        sorter = models.load("documents", model, Sorter.load)
        if text and sorter.lexicon is None:
            raise InvalidOption(
                f"The model {model} has not learned text. Train it with `text`.", "text"
            )
        if separator and separator not in sorter.labels:
            known = ", ".join(sorter.labels)
            raise InvalidOption(f"`separator` cannot be {separator!r}: use {known}.", "separator")
        return cls(sorter, sorter.tuning.reads_text if text is None else text, separator)

    @property
    def threshold(self) -> float:
        return self.sorter.calibration(self.with_text).threshold

    def page(self, page: Page) -> tuple[PageAnswer, Verdict]:
        view, blank = reading.viewed(page.pixels, self.sorter.network), sheets.is_blank(page.pixels)
        words = page.words(view.turns) if self.with_text and not blank else None
        verdict = self.sorter.judge(view, words)
        candidates = ranked(self.sorter.labels, verdict.chances)
        reasons = {
            "blank": blank,
            "separator": candidates[0].label == self.separator
            or sheets.is_patch_sheet(page.pixels),
            "unsure": verdict.chances.max() < self.threshold,
            "unfamiliar": not verdict.familiar,
        }
        review = next((reason for reason, holds in reasons.items() if holds), None)
        answer = PageAnswer(
            page=page.number,
            label=None if review else candidates[0].label,
            candidates=candidates,
            review=review,
            blank=blank,
            rotation=0 if blank else 90 * view.turns,
        )
        return answer, verdict

    def document(self, pages: Sequence[PageAnswer], chances: Sequence[Array]) -> Document:
        """A document is what its first printed page is, unless a later one is surely something else."""
        printed = [
            i for i, page in enumerate(pages) if page.review in (None, "unsure", "unfamiliar")
        ]
        label, candidates = None, []
        if printed:
            weights = [len(printed), *[1] * (len(printed) - 1)]
            mean = np.average([chances[i] for i in printed], axis=0, weights=weights)
            candidates = ranked(self.sorter.labels, mean)
            others = {page.label for page in pages} - {None, candidates[0].label}
            if not others and not any(page.error for page in pages):
                label = pages[printed[0]].label
        return Document(
            first_page=pages[0].page, last_page=pages[-1].page, label=label, candidates=candidates
        )


def classified(source: Source, options: ClassifyOptions) -> FileAnswer:
    model = models.find("documents", options.model).reference
    asked = Asked.of(model, options.text, options.separator)
    pages, chances = [], []
    for number, result in enumerate(
        each_page(source, options.password, asked.with_text, asked.page), 1
    ):
        if isinstance(result, Exception):
            pages.append(PageAnswer(page=number, review="unreadable", error=str(result)))
            chances.append(np.empty(0))
        else:
            pages.append(result[0])
            chances.append(result[1].chances)
    duplex = splitting.looks_duplex(pages) if options.duplex is None else options.duplex
    whole = asked.document(pages, chances)
    parts = (slice(r.start, r.stop) for r in splitting.ranges(pages, options.split, duplex))
    return FileAnswer(
        model=model,
        label=whole.label,
        candidates=whole.candidates,
        pages=pages,
        documents=[asked.document(pages[part], chances[part]) for part in parts]
        if options.split
        else [whole],
        duplex=duplex,
        calibrated=asked.sorter.calibration(asked.with_text).reliable,
    )
