"""The node through which `swarmlead demo` follows a run. It only listens."""

import functools
import math
from typing import Any

import numpy as np

from swarmlead.scenario import Scenario
from swarmlead.settings import Settings
from swarmlead_ros import observer_wire, wire
from swarmlead_ros.fleet.trial import closest_approach
from swarmlead_ros.node import NoParameters, SwarmNode

NAME = "spectator"
_MOST_POINTS = 400_000  # of the robots' paths, however long the run


class Spectator(SwarmNode[Settings]):
    """A simulator that lists it among its listeners starts only after `follow`."""

    def __init__(self, scenario: Scenario, namespace: str) -> None:
        super().__init__(NAME, NoParameters, namespace)
        self._scenario = scenario
        self.names: dict[int, str] = {}
        self.status: dict[str, Any] = {}
        self.address: dict[str, Any] = {}
        self.verdict = observer_wire.Leaders(-1, reason="the observer has not answered")
        self.newest: wire.State | None = None
        self._frames: list[wire.State] = []
        self._seen, self._stride, self._closest = 0, 1, math.inf
        kept: dict[str, wire.Topic[Any]] = {
            "names": wire.NAMES,
            "status": wire.STATUS,
            "address": observer_wire.ADDRESS,
            "verdict": observer_wire.LEADERS,
        }
        for attribute, topic in kept.items():
            self.subscribe(topic, functools.partial(setattr, self, attribute))

    def follow(self) -> None:
        self.watch_swarm(self._on_state, every_frame=True)

    def paths(self) -> wire.Array:
        """Positions by frame and robot from the start to now, with frames evenly left out."""
        frames = [*self._frames, self.newest] if self.newest else []
        return np.array([frame.poses[:, :2] for frame in frames])

    def share_done(self) -> float:
        """How far the run has come, from 0 to 1: by the way to the goal, or else by time."""
        by_time = self.status["seconds"] / self.status["time_limit"]
        if "goal" not in self.status or self.newest is None:
            return by_time
        at_start, now = self._way_left(self._frames[0]), self._way_left(self.newest)
        return min(1.0, max(by_time, 1 - now / at_start if at_start else 0))

    def _way_left(self, state: wire.State) -> float:
        distances = np.hypot(*(state.poses[state.valid, :2] - self.status["goal"]).T)
        return float(np.maximum(distances - self.status["goal_radius"], 0).sum())

    def _on_state(self, state: wire.State) -> None:
        if self._seen % self._stride == 0:
            self._frames.append(state)
            if len(self._frames) * len(state.ids) > _MOST_POINTS:
                self._frames, self._stride = self._frames[::2], 2 * self._stride
        self._seen, self.newest = self._seen + 1, state
        if self._scenario.model == "flock":
            self._score_flock(state)

    def _score_flock(self, state: wire.State) -> None:
        """A flock has no bridge to report on it."""
        limit = self._scenario.steps * self._scenario.scale.seconds
        seconds = state.stamp / wire.SECOND
        if seconds > limit + 1e-6:
            return
        self._closest = closest_approach(state.poses, self._closest)
        self.status = {
            "outcome": "running" if seconds < limit - 1e-6 else "finished",
            "stamp": state.stamp,
            "percent_reached": None,
            "closest_approach": self._closest,
            "seconds": seconds,
            "time_limit": limit,
        }
