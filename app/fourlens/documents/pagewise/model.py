"""A model that tells pages' types, and its files."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np
from pydantic import BaseModel

from fourlens.documents.algorithms import orb, tf_idf
from fourlens.documents.algorithms.bag_of_words import Codebook, Sampling
from fourlens.documents.algorithms.calibration import Calibration
from fourlens.documents.algorithms.ls_svm import RbfSvm
from fourlens.documents.classifier import Classifier, TextHabits, Verdict, pool_pages
from fourlens.documents.pagewise.features import FeatureExtractor
from fourlens.documents.pagewise.methods import METHODS, Method
from fourlens.documents.reading import ReadPage
from fourlens.documents.text import ocr
from fourlens.numeric.arrays import Floats, Integers, Numbers
from fourlens.numeric.inference import Network
from fourlens.numeric.quantisation import dequantise, quantise
from fourlens.store import models

# The sources of scores, as a stored calibration names them.
SVM, NETWORK, TEXT = "machine", "network", "text"


class Tuning(BaseModel):
    """What `tuning.json` holds."""

    recipe: Sampling
    by_picture: Calibration
    with_text: Calibration | None
    reads_text: bool
    """Whether text is used unless a caller says otherwise."""
    familiar: list[float]
    """For each type, how far a page may lie from its nearest example."""
    examples: list[str]
    photographic_types: list[str] = []
    language: str = ocr.USUAL_LANGUAGE
    plain_reading: bool = True
    """As in `Reader`."""


@dataclass(frozen=True)
class TextModel:
    """A linear classifier on TF-IDF."""

    idf: Floats
    """`(buckets,)`"""
    weights: Floats
    """`(buckets, types)`"""

    def score(self, text: str) -> Floats:
        return tf_idf.weigh_terms(tf_idf.count_terms(text), self.idf) @ self.weights


@dataclass(frozen=True)
class PageModel(Classifier[Verdict]):
    method: Method
    extractor: FeatureExtractor
    svm: RbfSvm
    example_types: Integers
    """The type of each of the SVM's examples."""
    text_model: TextModel | None
    tuning: Tuning

    @property
    def network(self) -> Network | None:
        return self.extractor.network

    @property
    def text(self) -> TextHabits:
        tuning = self.tuning
        return TextHabits(
            bool(self.text_model), tuning.reads_text, tuning.language, tuning.plain_reading
        )

    @property
    def photographic_types(self) -> Sequence[str]:
        return self.tuning.photographic_types

    def is_calibrated(self, with_text: bool) -> bool:
        return self._calibration(with_text).reliable

    def _calibration(self, with_text: bool) -> Calibration:
        if with_text and self.tuning.with_text:
            return self.tuning.with_text
        return self.tuning.by_picture

    def observe(self, page: ReadPage) -> Verdict:
        features = self.extractor.extract(page.oriented, self.method.with_embedding)
        decision = self.svm.decide(features.values)
        scores = {SVM: decision.scores, NETWORK: features.logits}
        if page.text and self.text_model:
            scores[TEXT] = self.text_model.score(page.text.body)
        calibration = self._calibration(TEXT in scores)
        probabilities = calibration.probabilities(scores)
        best = probabilities.argmax()
        sure = bool(probabilities[best] >= calibration.threshold)
        if decision.duplicate_of is not None:
            return Verdict(probabilities, sure, True, self.tuning.examples[decision.duplicate_of])
        distance = decision.distances[self.example_types == best].min()
        return Verdict(probabilities, sure, bool(distance <= self.tuning.familiar[best]))

    def judge(self, pages: Sequence[Verdict]) -> Verdict:
        """It is as sure as it is of the first page."""
        return replace(pages[0], probabilities=pool_pages([page.probabilities for page in pages]))

    def files(self) -> dict[str, bytes]:
        classifier: dict[str, Numbers] = {**vars(self.svm), **quantise(self.svm.axes, "axes")}
        classifier["points"] = self.svm.points.astype(np.float16)
        if self.text_model:
            lexicon = np.column_stack([self.text_model.idf, self.text_model.weights])
            classifier["lexicon"] = lexicon.astype(np.float16)
        classifier["owners"] = self.example_types
        codebook = self.extractor.codebook
        files = {
            "codebook.npz": models.npz(tests=codebook.tests, words=codebook.words),
            "classifier.npz": models.npz(**classifier),
            "tuning.json": self.tuning.model_dump_json().encode(),
        }
        if self.extractor.graph:
            files["network.onnx"] = self.extractor.graph
        return files

    @classmethod
    def load(cls, stored: models.Model) -> Self:
        tuning = Tuning.model_validate_json(stored.read("tuning.json"))
        classifier = stored.arrays("classifier.npz")
        arrays: dict[str, Floats] = {
            name: array.astype(np.float32) for name, array in classifier.items()
        }
        arrays["axes"] = dequantise(arrays, "axes")
        lexicon = arrays.get("lexicon")
        return cls(
            method=METHODS[stored.manifest.method],
            labels=stored.manifest.labels,
            extractor=_load_extractor(stored, tuning.recipe),
            svm=RbfSvm(**{field.name: arrays[field.name] for field in fields(RbfSvm)}),
            example_types=np.asarray(classifier["owners"], np.intp),
            text_model=None if lexicon is None else TextModel(lexicon[:, 0], lexicon[:, 1:]),
            tuning=tuning,
        )


def _load_extractor(stored: models.Model, sampling: Sampling) -> FeatureExtractor:
    arrays = stored.arrays("codebook.npz")
    tests, words = np.asarray(arrays["tests"], np.int64), np.asarray(arrays["words"], np.uint8)
    # A model may come from anywhere, and kernels do not check where they read.
    if (
        tests.shape != orb.draw_tests().shape
        or words.shape[2:] != (len(tests) // 8,)
        or not words.size
    ):
        raise ValueError("the codebook has the wrong shape")
    graph = stored.read("network.onnx") if "network.onnx" in stored.manifest.files else None
    return FeatureExtractor(Codebook(sampling, tests, words), graph)
