"""Mean-shift segmentation."""

from fourlens.meanshift.options import SegmentOptions
from fourlens.meanshift.service import OPERATIONS, segment, warm_up

__all__ = ["OPERATIONS", "SegmentOptions", "segment", "warm_up"]
