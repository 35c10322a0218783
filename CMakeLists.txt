cmake_minimum_required(VERSION 3.20)
project(surgical_autonomy)

find_package(ament_cmake REQUIRED)
find_package(ament_cmake_python REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(diagnostic_msgs REQUIRED)
find_package(geometry_msgs REQUIRED)
find_package(std_msgs REQUIRED)

file(GLOB messages RELATIVE "${PROJECT_SOURCE_DIR}" CONFIGURE_DEPENDS msg/*.msg)
rosidl_generate_interfaces(${PROJECT_NAME} ${messages}
  DEPENDENCIES diagnostic_msgs geometry_msgs std_msgs)

# The generator has registered a Python package of this name already, so ours is installed into it.
set(package_dir "${PYTHON_INSTALL_DIR}/${PROJECT_NAME}")
file(GLOB subpackages CONFIGURE_DEPENDS ${PROJECT_NAME}/*/__init__.py)
list(TRANSFORM subpackages REPLACE "/__init__\\.py$" "")
install(DIRECTORY ${subpackages} config DESTINATION "${package_dir}" PATTERN __pycache__ EXCLUDE)
install(DIRECTORY msg/ DESTINATION "${package_dir}/message_definitions")
install(DIRECTORY config launch DESTINATION share/${PROJECT_NAME} PATTERN __pycache__ EXCLUDE)

foreach(node arm_controller console gazebo motion_encoder perception preflight recorder simulator
    task_planner)
  configure_file(resource/node.in "${PROJECT_BINARY_DIR}/nodes/${node}" @ONLY)
  install(PROGRAMS "${PROJECT_BINARY_DIR}/nodes/${node}" DESTINATION lib/${PROJECT_NAME})
endforeach()
install(PROGRAMS resource/surgical-autonomy DESTINATION bin)

ament_export_dependencies(rosidl_default_runtime)
ament_package()
