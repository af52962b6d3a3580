"""The rally's kernel: sense, rule, limit, move, and keep the score."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from swarmlead.lead.steering import Network, lead
from swarmlead.swarm.followers import follow
from swarmlead.swarm.lanes import WIDTH, inline, load, splat, store, total
from swarmlead.swarm.motion import allow_for_delay, limit, move
from swarmlead.swarm.neighbours import GRID_FROM, Blocks, Grid, form_blocks, sort_into
from swarmlead.swarm.noise import sense
from swarmlead.swarm.rules import Zones
from swarmlead.swarm.safety import Guard, closest_pair, keep_clear
from swarmlead.swarm.state import HEADING, SPEED, Table, X, Y

WEIGHTED_DISTANCE, LEADER_TRAVEL, CLOSEST = range(3)
FOLLOWERS, LEADERS, EVERYONE = range(3)


class World(NamedTuple):
    """An episode's constants."""

    steps: int
    seed: int
    goal: tuple[float, float]
    zones: Zones
    max_speed: float
    noise: float
    reach: float  # of any rule
    guarded: bool
    guard: Guard
    limits: Table
    cruise: Table
    pool: Table


class Swarm(NamedTuple):
    """What changes during an episode."""

    state: Table
    seen: Table  # is `state` where there is no noise
    pending: NDArray[np.float32]  # a ring of the commands that are under way
    asked: Table  # their turns, as they were before the safety filter
    roles: NDArray[np.bool_]  # a row for each of FOLLOWERS, LEADERS and EVERYONE
    shares: Table  # each agent's weight in the followers' mean, and in the leaders'
    grid: Grid
    blocks: tuple[Blocks, Blocks, Blocks]
    totals: NDArray[np.float64]


@inline
def advance(
    influence: Any,
    steer: Any,
    world: World,
    network: Network,
    swarm: Swarm,
    first: int,
    last: int,
    trace: NDArray[np.float32],
) -> None:
    """Take the steps `first..last - 1`, and write the poses after each into `trace`, if any."""
    state, seen, grid, blocks = swarm.state, swarm.seen, swarm.grid, swarm.blocks
    ring, sight = len(swarm.pending), world.zones.attraction_radius
    for step in range(first, last):
        if world.noise > 0:
            sense(state, seen, world.noise, world.pool, world.seed, step)
        if step == first or grid.agents >= GRID_FROM:
            sort_into(grid, seen, world.reach)
            for role in range(3 if world.guarded else 2):
                form_blocks(blocks[role], grid, swarm.roles[role])
        commands = swarm.pending[step % ring]
        for at in range(0, state.shape[1], WIDTH):
            store(commands, SPEED, at, load(world.cruise, 0, at))
        lead(network, world.goal, sight, world.max_speed, seen, grid, blocks[LEADERS], commands)
        follow(influence, steer, world.zones, seen, grid, blocks[FOLLOWERS], commands)
        allow_for_delay(commands, world.limits, swarm.asked)
        limit(commands, world.limits)
        if world.guarded:
            keep_clear(world.guard, world.limits, seen, grid, blocks[EVERYONE], commands)
            limit(commands, world.limits)
        due = swarm.pending[(step + 1) % ring]
        move(state, due)
        _score(world, swarm, due, step + 1)
        if world.guarded:
            closest = closest_pair(state, grid, blocks[EVERYONE])
            swarm.totals[CLOSEST] = min(swarm.totals[CLOSEST], closest)
        for agent in range(trace.shape[1]):
            trace[step - first, agent, 0] = state[X, agent]
            trace[step - first, agent, 1] = state[Y, agent]
            trace[step - first, agent, 2] = state[HEADING, agent]


@inline
def _score(world: World, swarm: Swarm, commands: Table, time: int) -> None:
    distance, speed = splat(0), splat(0)
    for at in range(0, swarm.state.shape[1], WIDTH):
        x, y = load(swarm.state, X, at) - world.goal[0], load(swarm.state, Y, at) - world.goal[1]
        distance += np.sqrt(x * x + y * y) * load(swarm.shares, FOLLOWERS, at)
        speed += load(commands, SPEED, at) * load(swarm.shares, LEADERS, at)
    # The weights 1 - cos(pi t / T) of the times 1..T sum to T + 1.
    weight = (1 - math.cos(math.pi * time / world.steps)) / (world.steps + 1)
    swarm.totals[WEIGHTED_DISTANCE] += weight * total(distance)
    swarm.totals[LEADER_TRAVEL] += total(speed)
