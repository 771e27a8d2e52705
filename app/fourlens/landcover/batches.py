"""Whether files are many scenes for a saved model, or the bands of one."""

from collections.abc import Sequence
from contextlib import suppress

from fourlens.errors import FourlensError
from fourlens.io.sources import Source
from fourlens.landcover.model import Classifier
from fourlens.landcover.options import ClassifyOptions
from fourlens.landcover.scenes.band_choice import choose_bands
from fourlens.landcover.scenes.products import list_contents
from fourlens.landcover.scenes.separation import separate_scenes
from fourlens.runtime.scratch import Scratch
from fourlens.store import models


def find_batch(files: Sequence[Source], options: ClassifyOptions) -> list[Source]:
    """The scenes that a model is to map one by one. There are none if the files are one scene."""
    if not options.model or len(scenes := separate_scenes(files)) < 2:
        return []
    like = models.load("landcover", options.model, Classifier.load).bands
    for scene in scenes:
        with suppress(FourlensError):  # one scene that fits is enough
            offers = list_contents([scene], Scratch())[0].offers
            choose_bands(offers, options.bands, like)
            is_stack = len(offers) * len(scenes) == like.offered  # as the model was trained on
            return [] if is_stack else scenes
    return []
