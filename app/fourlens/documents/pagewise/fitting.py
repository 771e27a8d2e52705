"""From examples to a calibrated model."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from fourlens.documents.algorithms import ls_svm, novelty, tf_idf
from fourlens.documents.algorithms.calibration import Calibration
from fourlens.documents.classifier import calibrate_and_score
from fourlens.documents.model import load_starter_extractor
from fourlens.documents.options import TrainOptions
from fourlens.documents.pagewise.dataset import PageDataset
from fourlens.documents.pagewise.methods import METHODS
from fourlens.documents.pagewise.model import NETWORK, SVM, TEXT, PageModel, TextModel, Tuning
from fourlens.documents.scans.photographs import find_photographic_types
from fourlens.numeric.arrays import Floats, Integers, Mask
from fourlens.store.examples import Example

# An LS-SVM's scores span about 1 and need sharpening, while a network's logits are too sure.
_PRIOR_WEIGHTS = {SVM: 7.0, NETWORK: 0.7, TEXT: 5.0}


def fit_model(
    examples: Sequence[Example], options: TrainOptions
) -> tuple[PageModel, dict[str, Any]]:
    """The model, and how it did on pages that it was not fitted on."""
    dataset, method = PageDataset.of(examples), METHODS[options.method]
    types, groups = dataset.types, dataset.groups
    extractor, network_run = method.fit_extractor(dataset, options, load_starter_extractor)
    features = extractor.extract_all(examples, method.with_embedding)
    fit = ls_svm.fit_rbf(features.values, features.blocks, types, groups, method.dimensions)

    # An LS-SVM has left-out scores for every page, but a network only for those held back.
    scores = {SVM: fit.left_out_scores}
    unseen: Mask = np.bincount(types)[types] > 1  # a type's only page says nothing when left out
    if network_run:
        scores[NETWORK], unseen = features.logits, network_run.held_back
    by_picture, summary = _calibrate(scores, types, unseen, options.precision)
    text_model = with_text = None
    if options.reads_text:
        text_model, scores[TEXT] = _fit_text_model(dataset)
        with_text, summary["with_text"] = _calibrate(scores, types, unseen, options.precision)
    if network_run:
        summary["curve"] = network_run.curve

    tuning = Tuning(
        recipe=extractor.codebook.sampling,
        by_picture=by_picture,
        with_text=with_text,
        reads_text=options.reads_text,
        language=options.language,
        plain_reading=False,
        familiar=novelty.fit_limits(fit.distances, types, groups),
        photographic_types=find_photographic_types(examples),
        examples=[example.name for example in examples],
    )
    model = PageModel(dataset.labels, method, extractor, fit.svm, types, text_model, tuning)
    return model, summary


def _fit_text_model(dataset: PageDataset) -> tuple[TextModel, Floats]:
    """The model, and each example's scores with its group left out."""
    counts = np.stack([tf_idf.count_terms(example.text or "") for example in dataset.examples])
    idf = tf_idf.fit_idf(counts)
    terms = tf_idf.weigh_terms(counts, idf)
    weights, left_out_scores = ls_svm.fit_linear(terms, dataset.types, dataset.groups)
    return TextModel(idf, weights), left_out_scores


def _calibrate(
    scores: Mapping[str, Floats], types: Integers, unseen: Mask, precision: float
) -> tuple[Calibration, dict[str, Any]]:
    """The calibration on the `unseen` pages, and how it does on them."""
    scores, types = {source: values[unseen] for source, values in scores.items()}, types[unseen]
    calibration, summary = calibrate_and_score(scores, _PRIOR_WEIGHTS, types, precision)
    return calibration, {"held_back_pages": len(types), **summary}
