import importlib
import sys

import pytest
from numba.core.caching import IndexDataCacheFile

from fourlens.numeric import kernel_cache

KERNEL = """
from fourlens.numeric.kernels import kernel
from neighbour import FACTOR

@kernel
def scale(value):
    return FACTOR * value
"""


@pytest.fixture
def run_afresh(tmp_path, monkeypatch):
    """Gives the kernel's answer as a new process would, and whether it came from the cache."""
    (tmp_path / "scaling.py").write_text(KERNEL)
    (tmp_path / "neighbour.py").write_text("FACTOR = 2")
    (tmp_path / "simd").write_text("one release")
    assert "simd.py" in [path.name for path in kernel_cache._SHARED]
    monkeypatch.setattr(kernel_cache, "_SHARED", [tmp_path / "simd"])
    monkeypatch.syspath_prepend(tmp_path)

    def run():
        scale = importlib.import_module("scaling").scale
        answer = scale(1), bool(scale.compiled.stats.cache_hits)
        del sys.modules["scaling"], sys.modules["neighbour"]
        kernel_cache._digest_sources.cache_clear()
        return answer

    return run


def test_a_kernel_is_compiled_again_when_anything_in_it_changes(run_afresh, tmp_path):
    assert [run_afresh(), run_afresh()] == [(2, False), (2, True)]
    (tmp_path / "simd").write_text("the next")
    assert [run_afresh(), run_afresh()] == [(2, False), (2, True)]
    (tmp_path / "neighbour.py").write_text("FACTOR = 30")
    assert run_afresh() == (30, False)


def test_a_kernel_works_though_it_cannot_be_saved(run_afresh, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(IndexDataCacheFile, "save", full)
    assert run_afresh() == (2, False)
