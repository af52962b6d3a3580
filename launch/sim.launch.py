"""The built-in simulator, with the bridge, the controllers and the observer."""

from launch import LaunchDescription
from swarmlead_bringup.description import describe
from swarmlead_ros.graph import SimOptions, sim_graph


def generate_launch_description() -> LaunchDescription:
    return describe(SimOptions, sim_graph)
