"""How the cluster observer does on runs whose leaders are known, at every setting of a grid."""

import math
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from swarmlead.errors import InputError
from swarmlead.observe.belief import heaviest
from swarmlead.observe.dbscan import check_setting
from swarmlead.observe.seats import Seats, widened
from swarmlead.observe.sweep import sweep
from swarmlead.recordings.recording import Recording, listed
from swarmlead.workers import Progress, open_executor, ordered_map, stop_if_abandoned

MAX_AGENTS = 5000
MAX_MIN_POINTS = 50
RADII = 80
_SAMPLES_AT_ONCE = 20_000  # between chances to show progress and to stop

OUTCOME = np.dtype(
    [
        ("right", "?"),  # the named cluster holds a leader
        ("size", "i2"),
        ("chance", "f4"),  # that as many agents, picked blindly, hold one
        ("largest_right", "?"),
        ("is_largest", "?"),
    ]
)


@dataclass(frozen=True)
class Grid:
    """The settings to try: `eps` of 1 to `radii` steps, with each of `min_points`."""

    step: float = 1.0
    radii: int = RADII
    min_points: range = range(1, 11)

    @classmethod
    def spanning(
        cls, max_eps: float, max_min_points: int, eps: float | None, min_points: int | None
    ) -> "Grid":
        """A grid like the paper's. An `eps` or `min_points` that is given is held fixed."""
        top, most = max_eps if eps is None else eps, max_min_points
        most = most if min_points is None else min_points
        check_setting(top, most)
        if most > MAX_MIN_POINTS:
            raise InputError(f"min_points is {most:,}, but tuning goes up to {MAX_MIN_POINTS}")
        radii = RADII if eps is None else 1
        return cls(top / radii, radii, range(int(min_points or 1), int(most) + 1))

    @property
    def eps(self) -> np.ndarray:
        return self.step * np.arange(1, self.radii + 1)


class Case(NamedTuple):
    """A run, and the ids of those who lead it."""

    recording: Recording
    leaders: Sequence[str]


class Scores(NamedTuple):
    outcomes: np.ndarray  # OUTCOME by run, min_points and eps
    starts: list[np.ndarray]  # each run's first frame


def check_crowd(agents: int) -> None:
    if agents > MAX_AGENTS:
        raise InputError(f"{agents:,} agents in a frame are over tuning's limit of {MAX_AGENTS:,}")


def leader_samples(case: Case) -> np.ndarray:
    """Whether each sample is a leader's. Refuses a case that cannot be scored."""
    recording, leaders = case.recording, set(case.leaders)
    if unknown := sorted(leaders.difference(recording.ids)):
        raise InputError(f"leader '{unknown[0]}' is not among its ids: {listed(recording.ids)}")
    leading = np.array([name in leaders for name in recording.ids], bool)[recording.who]
    if not leading.any():
        raise InputError("no frame shows a leader")
    check_crowd(int(np.diff(recording.starts).max()))
    return leading


def score_cases(
    cases: Sequence[Callable[[], Case]],
    grid: Grid,
    workers: int | None = None,
    advance: Callable[[int], None] = lambda frames: None,
) -> Scores:
    """Score each case, which its worker makes, so that few are in memory at once."""
    with open_executor(workers) as executor:
        scored = list(ordered_map(executor, lambda make: _score(make(), grid, advance), cases))
    return Scores(np.stack([outcome for outcome, _ in scored]), [start for _, start in scored])


def frame_counter(total: int, progress: Progress | None) -> Callable[[int], None]:
    """A function by which any thread adds frames to the progress shown."""
    lock, done = threading.Lock(), 0

    def advance(frames: int) -> None:
        nonlocal done
        with lock:
            done += frames
            if progress:
                progress(done, total)

    return advance


def _score(case: Case, grid: Grid, advance: Callable[[int], None]) -> tuple[np.ndarray, np.ndarray]:
    """The outcomes in the last frame that shows a leader, and the first frame's positions."""
    recording, leading = case.recording, leader_samples(case)
    starts = np.unique(recording.starts).astype(np.int64)  # without empty frames
    starts = starts[: np.searchsorted(starts, np.flatnonzero(leading)[-1], "right") + 1]
    counts, seating = np.array(grid.min_points), Seats()
    mass = np.zeros((len(counts), grid.radii, 0))
    stride = max(1, _SAMPLES_AT_ONCE // int(np.diff(starts).max()))
    for first in range(0, len(starts) - 1, stride):
        stop_if_abandoned()
        some = starts[first : first + stride + 1]
        taken = [seating.take(who) for who in np.split(recording.who[: some[-1]], some[:-1])[1:]]
        seats, fresh = map(np.concatenate, zip(*taken, strict=True))
        mass = widened(mass, seating.capacity)
        xy = np.array(recording.xy[some[0] : some[-1]], float, order="C")
        labels = sweep(xy, some - some[0], seats, fresh, float(grid.step), counts, mass)
        advance(len(some) - 1)
    advance(len(recording.times) - len(starts) + 1)
    by_setting = labels[..., : grid.radii].transpose(0, 2, 1)
    outcomes = _outcomes(mass[..., taken[-1][0]], by_setting, leading[starts[-2] : starts[-1]])
    return outcomes, recording.xy[: starts[1]].copy()


def _outcomes(mass: np.ndarray, labels: np.ndarray, leading: np.ndarray) -> np.ndarray:
    agents = len(leading)
    rows = np.ascontiguousarray(labels, np.int32).reshape(-1, agents)

    def members(weights: np.ndarray) -> np.ndarray:
        weights = np.ascontiguousarray(weights).reshape(rows.shape)
        return rows == np.array([*map(heaviest, weights, rows)])[:, None]

    named, largest = members(mass), members(np.ones_like(mass))
    outcomes, sizes = np.empty(len(rows), OUTCOME), named.sum(axis=1)
    followers_left = np.maximum(agents - leading.sum() - np.arange(agents), 0)
    misses = np.cumprod(followers_left / (agents - np.arange(agents)))
    outcomes["right"], outcomes["size"] = named[:, leading].any(axis=1), sizes
    outcomes["chance"] = 1 - misses[sizes - 1]
    outcomes["largest_right"] = largest[:, leading].any(axis=1)
    outcomes["is_largest"] = sizes == largest.sum(axis=1)
    return outcomes.reshape(labels.shape[:2])


@dataclass(frozen=True)
class Score:
    """One setting over some runs. All but `runs` and `mean_size` are percentages."""

    runs: int
    accuracy: float
    interval: tuple[float, float]  # Wilson's, 95%
    mean_size: float
    chance: float  # the accuracy of as many agents picked blindly
    largest_accuracy: float  # of naming the last frame's largest cluster
    named_is_largest: float

    @classmethod
    def of(cls, outcomes: np.ndarray) -> "Score":
        runs, right = len(outcomes), int(outcomes["right"].sum())
        shares = [100 * float(outcomes[name].mean(dtype=float)) for name in OUTCOME.names or ()]
        size = float(outcomes["size"].mean())
        return cls(runs, 100 * right / runs, wilson_interval(right, runs), size, *shares[2:])


def wilson_interval(right: int, runs: int) -> tuple[float, float]:
    """The 95% confidence interval of a share, in percent."""
    z = 1.959964
    middle, half = right + z * z / 2, z * math.sqrt(right * (runs - right) / runs + z * z / 4)
    scale = 100 / (runs + z * z)
    return max(scale * (middle - half), 0.0), min(scale * (middle + half), 100.0)
