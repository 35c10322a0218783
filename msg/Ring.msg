string name
# The ring's centre; the z axis is its normal.
geometry_msgs/Pose pose
# False while the pose is remembered instead of seen.
bool visible
# The peg that it is on, or empty.
string peg
string[] held_by
