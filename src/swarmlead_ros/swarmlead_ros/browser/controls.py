"""Turns the page's orders into messages and service calls, and keeps the answers."""

import json
import queue
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from rcl_interfaces.srv import GetParameters, SetParameters
from rclpy.client import Client
from rclpy.parameter import Parameter
from rclpy.task import Future
from std_srvs.srv import Trigger

from swarmlead.errors import InputError
from swarmlead.settings import build
from swarmlead_ros import observer_wire, wire
from swarmlead_ros.node import SwarmNode
from swarmlead_ros.observer_wire import Mark
from swarmlead_ros.scene import Scene

_POLL_SECONDS = 0.5
_ANSWER_SECONDS = 2.0
_NOT_STOPPED = "NOT STOPPED: the fleet bridge does not answer. Robots may still be moving."


@dataclass(frozen=True)
class Order:
    number: int  # makes two equal orders differ
    do: Literal["stop", "arm", "goal", "hint", "pause", "resume", "speed"]
    place: tuple[float, float] = (0.0, 0.0)
    robot: int = 0
    leads: bool | None = None
    reliability: float = 0.0
    speed: float = 1.0


class Controls:
    def __init__(self, node: SwarmNode[Any], scene: Scene) -> None:
        self.notice = {"number": 0, "text": "", "failed": False}
        self.simulator: dict[str, Any] | None = None  # its `paused` and `speed`, while it answers
        self._scene = scene
        self._orders: queue.SimpleQueue[str] = queue.SimpleQueue()
        self._calls: list[tuple[float, Client, Future, Callable[[], None]]] = []
        self._wake = node.create_guard_condition(self._obey_all)
        self._send_goal = node.publisher(wire.GOAL_POSE)
        self._send_hint = node.publisher(observer_wire.HINT)
        self._stop = node.create_client(Trigger, wire.STOP)
        self._arm = node.create_client(Trigger, wire.ARM)
        self._get = node.create_client(GetParameters, "simulator/get_parameters")
        self._set = node.create_client(SetParameters, "simulator/set_parameters")
        node.every(_POLL_SECONDS, self._poll)

    def receive(self, order: str) -> None:
        """Take an order from any thread. It is carried out on the node's."""
        self._orders.put(order)
        self._wake.trigger()

    def _obey_all(self) -> None:
        while not self._orders.empty():
            try:
                self._obey(build(Order, json.loads(self._orders.get())))
            except (InputError, ValueError) as error:
                self._tell(f"Refused: {error}", failed=True)

    def _obey(self, order: Order) -> None:
        if order.do == "stop":
            self._trigger(self._stop, _NOT_STOPPED)
        elif order.do == "arm":
            self._trigger(self._arm, "The fleet bridge does not answer.")
        elif order.do == "goal":
            self._send_goal(np.array(order.place))
        elif order.do == "hint":
            self._send_hint(Mark(self._scene.name_of(order.robot), order.leads, order.reliability))
        elif order.do == "speed":
            self._set_simulator("speed", order.speed)
        else:
            self._set_simulator("paused", order.do == "pause")

    def _trigger(self, client: Client, silence: str) -> None:
        self._call(
            client,
            Trigger.Request(),
            lambda answer: self._tell(answer.message, failed=not answer.success),
            lambda: self._tell(silence, failed=True),
        )

    def _set_simulator(self, name: str, value: object) -> None:
        def answered(answer: SetParameters.Response) -> None:
            if not answer.results[0].successful:
                self._tell(answer.results[0].reason, failed=True)
            self._poll()

        self._call(
            self._set,
            SetParameters.Request(parameters=[Parameter(name, value=value).to_parameter_msg()]),
            answered,
            lambda: self._tell("The simulator does not answer.", failed=True),
        )

    def _poll(self) -> None:
        calls, self._calls = self._calls, []
        for deadline, client, future, unanswered in calls:
            if not future.done() and time.monotonic() < deadline:
                self._calls.append((deadline, client, future, unanswered))
            elif not future.done():
                client.remove_pending_request(future)
                unanswered()
        request = GetParameters.Request(names=["paused", "speed"])
        self._call(self._get, request, self._on_simulator, lambda: self._on_simulator(None))

    def _on_simulator(self, answer: GetParameters.Response | None) -> None:
        self.simulator = None
        if answer is not None and len(answer.values) == 2:
            paused, speed = answer.values
            rate = speed.double_value or speed.integer_value
            self.simulator = {"paused": paused.bool_value, "speed": rate}

    def _call(
        self,
        client: Client,
        request: Any,
        answered: Callable[[Any], None],
        unanswered: Callable[[], None],
    ) -> None:
        if not client.service_is_ready():
            unanswered()
            return
        future = client.call_async(request)
        future.add_done_callback(lambda done: answered(done.result()))
        self._calls.append((time.monotonic() + _ANSWER_SECONDS, client, future, unanswered))

    def _tell(self, text: str, failed: bool) -> None:
        self.notice = {"number": time.monotonic_ns() // 1000, "text": text, "failed": failed}
