"""Gazebo as the simulator: its world, its server, and the judge of its true state."""
