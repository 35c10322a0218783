"""Constants that the launch file and the build read too, so this module imports nothing."""

VERSION = "0.1.0"
"""package.xml repeats it, because ROS reads only that file."""

SIMULATED_NAMESPACE = "sim"
"""The default for a simulated robot, so that its actions never reach a real robot's controller."""

REAL_NAMESPACE = "peg_transfer"
