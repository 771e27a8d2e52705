"""Error-adjusted areas and accuracies, from a sample's reference labels."""

import numpy as np

from fourlens.errors import TooLarge, UnusableExamples
from fourlens.landcover.algorithms import stratified_estimation
from fourlens.landcover.algorithms.stratified_estimation import Proportion
from fourlens.landcover.labels.labelled_pixels import name_key
from fourlens.landcover.legend import MAX_CLASSES
from fourlens.landcover.reference.answers import Answers
from fourlens.landcover.reports import Area, AreaReport, ClassEstimate, Interval
from fourlens.numeric.arrays import Integers
from fourlens.numeric.metrics import confusion_matrix

_MOST_SKIPPED = 0.1  # of the points: the hard ones get skipped, and that is where a map is wrong
_FEWEST_POINTS = 2  # of a stratum, for it to have a variance
_FEW_POINTS = 20  # with fewer in a stratum, its variance is itself a rough guess
_DECIMALS = 6  # of a share, and a square metre of an area


def estimate_areas(answers: Answers) -> AreaReport:
    strata, notes = answers.strata, [*answers.notes, *_check_gaps(answers)]
    labels, counts = _count(answers)
    for name in labels[len(strata) :]:
        notes.append(f"The map has no class {name!r}. If that is a slip, correct the labels.")
    for stratum, size in zip(strata, counts.sum(axis=1), strict=False):
        if size < min(_FEWEST_POINTS, stratum.pixels):
            raise UnusableExamples(
                f"{size} of the labelled points lie in the map's {stratum.label!r}, and each of its "
                f"classes needs {_FEWEST_POINTS}. Label more of the sample.",
                "labels",
            )
        if size < min(_FEW_POINTS, stratum.pixels):
            notes.append(
                f"Only {size} points lie in {stratum.label!r}, so the intervals are rough."
            )

    unmapped = len(labels) - len(strata)
    found = stratified_estimation.estimate(
        counts, np.r_[[s.share for s in strata], np.zeros(unmapped)]
    )
    is_measured = strata[0].area_km2 is not None
    km2 = sum(stratum.area_km2 or 0 for stratum in strata)
    mapped = [Area(pixels=stratum.pixels, area_km2=stratum.area_km2) for stratum in strata]
    mapped += [Area.of(0, 0, is_measured)] * unmapped
    rows = zip(labels, mapped, found.shares, found.users, found.producers, strict=True)
    return AreaReport(
        points=counts.sum(),
        accuracy=_to_interval(found.overall),
        classes=[
            ClassEstimate(
                label=label,
                mapped=area,
                share=_to_interval(share),
                area_km2=_to_interval(share, km2) if is_measured else None,
                users_accuracy=_to_interval(users) if users else None,
                producers_accuracy=_to_interval(producers) if producers else None,
            )
            for label, area, share, users, producers in rows
        ],
        counts=counts.tolist(),
        shares=found.cells.round(_DECIMALS).tolist(),
        notes=notes,
    )


def _count(answers: Answers) -> tuple[list[str], Integers]:
    """The map's classes and then any others, and the points that each of them has of each."""
    labels = [stratum.label for stratum in answers.strata]
    places = {name_key(name): place for place, name in enumerate(labels)}
    pairs = []
    for stratum, name in zip(answers.own_strata, answers.classes, strict=True):
        if name:
            if places.setdefault(name_key(name), len(labels)) == len(labels):
                labels.append(name)
            pairs.append((stratum, places[name_key(name)]))
    if len(labels) > MAX_CLASSES + 1:
        raise TooLarge(
            f"The labels have over {MAX_CLASSES} classes. Check `class_field`.", "labels"
        )
    on_map, on_ground = np.transpose(pairs)
    return labels, confusion_matrix(on_map, on_ground, len(labels))


def _check_gaps(answers: Answers) -> list[str]:
    """Stopping early leaves a random sample. Picking among the points does not."""
    done = np.flatnonzero([bool(name) for name in answers.classes])
    if not len(done):
        message = "No point of the sample has a class yet. Say what each is on the ground."
        raise UnusableExamples(message, "labels")
    reached = done[-1] + 1
    skipped = reached - len(done)
    if skipped > _MOST_SKIPPED * reached:
        raise UnusableExamples(
            f"{skipped} of the first {reached} points have no class, so the others are a choice and "
            "no random sample. Label the points in the order of their numbers, and skip at most "
            f"{_MOST_SKIPPED:.0%}. You may stop early.",
            "labels",
        )
    notes = (
        [f"{skipped} points were skipped, and count as if they were like the rest."]
        if skipped
        else []
    )
    if reached < len(answers.classes):
        notes.append(f"The first {reached} of the sample's {len(answers.classes)} points are used.")
    return notes


def _to_interval(proportion: Proportion, whole: float = 1) -> Interval:
    estimate, margin, low, high = (
        round(whole * number, _DECIMALS)
        for number in (proportion.value, proportion.margin, *proportion.interval)
    )
    return Interval(estimate=estimate, margin=margin, low=low, high=high)
