"""One rally from start to finish."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from swarmlead.errors import InputError
from swarmlead.lead.engine import (
    CLOSEST,
    FOLLOWERS,
    LEADER_TRAVEL,
    LEADERS,
    WEIGHTED_DISTANCE,
    Swarm,
    World,
    advance,
)
from swarmlead.lead.physics import cruise_speeds, guard_of, limits_of, radius_of, zones_of
from swarmlead.lead.start import draw_start, vary
from swarmlead.lead.steering import Network
from swarmlead.scenario import Scenario
from swarmlead.swarm.followers import compile_for
from swarmlead.swarm.neighbours import new_blocks, new_grid
from swarmlead.swarm.noise import normal_pool
from swarmlead.swarm.state import new_state, new_table, poses_of
from swarmlead.workers import Progress, stop_if_abandoned

_PAIRS_BETWEEN_CHECKS = 2e9  # about a quarter of a second in the densest swarm
_NO_TRACE = np.empty((0, 0, 3), np.float32)


class Score(NamedTuple):
    error: float
    percent_reached: float
    leader_speed: float
    closest_approach: float  # infinite without a safety filter, as bodies then have no size


def share_within(
    positions: NDArray[np.floating], goal: NDArray[np.floating], radius: float
) -> float:
    """The percentage of positions within `radius` of the goal."""
    return 100 * float(np.mean(np.hypot(*(positions[:, :2] - goal).T) <= radius))


class Episode:
    """The rally that a scenario and a seed define. Any number of policies may play it in turn."""

    def __init__(self, scenario: Scenario, seed: int) -> None:
        if scenario.model != "rally":
            raise InputError(f"this needs a rally, but the scenario's model is {scenario.model}")
        self.scenario = scenario = vary(scenario, seed)
        self.start = draw_start(scenario, seed)
        agents, guard, radius = scenario.agents, guard_of(scenario), radius_of(scenario)
        zones, guarded = zones_of(scenario), scenario.safety is not None
        self._world = World(
            scenario.steps,
            seed % 2**63,
            (float(self.start.goal[0]), float(self.start.goal[1])),
            zones,
            float(scenario.motion.max_speed),
            float(scenario.sensing.noise),
            max(zones.attraction_radius, guarded * (guard.margin + 2 * radius)),
            guarded,
            guard,
            limits_of(scenario, agents),
            cruise_speeds(scenario, agents),
            normal_pool(),
        )
        self._first_state = new_state(self.start.poses, radius)
        state = new_table(len(self._first_state), agents)
        seen = new_table(len(state), agents) if scenario.sensing.noise else state
        ring = scenario.sensing.delay + 1
        self._swarm = Swarm(
            state,
            seen,
            new_table(2 * ring, agents).reshape(ring, 2, -1),
            new_table(scenario.sensing.delay, agents),
            np.ones((3, agents), np.bool_),
            new_table(2, agents),
            new_grid(seen, agents),
            (new_blocks(agents), new_blocks(agents), new_blocks(agents)),
            np.zeros(3),
        )

    def play(
        self,
        network: Network,
        trace: NDArray[np.float32] = _NO_TRACE,
        progress: Progress | None = None,
    ) -> Score:
        """Run to the end. `trace`, if given, receives the poses after each step."""
        scenario, swarm, leaders = self.scenario, self._swarm, self.start.leaders
        steps, variation = scenario.steps, scenario.variation
        kernel = compile_for(advance, scenario.follower_rule)
        swarm.state[:], swarm.totals[:] = self._first_state, (0, 0, math.inf)
        swarm.pending[:], swarm.asked[:] = 0, 0
        dropout = round(variation.dropout_at * steps) if variation.dropout else steps
        stride = max(1, min(int(_PAIRS_BETWEEN_CHECKS / scenario.agents**2), 200_000))
        phases = (0, dropout, 0), (dropout, steps, int(variation.dropout * len(leaders)))
        for begin, end, lost in phases:
            for first in range(begin, end, stride):
                if first == begin:
                    self._appoint(leaders[lost:])
                last = min(first + stride, end)
                kernel(self._world, network, swarm, first, last, trace[first:last])
                stop_if_abandoned()
                if progress:
                    progress(last, steps)
        followers = poses_of(swarm.state, scenario.agents)[swarm.roles[FOLLOWERS]]
        return Score(
            float(swarm.totals[WEIGHTED_DISTANCE]),
            share_within(followers, self.start.goal, scenario.goal_radius),
            float(swarm.totals[LEADER_TRAVEL]) / steps,
            float(swarm.totals[CLOSEST]),
        )

    def _appoint(self, leaders: NDArray[np.int64]) -> None:
        roles, agents = self._swarm.roles, self.scenario.agents
        roles[LEADERS] = False
        roles[LEADERS, leaders] = True
        roles[FOLLOWERS] = ~roles[LEADERS]
        self._swarm.shares[FOLLOWERS, :agents] = roles[FOLLOWERS] / (agents - len(leaders))
        self._swarm.shares[LEADERS, :agents] = roles[LEADERS] / max(len(leaders), 1)
