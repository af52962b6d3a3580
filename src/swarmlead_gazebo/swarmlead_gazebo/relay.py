"""Passes a `ros_gz_bridge` configuration's topics where that bridge is not installed."""

import json
import os
import subprocess
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from geometry_msgs.msg import Pose, PoseStamped, Twist
from nav_msgs.msg import Odometry
from rosgraph_msgs.msg import Clock

from swarmlead.errors import InputError
from swarmlead.settings import Settings
from swarmlead_gazebo import channels
from swarmlead_gazebo.installation import find_gazebo
from swarmlead_ros import wire
from swarmlead_ros.node import SwarmNode, run
from swarmlead_ros.parameters import parameter

_QUEUE = 10  # as in ros_gz_bridge


@dataclass(frozen=True)
class Parameters(Settings):
    config_file: str = parameter("", "The topics to pass, as for ros_gz_bridge.")


def _fill_clock(clock: Clock, stamp: int) -> None:
    clock.clock.sec, clock.clock.nanosec = divmod(stamp, wire.SECOND)


def _fill_header(message: Any, stamp: int, frame: str) -> None:
    header = message.header
    header.frame_id, (header.stamp.sec, header.stamp.nanosec) = frame, divmod(stamp, wire.SECOND)


def _fill_pose(pose: Pose, values: list[float]) -> None:
    place, turn = pose.position, pose.orientation
    place.x, place.y, place.z, turn.x, turn.y, turn.z, turn.w = values


def _fill_stamped(message: PoseStamped, stamp: int, frame: str, _: str, pose: list[float]) -> None:
    _fill_header(message, stamp, frame)
    _fill_pose(message.pose, pose)


def _fill_odometry(
    odometry: Odometry, stamp: int, frame: str, child: str, pose: list[float], twist: list[float]
) -> None:
    _fill_header(odometry, stamp, frame)
    _fill_pose(odometry.pose.pose, pose)
    odometry.child_frame_id = child
    odometry.twist.twist.linear.x, odometry.twist.twist.angular.z = twist


_TO_ROS: dict[channels.Kind, tuple[Any, Callable[..., None]]] = {
    channels.CLOCK: (Clock, _fill_clock),
    channels.POSE: (PoseStamped, _fill_stamped),
    channels.ODOMETRY: (Odometry, _fill_odometry),
}


class Relay(SwarmNode[Parameters]):
    def __init__(self) -> None:
        super().__init__("relay", Parameters)
        if not self.settings.config_file:
            raise InputError("config_file is missing")
        passed = channels.read_channels(self.settings.config_file)
        self._outlets = {}
        for place, channel in enumerate(passed):
            topic = channel.ros_topic_name
            if channel.kind == channels.VELOCITY:
                self.create_subscription(Twist, topic, partial(self._drive, place), _QUEUE)
            else:
                kind, fill = _TO_ROS[channel.kind]
                self._outlets[place] = self.create_publisher(kind, topic, _QUEUE), kind(), fill
        gazebo = find_gazebo(with_python=True)
        self._end = subprocess.Popen(
            [gazebo.python, "-I", Path(__file__).with_name("gazebo_end.py")],
            env=os.environ | gazebo.environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        self._send([[channel.gz_topic_name, channel.gz_type_name] for channel in passed])
        self._reader = threading.Thread(target=self._publish_all, daemon=True)
        self._reader.start()
        self.every(0.5, self._check)

    def close(self) -> None:
        assert self._end.stdin
        with suppress(BrokenPipeError):
            self._end.stdin.close()
        self._reader.join()
        self._end.wait()

    def _drive(self, place: int, twist: Twist) -> None:
        self._send([place, twist.linear.x, twist.angular.z])

    def _send(self, line: list[Any]) -> None:
        assert self._end.stdin
        with suppress(BrokenPipeError):  # `_check` reports it
            self._end.stdin.write(f"{json.dumps(line)}\n".encode())
            self._end.stdin.flush()

    def _publish_all(self) -> None:
        assert self._end.stdout
        for line in self._end.stdout:
            if line.startswith(b"["):  # Gazebo's libraries may print here too
                place, *values = json.loads(line)
                publisher, message, fill = self._outlets[place]
                fill(message, *values)
                publisher.publish(message)

    def _check(self) -> None:
        if not self._reader.is_alive():
            raise InputError("the relay's Gazebo end has stopped")


def main() -> None:
    run(Relay)


if __name__ == "__main__":
    main()
