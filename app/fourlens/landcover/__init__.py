"""Land-cover and river maps from satellite bands."""

from fourlens.landcover import proj_data  # noqa: F401
from fourlens.landcover.api import classify, compare, estimate, evaluate, rivers, sample, train
from fourlens.landcover.options import (
    ClassifyOptions,
    CompareOptions,
    EstimateOptions,
    EvaluateOptions,
    RiverOptions,
    SampleOptions,
    TrainOptions,
)

__all__ = [
    "ClassifyOptions",
    "CompareOptions",
    "EstimateOptions",
    "EvaluateOptions",
    "RiverOptions",
    "SampleOptions",
    "TrainOptions",
    "classify",
    "compare",
    "estimate",
    "evaluate",
    "rivers",
    "sample",
    "train",
]
