"""The rule that the swarm shares, fitted to the recording itself.

Each agent's next change of velocity, along and across its heading, is regressed on its own past
and on its neighbours' bearings and velocities, by distance ring and by rank. Vectors are complex
numbers here: dividing by a heading turns one into that agent's frame.
"""

import itertools
import math
from typing import NamedTuple

import numpy as np

from swarmlead.jit import kernel
from swarmlead.observe.naming.scenes import NEIGHBOURS, Scenes
from swarmlead.observe.naming.tracks import Tracks, motion_at

_RING_SHARES = (0.03, 0.08, 0.16, 0.28, 0.43, 0.6, 0.8)  # of all neighbours, within each edge
_RINGS = len(_RING_SHARES) + 1
_CLOSE = 6
_CACHED_ROWS = 512
_OWN = 3  # terms: heading, velocity, last change
_BEARINGS, _MATCHING, _RANKED = _OWN, _OWN + _RINGS, _OWN + 2 * _RINGS
_WHOLE = _RANKED + 12  # after four terms each for the nearest, the close and those ahead
_TERMS = _WHOLE + 4
TINY = 1e-4  # in usual steps: anything less is rounding


class Moving(NamedTuple):
    """The rows of some scenes whose motion is known at one time scale."""

    who: np.ndarray
    instant: np.ndarray
    neighbours: np.ndarray
    position: np.ndarray
    velocity: np.ndarray
    heading: np.ndarray
    last_change: np.ndarray
    next_change: np.ndarray
    others: np.ndarray  # (rows, 3): the mean position, velocity and last change of everyone else


class Rule(NamedTuple):
    edges: np.ndarray
    spacing: float  # the usual distance to the nearest neighbour
    alone: np.ndarray  # (2, _OWN): the fit to an agent's own past
    shared: np.ndarray  # (2, _TERMS)


class Responses(NamedTuple):
    """Parts of each row's next change of velocity, in the world's frame."""

    surprise: np.ndarray  # what its own past does not explain
    residual: np.ndarray  # what the shared rule does not explain either
    pulls: np.ndarray  # (rows, NEIGHBOURS): what the rule puts down to each neighbour


def moving_at(tracks: Tracks, scenes: Scenes, span: int) -> Moving:
    """Keep the rows that have a known motion and a neighbour with one."""
    motion = [
        part.view(complex)[:, 0] for part in motion_at(tracks, scenes.who, scenes.ticks, span)
    ]
    known = np.isfinite(motion[2] + motion[3])
    known &= (known[scenes.neighbours] & (scenes.neighbours >= 0)).any(axis=1)
    neighbours = _renumbered(scenes.neighbours, np.where(known, np.cumsum(known) - 1, -1))
    position, velocity, last_change, next_change = (part[known] for part in motion)
    instant = scenes.instant[known]
    # An agent at rest has no heading, so it is taken to face its nearest neighbour.
    facing = np.where(np.abs(velocity) > TINY, velocity, position[neighbours[:, 0]] - position)
    heading = np.where(np.abs(facing) > TINY, facing / np.maximum(np.abs(facing), TINY), 1)
    others = np.column_stack(
        [mean_of_others(v, instant) for v in (position, velocity, last_change)]
    )
    return Moving(
        scenes.who[known],
        instant,
        neighbours,
        position,
        velocity,
        heading,
        last_change,
        next_change,
        others,
    )


def mean_of_others(vectors: np.ndarray, instant: np.ndarray) -> np.ndarray:
    """For each row, the mean over the other rows of its instant."""
    totals = np.bincount(instant, vectors.real) + 1j * np.bincount(instant, vectors.imag)
    return (totals[instant] - vectors) / np.maximum(np.bincount(instant) - 1, 1)[instant]


@kernel
def _renumbered(neighbours: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    kept, rows = np.full(neighbours.shape, -1, np.int32), 0
    for row in range(len(neighbours)):
        if numbers[row] >= 0:
            count = 0
            for other in neighbours[row]:
                if other >= 0 and numbers[other] >= 0:
                    kept[rows, count] = numbers[other]
                    count += 1
            rows += 1
    return kept[:rows]


def responses_to(moving: Moving, rule: Rule | None, overlap: float) -> tuple[Rule, Responses]:
    """Split each change of velocity by what explains it, fitting the rule first if there is none.

    `overlap` is how many instants share each span, and so say the same.
    """
    edges, spacing = rule[:2] if rule else _lengths(moving)
    terms = _terms(moving, edges, spacing)
    change = moving.next_change * moving.heading.conj()
    target = np.stack([change.real, change.imag])
    parts = np.ascontiguousarray(terms[..., :_OWN]), terms
    rule = rule or Rule(edges, spacing, *(_robust_fit(part, target, overlap) for part in parts))
    misses = [target - (p @ fit[..., None])[..., 0] for p, fit in zip(parts, rule[2:], strict=True)]
    surprise, residual = ((along + 1j * across) * moving.heading for along, across in misses)
    return rule, Responses(surprise, residual, _pulls(moving, edges, spacing, rule.shared))


def _lengths(moving: Moving) -> tuple[np.ndarray, float]:
    """The edges of the rings, and the usual distance to the nearest neighbour."""
    some = np.flatnonzero((moving.instant - moving.instant[0]) % (1 + len(moving.who) // 2000) == 0)
    neighbours = moving.neighbours[some]
    distances = np.abs(moving.position[neighbours] - moving.position[some, None])
    edges = np.quantile(np.sort(distances[neighbours >= 0]), _RING_SHARES) * (1 + 1e-6)
    return edges, float(np.median(distances[:, 0])) + TINY


def _robust_fit(terms: np.ndarray, target: np.ndarray, overlap: float) -> np.ndarray:
    """Ridge regression, weighted so that neither faults nor those who disobey set the rule."""
    misses, (_, rows, count) = target, terms.shape
    for _ in range(2):
        size = (misses**2).sum(axis=0)
        weights = 1 / (1 + size / (4 * size.mean() + TINY**2))
        gram, roots = np.zeros((2, count, count)), np.sqrt(weights)[:, None]
        for axis, first in itertools.product(range(2), range(0, rows, _CACHED_ROWS)):
            some = terms[axis, first : first + _CACHED_ROWS] * roots[first : first + _CACHED_ROWS]
            gram[axis] += some.T @ some
        ridge = gram * (1e-4 + 4 * overlap / rows) + rows * TINY**2
        moments = ((weights * target)[:, None] @ terms).transpose(0, 2, 1)
        solved = np.linalg.solve(gram + ridge * np.eye(count), moments)
        misses = target - (terms @ solved)[..., 0]
    return solved[..., 0]


@kernel(inline="always", fastmath=True)
def length(vector: complex) -> float:
    return math.sqrt(vector.real * vector.real + vector.imag * vector.imag)


@kernel(inline="always", fastmath=True)
def times(vector: complex, factor: float) -> complex:
    return complex(vector.real * factor, vector.imag * factor)


@kernel(inline="always", fastmath=True)
def _look_around(
    moving: Moving, row: int, edges: np.ndarray, around: np.ndarray, rings: np.ndarray
) -> int:
    """Fill in each neighbour's bearing, distance and relative velocity in the frame of `row`.

    The arithmetic has a loop of its own, which the compiler can vectorise. Returns the count.
    """
    found, here, own = 0, moving.position[row], moving.velocity[row]
    while found < NEIGHBOURS and moving.neighbours[row, found] >= 0:
        other = moving.neighbours[row, found]
        offset, mismatch = moving.position[other] - here, moving.velocity[other] - own
        around[0, found], around[1, found] = offset.real, offset.imag
        around[3, found], around[4, found] = mismatch.real, mismatch.imag
        found += 1
    cos, sin = moving.heading[row].real, moving.heading[row].imag
    x, y, distance, u, v = around[0], around[1], around[2], around[3], around[4]
    for rank in range(found):
        distance[rank] = math.sqrt(x[rank] * x[rank] + y[rank] * y[rank])
        scale = 1 / (distance[rank] + TINY)
        along, across = x[rank] * cos + y[rank] * sin, y[rank] * cos - x[rank] * sin
        x[rank], y[rank] = along * scale, across * scale
        u[rank], v[rank] = u[rank] * cos + v[rank] * sin, v[rank] * cos - u[rank] * sin
        ring = 0
        for edge in range(_RINGS - 1):
            ring += distance[rank] > edges[edge]
        rings[rank] = ring
    return found


@kernel(inline="always", fastmath=True)
def _seen(
    moving: Moving, row: int, rank: int, around: np.ndarray, spacing: float
) -> tuple[complex, complex, complex, complex]:
    """A close neighbour's bearing, offset, relative velocity and last change, as `row` sees."""
    bearing, distance = complex(around[0, rank], around[1, rank]), around[2, rank]
    return (
        bearing,
        times(bearing, (distance + TINY) / (distance + 3 * spacing)),
        complex(around[3, rank], around[4, rank]),
        moving.last_change[moving.neighbours[row, rank]] * moving.heading[row].conjugate(),
    )


@kernel(inline="always", fastmath=True)
def _ranked(rank: int, bearing: complex) -> tuple[float, float, float]:
    """A neighbour's weight as the nearest, as one of the close, and as one ahead."""
    return 1.0 * (rank == 0), 1 / _CLOSE, max(bearing.real, 0.0) ** 2 / (1 + 0.3 * rank)


@kernel(fastmath=True)
def _terms(moving: Moving, edges: np.ndarray, spacing: float) -> np.ndarray:
    terms = np.empty((2, len(moving.who), _TERMS))
    row_terms, counts = np.empty(_TERMS, np.complex128), np.empty(_RINGS)
    around, rings = np.empty((5, NEIGHBOURS)), np.empty(NEIGHBOURS, np.uint64)
    for row in range(len(moving.who)):
        row_terms[:], counts[:] = 0, 0
        found = _look_around(moving, row, edges, around, rings)
        bearings, matching = row_terms[_BEARINGS:], row_terms[_MATCHING:]
        for rank in range(found):
            bearings[rings[rank]] += complex(around[0, rank], around[1, rank])
            matching[rings[rank]] += complex(around[3, rank], around[4, rank])
            counts[rings[rank]] += 1
        for rank in range(min(found, _CLOSE)):
            seen = _seen(moving, row, rank, around, spacing)
            weights = _ranked(rank, seen[0])
            for group in range(3):
                for term in range(4):
                    row_terms[_RANKED + 4 * group + term] += times(seen[term], weights[group])
        total, count = 0j, 0.0
        for ring in range(_RINGS):  # velocities are matched to the mean within each edge
            total, count = total + row_terms[_MATCHING + ring], count + counts[ring]
            row_terms[_MATCHING + ring] = times(total, 1 / max(count, 1.0))
        frame = moving.heading[row].conjugate()
        inward = (moving.others[row, 0] - moving.position[row]) * frame
        row_terms[0] = 1
        row_terms[1] = moving.velocity[row] * frame
        row_terms[2] = moving.last_change[row] * frame
        row_terms[_WHOLE] = times(inward, 1 / (length(inward) + TINY))
        row_terms[_WHOLE + 1] = times(inward, 1 / (length(inward) + 3 * edges[-1] + TINY))
        row_terms[_WHOLE + 2] = (moving.others[row, 1] - moving.velocity[row]) * frame
        row_terms[_WHOLE + 3] = moving.others[row, 2] * frame
        for term in range(_TERMS):
            terms[0, row, term], terms[1, row, term] = row_terms[term].real, row_terms[term].imag
    return terms


@kernel(fastmath=True)
def _pulls(moving: Moving, edges: np.ndarray, spacing: float, shared: np.ndarray) -> np.ndarray:
    pulls = np.zeros(moving.neighbours.shape, np.complex128)
    around, rings = np.empty((5, NEIGHBOURS)), np.empty(NEIGHBOURS, np.uint64)
    counts, gains = np.empty(_RINGS), np.empty(_RINGS, np.complex128)
    weights = shared[0] + 1j * shared[1]
    attractions = weights[_BEARINGS:]
    for row in range(len(moving.who)):
        counts[:] = 0
        found = _look_around(moving, row, edges, around, rings)
        for rank in range(found):
            counts[rings[rank]] += 1
        gain, count = 0j, float(found)
        for ring in range(_RINGS - 1, -1, -1):
            gain += times(weights[_MATCHING + ring], 1 / max(count, 1.0))
            gains[ring], count = gain, count - counts[ring]
        for rank in range(found):
            pull = _scaled(complex(around[0, rank], around[1, rank]), attractions[rings[rank]])
            pull += _scaled(complex(around[3, rank], around[4, rank]), gains[rings[rank]])
            if rank < _CLOSE:
                seen = _seen(moving, row, rank, around, spacing)
                shares = _ranked(rank, seen[0])
                for group in range(3):
                    for term in range(4):
                        weight = times(weights[_RANKED + 4 * group + term], shares[group])
                        pull += _scaled(seen[term], weight)
            pulls[row, rank] = pull * moving.heading[row]
    return pulls


@kernel(inline="always", fastmath=True)
def _scaled(vector: complex, weight: complex) -> complex:
    """Weigh the parts along and across the heading apart."""
    return complex(vector.real * weight.real, vector.imag * weight.imag)
