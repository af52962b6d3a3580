"""The usual rclpy node for a fleet: a callback for each robot, which answers and does no more."""

import sys

import rclpy
from geometry_msgs.msg import Twist
from nav_msgs.msg import Odometry
from rclpy.qos import qos_profile_sensor_data

namespace, *names = sys.argv[1:]
rclpy.init()
node = rclpy.create_node("plain_relay", namespace=namespace)
for name in names:
    send = node.create_publisher(Twist, f"{name}/cmd_vel_request", 1).publish
    node.create_subscription(
        Odometry, f"{name}/odom", lambda _, send=send: send(Twist()), qos_profile_sensor_data
    )
rclpy.spin(node)
