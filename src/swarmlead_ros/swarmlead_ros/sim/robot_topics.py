"""Simulated robots that each have their own `odom` and `cmd_vel`, as real ones do."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from geometry_msgs.msg import TwistStamped
from nav_msgs.msg import Odometry

from swarmlead_ros import wire
from swarmlead_ros.node import SwarmNode

OnCommand = Callable[[int, int, tuple[float, float]], None]


class RobotTopics:
    """Calls back with each command's robot, stamp and velocity."""

    def __init__(self, node: SwarmNode[Any], names: Sequence[str], on_command: OnCommand) -> None:
        self._messages = [Odometry(child_frame_id=f"{name}/base_link") for name in names]
        self._publishers = [node.create_publisher(Odometry, f"{name}/odom", 1) for name in names]
        for robot, name in enumerate(names):
            receive = functools.partial(_receive, on_command, robot)
            node.create_subscription(TwistStamped, f"{name}/cmd_vel", receive, 1)

    def publish(self, state: wire.State, velocities: wire.Array) -> None:
        header = wire.header(state.stamp)
        rows = np.hstack([state.poses, velocities]).tolist()
        for message, publisher, row in zip(self._messages, self._publishers, rows, strict=True):
            message.header = header
            wire.write_pose(message.pose.pose, *row[:3])
            message.twist.twist.linear.x, message.twist.twist.angular.z = row[3:]
            publisher.publish(message)


def _receive(on_command: OnCommand, robot: int, message: TwistStamped) -> None:
    velocity = message.twist.linear.x, message.twist.angular.z
    usable = np.isfinite(velocity).all()
    on_command(robot, wire.from_time(message.header.stamp), velocity if usable else (0.0, 0.0))
