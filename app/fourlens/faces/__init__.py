"""Finding faces, and saying whose they are."""

from fourlens.faces.service import OPERATIONS, warm_up

__all__ = ["OPERATIONS", "warm_up"]
