"""How well predicted labels agree with true ones."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from fourlens.core.reports import Report
from fourlens.numeric.arrays import Floats, Integers, Mask
from fourlens.numeric.metrics import confusion_matrix


class Candidate(Report):
    label: str
    score: float

    @staticmethod
    def columns(candidates: Sequence["Candidate"]) -> dict[str, Any]:
        """The best of them, for a row of a spreadsheet."""
        best = candidates[0] if candidates else None
        return {"best_guess": best and best.label, "score": best and best.score}


def rank_candidates(labels: Sequence[str], scores: Floats, most: int = 5) -> list[Candidate]:
    order = np.argsort(-scores, kind="stable")[:most]
    return [Candidate(label=labels[i], score=round(float(scores[i]), 4)) for i in order]


class LabelScores(Report):
    label: str
    examples: int
    precision: float | None
    recall: float | None
    f1: float | None
    iou: float | None


class Agreement(Report):
    accuracy: float
    kappa: float | None
    labels: list[LabelScores]
    confusion: list[list[int]]
    """A row for each true label and a column for each predicted one."""


def agreement(
    truth: Integers, predicted: Integers, labels: Sequence[str], weights: Floats | None = None
) -> Agreement:
    """`truth` and `predicted` are indices into `labels`. Each pair stands for `weights` cases."""
    table = confusion_matrix(truth, predicted, len(labels), weights)
    right, true, said = table.diagonal(), table.sum(axis=1), table.sum(axis=0)
    accuracy, chance = right.sum() / table.sum(), (true / table.sum()) @ (said / table.sum())
    return Agreement(
        accuracy=round(accuracy, 4),
        kappa=_share(accuracy - chance, 1 - chance),
        labels=[
            LabelScores(
                label=label,
                examples=true[i],
                precision=_share(right[i], said[i]),
                recall=_share(right[i], true[i]),
                f1=_share(2 * right[i], true[i] + said[i]),
                iou=_share(right[i], true[i] + said[i] - right[i]),
            )
            for i, label in enumerate(labels)
        ],
        confusion=table.tolist(),
    )


def measure_share(holds: Mask | Sequence[bool]) -> float:
    """How often something holds, rounded as reports show it."""
    return round(float(np.mean(holds)), 4)


def _share(part: float, whole: float) -> float | None:
    return round(float(part / whole), 4) if whole else None
