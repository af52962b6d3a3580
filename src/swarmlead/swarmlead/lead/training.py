"""Evolve a policy, and choose the champion."""

import dataclasses
import functools
import logging
import time
from collections import deque
from collections.abc import Sequence
from concurrent.futures import Executor
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from swarmlead.errors import InputError
from swarmlead.files import check_writable
from swarmlead.lead.checkpoint import Checkpoint, open_checkpoint
from swarmlead.lead.evolution import SEARCHES, Array, Search
from swarmlead.lead.plan import Plan, make_plan
from swarmlead.lead.policy import Policy, conditions, load_policy, weight_count
from swarmlead.lead.rally import SELECTION, TRAINING, Evaluation, draw_seeds, play, play_all
from swarmlead.lead.steering import Network, network_of
from swarmlead.scenario import Scenario, load_scenario
from swarmlead.workers import Progress, open_executor, ordered_map

_CHECK_EVERY = 5  # generations
_DOUBLE_EVERY = 40
_FINALISTS = 6
_GOOD_ENOUGH = 99.0  # percent reached
_SECONDS_BETWEEN_SAVES = 2.0
# Short episodes make haste look cheap, so losing every follower costs like e^2 times the error.
_LOSS_PENALTY = 2.0
_PLAN_KEYS = {field.name for field in dataclasses.fields(Plan)}
_log = logging.getLogger("swarmlead")
ScenarioSource = str | Path | Scenario


def train(
    scenario: ScenarioSource | Sequence[ScenarioSource] = "rally",
    *,
    start_from: str | Path | Policy | None = None,
    checkpoint: str | Path | None = None,
    workers: int | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Policy:
    """Train a policy on one scenario or on several at once.

    Each of `options` is a field of `Plan`, such as `method="ga"` or `seed=3`, or else amends the
    scenarios, such as `agents=100`. With a `checkpoint` file, a repeated call goes on where the
    last one stopped.
    """
    sources = [scenario] if isinstance(scenario, ScenarioSource) else scenario
    changes = {key: value for key, value in options.items() if key not in _PLAN_KEYS}
    scenarios = [load_scenario(source, **changes) for source in sources]
    start = load_policy(start_from) if start_from else None
    plan = make_plan(start=start, **{key: options[key] for key in options.keys() & _PLAN_KEYS})
    with open_executor(workers) as executor:
        training = Training(scenarios, plan, executor, start)
        return training.run(Path(checkpoint) if checkpoint else None, progress)


class Training:
    """One run of a plan."""

    def __init__(
        self, scenarios: list[Scenario], plan: Plan, executor: Executor, start: Policy | None = None
    ) -> None:
        if not scenarios or not all(scenario.leaders for scenario in scenarios):
            raise InputError("training needs a scenario with at least one leader")
        self._scenarios, self._plan, self._executor, self._start = scenarios, plan, executor, start
        self._favourites: deque[Array] = deque(maxlen=_FINALISTS - 1)
        self._settings = dataclasses.asdict(plan) | {
            "scenarios": [scenario.describe() for scenario in scenarios]
        }

    def run(self, path: Path | None = None, progress: Progress | None = None) -> Policy:
        """Search, keeping a checkpoint at `path`, and return the champion."""
        plan, start = self._plan, self._start.weights() if self._start else None
        if path:
            check_writable(path)
        done = open_checkpoint(path, self._settings | {"start": start is not None and list(start)})
        search, saved = self._new_search(start, plan.step_size), time.monotonic()
        # The matrices are tiny, and more threads would only spin and change the rounding.
        with threadpool_limits(1):
            search = self._replay(search, done)
            try:
                while len(done.costs) < plan.generations:
                    latest = self._generation(search, done)
                    due = plan.early_stop and len(latest.costs) % _CHECK_EVERY == 0
                    if due and (passed := self._race(search.favourite)):
                        return self._policy(search.favourite, passed, latest)
                    done = latest
                    if path and time.monotonic() - saved > _SECONDS_BETWEEN_SAVES:
                        done.save(path)
                        saved = time.monotonic()
                    if progress:
                        progress(len(done.costs), plan.generations)
            finally:
                if path and done.costs:
                    done.save(path)
            return self._policy(*self._champion(search, progress), done)

    def _new_search(self, start: Array | None, step: float) -> Search:
        plan = self._plan
        size = weight_count(len(plan.inputs), plan.hidden_units)
        return SEARCHES[plan.method](size, start, plan.population, step, plan.seed)

    def _replay(self, search: Search, done: Checkpoint) -> Search:
        if not done.costs:
            return search
        if len(done.favourite) != len(search.favourite) or not done.step_size > 0:
            raise InputError("the checkpoint is damaged: its weights do not match its network")
        _log.info(f"Resuming after generation {len(done.costs)}.")
        for generation, costs in enumerate(done.costs, 1):
            search.ask()
            self._tell(search, list(costs), generation)
        if np.allclose(search.favourite, done.favourite):
            return search
        _log.warning("The checkpoint comes from other libraries; going on from its best weights.")
        self._favourites.clear()
        return self._new_search(np.array(done.favourite), done.step_size)

    def _generation(self, search: Search, done: Checkpoint) -> Checkpoint:
        generation, networks = len(done.costs) + 1, self._networks(search.ask())
        results = self._try(networks, generation)
        errors = [float(result.errors.mean()) for result in results]
        costs = errors if self._plan.method == "ga" else [_cost(result) for result in results]
        self._tell(search, costs, generation)
        return dataclasses.replace(
            done,
            costs=(*done.costs, tuple(costs)),
            curve=(*done.curve, (round(min(errors), 1), round(float(np.median(errors)), 1))),
            favourite=tuple(search.favourite.tolist()),
            step_size=search.step,
        )

    def _tell(self, search: Search, costs: list[float], generation: int) -> None:
        search.tell(costs)
        if generation % _CHECK_EVERY == 0 and generation < self._plan.generations:
            self._favourites.append(search.favourite)

    def _try(self, networks: list[Network], generation: int) -> list[Evaluation]:
        """CMA-ES compares candidates on the same episodes; in the paper each has its own."""
        plan, steps = self._plan, self._plan.episode_steps
        if plan.early_stop:  # still failing, so short episodes may be hiding what goes wrong
            steps *= 2 ** ((generation - 1) // _DOUBLE_EVERY)
        short = [each.changed(steps=min(each.steps, steps)) for each in self._scenarios]
        if plan.method == "cma":
            return self._play(short, networks, plan.episodes, TRAINING, generation)
        results = []
        for index, scenario in enumerate(short):
            tasks = [
                (draw_seeds(plan.episodes, plan.seed, TRAINING, generation, index, n), [network])
                for n, network in enumerate(networks)
            ]
            played = ordered_map(self._executor, functools.partial(play, scenario), tasks)
            results.append([Evaluation(*np.transpose(scores)) for scores in played])
        return [Evaluation.joined(parts) for parts in zip(*results, strict=True)]

    def _play(
        self,
        scenarios: list[Scenario],
        networks: list[Network],
        count: int,
        *stream: int,
        progress: Progress | None = None,
    ) -> list[Evaluation]:
        results = []
        for index, scenario in enumerate(scenarios):
            seeds = draw_seeds(count, self._plan.seed, *stream, index)
            results.append(play_all(scenario, networks, seeds, self._executor, progress))
        return [Evaluation.joined(parts) for parts in zip(*results, strict=True)]

    def _race(self, weights: Array) -> Evaluation | None:
        """Play the full-length trials, giving up once the bar is out of reach."""
        networks, trials = self._networks([weights]), self._plan.trials
        allowance = (100 - _GOOD_ENOUGH) * trials * len(self._scenarios)
        played, results = 0, []
        while played < trials and allowance > 0:
            count = min(max(played, 4), trials - played)
            results += self._play(self._scenarios, networks, count, SELECTION, played)
            allowance -= (100 - results[-1].reached).sum()
            played += count
        return Evaluation.joined(results) if allowance > 0 else None

    def _champion(self, search: Search, progress: Progress | None) -> tuple[Array, Evaluation]:
        """The paper's choice among its last population, or the best of CMA-ES's last means."""
        paper = self._plan.method == "ga"
        finalists = list(search.ask()) if paper else [*self._favourites, search.favourite]
        networks, trials = self._networks(finalists), self._plan.trials
        results = self._play(self._scenarios, networks, trials, SELECTION, progress=progress)
        best = np.argmin([each.rms_error if paper else _cost(each) for each in results])
        return finalists[best], results[best]

    def _networks(self, candidates: Sequence[Array] | Array) -> list[Network]:
        return [network_of(Policy.from_weights(self._plan.inputs, each)) for each in candidates]

    def _policy(self, weights: Array, result: Evaluation, done: Checkpoint) -> Policy:
        record = self._settings | {"percent_reached": result.percent_reached, "curve": done.curve}
        if self._start:
            record["started_from"] = {k: v for k, v in self._start.training.items() if k != "curve"}
        return Policy.from_weights(
            self._plan.inputs, weights, trained_for=conditions(self._scenarios[0]), training=record
        )


def _cost(result: Evaluation) -> float:
    lost = 1 - result.percent_reached / 100
    return float(np.log(result.errors + 1e-9).mean()) + _LOSS_PENALTY * lost
