"""The checks of `doctor` and the `preflight` node. They judge what was heard, and know no ROS."""
