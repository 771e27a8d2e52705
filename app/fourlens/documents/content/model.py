"""A `content` model, and its files."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from pydantic import BaseModel

from fourlens.documents.algorithms.calibration import Calibration
from fourlens.documents.algorithms.novelty import measure_familiarity
from fourlens.documents.classifier import Classifier, TextHabits, Verdict
from fourlens.documents.reading import ReadPage
from fourlens.documents.text.encoder import Encoder, load_encoder
from fourlens.documents.vectors import LAYOUT, WORDS, PageVectors, pool_vectors
from fourlens.numeric.arrays import Floats
from fourlens.numeric.grouped import join_groups, split_groups
from fourlens.numeric.inference import Network
from fourlens.numeric.vectors import normalise
from fourlens.store import models

CONTENT = "content"
"""The method's name, and that of its scores in a calibration."""

# The cosine of two layouts; a page that was saved again is more like itself than this.
_COPY = 0.985


class Bars(BaseModel):
    """What a document must reach to skip review."""

    calibration: Calibration
    familiar: float
    """The familiarity that few documents of untaught types reach."""


class Tuning(BaseModel):
    """What `tuning.json` holds."""

    by_layout: Bars | None
    """None where there are no examples."""
    with_text: Bars | None
    """None where there were no words to learn from."""
    language: str
    examples: list[str]
    photographic_types: list[str]


@dataclass(frozen=True)
class ContentModel(Classifier[PageVectors]):
    """Each matrix is `(dimensions, types)`, for one block of a placed document."""

    layout_network: Network
    encoder: Encoder | None
    centres: Mapping[str, Floats]
    """Of the model's documents. One is placed by taking these off."""
    described: Mapping[str, Floats]
    """Scores by likeness to the types' descriptions."""
    taught: Mapping[str, Floats]
    """What the examples add to those."""
    by_layout: Floats
    """Scores where no words were read."""
    layouts: Floats
    """`(examples, dimensions)`, placed and of unit length."""
    tuning: Tuning

    @property
    def network(self) -> Network:
        return self.layout_network

    @property
    def text(self) -> TextHabits:
        learned = self.tuning.with_text is not None
        return TextHabits(learned, learned, self.tuning.language)

    @property
    def photographic_types(self) -> Sequence[str]:
        return self.tuning.photographic_types

    def observe(self, page: ReadPage) -> PageVectors:
        text = page.text.body if page.text else ""
        return PageVectors.of(page.oriented.outputs["features"], text, self.encoder)

    def observe_words(self, text: str) -> PageVectors:
        """Of a page that is not a document's first."""
        return PageVectors.of(None, text, self.encoder)

    def judge(self, pages: Sequence[PageVectors]) -> Verdict:
        placed = place(pool_vectors(pages), self.centres)
        layout = normalise(placed.get(LAYOUT, np.zeros_like(self.centres[LAYOUT])))
        if WORDS in placed:
            directions = {name: normalise(block) for name, block in placed.items()}
            bars = self.tuning.with_text
            scores = score(placed, self.described) + score(directions, self.taught)
        else:
            bars, scores = self.tuning.by_layout, layout @ self.by_layout
        if bars is None:
            return Verdict(np.full(len(self.labels), 1 / len(self.labels)), False, False)
        probabilities = bars.calibration.probabilities({CONTENT: scores})
        likeness = self.layouts @ layout
        is_copy = likeness.max(initial=0) > _COPY
        return Verdict(
            probabilities,
            sure=bool(probabilities.max() >= bars.calibration.threshold),
            familiar=bool(measure_familiarity(scores) >= bars.familiar),
            duplicate_of=self.tuning.examples[likeness.argmax()] if is_copy else None,
        )

    def is_calibrated(self, with_text: bool) -> bool:
        bars = self.tuning.with_text if with_text else self.tuning.by_layout
        return bars is not None and bars.calibration.reliable

    def files(self) -> dict[str, bytes]:
        whole = {"by_layout": self.by_layout, "layouts": self.layouts}
        groups = {"centres": self.centres, "described": self.described, "taught": self.taught}
        return {
            "classifier.npz": models.npz(**join_groups(groups | {"whole": whole})),
            "network.onnx": self.layout_network.graph,
            "tuning.json": self.tuning.model_dump_json().encode(),
        }

    @classmethod
    def load(cls, stored: models.Model) -> Self:
        groups, shared = split_groups(stored.arrays("classifier.npz")), stored.manifest.shared
        return cls(
            labels=stored.manifest.labels,
            layout_network=Network(stored.read("network.onnx")),
            encoder=load_encoder(shared) if shared else None,
            centres=groups["centres"],
            described=groups["described"],
            taught=groups["taught"],
            by_layout=groups["whole"]["by_layout"],
            layouts=groups["whole"]["layouts"],
            tuning=Tuning.model_validate_json(stored.read("tuning.json")),
        )


def place(blocks: Mapping[str, Floats], centres: Mapping[str, Floats]) -> dict[str, Floats]:
    return {name: blocks[name] - centre for name, centre in centres.items() if name in blocks}


def score(blocks: Mapping[str, Floats], weights: Mapping[str, Floats]) -> Floats:
    """`(..., types)`, or 0 where there are no weights."""
    return np.asarray(sum(blocks[name] @ weights[name] for name in blocks if name in weights))
