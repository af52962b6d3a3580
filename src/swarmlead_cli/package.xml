<?xml version="1.0"?>
<package format="3">
  <name>swarmlead_cli</name>
  <version>0.1.0</version>
  <description>The swarmlead command.</description>
  <maintainer email="maintainers@swarmlead.invalid">swarmlead maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>swarmlead</exec_depend>
  <exec_depend>swarmlead_ros</exec_depend>
  <exec_depend>swarmlead_gazebo</exec_depend>
  <exec_depend>python3-rich</exec_depend>
  <test_depend>python3-pytest</test_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
