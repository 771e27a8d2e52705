"""The four methods. Each makes a feature extractor in its own way, and an LS-SVM follows it."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from fourlens.documents.algorithms import bag_of_words
from fourlens.documents.algorithms.bag_of_words import Codebook, Sampling
from fourlens.documents.options import CodebookOptions, TrainOptions
from fourlens.documents.pagewise.dataset import PageDataset
from fourlens.documents.pagewise.features import FeatureExtractor
from fourlens.documents.training import train_network
from fourlens.errors import UnusableExamples
from fourlens.io.encoding import decode_grey
from fourlens.numeric.arrays import Mask
from fourlens.runtime.progress import track
from fourlens.store.examples import Example
from fourlens.training import launcher

# Four scales, from letters to blocks of text, counted over the page, in four bands and in nine cells.
_DENSE = Sampling(threshold=235, opening=1, steps=(6, 4, 3, 2), pyramid=((1, 1), (4, 1), (3, 3)))
_MOST_CODEBOOK_PAGES = 400  # they have many times the descriptors that are clustered
_OVERSAMPLING = 2  # sparse pages cannot give their share of descriptors, so each is asked for more
_VALIDATE_ONE_IN = 10  # enough to stop and calibrate by, while the network sees nearly all

LoadStarter: TypeAlias = Callable[[], FeatureExtractor]


@dataclass(frozen=True)
class NetworkRun:
    """The training of a network on the model's own types, whose logits then count too."""

    held_back: Mask
    """The pages that it did not see."""
    curve: list[dict[str, float]]


class Method(ABC):
    with_embedding = False
    """Whether the network's embedding is among the features."""
    dimensions = 900
    """How many principal components of the features are kept. A model's size grows with them."""

    @abstractmethod
    def fit_extractor(
        self, dataset: PageDataset, options: TrainOptions, load_starter: LoadStarter
    ) -> tuple[FeatureExtractor, NetworkRun | None]: ...


class StarterFeatures(Method):
    """The starter's network and codebook, as they are."""

    with_embedding = True

    def fit_extractor(
        self, dataset: PageDataset, options: TrainOptions, load_starter: LoadStarter
    ) -> tuple[FeatureExtractor, None]:
        return load_starter(), None


@dataclass(frozen=True)
class VisualWords(Method):
    """A codebook of the model's own, and no network."""

    choose_sampling: Callable[[CodebookOptions], Sampling]

    def fit_extractor(
        self, dataset: PageDataset, options: TrainOptions, load_starter: LoadStarter
    ) -> tuple[FeatureExtractor, None]:
        return FeatureExtractor(self.fit_codebook(dataset.examples, options)), None

    def fit_codebook(self, examples: Sequence[Example], options: CodebookOptions) -> Codebook:
        return _fit_codebook(examples, self.choose_sampling(options), options)


class FineTunedNetwork(Method):
    """A network that is trained on the model's types, beside dense words."""

    dimensions = 320  # beside a network, a third of the size does as well

    def fit_extractor(
        self, dataset: PageDataset, options: TrainOptions, load_starter: LoadStarter
    ) -> tuple[FeatureExtractor, NetworkRun]:
        held_back = dataset.hold_back(_VALIDATE_ONE_IN)
        if not held_back.any():
            raise UnusableExamples("`cnn` needs hundreds of pages. Use another `method`.", "file")
        trained = launcher.run_in_process(
            train_network, dataset.examples, dataset.types, held_back, options.schedule
        )
        codebook = _fit_codebook(dataset.examples, _DENSE, options)
        return FeatureExtractor(codebook, trained.graph), NetworkRun(held_back, trained.curve)


def _sample_keypoints(options: CodebookOptions) -> Sampling:
    return Sampling(options.threshold, options.opening, options.keypoints)


def _fit_codebook(
    examples: Sequence[Example], sampling: Sampling, options: CodebookOptions
) -> Codebook:
    some = examples[:: len(examples) // _MOST_CODEBOOK_PAGES + 1]
    pages = (decode_grey(example.picture) for example in track(some, "Codebook"))
    per_page = math.ceil(_OVERSAMPLING * options.sample / len(some))
    try:
        return bag_of_words.fit_codebook(pages, sampling, options.words, options.sample, per_page)
    except bag_of_words.NoDescriptors:
        raise UnusableExamples("The pages have too little on them to learn from.", "file") from None


VISUAL_WORD_METHODS = {
    "codebook": VisualWords(lambda _: _DENSE),
    "textbook": VisualWords(_sample_keypoints),
}
METHODS: dict[str, Method] = {
    "features": StarterFeatures(),
    "cnn": FineTunedNetwork(),
    **VISUAL_WORD_METHODS,
}
