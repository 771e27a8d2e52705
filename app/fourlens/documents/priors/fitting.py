"""Fits the priors: `python -m fourlens.documents.priors.fitting DIR`, on a folder of PDFs for each type.

Run it again whenever the starter's network changes, since layouts are that network's features.
"""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress, pairwise

import cv2
import numpy as np
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.preprocessing import StandardScaler

from fourlens.documents.algorithms import tf_idf
from fourlens.documents.cuts.cues import (
    CUE_KINDS,
    CutModel,
    Openings,
    PageProfile,
    find_cues,
    profile_page,
)
from fourlens.documents.model import load_starter_network
from fourlens.documents.priors import Priors
from fourlens.documents.reading import read_page
from fourlens.documents.scans.orientation import turn
from fourlens.documents.scans.pages import ScannedPage, map_labelled_pages
from fourlens.documents.text import ocr
from fourlens.documents.text.encoder import installation, load_encoder
from fourlens.documents.text.reader import Reader
from fourlens.documents.vectors import PageVectors, pool_vectors
from fourlens.io.labels import group_by_label
from fourlens.io.sources import Source
from fourlens.numeric.arrays import Floats, Pixels
from fourlens.numeric.vectors import normalise

_FOLDS = 5
_OPENINGS_RIDGE, _CUTS_PENALTY = 1.0, 0.3
# What follows a document in a stack, in draws for each: another type, its own type, its own template.
_FOLLOWERS = {"any": 4, "type": 3, "template": 1}
_SKEW, _BLUR, _NOISE = 0.8, (0.3, 0.9), 6  # of a scanner, in degrees, pixels and grey levels


@dataclass(frozen=True)
class Paper:
    """A document's pages, as its file draws them and as a scanner would give them."""

    label: str
    vectors: list[PageVectors]
    drawn: list[PageProfile]
    scanned: list[PageProfile]


def read_papers(folder: Source) -> list[Paper]:
    network, reader = load_starter_network(), Reader.available(ocr.USUAL_LANGUAGE)
    encode = load_encoder(installation.install())

    def profile(
        label: str, source: Source, page: ScannedPage
    ) -> tuple[str, str, PageVectors, PageProfile, PageProfile]:
        read = read_page(page, network, reader)
        turns, words = read.oriented.turns, read.text.body if read.text else ""
        vectors = PageVectors.of(read.oriented.outputs["features"], words, encode)
        scan = turn(_scan(page.pixels), turns, network)
        rescanned = replace(vectors, layout=normalise(scan.outputs["features"]))
        upright = np.rot90(page.pixels, -turns)
        drawn, scanned = (profile_page(upright, v, read.text) for v in (vectors, rescanned))
        return label, source.name, vectors, drawn, scanned

    papers: dict[str, Paper] = {}
    for label, name, vectors, drawn, scanned in map_labelled_pages(
        profile, group_by_label(folder), None, reader
    )[0]:
        paper = papers.setdefault(name, Paper(label, [], [], []))
        paper.vectors.append(vectors)
        paper.drawn.append(drawn)
        paper.scanned.append(scanned)
    return list(papers.values())


def fit(papers: Sequence[Paper]) -> Priors:
    documents = [pool_vectors(paper.vectors) for paper in papers]
    usual = {
        name: np.mean([blocks[name] for blocks in documents if name in blocks], axis=0)
        for name in {name for blocks in documents for name in blocks}
    }
    return Priors(usual, fit_cuts(papers))


def fit_cuts(papers: Sequence[Paper]) -> CutModel:
    """The cues of each pair come from openings that were fitted without its documents."""
    rng = np.random.default_rng(0)
    folds = rng.permutation(len(papers)) % _FOLDS
    cues, cuts, weights = [], [], []
    for fold in range(_FOLDS):
        openings = _fit_openings(list(compress(papers, folds != fold)))
        for before, page, is_cut, weight in _pairs(
            list(compress(papers, folds == fold)), papers, rng
        ):
            cues.append(find_cues(before, page, openings))
            cuts.append(is_cut)
            weights.append(weight)
    fitted = {}
    for kind in CUE_KINDS:
        rows = [n for n, found in enumerate(cues) if kind in found]
        table = np.array([cues[n][kind] for n in rows])
        fitted[kind] = _regress(table, np.array(cuts)[rows], np.array(weights)[rows])
    return CutModel(_fit_openings(papers), fitted)


def _pairs(
    papers: Sequence[Paper], others: Sequence[Paper], rng: np.random.Generator
) -> Iterator[tuple[PageProfile, PageProfile, bool, float]]:
    """Two pages in a row, whether a document starts between them, and the pair's weight."""
    for paper in papers:
        pools = {
            "any": [other for other in others if other is not paper],
            "type": [
                other for other in others if other is not paper and other.label == paper.label
            ],
            "template": [paper],
        }
        for version in ("drawn", "scanned"):
            pages = getattr(paper, version)
            yield from ((before, page, False, 1) for before, page in pairwise(pages))
            for kind, draws in _FOLLOWERS.items():
                for n in rng.permutation(len(pools[kind]))[:draws]:
                    last = getattr(pools[kind][n], version)[-1]
                    yield last, pages[0], True, 1 / sum(_FOLLOWERS.values())


def _fit_openings(papers: Sequence[Paper]) -> Openings:
    pages = [page for paper in papers for page in (*paper.drawn, *paper.scanned)]
    first = np.array(
        [n == 0 for paper in papers for _ in range(2) for n in range(len(paper.drawn))], float
    )
    counts = np.array([tf_idf.count_buckets(page.buckets) for page in pages])
    layouts = np.array([page.layout for page in pages])
    idf, usual = tf_idf.fit_idf(counts, least_pages=6), layouts.mean(axis=0)
    by_layout, by_terms = (
        Ridge(_OPENINGS_RIDGE).fit(normalise(values), first).coef_
        for values in (layouts - usual, counts * idf)
    )
    return Openings(by_layout, by_terms, usual, idf)


def _regress(cues: Floats, cuts: Floats, weights: Floats) -> Floats:
    """A weight for each cue, and last the intercept."""
    scaler = StandardScaler().fit(cues)
    model = LogisticRegression(C=_CUTS_PENALTY, max_iter=1000).fit(
        scaler.transform(cues), cuts, weights
    )
    slopes = model.coef_[0] / scaler.scale_
    return np.append(slopes, model.intercept_[0] - slopes @ scaler.mean_)


def _scan(page: Pixels) -> Pixels:
    rng = np.random.default_rng(int(page.sum()))
    height, width = page.shape
    matrix = cv2.getRotationMatrix2D((width / 2, height / 2), rng.normal(0, _SKEW), 1)
    skewed = cv2.warpAffine(page, matrix, (width, height), borderValue=(255,))
    noisy = cv2.GaussianBlur(skewed, (0, 0), rng.uniform(*_BLUR)) + rng.normal(
        0, _NOISE, page.shape
    )
    return np.asarray(noisy.clip(0, 255), np.uint8)


if __name__ == "__main__":
    fit(read_papers(Source.of(sys.argv[1]))).save()
