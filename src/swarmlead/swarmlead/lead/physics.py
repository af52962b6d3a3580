"""A scenario's constants in the form that kernels take."""

import math

import numpy as np

from swarmlead.scenario import Scenario
from swarmlead.swarm.rules import Zones
from swarmlead.swarm.safety import Guard, new_guard
from swarmlead.swarm.state import HALF_TRACK, MAX_SPEED, MAX_TURN, WHEEL_SPEED, Table, new_table

_GOLDEN_RATIO = (1 + math.sqrt(5)) / 2


def zones_of(scenario: Scenario) -> Zones:
    return Zones._make(float(getattr(scenario.followers, name)) for name in Zones._fields)


def guard_of(scenario: Scenario) -> Guard:
    arena, motion = scenario.arena, scenario.motion
    room = (arena.width, arena.height) if arena else (math.inf, math.inf)
    return new_guard(motion.max_speed, motion.max_turn, scenario.sensing.delay, *room)


def radius_of(scenario: Scenario) -> float:
    """The radius that the safety filter keeps free around a robot."""
    return scenario.safety.clearance / 2 if scenario.safety else 0.0


def limits_of(scenario: Scenario, agents: int) -> Table:
    motion, limits = scenario.motion, new_table(4, agents)
    limits[MAX_SPEED], limits[MAX_TURN] = motion.max_speed, motion.max_turn
    limits[WHEEL_SPEED], limits[HALF_TRACK] = motion.wheel_speed or math.inf, motion.wheel_track / 2
    return limits


def cruise_speeds(scenario: Scenario, agents: int) -> Table:
    """Each agent's speed as a follower, evenly spread over the scenario's speed variation."""
    speeds = new_table(1, agents)
    slowness = scenario.followers.speed_variation * (np.arange(agents) * _GOLDEN_RATIO % 1)
    speeds[0, :agents] = scenario.motion.max_speed * (1 - slowness)
    return speeds
