"""One page's answer, from a model and what the caller chose about using it."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from fourlens.core.scores import rank_candidates
from fourlens.documents.algorithms.patch_codes import is_patch_sheet
from fourlens.documents.classifier import Classifier, Verdict
from fourlens.documents.content.model import ContentModel
from fourlens.documents.cuts.cues import PageProfile, profile_page
from fourlens.documents.model import load_model, load_starter_network
from fourlens.documents.options import ClassifyOptions
from fourlens.documents.reading import ReadPage, read_page
from fourlens.documents.reports import PageAnswer
from fourlens.documents.scans.orientation import turn
from fourlens.documents.scans.pages import ScannedPage, TypedPage
from fourlens.documents.scans.separators import judge_codes
from fourlens.documents.text import ocr
from fourlens.documents.text.reader import PageText, Reader
from fourlens.documents.text.words import PageWords
from fourlens.documents.vectors import PageVectors
from fourlens.errors import InvalidOption

_MOST_ON_A_SEPARATOR = 800  # letters: some have instructions for printing them


@dataclass(frozen=True)
class ClassifiedPage:
    """All but the answer are None for a page that could not be read."""

    answer: PageAnswer
    evidence: Any = None
    obstacle: str | None = None
    """Why it needs review whatever its type."""
    words: PageWords | None = None
    profile: PageProfile | None = None
    """Only where cuts are to be found."""


@dataclass(frozen=True)
class PageClassifier:
    model: Classifier[Any]
    options: ClassifyOptions
    with_text: bool
    """Whether words count for the type. They may also be read only to find the cuts."""
    reader: Reader | None

    @classmethod
    def load(cls, options: ClassifyOptions) -> Self:
        model = load_model(options.model)
        if options.text and not model.text.learned:
            message = f"The model {options.model} has not learned text. Train it with `text`."
            raise InvalidOption(message, "text")
        if options.separator and options.separator not in model.labels:
            message = f"`separator` cannot be {options.separator!r}: use {', '.join(model.labels)}."
            raise InvalidOption(message, "separator")
        with_text = model.text.by_default if options.text is None else options.text
        reader = None
        if with_text or ("auto" in options.split and options.text is not False):
            language = options.language or model.text.language
            reader = Reader.available(language, plain=with_text and model.text.plain)
        return cls(model, options, with_text, reader)

    def classify(self, page: ScannedPage) -> ClassifiedPage:
        read = read_page(page, self.model.network, self.reader)
        if self.options.text and not (read.text or page.blank):
            ocr.check_installed("text")
        evidence = self.model.observe(read if self.with_text else replace(read, text=None))
        verdict = self.model.judge([evidence])
        code = self._find_separator_code(page)
        obstacle = self._find_obstacle(page, verdict, bool(code))
        answer = self._answer(
            page.number,
            verdict,
            obstacle,
            read=read.text.origin if read.text else None,
            blank=page.blank,
            may_be_content=code == "stands alone",
            shows_through=page.shows_through,
            rotation=0 if obstacle in ("blank", "photograph") else 90 * read.oriented.turns,
        )
        words = PageWords.of_scan(page, read.text) if self.reader else None
        is_cut = "auto" in self.options.split and answer.is_printed
        profile = self._profile(page, read, evidence) if is_cut else None
        return ClassifiedPage(answer, evidence, obstacle, words, profile)

    @property
    def skips_drawing(self) -> bool:
        """Whether the words of a later page are all that counts of it."""
        return isinstance(self.model, ContentModel) and self.with_text and not self.options.split

    def classify_words(self, page: TypedPage) -> ClassifiedPage:
        assert isinstance(self.model, ContentModel)
        text = PageText.of(page.text_layer)
        evidence, words = self.model.observe_words(text.body), PageWords.of(text)
        verdict = self.model.judge([evidence])
        answer = self._answer(page.number, verdict, None, read=text.origin, rotation=words.rotation)
        return ClassifiedPage(answer, evidence, words=words)

    def _answer(
        self, number: int, verdict: Verdict, obstacle: str | None, **more: Any
    ) -> PageAnswer:
        candidates = rank_candidates(self.model.labels, verdict.probabilities)
        review = obstacle or find_doubt(verdict)
        label = None if review else candidates[0].label
        return PageAnswer(page=number, label=label, candidates=candidates, review=review, **more)

    def _find_obstacle(self, page: ScannedPage, verdict: Verdict, has_code: bool) -> str | None:
        if page.blank:
            return "blank"
        best = self.model.labels[verdict.probabilities.argmax()]
        photograph = page.photograph and best not in self.model.photographic_types
        # A coloured separator sheet can look like a photograph, but then like its examples too.
        is_named = best == self.options.separator and (verdict.familiar or not photograph)
        if is_named or has_code:
            return "separator"
        if photograph:
            return "photograph"
        return "unsure" if page.may_be_back else None

    def _find_separator_code(self, page: ScannedPage) -> str | None:
        if page.blank or (page.text_layer and len(page.text_layer.body) > _MOST_ON_A_SEPARATOR):
            return None
        if is_patch_sheet(page.pixels):
            return "says so"
        return judge_codes(page.pixels) if self.options.split else None

    def _profile(self, page: ScannedPage, read: ReadPage, evidence: Any) -> PageProfile:
        """Cuts were learned on the starter's features, so a model with others does not lend its own."""
        starter, own, oriented = load_starter_network(), self.model.network, read.oriented
        if not (own and own.graph == starter.graph):
            oriented, evidence = turn(page.pixels, oriented.turns, starter), None
        if not (isinstance(evidence, PageVectors) and self.with_text):
            evidence = PageVectors.of(
                oriented.outputs["features"], read.text.body if read.text else ""
            )
        return profile_page(np.rot90(page.pixels, -oriented.turns), evidence, read.text)


def find_doubt(verdict: Verdict) -> str | None:
    if not verdict.sure:
        return "unsure"
    return None if verdict.familiar else "unfamiliar"
