"""Choose the cluster observer's `eps` and `min_points` on runs whose leaders are known."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from swarmlead.errors import InputError
from swarmlead.observe.failures import Failures
from swarmlead.observe.scoring import Case, Grid, Score, Scores, frame_counter, score_cases
from swarmlead.observe.search import Cell, Search
from swarmlead.recordings.recording import Recording
from swarmlead.settings import build
from swarmlead.workers import Progress


@dataclass(frozen=True, eq=False)
class Tuning:
    """The setting chosen, and how it does."""

    eps: float
    min_points: int
    searched: Score
    fresh: Score | None  # on runs that had no part in the choice
    failures: Failures
    search: Search
    grid: Grid
    outcomes: np.ndarray  # by run, min_points and eps
    tried: list[Cell]  # by the particles, in order

    @classmethod
    def of(cls, scores: Scores, grid: Grid, search: Search) -> "Tuning":
        (row, column), tried = search.visit(search.merits(scores.outcomes).sum(axis=0))
        eps, min_points = float(grid.eps[column]), grid.min_points[row]
        chosen = scores.outcomes[:, row, column]
        failures = Failures.of(scores.starts, chosen["right"], eps, min_points)
        found = Score.of(chosen), None, failures
        return cls(eps, min_points, *found, search, grid, scores.outcomes, tried)

    def settings(self) -> Iterator[tuple[float, int, Score]]:
        """Every setting of the grid, with its score on the runs searched."""
        for row, min_points in enumerate(self.grid.min_points):
            for column, eps in enumerate(self.grid.eps.tolist()):
                yield eps, min_points, Score.of(self.outcomes[:, row, column])

    def summary(self) -> dict[str, Any]:
        return {
            "eps": self.eps,
            "min_points": self.min_points,
            **asdict(self.searched),
            "fresh": asdict(self.fresh) if self.fresh else None,
            "failures": self.failures.summary(),
            "method": self.search.method,
            "objective": self.search.objective,
            "settings": len(set(self.tried)) or self.outcomes[0].size,
        }


def tune_recordings(
    runs: Iterable[tuple[Any, Sequence[object]] | list[Case]],
    *,
    method: str = "grid",
    objective: str = "paper",
    max_eps: float | None = None,
    max_min_points: int = 10,
    eps: float | None = None,
    min_points: int | None = None,
    seed: int = 0,
    workers: int | None = None,
    progress: Progress | None = None,
) -> Tuning:
    """Tune on pairs of a recording (or file, or array) and the ids of its leaders.

    The fresh score holds out each recording in turn, and scores on it the setting that the others
    choose. A list of `Case`s, such as the spans of one file, is held out together.
    """
    search = build(Search, {"method": method, "objective": objective, "seed": seed})
    groups = [_as_cases(run) for run in runs]
    cases = [case for group in groups for case in group]
    if not cases:
        raise InputError("there are no recordings to tune on")
    recordings = [case.recording for case in cases]
    if len(units := {recording.unit for recording in recordings if recording.unit}) > 1:
        raise InputError(f"one eps cannot serve recordings in {' and '.join(sorted(units))}")
    if max_eps is None:
        max_eps = _widest_eps(recordings) if eps is None else eps
    grid = Grid.spanning(max_eps, max_min_points, eps, min_points)
    advance = frame_counter(sum(len(recording.times) for recording in recordings), progress)
    scores = score_cases([partial(Case, *case) for case in cases], grid, workers, advance)
    tuning = Tuning.of(scores, grid, search)
    if len(groups) == 1:
        return tuning
    total, held_out = search.merits(scores.outcomes).sum(axis=0), []
    for own in np.split(scores.outcomes, np.cumsum([len(group) for group in groups[:-1]])):
        (row, column), _ = search.visit(total - search.merits(own).sum(axis=0))
        held_out.append(own[:, row, column])
    return replace(tuning, fresh=Score.of(np.concatenate(held_out)))


def _as_cases(run: Any) -> list[Case]:
    from swarmlead.recordings.load import load_recording

    if isinstance(run[0], Case):
        return list(run)
    source, leaders = run
    return [Case(load_recording(source), [str(name) for name in np.atleast_1d(leaders)])]


def _widest_eps(recordings: Sequence[Recording]) -> float:
    """Twice the radius that the spacing suggests, as 80 is in the paper's flock."""
    from swarmlead.observe.spacing import pick_eps, sample_frames

    frames = [frame for recording in recordings for frame in sample_frames(recording)]
    widest = float(f"{2 * pick_eps(frames[:: len(frames) // 1000 + 1]):.2g}")
    logging.getLogger("swarmlead").info("Searching eps up to %g, from the spacing.", widest)
    return widest
