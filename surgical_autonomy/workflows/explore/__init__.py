"""Learns the axioms from the robot's own trials in the simulator."""
