"""Thresholds for matching faces, from scenes and people that the networks did not learn."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from fourlens.errors import UnusableExamples
from fourlens.faces.algorithms import impostors
from fourlens.faces.algorithms.clarity import Clarity
from fourlens.faces.algorithms.cohort_normalisation import Cohort
from fourlens.faces.algorithms.impostors import Impostors
from fourlens.faces.detector import Sighting
from fourlens.faces.methods import Embedding
from fourlens.faces.model import Calibration
from fourlens.faces.options import USUAL_STRANGER_RATE
from fourlens.faces.training import portraits
from fourlens.faces.training.portraits import Person
from fourlens.faces.training.scenes import Scene
from fourlens.numeric.arrays import Floats, Integers
from fourlens.numeric.vectors import normalise
from fourlens.runtime.progress import track
from fourlens.runtime.threads import parallel_map

_MOST_PHOTOS_EACH, _MOST_ENROLLED = 8, 3
_MOST_COMPANIONS, _FEWEST_SCORES = 8, 10
_CLARITY_POWER = 3  # from 2 to 3 do about as well on people who were held back
_CLEAR_GAIN = 0.02  # clarity is used for a network that matches so many more pairs with it
_COHORT_PEOPLE, _COHORT_SCENES = 1200, 600


@dataclass(frozen=True)
class Sample:
    """Faces that are good enough to judge."""

    embeddings: Floats
    groups: Integers
    """For each, the number of its person or of its scene."""

    @classmethod
    def of(cls, method: Embedding, groups: Sequence[Sequence[Sighting]]) -> Self:
        chips = [[face.chip for face in group if not face.flaw] for group in groups]
        filled = [own for own in chips if own]
        parts = track(parallel_map(method.embed, filled), "Features", len(filled))
        owners = np.repeat(np.arange(len(chips)), [len(own) for own in chips])
        return cls(np.vstack(list(parts) or [np.empty((0, 1), np.float32)]), owners)


def calibrate_embeddings(
    methods: Sequence[Embedding], people: Sequence[Person], scenes: Sequence[Scene]
) -> tuple[dict[str, Calibration], dict[str, Any]]:
    detector = methods[0].base.detector

    def of_people(some: Sequence[Person], photos: int) -> list[list[Sighting]]:
        few = (
            replace(person, photos=person.photos[:: -(-len(person.photos) // photos)])
            for person in some
        )
        return list(
            track(
                parallel_map(lambda p: portraits.sight_portraits(detector, p), few),
                "People",
                len(some),
            )
        )

    def of_scenes(some: Sequence[Scene]) -> list[list[Sighting]]:
        return list(
            track(
                parallel_map(lambda s: portraits.sight_companions(detector, s), some),
                "Scenes",
                len(some),
            )
        )

    held_back, learned = ([p for p in people if p.held_back == held] for held in (True, False))
    portraits.check_enough(learned, held_back)
    others = [scene for scene in scenes if not scene.held_back]
    cohort_faces = [
        *of_people(learned[:: len(learned) // _COHORT_PEOPLE + 1], photos=1),
        *(
            [face]
            for faces in of_scenes(others[:: len(others) // _COHORT_SCENES + 1])
            for face in faces
        ),
    ]
    known = of_people(held_back, _MOST_PHOTOS_EACH)
    together = of_scenes([s for s in scenes if s.held_back])

    calibrations, scores = {}, {}
    for method in methods:
        samples = (
            Sample.of(method, cohort_faces),
            Sample.of(method, known),
            Sample.of(method, together),
        )
        calibrations[method.name], matched = calibrate(*samples, held_back)
        scores[f"pairs_matched_by_{method.name}"] = round(matched, 4)
    return calibrations, scores


def calibrate(
    cohort_faces: Sample, known: Sample, together: Sample, people: Sequence[Person]
) -> tuple[Calibration, float]:
    """The calibration, and the share of one person's pairs that it matches at a stranger rate of 1%."""
    cohort = Cohort.fit(cohort_faces.embeddings, cohort_faces.groups)

    def measure(clarity: Clarity) -> tuple[Impostors, float]:
        alone, beside = (
            replace(
                sample, embeddings=cohort.centre(sample.embeddings) * clarity.of(sample.embeddings)
            )
            for sample in (known, together)
        )
        return _measure_impostors(cohort, alone, beside, people)

    plain, steep = (Clarity.fit(known.embeddings, power) for power in (0, _CLARITY_POWER))
    measured = {clarity: measure(clarity) for clarity in (plain, steep)}
    best = steep if measured[steep][1] > measured[plain][1] + _CLEAR_GAIN else plain
    return Calibration(cohort, measured[plain][0], best, measured[best][0]), measured[best][1]


def _measure_impostors(
    cohort: Cohort, known: Sample, together: Sample, people: Sequence[Person]
) -> tuple[Impostors, float]:
    """From samples whose embeddings are centred."""
    vectors = known.embeddings
    collections = np.array([person.collection for person in people])
    # Someone without a family is a family of one.
    homes = [person.family or f"/{number}" for number, person in enumerate(people)]
    collections, families = collections[known.groups], np.array(homes)[known.groups]
    anybody: list[list[Floats]] = [[] for _ in range(_MOST_ENROLLED)]
    relatives: list[list[Floats]] = [[] for _ in range(_MOST_ENROLLED)]
    genuine = []
    offsets = cohort.offsets(vectors)
    for person in np.unique(known.groups):
        own = np.flatnonzero(known.groups == person)
        alike, related = collections == collections[own[0]], families == families[own[0]]
        for count in range(1, min(len(own), _MOST_ENROLLED) + 1):
            mean = vectors[own[0]] if count == 1 else normalise(vectors[own[:count]].sum(axis=0))
            scores = vectors @ mean - offsets - cohort.offsets(mean)
            anybody[count - 1].append(scores[alike & ~related])
            relatives[count - 1].append(scores[related & (known.groups != person)])
            if count == 1:
                genuine.append(scores[own[1:]])
    if (ordinary := _tabulate(anybody)) is None:
        raise UnusableExamples(
            "Too few faces are clear enough to calibrate on. Add more people.", "file"
        )
    close = (_tabulate(relatives), _tabulate([[_companions_scores(cohort, together)]]))
    found = Impostors(
        ordinary, impostors.envelope([t for t in (ordinary, *close) if t is not None])
    )
    matched = np.concatenate(genuine) >= found.pair_threshold(USUAL_STRANGER_RATE)
    return found, float(matched.mean())


def _companions_scores(cohort: Cohort, together: Sample) -> Floats:
    """As many from a crowd as from a small group, since people's own photos are mostly of a few."""
    scores: list[Floats] = [np.empty(0, np.float32)]
    for scene in np.unique(together.groups):
        vectors = together.embeddings[together.groups == scene][:_MOST_COMPANIONS]
        offsets = cohort.offsets(vectors)
        scores.append(
            (vectors @ vectors.T - offsets - offsets[:, None])[np.triu_indices(len(vectors), 1)]
        )
    return np.concatenate(scores)


def _tabulate(scores: Sequence[Sequence[Floats]]) -> Floats | None:
    joined = [np.concatenate(parts) for parts in scores if sum(map(len, parts)) >= _FEWEST_SCORES]
    return impostors.tabulate(joined) if joined else None
