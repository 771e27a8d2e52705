"""What every kind of document model does."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np

from fourlens.core.scores import measure_share
from fourlens.documents.algorithms.calibration import Calibration, calibrate
from fourlens.documents.reading import ReadPage
from fourlens.numeric.arrays import Floats, Integers
from fourlens.numeric.inference import Network

Evidence = TypeVar("Evidence")


@dataclass(frozen=True)
class Verdict:
    probabilities: Floats
    sure: bool
    """The best is above the model's threshold."""
    familiar: bool
    """It is like enough to what the model was taught."""
    duplicate_of: str | None = None
    """The training file that it is a copy of."""


@dataclass(frozen=True)
class TextHabits:
    learned: bool
    by_default: bool
    language: str
    plain: bool = False
    """As in `Reader`."""


@dataclass(frozen=True)
class Classifier(ABC, Generic[Evidence]):
    labels: list[str]

    @property
    @abstractmethod
    def network(self) -> Network | None:
        """What looks at a page, and tells which way up it is."""

    @property
    @abstractmethod
    def text(self) -> TextHabits: ...

    @property
    @abstractmethod
    def photographic_types(self) -> Sequence[str]:
        """Those that were taught with photographs. No other is given to one."""

    @abstractmethod
    def observe(self, page: ReadPage) -> Evidence:
        """What `judge` needs of a page. It is small, since a file may have thousands."""

    @abstractmethod
    def judge(self, pages: Sequence[Evidence]) -> Verdict:
        """The type of the document that these printed pages make."""

    @abstractmethod
    def is_calibrated(self, with_text: bool) -> bool: ...

    @abstractmethod
    def files(self) -> dict[str, bytes]: ...


def pool_pages(values: Sequence[Floats]) -> Floats:
    """Their mean, in which the first page outweighs all the others together."""
    weights = np.ones(len(values), np.float32)
    weights[0] = len(values)
    return np.asarray(np.average(values, axis=0, weights=weights))


def calibrate_and_score(
    scores: Mapping[str, Floats], priors: Mapping[str, float], types: Integers, precision: float
) -> tuple[Calibration, dict[str, Any]]:
    """From examples' scores by a model that did not see them: a calibration, and how it does there."""
    calibration = calibrate(scores, priors, types, precision)
    summary: dict[str, Any] = {"calibrated": calibration.reliable}
    if len(types):
        probabilities = calibration.probabilities(scores)
        right = probabilities.argmax(axis=1) == types
        labelled = probabilities.max(axis=1) >= calibration.threshold
        summary["accuracy"] = measure_share(right)
        summary["share_labelled"] = measure_share(labelled)
        summary["accuracy_of_labelled"] = measure_share(right[labelled]) if labelled.any() else None
    return calibration, summary
