"""Reynolds' flock with leaders that ignore everyone. Lengths are in units (u), times in steps."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from swarmlead.errors import InputError
from swarmlead.recordings.recording import Recording
from swarmlead.scenario import Scenario, load_scenario
from swarmlead.swarm.flock_rules import Constants, advance
from swarmlead.swarm.flock_settings import PATHS
from swarmlead.workers import Progress, stop_if_abandoned

MAX_SAMPLES = 100_000_000
_SAMPLES_AT_ONCE = 50_000  # between chances to show progress and to stop


class Flock:
    """One flock, from the start that its seed gives. Steps agree, taken singly or together."""

    def __init__(self, scenario: Scenario, seed: int) -> None:
        if scenario.model != "flock":
            raise InputError(f"the scenario's model is '{scenario.model}', but must be 'flock'")
        if seed < 0:
            raise InputError(f"seed is {seed}, but must not be negative")
        settings, agents = scenario.flock, scenario.agents
        values = vars(settings) | {"path": PATHS.index(settings.path)}
        self._constants = Constants(*(float(values[name]) for name in Constants._fields))
        self._random = np.random.default_rng(seed)
        box = [settings.width, settings.height, 2 * np.pi]
        x, y, heading = self._random.uniform(0, box, (agents, 3)).T
        if settings.spread is not None:
            size = np.array(box[:2])
            unwalled = self._random.normal(size / 2, settings.spread, (agents, 2))
            x, y = abs((unwalled + size) % (2 * size) - size).T
        velocity = settings.speed * np.cos(heading), settings.speed * np.sin(heading)
        self._agents = np.column_stack([x, y, *velocity])
        order = self._random.permutation(agents)
        self.leaders, self._followers = map(np.sort, np.split(order, [scenario.leaders]))
        self.steps = 0

    @property
    def poses(self) -> np.ndarray:
        """Each agent's x, y and heading now."""
        return _poses(self._agents)

    def step(self) -> None:
        self.run(1)

    def run(self, steps: int) -> np.ndarray:
        """Take that many steps, and return the poses after each."""
        history = np.empty((steps, *self._agents.shape))
        draws = self._random.standard_normal((steps, len(self.leaders)))
        advance(
            self._constants, self._agents, self._followers, self.leaders, self.steps, draws, history
        )
        self.steps += steps
        return _poses(history)


def _poses(agents: np.ndarray) -> np.ndarray:
    poses = agents[..., :3].copy()
    poses[..., 2] = np.arctan2(agents[..., 3], agents[..., 2])
    return poses


@dataclass(frozen=True)
class FlockRun:
    """One run of the flock."""

    scenario: Scenario
    poses: np.ndarray  # (step, agent, x y heading), from the start on
    leaders: np.ndarray

    @property
    def leader_ids(self) -> list[str]:
        return [str(leader) for leader in self.leaders]

    def recording(self) -> Recording:
        """The positions alone, with ids "0", "1", ... and times in steps."""
        return Recording.from_array(self.poses[..., :2])


def simulate_flock(
    scenario: str | Path | Scenario = "flock",
    *,
    seed: int = 0,
    path: str | None = None,
    spread: float | None = None,
    progress: Progress | None = None,
    **changes: Any,
) -> FlockRun:
    """Run the flock and keep every pose. `changes`, such as `leaders=3`, amend the scenario.

    `path` is the leaders': "literal", "sinusoid" or "random".
    The scenario's `sensing.noise` is added to the positions kept; the agents sense exactly.
    """
    scenario = load_scenario(scenario, **changes).changed(flock={"path": path, "spread": spread})
    steps, agents = scenario.steps, scenario.agents
    if steps * agents > MAX_SAMPLES:
        raise InputError(
            f"{agents:,} agents for {steps:,} steps is over the limit of {MAX_SAMPLES:,} samples"
        )
    flock, poses = Flock(scenario, seed), np.empty((steps + 1, agents, 3))
    poses[0] = flock.poses
    while (done := flock.steps) < steps:
        stop_if_abandoned()
        some = min(steps - done, max(1, _SAMPLES_AT_ONCE // agents))
        poses[done + 1 : done + 1 + some] = flock.run(some)
        if progress:
            progress(flock.steps, steps)
    if scenario.sensing.noise:
        random = np.random.default_rng([seed, 1])
        poses[..., :2] += random.normal(0, scenario.sensing.noise, (steps + 1, agents, 2))
    return FlockRun(scenario, poses, flock.leaders)
