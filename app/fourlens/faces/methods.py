"""The methods. Each turns chips into vectors, and says how those are matched."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import ClassVar, Self

import numpy as np

from fourlens.errors import InvalidOption, NotInstalled, UnusableExamples
from fourlens.faces import dlib_network
from fourlens.faces.algorithms import embedding, gabor, lda
from fourlens.faces.algorithms.alignment import TEMPLATE, Pose, crop
from fourlens.faces.chips import Chip
from fourlens.faces.detector import Sighting, take_whole
from fourlens.faces.matching import EmbeddingMatcher, Matcher, NeighbourMatcher
from fourlens.faces.model import DETECTOR_FILES, EMBEDDER, Base, Calibration, is_base
from fourlens.faces.options import DetectOptions, MethodOptions
from fourlens.io.pictures import Picture
from fourlens.io.sources import Source
from fourlens.numeric.arrays import Floats, Pixels
from fourlens.numeric.inference import Network
from fourlens.runtime.progress import track
from fourlens.runtime.threads import parallel_map
from fourlens.store import models

_BATCH = 8


@dataclass(frozen=True)
class Method(ABC):
    options: MethodOptions
    base: Base

    name: ClassVar[str]
    fitted_on_people: ClassVar[bool] = False
    """Its files then say something of them, and are made anew whenever they change."""

    def sight(self, source: Source, options: DetectOptions) -> tuple[Picture, list[Sighting]]:
        if self.options.cropped:
            return take_whole(source)
        return self.base.detector.find(source, options.face_confidence, options.min_face)

    def describe(self, chips: Sequence[Chip]) -> Floats:
        """`(chips, dimensions)`"""
        if len(chips) <= _BATCH:
            return self._describe(chips) if chips else np.empty((0, 0), np.float32)
        batches = [chips[start : start + _BATCH] for start in range(0, len(chips), _BATCH)]
        return np.vstack(
            list(track(parallel_map(self._describe, batches), "Features", len(batches)))
        )

    def fit(self, chips: Sequence[Chip], people: Sequence[str]) -> tuple[Self, Floats]:
        """The method for these people, and their vectors under it."""
        return self, self.describe(chips)

    def is_installed(self) -> bool:
        return True

    @abstractmethod
    def matcher(self, vectors: Floats, people: Sequence[str]) -> Matcher: ...

    @abstractmethod
    def borrowed_files(self) -> list[str]:
        """Those of the base that a gallery keeps copies of."""

    def files(self) -> dict[str, bytes]:
        return self.base.read(self.borrowed_files())

    @classmethod
    def load(cls, options: MethodOptions, model: models.Model) -> Self:
        return cls(options, Base(model))

    @abstractmethod
    def _describe(self, chips: Sequence[Chip]) -> Floats: ...


class Embedding(Method):
    """A network that has learned from many people what tells any two apart, and so can say "unknown"."""

    @property
    @abstractmethod
    def network(self) -> Network: ...

    @abstractmethod
    def view(self, chip: Chip) -> Pixels:
        """The face as the network learned to see it."""

    @cached_property
    def calibration(self) -> Calibration:
        return self.base.calibration(self.name)

    def embed(self, chips: Sequence[Chip]) -> Floats:
        """The network's own vectors, before any calibration."""
        return embedding.embed(
            self.network, np.stack([self.view(self.base.detector.align(c)) for c in chips])
        )

    def matcher(self, vectors: Floats, people: Sequence[str]) -> EmbeddingMatcher:
        return EmbeddingMatcher(vectors, people, self.calibration)

    def borrowed_files(self) -> list[str]:
        return [*DETECTOR_FILES, Calibration.file_name(self.name)]

    def _describe(self, chips: Sequence[Chip]) -> Floats:
        vectors = self.calibration.cohort.centre(self.embed(chips))
        if not self.options.cropped:
            return vectors
        # Crops tend to come from one rig, whose own light and framing a gallery can learn in detail.
        return np.hstack(
            [vectors, gabor.features(np.stack([chip.grey(gabor.SIZE) for chip in chips]))]
        )


class Features(Embedding):
    """The starter's own network."""

    name = "features"

    @property
    def network(self) -> Network:
        return self.base.embedder

    def view(self, chip: Chip) -> Pixels:
        return chip.view(embedding.SIDE, embedding.FACE_SIZE)

    def borrowed_files(self) -> list[str]:
        return [*super().borrowed_files(), EMBEDDER]


class Deep(Embedding):
    """dlib's network, which is the same everywhere, so no gallery keeps a copy."""

    name = "deep"

    @property
    def network(self) -> Network:
        try:
            return dlib_network.load()
        except NotInstalled as error:
            way_out = "Or do without: give `method=features`, or for a gallery run `fourlens faces switch`."
            raise NotInstalled(f"{error} {way_out}", "method") from error

    def view(self, chip: Chip) -> Pixels:
        square = Pose.of(TEMPLATE, dlib_network.LANDMARKS - dlib_network.SIDE * (0.5 + 0.5j))
        return crop(chip.pixels, chip.pose.then(square), dlib_network.SIDE, 1)

    def is_installed(self) -> bool:
        return dlib_network.is_installed()


@dataclass(frozen=True)
class Fisherfaces(Method):
    """The textbook's: LDA on grey pixels, and nearest neighbours."""

    projection: lda.Projection | None = None

    name = "textbook"
    fitted_on_people = True
    FILE: ClassVar[str] = "fisherfaces.npz"

    def fit(self, chips: Sequence[Chip], people: Sequence[str]) -> tuple[Self, Floats]:
        if len(set(people)) < 2:
            raise UnusableExamples(
                "`method=textbook` needs at least two people. Add another.", "file"
            )
        labels = np.unique(people, return_inverse=True)[1]
        whole, points = lda.fit(self._pixels(chips), labels, self.options.ridge)
        kept = slice(self.options.eigenvectors)
        projection = lda.Projection(whole.axes[kept], whole.origin[kept])
        return replace(self, projection=projection), points[:, kept]

    def matcher(self, vectors: Floats, people: Sequence[str]) -> Matcher:
        return NeighbourMatcher(vectors, people, self.options.neighbours)

    def borrowed_files(self) -> list[str]:
        return [] if self.options.cropped else list(DETECTOR_FILES)

    def files(self) -> dict[str, bytes]:
        return super().files() | {self.FILE: models.npz(**vars(self.projection))}

    @classmethod
    def load(cls, options: MethodOptions, model: models.Model) -> Self:
        arrays = model.floats(cls.FILE)
        return cls(options, Base(model), lda.Projection(arrays["axes"], arrays["origin"]))

    def _describe(self, chips: Sequence[Chip]) -> Floats:
        assert self.projection, "it is fitted or loaded first"
        return self.projection(self._pixels(chips))

    def _pixels(self, chips: Sequence[Chip]) -> Floats:
        faces = (chip if chip.cropped else self.base.detector.align(chip) for chip in chips)
        return np.stack([face.grey((self.options.side,) * 2).ravel() for face in faces]).astype(
            np.float32
        )


_METHODS: dict[str, type[Method]] = {kind.name: kind for kind in (Features, Deep, Fisherfaces)}


def choose(options: MethodOptions) -> Method:
    """Unless one is asked for, the strongest that is installed."""
    name = options.method or (Deep.name if dlib_network.is_installed() else Features.name)
    values = {field: getattr(options, field) for field in MethodOptions.model_fields}
    return _chosen(MethodOptions(**values | {"method": name}), Base.named(options.base))


def choose_embedding(name: str | None) -> Embedding:
    method = choose(MethodOptions.parse({"method": name}))
    assert isinstance(method, Embedding), "the options offer no other"
    return method


def load(model: models.Model) -> Method:
    """The method of a gallery."""
    if is_base(model):
        message = f"{model.reference} knows nobody. Enrol people with `fourlens faces train`."
        raise InvalidOption(message, "model")
    return _METHODS[model.manifest.method].load(MethodOptions(**model.manifest.options), model)


@lru_cache(maxsize=4)
def _chosen(options: MethodOptions, base: Base) -> Method:
    return _METHODS[str(options.method)](options, base)
