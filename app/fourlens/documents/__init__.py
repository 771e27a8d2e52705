"""Sorting scanned documents by type."""

from fourlens.documents.options import (
    ClassifyOptions,
    CompareOptions,
    EvaluateOptions,
    TrainOptions,
)
from fourlens.documents.service import (
    OPERATIONS,
    classify,
    compare,
    evaluate,
    sort,
    train,
    try_out,
    warm_up,
)

__all__ = [
    "OPERATIONS",
    "ClassifyOptions",
    "CompareOptions",
    "EvaluateOptions",
    "TrainOptions",
    "classify",
    "compare",
    "evaluate",
    "sort",
    "train",
    "try_out",
    "warm_up",
]
