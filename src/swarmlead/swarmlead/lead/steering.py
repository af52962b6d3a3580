"""Leaders' commands, from what each of them senses."""

import math
from typing import NamedTuple

import numpy as np

from swarmlead.lead.inputs import INPUTS
from swarmlead.lead.policy import Policy
from swarmlead.swarm.angles import ahead_left, atan2
from swarmlead.swarm.lanes import add_where, gather, inline, scatter, splat
from swarmlead.swarm.neighbours import Blocks, Grid, sweep
from swarmlead.swarm.rules import Neighbour, Values
from swarmlead.swarm.state import HEADING_X, HEADING_Y, SPEED, TURN, Table, X, Y, stage

_COUNT = len(INPUTS)


class Network(NamedTuple):
    """A policy's weights, with a column for every input and the biases last."""

    hidden: Table  # has no rows for baseline leaders
    output: Table


def network_of(policy: Policy) -> Network:
    """Lay a policy out for the kernel."""
    listed, output = policy.layers()
    hidden = np.zeros((len(listed), _COUNT + 1), np.float32)
    hidden[:, [*map(INPUTS.index, policy.inputs), _COUNT]] = listed
    return Network(hidden, output.astype(np.float32))


@inline
def _add_neighbour(sums: tuple[Values, ...], other: Neighbour, reach: float) -> tuple[Values, ...]:
    in_range = (other.squared_distance > 0) & (other.squared_distance < reach**2)
    terms = (1.0, other.offset_x, other.offset_y, other.heading_x, other.heading_y)
    return add_where(in_range, sums, terms)


@inline
def _inputs(
    goal: tuple[float, float], reach: float, seen: Table, grid: Grid, blocks: Blocks, block: int
) -> tuple[Values, ...]:
    members, zero = blocks.members[block], splat(0)
    sums = sweep(_add_neighbour, (zero, zero, zero, zero, zero), reach, seen, grid, blocks, block)
    count, mean, per_reach = sums[0], 1 / np.maximum(sums[0], 1), 1 / reach
    heading_x, heading_y = gather(seen, HEADING_X, members), gather(seen, HEADING_Y, members)
    goal_x, goal_y = goal[0] - gather(seen, X, members), goal[1] - gather(seen, Y, members)
    goal_ahead, goal_left = ahead_left(goal_x * per_reach, goal_y * per_reach, heading_x, heading_y)
    centre_x, centre_y = sums[1] * (mean * per_reach), sums[2] * (mean * per_reach)
    centre_ahead, centre_left = ahead_left(centre_x, centre_y, heading_x, heading_y)
    flow_ahead, flow_left = ahead_left(sums[3] * mean, sums[4] * mean, heading_x, heading_y)
    goal_squared = goal_ahead * goal_ahead + goal_left * goal_left
    nearness = 1 / np.sqrt(goal_squared + 1)
    way_ahead, way_left = goal_ahead * nearness, goal_left * nearness
    return (
        np.sqrt(goal_squared) * 0.125,
        atan2(goal_left, goal_ahead),
        np.sqrt(centre_ahead * centre_ahead + centre_left * centre_left),
        atan2(centre_left, centre_ahead),
        way_ahead,
        way_left,
        nearness,
        centre_ahead,
        centre_left,
        centre_ahead * way_ahead + centre_left * way_left,
        count / (count + 20),
        flow_ahead,
        flow_left,
        flow_ahead * way_ahead + flow_left * way_left,
    )


@stage
def lead(
    network: Network,
    goal: tuple[float, float],
    reach: float,
    max_speed: float,
    seen: Table,
    grid: Grid,
    blocks: Blocks,
    commands: Table,
) -> None:
    """Write the speed and turn that each member of `blocks` wants."""
    hidden, output = network
    units, one = len(hidden), splat(1)
    for block in range(blocks.used[0]):
        inputs = _inputs(goal, reach, seen, grid, blocks, block)
        pace, veer = splat(output[0, units]), splat(output[1, units])
        for unit in range(units):
            total = splat(hidden[unit, _COUNT])
            for index in range(_COUNT):
                total = total + hidden[unit, index] * inputs[index]
            activation = atan2(total, one)
            pace, veer = pace + output[0, unit] * activation, veer + output[1, unit] * activation
        speed = max_speed * (0.5 + atan2(pace, one) * (1 / math.pi))
        scatter(commands, SPEED, blocks.members[block], speed)
        scatter(commands, TURN, blocks.members[block], 2 * atan2(veer, one) if units else inputs[1])
