"""Hair masks, mattes and outlines."""

from fourlens.hair.options import EvaluateOptions, SegmentOptions, TrainOptions
from fourlens.hair.service import OPERATIONS, evaluate, segment, train, try_out, warm_up

__all__ = [
    "OPERATIONS",
    "EvaluateOptions",
    "SegmentOptions",
    "TrainOptions",
    "evaluate",
    "segment",
    "train",
    "try_out",
    "warm_up",
]
