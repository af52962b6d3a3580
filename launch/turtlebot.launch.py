"""A room of TurtleBots: the bridge, the controllers, the observer and rviz. It starts stopped."""

from launch import LaunchDescription
from swarmlead_bringup.description import describe
from swarmlead_ros.fleet.graph import TurtlebotOptions, roster_graph


def generate_launch_description() -> LaunchDescription:
    return describe(TurtlebotOptions, roster_graph)
