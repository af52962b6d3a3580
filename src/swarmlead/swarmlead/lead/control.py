"""The kernel's own stages, one at a time and in SI units, for nodes to call.

Poses are rows of x, y and heading; commands are rows of speed and turn rate. An agent whose pose
holds NaN is invisible to the others, and is told to stand.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from swarmlead.errors import InputError
from swarmlead.lead import physics, start
from swarmlead.lead.episode import share_within
from swarmlead.lead.policy import Policy
from swarmlead.lead.steering import lead, network_of
from swarmlead.scenario import Scenario
from swarmlead.swarm import motion, noise
from swarmlead.swarm.followers import compile_for, follow
from swarmlead.swarm.neighbours import Blocks, Grid, form_blocks, new_blocks, new_grid, sort_into
from swarmlead.swarm.safety import keep_clear
from swarmlead.swarm.state import RADIUS, SPEED, Table, new_state, new_table, poses_of

Array = NDArray[np.float64]


def draw_start(scenario: Scenario, seed: int) -> start.Start:
    """The poses, goal and leaders with which the batch kernel starts for this seed."""
    poses, goal, leaders = start.draw_start(scenario, seed)
    return start.Start(poses * _pose_unit(scenario), goal * scenario.scale.metres, leaders)


def new_memory(scenario: Scenario, agents: int) -> Table:
    """Where a controller keeps the turns that it has asked for but cannot see in the poses yet."""
    return new_table(scenario.sensing.delay, agents)


def follower_commands(scenario: Scenario, poses: Array, memory: Table | None = None) -> Array:
    """What every agent would do as a follower."""
    seen, commands = _state(scenario, poses), new_table(2, len(poses))
    zones = physics.zones_of(scenario)
    commands[SPEED] = physics.cruise_speeds(scenario, len(poses))
    near = _search(seen, np.all(np.isfinite(poses), axis=1), zones.attraction_radius)
    compile_for(follow, scenario.follower_rule)(zones, seen, *near, commands)
    return _finish(scenario, commands, poses, memory)


def leader_commands(
    scenario: Scenario,
    policy: Policy,
    poses: Array,
    leaders: ArrayLike,
    goal: ArrayLike,
    memory: Table | None = None,
) -> Array:
    """The commands of the rows `leaders`, each from the goal and the agents in its own range."""
    seen, commands = _state(scenario, poses), new_table(2, len(poses))
    rows, chosen = np.asarray(leaders, np.intp), np.zeros(len(poses), np.bool_)
    chosen[rows] = True
    x, y = (np.asarray(goal, float) / scenario.scale.metres).tolist()
    sight, speed = float(scenario.followers.attraction_radius), float(scenario.motion.max_speed)
    lead(network_of(policy), (x, y), sight, speed, seen, *_search(seen, chosen, sight), commands)
    return _finish(scenario, commands, poses, memory)[rows]


def _finish(scenario: Scenario, commands: Table, poses: Array, memory: Table | None) -> Array:
    limits = physics.limits_of(scenario, len(poses))
    if memory is None:
        memory = new_memory(scenario, len(poses))
    elif memory.shape[1] != commands.shape[1]:
        raise InputError(f"the memory was not made for {len(poses)} agents")
    motion.allow_for_delay(commands, limits, memory)
    motion.limit(commands, limits)
    return _in_si(scenario, commands, poses)


def safe_commands(
    scenario: Scenario,
    poses: Array,
    commands: Array,
    radii: ArrayLike | None = None,
    limits: Array | None = None,
) -> Array:
    """Apply the limits and, if the scenario has one, the safety filter.

    A robot told to stand stays standing, and is an obstacle. `radii` are the radii to keep free
    around the robots, by default half the clearance. `limits` has a row for each robot: its top
    speed, top turn rate, top wheel speed and wheel track; the scenario's limits hold as well.
    """
    agents, scale = len(poses), scenario.scale
    table, bounds = _commands(scenario, commands), physics.limits_of(scenario, agents)
    if limits is not None:
        speed, turn = _command_unit(scenario)
        own = (limits / [speed, turn, speed, 2 * scale.metres]).T
        bounds[:3, :agents] = np.minimum(bounds[:3, :agents], own[:3])
        bounds[3, :agents] = own[3]
    motion.limit(table, bounds)
    if scenario.safety:
        seen, guard = _state(scenario, poses), physics.guard_of(scenario)
        if radii is not None:
            seen[RADIUS, :agents] = np.asarray(radii) / scale.metres
        reach = guard.margin + 2 * float(seen[RADIUS].max(initial=0))
        keep_clear(guard, bounds, seen, *_search(seen, np.ones(agents, np.bool_), reach), table)
        motion.limit(table, bounds)
    return _in_si(scenario, table, poses)


def move(scenario: Scenario, poses: Array, commands: Array) -> Array:
    """The poses one step later, with the commands cut to the robots' limits."""
    state, table = _state(scenario, poses), _commands(scenario, commands)
    motion.limit(table, physics.limits_of(scenario, len(poses)))
    motion.move(state, table)
    return poses_of(state, len(poses)) * _pose_unit(scenario)


def sensed(scenario: Scenario, poses: Array, seed: int, step: int) -> Array:
    """The poses as sensors report them after `step` steps."""
    if not scenario.sensing.noise:
        return poses
    state, spread = _state(scenario, poses), float(scenario.sensing.noise)
    noise.sense(state, state, spread, noise.normal_pool(), seed % 2**63, step)
    return poses_of(state, len(poses)) * _pose_unit(scenario)


def percent_reached(scenario: Scenario, poses: Array, leaders: ArrayLike, goal: ArrayLike) -> float:
    """The percentage of followers within the goal's radius."""
    followers = np.delete(poses, np.asarray(leaders, np.intp), axis=0)
    radius = scenario.goal_radius * scenario.scale.metres
    return share_within(followers, np.asarray(goal, float), radius) if len(followers) else 0.0


def _pose_unit(scenario: Scenario) -> Array:
    return np.array([scenario.scale.metres, scenario.scale.metres, 1.0])


def _command_unit(scenario: Scenario) -> Array:
    return np.array([scenario.scale.metres, 1.0]) / scenario.scale.seconds


def _state(scenario: Scenario, poses: Array) -> Table:
    known = np.where((abs(poses) < 1e12).all(1, keepdims=True), poses, np.nan)
    return new_state(known / _pose_unit(scenario), physics.radius_of(scenario))


def _commands(scenario: Scenario, commands: Array) -> Table:
    table = new_table(2, len(commands))
    usable = (abs(commands) < 1e12).all(1, keepdims=True)
    table[:, : len(commands)] = (np.where(usable, commands, 0) / _command_unit(scenario)).T
    return table


def _in_si(scenario: Scenario, commands: Table, poses: Array) -> Array:
    known = (abs(poses) < 1e12).all(1, keepdims=True)
    return np.where(known, commands[:, : len(poses)].T * _command_unit(scenario), 0.0)


def _search(seen: Table, chosen: NDArray[np.bool_], reach: float) -> tuple[Grid, Blocks]:
    grid, blocks = new_grid(seen, len(chosen)), new_blocks(len(chosen))
    sort_into(grid, seen, reach)
    form_blocks(blocks, grid, chosen)
    return grid, blocks
