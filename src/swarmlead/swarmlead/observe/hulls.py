"""Convex hulls of many small groups at once. Qhull costs more per call, and refuses a line."""

import numpy as np

from swarmlead.jit import kernel


def convex_hulls(xy: np.ndarray, groups: np.ndarray) -> dict[int, np.ndarray]:
    """Each group's corners, anticlockwise. A point has one corner and a line has two."""
    order = np.lexsort((xy[:, 1], xy[:, 0], groups))
    names, starts = np.unique(groups[order], return_index=True)
    corners, ends = np.empty((2 * len(xy), 2)), np.zeros(len(names) + 1, np.int64)
    _wrap(np.ascontiguousarray(xy[order], float), np.append(starts, len(xy)), corners, ends)
    return {name: corners[ends[at] : ends[at + 1]] for at, name in enumerate(names.tolist())}


@kernel
def _wrap(xy: np.ndarray, starts: np.ndarray, corners: np.ndarray, ends: np.ndarray) -> None:
    """Andrew's monotone chain: the lower side left to right, then the upper side back."""
    top = 0
    for group in range(len(starts) - 1):
        first, count = starts[group], starts[group + 1] - starts[group]
        floor = top + 1
        for step in range(2 * count - 1):
            at = first + min(step, 2 * count - 2 - step)
            if step == count:
                floor = top
            x, y = xy[at, 0], xy[at, 1]
            while top > floor:
                ax, ay = corners[top - 2, 0], corners[top - 2, 1]
                if (corners[top - 1, 0] - ax) * (y - ay) > (corners[top - 1, 1] - ay) * (x - ax):
                    break
                top -= 1
            corners[top, 0], corners[top, 1] = x, y
            top += 1
        top -= count > 1  # the chain ends where it began
        ends[group + 1] = top
