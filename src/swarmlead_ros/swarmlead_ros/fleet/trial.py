"""Whether the fleet may move, where to, and how its latest trial went."""

import math
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from swarmlead.errors import InputError
from swarmlead.lead.control import percent_reached
from swarmlead.scenario import Scenario
from swarmlead_ros.fleet.roster import outside_arena

Array = NDArray[np.float64]
Outcome = Literal["running", "arrived", "timeout", "stopped"]


class Trial:
    """Scores follow the poses from `start` to the trial's end, and then keep their values.

    Without an `arrival_percent`, neither arrival nor the time limit ends it.
    """

    _started: float
    _closest: float

    def __init__(
        self,
        scenario: Scenario,
        leaders: Sequence[int],
        goal: ArrayLike,
        arrival_percent: float | None,
    ) -> None:
        self.scenario, self.leaders, self.goal = scenario, list(leaders), np.array(goal, float)
        self.outcome: Outcome | None = None
        self.held = False  # by a request to stop, which only a request to arm undoes
        self._arrival_percent = arrival_percent
        self._radius = scenario.goal_radius * scenario.scale.metres
        self._time_limit = scenario.steps * scenario.scale.seconds
        self._clear_scores()

    @property
    def armed(self) -> bool:
        return self.outcome == "running"

    def start(self) -> None:
        self.outcome, self.held = "running", False
        self._clear_scores()

    def stop(self) -> None:
        self.held = True
        if self.armed:
            self.outcome = "stopped"

    def move_goal(self, goal: Array) -> None:
        if cause := outside_arena(self.scenario, *goal):
            raise InputError(f"the goal {cause}")
        self.goal = goal

    def has_arrived(self, poses: Array) -> bool:
        return self._is_enough(percent_reached(self.scenario, poses, self.leaders, self.goal))

    def observe(
        self,
        stamp: int,
        now: float,
        poses: Array,
        valid: NDArray[np.bool_],
        doubts: Array | None = None,
    ) -> None:
        """Score one state, and end the trial if it is over. `now` is in seconds.

        A follower whose pose may be off by `doubts` metres arrives only that far inside the goal.
        """
        if self.outcome not in (None, "running"):
            return
        self._stamp = stamp
        self._percent = percent_reached(self.scenario, poses, self.leaders, self.goal)
        if not self.armed:
            return
        self._started = min(self._started, now)
        self._seconds = round(now - self._started, 6)
        self._closest = closest_approach(poses[valid], self._closest)
        if self._is_enough(self._percent) and (doubts is None or self._is_sure(poses, doubts)):
            self.outcome = "arrived"
        elif self._arrival_percent is not None and self._seconds >= round(self._time_limit, 6):
            self.outcome = "timeout"

    def scores(self) -> dict[str, Any]:
        return {
            "outcome": self.outcome,
            "stamp": self._stamp,
            "percent_reached": self._percent,
            "closest_approach": self._closest if math.isfinite(self._closest) else None,
            "seconds": self._seconds,
            "time_limit": self._time_limit,
            "goal": self.goal.tolist(),
            "goal_radius": self._radius,
        }

    def _is_enough(self, percent: float) -> bool:
        return self._arrival_percent is not None and percent >= self._arrival_percent - 1e-9

    def _is_sure(self, poses: Array, doubts: Array) -> bool:
        doubts = np.minimum(doubts, self._radius / 10)  # or the swarm would no longer fit
        inside = np.linalg.norm(poses[:, :2] - self.goal, axis=1) + doubts <= self._radius
        return self._is_enough(100 * np.delete(inside, self.leaders).mean())

    def _clear_scores(self) -> None:
        self._stamp, self._percent, self._seconds = 0, 0.0, 0.0
        self._started = self._closest = math.inf


def closest_approach(poses: Array, so_far: float) -> float:
    """The least distance between two of the poses, or `so_far` if that is less."""
    order = np.argsort(poses[:, 0])
    x, y = poses[order, 0], poses[order, 1]
    for apart in range(1, len(x)):
        along = x[apart:] - x[:-apart]
        if along.min() >= so_far:  # pairs further apart in this order are no nearer along x
            break
        across = y[apart:] - y[:-apart]
        so_far = min(so_far, math.sqrt((along * along + across * across).min()))
    return so_far
