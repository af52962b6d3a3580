"""The flock's rules. An agent is a row of x, y and the two components of its velocity."""

import math
from typing import NamedTuple

import numpy as np

from swarmlead.jit import kernel
from swarmlead.swarm.flock_settings import PATHS

_LITERAL, _SINUSOID = PATHS.index("literal"), PATHS.index("sinusoid")
_STEEPEST = 0.9  # share of its speed that a sinusoid leader may spend on climbing
_NOTHING = 1e-10  # what rounding leaves when vectors cancel, as two literal leaders' often do
_COUNT, _VX, _VY, _DX, _DY, _APART_X, _APART_Y = range(7)


class Constants(NamedTuple):
    """`FlockSettings` as a kernel can read them."""

    width: float
    height: float
    speed: float
    acceleration: float
    neighbour_radius: float
    leader_radius: float
    leader_weight: float
    alignment_weight: float
    cohesion_weight: float
    separation_weight: float
    path: float
    period: float
    push: float
    turn: float


@kernel
def _unit(x: float, y: float) -> tuple[float, float]:
    length = math.sqrt(x * x + y * y)
    return (x / length, y / length) if length > _NOTHING else (0.0, 0.0)


@kernel
def _gather(
    c: Constants,
    agents: np.ndarray,
    sources: np.ndarray,
    radius: float,
    weight: float,
    separating: float,
    sums: np.ndarray,
) -> None:
    """Add to each agent's sums what the `sources` within `radius` of it contribute."""
    most = int(4 * math.sqrt(len(sources))) + 1  # keeps the grid in proportion to the flock
    columns, rows = min(int(c.width / radius), most) or 1, min(int(c.height / radius), most) or 1
    across, up = columns / c.width, rows / c.height
    cells, starts = np.empty(len(sources), np.int64), np.zeros(columns * rows + 1, np.int64)
    for k, source in enumerate(sources):
        row = min(int(agents[source, 1] * up), rows - 1)
        cells[k] = row * columns + min(int(agents[source, 0] * across), columns - 1)
        starts[cells[k]] += 1
    for cell in range(columns * rows):
        starts[cell + 1] += starts[cell]
    packed, owners = np.empty((len(sources), 4)), np.empty(len(sources), np.int64)
    for k, source in enumerate(sources):
        starts[cells[k]] -= 1
        owners[starts[cells[k]]] = source
        for value in range(4):
            packed[starts[cells[k]], value] = agents[source, value]
    for agent in range(len(agents)):
        x, y = agents[agent, 0], agents[agent, 1]
        column, row = min(int(x * across), columns - 1), min(int(y * up), rows - 1)
        left, right = max(column - 1, 0), min(column + 2, columns)
        count = vx = vy = toward_x = toward_y = apart_x = apart_y = 0.0
        for near in range(max(row - 1, 0), min(row + 2, rows)):
            for k in range(starts[near * columns + left], starts[near * columns + right]):
                dx, dy = packed[k, 0] - x, packed[k, 1] - y
                square = dx * dx + dy * dy
                # Multiplying costs less than a branch that cannot be predicted.
                counts = np.float64((square <= radius * radius) & (owners[k] != agent))
                closeness = counts / (square + 1e-100)
                count += counts
                vx, vy = vx + counts * packed[k, 2], vy + counts * packed[k, 3]
                toward_x, toward_y = toward_x + counts * dx, toward_y + counts * dy
                apart_x, apart_y = apart_x - closeness * dx, apart_y - closeness * dy
        for index, total in enumerate((count, vx, vy, toward_x, toward_y)):
            sums[agent, index] += weight * total
        sums[agent, _APART_X] += separating * apart_x
        sums[agent, _APART_Y] += separating * apart_y


@kernel
def _steer(c: Constants, x: float, y: float, vx: float, vy: float) -> tuple[float, float]:
    """The direction of the force that would turn the velocity toward `(x, y)`."""
    x, y = _unit(x, y)
    return _unit(c.speed * x - vx, c.speed * y - vy)


@kernel
def _follow(c: Constants, sums: np.ndarray, vx: float, vy: float) -> tuple[float, float]:
    """A follower's velocity plus its acceleration. Only directions matter: sums serve as means."""
    ax = ay = 0.0
    if sums[_COUNT] > 0:
        align_x, align_y = _steer(c, sums[_VX], sums[_VY], vx, vy)
        join_x, join_y = _steer(c, sums[_DX], sums[_DY], vx, vy)
        ax = c.alignment_weight * align_x + c.cohesion_weight * join_x
        ay = c.alignment_weight * align_y + c.cohesion_weight * join_y
    if sums[_APART_X] != 0 or sums[_APART_Y] != 0:
        part_x, part_y = _steer(c, sums[_APART_X], sums[_APART_Y], vx, vy)
        ax, ay = ax + c.separation_weight * part_x, ay + c.separation_weight * part_y
    return vx + c.acceleration * ax, vy + c.acceleration * ay


@kernel
def _lead(
    c: Constants, leader: np.ndarray, step: int, phase: float, draw: float
) -> tuple[float, float]:
    """The direction of a leader's next velocity. `draw` is a standard normal number."""
    y, vx, vy = leader[1], leader[2], leader[3]
    angle = 2 * math.pi * step / c.period
    if c.path == _LITERAL:
        return vx, vy + c.push * math.sin(angle)
    if c.path == _SINUSOID:
        steepest = _STEEPEST * c.speed
        amplitude = min(c.height / 4, steepest * c.period / (2 * math.pi))
        climb = c.height / 2 + amplitude * math.sin(angle + phase) - y
        climb = min(max(climb, -steepest), steepest)
        return math.copysign(math.sqrt(c.speed * c.speed - climb * climb), vx), climb
    cosine, sine = math.cos(c.turn * draw), math.sin(c.turn * draw)
    return cosine * vx - sine * vy, sine * vx + cosine * vy


@kernel
def _mirrored(position: float, velocity: float, wall: float) -> tuple[float, float]:
    if position < 0:
        return -position, -velocity
    return (2 * wall - position, -velocity) if position > wall else (position, velocity)


@kernel
def advance(
    c: Constants,
    agents: np.ndarray,
    followers: np.ndarray,
    leaders: np.ndarray,
    done: int,
    draws: np.ndarray,
    history: np.ndarray,
) -> None:
    """Take a step for each frame of `history`, and keep it there. `done` steps came before."""
    wishes = np.empty((len(agents), 2))
    for frame in range(len(history)):
        sums = np.zeros((len(agents), 7))
        _gather(c, agents, followers, c.neighbour_radius, 1.0, 1.0, sums)
        _gather(c, agents, leaders, c.leader_radius, c.leader_weight, 0.0, sums)
        for at in followers:
            wishes[at, 0], wishes[at, 1] = _follow(c, sums[at], agents[at, 2], agents[at, 3])
        for k, at in enumerate(leaders):
            phase, step = 2 * math.pi * k / len(leaders), done + frame + 1
            wishes[at, 0], wishes[at, 1] = _lead(c, agents[at], step, phase, draws[frame, k])
        for at in range(len(agents)):
            x, y = _unit(wishes[at, 0], wishes[at, 1])
            vx, vy = (c.speed * x, c.speed * y) if x or y else (agents[at, 2], agents[at, 3])
            agents[at, 0], agents[at, 2] = _mirrored(agents[at, 0] + vx, vx, c.width)
            agents[at, 1], agents[at, 3] = _mirrored(agents[at, 1] + vy, vy, c.height)
            for value in range(4):
                history[frame, at, value] = agents[at, value]
