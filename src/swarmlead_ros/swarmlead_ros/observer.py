"""The observer node: works out from positions alone who leads, and draws it for rviz."""

import time
from dataclasses import dataclass

import numpy as np
from visualization_msgs.msg import MarkerArray

from swarmlead.errors import InputError
from swarmlead.observe.hints import RELIABILITY
from swarmlead.settings import Settings
from swarmlead_ros import observer_wire, wire
from swarmlead_ros.markers import MarkerPainter
from swarmlead_ros.node import SwarmNode, run
from swarmlead_ros.observer_wire import Mark
from swarmlead_ros.observers import Observers
from swarmlead_ros.parameters import parameter
from swarmlead_ros.scene import Scene

_TICK_SECONDS = 0.1
_VERDICT_SECONDS = 0.5
_REST = 6  # after drawing or judging, the node leaves that job for this many times as long
_CLICK_REACH = 3  # robot lengths


@dataclass(frozen=True)
class Parameters(Settings):
    eps: float | None = parameter(
        None, "DBSCAN's radius in metres. Unset: from the first frame's spacing.", (1e-9, 1e9)
    )
    min_points: int = parameter(
        3, "Robots within eps, itself included, of a core robot.", (1, 1000)
    )
    naming: bool = parameter(True, "Name the leaders, besides the likeliest cluster.")
    every_frame: bool = parameter(False, "Skip no frame, and let a simulator wait for this node.")
    reliability: float = parameter(
        RELIABILITY, "How often a hint from Publish Point is right.", (0.5, 0.999), live=True
    )
    marker_size: float | None = parameter(
        None, "A robot's length in rviz, in metres. Unset: a sixth of eps.", (1e-9, 1e9), live=True
    )


class Observer(SwarmNode[Parameters]):
    def __init__(self) -> None:
        super().__init__("observer", Parameters)
        settings = self.settings
        self._scene = scene = Scene()
        self._observers = Observers(scene, settings.eps, settings.min_points, settings.naming)
        self._painter = MarkerPainter()
        self._draw_at = self._judge_at = 0.0
        self._send_clusters = self.publisher(observer_wire.CLUSTERS)
        self._send_likeliest = self.publisher(observer_wire.LIKELIEST)
        self._send_leaders = self.publisher(observer_wire.LEADERS)
        self._send_hints = self.publisher(observer_wire.HINTS)
        self._markers = self.create_publisher(MarkerArray, observer_wire.MARKERS, wire.NEWEST)
        self._send_hints(())
        self.subscribe(wire.NAMES, self._observers.rename)
        self.subscribe(wire.GOAL, scene.take_goal)  # only drawn: the observers never see it
        self.subscribe(observer_wire.FLEET, scene.keep("fleet"))
        self.subscribe(observer_wire.HINT, self._on_hint)
        self.subscribe(observer_wire.CLICKED_POINT, self._on_click)
        self.watch_swarm(self._on_state, settings.every_frame)
        self.every(_TICK_SECONDS, self._tick)

    def close(self) -> None:
        self._observers.close()

    @property
    def _robot_size(self) -> float:
        return self.settings.marker_size or (self._observers.eps or 1.0) / 6

    def _on_state(self, state: wire.State) -> None:
        if self._scene.advance(state):
            self._observers.observe()
            self._report_clusters()

    def _on_hint(self, mark: Mark) -> None:
        self._observers.mark(mark)
        self._send_hints(self._scene.hints)
        self._report_clusters()
        self._judge_at = 0.0

    def _on_click(self, place: wire.Array) -> None:
        """Each click on a robot steps from no hint to "leads", to "does not lead", to none."""
        scene = self._scene
        distances = np.hypot(*(scene.xy - place).T)
        if not distances.min(initial=np.inf) <= _CLICK_REACH * self._robot_size:
            raise InputError("no robot is near it")
        name = scene.name_of(int(scene.state.ids[distances.argmin()]))
        before = {mark.name: mark.leads for mark in scene.hints}.get(name)
        after = {None: True, True: False, False: None}[before]
        self._on_hint(Mark(name, after, self.settings.reliability))

    def _report_clusters(self) -> None:
        self._send_clusters(self._scene.clusters)
        self._send_likeliest(self._observers.likeliest())

    def _report_leaders(self) -> None:
        leaders = self._observers.judge()
        if self._scene.take_verdict(leaders) or self._scene.age() < _VERDICT_SECONDS:
            self._send_leaders(leaders)

    def _tick(self) -> None:
        began = time.monotonic()
        if began >= self._judge_at:
            self._report_leaders()
            self._judge_at = max(_after_rest(began), began + _VERDICT_SECONDS)
        elif began >= self._draw_at and self._markers.get_subscription_count():
            self._markers.publish(self._painter.draw(self._scene, self._robot_size))
            self._draw_at = _after_rest(began)


def _after_rest(began: float) -> float:
    now = time.monotonic()
    return now + _REST * (now - began)


def main() -> None:
    run(Observer)


if __name__ == "__main__":
    main()
