"""A fleet in Gazebo, with the bridge, the controllers and the observer."""

from launch import LaunchDescription
from swarmlead_bringup.description import describe
from swarmlead_gazebo.graph import LaunchOptions, gazebo_graph


def generate_launch_description() -> LaunchDescription:
    return describe(LaunchOptions, gazebo_graph)
