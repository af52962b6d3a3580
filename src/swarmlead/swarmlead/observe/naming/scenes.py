"""Who is present at chosen instants, and who is next to whom."""

import math
from typing import NamedTuple

import numpy as np

from swarmlead.jit import kernel
from swarmlead.observe.naming.tracks import Tracks, present, smoothed

NEIGHBOURS = 32
_MOST_CANDIDATES = 3 * NEIGHBOURS


class Scenes(NamedTuple):
    """One row for each agent at each instant; instant `k` owns rows `starts[k]:starts[k + 1]`."""

    starts: np.ndarray
    who: np.ndarray
    instant: np.ndarray
    ticks: np.ndarray
    neighbours: np.ndarray  # (rows, NEIGHBOURS): other rows, nearest first, padded with -1


def scenes_at(tracks: Tracks, ticks: np.ndarray) -> Scenes:
    """The scenes at the rising `ticks`."""
    who, instant = present(tracks, ticks)
    xy = smoothed(tracks, who, ticks[instant], 1)
    seen = np.flatnonzero(np.isfinite(xy[:, 0]))
    wide = int(len(seen) > 0 and np.ptp(xy[seen, 1]) > np.ptp(xy[seen, 0]))
    order = seen[np.lexsort((xy[seen, wide], instant[seen]))]
    who, instant = who[order], instant[order]
    starts = np.searchsorted(instant, np.arange(len(ticks) + 1))
    neighbours = np.full((len(who), NEIGHBOURS), -1, np.int32)
    reach = np.ones(len(tracks.first))
    _nearest(starts, who, xy[order, wide], xy[order, 1 - wide], reach, neighbours)
    return Scenes(starts, who, instant, ticks[instant], neighbours)


@kernel
def _nearest(
    starts: np.ndarray,
    who: np.ndarray,
    x: np.ndarray,
    y: np.ndarray,
    reach: np.ndarray,
    neighbours: np.ndarray,
) -> None:
    """Rows rise in x. Each agent's last reach is the first guess at a circle that holds enough."""
    rows, distances = np.empty(len(x) + 1, np.int32), np.empty(len(x) + 1)
    for instant in range(len(starts) - 1):
        begin, end = starts[instant], starts[instant + 1]
        wanted = min(NEIGHBOURS, end - begin - 1)
        for row in range(begin, end):
            radius = reach[who[row]] if wanted == NEIGHBOURS else np.inf
            small, large, found = 0.0, np.inf, 0
            while True:
                found = _within(x, y, row, begin, end, radius, rows, distances)
                if found < wanted:
                    small = radius
                elif found > _MOST_CANDIDATES and radius - small > 1e-6 * (1 + small):
                    large = radius
                else:
                    break
                radius = min(1.5 * radius, (small + large) / 2)
            found = min(found, _MOST_CANDIDATES)  # beyond it, all are equally far
            for one in range(found):  # ranking by counting has no branches, and so beats a sort
                distance, rank = distances[one], 0
                for other in range(found):
                    rank += (distances[other] < distance) | (
                        (distances[other] == distance) & (other < one)
                    )
                if rank < wanted:
                    neighbours[row, rank] = rows[one]
                if rank == wanted - 1:
                    reach[who[row]] = 1.1 * math.sqrt(distance) + 1e-7


@kernel(inline="always")
def _within(
    x: np.ndarray,
    y: np.ndarray,
    row: int,
    begin: int,
    end: int,
    radius: float,
    rows: np.ndarray,
    distances: np.ndarray,
) -> int:
    found = 0
    for stop, direction in ((begin - 1, -1), (end, 1)):
        for other in range(row + direction, stop, direction):
            dx, dy = x[other] - x[row], y[other] - y[row]
            if abs(dx) > radius:
                break
            rows[found], distances[found] = other, dx * dx + dy * dy
            found += dx * dx + dy * dy <= radius * radius
    return found
