"""What each agent does at each instant, as bounded numbers that add up over time."""

import math
from typing import NamedTuple

import numpy as np

from swarmlead.jit import kernel
from swarmlead.observe.naming.rule import TINY, Moving, Responses, length, mean_of_others, times

_NEAR, _WIDE = 5, 14  # how many neighbours each circle holds
_SIGNALS = ("bearing", "speed", "course", "change")  # what one agent can show another

# Each tally, with the family of cues that it belongs to, in the order that `_tally` fills them.
TALLIES = {
    "obeys along": "own way",
    "obeys across": "own way",
    "surprise along": "own way",
    "surprise across": "own way",
    "residual": "own way",
    "log residual": "own way",
    "asked of it": "own way",
    "residual along": "own way",
    "residual inward": "direction",
    "residual with group": "direction",
    "speed": "speed",
    "moves": "speed",
    "front of group": "position",
    "off centre": "position",
    "isolation": "position",
    "front of near": "position",
    "behind near": "position",
    "anyone ahead": "position",
    "aligned": "position",
    "leaves group": "position",
    "turns first": "timing",
    "group turns to it": "timing",
    **{f"group takes {signal}": "timing" for signal in _SIGNALS},
    **{f"takes {signal} from near": "own way" for signal in _SIGNALS},
    **{f"near take {signal}": "timing" for signal in _SIGNALS},
    **{f"wide take {signal}": "timing" for signal in _SIGNALS},
    **{f"near residuals take {signal}": "followed" for signal in _SIGNALS},
    **{f"wide residuals take {signal}": "followed" for signal in _SIGNALS},
    "pull": "followed",
    "pull obeyed": "followed",
    "pull exceeded": "followed",
}
_GROUP, _TAKES, _GIVES, _PULL = 22, 26, 30, 46
VECTORS = len(TALLIES)  # then x and y of the residual, of its part across, and of the heading
COLUMNS = VECTORS + 7  # the last one counts rows


class Sizes(NamedTuple):
    """What is usual in this swarm at one time scale."""

    speed: float
    mismatch: float  # of velocity, between nearest neighbours
    change: float
    surprise: float
    residual: float
    asked: float
    spacing: float
    radius: float


def usual_sizes(moving: Moving, responses: Responses, spacing: float) -> Sizes:
    """Mean lengths, which outliers move less than they do a root mean square."""
    vectors = (
        moving.velocity,
        moving.velocity[moving.neighbours[:, 0]] - moving.velocity,
        moving.next_change,
        responses.surprise,
        responses.residual,
        responses.surprise - responses.residual,
    )
    radius = float(np.median(np.abs(moving.position - moving.others[:, 0]))) + TINY
    return Sizes._make([*(float(np.abs(v).mean()) + TINY for v in vectors), spacing, radius])


def add_tallies(
    moving: Moving, responses: Responses, sizes: Sizes, blocks: np.ndarray, totals: np.ndarray
) -> None:
    """Add each row to `totals[block of its instant, agent]`."""

    def bounded(vectors: np.ndarray, size: float) -> np.ndarray:
        return vectors / np.sqrt(vectors.real**2 + vectors.imag**2 + 2 * size**2)

    surprise = bounded(responses.surprise, sizes.surprise)
    bounds = (
        surprise,
        bounded(responses.residual, sizes.residual),
        bounded(responses.surprise - responses.residual, sizes.asked),
        bounded(moving.next_change, sizes.change),
        bounded(moving.last_change, sizes.change),
        bounded(moving.velocity, sizes.speed / 8),
        mean_of_others(surprise, moving.instant),
    )
    _tally(moving, responses, sizes, bounds, blocks[moving.instant], totals)


@kernel(inline="always", fastmath=True)
def _dot(one: complex, other: complex) -> float:
    return one.real * other.real + one.imag * other.imag


@kernel(inline="always", fastmath=True)
def _bounded(vector: complex, size: float) -> complex:
    return times(vector, 1 / math.sqrt(_dot(vector, vector) + size * size))


@kernel(inline="always", fastmath=True)
def _taken(
    response: complex, heading: complex, bearing: complex, mismatch: complex, change: complex
) -> tuple[float, float, float, float]:
    """How far a response goes toward another agent, its speed, its course and its last change."""
    along = _dot(response, heading) * _dot(mismatch, heading)
    return _dot(response, bearing), along, _dot(response, mismatch) - along, _dot(response, change)


@kernel(fastmath=True)
def _tally(
    moving: Moving,
    responses: Responses,
    sizes: Sizes,
    bounds: tuple[np.ndarray, ...],
    blocks: np.ndarray,
    totals: np.ndarray,
) -> None:
    surprise, residual, asked, change, last, stride, group_surprise = bounds
    position, velocity, heading = moving.position, moving.velocity, moving.heading
    for row in range(len(blocks)):
        out = totals[blocks[row], moving.who[row]]
        count = 0
        while count < _WIDE and moving.neighbours[row, count] >= 0:
            count += 1
        near_total = 0.0
        for rank in range(min(count, _NEAR)):
            near_total += 1 / (rank + 1)
        front = behind = aligned = first = 0.0
        ahead, inward = -1.0, 0j
        for rank in range(count):
            other = moving.neighbours[row, rank]
            bearing = _bounded(position[row] - position[other], TINY)  # as the other sees it
            mismatch = _bounded(velocity[row] - velocity[other], sizes.mismatch)
            given = _taken(surprise[other], heading[other], bearing, mismatch, last[row])
            beyond = _taken(residual[other], heading[other], bearing, mismatch, last[row])
            near = 1 / ((rank + 1) * near_total) if rank < _NEAR else 0.0
            taken = _taken(surprise[row], heading[row], -bearing, -mismatch, last[other])
            for signal in range(4):
                out[_TAKES + signal] += near * taken[signal]
                out[_GIVES + signal] += near * given[signal]
                out[_GIVES + 4 + signal] += given[signal] / count
                out[_GIVES + 8 + signal] += near * beyond[signal]
                out[_GIVES + 12 + signal] += beyond[signal] / count
            front += near * _dot(bearing, stride[other])
            behind -= near * _dot(bearing, stride[row])
            aligned += near * _dot(stride[row], stride[other])
            first += near * _dot(mismatch, change[other] + change[row])
            ahead = max(ahead, -_dot(bearing, stride[row]))
            inward -= times(bearing, 1 / count)
        outward = position[row] - moving.others[row, 0]
        travel = _bounded(moving.others[row, 1], sizes.speed / 4)
        frame, speed = heading[row].conjugate(), length(velocity[row])
        own, wanted, missed = surprise[row] * frame, asked[row] * frame, residual[row] * frame
        gap = length(position[moving.neighbours[row, 0]] - position[row])
        mismatch = _bounded(velocity[row] - moving.others[row, 1], sizes.mismatch)
        side = _bounded(outward, TINY)
        values = (
            own.real * wanted.real,
            own.imag * wanted.imag,
            abs(own.real),
            abs(own.imag),
            _dot(missed, missed),
            math.log(length(responses.residual[row]) / sizes.residual + 0.05),
            length(wanted),
            missed.real,
            _dot(residual[row], inward),
            _dot(residual[row], travel),
            speed / (speed + sizes.speed),
            length(stride[row]),
            _dot(_bounded(outward, 2 * sizes.radius), travel),
            length(outward) / (length(outward) + 2 * sizes.radius),
            gap / (gap + 3 * sizes.spacing),
            front,
            behind,
            ahead,
            aligned,
            _dot(mismatch, side),
            first,
            _dot(group_surprise[row], 1j * travel) * _dot(side, 1j * travel),
        )
        for column in range(_GROUP):
            out[column] += values[column]
        given = _taken(group_surprise[row], travel, side, mismatch, last[row])
        for signal in range(4):
            out[_GROUP + signal] += given[signal]
        vectors = residual[row], times(1j * heading[row], missed.imag), stride[row]
        for index in range(3):
            out[VECTORS + 2 * index] += vectors[index].real
            out[VECTORS + 2 * index + 1] += vectors[index].imag
        out[COLUMNS - 1] += 1
        for rank in range(moving.neighbours.shape[1]):
            if moving.neighbours[row, rank] < 0:
                break
            source = moving.who[moving.neighbours[row, rank]]
            pull = _bounded(responses.pulls[row, rank], sizes.asked)
            totals[blocks[row], source, _PULL] += _dot(pull, pull)
            totals[blocks[row], source, _PULL + 1] += _dot(pull, surprise[row])
            totals[blocks[row], source, _PULL + 2] += _dot(pull, residual[row])
