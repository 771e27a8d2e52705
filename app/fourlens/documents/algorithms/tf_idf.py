"""TF-IDF on hashed terms, which needs no vocabulary.

Salton and Buckley, "Term-weighting approaches in automatic text retrieval", 1988; Weinberger et al.,
"Feature hashing for large scale multitask learning", ICML 2009.
"""

import re
import zlib
from array import array
from functools import lru_cache
from itertools import pairwise

import numpy as np

from fourlens.numeric.arrays import Floats, Integers

BUCKETS = 2**15  # several times the terms of a page, so that few of them collide
_TOKEN = re.compile(r"\w+|[$%?@:]")  # these signs mark prices, questions, addresses and fields
_MOST_WORDS = 3000  # more than a printed page holds
# A heading says much about the type, so these count again as terms of their own.
_OPENING_WORDS = 25
_NGRAM = 4  # letters; most runs of a word survive one misread letter
_REMEMBERED_WORDS = 2**15  # a few megabytes, for nine in ten of the words on a page
_TINY = 1e-6  # keeps a division from being by zero


def count_terms(text: str) -> Floats:
    return count_buckets(hash_terms(text))


def hash_terms(text: str) -> Integers:
    """The bucket of each word, word pair and run of letters. All digits count as 0."""
    words = _TOKEN.findall(re.sub(r"\d", "0", text.casefold()))[:_MOST_WORDS]
    terms = [*map(" ".join, pairwise(words)), *(f"^{word}" for word in words[:_OPENING_WORDS])]
    return np.frombuffer(b"".join([_hash(terms), *map(_hash_word, words)]), np.uint16)


@lru_cache(maxsize=_REMEMBERED_WORDS)
def _hash_word(word: str) -> bytes:
    padded = f" {word} "
    return _hash([word, *(padded[at : at + _NGRAM] for at in range(len(padded) - _NGRAM + 1))])


def _hash(terms: list[str]) -> bytes:
    return array(
        "H", [zlib.crc32(term.encode(errors="replace")) % BUCKETS for term in terms]
    ).tobytes()


def count_buckets(buckets: Integers) -> Floats:
    """`(BUCKETS,)` log counts."""
    return np.log1p(np.bincount(buckets, minlength=BUCKETS), dtype=np.float32)


def fit_idf(counts: Floats, least_pages: int = 2) -> Floats:
    """From `(pages, BUCKETS)` counts. A term on under `least_pages` gets 0: it would only identify them."""
    pages = np.count_nonzero(counts, axis=0)
    idf = np.log(1 + len(counts) / (1 + pages))
    return np.where(pages >= least_pages, idf, 0).astype(np.float32)


def weigh_terms(counts: Floats, idf: Floats) -> Floats:
    """`(..., BUCKETS)` vectors of nearly length 1. That of a page with few words stays shorter."""
    terms = counts * idf
    lengths = np.linalg.norm(terms, axis=-1, keepdims=True)
    return np.asarray(terms / (lengths + idf.max() + _TINY))
