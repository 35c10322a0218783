#!/bin/sh
# The Python of the Gazebo that `make setup-gazebo` installs, kept apart from ROS and other Gazebos.
prefix=${GAZEBO_PREFIX:-$(dirname "$0")/../.gazebo}
unset LD_LIBRARY_PATH PYTHONPATH GZ_CONFIG_PATH GZ_SIM_SYSTEM_PLUGIN_PATH \
    GZ_SIM_PHYSICS_ENGINE_PATH GZ_RENDERING_PLUGIN_PATH GZ_RENDERING_RESOURCE_PATH
OGRE2_RESOURCE_PATH=$prefix/lib/OGRE-Next exec "$prefix/bin/python" -s "$@"
