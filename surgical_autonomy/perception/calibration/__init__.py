"""Finds where the camera and the arms stand in the board frame."""
