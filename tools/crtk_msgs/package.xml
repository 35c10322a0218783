<?xml version="1.0"?>
<package format="3">
  <name>crtk_msgs</name>
  <version>0.0.0</version>
  <description>
    The two CRTK message layouts that the dVRK emulation needs. Only `make setup` builds this: a
    dVRK workspace has the real package.
  </description>
  <maintainer email="maintainers@surgical-autonomy.invalid">surgical_autonomy maintainers</maintainer>
  <license>Apache-2.0</license>
  <buildtool_depend>ament_cmake</buildtool_depend>
  <buildtool_depend>rosidl_default_generators</buildtool_depend>
  <depend>std_msgs</depend>
  <member_of_group>rosidl_interface_packages</member_of_group>
  <export>
    <build_type>ament_cmake</build_type>
  </export>
</package>
