"""The times of requests, added up over all workers, for Prometheus.

They are in memory that the workers share. prometheus_client's own way is a mapped file for each,
and a write to one of those on a full disk kills the process.
"""

import bisect
import itertools
import mmap
import threading
from collections.abc import Iterable, Iterator

import numpy as np
from prometheus_client import Histogram
from prometheus_client.core import HistogramMetricFamily
from prometheus_client.registry import Collector
from prometheus_client.utils import floatToGoString

_BOUNDS = Histogram.DEFAULT_BUCKETS
_LABELS = ("method", "route", "status")
# Only what is written takes memory.
_MOST_WORKERS = 256
_MOST_SERIES = 2048  # several times all routes with all of their statuses
_SERIES = np.dtype([("labels", "S160"), ("counts", "u8", len(_BOUNDS)), ("seconds", "f8")])


class RequestTimes(Collector):
    """Each worker writes only to its own place, so one that is killed leaves no lock held."""

    def __init__(self, places: int = _MOST_WORKERS) -> None:
        shapes = (np.dtype("u8"), (places,)), (_SERIES, (places, _MOST_SERIES))
        self._lengths, self._series = (
            np.ndarray(shape, kind, mmap.mmap(-1, kind.itemsize * int(np.prod(shape))))
            for kind, shape in shapes
        )
        self._lock = threading.Lock()
        self.move_to(0)

    def free_place(self, taken: Iterable[int]) -> int:
        return min(set(range(len(self._lengths))) - set(taken), default=0)

    def move_to(self, place: int) -> None:
        """A worker that replaces another goes on with its counts."""
        self._place = place
        written = self._series[place, : self._lengths[place]]
        self._rows = {bytes(labels): row for row, labels in enumerate(written["labels"])}

    def observe(self, method: str, route: str, status: int, seconds: float) -> None:
        labels, own = f"{method} {route} {status}".encode(), self._series[self._place]
        with self._lock:
            if labels not in self._rows:
                if len(self._rows) == _MOST_SERIES:
                    return
                own["labels"][len(self._rows)] = labels
                self._rows[labels] = len(self._rows)
                self._lengths[self._place] = len(self._rows)
            own["counts"][self._rows[labels], bisect.bisect_left(_BOUNDS, seconds)] += 1
            own["seconds"][self._rows[labels]] += seconds

    def collect(self) -> Iterator[HistogramMetricFamily]:
        written = np.concatenate(
            [own[:n] for own, n in zip(self._series, self._lengths, strict=True)]
        )
        family = HistogramMetricFamily(
            "fourlens_request_seconds", "Time to answer.", labels=_LABELS
        )
        for labels in np.unique(written["labels"]):
            same = written[written["labels"] == labels]
            counts = itertools.accumulate(same["counts"].sum(axis=0).tolist())
            buckets = list(zip(map(floatToGoString, _BOUNDS), counts, strict=True))
            family.add_metric(labels.decode().split(), buckets, float(same["seconds"].sum()))
        yield family


_shared: list[RequestTimes] = []


def share() -> RequestTimes:
    """Call it before the workers are forked."""
    if not _shared:
        _shared.append(RequestTimes())
    return _shared[0]


def for_app() -> RequestTimes:
    return _shared[0] if _shared else RequestTimes(places=1)
