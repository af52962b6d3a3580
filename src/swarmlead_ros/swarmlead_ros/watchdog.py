#!/usr/bin/env python3
"""Stops a robot whose commands have stopped. It runs on the robot, and needs only rclpy.

    python3 watchdog.py --ros-args -r __ns:=/tb1

It relays `cmd_vel_request` to `cmd_vel`, and sends zeros whenever requests cease. A second
process, its guard, sends zeros if the relay itself is killed or hangs. No request is relayed until
the robot has heard the guard.
"""

import math
import os
import select
import signal
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass, field, fields
from typing import Any

import rclpy
from geometry_msgs.msg import Twist, TwistStamped
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.callback_groups import CallbackGroup
from rclpy.clock import Clock, ClockType
from rclpy.duration import Duration
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.signals import SignalHandlerOptions

NAME, GUARD_SUFFIX = "watchdog", "_guard"
REQUEST, OUTPUT = "cmd_vel_request", "cmd_vel"
VELOCITY_TYPES = {"geometry_msgs/msg/Twist": Twist, "geometry_msgs/msg/TwistStamped": TwistStamped}
# Best effort, so that a link that comes back does not replay old commands.
REQUEST_QOS = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
OUTPUT_QOS = QoSProfile(depth=1)  # reliable, which matches a subscriber of either kind
_TICK_SECONDS = 0.05
_ADAPT_SECONDS = 0.5
_HANG_SECONDS = 0.2
_ACK_PATIENCE = Duration(seconds=0.001)
_FAREWELL_TICKS = 10
_TIMEOUTS = (0.15, 0.4)


@dataclass(frozen=True)
class Parameters:
    timeout: float = field(
        default=0.2,
        metadata={
            "description": "Seconds after the last request by which the robot is told to stop.",
            "range": _TIMEOUTS,
            "live": False,
        },
    )
    robots: tuple[str, ...] = field(
        default=(),
        metadata={
            "description": "In a simulation, the robots to relay for. Empty: the node's namespace.",
            "live": False,
        },
    )


class VelocityWriter:
    """Publishes `Twist` or `TwistStamped`, whichever the robot subscribes to."""

    def __init__(self, node: Node, topic: str, group: CallbackGroup | None = None) -> None:
        self.topic, self._node, self._group = node.resolve_topic_name(topic), node, group
        # A discovery server tells a node about a topic only once the node uses it.
        plain = topic.endswith(REQUEST) or os.environ.get("ROS_DISTRO") == "humble"
        self._open(Twist if plain else TwistStamped)

    def adapt(self) -> bool:
        """Look at who subscribes, and return whether what is sent reaches anyone."""
        home = self.topic.rpartition("/")[0] or "/"
        takers = self._node.get_subscriptions_info_by_topic(self.topic)
        takers = [taker for taker in takers if taker.topic_type in VELOCITY_TYPES]
        own = [taker for taker in takers if taker.node_namespace == home]
        kinds = [VELOCITY_TYPES[taker.topic_type] for taker in own or takers]
        if kinds and type(self._message) not in kinds:
            self._node.destroy_publisher(self._publisher)
            self._open(kinds[0])
        return self._publisher.get_subscription_count() > 0

    def is_heard(self) -> bool:
        """Whether a robot has acknowledged this writer. Until one has, each call sends a zero."""
        if not self.adapt():
            self._greeted = self._heard = False
        elif not self._heard:
            self._heard = self._greeted and self._publisher.wait_for_all_acked(_ACK_PATIENCE)
            if not self._heard:
                self.send(0.0, 0.0)
                self._greeted = True
        return self._heard

    def _open(self, kind: Any) -> None:
        self._message, self._greeted, self._heard = kind(), False, False
        self._publisher = self._node.create_publisher(
            kind, self.topic, OUTPUT_QOS, callback_group=self._group
        )

    def send(self, speed: float, turn: float) -> None:
        twist = self._message
        if isinstance(twist, TwistStamped):
            twist.header.stamp, twist = self._node.get_clock().now().to_msg(), twist.twist
        twist.linear.x, twist.angular.z = (
            (speed, turn) if math.isfinite(speed + turn) else (0.0, 0.0)
        )
        self._publisher.publish(self._message)


class Relay:
    """One robot's requests. It subscribes only while the robot does, which the bridge sees."""

    def __init__(self, node: Node, prefix: str, clock: Clock, timeout: float) -> None:
        self.writer = VelocityWriter(node, prefix + OUTPUT)
        self._node, self._topic, self._clock, self._timeout = node, prefix + REQUEST, clock, timeout
        self._heard_at = self._adapted_at = -math.inf
        self._requests: Any = None

    def tick(self, guarded: bool) -> None:
        silence = self._clock.now().nanoseconds / 1e9 - self._heard_at
        if not 0 <= silence < self._timeout - _TICK_SECONDS:  # the next tick would be late
            self.writer.send(0.0, 0.0)
        if time.monotonic() - self._adapted_at >= _ADAPT_SECONDS:
            self._adapted_at = time.monotonic()
            self._listen(self.writer.adapt() and guarded)

    def _listen(self, wanted: bool) -> None:
        node = self._node
        if wanted and self._requests is None:
            self._requests = node.create_subscription(Twist, self._topic, self._pass, REQUEST_QOS)
        elif not wanted and self._requests is not None:
            node.destroy_subscription(self._requests)
            self._requests = None

    def _pass(self, request: Twist) -> None:
        self._heard_at = self._clock.now().nanoseconds / 1e9
        self.writer.send(request.linear.x, request.angular.z)


def _read_parameters(node: Node) -> Parameters:
    values = {}
    for each in fields(Parameters):
        about = ParameterDescriptor(
            description=each.metadata["description"], read_only=True, dynamic_typing=True
        )
        values[each.name] = node.declare_parameter(each.name, each.default or [], about).value
    timeout, robots = values["timeout"], values["robots"]
    if not (isinstance(timeout, float) and _TIMEOUTS[0] <= timeout <= _TIMEOUTS[1]):
        raise ValueError(f"timeout is {timeout}, but must be from {_TIMEOUTS[0]} to {_TIMEOUTS[1]}")
    if not (isinstance(robots, list) and all(isinstance(name, str) for name in robots)):
        raise ValueError(f"robots is {robots}, but must be a list of names")
    return Parameters(timeout, tuple(robots))


def _relay() -> None:
    ending: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda number, _: ending.append(number))
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    node = Node(NAME)
    settings, steady = _read_parameters(node), Clock(clock_type=ClockType.STEADY_TIME)
    simulated, parent = node.get_parameter("use_sim_time").value, os.getppid()
    clock = node.get_clock() if simulated else steady
    prefixes = [f"{name}/" for name in settings.robots] or [""]
    relays = [Relay(node, prefix, clock, settings.timeout) for prefix in prefixes]
    topics = [relay.writer.topic for relay in relays]
    reports, theirs = os.pipe()
    command = [sys.executable, __file__, "--guard", str(theirs), node.get_name()]
    with subprocess.Popen(
        [*command, node.get_namespace(), *topics],
        bufsize=0,
        stdin=subprocess.PIPE,
        pass_fds=[theirs],
        preexec_fn=os.setpgrp,  # so that it outlives a signal to the relay's process group
    ) as guard:
        assert guard.stdin
        heartbeat, guarded = guard.stdin.fileno(), bytearray(len(relays))
        os.set_blocking(heartbeat, False)

        def tick() -> None:
            if select.select([reports], [], [], 0)[0]:
                guarded[:] = os.read(reports, len(relays))
            for relay, flag in zip(relays, guarded, strict=True):
                relay.tick(bool(flag))
            os.write(heartbeat, b".")  # raises if the guard has gone

        node.create_timer(_TICK_SECONDS, tick, clock=steady)
        node.get_logger().info(f"Guarding {', '.join(topics)}.")
        executor = SingleThreadedExecutor()
        executor.add_node(node)
        try:
            # A simulation's watchdog ends with its launcher; a robot's outlives its shell.
            while not (ending or (simulated and os.getppid() != parent)):
                executor.spin_once()
        finally:
            for relay in relays:
                relay.writer.send(0.0, 0.0)
    node.destroy_node()
    rclpy.shutdown()


def _guard(reports: str, name: str, namespace: str, *topics: str) -> None:
    """Send zeros while the heartbeat on standard input is missing, and a last few when it ends.

    Which robots hear it goes to the file descriptor `reports`, a byte for each.
    """
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGTTOU):
        signal.signal(number, signal.SIG_IGN)
    rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
    node = Node(name + GUARD_SUFFIX, namespace=namespace, start_parameter_services=False)
    writers = [VelocityWriter(node, topic) for topic in topics]
    farewells, adapted_at, reported = 0, -math.inf, b""
    while farewells < _FAREWELL_TICKS:
        hung = not select.select([0], [], [], _HANG_SECONDS)[0]
        ended = not (hung or os.read(0, 4096))
        for writer in writers if hung or ended else ():
            writer.send(0.0, 0.0)
        if time.monotonic() - adapted_at >= _ADAPT_SECONDS:
            adapted_at = time.monotonic()
            if (report := bytes(writer.is_heard() for writer in writers)) != reported:
                reported = report
                with suppress(BrokenPipeError):
                    os.write(int(reports), report)
        if ended:
            farewells += 1
            time.sleep(_TICK_SECONDS)
    node.destroy_node()
    rclpy.shutdown()


def main() -> None:
    # Fast DDS's shared memory can be left locked by a killed process, or be wiped at log-out.
    os.environ.setdefault("FASTDDS_BUILTIN_TRANSPORTS", "UDPv4")
    try:
        if sys.argv[1:2] == ["--guard"]:
            _guard(*sys.argv[2:])
        else:
            _relay()
    except (ValueError, BrokenPipeError, BlockingIOError) as error:
        cause = error if isinstance(error, ValueError) else "the watchdog's guard has gone"
        print(f"error: {cause}", file=sys.stderr)
        sys.exit(2)


if __name__ == "__main__":
    main()
