"""A fleet in Gazebo, with the bridge, the controllers and the observer."""

from launch.actions import DeclareLaunchArgument

from launch import LaunchDescription
from swarmlead_bringup.description import describe
from swarmlead_gazebo.graph import LaunchOptions, gazebo_graph


def generate_launch_description() -> LaunchDescription:
    # This fleet arms itself, and its robots may have the names of real ones on the network.
    apart = DeclareLaunchArgument(
        "namespace", default_value="gazebo", description="Keeps these robots apart from real ones."
    )
    return LaunchDescription([apart, *describe(LaunchOptions, gazebo_graph).entities])
