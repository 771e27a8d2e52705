"""What speaks for and against a cut between a page and the one before it.

Wiedemann and Heyer, "Multi-modal page stream segmentation with convolutional neural networks", 2021,
pose the task. Here each cue is a number, and a logistic regression weighs them.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from fourlens.documents.algorithms import tf_idf
from fourlens.documents.cuts.page_numbers import PageNumber, read_page_number
from fourlens.documents.text.reader import PageText
from fourlens.documents.vectors import PageVectors
from fourlens.numeric.arrays import Floats, Integers, Pixels
from fourlens.numeric.vectors import normalise

CUE_KINDS = ("picture", "words", "file")
"""What is known of both pages. Each kind has the cues of those before it too."""

_RUN = 4  # letters; most runs survive a misread one
_OPENING = 150  # letters
_INK, _SAMPLE = 160, np.s_[::2, ::2]
_LEAST_INKED_ROW = 0.01  # of its pixels: more than a scan's specks
_BODY = np.s_[:88]  # of 100 bands; the footer lies below
_SAME_SHAPE = 0.01  # in the log of the aspect ratio; A4 and US Letter are 0.09 apart
_NEARLY_A_COPY = 0.7  # a cosine that only pages of one template reach


@dataclass(frozen=True)
class Wording:
    number: PageNumber
    header: frozenset[str]
    footer: frozenset[str]
    opening: frozenset[str]
    """Each is runs of letters, with all digits alike."""
    vocabulary: frozenset[str]
    words: int
    starts_mid_sentence: bool
    fonts: frozenset[str]


@dataclass(frozen=True)
class PageProfile:
    """What is kept of a page, to compare it with its neighbours."""

    layout: Floats
    buckets: Integers
    """As in `PageVectors`."""
    aspect: float
    top: float
    bottom: float
    """Where its print starts and ends, as shares of its height."""
    wording: Wording | None


@dataclass(frozen=True)
class Openings:
    """Linear models of how much a page looks like a document's first."""

    by_layout: Floats
    by_terms: Floats
    usual_layout: Floats
    idf: Floats

    def layout(self, page: PageProfile) -> Floats:
        return normalise(page.layout - self.usual_layout)

    def terms(self, page: PageProfile) -> Floats:
        return normalise(tf_idf.count_buckets(page.buckets) * self.idf)


@dataclass(frozen=True)
class CutModel:
    openings: Openings
    weights: Mapping[str, Floats]
    """For each of the `CUE_KINDS`: one for each cue, and last the intercept."""

    def find_chances(self, pages: Sequence[PageProfile | None]) -> dict[int, float]:
        """That a document starts there, for each page with a profile but the first."""
        printed = [(index, page) for index, page in enumerate(pages) if page]
        chances = {}
        for (_, before), (index, page) in pairwise(printed):
            kind, cues = find_cues(before, page, self.openings).popitem()  # the fullest
            chances[index] = float(1 / (1 + np.exp(-self.weights[kind] @ [*cues, 1])))
        return chances


def profile_page(upright: Pixels, vectors: PageVectors, text: PageText | None) -> PageProfile:
    assert vectors.layout is not None, "a stack's pages are all drawn"
    inked = (upright[_SAMPLE] < _INK).mean(axis=1) > _LEAST_INKED_ROW
    bands = np.flatnonzero([band.any() for band in np.array_split(inked, 100)][_BODY]) / 100
    top, bottom = (bands[0], bands[-1]) if len(bands) else (0, 0)
    aspect = upright.shape[1] / upright.shape[0]
    return PageProfile(
        vectors.layout, vectors.buckets, aspect, top, bottom, _read_wording(text) if text else None
    )


def find_cues(before: PageProfile, page: PageProfile, openings: Openings) -> dict[str, list[float]]:
    """For each of the `CUE_KINDS` that the pages allow. Only a file knows its fonts and page sizes."""
    layouts = openings.layout(before), openings.layout(page)
    likeness, first = float(layouts[0] @ layouts[1]), float(layouts[1] @ openings.by_layout)
    cues: dict[str, list[float]] = {
        "picture": [
            likeness,
            max(likeness - _NEARLY_A_COPY, 0),
            first,
            float(layouts[0] @ openings.by_layout),
            before.bottom,
            page.top,
            (before.aspect > 1) != (page.aspect > 1),
        ]
    }
    if before.wording and page.wording:
        terms = openings.terms(before), openings.terms(page)
        likeness = float(terms[0] @ terms[1])
        cues["words"] = [
            *cues["picture"],
            likeness,
            max(likeness - _NEARLY_A_COPY, 0),
            *(float(one @ openings.by_terms) for one in terms),
            *_wording_cues(before.wording, page.wording),
            *_number_cues(before.wording.number, page.wording.number),
        ]
        if before.wording.fonts and page.wording.fonts:
            shared = before.wording.fonts & page.wording.fonts
            cues["file"] = [
                *cues["words"],
                bool(shared),
                abs(np.log(page.aspect / before.aspect)) < _SAME_SHAPE,
            ]
    return cues


def _wording_cues(before: Wording, page: Wording) -> list[float]:
    return [
        _overlap(before.header, page.header),
        _overlap(before.footer, page.footer),
        _overlap(before.opening, page.opening) ** 2,
        np.sqrt(_overlap(before.vocabulary, page.vocabulary)),
        np.log1p(before.words),
        np.log1p(page.words),
        page.starts_mid_sentence,
    ]


def _number_cues(before: PageNumber, page: PageNumber) -> list[float]:
    return [
        page.stated == 1,
        page.stated is not None and page.stated > 1,
        any(number - 1 in before.possible for number in page.possible),
        bool(page.possible & {2, 3, 4}),
        before.stated is not None and page.stated is None,
        before.total is not None and before.stated == before.total,
    ]


def _read_wording(text: PageText) -> Wording:
    words = text.body.split()
    return Wording(
        number=read_page_number(f"{text.footer}\n{text.header}"),
        header=_runs(text.header),
        footer=_runs(text.footer),
        opening=_runs(text.body[:_OPENING]),
        vocabulary=frozenset(word.casefold() for word in words if len(word) > _RUN),
        words=len(words),
        starts_mid_sentence=bool(words) and words[0].isalpha() and words[0].islower(),
        fonts=text.fonts,
    )


def _runs(text: str) -> frozenset[str]:
    letters = re.sub(r"\d+", "0", "".join(text.casefold().split()))
    return frozenset(letters[start : start + _RUN] for start in range(len(letters) - _RUN + 1))


def _overlap(one: frozenset[str], other: frozenset[str]) -> float:
    """Their cosine."""
    return len(one & other) / max(float(np.sqrt(len(one) * len(other))), 1)
