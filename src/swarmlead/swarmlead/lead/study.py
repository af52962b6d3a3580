"""The paper's experiment: every swarm size and leader share, for each kind of leader."""

import dataclasses
import functools
import json
from collections.abc import Sequence
from concurrent.futures import as_completed
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any, Literal

import numpy as np
from threadpoolctl import threadpool_limits

from swarmlead.errors import InputError
from swarmlead.files import check_writable, write_text
from swarmlead.lead.checkpoint import require_same
from swarmlead.lead.plan import Plan, make_plan
from swarmlead.lead.policy import BASELINE, Policy
from swarmlead.lead.rally import STUDY, Evaluation, draw_seeds, evaluate
from swarmlead.lead.training import Training
from swarmlead.scenario import Scenario, load_scenario
from swarmlead.settings import read_json
from swarmlead.workers import Progress, open_executor, stop_if_abandoned

VERSION = 1
SIZES = (50, 100)
SHARES = (4.0, 8.0, 12.0, 16.0, 20.0, 24.0)
_QUICK_EVOLUTION: dict[str, Any] = {"generations": 25, "trials": 8}
_MAX_TRIALS = 10_000
_MAX_BYTES = 500_000_000
Model = Literal["baseline", "ga", "cma"]


@dataclass(frozen=True)
class Job:
    model: Model
    agents: int
    leaders: int
    repeat: int


@dataclass(frozen=True)
class Result:
    """One champion's test trials, and the least error in each generation of its training."""

    job: Job
    errors: tuple[float, ...]
    reached: tuple[float, ...]
    leader_speeds: tuple[float, ...]
    curve: tuple[float, ...]


@dataclass(frozen=True)
class Study:
    format: Literal["swarmlead-study"]
    settings: dict[str, Any]
    results: tuple[Result, ...] = ()

    def cells(self) -> dict[tuple[str, int, int], list[Result]]:
        """The repeats of each model, size and leader count, in that order."""
        cells: dict[tuple[str, int, int], list[Result]] = {}
        for result in self.results:
            job = result.job
            cells.setdefault((job.model, job.agents, job.leaders), []).append(result)
        return cells


def pooled(repeats: list[Result]) -> Evaluation:
    """The trials of all repeats together, as the paper reports them."""
    parts = [(each.errors, each.reached, each.leader_speeds) for each in repeats]
    errors, reached, speeds = np.hstack(parts)
    return Evaluation(errors, reached, speeds, np.full(len(errors), np.inf))


def run_study(
    folder: str | Path,
    scenario: str | Path | Scenario = "rally",
    *,
    full: bool = False,
    methods: Sequence[str] = ("ga", "cma"),
    sizes: Sequence[int] = SIZES,
    shares: Sequence[float] = SHARES,
    repeats: int | None = None,
    trials: int = 100,
    steps: int | None = None,
    seed: int = 0,
    workers: int | None = None,
    cluster: str | None = None,
    progress: Progress | None = None,
) -> Study:
    """Run whichever jobs `folder` does not hold yet, and keep each as soon as it ends.

    `full` is the paper's protocol; without it, its evolution is cut short and run once.
    """
    scenario, path = load_scenario(scenario, steps=steps), Path(folder) / "study.json"
    repeats = (10 if full else 1) if repeats is None else repeats
    if not (1 <= repeats <= 100 and 1 <= trials <= _MAX_TRIALS):
        raise InputError(f"repeats must be from 1 to 100, and trials from 1 to {_MAX_TRIALS:,}")
    plans = {"ga": make_plan("ga", **({} if full else _QUICK_EVOLUTION)), "cma": make_plan("cma")}
    models: list[Model] = ["baseline", *dict.fromkeys(make_plan(each).method for each in methods)]
    cells = dict.fromkeys(_cell(scenario, *each) for each in product(sizes, shares))
    if not cells:
        raise InputError("a study needs at least one size and one share")
    jobs = [
        Job(model, agents, leaders, repeat)
        for model, (agents, leaders), repeat in product(models, cells, range(repeats))
    ]
    settings = {"full": full, "trials": trials, "seed": seed, "scenario": scenario.describe()}
    check_writable(path)
    stored = Study("swarmlead-study", settings)
    if path.exists():
        stored = read_json(Study, path, VERSION, _MAX_BYTES)
        require_same(path, stored.settings, settings)
    results = {result.job: result for result in stored.results}
    run_job = functools.partial(_run_job, scenario, plans, trials, seed)
    with threadpool_limits(1), open_executor(workers, cluster) as executor:
        waiting = sorted((job for job in jobs if job not in results), key=lambda job: job.repeat)
        for future in as_completed([executor.submit(run_job, job) for job in waiting]):
            result, champion = future.result()
            job, results[result.job] = result.job, result
            if champion.hidden:
                name = f"{job.model}-{job.leaders}-of-{job.agents}-{job.repeat + 1}.json"
                champion.save(path.parent / "champions" / name)
            kept = tuple(sorted(results.values(), key=lambda each: dataclasses.astuple(each.job)))
            data = dataclasses.asdict(dataclasses.replace(stored, results=kept))
            write_text(path, json.dumps({"version": VERSION, **data}))
            if progress:
                progress(sum(job in results for job in jobs), len(jobs))
    return dataclasses.replace(stored, results=tuple(results[job] for job in jobs))


def _cell(scenario: Scenario, agents: int, share: float) -> tuple[int, int]:
    if not 0 < share < 100 or round(agents * share / 100) < 1:
        raise InputError(f"a share of {share:g}% of {agents} agents gives no leader or no follower")
    return agents, scenario.changed(agents=agents, leaders=round(agents * share / 100)).leaders


def _run_job(
    scenario: Scenario, plans: dict[str, Plan], trials: int, seed: int, job: Job
) -> tuple[Result, Policy]:
    scenario, champion = scenario.changed(agents=job.agents, leaders=job.leaders), BASELINE
    (seed,) = draw_seeds(1, seed, STUDY, job.agents, job.leaders, job.repeat)

    def heed(done: int, total: int) -> None:
        stop_if_abandoned()

    if job.model in plans:
        with open_executor(1) as executor:
            plan = dataclasses.replace(plans[job.model], seed=seed)
            champion = Training([scenario], plan, executor).run(progress=heed)
    test = evaluate(scenario, champion, trials=trials, seed=seed, workers=1, progress=heed)
    measures = (tuple(each.tolist()) for each in (test.errors, test.reached, test.leader_speeds))
    curve = tuple(least for least, _ in champion.training.get("curve", ()))
    return Result(job, next(measures), next(measures), next(measures), curve), champion
