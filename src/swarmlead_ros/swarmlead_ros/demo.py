"""Runs a graph from start to outcome with no ROS install, and brings back what happened."""

import logging
import re
import signal
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions

from swarmlead.scenario import Scenario
from swarmlead_ros import wire
from swarmlead_ros.graph import Graph
from swarmlead_ros.observer_wire import Leaders
from swarmlead_ros.processes import Processes, private_namespace
from swarmlead_ros.spectator import Spectator

_LOOK_SECONDS = 0.05
_START_SECONDS = 300.0
_VERDICT_SECONDS = 20.0
_LOG_LINE = re.compile(r"\[(\w+)\] \[[\d.]+\] \[(?:\S*\.)?(\w+)\]: (.*)")
_log = logging.getLogger("swarmlead.demo")


@dataclass(frozen=True)
class Outcome:
    status: dict[str, Any]  # as on swarm/status
    verdict: Leaders
    names: list[str]
    paths: wire.Array  # (frame, robot, x y)


class Demo:
    """A running graph. After Ctrl-C, `interrupted` is true and no method waits any more."""

    def __init__(self, processes: Processes, spectator: Spectator) -> None:
        self._processes, self._spectator = processes, spectator
        self._executor = SingleThreadedExecutor(context=spectator.context)
        self._executor.add_node(spectator)
        self._told: set[str] = set()
        self._looked = False
        self.interrupted = False
        spectator.every(_LOOK_SECONDS, self._look)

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
                self._tell("The fleet is stopped. Arm it to go on, or press Ctrl-C to end.")
            return spectator.status["outcome"] not in (None, "running", "stopped")

        self._wait(is_over)
        status = spectator.status
        self._wait(lambda: spectator.verdict.stamp >= status["stamp"], _VERDICT_SECONDS)
        names = [spectator.names[robot] for robot in sorted(spectator.names)]
        return Outcome(status, spectator.verdict, names, spectator.paths())

    def stay(self) -> None:
        """Keep the graph running until Ctrl-C."""
        self._wait(lambda: False)

    def _has_begun(self) -> bool:
        spectator = self._spectator
        return bool(spectator.newest and spectator.names and spectator.status.get("outcome"))

    def _wait_for_start(self, condition: Callable[[], object], what: str) -> None:
        self._wait(condition, _START_SECONDS)
        if not (condition() or self.interrupted):
            raise TimeoutError(
                f"nothing came from {what} in {_START_SECONDS:.0f} s; "
                "check that no firewall blocks UDP on the loopback interface"
            )

    def _wait(self, condition: Callable[[], object], seconds: float = float("inf")) -> None:
        deadline = time.monotonic() + seconds
        while not (condition() or self.interrupted) and time.monotonic() < deadline:
            self._looked = False
            while not self._looked:
                self._executor.spin_once()

    def _look(self) -> None:
        self._looked = True
        self._processes.check()
        for line in filter(None, map(_LOG_LINE.match, self._processes.news())):
            level, node, text = line.groups()
            if level != "INFO":
                self._tell(f"{node}: {text}")
            elif text.startswith("Compiling"):
                self._tell(text)

    def _tell(self, text: str) -> None:
        if text not in self._told:
            self._told.add(text)
            _log.info(text)


@contextmanager
def start_demo(graph: Graph, scenario: Scenario) -> Iterator[Demo]:
    """Start the graph on this machine only, in a namespace of its own. For the main thread."""
    with Processes(graph, private_namespace("demo")) as processes, ExitStack() as ending:
        rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
        ending.callback(rclpy.try_shutdown)
        spectator = Spectator(scenario, processes.namespace)
        ending.callback(spectator.destroy_node)
        demo = Demo(processes, spectator)
        for number in (signal.SIGINT, signal.SIGTERM):
            usual = signal.signal(number, lambda *_: setattr(demo, "interrupted", True))
            ending.callback(signal.signal, number, usual)
        yield demo
        processes.finish()
