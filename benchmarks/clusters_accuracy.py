"""How often the cluster observer is right: `python -m benchmarks.clusters_accuracy`."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from benchmarks import measure
from benchmarks.simulated_operator import COUNTS, most_marked, operator_hints
from swarmlead.flock_study import flock_cases
from swarmlead.observe.scoring import Grid, Score, score_cases, wilson_interval
from swarmlead.observe.tracking import track
from swarmlead.scenario import load_scenario
from swarmlead.swarm.flock import simulate_flock

Row = tuple[object, ...]
RUNS, HINTED_RUNS = 500, 200
FLOCKS: dict[str, dict[str, Any]] = {
    "literal": {},
    "sinusoid": {"flock": {"path": "sinusoid"}},
    "random": {"flock": {"path": "random"}},
    "3 leaders, literal": {"leaders": 3},
    "leader without influence": {"flock": {"leader_radius": 0.001}},
}


def percent(right: int, runs: int) -> str:
    low, high = wilson_interval(right, runs)
    return f"{100 * right / runs:.1f}% ({low:.0f}-{high:.0f})"


def at_the_papers_setting(name: str) -> Row:
    cases = flock_cases(load_scenario("flock", **FLOCKS[name]), RUNS, seed=0)
    outcomes = score_cases(cases, Grid(40, 1, range(3, 4))).outcomes[:, 0, 0]
    score = Score.of(outcomes)
    shares = (f"{x:.1f}%" for x in (score.chance, score.largest_accuracy, score.named_is_largest))
    return name, percent(outcomes["right"].sum(), RUNS), score.mean_size, *shares


def with_hints() -> Iterator[Row]:
    right, sizes, alone, top = np.zeros((4, len(COUNTS)), int)
    for seed in range(HINTED_RUNS):
        run = simulate_flock(seed=seed)
        recording, (leader,) = run.recording(), run.leader_ids
        hints = operator_hints(recording, [leader], seed)
        for place, count in enumerate(COUNTS):
            found = track(recording, 40, hints=hints[:count])
            members, last = found.members, found.last
            top[place] += last.ids[last.probability.argmax()] == leader
            right[place] += leader in members
            sizes[place] += len(members)
            alone[place] += count > 0 and most_marked(hints[:count]) == leader
    for count, hits, size, first, own in zip(COUNTS, right, sizes, top, alone, strict=True):
        agent = f"{100 * first / HINTED_RUNS:.1f}%"
        operator = f"{100 * own / HINTED_RUNS:.1f}%" if count else ""
        yield count, percent(hits, HINTED_RUNS), size / HINTED_RUNS, agent, operator


def main() -> None:
    measure.table(
        f"eps 40, min_points 3, {RUNS} runs each",
        ["flock", "accuracy", "cluster size", "blind pick", "largest cluster", "is the largest"],
        map(at_the_papers_setting, FLOCKS),
    )
    measure.table(
        f"A simulated operator who is right 80% of the time, {HINTED_RUNS} runs",
        ["hints", "accuracy", "cluster size", "likeliest agent leads", "most marked leads"],
        with_hints(),
    )


if __name__ == "__main__":
    main()
