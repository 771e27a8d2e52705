"""Dask: the same functions, on the workers of a scheduler."""

import hashlib
import io
import logging
import tempfile
import time
import zipfile
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from fourlens.core import registry
from fourlens.core.operation import Operation
from fourlens.core.options import Options
from fourlens.errors import NotInstalled, Unreachable
from fourlens.runtime import threads
from fourlens.store import archives, home, models

_CONNECT_SECONDS = 10
_LOOK_SECONDS = 1
_WORKER_SECONDS = 60  # for a worker to start, or to come back
_TASKS_A_THREAD = 3  # one running, and enough on their way that the network is never waited for
_TASK_SECONDS = 0.25  # a task costs the scheduler milliseconds, so each should take about this long
_MOST_ITEMS_A_TASK = 256  # bounds the results that wait in memory

_worker_homes: dict[str, tempfile.TemporaryDirectory[str]] = {}


@contextmanager
def using(address: str | None, operation: Operation, options: Options) -> Iterator[None]:
    """Inside this block, `threads.spread` runs on the scheduler at `address`, if there is one."""
    if not address:
        yield
        return
    try:
        import distributed
    except ImportError as error:
        raise NotInstalled(
            "A scheduler needs Dask. In the checkout, run `pip install '.[dask]'`."
        ) from error

    class ModelPlugin(distributed.WorkerPlugin):
        """Brings the model to each worker once, also to one that joins later."""

        def __init__(self, key: str, archive: bytes) -> None:
            self.key, self.archive = key, archive

        def setup(self, worker: Any) -> None:
            _unpack(self.key, self.archive)

        def teardown(self, worker: Any) -> None:
            _discard(self.key)

    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise Unreachable(
            f"The scheduler at {address} does not answer. Start `dask scheduler` there."
        ) from error
    with client:
        key = hashlib.sha256(client.id.encode()).hexdigest()
        client.register_plugin(ModelPlugin(key, _pack(operation, options)), name=key)
        try:
            with threads.spreading(partial(_map, client, key)):
                yield
        finally:
            client.unregister_worker_plugin(key)


def _pack(operation: Operation, options: Options) -> bytes:
    """An export of the model that the options name. Empty if the workers need none."""
    reference = getattr(options, "model", None)
    if not reference or reference == models.STARTER:
        return b""
    archive = io.BytesIO()
    records = registry.load(operation.pipeline).records
    archives.export(records, reference, archive, for_answers_only=True)
    return archive.getvalue()


def _unpack(key: str, archive: bytes) -> None:
    _worker_homes[key] = tempfile.TemporaryDirectory(prefix="fourlens-")
    if archive:
        with home.at(Path(_worker_homes[key].name)), zipfile.ZipFile(io.BytesIO(archive)) as opened:
            saved = archives.read_manifest(opened)
            records = registry.load(saved.pipeline).records
            archives.unpack(records, opened, saved.name, same_ids=True)


def _discard(key: str) -> None:
    _worker_homes.pop(key).cleanup()


def _map(
    client: Any, key: str, function: Callable[[Any], Any], items: Iterable[Any]
) -> Iterator[Any]:
    """Only a few small groups of items are with the scheduler at once, however many there are."""
    threads_at_work = sum(client.nthreads().values())
    pending: deque[Any] = deque()
    size, rest = 1, iter(items)
    while True:
        while len(pending) < _TASKS_A_THREAD * max(threads_at_work, 1) and (
            group := list(islice(rest, size))
        ):
            pending.append(client.submit(_call, key, function, group, pure=False))
        if not pending:
            return
        results, seconds = _result(client, pending.popleft())
        threads_at_work = threads_at_work or sum(client.nthreads().values())
        fitting = int(_TASK_SECONDS * len(results) / seconds)
        size = max(min(fitting, 2 * size, _MOST_ITEMS_A_TASK), 1)
        yield from results


def _result(client: Any, task: Any) -> Any:
    """A scheduler with no workers would keep it for ever. One that scales up gets time to do so."""
    alone = 0.0
    while True:
        with suppress(TimeoutError):
            return task.result(timeout=_LOOK_SECONDS)
        if task.done():
            return task.result()
        alone = 0 if client.nthreads() else alone + _LOOK_SECONDS
        address = client.scheduler.address
        if alone == _LOOK_SECONDS:
            message = "The scheduler at %s has no workers. Waiting up to %g s for one."
            logging.getLogger("fourlens").warning(message, address, _WORKER_SECONDS)
        if alone >= _WORKER_SECONDS:
            raise Unreachable(
                f"The scheduler at {address} has no workers. Start some with `dask worker {address}`."
            )


def _call(key: str, function: Callable[[Any], Any], group: list[Any]) -> tuple[list[Any], float]:
    start = time.perf_counter()
    with home.at(Path(_worker_homes[key].name)), threads.serially():
        return [function(item) for item in group], time.perf_counter() - start
