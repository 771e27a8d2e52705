"""Sorting scanned documents by type."""

from fourlens.documents.api import (
    classify,
    compare,
    evaluate,
    sort,
    train,
)
from fourlens.documents.options import (
    ClassifyOptions,
    CompareOptions,
    EvaluateOptions,
    SortOptions,
    TrainOptions,
)

__all__ = [
    "ClassifyOptions",
    "CompareOptions",
    "EvaluateOptions",
    "SortOptions",
    "TrainOptions",
    "classify",
    "compare",
    "evaluate",
    "sort",
    "train",
]
