"""Parallel work behind one `Executor` interface: local threads or a Dask cluster."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

from swarmlead.errors import InputError

Progress = Callable[[int, int], None]
"""Called with the work done so far and the total."""

_MOST_IN_FLIGHT = 4096
_pool = threading.local()
T = TypeVar("T")
R = TypeVar("R")


def core_count() -> int:
    """The cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def open_executor(workers: int | None = None, cluster: str | None = None) -> Iterator[Executor]:
    """Yield the cluster at an address, or threads, which suffice as kernels release the GIL."""
    if cluster is not None:
        with _connect(cluster) as executor:
            yield executor
        return
    if workers is not None and workers < 1:
        raise InputError(f"workers is {workers}, but must be at least 1")
    closed = threading.Event()
    threads = ThreadPoolExecutor(workers or core_count(), "", setattr, (_pool, "closed", closed))
    try:
        yield threads
    finally:
        closed.set()
        threads.shutdown(cancel_futures=True)


def stop_if_abandoned() -> None:
    """End a long task whose executor has closed, as it does on Ctrl-C."""
    if hasattr(_pool, "closed") and _pool.closed.is_set():
        raise CancelledError


@contextmanager
def _connect(address: str) -> Iterator[Executor]:
    try:
        from distributed import Client
    except ImportError:
        raise InputError("a cluster needs Dask: install swarmlead with its 'dask' extra") from None
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at '{address}': {error}") from None
    with client:
        yield client.get_executor(pure=False)


def ordered_map(executor: Executor, job: Callable[[T], R], tasks: Iterable[T]) -> Iterator[R]:
    """`Executor.map` that holds a bounded number of tasks, however many there are."""
    pending: deque[Future[R]] = deque()
    try:
        for task in tasks:
            pending.append(executor.submit(job, task))
            if len(pending) >= _MOST_IN_FLIGHT:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        for future in pending:
            future.cancel()
