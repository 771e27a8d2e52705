"""What `faces pretrain` learns, and galleries build on: networks and their calibration. It knows nobody."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from fourlens.errors import InvalidOption
from fourlens.faces.algorithms.clarity import Clarity
from fourlens.faces.algorithms.cohort_normalisation import Cohort
from fourlens.faces.algorithms.impostors import Impostors
from fourlens.faces.detector import Detector
from fourlens.numeric.arrays import Floats
from fourlens.numeric.inference import Network
from fourlens.store import models

BASE = "base"
"""The `method` in the manifest of a model that is no gallery."""
PROPOSER, VERIFIER, DETECTOR = "proposer.onnx", "verifier.onnx", "detector.json"
DETECTOR_FILES = (PROPOSER, VERIFIER, DETECTOR)
EMBEDDER = "embedder.onnx"


def is_base(model: models.Model) -> bool:
    return model.manifest.method == BASE


@dataclass(frozen=True)
class Calibration:
    """How one network's vectors are compared."""

    cohort: Cohort
    impostors: Impostors
    clarity: Clarity
    pair_impostors: Impostors
    """For two lone faces, each weighed by its clarity. A gallery's people are means, which have none."""

    def pair_likeness(self, embeddings: Floats) -> float:
        one, other = self.cohort.centre(embeddings) * self.clarity.of(embeddings)
        return self.cohort.likeness(one, other)

    @staticmethod
    def file_name(method: str) -> str:
        return f"{method}.npz"

    def encode(self) -> bytes:
        pairs = np.array([self.pair_impostors.anybody, self.pair_impostors.close])
        return models.npz(
            **vars(self.cohort), **vars(self.impostors), clarity=self.clarity, pairs=pairs
        )


@dataclass(frozen=True, eq=False)
class Base:
    """Read from a base or from a gallery, which keeps copies, so that a new starter changes nothing.

    What the model does not hold is the starter's.
    """

    model: models.Model

    @classmethod
    def named(cls, reference: str) -> "Base":
        return models.load("faces", reference, cls._of_base)

    @cached_property
    def detector(self) -> Detector:
        proposer, verifier, settings = self.read(DETECTOR_FILES).values()
        return Detector(
            Network(proposer), Network(verifier), float(json.loads(settings)["logit_shift"])
        )

    @cached_property
    def embedder(self) -> Network:
        return Network(self._holder(EMBEDDER).read(EMBEDDER))

    @property
    def is_calibrated(self) -> bool:
        """False where its thresholds are those of an earlier embedder."""
        return self.model.manifest.data.get("calibrated") is not False

    def calibration(self, method: str) -> Calibration:
        if not self.is_calibrated:
            raise InvalidOption(
                f"{self.model.reference} was cut off before its calibration. Run `faces pretrain` again "
                "with it as `base`, and `parts` set to calibration.",
                "base",
            )
        name = Calibration.file_name(method)
        arrays = self._holder(name).floats(name)
        cohort = Cohort(arrays["mean"], arrays["centres"], arrays["weight"])
        tables = arrays["anybody"], arrays["close"]
        # Without these two, a pair is judged as a gallery's person with one photo is.
        clarity, pairs = arrays.get("clarity", (1, 0)), arrays.get("pairs", tables)
        return Calibration(cohort, Impostors(*tables), Clarity(*clarity), Impostors(*pairs))

    def read(self, names: Iterable[str]) -> dict[str, bytes]:
        return {name: self._holder(name).read(name) for name in names}

    def _holder(self, name: str) -> models.Model:
        return (
            self.model
            if name in self.model.manifest.files
            else models.find("faces", models.STARTER)
        )

    @classmethod
    def _of_base(cls, model: models.Model) -> Self:
        if not is_base(model):
            message = f"{model.reference} is a gallery. `base` needs what `faces pretrain` makes."
            raise InvalidOption(message, "base")
        return cls(model)
