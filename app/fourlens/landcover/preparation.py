"""What mapping, training and judging all begin with: scenes, their classifier and its priors."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from fourlens.errors import InvalidOption
from fourlens.io.labels import tidy_label
from fourlens.io.sources import Source
from fourlens.landcover import context
from fourlens.landcover.footprint import Footprint
from fourlens.landcover.labels.labelled_pixels import LabelledPixels, collect_labels
from fourlens.landcover.methods import choose_method
from fourlens.landcover.model import Classifier
from fourlens.landcover.options import ClassifyOptions, EvaluateOptions, TrainOptions
from fourlens.landcover.scenes.opening import OpenedScene, open_scene, open_scenes
from fourlens.landcover.scenes.scene import Scene
from fourlens.numeric.arrays import Floats
from fourlens.runtime.admission import need_memory, need_time
from fourlens.store import models

_SECONDS_A_VALUE = 2e-8  # on one core, from reading a compressed scene to writing its map
_SECONDS_A_POSTERIOR = 8e-9  # more, with the second step
_BYTES_A_VALUE = 16  # a small scene is sampled whole, in float64
_MOST_BYTES = 150 * 2**20  # a large one is held only a few windows at a time
_MOST_BYTES_WITH_CONTEXT = 300 * 2**20  # and then a row of them too


@dataclass(frozen=True)
class PreparedScenes:
    scenes: Sequence[Scene]
    """Several only for training and judging."""
    sample: Floats
    classifier: Classifier
    priors: Floats
    labelled: LabelledPixels | None
    """What the classifier was fitted to; None for a saved model."""

    @property
    def first_step(self) -> context.FirstStep:
        return context.FirstStep(self.scenes, self.classifier.signatures, self.priors)

    def find_footprints(self) -> Sequence[Footprint]:
        """The ground that the classifier was trained on, or nothing if that is unknown."""
        if not self.labelled:
            return self.classifier.footprints
        return [Footprint.of(self.labelled, scene, n) for n, scene in enumerate(self.scenes)]


def prepare(
    files: Sequence[Source],
    options: ClassifyOptions | EvaluateOptions,
    one_class_will_do: bool = False,
) -> PreparedScenes:
    """With the saved model that the options name, or else from their labels."""
    if not options.model:
        return fit_to_labels(files, options, one_class_will_do)
    classifier = models.load("landcover", options.model, Classifier.load)
    if options.context == "on" and not classifier.context:
        raise InvalidOption(
            f"The model {options.model} has no second step. Leave `context` out, or train it again "
            "with `context=on`.",
            "context",
        )
    if options.context == "off" or options.priors:
        classifier = replace(classifier, context=None)
    opened = _open(files, options, classifier)
    sample = np.vstack([one.sample for one in opened])
    priors = classifier.find_priors(sample, options.priors)
    scenes = [one.scene for one in opened]
    if not options.force:
        rejects = isinstance(options, ClassifyOptions) and options.reject is not None
        for number, (scene, _, own) in enumerate(opened):
            notes = classifier.check_scene(own, options.priors, scene.band_names, rejects)
            scenes[number] = replace(scene, notes=[*scene.notes, *notes])
    return PreparedScenes(scenes, sample, classifier, priors, None)


def fit_to_labels(
    files: Sequence[Source],
    options: ClassifyOptions | EvaluateOptions | TrainOptions,
    one_class_will_do: bool = False,
) -> PreparedScenes:
    if not options.labels:
        message = "Give `labels` to learn the classes from, or name a `model`."
        raise InvalidOption(message, "labels")
    opened = _open(files, options)
    scenes, sample = [one.scene for one in opened], np.vstack([one.sample for one in opened])
    labelled = collect_labels(options.labels, scenes, options, one_class_will_do=one_class_will_do)
    given = {tidy_label(name): share for name, share in options.priors.items()}
    method = choose_method(options.method)
    classifier = Classifier.fit(method, labelled, sample, opened[0].bands, given)
    priors = classifier.find_priors(sample, options.priors)
    prepared = PreparedScenes(scenes, sample, classifier, priors, labelled)

    is_wanted, count = options.context == "on", len(priors)
    is_possible = 1 < count <= context.MOST_CLASSES
    if is_wanted and not is_possible:
        message = f"`context` takes 2 to {context.MOST_CLASSES} classes, not {count}. Leave it out."
        raise InvalidOption(message, "context")
    if options.context == "off" or given or not (is_possible and method.takes_context):
        return prepared
    rule = context.learn_context(prepared.first_step, method, labelled, sample, is_wanted)
    classifier = replace(classifier, context=rule)
    for scene in scenes:
        _admit(classifier, scene)
    return replace(prepared, classifier=classifier)


def _open(
    files: Sequence[Source],
    options: ClassifyOptions | EvaluateOptions | TrainOptions,
    classifier: Classifier | None = None,
) -> list[OpenedScene]:
    admit, like = partial(_admit, classifier), classifier.bands if classifier else None
    if isinstance(options, ClassifyOptions):
        return [open_scene(files, options, like, admit)]
    return open_scenes(files, options, like, admit, options.separate)


def _admit(classifier: Classifier | None, scene: Scene) -> None:
    width, height = scene.extent.width, scene.extent.height
    values = width * height * len(scene.bands)
    seconds, most_bytes = values * _SECONDS_A_VALUE, _MOST_BYTES
    if classifier and classifier.context:
        seconds += width * height * len(classifier.legend.names) * _SECONDS_A_POSTERIOR
        most_bytes = _MOST_BYTES_WITH_CONTEXT
    need_time(seconds, f"Mapping {width} × {height} pixels")
    need_memory(min(values * _BYTES_A_VALUE, most_bytes))
