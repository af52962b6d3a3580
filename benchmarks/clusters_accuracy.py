"""How often the cluster observer is right: `python -m benchmarks.clusters_accuracy`."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from benchmarks import measure
from benchmarks.simulated_operator import COUNTS, most_marked, operator_hints
from swarmlead.flock_study import tune_flock
from swarmlead.observe.scoring import wilson_interval
from swarmlead.observe.tracking import track
from swarmlead.swarm.flock import simulate_flock

Row = tuple[object, ...]
RUNS, HINTED_RUNS = 250, 200  # as many fresh runs follow the first
FLOCKS: dict[str, dict[str, Any]] = {
    "literal": {},
    "sinusoid": {"path": "sinusoid"},
    "random": {"path": "random"},
    "3 leaders, literal": {"leaders": 3},
    "leader without influence": {"flock": {"leader_radius": 0.001}},
}


def percent(right: int, runs: int) -> str:
    low, high = wilson_interval(right, runs)
    return f"{100 * right / runs:.1f}% ({low:.0f}-{high:.0f})"


def at_the_papers_setting(name: str) -> Row:
    tuning = tune_flock(runs=RUNS, eps=40, min_points=3, seed=1, **FLOCKS[name])

    def mean(field: str) -> float:
        return (getattr(tuning.searched, field) + getattr(tuning.fresh, field)) / 2

    shares = (f"{mean(field):.1f}%" for field in ("chance", "largest_accuracy", "named_is_largest"))
    right = round(2 * RUNS * mean("accuracy") / 100)
    return name, percent(right, 2 * RUNS), mean("mean_size"), *shares


def with_hints() -> Iterator[Row]:
    right, sizes, alone = np.zeros((3, len(COUNTS)), int)
    for seed in range(HINTED_RUNS):
        run = simulate_flock(seed=seed)
        recording, (leader,) = run.recording(), run.leader_ids
        hints = operator_hints(recording, [leader], seed)
        for place, count in enumerate(COUNTS):
            members = track(recording, 40, hints=hints[:count]).members
            right[place] += leader in members
            sizes[place] += len(members)
            alone[place] += count > 0 and most_marked(hints[:count]) == leader
    for count, hits, size, own in zip(COUNTS, right, sizes, alone, strict=True):
        operator = f"{100 * own / HINTED_RUNS:.1f}%" if count else ""
        yield count, percent(hits, HINTED_RUNS), size / HINTED_RUNS, operator


def main() -> None:
    measure.table(
        f"eps 40, min_points 3, {2 * RUNS} runs each",
        ["flock", "accuracy", "cluster size", "blind pick", "largest cluster", "is the largest"],
        map(at_the_papers_setting, FLOCKS),
    )
    measure.table(
        f"A simulated operator who is right 80% of the time, {HINTED_RUNS} runs",
        ["hints", "accuracy", "cluster size", "most marked agent leads"],
        with_hints(),
    )


if __name__ == "__main__":
    main()
