"""The topics that pass between Gazebo and ROS, in the YAML format of `ros_gz_bridge`."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal

import yaml

from swarmlead.errors import InputError
from swarmlead.settings import build
from swarmlead_gazebo.robot import model_name
from swarmlead_gazebo.world import WORLD
from swarmlead_ros.fleet.roster import Robot, Roster

Direction = Literal["GZ_TO_ROS", "ROS_TO_GZ"]
Kind = tuple[str, str, Direction]
CLOCK: Kind = ("rosgraph_msgs/msg/Clock", "gz.msgs.Clock", "GZ_TO_ROS")
POSE: Kind = ("geometry_msgs/msg/PoseStamped", "gz.msgs.Pose", "GZ_TO_ROS")
ODOMETRY: Kind = ("nav_msgs/msg/Odometry", "gz.msgs.Odometry", "GZ_TO_ROS")
VELOCITY: Kind = ("geometry_msgs/msg/Twist", "gz.msgs.Twist", "ROS_TO_GZ")


@dataclass(frozen=True)
class Channel:
    """One entry. Its fields are the bridge's keys."""

    ros_topic_name: str
    gz_topic_name: str
    ros_type_name: str
    gz_type_name: str
    direction: Direction

    def __post_init__(self) -> None:
        if self.kind not in (CLOCK, POSE, ODOMETRY, VELOCITY):
            raise InputError(f"the relay cannot pass {', '.join(self.kind)}; use ros_gz_bridge")

    @property
    def kind(self) -> Kind:
        return self.ros_type_name, self.gz_type_name, self.direction


def true_pose_topic(robot: Robot) -> str:
    return f"{robot.name}/true_pose"


def channels_of(roster: Roster) -> list[Channel]:
    """ROS names are relative. Poses go by model, as the bridge drops the names in the world's."""
    channels = [Channel("clock", f"/world/{WORLD}/clock", *CLOCK)]
    for robot in roster.robots:
        model = f"/model/{model_name(robot)}"
        channels.append(Channel(f"{robot.name}/cmd_vel", f"{model}/cmd_vel", *VELOCITY))
        channels.append(Channel(true_pose_topic(robot), f"{model}/pose", *POSE))
        if robot.pose == "odometry":
            channels.append(Channel(f"{robot.name}/odom", f"{model}/odometry", *ODOMETRY))
    return channels


def bridge_yaml(roster: Roster) -> str:
    return yaml.safe_dump([asdict(channel) for channel in channels_of(roster)], sort_keys=False)


def read_channels(path: str | Path) -> tuple[Channel, ...]:
    try:
        return build(tuple[Channel, ...], yaml.safe_load(Path(path).read_bytes()))
    except (ValueError, yaml.YAMLError) as error:
        raise InputError(f"{path}: {' '.join(str(error).split())}") from None
