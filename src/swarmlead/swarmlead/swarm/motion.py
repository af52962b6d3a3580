"""Unicycle motion within a robot's limits."""

import math

import numpy as np

from swarmlead.swarm.angles import cos_sin
from swarmlead.swarm.lanes import WIDTH, inline, load, store
from swarmlead.swarm.rules import Values
from swarmlead.swarm.state import (
    HALF_TRACK,
    HEADING,
    HEADING_X,
    HEADING_Y,
    MAX_SPEED,
    MAX_TURN,
    SPEED,
    TURN,
    WHEEL_SPEED,
    Table,
    X,
    Y,
    stage,
)


@inline
def clip(value: Values, bound: Values) -> Values:
    """Keep a value within -bound..bound, and make NaN zero."""
    return np.where(abs(value) >= 0, np.minimum(np.maximum(value, -bound), bound), 0.0)


@inline
def _wrap(angle: Values) -> Values:
    """Bring an angle within -2 pi..2 pi into -pi..pi."""
    angle = np.where(angle > math.pi, angle - 2 * math.pi, angle)
    return np.where(angle < -math.pi, angle + 2 * math.pi, angle)


@stage
def allow_for_delay(commands: Table, limits: Table, asked: Table) -> None:
    """Take the turns that are still under way, the rows of `asked`, off each wanted turn.

    Asked for twice, a turn overshoots the desired heading, and a robot that faces away from it
    can be caught turning left and right for ever. `asked` is moved on by one step.
    """
    newest = len(asked) - 1
    for at in range(0, commands.shape[1] if len(asked) else 0, WIDTH):
        turn = wanted = load(commands, TURN, at)
        for row in range(len(asked)):
            turn = _wrap(turn - load(asked, row, at))
            store(asked, row, at, load(asked, min(row + 1, newest), at))
        turn = clip(np.where(abs(wanted) > 0, turn, 0.0), load(limits, MAX_TURN, at))
        store(commands, TURN, at, turn)
        store(asked, newest, at, turn)


@stage
def limit(commands: Table, limits: Table) -> None:
    """Cut commands to what each robot can do. Turning has first call on the wheels."""
    for at in range(0, commands.shape[1], WIDTH):
        turn = clip(load(commands, TURN, at), load(limits, MAX_TURN, at))
        spare = load(limits, WHEEL_SPEED, at) - abs(turn) * load(limits, HALF_TRACK, at)
        fastest = np.minimum(spare, load(limits, MAX_SPEED, at))
        speed = np.maximum(np.minimum(fastest, load(commands, SPEED, at)), 0.0)
        store(commands, TURN, at, turn)
        store(commands, SPEED, at, speed)


@stage
def move(state: Table, commands: Table) -> None:
    """Turn, by at most pi, then advance along the new heading."""
    for at in range(0, state.shape[1], WIDTH):
        heading = _wrap(load(state, HEADING, at) + load(commands, TURN, at))
        heading_x, heading_y = cos_sin(heading)
        speed = load(commands, SPEED, at)
        store(state, X, at, load(state, X, at) + speed * heading_x)
        store(state, Y, at, load(state, Y, at) + speed * heading_y)
        store(state, HEADING, at, heading)
        store(state, HEADING_X, at, heading_x)
        store(state, HEADING_Y, at, heading_y)
