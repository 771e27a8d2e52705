"""Mapping and judging a kept scene by what is kept with it: its labels, colours and priors."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from fourlens.errors import UnusableExamples
from fourlens.landcover import api
from fourlens.landcover.maps.land_map import LandMap
from fourlens.landcover.options import ClassifyOptions, EvaluateOptions
from fourlens.landcover.reports import Judgement, KeptLabels
from fourlens.landcover.workbench.kept_scenes import KeptScene

_ADVICE_ON_OPTIONS = re.compile(r"(?<=\.) [^.]*`.*")


def kept_options(kept: KeptScene, asked: Mapping[str, Any]) -> dict[str, Any]:
    """The options that the scene gives an operation, beside those that are `asked`."""
    labels = kept.labels()
    options: dict[str, Any] = {"labels": [kept.geojson(labels)]}
    if asked.get("model"):
        return options
    if not asked.get("context"):
        options["context"] = kept.report.context
    if not (asked.get("priors") or asked.get("context") == "on"):
        options["priors"] = _usable_priors(labels)
    return options


def map_scene(kept: KeptScene, **asked: Any) -> LandMap:
    with in_own_words(kept):
        return api.classify(kept.source, ClassifyOptions.parse(asked | kept_options(kept, asked)))


def judge_scene(kept: KeptScene) -> Judgement:
    with in_own_words(kept):
        return api.evaluate(kept.source, EvaluateOptions.parse(kept_options(kept, {}))).report


@contextmanager
def in_own_words(kept: KeptScene) -> Iterator[None]:
    """Refusals of labels advise on files and their fields, which a kept scene does not have."""
    if not kept.labels().shapes:
        raise UnusableExamples("The scene has no labels yet. Add some of each class.", "labels")
    try:
        yield
    except UnusableExamples as error:
        message = _ADVICE_ON_OPTIONS.sub(" Add some labels, or move them.", str(error))
        raise UnusableExamples(message, error.field) from error


def _usable_priors(labels: KeptLabels) -> dict[str, float]:
    """A class with no labels is not on the map, and the others then share all of it."""
    mapped = {shape.label for shape in labels.shapes}
    priors = {name: share for name, share in labels.priors.items() if name in mapped}
    if len(priors) < len(mapped):
        return priors
    total = sum(priors.values())
    return {name: share / total for name, share in priors.items()} if total else {}
