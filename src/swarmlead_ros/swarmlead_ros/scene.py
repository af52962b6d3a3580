"""What an operator sees, gathered from the topics. rviz's markers and the page both draw this."""

import math
import time
from collections import deque
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from swarmlead.observe.hulls import convex_hulls
from swarmlead.observe.lineage import LONE
from swarmlead_ros.observer_wire import CLUSTER_ROW, ClusterCloud, Leaders, Mark
from swarmlead_ros.wire import Array, State

# Blue to yellow with rising lightness, which reads the same with any kind of colour blindness.
RAMP = ("#4779d6", "#8fa9c9", "#d9c98a", "#ffe14d")
STALE_SECONDS = 1.5
_TRAIL_FRAMES, _TRAIL_SPACING = 16, 250_000_000
_TRAIL_POINTS = 3000
_LATE_FRAMES = 3
_FARTHEST = 1e9  # metres


class Hull(NamedTuple):
    number: int
    corners: Array
    probability: float
    likeliest: bool
    members: int


def look_up(ids: NDArray[Any], known: NDArray[Any], values: NDArray[Any], otherwise: float) -> Any:
    """The value of each of `ids`, given the values of the `known` ones."""
    found = np.full((len(ids), *values.shape[1:]), otherwise, values.dtype)
    _, rows, sources = np.intersect1d(ids, known, return_indices=True)
    found[rows] = values[sources]
    return found


class Scene:
    """The newest word on each topic. Arrays have a row for each robot whose place is known."""

    def __init__(self) -> None:
        self.state = State(0, np.empty(0, np.uint32), np.empty((0, 3)), np.empty(0, bool))
        self.names: dict[int, str] = {}
        self.goal: Array | None = None
        self.status: dict[str, Any] = {}
        self.clusters = ClusterCloud(0, np.empty(0, CLUSTER_ROW))
        self.leaders = Leaders(0)
        self.hints: tuple[Mark, ...] = ()
        self.run = 0  # counts the times that the clock went back
        self._moved_at, self._late = -math.inf, 0
        self._past: deque[State] = deque(maxlen=_TRAIL_FRAMES)

    def keep(self, attribute: str) -> Any:
        """A callback that keeps a topic's newest value in this attribute."""
        return lambda value: setattr(self, attribute, value)

    def advance(self, state: State) -> bool:
        """Take a frame, unless it is late. Several late ones in a row begin a new run."""
        if state.stamp <= self.state.stamp and self._past:
            self._late += 1
            if self._late < _LATE_FRAMES:
                return False
            self._past.clear()
            self.run += 1
        placed = (abs(state.poses) < _FARTHEST).all(axis=1)
        _, firsts = np.unique(state.ids[placed], return_index=True)
        rows = np.flatnonzero(placed)[firsts]
        self.state = State(state.stamp, state.ids[rows], state.poses[rows], state.valid[rows])
        self._moved_at, self._late = time.monotonic(), 0
        if not self._past or state.stamp - self._past[-1].stamp >= _TRAIL_SPACING:
            self._past.append(self.state)
        return True

    @property
    def age(self) -> float:
        """Seconds since the last new frame."""
        return time.monotonic() - self._moved_at

    @property
    def xy(self) -> Array:
        return self.state.poses[:, :2]

    def name_of(self, robot: int) -> str:
        return self.names.get(robot, str(robot))

    def robot_names(self) -> list[str]:
        return [self.name_of(robot) for robot in self.state.ids.tolist()]

    def rows_of(self, names: Iterable[str]) -> list[int]:
        wanted = set(names)
        return [row for row, name in enumerate(self.robot_names()) if name in wanted]

    def troubles(self) -> dict[str, str]:
        """Why each robot that is not well is not, by name."""
        lost = self.state.ids[~self.state.valid].tolist()
        return {self.name_of(robot): "no valid pose" for robot in lost} | dict(
            self.status.get("unhealthy") or {}
        )

    def leader_probabilities(self) -> Array:
        """Each robot's probability of leading; zero while the observer cannot tell."""
        ranked = {rank.name: rank.probability for rank in self.leaders.ranking}
        return np.array([ranked.get(name, 0.0) for name in self.robot_names()])

    def cluster_probabilities(self) -> Array:
        return self._cluster_field("probability", 0).astype(float)

    def hulls(self) -> list[Hull]:
        """The clusters round their members' newest places, likeliest first."""
        numbers = self._cluster_field("cluster", LONE)
        likeliest = self._cluster_field("likeliest", 0) > 0
        shown = (numbers != LONE) | likeliest  # a lone robot can be the likeliest cluster
        _, first, places = np.unique(numbers[shown], return_index=True, return_inverse=True)
        totals = np.bincount(places, self.cluster_probabilities()[shown]).tolist()
        flags, sizes = likeliest[shown][first].tolist(), np.bincount(places).tolist()
        outlines = convex_hulls(self.xy[shown], numbers[shown]).items()
        hulls = [
            Hull(number, corners, min(total, 1.0), flag, size)
            for (number, corners), total, flag, size in zip(
                outlines, totals, flags, sizes, strict=True
            )
        ]
        return sorted(hulls, key=lambda hull: (not hull.likeliest, -hull.probability))

    def trails(self) -> Array:
        """(robots, points, 2), oldest first and NaN where unknown. A large swarm gets few points."""
        ids, past = self.state.ids, list(self._past)
        count = min(len(past), max(1, _TRAIL_POINTS // max(len(ids), 1) - 1))
        frames = [past[at] for at in np.linspace(0, len(past), count, endpoint=False, dtype=int)]
        places = [look_up(ids, frame.ids, frame.poses[:, :2], math.nan) for frame in frames]
        return np.stack([*places, self.xy], axis=1)

    def _cluster_field(self, field: str, otherwise: float) -> NDArray[Any]:
        rows = self.clusters.rows
        return look_up(self.state.ids, rows["id"], rows[field], otherwise)


def shades(probabilities: Array, top: float) -> Array:
    """Red, green and blue from 0 to 1 along `RAMP`, whose end stands for `top`."""
    stops = np.array([list(bytes.fromhex(colour[1:])) for colour in RAMP]) / 255
    along = np.linspace(0, top, len(RAMP))
    return np.column_stack([np.interp(probabilities, along, channel) for channel in stops.T])


def cluster_scale(probabilities: Array) -> float:
    """Where the colours end for probabilities that sum to 1: an even share must look unlikely."""
    return min(1.0, max(probabilities.max(initial=0), 4 / max(len(probabilities), 1)))
