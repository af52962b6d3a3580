"""Runs a graph as child processes, beside one node of this process that attends to it."""

import logging
import re
import signal
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any, Generic, TypeVar

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions

from swarmlead_ros.graph import Graph
from swarmlead_ros.node import SwarmNode
from swarmlead_ros.processes import Processes

_LOOK_SECONDS = 0.05
_LOG_LINE = re.compile(r"\[(\w+)\] \[[\d.]+\] \[(?:\S*\.)?(\w+)\]: (.*)")
N = TypeVar("N", bound=SwarmNode[Any])


class Attended(Generic[N]):
    """A running graph. After Ctrl-C, `interrupted` is true and nothing waits any more."""

    def __init__(self, processes: Processes, node: N) -> None:
        self.node, self.interrupted = node, False
        self._processes = processes
        self._executor = SingleThreadedExecutor(context=node.context)
        self._executor.add_node(node)
        self._told: set[str] = set()
        self._looked = False
        node.every(_LOOK_SECONDS, self._look)

    def wait(self, condition: Callable[[], object], seconds: float = float("inf")) -> None:
        """Spin the node, pass on the children's warnings, and raise if one of them ends."""
        deadline = time.monotonic() + seconds
        while not (condition() or self.interrupted) and time.monotonic() < deadline:
            self._looked = False
            while not self._looked:
                self._executor.spin_once()

    def tell(self, text: str) -> None:
        """Say something to the user, once."""
        if text not in self._told:
            self._told.add(text)
            logging.getLogger("swarmlead").info(text)

    def _look(self) -> None:
        self._looked = True
        self._processes.check()
        for line in filter(None, map(_LOG_LINE.match, self._processes.news())):
            level, node, text = line.groups()
            if level != "INFO":
                self.tell(f"{node}: {text}")
            elif text.startswith("Compiling"):
                self.tell(text)


@contextmanager
def attend(
    graph: Graph, namespace: str, make_node: Callable[[], N], ros_args: Sequence[str] = ()
) -> Iterator[Attended[N]]:
    """Start the graph and the node, on this machine only. For the main thread."""
    with Processes(graph, namespace) as processes, ExitStack() as ending:
        rclpy.init(args=list(ros_args), signal_handler_options=SignalHandlerOptions.NO)
        ending.callback(rclpy.try_shutdown)
        node = make_node()
        ending.callback(node.destroy_node)
        running = Attended(processes, node)
        for number in (signal.SIGINT, signal.SIGTERM):
            usual = signal.signal(number, lambda *_: setattr(running, "interrupted", True))
            ending.callback(signal.signal, number, usual)
        yield running
        processes.finish()
