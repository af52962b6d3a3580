<?xml version="1.0"?>
<package format="3">
  <name>swarmlead_gazebo</name>
  <version>0.1.0</version>
  <description>Gazebo worlds, robot models and bridge configuration for swarmlead.</description>
  <maintainer email="maintainers@swarmlead.invalid">swarmlead maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>swarmlead</exec_depend>
  <exec_depend>swarmlead_ros</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>geometry_msgs</exec_depend>
  <exec_depend>nav_msgs</exec_depend>
  <exec_depend>rosgraph_msgs</exec_depend>
  <exec_depend>python3-yaml</exec_depend>
  <exec_depend>ros_gz_bridge</exec_depend>
  <exec_depend>ros_gz_sim</exec_depend>
  <test_depend>python3-pytest</test_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
