"""Opens a stored model, of whichever method."""

from typing import Any

from fourlens.documents.classifier import Classifier
from fourlens.documents.content.model import CONTENT, ContentModel
from fourlens.documents.pagewise.features import FeatureExtractor
from fourlens.documents.pagewise.model import PageModel
from fourlens.numeric.inference import Network
from fourlens.store import models


def load_model(reference: str) -> Classifier[Any]:
    return models.load("documents", reference, _open)


def load_starter_extractor() -> FeatureExtractor:
    starter = load_model(models.STARTER)
    assert isinstance(starter, PageModel)
    return starter.extractor


def load_starter_network() -> Network:
    network = load_starter_extractor().network
    assert network
    return network


def _open(stored: models.Model) -> Classifier[Any]:
    return (
        ContentModel.load(stored) if stored.manifest.method == CONTENT else PageModel.load(stored)
    )
