"""One TurtleBot as a process, with its maker's topics, types and QoS, and a wrong clock.

    python stand_in_robot.py robot JSON --ros-args -r __ns:=/tb1
    python stand_in_robot.py radio JSON --ros-args -r __ns:=/tb1

The truth, and the faults that a test asks for, are in a shared file, off the network. A robot
`by_radio` is heard only through its radio's process: pausing that cuts the link, while discovery
goes on believing in it, as when Wi-Fi drops.
"""

import contextlib
import json
import math
import random
import sys
import time

import numpy as np
import rclpy
from geometry_msgs.msg import PoseStamped, PoseWithCovarianceStamped, Twist, TwistStamped
from nav_msgs.msg import Odometry
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, qos_profile_sensor_data

from stand_in_body import Body

TRUTH = np.dtype(
    [("pose", float, 3), ("carry_to", float, 3)]
    + [(name, float) for name in ("speed", "moved_at", "seen_at", "commands", "fault", "carry")]
)
HEALTHY, SILENT, NAN, JUMP = range(4)
ABOARD = "aboard/"
_SLICE = 0.005


def fill(message, pose, frame, clock_error):
    now = time.time() + clock_error
    message.header.stamp.sec, message.header.stamp.nanosec = int(now), int(now % 1 * 1e9)
    message.header.frame_id = frame
    place = message.pose if isinstance(message, PoseStamped) else message.pose.pose
    place.position.x, place.position.y = pose[:2]
    place.orientation.z, place.orientation.w = math.sin(pose[2] / 2), math.cos(pose[2] / 2)
    return message


class Robot(Node):
    def __init__(self, truth, row, model, start, pose, stamped, clock_error, by_radio, seed):
        super().__init__("base")
        self._truth = np.memmap(truth, TRUTH, "r+")[row]
        self._body, self._source = Body(model, start, seed), pose
        self._clock_error, self._random = clock_error, random.Random(seed)
        self._rolled_at, self._fixed_at = time.monotonic(), None
        create3, name = model == "turtlebot4", self.get_namespace().rpartition("/")[2]
        self._frame = "odom" if create3 else f"{name}/odom"
        qos = qos_profile_sensor_data if create3 else 10
        self._odometry = self.create_publisher(Odometry, ABOARD * by_radio + "odom", qos)
        self.create_subscription(TwistStamped if stamped else Twist, "cmd_vel", self._obey, qos)
        if pose == "mocap":
            self._mocap = self.create_publisher(PoseStamped, "mocap", qos_profile_sensor_data)
        if pose == "amcl":
            latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
            self._amcl = self.create_publisher(PoseWithCovarianceStamped, "amcl_pose", latched)
        self._messages = Odometry(), PoseStamped(), PoseWithCovarianceStamped()
        self.create_timer(0.05, self._sense)

    def _obey(self, message):
        twist = getattr(message, "twist", message)
        self._roll()
        self._body.command(twist.linear.x, twist.angular.z)
        self._truth["commands"] += 1

    def _roll(self):
        body, truth, now = self._body, self._truth, time.monotonic()
        while self._rolled_at < now:
            was_moving, until = body.moving, min(self._rolled_at + _SLICE, now)
            body.roll(until - self._rolled_at)
            self._rolled_at = until
            if was_moving or body.moving:
                truth["moved_at"] = until
        if truth["carry"]:
            body.pose, truth["carry"], self._fixed_at = tuple(truth["carry_to"].tolist()), 0, None
        truth["pose"], truth["speed"], truth["seen_at"] = body.pose, max(body.wheels), now

    def _sense(self):
        self._roll()
        body, fault, (odometry, mocap, fix) = self._body, self._truth["fault"], self._messages
        if fault == SILENT:
            return
        shift = {NAN: math.nan, JUMP: 1.0}.get(fault, 0.0)
        x, y, heading = body.odometry
        pose = (x + shift, y, heading)
        self._odometry.publish(fill(odometry, pose, self._frame, self._clock_error))
        if self._source == "mocap":
            x, y, heading = self._noisy(0.002)
            self._mocap.publish(fill(mocap, (x + shift, y, heading), "world", 0.0))
        elif self._source == "amcl" and self._is_due_a_fix():
            self._fixed_at = body.odometry
            self._amcl.publish(fill(fix, self._noisy(0.015), "map", self._clock_error))

    def _noisy(self, spread):
        return tuple(value + self._random.gauss(0, spread) for value in self._body.pose)

    def _is_due_a_fix(self):
        now, then = self._body.odometry, self._fixed_at
        return not then or math.dist(now[:2], then[:2]) > 0.25 or abs(now[2] - then[2]) > 0.2


class Radio(Node):
    def __init__(self):
        super().__init__("radio")
        for kind, source, sink in (
            (Odometry, ABOARD + "odom", "odom"),
            (Twist, "cmd_vel_request", ABOARD + "cmd_vel_request"),
        ):
            publish = self.create_publisher(kind, sink, 10).publish
            newest = QoSProfile(depth=1, reliability=qos_profile_sensor_data.reliability)
            self.create_subscription(kind, source, publish, newest, raw=True)


if __name__ == "__main__":
    rclpy.init()
    with contextlib.suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin({"robot": Robot, "radio": Radio}[sys.argv[1]](**json.loads(sys.argv[2])))
