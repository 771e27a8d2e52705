"""A page, and a document, as vectors: of its layout, its words and their meaning."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from fourlens.documents.algorithms import tf_idf
from fourlens.documents.classifier import pool_pages
from fourlens.documents.text.encoder import Encoder
from fourlens.numeric.arrays import Floats, Integers
from fourlens.numeric.vectors import normalise

LAYOUT, WORDS, MEANING = "layout", "words", "meaning"


@dataclass(frozen=True)
class PageVectors:
    layout: Floats | None
    """The network's features, if the page was drawn."""
    buckets: Integers
    """Of each of its terms, as `tf_idf.hash_terms` gives them."""
    meaning: Floats | None
    """The encoder's vector."""

    @classmethod
    def of(cls, features: Floats | None, text: str, encoder: Encoder | None = None) -> Self:
        buckets = tf_idf.hash_terms(text)
        meaning = encoder(text) if encoder and len(buckets) else None
        return cls(None if features is None else normalise(features), buckets, meaning)


def pool_vectors(pages: Sequence[PageVectors]) -> dict[str, Floats]:
    """A document's blocks, each of unit length, but for those that no page has.

    Its layout is its first page's: the others add nothing. Words get no IDF, since a few examples
    cannot measure it, and centring takes out what is common.
    """
    blocks = {} if pages[0].layout is None else {LAYOUT: pages[0].layout}
    if len(buckets := np.concatenate([page.buckets for page in pages])):
        blocks[WORDS] = normalise(tf_idf.count_buckets(buckets))
    if meanings := [page.meaning for page in pages if page.meaning is not None]:
        blocks[MEANING] = normalise(pool_pages(meanings))
    return blocks
