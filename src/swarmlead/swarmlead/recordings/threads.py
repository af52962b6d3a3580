"""Spread array work over the cores. NumPy and Arrow release the GIL."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np

from swarmlead.workers import core_count, open_executor, ordered_map

T = TypeVar("T")
U = TypeVar("U")
_BLOCK = 1 << 18
_MOST_THREADS = 8  # beyond these, memory is the limit


def in_threads(work: Callable[[T], U], items: Sequence[T]) -> list[U]:
    if len(items) < 2:
        return list(map(work, items))
    with open_executor(min(core_count(), _MOST_THREADS)) as executor:
        return list(ordered_map(executor, work, items))


def taken(values: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """`values[rows]`, for rows that are all in range."""
    out = np.empty(len(rows), values.dtype)
    blocks = [slice(first, first + _BLOCK) for first in range(0, len(rows), _BLOCK)]
    in_threads(lambda block: values.take(rows[block], out=out[block], mode="clip"), blocks)
    return out
