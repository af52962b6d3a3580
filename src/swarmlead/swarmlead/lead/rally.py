"""Simulate one rally, or score policies over many."""

import functools
import math
from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from swarmlead.errors import InputError
from swarmlead.lead.episode import Episode, Score
from swarmlead.lead.policy import Policy, load_policy
from swarmlead.lead.steering import Network, network_of
from swarmlead.recordings.recording import Recording
from swarmlead.scenario import Scenario, load_scenario
from swarmlead.workers import Progress, open_executor, ordered_map

MAX_SAMPLES = 100_000_000
MAX_TRIALS = 1_000_000
_AGENT_STEPS_PER_TASK = 2e6  # enough to dwarf the cost of handing a task over
EVALUATION, TRAINING, SELECTION, STUDY = range(4)


@dataclass(frozen=True)
class Run:
    """One rally, in the scenario's units."""

    scenario: Scenario
    poses: NDArray[np.float32]  # (step, agent, x y heading), from the start on
    leaders: NDArray[np.int64]
    goal: NDArray[np.float64]
    score: Score

    def recording(self) -> Recording:
        """The positions alone, with ids "0", "1", ... and times in steps."""
        ids = [str(agent) for agent in range(self.scenario.agents)]
        return Recording.from_array(self.poses[..., :2], ids=ids)


@dataclass(frozen=True)
class Evaluation:
    """A policy's scores, one for each trial."""

    errors: NDArray[np.float64]
    reached: NDArray[np.float64]
    leader_speeds: NDArray[np.float64]
    approaches: NDArray[np.float64]

    @classmethod
    def joined(cls, parts: Sequence["Evaluation"]) -> "Evaluation":
        """The trials of several evaluations together."""
        return cls(*np.hstack([list(vars(part).values()) for part in parts]))

    @property
    def percent_reached(self) -> float:
        return float(self.reached.mean())

    @property
    def median_error(self) -> float:
        return float(np.median(self.errors))

    @property
    def rms_error(self) -> float:
        return math.sqrt(np.mean(self.errors**2))

    def summary(self) -> dict[str, float]:
        """The figures of the paper's tables. Without a safety filter, the approach is infinite."""
        trials = len(self.errors)
        spread = float(self.reached.std(ddof=1)) if trials > 1 else math.nan
        return {
            "trials": trials,
            "percent_reached": self.percent_reached,
            "standard_error": spread / math.sqrt(trials),
            "median_error": self.median_error,
            "min_error": float(self.errors.min()),
            "max_error": float(self.errors.max()),
            "leader_speed": float(self.leader_speeds.mean()),
            "closest_approach": float(self.approaches.min()),
        }


def simulate(
    scenario: str | Path | Scenario = "rally",
    policy: str | Path | Policy | None = None,
    *,
    seed: int = 0,
    progress: Progress | None = None,
    **changes: Any,
) -> Run:
    """Run one rally and keep every pose. `changes`, such as `agents=100`, amend the scenario."""
    scenario = load_scenario(scenario, **changes)
    episode = Episode(scenario, seed)
    steps, agents = scenario.steps, episode.scenario.agents
    if steps * agents > MAX_SAMPLES:
        raise InputError(
            f"{agents:,} agents for {steps:,} steps is over the limit of {MAX_SAMPLES:,} samples; "
            "take fewer steps, or use evaluate, which keeps only the scores"
        )
    poses = np.empty((steps + 1, agents, 3), np.float32)
    poses[0] = episode.start.poses
    score = episode.play(network_of(load_policy(policy, scenario)), poses[1:], progress)
    return Run(episode.scenario, poses, episode.start.leaders, episode.start.goal, score)


def evaluate(
    scenario: str | Path | Scenario = "rally",
    policy: str | Path | Policy | None = None,
    *,
    trials: int = 100,
    seed: int = 0,
    workers: int | None = None,
    cluster: str | None = None,
    progress: Progress | None = None,
    **changes: Any,
) -> Evaluation:
    """Score a policy on trials that no training has seen, whatever its seed."""
    scenario = load_scenario(scenario, **changes)
    if not 1 <= trials <= MAX_TRIALS:
        raise InputError(f"trials is {trials}, but must be from 1 to {MAX_TRIALS:,}")
    network, seeds = network_of(load_policy(policy, scenario)), draw_seeds(trials, seed, EVALUATION)
    with open_executor(workers, cluster) as executor:
        return play_all(scenario, [network], seeds, executor, progress)[0]


def draw_seeds(count: int, seed: int, purpose: int, *position: int) -> list[int]:
    """Episode seeds; each purpose has a stream of its own."""
    if seed < 0:
        raise InputError(f"seed is {seed}, but must not be negative")
    sequence = np.random.SeedSequence(seed, spawn_key=(purpose, *position))
    return list((sequence.generate_state(count, np.uint64) >> np.uint64(1)).tolist())


def play_all(
    scenario: Scenario,
    networks: Sequence[Network],
    seeds: Sequence[int],
    executor: Executor,
    progress: Progress | None = None,
) -> list[Evaluation]:
    """Let every network play the episode of every seed."""
    plays = max(1, int(_AGENT_STEPS_PER_TASK / (scenario.agents * scenario.steps)))
    some_seeds = max(1, plays // len(networks))
    tasks = (
        (seeds[row : row + some_seeds], networks[column : column + plays])
        for row in range(0, len(seeds), some_seeds)
        for column in range(0, len(networks), plays)
    )
    scores: list[Score] = []
    for done in ordered_map(executor, functools.partial(play, scenario), tasks):
        scores += done
        if progress:
            progress(len(scores), len(seeds) * len(networks))
    table = np.reshape(scores, (len(seeds), len(networks), -1))
    return [Evaluation(*measures) for measures in table.transpose(1, 2, 0)]


def play(scenario: Scenario, task: tuple[Sequence[int], Sequence[Network]]) -> list[Score]:
    """A worker's task: some seeds, each played by some networks."""
    episodes = (Episode(scenario, seed) for seed in task[0])
    return [episode.play(network) for episode in episodes for network in task[1]]
