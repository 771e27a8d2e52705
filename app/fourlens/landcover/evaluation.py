"""How good a map is, how far apart its classes are, and which labels look wrong."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from fourlens.core.scores import agreement
from fourlens.errors import UnusableExamples
from fourlens.io import charts
from fourlens.io.sources import Source
from fourlens.landcover.algorithms.bayes_rule import log_priors
from fourlens.landcover.algorithms.context_rule import ContextRule
from fourlens.landcover.algorithms.jeffries_matusita import jeffries_matusita
from fourlens.landcover.context import FirstStep, choose_folds, learn_context
from fourlens.landcover.labels.labelled_pixels import LabelledPixels, collect_labels
from fourlens.landcover.model import Classifier
from fourlens.landcover.options import LabelOptions
from fourlens.landcover.preparation import PreparedScenes
from fourlens.landcover.reports import Basis, Doubt, Judgement, Separability
from fourlens.numeric.arrays import Floats, Integers, Mask
from fourlens.numeric.vectors import softmax
from fourlens.runtime.deadline import checked

_SURE = 0.8  # a label between two classes is not wrong, so only a clear preference is a doubt
_MOST_PAIRS = 100  # of classes: they are saved with a model, and 250 classes have 31,125


@dataclass(frozen=True)
class Evaluation:
    report: Judgement
    classifier: Classifier
    band_names: list[str]

    def chart(self) -> bytes:
        """Each class's median in each band, and the pairs that are hardest to tell apart."""
        legend, bands = self.classifier.legend, range(len(self.band_names))
        rows = zip(legend.names, self.classifier.baseline.class_levels, strict=True)
        closest = ", ".join(
            f"{' / '.join(pair.labels)} {pair.jeffries_matusita:.2f}"
            for pair in self.report.separability[:2]
        )
        lines = {name: (bands, levels) for name, levels in rows}
        title = f"band (least separable, of 2: {closest})" if closest else "band"
        return charts.line_chart(lines, title, "median value", self.band_names, legend.colours())


@dataclass(frozen=True)
class _Trial:
    """Labelled pixels, and what the classifier makes of them."""

    labelled: LabelledPixels
    truth: Integers
    """Each pixel's class, as the classifier numbers them."""
    is_tested: Mask
    log_densities: Floats
    predicted: Integers


def cross_validate(prepared: PreparedScenes) -> Judgement:
    """Each point or polygon is judged by a model that was fitted without it, in both steps."""
    labelled, classifier = prepared.labelled, prepared.classifier
    assert labelled
    values, classes, folds = labelled.values, labelled.classes, choose_folds(labelled)
    is_tested = folds >= 0
    if not is_tested.any():
        raise UnusableExamples(
            "Cross-validation needs two points or polygons of a class. Add some, or give `test_labels`.",
            "labels",
        )
    log_densities, predicted = np.zeros((len(classes), len(prepared.priors))), classes.copy()
    for fold in checked(np.unique(folds[is_tested])):
        held, method = folds == fold, classifier.method
        signatures = method.fit(values[~held], classes[~held], prepared.sample)
        first, rule = replace(prepared.first_step, signatures=signatures), None
        if classifier.context:
            rule = learn_context(first, method, labelled.part(~held), prepared.sample, always=True)
        log_densities[held], predicted[held] = _predict(first, rule, labelled.part(held))
    lone = (labelled.legend.names[index] for index in np.unique(classes[~is_tested]))
    notes = [f"{name!r} has one point or polygon, so it was not tested." for name in lone]
    trial = _Trial(labelled, classes, is_tested, log_densities, predicted)
    return _judge(trial, prepared, "cross-validation", notes)


def judge_by_labels(
    prepared: PreparedScenes, files: Sequence[Source], options: LabelOptions
) -> Judgement:
    """Score the classifier on these labels, without those that it was trained on."""
    legend = prepared.classifier.legend
    labelled = collect_labels(files, prepared.scenes, options, legend, one_class_will_do=True)
    trained_on = _find_overlap(prepared, labelled)
    basis, notes = _find_basis(labelled, trained_on)
    is_tested = np.ones(len(labelled.pixels), bool)
    if trained_on is not None and not trained_on.all():
        is_tested = ~trained_on

    indices = np.array([legend.index(name, "labels") for name in labelled.legend.names])
    answers = _predict(prepared.first_step, prepared.classifier.context, labelled)
    trial = _Trial(labelled, indices[labelled.classes], is_tested, *answers)
    report = _judge(trial, prepared, basis, notes)
    if prepared.labelled:
        report.notes = list(dict.fromkeys([*prepared.labelled.notes, *report.notes]))
    return report


def _predict(
    first: FirstStep, rule: ContextRule | None, labelled: LabelledPixels
) -> tuple[Floats, Integers]:
    """The pixels' log densities, and the classes that the map gives them."""
    log_densities = first.signatures.log_likelihoods(labelled.values)
    if rule:
        scores = rule.scores(first.read_shares(labelled.pixels, labelled.scene_numbers))
    else:
        scores = log_densities + log_priors(first.priors)
    return log_densities, scores.argmax(axis=1)


def _find_overlap(prepared: PreparedScenes, labelled: LabelledPixels) -> Mask | None:
    """Whether each pixel lies on ground that taught the classifier; None if nothing tells."""
    footprints, found = prepared.find_footprints(), np.zeros(len(labelled.pixels), bool)
    for number, scene in enumerate(prepared.scenes):
        here = labelled.scene_numbers == number
        overlaps = (one.overlaps(labelled.pixels[here], scene) for one in footprints)
        if not (known := [overlap for overlap in overlaps if overlap is not None]):
            return None
        found[here] = np.any(known, axis=0)
    return found


def _find_basis(labelled: LabelledPixels, trained_on: Mask | None) -> tuple[Basis, list[str]]:
    """What the scores rest on, and notes that say so. `trained_on` is None if that is unknown."""
    if trained_on is None:
        return "labels of unknown independence", [
            "The model may have been trained on these labels: it has no record of its own that can "
            "be laid over this scene. Cross-validate them by leaving out `model`, or train it again."
        ]
    if trained_on.all():
        return "training labels", [
            "The map was trained on these labels, so the scores flatter it. Give labels of other "
            "ground, or cross-validate by giving `labels` alone."
        ]
    if trained_on.any():
        return "labels without the overlap", [
            f"{labelled.weights[trained_on].sum():,.0f} of the {labelled.weights.sum():,.0f} "
            "labelled pixels taught the map, and are left out of the scores."
        ]
    return "separate labels", []


def _judge(trial: _Trial, prepared: PreparedScenes, basis: Basis, notes: list[str]) -> Judgement:
    labelled, tested, names = trial.labelled, trial.is_tested, prepared.classifier.legend.names
    scores = agreement(
        trial.truth[tested], trial.predicted[tested], names, labelled.weights[tested]
    )
    pairs = _measure_separability(prepared.classifier)
    if len(pairs) > _MOST_PAIRS:
        cut = f"Of the {len(pairs):,} pairs of classes, the {_MOST_PAIRS} most alike are listed."
        notes = [*notes, cut]
    return Judgement(
        **dict(scores),
        basis=basis,
        context=prepared.classifier.context is not None,
        counts=labelled.counts,
        separability=pairs[:_MOST_PAIRS],
        doubtful=_find_doubts(trial, names),
        notes=[*labelled.notes, *notes],
    )


def _find_doubts(trial: _Trial, names: list[str]) -> list[Doubt]:
    """Priors are left out: a rare class's labels are not wrong for being rare."""
    labelled, truth = trial.labelled, trial.truth
    groups, firsts, sizes = np.unique(labelled.groups, return_index=True, return_counts=True)
    chances = np.add.reduceat(softmax(trial.log_densities), firsts) / sizes[:, None]
    doubts = [
        Doubt(
            origin=labelled.origins[group],
            x=labelled.pixels[first, 0],
            y=labelled.pixels[first, 1],
            label=names[truth[first]],
            looks_like=names[chance.argmax()],
            probability=round(chance.max(), 3),
        )
        for group, first, chance in zip(groups, firsts, chances, strict=True)
        if trial.is_tested[first] and chance.argmax() != truth[first] and chance.max() > _SURE
    ]
    return sorted(doubts, key=lambda doubt: -doubt.probability)


def _measure_separability(classifier: Classifier) -> list[Separability]:
    """For each pair of classes, closest first."""
    names = classifier.legend.names
    means, covariances = classifier.signatures.means, classifier.signatures.covariances
    pairs = []
    for a, b in itertools.combinations(range(len(names)), 2):
        distance = jeffries_matusita(means[[a, b]], covariances[[a, b]])
        pairs.append(
            Separability(labels=(names[a], names[b]), jeffries_matusita=round(distance, 3))
        )
    return sorted(pairs, key=lambda pair: pair.jeffries_matusita)
