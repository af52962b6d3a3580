"""One robot's topics. They are polled, since rclpy's executor pays for every topic at each wake."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

from geometry_msgs.msg import Pose, PoseStamped, PoseWithCovarianceStamped
from nav_msgs.msg import Odometry
from rclpy.callback_groups import CallbackGroup
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from swarmlead_ros import wire
from swarmlead_ros.fleet import stream
from swarmlead_ros.fleet.roster import Robot
from swarmlead_ros.watchdog import OUTPUT, REQUEST, VelocityWriter

POSE_TYPES = {"odometry": Odometry, "mocap": PoseStamped, "amcl": PoseWithCovarianceStamped}
NO_WATCHDOG, NO_TAKER = "no watchdog is ready", "nothing subscribes to its cmd_vel"
_UPRIGHT = math.cos(math.radians(45))


class Reading(NamedTuple):
    pose: stream.Pose
    stamp: int
    frame: str


class Unwatched(CallbackGroup):
    """Keeps its members out of the executor's wait set."""

    def can_execute(self, entity: Any) -> bool:
        return False


def pose_qos(source: str, depth: int = 1) -> QoSProfile:
    """Best effort matches any publisher, but AMCL's last pose comes only to a latched reader."""
    if source == "amcl":
        return QoSProfile(depth=depth, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    return QoSProfile(depth=depth, reliability=ReliabilityPolicy.BEST_EFFORT)


class PoseReader:
    def __init__(self, node: Node, source: str, topic: str, depth: int = 1) -> None:
        self.source, self._kind, self._depth = source, POSE_TYPES[source], depth
        self._subscription = node.create_subscription(
            self._kind, topic, lambda _: None, pose_qos(source, depth), callback_group=Unwatched()
        )

    def take(self) -> Iterator[Reading]:
        """What has arrived since the last call; at most the newest `depth` messages."""
        for _ in range(self._depth):
            taken = self._subscription.handle.take_message(self._kind, False)
            if taken is None:
                return
            message = taken[0]
            pose = message.pose if self.source == "mocap" else message.pose.pose
            stamp = wire.from_time(message.header.stamp)
            yield Reading(_on_floor(pose), stamp, message.header.frame_id)


def _on_floor(pose: Pose) -> stream.Pose:
    """NaN for a robot that is tipped over, or whose orientation is not a rotation."""
    q = pose.orientation
    level, tipped = q.w * q.w + q.z * q.z, q.x * q.x + q.y * q.y
    if level - tipped > _UPRIGHT * (level + tipped):
        return wire.read_pose(pose)
    return math.nan, math.nan, math.nan


class RobotLink:
    def __init__(self, node: Node, robot: Robot) -> None:
        self._unheard = NO_WATCHDOG if robot.watchdog else NO_TAKER
        self.readers = [PoseReader(node, *source) for source in robot.pose_topics.items()]
        topic = f"{robot.name}/{REQUEST if robot.watchdog else OUTPUT}"
        self.writer = VelocityWriter(node, topic, Unwatched())

    def check(self) -> str | None:
        """Match the robot's message type, and say what keeps commands from reaching it."""
        return None if self.writer.adapt() else self._unheard
