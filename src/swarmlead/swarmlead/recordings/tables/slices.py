"""Parse a text file in slices, side by side, each straight into the final columns.

Arrow's own parallel reader would hold every number twice, and fresh memory is slow.
"""

import itertools
import mmap
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pyarrow as pa

from swarmlead.recordings.arrow import to_numpy
from swarmlead.recordings.limits import check_size
from swarmlead.recordings.threads import in_threads

_SLICE_BYTES = 1 << 21


def read_in_slices(
    path: Path,
    start: int,
    line_bytes: int,
    types: list[pa.DataType],
    parse: Callable[[pa.NativeFile], pa.Table],
) -> list[pa.ChunkedArray]:
    """The columns of the lines from byte `start` on. Numbers have NaN, not null, in empty cells."""
    with path.open("rb") as file:
        data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)  # closed with its last view
    bounds, size = [start], max(_SLICE_BYTES, 2048 * line_bytes)
    while bounds[-1] < len(data):
        bounds.append(data.find(b"\n", bounds[-1] + size) + 1 or len(data))
    slices = [memoryview(data)[first:last] for first, last in itertools.pairwise(bounds)]
    if len(slices) < 2:
        return parse(pa.BufferReader(slices[0])).columns
    room = in_threads(lambda part: np.count_nonzero(np.frombuffer(part, np.uint8) == 10), slices)
    room[-1] += data[-1] != 10
    firsts = np.cumsum([0, *room])
    check_size(firsts[-1] - 1, "rows")
    numbers = {n: np.empty(firsts[-1]) for n, kind in enumerate(types) if kind == pa.float64()}

    def read(part: int) -> tuple[int, dict[int, list[pa.Array]]]:
        table = parse(pa.BufferReader(slices[part]))
        if len(table) > room[part]:
            raise pa.ArrowInvalid("some lines end in a bare carriage return")
        chunks = {column: cells.chunks for column, cells in enumerate(table.columns)}
        for column, values in numbers.items():
            own = values[firsts[part] : firsts[part] + len(table)]
            np.concatenate([own[:0], *map(to_numpy, chunks.pop(column))], out=own)
        return len(table), chunks

    counts, others = zip(*in_threads(read, range(len(slices))), strict=True)
    whole = list(counts) == room  # else some lines were empty
    spans = [(0, firsts[-1])] if whole else list(zip(firsts, counts, strict=False))

    def column(place: int) -> pa.ChunkedArray:
        if place not in numbers:
            return pa.chunked_array([c for part in others for c in part[place]], types[place])
        values = pa.Array.from_buffers(
            types[place], firsts[-1], [None, pa.py_buffer(numbers[place])]
        )
        return pa.chunked_array([values.slice(first, count) for first, count in spans])

    return list(map(column, range(len(types))))
