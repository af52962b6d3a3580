"""Listens to a live fleet. It publishes to no robot, so nothing moves."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

import rclpy
from rcl_interfaces.srv import ListParameters
from rclpy.context import Context
from rclpy.node import Node
from rclpy.qos import QoSProfile
from rclpy.signals import SignalHandlerOptions

from swarmlead.errors import InputError
from swarmlead_ros.fleet.links import PoseReader, Reading, Unwatched
from swarmlead_ros.fleet.roster import ROS_NAME, Roster
from swarmlead_ros.watchdog import NAME, OUTPUT, REQUEST

_POLL_SECONDS = 0.02
_ECHO_SECONDS = 0.25
_QUEUE = 50
_ENOUGH_SECONDS = 2.0  # of hearing everyone, after which there is no need to wait


class Endpoint(NamedTuple):
    namespace: str
    node: str
    kind: str  # as in Twist
    qos: QoSProfile

    def __str__(self) -> str:
        return f"{self.namespace.rstrip('/')}/{self.node}"


@dataclass
class Topic:
    name: str
    publishers: list[Endpoint] = field(default_factory=list)
    subscribers: list[Endpoint] = field(default_factory=list)
    readings: list[Reading] = field(default_factory=list)
    arrivals: list[float] = field(default_factory=list)  # by this machine's calendar clock


@dataclass
class Sighting:
    """One robot's topics. `poses` has an entry for each of its pose sources."""

    namespace: str
    poses: dict[str, Topic]
    output: Topic
    request: Topic
    round_trips: list[float] = field(default_factory=list)  # to its watchdog, in seconds

    @property
    def topics(self) -> list[Topic]:
        return [*self.poses.values(), self.output, self.request]


@dataclass
class Survey:
    robots: list[Sighting]
    nodes: list[tuple[str, str]]  # name and namespace
    published: list[str]
    shared_tf: Topic


def survey(roster: Roster, namespace: str, seconds: float) -> Survey:
    """Listen for at most `seconds`."""
    with _own_node(namespace) as node:
        resolve = node.resolve_topic_name
        robots = [
            Sighting(
                resolve(robot.name),
                {source: Topic(resolve(topic)) for source, topic in robot.pose_topics.items()},
                Topic(resolve(f"{robot.name}/{OUTPUT}")),
                Topic(resolve(f"{robot.name}/{REQUEST}")),
            )
            for robot in roster.robots
        ]
        _listen(node, robots, seconds)
        shared_tf = Topic("/tf")
        for topic in [shared_tf, *(topic for robot in robots for topic in robot.topics)]:
            _note_endpoints(node, topic)
        nodes = [
            each for each in node.get_node_names_and_namespaces() if each[0] != node.get_name()
        ]
        topics = [name for name, _ in node.get_topic_names_and_types()]
        return Survey(robots, nodes, [t for t in topics if node.count_publishers(t)], shared_tf)


@contextmanager
def _own_node(namespace: str) -> Iterator[Node]:
    if namespace.strip("/") and not ROS_NAME.fullmatch(namespace.rstrip("/")):
        raise InputError(f"namespace is '{namespace}', but must be a ROS name, such as /lab")
    os.environ.setdefault("ROS_SUPER_CLIENT", "true")  # a discovery server hides the rest
    context = Context()
    rclpy.init(args=[], context=context, signal_handler_options=SignalHandlerOptions.NO)
    name, home = f"doctor_{os.getpid()}", "/" + namespace.strip("/")
    node = Node(name, namespace=home, context=context, start_parameter_services=False)
    try:
        yield node
    finally:
        node.destroy_node()
        context.try_shutdown()


def _listen(node: Node, robots: list[Sighting], seconds: float) -> None:
    readers = [
        (topic, PoseReader(node, source, topic.name, _QUEUE))
        for robot in robots
        for source, topic in robot.poses.items()
    ]
    echoes = [_Echo(node, robot) for robot in robots]
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        time.sleep(_POLL_SECONDS)
        for topic, reader in readers:
            for reading in reader.take():
                topic.readings.append(reading)
                topic.arrivals.append(time.time())
        for echo in echoes:
            echo.poll()
        if all(topic.readings for topic, _ in readers) and all(
            node.count_publishers(robot.output.name) for robot in robots
        ):
            deadline = min(deadline, time.monotonic() + _ENOUGH_SECONDS)


class _Echo:
    """Times a harmless request to a robot's watchdog, since the robot's clock cannot be trusted."""

    def __init__(self, node: Node, robot: Sighting) -> None:
        service = f"{robot.namespace}/{NAME}/list_parameters"
        self._client = node.create_client(ListParameters, service, callback_group=Unwatched())
        self._trips, self._asked = robot.round_trips, dict[int, float]()
        self._polled_at = self._due = 0.0

    def poll(self) -> None:
        # An answer may have come just after the last poll, so that is taken as its time.
        arrival, self._polled_at = self._polled_at, time.monotonic()
        client = self._client
        while header := client.handle.take_response(ListParameters.Response)[0]:
            self._trips.append(arrival - self._asked[header.request_id.sequence_number])
        if self._polled_at >= self._due and client.service_is_ready():
            self._due = self._polled_at + _ECHO_SECONDS
            self._asked[client.handle.send_request(ListParameters.Request())] = time.monotonic()


def _note_endpoints(node: Node, topic: Topic) -> None:
    for found, endpoints in (
        (node.get_publishers_info_by_topic(topic.name), topic.publishers),
        (node.get_subscriptions_info_by_topic(topic.name), topic.subscribers),
    ):
        endpoints += [
            Endpoint(e.node_namespace, e.node_name, e.topic_type.rpartition("/")[2], e.qos_profile)
            for e in found
            if e.node_name != node.get_name()
        ]
