<?xml version="1.0"?>
<package format="3">
  <name>swarmlead_bringup</name>
  <version>0.1.0</version>
  <description>Launch files and configuration of swarmlead.</description>
  <maintainer email="maintainers@swarmlead.invalid">swarmlead maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>swarmlead_ros</exec_depend>
  <exec_depend>swarmlead_gazebo</exec_depend>
  <exec_depend>swarmlead_cli</exec_depend>
  <exec_depend>ament_index_python</exec_depend>
  <exec_depend>launch</exec_depend>
  <exec_depend>launch_ros</exec_depend>
  <exec_depend>ros2launch</exec_depend>
  <exec_depend>rviz2</exec_depend>
  <test_depend>python3-hypothesis</test_depend>
  <test_depend>python3-pytest</test_depend>
  <test_depend>python3-pytest-timeout</test_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
