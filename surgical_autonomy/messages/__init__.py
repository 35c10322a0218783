"""Our values as ROS messages, for topics and bags alike."""
