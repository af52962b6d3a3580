"""The leader-identification paper's experiment: tune the cluster observer on simulated flocks."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from swarmlead.errors import InputError
from swarmlead.observe.scoring import Case, Grid, Score, check_crowd, frame_counter, score_cases
from swarmlead.observe.search import Search
from swarmlead.observe.tuning import Tuning
from swarmlead.scenario import Scenario, load_scenario
from swarmlead.settings import build
from swarmlead.swarm.flock import simulate_flock
from swarmlead.workers import Progress

MAX_RUNS = 10_000


def flock_cases(
    scenario: Scenario, runs: int, seed: int, fresh: bool = False
) -> list[Callable[[], Case]]:
    """Flocks that are simulated when called. The fresh ones of a seed differ from the others."""

    def simulated(own_seed: int) -> Case:
        run = simulate_flock(scenario, seed=own_seed)
        return Case(run.recording(), run.leader_ids)

    seeds = np.random.SeedSequence([seed, int(fresh)]).generate_state(runs, np.uint64)
    return [partial(simulated, each) for each in seeds.tolist()]


def tune_flock(
    scenario: str | Path | Scenario = "flock",
    *,
    runs: int = 100,
    method: str = "grid",
    objective: str = "paper",
    max_eps: float | None = None,
    max_min_points: int = 10,
    eps: float | None = None,
    min_points: int | None = None,
    path: str | None = None,
    spread: float | None = None,
    seed: int = 0,
    workers: int | None = None,
    progress: Progress | None = None,
    **changes: Any,
) -> Tuning:
    """Search on `runs` flocks, then score the setting found on as many fresh ones.

    `eps` or `min_points` holds that one fixed. `changes`, such as `leaders=3`, amend the scenario.
    """
    search = build(Search, {"method": method, "objective": objective, "seed": seed})
    flock = load_scenario(scenario, **changes).changed(flock={"path": path, "spread": spread})
    check_crowd(flock.agents)
    if not flock.leaders:
        raise InputError("leaders is 0, but tuning needs a leader to find")
    if not 1 <= runs <= MAX_RUNS:
        raise InputError(f"runs is {runs:,}, but must be from 1 to {MAX_RUNS:,}")
    if max_eps is None:
        max_eps = 80 * flock.flock.neighbour_radius / 30  # in proportion to the paper's
    grid = Grid.spanning(max_eps, max_min_points, eps, min_points)
    advance = frame_counter(2 * runs * (flock.steps + 1), progress)
    scores = score_cases(flock_cases(flock, runs, seed), grid, workers, advance)
    tuning = Tuning.of(scores, grid, search)
    chosen = Grid.spanning(max_eps, max_min_points, tuning.eps, tuning.min_points)
    fresh = score_cases(flock_cases(flock, runs, seed, fresh=True), chosen, workers, advance)
    return replace(tuning, fresh=Score.of(fresh.outcomes[:, 0, 0]))
