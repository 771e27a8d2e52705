"""What a pipeline offers to the rest of the service."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from fourlens.core.operation import Operation
from fourlens.store.models import Model
from fourlens.store.records import Records


@dataclass(frozen=True)
class Pipeline:
    operations: Sequence[Operation]
    records: Records
    """How what it keeps beside a model is exported, imported and erased."""
    warm_up: Callable[[], None]
    """Compiles its kernels, so that an image can be built with them."""
    try_out: Callable[[Model], None] | None
    """Raises unless a model that is being imported answers. None if it has no models."""
