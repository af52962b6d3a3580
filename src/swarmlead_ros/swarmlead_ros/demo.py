"""Runs a graph from start to outcome with no ROS install, and brings back what happened."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from swarmlead.scenario import Scenario
from swarmlead_ros import wire
from swarmlead_ros.attended import Attended, attend
from swarmlead_ros.graph import Graph
from swarmlead_ros.observer_wire import Leaders
from swarmlead_ros.processes import private_namespace
from swarmlead_ros.spectator import Spectator

_START_SECONDS = 300.0
_VERDICT_SECONDS = 20.0


@dataclass(frozen=True)
class Outcome:
    status: dict[str, Any]  # as on swarm/status
    verdict: Leaders
    names: list[str]
    paths: wire.Array  # (frame, robot, x y)


class Demo:
    """A running graph. After Ctrl-C, `interrupted` is true and no method waits any more."""

    def __init__(self, running: Attended[Spectator]) -> None:
        self._running, self._spectator = running, running.node

    @property
    def interrupted(self) -> bool:
        return self._running.interrupted

    def page_address(self) -> str | None:
        """Wait until the browser view is served. The simulator does not start before that."""
        self._wait_for_start(lambda: self._spectator.address, "the browser view")
        return self._spectator.address.get("url")

    def play(self, progress: Callable[[float], None]) -> Outcome | None:
        """Follow the run to its end, with calls of `progress(share)`. None if it never began."""
        spectator = self._spectator
        spectator.follow()
        self._wait_for_start(self._has_begun, "the swarm")
        if not self._has_begun():
            return None

        def is_over() -> bool:
            progress(spectator.share_done())
            if spectator.status["outcome"] == "stopped":
                self._running.tell("The fleet is stopped. Arm it to go on, or press Ctrl-C to end.")
            return spectator.status["outcome"] not in (None, "running", "stopped")

        self._running.wait(is_over)
        status = spectator.status
        self._running.wait(lambda: spectator.verdict.stamp >= status["stamp"], _VERDICT_SECONDS)
        names = [spectator.names[robot] for robot in sorted(spectator.names)]
        return Outcome(status, spectator.verdict, names, spectator.paths())

    def stay(self) -> None:
        """Keep the graph running until Ctrl-C."""
        self._running.wait(lambda: False)

    def _has_begun(self) -> bool:
        spectator = self._spectator
        return bool(spectator.newest and spectator.names and spectator.status.get("outcome"))

    def _wait_for_start(self, condition: Callable[[], object], what: str) -> None:
        self._running.wait(condition, _START_SECONDS)
        if not (condition() or self.interrupted):
            raise TimeoutError(
                f"nothing came from {what} in {_START_SECONDS:.0f} s; "
                "check that no firewall blocks UDP on the loopback interface"
            )


@contextmanager
def start_demo(graph: Graph, scenario: Scenario) -> Iterator[Demo]:
    """Start the graph on this machine only, in a namespace of its own. For the main thread."""
    namespace = private_namespace("demo")
    with attend(graph, namespace, lambda: Spectator(scenario, namespace)) as running:
        yield Demo(running)
