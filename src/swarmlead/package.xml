<?xml version="1.0"?>
<package format="3">
  <name>swarmlead</name>
  <version>0.1.0</version>
  <description>Steer a swarm with learned leaders, and name the leaders of any swarm.</description>
  <maintainer email="maintainers@swarmlead.invalid">swarmlead maintainers</maintainer>
  <license>Apache-2.0</license>

  <!-- Numba and a few others come from pip: see docs/install.md. -->
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-scipy</exec_depend>
  <exec_depend>python3-sklearn</exec_depend>
  <exec_depend>python3-yaml</exec_depend>
  <exec_depend>python3-pandas</exec_depend>
  <exec_depend>python3-h5py</exec_depend>
  <test_depend>python3-pytest</test_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
