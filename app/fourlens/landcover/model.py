"""What is learned from labels: fitted, saved and loaded."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np

from fourlens.errors import InvalidOption
from fourlens.landcover.algorithms.context_rule import ContextRule
from fourlens.landcover.algorithms.em_priors import complete_priors
from fourlens.landcover.algorithms.signatures import Signatures
from fourlens.landcover.algorithms.stretch import Stretch
from fourlens.landcover.drift import Baseline
from fourlens.landcover.footprint import Footprint
from fourlens.landcover.labels.labelled_pixels import LabelledPixels
from fourlens.landcover.legend import Legend
from fourlens.landcover.methods import Method, choose_method
from fourlens.landcover.reports import BandChoice
from fourlens.numeric.arrays import Floats
from fourlens.store import models

_LEAST_TOTAL, _MOST_TOTAL = 0.98, 1.001  # of given priors: people round a third to 0.33


@dataclass(frozen=True)
class Classifier:
    method: Method
    legend: Legend
    signatures: Signatures
    bands: BandChoice
    given_priors: Mapping[str, float]
    priors: Floats | None
    """As estimated in training. A model of release 0.1.0 estimates them anew for each scene."""
    baseline: Baseline
    context: ContextRule | None = None
    """The second step, if it has one."""
    footprints: Sequence[Footprint] = ()
    """Where a saved model's labels lay in each scene, if it has a record of that."""

    @classmethod
    def fit(
        cls,
        method: Method,
        labelled: LabelledPixels,
        sample: Floats,
        bands: BandChoice,
        given_priors: Mapping[str, float],
    ) -> Self:
        values, classes = labelled.values, labelled.classes
        signatures = method.fit(values, classes, sample)
        priors = method.find_priors(signatures, sample)
        priors = priors / priors.sum()
        middles = [np.median(values[classes == c], axis=0) for c in range(len(signatures.means))]
        used = _merge_priors(labelled.legend, given_priors, priors)
        baseline = Baseline.measure(
            signatures, used, sample if len(sample) else values, np.array(middles)
        )
        return cls(method, labelled.legend, signatures, bands, given_priors, priors, baseline)

    def find_priors(self, sample: Floats, given: Mapping[str, float]) -> Floats:
        """Priors for a scene. Those that the user gives win, now or when training."""
        priors = self.priors
        if priors is None:
            priors = self.method.find_priors(self.signatures, sample)
        return _merge_priors(self.legend, given or self.given_priors, priors)

    def estimates_priors(self, given: Mapping[str, float]) -> bool:
        """Whether some of its priors come from each scene that it maps."""
        is_open = len(given or self.given_priors) < len(self.legend.names) - 1
        return self.priors is None and self.method.estimates_priors and is_open

    def check_scene(
        self, sample: Floats, given: Mapping[str, float], band_names: list[str], rejects: bool
    ) -> list[str]:
        """Refuse a scene whose map would be sure and wrong, and give notes on a doubtful one."""
        if not len(sample):
            return []
        self.baseline.check_levels(self.signatures, sample, band_names)
        has_estimated = self.estimates_priors(given) and not (given or self.given_priors)
        names, priors = self.legend.names, self.find_priors(sample, given)
        return self.baseline.check_classes(
            self.signatures, priors, sample, names, rejects, has_estimated
        )

    def save(self, name: str, data: dict[str, Any], scores: dict[str, Any]) -> models.Model:
        records = [footprint.to_record() for footprint in self.footprints]
        first, *others = records if records and all(records) else [None]
        ground = {"footprint": first, "more_footprints": others}
        baseline, context = self.baseline, self.context
        manifest = models.Manifest(
            pipeline="landcover",
            method=self.method.name,
            labels=self.legend.names,
            options={
                "codes": self.legend.codes,
                "bands": self.bands,
                "priors": self.given_priors,
                "context": context is not None,
            },
            data={**data, **ground, "unlike_share": baseline.unlike_share},
            scores=scores,
        )
        signatures = self.signatures
        arrays = models.npz(
            means=signatures.means,
            whiteners=signatures.whiteners,
            gain=signatures.stretch.gain,
            bias=signatures.stretch.bias,
            logarithmic=signatures.stretch.logarithmic,
            degrees=signatures.degrees,
            priors=self.priors,
            levels=baseline.levels,
            class_levels=baseline.class_levels,
            class_baselines=baseline.classes,
            **(asdict(context) if context else {}),
        )
        return models.save(name, manifest, {"arrays.npz": arrays})

    @classmethod
    def load(cls, model: models.Model) -> Self:
        manifest = model.manifest
        arrays = {name: np.asarray(array, float) for name, array in model.arrays().items()}
        stretch = Stretch(arrays["gain"], arrays["bias"], bool(arrays["logarithmic"]))
        degrees = float(arrays["degrees"])
        bands = BandChoice(**manifest.options["bands"])
        _check_arrays(arrays, len(manifest.labels), bands)
        # What may be missing here is so in models of release 0.1.0.
        records = [manifest.data.get("footprint"), *manifest.data.get("more_footprints", ())]
        baseline = Baseline(
            arrays["levels"],
            arrays["class_levels"],
            float(manifest.data["unlike_share"]),
            arrays.get("class_baselines"),
        )
        context = None
        if manifest.options.get("context"):
            context = ContextRule(arrays["slopes"], arrays["intercepts"], arrays["trusted"])
            context.check_shapes(len(arrays["means"]))
        return cls(
            method=choose_method(manifest.method),
            legend=Legend(manifest.labels, list(map(int, manifest.options["codes"]))),
            signatures=Signatures(stretch, degrees, arrays["means"], arrays["whiteners"]),
            bands=bands,
            given_priors={name: float(share) for name, share in manifest.options["priors"].items()},
            priors=arrays.get("priors"),
            baseline=baseline,
            context=context,
            footprints=[Footprint.from_record(record) for record in records if record],
        )


def _check_arrays(arrays: Mapping[str, Floats], classes: int, choice: BandChoice) -> None:
    """A model may come from anywhere, and kernels do not check where they read."""
    bands = len(choice.numbers)
    if choice.names and len(choice.names) != bands:
        raise ValueError("the bands' names do not fit the model")
    shapes = {
        "gain": (bands,),
        "bias": (bands,),
        "means": (classes, bands),
        "whiteners": (classes, bands, bands),
        "priors": (classes,),
        "levels": (3, bands),
        "class_levels": (classes, bands),
        "class_baselines": (2, classes),
    }
    for name in shapes.keys() & arrays.keys():
        if arrays[name].shape != shapes[name] or np.isnan(arrays[name]).any():
            raise ValueError(f"{name} does not fit the model")


def _merge_priors(legend: Legend, given: Mapping[str, float], estimated: Floats) -> Floats:
    fixed = {legend.index(name, "priors"): share for name, share in given.items()}
    if len(fixed) < len(given):
        raise InvalidOption("The `priors` name one class twice. Give it one share.", "priors")
    total = sum(fixed.values())
    if total > _MOST_TOTAL or (len(fixed) == len(estimated) and total < _LEAST_TOTAL):
        raise InvalidOption(f"The `priors` add up to {total:g}. Make that 1.", "priors")
    return complete_priors(fixed, estimated)
