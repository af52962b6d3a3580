"""DBSCAN for every radius and count of a grid at once.

A pair's level is the first radius that spans it. For one `min_points`, two points are linked from
the level at which both are core and the radius spans them. Prim's algorithm orders the points so
that, at every level, each cluster's core points stand together. Labels then take one pass forward
and one back, with the levels side by side in SIMD lanes.
"""

import math

import numpy as np

from swarmlead.jit import kernel
from swarmlead.observe.belief import share

_ROW_BITS = 16  # a key holds a level above a row, so that its minimum finds both
_ROW = (1 << _ROW_BITS) - 1
_TAKEN = (1 << 30) - 1
_LANES = 32  # rows are padded to whole vectors, which spares every loop its scalar tail


@kernel
def _levels(xy: np.ndarray, step: float, radii: int) -> np.ndarray:
    """Each pair's level, where level `k` has the radius `(k + 1) * step`. `radii` means never."""
    points = len(xy)
    width = -(-points // _LANES) * _LANES
    x, y = np.full(width, math.inf), np.full(width, math.inf)
    for at in range(points):
        x[at], y[at] = xy[at, 0], xy[at, 1]
    levels, inverse = np.empty((points, width), np.int16), 1 / step
    for at in range(points):
        here_x, here_y, row = x[at], y[at], levels[at]
        for other in range(width):
            square = (x[other] - here_x) ** 2 + (y[other] - here_y) ** 2
            nearest = np.rint(min(math.sqrt(square) * inverse, radii + 1.0))
            level = nearest - np.float64(square <= (nearest * step) ** 2)
            row[other] = np.int32(min(max(level, 0.0), np.float64(radii)))
    return levels


@kernel
def _nearest(levels: np.ndarray, radii: int, most: int) -> np.ndarray:
    """The keys of each point's `most` nearest points, itself among them."""
    points, width = levels.shape
    keys = np.full((most, width), radii << _ROW_BITS, np.int32)
    passed = np.empty(width, np.int32)
    for other in range(points):  # an insertion sort for all points at once
        row = levels[other]
        for at in range(width):
            passed[at] = np.int32(row[at]) << _ROW_BITS | other
        for rank in range(most):
            held = keys[rank]
            for at in range(width):
                held[at], passed[at] = min(held[at], passed[at]), max(held[at], passed[at])
    return keys


@kernel
def _prim(levels: np.ndarray, core: np.ndarray, radii: int) -> tuple[np.ndarray, np.ndarray]:
    """The points in order, and the level from which each is linked to those before it."""
    points, width = levels.shape
    order, links = np.empty(points, np.int32), np.empty(points + 1, np.int32)
    floor, keys = np.full(width, _TAKEN, np.int32), np.full(width, _TAKEN, np.int32)
    for at in range(points):
        floor[at] = core[at] << _ROW_BITS | at
    best = np.int32(radii << _ROW_BITS)
    for place in range(points):
        point = best & _ROW
        order[place], links[place] = point, best >> _ROW_BITS
        floor[point], own, row = _TAKEN, core[point], levels[point]
        best = np.int32(_TAKEN)
        for other in range(width):
            offer = np.int32(max(np.int32(row[other]), own) << _ROW_BITS | other)
            keys[other] = min(keys[other], offer)
            best = min(best, max(keys[other], floor[other]))
    links[points] = radii
    return order, links


@kernel
def _label(
    levels: np.ndarray, nearest: np.ndarray, radii: int, min_points: int, labels: np.ndarray
) -> None:
    """Fill `labels[point, level]` as `dbscan` would."""
    points, lanes = labels.shape
    core = np.empty(points, np.int32)
    for at in range(points):
        core[at] = nearest[min_points - 1, at] >> _ROW_BITS
    order, links = _prim(levels, core, radii)
    running = np.empty(lanes, np.int16)
    for place in range(points):
        own, link = np.int16(order[place]), np.int16(links[place])
        row = labels[own]
        for lane in range(lanes):
            lowest = min(running[lane], own)
            running[lane] = row[lane] = lowest if np.int16(lane) >= link else own
    for place in range(points - 1, -1, -1):
        row, link = (
            labels[order[place]],
            np.int16(links[place + 1] if place + 1 < points else lanes),
        )
        for lane in range(lanes):
            later, here = running[lane], row[lane]
            running[lane] = row[lane] = later if np.int16(lane) >= link else here
    # A point that is not core has all its neighbours among its `min_points - 1` nearest.
    for at in range(points):
        row, end, earliest = labels[at], np.int16(core[at]), np.int16(lanes)
        for rank in range(min_points - 1):
            other = nearest[rank, at] & _ROW
            start = np.int16(max(nearest[rank, at] >> _ROW_BITS, core[other]))
            if start < end:
                offers = labels[other]
                for lane in range(lanes):
                    level, here, offer = np.int16(lane), row[lane], offers[lane]
                    better = (
                        (level >= start) & (level < end) & ((level < earliest) | (offer < here))
                    )
                    row[lane] = offer if better else here
                earliest = min(earliest, start)


@kernel
def partitions(xy: np.ndarray, step: float, radii: int, counts: np.ndarray) -> np.ndarray:
    """Labels by count, point and level. Levels from `radii` on are padding."""
    levels = _levels(xy, step, radii)
    nearest = _nearest(levels, radii, counts[-1])
    labels = np.empty((len(counts), len(xy), -(-radii // _LANES) * _LANES), np.int16)
    for count in range(len(counts)):
        _label(levels, nearest, radii, counts[count], labels[count])
    return labels


@kernel
def sweep(
    xy: np.ndarray,
    starts: np.ndarray,
    seats: np.ndarray,
    fresh: np.ndarray,
    step: float,
    counts: np.ndarray,
    mass: np.ndarray,
) -> np.ndarray:
    """Carry `mass[count, level, seat]` through some frames, and return the last one's labels."""
    radii = mass.shape[1]
    labels = np.empty((0, 0, 0), np.int16)
    for frame in range(len(starts) - 1):
        first, last = starts[frame], starts[frame + 1]
        points, before = last - first, labels
        labels = partitions(xy[first:last], step, radii, counts)
        same_agents = points == before.shape[1]
        for at in range(points if same_agents else 0):
            same_agents &= seats[first + at] == seats[first + at - points] and not fresh[first + at]
        present, new = seats[first:last], fresh[first:last]
        changed, column = np.empty(labels.shape[2], np.int16), np.empty(points, np.int32)
        for count in range(len(counts)):
            changed[:] = not same_agents
            for at in range(points if same_agents else 0):
                for lane in range(len(changed)):
                    changed[lane] |= labels[count, at, lane] ^ before[count, at, lane]
            for level in range(radii):
                if changed[level]:  # else the members of each cluster are equal already
                    for at in range(points):
                        column[at] = labels[count, at, level]
                    share(mass[count, level], present, new, column, 1.0)
    return labels
