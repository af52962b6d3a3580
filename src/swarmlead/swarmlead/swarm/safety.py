"""The safety filter: keeps bodies apart and inside the arena, whatever is commanded.

A robot may close only a fixed share of its gap to anything in a step, so gaps never reach zero.
Braking alone would jam a crowd, so the more a robot is braked, the more it turns toward free
space. Turning on the spot is always safe for a round body.
"""

import math
from typing import NamedTuple

import numpy as np

from swarmlead.swarm.angles import ahead_left, atan2
from swarmlead.swarm.lanes import gather, inline, scatter, smallest, splat
from swarmlead.swarm.motion import clip
from swarmlead.swarm.neighbours import Blocks, Grid, sweep
from swarmlead.swarm.rules import Neighbour, Values
from swarmlead.swarm.state import (
    HEADING_X,
    HEADING_Y,
    MAX_TURN,
    RADIUS,
    SPEED,
    TURN,
    Table,
    X,
    Y,
    stage,
)


class Guard(NamedTuple):
    share: float  # of a gap that one robot may close in a step
    slack: float  # sine of the angle that it may turn before a command takes effect
    margin: float  # the gap beyond which nothing brakes it
    half_width: float
    half_height: float


def new_guard(max_speed: float, max_turn: float, delay: int, width: float, height: float) -> Guard:
    """The filter's constants for commands that take effect `delay` steps late."""
    delay = max(delay, 1)
    # gap[t + 1] = gap[t] - 2 share gap[t - delay] stays positive up to this share.
    share = (delay / (delay + 1)) ** delay / (delay + 1) / 2
    slack = math.sin(min((delay + 1) * max_turn, math.pi / 2))
    return Guard(share, slack, max_speed * math.hypot(1, slack) / share, width / 2, height / 2)


@inline
def _meet(
    total: tuple[Values, ...], gap: Values, x: Values, y: Values, own: tuple[Values, ...]
) -> tuple[Values, Values, Values]:
    """Account for something `gap` away in the direction `(x, y)`."""
    urgency, away_x, away_y = total
    heading_x, heading_y, _, guard = own
    ahead, left = ahead_left(x, y, heading_x, heading_y)
    near = gap < guard.margin
    closing = (ahead + guard.slack * abs(left)) / np.maximum(gap, 1e-9 * guard.margin)
    push = 1 - gap * (1 / guard.margin)
    return (
        np.where(near, np.maximum(closing, urgency), urgency),
        np.where(near, away_x - push * push * x, away_x),
        np.where(near, away_y - push * push * y, away_y),
    )


@inline
def _meet_robot(
    total: tuple[Values, ...], other: Neighbour, own: tuple[Values, ...]
) -> tuple[Values, Values, Values]:
    gap = other.distance - other.radius - own[2]
    return _meet(total, gap, other.toward_x, other.toward_y, own)


@stage
def keep_clear(
    guard: Guard, limits: Table, seen: Table, grid: Grid, blocks: Blocks, commands: Table
) -> None:
    """Brake and steer the members of `blocks`. Their commands are within `limits` already."""
    zero, one = splat(0), splat(1)
    for block in range(blocks.used[0]):
        members = blocks.members[block]
        x, y = gather(seen, X, members), gather(seen, Y, members)
        heading_x, heading_y = gather(seen, HEADING_X, members), gather(seen, HEADING_Y, members)
        radius = gather(seen, RADIUS, members)
        own = (heading_x, heading_y, radius, guard)
        total = sweep(_meet_robot, (zero, zero, zero), own, seen, grid, blocks, block)
        for side in (one, -one):
            total = _meet(total, guard.half_width - radius - side * x, side, zero, own)
            total = _meet(total, guard.half_height - radius - side * y, zero, side, own)
        urgency, away_x, away_y = total
        wanted = gather(commands, SPEED, members)
        allowed = np.minimum(guard.share / urgency, wanted)
        speed = np.where(allowed < 1e-6 * guard.margin, 0.0, allowed)
        braked = np.where(wanted > 0, 1 - speed / wanted, 0.0)
        ahead, left = ahead_left(away_x, away_y, heading_x, heading_y)
        escape = clip(atan2(left, ahead), gather(limits, MAX_TURN, members))
        turn = gather(commands, TURN, members)
        scatter(commands, SPEED, members, speed)
        scatter(commands, TURN, members, turn + braked * (escape - turn))


@stage
def closest_pair(state: Table, grid: Grid, blocks: Blocks) -> float:
    """The least distance in `state` between a member of `blocks` and one of its candidates."""
    least = math.inf
    for block in range(blocks.used[0]):
        members, nearest = blocks.members[block], splat(math.inf)
        x, y = gather(state, X, members), gather(state, Y, members)
        for run in range(3):
            for at in range(blocks.runs[block, run, 0], blocks.runs[block, run, 1]):
                dx, dy = state[X, grid.order[at]] - x, state[Y, grid.order[at]] - y
                squared = dx * dx + dy * dy
                nearest = np.where(squared > 0, np.minimum(squared, nearest), nearest)
        least = min(least, smallest(nearest))
    return math.sqrt(least)
