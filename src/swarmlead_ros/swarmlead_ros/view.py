"""The view node: serves a live page of the swarm, fed by topics alone, on this machine only."""

import time
from dataclasses import dataclass
from typing import Any

from swarmlead.settings import Settings, build
from swarmlead_ros import observer_wire, wire
from swarmlead_ros.browser.controls import Controls
from swarmlead_ros.browser.panel import panel_of
from swarmlead_ros.browser.picture import Painter
from swarmlead_ros.browser.server import PageServer
from swarmlead_ros.node import SwarmNode, run
from swarmlead_ros.parameters import parameter
from swarmlead_ros.scene import Scene

_SHORTEST_GAP = 0.06  # seconds between pictures; states at 10 Hz all pass, even with jitter
_LONGEST_GAP = 0.2


@dataclass(frozen=True)
class Parameters(Settings):
    port: int = parameter(5006, "The page's port on 127.0.0.1; 0 takes any free one.", (0, 65535))


class View(SwarmNode[Parameters]):
    def __init__(self) -> None:
        super().__init__("view", Parameters)
        self._scene = scene = Scene()
        self._painter, self._controls = Painter(), Controls(self, scene)
        self._shown_at = 0.0
        self._server = PageServer(self.settings.port, self._controls.receive)
        self.subscribe(wire.NAMES, scene.keep("names"))
        self.subscribe(wire.GOAL, scene.take_goal)
        self.subscribe(observer_wire.FLEET, scene.keep("fleet"))
        self.subscribe(wire.TRUTH, self._on_truth)
        self.subscribe(observer_wire.CLUSTERS, scene.keep("clusters"))
        self.subscribe(observer_wire.LEADERS, scene.take_verdict)
        self.subscribe(observer_wire.HINTS, scene.keep("hints"))
        self.watch_swarm(self._on_state, every_frame=False)
        self.every(_LONGEST_GAP / 2, lambda: self._show(after=_LONGEST_GAP))
        self.publisher(observer_wire.ADDRESS)({"url": self._server.url})
        self.get_logger().info(f"The live view is at {self._server.url}")

    def close(self) -> None:
        self._server.close()

    def _on_truth(self, truth: dict[str, Any]) -> None:
        self._scene.truth = build(tuple[str, ...], truth.get("leaders"), "leaders")

    def _on_state(self, state: wire.State) -> None:
        if self._scene.advance(state):
            self._show(after=_SHORTEST_GAP)

    def _show(self, after: float) -> None:
        now, tabs = time.monotonic(), self._server.ready_tabs()
        if tabs and now - self._shown_at >= after:
            self._shown_at = now
            layers = self._painter.draw(self._scene)
            panel = panel_of(self._scene, self._controls, self._painter.line_colours)
            for tab in tabs:
                tab.show(layers, panel | {"namespace": self.get_namespace()})


def main() -> None:
    run(View)


if __name__ == "__main__":
    main()
