"""The files that put the board, the rings and the camera into AMBF."""
