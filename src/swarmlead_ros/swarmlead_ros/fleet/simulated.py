"""The bridge's topics to and from the built-in simulator."""

import functools
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from geometry_msgs.msg import TwistStamped
from nav_msgs.msg import Odometry

from swarmlead.errors import InputError
from swarmlead_ros import wire
from swarmlead_ros.fleet.lockstep import Lockstep
from swarmlead_ros.graph import robot_names
from swarmlead_ros.node import SwarmNode


class SimulatedFleet:
    """`stepped` is called after each answer to the simulator."""

    def __init__(
        self, node: SwarmNode[Any], lockstep: Lockstep, per_robot: bool, stepped: Callable[[], None]
    ) -> None:
        self.trial, self._lockstep, self._stepped = lockstep.trial, lockstep, stepped
        self._ids = np.arange(self.trial.scenario.agents, dtype=np.uint32)
        self.names = robot_names(self._ids.tolist())
        self._send_state = node.publisher(wire.STATE)
        self._send_commands: Callable[[wire.Commands], None]
        if per_robot:
            self._send_commands = _RobotTopics(node, self.names, self._on_state).send
        else:
            self._send_commands = node.publisher(wire.SIM_COMMANDS)
            node.subscribe(wire.SIM_STATE, self._on_state)
        node.subscribe(wire.COMMANDS, self._on_commands)

    @property
    def poses(self) -> wire.Array:
        return self._lockstep.poses

    def troubles(self) -> dict[int, str]:
        return self._lockstep.troubles()

    def arm(self) -> None:
        self.trial.start()

    def anchor(self) -> str:
        raise InputError("simulated robots report their true place, so they need no anchoring")

    def halt(self) -> None:
        if self._lockstep.stamp >= 0:
            zeros = np.zeros((len(self._ids), 2))
            self._send_commands(wire.Commands(self._lockstep.stamp, self._ids, zeros))

    def attend(self) -> None:
        commands = self._lockstep.answer(time.monotonic())
        if commands is not None:
            self._send_commands(wire.Commands(self._lockstep.stamp, self._ids, commands))
            self._stepped()

    def _on_state(self, state: wire.State) -> None:
        lockstep = self._lockstep
        lockstep.open(*state, time.monotonic())
        self._send_state(wire.State(state.stamp, self._ids, lockstep.poses, lockstep.valid))
        self.attend()

    def _on_commands(self, commands: wire.Commands) -> None:
        self._lockstep.answers.receive(*commands)
        self.attend()


class _RobotTopics:
    """A small fleet's `odom` and `cmd_vel`. A state is whole when all have the same stamp."""

    def __init__(
        self, node: SwarmNode[Any], names: list[str], on_state: Callable[[wire.State], None]
    ) -> None:
        self._on_state = on_state
        self._poses, self._stamps = np.zeros((len(names), 3)), [-1] * len(names)
        self._publishers = [
            node.create_publisher(TwistStamped, f"{name}/cmd_vel", wire.NEWEST) for name in names
        ]
        for robot, name in enumerate(names):
            receive = functools.partial(self._on_odometry, robot)
            node.create_subscription(Odometry, f"{name}/odom", receive, wire.NEWEST)

    def send(self, commands: wire.Commands) -> None:
        message = TwistStamped(header=wire.header(commands.stamp, "base_link"))
        for publisher, velocity in zip(self._publishers, commands.velocities.tolist(), strict=True):
            message.twist.linear.x, message.twist.angular.z = velocity
            publisher.publish(message)

    def _on_odometry(self, robot: int, message: Odometry) -> None:
        stamp, robots = wire.from_time(message.header.stamp), len(self._stamps)
        self._poses[robot], self._stamps[robot] = wire.read_pose(message.pose.pose), stamp
        if self._stamps.count(stamp) == robots:
            self._stamps = [-1] * robots
            ids, valid = (
                np.arange(robots, dtype=np.uint32),
                np.all(np.isfinite(self._poses), axis=1),
            )
            self._on_state(wire.State(stamp, ids, self._poses, valid))
