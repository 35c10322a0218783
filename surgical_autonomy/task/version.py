"""The release number. package.xml repeats it, because ROS reads only that file."""

VERSION = "0.1.0"
