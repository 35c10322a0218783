# What holds in the camera frame that has this stamp.
std_msgs/Header header
# Such as "on(ring,red,peg,grey3)", sorted.
string[] fluents
# The rings that are present, within reach or not.
string[] rings
# True while something hides the board, so the fluents are only remembered.
bool blocked
