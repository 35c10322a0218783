string arm
# From where the arm says that its jaws are to where the camera sees them, in the board frame.
geometry_msgs/Point offset
# False while the tool is not tracked well enough to move by.
bool sure
