"""How an episode begins: its random constants, the robots' poses, the goal and the leaders."""

import dataclasses
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from swarmlead.errors import InputError
from swarmlead.scenario import Arena, Scenario, Sensing

_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))
_PLACINGS_TRIED = 4096


class Start(NamedTuple):
    poses: NDArray[np.float64]  # rows of x, y and heading
    goal: NDArray[np.float64]
    leaders: NDArray[np.int64]  # ascending


def draw_start(scenario: Scenario, seed: int) -> Start:
    """Draw the start of a rally, in units."""
    if seed < 0:
        raise InputError(f"seed is {seed}, but must not be negative")
    random, agents = np.random.default_rng(seed), scenario.agents
    bearing = random.uniform(-math.pi, math.pi)
    if scenario.safety:  # bodies need room, so they stand on a sunflower spiral
        pitch = max(2 * scenario.start.spread / math.sqrt(agents), scenario.safety.clearance)
        turns = np.arange(agents) * _GOLDEN_ANGLE + random.uniform(-math.pi, math.pi)
        offsets = pitch * np.sqrt(np.arange(agents) + 0.5)[:, None] * _unit(turns)
    else:
        offsets = random.normal(0, scenario.start.spread, (agents, 2))
    centre, goal = scenario.start.distance * _unit(bearing), np.zeros(2)
    if scenario.arena:
        centre, goal = _place_in(scenario.arena, scenario, offsets, random)
    poses = np.column_stack([centre + offsets, random.uniform(-math.pi, math.pi, agents)])
    leaders = np.sort(random.permutation(agents)[: scenario.leaders])
    return Start(_as_kernel_holds(poses), _as_kernel_holds(goal), leaders)


def _as_kernel_holds(values: NDArray[np.float64]) -> NDArray[np.float64]:
    return values.astype(np.float32).astype(np.float64)


def _unit(angle: float | NDArray[np.floating]) -> NDArray[np.float64]:
    return np.stack([np.cos(angle), np.sin(angle)], -1)


def _place_in(
    arena: Arena, scenario: Scenario, offsets: NDArray[np.float64], random: np.random.Generator
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Put the swarm and the goal's circle in the room, at least the start distance apart."""
    half = np.array([arena.width, arena.height]) / 2
    clearance = scenario.safety.clearance if scenario.safety else 0
    swarm_room = half - np.hypot(*offsets.T).max() - clearance
    goal_room = np.maximum(half - scenario.goal_radius, 0)
    if swarm_room.min() < 0 or np.hypot(*(swarm_room + goal_room)) < scenario.start.distance:
        raise InputError(
            f"an arena of {arena.width:g} x {arena.height:g} has no room for {scenario.agents} "
            f"agents at start.distance {scenario.start.distance:g} from a goal of radius "
            f"{scenario.goal_radius:g}"
        )
    draws = random.uniform(-1, 1, (2, _PLACINGS_TRIED, 2))
    draws[0, -1], draws[1, -1] = 1, -1  # opposite corners always fit
    centres, goals = draws[0] * swarm_room, draws[1] * goal_room
    first = np.argmax(np.hypot(*(centres - goals).T) >= scenario.start.distance)
    return centres[first], goals[first]


def vary(scenario: Scenario, seed: int) -> Scenario:
    """Draw one episode's size and constants from the scenario's `variation`."""
    variation, followers = scenario.variation, scenario.followers
    if not (
        variation.agents
        or variation.leaders
        or variation.constants
        or variation.noise
        or variation.delay
    ):
        return scenario
    random = np.random.default_rng([seed, 1])

    def count(span: tuple[int, int] | None, usual: int) -> int:
        """Small counts are as likely as large ones on a logarithmic scale."""
        return int(span[0] * ((span[1] + 1) / span[0]) ** random.random()) if span else usual

    agents = count(variation.agents, scenario.agents)
    leaders = min(count(variation.leaders, scenario.leaders), max(agents // 2, 1))
    off = (1 + variation.constants * random.uniform(-1, 1, 4)).tolist()
    return dataclasses.replace(
        scenario,
        agents=agents,
        leaders=leaders if variation.agents or variation.leaders else scenario.leaders,
        followers=dataclasses.replace(
            followers,
            repulsion_weight=followers.repulsion_weight * off[0],
            orientation_weight=followers.orientation_weight * off[1],
            attraction_weight=followers.attraction_weight * off[2],
        ),
        motion=dataclasses.replace(
            scenario.motion, max_turn=min(scenario.motion.max_turn * off[3], math.pi)
        ),
        sensing=Sensing(
            scenario.sensing.noise + variation.noise * random.random(),
            scenario.sensing.delay + int(random.integers(variation.delay + 1)),
        ),
    )
