"""What an operator sees, gathered from the topics. rviz's markers and the page both draw this."""

import math
import time
from collections import deque
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from swarmlead.observe.hulls import convex_hulls
from swarmlead.observe.lineage import LONE
from swarmlead_ros.observer_wire import CLUSTER_ROW, ClusterCloud, Fleet, Leaders, Mark
from swarmlead_ros.wire import SECOND, Array, State

# Blue to yellow with rising lightness, which reads the same with any kind of colour blindness.
RAMP = ("#4779d6", "#8fa9c9", "#d9c98a", "#ffe14d")
STALE_SECONDS = 1.5
RANKED = 5  # robots shown in a ranking
_TRAIL_FRAMES, _TRAIL_SPACING = 16, 90_000_000
_TRAIL_POINTS = 3000
_LATE_FRAMES = 3
_MOMENTS, _REMEMBERED_RANKS = 240, 50
_YEAR = 365 * 86_400 * SECOND
_NOWHERE = np.empty((0, 2))
_FARTHEST = 1e9  # metres


class Hull(NamedTuple):
    number: int
    corners: Array
    probability: float
    likeliest: bool
    members: int


class Moment(NamedTuple):
    """What both observers believed at one time, and where the swarm was."""

    seconds: float
    leaders: dict[str, float]
    likeliest_cluster: float
    centre: Array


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
        self.fleet: Fleet | None = None
        self.truth: tuple[str, ...] | None = None  # only the page of a simulation hears it
        self.clusters = ClusterCloud(0, np.empty(0, CLUSTER_ROW))
        self.leaders = Leaders(0)
        self.hints: tuple[Mark, ...] = ()
        self.history: deque[Moment] = deque(maxlen=_MOMENTS)
        self.first_stamp = 0  # where shown times start: a wall clock's at the first frame
        self.run = 0  # counts the times that the clock went back
        self._heard: dict[str, float] = {}
        self._late = 0
        self._past: deque[State] = deque(maxlen=_TRAIL_FRAMES)

    def keep(self, attribute: str) -> Callable[[Any], None]:
        """A callback that keeps a topic's newest value in this attribute."""

        def hear(value: Any) -> None:
            setattr(self, attribute, value)
            self._heard[attribute] = time.monotonic()

        return hear

    def advance(self, state: State) -> bool:
        """Take a frame, unless it is late. Several late ones in a row begin a new run."""
        if state.stamp <= self.state.stamp and self._past:
            self._late += 1
            if self._late < _LATE_FRAMES:
                return False
            self._past.clear()
            self.history.clear()
            self.run += 1
        if not self._past:
            self.first_stamp = state.stamp if state.stamp > _YEAR else 0
        placed = (abs(state.poses) < _FARTHEST).all(axis=1)
        _, firsts = np.unique(state.ids[placed], return_index=True)
        rows = np.flatnonzero(placed)[firsts]
        self.state = State(state.stamp, state.ids[rows], state.poses[rows], state.valid[rows])
        self._heard["state"], self._late = time.monotonic(), 0
        if not self._past or state.stamp - self._past[-1].stamp >= _TRAIL_SPACING:
            self._past.append(self.state)
        return True

    def take_goal(self, goal: Array) -> None:
        self.goal = goal.clip(-_FARTHEST, _FARTHEST)

    def take_verdict(self, leaders: Leaders) -> bool:
        """Keep the namer's verdict, and say whether it is news."""
        news, self.leaders = leaders != self.leaders, leaders
        seconds = (self.state.stamp - self.first_stamp) / SECOND
        if len(self.xy) and (news or not self.history or seconds > self.history[-1].seconds):
            likeliest = self.likeliest_cluster().sum()
            chances = dict(leaders.ranking[:_REMEMBERED_RANKS])
            self.history.append(Moment(seconds, chances, likeliest, np.median(self.xy, axis=0)))
        return news

    def likeliest_cluster(self) -> Array:
        """The probabilities of its members."""
        rows = self.clusters.rows
        return rows["probability"][rows["likeliest"] > 0].astype(float)

    def age(self, attribute: str = "state") -> float:
        """Seconds since the last new frame, or since another attribute's last message."""
        return time.monotonic() - self._heard.get(attribute, -math.inf)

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
        told = self.fleet.unhealthy if self.fleet else {}
        return {self.name_of(robot): "no valid pose" for robot in lost} | told

    def goal_area(self) -> Array:
        """The outline within which a robot has reached the goal, or none."""
        radius = self.fleet.goal_radius if self.fleet else 0
        return _NOWHERE if self.goal is None else self.goal + ring(radius, 72)

    def walls(self) -> Array:
        """The arena's corners, or none."""
        arena = self.fleet and self.fleet.arena
        return np.array([(1, 1), (-1, 1), (-1, -1), (1, -1)]) * arena / 2 if arena else _NOWHERE

    def leader_probabilities(self) -> Array:
        """Each robot's probability of leading; zero while the observer cannot tell."""
        ranked = {rank.name: rank.probability for rank in self.leaders.ranking}
        return np.array([ranked.get(name, 0.0) for name in self.robot_names()])

    def cluster_probabilities(self) -> Array:
        return self._cluster_field("probability", 0).astype(float)

    def hulls(self, margin: float) -> list[Hull]:
        """The clusters, `margin` outside their members' newest places, likeliest first."""
        numbers = self._cluster_field("cluster", LONE)
        likeliest = self._cluster_field("likeliest", 0) > 0
        shown = (numbers != LONE) | likeliest  # a lone robot can be the likeliest cluster
        _, first, places = np.unique(numbers[shown], return_index=True, return_inverse=True)
        totals = np.bincount(places, self.cluster_probabilities()[shown]).tolist()
        flags, sizes = likeliest[shown][first].tolist(), np.bincount(places).tolist()
        outlines = _padded(convex_hulls(self.xy[shown], numbers[shown]), margin).items()
        hulls = [
            Hull(number, corners, min(total, 1.0), flag, size)
            for (number, corners), total, flag, size in zip(
                outlines, totals, flags, sizes, strict=True
            )
        ]
        return sorted(hulls, key=lambda hull: (not hull.likeliest, -hull.probability))

    def trails(self) -> Array:
        """(robots, points, 2), oldest first and NaN where unknown. A large swarm gets few."""
        ids, past = self.state.ids, list(self._past)
        count = min(len(past), max(1, _TRAIL_POINTS // max(len(ids), 1) - 1))
        frames = [past[at] for at in np.linspace(0, len(past), count, endpoint=False, dtype=int)]
        places = [look_up(ids, frame.ids, frame.poses[:, :2], math.nan) for frame in frames]
        return np.stack([*places, self.xy], axis=1)

    def _cluster_field(self, field: str, otherwise: float) -> NDArray[Any]:
        rows = self.clusters.rows
        return look_up(self.state.ids, rows["id"], rows[field], otherwise)


def ring(radius: float, corners: int) -> Array:
    angles = np.linspace(0, 2 * np.pi, corners, endpoint=False)
    return radius * np.column_stack([np.cos(angles), np.sin(angles)])


def _padded(hulls: dict[int, Array], margin: float) -> dict[int, Array]:
    if not hulls:
        return hulls
    pad = ring(margin, 16 if len(hulls) < 20 else 6)
    points = np.concatenate(list(hulls.values()))[:, None] + pad
    numbers = np.repeat(list(hulls), [len(corners) * len(pad) for corners in hulls.values()])
    return convex_hulls(points.reshape(-1, 2), numbers)


def shades(probabilities: Array, top: float) -> Array:
    """Red, green and blue from 0 to 1 along `RAMP`, whose end stands for `top`."""
    stops = np.array([list(bytes.fromhex(colour[1:])) for colour in RAMP]) / 255
    along = np.linspace(0, top, len(RAMP))
    return np.column_stack([np.interp(probabilities, along, channel) for channel in stops.T])


def cluster_scale(probabilities: Array) -> float:
    """Where the colours end for probabilities that sum to 1: an even share must look unlikely."""
    return min(1.0, max(probabilities.max(initial=0), 4 / max(len(probabilities), 1)))
