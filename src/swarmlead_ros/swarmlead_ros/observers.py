"""Both observers and the operator's hints, reading a scene's frames and writing their answers."""

import logging
from contextlib import suppress
from typing import Any

import numpy as np

from swarmlead.errors import InputError
from swarmlead.observe.belief import check_hint_count
from swarmlead.observe.clusters import ClusterObserver
from swarmlead.observe.hints import Hint
from swarmlead.observe.naming.live import LiveNamer
from swarmlead.observe.spacing import pick_eps
from swarmlead_ros.observer_wire import CLUSTER_ROW, ClusterCloud, Leaders, Mark, Rank
from swarmlead_ros.scene import Scene

_log = logging.getLogger("swarmlead.observer")


class Observers:
    """They know robots by id. Hints come by name, and outlast a new run."""

    def __init__(self, scene: Scene, eps: float | None, min_points: int, naming: bool) -> None:
        self.eps, self._min_points = eps, min_points
        self._namer = LiveNamer(background=True) if naming else None
        self._scene, self._run = scene, scene.run
        self._marks: dict[str, Mark] = {}
        self._clusters: ClusterObserver | None = None

    def observe(self) -> None:
        """Take in the scene's newest frame."""
        scene = self._scene
        if self._run != scene.run:
            _log.info("Time went back, so the observers start afresh.")
            self._run, self._clusters = scene.run, None
            if self._namer:
                self._namer.reset()
        if self._clusters is None:
            self._start()
        self._cluster()
        self._name()

    def mark(self, mark: Mark) -> None:
        """Give, change or take back a hint. It counts at once, even while time stands still."""
        if mark.leads is None:
            self._marks.pop(mark.name, None)
        else:
            if mark.name not in {*self._scene.names.values(), *self._scene.robot_names()}:
                raise InputError(f"no robot is called '{mark.name}'")
            Hint(mark.name, mark.leads, mark.reliability)  # checks the reliability
            check_hint_count(len(self._marks.keys() | {mark.name}))
            self._marks[mark.name] = mark
        self._scene.hints = tuple(self._marks.values())
        self._hand_on_hints()
        self._cluster()

    def rename(self, names: dict[int, str]) -> None:
        self._scene.names = names
        self._hand_on_hints()

    def likeliest(self) -> dict[str, Any]:
        """The likeliest cluster of the newest frame, with its members by name."""
        stamp, rows = self._scene.clusters
        members = rows[rows["likeliest"] > 0]
        return {
            "stamp": stamp,
            "cluster": int(members["cluster"][0]) if len(members) else None,
            "probability": round(min(float(members["probability"].sum(dtype=float)), 1.0), 6),
            "members": [self._scene.name_of(robot) for robot in members["id"].tolist()],
            "eps": self.eps,
        }

    def judge(self) -> Leaders:
        """Who leads, by the namer's newest estimate and the hints as they stand."""
        scene = self._scene
        if self._namer is None:
            return Leaders(scene.state.stamp, reason="naming is switched off")
        self._name()  # lets the namer catch up while time stands still
        verdict, until = self._namer.verdict, self._namer.judged_until
        return Leaders(
            0 if until is None else scene.first_stamp + round(until),
            tuple(Rank(scene.name_of(int(robot)), round(p, 4)) for robot, p in verdict.ranking),
            tuple(scene.name_of(int(robot)) for robot in verdict.leaders),
            verdict.reason or "",
        )

    def close(self) -> None:
        if self._namer:
            self._namer.close()

    def _start(self) -> None:
        if self.eps is None:
            with suppress(InputError):  # a later frame may show two robots apart
                self.eps = pick_eps([self._scene.xy[self._scene.state.valid]], self._min_points)
                _log.info(f"Picked eps = {self.eps:.3g} m from the robots' spacing.")
        if self.eps is not None:
            self._clusters = ClusterObserver(self.eps, self._min_points)
            self._hand_on_hints()

    def _hand_on_hints(self) -> None:
        scene = self._scene
        ids = {scene.name_of(robot): robot for robot in (*scene.state.ids.tolist(), *scene.names)}
        hints = [
            Hint(str(ids[name]), bool(mark.leads), mark.reliability)
            for name, mark in self._marks.items()
            if name in ids
        ]
        for observer in (self._clusters, self._namer):
            if observer is not None:
                for robot in {hint.id for hint in observer.hints} - {hint.id for hint in hints}:
                    observer.withdraw_hint(robot)
                for hint in hints:
                    observer.set_hint(hint)

    def _name(self) -> None:
        if self._namer:
            scene = self._scene
            stamp, ids, poses, valid = scene.state
            self._namer.update(ids[valid], poses[valid, :2], stamp - scene.first_stamp)

    def _cluster(self) -> None:
        state = self._scene.state
        rows = np.zeros(0, CLUSTER_ROW)
        if self._clusters is not None:
            seen = self._clusters.update(state.ids[state.valid], state.poses[state.valid, :2])
            rows = np.zeros(len(seen.ids), CLUSTER_ROW)
            rows["id"], rows["cluster"] = seen.ids, seen.cluster
            rows["x"], rows["y"] = seen.positions.T
            rows["probability"] = seen.probability
            rows["likeliest"][seen.likeliest] = 1
        self._scene.clusters = ClusterCloud(state.stamp, rows)
