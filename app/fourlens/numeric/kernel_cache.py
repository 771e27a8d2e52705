"""numba's cache of compiled kernels, which by itself notices only a change to a kernel's own file."""

import hashlib
import inspect
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.runtime import rtsys

_SHARED = [Path(__file__).with_name(name) for name in ("kernels.py", "simd.py")]


class KernelCache(FunctionCache):
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        stamp = _digest_sources(Path(inspect.getfile(function)).parent)
        self._cache_file = IndexDataCacheFile(self._cache_path, self._impl.filename_base, stamp)

    def load_overload(self, signature: Any, context: Any) -> Any:
        """numba would first load all that compiling needs, which takes a third of a second."""
        rtsys.initialize(context)
        return self._load_overload(signature, context)

    def save_overload(self, *arguments: Any) -> None:
        with suppress(OSError):  # on a full disk, the kernel works all the same
            super().save_overload(*arguments)


@cache
def _digest_sources(folder: Path) -> str:
    """A kernel is compiled with the vectors, and the kernels and constants beside it, that it uses."""
    digest = hashlib.sha256()
    for path in (*_SHARED, *sorted(folder.glob("*.py"))):
        digest.update(path.read_bytes())
    return digest.hexdigest()
