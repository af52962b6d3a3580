"""DBSCAN in the plane, with scikit-learn's partitions, in near-linear time at any density."""

import numpy as np

from swarmlead.errors import InputError
from swarmlead.jit import kernel

_SIDE = 0.7  # of a cell, in radii: its diagonal is shorter than one radius
_REACH = 2  # cells that a radius can span


def check_setting(eps: float, min_points: int) -> None:
    """Refuse a radius or a count that DBSCAN cannot use."""
    if not 1e-100 < eps < 1e100:
        raise InputError(f"eps is {eps}, but must be a positive number")
    if not (1 <= min_points <= 1_000_000 and min_points == int(min_points)):
        raise InputError(f"min_points is {min_points}, but must be a whole number, 1 to 1,000,000")


def dbscan(xy: np.ndarray, eps: float, min_points: int) -> tuple[np.ndarray, np.ndarray]:
    """Return each point's label, and whether it is noise.

    A cluster's label is the row of its first core point, and a noise point's is its own row.
    A border point of several clusters joins the one with the lowest label.
    """
    cells = np.floor(xy / (_SIDE * eps))
    order = np.lexsort(cells.T)
    labels, noise = np.empty(len(xy), np.int32), np.empty(len(xy), np.bool_)
    _label(xy.take(order, 0), cells.take(order, 0), order, eps * eps, min_points, labels, noise)
    return labels, noise


@kernel(inline="always")
def _near(xy: np.ndarray, a: int, b: int, square: float) -> bool:
    return (xy[a, 0] - xy[b, 0]) ** 2 + (xy[a, 1] - xy[b, 1]) ** 2 <= square


@kernel
def _root(parent: np.ndarray, cell: int) -> int:
    while parent[cell] != cell:
        parent[cell] = parent[parent[cell]]
        cell = parent[cell]
    return cell


@kernel
def _index_cells(cells: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where each occupied cell's points start, and the run of cells near it in each nearby row."""
    starts, count = np.empty(len(cells) + 1, np.int64), 0
    for at in range(len(cells)):
        if at == 0 or cells[at, 0] != cells[at - 1, 0] or cells[at, 1] != cells[at - 1, 1]:
            starts[count] = at
            count += 1
    starts[count] = len(cells)
    runs = np.empty((count, 2 * _REACH + 1, 2), np.int64)
    for row in range(2 * _REACH + 1):
        for end in range(2):
            other = 0
            for cell in range(count):
                x = cells[starts[cell], 0] + (_REACH + 0.5) * (2 * end - 1)
                y = cells[starts[cell], 1] + row - _REACH
                while other < count and (
                    cells[starts[other], 1] < y
                    or (cells[starts[other], 1] == y and cells[starts[other], 0] < x)
                ):
                    other += 1
                runs[cell, row, end] = other
    return starts, runs


@kernel
def _is_core(
    xy: np.ndarray, at: int, starts: np.ndarray, runs: np.ndarray, square: float, needed: int
) -> bool:
    for row in range(len(runs)):
        for other in range(starts[runs[row, 0]], starts[runs[row, 1]]):
            needed -= _near(xy, at, other, square)
            if needed == 0:
                return True
    return False


@kernel
def _touches(
    xy: np.ndarray, at: int, core: np.ndarray, first: int, last: int, square: float
) -> bool:
    """Whether a core point among `first:last` is within reach of point `at`."""
    for other in range(first, last):  # noqa: SIM110 (Numba has no generators here)
        if core[other] and _near(xy, at, other, square):
            return True
    return False


@kernel
def _label(
    xy: np.ndarray,
    cells: np.ndarray,
    order: np.ndarray,
    square: float,
    min_points: int,
    labels: np.ndarray,
    noise: np.ndarray,
) -> None:
    starts, runs = _index_cells(cells)
    points, count = len(xy), len(runs)
    core = np.empty(points, np.bool_)
    parent, lowest = np.empty(count, np.int64), np.empty(count, np.int64)
    for cell in range(count):
        parent[cell], lowest[cell] = cell, points
        crowded = starts[cell + 1] - starts[cell] >= min_points
        for at in range(starts[cell], starts[cell + 1]):
            core[at] = crowded or _is_core(xy, at, starts, runs[cell], square, min_points)
            if core[at]:
                lowest[cell] = min(lowest[cell], order[at])
    # The core points of a cell are all linked, so it is cells that are joined.
    for cell in range(count):
        for row in range(_REACH + 1):
            for other in range(runs[cell, row, 0], min(runs[cell, row, 1], cell)):
                ours, theirs = _root(parent, cell), _root(parent, other)
                if ours == theirs:
                    continue
                first, last = starts[other], starts[other + 1]
                for at in range(starts[cell], starts[cell + 1]):
                    if core[at] and _touches(xy, at, core, first, last, square):
                        parent[ours] = theirs
                        lowest[theirs] = min(lowest[theirs], lowest[ours])
                        break
    for cell in range(count):
        for at in range(starts[cell], starts[cell + 1]):
            label = lowest[_root(parent, cell)]
            for row in range(0 if core[at] else 2 * _REACH + 1):
                for other in range(runs[cell, row, 0], runs[cell, row, 1]):
                    if _touches(xy, at, core, starts[other], starts[other + 1], square):
                        label = min(label, lowest[_root(parent, other)])
            noise[order[at]] = label == points
            labels[order[at]] = order[at] if label == points else label
