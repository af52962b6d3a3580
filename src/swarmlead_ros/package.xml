<?xml version="1.0"?>
<package format="3">
  <name>swarmlead_ros</name>
  <version>0.1.0</version>
  <description>The ROS 2 nodes of swarmlead.</description>
  <maintainer email="maintainers@swarmlead.invalid">swarmlead maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>swarmlead</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>builtin_interfaces</exec_depend>
  <exec_depend>diagnostic_msgs</exec_depend>
  <exec_depend>geometry_msgs</exec_depend>
  <exec_depend>nav_msgs</exec_depend>
  <exec_depend>rcl_interfaces</exec_depend>
  <exec_depend>rosgraph_msgs</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>std_msgs</exec_depend>
  <exec_depend>std_srvs</exec_depend>
  <exec_depend>visualization_msgs</exec_depend>
  <test_depend>python3-pytest</test_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
