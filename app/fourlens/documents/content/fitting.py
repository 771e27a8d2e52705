"""From examples and descriptions to a `content` model.

A document's likeness to each type's description is a first score. An LS-SVM on the examples then
learns what that misses, as a Gaussian process with that prior mean would (Rasmussen and Williams,
"Gaussian processes for machine learning", 2006, section 2.7).
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from fourlens.documents import priors
from fourlens.documents.algorithms import ls_svm, novelty, tf_idf
from fourlens.documents.classifier import calibrate_and_score
from fourlens.documents.content.model import CONTENT, Bars, ContentModel, Tuning, place, score
from fourlens.documents.options import TrainOptions
from fourlens.documents.scans.orientation import orient
from fourlens.documents.scans.photographs import find_photographic_types
from fourlens.documents.text.encoder import Encoder
from fourlens.documents.vectors import LAYOUT, MEANING, WORDS, PageVectors, pool_vectors
from fourlens.io.encoding import decode_grey
from fourlens.numeric.arrays import Floats, Integers
from fourlens.numeric.inference import Network
from fourlens.numeric.vectors import normalise
from fourlens.runtime.progress import track
from fourlens.runtime.threads import parallel_map
from fourlens.store.examples import Example

# All were chosen on everyday documents of 14 types, and accuracy is flat around them.
_KERNEL_WEIGHTS = {WORDS: 1.5, MEANING: 1.0, LAYOUT: 0.5}
_DESCRIPTION_WEIGHTS = {WORDS: 2.4, MEANING: 0.6}
_RIDGE = 0.5
_TEMPERATURE = 18.0  # scores span under 1, and need sharpening
# Everyday paper counts as this many types in the centre, and for each without examples.
_USUAL_TYPES = 3
# The familiarity that few untaught documents reach.
_FAMILIAR_BY_EXAMPLES, _FAMILIAR_BY_DESCRIPTION = 0.32, 0.21


class TaughtDocument(NamedTuple):
    label: str
    name: str
    blocks: dict[str, Floats]


@dataclass(frozen=True)
class _Head:
    weights: dict[str, Floats]
    bars: Bars
    summary: dict[str, Any]


def fit_model(
    examples: Sequence[Example],
    descriptions: Mapping[str, str],
    options: TrainOptions,
    network: Network,
    encoder: Encoder | None,
) -> tuple[ContentModel, dict[str, Any]]:
    """The model, and how it did on documents that it was not fitted on."""

    files: dict[tuple[str, str], list[Example]] = {}
    for example in examples:
        files.setdefault((example.label, example.name), []).append(example)

    def observe(file: tuple[str, str]) -> TaughtDocument:
        cover = orient(decode_grey(files[file][0].picture), network).outputs["features"]
        texts = [(page.text or "") if options.reads_text else "" for page in files[file]]
        pages = [
            PageVectors.of(None if n else cover, text, encoder) for n, text in enumerate(texts)
        ]
        return TaughtDocument(*file, pool_vectors(pages))

    documents = list(track(parallel_map(observe, files), "Features", len(files)))
    return fit_documents(
        documents, descriptions, options, network, encoder, find_photographic_types(examples)
    )


def fit_documents(
    documents: Sequence[TaughtDocument],
    descriptions: Mapping[str, str],
    options: TrainOptions,
    network: Network,
    encoder: Encoder | None,
    photographic_types: Sequence[str] = (),
) -> tuple[ContentModel, dict[str, Any]]:
    labels = sorted({*descriptions, *(document.label for document in documents)})
    types = np.array([labels.index(document.label) for document in documents], np.intp)
    # A type's name says something of it even where no line does, but only beside others that have one.
    lines = [f"{name.replace('_', ' ')}: {descriptions.get(name, '')}" for name in labels]
    lines = lines if descriptions else []
    has_words = bool(lines) or any(WORDS in document.blocks for document in documents)
    names = [LAYOUT, *([WORDS] if has_words else []), *([MEANING] if has_words and encoder else [])]

    centres = {name: _find_centre(documents, labels, name) for name in names}
    placed = _place_all(documents, centres)
    described = _describe(lines, encoder) if lines else {}
    directions = {name: normalise(block) for name, block in placed.items()}
    nothing = np.zeros((len(types), len(labels)), np.float32)
    by_layout = _fit_head({LAYOUT: directions[LAYOUT]}, nothing, types, options.precision)
    with_text = None
    if has_words:
        with_text = _fit_head(
            directions, nothing + score(placed, described), types, options.precision
        )

    tuning = Tuning(
        by_layout=by_layout.bars if documents else None,
        with_text=with_text.bars if with_text else None,
        language=options.language,
        examples=[document.name for document in documents],
        photographic_types=list(photographic_types),
    )
    taught = with_text.weights if with_text else {}
    model = ContentModel(
        labels,
        network,
        encoder,
        centres,
        described,
        taught,
        by_layout.weights[LAYOUT],
        directions[LAYOUT],
        tuning,
    )
    return model, (with_text or by_layout).summary


def _find_centre(documents: Sequence[TaughtDocument], labels: Sequence[str], name: str) -> Floats:
    """A mean over the types, so that one with many examples does not decide it."""
    usual = priors.load().usual[name]
    means = [
        np.mean(
            [d.blocks[name] for d in documents if d.label == label and name in d.blocks] or [usual],
            axis=0,
        )
        for label in labels
    ]
    return np.asarray(np.mean(means + _USUAL_TYPES * [usual], axis=0))


def _place_all(
    documents: Sequence[TaughtDocument], centres: Mapping[str, Floats]
) -> dict[str, Floats]:
    """`(documents, dimensions)` for each block. One that a document lacks is at the centre."""
    rows = {name: np.zeros((len(documents), len(c)), np.float32) for name, c in centres.items()}
    for number, document in enumerate(documents):
        for name, block in place(document.blocks, centres).items():
            rows[name][number] = block
    return rows


def _describe(lines: Sequence[str], encoder: Encoder | None) -> dict[str, Floats]:
    """Weights that give a placed document's likeness to each line, less that to all of them."""
    counts = np.array([tf_idf.count_terms(line) for line in lines])
    vectors = {WORDS: normalise(counts * tf_idf.fit_idf(counts, least_pages=1))}
    if encoder:
        vectors[MEANING] = np.array([encoder(line) for line in lines])
    return {
        name: _DESCRIPTION_WEIGHTS[name] * (v - v.mean(axis=0)).T for name, v in vectors.items()
    }


def _fit_head(
    directions: Mapping[str, Floats], prior: Floats, types: Integers, precision: float
) -> _Head:
    """`directions` are the examples' placed blocks, of unit length, and `prior` their first scores."""
    gram = sum(_KERNEL_WEIGHTS[name] * block @ block.T for name, block in directions.items())
    count = prior.shape[1]
    solution = ls_svm.solve(np.asarray(gram), _RIDGE, types, count, prior)
    weights = {
        n: _KERNEL_WEIGHTS[n] * block.T @ solution.weights for n, block in directions.items()
    }

    # A type's only example says nothing when it is left out.
    sizes = np.bincount(types, minlength=count)
    tested = sizes[types] > 1
    scores = solution.leave_out(np.arange(len(types)))[tested]
    calibration, summary = calibrate_and_score(
        {CONTENT: scores}, {CONTENT: _TEMPERATURE}, types[tested], precision
    )
    usual = float(np.where(sizes > 0, _FAMILIAR_BY_EXAMPLES, _FAMILIAR_BY_DESCRIPTION).mean())
    familiar = novelty.fit_familiarity_limit(solution.leave_out(types), types, usual)
    return _Head(
        weights,
        Bars(calibration=calibration, familiar=familiar),
        {"held_back_documents": len(scores), **summary},
    )
